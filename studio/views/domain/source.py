"""The editor, over a strip that says how its file stands."""

from collections.abc import Iterable, Sequence

from PySide6.QtGui import QAction, QTextDocument

from goap.errors import Place
from goap.expr.callables import stand_in_note
from studio.models.document import Document
from studio.models.editor import Buffer
from studio.models.game.control import file_changes
from studio.models.game.live import LiveModel
from studio.models.notifier import Topic
from studio.models.saving import needs_code
from studio.models.session import Session
from studio.widgets.code_editor import CodeEditor
from studio.widgets.containers import ViewFrame, tool_button
from studio.widgets.text import plain_label
from studio.widgets.view import View

# MERGED: The line under the editor: how its text compares with the disk, and with the game.


def source_status(session: Session, document: Document) -> str:
    live = session.live
    about_domain = _against_game(session, live, document) if live else _without_game(document)
    return " ".join(filter(None, (about_domain, _against_disk(document))))


def _against_disk(document: Document) -> str:
    editor, reading = document.editor, document.loaded
    buffer = editor.buffers[editor.shown_file]
    if buffer.deleted:
        return "The file has been deleted from the disk. Save writes it again."
    if buffer.outdated:
        return "The file has changed on disk since you began to edit it. Saving will ask first."
    if reading.domain is not None and editor.shown_file not in reading.used:
        return "The domain no longer includes this file." + " Not saved yet." * buffer.edited
    if list(editor.unsaved) == [editor.shown_file]:
        return "Not saved yet."
    return f"Not saved yet: {editor.unsaved_names}." if editor.unsaved else ""


def _without_game(document: Document) -> str:
    if document.diagnostics.errors:
        return "The text has errors, so the other views show the last version that loaded."
    if document.source.is_sample:
        return "This is a bundled sample. Saving makes a copy of your own."
    if document.has_unsaved_code:
        return "The views follow Python once it is saved."
    if document.editor.unsaved:
        return ""
    note = stand_in_note(document.domain.callables)
    return f"As on disk. {note or 'Edit it here or in your own editor: every view follows.'}"


def _against_game(session: Session, live: LiveModel, document: Document) -> str:
    """It says that the game has this version only where the two have been compared."""
    if document.has_unsaved_code:
        return "Python is compared with the game once it is saved."
    if document.diagnostics.errors:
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


_NO_FILE_AT_HAND = (
    "Open the game’s domain file to edit it here, push it, and replay the past with it."
)


class SourceView(View):
    depends_on = Topic.MOMENT | Topic.GAME | Topic.TEXT

    def __init__(
        self, session: Session, choose_file: QAction, save: QAction, on_a_game: Sequence[QAction]
    ) -> None:
        super().__init__(session, "Source")
        self.edit = CodeEditor()
        self.status = plain_label(name="dim", wrap=True)
        self.view_frame = ViewFrame(self.edit, self.status, tool_button(save))
        self._on_a_game = [*map(tool_button, on_a_game)]
        self.view_frame.add_tools([tool_button(choose_file), *self._on_a_game])
        self.column.addWidget(self.view_frame)
        self._documents: dict[Buffer, QTextDocument] = {}
        """One for each file, so that each keeps its undo history."""
        self._buffer: Buffer | None = None
        self._text: str | None = None
        """What the editor holds, which is slow to ask it for. None while this view changes it."""
        self._cursor: Place | None = None
        self.edit.textChanged.connect(self._typed)

    def refresh(self) -> None:
        document = self.session.document
        buffer = document.editor.buffers.get(document.editor.shown_file) if document else None
        live = self.session.live
        for button in self._on_a_game:
            button.setVisible(live is not None)
        self.view_frame.show_message(
            "" if buffer else _NO_FILE_AT_HAND if live else "There is no file to show."
        )
        if document is None or buffer is None:
            return
        name, cursor, domain = document.editor.shown_file, document.editor.cursor, document.domain
        self._show(buffer, document.editor.buffers.values())
        remarks = [
            remark for remark in document.diagnostics.line_messages if remark.place.file == name
        ]
        self.edit.annotate(name, {*domain.actions, *domain.goals}, remarks)
        self.status.setText(source_status(self.session, document))
        if cursor is not None and cursor is not self._cursor:
            self._cursor = cursor
            if cursor.line:
                self.edit.go_to(cursor.line, cursor.column)
            self.edit.setFocus()

    def _show(self, buffer: Buffer, open_buffers: Iterable[Buffer]) -> None:
        held, self._text = self._text, None
        if buffer is not self._buffer:
            if buffer not in self._documents:
                self._documents[buffer] = self.edit.new_document(buffer.file.text)
            self.edit.switch_to(self._documents[buffer])
            self._buffer, held = buffer, self.edit.text
            for closed in self._documents.keys() - set(open_buffers):
                self.edit.delete_document(self._documents.pop(closed))
        if buffer.text != held:
            self.edit.replace_text(buffer.text)
        self._text = buffer.text

    def _typed(self) -> None:
        document = self.session.document
        if document is not None and self._text is not None and self.edit.text != self._text:
            self._text = self.edit.text
            document.editor.edit(document.editor.shown_file, self._text)
