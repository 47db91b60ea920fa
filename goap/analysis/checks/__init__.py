"""Finds mistakes in a domain that loads. Call `check`.

A check is a function that takes a `CheckContext` and yields `Finding`s. To add one, write it in a
module named for its code, and add a row to `CHECKS`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Final

from goap.analysis.checks import contradiction, goals, unreachable, useless
from goap.analysis.checks.context import CheckContext
from goap.analysis.checks.failed_tests import find_failed_tests
from goap.analysis.checks.findings import Finding, Severity
from goap.analysis.checks.goal_undone import find_undone_goals
from goap.analysis.checks.negative_cost import find_negative_costs
from goap.analysis.checks.no_candidate import find_conditions_without_candidate
from goap.analysis.checks.short_timeout import find_short_timeouts
from goap.analysis.checks.unbounded_growth import find_unbounded_growth
from goap.analysis.graph.schemas import schemas_of
from goap.errors import look_up
from goap.model.domain import Domain
from goap.search.problem import Cancelled, never_cancelled

__all__ = ["CHECKS", "Finding", "Severity", "check"]

CHECKS: Final[Mapping[str, tuple[Severity, Callable[[CheckContext], Iterator[Finding]]]]] = {
    "no-effects": (Severity.ERROR, useless.find_actions_without_effects),
    "no-conditions": (Severity.ERROR, contradiction.find_goals_always_met),
    "contradiction": (Severity.ERROR, contradiction.find_contradictions),
    "unreachable-goal": (Severity.ERROR, unreachable.find_unreachable_goals),
    "dead-action": (Severity.ERROR, contradiction.find_dead_actions),
    "test-failed": (Severity.ERROR, find_failed_tests),
    "useless-action": (Severity.WARNING, useless.find_useless_actions),
    "dominated-action": (Severity.WARNING, useless.find_dominated_actions),
    "never-provided": (Severity.WARNING, unreachable.find_facts_never_provided),
    "no-candidate": (Severity.WARNING, find_conditions_without_candidate),
    "unused-fact": (Severity.WARNING, useless.find_unused_facts),
    "unbounded-growth": (Severity.WARNING, find_unbounded_growth),
    "overestimating-heuristic": (Severity.WARNING, goals.find_overestimating_heuristics),
    "negative-cost": (Severity.WARNING, find_negative_costs),
    "goal-gap": (Severity.WARNING, goals.find_goal_gaps),
    "goal-drops-itself": (Severity.WARNING, goals.find_self_dropping_goals),
    "goal-undone": (Severity.WARNING, find_undone_goals),
    "unreachable-mode": (Severity.WARNING, unreachable.find_unreachable_modes),
    "short-timeout": (Severity.WARNING, find_short_timeouts),
}
"""The severity and the function of every check, by its code."""


def check(
    domain: Domain,
    *,
    only: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    owner: object = None,
    cancelled: Cancelled = never_cancelled,
) -> list[Finding]:
    """Run the checks and the domain's own `tests`. Return the findings, errors first, by line.

    `only` lists the codes to check. Each entry of `ignore` is a code, or `code:Subject`.
    The domain's callables run only in tests and as a goal's heuristic, and are given `owner`.
    Raises `CancelledError` soon after `cancelled()` returns True.
    """
    ignored = [entry.partition(":")[::2] for entry in ignore]
    codes = list(CHECKS if only is None else only)
    for code in (*(code for code, _ in ignored), *codes):
        look_up("check", code, CHECKS)
    findings: list[Finding] = []
    with closing(CheckContext(domain, owner, cancelled)) as context:
        for code, (severity, find) in context.cancellable(CHECKS.items()):
            if code in codes and (code, "") not in ignored:
                findings += (
                    replace(finding, code=code, severity=severity)
                    for finding in _merge_pddl_instances(list(find(context)), domain)
                    if (code, finding.subject) not in ignored
                )
    return sorted(findings, key=_sort_key)


def _merge_pddl_instances(findings: list[Finding], domain: Domain) -> Iterator[Finding]:
    """Report a PDDL action or predicate once, and only if all its instances have a finding.

    Grounding always makes some useless instances, which are not the author's mistake.
    """
    siblings = {
        (kind, name): names
        for kind, schemas in zip(("action", "fact"), schemas_of(domain), strict=True)
        for names in schemas.values()
        for name in names
    }
    subjects = {finding.subject for finding in findings}
    for finding in findings:
        names = siblings.get((finding.kind, finding.subject), [finding.subject])
        if len(names) == 1:
            yield finding
        elif finding.subject == names[0] and subjects.issuperset(names):
            message = f"{finding.message} The same is true of all {len(names)} instances."
            yield replace(finding, message=message)


def _sort_key(finding: Finding) -> tuple[bool, str, int]:
    file = finding.place.file if finding.place else ""
    return finding.severity is not Severity.ERROR, file, finding.line or 0
