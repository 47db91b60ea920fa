"""Why an agent dithers, and the remedy that fits: from the decisions on either side of a swap."""

from collections.abc import Iterator
from math import inf, nextafter
from typing import Final, NamedTuple

from goap.agent import events
from goap.agent.events import Reason
from goap.explain.phrases import rounded
from goap.history.dithering import SECONDS, SWAPS, Dither, Swaps
from goap.history.moment import Choice
from goap.history.past import Past
from goap.model.domain import Domain
from goap.model.printer import text
from goap.search.decision import Row, Verdict

_LOOK_BACK: Final = SWAPS * SECONDS
"""While the flag is up, this holds the latest swaps, each of which came in time to keep it so."""


class Swap(NamedTuple):
    cause: str
    advice: str


def explain_dithering(past: Past, agent: str, t: float) -> Iterator[Swap]:
    """One for each goal that the agent keeps giving up, as of `t`."""
    swaps = Swaps()
    for event in past.events(agent=agent, after=t - _LOOK_BACK, before=nextafter(t, inf)):
        started = isinstance(event, events.PlanStarted)
        swaps.see(event, past.moment(agent, event.t).choice if started else None)
    for dither in swaps.repeated(t):
        drop = dither.drop
        moment = past.moment(agent, drop.t)
        lead = f"Left {drop.goal} for {dither.rival}"
        if drop.reason is Reason.HIGHER_PRIORITY_GOAL and moment.choice is not None:
            before = past.moment(agent, nextafter(drop.t, -inf)).choice
            yield _preempted(lead, dither, moment.domain, before, moment.choice)
        else:
            yield _broken(lead, drop, moment.domain)


def _preempted(
    lead: str, dither: Dither, domain: Domain, before: Choice | None, choice: Choice
) -> Swap:
    goal, rival = dither.drop.goal, dither.rival
    held, winner, earlier = _row(choice, goal), _row(choice, rival), _row(before, rival)
    if held and held.verdict is Verdict.NO_PLAN:
        wait = choice.wait_of(goal) or "it had no plan from there"
        return Swap(f"{lead}, as {wait}.", f"Go to that replan, select {goal} and ask Why?")
    gap = ""
    if held and winner and held.score is not None and winner.score is not None:
        least = "at least " if held.verdict is Verdict.PRUNED else ""
        gap = f", which led by {least}{rounded(abs(winner.score - held.score) + choice.margin)}"
        gap += f" against a switch_margin of {rounded(choice.margin)}" if choice.margin else ""
    match earlier and earlier.verdict:
        case Verdict.IRRELEVANT if when := " and ".join(map(text, domain.goal(rival).when)):
            advice = f"{rival} keeps coming up, by its `when: {when}`. Tighten that"
        case Verdict.SATISFIED:
            advice = f"What {rival} wants is soon undone. Give it a `when` that leaves some slack"
        case Verdict.NO_PLAN:
            advice = f"{rival} has a plan only now and then. Raise the priority of {goal}"
        case _:
            verb = "Raise the" if choice.margin else "Set a"
            advice = f"Their scores cross. {verb} switch_margin"
    return Swap(f"{lead}{gap}.", f"{advice}, or give {rival} a cooldown.")


def _broken(lead: str, drop: events.PlanInvalidated, domain: Domain) -> Swap:
    cause = f"{lead}: {drop.detail or drop.reason.replace('_', ' ')}."
    if drop.reason is not Reason.GOAL_NO_LONGER_VALID:
        return Swap(cause, f"The plan for {drop.goal} keeps ending early. See its replans.")
    if domain.goal(drop.goal).keep_while is None:
        holding = f"A keep_while would hold {drop.goal} once its `when` has lapsed"
        return Swap(cause, f"{holding}. If it should also begin there, loosen the `when`.")
    return Swap(cause, f"The keep_while of {drop.goal} lapses before it is done. Loosen it.")


def _row(choice: Choice | None, goal: str) -> Row | None:
    return next((row for row in choice.decision.rows if row.goal == goal), None) if choice else None
