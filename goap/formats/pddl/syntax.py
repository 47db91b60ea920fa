"""S-expressions with places. PDDL ignores letter case, so words are lowered."""

import re
from typing import Final

from goap.formats.nodes import Items, Node, Scalar, check_nesting
from goap.model.errors import DomainError, Place

_TOKEN: Final = re.compile(r"[()]|;.*|\??[^\s();?]+|\?")


def parse_lists(source: str, file: str) -> Items:
    """The one list that a PDDL file holds."""
    stack = [Items([], Place(file))]
    for line, content in enumerate(source.split("\n"), 1):
        for match in _TOKEN.finditer(content):
            token, place = match.group(), Place(file, line, match.start() + 1)
            if token == "(":
                check_nesting(len(stack), place)
                stack[-1].items.append(opened := Items([], place))
                stack.append(opened)
            elif token == ")":
                if len(stack) == 1:
                    raise DomainError.at(place, "this ')' closes nothing")
                stack.pop()
            elif not token.startswith(";"):
                stack[-1].items.append(Scalar(token.lower(), place))
    if len(stack) > 1:
        raise DomainError.at(stack[-1].place, "this '(' is never closed")
    found = stack[0].items
    if len(found) != 1 or not isinstance(found[0], Items) or head(found[0]) != "define":
        place_of_fault = found[-1].place if found else Place(file)
        raise DomainError.at(place_of_fault, "a PDDL file holds one (define ...)")
    return found[0]


def head(node: Node) -> str:
    """The word that a list starts with, or nothing."""
    first = node.items[0] if isinstance(node, Items) and node.items else None
    return first.text if isinstance(first, Scalar) else ""


def items(node: Node) -> list[Node]:
    if not isinstance(node, Items):
        raise DomainError.at(node.place, "expected a list in parentheses here")
    return node.items


def word(node: Node) -> str:
    if not isinstance(node, Scalar):
        raise DomainError.at(node.place, "expected a name here, not a list")
    return node.text


def arguments(node: Node, count: int) -> list[Node]:
    """What follows a list's head, which must be `count` things."""
    found = items(node)[1:]
    if len(found) != count:
        message = f"'{head(node)}' takes {count} argument{'s' * (count != 1)}, not {len(found)}"
        raise DomainError.at(node.place, message)
    return found


def typed_names(nodes: list[Node]) -> list[tuple[Node, list[Node]]]:
    """Each name in `a b - t c`, with the types that it may have: none if none is given."""
    typed: list[tuple[Node, list[Node]]] = []
    waiting: list[Node] = []
    remaining = iter(nodes)
    for node in remaining:
        if not (isinstance(node, Scalar) and node.text == "-"):
            waiting.append(node)
            continue
        type_ = next(remaining, None)
        if type_ is None:
            raise DomainError.at(node.place, "a type must follow '-'")
        types = items(type_)[1:] if head(type_) == "either" else [type_]
        typed += [(name, types) for name in waiting]
        waiting = []
    return typed + [(name, []) for name in waiting]
