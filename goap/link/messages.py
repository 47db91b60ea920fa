"""The messages of the link, apart from events and samples. See docs/protocol.md."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Final, TypeAlias

from goap.agent.events import Event
from goap.expr.values import Value
from goap.history.samples import Sample

VERSION: Final = 1


class Control(StrEnum):
    """What a game may allow the studio to do to it."""

    PAUSE = "pause"
    """This also allows stepping and breakpoints."""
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
    """An action starts."""
    GOAL = "goal"
    """A plan for a goal starts."""
    CONDITION = "condition"
    """An expression over the facts becomes true."""


@dataclass(frozen=True, slots=True)
class GameBreakpoint:
    """A breakpoint: it pauses the game when something happens to an agent."""

    on: Trigger
    subject: str = ""
    """The expression, the action, or the plan's goal. Empty for any action or goal."""
    agent: str | None = None
    """None for every agent."""
    compiled: dict[str, Any] | None = field(default=None, compare=False, repr=False)
    """The condition as a tree, for a game that cannot parse it. See `with_compiled_condition`."""

    def __str__(self) -> str:
        goal = f" for {self.subject}" if self.subject else ""
        what = {
            Trigger.PLAN_FAILED: f"a plan{goal} fails",
            Trigger.PLAN_DROPPED: f"a plan{goal} is dropped",
            Trigger.GOAL_CHANGED: f"the goal changes{f' to {self.subject}' * bool(self.subject)}",
            Trigger.ACTION: f"{self.subject or 'an action'} starts",
            Trigger.GOAL: f"a plan{goal} starts",
            Trigger.CONDITION: f"{self.subject} becomes true",
        }[self.on]
        return what if self.agent is None else f"{what}, for {self.agent}"


@dataclass(frozen=True, slots=True)
class BreakpointHit:
    """The breakpoint that has paused the game, and the event that hit it."""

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
    """A message that each side sends about once a second, to show that it is still there."""


@dataclass(frozen=True, slots=True)
class Pause:
    """A request to pause or resume the game."""

    paused: bool


@dataclass(frozen=True, slots=True)
class StepTick:
    """A request to pause the game, and let one tick run."""


@dataclass(frozen=True, slots=True)
class SetSpeed:
    """A request to run the game at a multiple of its normal speed."""

    speed: float


@dataclass(frozen=True, slots=True)
class SetFact:
    """A request to set a fact of one agent, or of every agent that has it if `agent` is None."""

    fact: str
    value: Value = None
    agent: str | None = None


@dataclass(frozen=True, slots=True)
class RequestReplan:
    """A request that one agent plans again, or every agent if `agent` is None."""

    agent: str | None = None


@dataclass(frozen=True, slots=True)
class PushDomain:
    """A request to reload an edited domain in the game."""

    domain: dict[str, Any]
    """The domain as a document. It is read later, so a bad one does not end the connection."""
    replaces: str | None = None
    """The name of the game's domain, if the edit changed it."""
    export: str | None = None
    """The text of the domain's export, for a game that wants it. `domain` is then empty."""


@dataclass(frozen=True, slots=True)
class SetBreakpoints:
    """A request to replace this client's breakpoints."""

    breakpoints: tuple[GameBreakpoint, ...]


@dataclass(frozen=True, slots=True)
class RunCommand:
    """A request to run one of the commands that the game has registered."""

    name: str
    agent: str | None = None


@dataclass(frozen=True, slots=True)
class Welcome:
    """The game's first message, once it has accepted the token."""

    version: int
    name: str


@dataclass(frozen=True, slots=True)
class Controls:
    """What the game lets a client do, and whether it is paused. It is sent whenever it changes."""

    commands: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()
    """Values of `Control`; a later version may have more."""
    paused: bool = False
    speed: float = 1.0
    breakpoints: tuple[GameBreakpoint, ...] = ()
    """The breakpoints of this client only."""
    hit: BreakpointHit | None = None
    wants_export: bool = False
    """True if the game cannot compile a domain, so a push must hold its export."""

    @property
    def can_pause(self) -> bool:
        return Control.PAUSE in self.allowed


@dataclass(frozen=True, slots=True)
class Gap:
    """Says that events up to `t` were dropped, because the client fell behind. Snapshots follow."""

    t: float
    agents: tuple[str, ...]
    """The agents that exist now."""


@dataclass(frozen=True, slots=True)
class Refused:
    """Says why a request was not carried out. In place of `Welcome`, it ends the connection."""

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
