"""How a brain's facts are laid out on its agents' blackboards. Sets of facts are bit masks."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Final

from goap.agent.bindings import Binding
from goap.model.evaluation import or_false
from goap.model.facts import FactSpec
from goap.model.state import Frame, Schema
from goap.model.terms import Lookup, Ref, Term, leaves, reads
from goap.model.values import MAX_INT, Kind, UndefinedError, Value, plain

_INT: Final = Kind.INT


@dataclass(frozen=True, slots=True)
class Column:
    fact: FactSpec
    index: int
    bit: int
    binding: Binding | None
    fed: bool
    """A sensor, a memory or a read-only binding gives its value, so effects only hope for one."""

    def reading(self, given: object) -> Value:
        """The view of a value from the game. For an int fact, a fraction is rounded."""
        fact = self.fact
        if fact.type.kind is _INT and type(given) is not int:
            given = plain(given)
            if isinstance(given, float) and not math.isnan(given):
                given = round(given if math.isfinite(given) else min(max(given, -MAX_INT), MAX_INT))
        return fact.sense(given, strict=True)


@dataclass(frozen=True, slots=True)
class Belief:
    column: Column
    inputs: int
    holds: Callable[[Frame], bool]


class Columns(dict[str, Column]):
    def __init__(self, schema: Schema, bindings: Mapping[str, Binding], fed: set[str]) -> None:
        for index, fact in enumerate(schema.facts):
            binding = bindings.get(fact.name)
            is_fed = fact.name in fed or (binding is not None and binding.write is None)
            self[fact.name] = Column(fact, index, 1 << index, binding, is_fed)
        self.schema = schema
        self.beliefs = [
            Belief(self[name], self.mask([term]), or_false(schema.evaluator(term)))
            for name, term in schema.beliefs.items()
        ]
        self.belief_inputs = self.mask(schema.beliefs.values())
        paths = {name: binding.path for name, binding in bindings.items() if binding.path}
        others = {name: binding.read for name, binding in bindings.items() if not binding.path}
        self.bound = [self[name] for name in (*paths, *others)]
        self.read = _reader(list(paths.values()), list(others.values()))
        """Gives the game's value for each of `bound`."""

    def of(self, mask: int) -> list[tuple[str, int]]:
        """The name and the index of each fact in `mask`."""
        facts, found = self.schema.facts, []
        while mask:
            index = (mask & -mask).bit_length() - 1
            found.append((facts[index].name, index))
            mask &= mask - 1
        return found

    def mask(self, terms: Iterable[Term]) -> int:
        return sum(self[name].bit for name in reads(*terms))


class Conditions:
    """Conditions made ready to be checked every tick."""

    __slots__ = ("_tests", "inputs", "volatile")

    def __init__(self, terms: tuple[Term, ...], columns: Columns) -> None:
        self._tests = [(term, columns.schema.compiled(term)) for term in terms]
        self.inputs = columns.mask(terms)
        self.volatile = any(
            bool(leaf.ends or leaf.attribute) if isinstance(leaf, Lookup) else type(leaf) is not Ref
            for term in terms
            for leaf in leaves(term)
        )
        """They can change though none of `inputs` does."""

    def unmet(self, frame: Frame) -> Term | None:
        """The first that does not hold; an undefined one does not."""
        for term, holds in self._tests:
            try:
                if not holds(frame):
                    return term
            except UndefinedError:
                return term
        return None


def _reader(
    paths: list[str], functions: list[Callable[[Any], object]]
) -> Callable[[Any], tuple[object, ...]]:
    """One `attrgetter` reads all the attributes several times faster than one for each."""
    if len(paths) < 2:
        each: list[Callable[[Any], object]] = [*map(attrgetter, paths), *functions]
        return lambda owner: tuple([read(owner) for read in each])
    attributes: Callable[[Any], tuple[object, ...]] = attrgetter(*paths)
    if not functions:
        return attributes
    return lambda owner: attributes(owner) + tuple([read(owner) for read in functions])
