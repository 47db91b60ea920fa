"""Finds the facts and actions that can matter to a goal, so that the rest can be set aside.

Working back from the goal, an action matters if it can make true a test that matters, or if it
writes a variable whose exact value matters. Take every other action out of a plan, and each test
that held still holds, so some cheapest plan is made of those that matter.

Where a number is only ever required to be high enough, and effects only step or set it, more of
it is never worse. Then only the actions that can raise it matter, which leaves out recipes that
merely use it up. The same holds for a number that must be low enough.

An effect on a fact that is set aside could still make its action unavailable, and then the fact
is kept. The exception is a counter, such as `Kills += 1`, that could fail only by overflowing: it
is ignored on the condition, checked for each start state, that it has room.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from goap.compiler.actions import AnalysedAction, AnalysedEffect, Condition, DomainAnalysis
from goap.compiler.conditions import Test, atoms
from goap.compiler.variables import Variable
from goap.expr.terms import Term


class _Direction(NamedTuple):
    """A need for a number to be high enough, or low enough."""

    variable: Variable
    rising: bool


_Need: TypeAlias = Test | _Direction | Variable


class Relevance:
    """The `variables` and `actions` that can matter to a goal.

    With `keep_counters`, a number that could overflow matters too.
    """

    def __init__(
        self,
        analysis: DomainAnalysis,
        actions: Sequence[AnalysedAction],
        goal: Iterable[Condition],
        estimate: Term | None,
        *,
        keep_counters: bool,
    ) -> None:
        self._analysis = analysis
        self._keep_counters = keep_counters
        self._writers: dict[Variable, list[tuple[AnalysedAction, AnalysedEffect]]] = defaultdict(
            list
        )
        for action in actions:
            for write in action.writes:
                self._writers[write.variable].append((action, write))
        self._found: set[_Need] = set()
        self._pending: list[_Need] = []
        self._chosen: set[str] = set()

        self._need_conditions(goal)
        self._need_values(estimate)
        while self._pending:
            self._follow(self._pending.pop())

        self.variables = {n if isinstance(n, Variable) else n.variable for n in self._found}
        self.actions = [action for action in actions if action.name in self._chosen]
        location = analysis.lifted.location
        if location and any(action.lifted.declared.go for action in self.actions):
            self.variables.add(analysis.variable(location))
        self.counters: dict[Variable, int] = {}
        """For each number whose overflow is ignored, the most that one step adds to its code."""
        for write in (write for action in self.actions for write in action.writes):
            if write.fallible and write.change and not self._is_exact(write.variable):
                most = max(self.counters.get(write.variable, 0), *map(abs, write.change))
                self.counters[write.variable] = most

    def _is_exact(self, variable: Variable) -> bool:
        """Return True if the variable is kept, and so is every action that writes it."""
        writers = (action.name for action, _ in self._writers[variable])
        return variable in self.variables and self._chosen.issuperset(writers)

    def _follow(self, need: _Need) -> None:
        """Keep the actions that can make a needed test true, or change a needed variable."""
        writers = self._writers[need if isinstance(need, Variable) else need.variable]
        if isinstance(need, Variable):
            for action, write in writers:
                self._choose(action)
                self._need_values(write.result)
                self._need_values(write.estimate.result if write.estimate else None)
                self._need(*filter(None, [write.ceiling]))
        elif isinstance(need, _Direction):
            for action, write in writers:
                if can_move(write, need.rising):
                    self._choose(action)
        elif any(write.constant is None for _, write in writers):
            self._need(direction_of(need, [write for _, write in writers]) or need.variable)
        else:
            for action, write in writers:
                if write.can_enter(need.spans):
                    self._choose(action)

    def _choose(self, action: AnalysedAction) -> None:
        """Keep an action, and queue the tests and variables that the action depends on."""
        if action.name in self._chosen:
            return
        self._chosen.add(action.name)
        self._need_conditions(action.conditions)
        self._need_values(action.cost)
        self._need_values(action.cost_estimate)
        for write in action.writes:
            is_counter = write.change is not None and not write.variable.fact.type.optional
            if write.fallible and (self._keep_counters or not is_counter):
                self._need(write.variable)

    def _need_conditions(self, conditions: Iterable[Condition]) -> None:
        for condition in conditions:
            tests = [atom for atom in atoms(condition.formula) if isinstance(atom, Test)]
            if condition.exact:
                self._need(*tests)
            else:
                self._need_values(condition.term)

    def _need_values(self, term: Term | None) -> None:
        if term is not None:
            self._need(*self._analysis.inputs(term))

    def _need(self, *needs: _Need) -> None:
        for need in needs:
            if need not in self._found:
                self._found.add(need)
                self._pending.append(need)


def direction_of(test: Test, writes: list[AnalysedEffect]) -> _Direction | None:
    """Return whether a higher or a lower value always suits the test; None if neither does."""
    variable, (low, high) = test.variable, test.spans[0]
    keeps_order = all(write.constant is not None or write.step is not None for write in writes)
    if not keeps_order or len(test.spans) > 1 or variable.fact.type.optional:
        return None
    return _Direction(variable, low > 0) if low == 0 or high == variable.top else None


def can_move(write: AnalysedEffect, rising: bool) -> bool:
    """Return True if an effect that steps or sets its variable can move it in this direction."""
    if write.step is not None:
        return write.step > 0 if rising else write.step < 0
    return write.constant != (0 if rising else write.variable.top)
