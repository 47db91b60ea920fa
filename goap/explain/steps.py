"""Explains what the steps of a plan are for, and compares a plan with other sequences."""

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
    """A later condition that would be false without a certain step."""

    condition: Term
    step: int | None
    """The index of the later step that requires it; None for the goal."""


@dataclass(frozen=True, slots=True)
class StepPurpose:
    """What one step of a plan is needed for."""

    action: str
    links: tuple[CausalLink, ...]
    """Empty if the step only changes what later steps cost or compute."""
    penalty: float = 0
    """The extra cost of the step because other agents have reserved its target."""


@dataclass(frozen=True, slots=True)
class PlanComparison:
    """How a sequence of actions compares with the plan that the search found."""

    fault: str | None
    """Why the sequence is not a plan for the goal; None if it is one."""
    cost: float | None = None
    extra: float | None = None
    """How much more the sequence costs than the search's plan, if both are plans."""

    def __str__(self) -> str:
        if self.fault is not None:
            return f"It is no plan: {self.fault}."
        if self.extra is None or self.extra < 0:
            return f"It works, for {format_value(self.cost)}; a limit or a heuristic hid it."
        margin = f"{format_value(self.extra)} more than" if self.extra else "the same as"
        return f"It works, for {format_value(self.cost)}: {margin} the plan that was found."


class PlanChange(NamedTuple):
    """How the use of one action differs between two plans."""

    action: str
    added: int
    """The number of steps added; negative if steps were removed."""
    moved: int
    """The number of steps that both plans have, but in another order."""
    saving: float
    """The savings of all changes add up to the difference in cost."""


def why_each_step(probe: Probe, steps: Sequence[str]) -> tuple[StepPurpose, ...]:
    """Return what each step of a valid plan is needed for."""
    actions = [probe.domain.actions[name] for name in steps]
    states = replay(probe.domain, steps, probe.state, context=probe.context).states
    penalties = probe.penalties
    links = [tuple(_causal_links(probe, actions, at, states[at])) for at in range(len(steps))]
    return tuple(StepPurpose(n, links[at], penalties.get(n, 0)) for at, n in enumerate(steps))


def fold_purposes(purposes: Sequence[StepPurpose]) -> list[tuple[FoldedStep, StepPurpose]]:
    """Group repeated steps, and give each group its links to later steps and to the goal."""
    folded = []
    for fold in fold_steps([purpose.action for purpose in purposes]):
        end = fold.first + fold.repeats
        links = (each for purpose in purposes[fold.first : end] for each in purpose.links)
        later = tuple(each for each in links if each.step is None or each.step >= end)
        folded.append((fold, replace(purposes[fold.first], links=later)))
    return folded


def describe_purpose(purpose: StepPurpose, steps: Sequence[str], goal: str) -> str:
    """Return text such as `gives HasAxe for step 2, ChopWood`, with each condition's first use."""
    first: dict[Term, int | None] = {}
    for link in purpose.links:
        first.setdefault(link.condition, link.step)
    parts = (
        f"{to_source(condition)} for {goal if step is None else f'step {step + 1}, {steps[step]}'}"
        for condition, step in first.items()
    )
    text = f"gives {'; '.join(parts)}" if first else "changes what later steps cost or compute"
    claimed = f"costs {format_value(purpose.penalty)} more, as another agent has claimed its target"
    return f"{text}; {claimed}" if purpose.penalty else text


def parse_steps(text: str, domain: Domain) -> list[str]:
    """Return the actions in text such as `A > B ×3`. If a name contains `>`, use spaces."""
    steps = []
    for part in re.split(r"\s+(?:-?>|›)\s+", text.strip()):
        steps += [part] if part in domain.actions else re.split(r"\s*(?:-?>|›)\s*", part)
    return [each for step in steps if step for each in _unfold(step, domain)]


def why_not_plan(probe: Probe, steps: Sequence[str]) -> PlanComparison:
    """Explain why the plan is not `steps`: where they fail, or how much more they cost."""
    result = replay(probe.declared, steps, probe.state, goal=probe.goal, context=probe.context)
    for number, name in enumerate(steps[: len(result.states)], 1):
        if name in probe.options.disabled:
            return PlanComparison(f"step {number}, {name}: {probe.why_excluded(name)}")
        if name not in probe.domain.actions and name not in probe.declared.actions:
            return PlanComparison(f"step {number}, {name}: {probe.why_no_variant(name)}")
    if not result.valid:
        return PlanComparison(result.fault)
    best = probe.plan.cost
    return PlanComparison(None, result.cost, None if best is None else round(result.cost - best, 6))


def plan_changes(old: Sequence[SearchNode], new: Sequence[SearchNode]) -> list[PlanChange]:
    """Return how a plan differs from an older one, the greatest saving first. Both are paths."""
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


def _causal_links(
    probe: Probe, actions: list[Action], skipped: int, state: State
) -> Iterator[CausalLink]:
    """Yield the conditions that fail if one step is skipped. `state` is the state before it.

    Later steps take effect even if their preconditions fail, so one step is not blamed for all.
    """
    context = replace(probe.context, start=probe.context.start or probe.state)
    for index, action in enumerate(actions[skipped + 1 :], skipped + 1):
        yield from (CausalLink(term, index) for term in state.unmet(action.requires, context))
        try:
            state = state.apply_effects(action.effects, context)
        except UndefinedError:
            return
    yield from (CausalLink(term, None) for term in state.unmet(probe.wants, context))


def _unfold(step: str, domain: Domain) -> list[str]:
    """Return three steps for `Chop ×3` or `Chop x3`."""
    fold = None if step in domain.actions else re.fullmatch(r"(.+?)\s+[×x]([1-9]\d{0,3})", step)
    return [fold[1]] * int(fold[2]) if fold else [step]


def _groups(path: Sequence[SearchNode]) -> list[tuple[str, int]]:
    """Return each run of the same action on a path, with its length."""
    groups = groupby(path[1:], key=lambda node: node.action or "")
    return [(name, sum(node.repeats for node in nodes)) for name, nodes in groups]


def _totals(path: Sequence[SearchNode]) -> tuple[Counter[str], Counter[str]]:
    """Return each action's number of steps on a path, and their cost in millionths."""
    uses, costs = Counter[str](), Counter[str]()
    for parent, node in pairwise(path):
        uses[node.action or ""] += node.repeats
        costs[node.action or ""] += to_micro(node.g) - to_micro(parent.g)
    return uses, costs
