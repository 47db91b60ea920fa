"""Converts the link's messages to lines of JSON and back. It does no I/O."""

import json
import math
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any, Final

from goap.agent.events import AgentSnapshot, Event
from goap.errors import DomainError, GoapError
from goap.history.codec import Decoder, Encoder, to_json_line
from goap.history.samples import Marker, Sample
from goap.link.messages import GAME_MESSAGES, REQUESTS, Message
from goap.model.domain import Domain

MAX_HELLO_BYTES: Final = 64 * 2**10
MAX_REQUEST_BYTES: Final = 4 * 2**20
"""A `push_domain` request holds a whole domain."""
MAX_GAME_MESSAGE_BYTES: Final = 32 * 2**20
"""A snapshot may hold a whole domain."""

_NAMES: Final = {type_: name for name, type_ in (REQUESTS | GAME_MESSAGES).items()}
_EMPTY_DOMAIN: Final = Domain("unknown")
_SURROGATE: Final = re.compile(rb"\\u[dD][89a-fA-F]")


class LinkError(GoapError):
    """The other side cannot be found or reached, has gone, or broke the protocol."""


class Protocol:
    """The encoder and decoder of one end of a connection. It reads only what the peer may send."""

    def __init__(self, *, game: bool) -> None:
        self._game = game
        self._limit = MAX_HELLO_BYTES if game else MAX_GAME_MESSAGE_BYTES
        self._encoder = Encoder()
        self._decoder = Decoder()
        self._lines: deque[bytearray] = deque()
        self._partial = bytearray()
        self._samples = SampleCodec()

    def trust(self) -> None:
        """Raise the limit on the size of received messages, as the peer has given the token."""
        self._limit = max(self._limit, MAX_REQUEST_BYTES)

    def encode(self, messages: Iterable[Message]) -> bytes:
        """Return one line of JSON for each message.

        They are encoded as one list, which is twice as fast, with NaN where each line ends. The
        text that is then replaced has an unescaped quote, so it cannot occur inside a string.
        """
        encode = self._encoder.encode
        items: list[object] = []
        for message in messages:
            name = _NAMES.get(type(message))
            if name is None:
                items += encode(message), math.nan
            else:
                data = self._samples.encode(message) if type(message) is Sample else encode(message)
                items += {"type": name, **data}, math.nan
        lines = to_json_line(items[:-1])[1:-1].replace('},NaN,{"t', '}\n{"t')
        return f"{lines}\n".encode()

    def feed(self, received: bytes) -> None:
        """Add bytes from the peer. Raises `LinkError` if a message is too long."""
        *ends, rest = received.split(b"\n")
        for end in ends:
            self._extend(end)
            self._lines.append(self._partial)
            self._partial = bytearray()
        self._extend(rest)

    def messages(self) -> Iterator[Message]:
        """Yield the complete messages that have been fed, and skip those of unknown kinds."""
        while self._lines:
            line = self._lines.popleft()
            if line.strip() and (message := self._parse(line)) is not None:
                yield message

    def _extend(self, piece: bytes) -> None:
        if len(self._partial) + len(piece) > self._limit:
            raise LinkError(f"a message is over {self._limit:,} bytes")
        self._partial += piece

    def _parse(self, line: bytearray) -> Message | None:
        data = _parse_object(line)
        name, types = data.get("type"), REQUESTS if self._game else GAME_MESSAGES
        type_ = types.get(name) if isinstance(name, str) else None
        try:
            if type_ is Sample:
                return self._samples.decode(data)
            if type_ is not None:
                return self._decoder.decode(type_, data, str(name))
            return None if self._game else self._read_event(data)
        except GoapError as error:
            raise LinkError(f"a message is malformed: {error}") from None

    def _read_event(self, data: dict[str, Any]) -> Event | None:
        try:
            return self._decoder.event(data)
        except DomainError as error:
            if data["event"] != AgentSnapshot.kind:
                raise
            event = self._decoder.decode(Event, data, AgentSnapshot.kind)
            return bad_domain_snapshot(event, error, str(data.get("planner", "")))


def bad_domain_snapshot(event: Event, error: DomainError, planner: str) -> AgentSnapshot:
    """Return the snapshot that marks the agent of `event` as one whose domain is bad."""
    return AgentSnapshot(event.t, event.agent, _EMPTY_DOMAIN, {}, planner=planner, error=str(error))


class SampleCodec:
    """Encodes or decodes the samples of one connection.

    Markers are most of a large game's stream, so they have fast paths. A marker that was also in
    the previous sample is sent as its index there.
    """

    def __init__(self) -> None:
        self._encoder = Encoder()
        self._decoder = Decoder()
        self._markers: tuple[Marker, ...] = ()
        """The markers of the latest sample. Holding them keeps their `id`s from being reused."""

    def encode(self, sample: Sample) -> dict[str, Any]:
        known = dict(zip(map(id, self._markers), count()))
        self._markers = sample.markers
        markers = [known[id(m)] if id(m) in known else _encode_marker(m) for m in sample.markers]
        return {**self._encoder.encode(replace(sample, markers=())), "markers": markers}

    def decode(self, data: dict[str, Any]) -> Sample:
        given, known, decode = data.get("markers"), self._markers, self._decoder.decode
        if not isinstance(given, list):
            sample = decode(Sample, data, "sample")
        else:
            markers = [
                known[each]
                if type(each) is int and 0 <= each < len(known)
                else _decode_plain_marker(each) or decode(Marker, each, "sample.markers")
                for each in given
            ]
            rest = decode(Sample, data | {"markers": []}, "sample")
            sample = replace(rest, markers=tuple(markers))
        self._markers = sample.markers
        return sample


def _encode_marker(marker: Marker) -> dict[str, object]:
    """Encode a marker in a third of the time that `Encoder` takes."""
    position, label, kind, target, agent = marker
    data: dict[str, object] = {"position": position, "label": label, "kind": kind}
    if target is not None:
        data["target"] = target
    if agent is not None:
        data["agent"] = agent
    return data


def _decode_plain_marker(data: Any) -> Marker | None:
    """Decode a well-formed marker quickly. Return None to let `Decoder` say what is wrong."""
    if type(data) is not dict or type(position := data.get("position")) is not list:
        return None
    label, kind, agent = data.get("label", ""), data.get("kind", ""), data.get("agent")
    target = data.get("target")
    named = type(label) is type(kind) is str and (agent is None or type(agent) is str)
    is_plain = named and (target is None or type(target) is list)
    return Marker(position, label, kind, target, agent) if is_plain else None


def _parse_object(line: bytearray) -> dict[str, Any]:
    try:
        data = json.loads(line.decode())
        if _SURROGATE.search(line):  # A lone surrogate could be neither shown nor stored.
            data = json.loads(json.dumps(data, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise LinkError(f"a message is not a JSON object: {bytes(line[:40])!r}")
    return data
