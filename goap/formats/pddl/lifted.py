"""A PDDL domain and problem as they are written, before grounding."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from goap.model.errors import Place

Atom: TypeAlias = tuple[str, ...]
"""A predicate or a function, then its arguments; those that start with `?` are variables."""


class Literal(NamedTuple):
    atom: Atom
    positive: bool


@dataclass(frozen=True, slots=True)
class Schema:
    name: str
    parameters: dict[str, list[str]]
    """The types that each variable may have."""
    conditions: list[Literal]
    effects: list[Literal]
    costs: list[float | Atom]
    place: Place | None


@dataclass(slots=True)
class Problem:
    name: str = ""
    supertypes: dict[str, list[str]] = field(default_factory=lambda: {"object": []})
    objects: dict[str, list[str]] = field(default_factory=dict)
    schemas: dict[str, Schema] = field(default_factory=dict)
    initial: dict[Atom, None] = field(default_factory=dict)
    values: dict[Atom, float] = field(default_factory=dict)
    goal: list[Literal] | None = None
    has_metric: bool = False
    """Without one, every action costs 1."""

    def holds_at_first(self, atom: Atom) -> bool:
        return atom[1] == atom[2] if atom[0] == "=" else atom in self.initial

    def objects_of(self, types: list[str]) -> dict[str, None]:
        wanted = set(types)
        while more := {t for t, above in self.supertypes.items() if wanted & {*above}} - wanted:
            wanted |= more
        return {n: None for n, own in self.objects.items() if "object" in wanted or wanted & {*own}}
