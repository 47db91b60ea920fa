"""The What if panel: the changes that the user is trying."""

from collections.abc import Iterator, Sequence
from typing import Final

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QSizePolicy

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.notation import format_short
from goap.expr.terms import Const
from goap.expr.values import format_value
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle, heading, position_text
from studio.models.saving import can_write_costs
from studio.models.session import Session
from studio.models.what_if import WhatIfModel
from studio.widgets.containers import tool_button
from studio.widgets.view import RowListView

_MAX_VISIBLE_ROWS: Final = 4


class WhatIfView(RowListView):
    """Lists each change with its old and new value, above buttons that undo or save them."""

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
        for button in saving:  # In a game, the Decision panel has the button to save a test.
            button.setVisible(self.session.live is None)
        self.row_list.setFixedHeight(self.row_list.height_for_rows(1 + _MAX_VISIBLE_ROWS))

    def rows(self) -> list[PanelRow]:
        if (model := self.session.what_if) is None:
            return []
        what_if, rows = model.changes, []

        def add(kind: NodeKind, name: str, text: str) -> None:
            node = GraphNode(kind, name)
            rows.append(PanelRow(name, text, "changed", style=RowStyle.ENTRY, payload=node))

        for name, value in what_if.state.items():
            old = format_value(model.base_state[name])
            add(NodeKind.FACT, name, f"{old} → {format_value(value)}")
        for name, cost in what_if.costs.items():
            declared = model.domain.actions[name].cost
            old = f"{format_short(declared)} " if isinstance(declared, Const) else ""
            add(NodeKind.ACTION, name, f"cost {old}→ {format_value(cost)}")
        for name, priority in what_if.priorities.items():
            old = format_short(model.domain.goals[name].priority)
            add(NodeKind.GOAL, name, f"priority {old} → {format_value(priority)}")
        for name in sorted(model.toggled_actions):
            add(NodeKind.ACTION, name, "off" if name in what_if.disabled else "on")
        rows += _target_rows(model)
        return [heading("What if", "" if rows else "click a value"), *rows]


def _target_rows(model: WhatIfModel) -> Iterator[PanelRow]:
    """Yield a row for each changed attribute, and one for the agent if it has been moved."""
    for target, values in model.changes.attributes.items():
        own = model.base_candidates.known[target].attributes
        for name, value in values.items():
            change = f"{format_value(own.get(name))} → {format_value(value)}"
            yield PanelRow(f"{target}.{name}", change, "changed", style=RowStyle.ENTRY)
    if position := model.changes.position:
        yield PanelRow("Position", f"→ {position_text(position)}", "changed", style=RowStyle.ENTRY)
