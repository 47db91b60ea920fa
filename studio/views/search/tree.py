"""The tree, as cards or from afar, between its tools and the step's sentence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Final

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem, QSlider, QStackedWidget

from goap.analysis.graph.layout import ARROWHEAD
from goap.explain.expansion import AttemptOutcome
from goap.search.kernel import DEAD_END
from studio import theme
from studio.models.debugger.problem import SteppedProblem
from studio.models.debugger.snapshot import SearchPosition
from studio.models.debugger.text import (
    format_amount,
    format_short_amount,
    improvement_text,
    node_change_text,
    node_status_text,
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

_FARTHEST_CARDS: Final = 0.35
"""Zooming out past this gives the whole search."""
_WHOLE_UP_TO, _MOST_IN_A_COLUMN = 14, 6
_MOST_SIBLINGS, _MOST_CHILDREN, _MOST_LEVELS = 5, 5, 8
_FAR_UP: Final = 1000
_WIDTH, _HEIGHT, _PADDING, _TAG_HEIGHT = 224, 68, 11, 15
_COLUMN_PITCH: Final = _WIDTH + 50
_TIGHT_PITCH, _LOOSE_PITCH, _COLUMN_HEIGHT = _HEIGHT + 15, _HEIGHT + 50, 480
_FACE: Final = QRectF(-_WIDTH / 2, -_HEIGHT / 2, _WIDTH, _HEIGHT)
_LEFT, _MIDDLE, _RIGHT = 0.0, 0.5, 1.0


class SearchView(View):
    depends_on = Topic.MOMENT | Topic.SEARCH

    def __init__(self, session: Session, tools: Sequence[QAction]) -> None:
        super().__init__(session, "Search")
        self.canvas, self.overview = Canvas("Search tree", readable_zoom=0.85), TreeOverview()
        self._pictures = QStackedWidget()
        self._pictures.addWidget(self.canvas)
        self._pictures.addWidget(self.overview)
        self.sentence = plain_label(wrap=True)
        self.sentence.setContentsMargins(0, 5, 0, 5)
        self.sentence.setMinimumSize(1, 2 * self.fontMetrics().lineSpacing() + 10)
        self.counter = plain_label(name="dim")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Expansion")
        self.slider.setFixedWidth(150)
        self.view_frame = ViewFrame(self._pictures, self.sentence, self.counter, self.slider)
        self._buttons = {tool: tool_button(tool) for tool in tools}
        self.view_frame.add_tools([*self._buttons.values()])
        self.column.addWidget(self.view_frame)
        self.cards: list[CardItem] = []
        self._drawn: tuple[TreeStep, int, theme.Colours] | None = None
        self.canvas.picked.connect(session.stepper.select_node)
        self.canvas.moved.connect(self._zoomed)
        self.overview.picked.connect(session.stepper.select_node)
        self.overview.zoom_requested.connect(lambda: session.stepper.set_overview(shown=False))
        self.slider.valueChanged.connect(session.stepper.go_to)

    def refresh(self) -> None:
        stepper = self.session.stepper
        for tool, button in self._buttons.items():
            button.setVisible(tool.isEnabled())
        if (position := stepper.position) is None or stepper.problem is None:
            self.view_frame.show_message(self._why_no_search())
            self._drawn = None
            self.overview.clear()
            return
        self.view_frame.show_message("")
        self._tell(position)
        step = position.step
        self._pictures.setCurrentWidget(self.overview if stepper.shows_overview else self.canvas)
        if stepper.shows_overview:
            self._drawn = None
            if shape := stepper.stats.layout(step.tree):
                self.overview.show_step(shape, step, stepper.node)
            else:
                self.overview.clear()
        elif self._drawn != (step, stepper.node, theme.colours()):
            kernel = step.tree.trace.kernel
            fresh = self._drawn is None or self._drawn[0].tree.trace.kernel is not kernel
            self._drawn = step, stepper.node, theme.colours()
            focus, own = self._draw(stepper.problem, step, stepper.node, stepper.selected_node)
            if fresh or self.canvas.is_auto_framing:
                self.canvas.auto_frame(focus, own)
            else:
                self.canvas.reveal(focus)

    def _why_no_search(self) -> str:
        session = self.session
        if session.live is not None and session.moment is None:
            return session.live.no_moment_text
        if session.jobs.running or session.moment is None:
            return "Searching…"
        if session.notifier.error:
            return session.notifier.error
        if session.domain is not None and not session.domain.goals:
            return "This domain has no goal to search for. Write one under Source."
        advice = " Choose a goal or another scenario." if session.document else ""
        return f"No goal is both relevant and unmet, so nothing was searched.{advice}"

    def _tell(self, position: SearchPosition) -> None:
        stepper, total = self.session.stepper, position.search.steps
        stopped = f"● Stopped {stepper.hit.stop_text}. " if stepper.hit else ""
        self.sentence.setText(stopped + step_text(position, stepper.result))
        more = "…" if position.search.result is None else ""
        self.counter.setText(f"{position.number:,} of {total:,}{more}")
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, total)
            self.slider.setValue(position.number)

    def _zoomed(self) -> None:
        if self.canvas.zoom < _FARTHEST_CARDS and self._drawn is not None:
            self.session.stepper.set_overview(shown=True)

    def _draw(
        self, problem: SteppedProblem, step: TreeStep, node: int, picked: int | None
    ) -> tuple[QRectF, QRectF | None]:
        """Returns where `node` and its children are, and where it is by itself."""
        self.canvas.clear()
        self.cards = []
        by_node: dict[int | None, CardItem] = {}
        focus, pairs = QRectF(), []
        for column, cards in enumerate(card_columns(problem, step, node)):
            for row, card in enumerate(cards):
                selected = picked is not None and card.node == picked
                item = CardItem(card, card_centre(column, row, len(cards)), selected=selected)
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
    title: str
    change: str
    costs: str = ""
    status: str = ""
    ink: ColourRole = "dim"
    node: int | None = None
    """None for a card that stands for a dropped path, or for nodes that are left out."""
    parent: int | None = None
    on_path: bool = False
    current: bool = False
    discarded: bool = False
    """It is no candidate for a plan."""
    tag: str = ""
    """What else is worth noting, to be shown on its edge."""
    tag_ink: ColourRole = "dim"


def card_columns(problem: SteppedProblem, step: TreeStep, focus: int) -> list[list[NodeCard]]:
    """The cards at each depth, from the left. Siblings spread out from the best one."""
    whole = step.size <= _WHOLE_UP_TO and _widest(step) <= _MOST_IN_A_COLUMN
    path = step.tree.path(focus, _WHOLE_UP_TO if whole else _MOST_LEVELS)
    kept, lit = set(path), set(step.tree.path(step.node, _FAR_UP))
    card = partial(_card, problem, step, lit)
    columns = [[card(path[0])]]
    while columns[-1]:
        parents = [c.node for c in columns[-1] if c.node is not None and (whole or c.node in kept)]
        column = []
        for parent in parents:
            cards = [*map(card, _best(step, parent, kept, focus, whole))]
            left_out = len(step.children(parent)) - len(cards)
            if parent == focus:
                cards += _dropped(step, parent)[: max(_MOST_CHILDREN - len(cards), 0)]
            if left_out:
                rest = "none ranked higher" if step.tree.trace.guided else "none with a lower f"
                cards.append(NodeCard(f"{left_out:,} more", rest, parent=parent, discarded=True))
            column += cards[2::2][::-1] + cards[:1] + cards[1::2]
        columns.append(column)
    return columns[:-1]


def _widest(step: TreeStep) -> int:
    return max(Counter(len(step.tree.path(node)) for node in range(step.size)).values())


def _best(step: TreeStep, parent: int, kept: set[int], focus: int, whole: bool) -> list[int]:
    tree, children = step.tree, step.children(parent)
    most = _MOST_CHILDREN if parent == focus else _MOST_SIBLINGS
    nodes = np.arange(children.start, children.stop)
    keys = [key(nodes) for key in reversed(tree.sort_keys())]
    in_order: list[int] = nodes[np.lexsort([*keys, tree.h[nodes] == DEAD_END])].tolist()
    ranked = sorted(in_order, key=lambda node: node not in kept)
    return ranked if whole or len(ranked) <= most else ranked[: most - 1]


def _card(problem: SteppedProblem, step: TreeStep, lit: set[int], node: int) -> NodeCard:
    tree, standing = step.tree, step.status(node)
    return NodeCard(
        tree.name(node),
        node_change_text(problem, tree, node),
        _costs(tree, node),
        *node_status_text(step, node),
        node,
        tree.parent_of(node),
        node in lit and step.number > 0,
        standing is NodeStatus.CURRENT,
        standing in (NodeStatus.DEAD_END, NodeStatus.REPLACED, NodeStatus.PRUNED, NodeStatus.CUT),
        *_tag(step, node),
    )


def _costs(tree: SearchTree, node: int) -> str:
    g, h, f = map(format_short_amount if tree.trace.guided else format_amount, tree.costs(node))
    if tree.trace.guided is None:
        return f"g {g} + h {h} = f {f}"
    return f"g {g}, h {h}" if tree.is_greedy else f"g {g}, h {h}, f {f}"


def _tag(step: TreeStep, node: int) -> tuple[str, ColourRole]:
    tree = step.tree
    plan = f"plan {tree.plan_number}" if tree.trace.guided else "the plan"
    planned = f"in {plan}" if node and node in tree.plan else ""
    over = "h too high" if tree.overestimate(node) is not None else ""
    tag = " · ".join(filter(None, (improvement_text(tree, node), planned, over)))
    return tag, "fails" if over else "plan" if planned else "holds"


def _dropped(step: TreeStep, node: int) -> list[NodeCard]:
    account = step.expansion(node)
    statuses = {
        AttemptOutcome.DUPLICATE: "dropped",
        AttemptOutcome.TOO_DEAR: "too dear",
        AttemptOutcome.TOO_DEEP: "too deep",
    }
    return [
        NodeCard(
            t.label,
            t.detail,
            f"g {format_amount(t.g)}",
            statuses[t.outcome],
            parent=node,
            discarded=True,
        )
        for t in (account.attempts if account else ())
        if t.outcome in statuses and t.g is not None
    ]


class CardItem(QGraphicsRectItem):
    def __init__(self, card: NodeCard, centre: QPointF, *, selected: bool) -> None:
        super().__init__(_FACE.adjusted(-2, -_TAG_HEIGHT / 2 - 2, 2, 2))
        self.card, self._selected = card, selected
        self.setPos(centre)
        self.setToolTip(tooltip(f"{card.title} · {card.status}", card.change, card.costs, card.tag))

    def paint(self, painter: QPainter, *_: object) -> None:
        card, small = self.card, theme.font(theme.SMALL)
        outline = "selection" if self._selected else card.ink if card.ink != "dim" else "line"
        strong = self._selected or card.current
        painter.setPen(theme.pen(outline, 2.4 if strong else 1, dashed=card.discarded))
        ground = "plan_fill" if card.current else "background" if card.discarded else "card"
        painter.setBrush(theme.colour(ground))
        painter.drawRoundedRect(_FACE, theme.RADIUS, theme.RADIUS)

        ink = "dim" if card.discarded else "text"
        top = QRectF(_FACE.left() + _PADDING, _FACE.top() + 7, _WIDTH - 2 * _PADDING, 20)
        bottom = top.translated(0, 35)
        lines = [
            (top, theme.font(theme.LARGE, bold=True), card.title, ink, _LEFT),
            (top.translated(0, 18), small, card.change, "dim", _LEFT),
            (
                bottom.adjusted(0, 0, -text_width(card.status, small) - 6, 0),
                small,
                card.costs,
                ink,
                _LEFT,
            ),
            (bottom, small, card.status, card.ink, _RIGHT),
        ]
        if card.tag:
            width = text_width(card.tag, small) + 14
            box = QRectF(_FACE.right() - 8 - width, _FACE.top() - 8, width, _TAG_HEIGHT)
            painter.setPen(theme.pen(card.tag_ink))
            painter.setBrush(theme.colour("background"))
            painter.drawRoundedRect(box, _TAG_HEIGHT / 2, _TAG_HEIGHT / 2)
            lines.append((box, small, card.tag, card.tag_ink, _MIDDLE))
        for box, font, text, colour, side in lines:
            painter.setFont(font)
            painter.setPen(theme.colour(colour))
            draw_text_line(painter, box, elide(text, font, box.width()), font, side)


class ArrowsItem(QGraphicsRectItem):
    """All of them, under the cards."""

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
        # A hairline is quickest to draw, but is one of the screen's own pixels, however small.
        plain = 0 if painter.device().devicePixelRatioF() == 1 else 1
        for parent, child in self._pairs:
            start = parent.pos() + QPointF(_WIDTH / 2, 0)
            tip = child.pos() - QPointF(_WIDTH / 2 + 1, 0)
            if tip.x() < left or start.x() > right:
                continue
            end, card = tip - QPointF(ARROWHEAD, 0), child.card
            bend = QPointF((end.x() - start.x()) * 0.6, 0)
            ink, width = ("plan", 2.2) if card.on_path else ("edge", plain)
            line = shapes.curve_path([start, start + bend, end - bend, end])
            painter.strokePath(line, theme.pen(ink, width, dashed=card.discarded))
            shapes.paint_arrowhead(painter, shapes.ArrowheadStyle.FULL, end, tip, ink, width)


def card_centre(column: int, row: int, rows: int) -> QPointF:
    """The middle card of every column is on one line, which the path therefore follows."""
    pitch = min(max(_COLUMN_HEIGHT / rows, _TIGHT_PITCH), _LOOSE_PITCH)
    return QPointF(column * _COLUMN_PITCH, (row - (rows - 1) // 2) * pitch)
