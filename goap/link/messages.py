"""What the two sides say to each other, besides events and samples. See docs/protocol.md."""

from dataclasses import dataclass
from typing import Final, TypeAlias

from goap.agent.events import Event
from goap.history.samples import Sample

VERSION: Final = 1


@dataclass(frozen=True, slots=True)
class Hello:
    """A client's first message."""

    version: int
    token: str


@dataclass(frozen=True, slots=True)
class Pause:
    paused: bool


@dataclass(frozen=True, slots=True)
class StepTick:
    """Pause, and let one tick through."""


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    agent: str | None = None


@dataclass(frozen=True, slots=True)
class Welcome:
    version: int
    name: str


@dataclass(frozen=True, slots=True)
class Controls:
    """What the game lets a client do. Sent after `Welcome`, and whenever it changes."""

    commands: tuple[str, ...] = ()
    can_pause: bool = False
    paused: bool = False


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


Request: TypeAlias = Hello | Pause | StepTick | Command
Report: TypeAlias = Welcome | Controls | Gap | Refused | Sample | Event
Message: TypeAlias = Request | Report

REQUESTS: Final[dict[str, type[Message]]] = {
    "hello": Hello,
    "pause": Pause,
    "step": StepTick,
    "command": Command,
}
REPORTS: Final[dict[str, type[Message]]] = {
    "welcome": Welcome,
    "controls": Controls,
    "gap": Gap,
    "refused": Refused,
    "sample": Sample,
}
