"""YAML text to nodes, with aliases and merge keys resolved."""

import re
from collections.abc import Iterator
from itertools import count, pairwise
from typing import Any, Final, NamedTuple

import yaml

from goap.errors import DomainError, Place
from goap.formats.nodes import (
    MAX_NESTING,
    DocumentNode,
    ListNode,
    MappingNode,
    ScalarNode,
    check_nesting,
    make_scalar,
)

# MERGED: Hides from YAML the characters of an expression that it would misread.
# MERGED: Expressions are typed without quotes. But to YAML `!` starts a tag, a backtick does not sc
# MERGED: a comma splits a flow list even inside parentheses or a number. Those characters are swapp
# MERGED: placeholders, one for one so that columns hold, and swapped back in every scalar.

_HIDDEN: Final = "!`,:#[]{}"
_PRIVATE_USE: Final = 0xF0000
_PRIVATE_CHARACTER: Final = re.compile(r"[\U000f0000-\U000fffff]|\\U(000[fF][0-9a-fA-F]{4})")
_BACKTICKED: Final = re.compile(r"`[^`\n\"]*`")
_LANDMARK: Final = re.compile(r"[(),\]}\"]|:\s")
_DECIMAL_COMMA: Final = re.compile(
    r"((?:[=<>≤≥:*/]|\w [-+]) *+-?[0-9]++),(?=[0-9]++[fF]? *+[,\]}])"
)


class Mask:
    def __init__(self, source: str) -> None:
        found = _PRIVATE_CHARACTER.finditer(source)
        taken = {int(match[1], 16) if match[1] else ord(match[0]) for match in found}
        unused = (chr(code) for code in count(_PRIVATE_USE) if code not in taken)
        self._placeholders = dict(zip(_HIDDEN, unused, strict=False))
        self._hide = str.maketrans(self._placeholders)
        self._reveal = str.maketrans({mask: char for char, mask in self._placeholders.items()})

    def hidden(self, source: str) -> str:
        comma = self._placeholders[","]
        source = _BACKTICKED.sub(lambda name: name[0].translate(self._hide), source)
        source = _DECIMAL_COMMA.sub(lambda number: number[1] + comma, source)
        cuts = [-1, *sorted(_commas_in_parentheses(source)), len(source)]
        source = comma.join(source[after + 1 : end] for after, end in pairwise(cuts))
        return source.replace("!", self._placeholders["!"]).replace("`", self._placeholders["`"])

    def revealed(self, text: str) -> str:
        return text if text.isascii() else text.translate(self._reveal)


def _commas_in_parentheses(source: str) -> Iterator[int]:
    open_groups: list[list[int]] = []
    for mark in _LANDMARK.finditer(source):
        if mark[0] == "(":
            open_groups.append([])
        elif open_groups and mark[0] == ",":
            open_groups[-1].append(mark.start())
        elif open_groups and mark[0] == ")":
            yield from open_groups.pop()
        else:
            open_groups.clear()


# MERGED: Says what a person did, where YAML's parser says only what it expected.

_CONFLICT: Final = re.compile(r"^<{7} ", re.MULTILINE)
_FENCE: Final = re.compile(r"^```", re.MULTILINE)
_ANYWHERE: Final = (
    (_CONFLICT, "a merge conflict starts here; resolve it"),
    (_FENCE, "this is a Markdown fence; delete it, and any text outside it"),
)
_ON_THE_LINE: Final = (
    (r"^ *\t", "this line is indented with a tab; YAML needs spaces"),
    (r"^ *[\u200b\u2060\ufeff\u3000]", "this line starts with an invisible character; retype it"),
    (r"^ *(//|/\*)", "a comment starts with # in YAML"),
    (r"\w: +(>|\*=)[ =]*[\w-]", "`fact: value` takes no operator; write a list, as [Energy >= 25]"),
    (r"\? [^?]* : ", "a choice is written `a if condition else b`"),
)
_BY_PROBLEM: Final = {
    "exceeded maximum nesting": f"the document is nested more than {MAX_NESTING} deep",
    "mapping values are not allowed": (
        "this line is indented too far, the one above lacks its ': ', "
        "or a value that holds ': ' needs quotes"
    ),
    "could not find expected ':'": "a key needs a colon and a space after it",
    "did not find expected key": "its indentation matches no line above, or text follows a value",
}


def syntax_error(error: yaml.MarkedYAMLError, source: str, file: str) -> DomainError:
    for sign, cause in _ANYWHERE:
        if found := sign.search(source):
            return DomainError.at(place_of(found.start(), source, file), cause)
    problem = error.problem or ""
    mark = error.context_mark if "expected ':'" in problem else error.problem_mark
    place = Place(file, mark.line + 1, mark.column + 1) if mark else Place(file)
    line = "".join(source.split("\n", place.line)[place.line - 1 : place.line])[:1000]
    for pattern, cause in _ON_THE_LINE:
        if re.search(pattern, line):
            return DomainError.at(place, cause)
    for start, cause in _BY_PROBLEM.items():
        if problem.startswith(start):
            return DomainError.at(place, f"not valid YAML: {cause}")
    context = error.context_mark
    within = f" ({error.context} that starts on line {context.line + 1})" if context else ""
    return DomainError.at(place, f"not valid YAML: {problem}{within}")


def place_of(offset: int, source: str, file: str) -> Place:
    return Place(file, source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset))


MAX_ALIASED: Final = 4_000_000
"""The characters that a document gains when its aliases are written out."""

_LOADER: Final = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONTROL: Final = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]"
)


def parse_yaml(source: str, file: str) -> DocumentNode:
    if control := _CONTROL.search(source):
        message = f"this is a control character (U+{ord(control[0]):04X}); delete it"
        raise DomainError.at(place_of(control.start(), source, file), message)
    try:
        return _Composer(source, file).document()
    except yaml.MarkedYAMLError as error:
        raise syntax_error(error, source, file) from None
    except (yaml.YAMLError, ValueError) as error:
        raise DomainError.at(Place(file), f"not valid YAML: {error}") from None


class _Anchor(NamedTuple):
    node: DocumentNode
    size: int
    height: int


class _Composer:
    def __init__(self, source: str, file: str) -> None:
        self._lines = source.split("\n")
        self._file = file
        self._mask = Mask(source)
        self._events = yaml.parse(self._mask.hidden(source), Loader=_LOADER)
        self._anchors: dict[str, _Anchor] = {}
        self._size = self._aliased = self._deepest = 0

    def document(self) -> DocumentNode:
        nodes = [
            self._node(next(self._events), 0)
            for event in self._events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        nodes = [node for node in nodes if not (isinstance(node, ScalarNode) and node.empty)]
        if len(nodes) > 1:
            raise DomainError.at(nodes[1].place, "a second document starts here; one is allowed")
        return nodes[0] if nodes else ScalarNode("", Place(self._file))

    def _node(self, event: Any, depth: int, *, listed: bool = False) -> DocumentNode:
        place = Place(self._file, event.start_mark.line + 1, event.start_mark.column + 1)
        check_nesting(depth, place)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), place, depth)
        size_before, deepest_before = self._size, self._deepest
        self._size, self._deepest = size_before + 1, depth
        node: DocumentNode
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, place, listed=listed)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = ListNode(self._children(depth, listed=True), place)
        else:
            node = _merged(self._children(depth, listed=False), place)
        if event.anchor:
            size, height = self._size - size_before, self._deepest - depth
            self._anchors[event.anchor] = _Anchor(node, size, height)
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _scalar(self, event: Any, place: Place, *, listed: bool) -> ScalarNode:
        start, end, quoted = event.start_mark, event.end_mark, bool(event.style)
        folded = end.line > start.line
        if folded and listed and not quoted:
            self._refuse_an_item_within(range(start.line + 1, end.line + 1))
        self._size += len(event.value)
        return make_scalar(self._mask.revealed(event.value), place, quoted=quoted, folded=folded)

    def _refuse_an_item_within(self, lines: range) -> None:
        """YAML would join it to the one above, and `A > 1 - B > 2` is a sound condition."""
        for number, line in enumerate(self._lines[lines.start : lines.stop], lines.start + 1):
            if line.lstrip().startswith("- "):
                place = Place(self._file, number, line.index("-") + 1)
                raise DomainError.at(place, "this item is indented further than the one above")

    def _children(self, depth: int, *, listed: bool) -> list[DocumentNode]:
        children = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1, listed=listed))
        return children

    def _alias(self, name: str, place: Place, depth: int) -> DocumentNode:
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


def _merged(children: list[DocumentNode], place: Place) -> MappingNode:
    """A mapping, with the entries that its `<<` keys bring and it does not override."""
    own: list[tuple[ScalarNode, DocumentNode]] = []
    inherited: dict[str, tuple[ScalarNode, DocumentNode]] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key, ScalarNode):
            raise DomainError.at(key.place, "a key must be a name")
        if key.text != "<<" or key.quoted:
            own.append((key, value))
            continue
        for base in value.items if isinstance(value, ListNode) else [value]:
            if not isinstance(base, MappingNode):
                raise DomainError.at(key.place, "<< merges mappings only")
            for entry in base.entries:
                inherited.setdefault(entry[0].text, entry)
    for key, _ in own if inherited else ():
        inherited.pop(key.text, None)
    return MappingNode([*inherited.values(), *own], place, frozenset(inherited))
