"""Finds an agent's lanes for the stretch of time in view, however long that is."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Final, NamedTuple

from goap.agent.events import Reason, StepChecked
from goap.expr.values import Kind, format_value
from goap.history.moment import Choice, Moment
from goap.history.timeline import FactChange, Lanes, Span, SpanOutcome, Track
from goap.history.timeline_summary import read_summary
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.targets import split_variant
from goap.search.result import FoldedStep, format_rounded
from studio.models.game.live import LiveModel
from studio.models.jobs import SUMMARY_JOB, BackgroundResult, CancelToken
from studio.models.notifier import Notifier
from studio.models.wording import (
    cause_text,
    is_failure,
    is_routine,
    plan_changes,
    reason_detail,
    reason_text,
    running_count,
    steps_text,
)

# MERGED: An agent's summarised lanes, cut into the bars, marks and curves that the timeline draws.

REPLANS: Final = "Replans"


class LaneBar(NamedTuple):
    start: float
    end: float | None
    """None while it lasts."""
    label: str
    colour: str
    """One of the theme's inks."""
    series: int | None = None
    """Of the theme's grounds, which then stands in for the ink."""


class LaneMark(NamedTuple):
    t: float
    label: str
    """Empty for a routine replan."""
    colour: str


class LanePoint(NamedTuple):
    t: float
    height: float
    """From 0 to 1."""
    label: str


@dataclass(frozen=True, slots=True)
class Lane:
    name: str
    bars: tuple[LaneBar, ...] = ()
    marks: tuple[LaneMark, ...] = ()
    levels: tuple[LanePoint, ...] = ()
    choices: Sequence[Choice] = ()
    """One for each mark, in the lane of replans."""
    changes: Sequence[FactChange] = ()
    """In a fact's lane."""


def build_lanes(
    summary: Lanes, room: int, picked: Collection[str], selected: str | None, *, with_notes: bool
) -> list[Lane]:
    """Unless facts are `picked`, those that changed most fill whatever is left of `room` lanes."""
    if (latest := summary.latest) is None:
        return []
    choices = list(summary.choices)
    lanes = [
        Lane("Goal", tuple(_goal_bar(span, latest.domain) for span in summary.goals)),
        Lane("Action", tuple(_action_bars(summary.actions, latest))),
        Lane(REPLANS, marks=tuple(map(_replan_mark, choices)), choices=choices),
    ]
    if modes := tuple(LaneBar(span.start, span.end, _label(span), "dim") for span in summary.modes):
        lanes.insert(0, Lane("Mode", modes))
    notes = [LaneMark(note.t, note.text, "text") for note in summary.notes]
    notes += map(_missed_mark, summary.missed_effects)
    if notes and with_notes:
        lanes.append(Lane("Notes", marks=tuple(sorted(notes))))
    facts = latest.domain.facts
    changes = {name: list(summary.changes.get(name, ())) for name in facts}
    shown = {name for name in facts if name in picked}
    if not shown:
        keenest = sorted(facts, key=lambda name: (name != selected, -_instants(changes[name])))
        shown = set(keenest[: max(room - len(lanes), 1)])
    wanted = (fact for name, fact in facts.items() if name in shown or name == selected)
    return lanes + [_fact_lane(fact, changes[fact.name]) for fact in wanted]


def describe_replan(choice: Choice) -> list[str]:
    """Why the agent planned, what it chose, and how that differs from its last plan."""
    plan = choice.plan
    outcome = f"{plan.goal}: {steps_text(plan.steps)}" if plan.steps else str(plan)
    return [cause_text(choice), outcome, *(text for text, _ in plan_changes(choice))]


def _replan_mark(choice: Choice) -> LaneMark:
    if not choice.plan and choice.plan.goal:
        said = filter(
            None, (f"no plan for {choice.plan.goal}", choice.wait_reason(choice.plan.goal))
        )
        return LaneMark(choice.t, ": ".join(said), "fails")
    if choice.reason is None or is_routine(choice.reason):
        if blocked := choice.blocked_goal:
            return LaneMark(choice.t, f"no plan for {blocked.goal}", "dim")
        return LaneMark(choice.t, "", "dim")
    if choice.reason is Reason.HIGHER_PRIORITY_GOAL:
        return LaneMark(choice.t, f"{choice.detail} took over", "text")
    if choice.reason is Reason.MODE_CHANGED:
        return LaneMark(choice.t, f"to {choice.detail}", "text")
    colour = "fails" if is_failure(choice.reason) else "text"
    return LaneMark(choice.t, reason_detail(choice) or reason_text(choice.reason), colour)


def _missed_mark(check: StepChecked) -> LaneMark:
    missed = ", ".join(f"{fact} is {format_value(value)}" for fact, value in check.missed.items())
    return LaneMark(check.t, f"after {check.action}, {missed}", "fails")


def _instants(changes: list[FactChange]) -> int:
    """A flag that is set and cleared within a tick has nothing to show."""
    settled = {change.t: change.value for change in changes}
    return sum(1 for _ in groupby(settled.values()))


def _label(span: Span) -> str:
    if span.mixed:
        return f"{span.name} and {span.count - 1:,} more"
    return str(FoldedStep(span.name, span.count, 0))


def _goal_bar(span: Span, domain: Domain) -> LaneBar:
    """In its goal's own colour, so that bars too short for a name still show a swap."""
    name = split_variant(span.name, domain.goals)[0]
    series = list(domain.goals).index(name) if name in domain.goals else None
    return LaneBar(span.start, span.end, _label(span), "goal", series)


def _action_bars(spans: Sequence[Span], latest: Moment) -> list[LaneBar]:
    """A running step that repeats those before it shares their bar: `Chop 3/8`."""
    bars = [*map(_action_bar, spans)]
    if bars and bars[-1].end is None and (count := running_count(latest)):
        running = bars.pop()
        is_repeat = bars and spans[-2].name == spans[-1].name and not count.startswith(" 1/")
        start = bars.pop().start if is_repeat else running.start
        bars.append(running._replace(start=start, label=running.label + count))
    return bars


def _action_bar(span: Span) -> LaneBar:
    if span.outcome in (SpanOutcome.FAILED, SpanOutcome.CANCELLED):
        colour = "fails" if span.outcome is SpanOutcome.FAILED else "dim"
        return LaneBar(span.start, span.end, f"✗ {_label(span)}", colour)
    return LaneBar(span.start, span.end, _label(span), "plan" if span.end is None else "selection")


def _fact_lane(fact: FactSpec, changes: list[FactChange]) -> Lane:
    if fact.type.numeric:
        numbers = [(c.t, c.value) for c in changes if isinstance(c.value, int | float)]
        low, high = (pick((n for _, n in numbers), default=0) for pick in (min, max))
        levels = (
            LanePoint(t, (n - low) / (high - low or 1), format_rounded(n)) for t, n in numbers
        )
        return Lane(fact.name, levels=tuple(levels), changes=changes)
    is_bool = fact.type.kind is Kind.BOOL
    ends = [*(change.t for change in changes[1:]), None]
    bars = (
        LaneBar(change.t, end, "" if is_bool else format_value(change.value), "holds")
        for change, end in zip(changes, ends, strict=False)
        if change.value
    )
    return Lane(fact.name, tuple(bars), changes=changes)


_BINS_A_BLOCK: Final = 1024


class LaneRange(NamedTuple):
    lanes: Lanes
    start: float
    end: float
    """The lanes say nothing of the time outside these two."""


class LaneLoader:
    """A recording's track holds only the events near the cursor. For more, a job reads the file."""

    def __init__(self, host: Notifier) -> None:
        self._summary: BackgroundResult[LaneRange] = BackgroundResult(host.jobs, SUMMARY_JOB)

    def stretch(self, live: LiveModel, track: Track, left: float, right: float) -> LaneRange:
        """From `left` to `right`; or the track alone, until the rest has been read."""
        past = live.history
        start = track.start if track.has_earlier else -math.inf
        own = LaneRange(track.lanes, start, math.inf if track.end is None else track.end)
        if own.start <= left and right <= own.end:
            return own
        # Whole blocks, so that one reading serves while the view moves or zooms a little.
        block = power_of_two(right - left)
        start, end = left // block * block, (right // block + 1) * block
        first = past.moment(track.name, max(start, past.start))

        def job(cancelled: CancelToken) -> Iterator[LaneRange]:
            lanes = read_summary(past, first, end, block / _BINS_A_BLOCK, cancelled)
            yield LaneRange(lanes, start, end)

        return self._summary.get((past, track.name, start, end), job, past.now) or own


def power_of_two(seconds: float) -> float:
    """The least that is not below `seconds`."""
    return 2.0 ** math.ceil(math.log2(seconds))
