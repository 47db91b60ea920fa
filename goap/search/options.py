"""How to search."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final

from goap.model.domain import Limits

DEFAULT_MAX_EXPANSIONS: Final = 200_000


class Heuristic(StrEnum):
    AUTO = "auto"
    """The goal's own if it has one, and otherwise an admissible one that suits the task."""
    BLIND = "blind"
    HMAX = "hmax"
    LMCUT = "lmcut"
    COUNT = "count"
    OWN = "own"

    @property
    def admissible(self) -> bool:
        """It never overestimates, so its plans are the cheapest."""
        return self in (Heuristic.BLIND, Heuristic.HMAX, Heuristic.LMCUT)


@dataclass(frozen=True, slots=True)
class Options:
    heuristic: Heuristic = Heuristic.AUTO
    backward: bool = False
    limits: Limits = field(default_factory=Limits)
    """Laid over the domain's own."""
    disabled: frozenset[str] = frozenset()
    """Actions that the plan may not use."""
    reference: bool = False
    """Use the reference kernel even where the compiled one is installed."""


@dataclass(frozen=True, slots=True)
class Posed(Options):
    """For a grounded domain: `disabled` already holds all that the mode leaves out."""

    @classmethod
    def of(cls, options: Options, disabled: frozenset[str]) -> "Posed":
        return cls(options.heuristic, options.backward, options.limits, disabled, options.reference)
