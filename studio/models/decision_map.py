"""The decision map's two facts, and the sweep over them: a coarse one first, then a fine one."""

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
_STEPS: Final = (10, 50)


class MapColouring(StrEnum):
    GOAL = "winning goal"
    COST = "cost of the plan"


class _Subject(NamedTuple):
    domain: Domain
    what_if: WhatIf
    base: PlanningProblem | None
    facts: tuple[str, ...]


class DecisionMapModel:
    def __init__(self, host: Notifier) -> None:
        self._host = host
        self.clear()

    def clear(self) -> None:
        self.facts: tuple[str, ...] = ()
        """Across and up; fewer if the domain has fewer that can be set."""
        self.colouring = MapColouring.GOAL
        self.sweep: Sweep | None = None
        self._subject: _Subject | None = None

    def set_axis(self, axis: int, fact: str) -> None:
        """Choosing the other axis's fact swaps the two."""
        chosen = list(self.facts)
        if chosen[1 - axis] == fact:
            chosen.reverse()
        chosen[axis] = fact
        self.facts = tuple(chosen)
        self._host.changed()

    def set_colouring(self, measure: MapColouring) -> None:
        self.colouring = measure
        self._host.changed()

    def update(self, trial: WhatIfModel) -> None:
        """Sweep again if anything but the two facts' own values has changed."""
        old, domain, what_if = self._subject, trial.domain, trial.changes
        if old is None or old.domain is not domain:
            known = axis_candidates(domain)
            kept = [fact for fact in self.facts if fact in known]
            self.facts = tuple(dict.fromkeys([*kept, *known]))[:2]
        for fact in self.facts:
            what_if = what_if.without_fact(fact)
        new = self._subject = _Subject(domain, what_if, trial.base, self.facts)
        if old is not None and old.domain is domain and old[1:] == new[1:]:
            return
        self.sweep = None
        self._host.jobs.cancel(_JOB)
        if len(self.facts) == 2:
            self._host.jobs.start(_JOB, partial(_sweeps, new), self._take, self._host.show_error)

    def _take(self, found: Sweep) -> None:
        self.sweep = found


def axis_candidates(domain: Domain) -> list[str]:
    """Those that can be set: numbers that goals are judged by first, then by how many read them."""

    def inputs(names: tuple[str, ...]) -> Iterator[str]:
        for name in names:
            belief = domain.facts[name].belief
            yield from (name,) if belief is None else inputs(reads(belief))

    goals, actions = domain.goals.values(), domain.actions.values()
    judged = Counter(name for goal in goals for name in inputs(reads(*goal.when, goal.priority)))
    needed = Counter(name for action in actions for name in reads(*action.requires, action.cost))

    def weight(name: str) -> tuple[bool, int, int]:
        read = bool(judged[name] or needed[name])
        return read and domain.facts[name].type.numeric, judged[name], needed[name]

    settable = (name for name, fact in domain.facts.items() if fact.belief is None)
    return sorted(settable, key=weight, reverse=True)


def _sweeps(subject: _Subject, cancelled: CancelToken) -> Iterator[Sweep]:
    domain, what_if, base, facts = subject
    state, done = what_if.apply(base or domain).state, None
    for steps in _STEPS:
        x, y = axes = [axis_of(domain, fact, state, steps=steps) for fact in facts]
        if axes != done:
            yield sweep(domain, x, y, what_if, base=base, cancelled=cancelled)
        done = axes
