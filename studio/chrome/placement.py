"""Remembers the window's place and size, and where its dividers were dragged to."""

from typing import Final

from PySide6.QtCore import QMargins, QRect, QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from studio import theme
from studio.models.preferences import Preferences
from studio.widgets.divider import Divider

_FRAME: Final = QMargins(4, 36, 4, 8)
"""Room for what the desktop draws around a window, which is not known until it shows."""


def restore(window: QWidget, preferences: Preferences) -> None:
    """A place that is on no screen any more is forgotten."""
    room = window.screen().availableSize().shrunkBy(_FRAME)
    window.resize(QSize(*theme.WINDOW_SIZE).boundedTo(room))
    match preferences.numbers("window"):
        case [x, y, width, height, maximised]:
            place = QRect(x, y, width, height)
            if any(s.geometry().intersects(place) for s in QGuiApplication.screens()):
                window.setGeometry(place)
            if maximised:
                window.setWindowState(Qt.WindowState.WindowMaximized)
    for name, divider in _dividers(window).items():
        if len(shares := preferences.numbers(name)) == divider.count() and min(shares) > 0:
            divider.share_out(shares)


def keep(window: QWidget, preferences: Preferences) -> None:
    place = window.normalGeometry()
    numbers = [place.x(), place.y(), place.width(), place.height(), int(window.isMaximized())]
    preferences.keep_numbers("window", numbers)
    for name, divider in _dividers(window).items():
        preferences.keep_numbers(name, divider.shares)


def _dividers(window: QWidget) -> dict[str, Divider]:
    return {f"shares of {each.objectName()}": each for each in window.findChildren(Divider)}
