"""Reads the conditions, expressions and effects of PDDL, and checks the names in them."""

from collections.abc import Mapping
from typing import Final, TypeAlias

from goap.errors import DomainError
from goap.formats.nodes import DocumentNode, ListNode, ScalarNode
from goap.formats.pddl.lifted import (
    EQUALS,
    OPPOSITES,
    TOTAL_COST,
    Arithmetic,
    Atom,
    Comparison,
    Condition,
    EffectGroup,
    Expression,
    Junction,
    LiftedTask,
    LiftedVariable,
    Literal,
    NumericEffect,
    Quantified,
    Variables,
    conjuncts,
)
from goap.formats.pddl.syntax import (
    and_parts,
    arguments,
    head,
    is_number,
    items,
    known_word,
    number,
    typed_names,
    unsupported,
    word,
)

Scope: TypeAlias = Mapping[str, LiftedVariable]
Signatures: TypeAlias = dict[str, list[tuple[str, ...]]]
"""The types that each argument of each predicate or function may have."""

_NUMERIC_EFFECTS: Final = ("assign", "increase", "decrease", "scale-up", "scale-down")
_KEYWORDS: Final = frozenset(
    ("and", "or", "not", "imply", "exists", "forall", "when", *OPPOSITES, *_NUMERIC_EFFECTS)
)
_UNSUPPORTED: Final = frozenset(
    {"preference", "is-violated", "oneof", "probabilistic", "unknown", "always", "sometime"}
    | {"^", "abs", "sqrt", "exp", "log", "sin", "cos", "min", "max", "mod"}
)


class FormulaReader:
    """Reads formulas over the types, objects, predicates and functions declared so far."""

    def __init__(self, task: LiftedTask) -> None:
        self._task = task
        self.predicates: Signatures = {EQUALS: [("object",), ("object",)]}
        self.functions: Signatures = {TOTAL_COST: []}

    def types(self, nodes: list[DocumentNode]) -> tuple[str, ...]:
        """Read the types that follow a `-`. If there are none, the type is `object`."""
        known = self._task.types.parents
        return tuple(known_word("type", node, known) for node in nodes) or ("object",)

    def variables(self, nodes: list[DocumentNode]) -> Variables:
        """Read a list such as `?a ?b - room`."""
        found: dict[str, LiftedVariable] = {}
        for node, types in typed_names(nodes, self._task.types.parents):
            if not (name := word(node)).startswith("?"):
                raise DomainError.at(node.place, f"a parameter starts with '?', unlike '{name}'")
            if name in found:
                raise DomainError.at(node.place, f"the parameter '{name}' is listed twice")
            found[name] = LiftedVariable(name, self.types(types))
        return tuple(found.values())

    def condition(self, node: DocumentNode, scope: Scope, *, positive: bool = True) -> Condition:
        """Read a condition; with `positive` false, read its negation."""
        match head(node) if items(node) else "and":
            case "==" | "!=" as symbol:
                equality = ListNode([ScalarNode(EQUALS, node.place), *items(node)[1:]], node.place)
                return self.condition(equality, scope, positive=positive == (symbol == "=="))
            case "not":
                return self.condition(arguments(node, 1)[0], scope, positive=not positive)
            case "and" | "or" as junction:
                parts = (self.condition(n, scope, positive=positive) for n in items(node)[1:])
                return Junction((junction == "and") == positive, tuple(parts))
            case "imply" | "implies" if head(node) not in self.predicates:
                premise, conclusion = arguments(node, 2)
                unless = self.condition(premise, scope, positive=not positive)
                then = self.condition(conclusion, scope, positive=positive)
                return Junction(not positive, (unless, then))
            case "forall" | "exists" as quantifier if not self._is_atom(node):
                listed, inner = arguments(node, 2)
                variables = self.variables(items(listed))
                body = self.condition(inner, extended(scope, variables), positive=positive)
                return Quantified((quantifier == "forall") == positive, variables, body)
            case symbol if symbol in OPPOSITES and not self.compares_objects(node):
                left, right = (self.expression(side, scope) for side in arguments(node, 2))
                operator = symbol if positive else OPPOSITES[symbol]
                return Comparison("==" if operator == "=" else operator, left, right)
        return Literal(self.atom(node, scope), positive)

    def _is_atom(self, node: DocumentNode) -> bool:
        """Return True for a declared predicate with only words after it, such as `(assign ?a)`."""
        return head(node) in self.predicates and all(isinstance(n, ScalarNode) for n in items(node))

    def compares_objects(self, node: DocumentNode) -> bool:
        """Return True for an `=` between objects, as opposed to numbers."""
        objects = self._task.types.objects
        return self._is_atom(node) and all(
            word(side) in objects or not (is_number(side) or word(side) in self.functions)
            for side in items(node)[1:]
        )

    def expression(self, node: DocumentNode, scope: Scope) -> Expression:
        """Read a numeric expression."""
        if is_number(node):
            return number(node)
        if (operator := head(node)) not in ("+", "-", "*", "/"):
            is_wrapped = isinstance(node, ListNode) and len(node.items) == 1
            if is_wrapped and is_number(items(node)[0]):
                return number(items(node)[0])
            return self.fluent(node, scope)
        operands = tuple(self.expression(each, scope) for each in items(node)[1:])
        if len(operands) == 1 and operator != "/":
            return Arithmetic("-", (0, *operands)) if operator == "-" else operands[0]
        if len(operands) < 2:
            raise DomainError.at(node.place, f"'{operator}' takes 2 arguments, not {len(operands)}")
        return Arithmetic(operator, operands)

    def effects(self, node: DocumentNode, scope: Scope, group: EffectGroup) -> list[EffectGroup]:
        """Read an effect into `group` and a new group per `forall` or `when`. Return those used."""
        groups = [group]
        for part in and_parts(node):
            keyword = "" if self._is_atom(part) else head(part)
            if keyword == "forall":
                listed, inner = arguments(part, 2)
                variables = self.variables(items(listed))
                nested = EffectGroup(group.variables + variables, group.condition)
                groups += self.effects(inner, extended(scope, variables), nested)
            elif keyword == "when":
                test, inner = arguments(part, 2)
                parts = (*conjuncts(group.condition), *conjuncts(self.condition(test, scope)))
                nested = EffectGroup(group.variables, Junction(needs_all=True, parts=parts))
                groups += self.effects(inner, scope, nested)
            elif keyword in _NUMERIC_EFFECTS:
                group.numeric.append(self._numeric_effect(part, scope))
            else:
                if head(part) == EQUALS:
                    raise DomainError.at(part.place, "use 'assign', not '=', to set a number")
                group.literals.append(literal := self.literal(part, scope))
                self.check_settable(literal.atom, part, "an effect")
        return [each for each in groups if each.literals or each.numeric]

    def _numeric_effect(self, node: DocumentNode, scope: Scope) -> NumericEffect:
        subject, amount = arguments(node, 2)
        fluent, value = self.fluent(subject, scope), self.expression(amount, scope)
        match head(node):
            case "decrease":
                value = Arithmetic("-", (0, value))
            case "scale-up":
                value = Arithmetic("*", (fluent, value))
            case "scale-down":
                value = Arithmetic("/", (fluent, value))
        return NumericEffect(fluent, value, additive=head(node) in ("increase", "decrease"))

    def literal(self, node: DocumentNode, scope: Scope) -> Literal:
        """Read an atom or its negation."""
        positive = head(node) != "not"
        return Literal(self.atom(node if positive else arguments(node, 1)[0], scope), positive)

    def check_settable(self, atom: Atom, node: DocumentNode, setter: str) -> None:
        """Raise `DomainError` at `node` if the atom's predicate is `=` or a derived one."""
        if atom.name == EQUALS or atom.name in self._task.axioms:
            message = f"'{atom.name}' is derived, so {setter} cannot set it"
            raise DomainError.at(node.place, message)

    def atom(self, node: DocumentNode, scope: Scope) -> Atom:
        """Read a predicate with its arguments."""
        return self._application(node, scope, "predicate", self.predicates)

    def fluent(self, node: DocumentNode, scope: Scope) -> Atom:
        """Read a function with its arguments. One that takes none needs no parentheses."""
        listed = ListNode([node], node.place) if isinstance(node, ScalarNode) else node
        if head(listed).startswith("?"):
            raise DomainError.at(node.place, f"'{head(listed)}' is an object, not a number")
        return self._application(listed, scope, "function", self.functions)

    def _application(
        self, node: DocumentNode, scope: Scope, what: str, signatures: Signatures
    ) -> Atom:
        if not items(node):
            raise DomainError.at(node.place, f"expected a {what} here")
        if timing := _timing(node):
            raise unsupported(node.place, timing)
        if (name := head(node)) not in signatures:
            if name in _UNSUPPORTED:
                raise unsupported(node.place, name)
            if name in _KEYWORDS or name in self.predicates or name in self.functions:
                raise DomainError.at(node.place, f"expected a {what} here, not '{name}'")
        signature = signatures[known_word(what, items(node)[0], signatures)]
        pairs = zip(arguments(node, len(signature)), signature, strict=True)
        return Atom(name, tuple(self._argument(name, arg, wanted, scope) for arg, wanted in pairs))

    def _argument(
        self, owner: str, node: DocumentNode, wanted: tuple[str, ...], scope: Scope
    ) -> LiftedVariable | str:
        """Read a variable or an object, which must be able to have one of the `wanted` types."""
        if isinstance(node, ListNode):
            raise unsupported(node.place, f"the function ({head(node)}) as an argument")
        hierarchy = self._task.types
        argument: LiftedVariable | str
        if word(node).startswith("?"):
            argument = variable = scope[known_word("parameter", node, scope)]
            types = variable.types
        else:
            argument = name = known_word("object", node, hierarchy.objects)
            types = hierarchy.objects[name]
        if hierarchy.subtypes(types).isdisjoint(hierarchy.subtypes(wanted)):
            message = f"'{owner}' takes a {' or '.join(wanted)} here"
            raise DomainError.at(node.place, f"{message}, but '{word(node)}' is a {types[0]}")
        return argument


def _timing(node: DocumentNode) -> str:
    """Return the words that make a formula temporal, such as `at start`, or else ""."""
    match items(node):
        case [ScalarNode(text="#t")]:
            return "#t"
        case [ScalarNode(text="at" | "over" as first), ScalarNode(text=second), ListNode()]:
            return f"{first} {second}" if second in ("start", "end", "all") else ""
    return ""


def extended(scope: Scope, variables: Variables) -> Scope:
    """Return a scope in which `variables` hide any others of the same names."""
    return {**scope, **{variable.name: variable for variable in variables}}
