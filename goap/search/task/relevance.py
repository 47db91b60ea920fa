"""Sets aside the facts and actions that cannot matter to a goal.

Working back from the goal, an action matters if it can make true a test that matters, or if it
writes a variable whose exact value matters. Take every other action out of a plan, and each test
that held still holds, so some cheapest plan is made of those that matter.

An effect on a fact that is set aside could still make its action unavailable, and then the fact
is kept. The exception is a tally, such as `Kills += 1`, that could fail only by overflowing: it
is set aside on the condition, checked for each start state, that it has room.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from goap.model.terms import Term
from goap.search.task.analysis import Analysis, Condition, Move
from goap.search.task.formulas import Test, atoms
from goap.search.task.variables import Variable
from goap.search.task.writes import Write


class Relevance:
    def __init__(
        self,
        analysis: Analysis,
        moves: Sequence[Move],
        goal: Iterable[Condition],
        estimate: Term | None,
        *,
        keep_tallies: bool,
    ) -> None:
        self._analysis = analysis
        self._keep_tallies = keep_tallies
        self._writers: dict[Variable, list[tuple[Move, Write]]] = defaultdict(list)
        for move in moves:
            for write in move.writes:
                self._writers[write.variable].append((move, write))
        self._found: set[Test | Variable] = set()
        self._pending: list[Test | Variable] = []
        self._chosen: set[str] = set()

        self._need_conditions(goal)
        self._need_values(estimate)
        while self._pending:
            self._follow(self._pending.pop())

        self.variables = {need.variable if isinstance(need, Test) else need for need in self._found}
        self.moves = [move for move in moves if move.name in self._chosen]
        self.tallies: dict[Variable, int] = {}
        """For each tally that is set aside, the most that one step adds to its code."""
        for write in (write for move in self.moves for write in move.writes):
            if write.fallible and write.change and write.variable not in self.variables:
                most = max(self.tallies.get(write.variable, 0), *map(abs, write.change))
                self.tallies[write.variable] = most

    def _follow(self, need: Test | Variable) -> None:
        if isinstance(need, Variable):
            for move, write in self._writers[need]:
                self._choose(move)
                self._need_values(write.result)
        elif any(write.constant is None for _, write in self._writers[need.variable]):
            self._need(need.variable)
        else:
            for move, write in self._writers[need.variable]:
                if write.can_enter(need.spans):
                    self._choose(move)

    def _choose(self, move: Move) -> None:
        if move.name in self._chosen:
            return
        self._chosen.add(move.name)
        self._need_conditions(move.conditions)
        self._need_values(move.cost)
        for write in move.writes:
            is_tally = write.change is not None and not write.variable.fact.type.optional
            if write.fallible and (self._keep_tallies or not is_tally):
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
