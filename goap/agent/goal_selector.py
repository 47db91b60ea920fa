"""Begins an agent's goal selections, reports their results, and decides when to retry one."""

import logging
import math
from collections.abc import Hashable, Iterable, Mapping
from copy import copy
from typing import Final, NamedTuple, Self, TypeAlias

from goap.agent import events
from goap.agent.callbacks import call
from goap.agent.context import AgentContext
from goap.agent.domain_edit import DomainEdit, carry_state
from goap.agent.events import RestrictionKind
from goap.agent.executor import EndReason, PlanExecutor
from goap.agent.retry_throttle import RetryThrottle
from goap.agent.targets import collect_candidates, count_targets, lacking_candidates, with_holders
from goap.agent.timers import Backoff
from goap.errors import CallbackError, DomainError, GoapError
from goap.model.candidates import CandidateSet
from goap.model.domain import Limits
from goap.model.state import Context, State
from goap.model.targets import BlockedCandidate
from goap.search.decision import Decision, Verdict
from goap.search.goal_selection import AgentOverrides, GoalSelection
from goap.search.options import Options, agent_options
from goap.search.result import Plan, Status

_NO_LIMITS: Final = Limits()
_ASSUMED_TARGETS: Final = 1_000
"""The number of targets by which an agent's first turn is sized, before it has read any."""
_new_tuple: Final = tuple.__new__
"""Creates a named tuple in a third of the time that its constructor takes."""
_log: Final = logging.getLogger("goap")

_DecidedFields: TypeAlias = tuple[float, EndReason, State, Decision, str | None]
"""The fields of a `Decided` event that had no subscriber. A snapshot may still need the event."""


class PendingSelection(NamedTuple):
    """A goal selection that has begun, with the time, mode and candidates at its start."""

    selection: GoalSelection
    candidates: CandidateSet | None
    revision: int
    """The blackboard's revision."""
    t: float
    mode: str | None
    has_all_goals: bool
    """False if it only looks for a cheaper plan for the current goal."""


class _FailedSelection(NamedTuple):
    """What is kept of a selection that found no plan, to tell when a retry could succeed."""

    retry_keys: tuple[Hashable, ...]
    revision: int
    next_expiry: float
    """When the next cooldown or back-off ends."""
    throttle: RetryThrottle | None


class GoalSelector:
    """Holds an agent's current goal, and the results of its latest goal selection."""

    __slots__ = (
        "_agent", "_decided", "_failed", "_goal_context", "_limits", "_next_limits", "_options",
        "_reported_blocked", "_reported_goal", "decision", "goal", "held", "reserved", "retry",
        "targets_read", "unlisted",
    )  # fmt: skip

    def __init__(self, agent: AgentContext, limits: Limits) -> None:
        self._agent = agent
        self._limits = limits
        self._next_limits = _NO_LIMITS
        self._failed: _FailedSelection | None = None
        self.retry: Backoff | None = None
        """The wait before a selection that found no plan is repeated, even if nothing changes."""
        self.reset()

    def reset(self) -> None:
        """Forget the current goal and all decisions, after a reload or a restore."""
        self.goal: str | None = None
        """The current goal. It outlasts a failed plan, until it is completed or replaced."""
        self.decision: Decision | None = None
        """The latest decision, which may be that of a review that changed nothing."""
        self.held: tuple[str, ...] = ()
        """The goals that lower goals were not allowed to undo. Set only if a goal had no plan."""
        self.reserved: tuple[BlockedCandidate, ...] = ()
        """The targets that others had reserved, if a goal had no plan in the latest decision."""
        self.unlisted: tuple[str, ...] = ()
        """If a goal had no plan: a message for each fact that names a target no provider lists."""
        self._goal_context = Context(self._agent.owner)
        self._options = agent_options(self._agent.brain.domain, self._limits)
        self._decided: events.Decided | _DecidedFields | None = None
        self._reported_goal: str | None = None
        self._reported_blocked: tuple[str, ...] = ()
        self.targets_read: int | None = None
        """How many targets the latest selection had, if they are charged to the planning budget."""
        if self._agent.brain.has_costly_targets:
            self.targets_read = _ASSUMED_TARGETS
            self._agent.crowd.queue.charge_for_targets()

    def change_domain(self, edit: DomainEdit, goal_context: Context) -> None:
        """Keep the current goal and the decision for it through a reload."""
        goal, decided, blocked = self.goal, self.decided_event(), self._reported_blocked
        self.reset()
        self.goal = self._reported_goal = goal
        self._goal_context, self._reported_blocked = goal_context, blocked
        if decided is not None:
            self._decided = edit.decided(decided)
            self.decision = self._decided.decision

    def copy(self) -> Self:
        """Return a selector that keeps the agent's present domain when that is reloaded."""
        kept = copy(self)
        kept._agent = copy(self._agent)
        return kept

    def repeat(self, review: PendingSelection, ignored: Mapping[str, str]) -> Plan:
        """Return the plan that this selector's domain gives in the state of another's `review`."""
        domain = self._agent.brain.domain
        state = carry_state(review.selection.state, review.selection.domain, domain)
        margin = domain.replan.switch_margin
        again = self.begin(state, review.mode, review.t, margin=margin, ignored=ignored)
        return again.selection.run().plan

    def limit_next_selection(self, limits: Limits) -> None:
        self._next_limits = limits

    def begin(
        self,
        state: State,
        mode: str | None,
        t: float,
        *,
        margin: float = 0.0,
        only: Iterable[str] | None = None,
        ignored: Mapping[str, str] | None = None,
    ) -> PendingSelection:
        """Set up a selection among all goals, or `only` these.

        `margin` favours the current goal. `ignored` has goals that must not win, and the reasons.
        """
        agent, availability, options = self._agent, self._agent.availability, self._options
        domain, unavailable = agent.brain.domain, availability.unavailable_actions(t)
        if state.schema is not domain.schema:  # The agent has goals of its own.
            state = State(domain.schema, state.row)
        context, candidates = self._goal_context, None
        if domain.has_targets:
            candidates = collect_candidates(agent, unavailable)
            context = Context(context.owner, context.start, candidates=candidates)
            if agent.brain.has_costly_targets:
                self.targets_read = count_targets(candidates)
        if unavailable or self._next_limits is not _NO_LIMITS:
            limits = self._next_limits.with_defaults(options.limits)
            options = Options(limits=limits, disabled=unavailable.intersection(domain.actions))
        excluded, cache = availability.unavailable_goals(t), agent.crowd.cache
        if ignored:
            excluded |= ignored
        overrides = (
            mode,
            excluded,
            availability.goal_overrides,
            cache,
            True,
            availability.absent_goals,
        )
        try:
            selection = GoalSelection(
                domain,
                state,
                options,
                context,
                goals=only,
                running=self.goal,
                bias=self._bias(margin) if margin or agent.brain.config.bias else None,
                overrides=_new_tuple(AgentOverrides, overrides),
            )
        except DomainError as error:
            raise CallbackError(f"the targets cannot be planned with: {error}") from error
        fields = selection, candidates, agent.facts.revision, t, mode, only is None
        return _new_tuple(PendingSelection, fields)

    def finish(self, pending: PendingSelection, decision: Decision) -> None:
        """Record the decision of a finished selection, whether or not the agent acts on it."""
        selection = pending.selection
        self._agent.crowd.count_searches(selection.searched, selection.cache_hits)
        self.decision, self._next_limits = decision, _NO_LIMITS
        if selection.failed:
            self.held = selection.held_for(-math.inf)
        if pending.candidates is not None:
            self._note_missing_targets(pending.candidates if selection.failed else None, selection)
        if selection.failed or self._reported_blocked:
            self._report_blocked_goals(decision, pending.candidates)

    def context_for(self, goal: str | None, pending: PendingSelection) -> Context:
        """Return the context for a plan for `goal`. The current goal keeps its `start()` state."""
        if goal == self.goal:
            return self._goal_context
        return Context(self._agent.owner, pending.selection.state)

    def accept_plan(
        self, pending: PendingSelection, decision: Decision, cause: EndReason, new: PlanExecutor
    ) -> None:
        """Make the goal of the `new` plan the current one, and report the plan."""
        agent, plan, goal = self._agent, new.plan, new.plan.goal or ""
        self._report_decision(pending, decision, cause)
        if goal != self.goal:
            self.drop_goal()
            self.goal, self._goal_context = goal, new.goal_context
        self.clear_failure()
        if agent.stream.subscribers:
            if goal != self._reported_goal:
                agent.report(events.GoalChanged, goal)
            cost, bound = plan.cost or 0.0, None if plan.optimal else plan.bound
            agent.report(events.PlanStarted, goal, plan.steps, cost, cause.reason, bound)
        self._reported_goal = goal

    def accept_no_plan(
        self, pending: PendingSelection, decision: Decision, cause: EndReason
    ) -> None:
        """Drop the current goal, start the retry back-off, and report that there is no plan."""
        agent, plan = self._agent, decision.plan
        self._report_decision(pending, decision, cause)
        self.drop_goal()
        self._failed, self._reported_goal = self._summarize(pending), None
        if self._failed.retry_keys or self.retry:
            agent.report.restrictions_changed()
        if self._failed.retry_keys:
            self.retry = self.retry or Backoff()
            self.retry.fail(agent.stream.t)
        else:
            self.retry = None  # Every goal is met or irrelevant, so there is nothing to retry.
        if plan.goal is not None:
            agent.report(events.PlanFailed, plan.goal, plan.status)

    def drop_goal(self) -> None:
        """Give up the current goal, if there is one, and start its cooldown."""
        if self.goal is not None:
            agent, goal = self._agent, self._agent.brain.domain.goal(self.goal)
            kind = RestrictionKind.GOAL_COOLDOWN
            agent.availability.start_cooldown(kind, goal.name, agent.stream.t, goal.cooldown)
            self.goal, self._goal_context = None, Context(agent.owner)

    def is_retry_due(self, t: float) -> bool:
        return self.retry is not None and t >= self.retry.until

    def problem_may_have_changed(self, t: float) -> bool:
        """Return False if a failed selection would surely fail again. This is a quick pre-check."""
        failed, brain = self._failed, self._agent.brain
        if failed is None:
            return False
        if t >= failed.next_expiry:
            return True
        facts = self._agent.facts
        must_poll = brain.always_poll or bool(failed.retry_keys and brain.sources)
        if not must_poll and facts.revision == failed.revision:
            return False
        return failed.throttle is None or not failed.throttle.delays(brain, facts.state.row, t)

    def problem_changed(self, mode: str | None, t: float) -> bool:
        """Return True if a new selection would not just repeat the one that found no plan."""
        if (before := self._failed) is None:
            return False
        self._failed = self._summarize(self.begin(self._agent.facts.state, mode, t))
        return self._failed.retry_keys != before.retry_keys

    def clear_failure(self) -> None:
        """Forget that a selection found no plan, and end its back-off."""
        if self.retry is not None:
            self._agent.report.restrictions_changed()
        self._failed = self.retry = None

    def decided_event(self) -> events.Decided | None:
        """Return the event for the latest decision that the agent acted on."""
        if isinstance(self._decided, tuple):
            t, cause, state, decision, held = self._decided
            self._decided = events.Decided(t, self._agent.name, *cause, state, decision, held=held)
        return self._decided

    def _summarize(self, pending: PendingSelection) -> _FailedSelection:
        next_expiry = self._agent.availability.next_expiry(pending.t)
        keys, row = pending.selection.retry_keys(), pending.selection.state.row
        throttle = RetryThrottle.after_check(
            self._agent.brain, row, pending.candidates, self.retry, self._agent.stream.t
        )
        return _FailedSelection(keys, pending.revision, next_expiry, throttle)

    def _bias(self, margin: float) -> dict[str, float]:
        """Return each goal's bias from the game's policy, plus `margin` for the current goal."""
        agent, domain, bias = self._agent, self._agent.brain.domain, {}
        if (policy := agent.brain.config.bias) is not None:
            goals = domain.goals
            bias = call("the policy", lambda: {g: float(policy(agent.public, g)) for g in goals})
        if margin and self.goal is not None:
            bias[self.goal] = bias.get(domain.goal(self.goal).name, 0.0) + margin
        return bias

    def _report_decision(
        self, pending: PendingSelection, decision: Decision, cause: EndReason
    ) -> None:
        agent, state, stream = self._agent, pending.selection.state, self._agent.stream
        if not stream.subscribers:
            self._decided = stream.t, cause, state, decision, self.goal
            return
        searches = pending.selection.records()
        blocked = _blocked_candidates(agent, pending.candidates, decision)
        self._decided = events.Decided(
            stream.t, agent.name, *cause, state, decision, searches, self.goal, blocked
        )
        stream.publish(self._decided)

    def _note_missing_targets(self, failed: CandidateSet | None, selection: GoalSelection) -> None:
        """Record the reserved and missing targets of a failed search. Log new missing ones."""
        before, self.reserved, self.unlisted = self.unlisted, (), ()
        if failed is None:
            return
        self.reserved = failed.blocked
        self.unlisted = tuple(
            f"{fact} is '{name}', which no provider lists, so its attributes have no value"
            for fact in self._agent.brain.attribute_facts
            if (name := selection.state[fact]) is not None
            and not any(name in targets for targets in failed.targets.values())
        )
        for sentence in self.unlisted:
            if sentence not in before:
                _log.warning("%s: %s", self._agent.name, sentence)

    def _report_blocked_goals(self, decision: Decision, candidates: CandidateSet | None) -> None:
        """Report each goal that outranks the chosen one but has no plan.

        A goal is reported once while it stays blocked, however many variants it has.
        """
        agent, domain, chosen = self._agent, self._agent.brain.domain, decision.chosen
        verdicts: dict[str, set[Verdict]] = {}
        for row in decision.rows:
            verdicts.setdefault(domain.goal(row.goal).name, set()).add(row.verdict)
        reported = [
            g for g in self._reported_blocked if g not in verdicts or _is_stuck(verdicts[g])
        ]
        for row in decision.blocked:
            goal, plan = domain.goal(row.goal).name, row.plan
            if chosen and plan is not None and goal not in reported and _is_stuck(verdicts[goal]):
                reported.append(goal)
                agent.report(events.GoalBlocked, row.goal, plan.status, chosen.goal)
                waits = _waits_for_a_target(agent, candidates) or self.held
                expected = waits and plan.status is Status.UNREACHABLE
                level, key = logging.INFO, (domain.name, goal)
                if not expected and key not in agent.crowd.warned_goals:
                    agent.crowd.warned_goals.add(key)
                    level = logging.WARNING
                _log.log(level, "%s: %s, so it pursues %s", agent.name, plan, chosen.goal)
        self._reported_blocked = tuple(reported)


def checked_limits(max_expansions: int | None, max_depth: int | None) -> Limits:
    """Return these search limits. Raise `GoapError` if one is negative."""
    if max_expansions is max_depth is None:
        return _NO_LIMITS
    if min(max_expansions or 0, max_depth or 0) < 0:
        raise GoapError("max_expansions and max_depth cannot be negative")
    return Limits(max_expansions, max_depth)


def _blocked_candidates(
    agent: AgentContext, candidates: CandidateSet | None, decision: Decision
) -> tuple[BlockedCandidate, ...]:
    """Return the candidates that other agents have reserved, if they may explain a missing plan."""
    if candidates is None or not candidates.blocked:
        return ()
    goal_has_no_plan = any(row.verdict is Verdict.NO_PLAN for row in decision.rows)
    if goal_has_no_plan or lacking_candidates(agent, candidates):
        return with_holders(agent, candidates.blocked)
    return ()


def _is_stuck(verdicts: set[Verdict]) -> bool:
    """Return True if the verdicts of a goal's variants show it is wanted, but has no plan."""
    is_open = not verdicts.isdisjoint((Verdict.NO_PLAN, Verdict.PRUNED))
    return is_open and verdicts.isdisjoint((Verdict.CHOSEN, Verdict.OUTSCORED))


def _waits_for_a_target(agent: AgentContext, candidates: CandidateSet | None) -> bool:
    """Return True if other agents have reserved every candidate of some kind."""
    if candidates is None:
        return False
    reserved = {each.kind for each in candidates.blocked}
    return any(each.kind in reserved for each in lacking_candidates(agent, candidates))
