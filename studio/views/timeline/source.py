"""Finds an agent's lanes for the stretch of time in view, however long that is."""

import math
from collections.abc import Iterator
from typing import Final, NamedTuple

from goap.history.lanes import Lanes
from goap.history.summary import read_summary
from goap.history.track import Track
from studio.models.deferred import Deferred
from studio.models.game.live import SUMMARISING, Live
from studio.models.host import Host
from studio.models.jobs import Cancelled

_BINS_A_BLOCK: Final = 1024


class Stretch(NamedTuple):
    lanes: Lanes
    start: float
    end: float
    """The lanes say nothing of the time outside these two."""


class LaneSource:
    """A recording's track holds only the events near the cursor. For more, a job reads the file."""

    def __init__(self, host: Host) -> None:
        self._summary: Deferred[Stretch] = Deferred(host, SUMMARISING)

    def stretch(self, live: Live, track: Track, left: float, right: float) -> Stretch:
        """From `left` to `right`; or the track alone, until the rest has been read."""
        past = live.past
        start = track.start if track.has_earlier else -math.inf
        own = Stretch(track.lanes, start, math.inf if track.end is None else track.end)
        if own.start <= left and right <= own.end:
            return own
        # Whole blocks, so that one reading serves while the view moves or zooms a little.
        block = power_of_two(right - left)
        start, end = left // block * block, (right // block + 1) * block
        first = past.moment(track.name, max(start, past.start))

        def job(cancelled: Cancelled) -> Iterator[Stretch]:
            lanes = read_summary(past, first, end, block / _BINS_A_BLOCK, cancelled)
            yield Stretch(lanes, start, end)

        return self._summary.get((past, track.name, start, end), job, past.now) or own


def power_of_two(seconds: float) -> float:
    """The least that is not below `seconds`."""
    return 2.0 ** math.ceil(math.log2(seconds))
