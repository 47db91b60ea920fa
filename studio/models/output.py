"""New files made from what is open: a picture of the graph, or a copy of the text."""

from collections.abc import Iterator
from pathlib import Path

from goap.analysis.export import export
from goap.analysis.flow import flow_graph
from goap.analysis.graph import domain_graph
from goap.formats.saving import write_atomically
from studio.models.jobs import Cancelled
from studio.models.opening import open_source, take_file
from studio.models.session import Session
from studio.models.source import Source


def export_graph(session: Session, path: Path) -> None:
    """With the focus and the folding that are in view, the moment's facts, and its plan."""
    domain, moment, lens = session.domain, session.moment, session.viewpoint.lens
    if domain is None or moment is None:
        return
    steps = moment.plan.steps if moment.plan else ()

    def work(cancelled: Cancelled) -> Iterator[str]:
        flow = flow_graph(domain_graph(domain), lens)
        export(domain, path, flow=flow, state=moment.state, plan=steps, cancelled=cancelled)
        yield f"Exported {path.name}"

    session.jobs.start("Exporting", work, session.say, session.fail)
    session.changed()


def save_copy(session: Session, path: Path) -> None:
    """The copy takes the edits, and is opened in place of the original."""
    if session.document is None:
        return
    editor = session.document.editor
    buffer = editor.buffers[editor.main]
    text = buffer.text

    def work(_: Cancelled) -> Iterator[Source]:
        write_atomically(path, text.encode(errors="replace"))
        yield Source.of(str(path))

    def saved(copy: Source) -> None:
        if buffer.text == text:
            buffer.revert()
        take_file(session, copy) if session.live else open_source(session, copy)

    session.jobs.start("Saving a copy", work, saved, session.fail)
    session.changed()
