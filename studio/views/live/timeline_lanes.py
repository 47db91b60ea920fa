"""Loads an agent's history, and turns it into the rows (lanes) that the timeline draws."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Final, NamedTuple

from goap.agent.events import ActionFailed, Reason, StepChecked
from goap.expr.values import Kind, format_value
from goap.history.moment import Choice, Moment
from goap.history.source import HistorySource
from goap.history.timeline import FactChange, Lanes, Span, SpanOutcome, Track
from goap.history.timeline_summary import read_goal_spans, read_summary
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.targets import split_variant
from goap.search.result import FoldedStep, format_rounded
from studio.models.game.live import LiveModel
from studio.models.jobs import AGENT_LANES_JOB, SUMMARY_JOB, BackgroundResult, CancelToken, Jobs
from studio.models.wording import (
    cause_text,
    event_text,
    is_failure,
    is_routine,
    plan_change_lines,
    reason_detail,
    reason_text,
    running_count,
    steps_text,
)

REPLANS: Final = "Replans"
_BINS_PER_BLOCK: Final = 1024
_MAX_FAILURES: Final = 500
"""The most that one agent's lane marks."""


class LaneBar(NamedTuple):
    """A time span in a lane, such as one goal or one action."""

    start: float
    end: float | None
    """None if the span has not ended."""
    label: str
    colour: str
    """The name of a theme colour."""
    series: int | None = None
    """The number of one of the theme's series colours, to use in place of `colour`."""
    travel: tuple[tuple[float, float | None], ...] = ()
    """For an action: the parts of the span in which the agent was on its way to the target."""


class LaneMark(NamedTuple):
    """An instant in a lane, such as a replan or a note."""

    t: float
    label: str
    """Empty for a routine replan."""
    colour: str


class LanePoint(NamedTuple):
    """One value in the curve of a numeric fact."""

    t: float
    height: float
    """From 0 for the fact's lowest value to 1 for its highest."""
    label: str


@dataclass(frozen=True, slots=True)
class Lane:
    """One row of the timeline. It has bars, marks or a curve."""

    name: str
    bars: tuple[LaneBar, ...] = ()
    marks: tuple[LaneMark, ...] = ()
    levels: tuple[LanePoint, ...] = ()
    choices: Sequence[Choice] = ()
    """In the lane of replans, the decision at each mark."""
    changes: Sequence[FactChange] = ()
    """In a fact's lane, the changes to that fact."""
    is_agent: bool = False
    """It shows the goals of the agent that it is named for, and its marks lie on its bars."""


class LaneRange(NamedTuple):
    """An agent's lanes, and the time range that they cover."""

    lanes: Lanes
    start: float
    end: float


class LaneLoader:
    """Loads an agent's lanes for a time range.

    A recording keeps in memory only the events near the cursor. A background job reads the rest.
    """

    def __init__(self, jobs: Jobs) -> None:
        self._summary = BackgroundResult[LaneRange](jobs, SUMMARY_JOB)

    def load(self, live: LiveModel, track: Track, left: float, right: float) -> LaneRange:
        """Return the lanes from `left` to `right`, or those in memory until the rest are read."""
        history = live.history
        start = track.start if track.has_earlier else -math.inf
        in_memory = LaneRange(track.lanes, start, math.inf if track.end is None else track.end)
        if in_memory.start <= left and right <= in_memory.end:
            return in_memory
        start, end, resolution = _blocks(left, right)
        first = history.moment(track.name, max(start, history.start))

        def job(cancelled: CancelToken) -> Iterator[LaneRange]:
            lanes = read_summary(history, first, end, resolution, cancelled)
            yield LaneRange(lanes, start, end)

        return self._summary.get((history, track.name, start, end), job, history.now) or in_memory


class AgentLanesLoader:
    """Loads a lane for each of the agents in view, in a background job: goals and failures."""

    def __init__(self, jobs: Jobs) -> None:
        self._lanes = BackgroundResult[dict[str, Lane]](jobs, AGENT_LANES_JOB)
        self._series: dict[str, int] = {}
        """The number of each goal's colour, which is the same for all kinds of agent."""

    def load(self, live: LiveModel, agents: list[str], left: float, right: float) -> list[Lane]:
        """Return the agents' lanes from `left` to `right`. Those not yet read are empty."""
        history, blocks = live.history, _blocks(left, right)
        if not self._series and live.track:
            self._series = {goal: at for at, goal in enumerate(live.track.latest.domain.goals)}

        def job(cancelled: CancelToken) -> Iterator[dict[str, Lane]]:
            yield {name: self._read(history, name, *blocks) for name in agents if not cancelled()}

        lanes = self._lanes.get(history, job, (agents, blocks, live.throttled_revision(2))) or {}
        found = (lanes.get(agent) or Lane(agent, is_agent=True) for agent in agents)
        return [
            replace(lane, marks=tuple(sorted([*lane.marks, *bookmark_marks(history, lane.name)])))
            for lane in found
        ]

    def _read(
        self, history: HistorySource, agent: str, start: float, end: float, resolution: float
    ) -> Lane:
        bars = []
        for span in read_goal_spans(history, agent, start, end, resolution):
            bar = LaneBar(span.start, span.end, _span_label(span), "fails")
            if span.outcome is not SpanOutcome.FAILED:
                series = self._series.setdefault(span.name.partition("(")[0], len(self._series))
                bar = bar._replace(colour="goal", series=series)
            bars.append(bar)
        if bars and bars[-1].end is None and end < history.now:
            bars[-1] = bars[-1]._replace(end=end)
        failures = history.events(agent=agent, kind=ActionFailed, after=start, before=end)
        marks = (LaneMark(e.t, event_text(e), "fails") for e in islice(failures, _MAX_FAILURES))
        return Lane(agent, tuple(bars), tuple(marks), is_agent=True)


def bookmark_marks(history: HistorySource, agent: str) -> tuple[LaneMark, ...]:
    found = sorted(history.bookmarks.items())
    return tuple(LaneMark(t, text, "selection") for (t, name), text in found if name == agent)


def build_lanes(
    summary: Lanes,
    max_lanes: int,
    picked: Collection[str],
    selected: str | None,
    bookmarks: tuple[LaneMark, ...],
    *,
    with_notes: bool,
) -> list[Lane]:
    """Return the timeline's lanes: mode, goal, action, replans, notes, bookmarks, and then facts.

    The facts are those `picked` and the one `selected`. With none picked, the facts that changed
    most are added until there are `max_lanes` lanes.
    """
    if (latest := summary.latest) is None:
        return []
    choices = list(summary.choices)
    lanes = [
        Lane("Goal", tuple(_goal_bar(span, latest.domain) for span in summary.goals)),
        Lane("Action", tuple(_action_bars(summary.actions, latest))),
        Lane(REPLANS, marks=tuple(map(_replan_mark, choices)), choices=choices),
    ]
    if modes := tuple(
        LaneBar(span.start, span.end, _span_label(span), "dim") for span in summary.modes
    ):
        lanes.insert(0, Lane("Mode", modes))
    notes = [LaneMark(note.t, note.text, "text") for note in summary.notes]
    notes += map(_missed_mark, summary.missed_effects)
    if notes and with_notes:
        lanes.append(Lane("Notes", marks=tuple(sorted(notes))))
    if bookmarks:
        lanes.append(Lane("Bookmarks", marks=bookmarks))
    facts = latest.domain.facts
    changes = {name: list(summary.changes.get(name, ())) for name in facts}
    shown = {name for name in facts if name in picked}
    if not shown:
        ranked = sorted(facts, key=lambda name: (name != selected, -_count_changes(changes[name])))
        shown = set(ranked[: max(max_lanes - len(lanes), 1)])
    wanted = (fact for name, fact in facts.items() if name in shown or name == selected)
    return lanes + [_fact_lane(fact, changes[fact.name]) for fact in wanted]


def describe_replan(choice: Choice) -> list[str]:
    """Return lines that say why the agent planned, what it chose, and how its plan changed."""
    plan = choice.plan
    outcome = f"{plan.goal}: {steps_text(plan.steps)}" if plan.steps else str(plan)
    return [cause_text(choice), outcome, *(text for text, _ in plan_change_lines(choice))]


def power_of_two(seconds: float) -> float:
    """Return the smallest power of two that is at least `seconds`."""
    return 2.0 ** math.ceil(math.log2(seconds))


def _blocks(left: float, right: float) -> tuple[float, float, float]:
    """Return the start, end and resolution to read, so that a small pan or zoom needs no read."""
    block = power_of_two(right - left)
    return left // block * block, (right // block + 1) * block, block / _BINS_PER_BLOCK


def _replan_mark(choice: Choice) -> LaneMark:
    if not choice.plan and choice.plan.goal:
        parts = f"no plan for {choice.plan.goal}", choice.wait_reason(choice.plan.goal)
        return LaneMark(choice.t, ": ".join(filter(None, parts)), "fails")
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


def _count_changes(changes: list[FactChange]) -> int:
    """Count a fact's visible changes. One that is undone within the same tick is not counted."""
    last_by_time = {change.t: change.value for change in changes}
    return sum(1 for _ in groupby(last_by_time.values()))


def _span_label(span: Span) -> str:
    if span.mixed:
        return f"{span.name} and {span.count - 1:,} more"
    return str(FoldedStep(span.name, span.count, 0))


def _goal_bar(span: Span, domain: Domain) -> LaneBar:
    """Return a goal's bar in that goal's own colour, so a switch shows even with no label."""
    name = split_variant(span.name, domain.goals)[0]
    series = list(domain.goals).index(name) if name in domain.goals else None
    return LaneBar(span.start, span.end, _span_label(span), "goal", series)


def _action_bars(spans: Sequence[Span], latest: Moment) -> list[LaneBar]:
    """Return the bars of actions. A running repeat joins the bar before it, as `Chop 3/8`."""
    bars = [*map(_action_bar, spans)]
    if bars and bars[-1].end is None and (count := running_count(latest)):
        running = bars.pop()
        is_repeat = bars and spans[-2].name == spans[-1].name and not count.startswith(" 1/")
        first = bars.pop() if is_repeat else running._replace(travel=())
        travel = (*first.travel, *running.travel)
        bars.append(running._replace(start=first.start, label=running.label + count, travel=travel))
    return bars


def _action_bar(span: Span) -> LaneBar:
    label, colour = _span_label(span), "plan" if span.end is None else "selection"
    if span.outcome in (SpanOutcome.FAILED, SpanOutcome.CANCELLED):
        label, colour = f"✗ {label}", "fails" if span.outcome is SpanOutcome.FAILED else "dim"
    return LaneBar(span.start, span.end, label, colour, travel=span.travel)


def _fact_lane(fact: FactSpec, changes: list[FactChange]) -> Lane:
    if fact.type.numeric:
        numbers = [(c.t, c.value) for c in changes if isinstance(c.value, int | float)]
        low, high = (extreme((n for _, n in numbers), default=0) for extreme in (min, max))
        extent = high - low or 1
        levels = (LanePoint(t, (n - low) / extent, format_rounded(n)) for t, n in numbers)
        return Lane(fact.name, levels=tuple(levels), changes=changes)
    is_bool = fact.type.kind is Kind.BOOL
    ends = [*(change.t for change in changes[1:]), None]
    bars = (
        LaneBar(change.t, end, "" if is_bool else format_value(change.value), "holds")
        for change, end in zip(changes, ends, strict=False)
        if change.value
    )
    return Lane(fact.name, tuple(bars), changes=changes)
