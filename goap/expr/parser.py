"""Parses expressions and effects by recursive descent, with Python's operator precedence."""

from collections.abc import Callable, Mapping
from typing import Final, TypeAlias

from goap.errors import DomainError, Place, closest_name, unknown_name_message
from goap.expr.callables import CallableSpec
from goap.expr.lexer import Token, TokenStream
from goap.expr.terms import (
    COMPARISONS,
    AnyEffect,
    Const,
    Name,
    Op,
    Ref,
    TargetRead,
    Term,
    attribute_of,
    check_term_size,
    constant,
    make_effect,
    normalize_attribute,
)

MAX_NESTING: Final = 40
FUNCTIONS: Final = ("min", "max", "abs", "clamp", "hypot", "curve", "start", "distance")
_MAX_INT_DIGITS: Final = 19
_MATH_CLASSES: Final = ("math", "mathf", "fmath")

CallableSpecs: TypeAlias = Mapping[str, CallableSpec]
"""The callables that an expression may call, by name."""


def parse_expression(
    source: str, place: Place | None = None, callables: CallableSpecs | None = None
) -> Term:
    """Parse `source`, which begins at `place`, into an unchecked term. Raises `DomainError`."""
    parser = _ExpressionParser(source, place, callables or {})
    term = parser.expression()
    parser.finish()
    check_term_size(term)
    return term


def parse_effect(
    source: str, place: Place | None = None, callables: CallableSpecs | None = None
) -> AnyEffect:
    """Parse an effect such as `Logs += 1`, `not Armed` or `target.lit`. Raises `DomainError`."""
    parser = _ExpressionParser(source, place, callables or {})
    effect = parser.effect()
    parser.finish()
    check_term_size(effect.value)
    return effect


def parse_subject(source: str, place: Place | None = None) -> Ref | TargetRead:
    """Parse what an effect can change: a fact or an attribute. Raises `DomainError`."""
    parser = _ExpressionParser(source, place, {})
    subject = parser.subject()
    parser.finish()
    return subject


class _ExpressionParser:
    """A parser with one method for each grammar rule, from the lowest precedence to the highest."""

    def __init__(self, source: str, place: Place | None, callables: CallableSpecs) -> None:
        self._tokens = TokenStream(source, place)
        self._callables = callables
        self._nesting = 0

    def effect(self) -> AnyEffect:
        tokens = self._tokens
        negated = tokens.accept_not()
        subject = self.subject()
        if negated or tokens.next[:2] in (("end", ""), ("symbol", ",")):
            return make_effect(subject, "=", constant(not negated, subject.place))
        if tokens.source_has(("++", "--"), tokens.next.offset):
            sign, _ = tokens.take(), tokens.accept("+", "-")
            return make_effect(subject, f"{sign.text}=", constant(1, sign.place))
        if tokens.next.text == "==":
            raise tokens.error("'==' compares; an effect assigns, with '='")
        operator = tokens.accept("=", "+=", "-=", "*=", "/=")
        if operator is None:
            raise tokens.expected("=, +=, -= or *=")
        if (operator.text, tokens.next.text) == ("=", "+"):
            raise tokens.error("write '+=' to add, or drop the '+' to set")
        if tokens.source_has(" =-", operator.offset - 1):
            raise tokens.error("write '-=' to subtract, or '= -' to set")
        if operator.text == "/=":
            quotient = Op("/", (subject, self.expression()), place=subject.place)
            return make_effect(subject, "=", quotient)
        return make_effect(subject, operator.text, self.expression())

    def subject(self) -> Ref | TargetRead:
        if self._tokens.next.kind not in ("word", "escaped"):
            raise self._tokens.expected("a fact's name")
        owner = self._tokens.take_name()
        fact = Ref(owner.text, place=owner.place)
        if not self._tokens.accept("."):
            return fact
        member = self._take_member()
        return _target_attribute(owner, member) or attribute_of(fact, member.text)

    def expression(self) -> Term:
        return self._parse_nested(self._parse_conditional)

    def finish(self) -> None:
        """Raise `DomainError` if any tokens remain."""
        if self._tokens.next.text == ",":
            self._tokens.reject_decimal_comma([self._tokens.next])
            raise self._tokens.error("several conditions or effects go in a list, as [A, B]")
        if self._tokens.next.kind != "end":
            raise self._tokens.expected("an operator or the end")

    def _parse_conditional(self) -> Term:
        then = self._parse_logical("or", lambda: self._parse_logical("and", self._parse_negation))
        if not self._tokens.accept("if"):
            return then
        condition = self.expression()
        self._tokens.require("else")
        return Op("if", (condition, then, self.expression()), place=then.place)

    def _parse_logical(self, operator: str, operand: Callable[[], Term]) -> Term:
        parts = [operand()]
        while self._tokens.accept(operator) or self._tokens.accept_word(operator):
            parts.append(operand())
        return parts[0] if len(parts) == 1 else Op(operator, tuple(parts), place=parts[0].place)

    def _parse_negation(self) -> Term:
        if token := self._tokens.accept_not():
            return Op("not", (self._parse_nested(self._parse_negation),), place=token.place)
        return self._parse_comparison()

    def _parse_comparison(self) -> Term:
        left = self._parse_sum()
        if token := self._tokens.accept("in", "not"):
            if token.text == "not":
                self._tokens.require("in")
            member = Op("in", (left, *self._parse_sequence()), place=left.place)
            return member if token.text == "in" else Op("not", (member,), place=left.place)
        comparisons: list[Term] = []
        while token := self._tokens.accept(*COMPARISONS, "=", "is"):
            operator = token.text if token.text in COMPARISONS else "=="
            if token.text == "is" and self._tokens.accept("not"):
                operator = "!="
            right = self._parse_sum()
            comparisons.append(Op(operator, (left, right), place=left.place))
            left = right
        if len(comparisons) > 1:
            return Op("and", tuple(comparisons), place=comparisons[0].place)
        return comparisons[0] if comparisons else left

    def _parse_sum(self) -> Term:
        return self._parse_chain(
            ("+", "-"), lambda: self._parse_chain(("*", "/", "//", "%"), self._parse_signed)
        )

    def _parse_chain(self, operators: tuple[str, ...], operand: Callable[[], Term]) -> Term:
        term = operand()
        while token := self._tokens.accept(*operators):
            term = Op(token.text, (term, operand()), place=term.place)
        return term

    def _parse_signed(self) -> Term:
        sign = self._tokens.accept("-", "+")
        if sign is None:
            return self._parse_atom()
        term = self._parse_nested(self._parse_signed)
        if sign.text == "+":
            return term
        if isinstance(term, Const) and isinstance(term.value, int | float):
            return constant(-term.value, sign.place)
        return Op("neg", (term,), place=sign.place)

    def _parse_atom(self) -> Term:
        tokens = self._tokens
        if tokens.accept("("):
            term = self.expression()
            tokens.require(")")
            return term
        if tokens.next.kind in ("symbol", "end"):
            raise tokens.expected("a value")
        if tokens.next.kind == "number":
            return _parse_number(tokens.take())
        if tokens.next.kind == "text":
            return constant(tokens.next.text, tokens.take().place)
        token = tokens.take_name()
        if tokens.accept("."):
            return self._parse_dotted(token)
        if token.kind == "word" and tokens.at("("):
            return self._parse_call(token)
        return Name(token.text, token.kind == "escaped", place=token.place)

    def _parse_dotted(self, owner: Token) -> Term:
        """Parse the part after a dot: `target.girth`, `Mathf.Max(a, b)` or `Alert.Hunting`."""
        member = self._take_member()
        if attribute := _target_attribute(owner, member):
            return attribute
        if owner.text.lower() in _MATH_CLASSES and self._tokens.at("("):
            return self._parse_call(member)
        return Name(member.text, enum=owner.text, place=owner.place)

    def _take_member(self) -> Token:
        if self._tokens.next.kind not in ("word", "escaped"):
            raise self._tokens.expected("a name after the dot")
        return self._tokens.take_name()

    def _parse_call(self, function: Token) -> Term:
        if function.text in self._callables:
            self._tokens.require("(")
            if not self._tokens.accept(")"):
                raise self._tokens.error(f"{function.text}() takes no arguments; it `reads` facts")
            return self._callables[function.text].to_callback(function.place)
        name = function.text.lower()
        if name not in FUNCTIONS:
            known = (*FUNCTIONS, *self._callables)
            if closest_name(function.text, known):
                message = unknown_name_message("function", function.text, known)
            else:
                advice = f"declare your own under `callables`, or use one of: {', '.join(known)}"
                message = f"{unknown_name_message('function', function.text, ())}; {advice}"
            raise DomainError.at(function.place, message)
        if name == "curve":
            return Op("curve", self._parse_curve_arguments(), place=function.place)
        args = self._parse_sequence(variadic=name in ("min", "max", "hypot"))
        if name == "distance":
            return TargetRead("distance", (), ends=args, place=function.place)
        if name != "start":
            return Op(name, args, place=function.place)
        if len(args) != 1 or not isinstance(args[0], Name) or args[0].enum:
            raise DomainError.at(function.place, "start() takes the name of one fact")
        return Ref(args[0].name, at_start=True, place=args[0].place)

    def _parse_curve_arguments(self) -> tuple[Term, ...]:
        self._tokens.require("(")
        args = [self.expression()]
        while self._tokens.accept(","):
            place = self._tokens.next.place
            point = self._parse_sequence()
            if len(point) != 2:
                raise DomainError.at(place, "a point of a curve is (x, y)")
            args += point
        self._tokens.require(")")
        return tuple(args)

    def _parse_sequence(self, *, variadic: bool = False) -> tuple[Term, ...]:
        """Parse a list in brackets. If `variadic`, reject a decimal comma, as in `min(0,5, x)`."""
        closing = "]" if self._tokens.require("(", "[").text == "[" else ")"
        items, commas = [self.expression()], []
        while (comma := self._tokens.accept(",")) and not self._tokens.at(closing):
            commas.append(comma)
            items.append(self.expression())
        if variadic and any(self._tokens.source_has(", ", comma.offset) for comma in commas):
            self._tokens.reject_decimal_comma(commas)
        self._tokens.require(closing)
        return tuple(items)

    def _parse_nested(self, rule: Callable[[], Term]) -> Term:
        """Apply a recursive rule, and raise `DomainError` if the nesting is too deep."""
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            message = f"the expression is nested more than {MAX_NESTING} deep"
            raise DomainError.at(self._tokens.next.place, message)
        term = rule()
        self._nesting -= 1
        return term


def _target_attribute(owner: Token, member: Token) -> TargetRead | None:
    """Return the term for `target.member`, or None if `owner` is not the keyword `target`."""
    if owner[:2] != ("word", "target"):
        return None
    return TargetRead("target", (), attribute=normalize_attribute(member.text), place=owner.place)


def _parse_number(token: Token) -> Const:
    if not token.text.isdigit():
        return constant(float(token.text.rstrip("fF")), token.place)
    if len(token.text) > _MAX_INT_DIGITS:
        raise DomainError.at(token.place, "this number does not fit in 64 bits")
    return constant(int(token.text), token.place)
