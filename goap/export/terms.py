"""The tables of terms, types and attributes that the rest of an export refers to by number."""

from collections.abc import Hashable, Iterable
from typing import Any, Generic, TypeAlias, TypeVar

from goap.compiler.actions import DomainAnalysis
from goap.compiler.hidden import PENALTY, AttributeWrite, KindTest, OfferTest, TravelDistance
from goap.compiler.variables import Variable
from goap.expr.printer import to_source
from goap.expr.terms import Callback, Const, Op, Ref, TargetRead, Term, reads
from goap.expr.values import Type
from goap.model.targets import target_parameters

Entry: TypeAlias = dict[str, Any]
"""One object of the exported JSON."""

T = TypeVar("T")


class Table(Generic[T]):
    """A list of distinct entries, numbered in the order in which they were added."""

    def __init__(self) -> None:
        self.entries: list[T] = []
        self._numbers: dict[Hashable, int] = {}

    def add(self, entry: T) -> int:
        """Return the number of an entry, and add it if it is new."""
        number = self._numbers.setdefault(repr(entry), len(self.entries))  # 1 is not 1.0 or True.
        if number == len(self.entries):
            self.entries.append(entry)
        return number


class TermTables:
    """Numbers the terms of one export, and all that they name. A term follows its arguments."""

    def __init__(self, analysis: DomainAnalysis) -> None:
        domain = analysis.domain
        self.facts = number_names(analysis.facts)
        """The declared facts, then the hidden ones."""
        self.actions, self.goals = number_names(domain.actions), number_names(domain.goals)
        self.kinds = number_names([*domain.targets, *(p.kind for p in target_parameters(domain))])
        self.terms: Table[Entry] = Table()
        self.types: Table[Entry] = Table()
        self.columns: Table[Entry] = Table()
        """The attributes that are read, each with the type in which it is read."""
        self._callables = number_names(domain.callables)
        self._changes = analysis.lifted.changes

    def term(self, term: Term | None) -> int | None:
        """Return the number of a term, or None for None."""
        if term is None:
            return None
        return self.terms.add({**self._describe(term), "type": self.type(term.type)})

    def expression(self, term: Term) -> Entry:
        """Describe one of the domain's own expressions, with its text and the facts it reads."""
        facts = [self.facts[name] for name in reads(term)]
        return {"term": self.term(term), "source": to_source(term), "reads": facts}

    def type(self, type_: Type) -> int:
        entry = {"kind": type_.kind.value, "values": type_.values, "optional": type_.optional}
        return self.types.add(entry)

    def column(self, read: TargetRead) -> int:
        """Return the number of the column of the candidate table that `read` reads."""
        entry: Entry = {"attribute": read.attribute, "type": self.type(read.type)}
        if isinstance(read, KindTest):
            entry["kinds"] = [self.kinds[kind] for kind in read.kinds]
        elif isinstance(read, OfferTest):
            entry["action"] = self.actions[read.action]
        elif read.attribute == PENALTY.attribute:
            entry["penalty"] = True
        elif read.attribute in self._changes:
            entry["changes"] = self.facts[self._changes[read.attribute].name]
        return self.columns.add(entry)

    def _describe(self, term: Term) -> Entry:
        match term:
            case Const(value):
                return {"op": "constant", "value": value}
            case Ref(name, at_start):
                return {"op": "start" if at_start else "fact", "index": self.facts[name]}
            case Op(operator, args):
                return {"op": operator, "args": list(map(self.term, args))}
            case TargetRead():
                return {**self._describe_read(term), "args": list(map(self.term, term.ends))}
            case Callback(name):
                target = [self.term(term.target)] if isinstance(term.target, Term) else []
                return {"op": "call", "index": self._callables[name], "args": target}
        raise TypeError(f"{term} has not been checked")

    def _describe_read(self, read: TargetRead) -> Entry:
        if isinstance(read, AttributeWrite):
            return {"op": "write"}
        if isinstance(read, TravelDistance):
            return {"op": "travel"}
        if read.attribute:
            return {"op": "attribute", "index": self.column(read)}
        return {"op": "distance" if read.ends else "target"}


def number_names(names: Iterable[str]) -> dict[str, int]:
    """Number the distinct names in order."""
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def variable_number(variable: Variable) -> int:
    """Return the number of a variable. Each fact has two: its value now, and at the start."""
    return 2 * variable.index + variable.at_start
