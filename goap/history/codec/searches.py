"""The search records of one decision, without what the decision or an earlier record has said.

A record with no `state` started from the decision's facts, and one with no `result` ended as its
row says. One that is `like` another has that one's `seats` and `scene`.
"""

from collections.abc import Mapping
from typing import Any

from goap.agent.events import Decided
from goap.errors import GoapError
from goap.expr.values import Value
from goap.search.decision import Decision
from goap.search.record import RecordDefaults, SearchRecord


def packed(decided: Decided) -> dict[str, Any]:
    plans = {row.goal: row.plan for row in decided.decision.rows}
    scenes: list[tuple[str, SearchRecord]] = []
    data = {}
    for goal, record in decided.searches.items():
        like, seated = None, None
        if record.slot_shape is not None:
            same = (
                p
                for p in scenes
                if p[1].slot_values == record.slot_values and p[1].slot_shape == record.slot_shape
            )
            like, seated = next(same, (None, None))
        data[goal] = record.to_data(RecordDefaults(goal, decided.facts, plans.get(goal), seated))
        if like is None:
            scenes.append((goal, record))
        else:
            data[goal]["like"] = like
    return data


def unpacked(
    data: object, facts: Mapping[str, Value], decision: Decision
) -> dict[str, SearchRecord]:
    if not isinstance(data, dict):
        raise GoapError("`searches` must map goals to search records")
    plans = {row.goal: row.plan for row in decision.rows}
    records: dict[str, SearchRecord] = {}
    for goal, given in data.items():
        like = given.get("like") if isinstance(given, dict) else None
        if like is not None and not (isinstance(like, str) and like in records):
            raise GoapError(f"the search of {goal:.60} is `like` one that has not come before it")
        seated = None if like is None else records[like]
        records[goal] = SearchRecord.from_data(
            given, RecordDefaults(goal, facts, plans.get(goal), seated)
        )
    return records
