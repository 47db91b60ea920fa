"""Searches that have been done, kept for whoever has the same problem next."""

from collections import OrderedDict
from collections.abc import Hashable

from goap.search.record import SearchRecord


class PlanCache:
    """Once it is full, the record that has gone unused for longest makes room."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._records: OrderedDict[Hashable, SearchRecord] = OrderedDict()

    def find(self, problem: Hashable) -> SearchRecord | None:
        record = self._records.get(problem)
        if record is not None:
            self._records.move_to_end(problem)
        return record

    def keep(self, problem: Hashable, record: SearchRecord) -> None:
        self._records[problem] = record
        if len(self._records) > self._capacity:
            self._records.popitem(last=False)
