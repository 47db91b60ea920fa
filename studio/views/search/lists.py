"""The lists at the left of the search debugger: state, open list, closed list and breakpoints."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Final, NamedTuple

from PySide6.QtWidgets import QSizePolicy

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.expr.values import format_value
from goap.search.kernel import GOAL_LAYER
from goap.search.result import format_rounded
from studio import theme
from studio.models.debugger.breakpoints import SearchBreakpoint, breakpoint_error
from studio.models.debugger.targets import attribute_changes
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
    position_text,
)
from studio.models.session import Session
from studio.widgets.view import RowListView

_INITIAL_ROWS: Final = 16
_MORE: Final = "more"
_COLUMN_GAP, _DIGIT_WIDTH = 16, 7
_COST_COLUMNS: Final = SortColumn.G, SortColumn.H, SortColumn.F
_MAX_VISIBLE_BREAKPOINTS: Final = 4


class NodeStateView(RowListView):
    """Lists the facts at the selected node, those that its action changed first.

    Where the agent is, and the attributes that the path has changed, are listed with the facts.
    For a node of a backward search, it lists the conditions that are still open.
    """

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
        irrelevant, rows = set(trace.task.set_aside.facts), [*_target_rows(tree, node)]
        for fact in stepper.problem.domain.facts:
            old, new = before[fact], state[fact]
            change = f"{format_rounded(old)} → {format_rounded(new)}" if old != new else ""
            colour: ColourRole = "dim" if fact in irrelevant else "text"
            row = PanelRow(fact, change or format_value(new), colour_of_value(new), colour)
            rows.append(replace(row, payload=GraphNode(NodeKind.FACT, fact), marked=old != new))
        return [heading("State at the node"), *sorted(rows, key=lambda row: not row.marked)]


class NodeListView(RowListView):
    """Lists the first nodes of the open or closed list. A click on a column's name sorts by it."""

    depends_on = Topic.SEARCH

    def __init__(self, session: Session, kind: str) -> None:
        """`kind` is `open` or `closed`."""
        super().__init__(session, f"The {kind} list")
        self.setMinimumWidth(theme.LIST_WIDTH)
        self._kind, self._max_rows = kind, _INITIAL_ROWS
        self.row_list.verticalScrollBar().actionTriggered.connect(self._resize_on_scroll)

    def inputs(self) -> object:
        stepper = self.session.stepper
        return stepper.step, stepper.sort_orders[self._kind], self._max_rows

    def rows(self) -> list[PanelRow]:
        step, order = self.session.stepper.step, self.session.stepper.sort_orders[self._kind]
        if step is None:
            return []
        is_open = self._kind == "open"
        count = len(step.open if is_open else step.closed)
        nodes = (first_open_nodes if is_open else first_closed_nodes)(step, order, self._max_rows)
        tree = step.tree
        columns = _COST_COLUMNS[:2] if tree.is_greedy else _COST_COLUMNS
        cells = [[_format_cost(c, tree) for c in tree.costs(n)[: len(columns)]] for n in nodes]
        digits = max((len(cell) for row in cells for cell in row), default=0)
        width = _COLUMN_GAP + _DIGIT_WIDTH * digits
        colours: tuple[ColourRole, ColourRole] = (
            ("selection", "text") if is_open else ("dim", "dim")
        )
        rows = [_header(f"{self._kind} · {count:,}", order, columns, width)]
        in_layers = is_open and tree.trace.beam and order.column is SortColumn.SEARCH_ORDER
        layer = None
        for node, numbers in zip(nodes, cells, strict=True):
            if in_layers and tree.layer[node] != layer:
                layer = int(tree.layer[node])
                name = "at the goal" if layer == GOAL_LAYER else f"layer {layer:,}"
                rows.append(PanelRow(name, colour="goal", style=RowStyle.ENTRY))
            name, value = tree.name(node), "\t".join(numbers)
            if tree.is_continuation(node):
                name = f"{tree.action_name(node)}: more"
            rows.append(PanelRow(name, value, *colours, RowStyle.ENTRY, node, column_width=width))
        if count > len(nodes):
            rows.append(PanelRow(f"and {count - len(nodes):,} more", colour="dim", payload=_MORE))
        return rows if count else [*rows, note("Empty.")]

    def selected(self) -> Hashable:
        return self.session.stepper.selected_node

    def choose(self, payload: Hashable) -> None:
        stepper = self.session.stepper
        if isinstance(payload, SortColumn):
            stepper.sort(self._kind, stepper.sort_orders[self._kind].after_click(payload))
        elif payload == _MORE:
            self._max_rows *= 2
            self.refresh()
        else:
            stepper.select_node(payload)

    def _resize_on_scroll(self) -> None:
        """List more nodes when the user scrolls to the end, and fewer again at the top."""
        bar = self.row_list.verticalScrollBar()
        if bar.sliderPosition() == bar.maximum() and self.row_list.rows[-1].payload == _MORE:
            self.choose(_MORE)
        elif bar.sliderPosition() == 0:
            self._max_rows = _INITIAL_ROWS


class _Removal(NamedTuple):
    """The click action of the ✕ that removes a breakpoint."""

    point: SearchBreakpoint


class SearchBreakpointsView(RowListView):
    """Lists the search's breakpoints. A click turns one on or off, and its cross removes it."""

    depends_on = Topic.SEARCH

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Breakpoints")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def refresh(self) -> None:
        super().refresh()
        self.row_list.setFixedHeight(self.row_list.height_for_rows(1 + _MAX_VISIBLE_BREAKPOINTS))

    def inputs(self) -> object:
        stepper = self.session.stepper
        return stepper.step and stepper.step.tree, [*stepper.breakpoints.enabled.items()]

    def rows(self) -> list[PanelRow]:
        points = self.session.stepper.breakpoints.enabled
        return [heading("Breakpoints"), *(self._row(*pair) for pair in points.items())]

    def selected(self) -> Hashable:
        return self.session.stepper.hit

    def choose(self, payload: Hashable) -> None:
        breakpoints = self.session.stepper.breakpoints
        if isinstance(payload, _Removal):
            breakpoints.remove(payload.point)
        elif isinstance(payload, SearchBreakpoint):
            breakpoints.toggle(payload)
        self.session.notifier.changed(Topic.SEARCH)

    def _row(self, point: SearchBreakpoint, enabled: bool) -> PanelRow:
        step = self.session.stepper.step
        error = breakpoint_error(point, step.tree) if step else ""
        text = f"⚠ {point}: {error}" if error else f"{'●' if enabled else '○'} {point}"
        colour: ColourRole = "fails" if enabled and not error else "dim"
        cells = (_Removal(point),)
        return PanelRow(text, "✕", "dim", colour, RowStyle.ENTRY, payload=point, cells=cells)


def _target_rows(tree: SearchTree, node: int) -> Iterator[PanelRow]:
    """Yield a row for where the agent is, if it can travel, and one for each changed attribute."""
    candidates, actions = tree.trace.context.candidates, tree.trace.task.domain.actions.values()
    if candidates is not None and any(action.go for action in actions):
        old, new = (
            tree.state(at).targets.location or f"({position_text(candidates.position)})"
            for at in (tree.parent_of(node) or 0, node)
        )
        yield PanelRow(
            "Agent at", new if old == new else f"{old} → {new}", "text", marked=old != new
        )
    for each in attribute_changes(tree, node):
        change = f"{format_rounded(each.old)} → {format_rounded(each.new)}"
        yield PanelRow(each.name, change, colour_of_value(each.new), marked=each.is_latest)


def _header(text: str, order: SortOrder, columns: tuple[SortColumn, ...], width: int) -> PanelRow:
    def mark(column: SortColumn) -> str:
        return ("▾" if order.descending else "▴") if column is order.column else ""

    names = "\t".join(mark(column) + column for column in columns)
    text = f"{text} {mark(SortColumn.NAME)}".strip()
    return replace(heading(text, names), payload=SortColumn.NAME, cells=columns, column_width=width)


def _format_cost(cost: float, tree: SearchTree) -> str:
    if tree.trace.guided:
        return format_short_amount(cost)
    return format_amount(cost if cost < 10 else round(cost, 1))
