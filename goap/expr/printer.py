"""Formats expressions and effects as text that parses back to the same tree."""

import math
import re
from collections.abc import Container, Iterable
from typing import Final

from goap.expr.lexer import WORD, WORD_OPERATORS
from goap.expr.terms import (
    COMPARISONS,
    AnyEffect,
    Callback,
    Const,
    Effect,
    Name,
    Op,
    Ref,
    TargetRead,
    Term,
)
from goap.expr.values import Kind, format_value

_RESERVED: Final = WORD_OPERATORS | {"true", "false", "none", "null", "target"}
_CONDITIONAL, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _ATOM = range(9)
_INFIX_PRECEDENCE: Final = {
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(COMPARISONS, _COMPARISON),
    **dict.fromkeys(("+", "-"), _SUM),
    **dict.fromkeys(("*", "/", "//", "%"), _PRODUCT),
}


def to_source(item: Term | AnyEffect, facts: Container[str] = ()) -> str:
    """Format a term or an effect as text. A constant with the name of one of `facts` is quoted."""
    printer = _Printer(facts)
    if isinstance(item, AnyEffect):
        subject = item.fact if isinstance(item, Effect) else item.attribute
        return f"{printer.format(subject)} {item.operator} {printer.format(item.value)}"
    return printer.format(item)


def is_bare_word(word: str) -> bool:
    """Return True if `word` can appear in an expression without quotes or backticks."""
    return re.fullmatch(WORD, word) is not None and word.lower() not in _RESERVED


def name_source(name: str) -> str:
    """Return a fact's name as a person would type it: in backticks only if it needs them."""
    return name if all(map(is_bare_word, name.split(" "))) else quote_word(name, "`")


class _Printer:
    """Formats terms with as few parentheses as possible."""

    def __init__(self, facts: Container[str]) -> None:
        self._facts = facts

    def format(self, term: Term, min_precedence: int = _CONDITIONAL) -> str:
        """Format `term`, in parentheses if its precedence is lower than `min_precedence`."""
        match term:
            case Const():
                return self._format_constant(term)
            case Ref(name, at_start=True):
                return f"start({_format_name(name)})"
            case Name(name, enum=enum) if enum:
                return f"{_format_name(enum)}.{_format_name(name)}"
            case Name(name, escaped=False):
                return name
            case Ref(name) | Name(name):
                return _format_name(name)
            case TargetRead(ends=(), attribute=attribute):
                return f"target.{_format_name(attribute)}" if attribute else "target"
            case TargetRead(ends=(fact,), attribute=attribute) if attribute:
                return f"{self.format(fact)}.{_format_name(attribute)}"
            case TargetRead(ends=ends):
                return f"distance({self._format_list(ends)})"
            case Callback(name):
                return f"{name}()"
            case Op():
                source, precedence = self._format_operation(term)
                return f"({source})" if precedence < min_precedence else source

    def _format_operation(self, term: Op) -> tuple[str, int]:
        first, *rest = term.args
        match term.operator:
            case "if":
                condition, then = self.format(first, _OR), self.format(rest[0], _OR)
                return f"{then} if {condition} else {self.format(rest[1])}", _CONDITIONAL
            case "not":
                return f"not {self.format(first, _NOT)}", _NOT
            case "neg":
                return f"-{self.format(first, _SIGN)}", _SIGN
            case "in":
                return f"{self.format(first, _SUM)} in ({self._format_list(rest)})", _COMPARISON
            case "curve":
                points = (
                    f"({self._format_list(rest[at : at + 2])})" for at in range(0, len(rest), 2)
                )
                return f"curve({self.format(first)}, {', '.join(points)})", _ATOM
            case operator if operator in _INFIX_PRECEDENCE:
                precedence = _INFIX_PRECEDENCE[operator]
                left = self.format(first, precedence if precedence >= _SUM else precedence + 1)
                others = (self.format(arg, precedence + 1) for arg in rest)
                return f" {operator} ".join((left, *others)), precedence
            case function:
                return f"{function}({self._format_list(term.args)})", _ATOM

    def _format_list(self, terms: Iterable[Term]) -> str:
        return ", ".join(map(self.format, terms))

    def _format_constant(self, term: Const) -> str:
        match term.value:
            case str(word):
                own_value = term.type.kind is Kind.ENUM and word == "None"
                bare = (own_value or is_bare_word(word)) and word not in self._facts
                return word if bare else quote_word(word, "'")
            case float(number):
                return repr(number).replace("inf", "1e999") if not math.isnan(number) else "0 / 0"
            case None if "none" in term.type.values:
                return "NONE"
            case other:
                return format_value(other)


def _format_name(name: str) -> str:
    return name if is_bare_word(name) else quote_word(name, "`")


def quote_word(word: str, quote: str) -> str:
    """Return `word` between quotes or backticks, as an expression needs it."""
    return quote + word.replace(quote, quote * 2) + quote
