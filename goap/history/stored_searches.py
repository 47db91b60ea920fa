"""The form in which the search records of a decision are sent and stored.

A record leaves out what the reader already knows from the decision or from an earlier record.
"""

import math
from collections.abc import Mapping
from typing import Any, Final, NamedTuple, NewType, cast

from goap.agent.events import Decided
from goap.errors import GoapError
from goap.expr.values import Value
from goap.history.slot_migration import Slots
from goap.history.stored_candidates import (
    CandidateReader,
    Count,
    StoredCandidates,
    are_listed,
    pack_candidates,
)
from goap.model.candidates import CandidateSet
from goap.model.domain import Domain, Limits
from goap.model.state import State
from goap.model.targets import ORIGIN
from goap.search.decision import Decision
from goap.search.heuristics.table import Heuristic
from goap.search.options import Options
from goap.search.record import SearchRecord
from goap.search.result import Plan, Status

Answer = NewType("Answer", object)
"""What a callable returned: a value, or an object for a number that is not finite."""

_AS_IN_ROW: Final = Plan(Status.NO_GOAL)


class StoredSearch(NamedTuple):
    """The stored form of one search record. The decoder checks data against these fields."""

    algorithm: Count
    heuristic: Heuristic
    goal: str | None = None
    """Left out if it is the record's own key."""
    state: Mapping[str, Value] | None = None
    """Left out if it equals the decision's facts."""
    start: Mapping[str, Value] | None = None
    candidates: StoredCandidates | None = None
    """Left out if they are those that the domain lists."""
    seats: tuple[Count, ...] | None = None
    scene: tuple[Value, ...] | None = None
    """With `seats`, the candidates in the older format that `slot_migration` reads."""
    like: str | None = None
    """The key of an earlier record that has the same candidates."""
    held: tuple[str, ...] = ()
    backward: bool = False
    first: bool = False
    optimal: bool = False
    max_expansions: Count | None = None
    max_depth: Count | None = None
    disabled: tuple[str, ...] = ()
    answers: tuple[tuple[str, tuple[Value, ...], Answer], ...] = ()
    result: Plan | None = _AS_IN_ROW
    """Left out if it equals the plan in the goal's row of the decision."""


def pack_searches(decided: Decided, domain: Domain | None) -> dict[str, Any]:
    """Return a decision's search records as JSON-ready data, with the keys of `StoredSearch`."""
    plans = {row.goal: row.plan for row in decided.decision.rows}
    written: dict[int, dict[str, str]] = {}
    """By the `id` of a set of candidates, the keys with which a later record refers to it."""
    packed = {}
    for goal, record in decided.searches.items():
        data = packed[goal] = _pack(record, goal, decided.facts, plans.get(goal))
        if (candidates := record.candidates) is None:
            continue
        if id(candidates) in written:
            data |= written[id(candidates)]
        else:
            data |= (own := _pack_candidates(candidates, domain))
            written[id(candidates)] = {"like": goal} if own else {}
    return packed


def unpack_searches(
    stored: Mapping[str, StoredSearch],
    facts: Mapping[str, Value],
    decision: Decision,
    reader: CandidateReader,
) -> dict[str, SearchRecord]:
    """Return a decision's search records, with all that was left out filled in."""
    plans = {row.goal: row.plan for row in decision.rows}
    records: dict[str, SearchRecord] = {}
    for goal, each in stored.items():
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
            _unpack_candidates(goal, each, records, reader),
            each.held,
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
    """Return a search record as JSON-ready data, without its candidates or default values.

    It runs in the game, so it saves time by not building a `StoredSearch`.
    """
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
    if record.held:
        data["held"] = list(record.held)
    if record.answers:
        data["answers"] = [
            [name, list(arguments), _pack_answer(answer)]
            for (name, arguments), answer in record.answers.items()
        ]
    if result != plan:
        data["result"] = None if result is None else result._asdict() | {"steps": [*result.steps]}
    return data


def _pack_answer(answer: Value) -> object:
    """Return a callable's result as JSON-ready data. Infinity and NaN share one form.

    Both make an action unavailable, so a reader need not tell them apart.
    """
    return {"finite": False} if isinstance(answer, float) and not math.isfinite(answer) else answer


def _pack_candidates(candidates: CandidateSet, domain: Domain | None) -> dict[str, Any]:
    if isinstance(candidates, Slots):
        return {"seats": list(candidates.seats), "scene": list(candidates.scene)}
    if domain is not None and are_listed(candidates, domain):
        return {}
    return {"candidates": pack_candidates(candidates, domain)}


def _unpack_candidates(
    goal: str, stored: StoredSearch, earlier: Mapping[str, SearchRecord], reader: CandidateReader
) -> CandidateSet | None:
    if stored.like is not None:
        if stored.like not in earlier:
            raise GoapError(f"the search of {goal:.60} is `like` one that has not come before it")
        return earlier[stored.like].candidates
    if stored.seats:
        if stored.scene is None:
            raise GoapError(f"the search of {goal:.60} has `seats` but lacks 'scene'")
        return Slots(ORIGIN, seats=stored.seats, scene=stored.scene)
    return None if stored.candidates is None else reader.read(stored.candidates)
