"""Searches that have been done, kept for whoever has the same problem next."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import TypeAlias
from weakref import ref

from goap.search.planner import Planner
from goap.search.record import SearchRecord

CacheKey: TypeAlias = tuple["ref[Planner]", Hashable, Hashable, bool]
"""A planner, held weakly, and what matters to it of the state that it starts from."""


class PlanCache:
    """Once it is full, the record that has gone unused for longest makes room."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._records: OrderedDict[CacheKey, SearchRecord] = OrderedDict()
        self._planners: set[ref[Planner]] = set()

    def find(self, problem: CacheKey) -> SearchRecord | None:
        record = self._records.get(problem)
        if record is not None:
            self._records.move_to_end(problem)
        return record

    def add(self, problem: CacheKey, record: SearchRecord) -> None:
        if problem[0] not in self._planners:
            self._drop_orphans()
            self._planners.add(problem[0])
        self._records[problem] = record
        if len(self._records) > self._capacity:
            self._records.popitem(last=False)

    def _drop_orphans(self) -> None:
        """Drop the records of planners that are gone, as those of a removed agent's goals are."""
        if gone := {planner for planner in self._planners if planner() is None}:
            self._planners -= gone
            for problem in [problem for problem in self._records if problem[0] in gone]:
                del self._records[problem]
