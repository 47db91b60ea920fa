"""The constant costs and priorities of a domain, which tuning may change."""

from typing import Literal, NamedTuple

from goap.analysis.tuning.program import Deltas, Parameter
from goap.expr.terms import Const
from goap.expr.values import format_value
from goap.model.cache import BoundedCache
from goap.model.domain import Domain


class ConstantChange(NamedTuple):
    """A new value for an action's cost or a goal's priority."""

    subject: str
    key: Literal["cost", "priority"]
    old: float
    new: float

    def __str__(self) -> str:
        return f"{self.subject}: {self.key} {format_value(self.old)} → {format_value(self.new)}"


class Parameters:
    """A domain's constant costs and priorities, and the versions of it in which they differ."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        terms = {Parameter(a.name, "cost"): a.cost for a in domain.actions.values()}
        terms |= {Parameter(g.name, "priority"): g.priority for g in domain.goals.values()}
        constants = {p: term.value for p, term in terms.items() if isinstance(term, Const)}
        self.values = {p: v for p, v in constants.items() if isinstance(v, int | float)}
        self._domains = BoundedCache[frozenset[tuple[Parameter, float]], Domain](4)

    @property
    def lowest_deltas(self) -> Deltas:
        """How far each parameter may fall. The largest comes first: it changes least in ratio."""
        return {
            p: min(0, self.domain.min_cost - self.values[p]) if p.key == "cost" else -float("inf")
            for p in sorted(self.values, key=lambda p: -abs(self.values[p]))
        }

    def changes(self, deltas: Deltas) -> list[ConstantChange]:
        """Return the new values, in the domain's order."""
        return [
            ConstantChange(*p, old, self._new_value(p, deltas[p]))
            for p, old in self.values.items()
            if p in deltas
        ]

    def domain_with(self, deltas: Deltas) -> Domain:
        def create() -> Domain:
            changes = self.changes(deltas)
            return self.domain.with_constants(
                costs={each.subject: each.new for each in changes if each.key == "cost"},
                priorities={each.subject: each.new for each in changes if each.key == "priority"},
            )

        return self._domains.get_or_create(frozenset(deltas.items()), create)

    def _new_value(self, parameter: Parameter, delta: float) -> float:
        old = self.values[parameter]
        new = round(delta + (max(old, 0) if parameter.key == "cost" else old), 6)
        return new if new % 1 else int(new)
