"""Carries out clients' requests, as far as the game allows."""

import logging
from collections.abc import Callable, Iterable
from typing import Any, Final

from goap.agent.agent import Agent
from goap.agent.callouts import call
from goap.agent.crowd import Crowd
from goap.agent.events import Event
from goap.formats.document import from_document
from goap.link import messages
from goap.link.breakpoints import Breakpoints
from goap.link.messages import Control, Controls
from goap.link.session import Session
from goap.model.callables import describe
from goap.model.domain import named
from goap.model.errors import CallbackError, GoapError
from goap.model.ids import text_of

SLOWEST: Final = 0.01
FASTEST: Final = 100.0

_WRITER: Final = "studio"
_NEEDS: Final[dict[type, Control]] = {
    messages.Pause: Control.PAUSE,
    messages.StepTick: Control.PAUSE,
    messages.SetBreakpoints: Control.PAUSE,
    messages.SetSpeed: Control.SPEED,
    messages.SetFact: Control.SET_FACT,
    messages.Replan: Control.REPLAN,
    messages.PushDomain: Control.PUSH_DOMAIN,
}

_log: Final = logging.getLogger("goap")


class Console:
    def __init__(self, crowd: Crowd, allow: Iterable[str], sessions: list[Session]) -> None:
        known = {control.value: control for control in Control}
        given = {named("control", c, known) for c in ([allow] if isinstance(allow, str) else allow)}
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

    def controls(self, session: Session) -> Controls:
        hit = next((each.hit for each in self._sessions if each.hit), None)
        wanted = session.breakpoints.wanted
        return Controls(tuple(self.commands), self._allowed, self.paused, self.speed, wanted, hit)

    def lets_tick(self) -> bool:
        """Whether the next tick may go ahead, which uses up a step."""
        paused, steps = self.paused, self._steps
        self._steps = max(steps - 1, 0) if paused else 0
        return steps > 0 or not paused

    def watch(self, happened: list[Event], session: Session) -> None:
        if (hit := session.breakpoints.first_hit(happened)) is not None:
            self._hold(session)
            session.hit, self._steps = hit, 0

    def agents(self, selected: str | None) -> list[Agent[Any]]:
        """The one that is named, or else all."""
        agents = self._crowd.agents
        if selected is None:
            return list(agents.values())
        return [named("agent", selected, {text_of(name): each for name, each in agents.items()})]

    def obey(self, request: messages.Message, session: Session) -> None:
        """Raises `GoapError` to refuse, also where the game's own code raises."""
        control = _NEEDS.get(type(request))
        if control is not None and control not in self._allowed:
            raise GoapError(f"this game does not allow the control '{control}'")
        try:
            self._carry_out(request, session)
        except GoapError:
            raise
        except Exception as error:
            what = request.name if isinstance(request, messages.Command) else control
            _log.exception("the studio's request '%s' raised", what)
            raise GoapError(f"{what}: {describe(error)}") from error

    def _carry_out(self, request: messages.Message, session: Session) -> None:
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
                session.breakpoints = Breakpoints(wanted, self._crowd)
            case messages.SetFact():
                self._set_fact(request)
            case messages.Replan(selected):
                for agent in self.agents(selected):
                    agent.replan()
            case messages.PushDomain(document, replaces):
                self._crowd.reload(from_document(document), replaces=replaces)
            case messages.Command(name, selected):
                run = named("command", name, self.commands)
                with self._crowd.writing(f"{_WRITER}: {name}"):
                    run(selected)
                for each in self._sessions:
                    each.wants_sample = True

    def _hold(self, session: Session) -> None:
        session.pausing = True
        for each in self._sessions:
            each.hit = None

    def _set_speed(self, speed: float, session: Session) -> None:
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
