"""The line under the editor: how its text compares with the disk, and with the game."""

from goap.model.callables import stand_in_note
from studio.models.document import Document
from studio.models.game.keeping import needs_code
from studio.models.game.live import Live
from studio.models.game.steering import file_changes
from studio.models.session import Session


def source_status(session: Session, document: Document) -> str:
    live = session.live
    about_domain = _against_game(session, live, document) if live else _without_game(document)
    return " ".join(filter(None, (about_domain, _against_disk(document))))


def _against_disk(document: Document) -> str:
    editor, reading = document.editor, document.reading
    buffer = editor.buffers[editor.shown]
    if buffer.deleted:
        return "The file has been deleted from the disk. Save writes it again."
    if buffer.outdated:
        return "The file has changed on disk since you began to edit it. Saving will ask first."
    if reading.domain is not None and editor.shown not in reading.used:
        return "The domain no longer includes this file." + " Not saved yet." * buffer.edited
    if list(editor.unsaved) == [editor.shown]:
        return "Not saved yet."
    return f"Not saved yet: {editor.unsaved_names}." if editor.unsaved else ""


def _without_game(document: Document) -> str:
    if document.review.errors:
        return "The text has errors, so the other views show the last version that loaded."
    if document.source.is_sample:
        return "This is a bundled sample. Saving makes a copy of your own."
    if document.has_unsaved_code:
        return "The views follow Python once it is saved."
    if document.editor.unsaved:
        return ""
    note = stand_in_note(document.domain.callables)
    return f"As on disk. {note or 'Edit it here or in your own editor: every view follows.'}"


def _against_game(session: Session, live: Live, document: Document) -> str:
    """It says that the game has this version only where the two have been compared."""
    if document.has_unsaved_code:
        return "Python is compared with the game once it is saved."
    if document.review.errors:
        return "The text has errors."
    if not document.is_up_to_date:
        return "Comparing it with the game’s version…"
    if (changes := file_changes(session)) is None or (track := live.track) is None:
        return "The game has reported no version to compare it with."
    if changes:
        way = "Push it" if live.client else "Replay with it"
        return f"This file {changes}. The views show the game’s version. {way} to try yours."
    has = "has" if live.client and not track.removed else "had"
    if needs_code(document.domain):
        return f"The game {has} these declarations. The code of callables cannot be compared."
    return f"The game {has} this version."
