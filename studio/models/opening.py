"""Reads a domain, a recording or recovered text off the UI thread, and hands it to the session."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Final

from goap.errors import GoapError
from goap.history.recording import Recording
from goap.search.problem import WhatIf
from studio.models.game.live import Playback
from studio.models.notifier import Question
from studio.models.recovery import Backup
from studio.models.session import Page, Session
from studio.models.source import DomainSource, LoadResult, confirm_running_code, load_source

_JOB: Final = "Opening"


def open_source(session: Session, source: DomainSource) -> None:
    """A broken file opens on its text, but does not take the place of something that works."""

    def work(_: object) -> Iterator[Recording]:
        yield Recording(Path(source.arguments[0]))

    def show(reading: LoadResult) -> None:
        busy, unread = (
            session.document or session.live,
            reading.source.root_files.keys() - reading.files.keys(),
        )
        if reading.domain is None and (busy or unread):
            session.notifier.show_error("\n".join(map(str, reading.errors)))
        else:
            session.close(partial(session.open_document, reading, WhatIf()))

    if source.is_recording:
        session.jobs.start(
            _JOB, work, partial(open_recording, session), session.notifier.show_error
        )
        session.notifier.show_status("")
    else:
        _read(session, source, show)


def open_recording(session: Session, recording: Recording) -> None:
    """Show a recording in place of the game that is being followed, if any."""
    session.preferences.add_recent(DomainSource.of(str(recording.path)))
    session.prepare_attach()
    session.attach(Playback(recording))
    session.notifier.changed()


def open_beside_game(
    session: Session, source: DomainSource, then: Callable[[], object] = lambda: None
) -> None:
    """Open a domain beside the game, to be edited, pushed, replayed and given tests."""

    def place(reading: LoadResult) -> None:
        session.set_document(reading, WhatIf())
        then()

    def loaded(reading: LoadResult) -> None:
        if reading.domain is None:
            session.notifier.show_error("\n".join(map(str, reading.errors)))
        else:
            session.confirm_unsaved(partial(place, reading))

    _read(session, source, loaded)


def offer_recovery(session: Session) -> None:
    """Ask about text that an earlier run left unsaved: the open domain's, or else the newest."""
    if backups := session.recovery.abandoned():
        source = session.document.source if session.document else None
        ask_to_restore(session, next((b for b in backups if b.source == source), backups[0]))


def ask_to_restore(session: Session, backup: Backup) -> None:
    def discard(_: str) -> None:
        session.recovery.discard(backup)
        offer_recovery(session)

    others = sum(each.path != backup.path for each in session.recovery.abandoned())
    where = "the sample" if backup.source.is_sample else "the domain"
    lines = (
        f"The studio ended with unsaved text in {backup.description}.",
        f"It belongs to {where} {' + '.join(backup.source.arguments)}.",
        "Restore puts it back in the editor, and writes no file. Cancel keeps it under "
        "File › Recover unsaved text" + (f", with {others} more." if others else "."),
    )
    answers = {"Restore": lambda _: _restore(session, backup), "Discard": discard}
    session.notifier.ask(Question("Recover unsaved text", "\n\n".join(lines), answers, risky=False))


def _restore(session: Session, backup: Backup) -> None:
    def place(reading: LoadResult | None) -> None:
        """With no `reading`, the text goes into the open document, which keeps its set-up."""
        try:
            session.recovery.adopt(backup)
        except GoapError as error:
            session.notifier.show_error(str(error))
            return
        if reading is not None:
            (session.set_document if session.live else session.open_document)(reading, WhatIf())
        assert session.document is not None
        for name, (base, text) in backup.drafts.items():
            session.document.editor.restore(name, base, text)
        session.document.reload()
        session.navigation.turn_to(Page.SOURCE)

    if session.document is not None and session.document.source == backup.source:
        session.confirm_unsaved(partial(place, None))
    else:
        _read(
            session, backup.source, lambda reading: session.confirm_unsaved(partial(place, reading))
        )


def _read(session: Session, source: DomainSource, take: Callable[[LoadResult], None]) -> None:
    """Opening Python runs it, so the user is asked first."""

    def load(source: DomainSource) -> None:
        session.jobs.start(
            _JOB, lambda _: iter([load_source(source)]), take, session.notifier.show_error
        )
        session.notifier.show_status("")

    confirm_running_code(session.notifier, source, load) if source.runs_code else load(source)
