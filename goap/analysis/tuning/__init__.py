"""Finds the least change of costs and priorities that makes a domain's tests pass.

A solver proposes a change, the planner runs the tests with it, and each wrong plan becomes a new
constraint. So a change is returned only after every test has passed with it.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Final

from goap.analysis.tuning.parameters import ConstantChange, Parameters
from goap.analysis.tuning.program import Deltas, least_change, smallest_conflict
from goap.analysis.tuning.requirements import DecisionRequirement, Requirement, requirements_of
from goap.errors import GoapError
from goap.model.declarations import DomainTest
from goap.model.domain import Domain
from goap.search.problem import Cancelled, never_cancelled

__all__ = ["DEFAULT_MARGIN", "ConstantChange", "Tuning", "tune"]

DEFAULT_MARGIN: Final = 0.1
MOST_ROUNDS: Final = 200
"""How many changes are proposed for one set of tests, before tuning gives up."""
_NARROWING: Final = 100
"""If the margin leaves no solution, it is divided by this."""


@dataclass(frozen=True)
class Tuning:
    """The result of `tune`: the changes that make the tests pass, or the tests that conflict."""

    changes: list[ConstantChange] = field(default_factory=list)
    conflict: list[str] = field(default_factory=list)
    """A smallest set of tests that no costs and priorities satisfy together."""

    @property
    def costs(self) -> dict[str, float]:
        return {each.subject: each.new for each in self.changes if each.key == "cost"}

    @property
    def priorities(self) -> dict[str, float]:
        return {each.subject: each.new for each in self.changes if each.key == "priority"}

    @property
    def conflict_text(self) -> str:
        names = ", ".join(f"'{name}'" for name in self.conflict)
        tests = "this test pass" if len(self.conflict) == 1 else "these tests pass together"
        return f"No costs and priorities make {tests}: {names}."

    def to_data(self) -> dict[str, Any]:
        keys = "subject", "key", "from", "to"
        changes = [dict(zip(keys, change, strict=True)) for change in self.changes]
        return {"changes": changes, "conflict": self.conflict}


def tune(
    domain: Domain,
    wanted: Iterable[DomainTest] = (),
    *,
    margin: float = DEFAULT_MARGIN,
    cancelled: Cancelled = never_cancelled,
) -> Tuning:
    """Return the least change of constant costs and priorities with which the tests pass.

    The tests are the domain's and those in `wanted`. A test with `run` that passes now will still
    pass; one that fails now is ignored. "Least" is by the sum of the differences. A plan or a goal
    that has to win does so by `margin`, and each change is a multiple of it.
    """
    if not 0 < margin < math.inf:
        raise GoapError(f"the margin must be a finite, positive number, not {margin}")
    tuner = _Tuner(domain, [*domain.tests.values(), *wanted], margin, cancelled)
    if (deltas := tuner.solve(tuner.tests)) is None:
        if conflict := smallest_conflict([*tuner.tests], tuner.passing_with):
            return Tuning(conflict=conflict)
        deltas = tuner.latest  # The search for a conflict met plans that resolve it.
    return Tuning(tuner.parameters.changes(deltas))


class _Tuner:
    """Solves for sets of tests, and keeps the constraints that it learns between them."""

    def __init__(
        self, domain: Domain, tests: list[DomainTest], margin: float, cancelled: Cancelled
    ) -> None:
        self.parameters, self._margin = Parameters(domain), margin
        self.tests: dict[str, list[Requirement]] = {}
        for test in tests:
            found = requirements_of(test, self.parameters, cancelled)
            self.tests.setdefault(test.name, []).extend(found)
        self.latest: Deltas = {}
        """The latest solution, for any set of tests."""

    def solve(self, names: Collection[str]) -> Deltas | None:
        """Return the least deltas with which these tests pass, or None if there are none."""
        requirements = [each for name in names for each in self.tests[name]]
        decisions = [each for each in requirements if isinstance(each, DecisionRequirement)]
        for _ in range(MOST_ROUNDS):
            deltas, margin = self._propose(requirements)
            if deltas is None:
                return None
            failed: list[Requirement] = [each for each in decisions if not each.passes(deltas)]
            failed = failed or [each for each in requirements if not each.passes(deltas)]
            for each in failed:
                each.learn_from_failure(deltas, margin)
            if not failed and not _find_ties(decisions, deltas, margin):
                self.latest = deltas
                return deltas
        failing = ", ".join(dict.fromkeys(f"'{each.test.name}'" for each in failed))
        raise GoapError(f"tuning gave up after {MOST_ROUNDS} tries; still failing: {failing}")

    def passing_with(self, names: Collection[str]) -> list[str] | None:
        """Return all the tests that pass with the solution for `names`, if there is one."""
        if (deltas := self.solve(names)) is None:
            return None
        return [name for name, some in self.tests.items() if all(r.passes(deltas) for r in some)]

    def _propose(self, requirements: list[Requirement]) -> tuple[Deltas | None, float]:
        """Return the least deltas for the known constraints, and the margin that they keep."""
        for margin, step in (self._margin, self._margin), (self._margin / _NARROWING, None):
            choices = [each.alternatives(margin) for each in requirements]
            if (deltas := least_change(choices, self.parameters.lowest_deltas, step)) is not None:
                break
        return deltas, margin


def _find_ties(decisions: list[DecisionRequirement], deltas: Deltas, margin: float) -> bool:
    """Plan with slightly more and slightly less change. Return True if a new rival shows.

    This finds the plans that lost only on a tie-break, and so by no margin.
    """
    nudged = [
        {p: delta + math.copysign(margin / 4, delta) * way for p, delta in deltas.items()}
        for way in (1, -1)
    ]
    return sum(each.look_for_rival(near) for near in nudged for each in decisions) > 0
