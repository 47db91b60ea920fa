"""Choosing: when an agent without a plan should think again, and which goal it then holds."""

import logging
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Final, NamedTuple

from goap.agent import events
from goap.agent.availability import Availability
from goap.agent.callbacks import call
from goap.agent.context import AgentContext
from goap.agent.targets import collect_candidates
from goap.agent.timers import Backoff
from goap.errors import CallbackError, DomainError, GoapError
from goap.model.domain import Limits
from goap.model.state import Context, State
from goap.model.targets import CandidateSet
from goap.search.decision import Decision, Verdict
from goap.search.goal_selection import AgentOverrides, GoalSelection
from goap.search.options import Options, agent_options
from goap.search.result import Status

# MERGED: Reports, once, each goal that outranks the chosen one but has no plan.

_log: Final = logging.getLogger("goap")


def report_blocked_goals(
    body: AgentContext, decision: Decision, scene: CandidateSet | None, reported: tuple[str, ...]
) -> tuple[str, ...]:
    """Report the blocked goals that are not in `reported`, and return its new value.

    Goals are named as they are declared, so the variants of one are reported once between them.
    """
    domain, chosen = body.wiring.domain, decision.chosen
    verdicts: dict[str, set[Verdict]] = {}
    for row in decision.rows:
        verdicts.setdefault(domain.goal(row.goal).name, set()).add(row.verdict)
    reported = tuple(goal for goal in reported if goal not in verdicts or _is_stuck(verdicts[goal]))
    for row in decision.blocked:
        goal = domain.goal(row.goal).name
        if chosen and row.plan is not None and goal not in reported and _is_stuck(verdicts[goal]):
            reported += (goal,)
            body.report(events.GoalBlocked, row.goal, row.plan.status, chosen.goal)
            waiting = row.plan.status is Status.UNREACHABLE and _waits_for_a_target(scene)
            level = logging.INFO if waiting else logging.WARNING
            _log.log(level, "%s: %s, so it pursues %s", body.report.agent, row.plan, chosen.goal)
    return reported


def _is_stuck(verdicts: set[Verdict]) -> bool:
    """Whether a goal whose variants have these verdicts is in the running, with no plan."""
    in_the_running = not verdicts.isdisjoint((Verdict.NO_PLAN, Verdict.PRUNED))
    return in_the_running and verdicts.isdisjoint((Verdict.CHOSEN, Verdict.OUTSCORED))


def _waits_for_a_target(scene: CandidateSet | None) -> bool:
    """Whether other agents hold every candidate of some kind, which is no fault of the domain."""
    if scene is None:
        return False
    claimed = {each.kind for each in scene.barred}
    return any(role.kind in claimed and not offers for role, offers in scene.candidates.items())


NO_LIMITS: Final = Limits()
_new_tuple: Final = tuple.__new__
"""Makes a named tuple in a third of the time of its constructor."""


def checked_limits(max_expansions: int | None, max_depth: int | None) -> Limits:
    if max_expansions is max_depth is None:
        return NO_LIMITS
    if min(max_expansions or 0, max_depth or 0) < 0:
        raise GoapError("max_expansions and max_depth cannot be negative")
    return Limits(max_expansions, max_depth)


class PendingSelection(NamedTuple):
    """A choice that is under way."""

    selection: GoalSelection
    scene: CandidateSet | None
    revision: int
    """The blackboard's, when it began."""
    t: float
    mode: str | None
    of_all_goals: bool


@dataclass(slots=True)
class _FailedSelection:
    """The circumstances of a choice that gave no plan."""

    prospects: tuple[Hashable, ...]
    revision: int
    until: float
    """When a cooldown or a back-off ends."""


class GoalSelector:
    __slots__ = (
        "_body", "_impasse", "_limits", "_options", "_repertoire", "context", "goal",
        "once", "retry",
    )  # fmt: skip

    def __init__(self, body: AgentContext, repertoire: Availability, limits: Limits) -> None:
        self.goal: str | None = None
        """Held across replans, until it is completed, dropped or beaten."""
        self.context = Context(body.owner)
        """Its `start` is the state in which `goal` was taken up."""
        self.once = NO_LIMITS
        """For the next choice alone."""
        self._body = body
        self._repertoire = repertoire
        self._limits = limits
        self._options = agent_options(body.wiring.domain, limits)
        self._impasse: _FailedSelection | None = None
        self.retry: Backoff | None = None

    def due(self, t: float) -> bool:
        """False after a choice that gave no plan, until its back-off ends or `look` sees cause."""
        return self._impasse is None or (self.retry is not None and t >= self.retry.until)

    def should_look(self, t: float) -> bool:
        """Whether anything may have changed since a choice that gave no plan."""
        last, wiring = self._impasse, self._body.wiring
        if last is None:
            return False
        watchful = wiring.restless or bool(last.prospects and wiring.providers)
        return watchful or self._body.facts.revision != last.revision or t >= last.until

    def look(self, mode: str | None, t: float) -> bool:
        """True, and a choice is due, if it would no longer just repeat the last one."""
        if (last := self._impasse) is None:
            return False
        choosing = self.begin(self._body.facts.state, mode, t)
        self._impasse = self._impasse_of(choosing)
        if self._impasse.prospects == last.prospects:
            return False
        self._impasse = None
        return True

    def begin(
        self,
        state: State,
        mode: str | None,
        t: float,
        margin: float = 0.0,
        only: str | None = None,
    ) -> PendingSelection:
        """`margin` favours the goal that is held. With `only`, no other goal is weighed."""
        body, repertoire, options = self._body, self._repertoire, self._options
        domain, barred = body.wiring.domain, repertoire.barred(t)
        if state.schema is not domain.schema:  # The agent has goals of its own.
            state = State(domain.schema, state.row)
        scene = collect_candidates(body, barred) if domain.has_targets else None
        if barred or self.once is not NO_LIMITS:
            limits = self.once.with_defaults(options.limits)
            options = Options(limits=limits, disabled=barred.intersection(domain.actions))
        own = mode, repertoire.excused(t), repertoire.emphasis, scene, body.commons.cache, True
        try:
            selection = GoalSelection(
                domain,
                state,
                options,
                self.context,
                goals=None if only is None else [only],
                running=self.goal,
                bias=self._bias(margin) if margin or body.wiring.parts.bias else None,
                overrides=_new_tuple(AgentOverrides, own),
            )
        except DomainError as error:
            raise CallbackError(f"the targets cannot be planned with: {error}") from error
        return _new_tuple(
            PendingSelection, (selection, scene, body.facts.revision, t, mode, only is None)
        )

    def hold(self, goal: str | None, context: Context | None, t: float) -> None:
        """Take up `goal`, unless it is held already. The one before it starts to cool down."""
        if goal != self.goal:
            if self.goal is not None:
                declared = self._body.wiring.domain.goal(self.goal)
                self._repertoire.cool("goal", declared.name, t, declared.cooldown)
            self.goal, self.context = goal, context or Context(self._body.owner)

    def give_up(self, choosing: PendingSelection, t: float) -> None:
        """Note that `choosing` gave no plan."""
        self.hold(None, None, t)
        self._impasse = self._impasse_of(choosing)
        if self._impasse.prospects or self.retry:
            self._body.report.restraints_changed()
        if self._impasse.prospects:
            self.retry = self.retry or Backoff()
            self.retry.fail(t)
        else:
            self.retry = None

    def reconsider(self) -> None:
        """Make a choice due, whatever came of the last one."""
        if self.retry is not None:
            self._body.report.restraints_changed()
        self._impasse = self.retry = None

    def start_afresh(self) -> None:
        """Hold no goal, and owe nothing to the domain that the agent had before."""
        self.goal, self.context = None, Context(self._body.owner)
        self._options = agent_options(self._body.wiring.domain, self._limits)

    def _impasse_of(self, choosing: PendingSelection) -> _FailedSelection:
        until = self._repertoire.next_change(choosing.t)
        return _FailedSelection(choosing.selection.retry_keys(), choosing.revision, until)

    def _bias(self, margin: float) -> dict[str, float]:
        body, bias = self._body, {}
        if (policy := body.wiring.parts.bias) is not None:
            goals = body.wiring.domain.goals
            bias = call("the policy", lambda: {g: float(policy(body.agent, g)) for g in goals})
        if margin and self.goal is not None:
            bias[self.goal] = bias.get(body.wiring.domain.goal(self.goal).name, 0.0) + margin
        return bias
