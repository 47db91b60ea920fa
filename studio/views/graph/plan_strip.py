"""The line under the graph that shows the plan's goal, steps and cost."""

from itertools import groupby
from typing import Final, NamedTuple

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFont, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.history.moment import Moment
from goap.search.result import FoldedStep, Status, format_step_progress
from studio import theme
from studio.models.rows import ColourRole
from studio.models.variants import node_for
from studio.models.wording import cost_text, seconds
from studio.widgets.text import elide, text_width, tooltip

_SPACE: Final = 8


class StripItem(NamedTuple):
    """One piece of text in the strip. A click on it selects `target`."""

    text: str
    colour: ColourRole
    target: GraphNode | None = None
    bold: bool = False

    @property
    def font(self) -> QFont:
        return theme.font(bold=self.bold)

    @property
    def width(self) -> float:
        return text_width(self.text, self.font) + _SPACE


_SEPARATOR: Final = StripItem("›", "dim")
_ELLIPSIS: Final = StripItem("…", "dim")


def plan_items(moment: Moment) -> list[StripItem]:
    """Return the goal and the steps of the moment's plan, or a message if there is no plan."""
    if moment.choice is None:
        return [StripItem("No decision yet" if moment.agent else "Planning…", "dim")]
    plan = moment.choice.plan
    if plan.status is not Status.FOUND:
        message = str(plan) if plan else str(plan)[0].upper() + str(plan)[1:]
        advice = "" if plan.goal or moment.agent else ". Choose a goal or another scenario."
        return [StripItem(message + advice, "dim" if plan or plan.goal is None else "fails")]
    goal = node_for(moment.domain, NodeKind.GOAL, plan.goal or "")
    items = [StripItem(f"{plan.goal}:", "goal", goal, bold=True)]
    first = 0
    for action, repeats in groupby(plan.steps):  # Repeated steps are always merged, to save room.
        fold = FoldedStep(action, len(list(repeats)), first)
        first += fold.repeats
        text, target = str(fold), node_for(moment.domain, NodeKind.ACTION, fold.action)
        if moment.position is None or fold.first + fold.repeats <= moment.position:
            items.append(StripItem(text if moment.position is None else f"✓ {text}", "dim", target))
        elif moment.action is not None and fold.first <= moment.position:
            text = format_step_progress(fold, moment.position)
            items.append(StripItem(text, "plan", target, bold=True))
        else:
            items.append(StripItem(text, "text", target))
        items.append(_SEPARATOR)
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
    """A row of clickable text items that shows as much of a plan as fits."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Plan")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMinimumHeight(theme.ROW_HEIGHT)
        self.items: list[StripItem] = []

    def set_items(self, items: list[StripItem]) -> None:
        if items != self.items:
            self.items = items
            sentence = " ".join(item.text for item in items)
            self.setToolTip(tooltip(sentence))
            self.setAccessibleDescription(sentence)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for item, box in self._lay_out():
                painter.setFont(item.font)
                painter.setPen(theme.colour(item.colour))
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, item.text)

    def shown(self) -> list[str]:
        return [item.text for item, _ in self._lay_out()]

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        for item, box in self._lay_out():
            if item.target is not None and box.contains(event.position()):
                self.chosen.emit(item.target)

    def _lay_out(self) -> list[tuple[StripItem, QRectF]]:
        """Return the items that fit, with their boxes. Finished steps are dropped first."""
        items = self.items
        finished = sum(item.text.startswith("✓") for item in items)
        for dropped in range(1, finished + 1):
            if sum(item.width for item in items) <= self.width():
                break
            items = [self.items[0], _ELLIPSIS, *self.items[2 * dropped :]]
        placed: list[tuple[StripItem, QRectF]] = []
        x = 0.0
        for index, item in enumerate(items):
            room = self.width() - x - (_ELLIPSIS.width if index < len(items) - 1 else 0)
            if item.width - _SPACE > room:
                start = "" if item is _SEPARATOR else item.text
                cut = elide(f"{start}…", item.font, self.width() - x - 1) or "…"
                box = QRectF(x, 0, self.width() - x, self.height())
                return [*placed, (item._replace(text=cut), box)]
            placed.append((item, QRectF(x, 0, item.width, self.height())))
            x += item.width
        return placed
