"""A slider over the whole past, of which the timeline shows only a stretch."""

from bisect import bisect_left
from operator import attrgetter
from typing import Final

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QScrollBar, QSlider

from goap.history.source import HistorySource
from goap.history.timeline import Lanes, Track
from goap.history.timeline_summary import summarise_lanes
from studio import theme
from studio.models.game.live import LiveModel, ThrottledCache
from studio.models.notifier import Topic
from studio.models.session import Page, Session
from studio.models.wording import seconds
from studio.views.live.timeline_lanes import Lane, LaneLoader, build_lanes, power_of_two
from studio.views.live.timeline_plot import AXIS_HEIGHT, NAMES_WIDTH, LanesPlot
from studio.widgets.plot import round_ticks
from studio.widgets.text import ElidedLabel, elide
from studio.widgets.view import View

# MERGED: Click or drag to go back to a moment; the wheel shows more or less time.

_LANE_HEIGHT, _TIGHT_LANE_HEIGHT, _FEW_LANES = 25, 21, 7
_SHORTEST, _FIRST, _USUAL = 1.0, 10.0, 30.0
"""Seconds in view. Until the user zooms, they grow with the past from first to usual."""
_TICK_PITCH: Final = 64
_BIN_PIXELS: Final = 2
"""What happens within two to four pixels is summarised."""
_PIXELS_A_SECOND: Final = 26
"""A narrow timeline shows less time, so that its bars keep their names."""
_LEAD: Final = 34
"""The pixels that are kept free beside the cursor: enough for a replan's button."""


class TimelineView(View):
    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME | Topic.FRAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Timeline")
        self.plot, self.scroller = LanesPlot(), QScrollBar()
        self.item = self.plot.item
        self.plot.setMinimumHeight(AXIS_HEIGHT + 3 * _LANE_HEIGHT)
        self.plot.scrubbed.connect(lambda t: session.navigation.seek(self.plot.snapped(t)))
        self.plot.wheeled.connect(self.zoom)
        self.plot.stepped.connect(self._step)
        self.scroller.valueChanged.connect(lambda _: self._place_lanes())
        self.column.addLayout(row := QHBoxLayout())
        row.addWidget(self.plot)
        row.addWidget(self.scroller)
        self._left, self._span = 0.0, _FIRST
        self._zoomed = False
        self._shows_all = False
        """Zoomed out as far as it goes, it widens as the past grows."""
        self._past: HistorySource | None = None
        self._source = LaneLoader(session.notifier)
        self._lanes: ThrottledCache[list[Lane]] = ThrottledCache()

    def refresh(self) -> None:
        self.plot.restyle()
        live, moment = self.session.live, self.session.game_moment
        if live is None or (track := live.track) is None:
            self.item.lanes = []
            return
        self._keep_in_view(live)
        past = live.history
        left, right = max(self._left, past.start), min(self._left + self._span, past.now)
        stretch = self._source.stretch(live, track, left, max(right, left + _SHORTEST))
        self._cut_lanes(live, track, stretch.lanes)
        self.plot.cursor_line.setPos(live.time)
        self.item.current = moment.choice.t if moment and moment.choice else None
        self.item.now = min(past.now, stretch.end)
        self.item.gaps = past.gaps
        self.item.unread = (past.start, stretch.start), (stretch.end, past.now)
        self.item.update()

    def zoom(self, notches: float) -> None:
        if (live := self.session.live) is None:
            return
        span = min(max(self._span * 0.8**notches, _SHORTEST), self._longest_span(live))
        cursor = self.plot.cursor_line.value()
        self._left, self._span = cursor - (cursor - self._left) * span / self._span, span
        self._zoomed, self._shows_all = True, span == self._longest_span(live)
        self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    @property
    def _room(self) -> int:
        height = self.height() - AXIS_HEIGHT
        return max(height // _LANE_HEIGHT, min(height // _TIGHT_LANE_HEIGHT, _FEW_LANES), 3)

    @property
    def _width(self) -> int:
        return max(self.width() - NAMES_WIDTH, 4 * _LEAD)

    def _longest_span(self, live: LiveModel) -> float:
        """The whole past, with the room that is kept free at its ends."""
        whole = (live.history.now - live.history.start) / (1 - 4 / 3 * _LEAD / self._width)
        return max(whole, _SHORTEST if live.client is None else _FIRST)

    def _keep_in_view(self, live: LiveModel) -> None:
        past, width = live.history, self._width
        if past is not self._past:
            self._past, self._zoomed, self._shows_all = past, False, False
        if not self._zoomed and (live.held_at is None or live.playback):
            self._span = max(min(width // _PIXELS_A_SECOND, _USUAL), _FIRST)
        longest = self._longest_span(live)
        self._span = longest if self._shows_all else min(self._span, longest)
        lead = self._span * _LEAD / width
        earliest = live.time + lead - self._span
        left = min(max(self._left, earliest), live.time - lead)
        if live.held_at is None:
            left = earliest
        elif abs(left - self._left) > self._span / 4:
            left = live.time - self._span / 2
        self._left = max(min(left, past.now + lead - self._span), past.start - lead / 3)
        right = self._left + self._span
        if self.plot.view_box.viewRange()[0] != [self._left, right]:
            self.plot.view_box.setXRange(self._left, right, padding=0)
            most = min(max(width // _TICK_PITCH, 2), 10)
            last = past.now if live.client is None else right - lead / 2
            ticks = round_ticks(max(self._left, 0), min(last, right - lead / 2), max_count=most)
            self.plot.x_axis.setTicks([[(t, f"{t:g} s") for t in ticks]])

    def _has_note_in_view(self, lanes: Lanes) -> bool:
        for notes in (lanes.notes, lanes.missed_effects):
            first = bisect_left(notes, self._left, key=attrgetter("t"))
            if first < len(notes) and notes[first].t <= self._left + self._span:
                return True
        return False

    def _cut_lanes(self, live: LiveModel, track: Track, source: Lanes) -> None:
        """Where lanes are few, notes take one only while some note is in view."""
        old, resolution = self.item.lanes, power_of_two(_BIN_PIXELS * self._span / self._width)
        with_notes = self._room > _FEW_LANES or self._has_note_in_view(source)
        settings = self._room, live.lanes, self.session.navigation.selected_fact

        def cut() -> list[Lane]:
            return build_lanes(
                summarise_lanes(source, resolution), *settings, with_notes=with_notes
            )

        lanes = self._lanes.get(
            live, track.revision, cut, source, resolution, with_notes, *settings
        )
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
        names = [(n + 0.5, elide(lane.name, font, NAMES_WIDTH - 14)) for n, lane in shown]
        self.plot.y_axis.setTicks([names])
        self.plot.view_box.setYRange(first, first + max(len(shown), self._room - 1), padding=0)

    def _step(self, replan: float) -> None:
        self.session.navigation.seek(replan)
        self.session.navigation.turn_to(Page.SEARCH)


_STEPS: Final = 10_000


class TimeSliderView(View):
    depends_on = Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "The whole past")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_STEPS)
        self.slider.setPageStep(_STEPS // 10)
        self.slider.setSingleStep(_STEPS // 200)
        self.slider.setAccessibleName("Time")
        self.slider.valueChanged.connect(self._seek)
        self.clock = ElidedLabel(Qt.AlignmentFlag.AlignRight)
        self.clock.setFixedWidth(72)
        self.column.addLayout(row := QHBoxLayout())
        row.setContentsMargins(16, 0, 6, 0)
        row.addWidget(self.slider, stretch=1)
        row.addWidget(self.clock)

    def refresh(self) -> None:
        if (live := self.session.live) is None:
            return
        lived = live.history.now - live.history.start
        self.clock.set_text(seconds(live.time), "dim" if live.held_at is None else "selection")
        if not self.slider.isSliderDown():
            share = (live.time - live.history.start) / lived if lived else 1
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(_STEPS * share))

    def _seek(self, value: int) -> None:
        if (live := self.session.live) is not None:
            t = live.history.start + (live.history.now - live.history.start) * value / _STEPS
            self.session.navigation.seek(None if value == _STEPS else t)
