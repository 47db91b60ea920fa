"""Why this step? And why not this plan?"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import NamedTuple

from goap.explain.probe import Probe
from goap.expr.printer import to_source
from goap.expr.terms import Term
from goap.expr.values import MICRO, UndefinedError, format_value, to_micro
from goap.model.declarations import Action
from goap.model.domain import Domain
from goap.model.state import State
from goap.search.replay import replay
from goap.search.result import FoldedStep, fold_steps
from goap.search.trace import SearchNode


@dataclass(frozen=True, slots=True)
class CausalLink:
    """Without the step, this condition would fail."""

    condition: Term
    step: int | None
    """The index of the later step that requires it; None for the goal."""


@dataclass(frozen=True, slots=True)
class StepPurpose:
    action: str
    links: tuple[CausalLink, ...]
    """Empty for a step that only makes later ones cheaper, or able to have a value."""
    penalty: float = 0
    """The part of its cost that is for a target which others have claimed."""


def why_each_step(case: Probe, steps: Sequence[str]) -> tuple[StepPurpose, ...]:
    """What each step of a valid plan is there for."""
    actions = [case.domain.actions[name] for name in steps]
    states = replay(case.domain, steps, case.state, context=case.context).states
    penalties = case.penalties
    return tuple(
        StepPurpose(
            name, tuple(_broken_without(case, actions, at, states[at])), penalties.get(name, 0)
        )
        for at, name in enumerate(steps)
    )


def _broken_without(
    case: Probe, actions: list[Action], skipped: int, state: State
) -> Iterator[CausalLink]:
    """Later steps take effect all the same, so that one missing step is not blamed for all."""
    context = replace(case.context, start=case.context.start or case.state)
    for index, action in enumerate(actions[skipped + 1 :], skipped + 1):
        yield from (CausalLink(term, index) for term in state.unmet(action.requires, context))
        try:
            state = state.apply_effects(action.effects, context)
        except UndefinedError:
            return
    yield from (CausalLink(term, None) for term in state.unmet(case.wants, context))


def fold_purposes(purposes: Sequence[StepPurpose]) -> list[tuple[FoldedStep, StepPurpose]]:
    """Each fold of the plan, with what its steps do for those after it and for the goal."""
    folded = []
    for fold in fold_steps([purpose.action for purpose in purposes]):
        end = fold.first + fold.repeats
        services = (each for purpose in purposes[fold.first : end] for each in purpose.links)
        later = tuple(each for each in services if each.step is None or each.step >= end)
        folded.append((fold, replace(purposes[fold.first], links=later)))
    return folded


def describe_purpose(purpose: StepPurpose, steps: Sequence[str], goal: str) -> str:
    """`gives HasAxe for step 2, ChopWood`: each condition with the first that needs it."""
    first: dict[Term, int | None] = {}
    for service in purpose.links:
        first.setdefault(service.condition, service.step)
    parts = (
        f"{to_source(condition)} for {goal if step is None else f'step {step + 1}, {steps[step]}'}"
        for condition, step in first.items()
    )
    said = f"gives {'; '.join(parts)}" if first else "changes what later steps cost or compute"
    claimed = (
        f"; costs {format_value(purpose.penalty)} more, as another agent has claimed its target"
    )
    return said + claimed if purpose.penalty else said


@dataclass(frozen=True, slots=True)
class PlanComparison:
    fault: str | None
    """Where the sequence breaks or falls short; None if it reaches the goal."""
    cost: float | None
    extra: float | None
    """How much dearer it is than the search's plan, if both exist."""

    def __str__(self) -> str:
        if self.fault is not None:
            return f"It is no plan: {self.fault}."
        if self.extra is None or self.extra < 0:
            return f"It works, for {format_value(self.cost)}; a limit or a heuristic hid it."
        margin = f"{format_value(self.extra)} more than" if self.extra else "the same as"
        return f"It works, for {format_value(self.cost)}: {margin} the plan that was found."


def parse_steps(typed: str, domain: Domain) -> list[str]:
    """The actions in `A > B ×3`. A name that itself holds a `>` is found between spaced ones."""
    steps = []
    for part in re.split(r"\s+(?:-?>|›)\s+", typed.strip()):
        steps += [part] if part in domain.actions else re.split(r"\s*(?:-?>|›)\s*", part)
    return [each for step in steps if step for each in _unfolded(step, domain)]


def _unfolded(step: str, domain: Domain) -> list[str]:
    """`Chop ×3`, or `Chop x3`, as three steps."""
    fold = None if step in domain.actions else re.fullmatch(r"(.+?)\s+[×x]([1-9]\d{0,3})", step)
    return [fold[1]] * int(fold[2]) if fold else [step]


def why_not_plan(case: Probe, steps: Sequence[str]) -> PlanComparison:
    result = replay(case.domain, steps, case.state, goal=case.goal, context=case.context)
    for number, name in enumerate(steps[: len(result.states)], 1):
        if name in case.options.disabled:
            return PlanComparison(f"step {number}, {name}: {case.why_excluded(name)}", None, None)
    if not result.valid:
        return PlanComparison(result.fault, None, None)
    best = case.plan.cost
    return PlanComparison(None, result.cost, None if best is None else round(result.cost - best, 6))


# MERGED: How a cheaper plan differs from the one before it.


class PlanChange(NamedTuple):
    """What became of the steps that take one action."""

    action: str
    added: int
    """Negative if steps were dropped."""
    moved: int
    """Steps that both plans have, in another order."""
    saving: float
    """The savings of all changes add up to the difference in cost."""


def plan_changes(old: Sequence[SearchNode], new: Sequence[SearchNode]) -> list[PlanChange]:
    """Compare two paths from the root. The greatest saving comes first."""
    old_groups, new_groups = _groups(old), _groups(new)
    old_names, new_names = ([name for name, _ in groups] for groups in (old_groups, new_groups))
    in_place = Counter[str]()
    matcher = SequenceMatcher(None, old_names, new_names, autojunk=False)
    for old_at, new_at, size in matcher.get_matching_blocks():
        for at in range(size):
            name, repeats = old_groups[old_at + at]
            in_place[name] += min(repeats, new_groups[new_at + at][1])
    (old_uses, old_costs), (new_uses, new_costs) = _totals(old), _totals(new)
    changes = (
        PlanChange(
            name,
            new_uses[name] - old_uses[name],
            min(old_uses[name], new_uses[name]) - in_place[name],
            (old_costs[name] - new_costs[name]) / MICRO,
        )
        for name in old_uses | new_uses
    )
    real = (change for change in changes if change.added or change.moved or change.saving)
    return sorted(real, key=lambda change: (not change.saving, -change.saving))


def _groups(path: Sequence[SearchNode]) -> list[tuple[str, int]]:
    """Each action with the number of times that it is taken in a row."""
    groups = groupby(path[1:], key=lambda node: node.action or "")
    return [(name, sum(node.repeats for node in nodes)) for name, nodes in groups]


def _totals(path: Sequence[SearchNode]) -> tuple[Counter[str], Counter[str]]:
    """By action, its steps and their cost in millionths."""
    uses, costs = Counter[str](), Counter[str]()
    for parent, node in pairwise(path):
        uses[node.action or ""] += node.repeats
        costs[node.action or ""] += to_micro(node.g) - to_micro(parent.g)
    return uses, costs
