"""The base classes of the views."""

import sys
from collections.abc import Hashable
from typing import ClassVar, Final

from PySide6.QtCore import QEvent
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from goap.analysis.graph.model import GraphNode
from studio.models.notifier import Topic
from studio.models.rows import AGENT_POSITION, PanelRow, TargetAttribute
from studio.models.session import Session
from studio.widgets.row_list import RowList

_MAX_HEIGHT: Final = 10_000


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

    def refresh_in_event(self) -> None:
        """Refresh from one of Qt's event handlers, and report an error instead of raising it.

        PySide crashes the process if Qt goes on to send events after a handler has raised.
        """
        try:
            self.session.notifier.guard(self.refresh)
        except Exception:
            sys.excepthook(*sys.exc_info())

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh_in_event()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.StyleChange and self.isVisible():
            self.refresh_in_event()

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self.refresh()


class RowListView(View):
    """A view that is one list of rows. A subclass implements `rows`."""

    def __init__(self, session: Session, name: str, row_list: RowList | None = None) -> None:
        super().__init__(session, name)
        self.row_list = row_list or RowList(name)
        self.row_list.chosen.connect(self.choose)
        self.row_list.edited.connect(self.edit)
        self.column.addWidget(self.row_list)
        self._inputs: object = None
        self._fits_rows = False

    def rows(self) -> list[PanelRow]:
        raise NotImplementedError

    def inputs(self) -> object:
        """Return a value that holds all inputs of `rows`, which is called only when it changes.

        The default, None, calls `rows` at every refresh.
        """
        return None

    def fit_height(self, *, to_rows: bool) -> None:
        """Set whether the view shrinks to its rows. Use it only if their number rarely changes."""
        if to_rows != self._fits_rows:
            self._fits_rows = to_rows
            self._refresh_if_shown()
        self._limit_height()

    def selected(self) -> Hashable:
        """Return the `PanelRow.payload` of the rows to highlight. By default, the selected node."""
        return self.session.navigation.selection or self.session.navigation.step

    def choose(self, payload: Hashable) -> None:
        """Handle a click on a row, given its `PanelRow.payload`. By default, select that node."""
        self.session.navigation.select(payload)

    def edit(self, key: Hashable, text: str) -> None:
        """Handle an edited value. By default, change it in the what-if."""
        change = self.session.change_what_if
        if isinstance(key, GraphNode):
            change(lambda what_if: what_if.set_from_text(key, text))
        elif isinstance(key, TargetAttribute):
            change(lambda what_if: what_if.set_attribute_from_text(key.target, key.attribute, text))
        elif key == AGENT_POSITION:
            change(lambda what_if: what_if.set_position_from_text(text))

    def refresh(self) -> None:
        inputs = self.inputs()
        rows = self.row_list.rows if inputs is not None and inputs == self._inputs else self.rows()
        self._inputs = inputs
        self.row_list.show_rows(rows, self.selected())
        self._limit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._limit_height()

    def _limit_height(self) -> None:
        wanted = self.row_list.height_for_rows() if self._fits_rows else _MAX_HEIGHT
        self.setMaximumHeight(min(max(wanted, self.minimumSizeHint().height()), _MAX_HEIGHT))
