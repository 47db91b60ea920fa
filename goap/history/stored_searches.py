"""The form in which the search records of a decision are sent and stored.

A record leaves out what the reader already knows from the decision or from an earlier record.
"""

import math
from collections.abc import Mapping
from typing import Any, Final, NamedTuple, NewType, cast

from goap.agent.events import Decided
from goap.errors import GoapError
from goap.expr.values import Value
from goap.model.domain import Limits
from goap.model.state import State
from goap.search.decision import Decision
from goap.search.heuristics.table import Heuristic
from goap.search.options import Options
from goap.search.record import SearchRecord
from goap.search.result import Plan, Status

Count = NewType("Count", int)
"""An integer that is not negative."""
Answer = NewType("Answer", object)
"""What a callable returned: a value, or an object for a number that is not finite."""

_AS_IN_ROW: Final = Plan(Status.NO_GOAL)


class StoredSearch(NamedTuple):
    """The keys of one stored search record, from which the decoder derives its checks."""

    algorithm: Count
    heuristic: Heuristic
    goal: str | None = None
    """Left out if it is the record's own key."""
    state: Mapping[str, Value] | None = None
    """Left out if it equals the decision's facts."""
    start: Mapping[str, Value] | None = None
    seats: tuple[Count, ...] | None = None
    scene: tuple[Value, ...] | None = None
    like: str | None = None
    """The key of an earlier record that has the same `seats` and `scene`."""
    backward: bool = False
    first: bool = False
    optimal: bool = False
    max_expansions: Count | None = None
    max_depth: Count | None = None
    disabled: tuple[str, ...] = ()
    answers: tuple[tuple[str, tuple[Value, ...], Answer], ...] = ()
    result: Plan | None = _AS_IN_ROW
    """Left out if it equals the plan in the goal's row of the decision."""


def pack_searches(decided: Decided) -> dict[str, Any]:
    """Return a decision's search records as JSON-ready data, with the keys of `StoredSearch`."""
    plans = {row.goal: row.plan for row in decided.decision.rows}
    with_slots: list[tuple[str, object]] = []
    packed = {}
    for goal, record in decided.searches.items():
        data = packed[goal] = _pack(record, goal, decided.facts, plans.get(goal))
        if record.slot_shape is not None:
            slots = record.slot_shape, record.slot_values
            if like := next((key for key, known in with_slots if known == slots), None):
                data["like"] = like
            else:
                data["seats"], data["scene"] = map(list, slots)
                with_slots.append((goal, slots))
    return packed


def unpack_searches(
    stored: Mapping[str, StoredSearch], facts: Mapping[str, Value], decision: Decision
) -> dict[str, SearchRecord]:
    """Return a decision's search records, with all that was left out filled in."""
    plans = {row.goal: row.plan for row in decision.rows}
    records: dict[str, SearchRecord] = {}
    for goal, each in stored.items():
        shape, values = _slots(goal, each, records)
        limits = Limits(each.max_expansions, each.max_depth)
        disabled, flags = frozenset(each.disabled), {"first": each.first, "optimal": each.optimal}
        records[goal] = SearchRecord(
            goal if each.goal is None else each.goal,
            facts if each.state is None else each.state,
            each.start,
            Options(each.heuristic, each.backward, limits, disabled, **flags),
            {(name, arguments): cast(Value, answer) for name, arguments, answer in each.answers},
            plans.get(goal) if each.result is _AS_IN_ROW else each.result,
            each.algorithm,
            shape,
            values,
        )
    return records


def as_dict(values: Mapping[str, Value]) -> dict[str, Value]:
    """Return `dict(values)`, many times faster for a `State`."""
    if type(values) is State:
        return dict(zip(values.schema.index, values.row))  # noqa: B905
    return dict(values)


def _pack(
    record: SearchRecord, goal: str, facts: Mapping[str, Value], plan: Plan | None
) -> dict[str, Any]:
    """Return all of a record but its slots. This runs in the game, so it skips `StoredSearch`."""
    options, result = record.options, record.result
    data: dict[str, Any] = {"algorithm": record.algorithm, "heuristic": str(options.heuristic)}
    if record.goal != goal:
        data["goal"] = record.goal
    if record.state is not facts and record.state != facts:
        data["state"] = as_dict(record.state)
    if record.start is not None:
        data["start"] = as_dict(record.start)
    data |= {flag: True for flag in ("backward", "first", "optimal") if getattr(options, flag)}
    if options.limits.max_expansions is not None:
        data["max_expansions"] = options.limits.max_expansions
    if options.limits.max_depth is not None:
        data["max_depth"] = options.limits.max_depth
    if options.disabled:
        data["disabled"] = sorted(options.disabled)
    if record.answers:
        data["answers"] = [
            [name, list(arguments), _pack_answer(answer)]
            for (name, arguments), answer in record.answers.items()
        ]
    if result != plan:
        data["result"] = None if result is None else result._asdict() | {"steps": [*result.steps]}
    return data


def _pack_answer(answer: Value) -> object:
    """JSON has no infinity or NaN. Both make an action unavailable, so they share one form."""
    return {"finite": False} if isinstance(answer, float) and not math.isfinite(answer) else answer


def _slots(
    goal: str, stored: StoredSearch, earlier: Mapping[str, SearchRecord]
) -> tuple[tuple[int, ...] | None, tuple[Value, ...]]:
    """Return the shape and the values of a record's target slots."""
    if stored.like is not None and stored.like not in earlier:
        raise GoapError(f"the search of {goal:.60} is `like` one that has not come before it")
    if stored.seats:
        if stored.scene is None:
            raise GoapError(f"the search of {goal:.60} has `seats` but lacks 'scene'")
        return stored.seats, stored.scene
    like = None if stored.like is None else earlier[stored.like]
    return (like.slot_shape, like.slot_values) if like else (None, ())
