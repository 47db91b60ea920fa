"""Hidden facts: those that the compiler adds to a domain, and the terms that are built with them.

A search treats a hidden fact like any other. Its value at the start comes from its `Source`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Final, Literal, TypeAlias

from goap.expr.terms import (
    Callback,
    Const,
    Leaf,
    Op,
    Ref,
    TargetRead,
    Term,
    constant,
    leaves,
    substitute,
)
from goap.expr.values import BOOL, FLOAT, INT, NONE, TARGET, Kind, Type, Value
from goap.model.facts import FactSpec

THE_TARGET: Final = TargetRead("target", (), type=TARGET)
NO_TARGET: Final = Const(None, type=NONE)
PENALTY: Final = TargetRead("target", (), attribute="#penalty", type=FLOAT)
"""The extra cost of a target that other agents have reserved, as if it were an attribute."""


@dataclass(frozen=True, slots=True)
class KindTest(TargetRead):
    """A term that is 1 if a target is of one of these kinds, and otherwise 0."""

    kinds: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class OfferTest(TargetRead):
    """A term that is true if a target is among the candidates of an action."""

    action: str = ""


@dataclass(frozen=True, slots=True)
class TravelDistance(TargetRead):
    """A term for the distance that the agent travels to the target of an action with `go`."""


@dataclass(frozen=True, slots=True)
class AttributeWrite(TargetRead):
    """A term for an attribute's set of (target, value) changes, after one more: to `ends[1]`.

    `ends[0]` is the attribute as it is read. A kernel numbers each distinct set that it meets.
    """


@dataclass(frozen=True, slots=True)
class GoalTarget:
    """Marks a hidden fact that holds the target of the goal being planned for."""


@dataclass(frozen=True, slots=True)
class Held:
    """Marks a hidden fact that says if plans may not undo a goal, or names that goal's target."""

    goal: str


@dataclass(frozen=True, slots=True)
class Count:
    """Marks a hidden fact that counts an action's candidates whose attributes meet a condition."""

    condition: Term
    action: str


@dataclass(frozen=True, slots=True)
class Mirror:
    """Marks a hidden fact that copies `fact.attribute`, or with no `read`, `fact is not none`."""

    fact: Ref
    read: TargetRead | None


@dataclass(frozen=True, slots=True)
class Statistic:
    """Marks a hidden fact that holds an attribute's least, greatest or typical value."""

    which: Literal["least", "most", "typical"]
    read: TargetRead
    kinds: tuple[str, ...]


Source: TypeAlias = GoalTarget | Held | Count | Mirror | Statistic | None
"""Where a hidden fact's value at the start of a search comes from. None: its initial value."""


class HiddenFacts:
    """A table of a domain's declared facts, followed by those that the compiler adds (hidden)."""

    def __init__(self, declared: Mapping[str, FactSpec]) -> None:
        self.facts = dict(declared)
        self.sources: dict[str, Source] = {}
        self._refs: dict[tuple[str, Type, Source], Ref] = {}

    def add(self, name: str, type_: Type, source: Source = None, most: int | None = None) -> Ref:
        """Add a hidden fact if it is new, and return a term for it. `most` limits it to 0..most."""
        key = name, type_, source
        if key not in self._refs:
            while name in self.facts:
                name += "'"
            fact = FactSpec(name, type_, blank(type_))
            if type_.numeric:
                high = fact.limit if most is None else most
                fact = replace(fact, min=-high if most is None else 0, max=high)
            self.facts[name], self.sources[name], self._refs[key] = fact, source, fact.ref
        return self._refs[key]


def blank(type_: Type) -> Value:
    """Return a type's default for a hidden fact: false, 0, an enum's first value, or None."""
    blanks: dict[Kind, Value] = {Kind.BOOL: False, Kind.INT: 0, Kind.FLOAT: 0.0}
    return type_.values[0] if type_.values else blanks.get(type_.kind)


def kind_test(kinds: tuple[str, ...]) -> KindTest:
    return KindTest("target", (), attribute=f"is {' or '.join(kinds)}", kinds=kinds, type=INT)


def offer_test(action: str) -> OfferTest:
    return OfferTest("target", (), attribute=f"is offered to {action}", action=action, type=BOOL)


def is_the_target(term: Term) -> bool:
    """Return True if `term` is `target` itself."""
    return type(term) is TargetRead and not term.attribute and not term.ends


def is_own_attribute(term: Term) -> bool:
    """Return True if `term` is `target.x`."""
    return isinstance(term, TargetRead) and bool(term.attribute) and not term.ends


def is_distance(term: Term) -> bool:
    """Return True if `term` is `distance(a, b)`, a `distance` attribute, or travel."""
    if not isinstance(term, TargetRead) or is_the_target(term):
        return False
    return term.attribute in ("", "distance")


def is_callable(term: Term) -> bool:
    """Return True if `term` calls a user's callable."""
    return isinstance(term, Callback) and not isinstance(term, TargetRead)


def all_leaves(term: Term) -> Iterator[Leaf]:
    """Yield the leaves of a term, and also those inside a distance or an `F.x`."""
    for leaf in leaves(term):
        yield leaf
        for end in leaf.ends if isinstance(leaf, TargetRead) else ():
            yield from all_leaves(end)


def reads_the_target(term: Term) -> bool:
    """Return True if `term` reads the action's or the goal's own target, not counting callables."""
    return any(isinstance(leaf, TargetRead) and not leaf.ends for leaf in all_leaves(term))


def rewrite(term: Term, replacement: Callable[[Leaf], Term]) -> Term:
    """Replace each leaf of a term. The leaves inside a distance or an `F.x` are replaced first."""

    def replace_leaf(leaf: Leaf) -> Term:
        if isinstance(leaf, TargetRead) and leaf.ends:
            leaf = replace(leaf, ends=tuple(rewrite(end, replacement) for end in leaf.ends))
        return replacement(leaf)

    return substitute(term, replace_leaf)


def bind_target(term: Term, name: Term) -> Term:
    """Return `term` with `target` replaced by `name`, also in `target.x` and in callables."""

    def bind(leaf: Leaf) -> Term:
        if is_the_target(leaf):
            return name
        if isinstance(leaf, TargetRead):
            return read_through(leaf, name) if is_own_attribute(leaf) else leaf
        return replace(leaf, target=name) if isinstance(leaf, Callback) else leaf

    return rewrite(term, bind)


def read_through(read: TargetRead, name: Term) -> TargetRead:
    """Return a term that reads the same attribute as `read`, of the target that `name` gives."""
    return replace(read, name="target", reads=(), ends=() if is_the_target(name) else (name,))


def condition(operator: str, *args: Term) -> Term:
    return Op(operator, args, type=BOOL)


def any_of(conditions: Iterable[Term]) -> Term:
    """Return one condition that holds when any of `conditions` does."""
    options = tuple(conditions)
    if len(options) < 2:
        return options[0] if options else constant(False)
    return condition("or", *options)


def choose(test: Term, then: Term, otherwise: Term, type_: Type) -> Term:
    return Op("if", (test, then, otherwise), type=type_)
