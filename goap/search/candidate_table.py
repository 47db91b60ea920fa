"""The candidates of one decision as a table for the kernels, with a row for each target."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Final

from goap.compiler.actions import DomainAnalysis
from goap.compiler.hidden import PENALTY, Count, KindTest, OfferTest, Statistic, blank
from goap.expr.evaluate import Evaluator, compile_term, false_if_undefined
from goap.expr.terms import Leaf, TargetRead, leaves
from goap.expr.values import MICRO, Kind, Type, UndefinedError, Value
from goap.model.candidates import CandidateSet, are_plain, typed_attribute
from goap.model.declarations import Action
from goap.model.targets import Point, Target

AGENT: Final = -1
"""In place of a row: the agent's position at the start of the search."""
_NO_TARGET: Final = Target("")
"""Fills the row of a name that the domain mentions, if no such target is known."""


class CandidateTable:
    """A table of one decision's targets. A row's number also encodes the target's name in a state.

    The names that the domain mentions come first, so their codes are fixed when it is compiled.
    Columns are made when a search first reads them, and are shared by the decision's searches.
    """

    def __init__(self, analysis: DomainAnalysis, candidates: CandidateSet) -> None:
        self.candidates = replace(candidates)
        """A copy: the original's cache holds this table, and a cycle would be freed late."""
        self._actions = analysis.domain.actions
        known = dict.fromkeys(analysis.names, _NO_TARGET)
        known.update(candidates.known)
        self._aliases: dict[tuple[str, str], str] = {}
        """The name of a row for each (kind, name), if several kinds use that name."""
        if not refers_by_name(analysis) and len(known) < sum(map(len, candidates.targets.values())):
            known = self._separate_kinds()
        self.targets = list(known.values())
        self.names = list(known)
        """The rows' names, then the words that attributes hold."""
        self.codes = dict(zip(known, range(len(known)), strict=True))
        self.points = [target.position for target in self.targets]
        self._columns: dict[tuple[str, Type], list[Value]] = {}
        self._summaries: dict[Count | Statistic, Value] = {}
        self._rows: dict[int, list[int]] = {}
        for read in analysis.word_attributes:
            for word in dict.fromkeys(self.column(read)):
                if isinstance(word, str) and word not in self.codes:
                    self.codes[word] = len(self.names)
                    self.names.append(word)

    @staticmethod
    def of(analysis: DomainAnalysis, candidates: CandidateSet) -> "CandidateTable":
        table: CandidateTable = candidates.cache.get_or_create(
            analysis, lambda: CandidateTable(analysis, candidates)
        )
        return table

    def name_of(self, target: Target, kinds: Sequence[str]) -> str:
        """Return the name of a target's row. `kinds` are those that it may be of."""
        aliases = (self._aliases.get((kind, target.name)) for kind in kinds)
        return next(filter(None, aliases), target.name)

    def offered(self, action: Action) -> list[int]:
        """Return the rows of an action's candidates, best first."""
        if action.candidate is not None:
            return [self.codes[name] for name in [action.candidate.name] if name in self.codes]
        offered, codes = self.candidates.actions.get(action.name, ()), self.codes
        if self._aliases:
            return [codes[self.name_of(target, action.target)] for target in offered]
        if id(offered) not in self._rows:
            self._rows[id(offered)] = [codes[target.name] for target in offered]
        return self._rows[id(offered)]

    def column(self, read: TargetRead) -> list[Value]:
        """Return each row's value of an attribute; None if it has none of the type that is read."""
        key = read.attribute, read.type
        if key not in self._columns:
            self._columns[key] = self._make_column(read)
        return self._columns[key]

    def raw_column(self, read: TargetRead) -> list[Any]:
        """Return each row's value of an attribute, with strings replaced by their integer codes."""
        column = self.column(read)
        if read.type.kind not in (Kind.TARGET, Kind.ENUM):
            return column
        codes = {word: at for at, word in enumerate(read.type.values)} or self.codes
        return [None if word is None else codes[str(word)] for word in column]

    def value(self, name: Value, read: TargetRead) -> Value:
        """Return an attribute of the target with this name, or None."""
        row = (
            self.codes.get(name, len(self.targets)) if isinstance(name, str) else len(self.targets)
        )
        return self.column(read)[row] if row < len(self.targets) else None

    def point(self, row: int) -> Point:
        """Return the position of a row that has one, or of `AGENT`."""
        return self.candidates.position if row == AGENT else self.points[row] or ()

    def distance(self, start: int, end: int) -> float:
        """Return the game's distance between two rows. Raises `UndefinedError` if it has none."""
        return self.candidates.distance(self.point(start), self.point(end))

    def summary(self, source: Count | Statistic) -> Value:
        """Return a count of candidates, or an attribute's least, greatest or typical value."""
        if source not in self._summaries:
            value = self._count(source) if isinstance(source, Count) else self._statistic(source)
            self._summaries[source] = value
        return self._summaries[source]

    def _separate_kinds(self) -> dict[str, Target]:
        """Give each kind rows of its own, for a game whose ids are unique only within a kind."""
        rows = {}
        for kind, some in self.candidates.targets.items():
            for name, target in some.items():
                self._aliases[kind, name] = alias = f"{kind}\0{name}"
                rows[alias] = target
        return rows

    def _make_column(self, read: TargetRead) -> list[Value]:
        if read.attribute == PENALTY.attribute:
            return [self.candidates.penalties.get(target.name, 0.0) for target in self.targets]
        if isinstance(read, KindTest):
            rows = set(self._rows_of(read.kinds))
            return [int(row in rows) for row in range(len(self.targets))]
        if isinstance(read, OfferTest):
            rows = set(self.offered(self._actions[read.action]))
            return list(map(rows.__contains__, range(len(self.targets))))
        name = read.attribute
        values = [target.attributes.get(name) for target in self.targets]
        if are_plain(values, read.type):
            return values
        return [typed_attribute(value, read.type) for value in values]

    def _rows_of(self, kinds: Sequence[str]) -> list[int]:
        rows: list[int] = []
        for kind in kinds:
            names: Iterable[str] = self.candidates.targets.get(kind, ())
            if self._aliases:
                names = [self._aliases[kind, name] for name in names]
            rows += map(self.codes.__getitem__, names)
        return rows

    def _count(self, source: Count) -> int:
        reads = [
            leaf for leaf in dict.fromkeys(leaves(source.condition)) if isinstance(leaf, TargetRead)
        ]
        holds = false_if_undefined(
            compile_term(source.condition, lambda leaf: _picker(reads, leaf))
        )
        rows = self.offered(self._actions[source.action])
        columns = [map(self.column(read).__getitem__, rows) for read in reads]
        if len(reads) == 1:  # In half the time of the general case.
            return sum(n for value, n in Counter(columns[0]).items() if holds((value,)))
        return sum(n for values, n in Counter(zip(*columns, strict=True)).items() if holds(values))

    def _statistic(self, source: Statistic) -> Value:
        type_, column = source.read.type, self.column(source.read)
        if source.kinds and len(self.candidates.targets) > len(source.kinds):
            column = [column[row] for row in self._rows_of(source.kinds)]
        values: list[Any] = [value for value in column if value is not None]
        if not values or not type_.numeric:
            return values[0] if values else blank(type_)
        scale = MICRO if type_.kind is Kind.FLOAT else 1
        if source.which == "typical":
            nonzero = len(values) - values.count(0)
            raw = round(math.fsum(values) / max(nonzero, 1) * scale)
            raw = min(max(raw, round(min(values) * scale)), round(max(values) * scale))
        elif source.which == "least":
            raw = math.floor(min(values) * scale)
        else:
            raw = math.ceil(max(values) * scale)
        return raw / scale if type_.kind is Kind.FLOAT else raw


def _picker(reads: Sequence[Leaf], leaf: Leaf) -> Evaluator[tuple[Value, ...]]:
    """Return a function that takes the value of `leaf` from a tuple of the values of `reads`."""
    at = reads.index(leaf)

    def pick(values: tuple[Value, ...]) -> Value:
        if values[at] is None:
            raise UndefinedError("the target has no such attribute")
        return values[at]

    return pick


def refers_by_name(analysis: DomainAnalysis) -> bool:
    """Return True if a state or an expression of the domain can name a target."""
    facts, lifted = analysis.domain.facts.values(), analysis.lifted
    has_pointer = any(fact.type.kind is Kind.TARGET for fact in facts)
    return bool(has_pointer or analysis.names or lifted.location or lifted.changes)
