"""The game's end of the link."""

import logging
import os
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any, Final, Self

from goap.agent.crowd import Crowd
from goap.agent.journal import Journal
from goap.history.sampler import INTERVAL, Sampler
from goap.history.samples import Marker, Sample
from goap.link import messages
from goap.link.backlog import Backlog
from goap.link.console import Console, for_each
from goap.link.discovery import HOST, Listing, published
from goap.link.doorway import Doorway, turn_away
from goap.link.protocol import LinkError
from goap.link.session import Session
from goap.model.errors import GoapError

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
    return Listener(crowd, name, markers, allow, lambda: Doorway(host, port, token))


class Listener:
    """Does all of its work at the start of `crowd.tick`, on the game's thread, without waiting."""

    def __init__(
        self,
        crowd: Crowd,
        name: str,
        markers: Callable[[], Iterable[Marker]] | None,
        allow: Iterable[str],
        open_doorway: Callable[[], Doorway],
    ) -> None:
        self._crowd = crowd
        self._paused = False
        self._fresh = Journal()
        self._sessions: list[Session] = []
        self._console = Console(crowd, allow, self._sessions)
        self._backlog = Backlog(crowd)
        self._sampler = Sampler(crowd, markers)
        with ExitStack() as stack:
            self._doorway = door = open_doorway()
            stack.callback(door.close)
            process = os.getpid(), os.getppid()
            self.listing = Listing(name, door.port, door.token, *process, door.host, time.time())
            stack.enter_context(published(self.listing))
            stack.callback(crowd.subscribe(self._fresh))
            stack.callback(crowd.gate(self._pump))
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

        def tell(session: Session) -> None:
            session.channel.outbox.extend(happened)
            self._console.watch(happened, session)

        self._each_session(tell)

    def _admit(self) -> None:
        for channel in self._doorway.admit():
            silent = next((session for session in self._sessions if session.silent), None)
            if len(self._sessions) >= MAX_CLIENTS and silent is not None:
                self._drop(silent, "this client was silent, and another has taken its place")
            if len(self._sessions) >= MAX_CLIENTS:
                turn_away(channel, f"{MAX_CLIENTS} clients are attached already")
                continue
            welcome = messages.Welcome(messages.VERSION, self.listing.name)
            channel.greet(welcome, self._backlog.events())
            self._sessions.append(Session(channel, self._crowd))

    def _each_session(self, serve: Callable[[Session], None]) -> None:
        """Whatever goes wrong with a client costs that client its connection, and nothing more."""
        for session in list(self._sessions):
            try:
                serve(session)
            except Exception as error:
                if not isinstance(error, LinkError):
                    _log.exception("the link dropped a client")
                self._drop(session, str(error))

    def _drop(self, session: Session, why: str) -> None:
        if session in self._sessions:
            self._sessions.remove(session)
            session.channel.drop_waiting()
            turn_away(session.channel, why)

    def _obey(self, session: Session) -> None:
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
        sampler.interval = INTERVAL * self.speed
        sampler.tally()
        held = self._console.paused and not sampler.current
        wanted = sampler.due or held or any(session.wants_sample for session in ready)
        return sampler.take() if wanted else None
