"""Follows conditions that cannot be met down to what nothing provides. Each claim is a search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from goap.explain.case import Case
from goap.model.printer import text
from goap.model.terms import Term
from goap.search.task.analysis import Analysis
from goap.search.task.formulas import Test, atoms

_PROBE_EXPANSIONS: Final = 20_000
_MOST_OBSTACLES: Final = 40


class Cause(StrEnum):
    NO_PROVIDER = "no action provides it"
    BLOCKED = "it takes an action that can never run"
    FALLS_SHORT = "actions change it, but never so far"
    CONFLICT = "they can never hold together"
    CIRCULAR = "it is needed to get itself"
    EXPLAINED = "see above"
    UNTRACED = "it is out of reach too"


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Conditions that are proved never to hold together; most often there is just one."""

    conditions: tuple[Term, ...]
    cause: Cause
    providers: tuple[tuple[str, "Obstacle | None"], ...] = ()
    """The actions that could bring it about, each with what keeps it from ever running."""

    def lines(self, indent: str = "") -> Iterator[str]:
        yield f"{indent}{' and '.join(map(text, self.conditions))}: {self.cause}"
        for action, obstacle in self.providers:
            yield f"{indent}  {action} {'needs' if obstacle else 'is not ruled out'}"
            yield from obstacle.lines(indent + "    ") if obstacle else ()


def obstacle_to(case: Case, conditions: Sequence[Term]) -> Obstacle | None:
    """What keeps `conditions` from ever holding; None if they can, or if it cannot be proved."""
    return _Tracer(case).obstacle(conditions, ())


class _Tracer:
    def __init__(self, case: Case) -> None:
        self._case = case.limited(_PROBE_EXPANSIONS)
        self._analysis = Analysis.of(case.domain)
        self._ruled_out: dict[tuple[Term, ...], bool] = {}
        self._traced: set[Term] = set()

    def obstacle(self, conditions: Sequence[Term], above: tuple[Term, ...]) -> Obstacle | None:
        for condition in conditions:
            if self._rules_out((condition,)):
                return self._trace(condition, above)
        core = tuple(conditions)
        if not self._rules_out(core):
            return None
        for condition in conditions:
            if self._rules_out(rest := tuple(term for term in core if term is not condition)):
                core = rest
        return Obstacle(core, Cause.CONFLICT)

    def _trace(self, condition: Term, above: tuple[Term, ...]) -> Obstacle:
        names = self._providers(condition)
        if not names:
            return Obstacle((condition,), Cause.NO_PROVIDER)
        if condition in self._traced:
            return Obstacle((condition,), Cause.CIRCULAR if condition in above else Cause.EXPLAINED)
        if len(self._traced) >= _MOST_OBSTACLES:
            return Obstacle((condition,), Cause.UNTRACED)
        self._traced.add(condition)
        actions = self._case.domain.actions
        providers = tuple(
            (name, self.obstacle(actions[name].requires, (*above, condition))) for name in names
        )
        blocked = all(obstacle for _, obstacle in providers)
        return Obstacle((condition,), Cause.BLOCKED if blocked else Cause.FALLS_SHORT, providers)

    def _providers(self, condition: Term) -> list[str]:
        """The enabled actions with an effect that could turn `condition` from false to true."""
        parts = self._analysis.conditions([condition])
        tests = [a for part in parts for a in atoms(part.formula) if isinstance(a, Test)]
        inputs = {v for part in parts if not part.exact for v in self._analysis.inputs(part.term)}
        return [
            move.name
            for move in self._analysis.moves
            if move.name not in self._case.options.disabled
            and any(
                write.variable in inputs
                or any(t.variable is write.variable and write.can_enter(t.spans) for t in tests)
                for write in move.writes
            )
        ]

    def _rules_out(self, conditions: tuple[Term, ...]) -> bool:
        if conditions not in self._ruled_out:
            self._ruled_out[conditions] = self._case.rules_out(conditions)
        return self._ruled_out[conditions]
