"""A simulation that is being followed: which agent, and at what time."""

import time
from collections.abc import Iterator
from typing import Final

from goap.history.moment import Moment
from goap.history.track import Track
from goap.link.client import Client
from goap.link.discovery import Listing, find
from goap.link.protocol import LinkError
from goap.simulation.launch import DemoProcess
from studio.models.jobs import Cancelled

_PATIENCE_SECONDS: Final = 5.0
_POLL_SECONDS: Final = 0.05
_IDLE_FRAME_SECONDS: Final = 0.08


class Live:
    def __init__(self, listing: Listing) -> None:
        self.client = Client(listing)
        self.history = self.client.history
        self.agent: str | None = None
        self.held_at: float | None = None
        """The time that the user went back to; None while following the present."""
        self._undrawn, self._next_draw = False, 0.0
        self._doing: object = None

    @property
    def time(self) -> float:
        return self.history.now if self.held_at is None else self.held_at

    @property
    def track(self) -> Track | None:
        return self.history.tracks.get(self.agent or "")

    @property
    def moment(self) -> Moment | None:
        return self.history.moment(self.track.name, self.time) if self.track else None

    def poll(self, *, every_frame: bool) -> bool:
        """Whether to redraw. While only time passes for the agent, a few times a second will do."""
        self._undrawn |= self.client.poll()
        if self.track is None:
            self.agent = next(iter(self.history.tracks), None)
        latest = self.track.latest if self.track else None
        doing = latest and (latest.choice, latest.position, latest.step_started)
        now = time.monotonic()
        if not self._undrawn or not (every_frame or doing != self._doing or now >= self._next_draw):
            return False
        self._undrawn, self._doing, self._next_draw = False, doing, now + _IDLE_FRAME_SECONDS
        return True

    def hold(self, t: float) -> None:
        self.held_at = min(max(t, self.history.start), self.history.now)

    def replan(self, direction: int) -> float | None:
        """The time of the next replan (1) or the previous one (-1), if there is one."""
        times = [choice.t for choice in self.track.choices()] if self.track else []
        return next((t for t in times[::direction] if (t - self.time) * direction > 0), None)


def await_listing(address: str | None) -> Listing:
    """The simulation at `address`, or the only one; it has a few seconds to appear."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (listing := find(address)) is None:
        if time.monotonic() > deadline:
            where = f" at {address}" if address else ""
            raise LinkError(f"no simulation is listening{where}; start one with `goap demo NAME`")
        time.sleep(_POLL_SECONDS)
    return listing


def await_demo(demo: DemoProcess, cancelled: Cancelled) -> Iterator[Listing]:
    while not cancelled():
        if listing := demo.listing():
            yield listing
            return
        time.sleep(_POLL_SECONDS)
