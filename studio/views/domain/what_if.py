"""Each change as before → after, over the commands that undo or keep them."""

from collections.abc import Sequence
from typing import Final

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QSizePolicy

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.notation import format_short
from goap.expr.terms import Const
from goap.expr.values import format_value
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle, heading
from studio.models.saving import can_write_costs
from studio.models.session import Session
from studio.widgets.containers import tool_button
from studio.widgets.view import RowListView

_MOST_IN_SIGHT: Final = 4


class WhatIfView(RowListView):
    depends_on = Topic.MOMENT | Topic.SELECTION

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
        self.row_list.setFixedHeight(self.row_list.height_for_rows(1 + _MOST_IN_SIGHT))

    def rows(self) -> list[PanelRow]:
        if (trial := self.session.what_if) is None:
            return []
        domain, what_if, before = trial.domain, trial.changes, trial.base_state
        changes = [
            (
                GraphNode(NodeKind.FACT, name),
                f"{format_value(before[name])} → {format_value(value)}",
            )
            for name, value in what_if.state.items()
        ]
        for name, cost in what_if.costs.items():
            own = domain.actions[name].cost
            was = f"{format_short(own)} " if isinstance(own, Const) else ""
            changes.append((GraphNode(NodeKind.ACTION, name), f"cost {was}→ {format_value(cost)}"))
        for name in sorted(trial.toggled_actions):
            changes.append(
                (GraphNode(NodeKind.ACTION, name), "off" if name in what_if.disabled else "on")
            )
        rows = (
            PanelRow(n.name, said, "changed", style=RowStyle.ENTRY, target=n) for n, said in changes
        )
        return [heading("What if", "" if changes else "click a value"), *rows]
