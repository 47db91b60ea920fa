"""The syntax of PDDL: nested lists of words, numbers and typed names."""

import re
from collections.abc import Container, Iterator, Mapping
from fractions import Fraction
from itertools import zip_longest
from typing import Final

from goap.errors import DomainError, Place, excerpt, unknown_name_message
from goap.expr.values import MAX_INT
from goap.formats.nodes import DocumentNode, ListNode, ScalarNode, check_nesting, normalize_text
from goap.formats.pddl.lifted import Number, simplest
from goap.formats.pddl.progress import Progress

_LETTER: Final = r"(?:[^\s();?,\x1a]+|(?<=[0-9]),(?=[0-9]))"
"""A comma separates words, except between digits, where it may be a decimal comma."""
_TOKEN: Final = re.compile(rf"[()]|;.*|(?:[?:]\s*)?{_LETTER}+(?:\?(?![^\s()]))?|\?")
_DASHES: Final = re.compile("[\u2010-\u2014\u2212]")
"""What slides and PDF files put in place of `-`."""
_NUMBER: Final = re.compile(r"[-+]?([0-9]{1,40}(\.[0-9]{0,40})?|\.[0-9]{1,40})(e[-+]?[0-9]{1,2})?")
_KEYWORD_DEPTH: Final = 3
"""A `:keyword` belongs directly in a section, which is in a `define`, which is in the file."""


def parse_definitions(source: str, file: str, progress: Progress) -> list[ListNode]:
    """Parse each `(define ...)` of a PDDL file. Words are converted to lower case."""
    stack = [ListNode([], Place(file))]
    unbalanced: DomainError | None = None  # From the first keyword at the wrong depth.
    progress.begin("reading", "lists")
    for line, content in enumerate(_DASHES.sub("-", source).split("\n"), 1):
        for match in _TOKEN.finditer(content):
            token = match.group()
            if token == ")":
                if len(stack) == 1:
                    place = Place(file, line, match.start() + 1)
                    raise unbalanced or DomainError.at(place, "this ')' closes nothing")
                stack.pop()
                progress.advance(done=1)
            elif token == "(":
                opened = ListNode([], Place(file, line, match.start() + 1))
                check_nesting(len(stack), opened.place)
                stack[-1].items.append(opened)
                stack.append(opened)
            elif token[0] != ";" and (text := "".join(normalize_text(token).lower().split())):
                node = ScalarNode(text, Place(file, line, match.start() + 1))
                if text[0] == ":" and len(stack) != _KEYWORD_DEPTH and not unbalanced:
                    fault = "is missing" if len(stack) > _KEYWORD_DEPTH else "too many comes"
                    message = f"a ')' {fault} before '{excerpt(text)}'"
                    unbalanced = DomainError.at(node.place, message)
                stack[-1].items.append(node)
    if len(stack) > 1:
        raise unbalanced or DomainError.at(stack[-1].place, "this '(' is never closed")
    found = [node for node in stack[0].items if head(node) != "in-package"]
    definitions = [n for n in found if isinstance(n, ListNode) and head(n) == "define"]
    if len(definitions) < len(found) or not found:
        stray = next((node for node in found if head(node) != "define"), stack[0])
        raise unbalanced or DomainError.at(stray.place, "expected a (define ...) here")
    return definitions


def items(node: DocumentNode) -> list[DocumentNode]:
    """Return the items of a node, which must be a list."""
    if not isinstance(node, ListNode):
        raise DomainError.at(node.place, "expected a list in parentheses here")
    return node.items


def head(node: DocumentNode) -> str:
    """Return the word that a list starts with, or "" if there is none."""
    first = node.items[0] if isinstance(node, ListNode) and node.items else None
    return first.text if isinstance(first, ScalarNode) else ""


def word(node: DocumentNode) -> str:
    """Return the text of a node, which must be a word."""
    if not isinstance(node, ScalarNode):
        raise DomainError.at(node.place, "expected a name here, not a list")
    return node.text


def known_word(what: str, node: DocumentNode, among: Mapping[str, object]) -> str:
    """Return the text of a node, which must be a key of `among`."""
    if (text := word(node)) not in among:
        raise DomainError.at(node.place, unknown_name_message(what, text, among))
    return text


def is_number(node: DocumentNode) -> bool:
    return isinstance(node, ScalarNode) and _NUMBER.fullmatch(node.text) is not None


def number(node: DocumentNode) -> Number:
    """Return the exact value of a node, which must be a number."""
    if not is_number(node):
        found = f"'{excerpt(node.text)}'" if isinstance(node, ScalarNode) else "a list"
        raise DomainError.at(node.place, f"expected a number, not {found}")
    text = word(node)
    value = int(text) if text.isdigit() else simplest(Fraction(text))
    if not -MAX_INT <= value <= MAX_INT:
        raise DomainError.at(node.place, "this number does not fit in 64 bits")
    return value


def arguments(node: DocumentNode, count: int) -> list[DocumentNode]:
    """Return the items after a list's first word, of which there must be `count`."""
    found = items(node)[1:]
    if len(found) != count:
        message = f"'{head(node)}' takes {count} argument{'s' * (count != 1)}, not {len(found)}"
        joins = len(found) > count and head(node) in (":goal", "when", "forall", "exists")
        raise DomainError.at(node.place, message + "; join several with 'and'" * joins)
    return found


def and_parts(node: DocumentNode) -> Iterator[DocumentNode]:
    """Yield the parts of nested `and` lists. An empty list has none."""
    if head(node) == "and":
        for part in items(node)[1:]:
            yield from and_parts(part)
    elif items(node):
        yield node


def typed_names(
    nodes: list[DocumentNode], known_types: Container[str]
) -> list[tuple[DocumentNode, list[DocumentNode]]]:
    """Pair each name in `a b - t c` with its types. A name without a type gets an empty list."""
    typed: list[tuple[DocumentNode, list[DocumentNode]]] = []
    waiting: list[DocumentNode] = []
    remaining = _with_dashes_apart(nodes, known_types)
    for node in remaining:
        if not (isinstance(node, ScalarNode) and node.text.startswith("-")) or is_number(node):
            waiting.append(node)
            continue
        type_ = ScalarNode(node.text[1:], node.place) if node.text[1:] else next(remaining, None)
        if type_ is None:
            raise DomainError.at(node.place, "a type must follow '-'")
        types = items(type_)[1:] if head(type_) == "either" else [type_]
        typed += [(name, types) for name in waiting]
        waiting = []
    return typed + [(name, []) for name in waiting]


def _with_dashes_apart(nodes: list[DocumentNode], types: Container[str]) -> Iterator[DocumentNode]:
    """Yield the nodes, with `a- t` split into `a - t`. If no type follows, `a-` stays one name."""
    for node, after in zip_longest(nodes, nodes[1:]):
        is_type = after.text in types if isinstance(after, ScalarNode) else after is not None
        if is_type and isinstance(node, ScalarNode) and node.text[1:].endswith("-"):
            yield from (ScalarNode(node.text[:-1], node.place), ScalarNode("-", node.place))
        else:
            yield node


def unsupported(place: Place | None, name: str) -> DomainError:
    """Return the error for a PDDL feature that is not supported."""
    subset = "ADL, numeric fluents, action costs and derived predicates that are not recursive"
    return DomainError.at(place, f"'{name}' is not supported; the PDDL read is {subset}")
