"""The expression tree, whose nodes are called terms.

The parser and the Python operators both build unchecked trees. The type checker returns a tree with
every `Name` resolved and every `type` filled in. A domain holds only checked trees.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import is_
from typing import Final, TypeAlias

from goap.errors import DomainError, Place
from goap.expr.values import BOOL, FLOAT, INT, NONE, TARGET, Type, Value

MAX_DEPTH: Final = 100
MAX_SIZE: Final = 10_000
"""The maximum number of operators and operands in one expression."""

ORDERINGS: Final = ("<", "<=", ">", ">=")
COMPARISONS: Final = ("==", "!=", *ORDERINGS)
MIRRORED: Final = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
"""For each comparison, the one that means the same when the two sides are swapped."""
ARITHMETIC: Final = ("+", "-", "*", "/", "//", "%")


@dataclass(frozen=True, slots=True)
class _Node:
    """The fields that every term has."""

    type: Type = field(default=NONE, kw_only=True)
    place: Place | None = field(default=None, kw_only=True, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Const(_Node):
    """A constant value."""

    value: Value


@dataclass(frozen=True, slots=True)
class Name(_Node):
    """A word in an unchecked tree. It may be a fact, an enum value, a target or a keyword."""

    name: str
    escaped: bool = False
    """Whether it was written in backticks. If so, it is never a keyword."""
    enum: str = ""
    """The part before the dot: the enum in `Alert.Hunting`, or the fact in `Holding.weight`."""


@dataclass(frozen=True, slots=True)
class Ref(_Node):
    """The value of a fact. With `at_start`, it is the value from when the goal was chosen."""

    name: str
    at_start: bool = False


@dataclass(frozen=True, slots=True)
class Op(_Node):
    """An operator or a built-in function, applied to arguments.

    `if` takes (condition, then, otherwise), `in` takes (value, *options), and `curve` takes (x, x0,
    y0, x1, y1, ...). `neg` is unary minus. `holds` gives its argument, or false where that is
    undefined.
    """

    operator: str
    args: tuple["Term", ...]

    def with_args(self, args: Iterable["Term"]) -> "Op":
        """Return this operator applied to `args`; itself if they are its own."""
        new = tuple(args)
        if len(new) == len(self.args) and all(map(is_, new, self.args)):
            return self
        return Op(self.operator, new, type=self.type, place=self.place)


@dataclass(frozen=True, slots=True)
class Callback(_Node):
    """A call to a user's callable. The planner cannot see inside it."""

    name: str
    reads: tuple[str, ...] | None
    """The facts that it may read. In an unchecked tree, None means all facts."""
    function: Callable[..., Value] | None = None
    """None if the domain came from a file or from another process."""
    target: object = field(default=None, compare=False, repr=False)
    """In a variant, its `Target`. In a compiled task, a term that names the target."""
    observed: set[str] = field(default_factory=set, compare=False, repr=False, kw_only=True)
    """The facts that it has actually read so far. All its variants share this set."""
    stand_in: "Term | None" = field(default=None, kw_only=True)
    """The expression that replaces the call when there is no game, if a file declares one."""


@dataclass(frozen=True, slots=True)
class TargetRead(Callback):
    """A term that reads `target`, an attribute, or the distance between two targets (`ends`).

    `target.x` has an `attribute` and no ends. `F.x` has an `attribute` and one end, the target fact
    `F`. Like a callable, it gets its value from outside the facts.
    """

    attribute: str = ""
    ends: tuple["Term", ...] = ()


Term: TypeAlias = Const | Name | Ref | Op | Callback
Leaf: TypeAlias = Ref | Callback


@dataclass(frozen=True, slots=True)
class Effect:
    """A change to one fact: `fact = value`, or the same with `+=`, `-=` or `*=`."""

    fact: Ref
    operator: str
    value: Term

    @property
    def result(self) -> Term:
        """The expression for the fact's new value, before it is clamped to the fact's range."""
        if self.operator == "=":
            return self.value
        return Op(self.operator[0], (self.fact, self.value), type=Type(self.fact.type.kind))


@dataclass(frozen=True, slots=True)
class AttributeEffect:
    """A change to one attribute of an action's target, such as `target.logs -= 1`."""

    attribute: TargetRead
    operator: str
    value: Term

    @property
    def result(self) -> Term:
        """The expression for the attribute's new value."""
        if self.operator == "=":
            return self.value
        type_ = Type(self.attribute.type.kind)
        return Op(self.operator[0], (self.attribute, self.value), type=type_)


AnyEffect: TypeAlias = Effect | AttributeEffect


def attribute_of(fact: Ref, attribute: str) -> TargetRead:
    """Create the term `fact.attribute`, which reads the candidate that a target fact names."""
    attribute = normalize_attribute(attribute)
    name = f"{fact.name}.{attribute}"
    return TargetRead(name, (fact.name,), attribute=attribute, ends=(fact,), place=fact.place)


def normalize_attribute(name: str) -> str:
    """Return an attribute's name unchanged, except that `distance` is put in lower case."""
    return "distance" if name.lower() == "distance" else name


def split_effects(effects: Sequence[AnyEffect]) -> dict[str, tuple[AnyEffect, ...]]:
    """Split effects into a dict of `effects` (on facts) and `changes` (on attributes)."""
    return {
        "effects": tuple(each for each in effects if isinstance(each, Effect)),
        "changes": tuple(each for each in effects if isinstance(each, AttributeEffect)),
    }


def require_fact_effects(effects: Sequence[AnyEffect]) -> tuple[Effect, ...]:
    """Return `effects`. Raises `DomainError` if one of them changes an attribute."""
    for effect in effects:
        if isinstance(effect, AttributeEffect):
            rule = "only an action's `effects` can change an attribute"
            message = f"{rule}, so '{effect.attribute.attribute}' cannot be changed here"
            raise DomainError.at(effect.attribute.place, message)
    return tuple(each for each in effects if isinstance(each, Effect))


def make_effect(subject: Ref | TargetRead, operator: str, value: Term) -> AnyEffect:
    """Create an effect on a fact or on an attribute."""
    if isinstance(subject, Ref):
        return Effect(subject, operator, value)
    return AttributeEffect(subject, operator, value)


def constant(value: Value, place: Place | None = None) -> Const:
    """Create a constant. A string has the target type until the type checker finds its enum."""
    types = {bool: BOOL, int: INT, float: FLOAT, str: TARGET}
    found = next((type_ for class_, type_ in types.items() if isinstance(value, class_)), NONE)
    return Const(value, type=found, place=place)


def check_term_size(term: Term) -> int:
    """Count a term's operators and operands. Raises `DomainError` if it is too large or deep."""
    level, size = [term], 1
    for _ in range(MAX_DEPTH):
        level = [part for node in level for part in _children(node)]
        if not level:
            return size
        if (size := size + len(level)) > MAX_SIZE:
            message = f"the expression has more than {MAX_SIZE:,} operators and operands"
            raise DomainError.at(term.place, message)
    raise DomainError.at(term.place, f"the expression is more than {MAX_DEPTH} operators deep")


def all_of(conditions: tuple[Term, ...]) -> Term:
    """Join conditions with `and` into one condition."""
    if not conditions:
        return constant(True)
    return conditions[0] if len(conditions) == 1 else Op("and", conditions, type=BOOL)


def conjuncts(condition: Term) -> Iterator[Term]:
    """Yield the parts of a condition, split at each `and`. A constant `true` is left out."""
    if isinstance(condition, Op) and condition.operator == "and":
        for part in condition.args:
            yield from conjuncts(part)
    elif not isinstance(condition, Const) or condition != constant(True):
        yield condition


def leaves(term: Term) -> Iterator[Leaf]:
    """Yield every fact reference, callable and target read in a term, from left to right."""
    pending = [term]
    while pending:
        if isinstance(term := pending.pop(), Op):
            pending += term.args[::-1]
        elif isinstance(term, (Ref, Callback)):
            yield term


def reads(*terms: Term) -> tuple[str, ...]:
    """Return the facts whose current values the terms depend on, in order of appearance."""
    names: dict[str, None] = {}
    for leaf in (leaf for term in terms for leaf in leaves(term)):
        if isinstance(leaf, Callback):
            names.update(dict.fromkeys(leaf.reads or ()))
        elif not leaf.at_start:
            names[leaf.name] = None
    return tuple(names)


def substitute(term: Term, replacement: Callable[[Leaf], Term]) -> Term:
    """Return a copy of `term` in which each leaf is replaced by `replacement(leaf)`."""
    if isinstance(term, Op):
        return term.with_args([substitute(arg, replacement) for arg in term.args])
    return replacement(term) if isinstance(term, (Ref, Callback)) else term


def _children(term: Term) -> tuple[Term, ...]:
    return term.args if isinstance(term, Op) else term.ends if isinstance(term, TargetRead) else ()
