"""Formats conditions and effects in a short form for diagrams and panels."""

import re
from dataclasses import replace
from typing import Any, Final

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
    constant,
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
    if isinstance(item, AnyEffect) and (parts := split_conditional(item)):
        return f"{format_short(parts[0])} {parts[1]}"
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


def split_conditional(effect: AnyEffect) -> tuple[AnyEffect, str] | None:
    """Split an effect that may leave its fact as it is into a plain one and a text `if …`.

    For `Gold += 5 if Lucky else 0`, these are `Gold += 5` and `if Lucky`. Others give None.
    """
    own = effect.fact if isinstance(effect, Effect) else effect.attribute
    plain: tuple[Any, Term]
    match effect.operator, effect.value:
        case "+=" | "-=", Op("if", (test, amount, Const(0))):
            plain = effect.operator, amount
        case "=", Op("if", (test, Op("+" | "-" as sign, (start, amount)), same)) if (
            start == same == own
        ):
            plain = f"{sign}=", amount
        case "=", Op("if", (test, value, same)) if same == own:
            plain = "=", value
        case "=", Op("or" | "and" as join, args) as whole if own in args:
            rest = tuple(arg for arg in args if arg != own)
            test = rest[0] if len(rest) == 1 else replace(whole, args=rest)
            plain = "=", constant(join == "or")
        case _:
            return None
    word = "unless" if isinstance(effect.value, Op) and effect.value.operator == "and" else "if"
    if word == "unless" and isinstance(test, Op) and test.operator == "not":
        word, test = "if", test.args[0]
    return replace(effect, operator=plain[0], value=plain[1]), f"{word} {format_short(test)}"


def format_symbols(text: str) -> str:
    """Replace operators such as `>=` by symbols such as `≥`, and remove backticks around names.

    Text inside backticks or quotes is left as it is.
    """

    def convert(match: re.Match[str]) -> str:
        found = match[0]
        return found[1:-1].replace("``", "`") if found[0] == "`" else _SIGNS.get(found, found)

    return _NAME_OR_SIGN.sub(convert, text)


def attribute_label(item: Term | AnyEffect) -> str:
    """Format `item` without `target.`, as in `logs ≥ 1`, for the card of an action or a goal."""

    def bare(leaf: Leaf) -> Term:
        return (
            Ref(leaf.attribute) if isinstance(leaf, TargetRead) and is_own_attribute(leaf) else leaf
        )

    if isinstance(item, AnyEffect):
        subject = item.fact if isinstance(item, Effect) else Ref(item.attribute.attribute)
        return format_short(Effect(subject, item.operator, substitute(item.value, bare)))
    return format_short(substitute(item, bare))
