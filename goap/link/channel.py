"""One connection of the link: the protocol on a socket that never blocks."""

import math
import os
import selectors
import socket
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from time import monotonic
from typing import Final

from goap.link.messages import Message, Ping, Welcome
from goap.link.protocol import LinkError, Protocol

_BYTES_AT_ONCE: Final = 128 * 2**10
_BYTES_AT_ONCE_BEFORE_HELLO: Final = 4 * 2**10
_BATCH: Final = 32
_PING_SECONDS: Final = 1.0

# An engine that embeds Python may leave SIGPIPE at its default, which ends the process.
_NO_SIGNAL: Final[int] = getattr(socket, "MSG_NOSIGNAL", 0)
_DARWIN_SO_NOSIGPIPE: Final = 0x1022


class Channel:
    """Sends and receives messages. Each call is short, and raises `LinkError` if the peer is gone.

    Messages wait in `outbox`, and are encoded only when the socket has room. So messages for a peer
    that does not read cost almost nothing, and can be dropped whole.
    """

    def __init__(self, connection: socket.socket, *, game: bool) -> None:
        connection.setblocking(False)
        with suppress(OSError):  # Some systems refuse options once the peer has left.
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            if sys.platform == "darwin":
                connection.setsockopt(socket.SOL_SOCKET, _DARWIN_SO_NOSIGPIPE, True)
        self.outbox: deque[Message] = deque()
        self._socket = connection
        self._protocol = Protocol(game=game)
        self._backlog: Iterator[Message] = iter(())
        self._unsent = bytearray()
        self._read_size = _BYTES_AT_ONCE_BEFORE_HELLO if game else _BYTES_AT_ONCE
        self._last_received = self._last_read = self._last_ping = monotonic()

    @classmethod
    def connect(cls, host: str, port: int) -> "Channel":
        """Start to connect to a numeric address. `connected` says when that is done."""
        connection = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        channel = cls(connection, game=False)
        try:
            with suppress(BlockingIOError):
                connection.connect((host, port))
        except OSError:
            connection.close()
            raise
        return channel

    def connected(self) -> bool:
        """Return True once the connection is made. Raises `OSError` if the attempt has failed."""
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_WRITE)
            ended = bool(selector.select(0))
        if ended and (code := self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)):
            raise OSError(code, os.strerror(code))
        return ended

    @property
    def silence(self) -> float:
        """For how many seconds the peer had sent nothing, as of the last `receive`."""
        return self._last_read - self._last_received

    def greet(self, welcome: Welcome, backlog: Iterator[Message]) -> None:
        """Accept a peer that has given the token. Send it `welcome`, `backlog`, then the outbox."""
        self._backlog = backlog
        self._unsent += self._protocol.encode([welcome])
        self._read_size = _BYTES_AT_ONCE
        self._protocol.trust()

    def receive(self) -> Iterator[Message]:
        """Yield the messages that have arrived. If the caller stops early, the rest are kept."""
        yield from self._protocol.messages()
        self._last_read = monotonic()
        try:
            received = self._socket.recv(self._read_size)
        except BlockingIOError:
            return
        except OSError as error:
            raise _connection_lost(error) from None
        if not received:
            raise LinkError("the connection was closed")
        self._last_received = self._last_read
        self._protocol.feed(received)
        yield from self._protocol.messages()

    def send(self) -> None:
        """Send as much as the socket takes now. Unless it is behind, ping once a second."""
        outbox, unsent, encode = self.outbox, self._unsent, self._protocol.encode
        if not unsent and (now := monotonic()) - self._last_ping > _PING_SECONDS:
            self._last_ping = now
            outbox.append(Ping())
        while len(unsent) < _BYTES_AT_ONCE and (batch := self._next_batch()):
            unsent += encode(batch)
        try:
            if unsent:
                del unsent[: self._socket.send(unsent, _NO_SIGNAL)]
        except BlockingIOError:
            return
        except OSError as error:
            raise _connection_lost(error) from None

    def drop_waiting(self) -> None:
        """Drop the messages that have not been encoded yet. The welcome is always kept."""
        self._backlog = iter(())
        self.outbox.clear()

    def close(self) -> None:
        """Send what can be sent without waiting, and close the socket."""
        with self._socket, suppress(LinkError, OSError):
            self._last_ping = math.inf
            self.send()
            # Closing with unread bytes resets the connection, which may lose our last messages.
            self._socket.recv(_BYTES_AT_ONCE)

    def _next_batch(self) -> list[Message]:
        backlog, outbox = list(islice(self._backlog, _BATCH)), self.outbox
        return backlog or [outbox.popleft() for _ in range(min(len(outbox), _BATCH))]


def _connection_lost(error: OSError) -> LinkError:
    return LinkError(f"the connection was lost ({error.strerror})")
