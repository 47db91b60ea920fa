"""The tree, as cards or from afar, between its tools and the step's sentence."""

from collections.abc import Sequence
from typing import Final

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSlider, QStackedWidget

from studio import theme
from studio.models.debugger.problem import Problem
from studio.models.debugger.snapshot import Position
from studio.models.debugger.tree import Step
from studio.models.debugger.wording import step_sentence
from studio.models.session import Session
from studio.views.search.afar import Afar
from studio.views.search.cards import columns_of
from studio.views.search.items import Arrows, CardItem, centre_of
from studio.widgets.canvas import Canvas
from studio.widgets.stage import Stage, tool_button
from studio.widgets.text import plain_label
from studio.widgets.view import View

_FARTHEST_CARDS: Final = 0.35
"""Zooming out past this gives the whole search."""


class SearchView(View):
    def __init__(self, session: Session, tools: Sequence[QAction]) -> None:
        super().__init__(session, "Search")
        self.canvas, self.afar = Canvas("Search tree", least_zoom=0.85), Afar()
        self._pictures = QStackedWidget()
        self._pictures.addWidget(self.canvas)
        self._pictures.addWidget(self.afar)
        self.sentence = plain_label(wrap=True)
        self.sentence.setContentsMargins(0, 5, 0, 5)
        self.sentence.setMinimumSize(1, 2 * self.fontMetrics().lineSpacing() + 10)
        self.counter = plain_label(name="dim")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Expansion")
        self.slider.setFixedWidth(150)
        self.stage = Stage(self._pictures, self.sentence, self.counter, self.slider)
        self._buttons = {tool: tool_button(tool) for tool in tools}
        self.stage.add_tools([*self._buttons.values()])
        self.column.addWidget(self.stage)
        self.cards: list[CardItem] = []
        self._drawn: tuple[Step, int, theme.Colours] | None = None
        self.canvas.picked.connect(session.stepper.pick)
        self.canvas.moved.connect(self._zoomed)
        self.afar.picked.connect(session.stepper.pick)
        self.afar.entered.connect(lambda: session.stepper.look(afar=False))
        self.slider.valueChanged.connect(session.stepper.go_to)

    def refresh(self) -> None:
        stepper = self.session.stepper
        for tool, button in self._buttons.items():
            button.setVisible(tool.isEnabled())
        if (position := stepper.position) is None or stepper.problem is None:
            self.stage.say(self._why_no_search())
            self._drawn = None
            self.afar.clear()
            return
        self.stage.say("")
        self._tell(position)
        step = position.step
        self._pictures.setCurrentWidget(self.afar if stepper.afar else self.canvas)
        if stepper.afar:
            self._drawn = None
            if shape := stepper.study.shape(step.tree):
                self.afar.show_step(shape, step, stepper.node)
            else:
                self.afar.clear()
        elif self._drawn != (step, stepper.node, theme.colours()):
            kernel = step.tree.trace.kernel
            fresh = self._drawn is None or self._drawn[0].tree.trace.kernel is not kernel
            self._drawn = step, stepper.node, theme.colours()
            focus, own = self._draw(stepper.problem, step, stepper.node, stepper.picked)
            if fresh or self.canvas.presenting:
                self.canvas.present(focus, own)
            else:
                self.canvas.reveal(focus)

    def _why_no_search(self) -> str:
        session = self.session
        if session.live is not None and session.moment is None:
            return session.live.why_no_moment
        if session.jobs.running or session.moment is None:
            return "Searching…"
        if session.problem:
            return session.problem
        if session.domain is not None and not session.domain.goals:
            return "This domain has no goal to search for. Write one under Source."
        advice = " Choose a goal or another scenario." if session.document else ""
        return f"No goal is both relevant and unmet, so nothing was searched.{advice}"

    def _tell(self, position: Position) -> None:
        stepper, total = self.session.stepper, position.search.steps
        stopped = f"● Stopped {stepper.hit.said}. " if stepper.hit else ""
        self.sentence.setText(stopped + step_sentence(position, stepper.result))
        more = "…" if position.search.result is None else ""
        self.counter.setText(f"{position.number:,} of {total:,}{more}")
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, total)
            self.slider.setValue(position.number)

    def _zoomed(self) -> None:
        if self.canvas.zoom < _FARTHEST_CARDS and self._drawn is not None:
            self.session.stepper.look(afar=True)

    def _draw(
        self, problem: Problem, step: Step, node: int, picked: int | None
    ) -> tuple[QRectF, QRectF | None]:
        """Returns where `node` and its children are, and where it is by itself."""
        self.canvas.clear()
        self.cards = []
        by_node: dict[int | None, CardItem] = {}
        focus, pairs = QRectF(), []
        for column, cards in enumerate(columns_of(problem, step, node)):
            for row, card in enumerate(cards):
                selected = picked is not None and card.node == picked
                item = CardItem(card, centre_of(column, row, len(cards)), selected=selected)
                self.canvas.add(item, card.node)
                self.cards.append(item)
                if card.parent in by_node:
                    pairs.append((by_node[card.parent], item))
                if card.node is not None:
                    by_node[card.node] = item
                if node in (card.node, card.parent):
                    focus |= item.sceneBoundingRect()
        self.canvas.add(Arrows(pairs))
        return focus, by_node[node].sceneBoundingRect() if node in by_node else None
