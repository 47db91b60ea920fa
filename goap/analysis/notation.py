"""Conditions and effects in the short form that fits on a diagram."""

import re
from typing import Final

from goap.expr.printer import to_source
from goap.expr.terms import Const, Effect, Op, Ref, Term, reads

_SIGNS: Final = {" <= ": " ≤ ", " >= ": " ≥ ", " != ": " ≠ ", " == ": " = ", " * ": " × "}
_NAME_OR_SIGN: Final = re.compile("|".join(("`(?:[^`]|``)*`", "'[^']*'", *map(re.escape, _SIGNS))))
_AMOUNTS: Final = {"=": "=", "+=": "+", "-=": "−", "*=": "×"}


def format_short(item: Term | Effect) -> str:
    """`Energy ≥ 25`, `Energy − 25`, `not HasAxe`."""
    match item:
        case Effect(fact, "=", Const(bool(value))):
            return fact.name if value else f"not {fact.name}"
        case Effect(fact, operator, Op("+" | "-" | "if") as value) if operator != "=":
            return f"{fact.name} {_AMOUNTS[operator]} ({format_short(value)})"
        case Effect(fact, operator, value):
            return f"{fact.name} {_AMOUNTS[operator]} {format_short(value)}"
    return format_symbols(to_source(item))


def _in_print(match: re.Match[str]) -> str:
    """A name loses its backticks, and nothing inside one, or inside quotes, is a sign."""
    found = match[0]
    return found[1:-1].replace("``", "`") if found[0] == "`" else _SIGNS.get(found, found)


def format_symbols(written: str) -> str:
    """`written`, with the signs of print for those of code, and its names bare."""
    return _NAME_OR_SIGN.sub(_in_print, written)


def edge_label(item: Term | Effect, fact: str) -> str:
    """What `item` says of `fact`, less its name: `≥ 25`, `not`; nothing for a plain truth."""
    match item:
        case Effect(_, "=", Const(bool(value))):
            return "" if value else "not"
        case Effect():
            return format_short(item).removeprefix(f"{fact} ")
        case Op("not", (Ref(),)):
            return "not"
        case Op("or", parts):
            own = (edge_label(part, fact) for part in parts if fact in reads(part))
            return f"or {next(own, '')}".strip()
        case Op(_, (Ref(name), *_)) if name == fact and format_short(item).startswith(f"{fact} "):
            return format_short(item).removeprefix(f"{fact} ")
    return ""
