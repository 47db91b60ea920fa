"""Tuning's two integer programs, for HiGHS: the least change, and a smallest conflict."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, Final, Literal, NamedTuple, TypeAlias, TypeVar

import highspy

T = TypeVar("T")

_TOLERANCE: Final = 1e-7
_CHANGE_LIMIT: Final = 100
"""No change is over this many times the largest constant. A choice among rows needs a limit."""
_TIE_BREAK: Final = 1e-3
"""The price of changing a parameter at all, so that of equal totals the fewest changes win."""


class Parameter(NamedTuple):
    """A constant that tuning may change: an action's cost or a goal's priority."""

    subject: str
    key: Literal["cost", "priority"]


Deltas: TypeAlias = Mapping[Parameter, float]
"""The amount that is added to each changed parameter."""


@dataclass(frozen=True)
class Linear:
    """A linear function of the deltas. As a constraint, it must be at least 0."""

    constant: float = 0.0
    weights: Mapping[Parameter, float] = field(default_factory=dict)

    def __add__(self, other: "Linear") -> "Linear":
        weights: Counter[Any] = Counter(self.weights)
        weights.update(other.weights)
        return Linear(self.constant + other.constant, {p: w for p, w in weights.items() if w})

    def __mul__(self, factor: float) -> "Linear":
        return Linear(self.constant * factor, {p: w * factor for p, w in self.weights.items()})

    def __sub__(self, other: "Linear") -> "Linear":
        return self + other * -1

    def at(self, deltas: Deltas) -> float:
        return self.constant + sum(w * deltas.get(p, 0) for p, w in self.weights.items())

    def holds(self, deltas: Deltas) -> bool:
        return self.at(deltas) >= -_TOLERANCE


Alternatives: TypeAlias = Sequence[Sequence[Linear]]
"""Lists of constraints. All the constraints of at least one list must hold."""


def least_change(
    choices: Sequence[Alternatives], lowest: Deltas, step: float | None
) -> Deltas | None:
    """Return the deltas of least total size that meet every choice, or None if there are none.

    `lowest` has the least delta of each parameter, in order of preference for equal totals. With
    a `step`, every delta is a multiple of it.
    """
    if all(any(all(row.holds({}) for row in rows) for rows in each) for each in choices):
        return {}
    if not all(choices):
        return None
    every = [row for each in choices for rows in each for row in rows]
    limit = _CHANGE_LIMIT * (1 + max(abs(row.constant) for row in every))
    used, unit, solver = {p for row in every for p in row.weights}, step or 1, _new_solver()
    add = solver.addIntegral if step else solver.addVariable
    deltas = {}
    for rank, parameter in enumerate(p for p in lowest if p in used):
        up, down = add(obj=1), add(ub=-lowest[parameter] / unit + _TOLERANCE, obj=1)
        is_changed = solver.addBinary(_TIE_BREAK * (1 + rank / len(used)))
        solver.addConstr(up + down <= limit / unit * is_changed)
        deltas[parameter] = (up - down) * unit
    for alternatives in choices:
        chosen = [solver.addBinary() for _ in alternatives]
        solver.addConstr(solver.qsum(chosen) == 1)
        for is_chosen, rows in zip(chosen, alternatives, strict=True):
            for row in rows:
                slack = abs(row.constant) + limit * sum(map(abs, row.weights.values()))
                terms = [weight * deltas[p] for p, weight in row.weights.items()]
                total = solver.qsum([*terms, slack * (1 - is_chosen)])
                solver.addConstr(total >= -row.constant - _TOLERANCE)
    if not _solve(solver):
        return None
    values = {p: round(float(solver.val(delta)), 6) for p, delta in deltas.items()}
    return {p: value for p, value in values.items() if value}


def smallest_conflict(
    items: Sequence[T], satisfied_with: Callable[[Collection[T]], Collection[T] | None]
) -> list[T]:
    """Return a smallest set of items that cannot be satisfied together. All of `items` cannot be.

    `satisfied_with(some)` returns all the items that one solution for `some` satisfies, or None.
    A conflict has an item outside every satisfiable set, so this tries the smallest set that does.
    """
    solver = _new_solver()
    picked = [solver.addBinary(1) for _ in items]
    candidate: list[T] = []
    while (satisfied := satisfied_with(candidate)) is not None:
        for item in items:
            if item not in satisfied:
                satisfied = satisfied_with([*satisfied, item]) or satisfied
        outside = [pick for pick, item in zip(picked, items, strict=True) if item not in satisfied]
        if not outside:
            return []
        solver.addConstr(solver.qsum(outside) >= 1)
        _solve(solver)
        candidate = [*compress(items, (solver.val(pick) > 0.5 for pick in picked))]
    return candidate


def _new_solver() -> highspy.Highs:
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    options = {"output_flag": False, "mip_rel_gap": 0.0, "mip_feasibility_tolerance": 1e-9}
    for name, value in options.items():
        solver.setOptionValue(name, value)
    return solver


def _solve(solver: highspy.Highs) -> bool:
    solver.run()
    return solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
