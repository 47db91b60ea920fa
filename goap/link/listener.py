"""The game's end of the link."""

import hmac
import logging
import os
import secrets
import socket
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from typing import Any, Final, Self

from goap.agent.crowd import Crowd
from goap.agent.event_stream import LazyEventBuffer
from goap.agent.events import Event
from goap.errors import GoapError
from goap.history.samples import SAMPLE_INTERVAL, CrowdSampler, Marker, Sample
from goap.link.channel import Channel
from goap.link.discovery import HOST, Endpoint, publish_endpoint
from goap.link.messages import VERSION, Hello, Message, Refused, Welcome
from goap.link.protocol import LinkError
from goap.link.requests import ClientSession, RequestHandler, for_each

MAX_CLIENTS: Final = 4
MAX_UNAUTHENTICATED: Final = 8
"""Above this many connections with no token yet, the oldest is closed, so none can block others."""
_MIN_TOKEN_LENGTH: Final = 16
_LOOPBACK_FOR: Final = {"0.0.0.0": HOST, "::": "::1"}
_MIN_EVENTS: Final = 4_000
_EVENTS_PER_AGENT: Final = 40
_BACKLOGS_BEFORE_A_GAP: Final = 5

_log: Final = logging.getLogger("goap")


def listen(
    crowd: Crowd,
    name: str | None = None,
    *,
    markers: Callable[[], Iterable[Marker]] | None = None,
    allow: Iterable[str] = (),
    host: str = HOST,
    port: int = 0,
    token: str | None = None,
) -> "Listener":
    """Let the studio attach to `crowd`, until the listener is closed: use it in a `with`.

    `name` is what the studio lists; by default, the name of the first agent's domain. `markers`
    draws the world, and is called only while a studio is attached. `allow` names the controls
    that the studio may use; `Control` itself stands for all of them.

    Only this machine can connect, unless `host` says otherwise. From another one, the studio
    attaches to `TOKEN@HOST:PORT`; the port and the token are new each time unless they are given.
    """
    name = name or next((agent.domain.name for agent in crowd.agents.values()), "game")
    return Listener(crowd, name, markers, allow, lambda: Acceptor(host, port, token))


class Listener:
    """The server in a game that lets the studio watch and control a crowd. `listen` creates it.

    It does all its work at the start of `crowd.tick`, on the game's thread, and never waits.
    """

    def __init__(
        self,
        crowd: Crowd,
        name: str,
        markers: Callable[[], Iterable[Marker]] | None,
        allow: Iterable[str],
        open_acceptor: Callable[[], "Acceptor"],
    ) -> None:
        self._crowd = crowd
        self._paused = False
        self._new_events = LazyEventBuffer()
        self._sessions: list[ClientSession] = []
        self._handler = RequestHandler(crowd, allow, self._sessions)
        self._backlog = Backlog(crowd)
        self._sampler = CrowdSampler(crowd, markers)
        with ExitStack() as stack:
            self._acceptor = acceptor = open_acceptor()
            stack.callback(acceptor.close)
            process = os.getpid(), os.getppid()
            self.listing = Endpoint(
                name, acceptor.port, acceptor.token, *process, acceptor.host, time.time()
            )
            stack.enter_context(publish_endpoint(self.listing))
            stack.callback(crowd.subscribe(self._new_events))
            stack.callback(crowd.add_tick_gate(self._before_tick))
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def paused(self) -> bool:
        """True if the latest `crowd.tick` was skipped, so the game should not move its world."""
        return self._paused

    @property
    def speed(self) -> float:
        """How fast the studio wants time to pass. The game multiplies its `dt` by this."""
        return self._handler.speed

    def command(self, name: str, run: Callable[[], object]) -> None:
        """Give the studio a button that calls `run`."""
        self._handler.commands[name] = lambda _: run()

    def agent_command(self, name: str, run: Callable[[Any], object]) -> None:
        """Give the studio a button that calls `run` with the selected agent's game object.

        With no agent selected, it is called for each of them.
        """
        handler = self._handler
        handler.commands[name] = lambda selected: for_each(
            handler.agents(selected), name, lambda agent: run(agent.owner)
        )

    def close(self) -> None:
        self._resources.close()
        self._paused = False
        self._forward_events()
        while self._sessions:
            self._sessions.pop().channel.close()

    def _before_tick(self) -> bool:
        """Serve the clients, and return True if the tick may run."""
        self._forward_events()
        self._backlog.trim()
        self._admit()
        if self._sessions:
            self._serve(self._handle_requests)
            sample = self._sample()
            max_waiting = _BACKLOGS_BEFORE_A_GAP * self._backlog.capacity
            self._serve(lambda s: s.send(self._handler.controls(s), sample, max_waiting))
        self._paused = not self._handler.allow_tick()
        return not self._paused

    def _forward_events(self) -> None:
        events = list(self._new_events) if self._sessions else []
        self._backlog.take(self._new_events)

        def forward(session: ClientSession) -> None:
            session.channel.outbox.extend(events)
            self._handler.check_breakpoints(events, session)

        self._serve(forward)

    def _admit(self) -> None:
        for channel in self._acceptor.admit():
            silent = next((session for session in self._sessions if session.silent), None)
            if len(self._sessions) >= MAX_CLIENTS and silent is not None:
                self._drop(silent, "this client was silent, and another has taken its place")
            if len(self._sessions) >= MAX_CLIENTS:
                _refuse(channel, f"{MAX_CLIENTS} clients are attached already")
                continue
            welcome = Welcome(VERSION, self.listing.name)
            channel.greet(welcome, self._backlog.events())
            self._sessions.append(ClientSession(channel, self._crowd))

    def _serve(self, serve: Callable[[ClientSession], None]) -> None:
        """Call `serve` for each client. An error disconnects that client, and affects no other."""
        for session in list(self._sessions):
            try:
                serve(session)
            except Exception as error:
                if not isinstance(error, LinkError):
                    _log.exception("the link dropped a client")
                self._drop(session, str(error))

    def _drop(self, session: ClientSession, why: str) -> None:
        if session in self._sessions:
            self._sessions.remove(session)
            session.channel.drop_waiting()
            _refuse(session.channel, why)

    def _handle_requests(self, session: ClientSession) -> None:
        for request in session.requests():
            try:
                self._handler.handle(request, session)
            except GoapError as error:
                session.channel.outbox.append(Refused(str(error)))
            self._forward_events()

    def _sample(self) -> Sample | None:
        sampler, ready = self._sampler, [each for each in self._sessions if each.takes_samples]
        if not ready:
            return None
        sampler.interval = SAMPLE_INTERVAL * self.speed
        sampler.count_tick()
        is_stale = self._handler.paused and not sampler.is_up_to_date
        wanted = sampler.due or is_stale or any(session.wants_sample for session in ready)
        return sampler.take() if wanted else None


class Acceptor:
    """Accepts TCP connections, and admits a client only if its first message has the token."""

    def __init__(self, host: str, port: int, token: str | None) -> None:
        if token is not None and len(token) < _MIN_TOKEN_LENGTH:
            raise LinkError(f"a token must have at least {_MIN_TOKEN_LENGTH} characters")
        host = host or HOST  # To a socket, no host would mean every interface.
        if not 0 <= port < 2**16:
            raise LinkError(f"cannot listen on port {port}: a port is from 0 to 65535")
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self._server = socket.create_server((host, port), family=family)
        except OSError as error:
            raise LinkError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
        self._server.setblocking(False)
        bound, number = self._server.getsockname()[:2]
        self.host: str = _LOOPBACK_FOR.get(bound, bound)
        """The address that a client on this machine connects to."""
        self.port: int = number
        self.token = token or secrets.token_hex(16)
        self._pending: deque[Channel] = deque()

    def admit(self) -> Iterator[Channel]:
        """Yield the connections that have given the right token since the last call."""
        self._accept()
        for channel in list(self._pending):
            try:
                if (first := next(channel.receive(), None)) is None:
                    continue
                self._check(first)
            except LinkError as error:
                self._pending.remove(channel)
                _refuse(channel, str(error))
            else:
                self._pending.remove(channel)
                yield channel

    def close(self) -> None:
        self._server.close()
        while self._pending:
            self._pending.pop().close()

    def _accept(self) -> None:
        with suppress(OSError):  # Most often, nobody is there.
            connection, _ = self._server.accept()
            self._pending.append(Channel(connection, game=True))
        if len(self._pending) > MAX_UNAUTHENTICATED:
            self._pending.popleft().close()

    def _check(self, first: Message) -> None:
        if not isinstance(first, Hello):
            raise LinkError("the first message must be hello, with the token")
        if not hmac.compare_digest(first.token.encode(), self.token.encode(errors="replace")):
            raise LinkError("the token is wrong")
        if first.version != VERSION:
            raise LinkError(f"the game speaks protocol version {VERSION}, not {first.version}")


class Backlog:
    """The recent events, kept for a studio that attaches late.

    There are two buffers, and each starts with a snapshot of every agent. When the newer is full,
    the older is dropped. So the game never has to compute an earlier state, and no event is built
    unless a client attaches.
    """

    def __init__(self, crowd: Crowd) -> None:
        self._crowd = crowd
        self._older = LazyEventBuffer()
        self._newer = LazyEventBuffer()

    @property
    def capacity(self) -> int:
        """The number of events in each buffer."""
        return max(_MIN_EVENTS, _EVENTS_PER_AGENT * len(self._crowd.agents))

    def take(self, events: LazyEventBuffer) -> None:
        events.move_to(self._newer)

    def trim(self) -> None:
        """Drop the older buffer if the newer is full. Call this only between ticks."""
        if self._newer.count > self.capacity:
            self._older, self._newer = self._newer, LazyEventBuffer()
            for snapshot in self._crowd.snapshots():
                self._newer(snapshot)

    def events(self) -> Iterator[Event]:
        return chain(iter(self._older), iter(self._newer))


def _refuse(channel: Channel, why: str) -> None:
    channel.outbox.append(Refused(why))
    channel.close()
