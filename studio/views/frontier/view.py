"""The head of the open list or of the closed one. A click on a column's name sorts by it."""

from collections.abc import Hashable
from typing import Final

from goap.search.kernel import GOAL_LAYER
from studio import theme
from studio.models.debugger.lists import Column, Order, closed_head, open_head
from studio.models.debugger.tree import Tree
from studio.models.debugger.wording import amount, short_amount
from studio.models.rows import Ink, Row, Style, note
from studio.models.session import Session
from studio.widgets.panel import Panel

_FIRST_LISTED: Final = 16
_MORE: Final = "more"
_GAP, _DIGIT = 16, 7
_NUMBERS: Final = Column.G, Column.H, Column.F


class ListView(Panel):
    def __init__(self, session: Session, kind: str) -> None:
        """`kind` is `open` or `closed`."""
        super().__init__(session, f"The {kind} list")
        self.setMinimumWidth(theme.LIST_WIDTH)
        self._kind, self._most = kind, _FIRST_LISTED
        self.sheet.verticalScrollBar().actionTriggered.connect(self._scrolled)

    def inputs(self) -> object:
        return self.session.stepper.step, self.session.stepper.orders[self._kind], self._most

    def rows(self) -> list[Row]:
        step, order = self.session.stepper.step, self.session.stepper.orders[self._kind]
        if step is None:
            return []
        is_open = self._kind == "open"
        count = len(step.open if is_open else step.closed)
        nodes = (open_head if is_open else closed_head)(step, order, self._most)
        tree = step.tree
        columns = _NUMBERS[:2] if tree.is_greedy else _NUMBERS
        cells = [[_cell(cost, tree) for cost in tree.costs(node)[: len(columns)]] for node in nodes]
        pitch = _GAP + _DIGIT * max((len(cell) for row in cells for cell in row), default=0)
        inks: tuple[Ink, Ink] = ("selection", "text") if is_open else ("dim", "dim")
        rows = [_header(f"{self._kind.upper()} · {count:,}", order, columns, pitch)]
        in_layers, layer = is_open and tree.trace.beam and order.column is Column.TURN, None
        for node, numbers in zip(nodes, cells, strict=True):
            if in_layers and tree.layer[node] != layer:
                layer = int(tree.layer[node])
                name = "at the goal" if layer == GOAL_LAYER else f"layer {layer:,}"
                rows.append(Row(name, ink="goal", style=Style.ENTRY))
            name, value = tree.name(node), "\t".join(numbers)
            rows.append(Row(name, value, *inks, Style.ENTRY, node, pitch=pitch))
        if count > len(nodes):
            rows.append(Row(f"and {count - len(nodes):,} more", ink="dim", target=_MORE))
        return rows if count else [*rows, note("Empty.")]

    def selected(self) -> Hashable:
        return self.session.stepper.picked

    def choose(self, target: Hashable) -> None:
        stepper = self.session.stepper
        if isinstance(target, Column):
            stepper.sort(self._kind, stepper.orders[self._kind].after_click(target))
        elif target == _MORE:
            self._most *= 2
            self.refresh()
        else:
            stepper.pick(target)

    def _scrolled(self) -> None:
        """The list grows as it is scrolled to its end, and shrinks again at its head."""
        bar = self.sheet.verticalScrollBar()
        if bar.sliderPosition() == bar.maximum() and self.sheet.rows[-1].target == _MORE:
            self.choose(_MORE)
        elif bar.sliderPosition() == 0:
            self._most = _FIRST_LISTED


def _header(text: str, order: Order, columns: tuple[Column, ...], pitch: int) -> Row:
    def mark(column: Column) -> str:
        return ("▾" if order.descending else "▴") if column is order.column else ""

    names = "\t".join(mark(column) + column for column in columns)
    text = f"{text} {mark(Column.NAME)}".strip()
    return Row(
        text, names, ink="dim", style=Style.HEADING, target=Column.NAME, cells=columns, pitch=pitch
    )


def _cell(cost: float, tree: Tree) -> str:
    return (
        short_amount(cost) if tree.trace.guided else amount(cost if cost < 10 else round(cost, 1))
    )
