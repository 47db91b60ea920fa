"""Users' text stays text: Qt would read `<b>` in a label or a tooltip, and `&` in a menu."""

import html
from functools import lru_cache

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPaintEvent, QStaticText
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from studio import theme


def plain_label(text: str = "", name: str = "", *, wrap: bool = False) -> QLabel:
    """`name` picks a style of the theme."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setObjectName(name)
    return label


def tooltip(*lines: str) -> str:
    escaped = "<br>".join(html.escape(line) for line in lines if line)
    return f"<qt>{escaped}</qt>" if escaped else ""


def menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ")


@lru_cache(maxsize=16384)
def text_width(text: str, font: QFont) -> float:
    return QFontMetricsF(font).horizontalAdvance(text)


@lru_cache(maxsize=16384)
def elide(text: str, font: QFont, width: float) -> str:
    """`text` on one line, cut to `width`."""
    line = text.replace("\n", " ")
    return QFontMetricsF(font).elidedText(line, Qt.TextElideMode.ElideRight, width + 1)


def draw_text_line(
    painter: QPainter, box: QRect | QRectF, text: str, font: QFont, side: float = 0
) -> None:
    """One line, centred in the height of `box`; `side` runs from 0, its left, to 1, its right.

    `font` must be the painter's. Shaping a text takes far longer than drawing it, so that is kept.
    """
    shaped, width, height = _shaped(text, font)
    left, top = box.x() + side * (box.width() - width), box.y() + (box.height() - height) / 2
    painter.drawStaticText(QPointF(left, round(top)), shaped)


@lru_cache(maxsize=4096)
def _shaped(text: str, font: QFont) -> tuple[QStaticText, float, float]:
    shaped = QStaticText(text)
    shaped.setTextFormat(Qt.TextFormat.PlainText)
    return shaped, text_width(text, font), QFontMetricsF(font).height()


class ElidedLabel(QWidget):
    """One line that takes whatever width is spare."""

    def __init__(self, side: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMinimumSize(1, theme.ROW_HEIGHT)
        self._side, self._text, self._ink = side, "", "dim"

    def text(self) -> str:
        return self._text

    def set_text(self, text: str, ink: str) -> None:
        if (text, ink) != (self._text, self._ink):
            self._text, self._ink = text, ink
            self.setAccessibleName(text)
            self.setToolTip(tooltip(text))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.contentsRect().adjusted(0, 0, -6, 0)
        with QPainter(self) as painter:
            painter.setFont(theme.font())
            painter.setPen(theme.colour(self._ink))
            shown = elide(self._text, theme.font(), box.width() - 1)
            painter.drawText(box, self._side | Qt.AlignmentFlag.AlignVCenter, shown)
