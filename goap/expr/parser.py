"""Parses expressions and effects by recursive descent, with Python's precedence."""

from collections.abc import Callable, Mapping
from typing import Final, TypeAlias

from goap.errors import DomainError, Place, closest_name, unknown_name_message
from goap.expr.callables import CallableSpec
from goap.expr.lexer import Token, TokenStream
from goap.expr.terms import (
    COMPARISONS,
    Const,
    Effect,
    Name,
    Op,
    Ref,
    TargetRead,
    Term,
    check_term_size,
    constant,
)

MAX_NESTING: Final = 40
FUNCTIONS: Final = ("min", "max", "abs", "clamp", "hypot", "curve", "start", "distance")
_LONGEST_INT: Final = 19
_MATH_CLASSES: Final = ("math", "mathf", "fmath")

CallableSpecs: TypeAlias = Mapping[str, CallableSpec]
"""The callables that may be named, as `name()`."""


def parse_expression(
    source: str, place: Place | None = None, opaque: CallableSpecs | None = None
) -> Term:
    parser = _ExpressionParser(source, place, opaque or {})
    term = parser.expression()
    parser.finish()
    check_term_size(term)
    return term


def parse_effect(
    source: str, place: Place | None = None, opaque: CallableSpecs | None = None
) -> Effect:
    parser = _ExpressionParser(source, place, opaque or {})
    effect = parser.effect()
    parser.finish()
    check_term_size(effect.value)
    return effect


class _ExpressionParser(TokenStream):
    def __init__(self, source: str, place: Place | None, opaque: CallableSpecs) -> None:
        super().__init__(source, place)
        self._opaque = opaque
        self._nesting = 0

    def effect(self) -> Effect:
        negated = self.accept_not()
        if self.next.kind not in ("word", "escaped"):
            raise self.expected("a fact's name")
        token = self.whole_name()
        fact = Ref(token.text, place=token.place)
        if negated or self.next[:2] in (("end", ""), ("symbol", ",")):
            return Effect(fact, "=", constant(not negated, token.place))
        if self.written(("++", "--"), self.next.offset):
            sign, _ = self.take(), self.accept("+", "-")
            return Effect(fact, f"{sign.text}=", constant(1, sign.place))
        if self.next.text == "==":
            raise self.error("'==' compares; an effect assigns, with '='")
        operator = self.accept("=", "+=", "-=", "*=", "/=")
        if operator is None:
            raise self.expected("=, +=, -= or *=")
        if (operator.text, self.next.text) == ("=", "+"):
            raise self.error("write '+=' to add, or drop the '+' to set")
        if self.written(" =-", operator.offset - 1):
            raise self.error("write '-=' to subtract, or '= -' to set")
        if operator.text == "/=":
            return Effect(fact, "=", Op("/", (fact, self.expression()), place=fact.place))
        return Effect(fact, operator.text, self.expression())

    def expression(self) -> Term:
        return self._nested(self._conditional)

    def finish(self) -> None:
        if self.next.text == ",":
            self.refuse_a_decimal_comma([self.next])
            raise self.error("several conditions or effects go in a list, as [A, B]")
        if self.next.kind != "end":
            raise self.expected("an operator or the end")

    def _conditional(self) -> Term:
        then = self._joined("or", lambda: self._joined("and", self._negation))
        if not self.accept("if"):
            return then
        condition = self.expression()
        self.require("else")
        return Op("if", (condition, then, self.expression()), place=then.place)

    def _joined(self, operator: str, operand: Callable[[], Term]) -> Term:
        parts = [operand()]
        while self.accept(operator) or self.accept_word(operator):
            parts.append(operand())
        return parts[0] if len(parts) == 1 else Op(operator, tuple(parts), place=parts[0].place)

    def _negation(self) -> Term:
        if token := self.accept_not():
            return Op("not", (self._nested(self._negation),), place=token.place)
        return self._comparison()

    def _comparison(self) -> Term:
        left = self._sum()
        if token := self.accept("in", "not"):
            if token.text == "not":
                self.require("in")
            member = Op("in", (left, *self._sequence(self.expression)), place=left.place)
            return member if token.text == "in" else Op("not", (member,), place=left.place)
        links: list[Term] = []
        while token := self.accept(*COMPARISONS, "=", "is"):
            operator = token.text if token.text in COMPARISONS else "=="
            if token.text == "is" and self.accept("not"):
                operator = "!="
            right = self._sum()
            links.append(Op(operator, (left, right), place=left.place))
            left = right
        if len(links) > 1:
            return Op("and", tuple(links), place=links[0].place)
        return links[0] if links else left

    def _sum(self) -> Term:
        return self._folded(("+", "-"), lambda: self._folded(("*", "/", "//", "%"), self._signed))

    def _folded(self, operators: tuple[str, ...], operand: Callable[[], Term]) -> Term:
        term = operand()
        while token := self.accept(*operators):
            term = Op(token.text, (term, operand()), place=term.place)
        return term

    def _signed(self) -> Term:
        sign = self.accept("-", "+")
        if sign is None:
            return self._atom()
        term = self._nested(self._signed)
        if sign.text == "+":
            return term
        if isinstance(term, Const) and isinstance(term.value, int | float):
            return constant(-term.value, sign.place)
        return Op("neg", (term,), place=sign.place)

    def _atom(self) -> Term:
        if self.accept("("):
            term = self.expression()
            self.require(")")
            return term
        if self.next.kind in ("symbol", "end"):
            raise self.expected("a value")
        if self.next.kind == "number":
            return _number(self.take())
        if self.next.kind == "text":
            return constant(self.next.text, self.take().place)
        token = self.whole_name()
        if self.accept("."):
            return self._dotted(token)
        if token.kind == "word" and self.next[:2] == ("symbol", "("):
            return self._call(token)
        return Name(token.text, token.kind == "escaped", place=token.place)

    def _dotted(self, owner: Token) -> Term:
        """`target.girth`, `Mathf.Max(a, b)` or `Alert.Hunting`."""
        if self.next.kind not in ("word", "escaped"):
            raise self.expected("a name after the dot")
        member = self.whole_name()
        if owner[:2] == ("word", "target"):
            attribute = "distance" if member.text.lower() == "distance" else member.text
            return TargetRead("target", (), attribute=attribute, place=owner.place)
        if owner.text.lower() in _MATH_CLASSES and self.next[:2] == ("symbol", "("):
            return self._call(member)
        return Name(member.text, enum=owner.text, place=owner.place)

    def _call(self, function: Token) -> Term:
        if function.text in self._opaque:
            self.require("(")
            if not self.accept(")"):
                raise self.error(f"{function.text}() takes no arguments; it `reads` facts")
            return self._opaque[function.text].to_callback(function.place)
        name = function.text.lower()
        if name not in FUNCTIONS:
            known = (*FUNCTIONS, *self._opaque)
            if closest_name(function.text, known):
                raise DomainError.at(
                    function.place, unknown_name_message("function", function.text, known)
                )
            advice = f"declare your own under `callables`, or use one of: {', '.join(known)}"
            message = f"{unknown_name_message('function', function.text, ())}; {advice}"
            raise DomainError.at(function.place, message)
        if name == "curve":
            return Op("curve", self._curve_arguments(), place=function.place)
        args = self._sequence(self.expression, any_number=name in ("min", "max", "hypot"))
        if name == "distance":
            return TargetRead("distance", (), ends=args, place=function.place)
        if name != "start":
            return Op(name, args, place=function.place)
        if len(args) != 1 or not isinstance(args[0], Name) or args[0].enum:
            raise DomainError.at(function.place, "start() takes the name of one fact")
        return Ref(args[0].name, at_start=True, place=args[0].place)

    def _curve_arguments(self) -> tuple[Term, ...]:
        self.require("(")
        args = [self.expression()]
        while self.accept(","):
            place = self.next.place
            point = self._sequence(self.expression)
            if len(point) != 2:
                raise DomainError.at(place, "a point of a curve is (x, y)")
            args += point
        self.require(")")
        return tuple(args)

    def _sequence(self, item: Callable[[], Term], *, any_number: bool = False) -> tuple[Term, ...]:
        """Where `any_number` of items will do, `min(0,5, x)` would pass for three."""
        closing = "]" if self.require("(", "[").text == "[" else ")"
        items, commas = [item()], []
        while (comma := self.accept(",")) and self.next[:2] != ("symbol", closing):
            commas.append(comma)
            items.append(item())
        if any_number and any(self.written(", ", comma.offset) for comma in commas):
            self.refuse_a_decimal_comma(commas)
        self.require(closing)
        return tuple(items)

    def _nested(self, rule: Callable[[], Term]) -> Term:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            message = f"the expression is nested more than {MAX_NESTING} deep"
            raise DomainError.at(self.next.place, message)
        term = rule()
        self._nesting -= 1
        return term


def _number(token: Token) -> Const:
    if not token.text.isdigit():
        return constant(float(token.text.rstrip("fF")), token.place)
    if len(token.text) > _LONGEST_INT:
        raise DomainError.at(token.place, "this number does not fit in 64 bits")
    return constant(int(token.text), token.place)
