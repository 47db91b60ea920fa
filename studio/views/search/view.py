"""The tree's canvas, over the step's sentence and the scrubber."""

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from studio import theme
from studio.models.session import Session
from studio.models.tree import Step
from studio.models.wording import step_sentence
from studio.views.search.cards import columns_of
from studio.views.search.items import CardItem, arrow_between, centre_of
from studio.widgets.canvas import Canvas
from studio.widgets.stage import Stage
from studio.widgets.text import plain_label
from studio.widgets.view import View


class SearchView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Search")
        self.canvas = Canvas("Search tree", least_zoom=0.85)
        self.sentence = plain_label(wrap=True)
        self.sentence.setContentsMargins(0, 5, 0, 5)
        self.sentence.setMinimumSize(1, 2 * self.fontMetrics().lineSpacing() + 10)
        self.counter = plain_label(name="dim")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Expansion")
        self.slider.setFixedWidth(150)
        self.stage = Stage(self.canvas, self.sentence, self.counter, self.slider)
        self.column.addWidget(self.stage)
        self.cards: list[CardItem] = []
        self._drawn: tuple[Step, int, theme.Colours] | None = None
        self.canvas.picked.connect(session.stepper.pick)
        self.slider.valueChanged.connect(session.stepper.go_to)

    def refresh(self) -> None:
        stepper, step = self.session.stepper, self.session.stepper.step
        if step is None:
            idle = "No goal is both relevant and unmet, so nothing was searched."
            advice = " Choose a goal or another scenario." if self.session.document else ""
            waiting = self.session.jobs.running or not self.session.moment
            self.stage.say("Searching…" if waiting else self.session.problem or idle + advice)
            self._drawn = None
            return
        self.stage.say("")
        total = len(step.tree.order)
        self.sentence.setText(step_sentence(step))
        self.counter.setText(
            f"{step.number:,} of {total:,}{'' if step.tree.result is not None else '…'}"
        )
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, total)
            self.slider.setValue(step.number)
        if self._drawn != (step, stepper.node, theme.colours()):
            fresh, self._drawn = self._drawn is None, (step, stepper.node, theme.colours())
            focus = self._draw(step, stepper.node, stepper.picked)
            (self.canvas.present if fresh else self.canvas.reveal)(focus)

    def _draw(self, step: Step, node: int, picked: int | None) -> QRectF:
        """Returns where `node` and its children are."""
        self.canvas.clear()
        self.cards = []
        by_node: dict[int | None, CardItem] = {}
        focus = QRectF()
        for column, cards in enumerate(columns_of(step, node)):
            for row, card in enumerate(cards):
                selected = picked is not None and card.node == picked
                item = CardItem(card, centre_of(column, row, len(cards)), selected=selected)
                self.canvas.add(item, card.node)
                self.cards.append(item)
                if card.parent in by_node:
                    self.canvas.add(arrow_between(by_node[card.parent], item))
                if card.node is not None:
                    by_node[card.node] = item
                if node in (card.node, card.parent):
                    focus |= item.sceneBoundingRect()
        return focus
