"""Writes expressions and effects as text that parses back to the same tree."""

import math
import re
from collections.abc import Container
from typing import Final

from goap.expr.lexer import WORD, WORD_OPERATORS
from goap.expr.terms import COMPARISONS, Callback, Const, Effect, Name, Op, Ref, TargetRead, Term
from goap.expr.values import Kind, format_value

_RESERVED: Final = WORD_OPERATORS | {"true", "false", "none", "null", "target"}
_CONDITIONAL, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _ATOM = range(9)
_INFIX: Final = {
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(COMPARISONS, _COMPARISON),
    **dict.fromkeys(("+", "-"), _SUM),
    **dict.fromkeys(("*", "/", "//", "%"), _PRODUCT),
}


def to_source(item: Term | Effect, facts: Container[str] = ()) -> str:
    """`item` as source text. A word that is also the name of one of `facts` is quoted."""
    printer = _Printer(facts)
    if isinstance(item, Effect):
        return f"{_name(item.fact.name)} {item.operator} {printer.term(item.value)}"
    return printer.term(item)


class _Printer:
    def __init__(self, facts: Container[str]) -> None:
        self._facts = facts

    def term(self, term: Term, tightest: int = _CONDITIONAL) -> str:
        """`term`, in parentheses if it binds more loosely than `tightest`."""
        match term:
            case Const():
                return self._constant(term)
            case Ref(name, at_start=True):
                return f"start({_name(name)})"
            case Name(name, enum=enum) if enum:
                return f"{_name(enum)}.{_name(name)}"
            case Name(name, escaped=False):
                return name
            case Ref(name) | Name(name):
                return _name(name)
            case TargetRead(ends=(), attribute=attribute):
                return f"target.{_name(attribute)}" if attribute else "target"
            case TargetRead(ends=ends):
                return f"distance({self._listed(list(ends))})"
            case Callback(name):
                return f"{name}()"
            case Op():
                source, binding = self._operation(term)
                return f"({source})" if binding < tightest else source

    def _operation(self, term: Op) -> tuple[str, int]:
        first, *rest = term.args
        match term.operator:
            case "if":
                condition, then = self.term(first, _OR), self.term(rest[0], _OR)
                return f"{then} if {condition} else {self.term(rest[1])}", _CONDITIONAL
            case "not":
                return f"not {self.term(first, _NOT)}", _NOT
            case "neg":
                return f"-{self.term(first, _SIGN)}", _SIGN
            case "in":
                return f"{self.term(first, _SUM)} in ({self._listed(rest)})", _COMPARISON
            case "curve":
                points = (f"({self._listed(rest[at : at + 2])})" for at in range(0, len(rest), 2))
                return f"curve({self.term(first)}, {', '.join(points)})", _ATOM
            case operator if operator in _INFIX:
                binding = _INFIX[operator]
                left = self.term(first, binding if binding >= _SUM else binding + 1)
                others = (self.term(arg, binding + 1) for arg in rest)
                return f" {operator} ".join((left, *others)), binding
            case function:
                return f"{function}({self._listed([first, *rest])})", _ATOM

    def _listed(self, terms: list[Term]) -> str:
        return ", ".join(map(self.term, terms))

    def _constant(self, term: Const) -> str:
        match term.value:
            case str(word):
                own_value = term.type.kind is Kind.ENUM and word == "None"
                bare = (own_value or is_bare_word(word)) and word not in self._facts
                return word if bare else _quoted(word, "'")
            case float(number):
                return repr(number).replace("inf", "1e999") if not math.isnan(number) else "0 / 0"
            case None if "none" in term.type.values:
                return "NONE"
            case other:
                return format_value(other)


def _name(name: str) -> str:
    return name if is_bare_word(name) else _quoted(name, "`")


def is_bare_word(word: str) -> bool:
    return re.fullmatch(WORD, word) is not None and word.lower() not in _RESERVED


def _quoted(word: str, quote: str) -> str:
    return quote + word.replace(quote, quote * 2) + quote
