"""Why an agent drops a goal or dithers, and the remedy that fits the events around it."""

from collections.abc import Iterator
from math import inf, nextafter
from typing import Final, NamedTuple

from goap.agent import events
from goap.agent.events import Reason
from goap.expr.printer import to_source
from goap.expr.terms import reads
from goap.history.moment import Choice, Moment
from goap.history.roster import (
    OSCILLATION_SECONDS,
    OSCILLATION_SWITCHES,
    Oscillation,
    OscillationDetector,
)
from goap.history.source import HistorySource
from goap.model.declarations import Goal
from goap.search.decision import GoalRow, Verdict
from goap.search.result import format_rounded

_LOOK_BACK: Final = OSCILLATION_SWITCHES * OSCILLATION_SECONDS
"""While the flag is up, this holds the latest swaps, each of which came in time to keep it so."""
_SENSING_SECONDS: Final = 1.0
"""How long a sensor may take to see what a step did."""


class OscillationAdvice(NamedTuple):
    cause: str
    advice: str


def explain_dithering(past: HistorySource, agent: str, t: float) -> Iterator[OscillationAdvice]:
    """One for each goal that the agent keeps giving up, as of `t`."""
    swaps = OscillationDetector()
    for event in past.events(agent=agent, after=t - _LOOK_BACK, before=nextafter(t, inf)):
        started = isinstance(event, events.PlanStarted)
        swaps.update(event, past.moment(agent, event.t).choice if started else None)
    for dither in swaps.repeated(t):
        drop = dither.drop
        moment = past.moment(agent, drop.t)
        lead = f"Left {drop.goal} for {dither.rival}"
        if drop.reason is Reason.HIGHER_PRIORITY_GOAL and moment.choice is not None:
            yield _preempted(lead, dither, past, moment.choice)
        else:
            yield _broken(lead, drop, past)


def advice_on_own_step(past: HistorySource, agent: str, t: float) -> str:
    """For the goal that was last dropped up to `t`, if a step of its plan made it irrelevant."""
    until = nextafter(t, inf)
    drops = past.events(agent=agent, kind=events.PlanInvalidated, before=until, newest_first=True)
    drop = next(drops, None)
    if not isinstance(drop, events.PlanInvalidated):
        return ""
    if drop.reason is not Reason.GOAL_NO_LONGER_VALID:
        return ""
    cause = _own_step(past, drop)
    return cause and f"{cause} {_keep_while(past, drop)}"


def _own_step(past: HistorySource, drop: events.PlanInvalidated) -> str:
    """Names the step that wrote a fact of the goal's condition, or ended just before it changed."""
    moment = past.moment(drop.agent, nextafter(drop.t, -inf))
    if moment.choice is None or moment.goal != drop.goal:
        return ""
    facts = set(reads(*moment.domain.goal(drop.goal).relevance_conditions(running=True)))
    since, until = moment.choice.t, nextafter(drop.t, inf)
    changed_at = None
    for event in past.events(agent=drop.agent, after=since, before=until, newest_first=True):
        if changed_at is None:
            if isinstance(event, events.FactsChanged) and not facts.isdisjoint(event.facts):
                if event.writer in moment.choice.plan.steps:
                    return f"Its own step {event.writer} ended {drop.goal}."
                changed_at = event.t
        elif event.t < changed_at - _SENSING_SECONDS:
            break
        elif isinstance(event, events.ActionSucceeded):
            return f"{drop.goal} ended just after its own step {event.action}."
    return ""


def _keep_while(past: HistorySource, drop: events.PlanInvalidated) -> str:
    goal = past.moment(drop.agent, drop.t).domain.goal(drop.goal)
    if goal.keep_while is None:
        return f"To finish its plan, give {goal.name} a keep_while, such as true."
    return f"To finish its plan, loosen the keep_while of {goal.name}."


def _lapsed(past: HistorySource, drop: events.PlanInvalidated) -> str:
    return f"{_own_step(past, drop)} {_keep_while(past, drop)}".lstrip()


def _preempted(
    lead: str, dither: Oscillation, past: HistorySource, choice: Choice
) -> OscillationAdvice:
    goal, rival = dither.drop.goal, dither.rival
    held, winner = _row(choice, goal), _row(choice, rival)
    if held and held.verdict is Verdict.NO_PLAN:
        wait = choice.wait_reason(goal) or "it had no plan from there"
        return OscillationAdvice(
            f"{lead}, as {wait}.", f"Go to that replan, select {goal} and ask Why?"
        )
    gap = ""
    if held and winner and held.score is not None and winner.score is not None:
        least = "at least " if held.verdict is Verdict.PRUNED else ""
        gap = f", which led by {least}{format_rounded(abs(winner.score - held.score) + choice.margin)}"
        gap += (
            f" against a switch_margin of {format_rounded(choice.margin)}" if choice.margin else ""
        )
    return OscillationAdvice(f"{lead}{gap}.", _advice_on_the_rival(dither, past, choice.margin))


def _advice_on_the_rival(dither: Oscillation, past: HistorySource, margin: float) -> str:
    """By how its last plan ended, and how it stood when the dropped goal was taken up."""
    drop, rival = dither.drop, dither.rival
    if lapse := _last_lapse(past, drop, rival):
        return _lapsed(past, lapse)
    before = past.moment(drop.agent, nextafter(drop.t, -inf))
    declared, earlier = before.domain.goal(rival), _row(before.choice, rival)
    match earlier and earlier.verdict:
        case Verdict.IRRELEVANT if when := " and ".join(map(to_source, declared.when)):
            advice = f"{rival} keeps coming up, by its `when: {when}`. Tighten that"
        case Verdict.SATISFIED if step := _undoing_step(before, declared):
            return (
                f"{step}, a step for {drop.goal}, undoes what {rival} wants. "
                f"Give {drop.goal} a `when` that is false while {rival} matters."
            )
        case Verdict.SATISFIED:
            advice = f"What {rival} wants is soon undone. Give it a `when` that leaves some slack"
        case Verdict.NO_PLAN:
            advice = f"{rival} has a plan only now and then. Raise the priority of {drop.goal}"
        case _:
            advice = f"Their scores cross. {'Raise the' if margin else 'Set a'} switch_margin"
    return f"{advice}, or give {rival} a cooldown."


def _last_lapse(
    past: HistorySource, drop: events.PlanInvalidated, goal: str
) -> events.PlanInvalidated | None:
    """The last time before `drop` that `goal` stopped being relevant, unless it was met since."""
    since = drop.t - _LOOK_BACK
    for event in past.events(agent=drop.agent, after=since, before=drop.t, newest_first=True):
        if isinstance(event, events.PlanCompleted) and event.goal == goal:
            return None
        if not isinstance(event, events.PlanInvalidated):
            continue
        if event.goal == goal and event.reason is Reason.GOAL_NO_LONGER_VALID:
            return event
    return None


def _undoing_step(moment: Moment, goal: Goal) -> str | None:
    """The first step begun so far that writes a fact which `goal` wants."""
    wanted = set(reads(*goal.wants))
    steps = moment.plan.steps[: (moment.position or 0) + 1] if moment.plan else ()
    for action in map(moment.domain.action, steps):
        if any(effect.fact.name in wanted for effect in (*action.effects, *action.then)):
            return action.name
    return None


def _broken(lead: str, drop: events.PlanInvalidated, past: HistorySource) -> OscillationAdvice:
    cause = f"{lead}: {drop.detail or drop.reason.replace('_', ' ')}."
    if drop.reason is Reason.GOAL_NO_LONGER_VALID:
        return OscillationAdvice(cause, _lapsed(past, drop))
    return OscillationAdvice(
        cause, f"The plan for {drop.goal} keeps ending early. See its replans."
    )


def _row(choice: Choice | None, goal: str) -> GoalRow | None:
    return next((row for row in choice.decision.rows if row.goal == goal), None) if choice else None
