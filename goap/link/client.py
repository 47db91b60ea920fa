"""The studio's end of the link."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from time import monotonic, perf_counter
from typing import Final, Self

from goap.agent.events import AgentRemoved, AgentSnapshot, Event, Noted
from goap.errors import DomainError, GoapError
from goap.export.file import export_text
from goap.expr.values import Value
from goap.formats.document import to_document
from goap.history.codec import to_json_line
from goap.history.history import History
from goap.history.samples import Sample
from goap.link import messages
from goap.link.breakpoints import with_compiled_condition
from goap.link.channel import Channel
from goap.link.discovery import Endpoint
from goap.link.protocol import MAX_REQUEST_BYTES, LinkError, bad_domain_snapshot
from goap.model.domain import Domain

SECONDS_TO_CONNECT: Final = 5.0
SECONDS_OF_SILENCE: Final = 3.0
_ENVELOPE_BYTES: Final = 64


class Client:
    """A connection to one game. Call `poll` from a timer, also while paused, and read `history`.

    No method waits for the game. Nothing that the game does or sends raises an exception: the
    client closes, `error` says why, and the history is kept. A request whose `agent` is None acts
    on all agents.
    """

    def __init__(self, endpoint: Endpoint, history: History | None = None) -> None:
        self.endpoint = endpoint
        self.history = History() if history is None else history
        self.name = endpoint.name
        """The game's name: from the endpoint at first, and from the game once attached."""
        self.attached = False
        """True if the game has accepted the token, and the connection is still open."""
        self.error: str | None = None
        """Why the connection ended, unless `close` ended it."""
        self.controls = messages.Controls()
        self.refusal: str | None = None
        """Why the latest request was not carried out."""
        self.silent = False
        """True if the game has not answered, or not pinged, for a while: it is not ticking."""
        self._game_pings = False
        self._connecting_since: float | None = monotonic()
        self._channel: Channel | None = None
        try:
            self._channel = Channel.connect(endpoint.host, endpoint.port)
        except OSError:
            self._give_up()
        self.send(messages.Hello(messages.VERSION, endpoint.token))
        self._finish_connecting()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def closed(self) -> bool:
        return self._channel is None

    def poll(self, seconds: float = 0.02) -> bool:
        """Send the queued requests, and read what has arrived. Return True if anything changed.

        After `seconds` it reads no further message, and the rest wait for the next call.
        """
        channel = self._channel
        if channel is None or not self._finish_connecting():
            return channel is not self._channel
        changed = False
        try:
            with suppress(LinkError):  # The game's last messages may still be readable.
                channel.send()
            for message in _receive_until(channel, perf_counter() + seconds):
                changed |= self._handle(message)
        except GoapError as error:
            self.close()
            self.error = f"{self.name}: {error}"
            return True
        should_speak = self._game_pings or not self.attached
        was_silent, self.silent = self.silent, should_speak and channel.silence > SECONDS_OF_SILENCE
        return changed or self.silent != was_silent

    def pause(self) -> None:
        self.send(messages.Pause(paused=True))

    def resume(self) -> None:
        self.send(messages.Pause(paused=False))

    def step(self) -> None:
        """Ask the game to pause, and to run one tick."""
        self.send(messages.StepTick())

    def set_speed(self, speed: float) -> None:
        self.send(messages.SetSpeed(speed))

    def set_fact(self, fact: str, value: Value, agent: str | None = None) -> None:
        if isinstance(value, int | float) and not abs(value) < 2**63:
            self.refusal = f"'{fact}' cannot be {value}"
        else:
            self.send(messages.SetFact(fact, value, agent))

    def replan(self, agent: str | None = None) -> None:
        self.send(messages.RequestReplan(agent))

    def push_domain(self, domain: Domain, replaces: str | None = None) -> None:
        """Ask the game to reload `domain`, in place of the one with its name or `replaces`."""
        try:
            self.send(push_request(domain, replaces, self.controls.wants_export))
        except GoapError as error:
            self.refusal = str(error)

    def set_breakpoints(self, breakpoints: Iterable[messages.GameBreakpoint]) -> None:
        """Replace this client's breakpoints. If the game refuses any, the old ones stay."""
        compiled = (
            with_compiled_condition(each, self._domains(each.agent)) for each in breakpoints
        )
        self.send(messages.SetBreakpoints(tuple(compiled)))

    def command(self, name: str, agent: str | None = None) -> None:
        """Ask the game to run one of the commands that it lists in `controls.commands`."""
        self.send(messages.RunCommand(name, agent))

    def send(self, request: messages.Request) -> None:
        """Queue a request for the next `poll`."""
        self.refusal = None
        if self._channel is not None:
            self._channel.outbox.append(request)

    def close(self) -> None:
        if self._channel is not None:
            self._channel.close()
        self._channel = None
        self.attached = self.silent = False
        self.controls = messages.Controls()

    def _domains(self, agent: str | None) -> Iterable[Domain]:
        """Return the latest domain of `agent`, or those of all agents if it is None."""
        tracks = (track for name, track in self.history.tracks.items() if agent in (None, name))
        return {id(each.latest.domain): each.latest.domain for each in tracks}.values()

    def _finish_connecting(self) -> bool:
        if self._channel is not None and self._connecting_since is not None:
            try:
                if self._channel.connected():
                    self._connecting_since = None
                elif monotonic() - self._connecting_since > SECONDS_TO_CONNECT:
                    self._give_up()
            except OSError:
                self._give_up()
        return self._connecting_since is None

    def _give_up(self) -> None:
        self.close()
        self.error = f"{self.name} is not listening at {self.endpoint.address}"

    def _handle(self, message: messages.Message) -> bool:
        """Process one message from the game. Return True if there is anything new to show."""
        match message:
            case Event() if self.attached:
                self._add_event(message)
            case messages.Welcome(version=messages.VERSION):
                self.attached, self.name = True, message.name
            case messages.Refused() if not self.attached:
                raise LinkError(message.message)
            case _ if not self.attached:
                raise LinkError(f"it does not speak version {messages.VERSION} of the protocol")
            case messages.Ping():
                self._game_pings = True
                return False
            case Sample():
                self.history.add_sample(message)
            case messages.Controls():
                self.controls = message
            case messages.Refused():
                self.refusal = message.message
            case messages.Gap():
                self._handle_gap(message)
        return True

    def _add_event(self, event: Event) -> None:
        """Add an event to the history. One that does not fit its agent's domain marks that agent.

        Until its next snapshot, only the notes and the removal of a marked agent are kept.
        """
        track = self.history.tracks.get(event.agent)
        is_marked = track is not None and track.latest.details.error
        if is_marked and not isinstance(event, AgentSnapshot | Noted | AgentRemoved):
            return
        try:
            self.history.add(event)
        except DomainError as error:
            known = event if isinstance(event, AgentSnapshot) else track and track.latest
            if not known or not known.planner:
                raise
            self.history.add(bad_domain_snapshot(event, error, known.planner))

    def _handle_gap(self, gap: messages.Gap) -> None:
        """Record that events were lost, and remove the agents that left the game in that time."""
        self.history.add_gap(gap.t)
        living = {name for name, track in self.history.tracks.items() if not track.removed}
        for name in sorted(living.difference(gap.agents)):
            self.history.add(AgentRemoved(gap.t, name))


def push_request(domain: Domain, replaces: str | None, as_export: bool) -> messages.PushDomain:
    """Return the message that pushes `domain`. It may be slow, and any thread may call it."""
    document, export = ({}, export_text(domain)) if as_export else (to_document(domain), None)
    if len(to_json_line([document, replaces, export])) + _ENVELOPE_BYTES > MAX_REQUEST_BYTES:
        raise LinkError(f"{domain.name} is over the {MAX_REQUEST_BYTES:,} bytes of a push")
    return messages.PushDomain(document, replaces, export)


def _receive_until(channel: Channel, deadline: float) -> Iterator[messages.Message]:
    more = True
    while more:
        more = False
        for message in channel.receive():
            yield message
            if perf_counter() >= deadline:
                return
            more = True
