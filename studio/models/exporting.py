"""New files made from what is open: a picture of the graph, or a copy of the text."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from goap.analysis.graph.export import export
from goap.analysis.graph.flow import flow_graph
from goap.analysis.graph.model import domain_graph
from goap.formats.saving import OverwriteError, TextFile, is_same_file
from studio.models.jobs import CancelToken
from studio.models.notifier import Notifier, Question
from studio.models.opening import open_beside_game, open_source
from studio.models.session import Session
from studio.models.source import DomainSource


def confirm_replacing(host: Notifier, path: Path, write: Callable[[], object]) -> None:
    """Call `write`, asking first if there is a file at `path`."""
    if os.path.lexists(path):
        _ask_to_replace(host, f"{path.name} exists already.", write)
    else:
        write()


def export_graph(session: Session, path: Path, *, force: bool = False) -> None:
    """With the focus and the folding that are in view, the moment's facts, and its plan.

    It asks before it replaces anything but an earlier, unedited export.
    """
    domain, moment, lens = session.domain, session.moment, session.graph_state.filter
    if domain is None or moment is None:
        return
    draw = partial(export, state=moment.state, plan=moment.plan.steps if moment.plan else ())

    def work(cancelled: CancelToken) -> Iterator[bool]:
        flow = flow_graph(domain_graph(domain), lens)
        try:
            draw(domain, path, flow=flow, cancelled=cancelled, force=force)
        except OverwriteError:
            yield False
        else:
            yield True

    def finished(written: bool) -> None:
        if written:
            session.notifier.show_status(f"Exported {path.name}")
        else:
            text = f"{path.name} is not an earlier export, or was edited since."
            _ask_to_replace(
                session.notifier, text, partial(export_graph, session, path, force=True)
            )

    session.jobs.start("Exporting", work, finished, session.notifier.show_error)
    session.notifier.changed()


def save_copy(session: Session, path: Path) -> None:
    """The copy takes the main file's edits, and is opened in place of the original."""
    if session.document is None:
        return
    editor = session.document.editor
    if any(is_same_file(path, buffer.file.path) for buffer in editor.buffers.values()):
        session.notifier.show_error(
            f"{path.name} is part of the open domain; give the copy another name."
        )
        return
    buffer = editor.buffers[editor.main_file]
    copy, text = TextFile(path, buffer.file.data), buffer.text

    def work(_: CancelToken) -> Iterator[DomainSource]:
        copy.save(text, force=True)
        yield DomainSource.of(str(path))

    def saved(source: DomainSource) -> None:
        if buffer.text == text:
            editor.discard(editor.main_file)
        open_beside_game(session, source) if session.live else open_source(session, source)

    def write() -> None:
        session.jobs.start("Saving a copy", work, saved, session.notifier.show_error)
        session.notifier.changed()

    confirm_replacing(session.notifier, path, write)


def _ask_to_replace(host: Notifier, reason: str, write: Callable[[], object]) -> None:
    text = f"{reason} Replacing it loses what it holds."
    host.ask(Question("Replace the file?", text, {"Replace": lambda _: write()}))
