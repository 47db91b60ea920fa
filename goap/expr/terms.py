"""The expression tree.

The parser and the Python operators both build unchecked trees. The checker returns the same
kind of tree with every `Name` resolved and every `type` filled in; a domain holds only those.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Final, TypeAlias

from goap.errors import DomainError, Place
from goap.expr.values import BOOL, FLOAT, INT, NONE, TARGET, Type, Value

MAX_DEPTH: Final = 100
MAX_SIZE: Final = 10_000
"""The operators and operands in one expression."""

ORDERINGS: Final = ("<", "<=", ">", ">=")
COMPARISONS: Final = ("==", "!=", *ORDERINGS)
ARITHMETIC: Final = ("+", "-", "*", "/", "//", "%")


@dataclass(frozen=True, slots=True)
class _Node:
    type: Type = field(default=NONE, kw_only=True)
    place: Place | None = field(default=None, kw_only=True, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Const(_Node):
    value: Value


@dataclass(frozen=True, slots=True)
class Name(_Node):
    """A word not yet known to be a fact, an enum's value, a target or a keyword."""

    name: str
    escaped: bool = False
    """Written in backticks, so never a keyword."""
    enum: str = ""
    """The `Alert` of `Alert.Hunting`."""


@dataclass(frozen=True, slots=True)
class Ref(_Node):
    """A fact's value; with `at_start`, its value when the goal was taken up."""

    name: str
    at_start: bool = False


@dataclass(frozen=True, slots=True)
class Op(_Node):
    """An operator or a function.

    `if` takes (condition, then, otherwise), `in` takes (value, *options), `curve` takes
    (x, x0, y0, x1, y1, ...), `neg` is unary minus, and `holds` is its one argument, but false
    where that is undefined.
    """

    operator: str
    args: tuple["Term", ...]


@dataclass(frozen=True, slots=True)
class PositionTable(Op):
    """A tree of `if`s that gives a number, from `low` to `high`, for each name in a target fact.

    It is long, and every variant of an action holds it. A walk that needs only its range or what
    it reads may stop at `args[0]`, which tests the fact against all of the names.
    """

    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Callback(_Node):
    """A user's callable: an opaque leaf."""

    name: str
    reads: tuple[str, ...] | None
    """The facts that it may read. None stands for all of them until the tree is checked."""
    function: Callable[..., Value] | None = None
    """None in a domain that came from another process, or from a file."""
    target: object = field(default=None, compare=False, repr=False)
    """In a variant: its target, or the key of that in `Context.seats`."""
    observed: set[str] = field(default_factory=set, compare=False, repr=False, kw_only=True)
    """The facts that it has been seen to read. Its variants share the set."""
    stand_in: "Term | None" = field(default=None, kw_only=True)
    """What it gives where there is no game. Only one that a file declares has this."""


@dataclass(frozen=True, slots=True)
class TargetRead(Callback):
    """`target`, `target.attribute`, or the `distance` between two `ends`.

    Like a callable it is opaque: its value comes from outside the state. A domain is grounded
    before it is searched, which leaves none of these.
    """

    attribute: str = ""
    ends: tuple["Term", ...] = ()


Term: TypeAlias = Const | Name | Ref | Op | Callback
Leaf: TypeAlias = Ref | Callback


@dataclass(frozen=True, slots=True)
class Effect:
    """`fact = value`, or `+=`, `-=`, `*=`."""

    fact: Ref
    operator: str
    value: Term

    @property
    def result(self) -> Term:
        """The fact's new value, before clamping."""
        if self.operator == "=":
            return self.value
        return Op(self.operator[0], (self.fact, self.value), type=Type(self.fact.type.kind))


def constant(value: Value, place: Place | None = None) -> Const:
    """A constant of the type that its value suggests; the checker ties words to their enum."""
    types = {bool: BOOL, int: INT, float: FLOAT, str: TARGET}
    found = next((type_ for class_, type_ in types.items() if isinstance(value, class_)), NONE)
    return Const(value, type=found, place=place)


def check_term_size(term: Term) -> None:
    """Refuses a term that is too large, without the recursion that its limits make safe."""
    level, size = [term], 1
    for _ in range(MAX_DEPTH):
        level = [part for node in level for part in _parts(node)]
        if not level:
            return
        if (size := size + len(level)) > MAX_SIZE:
            message = f"the expression has more than {MAX_SIZE:,} operators and operands"
            raise DomainError.at(term.place, message)
    raise DomainError.at(term.place, f"the expression is more than {MAX_DEPTH} operators deep")


def _parts(term: Term) -> tuple[Term, ...]:
    return term.args if isinstance(term, Op) else term.ends if isinstance(term, TargetRead) else ()


def all_of(conditions: tuple[Term, ...]) -> Term:
    """One condition that holds when all of `conditions` do."""
    if not conditions:
        return constant(True)
    return conditions[0] if len(conditions) == 1 else Op("and", conditions, type=BOOL)


def conjuncts(condition: Term) -> Iterator[Term]:
    """The parts of a condition, split at each `and`."""
    if isinstance(condition, Op) and condition.operator == "and":
        for part in condition.args:
            yield from conjuncts(part)
    elif condition != constant(True):
        yield condition


def leaves(term: Term) -> Iterator[Leaf]:
    if isinstance(term, Op):
        for arg in term.args[:1] if type(term) is PositionTable else term.args:
            yield from leaves(arg)
    elif isinstance(term, Ref | Callback):
        yield term


def reads(*terms: Term) -> tuple[str, ...]:
    """The facts whose current values the terms depend on, in order of appearance."""
    names: dict[str, None] = {}
    for leaf in (leaf for term in terms for leaf in leaves(term)):
        if isinstance(leaf, Callback):
            names.update(dict.fromkeys(leaf.reads or ()))
        elif not leaf.at_start:
            names[leaf.name] = None
    return tuple(names)


def substitute(term: Term, swap: Callable[[Leaf], Term]) -> Term:
    """`term` with each leaf replaced by `swap(leaf)`."""
    if isinstance(term, Op):
        return replace(term, args=tuple(substitute(arg, swap) for arg in term.args))
    return swap(term) if isinstance(term, Ref | Callback) else term


MIRRORED: Final = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
