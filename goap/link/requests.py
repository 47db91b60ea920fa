"""Carries out clients' requests, as far as the game allows."""

import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, Final

from goap.agent.agent import Agent
from goap.agent.callbacks import call
from goap.agent.crowd import Crowd
from goap.agent.events import Event
from goap.errors import CallbackError, GoapError, look_up
from goap.expr.callables import describe_exception
from goap.formats.document import from_document
from goap.history.samples import Sample
from goap.link import messages
from goap.link.breakpoints import BreakpointMonitor
from goap.link.channel import Channel
from goap.link.messages import BreakpointHit, Control, Controls, Gap, Message
from goap.model.ids import text_of

# MERGED: The game's side of one attached client: what it has been told, and its hold on the game.

SECONDS_OF_SILENCE: Final = 10.0
"""After this long without a word, a client is taken to have hung or vanished."""
_REQUESTS_A_TICK: Final = 16


class ClientSession:
    """A pause, a speed and breakpoints belong to the client that set them, and go with it."""

    def __init__(self, channel: Channel, crowd: Crowd) -> None:
        self.channel = channel
        self.pausing = False
        self.hit: BreakpointHit | None = None
        self.speed: float | None = None
        self.breakpoints = BreakpointMonitor((), crowd)
        self.wants_sample = True
        """It has none that shows the world as it is, though no time may pass."""
        self._crowd = crowd
        self._controls: Controls | None = None
        self._behind = False

    @property
    def silent(self) -> bool:
        return self.channel.silence > SECONDS_OF_SILENCE

    def requests(self) -> Iterator[Message]:
        """Those for this tick. If there has been none for long, its hold on the game ends."""
        yield from islice(self.channel.receive(), _REQUESTS_A_TICK)
        if (self.pausing or self.speed or self.breakpoints.wanted) and self.silent:
            self.pausing, self.hit, self.speed = False, None, None
            self.breakpoints = BreakpointMonitor((), self._crowd)

    @property
    def takes_samples(self) -> bool:
        return not self._behind

    def send(self, controls: Controls, sample: Sample | None, most_waiting: int) -> None:
        """Send what is new. A client that is behind gets no samples; one far behind, a gap."""
        outbox, crowd = self.channel.outbox, self._crowd
        if len(outbox) > most_waiting:
            self.channel.drop_waiting()
            outbox.extend((Gap(crowd.time, tuple(map(text_of, crowd.agents))), *crowd.snapshots()))
            self._controls, self.wants_sample = None, True
        if controls != self._controls:
            outbox.append(controls)
            self._controls = controls
        if sample is not None and self.takes_samples:
            outbox.append(sample)
            self.wants_sample = False
        self.channel.send()
        self._behind = bool(outbox)


SLOWEST: Final = 0.01
FASTEST: Final = 100.0

_WRITER: Final = "studio"
_NEEDS: Final[dict[type, Control]] = {
    messages.Pause: Control.PAUSE,
    messages.StepTick: Control.PAUSE,
    messages.SetBreakpoints: Control.PAUSE,
    messages.SetSpeed: Control.SPEED,
    messages.SetFact: Control.SET_FACT,
    messages.RequestReplan: Control.REPLAN,
    messages.PushDomain: Control.PUSH_DOMAIN,
}

_log: Final = logging.getLogger("goap")


class RequestHandler:
    def __init__(self, crowd: Crowd, allow: Iterable[str], sessions: list[ClientSession]) -> None:
        known = {control.value: control for control in Control}
        given = {
            look_up("control", c, known) for c in ([allow] if isinstance(allow, str) else allow)
        }
        self.commands: dict[str, Callable[[str | None], object]] = {}
        self._allowed = tuple(name for name, control in known.items() if control in given)
        self._crowd = crowd
        self._sessions = sessions
        self._steps = 0

    @property
    def paused(self) -> bool:
        return any(session.pausing for session in self._sessions)

    @property
    def speed(self) -> float:
        return next((session.speed for session in self._sessions if session.speed), 1.0)

    def controls(self, session: ClientSession) -> Controls:
        hit = next((each.hit for each in self._sessions if each.hit), None)
        wanted = session.breakpoints.wanted
        return Controls(tuple(self.commands), self._allowed, self.paused, self.speed, wanted, hit)

    def lets_tick(self) -> bool:
        """Whether the next tick may go ahead, which uses up a step."""
        paused, steps = self.paused, self._steps
        self._steps = max(steps - 1, 0) if paused else 0
        return steps > 0 or not paused

    def watch(self, happened: list[Event], session: ClientSession) -> None:
        if (hit := session.breakpoints.first_hit(happened)) is not None:
            self._hold(session)
            session.hit, self._steps = hit, 0

    def agents(self, selected: str | None) -> list[Agent[Any]]:
        """The one that is named, or else all."""
        agents = self._crowd.agents
        if selected is None:
            return list(agents.values())
        return [look_up("agent", selected, {text_of(name): each for name, each in agents.items()})]

    def obey(self, request: messages.Message, session: ClientSession) -> None:
        """Raises `GoapError` to refuse, also where the game's own code raises."""
        control = _NEEDS.get(type(request))
        if control is not None and control not in self._allowed:
            raise GoapError(f"this game does not allow the control '{control}'")
        try:
            self._carry_out(request, session)
        except GoapError:
            raise
        except Exception as error:
            what = request.name if isinstance(request, messages.RunCommand) else control
            _log.exception("the studio's request '%s' raised", what)
            raise GoapError(f"{what}: {describe_exception(error)}") from error

    def _carry_out(self, request: messages.Message, session: ClientSession) -> None:
        match request:
            case messages.Pause(paused=True):
                session.pausing = True
            case messages.Pause():
                for each in self._sessions:
                    each.pausing, each.hit = False, None
            case messages.StepTick():
                self._hold(session)
                self._steps += 1
            case messages.SetSpeed(speed):
                self._set_speed(speed, session)
            case messages.SetBreakpoints(wanted):
                session.breakpoints = BreakpointMonitor(wanted, self._crowd)
            case messages.SetFact():
                self._set_fact(request)
            case messages.RequestReplan(selected):
                for agent in self.agents(selected):
                    agent.replan()
            case messages.PushDomain(document, replaces):
                self._crowd.reload(from_document(document), replaces=replaces)
            case messages.RunCommand(name, selected):
                run = look_up("command", name, self.commands)
                with self._crowd.writing(f"{_WRITER}: {name}"):
                    run(selected)
                for each in self._sessions:
                    each.wants_sample = True

    def _hold(self, session: ClientSession) -> None:
        session.pausing = True
        for each in self._sessions:
            each.hit = None

    def _set_speed(self, speed: float, session: ClientSession) -> None:
        if not SLOWEST <= speed <= FASTEST:
            raise GoapError(f"a speed is from {SLOWEST:g} to {FASTEST:g}, not {speed:g}")
        for each in self._sessions:
            each.speed = speed if each is session else None

    def _set_fact(self, request: messages.SetFact) -> None:
        agents = self.agents(request.agent)
        having = [agent for agent in agents if request.fact in agent.facts.state] or agents
        for agent in having:
            agent.facts.state.schema.fact(request.fact).accept(request.value)

        def assign(agent: Agent[Any]) -> None:
            agent.facts[request.fact] = request.value

        with self._crowd.writing(_WRITER):
            for_each(having, Control.SET_FACT, assign)


def for_each(agents: list[Agent[Any]], what: str, run: Callable[[Agent[Any]], object]) -> None:
    """Call `run` for every agent, even if it fails for some. Then raise the first failure."""
    first: CallbackError | None = None
    for agent in agents:
        try:
            call(what, run, agent)
        except CallbackError as error:
            _log.error("%s: %s", agent.name, error, exc_info=error.__cause__)
            first = first or CallbackError(f"{agent.name}: {error}")
    if first is not None:
        raise first
