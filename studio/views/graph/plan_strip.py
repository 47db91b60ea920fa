"""The strip under the graph: the plan's goal and folded steps, and a plot of each resource."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Final, NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFont, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QToolTip, QVBoxLayout, QWidget

from goap.analysis.graph.model import NodeKind
from goap.history.moment import Moment
from goap.search.result import Status, fold_cycles, format_rounded, format_step_progress
from studio import theme
from studio.models.plan_steps import PlanStep, Resource
from studio.models.rows import ColourRole
from studio.models.variants import node_for
from studio.models.wording import cost_text, seconds
from studio.widgets.text import draw_text_line, elide, text_width, tooltip

_SPACE, _FIRST_LINE, _LINE = 6, 30, 20
_PLOT_HEIGHT, _PLOT_GAP, _MIN_PLOT_WIDTH, _MAX_PLOT_WIDTH = 36, 10, 60, 190
_MAX_TOOLTIP_ITEMS: Final = 400


class StripItem(NamedTuple):
    """One piece of text in the strip. A click on it selects `payload`."""

    text: str
    colour: ColourRole
    payload: Hashable = None
    bold: bool = False

    @property
    def font(self) -> QFont:
        return theme.font(bold=self.bold)

    @property
    def width(self) -> float:
        return text_width(self.text, self.font) + _SPACE


_SEPARATOR: Final = StripItem("›", "dim")
_ELLIPSIS: Final = StripItem("…", "dim")


def plan_items(moment: Moment, selected: PlanStep | None) -> list[StripItem]:
    """Return the goal and the steps of the moment's plan, or a message if there is no plan."""
    if moment.choice is None:
        return [StripItem("No decision yet" if moment.agent else "Planning…", "dim")]
    plan = moment.choice.plan
    if plan.status is not Status.FOUND:
        message = str(plan) if plan else str(plan)[0].upper() + str(plan)[1:]
        advice = "" if plan.goal or moment.agent else ". Choose a goal or another scenario."
        if not (moment.domain.goals or moment.agent):
            message, advice = "There is no plan, because the domain has no goal yet.", ""
        return [StripItem(message + advice, "dim" if plan or plan.goal is None else "fails")]
    goal = node_for(moment.domain, NodeKind.GOAL, plan.goal or "")
    items = [StripItem(f"{plan.goal}:", "goal", goal, bold=True)]
    position = -1 if moment.position is None else moment.position
    marked = selected.position if selected else position if moment.action else -1
    for cycle in fold_cycles(plan.steps, most_unfolded=0):
        number, folds = cycle.round_at(selected.position if selected else position)
        items += [StripItem("(", "text", bold=True)] * (cycle.rounds > 1)
        for fold in folds:
            last = fold.first + fold.repeats - 1
            item = StripItem(str(fold), "text", PlanStep(last))
            if fold.first <= marked <= last:
                text = str(fold) if selected == item.payload else format_step_progress(fold, marked)
                item = StripItem(
                    text, "selection" if selected else "plan", item.payload, not selected
                )
            elif position < 0 or last < position:
                item = StripItem(f"{'✓ ' * (position >= 0)}{fold}", "dim", item.payload)
            items += [item, _SEPARATOR]
        if cycle.rounds > 1:
            text = (
                f") {number + 1}/{cycle.rounds}" if marked in cycle.steps else f") ×{cycle.rounds}"
            )
            items.insert(-1, StripItem(text, "text", PlanStep(cycle.steps[-1]), bold=True))
    return items[:-1]


def plan_summaries(moment: Moment) -> tuple[str, str]:
    """Return a long and a short text for the plan's cost. Both say if it may not be optimal."""
    if moment.choice is None or not moment.choice.plan:
        return "", ""
    cost = cost_text(moment.choice.plan)
    short = cost.replace("at most ", "≤ ").replace(" the cheapest", "")
    if moment.agent is not None:
        return f"{cost} · planned at {seconds(moment.choice.t)}", short
    if moment.choice.plan.optimal:
        return f"{cost} · the cheapest", cost
    return cost, short


class PlanStrip(QWidget):
    """Shows a plan as lines of clickable text, above small plots that can be scrubbed.

    The left and right arrow keys select the previous and the next step.
    """

    chosen = Signal(object)

    def __init__(self, *corner: QWidget) -> None:
        """The widgets `corner` end the first line."""
        super().__init__()
        self.setAccessibleName("Plan")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.items: list[StripItem] = []
        self.resources: Sequence[Resource] = ()
        self._done, self._steps, self._lines = 0, 0, 1
        self._corner = corner
        column, row = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(row)
        column.addStretch(1)
        row.setSpacing(8)
        row.addStretch(1)
        for widget in corner:
            row.addWidget(widget)

    @property
    def first_line_width(self) -> float:
        return self.width() - sum(widget.sizeHint().width() + 8 for widget in self._corner)

    def set_plan(
        self, items: list[StripItem], resources: Sequence[Resource], done: int, steps: int
    ) -> None:
        """Show `items`, and the resources with their values after `done` of the plan's `steps`."""
        if (items, resources, done) != (self.items, self.resources, self._done):
            self.items, self.resources, self._done, self._steps = items, resources, done, steps
            sentence = " ".join(item.text for item in items[:_MAX_TOOLTIP_ITEMS])
            self.setToolTip(tooltip(sentence))
            self.setAccessibleDescription(sentence)
            self.update()

    def fit_height(self, most_lines: int, *, may_shrink: bool) -> None:
        """Take the height that the steps need, up to `most_lines`, and that of the plots."""
        self._lines = most_lines
        bottom = max((box.bottom() for _, box in self._lay_out()), default=0)
        height = round(max(bottom, _FIRST_LINE)) + (_PLOT_HEIGHT + 4) * bool(self.resources)
        self.setFixedHeight(height if may_shrink else max(height, self.minimumHeight()))

    def shown(self) -> list[str]:
        return [item.text for item, _ in self._lay_out()]

    def box_of(self, text: str) -> QRectF:
        """Return the rectangle of the item, or else of the resource's plot, that has this text."""
        boxes = {resource.fact: box for resource, box in self._plots()}
        return (boxes | {item.text: box for item, box in reversed(self._lay_out())})[text]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for item, box in self._lay_out():
                if item.colour == "selection":
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(theme.colour("selection_fill"))
                    inset = (box.height() - _LINE) / 2
                    painter.drawRoundedRect(box.adjusted(-3, inset, -3, -inset), 4, 4)
                _draw(painter, box, item.text, item.font, item.colour)
            plots = self._plots()
            for resource, box in plots:
                self._paint_plot(painter, resource, box)
            if plots and (hidden := len(self.resources) - len(plots)):
                rest = plots[-1][1].translated(plots[-1][1].width() + _PLOT_GAP, 0)
                _draw(painter, rest, f"+{hidden}", theme.font(theme.SMALL), "dim")

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QHelpEvent)
            and self.resources
            and event.y() > self.height() - _PLOT_HEIGHT
        ):
            hint = "Click or drag to see a step. Select a fact to plot it first."
            ranges = (
                f"{r.fact}: {format_rounded(min(r.values))} to {format_rounded(max(r.values))}"
                for r in self.resources[:30]
            )
            QToolTip.showText(event.globalPos(), tooltip(hint, *ranges), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for item, box in self._lay_out():
            if item.payload is not None and box.contains(event.position()):
                self.chosen.emit(None if item.colour == "selection" else item.payload)
                return
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        for _, box in self._plots():
            if box.adjusted(-_PLOT_GAP / 2, 0, _PLOT_GAP / 2, 0).contains(event.position()):
                self._choose(round((event.position().x() - box.left()) / box.width() * self._steps))
                return

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._choose(self._done + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            super().keyPressEvent(event)

    def _choose(self, done: int) -> None:
        done = min(done, self._steps)
        self.chosen.emit(PlanStep(done - 1) if done > 0 else None)

    def _lay_out(self) -> list[tuple[StripItem, QRectF]]:
        """Return the items that fit, with their boxes. The running or selected step is one."""
        items = self.items
        marked = [at for at, item in enumerate(items) if item.colour == "selection"]
        marked += (at for at, item in enumerate(items) if item.colour == "plan")
        placed = list(self._wrap(items))
        if marked and marked[0] >= len(placed) - 1 and len(placed) < len(items):
            for first in (max(marked[0] - 2, 1), marked[0]):
                placed = list(self._wrap([items[0], _ELLIPSIS, *items[first:]]))
                if any(item is items[marked[0]] for item, _ in placed):
                    break
        return placed

    def _wrap(self, items: list[StripItem]) -> Iterator[tuple[StripItem, QRectF]]:
        """Yield the items in lines. The last one ends in an ellipsis if others do not fit."""
        line, number = QRectF(0, 0, self.first_line_width, _FIRST_LINE), 1
        for index, item in enumerate(items):
            needed = (
                0 if item is _SEPARATOR else item.width + _SEPARATOR.width * (item is not items[-1])
            )
            if needed > line.width() and index and number < self._lines:
                line, number = QRectF(0, line.bottom(), self.width(), _LINE), number + 1
            is_last = index == len(items) - 1 or number < self._lines
            if item.width - _SPACE > line.width() - (0 if is_last else _ELLIPSIS.width):
                start = "" if item is _SEPARATOR else item.text
                yield (
                    item._replace(text=elide(f"{start}…", item.font, line.width() - 1) or "…"),
                    line,
                )
                return
            yield item, QRectF(line.left(), line.top(), item.width, line.height())
            line = line.adjusted(item.width, 0, 0, 0)

    def _plots(self) -> list[tuple[Resource, QRectF]]:
        """Return the resources that fit in one row, with their boxes."""
        room, count = self.width() + _PLOT_GAP - _SPACE, len(self.resources)
        if count * (_MIN_PLOT_WIDTH + _PLOT_GAP) > room:
            room -= 28
            count = int(room / (_MIN_PLOT_WIDTH + _PLOT_GAP))
        pitch, top = min(room / max(count, 1), _MAX_PLOT_WIDTH), self.height() - _PLOT_HEIGHT
        return [
            (resource, QRectF(at * pitch, top, pitch - _PLOT_GAP, _PLOT_HEIGHT))
            for at, resource in enumerate(self.resources[:count])
        ]

    def _paint_plot(self, painter: QPainter, resource: Resource, box: QRectF) -> None:
        """Paint a resource's name and value, and below them its curve with a dot at that step."""
        values, done = resource.values, min(self._done, len(resource.values) - 1)
        small, bold = theme.font(theme.SMALL), theme.font(theme.SMALL, bold=True)
        label, value = QRectF(box.left(), box.top(), box.width(), 14), format_rounded(values[done])
        name = elide(resource.fact, small, box.width() - text_width(value, bold) - _SPACE)
        _draw(painter, label, name, small, "dim")
        _draw(painter, label, value, bold, "text", align=1)
        area, low, high = box.adjusted(0, 17, 0, -2), min(0, *values), max(0, *values)

        def point(at: int) -> QPointF:
            share = (values[at] - low) / (high - low)
            return QPointF(
                area.left() + area.width() * at / self._steps, area.bottom() - area.height() * share
            )

        curve = [
            *map(point, range(0, len(values) - 1, len(values) // 400 + 1)),
            point(len(values) - 1),
        ]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour("plan", 0.16))
        painter.drawPolygon([area.bottomLeft(), *curve, QPointF(curve[-1].x(), area.bottom())])
        painter.setPen(theme.pen("plan", 1.2))
        painter.drawPolyline(curve)
        if done:
            painter.setPen(theme.pen("selection", 1))
            painter.drawLine(
                QPointF(point(done).x(), area.top()), QPointF(point(done).x(), area.bottom())
            )
            painter.setBrush(theme.colour("selection"))
            painter.drawEllipse(point(done), 2, 2)


def _draw(
    painter: QPainter, box: QRectF, text: str, font: QFont, colour: str, align: float = 0
) -> None:
    painter.setFont(font)
    painter.setPen(theme.colour(colour))
    draw_text_line(painter, box, text, font, align)
