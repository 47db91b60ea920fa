"""Chooses the candidates that a search tries, and numbers the sets of changes to attributes."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from goap.compiler.target_use import TargetUse
from goap.expr.evaluate import false_if_undefined
from goap.expr.values import MAX_FLOAT, MICRO, UndefinedError
from goap.model.targets import distance
from goap.search.kernel import BATCH_GROWTH, DEAD_END, FIRST_BATCH
from goap.search.search_data import Raw

if TYPE_CHECKING:
    from goap.search.reference.packed import PackedReader


class PythonChangeSets:
    """The reference kernel's `ChangeSets`."""

    def __init__(self) -> None:
        self._sets: list[dict[int, Raw]] = [{}]
        self._numbers: dict[frozenset[tuple[int, Raw, type]], int] = {frozenset(): 0}

    def look_up(self, number: int, row: int, is_float: bool, /) -> Raw | None:
        return self._sets[number].get(row)

    def find(self, changes: dict[int, Raw], is_float: bool, /) -> int | None:
        return self._numbers.get(_key(changes))

    def with_value(self, number: int, row: int, value: Raw | None) -> int:
        """Return the number of the set in which a row has `value`, or with None is unchanged."""
        changes = {other: old for other, old in self._sets[number].items() if other != row}
        if value is not None:
            changes[row] = value
        found = self._numbers.setdefault(_key(changes), len(self._sets))
        if found == len(self._sets):
            self._sets.append(changes)
        return found


class Batch(NamedTuple):
    """The candidates that one expansion tries for one operator."""

    variants: list[int]
    next_key: int | None = None
    """The least cost of a step on a candidate that is left for a later batch; None if none is."""


class _Offers(NamedTuple):
    """One operator's candidates that passed its filter."""

    variants: dict[int, int]
    """By row. Those that also passed the scan filter come first."""
    scanned: list[int]
    """The rows that passed the scan filter."""
    fixed_costs: dict[int, float]
    selects: Callable[[int], bool]
    origin: Callable[[int], int]


class CandidateIndex:
    """Each operator's candidates in one search, and the order in which a state tries them.

    An operator applied to a candidate is a *variant*. Variants are numbered after the operators.
    """

    def __init__(self, reader: "PackedReader") -> None:
        self._reader, self._task = reader, reader.task
        task, data = reader.task, reader.data
        self._root = task.layout.pack(data.row, data.start_row, data.names)
        self.rows: list[int] = []
        """The row of each variant, in order."""
        self._operators = [index for index in task.enabled if index in task.uses]
        self._firsts: list[int] = []
        self._offers = {index: self._bind(task.uses[index]) for index in self._operators}
        self._detours: dict[tuple[int, int], int] = {}
        self._agent = reader.locator(task.travel.origin) if task.uses else int

    def split(self, variant: int) -> tuple[int, int | None]:
        """Return the operator and the row of a variant. An operator's own number has no row."""
        at = variant - len(self._task.operators)
        if at < 0:
            return variant, None
        return self._operators[bisect_right(self._firsts, at) - 1], self.rows[at]

    def variants(self, operator: int) -> dict[int, int]:
        """Return, by row, the variants of an operator that passed its filter."""
        return self._offers[operator].variants if operator in self._offers else {}

    def batch(self, operator: int, state: int, level: int) -> Batch:
        """Return one batch of candidates, by their keys. Each level has more than the one before.

        The first batch also has the candidates that a constant or a fact names.
        """
        use, offers = self._task.uses[operator], self._offers[operator]
        if use.pin is not None:
            variant = offers.variants.get(self._task.layout.code(state, use.pin) - 1)
            return Batch([] if variant is None else [variant])
        end = FIRST_BATCH * BATCH_GROWTH**level
        ranked = list(zip(range(end + 1), self._by_key(use, offers, state), strict=False))
        rows = [row for _, (_, row) in ranked[end // BATCH_GROWTH if level else 0 : end]]
        named = (row for row in self._named_rows(state) if row in offers.variants and not level)
        variants = [offers.variants[row] for row in dict.fromkeys((*rows, *named))]
        return Batch(variants, ranked[end][1][0] if len(ranked) > end else None)

    def detour(self, operator: int, state: int) -> int:
        """Return the least that using an operator adds to its `least_cost`, with the travel there.

        It is `DEAD_END` if the operator has no candidate, and 0 for any other rule.
        """
        if operator not in self._offers:
            return 0
        key = operator, self._agent(state)
        if key not in self._detours:
            is_measured = self._reader.table.candidates.distances is not None
            travels = self._task.uses[operator].is_site and not is_measured
            rate, costs = (
                self._task.travel.rate if travels else 0.0,
                self._offers[operator].fixed_costs,
            )
            least = min((self._key(costs[row], rate, key[1], row) for row in costs), default=None)
            own = self._task.actions[operator].least_cost
            self._detours[key] = DEAD_END if least is None else max(least - own, 0)
        return self._detours[key]

    def first_detours(self) -> dict[int, int]:
        """Return the `detour` of each operator with a target, from the start state."""
        return {operator: self.detour(operator, self._root) for operator in self._operators}

    def _bind(self, use: TargetUse) -> _Offers:
        reader, root = self._reader, self._root
        passes, is_scanned = (
            false_if_undefined(reader.value(t)) for t in (use.filter, use.scan_filter)
        )
        fixed_cost, fixed_costs = reader.value(use.fixed_cost), {}
        groups: dict[bool, list[int]] = {True: [], False: []}
        for row in reader.table.offered(use.action):
            reader.target = row
            try:
                if row not in fixed_costs and passes(root):
                    fixed_costs[row] = float(fixed_cost(root))
                    groups[is_scanned(root)].append(row)
            except UndefinedError:
                continue
        self._firsts.append(len(self.rows))
        first = len(self._task.operators) + len(self.rows)
        self.rows += (rows := groups[True] + groups[False])
        variants = {row: variant for variant, row in enumerate(rows, first)}
        selects = false_if_undefined(reader.value(use.selection))
        return _Offers(variants, groups[True], fixed_costs, selects, reader.locator(use.origin))

    def _by_key(self, use: TargetUse, offers: _Offers, state: int) -> Iterator[tuple[int, int]]:
        """Yield (key, row) for each candidate that the state selects. Ties keep their order."""
        origin = offers.origin(state)
        keys = {
            row: self._key(offers.fixed_costs[row], use.rate, origin, row) for row in offers.scanned
        }
        for row in sorted(keys, key=keys.__getitem__):
            self._reader.target = row
            if offers.selects(state):
                yield keys[row], row

    def _key(self, fixed_cost: float, rate: float, origin: int, row: int) -> int:
        table = self._reader.table
        length = (
            distance(table.point(origin), table.point(row)) if rate and table.points[row] else 0.0
        )
        return int(min(max(fixed_cost + rate * length, -MAX_FLOAT), MAX_FLOAT) * MICRO)

    def _named_rows(self, state: int) -> Iterator[int]:
        yield from range(len(self._task.analysis.names))
        for variable in self._task.pointers:
            yield self._task.layout.code(state, variable) - 1


def _key(changes: dict[int, Raw]) -> frozenset[tuple[int, Raw, type]]:
    return frozenset((row, value, type(value)) for row, value in changes.items())
