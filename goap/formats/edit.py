"""Adds a scenario, a test or a cost to a domain file's text, leaving every other character alone.

Finding the place takes some guessing about how the file is laid out. So the result is read
again, and given back only if that one thing has changed.
"""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, Final

from goap.errors import DomainError, Place, ProblemCollector
from goap.formats.document import to_document
from goap.formats.load import ReadText, is_json, loads_with, parse, read_text
from goap.formats.nodes import DocumentNode, ListNode, MappingNode, ScalarNode
from goap.formats.writer import Spelling
from goap.model.declarations import DomainTest, Scenario
from goap.model.validation import validate_domain

_JSON_TOKEN: Final = re.compile(r'(?P<note>//[^\n]*|/\*.*?\*/)|"(?:\\.|[^"\\])*"|\S', re.DOTALL)
_YAML_TOKEN: Final = re.compile(
    r"""(?P<note>(?<!\S)#[^\n]*)|"(?:\\.|[^"\\])*"|(?<!\w)'[^']*'|`[^`\n]*`|\S""", re.DOTALL
)
_NEXT_SECTION: Final = re.compile(r"(?!#|-\s)\S")


def add_entry(
    source: str, file: str, entry: Scenario | DomainTest, read: ReadText = read_text
) -> str:
    """`source` with `entry` as the last of its `scenarios` or `tests`.

    `file` and `read` are as for `loads_with`. Raises `DomainError` if `source` does not load, if
    the name is taken, or if the entry does not fit the domain.
    """
    section = "scenarios" if isinstance(entry, Scenario) else "tests"
    domain = loads_with(read, source, file)
    if entry.name in (present := getattr(domain, section)):
        message = f"there is already a {section[:-1]} named '{entry.name}'"
        raise DomainError.at(present[entry.name].place, message)
    addition: dict[str, Any] = {section: {**present, entry.name: entry}}
    wanted = replace(domain, **addition)
    data = to_document(wanted)[section][entry.name]
    text = _Text(source, file)
    spliced = text.with_entry(section, entry.name, data)
    with suppress(DomainError):
        if loads_with(read, spliced, file) == wanted:
            return spliced
    validate_domain(wanted, ProblemCollector())
    line = text.spelling.inline_entry(entry.name, data)
    message = f"cannot add to `{section}` as it is written here; add this by hand: {line}"
    raise DomainError.at(Place(file), message)


def set_cost(source: str, file: str, action: str, cost: float) -> str:
    """`source` with a constant cost for an action that it declares. Raises `DomainError`."""
    text = _Text(source, file)
    written, actions = text.spelling.inline(cost), _actions(text.root)
    if isinstance(declared := actions.get(action), MappingNode):
        wanted = {name: _outline(node) for name, node in actions.items()}
        wanted[action]["cost"] = written
        spliced = text.with_key(declared, "cost", written)
        with suppress(DomainError):
            after = _actions(parse(spliced, file))
            if {name: _outline(node) for name, node in after.items()} == wanted:
                return spliced
    message = f"cannot set the cost of '{action}' as it is written here; write `cost: {written}`"
    raise DomainError.at(declared.place if declared else Place(file), message)


class _Text:
    def __init__(self, source: str, file: str) -> None:
        self._source = source
        self._newline = "\r\n" if 2 * source.count("\r\n") > source.count("\n") else "\n"
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        self._tokens = _JSON_TOKEN if is_json(file) else _YAML_TOKEN
        root = parse(source, file)
        assert isinstance(root, MappingNode)
        self.root = root
        self.spelling = Spelling(is_json(file), self._indentation_step())

    def with_entry(self, section: str, name: str, data: dict[str, Any]) -> str:
        root, spelling = self.root, self.spelling
        key, node = _entry(root, section) or (None, root)
        if key is None and self._is_bracketed(root):
            return self._in_brackets(root, spelling.nested(section, name, data))
        if key is None:
            lines = spelling.block_entry(name, data, self._margin(root) + spelling.step)
            gap = [""] if re.search(r"\n\r?\n\S", self._source) else []
            return self._after_block(root, [*gap, f"{self._margin(root)}{section}:", *lines])
        listed = isinstance(node, ListNode)
        if self._is_bracketed(node):
            one = spelling.inline({"name": name} | data) if listed else None
            return self._in_brackets(node, [one or spelling.inline_entry(name, data)])
        if isinstance(node, ScalarNode) and (node.text or self._is_bracketed(root)):
            at = self._offset(node)
            return self._edited(at, at + len(node.text), spelling.inline({name: data}))
        members = _members(node)
        margin = self._margin(members[0]) if members else self._margin(key) + spelling.step
        last = node.entries[-1][1] if isinstance(node, MappingNode) and members else node
        spread = isinstance(last, MappingNode) and not self._is_bracketed(last)
        if listed:
            return self._after_block(key, spelling.block_item(name, data, self._margin(node)))
        return self._after_block(key, spelling.block_entry(name, data, margin, spread=spread))

    def with_key(self, owner: MappingNode, name: str, value: str) -> str:
        key, old = _entry(owner, name) or (None, None)
        if key and key.text not in owner.inherited and isinstance(old, ScalarNode):
            at = self._offset(old)
            quotes = 2 * old.quoted
            return self._edited(at, at + len(old.text) + quotes, value)
        line = f"{self.spelling.inline(name)}: {value}"
        if self._is_bracketed(owner) or not owner.entries:
            return self._in_brackets(owner, [line])
        last = owner.entries[-1][0]
        column = self._offset(last) - self._line_starts[_line(last) - 1]
        rest = re.compile(rf"[^\r\n]*(?:(?:\r?\n *)*\r?\n {{{column}}}[ -][^\r\n]*)*")
        at = next(rest.finditer(self._source, self._offset(last))).end()
        return self._edited(at, at, f"\n{' ' * column}{line}")

    def _after_block(self, start: DocumentNode, lines: list[str]) -> str:
        """After the last line of a section, or of the root. What heads the next one stays put."""
        margin = len(self._margin(start))
        at = end = self._line_starts[_line(start) - 1]
        for number, line in enumerate(self._source[at:].split("\n")):
            at += len(line) + 1
            if number and line.startswith(("---", "...")):
                break
            if number and start is not self.root and _NEXT_SECTION.match(line, margin):
                break
            if line.strip() and (start is self.root or not line.startswith("#", margin)):
                end = at
        if end > len(self._source):
            return self._edited(end, end, "".join(f"\n{line}" for line in lines))
        return self._edited(end, end, "".join(f"{line}\n" for line in lines))

    def _in_brackets(self, node: DocumentNode, lines: list[str]) -> str:
        """After the last member: on lines of its own if that one is, and else beside it."""
        last, closing = self._last_tokens(node)
        members, trailing = _members(node), self._source[last - 1] == ","
        comma = "," if members and not trailing else ""
        lines = [*lines[:-1], lines[-1] + "," * trailing]
        if members and _line(members[-1]) <= _line(node):
            margin = None
        elif members:
            margin = self._margin(members[-1])
        else:
            spread = "\n" in self._source[last:closing]
            margin = self._margin(node) + self.spelling.step if spread else None
        if margin is None:
            beside = "".join(line.strip() for line in lines)
            return self._edited(last, last, f"{comma} {beside}" if members else beside)
        end = self._end_of_line(last, closing)
        added = "".join(f"\n{margin}{line}" for line in lines)
        return self._source[:last] + comma + self._edited(end, end, added)[last:]

    def _last_tokens(self, node: DocumentNode) -> tuple[int, int]:
        """Where the last token before the closing bracket ends, and where that bracket is."""
        depth = last = 0
        for token in self._tokens.finditer(self._source, self._offset(node)):
            depth += (token[0] in "{[") - (token[0] in "}]")
            if depth == 0 and token[0] in "}]":
                return last, token.start()
            last = last if token["note"] else token.end()
        return last, len(self._source)

    def _end_of_line(self, at: int, limit: int) -> int:
        """Past the comments that start on the line of `at`; `at` if the line goes on to `limit`."""
        for note in self._tokens.finditer(self._source, at, limit):
            if "\n" in self._source[at : note.start()]:
                break
            at = note.start() + len(note[0].rstrip("\r"))
        return at

    def _edited(self, start: int, end: int, text: str) -> str:
        return self._source[:start] + text.replace("\n", self._newline) + self._source[end:]

    def _indentation_step(self) -> str:
        for key, value in self.root.entries:
            for member in _members(value)[:1]:
                if step := self._margin(member).removeprefix(self._margin(key)):
                    return step
        return "  "

    def _is_bracketed(self, node: DocumentNode) -> bool:
        opening = re.compile(r"(?:&\S+\s+)?[{\[]").match(self._source, self._offset(node))
        return opening is not None and not isinstance(node, ScalarNode)

    def _margin(self, node: DocumentNode) -> str:
        line = self._source[self._line_starts[_line(node) - 1] : self._offset(node)]
        return line.removesuffix(line.lstrip())

    def _offset(self, node: DocumentNode) -> int:
        assert node.place is not None
        return self._line_starts[_line(node) - 1] + node.place.column - 1


def _entry(node: DocumentNode, name: str) -> tuple[ScalarNode, DocumentNode] | None:
    entries = reversed(node.entries) if isinstance(node, MappingNode) else ()
    return next((entry for entry in entries if entry[0].text.lower() == name), None)


def _actions(root: DocumentNode) -> dict[str, DocumentNode]:
    """Of a mapping by name, or of a list whose items carry their names."""
    _, section = _entry(root, "actions") or (None, None)
    if isinstance(section, MappingNode):
        return {key.text: node for key, node in section.entries}
    named = ((_entry(item, "name"), item) for item in _members(section or ListNode()))
    return {name[1].text: item for name, item in named if name and isinstance(name[1], ScalarNode)}


def _outline(node: DocumentNode) -> Any:
    """What it says, without where."""
    if isinstance(node, MappingNode):
        return {key.text.lower(): _outline(value) for key, value in node.entries}
    return node.text if isinstance(node, ScalarNode) else [*map(_outline, node.items)]


def _line(node: DocumentNode) -> int:
    assert node.place is not None
    return node.place.line


def _members(node: DocumentNode) -> list[DocumentNode]:
    if isinstance(node, MappingNode):
        return [key for key, _ in node.entries]
    return node.items if isinstance(node, ListNode) else []
