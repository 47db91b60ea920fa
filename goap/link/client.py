"""The studio's end of the link."""

import socket
from typing import Self

from goap.agent.events import AgentRemoved, Event
from goap.history.history import History
from goap.history.samples import Sample
from goap.link import messages
from goap.link.channel import Channel
from goap.link.discovery import HOST, Listing
from goap.link.protocol import LinkError
from goap.model.errors import GoapError

_CONNECT_SECONDS = 0.25
"""Loopback connects at once, without the game's help; Windows alone is slow to refuse."""


class Client:
    """Follows one simulation. Call `poll` from a timer, and read `history`.

    Nothing here waits for the game, and nothing that the game does or sends raises: the client
    closes, `error` says why, and the history so far stays.
    """

    def __init__(self, listing: Listing, history: History | None = None) -> None:
        self.listing = listing
        self.history = History() if history is None else history
        self.attached = False
        """The game has accepted the token, and the connection is still open."""
        self.error: str | None = None
        """Why the connection ended, unless `close` ended it."""
        self.controls = messages.Controls()
        """The game's `commands`, whether it `can_pause`, and whether it is `paused`."""
        self.refusal: str | None = None
        """Why the latest request was not carried out."""
        self._channel: Channel | None = None
        try:
            connection = socket.create_connection((HOST, listing.port), _CONNECT_SECONDS)
        except OSError:
            self.error = f"{listing.name} is not listening at {listing.address}"
        else:
            self._channel = Channel(connection, game=False)
            self._request(messages.Hello(messages.VERSION, listing.token))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def closed(self) -> bool:
        return self._channel is None

    def poll(self) -> bool:
        """Send the requests made, and take in what has arrived. True if anything changed."""
        if self._channel is None:
            return False
        changed = False
        try:
            for message in self._channel.receive():
                self._take(message)
                changed = True
            self._channel.send()
        except GoapError as error:
            self.close()
            self.error = f"{self.listing.name}: {error}"
            return True
        return changed

    def pause(self) -> None:
        self._request(messages.Pause(paused=True))

    def resume(self) -> None:
        self._request(messages.Pause(paused=False))

    def step(self) -> None:
        """Pause, and let one tick through."""
        self._request(messages.StepTick())

    def command(self, name: str, agent: str | None = None) -> None:
        """Run one of `controls.commands`. One that acts on an agent acts on all if given none."""
        self._request(messages.Command(name, agent))

    def close(self) -> None:
        if self._channel is not None:
            self._channel.close()
        self._channel = None
        self.attached = False
        self.controls = messages.Controls()

    def _request(self, request: messages.Request) -> None:
        self.refusal = None
        if self._channel is not None:
            self._channel.outbox.append(request)

    def _take(self, message: messages.Message) -> None:
        match message:
            case messages.Welcome(version=messages.VERSION):
                self.attached = True
            case messages.Refused() if not self.attached:
                raise LinkError(message.message)
            case _ if not self.attached:
                raise LinkError(f"it does not speak version {messages.VERSION} of the protocol")
            case Event():
                self.history.add(message)
            case Sample():
                self.history.add_sample(message)
            case messages.Controls():
                self.controls = message
            case messages.Refused():
                self.refusal = message.message
            case messages.Gap():
                self._bridge(message)

    def _bridge(self, gap: messages.Gap) -> None:
        self.history.add_gap(gap.t)
        living = {name for name, track in self.history.tracks.items() if not track.removed}
        for name in sorted(living.difference(gap.agents)):
            self.history.add(AgentRemoved(gap.t, name))
