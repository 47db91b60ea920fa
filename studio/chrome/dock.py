"""Views of a game's past that share one place, under tabs."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QTabBar, QToolButton, QWidget

from studio.models.game.live import Pane
from studio.models.session import Session
from studio.widgets.view import View


class Dock(View):
    def __init__(
        self,
        session: Session,
        panes: Mapping[Pane, QWidget],
        beside: QWidget | None = None,
        tools: Iterable[QAction] = (),
    ) -> None:
        super().__init__(session, " and ".join(panes))
        self._panes = list(panes)
        self.bar = QTabBar(expanding=False, usesScrollButtons=False)
        self._stack = QStackedWidget()
        for pane, widget in panes.items():
            self.bar.addTab(pane)
            self._stack.addWidget(widget)
        row = QHBoxLayout()
        row.setContentsMargins(0, 0, 8, 0)
        row.addWidget(self.bar, stretch=int(beside is None))
        if beside is not None:
            row.addWidget(beside, stretch=1)
        for tool in tools:
            row.addWidget(button := QToolButton())
            button.setObjectName("bare")
            button.setDefaultAction(tool)
        self.column.addLayout(row)
        self.column.addWidget(self._stack, stretch=1)
        self.bar.currentChanged.connect(self._turn)

    def refresh(self) -> None:
        if (live := self.session.live) is None:
            return
        offered = live.panes
        index = self._panes.index(next(pane for pane in offered if pane in self._panes))
        with QSignalBlocker(self.bar):
            for at, pane in enumerate(self._panes):
                if self.bar.isTabVisible(at) != (pane in offered):
                    self.bar.setTabVisible(at, pane in offered)
                if pane is Pane.FLAGS:
                    said = f"{pane} ⚠" if live.unreliable or self.session.checkup.errors else pane
                    if said != self.bar.tabText(at):
                        self.bar.setTabText(at, said)
            self.bar.setCurrentIndex(index)
        self.bar.setMinimumWidth(self.bar.sizeHint().width())  # Qt overlooks a tab that appears.
        self._stack.setCurrentIndex(index)

    def _turn(self, index: int) -> None:
        if self.session.live is not None:
            self.session.live.bring_up(self._panes[index])
