"""Explains why an agent drops a goal or keeps switching goals, and suggests a remedy."""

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
"""This many seconds of events hold all the switches that keep the `dithering` flag raised."""
_IRRELEVANT: Final = Reason.GOAL_NO_LONGER_VALID
_SENSING_SECONDS: Final = 1.0
"""How long a sensor may take to report the result of a step."""


class OscillationAdvice(NamedTuple):
    """Why an agent keeps dropping one goal, and how to stop that."""

    cause: str
    advice: str


def explain_dithering(history: HistorySource, agent: str, t: float) -> Iterator[OscillationAdvice]:
    """Yield the cause and a remedy for each goal that the agent keeps dropping at time `t`."""
    detector = OscillationDetector()
    for event in history.events(agent=agent, after=t - _LOOK_BACK, before=nextafter(t, inf)):
        started = isinstance(event, events.PlanStarted)
        detector.update(event, history.moment(agent, event.t).choice if started else None)
    for oscillation in detector.repeated(t):
        drop = oscillation.drop
        choice = history.moment(agent, drop.t).choice
        lead = f"Left {drop.goal} for {oscillation.rival}"
        cause = f"{lead}: {drop.detail or drop.reason.replace('_', ' ')}."
        if drop.reason is Reason.HIGHER_PRIORITY_GOAL and choice is not None:
            yield _explain_preemption(lead, oscillation, history, choice)
        elif drop.reason is _IRRELEVANT:
            yield OscillationAdvice(cause, _advise_on_irrelevance(history, drop))
        else:
            advice = f"The plan for {drop.goal} keeps ending early. See its replans."
            yield OscillationAdvice(cause, advice)


def explain_drop(history: HistorySource, agent: str, t: float) -> str:
    """Return what is notable about the last goal that was dropped by time `t`, or "".

    That is a step of its own that made it irrelevant, or a priority that changed during its plan.
    """
    until = nextafter(t, inf)
    drops = history.events(
        agent=agent, kind=events.PlanInvalidated, before=until, newest_first=True
    )
    if not isinstance(drop := next(drops, None), events.PlanInvalidated):
        return ""
    if drop.reason is Reason.HIGHER_PRIORITY_GOAL:
        changes = (_priority_change(history, drop, goal) for goal in (drop.goal, drop.detail))
        return " ".join(filter(None, changes))
    is_own = drop.reason is _IRRELEVANT and _blame_own_step(history, drop)
    return _advise_on_irrelevance(history, drop) if is_own else ""


def _priority_change(history: HistorySource, drop: events.PlanInvalidated, goal: str) -> str:
    """Return a sentence on how a goal's priority changed during the dropped plan, if it did."""
    before, after = (history.moment(drop.agent, t) for t in (nextafter(drop.t, -inf), drop.t))
    old, new = (row and row.priority for row in (_row(m.choice, goal) for m in (before, after)))
    if old is None or new is None or old == new:
        return ""
    change = "fell" if new < old else "rose"
    change += f" from {format_rounded(old)} to {format_rounded(new)}"
    source = to_source(after.domain.goal(goal).priority)
    return f"During the plan, the priority of {goal} {change}. It is declared as {source}."


def _blame_own_step(history: HistorySource, drop: events.PlanInvalidated) -> str:
    """Return a sentence that names the step which made its own goal irrelevant, if one did."""
    moment = history.moment(drop.agent, nextafter(drop.t, -inf))
    if moment.choice is None or moment.goal != drop.goal:
        return ""
    facts = set(reads(*moment.domain.goal(drop.goal).relevance_conditions(running=True)))
    since, until = moment.choice.t, nextafter(drop.t, inf)
    changed_at = None
    for event in history.events(agent=drop.agent, after=since, before=until, newest_first=True):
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


def _advise_on_irrelevance(history: HistorySource, drop: events.PlanInvalidated) -> str:
    """Return advice for a goal that stopped being relevant before its plan ended."""
    goal = history.moment(drop.agent, drop.t).domain.goal(drop.goal)
    if goal.keep_while is None:
        remedy = f"give {goal.name} a keep_while, such as true"
    else:
        remedy = f"loosen the keep_while of {goal.name}"
    return f"{_blame_own_step(history, drop)} To finish its plan, {remedy}.".lstrip()


def _explain_preemption(
    lead: str, oscillation: Oscillation, history: HistorySource, choice: Choice
) -> OscillationAdvice:
    goal, rival, margin = oscillation.drop.goal, oscillation.rival, choice.margin
    dropped, winner = _row(choice, goal), _row(choice, rival)
    if dropped and dropped.verdict is Verdict.NO_PLAN:
        wait = choice.wait_reason(goal) or "it had no plan from there"
        advice = f"Go to that replan, select {goal} and ask Why?"
        return OscillationAdvice(f"{lead}, as {wait}.", advice)
    gap = ""
    if dropped and winner and dropped.score is not None and winner.score is not None:
        least = "at least " if dropped.verdict is Verdict.PRUNED else ""
        gap = f", which led by {least}{format_rounded(abs(winner.score - dropped.score) + margin)}"
        gap += f" against a switch_margin of {format_rounded(margin)}" if margin else ""
    return OscillationAdvice(f"{lead}{gap}.", _advise_on_rival(oscillation, history, margin))


def _advise_on_rival(oscillation: Oscillation, history: HistorySource, margin: float) -> str:
    """Return advice on the goal that keeps taking over, based on why it lost the time before."""
    drop, rival = oscillation.drop, oscillation.rival
    if earlier_drop := _last_irrelevant(history, drop, rival):
        return _advise_on_irrelevance(history, earlier_drop)
    before = history.moment(drop.agent, nextafter(drop.t, -inf))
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
            cause = _priority_change(history, drop, drop.goal) or "Their scores cross."
            advice = f"{cause} {'Raise the' if margin else 'Set a'} switch_margin"
    return f"{advice}, or give {rival} a cooldown."


def _last_irrelevant(
    history: HistorySource, drop: events.PlanInvalidated, goal: str
) -> events.PlanInvalidated | None:
    """Return the last event before `drop` that ended `goal` as irrelevant; None if met since."""
    since, wanted = drop.t - _LOOK_BACK, (goal, _IRRELEVANT)
    for event in history.events(agent=drop.agent, after=since, before=drop.t, newest_first=True):
        if isinstance(event, events.PlanCompleted) and event.goal == goal:
            return None
        if isinstance(event, events.PlanInvalidated) and (event.goal, event.reason) == wanted:
            return event
    return None


def _undoing_step(moment: Moment, goal: Goal) -> str | None:
    """Return the action of the first started step that changes a fact which `goal` wants."""
    wanted = set(reads(*goal.wants))
    steps = moment.plan.steps[: (moment.position or 0) + 1] if moment.plan else ()
    for action in map(moment.domain.action, steps):
        if any(effect.fact.name in wanted for effect in (*action.effects, *action.then)):
            return action.name
    return None


def _row(choice: Choice | None, goal: str) -> GoalRow | None:
    return next((row for row in choice.decision.rows if row.goal == goal), None) if choice else None
