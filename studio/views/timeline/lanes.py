"""An agent's track, cut into the bars, marks and curves that the timeline draws."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from goap.history.track import Change, Outcome, Span, Track
from goap.model.facts import FactSpec
from goap.model.values import Kind, show
from studio.models.rows import rounded
from studio.models.wording import is_routine, reason_text


class Bar(NamedTuple):
    start: float
    end: float | None
    """None while it lasts."""
    label: str
    colour: str
    """One of the theme's inks."""


class Mark(NamedTuple):
    t: float
    label: str
    """Empty for a routine replan."""


class Level(NamedTuple):
    t: float
    height: float
    """From 0 to 1."""
    label: str


@dataclass(frozen=True, slots=True)
class Lane:
    name: str
    bars: tuple[Bar, ...] = ()
    marks: tuple[Mark, ...] = ()
    levels: tuple[Level, ...] = ()


def lanes_of(track: Track, room: int, selected: str | None) -> list[Lane]:
    """At most `room` lanes. Facts get what is left: the selected one, then those that changed."""
    marks = (
        Mark(c.t, "" if not c.reason or is_routine(c.reason) else c.detail or reason_text(c.reason))
        for c in track.choices()
    )
    lanes = [
        Lane("Goal", tuple(Bar(s.start, s.end, s.name, "goal") for s in track.goals())),
        Lane("Action", tuple(map(_action_bar, track.actions()))),
        Lane("Replans", marks=tuple(marks)),
    ]
    if modes := tuple(Bar(span.start, span.end, span.name, "dim") for span in track.modes()):
        lanes.insert(0, Lane("Mode", modes))
    facts = track.latest.domain.facts
    changes = {name: track.changes(name) for name in facts}
    keenest = sorted(facts, key=lambda name: (name != selected, -_instants(changes[name])))
    shown = set(keenest[: max(room - len(lanes), 0)])
    return lanes + [_fact_lane(facts[name], changes[name]) for name in facts if name in shown]


def _instants(changes: list[Change]) -> int:
    """A flag that is set and cleared within a tick has nothing to show."""
    settled = {change.t: change.value for change in changes}
    return sum(1 for _ in groupby(settled.values()))


def _action_bar(span: Span) -> Bar:
    if span.outcome in (Outcome.FAILED, Outcome.CANCELLED):
        return Bar(span.start, span.end, f"✗ {span.name}", "fails")
    return Bar(span.start, span.end, span.name, "plan" if span.end is None else "selection")


def _fact_lane(fact: FactSpec, changes: list[Change]) -> Lane:
    if fact.type.numeric:
        numbers = [(c.t, c.value) for c in changes if isinstance(c.value, int | float)]
        low, high = (pick((n for _, n in numbers), default=0) for pick in (min, max))
        levels = (Level(t, (n - low) / (high - low or 1), rounded(n)) for t, n in numbers)
        return Lane(fact.name, levels=tuple(levels))
    is_bool = fact.type.kind is Kind.BOOL
    ends = [*(change.t for change in changes[1:]), None]
    bars = (
        Bar(change.t, end, "" if is_bool else show(change.value), "holds")
        for change, end in zip(changes, ends, strict=False)
        if change.value
    )
    return Lane(fact.name, tuple(bars))
