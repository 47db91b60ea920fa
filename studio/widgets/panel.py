"""The base of the views that are a list of rows."""

from collections.abc import Hashable

from studio.models.rows import Row
from studio.models.session import Session
from studio.widgets.sheet import Sheet
from studio.widgets.view import View


class Panel(View):
    """A subclass says what its rows are. A click on one selects its target."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session, name)
        self.sheet = Sheet(name)
        self.sheet.chosen.connect(self.choose)
        self.column.addWidget(self.sheet)

    def rows(self) -> list[Row]:
        raise NotImplementedError

    def selected(self) -> Hashable:
        return self.session.selection

    def choose(self, target: Hashable) -> None:
        self.session.select(target)

    def refresh(self) -> None:
        self.sheet.show_rows(self.rows(), self.selected())
