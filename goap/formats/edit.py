"""Edits YAML or JSON text by splices, so that comments and layout stay as they are.

Each function returns the edited file. It parses the new text, and raises `DomainError` unless
exactly the intended data has changed. That refuses an edit of what a YAML anchor shares, while an
alias or a merged key is first given its own copy.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, Final, NamedTuple

from goap.errors import DomainError
from goap.formats.nodes import ListNode, MappingNode, ScalarNode, normalize_text
from goap.formats.saving import usual_newline
from goap.formats.source_file import (
    Route,
    SourceFile,
    Step,
    TextSpan,
    children,
    parse_source,
    scalars,
    to_data,
)
from goap.formats.style import Style, in_quotes, is_plain

_REMOVED: Final = object()
_ANCHOR: Final = re.compile(r" &[\w-]+|(?<=[\[{,])&[\w-]+ ")
_KEY: Final = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'(?:''|[^'])*')?.*?:(?!\S)""")
_SPACES: Final = re.compile(r"[^\S\r\n]*")
_LINE_BREAK: Final = re.compile(r"\r?\n?")
_BLANK_LINE: Final = re.compile(r"\r?\n[^\S\r\n]*(?=\r?\n)")


class Splice(NamedTuple):
    """New text for a range of offsets."""

    start: int
    end: int
    text: str = ""


class Replacement(NamedTuple):
    """New text for `node.text[start:end]`."""

    node: ScalarNode
    start: int
    end: int
    text: str


def put(source: SourceFile, route: Route, data: Any) -> SourceFile:
    """Set the value at `route`. Its last step may be a new key, or the index after a list's end."""
    source, step = _unshare(source, route), route[-1]
    parent = source.node_at(route[:-1])
    start, end = source.body(parent)
    is_bare = isinstance(parent, ScalarNode) or not source.text[start + 1 : end - 1].strip()
    if route[:-1] and is_bare and not children(parent):
        return put(source, route[:-1], {step: data} if isinstance(step, str) else [data])
    if step in source.members(parent):
        splices = _replace(source, route, data)
    else:
        splices = _insert(source, route, lambda margin: Style(source).member(route, data, margin))
    return _verified(source, splices, route, _changed(source.data, route, data))


def remove(source: SourceFile, routes: Collection[Route]) -> SourceFile:
    """Remove the members at `routes`, and any item of a list that this leaves empty."""
    by_parent: dict[Route, set[Step]] = defaultdict(set)
    for route in routes:
        source = _unshare(source, route)
        if not any(route[:depth] in routes for depth in range(len(route))):
            by_parent[route[:-1]].add(route[-1])
    splices: list[Splice] = []
    expected, route = source.data, ()
    while by_parent:
        steps = by_parent.pop(route := max(by_parent, key=len))
        parent = source.node_at(route)
        if route and isinstance(route[-1], int) and steps == children(parent).keys():
            by_parent[route[:-1]].add(route[-1])
            continue
        cut = _cut_from_block if source.is_block(parent) else _cut_from_brackets
        spans = source.members(parent)
        splices += cut(source, [*spans.values()], {spans[step] for step in steps & spans.keys()})
        for step in sorted(steps, reverse=True):
            expected = _changed(expected, (*route, step), _REMOVED)
    return _verified(source, splices, route, expected)


def duplicate(source: SourceFile, route: Route, name: ScalarNode, new_name: str) -> SourceFile:
    """Repeat the member at `route` after itself, with `new_name` for its scalar `name`."""
    start, end = source.members(source.node_at(route[:-1])).get(route[-1], TextSpan(0, 0))
    old = source.span(name)
    if not start <= old.start < end:
        raise _refusal(source, route)
    named = Style(source).text_like(name, new_name)
    copy = source.text[start : old.start] + named + source.text[old.end : end]
    copy = _ANCHOR.sub("", copy).replace("\r\n", "\n")
    new_route = (*route[:-1], route[-1] + 1 if isinstance(route[-1], int) else new_name)
    texts = [new_name if each is name else each.text for each in scalars(source.node_at(route))]
    with suppress(DomainError, KeyError):
        edited = _spliced(source, _insert(source, route, lambda _: copy, after=route[-1]))
        is_copy = [each.text for each in scalars(edited.node_at(new_route))] == texts
        if is_copy and _changed(edited.data, new_route, _REMOVED) == source.data:
            return edited
    raise _refusal(source, route)


def wrap_in_list(source: SourceFile, route: Route) -> SourceFile:
    """Turn the value at `route` into a list that holds it."""
    source = _unshare(source, (*route, 0))
    node = source.node_at(route)
    if isinstance(node, ScalarNode):
        return put(source, route, [to_data(node)])
    start, end = source.body(node)
    splices = [Splice(start, start, "["), Splice(end, end, "]")]
    if source.is_block(node):
        lines = re.compile(r"\n(?=[^\r\n]*\S)").finditer(source.text, start, end)
        splices = [Splice(start, start, "- "), *(Splice(n.end(), n.end(), "  ") for n in lines)]
    return _verified(source, splices, route, _changed(source.data, route, [to_data(node)]))


def replace_text(source: SourceFile, replacements: Iterable[Replacement]) -> SourceFile:
    """Change parts of scalars, wherever they are used. One gets quotes only if it needs them."""
    by_scalar: dict[object, dict[int, Replacement]] = defaultdict(dict)
    for each in replacements:
        by_scalar[each.node.place][each.start] = each
    splices, texts = [], {}
    for place, by_start in by_scalar.items():
        parts = [by_start[start] for start in sorted(by_start)]
        node, quote = parts[0].node, source.quote(parts[0].node)
        text = texts[place] = _apply(node.text, (Splice(*part[1:]) for part in parts))
        if not node.quoted and not is_plain(text, node.text):
            splices.append(Splice(*source.body(node), in_quotes(text)))
            continue
        for _, start, end, new in parts:
            written = in_quotes(new, quote)[1:-1] if quote else new
            splices.append(Splice(*source.locate(node, start, end), written))
    expected = [texts.get(node.place, node.text) for node in scalars(source.root)]
    with suppress(DomainError):
        edited = _spliced(source, splices)
        if [node.text for node in scalars(edited.root)] == expected:
            return edited
    raise DomainError.at(source.place(splices[0].start), "the new text cannot be written here")


def _unshare(source: SourceFile, route: Route) -> SourceFile:
    """Give each collection above `route` its own text, if it is an alias or a merged key."""
    for above in (route[:depth] for depth in range(1, len(route))):
        parent, node = source.node_at(above[:-1]), source.node_at(above)
        is_merged = isinstance(parent, MappingNode) and above[-1] in parent.inherited
        if node.alias and isinstance(node, MappingNode) and not is_merged:
            start, end = source.span(node)
            merge = Splice(start, end, f"{{<<: {source.text[start:end]}}}")
            source = _verified(source, [merge], above, source.data)
        elif node.alias or is_merged:
            source = put(source, above, to_data(node))
    return source


def _replace(source: SourceFile, route: Route, data: Any) -> list[Splice]:
    old, style = source.node_at(route), Style(source)
    member = source.members(source.node_at(route[:-1]))[route[-1]]
    start, end = source.span(old) if old.alias else source.body(old)
    if isinstance(old, ScalarNode) and isinstance(data, str) and old.text:
        return [Splice(start, end, style.text_like(old, data))]
    text = style.value(route, data, _margin(source, route, member))
    is_block = source.is_block(old) and not old.alias
    if isinstance(route[-1], int) or not (is_block or text[0] == "\n"):
        return [Splice(start, end, text if start < end else f" {text}")]
    # The value moves to or from the lines below its key. The comment on the key's line stays.
    colon = next(_KEY.finditer(source.text, member.start)).end()
    after = colon if is_block else end
    comment = source.text[after : source.line_end(after) or after]
    text = comment + text if text[0] == "\n" else f" {text}{comment}"
    return [Splice(colon, source.line_end(end) or end, text)]


def _insert(
    source: SourceFile, route: Route, write: Callable[[str | None], str], after: Step | None = None
) -> list[Splice]:
    """Add the member that `write` formats for a margin: `after` another, or else at the end."""
    parent = source.node_at(route[:-1])
    if not (members := source.members(parent)):
        inside = source.body(parent).start + 1
        return [Splice(inside, inside, write(None))]
    spans = [*members.values()]
    last = spans[-1] if after is None else members[after]
    text = write(_margin(source, route, last))
    if source.is_block(parent):
        margin = " " * (source.place(last.start).column - 1)
        deeper = margin + " " * isinstance(parent, ListNode)
        comments = re.compile(rf"[^\r\n]*(?:\s*\n{deeper} *#[^\r\n]*)*")
        at = next(comments.finditer(source.text, last.end)).end()
        is_spaced = len(spans) > 1 and all(
            _BLANK_LINE.search(source.text, one.end, other.start) for one, other in pairwise(spans)
        )
        return [Splice(at, at, "\n" * (1 + is_spaced) + margin + text)]
    if (own_line := source.margin(last.start)) is None:
        return [Splice(last.end, last.end, f", {text}")]
    if end := _end_of_comma(source, last):
        at = source.line_end(end) or end
        return [Splice(at, at, f"\n{own_line}{text},")]
    at = source.line_end(last.end) or last.end
    return [Splice(last.end, last.end, ","), Splice(at, at, f"\n{own_line}{text}")]


def _cut_from_block(
    source: SourceFile, spans: list[TextSpan], cut: set[TextSpan]
) -> Iterator[Splice]:
    for span in cut:
        if source.margin(span.start) is not None:
            yield _cut_lines(source, span)
    kept = [span for span in spans if span not in cut]
    if spans[0] in cut and source.margin(spans[0].start) is None:
        # It shares its line with a list's dash, so the next member moves up beside that.
        yield Splice(spans[0].start, kept[0].start if kept else spans[0].end)


def _cut_from_brackets(
    source: SourceFile, spans: list[TextSpan], cut: set[TextSpan]
) -> Iterator[Splice]:
    kept = [span for span in spans if span not in cut]
    for span in cut:
        end = _end_of_comma(source, span) or span.end
        ends_line, starts_line = source.line_end(end), source.margin(span.start) is not None
        if starts_line and ends_line:
            yield _cut_lines(source, TextSpan(span.start, end))
        elif starts_line or (kept and span < kept[-1] and not ends_line):
            yield Splice(span.start, next(_SPACES.finditer(source.text, end)).end())
        else:
            yield Splice(len(source.text[: span.start].rstrip(" \t")), end)
    if kept and spans[-1] in cut and not _end_of_comma(source, spans[-1]):
        comma = source.skip_gap(kept[-1].end)
        yield Splice(comma, comma + 1)


def _cut_lines(source: SourceFile, span: TextSpan) -> Splice:
    """Remove the lines of `span`. If there are blank lines on both sides, one of them goes too."""
    text, start = source.text, source.line_start(span.start)
    end = source.line_end(span.end) or span.end
    before = text[:start].removesuffix("\n").removesuffix("\r")
    if not before:
        return Splice(start, next(_LINE_BREAK.finditer(text, end)).end())
    if not before.rpartition("\n")[2].strip() and (blank := _BLANK_LINE.match(text, end)):
        end = blank.end()
    return Splice(len(before), end)


def _end_of_comma(source: SourceFile, member: TextSpan) -> int | None:
    at = source.skip_gap(member.end)
    return at + 1 if source.text.startswith(",", at) else None


def _margin(source: SourceFile, route: Route, member: TextSpan) -> str | None:
    """Return the indentation of `member`, or None if its value must stay on one line."""
    if source.is_json:
        return source.margin(member.start)
    return None if source.is_in_brackets(route) else " " * (source.place(member.start).column - 1)


def _verified(source: SourceFile, splices: list[Splice], route: Route, expected: Any) -> SourceFile:
    with suppress(DomainError):
        edited = _spliced(source, splices)
        if _comparable(edited.data) == _comparable(expected):
            return edited
    raise _refusal(source, route)


def _refusal(source: SourceFile, route: Route) -> DomainError:
    """Return the error for an edit at `route` that would change something else too, or nothing."""
    nodes = [source.root]
    for step in route:
        nodes += filter(None, [children(nodes[-1]).get(step)])
    cause = "this cannot be changed safely as it is written"
    if not source.is_json and _ANCHOR.search(source.text):
        cause = "a YAML anchor shares this with other places"
    return DomainError.at(nodes[-1].place, f"{cause}; edit it in the text")


def _spliced(source: SourceFile, splices: Iterable[Splice]) -> SourceFile:
    newline = usual_newline(source.text)
    splices = (each._replace(text=each.text.replace("\n", newline)) for each in splices)
    return parse_source(_apply(source.text, splices), source.name)


def _apply(text: str, splices: Iterable[Splice]) -> str:
    parts: list[str] = []
    at = 0
    for start, end, new in sorted(splices, key=lambda splice: splice.start):
        parts += text[at:start], new
        at = max(at, end)
    return "".join(parts) + text[at:]


def _changed(data: Any, route: Route, value: Any) -> Any:
    """Return a copy of plain `data` that has `value` at `route`."""
    if not route:
        return value
    members = dict(enumerate(data) if isinstance(data, list) else data)
    members[route[0]] = _changed(members.get(route[0]), route[1:], value)
    members = {key: member for key, member in members.items() if member is not _REMOVED}
    return [*members.values()] if isinstance(data, list) else members


def _comparable(data: Any) -> Any:
    """Return plain data as the parser would give it, with None for every empty collection."""
    if isinstance(data, dict):
        return {normalize_text(key): _comparable(value) for key, value in data.items()} or None
    if isinstance(data, list):
        return [*map(_comparable, data)] or None
    return normalize_text(data) if isinstance(data, str) else data
