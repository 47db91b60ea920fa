"""Click or drag to go back to a moment; the wheel shows more or less time."""

from typing import Final

from PySide6.QtGui import QResizeEvent

from goap.analysis.graph import Role
from goap.history.track import Track
from studio import theme
from studio.models.digest import Digest
from studio.models.live import Live
from studio.models.session import Session
from studio.views.timeline.lanes import Lane, lanes_of
from studio.views.timeline.painting import LanesItem
from studio.widgets.plot import ScrubPlot, round_ticks
from studio.widgets.text import elided
from studio.widgets.view import View

_LANE_HEIGHT, _AXIS_HEIGHT, _NAMES_WIDTH = 28, 30, 112
_SHORTEST, _FIRST, _USUAL, _LONGEST = 2.0, 10.0, 30.0, 3600.0
"""Seconds in view. Until the user zooms, they grow with the history from first to usual."""
_LEAD: Final = 0.03
"""The share of the view that is kept free beside the cursor."""
_SNAP_PIXELS: Final = 7


class TimelineView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Timeline")
        self.plot = ScrubPlot("Timeline")
        self.item = LanesItem()
        self.plot.addItem(self.item)
        self.plot.box.invertY()
        self.plot.plotItem.showAxes(
            (True, True, False, False), showValues=(True, True, False, False)
        )
        self.plot.getAxis("left").setWidth(_NAMES_WIDTH)
        self.plot.getAxis("top").setHeight(_AXIS_HEIGHT - 6)
        self.plot.getAxis("top").setGrid(130)
        self.plot.scrubbed.connect(self._scrub)
        self.plot.wheeled.connect(self._zoom)
        self.column.addWidget(self.plot)
        self._left, self._span = 0.0, _FIRST
        self._zoomed = False
        self._lanes: Digest[list[Lane]] = Digest()

    def refresh(self) -> None:
        self.plot.restyle()
        live = self.session.live
        if live is None or live.track is None:
            self.item.lanes = []
            return
        self._cut_lanes(live, live.track)
        if not self._zoomed and live.held_at is None:
            lived = live.history.now - live.history.start
            self._span = min(max(lived * (1 + 2 * _LEAD), _FIRST), _USUAL)
        lead = self._span * _LEAD
        earliest = live.time + lead - self._span
        left = (
            earliest if live.held_at is None else min(max(self._left, earliest), live.time - lead)
        )
        self._left = max(left, live.history.start - lead / 3)
        right = self._left + self._span
        if self.plot.box.viewRange()[0] != [self._left, right]:
            self.plot.setXRange(self._left, right, padding=0)
            ticks = round_ticks(max(self._left, 0), right - lead / 2, most=10)
            self.plot.getAxis("top").setTicks([[(t, f"{t:g} s") for t in ticks]])
        self.plot.marker.setPos(live.time)
        self.item.now, self.item.gaps = live.history.now, live.history.gaps
        self.item.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def _cut_lanes(self, live: Live, track: Track) -> None:
        room = max((self.height() - _AXIS_HEIGHT) // _LANE_HEIGHT, 3)
        node = self.session.selection
        fact = node.name if node and node.role is Role.FACT else None
        lanes = self._lanes.of(live, lambda: lanes_of(track, room, fact), room, fact)
        if lanes is not self.item.lanes:
            self.item.lanes = lanes
            font = theme.font(theme.SMALL)
            names = (elided(lane.name, font, _NAMES_WIDTH - 14) for lane in self.item.lanes)
            self.plot.getAxis("left").setTicks([[(n + 0.5, name) for n, name in enumerate(names)]])
            self.plot.setYRange(0, max(len(self.item.lanes), room - 2), padding=0)

    def _scrub(self, t: float) -> None:
        """A click close to a replan means that replan."""
        reach = _SNAP_PIXELS * self.plot.box.viewPixelSize()[0]
        marks = (mark.t for lane in self.item.lanes for mark in lane.marks)
        near = [mark for mark in marks if abs(mark - t) <= reach]
        self.session.seek(min(near, key=lambda mark: abs(mark - t), default=t))

    def _zoom(self, notches: float) -> None:
        span = min(max(self._span * 0.8**notches, _SHORTEST), _LONGEST)
        cursor = self.plot.marker.value()
        self._left, self._span = cursor - (cursor - self._left) * span / self._span, span
        self._zoomed = True
        self.refresh()
