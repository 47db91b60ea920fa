"""Why didn't it react? What holds an agent to its plan at a moment, as data."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Final

from goap.agent.events import Restriction, RestrictionKind
from goap.expr.terms import Term, reads
from goap.expr.values import UndefinedError, format_value
from goap.history.moment import Moment
from goap.history.recorded_problem import excluded_goals
from goap.history.rescoring import Rescoring
from goap.model.declarations import ModeTransition, SelectionRule
from goap.search.decision import Decision, GoalRow, Verdict
from goap.search.goal_queries import GoalFilter, describe_unmet
from goap.search.replan_rules import preempting_goal

STALE_SECONDS: Final = 0.25
"""A reading that is younger is not blamed."""


class ReactionCause(StrEnum):
    PREEMPTION_OFF = "preemption_off"
    MARGIN = "margin"
    UNINTERRUPTIBLE = "uninterruptible"
    MODE = "mode"
    BACKOFF = "backoff"
    """A cooldown too."""
    QUEUE = "queue"
    STALE_SENSOR = "stale_sensor"
    NO_PLAN = "no_plan"
    """A goal that could win has no plan."""
    TIMER = "timer"
    """It is about to react."""
    REMOVED = "removed"
    """The game has taken a goal or an action away."""
    STOPPED = "stopped"
    CHEAPER_OFF = "cheaper_off"
    CHECK_AHEAD_OFF = "check_ahead_off"


@dataclass(frozen=True, slots=True)
class ReactionBlocker:
    cause: ReactionCause
    text: str
    subject: str = ""
    """The goal, action, mode or sensor to look at."""


@dataclass(frozen=True, slots=True)
class ReactionReport:
    decision: Decision
    """The goals scored afresh, in the agent's mode and under its restraints, with no margin."""
    rival: str | None
    """The goal that wins by that table, if it is not the one being pursued."""
    blockers: tuple[ReactionBlocker, ...]
    """First what keeps it from `rival`, then what keeps other goals from winning."""
    assumed: tuple[str, ...]
    summary: str


_RESTRAINTS: Final = {
    RestrictionKind.GOAL_REMOVED: (ReactionCause.REMOVED, "the game has removed {name}"),
    RestrictionKind.ACTION_DISABLED: (ReactionCause.REMOVED, "the game has switched {name} off"),
    RestrictionKind.GOAL_COOLDOWN: (ReactionCause.BACKOFF, "{name} is cooling down{rest}"),
    RestrictionKind.ACTION_COOLDOWN: (ReactionCause.BACKOFF, "{name} is cooling down{rest}"),
    RestrictionKind.ACTION_BACKOFF: (
        ReactionCause.BACKOFF,
        "{name} kept failing, and is backed off{rest}",
    ),
    RestrictionKind.RETRY: (
        ReactionCause.BACKOFF,
        "It found no plan, and waits{rest} unless something changes",
    ),
    RestrictionKind.FAULT: (
        ReactionCause.BACKOFF,
        "One of the game's functions raised, so it rests{rest}",
    ),
    RestrictionKind.QUEUE: (
        ReactionCause.QUEUE,
        "It has been waiting{past} for its turn in the planning budget",
    ),
}
_ON_THE_AGENT: Final = (RestrictionKind.FAULT, RestrictionKind.QUEUE, RestrictionKind.RETRY)


def explain_reaction(moment: Moment) -> ReactionReport:
    """It searches every goal a few times, each within the agent's own limits."""
    return _Inquiry(moment).reaction()


class _Inquiry:
    def __init__(self, moment: Moment) -> None:
        self._moment, self._domain = moment, moment.domain
        self._scores = Rescoring(moment)
        self._table = self._scores.decide()
        self._rival = self._rival_in(self._table)
        self._best = self._rival or self._held(self._table)

    def reaction(self) -> ReactionReport:
        moment, rival = self._moment, self._rival and self._rival.goal
        holds = () if moment.planner else (*self._on_the_plan(), *self._on_other_goals())
        assumed = self._scores.assumptions
        if moment.planner:
            assumed += (f"{moment.planner} may choose by other rules than these.",)
        if rival is not None:
            summary = f"{rival} would win now, against {moment.goal or 'doing nothing'}."
        elif thwarted := next(
            (hold for hold in holds if hold.cause is ReactionCause.NO_PLAN), None
        ):
            summary = f"{thwarted.subject} could win, but it has no plan."
        elif self._best is not None:
            summary = f"No goal that is open to it beats {self._best.goal}."
        else:
            summary = "No goal that is open to it has a plan."
        return ReactionReport(self._table, rival, tuple(dict.fromkeys(holds)), assumed, summary)

    def _held(self, table: Decision) -> GoalRow | None:
        return next((row for row in table.rows if row.goal == self._moment.goal), None)

    def _rival_in(self, table: Decision) -> GoalRow | None:
        return preempting_goal(table, self._moment.goal)

    def _would_win(self, score: float | None) -> bool:
        best = self._best and self._best.score
        if score is None or best is None:
            return score is not None
        return score < best if self._domain.selection is SelectionRule.WEIGHTED else score > best

    def _on_the_plan(self) -> list[ReactionBlocker]:
        moment = self._moment
        holds = [
            self._restrained(each) for each in moment.restrictions if each.bar in _ON_THE_AGENT
        ]
        if moment.stopped:
            holds.append(ReactionBlocker(ReactionCause.STOPPED, "The game has stopped it."))
        if self._rival is None:
            return [*holds, *self._on_the_route()]
        held = self._held(self._table)
        going_on = held is not None and held.verdict is not Verdict.IRRELEVANT
        holds += self._on_switching(self._rival, held) if held and going_on else ()
        every = None if self._awaits_review(self._rival) else self._domain.replan.preempt_every
        reviewed = going_on and held and held.verdict is not Verdict.SATISFIED and every
        wait = f"review, which comes every {format_value(every)} s" if reviewed else "tick"
        return holds or [ReactionBlocker(ReactionCause.TIMER, f"It will react at its next {wait}.")]

    def _on_switching(self, rival: GoalRow, held: GoalRow) -> Iterator[ReactionBlocker]:
        replan, step = self._domain.replan, self._moment.action
        if step is not None and not self._domain.action(step).interruptible:
            yield ReactionBlocker(
                ReactionCause.UNINTERRUPTIBLE, f"{step} cannot be interrupted.", step
            )
        if held.verdict is Verdict.SATISFIED:
            return
        margin, timed = replan.switch_margin, replan.preempt_every is not None
        weighed = timed or (replan.on_new_goal and self._opened_since_choice(rival))
        if weighed and margin and not self._rival_in(self._scores.decide(margin=margin)):
            text = f"{rival.goal} does not lead {held.goal} by more than the margin, {format_value(margin)}."
            yield ReactionBlocker(ReactionCause.MARGIN, text, rival.goal)
        elif not timed and not self._awaits_review(rival):
            why = "Without" if replan.on_new_goal else "With `on_new_goal` off and no"
            text = f"{why} `preempt_every`, {rival.goal} waits for this plan to end."
            yield ReactionBlocker(ReactionCause.PREEMPTION_OFF, text, rival.goal)

    def _opened_since_choice(self, rival: GoalRow) -> bool:
        rows = self._moment.decision.rows if self._moment.decision else ()
        return not any(row.goal == rival.goal and row.is_open for row in rows)

    def _awaits_review(self, rival: GoalRow) -> bool:
        """Whether `rival` has become relevant, and the agent has had no chance to weigh it."""
        moment, domain = self._moment, self._domain
        if not domain.replan.on_new_goal:
            return False
        if moment.last_change is not None:
            (when, before), pace = moment.last_change, moment.details.tick_interval
            goal = domain.goal(rival.goal)
            context = replace(self._scores.problem.context, start=None)
            unseen = moment.t <= when + (pace.every if pace else 0.0) and not goal.target
            if unseen and (
                not before.holds(goal.when, context) or before.holds(goal.wants, context)
            ):
                return True
        firm = moment.action is not None and not domain.action(moment.action).interruptible
        queued = any(each.bar is RestrictionKind.QUEUE for each in moment.restrictions)
        return (firm or queued) and self._opened_since_choice(rival)

    def _on_the_route(self) -> Iterator[ReactionBlocker]:
        """The goal is right, but its plan may not be."""
        replan, fresh = self._domain.replan, self._best and self._best.plan
        rest = self._scores.rest_of_plan()
        if isinstance(rest, str):
            if not replan.check_ahead:
                text = f"The rest of the plan is broken ({rest}), and `check_ahead` is off."
                yield ReactionBlocker(ReactionCause.CHECK_AHEAD_OFF, text)
        elif rest is not None and fresh and (fresh.cost or 0) < rest:
            better = f"{fresh} beats the rest of this plan (cost {format_value(rest)})"
            if replan.cheaper_every is None:
                yield ReactionBlocker(
                    ReactionCause.CHEAPER_OFF, f"{better}, but `cheaper_every` is not set."
                )
            else:
                yield ReactionBlocker(
                    ReactionCause.TIMER,
                    f"{better}; it looks every {format_value(replan.cheaper_every)} s.",
                )

    def _on_other_goals(self) -> Iterator[ReactionBlocker]:
        explained = [*self._by_restraints(), *self._by_mode()]
        yield from self._by_impasse(explained)
        yield from explained
        yield from self._by_sensors()

    def _by_impasse(self, explained: list[ReactionBlocker]) -> Iterator[ReactionBlocker]:
        """Goals with no plan, the most urgent first; but not those that another hold explains."""
        rows = (row for row in self._table.rows if row.verdict is Verdict.NO_PLAN)
        for row in sorted(rows, key=lambda row: -(row.priority or 0)):
            known = any(hold.text.startswith(f"{row.goal} would win") for hold in explained)
            if not known and row.goal != self._moment.goal and self._could_win(row):
                wait = self._moment.choice and self._moment.choice.wait_reason(row.goal)
                why = f"by its latest decision {wait}" if wait else f"there is {row.plan}"
                yield ReactionBlocker(
                    ReactionCause.NO_PLAN, f"{row.goal} could win, but {why}.", row.goal
                )

    def _by_restraints(self) -> Iterator[ReactionBlocker]:
        restraints = [each for each in self._moment.restrictions if each.bar not in _ON_THE_AGENT]
        free = self._scores.decide(ignoring=list(RestrictionKind)).chosen if restraints else None
        if free is None or not free.plan:
            return
        own = next((row.plan for row in self._table.rows if row.goal == free.goal), None)
        cheaper = not own or (free.plan.cost or 0) < (own.cost or 0)
        if self._would_win(free.score) or (cheaper and self._best and self._best.goal == free.goal):
            steps = free.plan.steps
            used = {free.goal, *steps, *(self._domain.action(step).name for step in steps)}
            used.add(self._domain.goal(free.goal).name)
            for each in (each for each in restraints if each.name in used):
                yield self._restrained(each, f"{free.goal} would win by {free.plan}, but ")

    def _restrained(self, restraint: Restriction, lead: str = "") -> ReactionBlocker:
        t, (cause, words) = self._moment.t, _RESTRAINTS[restraint.bar]
        rest = "" if restraint.until is None else f" for another {restraint.until - t:.2f} s"
        past = "" if restraint.since is None else f" {t - restraint.since:.2f} s"
        text = words.format(name=restraint.name, rest=rest, past=past)
        return ReactionBlocker(cause, f"{lead}{text}.", restraint.name)

    def _by_mode(self) -> Iterator[ReactionBlocker]:
        domain, mode = self._domain, self._moment.mode
        if mode is None:
            return
        actions, goals = domain.excluded_by_mode(mode)
        for row in self._scores.decide(any_mode=True).rows:
            if not (row.plan and self._would_win(row.score)):
                continue
            steps = (domain.action(step).name for step in row.plan.steps)
            wanted = [domain.goal(row.goal).name, *steps]
            name = next((name for name in wanted if name in (goals | actions)), None)
            if name is not None:
                homes = {m.name for m in domain.modes.values() if name in (*m.goals, *m.actions)}
                ways = (*domain.transitions, *domain.modes[mode].transitions)
                way = next((each for each in ways if each.to in homes), None)
                text = f"{row.goal} would win, but the mode {mode} does not have {name}"
                yield ReactionBlocker(
                    ReactionCause.MODE, f"{text}; {self._way_out(mode, way)}.", mode
                )
                yield from self._stale(self._unmet(way.when) if way else (), f"Leaving {mode}")

    def _way_out(self, mode: str, way: ModeTransition | None) -> str:
        if way is None:
            return "no transition leads to one that does"
        for condition in self._unmet(way.when):
            return f"going to {way.to} {describe_unmet(condition, self._scores.problem.state)}"
        least = self._domain.modes[mode].min_time
        wait = f"its `min_time` of {format_value(least)} s, or " if least else ""
        return f"going to {way.to} waits for {wait}its turn among the transitions"

    def _by_sensors(self) -> Iterator[ReactionBlocker]:
        domain, step = self._domain, self._moment.action
        out = {
            *excluded_goals(self._moment, self._moment.restrictions),
            *domain.excluded_by_mode(self._moment.mode)[1],
        }
        for row in self._table.rows:
            goal = domain.goal(row.goal)
            dormant = row.verdict in (Verdict.IRRELEVANT, Verdict.SATISFIED)
            if dormant and goal.name not in out:
                unmet = self._unmet(goal.when)
                suspects = unmet or (goal.wants if row.verdict is Verdict.SATISFIED else ())
                blamed = [list(self._stale([term], row.goal)) for term in suspects]
                if (all(blamed) or not unmet) and self._could_win(row):
                    yield from (hold for holds in blamed for hold in holds)
        if step is not None:
            action = domain.action(step)
            watched = (*(action.requires if action.recheck else ()), *action.abort_when)
            yield from self._stale(watched, f"Going on with {step}")

    def _could_win(self, row: GoalRow) -> bool:
        """With a free plan; a priority that has no value here might be anything."""
        goal, scores = self._domain.goal(row.goal), self._scores.problem
        try:
            priority = row.priority
            if priority is None:
                priority = scores.state.evaluate(goal.priority, scores.context)
        except UndefinedError:
            return True
        screen = GoalFilter(goal, self._domain.schema, self._domain.selection)
        return priority is None or self._would_win(screen.score(priority, row.bias, 0, None))

    def _unmet(self, conditions: Iterable[Term]) -> list[Term]:
        return list(self._scores.problem.state.unmet(conditions, self._scores.problem.context))

    def _stale(self, conditions: Iterable[Term], what: str) -> Iterator[ReactionBlocker]:
        facts, beliefs = list(reads(*conditions)), self._domain.schema.beliefs
        for fact in facts:  # It grows, by the facts behind each belief.
            facts += [f for f in reads(beliefs[fact]) if f not in facts] if fact in beliefs else []
        ages = self._moment.sensor_ages
        for sensor in self._moment.details.sensors:
            age, fed = ages[sensor.name], [fact for fact in facts if fact in sensor.facts]
            if fed and age is not None and age >= STALE_SECONDS:
                reading = f"{sensor.name} last read {age:.2f} s ago"
                text = f"{what} depends on {', '.join(fed)}, which {reading}"
                yield ReactionBlocker(
                    ReactionCause.STALE_SENSOR,
                    f"{text} (every {format_value(sensor.every)} s).",
                    sensor.name,
                )
