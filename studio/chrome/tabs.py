"""Views that share one place, under tabs; and the central ones among them."""

from collections.abc import Container, Iterable, Mapping
from enum import StrEnum
from typing import Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QTabBar, QToolButton, QWidget

from studio.models.session import Page, Session
from studio.widgets.view import View

Tab = TypeVar("Tab", bound=StrEnum)


class Tabbed(View, Generic[Tab]):
    """A subclass's `refresh` calls `offer`, and its `turn` tells the session of a click."""

    def __init__(
        self,
        session: Session,
        views: Mapping[Tab, QWidget],
        beside: QWidget | None = None,
        tools: Iterable[QAction] = (),
    ) -> None:
        super().__init__(session, ", ".join(views))
        self.names = list(views)
        self.bar = QTabBar(expanding=False, usesScrollButtons=False)
        self.bar.setElideMode(Qt.TextElideMode.ElideRight)
        self._stack = QStackedWidget()
        for name, view in views.items():
            self.bar.addTab(name)
            self._stack.addWidget(view)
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
        self.bar.currentChanged.connect(lambda index: self.turn(self.names[index]))

    def turn(self, name: Tab) -> None:
        raise NotImplementedError

    def offer(self, names: Container[Tab], current: Tab) -> None:
        with QSignalBlocker(self.bar):
            for at, name in enumerate(self.names):
                if self.bar.isTabVisible(at) != (wanted := name in names):
                    self.bar.setTabVisible(at, wanted)
            self.bar.setCurrentIndex(self.names.index(current))
        self._stack.setCurrentIndex(self.names.index(current))


class Pages(Tabbed[Page]):
    def refresh(self) -> None:
        self.offer(self.session.pages, self.session.page)

    def turn(self, name: Page) -> None:
        if name is not self.session.page:
            self.session.turn_to(name)
