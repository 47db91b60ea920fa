"""The text editor of the Source tab."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from pathlib import PurePath
from typing import Final

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QContextMenuEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextLayout,
)
from PySide6.QtWidgets import QPlainTextDocumentLayout, QPlainTextEdit, QWidget

from goap.analysis.checks import Severity
from studio import theme
from studio.models.diagnostics import LineMessage
from studio.models.rows import ColourRole
from studio.models.undo import TextChange
from studio.widgets.completer import Completer
from studio.widgets.text import elide, text_width

_STRING: Final = r"""(?P<string>"(?:\\.|[^"\\])*"|(?<!\w)'[^']*')"""
_NUMBER: Final = r"(?P<constant>(?<![\w-])-?\d+(?:\.\d+)?\b|\b(?i:true|false|none|null)\b)"
_WORD: Final = r"(?P<word>[^\W\d]\w*)"
_PROSE: Final = r"(?P<prose>(?<=description:)[^#,}]*$|(?<=description:)[^#}]*(?=$|\s#))"
_YAML_OR_JSON: Final = re.compile(
    r"(?P<comment>(?<!\S)#.*)"
    r"""|(?P<key>"(?:\\.|[^"\\])*+"(?=\s*:)|(?<![\w=])[^\W\d][\w ]{0,80}+(?=:(?:\s|$)))"""
    rf"|{_PROSE}|{_STRING}|{_NUMBER}|(?P<keyword>\b(?:and|or|not|if|else|in|is|target)\b)|{_WORD}"
)
_LANGUAGES: Final = {
    ".pddl": re.compile(
        r"(?P<comment>;.*)|(?P<key>:[\w-]+)|(?P<string>\?[\w-]+)"
        rf"|(?P<keyword>(?<=\()(?i:define|domain|problem|and|or|not|increase)(?![\w-]))|{_NUMBER}"
    ),
    ".py": re.compile(
        rf"(?P<comment>#.*)|{_STRING}|{_NUMBER}|(?P<keyword>\b(?:and|as|class|def|elif|else|for"
        r"|from|if|import|in|is|lambda|not|or|return|while|with)\b)"
    ),
}
_TOKEN_COLOURS: Final[dict[str | None, ColourRole]] = {
    "comment": "dim",
    "prose": "dim",
    "key": "selection",
    "string": "holds",
    "constant": "holds",
    "keyword": "goal",
}
_COMMENT_MARKS: Final = {".json": "//", ".jsonc": "//", ".pddl": ";"}
_MAX_HIGHLIGHTED_LENGTH: Final = 2000
_GUTTER_WIDTH: Final = 64
_INDENT: Final = "  "
_MESSAGE_GAP: Final = 24


class CodeEditor(QPlainTextEdit):
    """A text editor with line numbers, syntax colours and error messages beside their lines.

    Only the visible lines are highlighted, so a large file stays fast. It keeps no undo history.
    """

    undo_requested = Signal(bool)
    """Emitted with False for the keys of undo, and with True for those of redo."""

    def __init__(self) -> None:
        super().__init__(lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.setAccessibleName("Source text")
        self.setFont(theme.code_font())
        self.setViewportMargins(_GUTTER_WIDTH, 0, 0, 0)
        self.messages: dict[int, LineMessage] = {}
        """The message to show on each line, by line number. An error hides a warning."""
        self.menu_actions: Sequence[QAction] = ()
        self._file = ""
        self._names: Container[str] = ()
        self._positions: dict[QTextDocument, tuple[QTextCursor, int]] = {}
        self._gutter = _Gutter(self)
        self.updateRequest.connect(lambda *_: self._gutter.update())
        self.completer = Completer(self, before_cursor=lambda: self.text_before_cursor)
        self.cursorPositionChanged.connect(self.viewport().update)

    @property
    def text(self) -> str:
        """The exact text. `toPlainText` would turn no-break spaces into ordinary ones."""
        return self.document().toRawText().replace("\N{PARAGRAPH SEPARATOR}", "\n")

    @property
    def line_before_cursor(self) -> str:
        cursor = self.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        return cursor.selectedText()

    @property
    def text_before_cursor(self) -> str:
        lines = self.text.split("\n")[: self.textCursor().blockNumber()]
        return "\n".join([*lines, self.line_before_cursor])

    def new_document(self, text: str) -> QTextDocument:
        """Return a new document with its own cursor. Pass it to `switch_to` to show it."""
        document = QTextDocument(self)
        document.setUndoRedoEnabled(False)
        document.setDocumentLayout(QPlainTextDocumentLayout(document))
        document.setDefaultFont(self.font())
        document.setPlainText(text)
        self._positions[document] = QTextCursor(document), 0
        return document

    def switch_to(self, document: QTextDocument) -> None:
        """Show `document`, and restore the cursor and scroll position that it last had."""
        if self.document() in self._positions:
            self._positions[self.document()] = self.textCursor(), self.verticalScrollBar().value()
        cursor, top = self._positions[document]
        self.setDocument(document)
        self.setTextCursor(cursor)
        self.verticalScrollBar().setValue(top)

    def delete_document(self, document: QTextDocument) -> None:
        del self._positions[document]
        document.deleteLater()

    def replace_text(self, text: str) -> None:
        """Set the text in one change, and keep the cursor and the scroll position."""
        user_cursor, top = self.textCursor(), self.verticalScrollBar().value()
        change = TextChange.between(before := self.text, text)
        start = _utf16_length(before[: change.start])
        end, position = start + _utf16_length(change.old), user_cursor.position()
        cursor = QTextCursor(self.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(change.new)
        if start <= position <= end:
            user_cursor.setPosition(min(position, cursor.position()))
            self.setTextCursor(user_cursor)
        self.verticalScrollBar().setValue(top)

    def indent(self, *, outward: bool = False) -> None:
        """Indent the selected lines by one level, or outdent them."""
        step = self._indent_step()
        if outward:
            self._change_lines(lambda line: (0, len(_margin(line)[: len(step)]), ""))
        else:
            self._change_lines(lambda line: (0, 0, step))

    def toggle_comment(self) -> None:
        """Turn the selected lines into comments, or back if all of them are comments."""
        mark = _COMMENT_MARKS.get(PurePath(self._file).suffix.lower(), "#")
        lines = [block.text() for block in self._selected_blocks()]
        if all(line.lstrip().startswith(mark) for line in lines):
            self._change_lines(
                lambda line: (
                    len(_margin(line)),
                    len(mark) + line.lstrip().startswith(f"{mark} "),
                    "",
                )
            )
        else:
            column = min(len(_margin(line)) for line in lines)
            self._change_lines(lambda line: (column, 0, f"{mark} "))

    def annotate(self, file: str, names: Container[str], messages: Sequence[LineMessage]) -> None:
        """Set the file name that selects the syntax, the names to embolden, and the messages."""
        self._file, self._names = file, names
        self.messages = {message.place.line or 1: message for message in reversed(messages)}
        self.viewport().update()

    def go_to(self, line: int, column: int) -> None:
        """Move the cursor to a line and column, both counted from 1, and scroll to it."""
        block = self.document().findBlockByNumber(min(max(line, 1), self.blockCount()) - 1)
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + _utf16_length(block.text()[: max(column, 1) - 1]))
        is_in_sight = self.viewport().rect().contains(self.cursorRect(cursor))
        self.setTextCursor(cursor)
        if not is_in_sight:
            self.centerCursor()

    def visible_lines(self) -> Iterator[tuple[QTextBlock, QRectF]]:
        """Yield each line that is on screen, with its rectangle in the viewport."""
        block = self.firstVisibleBlock()
        top = self.blockBoundingGeometry(block).translated(self.contentOffset()).top()
        while block.isValid() and top < self.viewport().height():
            height = self.blockBoundingRect(block).height()
            yield block, QRectF(0, top, self.viewport().width(), self.fontMetrics().height() + 1)
            block, top = block.next(), top + height

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            for block, line in list(self.visible_lines()):
                self._highlight(block)
                if block == self.textCursor().block():
                    painter.fillRect(line, theme.colour("card"))
                if message := self.messages.get(block.blockNumber() + 1):
                    self._paint_message(painter, message, block, line)
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._gutter.setGeometry(0, 0, _GUTTER_WIDTH, self.viewport().height())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Indent with spaces, since YAML forbids tabs, and leave undo to the owner of the text."""
        cursor = self.textCursor()
        if event.matches(QKeySequence.StandardKey.Undo):
            self.undo_requested.emit(False)
        elif event.matches(QKeySequence.StandardKey.Redo):
            self.undo_requested.emit(True)
        elif event.key() == Qt.Key.Key_Tab and not cursor.hasSelection():
            self.insertPlainText(self._indent_step())
        elif event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            self.indent(outward=event.key() == Qt.Key.Key_Backtab)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.insertPlainText("\n" + self._next_margin())
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Offer the widget's actions for the name that was clicked, and then the clipboard."""
        if not self.textCursor().hasSelection():
            self.setTextCursor(self.cursorForPosition(event.pos()))
        menu = self.createStandardContextMenu()
        for action in menu.actions()[:2]:  # Qt's own undo and redo.
            menu.removeAction(action)
        menu.insertActions(menu.actions()[0], self.menu_actions)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(event.globalPos())

    def _next_margin(self) -> str:
        """Return the indentation of a new line: deeper after a key or a bracket that opens."""
        before = self.line_before_cursor
        margin = _margin(before)
        if re.match(r"\s*- [^\s{\[][^#]*:(?: |$)", before):
            margin += "  "  # The next key of a list's item.
        opens = re.search(r"^[^#]*[:\[{(]\s*(?:#.*)?$", before)
        return margin + self._indent_step() * bool(opens)

    def _indent_step(self) -> str:
        first = re.search(r"^( +|\t)[^\s#]", self.text, re.MULTILINE)
        return first[1] if first else _INDENT

    def _selected_blocks(self) -> list[QTextBlock]:
        """Return the lines that the selection touches, except blank ones."""
        cursor, document = self.textCursor(), self.document()
        start, end = cursor.selectionStart(), cursor.selectionEnd()
        first, last = (document.findBlock(at).blockNumber() for at in (start, max(start, end - 1)))
        blocks = map(document.findBlockByNumber, range(first, last + 1))
        return [block for block in blocks if block.text().strip()]

    def _change_lines(self, change: Callable[[str], tuple[int, int, str]]) -> None:
        """In each selected line, replace what `change` gives: a column, a length and new text."""
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for block in self._selected_blocks():
            column, length, text = change(block.text())
            cursor.setPosition(block.position() + column)
            cursor.setPosition(block.position() + column + length, QTextCursor.MoveMode.KeepAnchor)
            cursor.insertText(text)
        cursor.endEditBlock()

    def _highlight(self, block: QTextBlock) -> None:
        text, ranges = block.text(), []
        for start, end, colour, bold in _highlight_spans(text, self._file, self._names):
            style = QTextCharFormat()
            style.setForeground(theme.colour(colour))
            style.setFontWeight(700 if bold else 400)
            ranges.append(_format_range(text, start, end, style))
        if (message := self.messages.get(block.blockNumber() + 1)) and message.place.column:
            start = message.place.column - 1
            word = re.match(r"\W?\w*", text[start:])
            style = QTextCharFormat()
            style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            style.setUnderlineColor(theme.colour("fails"))
            ranges.append(_format_range(text, start, start + (word.end() if word else 1), style))
        if ranges != block.layout().formats():
            block.layout().setFormats(ranges)

    def _paint_message(
        self, painter: QPainter, message: LineMessage, block: QTextBlock, line: QRectF
    ) -> None:
        error = message.severity is Severity.ERROR
        painter.fillRect(line, theme.colour("fails_fill" if error else "card"))
        end = self.contentOffset().x() + text_width(block.text(), self.font()) + _MESSAGE_GAP
        box = line.adjusted(end, 0, -theme.MARGIN, 0)
        painter.setFont(theme.font())
        painter.setPen(theme.colour("fails" if error else "dim"))
        text = elide(message.message, theme.font(), box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)


class _Gutter(QWidget):
    """The editor's left margin, which shows line numbers and error marks."""

    def __init__(self, editor: CodeEditor) -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("background"))
            painter.setFont(self._editor.font())
            for block, line in self._editor.visible_lines():
                number = block.blockNumber() + 1
                message = self._editor.messages.get(number)
                box = QRectF(8, line.top(), _GUTTER_WIDTH - 18, line.height())
                is_error = message is not None and message.severity is Severity.ERROR
                painter.setPen(theme.colour("fails" if is_error else "dim"))
                painter.drawText(box, Qt.AlignmentFlag.AlignRight, str(number))
                if message:
                    painter.drawText(box, "✗" if is_error else "!")


def _highlight_spans(
    line: str, file: str, names: Container[str]
) -> Iterator[tuple[int, int, ColourRole, bool]]:
    """Yield the start, end, colour and boldness of each token to highlight in one line.

    A key that is in `names` is bold. No line's result depends on another line.
    """
    language = _LANGUAGES.get(PurePath(file).suffix.lower(), _YAML_OR_JSON)
    for match in language.finditer(line, 0, _MAX_HIGHLIGHTED_LENGTH):
        if match.lastgroup == "key" and match[0].strip('"') in names:
            yield *match.span(), "text", True
        elif colour := _TOKEN_COLOURS.get(match.lastgroup):
            yield *match.span(), colour, False


def _margin(line: str) -> str:
    return line.removesuffix(line.lstrip())


def _utf16_length(text: str) -> int:
    """Return the length of `text` in UTF-16 units, which Qt uses for positions."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _format_range(
    text: str, start: int, end: int, style: QTextCharFormat
) -> QTextLayout.FormatRange:
    first, last = (_utf16_length(text[:at]) for at in (start, end))
    result = QTextLayout.FormatRange()
    result.start, result.length, result.format = first, last - first, style
    return result
