"""Modes, which narrow what an agent considers, and the rules by which it reconsiders."""

from dataclasses import dataclass, field

from goap.model.errors import Place
from goap.model.terms import Effect, Term


@dataclass(frozen=True, slots=True)
class ModeTransition:
    to: str
    when: tuple[Term, ...] = ()
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Mode:
    """An action or a goal that no mode names belongs to all of them."""

    name: str
    actions: tuple[str, ...] = ()
    goals: tuple[str, ...] = ()
    transitions: tuple[ModeTransition, ...] = ()
    min_time: float = 0.0
    on_enter: tuple[Effect, ...] = ()
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Replan:
    """When an agent questions a plan that has neither ended nor broken. Times are in seconds."""

    preempt_every: float | None = None
    switch_margin: float = 0.0
    on_sensor_refresh: bool = False
    check_ahead: bool = False
    cheaper_every: float | None = None
    transitions_every: float = 0.1
    on_new_goal: bool = True
    """Weigh the goals as soon as another one becomes relevant."""
