"""The plan on one line: its goal, its steps, and its cost."""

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
    text: str
    ink: ColourRole
    target: GraphNode | None = None
    bold: bool = False

    @property
    def font(self) -> QFont:
        return theme.font(bold=self.bold)

    @property
    def width(self) -> float:
        return text_width(self.text, self.font) + _SPACE


_THEN: Final = StripItem("›", "dim")
_LEFT_OUT: Final = StripItem("…", "dim")


def plan_words(moment: Moment) -> list[StripItem]:
    if moment.choice is None:
        return [StripItem("No decision yet" if moment.agent else "Planning…", "dim")]
    plan = moment.choice.plan
    if plan.status is not Status.FOUND:
        said = str(plan) if plan else str(plan)[0].upper() + str(plan)[1:]
        advice = "" if plan.goal or moment.agent else ". Choose a goal or another scenario."
        return [StripItem(said + advice, "dim" if plan or plan.goal is None else "fails")]
    words = [
        StripItem(
            f"{plan.goal}:",
            "goal",
            node_for(moment.domain, NodeKind.GOAL, plan.goal or ""),
            bold=True,
        )
    ]
    first = 0
    for action, repeats in groupby(plan.steps):  # Room is short, so even a short plan is folded.
        fold = FoldedStep(action, len(list(repeats)), first)
        first += fold.repeats
        text, target = str(fold), node_for(moment.domain, NodeKind.ACTION, fold.action)
        if moment.position is None or fold.first + fold.repeats <= moment.position:
            words.append(StripItem(text if moment.position is None else f"✓ {text}", "dim", target))
        elif moment.action is not None and fold.first <= moment.position:
            words.append(
                StripItem(format_step_progress(fold, moment.position), "plan", target, bold=True)
            )
        else:
            words.append(StripItem(text, "text", target))
        words.append(_THEN)
    return words[:-1]


def plan_summaries(moment: Moment) -> tuple[str, str]:
    """In full, and for where room is short. A caveat is never left out."""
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
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Plan")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMinimumHeight(theme.ROW_HEIGHT)
        self.words: list[StripItem] = []

    def show_words(self, words: list[StripItem]) -> None:
        if words != self.words:
            self.words = words
            sentence = " ".join(word.text for word in words)
            self.setToolTip(tooltip(sentence))
            self.setAccessibleDescription(sentence)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for word, box in self._placed():
                painter.setFont(word.font)
                painter.setPen(theme.colour(word.ink))
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, word.text)

    def shown(self) -> list[str]:
        return [word.text for word, _ in self._placed()]

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        for word, box in self._placed():
            if word.target is not None and box.contains(event.position()):
                self.chosen.emit(word.target)

    def _placed(self) -> list[tuple[StripItem, QRectF]]:
        """What fits. Finished steps give way first, and then the end, for an ellipsis."""
        words = self.words
        finished = sum(word.text.startswith("✓") for word in words)
        for dropped in range(1, finished + 1):
            if sum(word.width for word in words) <= self.width():
                break
            words = [self.words[0], _LEFT_OUT, *self.words[2 * dropped :]]
        placed: list[tuple[StripItem, QRectF]] = []
        x = 0.0
        for at, word in enumerate(words):
            room = self.width() - x - (_LEFT_OUT.width if at < len(words) - 1 else 0)
            if word.width - _SPACE > room:
                start = "" if word is _THEN else word.text
                cut = elide(f"{start}…", word.font, self.width() - x - 1) or "…"
                return [
                    *placed,
                    (word._replace(text=cut), QRectF(x, 0, self.width() - x, self.height())),
                ]
            placed.append((word, QRectF(x, 0, word.width, self.height())))
            x += word.width
        return placed
