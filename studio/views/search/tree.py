"""The Search tab, and the cards that show the nodes of its tree."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Final

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QFont, QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem, QSlider, QStackedWidget

from goap.explain.expansion import AttemptOutcome
from goap.search.kernel import DEAD_END
from studio import theme
from studio.models.debugger.problem import SteppedProblem
from studio.models.debugger.snapshot import SearchPosition
from studio.models.debugger.targets import continuation_texts
from studio.models.debugger.text import (
    format_amount,
    format_short_amount,
    improvement_text,
    node_change_text,
    node_status_text,
    step_cost_text,
    step_text,
)
from studio.models.debugger.tree import NodeStatus, SearchTree, TreeStep
from studio.models.notifier import Topic
from studio.models.rows import ColourRole
from studio.models.session import Session
from studio.views.search.overview import TreeOverview
from studio.widgets import shapes
from studio.widgets.canvas import Canvas
from studio.widgets.containers import ViewFrame, tool_button
from studio.widgets.text import draw_text_line, elide, plain_label, text_width, tooltip
from studio.widgets.view import View

_MIN_CARD_ZOOM: Final = 0.35
"""Zooming out past this switches from the cards to the picture of the whole tree."""
_MAX_WHOLE_NODES, _MAX_WHOLE_COLUMN = 14, 6
_MAX_SIBLINGS, _MAX_CHILDREN, _MAX_LEVELS = 5, 5, 8
_MAX_PATH_LENGTH: Final = 1000
_WIDTH, _HEIGHT, _PADDING, _TAG_HEIGHT = 224, 72, 11, 15
_COLUMN_SPACING: Final = _WIDTH + 50
_MIN_ROW_SPACING, _MAX_ROW_SPACING, _COLUMN_HEIGHT = _HEIGHT + 15, _HEIGHT + 46, 480
_CARD_RECT: Final = QRectF(-_WIDTH / 2, -_HEIGHT / 2, _WIDTH, _HEIGHT)
_LEFT, _MIDDLE, _RIGHT = 0.0, 0.5, 1.0


class SearchView(View):
    """Shows the search tree at one step, as cards or as a whole, above a sentence on that step."""

    depends_on = Topic.MOMENT | Topic.SEARCH

    def __init__(self, session: Session, tools: Sequence[QAction]) -> None:
        super().__init__(session, "Search")
        self.canvas, self.overview = Canvas("Search tree", readable_zoom=0.85), TreeOverview()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.canvas)
        self._stack.addWidget(self.overview)
        self.sentence = plain_label(wrap=True)
        self.sentence.setContentsMargins(0, 5, 0, 5)
        self.sentence.setMinimumSize(1, 2 * self.fontMetrics().lineSpacing() + 10)
        self.counter = plain_label(name="dim")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Expansion")
        self.slider.setFixedWidth(150)
        self.view_frame = ViewFrame(self._stack, self.sentence, self.counter, self.slider)
        self._buttons = {tool: tool_button(tool) for tool in tools}
        self.view_frame.add_tools([*self._buttons.values()])
        self.column.addWidget(self.view_frame)
        self.cards: list[CardItem] = []
        self._drawn: tuple[TreeStep, int, theme.Colours] | None = None
        self.canvas.picked.connect(session.stepper.select_node)
        self.canvas.moved.connect(self._show_overview_if_zoomed_out)
        self.overview.picked.connect(session.stepper.select_node)
        self.overview.zoom_requested.connect(lambda: session.stepper.set_overview(shown=False))
        self.slider.valueChanged.connect(session.stepper.go_to)

    def refresh(self) -> None:
        stepper = self.session.stepper
        for tool, button in self._buttons.items():
            button.setVisible(tool.isEnabled())
        if (position := stepper.position) is None or stepper.problem is None:
            self.view_frame.show_message(self._no_search_text())
            self._drawn = None
            self.overview.clear()
            return
        self.view_frame.show_message("")
        self._describe_step(position)
        step = position.step
        self._stack.setCurrentWidget(self.overview if stepper.shows_overview else self.canvas)
        if stepper.shows_overview:
            self._drawn = None
            if layout := stepper.stats.layout(step.tree):
                self.overview.show_step(layout, step, stepper.node)
            else:
                self.overview.clear()
        elif self._drawn != (step, stepper.node, theme.colours()):
            kernel = step.tree.trace.kernel
            is_new_run = self._drawn is None or self._drawn[0].tree.trace.kernel is not kernel
            self._drawn = step, stepper.node, theme.colours()
            focus, node_rect = self._draw_cards(stepper.problem, step)
            if is_new_run or self.canvas.is_auto_framing:
                self.canvas.auto_frame(focus, node_rect)
            else:
                self.canvas.reveal(focus)

    def _no_search_text(self) -> str:
        session = self.session
        if session.live is not None and session.moment is None:
            return session.live.no_moment_text
        if session.jobs.running or session.moment is None:
            return "Searching…"
        if session.notifier.error:
            return session.notifier.error
        if session.domain is not None and not session.domain.goals:
            return "This domain has no goal to search for. Add one on the Graph tab."
        advice = " Choose a goal or another scenario." if session.document else ""
        return f"No goal is both relevant and unmet, so nothing was searched.{advice}"

    def _describe_step(self, position: SearchPosition) -> None:
        stepper, total = self.session.stepper, position.search.steps
        stopped = f"● Stopped {stepper.hit.stop_text}. " if stepper.hit else ""
        self.sentence.setText(stopped + step_text(position, stepper.result))
        more = "…" if position.search.result is None else ""
        self.counter.setText(f"{position.number:,} of {total:,}{more}")
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, total)
            self.slider.setValue(position.number)

    def _show_overview_if_zoomed_out(self) -> None:
        if self.canvas.zoom < _MIN_CARD_ZOOM and self._drawn is not None:
            self.session.stepper.set_overview(shown=True)

    def _draw_cards(self, problem: SteppedProblem, step: TreeStep) -> tuple[QRectF, QRectF | None]:
        """Draw the cards. Return (the area of the shown node and its children, its own area)."""
        node, selected_node = self.session.stepper.node, self.session.stepper.selected_node
        self.canvas.clear()
        self.cards = []
        by_node: dict[int | None, CardItem] = {}
        focus, pairs = QRectF(), []
        for column, cards in enumerate(_card_columns(problem, step, node)):
            for row, card in enumerate(cards):
                selected = selected_node is not None and card.node == selected_node
                item = CardItem(card, _card_centre(column, row, len(cards)), selected=selected)
                self.canvas.add(item, card.node)
                self.cards.append(item)
                if card.parent in by_node:
                    pairs.append((by_node[card.parent], item))
                if card.node is not None:
                    by_node[card.node] = item
                if node in (card.node, card.parent):
                    focus |= item.sceneBoundingRect()
        self.canvas.add(ArrowsItem(pairs))
        return focus, by_node[node].sceneBoundingRect() if node in by_node else None


@dataclass(frozen=True, slots=True)
class NodeCard:
    """The text and style of one card of the search tree."""

    title: str
    change: str
    costs: str = ""
    status: str = ""
    status_colour: ColourRole = "dim"
    node: int | None = None
    """None for a card that stands for a dropped path, or for nodes that are not drawn."""
    parent: int | None = None
    on_path: bool = False
    current: bool = False
    discarded: bool = False
    """Whether the search will not extend this path."""
    tag: str = ""
    """A short note on the card's top edge, such as `in the plan`."""
    tag_colour: ColourRole = "dim"
    step_cost: str = ""
    """A note on the card's bottom edge, such as `travel 5 + work 1`."""


class CardItem(QGraphicsRectItem):
    """Paints one card. It is a single light item, because every step creates all cards anew."""

    def __init__(self, card: NodeCard, centre: QPointF, *, selected: bool) -> None:
        super().__init__(_CARD_RECT.adjusted(-2, -_TAG_HEIGHT / 2 - 2, 2, _TAG_HEIGHT / 2 + 3))
        self.card, self._selected = card, selected
        self.setPos(centre)
        details = card.change, card.costs, card.step_cost, card.tag
        self.setToolTip(tooltip(f"{card.title} · {card.status}", *details))

    def paint(self, painter: QPainter, *_: object) -> None:
        card, small = self.card, theme.font(theme.SMALL)
        outline = "line" if card.status_colour == "dim" else card.status_colour
        outline = "selection" if self._selected else outline
        strong = self._selected or card.current
        painter.setPen(theme.pen(outline, 2.4 if strong else 1, dashed=card.discarded))
        background = "plan_fill" if card.current else "background" if card.discarded else "card"
        painter.setBrush(theme.colour(background))
        painter.drawRoundedRect(_CARD_RECT, theme.RADIUS, theme.RADIUS)

        text_colour = "dim" if card.discarded else "text"
        top = QRectF(_CARD_RECT.left() + _PADDING, _CARD_RECT.top() + 7, _WIDTH - 2 * _PADDING, 20)
        bottom = top.translated(0, 35)
        beside_status = bottom.adjusted(0, 0, -text_width(card.status, small) - 6, 0)
        lines: list[tuple[QRectF, QFont, str, str, float]] = [
            (top, theme.font(theme.LARGE, bold=True), card.title, text_colour, _LEFT),
            (top.translated(0, 18), small, card.change, "dim", _LEFT),
            (beside_status, small, card.costs, text_colour, _LEFT),
            (bottom, small, card.status, card.status_colour, _RIGHT),
        ]
        tag = QRectF(0, _CARD_RECT.top() - 8, text_width(card.tag, small) + 14, _TAG_HEIGHT)
        tag.moveRight(_CARD_RECT.right() - 8)
        cost = QRectF(0, 0, text_width(card.step_cost, small) + 14, _TAG_HEIGHT)
        cost.moveBottomLeft(_CARD_RECT.bottomLeft() + QPointF(4, 8))
        for box, text, ink in ((tag, card.tag, card.tag_colour), (cost, card.step_cost, "dim")):
            if text:
                painter.setPen(theme.pen("line" if box is cost else ink))
                painter.setBrush(theme.colour("background"))
                painter.drawRoundedRect(box, _TAG_HEIGHT / 2, _TAG_HEIGHT / 2)
                lines.append((box, small, text, ink, _MIDDLE))
        for box, font, text, colour, align in lines:
            painter.setFont(font)
            painter.setPen(theme.colour(colour))
            draw_text_line(painter, box, elide(text, font, box.width()), font, align)


class ArrowsItem(QGraphicsRectItem):
    """Paints all the arrows from parents to children, below the cards."""

    def __init__(self, pairs: list[tuple[CardItem, CardItem]]) -> None:
        super().__init__()
        self._pairs = sorted(pairs, key=lambda pair: pair[1].card.on_path)
        self.setZValue(-1)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)
        area = QRectF()
        for parent, child in pairs:
            area |= parent.sceneBoundingRect() | child.sceneBoundingRect()
        self.setRect(area)

    def paint(self, painter: QPainter, option: Any, *_: object) -> None:
        left, right = option.exposedRect.left(), option.exposedRect.right()
        # A pen of width 0 is the fastest, but too faint on a high-density screen.
        thin = 0 if painter.device().devicePixelRatioF() == 1 else 1
        for parent, child in self._pairs:
            start = parent.pos() + QPointF(_WIDTH / 2, 0)
            tip = child.pos() - QPointF(_WIDTH / 2 + 1, 0)
            if tip.x() < left or start.x() > right:
                continue
            end, card = tip - QPointF(shapes.ARROWHEAD, 0), child.card
            bend = QPointF((end.x() - start.x()) * 0.6, 0)
            colour, width = ("plan", 2.2) if card.on_path else ("edge", thin)
            line = shapes.curve_path([start, start + bend, end - bend, end])
            painter.strokePath(line, theme.pen(colour, width, dashed=card.discarded))
            shapes.paint_arrowhead(painter, shapes.ArrowheadStyle.FULL, end, tip, colour, width)


def _card_columns(problem: SteppedProblem, step: TreeStep, focus: int) -> list[list[NodeCard]]:
    """Choose the cards to draw around the node `focus`. Return one list for each depth.

    A small tree is drawn whole. Of a larger one, only the path to `focus` and the best siblings
    along it are drawn, so the work does not grow with the search. The best sibling is in the
    middle.
    """
    whole = step.size <= _MAX_WHOLE_NODES and _widest_column(step) <= _MAX_WHOLE_COLUMN
    path = step.tree.path(focus, _MAX_WHOLE_NODES if whole else _MAX_LEVELS)
    kept, on_path = set(path), set(step.tree.path(step.node, _MAX_PATH_LENGTH))
    card = partial(_card, problem, step, on_path)
    columns = [[card(path[0])]]
    while columns[-1]:
        parents = [c.node for c in columns[-1] if c.node is not None and (whole or c.node in kept)]
        column = []
        for parent in parents:
            cards = [*map(card, _shown_children(step, parent, kept, focus, whole))]
            left_out = len(step.children(parent)) - len(cards)
            if parent == focus:
                cards += _dropped_cards(step, parent)[: max(_MAX_CHILDREN - len(cards), 0)]
            if left_out:
                rest = "none ranked higher" if step.tree.trace.guided else "none with a lower f"
                cards.append(NodeCard(f"{left_out:,} more", rest, parent=parent, discarded=True))
            column += cards[2::2][::-1] + cards[:1] + cards[1::2]
        columns.append(column)
    return columns[:-1]


def _widest_column(step: TreeStep) -> int:
    return max(Counter(len(step.tree.path(node)) for node in range(step.size)).values())


def _shown_children(
    step: TreeStep, parent: int, kept: set[int], focus: int, whole: bool
) -> list[int]:
    """Return the children of `parent` to draw, the best first. Those in `kept` always are.

    Of the continuations of `focus` that do not fit, the best is added.
    """
    tree, children = step.tree, step.children(parent)
    limit = _MAX_CHILDREN if parent == focus else _MAX_SIBLINGS
    nodes = np.arange(children.start, children.stop)
    keys = [key(nodes) for key in reversed(tree.sort_keys())]
    in_order: list[int] = nodes[np.lexsort([*keys, tree.h[nodes] == DEAD_END])].tolist()
    ranked = sorted(in_order, key=lambda node: node not in kept)
    if whole or len(ranked) <= limit:
        return ranked
    continuations = filter(tree.is_continuation, ranked[limit - 1 :] if parent == focus else ())
    return [*ranked[: limit - 1], *islice(continuations, 1)]


def _card(problem: SteppedProblem, step: TreeStep, on_path: set[int], node: int) -> NodeCard:
    tree, status = step.tree, step.status(node)
    if tree.is_continuation(node):
        title, change = continuation_texts(tree, node)
    else:
        title, change = tree.name(node), node_change_text(problem, tree, node)
    return NodeCard(
        title,
        change,
        _costs_text(tree, node),
        *node_status_text(step, node),
        node,
        tree.parent_of(node),
        node in on_path and step.number > 0,
        status is NodeStatus.CURRENT,
        status in (NodeStatus.DEAD_END, NodeStatus.REPLACED, NodeStatus.PRUNED, NodeStatus.CUT),
        *_tag(step, node),
        step_cost_text(tree, node),
    )


def _costs_text(tree: SearchTree, node: int) -> str:
    is_long = tree.trace.guided or tree.trace.task.uses
    g, h, f = map(format_short_amount if is_long else format_amount, tree.costs(node))
    if tree.trace.guided is None:
        return f"g {g} + h {h} = f {f}"
    return f"g {g}, h {h}" if tree.is_greedy else f"g {g}, h {h}, f {f}"


def _tag(step: TreeStep, node: int) -> tuple[str, ColourRole]:
    """Return the text and colour of the note on a card's top edge."""
    tree = step.tree
    plan = f"plan {tree.plan_number}" if tree.trace.guided else "the plan"
    planned = f"in {plan}" if node and node in tree.plan else ""
    too_high = "h too high" if tree.overestimate(node) is not None else ""
    tag = " · ".join(filter(None, (improvement_text(tree, node), planned, too_high)))
    return tag, "fails" if too_high else "plan" if planned else "holds"


def _dropped_cards(step: TreeStep, node: int) -> list[NodeCard]:
    """Return a card for each action that could be taken at `node` but made no new node."""
    report = step.expansion(node)
    statuses = {
        AttemptOutcome.DUPLICATE: "dropped",
        AttemptOutcome.TOO_COSTLY: "too costly",
        AttemptOutcome.TOO_DEEP: "too deep",
    }
    card = partial(NodeCard, parent=node, discarded=True)
    return [
        card(each.label, each.detail, f"g {format_amount(each.g)}", statuses[each.outcome])
        for each in (report.attempts if report else ())
        if each.outcome in statuses and each.g is not None
    ]


def _card_centre(column: int, row: int, rows: int) -> QPointF:
    """Return a card's position. The middle cards of all columns lie on one line."""
    spacing = min(max(_COLUMN_HEIGHT / rows, _MIN_ROW_SPACING), _MAX_ROW_SPACING)
    return QPointF(column * _COLUMN_SPACING, (row - (rows - 1) // 2) * spacing)
