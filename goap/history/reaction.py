"""Explains why an agent has not reacted at a moment: what keeps it from a better goal or plan."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Final

from goap.agent.events import Restriction, RestrictionKind
from goap.agent.timers import POLL_SECONDS
from goap.expr.terms import Term, reads
from goap.expr.values import UndefinedError, format_value
from goap.history.moment import Moment
from goap.history.recorded_problem import (
    ACTION_RESTRICTIONS,
    current_problem,
    excluded_goals,
    goal_overrides,
    removed_goals,
    used_callables,
)
from goap.model.declarations import ModeTransition, SelectionRule
from goap.model.domain import Limits
from goap.model.state import Context
from goap.model.targets import split_variant
from goap.search.context import goals_with_hold, undone_goal, with_candidates
from goap.search.decision import Decision, GoalRow, Verdict
from goap.search.goal_queries import GoalFilter, describe_unmet
from goap.search.goal_selection import AgentOverrides
from goap.search.options import agent_options
from goap.search.problem import PlanningProblem
from goap.search.replan_rules import preempting_goal, remaining_cost
from goap.search.replay import replay, step_target
from goap.search.search import Search

STALE_SECONDS: Final = 0.25
"""A sensor is blamed only if its last reading is at least this old."""


class ReactionCause(StrEnum):
    """The kind of thing that keeps an agent from reacting."""

    PREEMPTION_OFF = "preemption_off"
    MARGIN = "margin"
    UNINTERRUPTIBLE = "uninterruptible"
    MODE = "mode"
    BACKOFF = "backoff"
    """A back-off or a cooldown."""
    QUEUE = "queue"
    STALE_SENSOR = "stale_sensor"
    NO_PLAN = "no_plan"
    """A goal that could win has no plan."""
    TIMER = "timer"
    """The agent will react at its next tick or review."""
    REMOVED = "removed"
    """The game has removed a goal or disabled an action."""
    STOPPED = "stopped"
    HELD = "held"
    """A goal's plan would undo a more urgent goal that has `hold`."""
    DITHERING = "dithering"
    """A rule against dithering keeps a goal from taking over."""
    CHEAPER_OFF = "cheaper_off"
    CHECK_AHEAD_OFF = "check_ahead_off"


@dataclass(frozen=True, slots=True)
class ReactionBlocker:
    """One thing that keeps an agent from reacting."""

    cause: ReactionCause
    text: str
    subject: str = ""
    """The goal, action, mode or sensor to look at."""


@dataclass(frozen=True, slots=True)
class ReactionReport:
    """The explanation of why an agent has not reacted."""

    decision: Decision
    """The goals scored again, in the agent's mode and under its restrictions, with no margin."""
    rival: str | None
    """The goal that wins in `decision`, if the agent is not pursuing it."""
    blockers: tuple[ReactionBlocker, ...]
    """First what keeps the agent from `rival`, then what keeps other goals from winning."""
    assumed: tuple[str, ...]
    """Sentences that say what was guessed, or taken from the latest decision."""
    summary: str


_REMOVED, _BACKOFF, _QUEUE = ReactionCause.REMOVED, ReactionCause.BACKOFF, ReactionCause.QUEUE
_GOAL_AND_ACTION_TEXTS: Final = {
    RestrictionKind.GOAL_REMOVED: (_REMOVED, "the game has removed {name}"),
    RestrictionKind.ACTION_DISABLED: (_REMOVED, "the game has switched {name} off"),
    RestrictionKind.GOAL_COOLDOWN: (_BACKOFF, "{name} is cooling down{left}"),
    RestrictionKind.ACTION_COOLDOWN: (_BACKOFF, "{name} is cooling down{left}"),
    RestrictionKind.ACTION_BACKOFF: (_BACKOFF, "{name} kept failing, and is backed off{left}"),
}
_AGENT_TEXTS: Final = {
    RestrictionKind.RETRY: (_BACKOFF, "It found no plan, and waits{left} unless something changes"),
    RestrictionKind.FAULT: (_BACKOFF, "One of the game's functions raised, so it rests{left}"),
    RestrictionKind.QUEUE: (
        _QUEUE,
        "It has been waiting{past} for its turn in the planning budget",
    ),
}


def explain_reaction(moment: Moment) -> ReactionReport:
    """Explain why the agent keeps to its plan, or stays idle, at `moment`.

    This searches every goal a few times, each within the agent's own limits.
    """
    if moment.planner:
        summary = f"{moment.planner} plans for itself, so only it knows when it replans."
        decision = moment.decision or Decision(moment.domain.selection, ())
        return ReactionReport(decision, None, (), (), summary)
    return _ReactionAnalysis(moment).report()


class _ReactionAnalysis:
    """Scores an agent's goals again at one moment, and finds what keeps it from the best one."""

    def __init__(self, moment: Moment) -> None:
        self._moment, self._domain = moment, moment.domain
        self._problem = replace(current_problem(moment), bias=_policy_bias(moment))
        self._decision = self._decide(moment.restrictions)
        self._current = next((row for row in self._decision.rows if row.goal == moment.goal), None)
        self._rival = preempting_goal(self._decision, moment.goal)
        self._best = self._rival or self._current

    def report(self) -> ReactionReport:
        moment, rival = self._moment, self._rival and self._rival.goal
        blockers = tuple(dict.fromkeys((*self._check_best_goal(), *self._check_other_goals())))
        if rival is not None:
            summary = f"{rival} would win now, against {moment.goal or 'doing nothing'}."
        elif stuck := next((b for b in blockers if b.cause is ReactionCause.NO_PLAN), None):
            summary = f"{stuck.subject} could win, but it has no plan."
        elif self._best is not None:
            summary = f"No goal that is open to it beats {self._best.goal}."
        else:
            summary = "No goal that is open to it has a plan."
        return ReactionReport(self._decision, rival, blockers, (*self._assumptions(),), summary)

    def _decide(
        self, restrictions: list[Restriction], *, margin: float = 0.0, any_mode: bool = False
    ) -> Decision:
        """Search every goal under these restrictions, and return the decision."""
        problem = self._restricted(restrictions, margin=margin, any_mode=any_mode)
        return problem.start_selection(exhaustive=True).run()

    def _restricted(
        self, restrictions: list[Restriction], *, margin: float = 0.0, any_mode: bool = False
    ) -> PlanningProblem:
        """Return the agent's problem under these restrictions.

        `margin` is added to the current goal's bias. `any_mode` allows what any mode has.
        """
        moment, domain, bias = self._moment, self._problem.domain, dict(self._problem.bias)
        if any_mode:
            domain = replace(domain, modes={}, transitions=(), mode=None)
        if moment.goal is not None and margin:
            bias[moment.goal] = bias.get(moment.goal, 0.0) + margin
        restricted = frozenset(r.name for r in restrictions if r.bar in ACTION_RESTRICTIONS)
        disabled = frozenset(
            n for n in restricted if split_variant(n, domain.actions)[0] in domain.actions
        )
        searches = moment.choice.searches.values() if moment.choice else ()
        limits = next((record.options.limits for record in searches), Limits())
        options = replace(agent_options(domain, limits), disabled=disabled)
        own = AgentOverrides(
            None,
            excluded_goals(moment, restrictions),
            goal_overrides(moment),
            unheld=removed_goals(restrictions),
        )
        return replace(self._problem, domain=domain, options=options, bias=bias, overrides=own)

    def _assumptions(self) -> Iterator[str]:
        moment = self._moment
        when = f"at {moment.choice.t:.2f} s" if moment.choice else "in the domain"
        for name in self._problem.assumed:
            yield f"The game never answered {name}(), so an answer is assumed."
        if used_callables(moment):
            yield f"Callables are taken to answer as they did {when}."
        if self._domain.has_targets:
            changes = any(action.go or action.changes for action in self._domain.actions.values())
            since = (
                ", apart from what its finished steps did" if changes and moment.position else ""
            )
            yield f"The targets, and their distances, are as they were {when}{since}."
        if self._problem.bias:
            yield f"The policy's bias is as it was {when}."

    def _check_best_goal(self) -> list[ReactionBlocker]:
        """Return what keeps the agent from the goal that wins now, or from its best plan."""
        moment, rival, current = self._moment, self._rival, self._current
        blockers = [
            self._describe(each) for each in moment.restrictions if each.bar in _AGENT_TEXTS
        ]
        if moment.stopped:
            blockers.append(ReactionBlocker(ReactionCause.STOPPED, "The game has stopped it."))
        if rival is None:
            return [*blockers, *self._check_rest_of_plan()]
        if current and current.verdict is not Verdict.IRRELEVANT:
            blockers += self._check_preemption(rival, current)
        every = None if self._is_review_due(rival) else self._domain.replan.preempt_every
        needs_review = current and current.is_open and every
        wait = f"review, which comes every {format_value(every)} s" if needs_review else "tick"
        text = f"It will react at its next {wait}."
        return blockers or [ReactionBlocker(ReactionCause.TIMER, text)]

    def _check_preemption(self, rival: GoalRow, current: GoalRow) -> Iterator[ReactionBlocker]:
        """Yield what keeps `rival` from taking over from the current goal."""
        moment, replan, step = self._moment, self._domain.replan, self._moment.action
        if step is not None and self._is_busy():
            text = f"{step} cannot be interrupted."
            yield ReactionBlocker(ReactionCause.UNINTERRUPTIBLE, text, step)
        if current.verdict is Verdict.SATISFIED:
            return
        margin, has_timer = replan.switch_margin, replan.preempt_every is not None
        if why := moment.details.ignored_goals.get(self._domain.goal(rival.goal).name):
            until = "the next review by `preempt_every`" if has_timer else "this plan to end"
            text = f"{rival.goal} waits for {until}, because {why}."
            yield ReactionBlocker(ReactionCause.DITHERING, text, rival.goal)
            return
        is_compared = margin and (has_timer or (replan.on_new_goal and self._is_new(rival)))
        decision = self._decide(moment.restrictions, margin=margin) if is_compared else None
        if decision and not preempting_goal(decision, moment.goal):
            lead = f"more than the margin, {format_value(margin)}"
            text = f"{rival.goal} does not lead {current.goal} by {lead}."
            yield ReactionBlocker(ReactionCause.MARGIN, text, rival.goal)
        elif not has_timer and not self._is_review_due(rival):
            why = "Without" if replan.on_new_goal else "With `on_new_goal` off and no"
            text = f"{why} `preempt_every`, {rival.goal} waits for this plan to end."
            yield ReactionBlocker(ReactionCause.PREEMPTION_OFF, text, rival.goal)

    def _is_new(self, rival: GoalRow) -> bool:
        """Return True if `rival` was irrelevant, met or without a plan in the latest decision."""
        return self._last_verdict(rival) not in (Verdict.CHOSEN, Verdict.OUTSCORED, Verdict.PRUNED)

    def _last_verdict(self, rival: GoalRow) -> Verdict | None:
        rows = self._moment.decision.rows if self._moment.decision else ()
        return next((row.verdict for row in rows if row.goal == rival.goal), None)

    def _is_review_due(self, rival: GoalRow) -> bool:
        """Return True if `rival` has just become relevant or got a plan, and awaits a review."""
        moment, domain = self._moment, self._domain
        if not domain.replan.on_new_goal:
            return False
        if moment.last_change is not None:
            (when, before), interval = moment.last_change, moment.details.tick_interval
            goal, context = domain.goal(rival.goal), replace(self._problem.context, start=None)
            seen_by = when + (interval.every if interval else 0.0)
            if self._last_verdict(rival) is Verdict.NO_PLAN and moment.t <= seen_by + POLL_SECONDS:
                return True
            unseen = moment.t <= seen_by and not goal.target
            if unseen and (
                not before.holds(goal.when, context) or before.holds(goal.wants, context)
            ):
                return True
        queued = any(each.bar is RestrictionKind.QUEUE for each in moment.restrictions)
        return (self._is_busy() or queued) and self._is_new(rival)

    def _is_busy(self) -> bool:
        """Return True if the running step cannot be interrupted. Its travel always can."""
        step, travelling = self._moment.action, self._moment.travelling
        return step is not None and not travelling and not self._domain.action(step).interruptible

    def _check_rest_of_plan(self) -> Iterator[ReactionBlocker]:
        """Yield why the agent keeps a plan that is broken further on, or is not the cheapest."""
        replan, best = self._domain.replan, self._best and self._best.plan
        rest = self._remaining_cost()
        if isinstance(rest, str):
            if not replan.check_ahead:
                text = f"The rest of the plan is broken ({rest}), and `check_ahead` is off."
                yield ReactionBlocker(ReactionCause.CHECK_AHEAD_OFF, text)
        elif rest is not None and best and (best.cost or 0) < rest:
            better = f"{best} beats the rest of this plan (cost {format_value(rest)})"
            if replan.cheaper_every is None:
                text = f"{better}, but `cheaper_every` is not set."
                yield ReactionBlocker(ReactionCause.CHEAPER_OFF, text)
            else:
                text = f"{better}; it looks every {format_value(replan.cheaper_every)} s."
                yield ReactionBlocker(ReactionCause.TIMER, text)

    def _remaining_cost(self) -> float | str | None:
        """Return the cost of the remaining steps, or why they fail. None if that is not known."""
        moment, state, domain = self._moment, self._problem.state, self._problem.domain
        if not moment.plan or moment.goal is None:
            return None
        context = self._context_for(moment.goal)
        steps = [
            (name, domain.action(name), replace(context, target=step_target(domain, name, context)))
            for name in moment.plan.steps[moment.position :]
        ]
        if any(action.target and own.target is None for _, action, own in steps):
            return None
        end, is_running = (
            (moment.goal, domain.goal(moment.goal), context),
            moment.action is not None,
        )
        return remaining_cost(domain, state, steps, end, first_is_running=is_running)

    def _context_for(self, goal: str) -> Context:
        """Return the context with a goal's target, and the goals that its plan must not undo."""
        domain, choice = self._problem.domain, self._moment.choice
        context, record = (
            with_candidates(domain, self._problem.context),
            choice and choice.searches.get(goal),
        )
        known = context.candidates.known if context.candidates else {}
        target = known.get(split_variant(goal, domain.goals)[1] or "")
        return replace(context, target=target, held=record.held if record else ())

    def _check_other_goals(self) -> Iterator[ReactionBlocker]:
        """Yield what keeps other goals from beating the best one."""
        explained = [*self._check_restrictions(), *self._check_mode()]
        reported: set[str] = set()
        without_plan = (row for row in self._decision.rows if row.verdict is Verdict.NO_PLAN)
        for row in sorted(without_plan, key=lambda row: -(row.priority or 0)):
            is_explained = any(each.text.startswith(f"{row.goal} would win") for each in explained)
            if not is_explained and row.goal != self._moment.goal and self._could_win(row):
                if (name := self._domain.goal(row.goal).name) in reported:
                    continue  # One variant speaks for the others.
                reported.add(name)
                if held := self._check_held(row):
                    yield held
                    continue
                wait = self._moment.choice and self._moment.choice.wait_reason(row.goal)
                why = f"by its latest decision {wait}" if wait else f"there is {row.plan}"
                text = f"{row.goal} could win, but {why}."
                yield ReactionBlocker(ReactionCause.NO_PLAN, text, row.goal)
        yield from explained
        yield from self._check_sensors()

    def _check_held(self, row: GoalRow) -> ReactionBlocker | None:
        """Return a blocker if a goal lacks a plan only because it would undo a goal with `hold`."""
        if not goals_with_hold(self._domain):
            return None
        problem = self._restricted(self._moment.restrictions)
        domain, state, selection = problem.domain, problem.state, problem.start_selection()
        if not (held := selection.held_for(row.priority or 0)):
            return None
        context = replace(selection.context, start=None, held=())
        steps = (
            Search(domain, state, row.goal, replace(problem.options, first=True), context)
            .run()
            .steps
        )
        states = replay(domain, steps, state, context=context).states
        for step, before, after in zip(steps, states, states[1:], strict=False):
            if goal := undone_goal(domain, before, after, replace(context, held=held)):
                text = f"{row.goal} could win, but {step} would undo {goal}, which is held."
                return ReactionBlocker(ReactionCause.HELD, text, goal)
        return None

    def _check_restrictions(self) -> Iterator[ReactionBlocker]:
        """Yield a blocker for each restriction on the goal and plan that would otherwise win."""
        restrictions = [each for each in self._moment.restrictions if each.bar not in _AGENT_TEXTS]
        free = self._decide([]).chosen if restrictions else None
        if free is None or not free.plan:
            return
        now = next((row.plan for row in self._decision.rows if row.goal == free.goal), None)
        cheaper = not now or (free.plan.cost or 0) < (now.cost or 0)
        if self._would_win(free.score) or (cheaper and self._best and self._best.goal == free.goal):
            used = {free.goal, self._domain.goal(free.goal).name, *free.plan.steps}
            used.update(self._domain.action(step).name for step in free.plan.steps)
            lead = f"{free.goal} would win by {free.plan}, but "
            yield from (self._describe(each, lead) for each in restrictions if each.name in used)

    def _describe(self, restriction: Restriction, lead: str = "") -> ReactionBlocker:
        t, (cause, text) = self._moment.t, (_GOAL_AND_ACTION_TEXTS | _AGENT_TEXTS)[restriction.bar]
        if restriction.group:
            text = f"{lead}the game has switched the group {restriction.group} off."
            return ReactionBlocker(cause, text, restriction.group)
        left = "" if restriction.until is None else f" for another {restriction.until - t:.2f} s"
        past = "" if restriction.since is None else f" {t - restriction.since:.2f} s"
        text = text.format(name=restriction.name, left=left, past=past)
        return ReactionBlocker(cause, f"{lead}{text}.", restriction.name)

    def _check_mode(self) -> Iterator[ReactionBlocker]:
        """Yield a blocker for each goal that would win in another mode."""
        domain, mode = self._domain, self._moment.mode
        if mode is None:
            return
        actions, goals = domain.excluded_by_mode(mode)
        for row in self._decide(self._moment.restrictions, any_mode=True).rows:
            if not (row.plan and self._would_win(row.score)):
                continue
            needed = [domain.goal(row.goal).name, *(domain.action(s).name for s in row.plan.steps)]
            if name := next((name for name in needed if name in (goals | actions)), None):
                having = {m.name for m in domain.modes.values() if name in (*m.goals, *m.actions)}
                transitions = (*domain.transitions, *domain.modes[mode].transitions)
                way = next((each for each in transitions if each.to in having), None)
                text = f"{row.goal} would win, but the mode {mode} does not have {name}"
                text += f"; {self._why_no_transition(mode, way)}."
                yield ReactionBlocker(ReactionCause.MODE, text, mode)
                yield from self._stale_sensors(
                    self._unmet(way.when if way else ()), f"Leaving {mode}"
                )

    def _why_no_transition(self, mode: str, transition: ModeTransition | None) -> str:
        if transition is None:
            return "no transition leads to one that does"
        for condition in self._unmet(transition.when):
            return f"going to {transition.to} {describe_unmet(condition, self._problem.state)}"
        min_time = self._domain.modes[mode].min_time
        wait = f"its `min_time` of {format_value(min_time)} s, or " if min_time else ""
        return f"going to {transition.to} waits for {wait}its turn among the transitions"

    def _check_sensors(self) -> Iterator[ReactionBlocker]:
        """Yield the sensors whose old readings may hide a better goal, or a reason to stop."""
        moment, domain = self._moment, self._domain
        excluded = {*excluded_goals(moment, moment.restrictions)}
        excluded.update(domain.excluded_by_mode(moment.mode)[1])
        for row in self._decision.rows:
            goal = domain.goal(row.goal)
            if not row.is_open and goal.name not in excluded:
                unmet = self._unmet(goal.when)
                suspects = unmet or (goal.wants if row.verdict is Verdict.SATISFIED else ())
                stale = [list(self._stale_sensors([term], row.goal)) for term in suspects]
                if (all(stale) or not unmet) and self._could_win(row):
                    yield from (blocker for blockers in stale for blocker in blockers)
        if moment.action is not None:
            action = domain.action(moment.action)
            watched = (*(action.requires if action.recheck else ()), *action.abort_when)
            yield from self._stale_sensors(watched, f"Going on with {moment.action}")

    def _stale_sensors(self, conditions: Iterable[Term], subject: str) -> Iterator[ReactionBlocker]:
        """Yield a blocker for each sensor with an old reading that `conditions` depend on."""
        facts, beliefs = list(reads(*conditions)), self._domain.schema.beliefs
        for fact in facts:  # The list grows by the facts behind each belief.
            facts += [f for f in reads(beliefs[fact]) if f not in facts] if fact in beliefs else []
        ages = self._moment.sensor_ages
        for sensor in self._moment.details.sensors:
            age, sensed = ages[sensor.name], [fact for fact in facts if fact in sensor.facts]
            if sensed and age is not None and age >= STALE_SECONDS:
                text = (
                    f"{subject} depends on {', '.join(sensed)}, which {sensor.name} last read "
                    f"{age:.2f} s ago (every {format_value(sensor.every)} s)."
                )
                yield ReactionBlocker(ReactionCause.STALE_SENSOR, text, sensor.name)

    def _would_win(self, score: float | None) -> bool:
        """Return True if a goal with this score would beat the best goal."""
        best = self._best and self._best.score
        if score is None or best is None:
            return score is not None
        return score < best if self._domain.selection is SelectionRule.WEIGHTED else score > best

    def _could_win(self, row: GoalRow) -> bool:
        """Return True if a goal would win with a plan of cost 0, or its priority is unknown."""
        domain, goal, priority = self._domain, self._domain.goal(row.goal), row.priority
        try:
            if priority is None:
                priority = self._problem.state.evaluate(goal.priority, self._problem.context)
        except UndefinedError:
            return True
        scoring = GoalFilter(goal, domain.schema, domain.selection)
        return priority is None or self._would_win(scoring.score(priority, row.bias, 0, None))

    def _unmet(self, conditions: Iterable[Term]) -> list[Term]:
        return list(self._problem.state.unmet(conditions, self._problem.context))


def _policy_bias(moment: Moment) -> dict[str, float]:
    """Return each goal's bias in the latest decision, without the switch margin."""
    if (choice := moment.choice) is None:
        return {}
    scored = (row for row in choice.decision.rows if row.priority is not None)
    biases = ((row.goal, round(row.bias - choice.margin_of(row.goal), 6)) for row in scored)
    return {goal: bias for goal, bias in biases if bias}
