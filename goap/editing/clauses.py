"""Converts a condition or an effect to and from the `fact: value` form, and edits curves."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from goap.editing.structure import Content, Item, Shape
from goap.errors import DomainError
from goap.expr.lexer import tokenize
from goap.expr.parser import parse_effect, parse_expression
from goap.expr.printer import name_source, to_source
from goap.expr.terms import Const, Effect, Name, Op, Ref, Term
from goap.expr.typecheck import KEYWORDS
from goap.expr.values import format_value
from goap.formats.edit import Replacement
from goap.formats.node_reader import read_scalar
from goap.formats.nodes import DocumentNode, ScalarNode
from goap.formats.source_file import Unquoted, to_data


def value_of(item: Item) -> Any:
    """Return an item's data. A condition or an effect is text, even if it is written as a pair."""
    node, data = item.node, to_data(item.node)
    if item.shape not in (Content.CONDITION, Content.EFFECT) or not isinstance(node, ScalarNode):
        return data
    if item.key is None:
        return node.text
    subject = item.key.text if "." in item.key.text else name_source(item.key.text)
    if isinstance(data, bool):
        return subject if data else f"not {subject}"
    return f"{subject} {'=' if item.shape is Content.EFFECT else '=='} {node.text}"


def to_pair(text: str, shape: Shape) -> tuple[str, Any] | None:
    """Return the fact and the value that mean the same as `text`, or None if there are none."""
    if shape not in (Content.CONDITION, Content.EFFECT):
        return None
    with suppress(DomainError):
        match (parse_effect if shape is Content.EFFECT else parse_expression)(text):
            case Name(name, enum="") if name.lower() not in KEYWORDS:
                return name, True
            case Op("not", (Name(name, enum=""),)):
                return name, False
            case Op("==", (Name(name, enum=""), value)) | Effect(Ref(name), "=", value):
                return name, _operand(value)
    return None


def new_curve(node: DocumentNode, points: Sequence[tuple[float, float]]) -> Replacement:
    """Return the change that gives these points to the first `curve()` in an expression."""
    scalar, depth, start = read_scalar(node), None, None
    tokens = tokenize(scalar.text, scalar.text_place)
    for token, following in pairwise(tokens):
        symbol = token.text if token.kind == "symbol" else None
        if depth is None:
            depth = 0 if token.text.lower() == "curve" and following.text == "(" else None
        elif symbol in ("(", "[", ")", "]"):
            depth += 1 if symbol in ("(", "[") else -1
        elif symbol == "," and depth == 1:
            start = start or following.offset
        if start and depth == 0:
            text = ", ".join(f"({format_value(x)}, {format_value(y)})" for x, y in points)
            return Replacement(scalar, start, token.offset, text)
    raise DomainError.at(node.place, "this expression has no curve")


def _operand(value: Term) -> Any:
    if isinstance(value, Const) and not isinstance(value.value, str):
        return value.value
    text = to_source(value)
    return KEYWORDS[text] if text in KEYWORDS else Unquoted(text)
