"""The thin shell around the protocol: a socket that never blocks."""

import socket
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Final

from goap.link.messages import Message
from goap.link.protocol import LinkError, Protocol

_REPORT_BYTES_AT_ONCE: Final = 128 * 2**10
_REQUEST_BYTES_AT_ONCE: Final = 4 * 2**10


class Channel:
    """Each call does a bounded amount of work, and raises `LinkError` once the peer is gone.

    Messages wait in `outbox` as they are, and are encoded only when the socket has room: those
    for a peer that does not read cost next to nothing, and can be dropped whole.
    """

    def __init__(self, connection: socket.socket, *, game: bool) -> None:
        connection.setblocking(False)
        with suppress(OSError):  # Some systems refuse options once the peer has left.
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.outbox: deque[Message] = deque()
        self._socket = connection
        self._protocol = Protocol(game=game)
        self._unsent = bytearray()
        self._read_size = _REQUEST_BYTES_AT_ONCE if game else _REPORT_BYTES_AT_ONCE

    def receive(self) -> Iterator[Message]:
        """The messages that have arrived. Those that are not taken wait for the next call."""
        yield from self._protocol.messages()
        try:
            received = self._socket.recv(self._read_size)
        except BlockingIOError:
            return
        except OSError as error:
            raise _lost(error) from None
        if not received:
            raise LinkError("the connection was closed")
        self._protocol.feed(received)
        yield from self._protocol.messages()

    def send(self) -> None:
        while self.outbox and len(self._unsent) < _REPORT_BYTES_AT_ONCE:
            self._unsent += self._protocol.encode(self.outbox.popleft())
        try:
            if self._unsent:
                del self._unsent[: self._socket.send(self._unsent)]
        except BlockingIOError:
            return
        except OSError as error:
            raise _lost(error) from None

    def close(self) -> None:
        """Send what can be sent without waiting, and hang up."""
        with self._socket, suppress(LinkError):
            self.send()


def _lost(error: OSError) -> LinkError:
    return LinkError(f"the connection was lost ({error.strerror})")
