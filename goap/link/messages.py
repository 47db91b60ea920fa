"""What the two sides say to each other, besides events and samples. See docs/protocol.md."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Final, TypeAlias

from goap.agent.events import Event
from goap.expr.values import Value
from goap.history.samples import Sample

VERSION: Final = 1


class Control(StrEnum):
    """What a game may allow the studio to do to it."""

    PAUSE = "pause"
    """With it come stepping and breakpoints."""
    SPEED = "speed"
    SET_FACT = "set_fact"
    REPLAN = "replan"
    PUSH_DOMAIN = "push_domain"


class Trigger(StrEnum):
    """What a breakpoint waits for."""

    PLAN_FAILED = "plan_failed"
    """No plan is found, or one is abandoned because it cannot succeed."""
    PLAN_DROPPED = "plan_dropped"
    """A plan is abandoned, for whatever reason."""
    GOAL_CHANGED = "goal_changed"
    ACTION = "action"
    """It starts."""
    GOAL = "goal"
    """A plan for it starts."""
    CONDITION = "condition"
    """An expression over the facts becomes true."""


@dataclass(frozen=True, slots=True)
class GameBreakpoint:
    on: Trigger
    subject: str = ""
    """The expression, the action, or the plan's goal. Empty for any action or goal."""
    agent: str | None = None
    """None for every agent."""

    def __str__(self) -> str:
        goal = f" for {self.subject}" if self.subject else ""
        what = {
            Trigger.PLAN_FAILED: f"a plan{goal} fails",
            Trigger.PLAN_DROPPED: f"a plan{f' for {self.subject}' * bool(self.subject)} is dropped",
            Trigger.GOAL_CHANGED: f"the goal changes{f' to {self.subject}' * bool(self.subject)}",
            Trigger.ACTION: f"{self.subject or 'an action'} starts",
            Trigger.GOAL: f"a plan{goal} starts",
            Trigger.CONDITION: f"{self.subject} becomes true",
        }[self.on]
        return what if self.agent is None else f"{what}, for {self.agent}"


@dataclass(frozen=True, slots=True)
class BreakpointHit:
    """Why the game is paused."""

    breakpoint: GameBreakpoint
    agent: str
    t: float
    detail: str = ""
    """The event, in words."""


@dataclass(frozen=True, slots=True)
class Hello:
    """A client's first message."""

    version: int
    token: str


@dataclass(frozen=True, slots=True)
class Ping:
    """Either side says this about once a second, to show that it is still there."""


@dataclass(frozen=True, slots=True)
class Pause:
    paused: bool


@dataclass(frozen=True, slots=True)
class StepTick:
    """Pause, and let one tick through."""


@dataclass(frozen=True, slots=True)
class SetSpeed:
    speed: float


@dataclass(frozen=True, slots=True)
class SetFact:
    fact: str
    value: Value = None
    agent: str | None = None
    """None for every agent that has the fact."""


@dataclass(frozen=True, slots=True)
class RequestReplan:
    agent: str | None = None


@dataclass(frozen=True, slots=True)
class PushDomain:
    domain: dict[str, Any]
    """Its document. The game reads it apart from the message, so that it can refuse it."""
    replaces: str | None = None
    """The name of the game's domain, if the edit changed it."""


@dataclass(frozen=True, slots=True)
class SetBreakpoints:
    """In place of this client's earlier ones."""

    breakpoints: tuple[GameBreakpoint, ...]


@dataclass(frozen=True, slots=True)
class RunCommand:
    name: str
    agent: str | None = None


@dataclass(frozen=True, slots=True)
class Welcome:
    version: int
    name: str


@dataclass(frozen=True, slots=True)
class Controls:
    """What the game lets a client do, and how things stand. Sent whenever it changes."""

    commands: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()
    """Values of `Control`; a later version may have more."""
    paused: bool = False
    speed: float = 1.0
    breakpoints: tuple[GameBreakpoint, ...] = ()
    """This client's."""
    hit: BreakpointHit | None = None

    @property
    def can_pause(self) -> bool:
        return Control.PAUSE in self.allowed


@dataclass(frozen=True, slots=True)
class Gap:
    """The client fell behind, and events up to `t` were dropped. Snapshots follow."""

    t: float
    agents: tuple[str, ...]
    """Those that exist now."""


@dataclass(frozen=True, slots=True)
class Refused:
    """A request was not carried out. In place of `Welcome`, it ends the connection."""

    message: str


Request: TypeAlias = (
    Hello
    | Ping
    | Pause
    | StepTick
    | SetSpeed
    | SetFact
    | RequestReplan
    | PushDomain
    | SetBreakpoints
    | RunCommand
)
GameMessage: TypeAlias = Welcome | Ping | Controls | Gap | Refused | Sample | Event
Message: TypeAlias = Request | GameMessage

REQUESTS: Final[dict[str, type[Message]]] = {
    "hello": Hello,
    "ping": Ping,
    "pause": Pause,
    "step": StepTick,
    "speed": SetSpeed,
    "set_fact": SetFact,
    "replan": RequestReplan,
    "push_domain": PushDomain,
    "breakpoints": SetBreakpoints,
    "command": RunCommand,
}
GAME_MESSAGES: Final[dict[str, type[Message]]] = {
    "welcome": Welcome,
    "ping": Ping,
    "controls": Controls,
    "gap": Gap,
    "refused": Refused,
    "sample": Sample,
}
