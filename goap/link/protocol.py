"""The protocol without I/O: messages in, bytes out; bytes in, messages out."""

import json
from collections import deque
from collections.abc import Iterator
from typing import Final

from goap.history.codec import Decoder, Encoder
from goap.link.messages import REPORTS, REQUESTS, Message
from goap.model.errors import GoapError

MAX_REQUEST_BYTES: Final = 64 * 2**10
MAX_REPORT_BYTES: Final = 32 * 2**20
"""A snapshot may hold a whole domain."""

_NAMES: Final = {type_: name for name, type_ in (REQUESTS | REPORTS).items()}


class LinkError(GoapError):
    """The other side cannot be found or reached, has gone, or broke the protocol."""


class Protocol:
    """One end of one connection. It reads only what the other end may say."""

    def __init__(self, *, game: bool) -> None:
        self._game = game
        self._limit = MAX_REQUEST_BYTES if game else MAX_REPORT_BYTES
        self._encoder = Encoder()
        self._decoder = Decoder()
        self._lines: deque[bytearray] = deque()
        self._partial = bytearray()

    def encode(self, message: Message) -> bytes:
        data = self._encoder.encode(message)
        if type(message) in _NAMES:
            data = {"type": _NAMES[type(message)], **data}
        return json.dumps(data, separators=(",", ":")).encode() + b"\n"

    def feed(self, received: bytes) -> None:
        *ends, rest = received.split(b"\n")
        for end in ends:
            self._extend(end)
            self._lines.append(self._partial)
            self._partial = bytearray()
        self._extend(rest)

    def messages(self) -> Iterator[Message]:
        """Takes the whole messages that have been fed. Those of unknown kinds are skipped."""
        while self._lines:
            line = self._lines.popleft()
            if line.strip() and (message := self._parse(line)) is not None:
                yield message

    def _extend(self, piece: bytes) -> None:
        if len(self._partial) + len(piece) > self._limit:
            raise LinkError(f"a message is over {self._limit:,} bytes")
        self._partial += piece

    def _parse(self, line: bytearray) -> Message | None:
        try:
            data = json.loads(line.decode())
        except (ValueError, RecursionError):
            data = None
        if not isinstance(data, dict):
            raise LinkError(f"a message is not a JSON object: {bytes(line[:40])!r}")
        name = str(data.get("type"))
        type_ = (REQUESTS if self._game else REPORTS).get(name)
        try:
            if type_ is not None:
                return self._decoder.decode(type_, data, name)
            return None if self._game else self._decoder.event(data)
        except GoapError as error:
            raise LinkError(f"a message is malformed: {error}") from None
