"""The window around the views: its bars, title and questions, and the pump of each frame."""

from functools import partial
from typing import Final

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QWidget

from studio import theme
from studio.chrome import dialogs, placement
from studio.chrome.bars import Bars
from studio.models.host import Question
from studio.models.opening import offer_recovery, open_source
from studio.models.session import Session
from studio.widgets.icons import studio_icon
from studio.workspace import Workspace

_FRAME_MS: Final = 30


class Window(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setWindowIcon(studio_icon())
        self.setMinimumSize(*theme.LEAST_WINDOW_SIZE)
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
        placement.restore(self, session.preferences)
        self.refresh()
        QTimer.singleShot(0, self, partial(offer_recovery, session))

    def refresh(self) -> None:
        super().refresh()
        session, document, domain = self.session, self.session.document, self.session.domain
        edited = "• " if document and document.editor.unsaved else ""
        self.setWindowTitle(f"{edited}{domain.name} – GOAP Studio" if domain else "GOAP Studio")
        self.bars.refresh()
        if session.question is not None and session.question is not self._asked:
            self._asked = session.question
            dialogs.QuestionDialog(self, session, session.question)

    def closeEvent(self, event: QCloseEvent) -> None:
        if (document := self.session.document) and document.editor.unsaved:
            event.ignore()
            document.editor.settle(lambda: QTimer.singleShot(0, self, self.close))
            return
        placement.keep(self, self.session.preferences)
        self._frames.stop()
        self.session.end()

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
