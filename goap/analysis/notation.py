"""Formats conditions and effects in a short form for diagrams and panels."""

import re
from typing import Final

from goap.compiler.hidden import is_own_attribute
from goap.expr.printer import to_source
from goap.expr.terms import (
    AnyEffect,
    AttributeEffect,
    Const,
    Effect,
    Leaf,
    Op,
    Ref,
    TargetRead,
    Term,
    reads,
    substitute,
)

_SIGNS: Final = {
    " <= ": " ≤ ",
    " >= ": " ≥ ",
    " != ": " ≠ ",
    " == ": " = ",
    " * ": " × ",
    "…()": "…",
}
_NAME_OR_SIGN: Final = re.compile(
    "|".join(("`(?:[^`]|``)*`", r"(?<!\w)'[^']*'", *map(re.escape, _SIGNS)))
)
_EFFECT_SIGNS: Final = {"=": "=", "+=": "+", "-=": "−", "*=": "×"}


def format_short(item: Term | AnyEffect) -> str:
    """Format a condition or an effect briefly, as in `Energy ≥ 25` or `Energy − 25`."""
    match item:
        case AttributeEffect(attribute, operator, value):
            return format_short(Effect(Ref(format_short(attribute)), operator, value))
        case Effect(fact, "=", Const(bool(value))):
            return fact.name if value else f"not {fact.name}"
        case Effect(fact, operator, Op("+" | "-" | "if") as value) if operator != "=":
            return f"{fact.name} {_EFFECT_SIGNS[operator]} ({format_short(value)})"
        case Effect(fact, operator, value):
            return f"{fact.name} {_EFFECT_SIGNS[operator]} {format_short(value)}"
    return format_symbols(to_source(item))


def format_symbols(text: str) -> str:
    """Replace operators such as `>=` by symbols such as `≥`, and remove backticks around names.

    Text inside backticks or quotes is left as it is.
    """

    def convert(match: re.Match[str]) -> str:
        found = match[0]
        return found[1:-1].replace("``", "`") if found[0] == "`" else _SIGNS.get(found, found)

    return _NAME_OR_SIGN.sub(convert, text)


def attribute_label(item: Term | AnyEffect) -> str:
    """Format `item` without `target.`, as in `logs ≥ 1`, for an edge of a kind of target."""

    def bare(leaf: Leaf) -> Term:
        return (
            Ref(leaf.attribute) if isinstance(leaf, TargetRead) and is_own_attribute(leaf) else leaf
        )

    if isinstance(item, AnyEffect):
        subject = item.fact if isinstance(item, Effect) else Ref(item.attribute.attribute)
        return format_short(Effect(subject, item.operator, substitute(item.value, bare)))
    return format_short(substitute(item, bare))


def edge_label(item: Term | AnyEffect, fact: str) -> str:
    """Format `item` without the name of `fact`, as in `≥ 25` or `not`. Empty means "is true"."""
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
            return format_short(item).removeprefix(f"{fact} ").replace(f"start({fact})", "start")
    return ""
