"""Sets aside the facts and actions that cannot matter to a goal.

Working back from the goal, an action matters if it can make true a test that matters, or if it
writes a variable whose exact value matters. Take every other action out of a plan, and each test
that held still holds, so some cheapest plan is made of those that matter.

An effect on a fact that is set aside could still make its action unavailable, and then the fact
is kept. The exception is a counter, such as `Kills += 1`, that could fail only by overflowing: it
is set aside on the condition, checked for each start state, that it has room.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from goap.compiler.actions import AnalysedAction, Analysis, Condition
from goap.compiler.conditions import Test, atoms
from goap.compiler.effects import Write
from goap.compiler.variables import Variable
from goap.model.terms import Term


class Relevance:
    def __init__(
        self,
        analysis: Analysis,
        actions: Sequence[AnalysedAction],
        goal: Iterable[Condition],
        estimate: Term | None,
        *,
        keep_counters: bool,
    ) -> None:
        self._analysis = analysis
        self._keep_counters = keep_counters
        self._writers: dict[Variable, list[tuple[AnalysedAction, Write]]] = defaultdict(list)
        for action in actions:
            for write in action.writes:
                self._writers[write.variable].append((action, write))
        self._found: set[Test | Variable] = set()
        self._pending: list[Test | Variable] = []
        self._chosen: set[str] = set()

        self._need_conditions(goal)
        self._need_values(estimate)
        while self._pending:
            self._follow(self._pending.pop())

        self.variables = {need.variable if isinstance(need, Test) else need for need in self._found}
        self.actions = [action for action in actions if action.name in self._chosen]
        self.counters: dict[Variable, int] = {}
        """For each counter that is set aside, the most that one step adds to its code."""
        for write in (write for action in self.actions for write in action.writes):
            if write.fallible and write.change and write.variable not in self.variables:
                most = max(self.counters.get(write.variable, 0), *map(abs, write.change))
                self.counters[write.variable] = most

    def _follow(self, need: Test | Variable) -> None:
        if isinstance(need, Variable):
            for action, write in self._writers[need]:
                self._choose(action)
                self._need_values(write.result)
        elif any(write.constant is None for _, write in self._writers[need.variable]):
            self._need(need.variable)
        else:
            for action, write in self._writers[need.variable]:
                if write.can_enter(need.spans):
                    self._choose(action)

    def _choose(self, action: AnalysedAction) -> None:
        if action.name in self._chosen:
            return
        self._chosen.add(action.name)
        self._need_conditions(action.conditions)
        self._need_values(action.cost)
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

    def _need(self, *needs: Test | Variable) -> None:
        for need in needs:
            if need not in self._found:
                self._found.add(need)
                self._pending.append(need)
