"""The search space of a backward search, from the goal toward the start state.

A node is a formula: what must hold for the actions on its path, read from the node back to the
root, to reach the goal. Regressing it through an action gives exactly the states in which that
action runs and leads into it. Only actions that can make one of its tests true are tried, since the
last step of a shortest cheapest plan into the formula must do so.
"""

from collections.abc import Mapping, Sequence
from functools import cache

from goap.compiler.actions import AnalysedEffect, Condition
from goap.compiler.conditions import (
    FALSE,
    TRUE,
    AllOf,
    AnyOf,
    Formula,
    Test,
    all_of,
    any_of,
    atoms,
    conjuncts,
    make_test,
)
from goap.compiler.hidden import all_leaves, is_callable
from goap.compiler.task import Task
from goap.compiler.variables import Spans, Variable, contains, intersection, union
from goap.errors import GoapError
from goap.expr.printer import to_source
from goap.expr.values import MICRO, Value
from goap.search.heuristics.relaxed import RelaxedHeuristic
from goap.search.heuristics.table import Heuristic
from goap.search.reference.forward import order_ties
from goap.search.reference.packed import PackedReader


class BackwardSpace:
    """A `Space` whose states are formulas."""

    def __init__(
        self,
        task: Task,
        heuristic: Heuristic,
        row: Sequence[Value],
        packed: int,
        reader: PackedReader,
        steps: int,
    ) -> None:
        """`packed` is `row` as a packed state, and `steps` bounds the length of a plan."""
        self._task = task
        self._heuristic = heuristic
        self._start = packed
        self._reader = reader
        variables = set(task.variables)
        self._writes = [
            {write.variable: write for write in action.writes if write.variable in variables}
            for action in task.actions
        ]
        # Where overflow is out of reach it is left out, or every node would mention it.
        self._tight = {
            variable
            for writes in self._writes
            for variable, write in writes.items()
            if write.step and not variable.has_room(row[variable.index], abs(write.step) * steps)
        }
        self._runs = [
            all_of((action.formula, *(self._can_step(write) for write in writes.values())))
            for action, writes in zip(task.actions, self._writes, strict=True)
        ]
        # The start never changes, so each condition's h_max is worked out once.
        self._hmax = cache(lambda condition: self._relaxed(condition).hmax(packed))
        self._achievers = cache(self._find_achievers)

    def is_goal(self, formula: Formula) -> bool:
        if isinstance(formula, Test):
            return contains(formula.spans, self._task.layout.code(self._start, formula.variable))
        if isinstance(formula, AnyOf):
            return any(map(self.is_goal, formula.parts))
        return all(map(self.is_goal, conjuncts(formula)))

    def step_name(self, operator: int) -> str | None:
        return self._task.names[operator]

    def relaxed_estimate(self, formula: Formula) -> int:
        return self.estimate(formula)

    def successors(self, formula: Formula, previous: int) -> list[tuple[int, Formula, int]]:
        actions = self._task.actions
        found = [
            (operator, before, actions[operator].least_cost)
            for operator in sorted(self.helpful(formula))
            if (before := self.before(operator, formula)) != FALSE
        ]
        order_ties(found, self._task, lambda operator: actions[operator].cost_before_floor)
        return found

    def helpful(self, formula: Formula) -> set[int]:
        """Return the operators that can make one of the formula's tests true."""
        return {operator for atom in atoms(formula) for operator in self._achievers(atom)}

    def before(self, operator: int, formula: Formula) -> Formula:
        """Return the formula for the states in which `operator` runs and leads into `formula`."""
        return all_of((self._runs[operator], self.regressed(operator, formula)))

    def regressed(self, operator: int, formula: Formula) -> Formula:
        """Return the formula that the operator's effects turn into `formula`."""
        return _regress(formula, self._writes[operator])

    def estimate(self, formula: Formula) -> int:
        if self._heuristic is Heuristic.BLIND:
            return 0 if self.is_goal(formula) else self._task.least_cost
        if self._heuristic is Heuristic.COUNT:
            return MICRO * sum(not self.is_goal(part) for part in conjuncts(formula))
        if self._heuristic is Heuristic.LMCUT:
            return self._relaxed(formula).lmcut(self._start)
        return max(map(self._hmax, conjuncts(formula)), default=0)

    def _relaxed(self, formula: Formula) -> RelaxedHeuristic:
        relaxation = self._task.relaxed_actions.with_goal(formula)
        return RelaxedHeuristic(relaxation, self._task.layout, self._reader)

    def _find_achievers(self, test: Test) -> list[int]:
        return [
            operator
            for operator in self._task.enabled
            if (write := self._writes[operator].get(test.variable)) and write.can_enter(test.spans)
        ]

    def _can_step(self, write: AnalysedEffect) -> Formula:
        """Return the condition under which an increment neither starts at none nor overflows."""
        variable, step = write.variable, write.step
        if step is None:
            return TRUE
        numbers: Spans = ((variable.lowest, variable.top),)
        if variable in self._tight and not write.clamped:
            numbers = intersection(numbers, ((variable.lowest - step, variable.top - step),))
        return make_test(variable, numbers)


def _regress(after: Formula, writes: Mapping[Variable, AnalysedEffect]) -> Formula:
    if isinstance(after, Test) and after.variable in writes:
        return make_test(after.variable, _preimage(writes[after.variable], after.spans))
    if isinstance(after, (AllOf, AnyOf)):
        join = all_of if isinstance(after, AllOf) else any_of
        return join([_regress(part, writes) for part in after.parts])
    return after


def _preimage(write: AnalysedEffect, spans: Spans) -> Spans:
    """Return the codes from which `write` leads into `spans`. Both ends of the range clamp."""
    lowest, top = write.variable.lowest, write.variable.top
    if write.constant is not None:
        return ((0, top),) if contains(spans, write.constant) else ()
    step, numbers = write.step or 0, ((lowest, top),)
    shifted = (
        (lowest if low == lowest else low - step, top if high == top else high - step)
        for low, high in intersection(spans, numbers)
    )
    return intersection(union(shifted), numbers)


def check_reversible(task: Task) -> None:
    """Raise, naming the action and the reason, unless the task can be searched backward."""

    def refuse(subject: str, reason: str) -> GoapError:
        return GoapError(f"cannot search backward: {subject} {reason}; search forward instead")

    def check_conditions(subject: str, conditions: tuple[Condition, ...]) -> None:
        for term in (condition.term for condition in conditions if not condition.exact):
            why = (
                "asks a callable"
                if any(map(is_callable, all_leaves(term)))
                else "does not just compare facts with constants"
            )
            raise refuse(subject, f"has the condition '{to_source(term)}', which {why}")

    check_conditions(f"goal '{task.goal_name}'", task.conditions)
    for index in task.enabled:
        action, operator = task.actions[index], task.operators[index]
        subject = f"action '{action.name}'"
        if action.lifted.declared.go or action.lifted.declared.changes:
            raise refuse(subject, "travels to its target or changes it")
        check_conditions(subject, action.own_conditions)
        for variable, result in (each for each in operator.results if each[0] in task.variables):
            effect = f"{variable.fact.name} = {to_source(result)}"
            raise refuse(
                subject, f"has the effect '{effect}', which does not set or add a constant"
            )
        if action.cost is not None:
            raise refuse(subject, f"costs '{to_source(action.cost)}', which is not a constant")
