"""Users' text stays text: Qt would read `<b>` in a label or a tooltip, and `&` in a menu."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF
from PySide6.QtWidgets import QLabel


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


def width_of(text: str, font: QFont) -> float:
    return QFontMetricsF(font).horizontalAdvance(text)


def elided(text: str, font: QFont, width: float) -> str:
    """`text` on one line, cut to `width`."""
    line = text.replace("\n", " ")
    return QFontMetricsF(font).elidedText(line, Qt.TextElideMode.ElideRight, width + 1)
