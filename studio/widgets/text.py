"""Helpers that measure, shorten and show text.

They keep a user's text plain. Qt would read `<b>` in a label or tooltip, and `&` in a menu.
"""

import html
from functools import lru_cache

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPaintEvent, QStaticText
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from studio import theme


def plain_label(text: str = "", name: str = "", *, wrap: bool = False) -> QLabel:
    """Return a label that never reads markup. `name` selects a style of the theme."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setObjectName(name)
    return label


def tooltip(*lines: str) -> str:
    """Return tooltip markup that shows each non-empty line exactly as it is written."""
    escaped = "<br>".join(html.escape(line) for line in lines if line)
    return f"<qt>{escaped}</qt>" if escaped else ""


def menu_text(text: str) -> str:
    """Escape `text` so that a menu does not read a shortcut in it."""
    return text.replace("&", "&&").replace("\t", " ")


@lru_cache(maxsize=16384)
def text_width(text: str, font: QFont) -> float:
    return QFontMetricsF(font).horizontalAdvance(text)


@lru_cache(maxsize=16384)
def elide(text: str, font: QFont, width: float) -> str:
    """Return `text` as one line, shortened with an ellipsis if it is wider than `width`."""
    line = text.replace("\n", " ")
    return QFontMetricsF(font).elidedText(line, Qt.TextElideMode.ElideRight, width + 1)


def draw_text_line(
    painter: QPainter, box: QRect | QRectF, text: str, font: QFont, align: float = 0
) -> None:
    """Draw one line of text, vertically centred in `box`. `font` must be the painter's font.

    `align` is 0 for left, 0.5 for centre and 1 for right. This is faster than `drawText`, because
    the shaped text is cached.
    """
    shaped, width, height = _static_text(text, font)
    left, top = box.x() + align * (box.width() - width), box.y() + (box.height() - height) / 2
    painter.drawStaticText(QPointF(left, round(top)), shaped)


class ElidedLabel(QWidget):
    """A one-line label that takes the spare width, and shortens text that does not fit."""

    def __init__(self, alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMinimumSize(1, theme.ROW_HEIGHT)
        self._alignment, self._text, self._colour = alignment, "", "dim"

    def text(self) -> str:
        return self._text

    def set_text(self, text: str, colour: str) -> None:
        if (text, colour) != (self._text, self._colour):
            self._text, self._colour = text, colour
            self.setAccessibleName(text)
            self.setToolTip(tooltip(text))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.contentsRect().adjusted(0, 0, -6, 0)
        with QPainter(self) as painter:
            painter.setFont(theme.font())
            painter.setPen(theme.colour(self._colour))
            shown = elide(self._text, theme.font(), box.width() - 1)
            painter.drawText(box, self._alignment | Qt.AlignmentFlag.AlignVCenter, shown)


@lru_cache(maxsize=4096)
def _static_text(text: str, font: QFont) -> tuple[QStaticText, float, float]:
    shaped = QStaticText(text)
    shaped.setTextFormat(Qt.TextFormat.PlainText)
    return shaped, text_width(text, font), QFontMetricsF(font).height()
