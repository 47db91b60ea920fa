"""Commands on the name at the editor's cursor, or on the selected nodes, such as rename."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import count, product, starmap
from string import digits
from typing import Final, NamedTuple, TypeAlias

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.editing import refactoring
from goap.editing.draft import Draft, Edit, describe
from goap.editing.index import Index, Occurrence, Symbol
from goap.editing.structure import KeyPath, Named, NameKind, shape_at
from goap.errors import GoapError, Place
from goap.formats.document import join_names
from goap.formats.nodes import normalize_text
from goap.search.result import format_count
from studio.models.document import Document
from studio.models.forms import SECTIONS, read_only_reason
from studio.models.jobs import CancelToken
from studio.models.notifier import Question
from studio.models.rows import place_text
from studio.models.session import Page, Session
from studio.models.source import DraftReader

_NAME_KINDS: Final = {
    NodeKind.FACT: NameKind.FACT,
    NodeKind.ACTION: NameKind.ACTION,
    NodeKind.GOAL: NameKind.GOAL,
    NodeKind.TARGET: NameKind.KIND,
    NodeKind.MODE: NameKind.MODE,
    NodeKind.RULE: NameKind.RULE,
}
_MAX_USES_LISTED: Final = 10

Done: TypeAlias = Callable[[str], object]


class Subject(NamedTuple):
    """What a command acts on, with the index of the text as it was when the command began."""

    symbol: Symbol
    names: Index
    every: list[Symbol]
    """All the selected nodes if `symbol` is one of them, or else only `symbol`."""
    shared: list[Symbol]
    """Those of them that another domain uses."""


def selected_symbol(session: Session) -> Symbol | None:
    """Return the selected target, or the name of the selected node."""
    navigation = session.navigation
    if navigation.target is not None:
        return Symbol(NameKind.TARGET, navigation.target)
    node = navigation.selection
    return Symbol(_NAME_KINDS[node.kind], node.name) if node and node.kind in _NAME_KINDS else None


def symbol_at(path: KeyPath) -> Symbol:
    """Return what the file declares at `path`."""
    section = shape_at(path[:-1])
    assert isinstance(section, Named)
    assert section.kind is not None
    return Symbol(section.kind, str(path[-1]))


def has_subject(session: Session) -> bool:
    is_editing = session.navigation.page is Page.SOURCE
    return session.document is not None and (is_editing or selected_symbol(session) is not None)


def go_to_definition(session: Session) -> None:
    """Show where the name at the cursor, or the selected node, is declared."""
    document, navigation = session.document, session.navigation

    def show(subject: Subject) -> None:
        symbol, index = subject.symbol, subject.names
        if definition := index.definition(symbol):
            navigation.show_source(definition.place)
        elif symbol.kind is NameKind.FILE and (file := index.included_file(symbol)):
            navigation.show_source(Place(file))
        else:
            session.notifier.show_error(f"No file declares the {symbol}.")

    is_editing = document and navigation.page is Page.SOURCE and document.source.is_data
    if document and not is_editing and (place := document.place_of(navigation.selection)):
        navigation.show_source(place)
    else:
        _with_subject(session, show)


def find_uses(session: Session, show: Callable[[str, list[Occurrence]], object]) -> None:
    """Pass a title and the uses of the subject to `show`, or say that there is none."""

    def on_found(subject: Subject) -> None:
        if uses := subject.names.uses(subject.symbol):
            show(f"{format_count(len(uses), 'use')} of the {subject.symbol}", uses)
        else:
            session.notifier.show_status(f"Nothing uses the {subject.symbol}")

    _with_subject(session, on_found)


def ask_to_rename(session: Session) -> None:
    """Ask for a new name for the subject, and rename it in every file as one undo step."""

    def ask(subject: Subject) -> None:
        symbol, uses = subject.symbol, subject.names.uses(subject.symbol)
        answers = {"Rename": partial(rename, session, symbol)}
        text = (
            f"This renames the {symbol} and its {format_count(len(uses), 'use')}, in every file "
            "that has one. Your game’s code is not changed."
        )
        entry, validate = ("New name", symbol.name), partial(_name_error, subject)
        session.notifier.ask(Question("Rename", text, answers, entry, False, validate))

    _with_subject(session, ask)


def rename(session: Session, symbol: Symbol, name: str, done: Done | None = None) -> None:
    """Rename `symbol` in every file. `done` is as for `Document.apply`."""
    if (document := session.document) is not None:
        names = {symbol: normalize_text(name)}
        _apply(session, "Rename", names, renaming(document, names), done)


def renaming(document: Document, names: Mapping[Symbol, str]) -> Edit:
    """Return the edit that gives new names to some symbols of one declaration, in every file."""
    return document.everywhere(
        next(iter(names)), lambda draft: [refactoring.rename(draft, *n) for n in names.items()]
    )


def ask_to_delete(session: Session) -> None:
    """Delete the subject, or all selected nodes. First say what will go with them, if anything."""

    def ask(subject: Subject) -> None:
        every, document = subject.every, session.document

        def edit(draft: Draft) -> None:
            refactoring.delete(draft, *every)

        def delete(_: str) -> None:
            whole = document.everywhere(every[0], edit) if document and subject.shared else edit
            _apply(session, "Delete", dict.fromkeys(every, ""), whole)

        if subject.shared and len(every) > 1:
            session.notifier.show_error(
                f"Another domain uses the {subject.shared[0]}, so delete it by itself."
            )
            return
        if not (uses := refactoring.what_would_break(subject.names, *every)):
            delete("")
            return
        lines = [
            f"{describe(use.item.path)}: {use.node.text}  ({place_text(use.place)})" for use in uses
        ]
        if (more := len(lines) - _MAX_USES_LISTED) > 1:
            lines[_MAX_USES_LISTED:] = [f"and {more:,} more"]
        what, it = (f"the {every[0]}", "it") if len(every) == 1 else (f"these {len(every)}", "one")
        text = "\n".join([f"Deleting {what} also removes each part that uses {it}:\n", *lines])
        session.notifier.ask(Question("Delete", text, {"Delete": delete}))

    _with_subject(session, ask)


def duplicate(session: Session) -> None:
    """Copy the subject, or each selected node, under the next free name. Select the copies."""

    def copy(subject: Subject) -> None:
        index, copies, paths = subject.names, dict[Symbol, Symbol](), {}
        for symbol in subject.every:
            if (definition := index.definition(symbol)) is None:
                session.notifier.show_error(f"No file declares the {symbol}.")
                return
            named = (symbol._replace(name=f"{symbol.name.rstrip(digits)}{n}") for n in count(2))
            copies[symbol] = next(
                s for s in named if not (index.definition(s) or s in copies.values())
            )
            paths[definition.item.path] = copies[symbol].name
        names = {symbol: new.name for symbol, new in copies.items()}
        _apply(session, "Duplicate", names, lambda d: [*starmap(d.duplicate, paths.items())])

    _with_subject(session, copy)


def paths_to_group(session: Session) -> list[KeyPath]:
    """Return where the file declares the selected nodes that can have a group."""
    nodes = () if read_only_reason(session) else session.navigation.selected_nodes
    kinds = NodeKind.ACTION, NodeKind.FACT, NodeKind.GOAL
    return [(SECTIONS[node.kind], node.name) for node in nodes if node.kind in kinds]


def ask_to_group(session: Session) -> None:
    """Ask for a group's name, and put the selected nodes in it."""
    document, paths = session.document, paths_to_group(session)

    def group(typed: str) -> None:
        def edit(draft: Draft) -> None:
            draft.group([*filter(draft.find, paths)], typed.strip())

        def on_grouped(refusal: str) -> None:
            if refusal or not typed.strip():
                session.notifier.show_error(refusal)
            else:
                session.notifier.show_status("Grouped. Fold › by group draws them as one node")

        if document is not None:
            document.apply(f"Group {format_count(len(paths), 'node')}", edit, done=on_grouped)

    text = "A group can be folded into one node. An empty name takes these out of their group."
    session.notifier.ask(Question("Group", text, {"Group": group}, ("Name", ""), risky=False))


def _name_error(subject: Subject, typed: str) -> str:
    name, domain, (kind, own) = normalize_text(typed), subject.names.domain, subject.symbol
    if not name:
        return "Type a name."
    is_taken = domain and name != own and name in refactoring.names_of(domain, kind)
    return f"Another {kind} has that name." if is_taken else ""


def _apply(
    session: Session, verb: str, names: Mapping[Symbol, str], edit: Edit, done: Done | None = None
) -> None:
    """Apply an edit of some symbols. If they are selected, select their new `names` instead."""
    navigation, first = session.navigation, next(iter(names))

    def on_applied(refusal: str) -> None:
        if not refusal and selected_symbol(session) in names:
            kinds = {name_kind: kind for kind, name_kind in _NAME_KINDS.items()}
            if first.kind is not NameKind.TARGET:
                navigation.select_nodes(
                    [GraphNode(kinds[s.kind], n) for s, n in names.items() if n]
                )
            else:
                navigation.select(navigation.selection)  # This brings the moment up to date.
                if names[first]:
                    navigation.select_target(names[first])
        (done or session.notifier.show_error)(refusal)

    if session.document is not None:
        label = f"{verb} {join_names([symbol.name for symbol in names])}"
        session.document.apply(label, edit, done=on_applied)


def _with_subject(session: Session, use: Callable[[Subject], None]) -> None:
    """Index the text in a job, and pass the subject to `use`, or show why there is none."""
    if (document := session.document) is None:
        return
    editor, selected = document.editor, selected_symbol(session)
    caret = editor.caret if session.navigation.page is Page.SOURCE else None
    nodes = session.navigation.selected_nodes
    several = [Symbol(_NAME_KINDS[n.kind], n.name) for n in nodes if n.kind in _NAME_KINDS]
    reader, others = DraftReader(editor.texts), [each.main_file for each in document.sharing]

    def work(_: CancelToken) -> Iterator[Subject]:
        index = Index(Draft(editor.main_file, reader))
        if (symbol := index.symbol_at(caret) if caret else selected) is None:
            raise GoapError("Put the cursor on the name of a fact, an action, a goal or the like.")
        every = several if symbol in several and not caret else [symbol]
        counts = {each: len(index.occurrences[each]) for each in every}
        for main, each in product(others, every):
            index.add_uses_in(main, each)
        shared = [each for each in every if len(index.occurrences[each]) > counts[each]]
        yield Subject(symbol, index, every, shared)

    if document.read_only_reason:
        session.notifier.show_error(document.read_only_reason)
    else:
        session.notifier.start_job("Finding names", work, use)
