"""The main window: puts the menus, toolbar and panels together, and runs the frame timer."""

from functools import partial
from typing import Final

from PySide6.QtCore import QEvent, QMargins, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMainWindow, QPushButton, QWidget

from goap.errors import plain_message
from goap.search import compiled
from studio import theme
from studio.commands import dialogs
from studio.commands.toolbar import Toolbar
from studio.models.jobs import EDIT_JOB, RELOAD_JOB
from studio.models.notifier import Notifier, Question
from studio.models.opening import offer_recovery, open_source
from studio.models.session import Session
from studio.panel_layout import Workspace, vertical_box
from studio.panels import Panels
from studio.widgets.containers import ProportionalSplitter
from studio.widgets.icons import studio_icon
from studio.widgets.text import plain_label

_FRAME_MS: Final = 30
_EDITING_FRAME_MS: Final = 3
"""The frame time while an edit is under way, so that it starts and shows without delay."""
_DECORATION: Final = QMargins(4, 36, 4, 8)
"""Room for the desktop's title bar and borders, whose size is unknown until the window shows."""
_MAX_ERROR_LINES: Final = 6
_SLOW_KERNEL: Final = (
    "⚠ Searches use the slow reference kernel, in Python. See Troubleshooting in the manual."
)


class MainWindow(QMainWindow):
    """The studio's window, which shows one session."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._asked: Question | None = None
        theme.apply(self, theme.scheme(session.preferences.theme))  # Or views are styled twice.
        # It subscribes before any view, so that a view that it hides is not refreshed first.
        session.notifier.subscribe(self.refresh)
        self.panels = Panels(self, session)
        self.menus = self.panels.menus
        self.toolbar = Toolbar(self, session, self.menus)
        self.error_banner, self.workspace = ErrorBanner(session.notifier), Workspace(self.panels)
        self.setCentralWidget(vertical_box({self.error_banner: 0, self.workspace: 1}))
        if not compiled.INSTALLED:
            self.statusBar().addWidget(plain_label(_SLOW_KERNEL, "dim"))
        self.setWindowIcon(studio_icon())
        self.setMinimumSize(*theme.MIN_WINDOW_SIZE)
        self.setAcceptDrops(True)
        for child in self.findChildren(QWidget):  # Or a drawing or the editor would take the file.
            child.setAcceptDrops(False)
        self._frames = QTimer(self, interval=_FRAME_MS)
        self._frames.setObjectName("frames")
        self._frames.timeout.connect(session.pump)
        self._frames.start()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.refresh)
        self._restore_geometry()
        self.refresh()
        QTimer.singleShot(0, self, partial(offer_recovery, session))

    def refresh(self) -> None:
        """Update the theme, title, menus, layout and toolbar, and show any new question."""
        session, document, domain = self.session, self.session.document, self.session.domain
        if (scheme := theme.scheme(session.preferences.theme)) is not theme.colours():
            theme.apply(self, scheme)
        edited = "• " if document and document.editor.unsaved else ""
        name = (
            document.source.title if document and document.source.is_new else domain and domain.name
        )
        self.setWindowTitle(f"{edited}{name} – GOAP Studio" if name else "GOAP Studio")
        is_editing = not {EDIT_JOB, RELOAD_JOB}.isdisjoint(session.jobs.running)
        if (interval := _EDITING_FRAME_MS if is_editing else _FRAME_MS) != self._frames.interval():
            self._frames.setInterval(interval)
        for part in (self.menus, self.workspace, self.error_banner, self.toolbar):
            part.refresh()
        if (question := session.notifier.question) is not None and question is not self._asked:
            self._asked = question
            dialogs.ask(self, session.notifier, question)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        if (document := self.session.document) and document.editor.unsaved:
            event.ignore()
            document.editor.confirm_unsaved(lambda: QTimer.singleShot(0, self, self.close))
            return
        self._save_geometry()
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
            self.menus.refresh()
            self.toolbar.refresh()

    def _restore_geometry(self) -> None:
        """Restore the window's size, position and splitters. Ignore a position on no screen."""
        preferences = self.session.preferences
        room = self.screen().availableSize().shrunkBy(_DECORATION)
        self.resize(QSize(*theme.WINDOW_SIZE).boundedTo(room))
        match preferences.numbers("window"):
            case [x, y, width, height, maximised]:
                rect = QRect(x, y, width, height)
                if any(screen.geometry().intersects(rect) for screen in QGuiApplication.screens()):
                    self.setGeometry(rect)
                if maximised:
                    self.setWindowState(Qt.WindowState.WindowMaximized)
        for key, splitter in self._splitters().items():
            if len(shares := preferences.numbers(key)) == splitter.count() and min(shares) > 0:
                splitter.set_shares(shares)

    def _save_geometry(self) -> None:
        rect, preferences = self.normalGeometry(), self.session.preferences
        numbers = [rect.x(), rect.y(), rect.width(), rect.height(), int(self.isMaximized())]
        preferences.set_numbers("window", numbers)
        for key, splitter in self._splitters().items():
            preferences.set_numbers(key, splitter.shares)

    def _splitters(self) -> dict[str, ProportionalSplitter]:
        """Return the window's splitters, by their keys in the settings file."""
        return {f"shares of {s.objectName()}": s for s in self.findChildren(ProportionalSplitter)}


class ErrorBanner(QFrame):
    """A band above the views that shows the latest error, with buttons to copy and dismiss it."""

    def __init__(self, notifier: Notifier) -> None:
        super().__init__()
        self.setObjectName("error_banner")
        self._notifier = notifier
        self._shown: str | None = None
        self.label = plain_label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setMinimumWidth(1)
        self.copy, self.dismiss = QPushButton("Copy"), QPushButton("Dismiss")
        self.copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(notifier.error))
        self.dismiss.clicked.connect(lambda: notifier.show_error(""))
        row = QHBoxLayout(self)
        row.setContentsMargins(theme.MARGIN, 8, theme.MARGIN, 8)
        row.addWidget(self.label, stretch=1)
        for button in (self.copy, self.dismiss):
            row.addWidget(button, alignment=Qt.AlignmentFlag.AlignTop)

    def refresh(self) -> None:
        """Show the error. A long one is cut to its first line and the last few of its traceback."""
        if self._notifier.error == self._shown:
            return
        self._shown = self._notifier.error
        lines = plain_message(self._shown).splitlines()
        if (extra := len(lines) - _MAX_ERROR_LINES) > 0:
            lines[1 : extra + 2] = [f"…{extra + 1} more lines, which Copy includes…"]
        self.label.setText("\n".join(lines))
        self.setVisible(bool(lines))
