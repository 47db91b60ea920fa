"""The Timeline tab, and the time slider above it."""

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
from studio.views.live.timeline_lanes import (
    AgentLanesLoader,
    Lane,
    LaneLoader,
    bookmark_marks,
    build_lanes,
    power_of_two,
)
from studio.views.live.timeline_plot import AXIS_HEIGHT, NAMES_WIDTH, LanesPlot
from studio.widgets.plot import round_ticks
from studio.widgets.text import ElidedLabel, elide
from studio.widgets.view import View

_LANE_HEIGHT, _TIGHT_LANE_HEIGHT, _FEW_LANES = 25, 21, 7
_AGENT_LANE_HEIGHT: Final = 18
_MIN_SPAN, _INITIAL_SPAN, _DEFAULT_SPAN = 1.0, 10.0, 30.0
"""Seconds in view. Until the user zooms, the span grows from the initial to the default."""
_TICK_SPACING: Final = 64
_BIN_PIXELS: Final = 2
"""Events that are within two to four pixels of each other are merged."""
_MIN_PIXELS_PER_SECOND: Final = 26
"""A narrow timeline shows less time, so that its bars have space for their names."""
_CURSOR_MARGIN: Final = 34
"""The pixels that are kept free beside the cursor, which is enough for a replan's button."""
_SLIDER_STEPS: Final = 10_000


class TimelineView(View):
    """Shows an agent's goals, actions, replans and facts over time, or every agent's goals.

    A click or drag goes to that time, and the mouse wheel zooms.
    """

    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME | Topic.FRAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Timeline")
        self.plot, self.scroller = LanesPlot(), QScrollBar()
        self.item = self.plot.item
        self.plot.setMinimumHeight(AXIS_HEIGHT + 3 * _LANE_HEIGHT)
        self.plot.scrubbed.connect(lambda t: session.navigation.seek(self.plot.snap(t)))
        self.plot.wheeled.connect(self.zoom)
        self.plot.step_requested.connect(self._step_search)
        self.plot.agent_clicked.connect(session.navigation.follow)
        self.plot.scrolled.connect(lambda by: self.scroller.setValue(self.scroller.value() + by))
        self.scroller.valueChanged.connect(lambda _: self._on_scrolled())
        self.column.addLayout(row := QHBoxLayout())
        row.addWidget(self.plot)
        row.addWidget(self.scroller)
        self._left, self._span = 0.0, _INITIAL_SPAN
        self._followed: str | None = None
        """The followed agent, while each agent has a lane."""
        self._labels: object = None
        self._zoomed = False
        self._shows_all = False
        """Whether the user zoomed all the way out. The span then grows with the history."""
        self._history: HistorySource | None = None
        self._loader = LaneLoader(session.jobs)
        self._lanes: ThrottledCache[list[Lane]] = ThrottledCache()
        self._agent_loader = AgentLanesLoader(session.jobs)
        self._agents: ThrottledCache[list[str]] = ThrottledCache()

    @property
    def period(self) -> tuple[float, float]:
        """The part of the history that is in view."""
        start, now = (self._history.start, self._history.now) if self._history else (0.0, 0.0)
        return max(self._left, start), min(self._left + self._span, now)

    def refresh(self) -> None:
        self.plot.restyle()
        live, moment = self.session.live, self.session.game_moment
        if live is None or (track := live.track) is None:
            self.item.lanes = []
            return
        self._keep_cursor_in_view(live)
        history, (left, right) = live.history, self.period
        right = max(right, left + _MIN_SPAN)
        if live.shows_all_agents:
            self._update_agent_lanes(live, left, right)
            self.item.now, self.item.unread = history.now, ()
        else:
            loaded = self._loader.load(live, track, left, right)
            self._update_lanes(live, track, loaded.lanes)
            self.item.now = min(history.now, loaded.end)
            self.item.unread = (history.start, loaded.start), (loaded.end, history.now)
        self.plot.cursor_line.setPos(live.time)
        self.item.current = moment.choice.t if moment and moment.choice else None
        self.item.gaps = history.gaps
        self.item.update()

    def zoom(self, notches: float) -> None:
        """Zoom in around the cursor by this many wheel notches. A negative number zooms out."""
        if (live := self.session.live) is None:
            return
        span = min(max(self._span * 0.8**notches, _MIN_SPAN), self._max_span(live))
        cursor = self.plot.cursor_line.value()
        self._left, self._span = cursor - (cursor - self._left) * span / self._span, span
        self._zoomed, self._shows_all = True, span == self._max_span(live)
        self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh_in_event()

    @property
    def _lane_count(self) -> int:
        """The number of lanes that fit in the view's height."""
        height = self.height() - AXIS_HEIGHT
        return max(height // _LANE_HEIGHT, min(height // _TIGHT_LANE_HEIGHT, _FEW_LANES), 3)

    @property
    def _width(self) -> int:
        return max(self.width() - NAMES_WIDTH, 4 * _CURSOR_MARGIN)

    def _max_span(self, live: LiveModel) -> float:
        """Return the seconds in view that show the whole history with its margins."""
        whole = (live.history.now - live.history.start) / (1 - 4 / 3 * _CURSOR_MARGIN / self._width)
        return max(whole, _MIN_SPAN if live.client is None else _INITIAL_SPAN)

    def _keep_cursor_in_view(self, live: LiveModel) -> None:
        history, width = live.history, self._width
        if history is not self._history:
            self._history, self._zoomed, self._shows_all = history, False, False
        if not self._zoomed and (live.held_at is None or live.playback):
            self._span = max(min(width // _MIN_PIXELS_PER_SECOND, _DEFAULT_SPAN), _INITIAL_SPAN)
        longest = self._max_span(live)
        self._span = longest if self._shows_all else min(self._span, longest)
        margin = self._span * _CURSOR_MARGIN / width
        earliest = live.time + margin - self._span
        left = min(max(self._left, earliest), live.time - margin)
        if live.held_at is None:
            left = earliest
        elif abs(left - self._left) > self._span / 4:
            left = live.time - self._span / 2
        self._left = max(min(left, history.now + margin - self._span), history.start - margin / 3)
        right = self._left + self._span
        if self.plot.view_box.viewRange()[0] != [self._left, right]:
            self.plot.view_box.setXRange(self._left, right, padding=0)
            max_ticks = min(max(width // _TICK_SPACING, 2), 10)
            last = min(history.now if live.client is None else right, right - margin / 2)
            ticks = round_ticks(max(self._left, 0), last, max_count=max_ticks)
            self.plot.x_axis.setTicks([[(t, f"{t:g} s") for t in ticks]])

    def _has_note_in_view(self, lanes: Lanes) -> bool:
        for notes in (lanes.notes, lanes.missed_effects):
            first = bisect_left(notes, self._left, key=attrgetter("t"))
            if first < len(notes) and notes[first].t <= self._left + self._span:
                return True
        return False

    def _update_lanes(self, live: LiveModel, track: Track, source: Lanes) -> None:
        """Rebuild the lanes if needed. If few fit, show Notes only while a note is in view."""
        old, resolution = self.item.lanes, power_of_two(_BIN_PIXELS * self._span / self._width)
        with_notes = self._lane_count > _FEW_LANES or self._has_note_in_view(source)
        fact = self.session.navigation.selected_fact
        settings = self._lane_count, live.lanes, fact, bookmark_marks(live.history, track.name)

        def build() -> list[Lane]:
            summary = summarise_lanes(source, resolution)
            return build_lanes(summary, *settings, with_notes=with_notes)

        inputs = source, resolution, with_notes, *settings
        lanes = self._lanes.get(live, track.revision, build, *inputs)
        if lanes is old:
            return
        self.item.lanes, names = lanes, [lane.name for lane in lanes]
        if self._followed is not None:  # The agents' lanes were in view.
            self._followed = None
            self.scroller.setValue(0)
        self._set_scroll_range(len(lanes), self._lane_count)
        if fact in names and all(lane.name != fact for lane in old):
            self.scroller.setValue(names.index(fact) + 1 - self._lane_count)
        self._show_lanes(self.scroller.value(), self._lane_count)

    def _update_agent_lanes(self, live: LiveModel, left: float, right: float) -> None:
        """Show lanes for the listed agents. Only those in view are read."""
        count = max((self.height() - AXIS_HEIGHT) // _AGENT_LANE_HEIGHT, 3)
        listing = live.agent_filter.text, live.agent_filter.order
        revision = live.throttled_revision(1), live.held_at
        agents = self._agents.get(
            live, revision, lambda: [a.agent for a in live.agents()], *listing
        )
        with QSignalBlocker(self.scroller):
            self._set_scroll_range(len(agents), count)
            if live.agent != self._followed and live.agent in agents:
                at = agents.index(live.agent)
                self.scroller.setValue(min(max(self.scroller.value(), at + 1 - count), at))
        first, self._followed = self.scroller.value(), live.agent
        self.item.lanes = self._agent_loader.load(live, agents[first : first + count], left, right)
        self._show_lanes(0, count)

    def _set_scroll_range(self, lanes: int, in_view: int) -> None:
        self.scroller.setRange(0, max(lanes - in_view, 0))
        self.scroller.setPageStep(in_view)
        self.scroller.setVisible(lanes > in_view)

    def _on_scrolled(self) -> None:
        if self.session.live and self.session.live.shows_all_agents:
            self.refresh_in_event()
        else:
            self._show_lanes(self.scroller.value(), self._lane_count)

    def _show_lanes(self, first: int, count: int) -> None:
        shown = self.item.lanes[first : first + count]
        names = [f"{'▶ ' * (lane.name == self._followed)}{lane.name}" for lane in shown]
        if self._labels != (labels := (first, count, names)):
            self._labels, font = labels, theme.font(theme.SMALL)
            texts = (elide(name, font, NAMES_WIDTH - 14) for name in names)
            self.plot.y_axis.setTicks([[(n + 0.5, text) for n, text in enumerate(texts, first)]])
            self.plot.view_box.setYRange(first, first + max(len(shown), count - 1), padding=0)

    def _step_search(self, replan: float) -> None:
        self.session.navigation.seek(replan)
        self.session.navigation.turn_to(Page.SEARCH)


class TimeSliderView(View):
    """A slider over a game's whole history, with the time in view beside it."""

    depends_on = Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Time slider")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_SLIDER_STEPS)
        self.slider.setPageStep(_SLIDER_STEPS // 10)
        self.slider.setSingleStep(_SLIDER_STEPS // 200)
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
        duration = live.history.now - live.history.start
        self.clock.set_text(seconds(live.time), "dim" if live.held_at is None else "selection")
        if not self.slider.isSliderDown():
            share = (live.time - live.history.start) / duration if duration else 1
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(_SLIDER_STEPS * share))

    def _seek(self, value: int) -> None:
        if (live := self.session.live) is not None:
            t = live.history.start + (live.history.now - live.history.start) * value / _SLIDER_STEPS
            self.session.navigation.seek(None if value == _SLIDER_STEPS else t)
