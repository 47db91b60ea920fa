"""The central views under their tabs, with the zoom buttons at the right."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QTabBar, QToolButton, QWidget

from studio.models.session import Page, Session
from studio.widgets.view import View


class Tabs(View):
    def __init__(
        self, session: Session, pages: Mapping[Page, QWidget], tools: Iterable[QAction]
    ) -> None:
        super().__init__(session, "Views")
        self._pages = list(pages)
        self.bar = QTabBar(expanding=False, usesScrollButtons=False)
        self._stack = QStackedWidget()
        for page, widget in pages.items():
            self.bar.addTab(page)
            self._stack.addWidget(widget)
        row = QHBoxLayout()
        row.setContentsMargins(0, 0, 8, 0)
        row.addWidget(self.bar, stretch=1)
        for tool in tools:
            button = QToolButton()
            button.setObjectName("bare")
            button.setDefaultAction(tool)
            row.addWidget(button)
        self.column.addLayout(row)
        self.column.addWidget(self._stack, stretch=1)
        self.bar.currentChanged.connect(self._turn)

    def refresh(self) -> None:
        index = self._pages.index(self.session.page)
        with QSignalBlocker(self.bar):
            for at, page in enumerate(self._pages):
                if self.bar.isTabVisible(at) != (wanted := page in self.session.pages):
                    self.bar.setTabVisible(at, wanted)
            self.bar.setCurrentIndex(index)
        self._stack.setCurrentIndex(index)

    def _turn(self, index: int) -> None:
        if self._pages[index] is not self.session.page:
            self.session.turn_to(self._pages[index])
