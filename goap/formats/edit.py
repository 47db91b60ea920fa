"""Adds a scenario, a test or a cost to the text of a domain file, changing nothing else.

Finding the right position needs some guesses about the file's layout. So the edited text is loaded
again, and is returned only if exactly the intended thing has changed.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Final

from goap.errors import DomainError, Place, ProblemCollector
from goap.formats.document import to_document
from goap.formats.load import ReadText, is_json, loads_with, parse, read_text
from goap.formats.nodes import DocumentNode, ListNode, MappingNode, ScalarNode
from goap.formats.saving import usual_newline
from goap.formats.writer import dump_inline
from goap.model.declarations import DomainTest, Scenario
from goap.model.validation import validate_domain

_MAX_LINE_LENGTH: Final = 100
_JSON_TOKEN: Final = re.compile(r'(?P<comment>//[^\n]*|/\*.*?\*/)|"(?:\\.|[^"\\])*"|\S', re.DOTALL)
_YAML_TOKEN: Final = re.compile(
    r"""(?P<comment>(?<!\S)#[^\n]*)|"(?:\\.|[^"\\])*"|(?<!\w)'[^']*'|`[^`\n]*`|\S""", re.DOTALL
)
_NEXT_SECTION: Final = re.compile(r"(?!#|-\s)\S")


def add_entry(
    source: str, file: str, entry: Scenario | DomainTest, read: ReadText = read_text
) -> str:
    """Return `source` with `entry` added at the end of its `scenarios` or `tests`.

    `file` names the source, and `read` returns the text of included files. Raises `DomainError` if
    `source` does not load, if the name is taken, or if the entry does not fit the domain.
    """
    section = "scenarios" if isinstance(entry, Scenario) else "tests"
    domain = loads_with(read, source, file)
    if entry.name in (present := getattr(domain, section)):
        message = f"there is already a {section[:-1]} named '{entry.name}'"
        raise DomainError.at(present[entry.name].place, message)
    addition: dict[str, Any] = {section: {**present, entry.name: entry}}
    wanted = replace(domain, **addition)
    data = to_document(wanted)[section][entry.name]
    editor = _TextEditor(source, file)
    edited = editor.with_entry(section, entry.name, data)
    with suppress(DomainError):
        if loads_with(read, edited, file) == wanted:
            return edited
    validate_domain(wanted, ProblemCollector())
    line = editor.inline_entry(entry.name, data)
    message = f"cannot add to `{section}` as it is written here; add this by hand: {line}"
    raise DomainError.at(Place(file), message)


def set_cost(source: str, file: str, action: str, cost: float) -> str:
    """Return `source` with the cost of `action` set to a constant. Raises `DomainError`."""
    editor = _TextEditor(source, file)
    written, actions = editor.inline(cost), _action_nodes(editor.root)
    if isinstance(declared := actions.get(action), MappingNode):
        wanted = {name: _to_plain(node) for name, node in actions.items()}
        wanted[action]["cost"] = written
        edited = editor.with_key(declared, "cost", written)
        with suppress(DomainError):
            after = _action_nodes(parse(edited, file))
            if {name: _to_plain(node) for name, node in after.items()} == wanted:
                return edited
    message = f"cannot set the cost of '{action}' as it is written here; write `cost: {written}`"
    raise DomainError.at(declared.place if declared else Place(file), message)


class _TextEditor:
    """Makes edited copies of a YAML or JSON text, in the style of the surrounding lines."""

    def __init__(self, source: str, file: str) -> None:
        self._source = source
        self._newline = usual_newline(source)
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        self._tokens = _JSON_TOKEN if is_json(file) else _YAML_TOKEN
        root = parse(source, file)
        assert isinstance(root, MappingNode)
        self.root = root
        self._indent = self._indentation_step()
        self.inline = partial(dump_inline, as_json=is_json(file))

    def with_entry(self, section: str, name: str, data: dict[str, Any]) -> str:
        """Return the text with a new entry at the end of a top-level section."""
        root = self.root
        key, node = _find_entry(root, section) or (None, root)
        if key is None and self._is_bracketed(root):
            entry = self._indent + self.inline_entry(name, data)
            return self._append_in_brackets(root, [f"{self.inline(section)}: {{", entry, "}"])
        if key is None:
            lines = self._block_entry(name, data, self._margin(root) + self._indent)
            gap = [""] if re.search(r"\n\r?\n\S", self._source) else []
            return self._append_to_block(root, [*gap, f"{self._margin(root)}{section}:", *lines])
        is_list = isinstance(node, ListNode)
        if self._is_bracketed(node):
            one = self.inline({"name": name} | data) if is_list else None
            return self._append_in_brackets(node, [one or self.inline_entry(name, data)])
        if isinstance(node, ScalarNode) and (node.text or self._is_bracketed(root)):
            at = self._offset(node)
            return self._splice(at, at + len(node.text), self.inline({name: data}))
        members = _members(node)
        margin = self._margin(members[0]) if members else self._margin(key) + self._indent
        last = node.entries[-1][1] if isinstance(node, MappingNode) and members else node
        spread = isinstance(last, MappingNode) and not self._is_bracketed(last)
        if is_list:
            margin = self._margin(node)
            first = f"{margin}- {self.inline_entry('name', name)}"
            return self._append_to_block(key, [first, *self._block_keys(data, f"{margin}  ")])
        return self._append_to_block(key, self._block_entry(name, data, margin, spread=spread))

    def with_key(self, owner: MappingNode, name: str, value: str) -> str:
        """Return the text with the key `name` of the mapping `owner` set to `value`."""
        key, old = _find_entry(owner, name) or (None, None)
        if key and key.text not in owner.inherited and isinstance(old, ScalarNode):
            at = self._offset(old)
            quotes = 2 * old.quoted
            return self._splice(at, at + len(old.text) + quotes, value)
        line = f"{self.inline(name)}: {value}"
        if self._is_bracketed(owner) or not owner.entries:
            return self._append_in_brackets(owner, [line])
        last = owner.entries[-1][0]
        column = self._offset(last) - self._line_starts[_line_of(last) - 1]
        rest = re.compile(rf"[^\r\n]*(?:(?:\r?\n *)*\r?\n {{{column}}}[ -][^\r\n]*)*")
        at = next(rest.finditer(self._source, self._offset(last))).end()
        return self._splice(at, at, f"\n{' ' * column}{line}")

    def inline_entry(self, name: str, data: Any) -> str:
        return f"{self.inline(name)}: {self.inline(data)}"

    def _block_entry(
        self, name: str, data: dict[str, Any], margin: str, *, spread: bool = False
    ) -> list[str]:
        """Return the lines of a YAML entry: one, or one for each key if `spread` or too long."""
        line = margin + self.inline_entry(name, data)
        if not data or (len(line) <= _MAX_LINE_LENGTH and not spread):
            return [line]
        return [f"{margin}{self.inline(name)}:", *self._block_keys(data, margin + self._indent)]

    def _block_keys(self, data: dict[str, Any], margin: str) -> Iterator[str]:
        for key, value in data.items():
            if isinstance(value, dict):
                yield from self._block_entry(key, value, margin)
            else:
                yield margin + self.inline_entry(key, value)

    def _append_to_block(self, start: DocumentNode, lines: list[str]) -> str:
        """Return the text with `lines` added at the end of the section, or the root, at `start`."""
        margin = len(self._margin(start))
        at = end = self._line_starts[_line_of(start) - 1]
        for number, line in enumerate(self._source[at:].split("\n")):
            at += len(line) + 1
            if number and line.startswith(("---", "...")):
                break
            if number and start is not self.root and _NEXT_SECTION.match(line, margin):
                break
            if line.strip() and (start is self.root or not line.startswith("#", margin)):
                end = at
        if end > len(self._source):
            return self._splice(end, end, "".join(f"\n{line}" for line in lines))
        return self._splice(end, end, "".join(f"{line}\n" for line in lines))

    def _append_in_brackets(self, node: DocumentNode, lines: list[str]) -> str:
        """Return the text with `lines` added as the last item of a `[...]` or `{...}` node."""
        last, closing = self._last_tokens(node)
        members, trailing = _members(node), self._source[last - 1] == ","
        comma = "," if members and not trailing else ""
        lines = [*lines[:-1], lines[-1] + "," * trailing]
        if members and _line_of(members[-1]) <= _line_of(node):
            margin = None
        elif members:
            margin = self._margin(members[-1])
        else:
            spread = "\n" in self._source[last:closing]
            margin = self._margin(node) + self._indent if spread else None
        if margin is None:
            joined = "".join(line.strip() for line in lines)
            return self._splice(last, last, f"{comma} {joined}" if members else joined)
        end = self._end_of_line(last, closing)
        added = "".join(f"\n{margin}{line}" for line in lines)
        return self._source[:last] + comma + self._splice(end, end, added)[last:]

    def _last_tokens(self, node: DocumentNode) -> tuple[int, int]:
        """Return (where the last item inside the brackets ends, where the closing bracket is)."""
        depth = last = 0
        for token in self._tokens.finditer(self._source, self._offset(node)):
            depth += (token[0] in "{[") - (token[0] in "}]")
            if depth == 0 and token[0] in "}]":
                return last, token.start()
            last = last if token["comment"] else token.end()
        return last, len(self._source)

    def _end_of_line(self, at: int, limit: int) -> int:
        """Return the offset after any comments that follow `at` on its line, before `limit`."""
        for comment in self._tokens.finditer(self._source, at, limit):
            if "\n" in self._source[at : comment.start()]:
                break
            at = comment.start() + len(comment[0].rstrip("\r"))
        return at

    def _splice(self, start: int, end: int, text: str) -> str:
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
        """Return the indentation of the line on which `node` starts."""
        line = self._source[self._line_starts[_line_of(node) - 1] : self._offset(node)]
        return line.removesuffix(line.lstrip())

    def _offset(self, node: DocumentNode) -> int:
        assert node.place is not None
        return self._line_starts[_line_of(node) - 1] + node.place.column - 1


def _find_entry(node: DocumentNode, name: str) -> tuple[ScalarNode, DocumentNode] | None:
    entries = reversed(node.entries) if isinstance(node, MappingNode) else ()
    return next((entry for entry in entries if entry[0].text.lower() == name), None)


def _action_nodes(root: DocumentNode) -> dict[str, DocumentNode]:
    """Return the node of each action by name, whether `actions` is a mapping or a list."""
    _, section = _find_entry(root, "actions") or (None, None)
    if isinstance(section, MappingNode):
        return {key.text: node for key, node in section.entries}
    named = ((_find_entry(item, "name"), item) for item in _members(section or ListNode()))
    return {name[1].text: item for name, item in named if name and isinstance(name[1], ScalarNode)}


def _to_plain(node: DocumentNode) -> Any:
    """Convert a node to plain data without places, so that it can be compared."""
    if isinstance(node, MappingNode):
        return {key.text.lower(): _to_plain(value) for key, value in node.entries}
    return node.text if isinstance(node, ScalarNode) else [*map(_to_plain, node.items)]


def _line_of(node: DocumentNode) -> int:
    assert node.place is not None
    return node.place.line


def _members(node: DocumentNode) -> list[DocumentNode]:
    if isinstance(node, MappingNode):
        return [key for key, _ in node.entries]
    return node.items if isinstance(node, ListNode) else []
