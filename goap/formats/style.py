"""Formats new values for a YAML or JSON file in the style of what the file already holds."""

import json
import re
from typing import Any, Final

from goap.formats.nodes import DocumentNode, ListNode, MappingNode, ScalarNode
from goap.formats.scalars import parse_literal
from goap.formats.source_file import Route, SourceFile, Unquoted, children

_MAX_LINE_LENGTH: Final = 100
_PLAIN_START: Final = re.compile(r"-?[\w(]")
_UNPRINTABLE: Final = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029]")
_PUNCTUATION: Final = frozenset('`"#:,?[]{}')
_LIST_WITHOUT_INDENT: Final = re.compile(r"^( *)[^\s#].*:\s*?\n\1- ", re.MULTILINE)


def is_plain(text: str, known: str = "") -> bool:
    """Return True if YAML needs no quotes around `text`, where `known` needed none."""
    return (
        bool(_PLAIN_START.match(text) or (known and text.startswith(known[0])))
        and _PUNCTUATION.intersection(text) <= set(known)
        and not _UNPRINTABLE.search(text)
        and (isinstance(text, Unquoted) or parse_literal(text) == text)
    )


def in_quotes(text: str, quote: str = '"') -> str:
    """Return `text` in this kind of quotes if it can be, and otherwise in double quotes."""
    if quote == "'" and not _UNPRINTABLE.search(text):
        return "'" + text.replace("'", "''") + "'"
    quoted = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda char: f"\\u{ord(char[0]):04x}", quoted)


def whole_as_int(data: Any) -> Any:
    """Return plain data with each whole float as an int, so that 7.0 is written as 7."""
    return json.loads(
        json.dumps(data),
        parse_float=lambda text: float(text) if float(text) % 1 else int(float(text)),
    )


class Style:
    """Formats data for one file. A `margin` is the member's indentation, or None to use one line.

    A list or a mapping gets a line for each member if the last one like it in its section has.
    """

    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._indent = self._indentation_step()

    def member(self, route: Route, data: Any, margin: str | None) -> str:
        """Format the entry or the item at `route`, with its key or dash."""
        value = self.value(route, data, margin)
        if isinstance(key := route[-1], str):
            return f"{self.text(key)}:{value if value[0].isspace() else ' ' + value}"
        return value if margin is None or self._source.is_json else f"- {value}"

    def value(self, route: Route, data: Any, margin: str | None) -> str:
        """Format the value at `route`. A YAML block under a key starts with a line break."""
        if isinstance(data, str):
            return self.text(data, "(," if margin is not None and "(" in data else "")
        if not isinstance(data, dict | list):
            return json.dumps(data).replace("Infinity", "1e999")
        members = list(data.items() if isinstance(data, dict) else enumerate(data))
        opening, closing = "{}" if isinstance(data, dict) else "[]"
        line = ", ".join(self.member((*route, key), item, None) for key, item in members)
        if margin is None or not self._spreads(route, data, len(f"{margin}{route[-1]}: [{line}]")):
            return opening + line + closing
        is_json, is_item = self._source.is_json, isinstance(route[-1], int)
        inner = margin + ("  " if is_item and not is_json else self._indent)
        if (
            isinstance(data, list)
            and not is_item
            and _LIST_WITHOUT_INDENT.search(self._source.text)
        ):
            inner = margin
        lines = [f"\n{inner}{self.member((*route, key), item, inner)}" for key, item in members]
        if is_json:
            return f"{opening}{','.join(lines)}\n{margin}{closing}"
        return "".join(lines).lstrip() if is_item else "".join(lines)

    def text(self, text: str, known: str = "") -> str:
        return text if not self._source.is_json and is_plain(text, known) else in_quotes(text)

    def text_like(self, old: ScalarNode, text: str) -> str:
        """Format `text` with the quotes of `old`, if it can have them."""
        quote = self._source.quote(old)
        return in_quotes(text, quote) if quote else self.text(text, "" if old.quoted else old.text)

    def _spreads(self, route: Route, data: Any, length: int) -> bool:
        """Return True if `data` is to have a line for each member."""
        if not data:
            return False
        if isinstance(data, dict) and (len(route) == 1 or length > _MAX_LINE_LENGTH):
            return True
        sections = children(self._source.root)
        kind = MappingNode if isinstance(data, dict) else ListNode
        own = [sections[route[0]]] if route[0] in sections else []
        if examples := _collections(own, len(route) - 1, kind):
            return self._is_spread(examples[-1])
        if len(route) == 2 and route[0] in ("actions", "goals"):
            return True
        examples = _collections([*sections.values()], len(route) - 1, kind)
        return bool(examples) and all(map(self._is_spread, examples))

    def _is_spread(self, node: DocumentNode) -> bool:
        source = self._source
        return source.is_block(node) or source.line_end(source.body(node).start + 1) is not None

    def _indentation_step(self) -> str:
        source, sections = self._source, children(self._source.root)
        for key, section in source.members(source.root).items():
            if isinstance(node := sections.get(key), MappingNode) and not node.alias:
                first = next(iter(source.members(node).values()), section)
                inner, outer = source.margin(first.start), source.margin(section.start)
                if inner and outer is not None and (step := inner[len(outer) :]):
                    return step
        return "  "


def _collections(nodes: list[DocumentNode], depth: int, kind: type) -> list[DocumentNode]:
    """Return the lists or the mappings that are `depth` levels below `nodes`, and not empty."""
    for _ in range(depth):
        nodes = [child for node in nodes for child in children(node).values()]
    return [node for node in nodes if isinstance(node, kind) and children(node)]
