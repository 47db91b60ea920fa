"""The latest error, in a band over the views, which stay as they were."""

from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from studio import theme
from studio.models.session import Session
from studio.widgets.text import plain_label, tooltip

_MOST_LINES: Final = 6


class Notice(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._session = session
        self.label = plain_label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setMinimumWidth(1)
        self.dismiss = QPushButton("Dismiss")
        self.dismiss.clicked.connect(lambda: session.dismiss())
        row = QHBoxLayout(self)
        row.setContentsMargins(theme.MARGIN, 8, theme.MARGIN, 8)
        row.addWidget(self.label, stretch=1)
        row.addWidget(self.dismiss, alignment=Qt.AlignmentFlag.AlignTop)

    def refresh(self) -> None:
        lines = self._session.problem.splitlines()
        more = [f"…and {len(lines) - _MOST_LINES} more"] if len(lines) > _MOST_LINES else []
        self.label.setText("\n".join(lines[:_MOST_LINES] + more))
        self.label.setToolTip(tooltip(*lines) if more else "")
        self.setVisible(bool(lines))
