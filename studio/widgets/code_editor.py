"""A code editor with line numbers. Only the lines in sight are highlighted."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import takewhile
from operator import eq
from pathlib import PurePath
from typing import Final

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QKeyEvent,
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
from studio.widgets.text import elide, text_width

# MERGED: Picks the words of one line out by their kind. No line depends on another.

_STRING: Final = r"""(?P<string>"(?:\\.|[^"\\])*"|(?<!\w)'[^']*')"""
_NUMBER: Final = r"(?P<constant>(?<![\w-])-?\d+(?:\.\d+)?\b|\b(?i:true|false|none|null)\b)"
_WORD: Final = r"(?P<word>[^\W\d]\w*)"
_PROSE: Final = r"(?P<prose>(?<=description:)[^#,}]*$|(?<=description:)[^#}]*(?=$|\s#))"
_DATA: Final = re.compile(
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
_INKS: Final[dict[str | None, ColourRole]] = {
    "comment": "dim",
    "prose": "dim",
    "key": "selection",
    "string": "holds",
    "constant": "holds",
    "keyword": "goal",
}
_LONGEST_LINE: Final = 2000


def spans(
    line: str, file: str, names: Container[str]
) -> Iterator[tuple[int, int, ColourRole, bool]]:
    """Start, end, ink and boldness. `names` are of actions and goals, whose keys stand out."""
    language = _LANGUAGES.get(PurePath(file).suffix.lower(), _DATA)
    for match in language.finditer(line, 0, _LONGEST_LINE):
        if match.lastgroup == "key" and match[0].strip('"') in names:
            yield *match.span(), "text", True
        elif ink := _INKS.get(match.lastgroup):
            yield *match.span(), ink, False


_GUTTER: Final = 64
_INDENT: Final = "  "
_BEFORE_A_REMARK: Final = 24


class CodeEditor(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.setAccessibleName("Source text")
        self.setFont(theme.code_font())
        self.setViewportMargins(_GUTTER, 0, 0, 0)
        self.messages: dict[int, LineMessage] = {}
        """By line; an error before a warning."""
        self._file = ""
        self._names: Container[str] = ()
        self._positions: dict[QTextDocument, tuple[QTextCursor, int]] = {}
        self._gutter = _Gutter(self)
        self.updateRequest.connect(lambda *_: self._gutter.update())
        self.cursorPositionChanged.connect(self.viewport().update)

    @property
    def text(self) -> str:
        """`toPlainText` would turn no-break spaces into plain ones."""
        return self.document().toRawText().replace("\N{PARAGRAPH SEPARATOR}", "\n")

    def new_document(self, text: str) -> QTextDocument:
        """A document with an undo history of its own, for `switch_to`."""
        document = QTextDocument(self)
        document.setDocumentLayout(QPlainTextDocumentLayout(document))
        document.setDefaultFont(self.font())
        document.setPlainText(text)
        self._positions[document] = QTextCursor(document), 0
        return document

    def switch_to(self, document: QTextDocument) -> None:
        """Show `document` with the cursor and the scrolling that it was left with."""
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
        """Change only the part that differs, as one step that can be undone. The view stays."""
        old, own, top = self.text, self.textCursor(), self.verticalScrollBar().value()
        head = _common_length(old, text)
        tail = _common_length(old[head:][::-1], text[head:][::-1])
        start, end = (_utf16_length(old[:at]) for at in (head, len(old) - tail))
        position, cursor = own.position(), QTextCursor(self.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        cursor.beginEditBlock()
        cursor.insertText(text[head : len(text) - tail])
        cursor.endEditBlock()
        if start <= position <= end:
            own.setPosition(min(position, cursor.position()))
            self.setTextCursor(own)
        self.verticalScrollBar().setValue(top)

    def annotate(self, file: str, names: Container[str], remarks: Sequence[LineMessage]) -> None:
        self._file, self._names = file, names
        self.messages = {remark.place.line or 1: remark for remark in reversed(remarks)}
        self.viewport().update()

    def go_to(self, line: int, column: int) -> None:
        block = self.document().findBlockByNumber(min(max(line, 1), self.blockCount()) - 1)
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + min(max(column, 1), block.length()) - 1)
        self.setTextCursor(cursor)
        self.centerCursor()

    def lines_in_sight(self) -> Iterator[tuple[QTextBlock, QRectF]]:
        block = self.firstVisibleBlock()
        top = self.blockBoundingGeometry(block).translated(self.contentOffset()).top()
        while block.isValid() and top < self.viewport().height():
            height = self.blockBoundingRect(block).height()
            yield block, QRectF(0, top, self.viewport().width(), self.fontMetrics().height() + 1)
            block, top = block.next(), top + height

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            for block, line in list(self.lines_in_sight()):
                self._highlight(block)
                if block == self.textCursor().block():
                    painter.fillRect(line, theme.colour("card"))
                if remark := self.messages.get(block.blockNumber() + 1):
                    self._paint_remark(painter, remark, block, line)
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._gutter.setGeometry(0, 0, _GUTTER, self.viewport().height())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """YAML forbids tabs, and a new line keeps the indentation of the last."""
        cursor = self.textCursor()
        before = cursor.block().text()[: cursor.positionInBlock()]
        if event.key() == Qt.Key.Key_Tab and not cursor.hasSelection():
            self.insertPlainText(_INDENT)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.insertPlainText("\n" + before.removesuffix(before.lstrip()))
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)

    def _highlight(self, block: QTextBlock) -> None:
        text, ranges = block.text(), []
        for start, end, ink, bold in spans(text, self._file, self._names):
            style = QTextCharFormat()
            style.setForeground(theme.colour(ink))
            style.setFontWeight(700 if bold else 400)
            ranges.append(_range(text, start, end, style))
        if (remark := self.messages.get(block.blockNumber() + 1)) and remark.place.column:
            start = remark.place.column - 1
            word = re.match(r"\W?\w*", text[start:])
            style = QTextCharFormat()
            style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            style.setUnderlineColor(theme.colour("fails"))
            ranges.append(_range(text, start, start + (word.end() if word else 1), style))
        if ranges != block.layout().formats():
            block.layout().setFormats(ranges)

    def _paint_remark(
        self, painter: QPainter, remark: LineMessage, block: QTextBlock, line: QRectF
    ) -> None:
        error = remark.severity is Severity.ERROR
        painter.fillRect(line, theme.colour("fails_ground" if error else "card"))
        end = self.contentOffset().x() + text_width(block.text(), self.font()) + _BEFORE_A_REMARK
        room = line.adjusted(end, 0, -theme.MARGIN, 0)
        painter.setFont(theme.font())
        painter.setPen(theme.colour("fails" if error else "dim"))
        said = elide(remark.message, theme.font(), room.width())
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, said)


class _Gutter(QWidget):
    def __init__(self, edit: CodeEditor) -> None:
        super().__init__(edit)
        self._edit = edit

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("background"))
            painter.setFont(self._edit.font())
            for block, line in self._edit.lines_in_sight():
                number = block.blockNumber() + 1
                remark = self._edit.messages.get(number)
                box = QRectF(8, line.top(), _GUTTER - 18, line.height())
                painter.setPen(
                    theme.colour("fails" if remark and remark.severity is Severity.ERROR else "dim")
                )
                painter.drawText(box, Qt.AlignmentFlag.AlignRight, str(number))
                if remark:
                    painter.drawText(box, "✗" if remark.severity is Severity.ERROR else "!")


def _common_length(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def _utf16_length(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _range(text: str, start: int, end: int, style: QTextCharFormat) -> QTextLayout.FormatRange:
    first, last = (_utf16_length(text[:at]) for at in (start, end))
    found = QTextLayout.FormatRange()
    found.start, found.length, found.format = first, last - first, style
    return found
