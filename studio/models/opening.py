"""Opens a domain, a recording or recovered text in the session. Files are read in a job."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Final, TypeVar

from goap.errors import GoapError
from goap.history.recording import Recording
from goap.search.problem import WhatIf
from studio.models.game.live import Playback
from studio.models.jobs import CancelToken, single_result
from studio.models.notifier import Question
from studio.models.recovery import Backup
from studio.models.session import Page, Session
from studio.models.source import DomainSource, LoadResult, loading_job

T = TypeVar("T")

_JOB: Final = "Opening"


def open_source(session: Session, source: DomainSource) -> None:
    """Open a domain or a recording.

    A domain with errors opens on its text, but only if nothing else is open.
    """

    def on_loaded(loaded: LoadResult) -> None:
        is_unreadable = set(loaded.source.root_files) - loaded.files.keys()
        if loaded.domain is None and (session.document or session.live or is_unreadable):
            session.notifier.show_error(loaded.error_text)
        else:
            session.close(partial(session.open_document, loaded, WhatIf()))

    if source.is_recording:
        work = single_result(Recording, Path(source.arguments[0]))
        _start(session, work, partial(open_recording, session))
    else:
        _load(session, source, on_loaded)


def open_recording(
    session: Session,
    recording: Recording,
    agent: str | None = None,
    t: float | None = None,
    *,
    delete: Callable[[], object] | None = None,
) -> None:
    """Show a recording in place of the game that is being followed, if any.

    It opens on `agent` at time `t`; by default, on the first agent where its work ends. A temporary
    recording comes with the function to `delete` it once it is closed.
    """
    if delete is None:
        session.preferences.add_recent(DomainSource.of(str(recording.path)))
    for bookmark in session.preferences.bookmarks(recording):
        recording.set_bookmark(bookmark)
    session.prepare_attach()
    session.attach(Playback(recording, delete))
    if (live := session.live) is not None:
        live.follow(agent or live.agent or "")
        live.hold(session.notifier.guard(live.end_of_work) if t is None else t)
    session.notifier.changed()


def open_beside_game(
    session: Session, source: DomainSource, then: Callable[[], object] = lambda: None
) -> None:
    """Open a domain file without leaving the game that is being followed, then call `then`."""

    def install(loaded: LoadResult) -> None:
        session.set_document(loaded, WhatIf())
        then()

    def on_loaded(loaded: LoadResult) -> None:
        if loaded.domain is None:
            session.notifier.show_error(loaded.error_text)
        else:
            session.confirm_unsaved(partial(install, loaded))

    documents = session.project.documents if session.project else ()
    if document := next((each for each in documents if each.source == source), None):
        session.show_document(document)
        then()
    else:
        _load(session, source, on_loaded)


def offer_recovery(session: Session) -> None:
    """Offer to restore text that an earlier studio left unsaved. Prefer the open domain's."""
    if backups := session.recovery.abandoned():
        source = session.document.source if session.document else None
        ask_to_restore(session, next((b for b in backups if b.source == source), backups[0]))


def ask_to_restore(session: Session, backup: Backup) -> None:
    """Ask whether to put a backup of unsaved text back in the editor, or to discard it."""

    def discard(_: str) -> None:
        session.recovery.discard(backup)
        offer_recovery(session)

    others = sum(each.path != backup.path for each in session.recovery.abandoned())
    source = backup.source
    where = f"the {'sample' if source.is_sample else 'domain'} {' + '.join(source.arguments)}"
    lines = (
        f"The studio ended with unsaved text in {backup.description}.",
        f"It belongs to {'an untitled domain' if source.is_new else where}.",
        "Restore puts it back in the editor, and writes no file. Cancel keeps it under "
        "File › Recover unsaved text" + (f", with {others} more." if others else "."),
    )
    answers = {"Restore": lambda _: _restore(session, backup), "Discard": discard}
    session.notifier.ask(Question("Recover unsaved text", "\n\n".join(lines), answers, risky=False))


def _restore(session: Session, backup: Backup) -> None:
    def install(loaded: LoadResult | None) -> None:
        """Put the backup in a new document made from `loaded`, or if None in the open one."""
        try:
            session.recovery.adopt(backup)
        except GoapError as error:
            session.notifier.show_error(str(error))
            return
        if loaded is not None:
            (session.set_document if session.live else session.open_document)(loaded, WhatIf())
        assert session.document is not None
        for name, (base, text) in backup.drafts.items():
            session.document.editor.restore(name, base, text)
        session.document.reload()
        session.navigation.turn_to(Page.SOURCE)

    if session.document is not None and session.document.source == backup.source:
        session.confirm_unsaved(partial(install, None))
    else:
        confirm = session.confirm_unsaved
        _load(session, backup.source, lambda loaded: confirm(partial(install, loaded)))


def _load(session: Session, source: DomainSource, deliver: Callable[[LoadResult], None]) -> None:
    """Load a domain in a job. For Python, first ask for consent and the domain's variable name."""
    if not source.runs_code:
        _start(session, loading_job(source), deliver)
        return
    [path] = map(Path, source.root_files)

    def run(name: str) -> None:
        named = DomainSource((f"{path}:{name.strip()}",))
        _start(session, loading_job(named), deliver)

    name = source.arguments[0].removeprefix(str(path)).removeprefix(":") or "domain"
    text = f"Opening {path.name} runs it as Python, now and whenever it changes. "
    text += "Go on only if you trust it."
    entry = "The domain’s name in it", name
    session.notifier.ask(Question("Run this file?", text, {"Run and open": run}, entry))


def _start(
    session: Session, work: Callable[[CancelToken], Iterator[T]], deliver: Callable[[T], None]
) -> None:
    session.jobs.start(_JOB, work, deliver)
    session.notifier.show_status("")
