"""A cache of finished searches, shared by the agents of a crowd."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import TypeAlias
from weakref import ref

from goap.search.planner import Planner
from goap.search.record import SearchRecord

CacheKey: TypeAlias = tuple["ref[Planner]", Hashable, Hashable, bool]
"""A planner, held weakly, and the parts of the start state that matter to it."""


class PlanCache:
    """The records of finished searches. When it is full, the least recently used is dropped."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._records: OrderedDict[CacheKey, SearchRecord] = OrderedDict()
        self._planners: set[ref[Planner]] = set()

    def find(self, key: CacheKey) -> SearchRecord | None:
        record = self._records.get(key)
        if record is not None:
            self._records.move_to_end(key)
        return record

    def add(self, key: CacheKey, record: SearchRecord) -> None:
        if key[0] not in self._planners:
            self._drop_orphans()
            self._planners.add(key[0])
        self._records[key] = record
        if len(self._records) > self._capacity:
            self._records.popitem(last=False)

    def _drop_orphans(self) -> None:
        """Drop the records whose planner has been freed, as happens after an agent is removed."""
        if gone := {planner for planner in self._planners if planner() is None}:
            self._planners -= gone
            for key in [key for key in self._records if key[0] in gone]:
                del self._records[key]
