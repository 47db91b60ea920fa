"""Commands on the name at the editor's cursor, or on the selected node: find, rename and delete."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Final, NamedTuple, TypeAlias

from goap.analysis.graph.model import NodeKind
from goap.editing import refactoring
from goap.editing.draft import Draft, Edit, describe
from goap.editing.index import Index, Occurrence, Symbol
from goap.editing.structure import KeyPath, Named, NameKind, shape_at
from goap.errors import GoapError, Place
from goap.formats.nodes import normalize_text
from goap.search.result import format_count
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
}
_MAX_USES_LISTED: Final = 10

Done: TypeAlias = Callable[[str], object]


class Subject(NamedTuple):
    """What a command acts on, with the index of the text as it was when the command began."""

    symbol: Symbol
    names: Index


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
        symbol, index = subject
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
    edit = partial(refactoring.rename, symbol=symbol, name=name)
    _apply(session, "Rename", symbol, edit, name, done)


def ask_to_delete(session: Session) -> None:
    """Delete the subject. If anything uses it, first say what will go with it."""

    def ask(subject: Subject) -> None:
        symbol = subject.symbol

        def delete(_: str) -> None:
            _apply(session, "Delete", symbol, partial(refactoring.delete, symbol=symbol))

        if not (uses := refactoring.what_would_break(subject.names, symbol)):
            delete("")
            return
        lines = [f"{describe(use.item.path)}  ({place_text(use.place)})" for use in uses]
        if (more := len(lines) - _MAX_USES_LISTED) > 1:
            lines[_MAX_USES_LISTED:] = [f"and {more:,} more"]
        text = "\n".join([f"Deleting the {symbol} also removes each part that uses it:\n", *lines])
        session.notifier.ask(Question("Delete", text, {"Delete": delete}))

    _with_subject(session, ask)


def duplicate(session: Session) -> None:
    """Copy the subject's declaration under the next free name, and select the copy."""

    def copy(subject: Subject) -> None:
        (kind, old), index = subject
        names = (f"{old.rstrip('0123456789')}{number}" for number in count(2))
        name = next(name for name in names if not index.definition(Symbol(kind, name)))
        if (definition := index.definition(subject.symbol)) is None:
            session.notifier.show_error(f"No file declares the {subject.symbol}.")
            return
        edit = partial(Draft.duplicate, path=definition.item.path, name=name)
        _apply(session, "Duplicate", subject.symbol, edit, name, everywhere=False)

    _with_subject(session, copy)


def _name_error(subject: Subject, typed: str) -> str:
    name, domain, (kind, own) = normalize_text(typed), subject.names.domain, subject.symbol
    if not name:
        return "Type a name."
    is_taken = domain and name != own and name in refactoring.names_of(domain, kind)
    return f"Another {kind} has that name." if is_taken else ""


def _apply(
    session: Session,
    verb: str,
    symbol: Symbol,
    edit: Edit,
    name: str = "",
    done: Done | None = None,
    *,
    everywhere: bool = True,
) -> None:
    """Apply an edit of `symbol`, by default in every domain that shares it.

    If it is selected, select `name` in its place.
    """

    def on_applied(refusal: str) -> None:
        navigation, node = session.navigation, session.navigation.selection
        if node and not refusal and selected_symbol(session) == symbol:
            is_target = symbol.kind is NameKind.TARGET
            navigation.select(node if is_target else name and node._replace(name=new_name))
            if is_target and name:
                navigation.select_target(new_name)
        (done or session.notifier.show_error)(refusal)

    new_name = normalize_text(name)

    if session.document is not None:
        if everywhere:
            edit = session.document.everywhere(symbol, edit)
        session.document.apply(f"{verb} {symbol.name}", edit, done=on_applied)


def _with_subject(session: Session, use: Callable[[Subject], None]) -> None:
    """Index the text in a job, and pass the subject to `use`, or show why there is none."""
    if (document := session.document) is None:
        return
    editor, selected = document.editor, selected_symbol(session)
    caret = editor.caret if session.navigation.page is Page.SOURCE else None
    reader, others = DraftReader(editor.texts), [each.main_file for each in document.sharing]

    def work(_: CancelToken) -> Iterator[Subject]:
        index = Index(Draft(editor.main_file, reader))
        if (symbol := index.symbol_at(caret) if caret else selected) is None:
            raise GoapError("Put the cursor on the name of a fact, an action, a goal or the like.")
        for main in others:
            index.add_uses_in(main, symbol)
        yield Subject(symbol, index)

    if document.read_only_reason:
        session.notifier.show_error(document.read_only_reason)
    else:
        session.notifier.start_job("Finding names", work, use)
