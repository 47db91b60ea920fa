"""The game's side of one attached client: what it has been told, and its hold on the game."""

from collections.abc import Iterator
from itertools import islice
from typing import Final

from goap.agent.crowd import Crowd
from goap.history.samples import Sample
from goap.link.breakpoints import Breakpoints
from goap.link.channel import Channel
from goap.link.messages import Controls, Gap, Hit, Message
from goap.model.ids import text_of

SECONDS_OF_SILENCE: Final = 10.0
"""After this long without a word, a client is taken to have hung or vanished."""
_REQUESTS_A_TICK: Final = 16


class Session:
    """A pause, a speed and breakpoints belong to the client that set them, and go with it."""

    def __init__(self, channel: Channel, crowd: Crowd) -> None:
        self.channel = channel
        self.pausing = False
        self.hit: Hit | None = None
        self.speed: float | None = None
        self.breakpoints = Breakpoints((), crowd)
        self.wants_sample = True
        """It has none that shows the world as it is, though no time may pass."""
        self._crowd = crowd
        self._controls: Controls | None = None
        self._behind = False

    @property
    def silent(self) -> bool:
        return self.channel.silence > SECONDS_OF_SILENCE

    def requests(self) -> Iterator[Message]:
        """Those for this tick. If there has been none for long, its hold on the game ends."""
        yield from islice(self.channel.receive(), _REQUESTS_A_TICK)
        if (self.pausing or self.speed or self.breakpoints.wanted) and self.silent:
            self.pausing, self.hit, self.speed = False, None, None
            self.breakpoints = Breakpoints((), self._crowd)

    @property
    def takes_samples(self) -> bool:
        return not self._behind

    def send(self, controls: Controls, sample: Sample | None, most_waiting: int) -> None:
        """Send what is new. A client that is behind gets no samples; one far behind, a gap."""
        outbox, crowd = self.channel.outbox, self._crowd
        if len(outbox) > most_waiting:
            self.channel.drop_waiting()
            outbox.extend((Gap(crowd.time, tuple(map(text_of, crowd.agents))), *crowd.snapshots()))
            self._controls, self.wants_sample = None, True
        if controls != self._controls:
            outbox.append(controls)
            self._controls = controls
        if sample is not None and self.takes_samples:
            outbox.append(sample)
            self.wants_sample = False
        self.channel.send()
        self._behind = bool(outbox)
