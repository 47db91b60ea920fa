"""The editor, over a strip that says how its file stands."""

from collections.abc import Sequence

from PySide6.QtGui import QAction

from goap.model.callables import stand_in_note
from goap.model.errors import Place
from studio.models.document import Document
from studio.models.editor import Buffer
from studio.models.game.steering import file_changes
from studio.models.session import Session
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
        self._text: str | None = None
        """What the editor holds, which is slow to ask it for."""
        self._cursor: Place | None = None
        self.edit.document().contentsChanged.connect(self._typed)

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
        if buffer.text != self._text:
            self._text = None
            self.edit.replace_text(buffer.text)
            self._text = buffer.text
        remarks = [remark for remark in document.review.remarks if remark.place.file == name]
        self.edit.annotate(name, {*domain.actions, *domain.goals}, remarks)
        self.standing.setText(
            _beside_a_game(self.session, buffer) if live else _standing(document, buffer)
        )
        if cursor is not None and cursor is not self._cursor:
            self._cursor = cursor
            self.edit.go_to(cursor.line, cursor.column)
            self.edit.setFocus()

    def _typed(self) -> None:
        document = self.session.document
        if document is not None and self._text is not None and self.edit.text != self._text:
            self._text = self.edit.text
            document.editor.edit(document.editor.shown, self._text)


def _beside_a_game(session: Session, buffer: Buffer) -> str:
    unsaved = " Not saved yet." if buffer.edited else ""
    if session.document is not None and session.document.review.errors:
        return f"The text has errors.{unsaved}"
    if not (changes := file_changes(session)):
        return f"The game has this version.{unsaved}"
    way = "Push it" if session.live and session.live.client else "Replay with it"
    return f"This file {changes}. The views show the game’s version. {way} to try yours.{unsaved}"


def _standing(document: Document, buffer: Buffer) -> str:
    if buffer.outdated:
        return "The file has changed on disk since you began to edit it. Saving will ask first."
    if document.review.errors:
        return "The text has errors, so the other views show the last version that loaded."
    if document.source.is_sample:
        return "This is a bundled sample. Saving makes a copy of your own."
    if not buffer.edited and (note := stand_in_note(document.domain.callables)):
        return f"As on disk. {note}"
    if not buffer.edited:
        return "As on disk. Edit it here or in your own editor: every view follows."
    followed = buffer.text is document.editor.draft
    return "Not saved yet." if followed else "Not saved yet. The views follow once it is."
