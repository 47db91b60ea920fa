"""Parses YAML into nodes, with aliases and merge keys resolved."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, pairwise
from typing import Any, Final, NamedTuple

import yaml

from goap.errors import DomainError, Place
from goap.formats.nodes import (
    MAX_NESTING,
    DocumentNode,
    ListNode,
    MappingNode,
    Position,
    ScalarNode,
    check_nesting,
    make_scalar,
)

_MASKED_CHARACTERS: Final = "!`,:#[]{}"
_PRIVATE_USE: Final = 0xF0000
_PRIVATE_CHARACTER: Final = re.compile(r"[\U000f0000-\U000fffff]|\\U(000[fF][0-9a-fA-F]{4})")
_BACKTICKED: Final = re.compile(r"`[^`\n\"]*`")
_PUNCTUATION: Final = re.compile(r"[(),\]}\"]|:\s")
_DECIMAL_COMMA: Final = re.compile(
    r"((?:[=<>≤≥:*/]|\w [-+]) *+-?[0-9]++),(?=[0-9]++[fF]? *+[,\]}])"
)
_ERRORS_IN_FILE: Final = (
    (r"^<{7} ", "a merge conflict starts here; resolve it"),
    (r"^```", "this is a Markdown fence; delete it, and any text outside it"),
)
_ERRORS_ON_LINE: Final = (
    (r"^ *\t", "this line is indented with a tab; YAML needs spaces"),
    (r"^ *[\u200b\u2060\ufeff\u3000]", "this line starts with an invisible character; retype it"),
    (r"^ *(//|/\*)", "a comment starts with # in YAML"),
    (r"\w: +(>|\*=)[ =]*[\w-]", "`fact: value` takes no operator; write a list, as [Energy >= 25]"),
    (r"\? [^?]* : ", "a choice is written `a if condition else b`"),
)
_ERRORS_BY_YAML_PROBLEM: Final = {
    "exceeded maximum nesting": f"the document is nested more than {MAX_NESTING} deep",
    "mapping values are not allowed": (
        "this line is indented too far, the one above lacks its ': ', "
        "or a value that holds ': ' needs quotes"
    ),
    "could not find expected ':'": "a key needs a colon and a space after it",
    "did not find expected key": "its indentation matches no line above, or text follows a value",
}
MAX_ALIASED: Final = 4_000_000
"""The maximum number of characters that expanding its aliases may add to a document."""

_LOADER: Final = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONTROL: Final = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]"
)


def parse_yaml(source: str, file: str) -> DocumentNode:
    if control := _CONTROL.search(source):
        message = f"this is a control character (U+{ord(control[0]):04X}); delete it"
        raise DomainError.at(_place_of(control.start(), source, file), message)
    try:
        return _NodeBuilder(source, file).document()
    except yaml.MarkedYAMLError as error:
        raise _explain_syntax_error(error, source, file) from None
    except (yaml.YAMLError, ValueError) as error:
        raise DomainError.at(Place(file), f"not valid YAML: {error}") from None


class _Anchor(NamedTuple):
    """A node that aliases can refer to, with its size in characters and its nesting depth."""

    node: DocumentNode
    size: int
    height: int


class _NodeBuilder:
    """Builds nodes from PyYAML's events, and limits their nesting and expanded size."""

    def __init__(self, source: str, file: str) -> None:
        self._lines = source.split("\n")
        self._file = file
        self._mask = _Mask(source)
        self._events = yaml.parse(self._mask.hide(source), Loader=_LOADER)
        self._anchors: dict[str, _Anchor] = {}
        self._size = self._aliased = self._deepest = 0

    def document(self) -> DocumentNode:
        nodes = [
            self._build_node(next(self._events), 0)
            for event in self._events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        nodes = [node for node in nodes if not (isinstance(node, ScalarNode) and node.empty)]
        if len(nodes) > 1:
            raise DomainError.at(nodes[1].place, "a second document starts here; one is allowed")
        return nodes[0] if nodes else ScalarNode("", Place(self._file))

    def _build_node(self, event: Any, depth: int, *, in_list: bool = False) -> DocumentNode:
        place = Place(self._file, event.start_mark.line + 1, event.start_mark.column + 1)
        check_nesting(depth, place)
        if isinstance(event, yaml.AliasEvent):
            alias = (place.line, place.column), _end_of(event)
            return replace(self._resolve_alias(str(event.anchor), place, depth), alias=alias)
        size_before, deepest_before = self._size, self._deepest
        self._size, self._deepest = size_before + 1, depth
        node: DocumentNode
        if isinstance(event, yaml.ScalarEvent):
            node = self._build_scalar(event, place, in_list=in_list)
        elif isinstance(event, yaml.SequenceStartEvent):
            items, end = self._build_children(event, depth, in_list=True)
            node = ListNode(items, place, end=end)
        else:
            node = _merge_mapping(*self._build_children(event, depth, in_list=False), place)
        if event.anchor:
            size, height = self._size - size_before, self._deepest - depth
            self._anchors[event.anchor] = _Anchor(node, size, height)
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _build_scalar(self, event: Any, place: Place, *, in_list: bool) -> ScalarNode:
        start, end, quoted = event.start_mark, event.end_mark, bool(event.style)
        if end.line > start.line and in_list and not quoted:
            self._reject_nested_item(range(start.line + 1, end.line + 1))
        self._size += len(event.value)
        text = self._mask.reveal(event.value)
        return make_scalar(text, place, _end_of(event), quoted=quoted)

    def _reject_nested_item(self, lines: range) -> None:
        """Reject a list item that is indented too far. YAML would join it to the item above."""
        for number, line in enumerate(self._lines[lines.start : lines.stop], lines.start + 1):
            if line.lstrip().startswith("- "):
                place = Place(self._file, number, line.index("-") + 1)
                raise DomainError.at(place, "this item is indented further than the one above")

    def _build_children(
        self, opening: Any, depth: int, *, in_list: bool
    ) -> tuple[list[DocumentNode], Position]:
        """Return a collection's nodes, and its end: its closing bracket, or its last node's."""
        children = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._build_node(event, depth + 1, in_list=in_list))
        if opening.flow_style:
            return children, _end_of(event)
        return children, children[-1].alias[1] if children[-1].alias else children[-1].end

    def _resolve_alias(self, name: str, place: Place, depth: int) -> DocumentNode:
        if name not in self._anchors:
            raise DomainError.at(place, f"no anchor &{name} is complete before this alias")
        node, size, height = self._anchors[name]
        check_nesting(depth + height, place)
        self._deepest = max(self._deepest, depth + height)
        self._size += size
        self._aliased += size
        if self._aliased > MAX_ALIASED:
            raise DomainError.at(place, f"aliases expand to more than {MAX_ALIASED:,} characters")
        return node


def _end_of(event: Any) -> Position:
    return event.end_mark.line + 1, event.end_mark.column + 1


def _merge_mapping(children: list[DocumentNode], end: Position, place: Place) -> MappingNode:
    """Build a mapping from alternating keys and values, with the entries that `<<` brings."""
    own: list[tuple[ScalarNode, DocumentNode]] = []
    merges = []
    inherited: dict[str, tuple[ScalarNode, DocumentNode]] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key, ScalarNode):
            raise DomainError.at(key.place, "a key must be a name")
        if key.text != "<<" or key.quoted:
            own.append((key, value))
            continue
        merges.append((key, value))
        for base in value.items if isinstance(value, ListNode) else [value]:
            if not isinstance(base, MappingNode):
                raise DomainError.at(key.place, "<< merges mappings only")
            for entry in base.entries:
                inherited.setdefault(entry[0].text, entry)
    for key, _ in own if inherited else ():
        inherited.pop(key.text, None)
    entries = [*inherited.values(), *own]
    return MappingNode(entries, place, frozenset(inherited), tuple(merges), end=end)


class _Mask:
    """Hides from YAML the characters of an unquoted expression that it would misread.

    In YAML, `!` starts a tag, a backtick cannot start a value, and a comma splits a bracketed list
    even inside parentheses or a number. Each such character is replaced by one placeholder, so
    columns stay correct, and is restored in every scalar.
    """

    def __init__(self, source: str) -> None:
        found = _PRIVATE_CHARACTER.finditer(source)
        taken = {int(match[1], 16) if match[1] else ord(match[0]) for match in found}
        unused = (chr(code) for code in count(_PRIVATE_USE) if code not in taken)
        self._placeholders = dict(zip(_MASKED_CHARACTERS, unused, strict=False))
        self._hide_table = str.maketrans(self._placeholders)
        self._reveal_table = str.maketrans(
            {mask: char for char, mask in self._placeholders.items()}
        )

    def hide(self, source: str) -> str:
        comma = self._placeholders[","]
        source = _BACKTICKED.sub(lambda name: name[0].translate(self._hide_table), source)
        source = _DECIMAL_COMMA.sub(lambda number: number[1] + comma, source)
        cuts = [-1, *sorted(_commas_in_parentheses(source)), len(source)]
        source = comma.join(source[after + 1 : end] for after, end in pairwise(cuts))
        return source.replace("!", self._placeholders["!"]).replace("`", self._placeholders["`"])

    def reveal(self, text: str) -> str:
        return text if text.isascii() else text.translate(self._reveal_table)


def _commas_in_parentheses(source: str) -> Iterator[int]:
    """Yield the offset of each comma that is inside a pair of parentheses."""
    open_groups: list[list[int]] = []
    for mark in _PUNCTUATION.finditer(source):
        if mark[0] == "(":
            open_groups.append([])
        elif open_groups and mark[0] == ",":
            open_groups[-1].append(mark.start())
        elif open_groups and mark[0] == ")":
            yield from open_groups.pop()
        else:
            open_groups.clear()


def _explain_syntax_error(error: yaml.MarkedYAMLError, source: str, file: str) -> DomainError:
    """Return an error that names the user's likely mistake, not only what YAML expected."""
    for pattern, cause in _ERRORS_IN_FILE:
        if found := re.search(pattern, source, re.MULTILINE):
            return DomainError.at(_place_of(found.start(), source, file), cause)
    problem = error.problem or ""
    mark = error.context_mark if "expected ':'" in problem else error.problem_mark
    place = Place(file, mark.line + 1, mark.column + 1) if mark else Place(file)
    line = "".join(source.split("\n", place.line)[place.line - 1 : place.line])[:1000]
    for pattern, cause in _ERRORS_ON_LINE:
        if re.search(pattern, line):
            return DomainError.at(place, cause)
    for start, cause in _ERRORS_BY_YAML_PROBLEM.items():
        if problem.startswith(start):
            return DomainError.at(place, f"not valid YAML: {cause}")
    context = error.context_mark
    within = f" ({error.context} that starts on line {context.line + 1})" if context else ""
    return DomainError.at(place, f"not valid YAML: {problem}{within}")


def _place_of(offset: int, source: str, file: str) -> Place:
    return Place(file, source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset))
