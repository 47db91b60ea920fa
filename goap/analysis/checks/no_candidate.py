"""The `no-candidate` check: finds conditions on a target that no listed candidate can meet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

from goap.analysis.checks.context import CheckContext, quote
from goap.analysis.checks.findings import Finding
from goap.analysis.expressions import attribute_reads, change_may_help, kinds_read
from goap.compiler.hidden import THE_TARGET, read_through
from goap.expr.evaluate import false_if_undefined
from goap.expr.terms import TargetRead, Term, conjuncts, leaves, substitute
from goap.model.declarations import Action, Goal, WorldRule
from goap.model.state import Frame

_ADVICE: Final = (
    "Correct the condition, or give an action an effect on the attribute. "
    "If only the game changes it, list a candidate that meets the condition."
)


def find_conditions_without_candidate(context: CheckContext) -> Iterator[Finding]:
    """Report each condition on attributes that no listed candidate meets, or can be made to meet.

    If a goal's `when` is such a condition, the game is assumed to change those attributes.
    """
    domain = context.domain
    if not domain.targets:
        return
    sensed = {
        read.attribute
        for goal in domain.goals.values()
        for condition, _ in _never_met(context, goal, goal.when)
        for read in attribute_reads(condition)
    }
    for owner in context.cancellable(domain.actions_and_goals):
        needs = owner.requires if isinstance(owner, Action) else owner.wants
        for condition, kinds in _never_met(context, owner, needs):
            if sensed.isdisjoint(read.attribute for read in attribute_reads(condition)):
                yield _report(owner, condition, kinds)


def _report(owner: Action | Goal, condition: Term, kinds: Sequence[str]) -> Finding:
    fault = (
        f"{quote(condition)}, which no listed {' or '.join(kinds)} meets, "
        "and no action can make true."
    )
    if isinstance(owner, Action):
        message = f"Action '{owner.name}' requires {fault}"
        return Finding("action", owner.name, message, _ADVICE, owner.place)
    return Finding("goal", owner.name, f"Goal '{owner.name}' wants {fault}", _ADVICE, owner.place)


def _never_met(
    context: CheckContext, owner: Action | Goal, conditions: Sequence[Term]
) -> Iterator[tuple[Term, Sequence[str]]]:
    """Yield (condition, kinds of target) for each attribute condition that is never true."""
    domain = context.domain
    for condition in (part for term in conditions for part in conjuncts(term)):
        read = attribute_reads(condition)
        if len({each.ends for each in read}) != 1 or read != list(leaves(condition)):
            continue
        kinds = kinds_read(domain, owner, read[0])
        # An action cannot meet its own precondition, since it would have to run first.
        changers: list[Action | WorldRule] = [*domain.actions.values(), *domain.world.values()]
        others = (each for each in changers if each is not owner and {*each.target} & {*kinds})
        if not (
            any(change_may_help(change, condition) for other in others for change in other.changes)
            or _may_have_candidate(context, condition, kinds)
        ):
            yield condition, kinds


def _may_have_candidate(context: CheckContext, condition: Term, kinds: Sequence[str]) -> bool:
    """Return True if a listed candidate (also in tests) meets `condition`, or a kind has none."""
    domain = context.domain
    if not kinds or not all(map(domain.targets.get, kinds)):
        return True
    on_own_target = substitute(
        condition, lambda x: read_through(x, THE_TARGET) if isinstance(x, TargetRead) else x
    )
    holds = false_if_undefined(domain.schema.evaluator(on_own_target))
    return any(
        holds(Frame(domain.initial.row, replace(context.no_game, target=target)))
        for listed in (domain.targets, *(test.targets for test in domain.tests.values()))
        for kind in kinds
        for target in listed.get(kind, {}).values()
    )
