"""An action: what it needs, what it changes and what it costs."""

from dataclasses import dataclass, field

from goap.model.errors import Place
from goap.model.terms import Effect, Term, constant


@dataclass(frozen=True, slots=True)
class Action:
    name: str
    requires: tuple[Term, ...] = ()
    effects: tuple[Effect, ...] = ()
    cost: Term = field(default=constant(1))
    duration: float = 1.0
    """Seconds that it takes when run without a game."""
    then: tuple[Effect, ...] = ()
    """Applied to the world after it succeeds, unseen by the planner."""
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)
