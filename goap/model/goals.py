"""A goal: what it wants, when it matters and how much."""

from dataclasses import dataclass, field
from enum import StrEnum

from goap.model.errors import Place
from goap.model.terms import Effect, Term, constant


class Selection(StrEnum):
    """The rule that chooses among goals."""

    UTILITY = "utility"
    PRIORITY = "priority"
    WEIGHTED = "weighted"


@dataclass(frozen=True, slots=True)
class Goal:
    name: str
    wants: tuple[Term, ...] = ()
    when: tuple[Term, ...] = ()
    keep_while: tuple[Term, ...] | None = None
    """Replaces `when` once the goal is running; None keeps `when`."""
    priority: Term = field(default=constant(0))
    weight: float = 1.0
    heuristic: Term | None = None
    """The author's own estimate of the cost that remains."""
    then: tuple[Effect, ...] = ()
    """Applied to the world once the goal is completed."""
    cooldown: float = 0.0
    target: tuple[str, ...] = ()
    """Kinds of target. It is weighed as one variant for each candidate."""
    nearest: int | None = None
    """The most candidates of each kind."""
    within: str = ""
    """The group, such as an included domain, whose actions alone may serve it."""
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def terms(self) -> tuple[Term, ...]:
        values = (self.priority, *filter(None, [self.heuristic]), *(e.value for e in self.then))
        return (*self.wants, *self.when, *(self.keep_while or ()), *values)

    def relevance(self, *, running: bool) -> tuple[Term, ...]:
        """The conditions under which the goal is worth pursuing."""
        return self.keep_while if running and self.keep_while is not None else self.when
