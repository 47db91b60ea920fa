"""The base of the views that are a list of rows."""

from collections.abc import Hashable
from typing import Final

from PySide6.QtGui import QResizeEvent

from goap.analysis.graph.model import GraphNode
from studio.models.rows import PanelRow
from studio.models.session import Session
from studio.widgets.row_list import RowList
from studio.widgets.view import View

_TALLEST: Final = 10_000


class RowListView(View):
    """A subclass says what its rows are. A click on one selects its target."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session, name)
        self.row_list = RowList(name)
        self.row_list.chosen.connect(self.choose)
        self.row_list.edited.connect(self.edit)
        self.column.addWidget(self.row_list)
        self._inputs: object = None
        self._is_snug = False

    def rows(self) -> list[PanelRow]:
        raise NotImplementedError

    def inputs(self) -> object:
        """All that `rows` depends on, where they are slow to make: then they are kept."""
        return None

    def fit_height(self, *, to_rows: bool) -> None:
        """Be no taller than the rows. That suits only those whose number seldom changes."""
        self._is_snug = to_rows
        self._give_up_spare_room()

    def selected(self) -> Hashable:
        return self.session.navigation.selection

    def choose(self, target: Hashable) -> None:
        self.session.navigation.select(target)

    def edit(self, key: Hashable, text: str) -> None:
        """A knob was turned: by default, that of a fact's value or an action's cost."""
        if isinstance(key, GraphNode):
            self.session.change_what_if(lambda trial: trial.set_from_text(key, text))

    def refresh(self) -> None:
        inputs = self.inputs()
        rows = self.row_list.rows if inputs is not None and inputs == self._inputs else self.rows()
        self._inputs = inputs
        self.row_list.show_rows(rows, self.selected())
        self._give_up_spare_room()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._give_up_spare_room()

    def _give_up_spare_room(self) -> None:
        wanted = self.row_list.height_for_rows() if self._is_snug else _TALLEST
        self.setMaximumHeight(min(max(wanted, self.minimumSizeHint().height()), _TALLEST))
