"""The latest error, in a band over the views, which stay as they were."""

from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from studio import theme
from studio.models.session import Session
from studio.widgets.text import plain_label

_MOST_LINES: Final = 6


class Notice(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._session = session
        self.label = plain_label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setMinimumWidth(1)
        self.copy, self.dismiss = QPushButton("Copy"), QPushButton("Dismiss")
        self.copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(session.problem))
        self.dismiss.clicked.connect(lambda: session.fail(""))
        row = QHBoxLayout(self)
        row.setContentsMargins(theme.MARGIN, 8, theme.MARGIN, 8)
        row.addWidget(self.label, stretch=1)
        for button in (self.copy, self.dismiss):
            row.addWidget(button, alignment=Qt.AlignmentFlag.AlignTop)
        self._shown: str | None = None

    def refresh(self) -> None:
        """Of a long one it shows the first line and the last few, which end a traceback."""
        if self._session.problem == self._shown:
            return
        self._shown = self._session.problem
        lines = self._shown.splitlines()
        if (extra := len(lines) - _MOST_LINES) > 0:
            lines[1 : extra + 2] = [f"…{extra + 1} more lines, which Copy includes…"]
        self.label.setText("\n".join(lines))
        self.setVisible(bool(lines))
