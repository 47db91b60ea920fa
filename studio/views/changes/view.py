"""Each change as before → after, over the commands that undo or keep them."""

from collections.abc import Sequence
from typing import Final

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QSizePolicy

from goap.analysis.graph import Node, Role
from goap.analysis.notation import brief
from goap.model.terms import Const
from goap.model.values import show
from studio.models.repricing import can_write_costs
from studio.models.rows import Row, Style, heading
from studio.models.session import Session
from studio.widgets.panel import Panel
from studio.widgets.stage import tool_button

_MOST_IN_SIGHT: Final = 4


class ChangesView(Panel):
    def __init__(self, session: Session, commands: Sequence[QAction]) -> None:
        super().__init__(session, "What if")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        grid = QGridLayout()
        grid.setContentsMargins(10, 4, 10, 10)
        grid.setSpacing(5)
        self._buttons = [*map(tool_button, commands)]
        for number, button in enumerate(self._buttons):
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(button, *((0, number) if number < 2 else (number - 1, 0, 1, 2)))
        self.column.addLayout(grid)

    def refresh(self) -> None:
        super().refresh()
        write, *saving = self._buttons[2:]
        write.setVisible(bool(can_write_costs(self.session)))
        for button in saving:  # Beside a game, a test is saved from its decision.
            button.setVisible(self.session.live is None)
        self.sheet.setFixedHeight(self.sheet.height_of(1 + _MOST_IN_SIGHT))

    def rows(self) -> list[Row]:
        if (trial := self.session.trial) is None:
            return []
        domain, what_if, before = trial.domain, trial.what_if, trial.before
        changes = [
            (Node(Role.FACT, name), f"{show(before[name])} → {show(value)}")
            for name, value in what_if.state.items()
        ]
        for name, cost in what_if.costs.items():
            own = domain.actions[name].cost
            was = f"{brief(own)} " if isinstance(own, Const) else ""
            changes.append((Node(Role.ACTION, name), f"cost {was}→ {show(cost)}"))
        for name in sorted(trial.switched):
            changes.append((Node(Role.ACTION, name), "off" if name in what_if.disabled else "on"))
        rows = (Row(n.name, said, "changed", style=Style.ENTRY, target=n) for n, said in changes)
        return [heading("What if", "" if changes else "click a value"), *rows]
