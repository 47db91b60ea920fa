"""The model of the Decision map page, which shows the decision for all values of two facts."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from typing import Final, NamedTuple

from goap.analysis.axes import axis_of
from goap.analysis.sweep import Sweep, sweep
from goap.expr.terms import reads
from goap.model.domain import Domain
from goap.search.problem import PlanningProblem, WhatIf
from studio.models.jobs import CancelToken
from studio.models.notifier import Notifier
from studio.models.what_if import WhatIfModel

_JOB: Final = "Mapping"
_RESOLUTIONS: Final = (10, 50)
"""The steps along each axis: a coarse sweep is shown first, and then a fine one."""


class MapColouring(StrEnum):
    """What the colours of the map stand for."""

    GOAL = "winning goal"
    COST = "cost of the plan"


class _SweepInputs(NamedTuple):
    """The inputs of a sweep, which makes a decision for each pair of values of two facts."""

    domain: Domain
    what_if: WhatIf
    base: PlanningProblem | None
    facts: tuple[str, ...]


class DecisionMapModel:
    """The state of the decision map: its two facts, its colouring and its grid of decisions."""

    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self.clear()

    def clear(self) -> None:
        self.facts: tuple[str, ...] = ()
        """The facts across and up. There are fewer if the domain has fewer that can be set."""
        self.colouring = MapColouring.GOAL
        self.sweep: Sweep | None = None
        self._inputs: _SweepInputs | None = None

    def set_axis(self, axis: int, fact: str) -> None:
        """Put `fact` on axis 0 (across) or 1 (up). If it is on the other axis, swap the two."""
        chosen = list(self.facts)
        if chosen[1 - axis] == fact:
            chosen.reverse()
        chosen[axis] = fact
        self.facts = tuple(chosen)
        self._notifier.changed()

    def set_colouring(self, colouring: MapColouring) -> None:
        self.colouring = colouring
        self._notifier.changed()

    def update(self, model: WhatIfModel) -> None:
        """Start computing the map again, unless only the values of its two facts changed."""
        old, domain, what_if = self._inputs, model.domain, model.changes
        if old is None or old.domain is not domain:
            known = axis_candidates(domain)
            kept = [fact for fact in self.facts if fact in known]
            self.facts = tuple(dict.fromkeys([*kept, *known]))[:2]
        for fact in self.facts:
            what_if = what_if.without_fact(fact)
        new = self._inputs = _SweepInputs(domain, what_if, model.base, self.facts)
        if old is not None and old.domain is domain and old[1:] == new[1:]:
            return
        self.sweep = None
        self._notifier.jobs.cancel(_JOB)
        if len(self.facts) == 2:
            self._notifier.jobs.start(_JOB, partial(_run_sweeps, new), self._set_sweep)

    def _set_sweep(self, found: Sweep) -> None:
        self.sweep = found


def axis_candidates(domain: Domain) -> list[str]:
    """Return the facts that can be an axis, best first.

    Numbers that something reads come first. Ties go to the facts that more goals read, and then
    more actions.
    """

    def sources(names: tuple[str, ...]) -> Iterator[str]:
        for name in names:
            belief = domain.facts[name].belief
            yield from (name,) if belief is None else sources(reads(belief))

    goals, actions = domain.goals.values(), domain.actions.values()
    by_goals = Counter(name for goal in goals for name in sources(reads(*goal.when, goal.priority)))
    by_actions = Counter(
        name for action in actions for name in reads(*action.requires, action.cost)
    )

    def weight(name: str) -> tuple[bool, int, int]:
        read = bool(by_goals[name] or by_actions[name])
        return read and domain.facts[name].type.numeric, by_goals[name], by_actions[name]

    settable = (name for name, fact in domain.facts.items() if fact.belief is None)
    return sorted(settable, key=weight, reverse=True)


def _run_sweeps(inputs: _SweepInputs, cancelled: CancelToken) -> Iterator[Sweep]:
    domain, what_if, base, facts = inputs
    state, done = what_if.apply(base or domain).state, None
    for steps in _RESOLUTIONS:
        x, y = axes = [axis_of(domain, fact, state, steps=steps) for fact in facts]
        if axes != done:
            yield sweep(domain, x, y, what_if, base=base, cancelled=cancelled)
        done = axes
