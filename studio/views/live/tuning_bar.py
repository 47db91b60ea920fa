"""The bar that says whether edits reach the game, with buttons to push, keep or revert them."""

from collections.abc import Sequence
from typing import Final

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout

from studio import theme
from studio.models.session import Session
from studio.models.status import tuning_line
from studio.widgets.containers import tool_button
from studio.widgets.text import ElidedLabel
from studio.widgets.view import View

_HEIGHT: Final = 36
"""Fixed, so that a button that appears during a drag moves no view."""


class TuningBar(View):
    """A line of text, and a button for each of the commands that is of use now."""

    def __init__(
        self,
        session: Session,
        switch: QAction,
        choose_file: QAction,
        push: QAction,
        on_edits: Sequence[QAction],
    ) -> None:
        super().__init__(session, "Live tuning")
        self.label = ElidedLabel()
        self._switch, self._choose_file, self._push = map(tool_button, (switch, choose_file, push))
        self._switch.setObjectName("tool")
        self._on_edits = [*map(tool_button, on_edits)]
        self.column.addWidget(frame := QFrame())
        frame.setObjectName("tuning_bar")
        frame.setFixedHeight(_HEIGHT)
        row = QHBoxLayout(frame)
        row.setContentsMargins(theme.MARGIN, 2, theme.MARGIN, 2)
        for widget in (self._switch, self.label, self._choose_file, self._push, *self._on_edits):
            row.addWidget(widget)

    def refresh(self) -> None:
        pusher = self.session.pusher
        line = tuning_line(self.session)
        self.label.set_text(line.text, line.colour)
        self._choose_file.setVisible(line.lacks_file)
        self._push.setVisible(line.awaits_push)
        for button in self._on_edits:
            button.setVisible(bool(pusher and pusher.edits))
