"""The studio's tie to a running game: its client, its recorder, and finding it again."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from goap.history.history import History
from goap.history.recording import Recorder
from goap.link.client import Client
from goap.link.discovery import Endpoint, find, find_restarted
from goap.link.messages import GameBreakpoint
from goap.link.protocol import LinkError
from goap.simulation.process import SimulationProcess
from studio.models.jobs import CancelToken
from studio.models.notifier import Notifier

_PATIENCE_SECONDS: Final = 5.0
_POLL_SECONDS: Final = 0.05
_LOOK_EVERY_SECONDS: Final = 0.5
_READ_SECONDS: Final = 0.014
"""The share of a frame that is spent on what the game has sent. The rest of it waits."""
_CATCH_UP_SECONDS: Final = 0.06
"""The same while its recent past arrives, of which nothing is drawn."""


@dataclass(frozen=True, slots=True, eq=False)
class EndedRun:
    """The past of a game that has ended."""

    name: str
    history: History
    ended_at: float
    """By the wall clock."""


class Connection:
    def __init__(self, host: Notifier, listing: Endpoint) -> None:
        self._host = host
        self.client = Client(listing)
        self._unheard = self.client.controls
        self.recorder: Recorder | None = None
        self.breakpoints: tuple[GameBreakpoint, ...] = ()
        """As the game last confirmed them. Its next run gets them too."""
        self.ended: EndedRun | None = None
        """Set once the game has gone, if it reported any agent."""
        self._was_welcomed, self._began = False, time.monotonic()
        self._next_look = 0.0
        self._next: Client | None = None
        """Of the game's next run. It takes over only once it is attached."""

    @property
    def restarted(self) -> bool:
        return self._next is not None and self._next.attached

    @property
    def was_rejected(self) -> bool:
        """It ended before the game had said anything of itself."""
        return self.client.closed and not (self._was_welcomed or self.client.history.agents)

    @property
    def has_caught_up(self) -> bool:
        """The past that a game sends on attaching has arrived: its controls come after that."""
        return self.client.controls is not self._unheard

    @property
    def is_catching_up(self) -> bool:
        """Its past is still coming. A game that never sends controls is waited for only briefly."""
        patient = time.monotonic() < self._began + _PATIENCE_SECONDS
        return patient and self.client.attached and not self.has_caught_up

    def poll(self) -> bool:
        """Whether anything has changed. What went wrong is told to the host, once."""
        client, was_closed = self.client, self.client.closed
        changed = client.poll(_CATCH_UP_SECONDS if self.is_catching_up else _READ_SECONDS)
        if client.attached:
            self.breakpoints, self._was_welcomed = client.controls.breakpoints, True
        if refusal := client.refusal:
            client.refusal = None
            self._host.show_error(f"The game refused, and goes on as it was: {refusal}")
        if self.recorder is not None and (client.closed or self.recorder.error):
            self.stop_recording()
        if client.closed and not was_closed:
            if client.history.agents:
                self.ended = EndedRun(client.name, client.history, time.time())
            self._host.show_error(client.error or "")
        return (client.closed and self._look_for_next_run()) or changed

    def reconnect(self) -> None:
        """Time starts over in the next run, and so does the past."""
        if self._next is not None:
            self.client, self._next, self.ended = self._next, None, None
            if self.breakpoints:
                self.client.set_breakpoints(self.breakpoints)

    def toggle_breakpoint(self, point: GameBreakpoint) -> None:
        others = [each for each in self.breakpoints if each != point]
        self.client.set_breakpoints(others if point in self.breakpoints else [*others, point])

    def record(self, path: Path, run: EndedRun | None = None) -> None:
        """Record the past that is held and all that follows, or else an earlier `run`.

        The user has agreed to replace `path`.
        """

        def give_way() -> None:
            with self._host.jobs.paused():
                pass

        game = run or self.client
        recorder = Recorder.from_history(
            game.history, path, game.name, overwrite=True, give_way=give_way
        )
        if run is None:
            self.recorder = recorder
        else:
            self._finish(recorder)

    def stop_recording(self) -> None:
        recorder, self.recorder = self.recorder, None
        if recorder is not None:
            self._finish(recorder)

    def close(self) -> None:
        if self.recorder is not None:
            self.recorder.stop()
            self._host.jobs.start_thread(self.recorder.close)
        for client in filter(None, (self.client, self._next)):
            client.close()

    def _finish(self, recorder: Recorder) -> None:
        recorder.stop()

        def work(_: CancelToken) -> Iterator[str]:
            recorder.close()
            if recorder.error:
                raise LinkError(recorder.error)
            yield f"Recorded {Path(recorder.path).name}"

        self._host.jobs.start_thread(recorder.close)  # The job may be cancelled; this may not.
        self._host.jobs.start(
            "Finishing the recording", work, self._host.show_status, self._host.show_error
        )

    def _look_for_next_run(self) -> bool:
        """Whether `restarted` has changed."""
        was = self.restarted
        if self._next is not None and not self._next.closed:
            self._next.poll(_READ_SECONDS)
        elif time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + _LOOK_EVERY_SECONDS
            listing = find_restarted(self.client.endpoint)
            self._next = Client(listing) if listing else None
        return self.restarted != was


def wait_for_game(address: str | None, cancelled: Callable[[], bool] = lambda: False) -> Endpoint:
    """The simulation at `address`, or the only one; it has a few seconds to appear."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (listing := find(address)) is None:
        if time.monotonic() > deadline or cancelled():
            where = f" at {address}" if address else ""
            raise LinkError(f"no simulation is listening{where}; start one with `goap demo NAME`")
        time.sleep(_POLL_SECONDS)
    return listing


def wait_for_process(process: SimulationProcess, cancelled: CancelToken) -> Iterator[Endpoint]:
    while not cancelled():
        if listing := process.endpoint():
            yield listing
            return
        time.sleep(_POLL_SECONDS)
