"""The table of heuristics: each one's name, properties and Python implementation."""

from collections.abc import Callable
from enum import StrEnum
from typing import Final, NamedTuple, TypeAlias

from goap.compiler.task import Task
from goap.expr.terms import constant
from goap.expr.values import MICRO, UndefinedError, cost_units
from goap.search.heuristics.demand import DemandHeuristic
from goap.search.heuristics.relaxed import RelaxedHeuristic
from goap.search.reference.packed import PackedReader

Estimator: TypeAlias = Callable[[int], int]
"""Gives the h of a packed state, in millionths."""

_FEW_BITS: Final = 8
_FEW_OPERATORS: Final = 20
_FEW_WANTS: Final = 3
_FEW_CONDITIONS: Final = 8


class Heuristic(StrEnum):
    """The name of a heuristic. Any but `AUTO` asks for plain A* with that heuristic."""

    AUTO = "auto"
    """The anytime search. Its A* has the goal's own heuristic, or one that suits the task."""
    BLIND = "blind"
    HMAX = "hmax"
    LMCUT = "lmcut"
    COUNT = "count"
    DEMAND = "demand"
    OWN = "own"

    @property
    def admissible(self) -> bool:
        """Whether it never overestimates, so that A* with it finds the cheapest plan."""
        return self in HEURISTICS and HEURISTICS[self].admissible


class HeuristicSpec(NamedTuple):
    """The properties of one heuristic, and the function that builds it for a task."""

    admissible: bool
    backward: bool
    """It can guide a backward search."""
    build: Callable[[Task, PackedReader], Estimator]


def _blind(task: Task, reader: PackedReader) -> Estimator:
    is_goal, least_cost = reader.holds(task.goal), task.least_cost
    return lambda state: 0 if is_goal(state) else least_cost


def _hmax(task: Task, reader: PackedReader) -> Estimator:
    return RelaxedHeuristic(task.relaxation, task.layout, reader).hmax


def _lmcut(task: Task, reader: PackedReader) -> Estimator:
    return RelaxedHeuristic(task.relaxation, task.layout, reader).lmcut


def _count(task: Task, reader: PackedReader) -> Estimator:
    wants = [reader.holds(guard) for guard in task.wants]
    return lambda state: MICRO * sum(not holds(state) for holds in wants)


def _own(task: Task, reader: PackedReader) -> Estimator:
    own = reader.value(task.estimate or constant(0))

    def estimate(state: int) -> int:
        try:
            return cost_units(own(state), 0)
        except UndefinedError:
            return 0

    return estimate


HEURISTICS: Final = {
    Heuristic.BLIND: HeuristicSpec(admissible=True, backward=True, build=_blind),
    Heuristic.HMAX: HeuristicSpec(admissible=True, backward=True, build=_hmax),
    Heuristic.LMCUT: HeuristicSpec(admissible=True, backward=True, build=_lmcut),
    Heuristic.COUNT: HeuristicSpec(admissible=False, backward=True, build=_count),
    Heuristic.DEMAND: HeuristicSpec(admissible=False, backward=False, build=DemandHeuristic),
    Heuristic.OWN: HeuristicSpec(admissible=False, backward=False, build=_own),
}


def suited_heuristic(task: Task, *, backward: bool) -> Heuristic:
    """Choose an admissible heuristic for a task, from its size alone."""
    if task.uses:
        return Heuristic.HMAX  # Travel is most of the cost, and LM-cut sees no more of it.
    if sum(variable.mask.bit_length() for variable in task.variables) <= _FEW_BITS:
        return Heuristic.BLIND
    small = (
        len(task.enabled) < _FEW_OPERATORS
        and len(task.wants) <= _FEW_WANTS
        and all(len(action.conditions) <= _FEW_CONDITIONS for action in task.enabled_actions)
    )
    return Heuristic.HMAX if small or backward else Heuristic.LMCUT
