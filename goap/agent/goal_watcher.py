"""Watches the other goals while an agent follows a plan, to tell when one could take over.

A goal is *open* if it is relevant, unmet and not cooling down. A *rival* is a goal that could beat
the running plan. A goal is *blocked* if it is an open rival, but its search found no plan.
"""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from types import MappingProxyType
from typing import Final

from goap.agent.compiled_brain import BoundGoal, GoalGroup, TargetSource
from goap.agent.context import AgentContext
from goap.agent.domain_edit import DomainEdit
from goap.agent.executor import PlanExecutor
from goap.agent.goal_selector import GoalSelector, PendingSelection
from goap.agent.planning_queue import OVERHEAD
from goap.agent.retry_throttle import RetryThrottle
from goap.agent.targets import (
    LiveCandidates,
    TargetTracker,
    has_usable_target,
    lacking_candidates,
    provided_targets,
)
from goap.agent.timers import FEW_TARGETS, POLL_SECONDS, Backoff, next_due, poll_interval
from goap.expr.values import UndefinedError
from goap.model.candidates import CandidateSet
from goap.model.declarations import SelectionRule
from goap.model.state import NO_CONTEXT, Context, Frame, State
from goap.model.targets import variant_name
from goap.search.decision import Decision, Verdict

_SLOW_POLL_SECONDS: Final = 0.25
"""How often providers and callables are asked whether a blocked goal can be planned."""
_SECONDS_PER_FAILED_EXPANSION: Final = 1e-4
"""A search that failed slowly waits longer, so that drifting facts cannot repeat it often."""
_VARIANT_COST: Final = 4
"""Testing a goal's variant takes about this many times as long as reading its target."""
_NO_POLLS: Final[Mapping[str, float]] = MappingProxyType({})
_NO_GOALS: Final[frozenset[str]] = frozenset()


class GoalWatcher:
    """Notices when a goal that could beat the running plan (a rival) becomes relevant and unmet.

    Call `rival_opened` when a fact in the mask `inputs` has changed, and from the time `check_due`.
    The rivals are found at the first such call, because many plans never need them.
    """

    __slots__ = (
        "_agent",
        "_decision",
        "_frame",
        "_last_flags",
        "_mode",
        "_next_poll",
        "_open",
        "_rivals",
        "check_due",
        "inputs",
        "opened_by_plan",
        "plan_start",
    )  # fmt: skip

    def __init__(self, agent: AgentContext) -> None:
        self.inputs = 0
        self.check_due = math.inf
        self._agent = agent
        self.plan_start = agent.brain.domain.initial
        """The state in which the running plan was made."""
        self.opened_by_plan = _NO_GOALS
        """The rivals and variants that last became open because of the plan's own effects."""
        self._mode: str | None = None
        self._decision: Decision
        self._frame: Frame
        self._rivals: GoalGroup | None = None
        self._last_flags: tuple[bool, ...] = ()
        """For each rival, whether it was open at the last check. It lets most checks end early."""
        self._open: dict[str, Sequence[str]] | None = None
        """For each goal, its variants that were open when last seen; None if `_decision` tells.

        They are not sets, as even an empty set takes 216 bytes."""
        self._next_poll: Mapping[str, float] = _NO_POLLS
        """For each rival with many targets, when to test its variants again."""

    def restart(self, pending: PendingSelection, decision: Decision) -> None:
        """Start to watch for a new plan. A cheaper plan for the same goal keeps the same rivals."""
        self.plan_start, self.opened_by_plan = pending.selection.state, _NO_GOALS
        if not pending.has_all_goals:
            return
        brain = self._agent.brain
        self._decision, self._mode, self._open = decision, pending.mode, None
        self.inputs, self.check_due, self._rivals = brain.goal_inputs, math.inf, None
        if brain.always_poll or self._agent.availability.has_cooldowns:
            self.goals_changed()
        if pending.candidates is not None and brain.always_poll:
            self._note_skipped_variants(pending.candidates)

    def change_domain(self, edit: DomainEdit) -> None:
        self.plan_start, self._decision = edit.state(self.plan_start), edit.decision(self._decision)
        self.opened_by_plan = frozenset(filter(edit.has_goal, self.opened_by_plan))
        self.inputs, self.check_due, self._rivals = edit.brain.goal_inputs, math.inf, None

    def goals_changed(self) -> None:
        """In the next tick, work out again which goals could beat the running plan."""
        if self._agent.brain.domain.replan.on_new_goal:
            self.check_due, self._rivals = 0.0, None

    def rival_opened(self, executor: PlanExecutor, t: float) -> bool:
        """Return True if a goal that could beat the plan has newly become relevant and unmet."""
        rivals = self._rivals
        if rivals is None or t >= self.check_due:
            rivals = self._find_rivals(executor, t)
        frame = self._frame
        if not rivals.must_poll:
            if (flags := rivals.open_flags(frame)) == self._last_flags:
                return False
            self._last_flags = flags
        last_open, opened = self._last_open(), False
        for rival in rivals.goals:
            name = rival.goal.name
            if t < self._next_poll.get(name, t):
                continue
            before, now = last_open.get(name, ()), self._open_variants(rival, frame)
            last_open[name] = tuple(now)
            if new := now.difference(before):
                opened, predicted = True, self._predicted_to_open(rival, executor)
                self.opened_by_plan = (self.opened_by_plan - new) | (new & predicted)
        return opened

    def _find_rivals(self, executor: PlanExecutor, t: float) -> GoalGroup:
        agent, brain = self._agent, self._agent.brain
        unavailable = agent.availability.unavailable_goals(t)
        of_other_modes = brain.domain.excluded_by_mode(self._mode)[1]
        to_beat, margin = self._priority_to_beat(executor), brain.domain.replan.switch_margin
        goals = tuple(
            goal
            for name, goal in brain.goals.items()
            # A goal with targets is costly to watch, so it must also be able to beat the margin.
            if goal.max_priority > to_beat + margin * bool(goal.goal.target)
            if name != executor.goal.goal.name
            if name not in of_other_modes and name not in unavailable
        )
        for name in unavailable:
            self._last_open().pop(name, None)
        self._rivals = rivals = brain.goal_group(goals)
        self._frame, self._last_flags = agent.facts.frame(NO_CONTEXT), ()
        self.inputs, self.check_due = rivals.inputs, agent.availability.next_expiry(t)
        if rivals.must_poll:
            self.check_due = min(self.check_due, next_due(t, POLL_SECONDS, agent.phase))
        return rivals

    def _priority_to_beat(self, executor: PlanExecutor) -> float:
        """Return the priority that a goal must exceed to win, even with a plan that is free."""
        brain, chosen = self._agent.brain, self._decision.chosen
        if (
            brain.domain.selection is SelectionRule.WEIGHTED
            or brain.config.bias is not None
            or self._agent.availability.goal_overrides
            or executor.goal.max_priority == math.inf
            or chosen is None
        ):
            return -math.inf
        # A reload may have lowered the goal's priority since it was chosen.
        return min((chosen.score or 0.0) - chosen.bias, executor.goal.max_priority)

    def _last_open(self) -> dict[str, Sequence[str]]:
        if self._open is None:
            found: dict[str, list[str]] = {}
            for name in (row.goal for row in self._decision.rows if row.is_open):
                found.setdefault(self._agent.brain.domain.goal(name).name, []).append(name)
            self._open = dict(found)
        return self._open

    def _note_skipped_variants(self, candidates: CandidateSet) -> None:
        """Mark goal variants that the decision left out as seen, so that they cause no review."""
        decided = {row.goal for row in self._decision.rows}
        for goal in (goal for goal in self._agent.brain.domain.goals.values() if goal.target):
            names = (name for kind in goal.target for name in candidates.targets[kind])
            skipped = {variant_name(goal.name, name) for name in names} - decided
            last_open = self._last_open()
            last_open[goal.name] = (*last_open.get(goal.name, ()), *skipped)

    def _open_variants(self, rival: BoundGoal, frame: Frame) -> set[str]:
        """Return a goal's relevant, unmet variants. A goal with no target is its own variant."""
        agent, candidates = self._agent, None
        if rival.must_poll:
            if rival.when_for_any_target.first_unmet(frame) is not None:
                return set()
            if agent.brain.domain.has_targets:
                candidates = LiveCandidates.of(agent, TargetTracker(agent), {})
            frame = Frame(frame.row, Context(agent.owner, candidates=candidates), frame.targets)
        if rival.goal.target:
            return self._open_targets(rival, frame)
        return {rival.goal.name} if rival.is_open(frame) else set()

    def _open_targets(self, rival: BoundGoal, frame: Frame) -> set[str]:
        """Return a goal's relevant, unmet variants. Targets with equal attributes share a test."""
        agent, goal, attributes = self._agent, rival.goal, rival.deciding_attributes
        found, count, candidates = set(), 0, frame.context.candidates
        results: dict[Hashable, bool] = {}
        for parameter, source in agent.brain.providers.items():
            targets = provided_targets(agent, source) if parameter.declaration is goal else {}
            count += len(targets)
            for name, target in targets.items():
                key: Hashable = (source.kind, name)
                if attributes is not None and name not in frame.targets.changes:
                    key = (*map(target.attributes.get, attributes),)
                if key not in results:
                    context = Context(agent.owner, target=target, candidates=candidates)
                    results[key] = rival.is_open(Frame(frame.row, context, frame.targets))
                if results[key] and not parameter.missing_attribute(target):
                    found.add(variant_name(goal.name, name))
        if count > FEW_TARGETS:
            due = agent.stream.t + poll_interval(count + _VARIANT_COST * len(results))
            self._next_poll = {**self._next_poll, goal.name: due}
        return found

    def _predicted_to_open(self, rival: BoundGoal, executor: PlanExecutor) -> set[str]:
        """Return the goal's variants that the plan's effects so far should have made wanted."""
        start, state = self.plan_start, executor.predict(self.plan_start, executor.index)
        if executor.running is not None:
            with suppress(UndefinedError):
                sensed_effects = executor.steps[executor.index].sensed_effects
                state = state.apply_effects(sensed_effects, executor.context(executor.index))
        if state is start:
            return set()
        before, after = (
            self._open_variants(rival, Frame(s.row, targets=s.targets)) for s in (start, state)
        )
        return after - before


class BlockedGoalWatcher:
    """Notices when a goal that had no plan may have one. Ask it from the time `check_due` on."""

    __slots__ = (
        "_agent", "_inputs", "_keys", "_lacking", "_next_expiry", "_next_poll", "_next_search",
        "_retry", "_throttle", "check_due", "goals",
    )  # fmt: skip

    def __init__(self, agent: AgentContext) -> None:
        self.goals = _NO_GOALS
        """The blocked goals and variants."""
        self.check_due = math.inf
        self._agent = agent
        self._keys: tuple[Hashable, ...] = ()
        """A summary of the failed searches' inputs. While it is the same, they would fail again."""
        self._inputs: Hashable = None
        """The values of the facts that searches read, when the keys were last compared."""
        self._lacking: Iterable[TargetSource] = ()
        """The target sources of the actions and goals that had no candidate at the last check."""
        self._throttle: RetryThrottle | None = None
        self._next_expiry = self._next_poll = math.inf
        self._next_search = math.inf
        """When to search even if the keys are the same: they omit callables and attributes."""
        self._retry: Backoff | None = None

    def restart(self, pending: PendingSelection, decision: Decision, t: float) -> None:
        """Watch the goals that have no plan in `decision`."""
        if not pending.has_all_goals:
            return
        self.goals, self.check_due, self._retry = _NO_GOALS, math.inf, None
        agent, domain = self._agent, self._agent.brain.domain
        if not (pending.selection.failed and domain.replan.on_new_goal):
            return
        rows = [row for row in decision.rows if row.is_open]
        failed = {
            r.goal: r.plan for r in rows if r.verdict is Verdict.NO_PLAN and r.plan is not None
        }
        declared = {domain.goal(name).name for name in failed}
        keys = zip(rows, pending.selection.retry_keys(), strict=True)
        self.goals = frozenset(failed)
        self._record_check(pending)
        self._note_failure(tuple(k for row, k in keys if domain.goal(row.goal).name in declared), t)
        wait = sum(plan.expanded for plan in failed.values()) * _SECONDS_PER_FAILED_EXPANSION
        self.check_due = next_due(t + wait, POLL_SECONDS, agent.phase)

    def change_domain(self, edit: DomainEdit) -> None:
        self.goals = frozenset(filter(edit.has_goal, self.goals))
        self._lacking, self._throttle = (), None

    def check_soon(self) -> None:
        """Check the goals that have no plan in the next tick, as the game has changed a setting."""
        if self.goals:
            self.check_due = self._next_expiry = 0.0

    def problem_may_have_changed(self, t: float) -> bool:
        """Return True if a goal with no plan is worth checking now. Schedules the next call."""
        agent = self._agent
        self.check_due = next_due(t, POLL_SECONDS, agent.phase)
        if t >= self._next_expiry or t >= self._next_search:
            return True
        if self._throttle and self._throttle.delays(agent.brain, agent.facts.state.row, t):
            return False
        if t >= self._next_poll:
            self._next_poll = next_due(t, _SLOW_POLL_SECONDS, agent.phase)
            has_target = (has_usable_target(agent, source) for source in self._lacking)
            if agent.brain.changes_targets or any(has_target):
                return True
        return agent.brain.search_inputs(agent.facts.state.row) != self._inputs

    def may_have_plan(self, selector: GoalSelector, state: State, mode: str | None) -> bool:
        """Return False if the blocked goals certainly still have no plan.

        It searches only those goals, and only for as long as the planning queue charges it for.
        """
        t = self._agent.stream.t
        if not self.goals:
            return False
        pending = selector.begin(state, mode, t, only=self.goals)
        self._record_check(pending)
        if (keys := pending.selection.retry_keys()) == self._keys and t < self._next_search:
            return False
        decision = pending.selection.advance(OVERHEAD)
        if decision is None or self.has_plan_in(decision):
            return True
        self._note_failure(keys, t)
        return False

    def has_plan_in(self, decision: Decision) -> bool:
        """Return True if `decision` found a plan for one of the blocked goals."""
        return any(row.goal in self.goals and row.plan for row in decision.rows)

    def _record_check(self, pending: PendingSelection) -> None:
        agent, t = self._agent, pending.t
        # If facts have changed since the selection began, the next check must look again.
        is_current = pending.revision == agent.facts.revision
        self._inputs = agent.brain.search_inputs(agent.facts.state.row) if is_current else None
        lacking = lacking_candidates(agent, pending.candidates) if pending.candidates else ()
        self._lacking = dict.fromkeys(agent.brain.providers[each] for each in lacking)
        row, candidates = pending.selection.state.row, pending.candidates
        self._throttle = RetryThrottle.after_check(agent.brain, row, candidates, self._retry, t)
        self._next_expiry = agent.availability.next_expiry(t)
        self._next_poll = next_due(t, _SLOW_POLL_SECONDS, agent.phase)

    def _note_failure(self, keys: tuple[Hashable, ...], t: float) -> None:
        self._keys, self._next_search = keys, math.inf
        if self._agent.brain.has_callables:
            self._next_search = t + _SLOW_POLL_SECONDS
        elif self._agent.brain.sources:
            self._retry = self._retry or Backoff()
            self._retry.fail(t)
            self._next_search = self._retry.until
