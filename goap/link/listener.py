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
from goap.link import messages
from goap.link.channel import Channel
from goap.link.discovery import HOST, Endpoint, publish_endpoint
from goap.link.messages import VERSION, Hello, Message, Refused
from goap.link.protocol import LinkError
from goap.link.requests import ClientSession, RequestHandler, for_each

# MERGED: The recent past, kept for a studio that attaches late.

_LEAST_EVENTS: Final = 4_000
_EVENTS_PER_AGENT: Final = 40


class Backlog:
    """Two runs of events, each starting with a snapshot of every agent.

    When the newer is full the older is dropped whole. What is left always starts with snapshots,
    so the game never has to work out an earlier state, and no event is built unless a client comes.
    """

    def __init__(self, crowd: Crowd) -> None:
        self._crowd = crowd
        self._older = LazyEventBuffer()
        self._newer = LazyEventBuffer()

    @property
    def capacity(self) -> int:
        """Of each run."""
        return max(_LEAST_EVENTS, _EVENTS_PER_AGENT * len(self._crowd.agents))

    def take(self, fresh: LazyEventBuffer) -> None:
        fresh.move_to(self._newer)

    def trim(self) -> None:
        """Call this between ticks, when snapshots agree with the events so far."""
        if self._newer.count > self.capacity:
            self._older, self._newer = self._newer, LazyEventBuffer()
            for snapshot in self._crowd.snapshots():
                self._newer(snapshot)

    def events(self) -> Iterator[Event]:
        return chain(iter(self._older), iter(self._newer))


# MERGED: Accepts connections, and lets in those whose first message has the token.

MAX_UNAUTHENTICATED: Final = 8
"""Connections that have not yet said hello. The oldest makes way, so none can bar the door."""
_SHORTEST_TOKEN: Final = 16
_LOOPBACK_WITHIN: Final = {"0.0.0.0": HOST, "::": "::1"}


class Acceptor:
    def __init__(self, host: str, port: int, token: str | None) -> None:
        if token is not None and len(token) < _SHORTEST_TOKEN:
            raise LinkError(f"a token must have at least {_SHORTEST_TOKEN} characters")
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
        self.host: str = _LOOPBACK_WITHIN.get(bound, bound)
        """Where a client on this machine finds it."""
        self.port: int = number
        self.token = token or secrets.token_hex(16)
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
                refuse_connection(channel, str(error))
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
        if len(self._strangers) > MAX_UNAUTHENTICATED:
            self._strangers.popleft().close()

    def _check(self, first: Message) -> None:
        if not isinstance(first, Hello):
            raise LinkError("the first message must be hello, with the token")
        if not hmac.compare_digest(first.token.encode(), self.token.encode(errors="replace")):
            raise LinkError("the token is wrong")
        if first.version != VERSION:
            raise LinkError(f"the game speaks protocol version {VERSION}, not {first.version}")


def refuse_connection(channel: Channel, why: str) -> None:
    channel.outbox.append(Refused(why))
    channel.close()


MAX_CLIENTS: Final = 4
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
    """Does all of its work at the start of `crowd.tick`, on the game's thread, without waiting."""

    def __init__(
        self,
        crowd: Crowd,
        name: str,
        markers: Callable[[], Iterable[Marker]] | None,
        allow: Iterable[str],
        open_doorway: Callable[[], Acceptor],
    ) -> None:
        self._crowd = crowd
        self._paused = False
        self._fresh = LazyEventBuffer()
        self._sessions: list[ClientSession] = []
        self._console = RequestHandler(crowd, allow, self._sessions)
        self._backlog = Backlog(crowd)
        self._sampler = CrowdSampler(crowd, markers)
        with ExitStack() as stack:
            self._doorway = door = open_doorway()
            stack.callback(door.close)
            process = os.getpid(), os.getppid()
            self.listing = Endpoint(name, door.port, door.token, *process, door.host, time.time())
            stack.enter_context(publish_endpoint(self.listing))
            stack.callback(crowd.subscribe(self._fresh))
            stack.callback(crowd.add_tick_gate(self._pump))
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def paused(self) -> bool:
        """The latest `crowd.tick` was held, so the game should not move its world either."""
        return self._paused

    @property
    def speed(self) -> float:
        """How fast the studio wants time to pass. The game multiplies its `dt` by this."""
        return self._console.speed

    def command(self, name: str, run: Callable[[], object]) -> None:
        """Give the studio a button that calls `run`."""
        self._console.commands[name] = lambda _: run()

    def agent_command(self, name: str, run: Callable[[Any], object]) -> None:
        """Give the studio a button that calls `run` with the selected agent's game object.

        With no agent selected, it is called for each of them.
        """

        console = self._console
        console.commands[name] = lambda selected: for_each(
            console.agents(selected), name, lambda agent: run(agent.owner)
        )

    def close(self) -> None:
        self._resources.close()
        self._paused = False
        self._forward()
        while self._sessions:
            self._sessions.pop().channel.close()

    def _pump(self) -> bool:
        """Serve the clients, and say whether the tick may go ahead."""
        self._forward()
        self._backlog.trim()
        self._admit()
        if self._sessions:
            self._each_session(self._obey)
            sample = self._sample()
            most_waiting = _BACKLOGS_BEFORE_A_GAP * self._backlog.capacity
            self._each_session(lambda s: s.send(self._console.controls(s), sample, most_waiting))
        self._paused = not self._console.lets_tick()
        return not self._paused

    def _forward(self) -> None:
        happened = list(self._fresh) if self._sessions else []
        self._backlog.take(self._fresh)

        def tell(session: ClientSession) -> None:
            session.channel.outbox.extend(happened)
            self._console.watch(happened, session)

        self._each_session(tell)

    def _admit(self) -> None:
        for channel in self._doorway.admit():
            silent = next((session for session in self._sessions if session.silent), None)
            if len(self._sessions) >= MAX_CLIENTS and silent is not None:
                self._drop(silent, "this client was silent, and another has taken its place")
            if len(self._sessions) >= MAX_CLIENTS:
                refuse_connection(channel, f"{MAX_CLIENTS} clients are attached already")
                continue
            welcome = messages.Welcome(messages.VERSION, self.listing.name)
            channel.greet(welcome, self._backlog.events())
            self._sessions.append(ClientSession(channel, self._crowd))

    def _each_session(self, serve: Callable[[ClientSession], None]) -> None:
        """Whatever goes wrong with a client costs that client its connection, and nothing more."""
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
            refuse_connection(session.channel, why)

    def _obey(self, session: ClientSession) -> None:
        for request in session.requests():
            try:
                self._console.obey(request, session)
            except GoapError as error:
                session.channel.outbox.append(messages.Refused(str(error)))
            self._forward()

    def _sample(self) -> Sample | None:
        sampler, ready = self._sampler, [each for each in self._sessions if each.takes_samples]
        if not ready:
            return None
        sampler.interval = SAMPLE_INTERVAL * self.speed
        sampler.count_tick()
        held = self._console.paused and not sampler.is_up_to_date
        wanted = sampler.due or held or any(session.wants_sample for session in ready)
        return sampler.take() if wanted else None
