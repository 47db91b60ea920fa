"""The whole past: three curves on one time axis, and two tallies. A click goes back in time."""

from typing import Final

from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QVBoxLayout

from goap.history.measures import Measure
from studio import theme
from studio.models.game.digest import Digest
from studio.models.game.live import Live
from studio.models.session import Session
from studio.views.trends.charts import Curve, Tally
from studio.views.trends.readings import reading_of
from studio.widgets.text import ElidedLabel
from studio.widgets.view import View

_CAPTION_WIDTH, _CAPTION_HEIGHT = 112, 17
_CURVES: Final = {
    Measure.PLANNING: ("Planning a tick", "selection"),
    Measure.QUEUE: ("Waiting to plan", "goal"),
    Measure.CACHE: ("Cache hits", "holds"),
}
_TALLIES: Final = {
    Measure.REPLANS: ("Replans by reason", "selection"),
    Measure.FAILURES: ("Failures by action", "fails"),
}


class TrendsView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Charts")
        self.curves = {
            measure: Curve(name, ink, timed=measure is Measure.CACHE)
            for measure, (name, ink) in _CURVES.items()
        }
        self.figures = {measure: _caption() for measure in _CURVES}
        self.tallies = {measure: Tally(name, ink) for measure, (name, ink) in _TALLIES.items()}
        row = QHBoxLayout()
        row.setContentsMargins(theme.MARGIN, 7, 0, 0)
        row.setSpacing(0)
        row.addLayout(self._stacked_curves(), stretch=9)
        for measure, tally in self.tallies.items():
            column = QVBoxLayout()
            column.addWidget(_caption(_TALLIES[measure][0]))
            column.addSpacing(4)
            column.addWidget(tally, stretch=1)
            row.addLayout(column, stretch=4)
        self.column.addLayout(row)
        self._drawn: Digest[None] = Digest()

    def refresh(self) -> None:
        if (live := self.session.live) is None:
            return
        self._drawn.of(live, live.pulse(2), lambda: self._draw(live), theme.colours())
        for plot in self.curves.values():
            plot.marker.setVisible(live.held_at is not None)
            plot.marker.setPos(live.held_at or 0)

    def _stacked_curves(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(0)
        grid.setColumnMinimumWidth(0, _CAPTION_WIDTH)
        grid.setColumnStretch(1, 1)
        for at, (measure, plot) in enumerate(self.curves.items()):
            captions = QVBoxLayout()
            captions.addWidget(_caption(_CURVES[measure][0]))
            captions.addWidget(self.figures[measure])
            captions.addStretch()
            grid.addLayout(captions, at, 0)
            grid.addWidget(plot, at, 1)
            grid.setRowStretch(at, 3 if plot.across.isVisible() else 2)
            plot.scrubbed.connect(self.session.seek)
        return grid

    def _draw(self, live: Live) -> None:
        past = live.past
        for measure, plot in self.curves.items():
            plot.restyle()
            plot.show_reading(reading := reading_of(past, measure), past.start, past.now)
            self.figures[measure].say(reading.figure, "dim")
        for measure, tally in self.tallies.items():
            totals = past.totals(measure)
            if measure is Measure.REPLANS:
                totals = {reason.replace("_", " "): count for reason, count in totals.items()}
            tally.show_counts(totals)


def _caption(text: str = "") -> ElidedLabel:
    label = ElidedLabel()
    label.setFixedHeight(_CAPTION_HEIGHT)
    label.say(text, "text")
    return label
