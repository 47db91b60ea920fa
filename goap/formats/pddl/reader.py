"""Reads a PDDL domain and problem. Unsupported features are rejected by name and line."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Final, NamedTuple, TypeAlias

from goap.errors import DomainError, Place, unknown_name_message
from goap.expr.values import MAX_FLOAT
from goap.formats.node_reader import read_number
from goap.formats.nodes import DocumentNode, ListNode, ScalarNode, check_nesting

_TOKEN: Final = re.compile(r"[()]|;.*|\??[^\s();?]+|\?")
Atom: TypeAlias = tuple[str, ...]
"""A predicate or a function, then its arguments. Those that start with `?` are variables."""
_UNSUPPORTED_OPERATORS: Final = frozenset(
    {"and", "or", "not", "imply", "exists", "forall", "when", "preference", "oneof"}
    | {"increase", "decrease", "assign", "scale-up", "scale-down", "probabilistic"}
    | {"<", "<=", ">", ">=", "+", "-", "*", "/"}
)
_TOTAL_COST: Final = ("total-cost",)

TypesByName: TypeAlias = Mapping[str, list[str]]
"""The types that each name may have."""
Signatures: TypeAlias = dict[str, list[list[str]]]
"""The types that each argument of each predicate or function may have."""


class Literal(NamedTuple):
    """An atom or its negation."""

    atom: Atom
    positive: bool


@dataclass(frozen=True, slots=True)
class ActionSchema:
    """A PDDL action as it is written, with variables for its parameters."""

    name: str
    parameters: dict[str, list[str]]
    """The types that each variable may have."""
    conditions: list[Literal]
    effects: list[Literal]
    costs: list[float | Atom]
    place: Place | None


@dataclass(slots=True)
class LiftedTask:
    """A PDDL domain and problem before grounding."""

    name: str = ""
    supertypes: dict[str, list[str]] = field(default_factory=lambda: {"object": []})
    objects: dict[str, list[str]] = field(default_factory=dict)
    schemas: dict[str, ActionSchema] = field(default_factory=dict)
    initial: dict[Atom, None] = field(default_factory=dict)
    values: dict[Atom, float] = field(default_factory=dict)
    goal: list[Literal] | None = None
    has_metric: bool = False
    """Whether the problem has a `:metric`. Without one, every action costs 1."""
    _subtypes: dict[tuple[str, ...], set[str]] = field(default_factory=dict, init=False)

    def holds_initially(self, atom: Atom) -> bool:
        return atom[1] == atom[2] if atom[0] == "=" else atom in self.initial

    def subtypes(self, types: list[str]) -> set[str]:
        """Return `types` and all their subtypes. Call it only after every type is declared."""
        if (key := tuple(types)) not in self._subtypes:
            found = set(self.supertypes if "object" in types else types)
            while more := {t for t, up in self.supertypes.items() if found & {*up}} - found:
                found |= more
            self._subtypes[key] = found
        return self._subtypes[key]

    def objects_of(self, types: list[str]) -> dict[str, None]:
        """Return the objects that have one of `types`, as an ordered set."""
        wanted = self.subtypes(types)
        return {name: None for name, own in self.objects.items() if not wanted.isdisjoint(own)}


def parse_lists(source: str, file: str) -> ListNode:
    """Parse the single S-expression in a PDDL file. Words are converted to lower case."""
    stack = [ListNode([], Place(file))]
    for line, content in enumerate(source.split("\n"), 1):
        for match in _TOKEN.finditer(content):
            token, place = match.group(), Place(file, line, match.start() + 1)
            if token == "(":
                check_nesting(len(stack), place)
                stack[-1].items.append(opened := ListNode([], place))
                stack.append(opened)
            elif token == ")":
                if len(stack) == 1:
                    raise DomainError.at(place, "this ')' closes nothing")
                stack.pop()
            elif not token.startswith(";"):
                stack[-1].items.append(ScalarNode(token.lower(), place))
    if len(stack) > 1:
        raise DomainError.at(stack[-1].place, "this '(' is never closed")
    found = stack[0].items
    if len(found) != 1 or not isinstance(found[0], ListNode) or _head(found[0]) != "define":
        error_place = found[-1].place if found else Place(file)
        raise DomainError.at(error_place, "a PDDL file holds one (define ...)")
    return found[0]


def read_problem(first: ListNode, second: ListNode) -> LiftedTask:
    """Read a parsed PDDL domain and problem, which may be given in either order."""
    by_kind = {_head(file.items[1]): file for file in (first, second) if len(file.items) > 1}
    if by_kind.keys() != {"domain", "problem"}:
        expected = "expected one (define (domain ...)) and one (define (problem ...))"
        raise DomainError.at(second.place, expected)
    return _PddlReader().read(by_kind["domain"], by_kind["problem"])


class _PddlReader:
    """Fills a `LiftedTask` from the sections of a PDDL domain and problem."""

    def __init__(self) -> None:
        self._problem = LiftedTask()
        self._predicates: Signatures = {"=": [["object"], ["object"]]}
        self._functions: Signatures = {_TOTAL_COST[0]: []}

    def read(self, domain: ListNode, problem: ListNode) -> LiftedTask:
        self._problem.name = _word(_arguments(problem.items[1], 1)[0])
        domain_name = _word(_arguments(domain.items[1], 1)[0])
        for section in problem.items[2:]:
            if _head(section) == ":domain" and _word(_arguments(section, 1)[0]) != domain_name:
                raise DomainError.at(section.place, f"this problem is not for '{domain_name}'")
        readers: dict[str, Callable[[DocumentNode], object]] = {
            ":requirements": _items,
            ":domain": _items,
            ":types": self._read_types,
            ":constants": self._read_objects,
            ":objects": self._read_objects,
            ":predicates": lambda section: self._read_signatures(section, self._predicates),
            ":functions": lambda section: self._read_signatures(section, self._functions),
            ":action": self._read_action,
            ":init": self._read_init,
            ":goal": self._read_goal,
            ":metric": self._read_metric,
        }
        sections = domain.items[2:] + problem.items[2:]
        for section in sections:
            if _head(section) not in readers:
                raise _unsupported(section, _head(section) or "a bare word")
        for section in sorted(sections, key=lambda section: [*readers].index(_head(section))):
            readers[_head(section)](section)
        if self._problem.goal is None:
            raise DomainError.at(problem.place, "the problem has no (:goal ...)")
        return self._problem

    def _read_types(self, section: DocumentNode) -> None:
        supertypes = self._problem.supertypes
        for name, above in _typed_names(_items(section)[1:]):
            supertypes.setdefault(_word(name), []).extend(map(_word, above))
            for type_ in above:
                supertypes.setdefault(_word(type_), [])

    def _read_typed_names(self, nodes: list[DocumentNode]) -> dict[str, list[str]]:
        typed: dict[str, list[str]] = {}
        for name, types in _typed_names(nodes):
            typed.setdefault(_word(name), []).extend(self._types_in(types))
        return typed

    def _types_in(self, nodes: list[DocumentNode]) -> list[str]:
        return [_known_name("type", node, self._problem.supertypes) for node in nodes] or ["object"]

    def _read_objects(self, section: DocumentNode) -> None:
        for name, types in self._read_typed_names(_items(section)[1:]).items():
            self._problem.objects.setdefault(name, []).extend(types)

    def _read_signatures(self, section: DocumentNode, signatures: Signatures) -> None:
        for signature, results in _typed_names(_items(section)[1:]):
            if results and _word(results[0]) != "number":
                raise _unsupported(results[0], f"a function of type {_word(results[0])}")
            typed = _typed_names(_items(signature)[1:])
            signatures[_head(signature)] = [self._types_in(types) for _, types in typed]

    def _read_action(self, section: DocumentNode) -> None:
        _, *rest = _items(section)
        if len(rest) % 2 == 0:
            raise DomainError.at(section.place, "an action is a name, then :key value pairs")
        name = _word(rest[0])
        if name in self._problem.schemas:
            raise DomainError.at(rest[0].place, f"the action '{name}' is defined twice")
        parts: dict[str, DocumentNode] = dict.fromkeys(
            (":parameters", ":precondition", ":effect"), ListNode()
        )
        for key, value in zip(rest[1::2], rest[2::2], strict=True):
            if _word(key) not in parts:
                raise _unsupported(key, _word(key))
            parts[_word(key)] = value
        parameters = self._read_typed_names(_items(parts[":parameters"]))
        if not all(variable.startswith("?") for variable in parameters):
            raise DomainError.at(parts[":parameters"].place, "a parameter starts with '?'")
        conditions = [self._read_literal(n, parameters) for n in _conjuncts(parts[":precondition"])]
        effects, costs = [], []
        for node in _conjuncts(parts[":effect"]):
            if _head(node) == "increase":
                costs.append(self._read_increase(node, parameters))
            else:
                effects.append(self._read_literal(node, parameters))
                if effects[-1].atom[0] == "=":
                    raise DomainError.at(node.place, "an effect cannot change '='")
        schema = ActionSchema(name, parameters, conditions, effects, costs, section.place)
        self._problem.schemas[name] = schema

    def _read_increase(self, node: DocumentNode, variables: TypesByName) -> float | Atom:
        function, amount = _arguments(node, 2)
        if (_head(function),) != _TOTAL_COST:
            raise _unsupported(node, f"increase ({_head(function)})")
        if isinstance(amount, ScalarNode):
            return _read_cost(amount)
        if (_head(amount),) == _TOTAL_COST:
            raise _unsupported(amount, "a cost that reads total-cost")
        return self._read_atom(amount, variables, "function", self._functions)

    def _read_init(self, section: DocumentNode) -> None:
        for node in _items(section)[1:]:
            if _head(node) == "=":
                function, value = _arguments(node, 2)
                atom = self._read_atom(function, {}, "function", self._functions)
                self._problem.values[atom] = _read_cost(value)
            elif _head(node) == "at" and isinstance(_items(node)[-1], ListNode):
                raise _unsupported(node, "a timed initial literal")
            elif (literal := self._read_literal(node, {})).positive:
                self._problem.initial[literal.atom] = None

    def _read_goal(self, section: DocumentNode) -> None:
        self._problem.goal = [
            self._read_literal(n, {}) for n in _conjuncts(_arguments(section, 1)[0])
        ]

    def _read_metric(self, section: DocumentNode) -> None:
        direction, measure = _arguments(section, 2)
        if _word(direction) != "minimize" or (_head(measure),) != _TOTAL_COST:
            raise _unsupported(section, f":metric {_word(direction)} ({_head(measure)})")
        self._problem.has_metric = True

    def _read_literal(self, node: DocumentNode, variables: TypesByName) -> Literal:
        positive = _head(node) != "not"
        atom = node if positive else _arguments(node, 1)[0]
        return Literal(self._read_atom(atom, variables, "predicate", self._predicates), positive)

    def _read_atom(
        self, node: DocumentNode, variables: TypesByName, what: str, signatures: Signatures
    ) -> Atom:
        if not _items(node):
            raise DomainError.at(node.place, f"expected a {what} here")
        if _head(node) in _UNSUPPORTED_OPERATORS and _head(node) not in signatures:
            raise _unsupported(node, _head(node))
        signature = signatures[_known_name(what, _items(node)[0], signatures)]
        terms = _arguments(node, len(signature))
        for term, wanted in zip(terms, signature, strict=True):
            if isinstance(term, ListNode):
                raise _unsupported(term, f"the function ({_head(term)}) as an argument")
            is_variable = _word(term).startswith("?")
            among = variables if is_variable else self._problem.objects
            types = among[_known_name("parameter" if is_variable else "object", term, among)]
            if self._problem.subtypes(types).isdisjoint(self._problem.subtypes(wanted)):
                message = f"'{_head(node)}' takes a {' or '.join(wanted)} here"
                raise DomainError.at(term.place, f"{message}, but '{_word(term)}' is a {types[0]}")
        return _head(node), *map(_word, terms)


def _items(node: DocumentNode) -> list[DocumentNode]:
    if not isinstance(node, ListNode):
        raise DomainError.at(node.place, "expected a list in parentheses here")
    return node.items


def _head(node: DocumentNode) -> str:
    """Return the word that a list starts with, or "" if there is none."""
    first = node.items[0] if isinstance(node, ListNode) and node.items else None
    return first.text if isinstance(first, ScalarNode) else ""


def _word(node: DocumentNode) -> str:
    if not isinstance(node, ScalarNode):
        raise DomainError.at(node.place, "expected a name here, not a list")
    return node.text


def _arguments(node: DocumentNode, count: int) -> list[DocumentNode]:
    """Return the items after a list's first word, of which there must be `count`."""
    found = _items(node)[1:]
    if len(found) != count:
        message = f"'{_head(node)}' takes {count} argument{'s' * (count != 1)}, not {len(found)}"
        raise DomainError.at(node.place, message)
    return found


def _typed_names(nodes: list[DocumentNode]) -> list[tuple[DocumentNode, list[DocumentNode]]]:
    """Pair each name in `a b - t c` with its types. A name without a type gets an empty list."""
    typed: list[tuple[DocumentNode, list[DocumentNode]]] = []
    waiting: list[DocumentNode] = []
    remaining = iter(nodes)
    for node in remaining:
        if not (isinstance(node, ScalarNode) and node.text == "-"):
            waiting.append(node)
            continue
        type_ = next(remaining, None)
        if type_ is None:
            raise DomainError.at(node.place, "a type must follow '-'")
        types = _items(type_)[1:] if _head(type_) == "either" else [type_]
        typed += [(name, types) for name in waiting]
        waiting = []
    return typed + [(name, []) for name in waiting]


def _unsupported(node: DocumentNode, name: str) -> DomainError:
    subset = "STRIPS with types, constants, equality, negative conditions and action costs"
    return DomainError.at(node.place, f"'{name}' is not supported; the PDDL read is {subset}")


def _known_name(what: str, node: DocumentNode, among: Mapping[str, object]) -> str:
    if _word(node) not in among:
        raise DomainError.at(node.place, unknown_name_message(what, _word(node), among))
    return _word(node)


def _read_cost(node: DocumentNode) -> float:
    if not 0 <= (amount := read_number(node)) <= MAX_FLOAT:
        raise DomainError.at(node.place, "a cost must be from 0 to 1e9")
    return amount


def _conjuncts(node: DocumentNode) -> Iterator[DocumentNode]:
    if _head(node) == "and":
        for part in _items(node)[1:]:
            yield from _conjuncts(part)
    elif _items(node):
        yield node
