"""The base of every view."""

from typing import ClassVar

from PySide6.QtCore import QEvent
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from studio.models.notifier import Topic
from studio.models.session import Session


class View(QWidget):
    """A widget that shows part of the session, and keeps no state that the session could hold.

    `refresh` is called when the view appears, and then while it is visible: after a change of
    theme, and after a change to any topic in `depends_on`. It must be cheap when little changed.
    """

    depends_on: ClassVar[Topic] = Topic.ALL
    """The parts of the session that `refresh` reads. Narrow it to be refreshed less often."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self.session = session
        self.setAccessibleName(name)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(0)
        session.notifier.subscribe(self._refresh_if_shown, self.depends_on)

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.StyleChange:
            self._refresh_if_shown()

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self.refresh()
