"""Which goals and actions one agent may use: the game's settings, cooldowns and back-offs."""

import logging
import math
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, Final

from goap.agent.event_stream import Reporter
from goap.agent.events import GoalOverrideEntry, Restriction, RestrictionKind
from goap.agent.timers import Backoff
from goap.errors import GoapError
from goap.model.declarations import Action, Goal, in_group
from goap.model.domain import Domain
from goap.model.targets import split_variant
from goap.search.goal_queries import GoalOverride

_NO_NAMES: Final[frozenset[str]] = frozenset()
_EMPTY: Final[Mapping[Any, Any]] = MappingProxyType({})
_FREE_FAILURES_OF_A_VARIANT: Final = 1
_FREE_FAILURES_OVER_ALL_TARGETS: Final = 5
_PERSISTENT_FAILURES: Final = 6
_FORGET_FAILURES_AFTER_SECONDS: Final = 120.0
"""Old failures are dropped, because the targets that they name may be long gone."""
_log: Final = logging.getLogger("goap")


class Availability:
    """Tracks the goals and actions that one agent cannot use now, and its goal overrides.

    Its collections are replaced and never changed in place, so all agents share the empty ones.
    """

    __slots__ = (
        "_backoffs", "_cooldowns", "_group_actions", "_group_goals", "_report", "disabled_actions",
        "disabled_groups", "goal_overrides", "listed_goals", "removed_goals",
    )  # fmt: skip

    def __init__(
        self, domain: Domain, listed_goals: frozenset[str] | None, report: Reporter
    ) -> None:
        self.listed_goals = listed_goals
        """The only goals that the agent may have; None for all. A reload adds none to this set."""
        self.removed_goals = self._unlisted(domain) or _NO_NAMES
        self.disabled_actions = self.disabled_groups = _NO_NAMES
        self._group_actions: Mapping[str, str] = _EMPTY
        self._group_goals: Mapping[str, str] = _EMPTY
        """The actions and the goals in `disabled_groups`, each with its disabled group."""
        self.goal_overrides: Mapping[str, GoalOverride] = _EMPTY
        self._report = report
        self._cooldowns: Mapping[tuple[RestrictionKind, str], float] = _EMPTY
        """When the cooldown of each goal or action ends."""
        self._backoffs: Mapping[str, Backoff] = _EMPTY
        """The back-off of each action or variant that has failed since it last succeeded."""

    def add_goal(self, goal: str) -> None:
        self.removed_goals -= {goal}
        if self.listed_goals is not None:
            self.listed_goals |= {goal}
        self._report.restrictions_changed()

    def remove_goal(self, goal: str) -> None:
        self.removed_goals |= {goal}
        self._report.restrictions_changed()

    def override_goal(self, goal: str, override: GoalOverride) -> None:
        self.goal_overrides = {**self.goal_overrides, goal: override}
        self._report.restrictions_changed()

    def enable_action(self, action: str) -> None:
        self.disabled_actions -= {action}
        self._report.restrictions_changed()

    def disable_action(self, action: str) -> None:
        self.disabled_actions |= {action}
        self._report.restrictions_changed()

    def set_disabled_groups(self, domain: Domain, groups: frozenset[str]) -> None:
        """Switch off the actions and goals of these groups, and of no others."""
        if groups or self.disabled_groups:
            self.disabled_groups = groups
            self._group_actions, self._group_goals = (
                {n: g for g in sorted(groups) for n in members if in_group(members[n].group, g)}
                for members in (domain.actions, domain.goals)
            )
            self._report.restrictions_changed()

    def adapt_to(self, domain: Domain, unchanged: Mapping[str, Action | Goal]) -> None:
        """Drop the settings for names that `domain` lacks, and the waits of all but `unchanged`."""
        cooldowns = {key: end for key, end in self._cooldowns.items() if key[1] in unchanged}
        backoffs = {
            name: backoff
            for name, backoff in self._backoffs.items()
            if split_variant(name, unchanged)[0] in unchanged
        }
        settings = self.listed_goals, self.removed_goals, self.disabled_actions, self.goal_overrides
        self.reset(domain, *settings)
        self._cooldowns, self._backoffs = cooldowns or _EMPTY, backoffs or _EMPTY
        self.set_disabled_groups(domain, self.disabled_groups)

    def reset(
        self,
        domain: Domain,
        listed_goals: frozenset[str] | None,
        removed_goals: frozenset[str],
        disabled_actions: frozenset[str],
        overrides: Mapping[str, GoalOverride],
    ) -> None:
        """Replace the settings, without names that `domain` lacks. End cooldowns and back-offs."""
        lost = [f"disable({name!r})" for name in sorted(disabled_actions - domain.actions.keys())]
        lost += [f"reweigh({name!r})" for name in overrides if name not in domain.goals]
        if lost:
            agent = self._report.agent
            _log.warning("%s: the domain has changed; dropped: %s", agent, ", ".join(lost))
        self.listed_goals = listed_goals
        removed_goals = removed_goals.intersection(domain.goals) | self._unlisted(domain)
        self.removed_goals = removed_goals or _NO_NAMES
        self.disabled_actions = disabled_actions.intersection(domain.actions) or _NO_NAMES
        self.goal_overrides = {g: o for g, o in overrides.items() if g in domain.goals} or _EMPTY
        self._cooldowns = self._backoffs = _EMPTY

    def start_cooldown(self, kind: RestrictionKind, name: str, t: float, seconds: float) -> None:
        """Make a goal or an action unavailable for `seconds`. `kind` says which of them it is."""
        if seconds:
            self._cooldowns = {**self._cooldowns, (kind, name): round(t + seconds, 6)}
            self._report.restrictions_changed()

    def record_failure(self, action: str, variant: str, t: float) -> None:
        """Count a failed step. Its variant starts to back off sooner than the whole action."""
        backoffs = self._recent_backoffs(t)
        backoffs.setdefault(variant, Backoff()).fail(t, _FREE_FAILURES_OF_A_VARIANT)
        if variant != action:
            backoffs.setdefault(action, Backoff()).fail(t, _FREE_FAILURES_OVER_ALL_TARGETS)
        self._backoffs = backoffs
        self._report.restrictions_changed()

    def record_failed_travel(self, variants: Iterable[str], t: float, wasted: float) -> None:
        """Back off `variants`, after the agent tried for `wasted` seconds to reach their target.

        The wait grows with that time, so that it outlasts attempts at other such targets.
        """
        backoffs = self._recent_backoffs(t)
        for variant in variants:
            backoffs.setdefault(variant, Backoff()).fail(t, scale=2 * (1 + wasted))
        self._backoffs = backoffs
        self._report.restrictions_changed()

    def record_success(self, action: str, variant: str) -> None:
        """Forget the failures of an action and its variant."""
        if self._backoffs and (action in self._backoffs or variant in self._backoffs):
            self._backoffs = {n: b for n, b in self._backoffs.items() if n not in (action, variant)}
            self._report.restrictions_changed()

    @property
    def has_cooldowns(self) -> bool:
        return bool(self._cooldowns)

    def unavailable_actions(self, t: float) -> frozenset[str]:
        """Return the actions and variants that a new plan must not use."""
        if not (self._cooldowns or self._backoffs or self._group_actions):
            return self.disabled_actions
        backing_off = (name for name, backoff in self._backoffs.items() if t < backoff.until)
        cooling_down = self._cooling_down(RestrictionKind.ACTION_COOLDOWN, t)
        return self.disabled_actions.union(backing_off, cooling_down, self._group_actions)

    def why_unavailable(self, action: str, t: float) -> str | None:
        """Return why a step that is already planned cannot start, or None if it can."""
        if action in self.disabled_actions or action in self._group_actions:
            return f"{action} is switched off"
        if self._cooldowns and t < self._cooldowns.get(
            (RestrictionKind.ACTION_COOLDOWN, action), t
        ):
            return f"{action} is cooling down"
        return None

    def keeps_failing(self, variant: str) -> bool:
        """Return True if an action or variant has failed again after several back-offs."""
        backoff = self._backoffs.get(variant)
        return backoff is not None and backoff.failures >= _PERSISTENT_FAILURES

    @property
    def absent_goals(self) -> frozenset[str]:
        """The goals that the game has removed, or whose group it has switched off."""
        removed = self.removed_goals
        return removed.union(self._group_goals) if self._group_goals else removed

    def unavailable_goals(self, t: float) -> dict[str, str]:
        """Return the goals that must not be selected, each with the reason."""
        if not (self._cooldowns or self.removed_goals or self._group_goals):
            return {}
        cooling = dict.fromkeys(
            self._cooling_down(RestrictionKind.GOAL_COOLDOWN, t), "cooling down"
        )
        off = {goal: f"{group} is switched off" for goal, group in self._group_goals.items()}
        return cooling | off | dict.fromkeys(self.removed_goals, "removed")

    def next_expiry(self, t: float) -> float:
        """Return the time at which the next cooldown or back-off ends, or infinity."""
        if not self._cooldowns and not self._backoffs:
            return math.inf
        ends = (*self._cooldowns.values(), *(each.until for each in self._backoffs.values()))
        return min((end for end in ends if t < end), default=math.inf)

    def restrictions(self, t: float) -> list[Restriction]:
        """Return a `Restriction` for each goal, action or variant that is unavailable at `t`."""
        settings = self.removed_goals or self.disabled_actions or self.disabled_groups
        if not (settings or self._cooldowns or self._backoffs):
            return []
        kinds = RestrictionKind
        found = [Restriction(kinds.GOAL_REMOVED, name) for name in sorted(self.removed_goals)]
        found += [Restriction(kinds.ACTION_DISABLED, n) for n in sorted(self.disabled_actions)]
        found += [Restriction(kinds.GOAL_REMOVED, n, group=g) for n, g in self._group_goals.items()]
        found += [
            Restriction(kinds.ACTION_DISABLED, n, group=g) for n, g in self._group_actions.items()
        ]
        found += [Restriction(*key, until=end) for key, end in self._cooldowns.items()]
        for name, backoff in self._backoffs.items():
            found.append(Restriction(kinds.ACTION_BACKOFF, name, until=backoff.until))
        return [each for each in found if each.is_active(t)]

    def override_entries(self) -> tuple[GoalOverrideEntry, ...]:
        return tuple([GoalOverrideEntry(goal, *each) for goal, each in self.goal_overrides.items()])

    def _recent_backoffs(self, t: float) -> dict[str, Backoff]:
        oldest = t - _FORGET_FAILURES_AFTER_SECONDS
        return {name: each for name, each in self._backoffs.items() if each.until > oldest}

    def _unlisted(self, domain: Domain) -> frozenset[str]:
        listed = self.listed_goals
        return _NO_NAMES if listed is None else frozenset(domain.goals) - listed

    def _cooling_down(self, wanted: RestrictionKind, t: float) -> list[str]:
        return [name for (kind, name), end in self._cooldowns.items() if kind is wanted and t < end]


def checked_override(priority: float | None, weight: float | None) -> GoalOverride:
    """Return a goal override of plain floats. Raise `GoapError` if a number is out of range."""
    if not math.isfinite(priority or 0) or not (weight is None or 0 < weight < math.inf):
        raise GoapError("a priority must be finite, and a weight positive")
    return GoalOverride(*(None if each is None else float(each) for each in (priority, weight)))
