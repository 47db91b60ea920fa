"""A PDDL task as it is written, with variables. Conditions are in negation normal form."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Final, NamedTuple, TypeAlias

from goap.errors import Place

Number: TypeAlias = int | Fraction
Row: TypeAlias = tuple[str, ...]
"""The objects that fill the arguments of an atom, or a list of variables."""

EQUALS: Final = "="
TOTAL_COST: Final = "total-cost"
TOTAL_TIME: Final = "total-time"
OPPOSITES: Final = {"<": ">=", "<=": ">", "=": "!=", ">=": "<", ">": "<="}
"""The negation of each comparison, for numbers that are defined."""


@dataclass(frozen=True, slots=True, eq=False)
class LiftedVariable:
    """A parameter or a quantified variable. Two that share a name are still different."""

    name: str
    types: tuple[str, ...]
    """The types allowed: the variable's object must have one of them."""


Variables: TypeAlias = tuple[LiftedVariable, ...]


@dataclass(frozen=True, slots=True)
class Atom:
    """A predicate or a function, applied to variables and objects."""

    name: str
    args: tuple[LiftedVariable | str, ...] = ()


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """A sum, difference, product or quotient of two or more operands, from left to right."""

    operator: str
    operands: tuple["Expression", ...]


Expression: TypeAlias = Number | Atom | Arithmetic


@dataclass(frozen=True, slots=True)
class Literal:
    """An atom or its negation. As an effect, it adds or deletes the atom."""

    atom: Atom
    positive: bool


@dataclass(frozen=True, slots=True)
class Comparison:
    """A comparison of two numbers. It is false if either is undefined."""

    operator: str
    left: Expression
    right: Expression


@dataclass(frozen=True, slots=True)
class Junction:
    """An `and` if `needs_all`, and otherwise an `or`."""

    needs_all: bool
    parts: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class Quantified:
    """A `forall` if `needs_all`, and otherwise an `exists`."""

    needs_all: bool
    variables: Variables
    body: "Condition"


Condition: TypeAlias = Literal | Comparison | Junction | Quantified
ALWAYS: Final = Junction(needs_all=True, parts=())


@dataclass(frozen=True, slots=True)
class NumericEffect:
    """An effect that adds `value` to a fluent if it is `additive`, and otherwise assigns it."""

    fluent: Atom
    value: Expression
    additive: bool


@dataclass(slots=True, eq=False)
class EffectGroup:
    """The effects that happen for each binding of `variables` under which `condition` holds."""

    variables: Variables = ()
    condition: Condition = ALWAYS
    literals: list[Literal] = field(default_factory=list)
    numeric: list[NumericEffect] = field(default_factory=list)

    @property
    def is_plain(self) -> bool:
        """Whether it is outside any `forall` and `when`."""
        return not self.variables and self.condition == ALWAYS


class ActionSchema(NamedTuple):
    """A PDDL action as it is written."""

    name: str
    parameters: Variables
    precondition: Condition
    effects: list[EffectGroup]
    place: Place | None


class Axiom(NamedTuple):
    """One `:derived` rule: its predicate holds for `parameters` if `body` does."""

    parameters: Variables
    body: Condition
    place: Place | None


class PlanMetric(NamedTuple):
    """The expression that a plan should minimize. For `:metric maximize`, it is negated."""

    expression: Expression
    place: Place | None


class TypeHierarchy:
    """The types and objects of a PDDL task. Queries are cached, so declare everything first."""

    def __init__(self) -> None:
        self.parents: dict[str, list[str]] = {"object": []}
        self.objects: dict[str, tuple[str, ...]] = {}
        """The types of each object."""
        self._subtypes: dict[tuple[str, ...], set[str]] = {}
        self._members: dict[tuple[str, ...], set[str]] = {}

    def subtypes(self, types: tuple[str, ...]) -> set[str]:
        """Return `types` and all their subtypes."""
        if types not in self._subtypes:
            found = set(self.parents if "object" in types else types)
            while more := {t for t, up in self.parents.items() if found & {*up}} - found:
                found |= more
            self._subtypes[types] = found
        return self._subtypes[types]

    def members(self, types: tuple[str, ...]) -> set[str]:
        """Return the objects that have one of `types`."""
        if types not in self._members:
            wanted, objects = self.subtypes(types), self.objects.items()
            self._members[types] = {name for name, own in objects if not wanted.isdisjoint(own)}
        return self._members[types]


@dataclass
class LiftedTask:
    """A PDDL domain and problem as they are written, before objects replace the variables."""

    name: str = ""
    types: TypeHierarchy = field(default_factory=TypeHierarchy)
    schemas: dict[str, ActionSchema] = field(default_factory=dict)
    axioms: dict[str, list[Axiom]] = field(default_factory=dict)
    """The rules of each derived predicate. A predicate comes after those that it reads."""
    initial: dict[str, set[Row]] = field(default_factory=dict)
    """For every predicate, the atoms that are true at first."""
    values: dict[str, dict[Row, Number]] = field(default_factory=dict)
    """For every function, the fluents that are defined at first."""
    function_places: dict[str, Place | None] = field(default_factory=dict)
    goal: Condition = ALWAYS
    goal_place: Place | None = None
    metric: PlanMetric | None = None

    @property
    def effect_groups(self) -> list[EffectGroup]:
        return [group for schema in self.schemas.values() for group in schema.effects]

    @property
    def numeric_effects(self) -> list[NumericEffect]:
        return [effect for group in self.effect_groups for effect in group.numeric]

    @property
    def conditions(self) -> list[Condition]:
        """Every condition in the task."""
        return [
            self.goal,
            *(schema.precondition for schema in self.schemas.values()),
            *(group.condition for group in self.effect_groups),
            *(axiom.body for axioms in self.axioms.values() for axiom in axioms),
        ]

    @cached_property
    def changing_predicates(self) -> set[str]:
        """The predicates that an effect changes, and the derived ones. The rest are static."""
        literals = (literal for group in self.effect_groups for literal in group.literals)
        return {literal.atom.name for literal in literals}.union(self.axioms)

    @cached_property
    def changing_functions(self) -> set[str]:
        """The functions that an effect changes. The rest are static."""
        return {effect.fluent.name for effect in self.numeric_effects}


def simplest(number: Number) -> Number:
    """Return a whole number as an int, which is much faster than a fraction."""
    return number.numerator if number.denominator == 1 else number


def conjuncts(condition: Condition) -> Iterator[Condition]:
    """Yield the parts of a condition, split at each `and`."""
    if isinstance(condition, Junction) and condition.needs_all:
        for part in condition.parts:
            yield from conjuncts(part)
    else:
        yield condition


def walk(node: Condition | Expression) -> Iterator[Condition | Expression]:
    """Yield a node and everything in it. A literal is not opened, so each `Atom` is a fluent."""
    yield node
    match node:
        case Junction(parts=parts) | Arithmetic(operands=parts):
            for part in parts:
                yield from walk(part)
        case Comparison(_, left, right):
            yield from walk(left)
            yield from walk(right)
        case Quantified(body=body):
            yield from walk(body)


def fluents_in(node: Condition | Expression) -> list[Atom]:
    """Return the numeric fluents that a condition or an expression reads."""
    return [part for part in walk(node) if isinstance(part, Atom)]


def free_variables(node: Condition | Expression) -> Variables:
    """Return the variables in a node that none of its quantifiers binds."""
    parts = list(walk(node))
    bound = {v for part in parts if isinstance(part, Quantified) for v in part.variables}
    atoms = (part.atom if isinstance(part, Literal) else part for part in parts)
    args = (arg for atom in atoms if isinstance(atom, Atom) for arg in atom.args)
    return tuple(
        {arg: None for arg in args if isinstance(arg, LiftedVariable) and arg not in bound}
    )


def ground_name(name: str, row: Row) -> str:
    """Return the name of a ground atom, fluent or action, such as `at(ball, hall)`."""
    return f"{name}({', '.join(row)})" if row else name
