"""Reads a domain or a recording off the UI thread, and then hands it to the session."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Final

from goap.analysis.whatif import WhatIf
from goap.history.recording import Recording
from studio.models.session import Session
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


def _read(session: Session, source: Source, take: Callable[[Reading], None]) -> None:
    """Opening Python runs it, so the user is asked first."""

    def load(source: Source) -> None:
        session.jobs.start(_JOB, lambda _: iter([read(source)]), take, session.fail)
        session.say("")

    ask_consent(session, source, load) if source.runs_code else load(source)
