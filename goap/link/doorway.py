"""Accepts connections, and lets in those whose first message has the token."""

import hmac
import secrets
import socket
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Final

from goap.link.channel import Channel
from goap.link.discovery import HOST
from goap.link.messages import VERSION, Hello, Message, Refused
from goap.link.protocol import LinkError

MAX_STRANGERS: Final = 8
"""Connections that have not yet said hello. The oldest makes way, so none can bar the door."""


class Doorway:
    def __init__(self) -> None:
        try:
            self._server = socket.create_server((HOST, 0))
        except OSError as error:
            raise LinkError(f"cannot listen on {HOST}: {error.strerror}") from None
        self._server.setblocking(False)
        self.port: int = self._server.getsockname()[1]
        self.token = secrets.token_hex(16)
        self._strangers: deque[Channel] = deque()

    def admit(self) -> Iterator[Channel]:
        """The connections that have just proved themselves."""
        self._accept()
        for channel in list(self._strangers):
            try:
                first = next(channel.receive(), None)
                if first is None:
                    continue
                self._check(first)
            except LinkError as error:
                self._strangers.remove(channel)
                turn_away(channel, str(error))
            else:
                self._strangers.remove(channel)
                yield channel

    def close(self) -> None:
        self._server.close()
        while self._strangers:
            self._strangers.pop().close()

    def _accept(self) -> None:
        with suppress(OSError):  # Most often, nobody is there.
            connection, _ = self._server.accept()
            self._strangers.append(Channel(connection, game=True))
        if len(self._strangers) > MAX_STRANGERS:
            self._strangers.popleft().close()

    def _check(self, first: Message) -> None:
        if not isinstance(first, Hello):
            raise LinkError("the first message must be hello, with the token")
        if not hmac.compare_digest(first.token.encode(errors="replace"), self.token.encode()):
            raise LinkError("the token is wrong")
        if first.version != VERSION:
            raise LinkError(f"the game speaks protocol version {VERSION}, not {first.version}")


def turn_away(channel: Channel, why: str) -> None:
    channel.outbox.append(Refused(why))
    channel.close()
