"""The Inspector's rows about the candidates of one kind of target."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Final, NamedTuple

from goap.analysis.expressions import attribute_reads
from goap.expr.evaluate import false_if_undefined
from goap.expr.terms import Term, leaves
from goap.expr.values import Value, format_value
from goap.model.candidates import CandidateSet
from goap.model.state import Context, Frame, Schema, State
from goap.model.targets import Target, distance
from goap.search.result import format_rounded
from studio.models.rows import PanelRow, RowStyle, editable_attribute, heading, note, section, title

_MAX_NEAREST: Final = 12
_MAX_WORDS: Final = 4


class CandidateLink(NamedTuple):
    """The click action of a row that selects one candidate."""

    name: str


def candidate_rows(
    target: Target, candidates: CandidateSet, changed: Mapping[str, Value]
) -> tuple[PanelRow, list[PanelRow]]:
    """Return a candidate's title, and rows that try its attributes. `changed` ones stand out."""
    away = target.position and format_rounded(distance(candidates.position, target.position))
    parts, rows = (_reservation_text(candidates, target), away and f"{away} away"), []
    for name, value in target.attributes.items():
        editable = editable_attribute(target.name, name, value)
        row = PanelRow(f"Try {name}", format_value(value), "text", editable=editable)
        rows.append(replace(row, value_colour="changed") if name in changed else row)
    return title(target.name, " · ".join(part for part in parts if part)), rows


@lru_cache(maxsize=4)
def attribute_rows(candidates: CandidateSet, kind: str) -> list[PanelRow]:
    """Return a row that summarises each attribute over all candidates of `kind`. It is cached."""
    values: defaultdict[str, Counter[Value]] = defaultdict(Counter)
    for target in candidates.targets.get(kind, {}).values():
        for name, value in target.attributes.items():
            values[name][value] += 1
    return section(
        "Attributes of all", (PanelRow(n, _summary(c), "text") for n, c in values.items())
    )


@lru_cache(maxsize=4)
def nearest_rows(candidates: CandidateSet, kind: str) -> list[PanelRow]:
    """Return a row for each of the few nearest candidates, with its distance."""
    targets = candidates.targets.get(kind, {})

    def away(target: Target) -> float:
        return distance(candidates.position, target.position or candidates.position)

    def rows() -> Iterator[PanelRow]:
        for target in heapq.nsmallest(_MAX_NEAREST, targets.values(), key=away):
            length = format_rounded(away(target)) if target.position else ""
            parts = _reservation_text(candidates, target), length
            text, link = " · ".join(filter(None, parts)), CandidateLink(target.name)
            yield PanelRow(target.name, text, style=RowStyle.ENTRY, payload=link)
        if len(targets) > _MAX_NEAREST:
            yield note(f"…and {len(targets) - _MAX_NEAREST:,} more. See them on the World tab.")

    return [heading("Nearest", "distance"), *rows()] if targets else []


def count_meeting(condition: Term, action: str, state: State, context: Context) -> str | None:
    """Return how many candidates meet a condition on `target.x` alone (`3 of 8`), or None."""
    read = [*leaves(condition)]
    own = [each for each in attribute_reads(condition) if not each.ends]
    if context.candidates is None or not read or read != own:
        return None
    return _count_meeting(condition, action, state.schema, context.candidates)


@lru_cache(maxsize=16)
def _count_meeting(condition: Term, action: str, schema: Schema, candidates: CandidateSet) -> str:
    offered, holds = (
        candidates.actions.get(action, ()),
        false_if_undefined(schema.evaluator(condition)),
    )
    count = sum(holds(Frame((), Context(target=t, candidates=candidates))) for t in offered)
    return f"{count:,} of {len(offered):,}"


def _reservation_text(candidates: CandidateSet, target: Target) -> str:
    is_barred = any(each.target == target.name for each in candidates.blocked)
    return "reserved" if is_barred or target.name in candidates.penalties else ""


def _summary(counts: Counter[Value]) -> str:
    """Return the range of numbers, or else how many candidates have each common value."""
    numbers = [v for v in counts if isinstance(v, int | float) and not isinstance(v, bool)]
    if numbers:
        return " to ".join(dict.fromkeys(map(format_rounded, (min(numbers), max(numbers)))))
    common = (f"{count:,} {format_value(value)}" for value, count in counts.most_common(_MAX_WORDS))
    return ", ".join(common) + ", …" * (len(counts) > _MAX_WORDS)
