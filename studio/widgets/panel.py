"""The base of the views that are a list of rows."""

from collections.abc import Hashable
from typing import Final

from PySide6.QtGui import QResizeEvent

from goap.analysis.graph import Node
from studio.models.rows import Row
from studio.models.session import Session
from studio.widgets.sheet import Sheet
from studio.widgets.view import View

_TALLEST: Final = 10_000


class Panel(View):
    """A subclass says what its rows are. A click on one selects its target."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session, name)
        self.sheet = Sheet(name)
        self.sheet.chosen.connect(self.choose)
        self.sheet.edited.connect(self.edit)
        self.column.addWidget(self.sheet)
        self._inputs: object = None
        self._is_snug = False

    def rows(self) -> list[Row]:
        raise NotImplementedError

    def inputs(self) -> object:
        """All that `rows` depends on, where they are slow to make: then they are kept."""
        return None

    def keep_snug(self, *, snug: bool) -> None:
        """Be no taller than the rows. That suits only those whose number seldom changes."""
        self._is_snug = snug
        self._give_up_spare_room()

    def selected(self) -> Hashable:
        return self.session.selection

    def choose(self, target: Hashable) -> None:
        self.session.select(target)

    def edit(self, key: Hashable, text: str) -> None:
        """A knob was turned: by default, that of a fact's value or an action's cost."""
        if isinstance(key, Node):
            self.session.try_out(lambda trial: trial.type_in(key, text))

    def refresh(self) -> None:
        inputs = self.inputs()
        rows = self.sheet.rows if inputs is not None and inputs == self._inputs else self.rows()
        self._inputs = inputs
        self.sheet.show_rows(rows, self.selected())
        self._give_up_spare_room()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._give_up_spare_room()

    def _give_up_spare_room(self) -> None:
        wanted = self.sheet.height_of() if self._is_snug else _TALLEST
        self.setMaximumHeight(min(max(wanted, self.minimumSizeHint().height()), _TALLEST))
