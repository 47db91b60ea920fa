"""The tree, as cards or from afar, between its tools and the step's sentence."""

from collections.abc import Sequence
from typing import Final

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSlider, QStackedWidget

from studio import theme
from studio.models.debugger.problem import SteppedProblem
from studio.models.debugger.snapshot import SearchPosition
from studio.models.debugger.text import step_text
from studio.models.debugger.tree import TreeStep
from studio.models.session import Session
from studio.views.search.search_tree.cards import ArrowsItem, CardItem, card_centre, card_columns
from studio.views.search.search_tree.overview import TreeOverview
from studio.widgets.canvas import Canvas
from studio.widgets.containers import ViewFrame
from studio.widgets.text import plain_label
from studio.widgets.toolbars import tool_button
from studio.widgets.view import View

_FARTHEST_CARDS: Final = 0.35
"""Zooming out past this gives the whole search."""


class SearchView(View):
    def __init__(self, session: Session, tools: Sequence[QAction]) -> None:
        super().__init__(session, "Search")
        self.canvas, self.overview = Canvas("Search tree", least_zoom=0.85), TreeOverview()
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
        self.overview.zoom_requested.connect(lambda: session.stepper.set_overview(afar=False))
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
        if session.error:
            return session.error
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
            self.session.stepper.set_overview(afar=True)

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
