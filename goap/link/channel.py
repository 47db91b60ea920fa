"""The thin shell around the protocol: a socket that never blocks."""

import socket
from collections import deque
from collections.abc import Iterator
from typing import Final

from goap.link.messages import Message
from goap.link.protocol import LinkError, Protocol

_CHUNK_BYTES: Final = 256 * 2**10


class Channel:
    """Each call does a bounded amount of work, and raises `LinkError` once the peer is gone.

    Messages wait in `outbox` as they are, and are encoded only when the socket has room: those
    for a peer that does not read cost next to nothing, and can be dropped whole.
    """

    def __init__(self, connection: socket.socket, *, game: bool) -> None:
        connection.setblocking(False)
        self.outbox: deque[Message] = deque()
        self._socket = connection
        self._protocol = Protocol(game=game)
        self._unsent = bytearray()
        self._chunk = 4096 if game else _CHUNK_BYTES

    def receive(self) -> Iterator[Message]:
        try:
            received = self._socket.recv(self._chunk)
        except BlockingIOError:
            return
        except OSError as error:
            raise _lost(error) from None
        if not received:
            raise LinkError("the connection was closed")
        yield from self._protocol.read(received)

    def send(self) -> None:
        while self.outbox and len(self._unsent) < _CHUNK_BYTES:
            self._unsent += self._protocol.write(self.outbox.popleft())
        try:
            if self._unsent:
                del self._unsent[: self._socket.send(self._unsent)]
        except BlockingIOError:
            return
        except OSError as error:
            raise _lost(error) from None

    def close(self) -> None:
        self._socket.close()


def _lost(error: OSError) -> LinkError:
    return LinkError(f"the connection was lost ({error.strerror})")
