"""The game's side of one attached client: what it has been told, and what it may be spared."""

import math
from collections.abc import Callable
from typing import Final

from goap.agent.crowd import Crowd
from goap.history.samples import Sample
from goap.link.channel import Channel
from goap.link.messages import Controls, Gap

_SAMPLE_SECONDS: Final = 0.03


class Session:
    def __init__(self, channel: Channel, crowd: Crowd) -> None:
        self.channel = channel
        self.pausing = False
        """This client paused the game, which goes on if the client vanishes."""
        self._crowd = crowd
        self._controls: Controls | None = None
        self._sampled_at = -math.inf
        self._behind = False

    def resample(self) -> None:
        """The world has changed, though no time may have passed."""
        self._sampled_at = -math.inf

    def send(self, controls: Controls, sample: Callable[[], Sample], most_waiting: int) -> None:
        """Send what is new. A client that is behind gets no samples; one far behind, a gap."""
        outbox, t = self.channel.outbox, self._crowd.time
        if len(outbox) > most_waiting:
            outbox.clear()
            outbox.extend((Gap(t, tuple(self._crowd.agents)), *self._crowd.snapshots()))
            self._controls = None
        if controls != self._controls:
            outbox.append(controls)
            self._controls = controls
        if not self._behind and t - self._sampled_at > (0 if controls.paused else _SAMPLE_SECONDS):
            outbox.append(sample())
            self._sampled_at = t
        self.channel.send()
        self._behind = bool(outbox)
