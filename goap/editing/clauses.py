"""Edits inside conditions and effects: their `fact: value` form, their parts and their curves."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from goap.editing.structure import Content, Item, Shape, child_shape
from goap.errors import DomainError
from goap.expr.lexer import tokenize
from goap.expr.parser import CallableSpecs, parse_effect, parse_expression
from goap.expr.printer import name_source, to_source
from goap.expr.terms import AnyEffect, Const, Effect, Name, Op, Ref, Term, conjuncts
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


def split(owner: Item, callables: CallableSpecs) -> list[tuple[int, Term | AnyEffect]]:
    """Return a list's clauses as a `Domain` has them, each with the index of the item that has it.

    Conditions are split at `and`, and effects on attributes come before those on facts.
    """
    items = [*enumerate(value_of(child) for child in owner.children)]
    if child_shape(owner.shape, 0) is Content.EFFECT:
        effects = ((index, parse_effect(text, None, callables)) for index, text in items)
        return sorted(effects, key=lambda pair: isinstance(pair[1], Effect))
    terms = ((index, parse_expression(text, None, callables)) for index, text in items)
    return [
        (index, part) for index, term in terms for part in conjuncts(term) if not _is_true(part)
    ]


def separate(text: str) -> list[str]:
    """Return the clauses that are typed on one line, with commas or `and` between them."""
    depth, outer = 0, []
    for token in tokenize(text, None):
        symbol = token.text if token.kind == "symbol" else None
        depth += (symbol in ("(", "[")) - (symbol in (")", "]"))
        outer += [token] if depth == 0 else []
    comma = r",(?![0-9])"  # 0,5 is a mistake, not two clauses.
    has_weaker_operator = any(token.text.lower() in ("or", "if") for token in outer)
    separators = re.compile(comma if has_weaker_operator else rf"{comma}|and\b|&&")
    cuts = (separators.match(text, token.offset) for token in outer if token.kind == "symbol")
    ends = [0, *(at for cut in cuts if cut for at in cut.span()), len(text)]
    parts = (text[start:end].strip() for start, end in zip(ends[::2], ends[1::2], strict=True))
    return [*filter(None, parts)]


def rejoin(parts: Sequence[tuple[int, Term | AnyEffect]], number: int, text: str) -> str:
    """Return the item that holds clause `number` of `split`, with `text` for that clause."""
    own = (n for n, (index, _) in enumerate(parts) if index == parts[number][0])
    texts = [each for n in own if (each := text if n == number else to_source(parts[n][1]))]
    weaker_operator = re.compile(r"(?i)\b(or|if)\b|\|\|")
    if len(texts) > 1:
        texts = [f"({each})" if weaker_operator.search(each) else each for each in texts]
    return " and ".join(texts)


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


def _is_true(term: Term) -> bool:
    return isinstance(term, Name) and KEYWORDS.get(term.name.lower()) is True


def _operand(value: Term) -> Any:
    if isinstance(value, Const) and not isinstance(value.value, str):
        return value.value
    text = to_source(value)
    return KEYWORDS[text] if text in KEYWORDS else Unquoted(text)
