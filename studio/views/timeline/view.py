"""Click or drag to go back to a moment; the wheel shows more or less time."""

from bisect import bisect_left
from functools import partial
from math import inf
from typing import Final

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QScrollBar

from goap.agent.events import StepChecked
from goap.history.past import Past
from goap.history.track import Track
from studio import theme
from studio.models.game.digest import Digest
from studio.models.game.live import Live
from studio.models.session import Page, Session
from studio.views.timeline.lanes import Lane, Mark, lanes_of, notes_of
from studio.views.timeline.plot import AXIS_HEIGHT, NAMES_WIDTH, LanesPlot
from studio.widgets.plot import round_ticks
from studio.widgets.text import elided
from studio.widgets.view import View

_LANE_HEIGHT, _TIGHT_LANE_HEIGHT, _FEW_LANES = 25, 21, 7
_SHORTEST, _FIRST, _USUAL, _LONGEST = 1.0, 10.0, 30.0, 3600.0
"""Seconds in view. Until the user zooms, they grow with the past from first to usual."""
_TICK_PITCH: Final = 64
_PIXELS_A_SECOND: Final = 26
"""A narrow timeline shows less time, so that its bars keep their names."""
_LEAD: Final = 34
"""The pixels that are kept free beside the cursor: enough for a replan's button."""


class TimelineView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Timeline")
        self.plot, self.scroller = LanesPlot(), QScrollBar()
        self.item = self.plot.item
        self.plot.setMinimumHeight(AXIS_HEIGHT + 3 * _LANE_HEIGHT)
        self.plot.scrubbed.connect(lambda t: session.seek(self.plot.snapped(t)))
        self.plot.wheeled.connect(self.zoom)
        self.plot.stepped.connect(self._step)
        self.scroller.valueChanged.connect(lambda _: self._place_lanes())
        self.column.addLayout(row := QHBoxLayout())
        row.addWidget(self.plot)
        row.addWidget(self.scroller)
        session.animate(self._refresh_if_shown)
        self._left, self._span = 0.0, _FIRST
        self._zoomed = False
        self._past: Past | None = None
        self._notes: Digest[tuple[Mark, ...]] = Digest()
        self._lanes: Digest[list[Lane]] = Digest()

    def refresh(self) -> None:
        self.plot.restyle()
        live, moment = self.session.live, self.session.games_moment
        if live is None or (track := live.track) is None:
            self.item.lanes = []
            return
        self._keep_in_view(live)
        self._cut_lanes(live, track)
        self.plot.marker.setPos(live.time)
        self.item.current = moment.choice.t if moment and moment.choice else None
        self.item.now = live.past.now if track.end is None else track.end
        self.item.gaps = live.past.gaps
        self.item.update()

    def zoom(self, notches: float) -> None:
        span = min(max(self._span * 0.8**notches, _SHORTEST), _LONGEST)
        cursor = self.plot.marker.value()
        self._left, self._span = cursor - (cursor - self._left) * span / self._span, span
        self._zoomed = True
        self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    @property
    def _room(self) -> int:
        height = self.height() - AXIS_HEIGHT
        return max(height // _LANE_HEIGHT, min(height // _TIGHT_LANE_HEIGHT, _FEW_LANES), 3)

    def _keep_in_view(self, live: Live) -> None:
        past = live.past
        if past is not self._past:
            self._past, self._zoomed = past, False
        width = max(self.width() - NAMES_WIDTH, 4 * _LEAD)
        if not self._zoomed and (live.held_at is None or live.playback):
            usual = min(width // _PIXELS_A_SECOND, _USUAL)
            self._span = max(min((past.now - past.start) * (1 + 2 * _LEAD / width), usual), _FIRST)
        lead = self._span * _LEAD / width
        earliest = live.time + lead - self._span
        left = min(max(self._left, earliest), live.time - lead)
        if live.held_at is None:
            left = earliest
        elif abs(left - self._left) > self._span / 4:
            left = min(live.time - self._span / 2, past.now + lead - self._span)
        self._left = max(left, past.start - lead / 3)
        right = self._left + self._span
        if self.plot.box.viewRange()[0] != [self._left, right]:
            self.plot.box.setXRange(self._left, right, padding=0)
            most = min(max(width // _TICK_PITCH, 2), 10)
            ticks = round_ticks(max(self._left, 0), right - lead / 2, most=most)
            self.plot.across.setTicks([[(t, f"{t:g} s") for t in ticks]])

    def _notes_to_show(self, live: Live, track: Track) -> tuple[Mark, ...]:
        """Where lanes are few, notes take one only while some note is in view."""

        def gather() -> tuple[Mark, ...]:
            until = inf if track.end is None else track.end
            checks = live.past.events(
                agent=track.name, kind=StepChecked, after=track.start, before=until
            )
            return notes_of(track, checks)

        notes = self._notes.of(live, track.revision, gather, track)
        first = bisect_left(notes, self._left, key=lambda note: note.t)
        in_view = first < len(notes) and notes[first].t <= self._left + self._span
        return notes if in_view or self._room > _FEW_LANES else ()

    def _cut_lanes(self, live: Live, track: Track) -> None:
        notes, old = self._notes_to_show(live, track), self.item.lanes
        settings = self._room, live.lanes, self.session.selected_fact
        revision, cut = (track.revision, len(notes)), partial(lanes_of, track, notes, *settings)
        lanes = self._lanes.of(live, revision, cut, track, bool(notes), *settings)
        if lanes is old:
            return
        self.item.lanes, names = lanes, [lane.name for lane in lanes]
        self.scroller.setRange(0, max(len(lanes) - self._room, 0))
        self.scroller.setPageStep(self._room)
        self.scroller.setVisible(len(lanes) > self._room)
        if (fact := settings[-1]) in names and all(lane.name != fact for lane in old):
            self.scroller.setValue(names.index(fact) + 1 - self._room)
        self._place_lanes()

    def _place_lanes(self) -> None:
        first, font = self.scroller.value(), theme.font(theme.SMALL)
        shown = list(enumerate(self.item.lanes))[first : first + self._room]
        names = [(n + 0.5, elided(lane.name, font, NAMES_WIDTH - 14)) for n, lane in shown]
        self.plot.left.setTicks([names])
        self.plot.box.setYRange(first, first + max(len(shown), self._room - 1), padding=0)

    def _step(self, replan: float) -> None:
        self.session.seek(replan)
        self.session.turn_to(Page.SEARCH)
