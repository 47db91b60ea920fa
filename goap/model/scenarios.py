"""Named states, and the expectations that a domain's author attaches to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final

from goap.errors import Place
from goap.expr.values import Value
from goap.model.targets import TargetsByKind

NO_CHOICE: Final = ""
"""As a test's `chosen`: no goal is chosen."""


@dataclass(frozen=True, slots=True)
class Scenario:
    name: str
    values: Mapping[str, Value]
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class DomainTest:
    """An entry of a file's `tests`: a set-up, and what planning should then give."""

    name: str
    scenario: str | None = None
    state: Mapping[str, Value] = field(default_factory=dict)
    mode: str | None = None
    goal: str | None = None
    current_goal: str | None = None
    disabled: tuple[str, ...] = ()
    costs: Mapping[str, float] = field(default_factory=dict)
    targets: TargetsByKind = field(default_factory=dict)
    claims: Mapping[str, int] = field(default_factory=dict)
    """With `mode` and `targets`, the arguments of `Domain.given`."""
    chosen: str | None = None
    status: str | None = None
    cost: float | None = None
    plan: tuple[str, ...] | None = None
    uses: tuple[str, ...] = ()
    avoids: tuple[str, ...] = ()
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def actions(self) -> tuple[str, ...]:
        """Every action, or variant of one, that it names."""
        return (*self.disabled, *self.costs, *(self.plan or ()), *self.uses, *self.avoids)

    @property
    def goals(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.goal, self.current_goal, self.chosen)))
