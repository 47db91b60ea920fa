"""The connection to a running game: its client, its recorder, and reconnecting after a restart."""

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

_TIMEOUT_SECONDS: Final = 5.0
_POLL_SECONDS: Final = 0.05
_RETRY_SECONDS: Final = 0.5
_READ_SECONDS: Final = 0.014
"""The most time in a frame for reading the game's messages. The rest wait for the next frame."""
_CATCH_UP_SECONDS: Final = 0.06
"""The same limit while the game's earlier history arrives, when nothing is drawn."""


@dataclass(frozen=True, slots=True, eq=False)
class EndedRun:
    """The history of a run of a game that has ended."""

    name: str
    history: History
    ended_at: float
    """Wall-clock time, in seconds since 1970."""


class Connection:
    """A link to a running game, which can record it, and finds the game again if it restarts."""

    def __init__(self, notifier: Notifier, endpoint: Endpoint) -> None:
        self._notifier = notifier
        self.client = Client(endpoint)
        self._initial_controls = self.client.controls
        self.recorder: Recorder | None = None
        self.breakpoints: tuple[GameBreakpoint, ...] = ()
        """The breakpoints that the game last confirmed. They are set on its next run too."""
        self.ended: EndedRun | None = None
        """The run's history, once the game has gone, if it reported any agent."""
        self.on_refusal: Callable[[str], None] | None = None
        """If set, it gets the game's refusals, which are then not shown as errors."""
        self._was_welcomed, self._started_at = False, time.monotonic()
        self._next_retry = 0.0
        self._next_client: Client | None = None
        """A client for the game's next run. It takes over only once it is attached."""

    @property
    def restarted(self) -> bool:
        """Whether the game is running again, so that `reconnect` can switch to its new run."""
        return self._next_client is not None and self._next_client.attached

    @property
    def was_rejected(self) -> bool:
        """Whether the link closed before the game had sent anything."""
        return self.client.closed and not (self._was_welcomed or self.client.history.agents)

    @property
    def has_caught_up(self) -> bool:
        """Whether the game has sent all its history from before the studio attached."""
        return self.client.controls is not self._initial_controls

    @property
    def is_catching_up(self) -> bool:
        """Whether the game is still sending its earlier history. False after a timeout."""
        is_in_time = time.monotonic() < self._started_at + _TIMEOUT_SECONDS
        return is_in_time and self.client.attached and not self.has_caught_up

    def poll(self) -> bool:
        """Read the game's messages, and show each error once. Return True if anything changed."""
        client, was_closed = self.client, self.client.closed
        changed = client.poll(_CATCH_UP_SECONDS if self.is_catching_up else _READ_SECONDS)
        if client.attached:
            self.breakpoints, self._was_welcomed = client.controls.breakpoints, True
        if refusal := client.refusal:
            client.refusal = None
            if self.on_refusal is None:
                self._notifier.show_error(refusal_text(refusal))
            else:
                self.on_refusal(refusal)
        if self.recorder is not None and (client.closed or self.recorder.error):
            self.stop_recording()
        if client.closed and not was_closed:
            if client.history.agents:
                self.ended = EndedRun(client.name, client.history, time.time())
            self._notifier.show_error(client.error or "")
        return (client.closed and self._poll_next_run()) or changed

    def reconnect(self) -> None:
        """Switch to the game's new run, whose time and history start over."""
        if self._next_client is not None:
            self.client, self._next_client, self.ended = self._next_client, None, None
            self.on_refusal = None
            if self.breakpoints:
                self.client.set_breakpoints(self.breakpoints)

    def toggle_breakpoint(self, point: GameBreakpoint) -> None:
        others = [each for each in self.breakpoints if each != point]
        self.client.set_breakpoints(others if point in self.breakpoints else [*others, point])

    def record(self, path: Path, run: EndedRun | None = None) -> None:
        """Record the game's past and future events to `path`. Given `run`, write only that.

        An existing file is replaced, so the caller must have asked the user.
        """

        def give_way() -> None:
            with self._notifier.jobs.paused():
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
            self._notifier.jobs.start_thread(self.recorder.close)
        for client in filter(None, (self.client, self._next_client)):
            client.close()

    def _finish(self, recorder: Recorder) -> None:
        recorder.stop()

        def work(_: CancelToken) -> Iterator[str]:
            recorder.close()
            if recorder.error:
                raise LinkError(recorder.error)
            yield f"Recorded {Path(recorder.path).name}"

        self._notifier.jobs.start_thread(recorder.close)  # The job may be cancelled; this may not.
        self._notifier.jobs.start("Finishing the recording", work, self._notifier.show_status)

    def _poll_next_run(self) -> bool:
        """Look for the game's next run, and connect to it. Return True if `restarted` changed."""
        was = self.restarted
        if self._next_client is not None and not self._next_client.closed:
            self._next_client.poll(_READ_SECONDS)
        elif time.monotonic() >= self._next_retry:
            self._next_retry = time.monotonic() + _RETRY_SECONDS
            endpoint = find_restarted(self.client.endpoint)
            self._next_client = Client(endpoint) if endpoint else None
        return self.restarted != was


def refusal_text(cause: str) -> str:
    return f"The game refused, and goes on as it was: {cause}"


def wait_for_game(address: str | None, cancelled: Callable[[], bool] = lambda: False) -> Endpoint:
    """Return the game at `address`, or the only one. Raise `LinkError` if none appears in time."""
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while (endpoint := find(address)) is None:
        if time.monotonic() > deadline or cancelled():
            where = f" at {address}" if address else ""
            raise LinkError(f"no simulation is listening{where}; start one with `goap demo NAME`")
        time.sleep(_POLL_SECONDS)
    return endpoint


def wait_for_process(process: SimulationProcess, cancelled: CancelToken) -> Iterator[Endpoint]:
    """Yield the endpoint of a simulation that the studio started, once it is listening."""
    while not cancelled():
        if endpoint := process.endpoint():
            yield endpoint
            return
        time.sleep(_POLL_SECONDS)
