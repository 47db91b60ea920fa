"""Which goals and actions one agent may use for now."""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Final

from goap.agent.event_stream import Reporter
from goap.agent.events import GoalOverrideEntry, Restriction, RestrictionKind
from goap.agent.timers import Backoff
from goap.model.domain import Domain
from goap.search.goal_queries import GoalOverride

_NONE: Final[frozenset[str]] = frozenset()
_EMPTY: Final[Mapping[Any, Any]] = MappingProxyType({})
_TOLERATED_ON_ONE_TARGET: Final = 1
_TOLERATED_OVER_TARGETS: Final = 5
_GRUDGE_SECONDS: Final = 120.0
"""A failure older than this is forgotten, as the target that it names may be long gone."""


class Availability:
    """Its collections are replaced, never changed, so that all agents share the empty ones."""

    __slots__ = ("_cooling", "_failing", "_report", "disabled", "emphasis", "removed")

    def __init__(self, removed: frozenset[str], report: Reporter) -> None:
        self._report = report
        self.removed = removed or _NONE
        """Goals."""
        self.disabled = _NONE
        """Actions."""
        self.emphasis: Mapping[str, GoalOverride] = _EMPTY
        self._cooling: Mapping[tuple[str, str], float] = _EMPTY
        self._failing: Mapping[str, Backoff] = _EMPTY

    @property
    def has_cooldowns(self) -> bool:
        return bool(self._cooling)

    def cool(self, what: str, name: str, t: float, seconds: float) -> None:
        """`what` is `action` or `goal`."""
        if seconds:
            self._cooling = {**self._cooling, (what, name): round(t + seconds, 6)}
            self._report.restraints_changed()

    def failed(self, action: str, step: str, t: float) -> None:
        """`step` is the action's variant, which backs off sooner than the whole action."""
        failing = {k: b for k, b in self._failing.items() if t < b.until + _GRUDGE_SECONDS}
        failing.setdefault(step, Backoff()).fail(t, _TOLERATED_ON_ONE_TARGET)
        if step != action:
            failing.setdefault(action, Backoff()).fail(t, _TOLERATED_OVER_TARGETS)
        self._failing = failing
        self._report.restraints_changed()

    def succeeded(self, action: str, step: str) -> None:
        if self._failing and (action in self._failing or step in self._failing):
            self._failing = {k: b for k, b in self._failing.items() if k not in (action, step)}
            self._report.restraints_changed()

    def fit(self, domain: Domain) -> None:
        """Keep what the game has set for names that `domain` has, and give the rest a new start."""
        self.removed = self.removed.intersection(domain.goals) or _NONE
        self.disabled = self.disabled.intersection(domain.actions) or _NONE
        self.emphasis = {g: own for g, own in self.emphasis.items() if g in domain.goals} or _EMPTY
        self._cooling = self._failing = _EMPTY

    def restraints(self, t: float) -> list[Restriction]:
        if not (self.removed or self.disabled or self._cooling or self._failing):
            return []
        cooldowns = {
            "goal": RestrictionKind.GOAL_COOLDOWN,
            "action": RestrictionKind.ACTION_COOLDOWN,
        }
        found = [
            *(Restriction(RestrictionKind.GOAL_REMOVED, goal) for goal in sorted(self.removed)),
            *(
                Restriction(RestrictionKind.ACTION_DISABLED, action)
                for action in sorted(self.disabled)
            ),
            *(
                Restriction(cooldowns[w], name, until=end)
                for (w, name), end in self._cooling.items()
            ),
            *(
                Restriction(RestrictionKind.ACTION_BACKOFF, n, until=b.until)
                for n, b in self._failing.items()
            ),
        ]
        return [restraint for restraint in found if restraint.is_active(t)]

    def reweighings(self) -> tuple[GoalOverrideEntry, ...]:
        return tuple([GoalOverrideEntry(goal, *own) for goal, own in self.emphasis.items()])

    def barred(self, t: float) -> frozenset[str]:
        """The actions, and variants, that a new plan must do without."""
        if not self._cooling and not self._failing:
            return self.disabled
        failing = (name for name, backoff in self._failing.items() if t < backoff.until)
        return self.disabled.union(failing, self._cooling_down("action", t))

    def objection(self, action: str, t: float) -> str | None:
        """Why a step that is already planned cannot start."""
        if action in self.disabled:
            return f"{action} is switched off"
        if self._cooling and t < self._cooling.get(("action", action), t):
            return f"{action} is cooling down"
        return None

    def excused(self, t: float) -> dict[str, str]:
        """The goals that are out of the running, and why."""
        if not self._cooling and not self.removed:
            return {}
        cooling = self._cooling_down("goal", t)
        return dict.fromkeys(cooling, "cooling down") | dict.fromkeys(self.removed, "removed")

    def next_change(self, t: float) -> float:
        if not self._cooling and not self._failing:
            return math.inf
        ends = (*self._cooling.values(), *(backoff.until for backoff in self._failing.values()))
        return min((end for end in ends if t < end), default=math.inf)

    def _cooling_down(self, wanted: str, t: float) -> list[str]:
        return [name for (what, name), end in self._cooling.items() if what == wanted and t < end]
