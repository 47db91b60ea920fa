"""The head of the open list or of the closed one. A click on a column's name sorts by it."""

from collections.abc import Hashable
from typing import Final, NamedTuple

from PySide6.QtWidgets import QSizePolicy

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.expr.values import format_value
from goap.search.kernel import GOAL_LAYER
from goap.search.result import format_rounded
from studio import theme
from studio.models.debugger.breakpoints import SearchBreakpoint, breakpoint_error
from studio.models.debugger.text import format_amount, format_short_amount
from studio.models.debugger.tree import (
    SearchTree,
    SortColumn,
    SortOrder,
    first_closed_nodes,
    first_open_nodes,
)
from studio.models.notifier import Topic
from studio.models.rows import (
    ColourRole,
    PanelRow,
    RowStyle,
    colour_of_value,
    condition_row,
    heading,
    note,
)
from studio.models.session import Session
from studio.widgets.row_list_view import RowListView

_FIRST_LISTED: Final = 16
_MORE: Final = "more"
_GAP, _DIGIT = 16, 7
_NUMBERS: Final = SortColumn.G, SortColumn.H, SortColumn.F
_MOST_IN_SIGHT: Final = 4


class NodeListView(RowListView):
    depends_on = Topic.SEARCH

    def __init__(self, session: Session, kind: str) -> None:
        """`kind` is `open` or `closed`."""
        super().__init__(session, f"The {kind} list")
        self.setMinimumWidth(theme.LIST_WIDTH)
        self._kind, self._most = kind, _FIRST_LISTED
        self.row_list.verticalScrollBar().actionTriggered.connect(self._scrolled)

    def inputs(self) -> object:
        return self.session.stepper.step, self.session.stepper.sort_orders[self._kind], self._most

    def rows(self) -> list[PanelRow]:
        step, order = self.session.stepper.step, self.session.stepper.sort_orders[self._kind]
        if step is None:
            return []
        is_open = self._kind == "open"
        count = len(step.open if is_open else step.closed)
        nodes = (first_open_nodes if is_open else first_closed_nodes)(step, order, self._most)
        tree = step.tree
        columns = _NUMBERS[:2] if tree.is_greedy else _NUMBERS
        cells = [[_cell(cost, tree) for cost in tree.costs(node)[: len(columns)]] for node in nodes]
        pitch = _GAP + _DIGIT * max((len(cell) for row in cells for cell in row), default=0)
        inks: tuple[ColourRole, ColourRole] = ("selection", "text") if is_open else ("dim", "dim")
        rows = [_header(f"{self._kind.upper()} · {count:,}", order, columns, pitch)]
        in_layers, layer = (
            is_open and tree.trace.beam and order.column is SortColumn.SEARCH_ORDER,
            None,
        )
        for node, numbers in zip(nodes, cells, strict=True):
            if in_layers and tree.layer[node] != layer:
                layer = int(tree.layer[node])
                name = "at the goal" if layer == GOAL_LAYER else f"layer {layer:,}"
                rows.append(PanelRow(name, colour="goal", style=RowStyle.ENTRY))
            name, value = tree.name(node), "\t".join(numbers)
            rows.append(PanelRow(name, value, *inks, RowStyle.ENTRY, node, column_width=pitch))
        if count > len(nodes):
            rows.append(PanelRow(f"and {count - len(nodes):,} more", colour="dim", target=_MORE))
        return rows if count else [*rows, note("Empty.")]

    def selected(self) -> Hashable:
        return self.session.stepper.selected_node

    def choose(self, target: Hashable) -> None:
        stepper = self.session.stepper
        if isinstance(target, SortColumn):
            stepper.sort(self._kind, stepper.sort_orders[self._kind].after_click(target))
        elif target == _MORE:
            self._most *= 2
            self.refresh()
        else:
            stepper.select_node(target)

    def _scrolled(self) -> None:
        """The list grows as it is scrolled to its end, and shrinks again at its head."""
        bar = self.row_list.verticalScrollBar()
        if bar.sliderPosition() == bar.maximum() and self.row_list.rows[-1].target == _MORE:
            self.choose(_MORE)
        elif bar.sliderPosition() == 0:
            self._most = _FIRST_LISTED


def _header(text: str, order: SortOrder, columns: tuple[SortColumn, ...], pitch: int) -> PanelRow:
    def mark(column: SortColumn) -> str:
        return ("▾" if order.descending else "▴") if column is order.column else ""

    names = "\t".join(mark(column) + column for column in columns)
    text = f"{text} {mark(SortColumn.NAME)}".strip()
    return PanelRow(
        text,
        names,
        colour="dim",
        style=RowStyle.HEADING,
        target=SortColumn.NAME,
        cells=columns,
        column_width=pitch,
    )


def _cell(cost: float, tree: SearchTree) -> str:
    return (
        format_short_amount(cost)
        if tree.trace.guided
        else format_amount(cost if cost < 10 else round(cost, 1))
    )


class _Removal(NamedTuple):
    point: SearchBreakpoint


class SearchBreakpointsView(RowListView):
    depends_on = Topic.SELECTION | Topic.SEARCH

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Breakpoints")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def refresh(self) -> None:
        super().refresh()
        self.row_list.setFixedHeight(self.row_list.height_for_rows(1 + _MOST_IN_SIGHT))

    def inputs(self) -> object:
        stepper = self.session.stepper
        return stepper.step and stepper.step.tree, [*stepper.breakpoints.enabled.items()]

    def rows(self) -> list[PanelRow]:
        points = self.session.stepper.breakpoints.enabled
        return [heading("Breakpoints"), *(self._row(*pair) for pair in points.items())]

    def selected(self) -> Hashable:
        return self.session.stepper.hit

    def choose(self, target: Hashable) -> None:
        breakpoints = self.session.stepper.breakpoints
        if isinstance(target, _Removal):
            breakpoints.remove(target.point)
        elif isinstance(target, SearchBreakpoint):
            breakpoints.toggle(target)
        self.session.notifier.changed()

    def _row(self, point: SearchBreakpoint, enabled: bool) -> PanelRow:
        step = self.session.stepper.step
        fault = breakpoint_error(point, step.tree) if step else ""
        text = f"⚠ {point}: {fault}" if fault else f"{'●' if enabled else '○'} {point}"
        ink: ColourRole = "fails" if enabled and not fault else "dim"
        return PanelRow(
            text, "✕", "dim", ink, RowStyle.ENTRY, target=point, cells=(_Removal(point),)
        )


class NodeStateView(RowListView):
    depends_on = Topic.SELECTION | Topic.SEARCH

    def __init__(self, session: Session) -> None:
        super().__init__(session, "State at the node")

    def rows(self) -> list[PanelRow]:
        stepper = self.session.stepper
        if stepper.step is None or stepper.problem is None:
            return []
        tree, node = stepper.step.tree, stepper.node
        trace = tree.trace
        if trace.backward:
            rows = [condition_row(c, trace.start, trace.context) for c in trace.conditions(node)]
            return [heading("Open conditions", "at the start"), *(rows or [note("None.")])]
        state, before = tree.state(node), tree.state(tree.parent_of(node) or 0)
        aside, rows = set(trace.task.set_aside.facts), []
        for fact in stepper.problem.domain.facts:
            old, new = before[fact], state[fact]
            rows.append(
                PanelRow(
                    fact,
                    format_value(new)
                    if old == new
                    else f"{format_rounded(old)} → {format_rounded(new)}",
                    colour_of_value(new),
                    "dim" if fact in aside else "text",
                    target=GraphNode(NodeKind.FACT, fact),
                    marked=old != new,
                )
            )
        return [heading("State at the node"), *sorted(rows, key=lambda row: not row.marked)]
