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
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)

    def relevance(self, *, running: bool) -> tuple[Term, ...]:
        """The conditions under which the goal is worth pursuing."""
        return self.keep_while if running and self.keep_while is not None else self.when
