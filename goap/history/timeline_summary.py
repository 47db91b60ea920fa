"""Reduces the rows (lanes) of an agent's timeline to what can be shown at one zoom level."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from itertools import groupby
from typing import Final, TypeVar

from goap.agent import events
from goap.errors import CancelledError
from goap.history.apply_event import apply_event, snapshot_of
from goap.history.moment import Choice, Moment
from goap.history.roster import Flag, RosterLine
from goap.history.source import HistorySource
from goap.history.timeline import FactChange, Lanes, Span, SpanOutcome
from goap.search.problem import Cancelled, never_cancelled

T = TypeVar("T", Choice, FactChange, events.Noted, events.StepChecked)

_EVENTS_PER_BATCH: Final = 5000
_MAX_PAUSE: Final = 0.25
"""Two steps count as repeats if at most this many seconds lie between them."""
_ROUTINE: Final = None, events.Reason.NO_PLAN, events.Reason.GOAL_COMPLETED


def summarise_lanes(lanes: Lanes, resolution: float) -> Lanes:
    """Return timeline rows with repeated steps joined, and few items per `resolution` seconds.

    Spans still cover the same time, failures stay visible, and numbers keep their extremes.
    """
    summary = copy(lanes)
    summary.log = deque()
    summary.modes = deque(_merge_short(lanes.modes, resolution))
    summary.goals = deque(_merge_short(lanes.goals, resolution))
    summary.actions = deque(_merge_short(_fold_repeats(lanes.actions), resolution))
    summary.choices = deque(max(some, key=_importance) for some in _bins(lanes.choices, resolution))
    summary.notes = deque(some[0] for some in _bins(lanes.notes, resolution))
    summary.missed_effects = deque(some[0] for some in _bins(lanes.missed_effects, resolution))
    summary.changes = {
        fact: deque(each for some in _bins(changes, resolution) for each in _extremes(some))
        for fact, changes in lanes.changes.items()
    }
    return summary


def read_summary(
    history: HistorySource,
    first: Moment,
    end: float,
    resolution: float,
    cancelled: Cancelled = never_cancelled,
) -> Lanes:
    """Return an agent's timeline rows from its moment `first` to time `end`, summarised.

    It may run on any thread, and its memory does not grow with the number of events.
    """
    lanes, moment = Lanes(), first
    lanes.extend(snapshot_of(first), first)
    until = math.nextafter(end, math.inf)
    found = history.events(agent=first.agent, kind=events.Event, after=first.t, before=until)
    for count, event in enumerate(found, 1):
        if cancelled():
            raise CancelledError("reading the run was cancelled")
        moment = apply_event(moment, event)
        lanes.extend(event, moment)
        if count % _EVENTS_PER_BATCH == 0:
            lanes = summarise_lanes(lanes, resolution)
    return summarise_lanes(lanes, resolution)


def read_goal_spans(
    history: HistorySource, agent: str, start: float, end: float, resolution: float
) -> list[Span]:
    """Return an agent's goals from `start` to `end`, summarised. It builds no moments.

    A time in which it found no plan is a span that has failed. Any thread may call this.
    """
    spans: list[Span] = []
    for (goal, is_stuck), same in groupby(history.lines(agent, start, end), _goal_of):
        t = next(same)[0]
        if spans and spans[-1].end is None:
            spans[-1] = replace(spans[-1], end=t)
        if goal or is_stuck:
            outcome = SpanOutcome.FAILED if is_stuck else SpanOutcome.UNKNOWN
            spans.append(Span(goal or Flag.NO_PLAN, t, outcome=outcome))
    return [*_merge_short((span for span in spans if _length(span)), resolution)]


def _goal_of(entry: tuple[float, RosterLine]) -> tuple[str | None, bool]:
    """Return a summary's goal, and whether the agent has none for lack of a plan."""
    t, line = entry
    return line.goal, not (line.goal or line.stopped) and Flag.NO_PLAN in line.flags(t)


def _bins(items: Iterable[T], resolution: float) -> Iterator[list[T]]:
    return (list(some) for _, some in groupby(items, lambda item: item.t // resolution))


def _importance(choice: Choice) -> tuple[bool, bool]:
    """Rank a choice with no plan highest, and then one with an unusual reason."""
    return bool(choice.plan.goal) and not choice.plan, choice.reason not in _ROUTINE


def _extremes(changes: list[FactChange]) -> list[FactChange]:
    """Return the first and the last change, and a number's minimum and maximum between them."""
    numbers = {at: c.value for at, c in enumerate(changes) if isinstance(c.value, int | float)}
    kept = {0, len(changes) - 1}
    if numbers:
        kept |= {min(numbers, key=numbers.__getitem__), max(numbers, key=numbers.__getitem__)}
    return [changes[at] for at in sorted(kept)]


def _fold_repeats(spans: Iterable[Span]) -> list[Span]:
    """Join consecutive successful steps of the same action into one span."""
    folded: list[Span] = []
    for span in spans:
        last = folded[-1] if folded else None
        if (
            last is not None
            and last.end is not None
            and span.start - last.end <= _MAX_PAUSE
            and (last.name, last.mixed, span.mixed) == (span.name, False, False)
            and last.outcome is span.outcome is SpanOutcome.SUCCEEDED
        ):
            folded[-1] = replace(
                last, end=span.end, count=last.count + span.count, travel=last.travel + span.travel
            )
        else:
            folded.append(span)
    return folded


def _merge_short(spans: Iterable[Span], resolution: float) -> Iterator[Span]:
    """Yield `spans`, with the short ones in each `resolution` seconds joined under the longest."""

    def bin_of(span: Span) -> float | int:
        is_short = span.end is not None and _length(span) < resolution
        return span.start // resolution + 0.5 if is_short else id(span)

    for _, group in groupby(spans, bin_of):
        some = list(group)
        if len(some) == 1:
            yield some[0]
            continue
        longest = max(some, key=_length)
        failed = any(span.outcome is SpanOutcome.FAILED for span in some)
        outcome = SpanOutcome.FAILED if failed else longest.outcome
        count = sum(span.count for span in some)
        yield Span(longest.name, some[0].start, some[-1].end, outcome, count, mixed=True)


def _length(span: Span) -> float:
    return math.inf if span.end is None else span.end - span.start
