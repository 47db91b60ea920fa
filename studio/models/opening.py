"""Reads a domain, a recording or recovered text off the UI thread, and hands it to the session."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Final

from goap.analysis.whatif import WhatIf
from goap.history.recording import Recording
from goap.model.errors import GoapError
from studio.models.host import Question
from studio.models.recovery import Backup
from studio.models.session import Page, Session
from studio.models.source import Reading, Source, ask_consent, read

_JOB: Final = "Opening"


def open_source(session: Session, source: Source) -> None:
    """A broken file opens on its text, but does not take the place of something that works."""

    def work(_: object) -> Iterator[Recording]:
        yield Recording(Path(source.words[0]))

    def show(reading: Reading) -> None:
        busy, unread = (
            session.document or session.live,
            reading.source.roots.keys() - reading.files.keys(),
        )
        if reading.domain is None and (busy or unread):
            session.fail("\n".join(map(str, reading.errors)))
        else:
            session.close(partial(session.show, reading, WhatIf()))

    if source.is_recording:
        session.jobs.start(_JOB, work, session.play, session.fail)
        session.say("")
    else:
        _read(session, source, show)


def take_file(session: Session, source: Source, then: Callable[[], object] = lambda: None) -> None:
    """Open a domain beside the game, to be edited, pushed, replayed and given tests."""

    def place(reading: Reading) -> None:
        session.keep_at_hand(reading, WhatIf())
        then()

    def loaded(reading: Reading) -> None:
        if reading.domain is None:
            session.fail("\n".join(map(str, reading.errors)))
        else:
            session.settle(partial(place, reading))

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
        f"It belongs to {where} {' + '.join(backup.source.words)}.",
        "Restore puts it back in the editor, and writes no file. Cancel keeps it under "
        "File › Recover unsaved text" + (f", with {others} more." if others else "."),
    )
    answers = {"Restore": lambda _: _restore(session, backup), "Discard": discard}
    session.ask(Question("Recover unsaved text", "\n\n".join(lines), answers, risky=False))


def _restore(session: Session, backup: Backup) -> None:
    def place(reading: Reading | None) -> None:
        """With no `reading`, the text goes into the open document, which keeps its set-up."""
        try:
            session.recovery.adopt(backup)
        except GoapError as error:
            session.fail(str(error))
            return
        if reading is not None:
            (session.keep_at_hand if session.live else session.show)(reading, WhatIf())
        assert session.document is not None
        for name, (base, text) in backup.drafts.items():
            session.document.editor.restore(name, base, text)
        session.document.reload()
        session.turn_to(Page.SOURCE)

    if session.document is not None and session.document.source == backup.source:
        session.settle(partial(place, None))
    else:
        _read(session, backup.source, lambda reading: session.settle(partial(place, reading)))


def _read(session: Session, source: Source, take: Callable[[Reading], None]) -> None:
    """Opening Python runs it, so the user is asked first."""

    def load(source: Source) -> None:
        session.jobs.start(_JOB, lambda _: iter([read(source)]), take, session.fail)
        session.say("")

    ask_consent(session, source, load) if source.runs_code else load(source)
