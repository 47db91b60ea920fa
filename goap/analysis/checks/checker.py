"""Runs the checks, and puts their findings in order."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Final

from goap.analysis.checks import contradiction, useless
from goap.analysis.checks.context import CheckContext
from goap.analysis.checks.costs_and_timeouts import negative_costs, short_timeouts
from goap.analysis.checks.failed_tests import failed_tests
from goap.analysis.checks.findings import Code, Finding, Severity
from goap.analysis.checks.goal_gap import goal_gaps
from goap.analysis.checks.goal_plans import overestimating_heuristics, self_dropping_goals
from goap.analysis.checks.unbounded_growth import unbounded_growth
from goap.analysis.checks.unreachable import never_provided, unreachable_goals, unreachable_modes
from goap.analysis.checks.useless import dominated_actions
from goap.errors import look_up
from goap.model.declarations import Action
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.search.problem import Cancelled, never_cancelled

_CHECKS: Final[dict[Code, Callable[[CheckContext], Iterator[Finding]]]] = {
    Code.NO_EFFECTS: useless.no_effects,
    Code.NO_CONDITIONS: contradiction.no_conditions,
    Code.CONTRADICTION: contradiction.contradictions,
    Code.UNREACHABLE_GOAL: unreachable_goals,
    Code.DEAD_ACTION: contradiction.dead_actions,
    Code.TEST_FAILED: failed_tests,
    Code.USELESS_ACTION: useless.useless_actions,
    Code.DOMINATED_ACTION: dominated_actions,
    Code.NEVER_PROVIDED: never_provided,
    Code.UNUSED_FACT: useless.unused_facts,
    Code.UNBOUNDED_GROWTH: unbounded_growth,
    Code.OVERESTIMATING_HEURISTIC: overestimating_heuristics,
    Code.NEGATIVE_COST: negative_costs,
    Code.GOAL_GAP: goal_gaps,
    Code.GOAL_DROPS_ITSELF: self_dropping_goals,
    Code.UNREACHABLE_MODE: unreachable_modes,
    Code.SHORT_TIMEOUT: short_timeouts,
}


def check(
    domain: Domain,
    *,
    only: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    owner: object = None,
    cancelled: Cancelled = never_cancelled,
) -> list[Finding]:
    """What is wrong with `domain`, its own `tests` included: errors first, then by line.

    `only` lists the codes to check. Each entry of `ignore` is a code, or `code:Subject`.
    Callables are called only by the tests and as a goal's heuristic, and are given `owner`.
    Raises `CancelledError` soon after `cancelled()` turns true.
    """
    ignored = {(_code(code), subject) for code, _, subject in (e.partition(":") for e in ignore)}
    codes = _CHECKS.keys() if only is None else set(map(_code, only))
    survey = CheckContext(domain, owner, cancelled)
    findings = []
    for code in survey.each(_CHECKS):
        if code in codes and (code, "") not in ignored:
            found = _by_declaration(list(_CHECKS[code](survey)), domain)
            findings += [finding for finding in found if (code, finding.subject) not in ignored]
    return sorted(findings, key=_position)


def _code(name: str) -> Code:
    return look_up("check", name, {code.value: code for code in Code})


def _by_declaration(findings: list[Finding], domain: Domain) -> Iterator[Finding]:
    """Some instances of a PDDL action or predicate are bound to be of no use, and nobody wrote
    those. So a declaration with instances is at fault, once, only if all of them are."""
    instances: defaultdict[object, list[str]] = defaultdict(list)
    kin = {}
    declared: dict[str, Mapping[str, Action | FactSpec]] = {
        "action": domain.actions,
        "fact": domain.facts,
    }
    for kind, items in declared.items():
        for name, item in items.items():
            if name.startswith(f"{item.group}("):
                kin[kind, name] = instances[kind, item.group, item.place]
                kin[kind, name].append(name)
    at_fault = {finding.subject for finding in findings}
    for finding in findings:
        names = kin.get((finding.kind, finding.subject), [finding.subject])
        if len(names) == 1:
            yield finding
        elif finding.subject == names[0] and at_fault.issuperset(names):
            yield replace(
                finding, message=f"{finding.message} So too for all {len(names)} of its kind."
            )


def _position(finding: Finding) -> tuple[bool, str, int]:
    file = finding.place.file if finding.place else ""
    return finding.severity is not Severity.ERROR, file, finding.line or 0
