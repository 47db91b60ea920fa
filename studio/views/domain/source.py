"""The Source page: the text editor, and a line that compares its text with the disk and game."""

from collections.abc import Iterable, Sequence
from typing import Final

from PySide6.QtGui import QAction, QTextDocument
from PySide6.QtWidgets import QVBoxLayout, QWidget

from goap.editing.completion import Completion, complete_in_file
from goap.errors import Place, plain_message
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
from studio.widgets.find_bar import FindBar
from studio.widgets.text import plain_label
from studio.widgets.view import View

_OPEN_FILE_HINT: Final = (
    "Open the game’s domain file to edit it, push it to the game, or replay with it."
)


class SourceView(View):
    """Edits the files of the open document, with problems marked on their lines."""

    depends_on = Topic.MOMENT | Topic.GAME | Topic.TEXT

    def __init__(
        self,
        session: Session,
        choose_file: QAction,
        save: QAction,
        game_commands: Sequence[QAction],
        text_commands: Sequence[QAction],
    ) -> None:
        super().__init__(session, "Source")
        self.edit = CodeEditor()
        self.edit.menu_actions, self.edit.completer.suggest = text_commands, self._complete
        self.find_bar = FindBar(self.edit)
        self.status = plain_label(name="dim", wrap=True)
        column = QVBoxLayout(page := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.find_bar)
        column.addWidget(self.edit)
        self.view_frame = ViewFrame(page, self.status, tool_button(save))
        self._game_buttons = [*map(tool_button, game_commands)]
        self.view_frame.add_tools([tool_button(choose_file), *self._game_buttons])
        self.column.addWidget(self.view_frame)
        self._documents: dict[Buffer, QTextDocument] = {}
        """A Qt document for each file, so that each keeps its own cursor."""
        self._buffer: Buffer | None = None
        self._text: str | None = None
        """A copy of the editor's text, which is slow to read. None while this view changes it."""
        self._cursor: Place | None = None
        self.edit.textChanged.connect(self._on_text_changed)
        self.edit.cursorPositionChanged.connect(self._report_caret)
        self.edit.undo_requested.connect(self._undo)

    def refresh(self) -> None:
        document = self.session.document
        buffer = document.editor.buffers.get(document.editor.shown_file) if document else None
        live = self.session.live
        for button in self._game_buttons:
            button.setVisible(live is not None)
        no_file = _OPEN_FILE_HINT if live else "There is no file to show."
        self.view_frame.show_message("" if buffer else no_file)
        if document is None or buffer is None:
            return
        name, cursor, domain = document.editor.shown_file, document.editor.cursor, document.domain
        self._show_buffer(buffer, document.editor.buffers.values())
        messages = [each for each in document.diagnostics.line_messages if each.place.file == name]
        self.edit.annotate(name, {*domain.actions, *domain.goals}, messages)
        self.status.setText(_status_text(self.session, document))
        if cursor is not None and cursor is not self._cursor:
            self._cursor = cursor
            if cursor.line:
                self.edit.go_to(cursor.line, cursor.column)
            if document.editor.wants_focus:
                self.edit.setFocus()
        self._report_caret()

    def _show_buffer(self, buffer: Buffer, open_buffers: Iterable[Buffer]) -> None:
        """Make the editor show `buffer`, and free the Qt documents of files that were closed."""
        shown_text, self._text = self._text, None
        if buffer is not self._buffer:
            if buffer not in self._documents:
                self._documents[buffer] = self.edit.new_document(buffer.text)
            self.edit.switch_to(self._documents[buffer])
            self._buffer, shown_text = buffer, self.edit.text
            for closed in self._documents.keys() - set(open_buffers):
                self.edit.delete_document(self._documents.pop(closed))
        if buffer.text != shown_text:
            self.edit.replace_text(buffer.text)
        self._text = buffer.text

    def _complete(self, before: str) -> list[Completion]:
        document = self.session.document
        if document is None or document.read_only_reason:
            return []
        return complete_in_file(document.domain, document.editor.shown_file, before)

    def _report_caret(self) -> None:
        if document := self.session.document:
            line, column = self.edit.textCursor().blockNumber(), len(self.edit.line_before_cursor)
            document.editor.caret = Place(document.editor.shown_file, line + 1, column + 1)

    def _undo(self, redo: bool) -> None:
        if document := self.session.document:
            document.editor.undo(redo=redo)

    def _on_text_changed(self) -> None:
        document = self.session.document
        if document is not None and self._text is not None and self.edit.text != self._text:
            self._text = self.edit.text
            document.editor.edit(document.editor.shown_file, self._text)


def _status_text(session: Session, document: Document) -> str:
    live = session.live
    about_domain = _game_status(session, live, document) if live else _document_status(document)
    return " ".join(filter(None, (about_domain, _disk_status(document))))


def _disk_status(document: Document) -> str:
    editor, loaded = document.editor, document.loaded
    buffer = editor.buffers[editor.shown_file]
    if buffer.deleted:
        return "The file has been deleted from the disk. Save writes it again."
    if buffer.outdated:
        return "The file has changed on disk since you began to edit it. Saving will ask first."
    if loaded.domain is not None and editor.shown_file not in loaded.used:
        return "The domain no longer includes this file." + " Not saved yet." * buffer.edited
    if list(editor.unsaved) == [editor.shown_file]:
        return "Not saved yet."
    return f"Not saved yet: {editor.unsaved_names}." if editor.unsaved else ""


def _document_status(document: Document) -> str:
    if document.diagnostics.errors:
        return "The text has errors, so the other views show the last version that loaded."
    if document.source.is_new:
        return "This is a new domain. Save asks for its name."
    if document.source.is_sample:
        return "This is a bundled sample. Saving makes a copy of your own."
    if document.has_unsaved_code:
        return "The views update when you save this Python file."
    if document.editor.unsaved:
        return ""
    note = plain_message(stand_in_note(document.domain.callables))
    return f"Saved. {note or 'Edit it here or in your own editor, and every view updates.'}"


def _game_status(session: Session, live: LiveModel, document: Document) -> str:
    """Say whether the game runs this version of the domain, as far as that is known."""
    if document.has_unsaved_code:
        return "Python is compared with the game once it is saved."
    if document.diagnostics.errors:
        return "The text has errors."
    if not document.is_up_to_date:
        return "Comparing it with the game’s version…"
    if (changes := file_changes(session)) is None or (track := live.track) is None:
        return "The game has reported no version to compare it with."
    if changes:
        action = "Push it" if live.client else "Replay with it"
        return f"This file {changes}. The views show the game’s version. {action} to try yours."
    has = "has" if live.client and not track.removed else "had"
    if needs_code(document.domain):
        return f"The game {has} these declarations. The code of callables cannot be compared."
    return f"The game {has} this version."
