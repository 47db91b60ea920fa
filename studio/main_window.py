"""The window around the views: its bars, title and questions, and the pump of each frame."""

from functools import partial
from typing import Final

from PySide6.QtCore import QEvent, QMargins, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QWidget

from studio import theme
from studio.commands import dialogs
from studio.commands.bars import Bars
from studio.models.notifier import Question
from studio.models.opening import offer_recovery, open_source
from studio.models.session import Session
from studio.models.settings import Preferences
from studio.panel_layout import Workspace
from studio.widgets.containers import ProportionalSplitter
from studio.widgets.icons import studio_icon

# MERGED: Remembers the window's place and size, and where its dividers were dragged to.

_FRAME: Final = QMargins(4, 36, 4, 8)
"""Room for what the desktop draws around a window, which is not known until it shows."""


def restore_geometry(window: QWidget, preferences: Preferences) -> None:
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
            divider.set_shares(shares)


def save_geometry(window: QWidget, preferences: Preferences) -> None:
    place = window.normalGeometry()
    numbers = [place.x(), place.y(), place.width(), place.height(), int(window.isMaximized())]
    preferences.set_numbers("window", numbers)
    for name, divider in _dividers(window).items():
        preferences.set_numbers(name, divider.shares)


def _dividers(window: QWidget) -> dict[str, ProportionalSplitter]:
    return {
        f"shares of {each.objectName()}": each for each in window.findChildren(ProportionalSplitter)
    }


_FRAME_MS: Final = 30


class MainWindow(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setWindowIcon(studio_icon())
        self.setMinimumSize(*theme.MIN_WINDOW_SIZE)
        self.setAcceptDrops(True)
        self.bars = Bars(self, session, self.commands)
        self._asked: Question | None = None
        for child in self.findChildren(QWidget):  # Or a drawing or the editor would take the file.
            child.setAcceptDrops(False)
        self._frames = QTimer(self, interval=_FRAME_MS)
        self._frames.setObjectName("frames")
        self._frames.timeout.connect(session.pump)
        self._frames.start()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.refresh)
        restore_geometry(self, session.preferences)
        self.refresh()
        QTimer.singleShot(0, self, partial(offer_recovery, session))

    def refresh(self) -> None:
        super().refresh()
        session, document, domain = self.session, self.session.document, self.session.domain
        edited = "• " if document and document.editor.unsaved else ""
        self.setWindowTitle(f"{edited}{domain.name} – GOAP Studio" if domain else "GOAP Studio")
        self.bars.refresh()
        if session.notifier.question is not None and session.notifier.question is not self._asked:
            self._asked = session.notifier.question
            dialogs.QuestionDialog(self, session, session.notifier.question)

    def closeEvent(self, event: QCloseEvent) -> None:
        if (document := self.session.document) and document.editor.unsaved:
            event.ignore()
            document.editor.confirm_unsaved(lambda: QTimer.singleShot(0, self, self.close))
            return
        save_geometry(self, self.session.preferences)
        self._frames.stop()
        self.session.shut_down()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if urls and all(url.isLocalFile() for url in urls):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls()]
        dialogs.open_files(self, partial(open_source, self.session), paths)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.StyleChange and self.isVisible():
            self.bars.refresh()
