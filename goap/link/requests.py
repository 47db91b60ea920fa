"""The game's side of attached clients: what each was sent, and how their requests are handled."""

import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, Final

from goap.agent.agent import Agent
from goap.agent.callbacks import call, reraise_exit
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

SECONDS_OF_SILENCE: Final = 10.0
"""A client that sends nothing for this long is assumed to be hung or gone."""
MIN_SPEED: Final = 0.01
MAX_SPEED: Final = 100.0
_REQUESTS_PER_TICK: Final = 16
_WRITER: Final = "studio"
_REQUIRED_CONTROLS: Final[dict[type, Control]] = {
    messages.Pause: Control.PAUSE,
    messages.StepTick: Control.PAUSE,
    messages.SetBreakpoints: Control.PAUSE,
    messages.SetSpeed: Control.SPEED,
    messages.SetFact: Control.SET_FACT,
    messages.RequestReplan: Control.REPLAN,
    messages.PushDomain: Control.PUSH_DOMAIN,
}

_log: Final = logging.getLogger("goap")


class ClientSession:
    """The game's record of one client. Its pause, speed and breakpoints end when it leaves."""

    def __init__(self, channel: Channel, crowd: Crowd) -> None:
        self.channel = channel
        self.pausing = False
        self.hit: BreakpointHit | None = None
        self.speed: float | None = None
        self.monitor = BreakpointMonitor((), crowd)
        self.wants_sample = True
        """True if the client needs a new sample even though no game time may have passed."""
        self._crowd = crowd
        self._controls: Controls | None = None
        self._behind = False

    @property
    def silent(self) -> bool:
        return self.channel.silence > SECONDS_OF_SILENCE

    def requests(self) -> Iterator[Message]:
        """Yield the requests for this tick. A silent client loses its control of the game."""
        yield from islice(self.channel.receive(), _REQUESTS_PER_TICK)
        if (self.pausing or self.speed or self.monitor.breakpoints) and self.silent:
            self.pausing, self.hit, self.speed = False, None, None
            self.monitor = BreakpointMonitor((), self._crowd)

    @property
    def takes_samples(self) -> bool:
        return not self._behind

    def send(self, controls: Controls, sample: Sample | None, max_waiting: int) -> None:
        """Send waiting messages, changed `controls` and, unless the client is behind, `sample`.

        If over `max_waiting` messages wait, they are replaced by a `Gap` and new snapshots.
        """
        outbox, crowd = self.channel.outbox, self._crowd
        if len(outbox) > max_waiting:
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


class RequestHandler:
    """Carries out the requests of clients, as far as the game allows them."""

    def __init__(self, crowd: Crowd, allow: Iterable[str], sessions: list[ClientSession]) -> None:
        known = {control.value: control for control in Control}
        names = [allow] if isinstance(allow, str) else allow
        given = {look_up("control", name, known) for name in names}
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
        breakpoints = session.monitor.breakpoints
        return Controls(
            tuple(self.commands), self._allowed, self.paused, self.speed, breakpoints, hit
        )

    def allow_tick(self) -> bool:
        """Return True if the next tick may run. While paused, that uses up one requested step."""
        paused, steps = self.paused, self._steps
        self._steps = max(steps - 1, 0) if paused else 0
        return steps > 0 or not paused

    def check_breakpoints(self, events: list[Event], session: ClientSession) -> None:
        if (hit := session.monitor.first_hit(events)) is not None:
            self._pause(session)
            session.hit, self._steps = hit, 0

    def agents(self, selected: str | None) -> list[Agent[Any]]:
        """Return the agent named `selected`, or all agents if that is None."""
        agents = self._crowd.agents
        if selected is None:
            return list(agents.values())
        return [look_up("agent", selected, {text_of(name): each for name, each in agents.items()})]

    def handle(self, request: messages.Message, session: ClientSession) -> None:
        """Carry out a request. Raises `GoapError` if it is refused, or the game's code raises."""
        control = _REQUIRED_CONTROLS.get(type(request))
        if control is not None and control not in self._allowed:
            raise GoapError(f"this game does not allow the control '{control}'")
        try:
            self._execute(request, session)
        except GoapError:
            raise
        except BaseException as error:
            reraise_exit(error)
            what = request.name if isinstance(request, messages.RunCommand) else control
            _log.exception("the studio's request '%s' raised", what)
            raise GoapError(f"{what}: {describe_exception(error)}") from error

    def _execute(self, request: messages.Message, session: ClientSession) -> None:
        match request:
            case messages.Pause(paused=True):
                session.pausing = True
            case messages.Pause():
                for each in self._sessions:
                    each.pausing, each.hit = False, None
            case messages.StepTick():
                self._pause(session)
                self._steps += 1
            case messages.SetSpeed(speed):
                self._set_speed(speed, session)
            case messages.SetBreakpoints(breakpoints):
                session.monitor = BreakpointMonitor(breakpoints, self._crowd)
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

    def _pause(self, session: ClientSession) -> None:
        session.pausing = True
        for each in self._sessions:
            each.hit = None

    def _set_speed(self, speed: float, session: ClientSession) -> None:
        if not MIN_SPEED <= speed <= MAX_SPEED:
            raise GoapError(f"a speed is from {MIN_SPEED:g} to {MAX_SPEED:g}, not {speed:g}")
        for each in self._sessions:
            each.speed = speed if each is session else None

    def _set_fact(self, request: messages.SetFact) -> None:
        agents = self.agents(request.agent)
        with_fact = [agent for agent in agents if request.fact in agent.facts.state] or agents
        for agent in with_fact:
            agent.facts.state.schema.fact(request.fact).accept(request.value)

        def assign(agent: Agent[Any]) -> None:
            agent.facts[request.fact] = request.value

        with self._crowd.writing(_WRITER):
            for_each(with_fact, Control.SET_FACT, assign)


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
