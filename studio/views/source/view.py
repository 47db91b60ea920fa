"""The editor, over a strip that says how its file stands."""

from collections.abc import Iterable, Sequence

from PySide6.QtGui import QAction, QTextDocument

from goap.model.errors import Place
from studio.models.editor import Buffer
from studio.models.session import Session
from studio.views.source.status import source_status
from studio.views.source.text import CodeEdit
from studio.widgets.stage import Stage, tool_button
from studio.widgets.text import plain_label
from studio.widgets.view import View

_NO_FILE_AT_HAND = (
    "Open the game’s domain file to edit it here, push it, and replay the past with it."
)


class SourceView(View):
    def __init__(
        self, session: Session, choose_file: QAction, save: QAction, on_a_game: Sequence[QAction]
    ) -> None:
        super().__init__(session, "Source")
        self.edit = CodeEdit()
        self.standing = plain_label(name="dim", wrap=True)
        self.stage = Stage(self.edit, self.standing, tool_button(save))
        self._on_a_game = [*map(tool_button, on_a_game)]
        self.stage.add_tools([tool_button(choose_file), *self._on_a_game])
        self.column.addWidget(self.stage)
        self._documents: dict[Buffer, QTextDocument] = {}
        """One for each file, so that each keeps its undo history."""
        self._buffer: Buffer | None = None
        self._text: str | None = None
        """What the editor holds, which is slow to ask it for. None while this view changes it."""
        self._cursor: Place | None = None
        self.edit.textChanged.connect(self._typed)

    def refresh(self) -> None:
        document = self.session.document
        buffer = document.editor.buffers.get(document.editor.shown) if document else None
        live = self.session.live
        for button in self._on_a_game:
            button.setVisible(live is not None)
        self.stage.say("" if buffer else _NO_FILE_AT_HAND if live else "There is no file to show.")
        if document is None or buffer is None:
            return
        name, cursor, domain = document.editor.shown, document.editor.cursor, document.domain
        self._show(buffer, document.editor.buffers.values())
        remarks = [remark for remark in document.review.remarks if remark.place.file == name]
        self.edit.annotate(name, {*domain.actions, *domain.goals}, remarks)
        self.standing.setText(source_status(self.session, document))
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
            document.editor.edit(document.editor.shown, self._text)
