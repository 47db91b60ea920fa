"""An action: what it needs, what it changes and what it costs."""

from collections.abc import Mapping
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
    interruptible: bool = True
    recheck: bool = True
    """False if `requires` is checked only as it starts."""
    abort_when: tuple[Term, ...] = ()
    """It is cancelled once all of these hold; with none, never."""
    timeout: float | None = None
    cooldown: float = 0.0
    target: tuple[str, ...] = ()
    """Kinds of target. It is planned as one variant for each candidate."""
    nearest: int | None = None
    """The most candidates of each kind."""
    use: str = ""
    """The template that it was made from."""
    wiring: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The fact in each of that template's slots."""
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def terms(self) -> tuple[Term, ...]:
        values = (effect.value for effect in (*self.effects, *self.then))
        return (*self.requires, self.cost, *self.abort_when, *values)
