"""Explains what the steps of a plan are for, and compares a plan with other sequences."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import NamedTuple

from goap.compiler.hidden import reads_the_target
from goap.errors import GoapError
from goap.explain.other_targets import OtherTarget, other_targets
from goap.explain.probe import Probe
from goap.expr.printer import to_source
from goap.expr.terms import Term
from goap.expr.values import MICRO, UndefinedError, format_value, to_micro
from goap.model.declarations import Action
from goap.model.domain import Domain
from goap.model.state import Context, State
from goap.search.replay import ActionResult, apply_action, replay, step_target, try_action
from goap.search.result import FoldedStep, fold_steps, format_rounded
from goap.search.trace import SearchNode


@dataclass(frozen=True, slots=True)
class CausalLink:
    """A precondition of a later step, or a goal condition, that is false without a certain step."""

    condition: Term
    step: int | None
    """The index of the later step that requires it; None for the goal."""
    target: str | None = None
    """The target that the condition reads, if any."""


@dataclass(frozen=True, slots=True)
class StepPurpose:
    """What one step of a plan is needed for."""

    action: str
    links: tuple[CausalLink, ...]
    """Empty if the step only changes what later steps cost or compute."""
    penalty: float = 0
    """The extra cost of the step because other agents have reserved its target."""
    travel: float | None = None
    """The cost of going to its target; None for an action without `go`."""
    work: float = 0
    """The rest of its cost."""
    others: tuple[OtherTarget, ...] = ()
    """The best few other targets for the step."""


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
    """How much less the action costs in all in the new plan; negative if it costs more."""


def why_each_step(probe: Probe, steps: Sequence[str]) -> tuple[StepPurpose, ...]:
    """Return what each step of a valid plan is needed for."""
    domain, context = probe.domain, replace(probe.context, start=probe.context.start or probe.state)
    taken = [
        (domain.action(n), replace(context, target=step_target(domain, n, context))) for n in steps
    ]
    others, state, purposes = other_targets(probe, steps), probe.state, []
    for at, (action, own) in enumerate(taken):
        result = try_action(domain, action, state, own)
        if not isinstance(result, ActionResult):
            raise GoapError(f"step {at + 1}, {steps[at]}: {result.reason}")
        links = tuple(_causal_links(probe.wants, context, taken, at, state))
        penalty = probe.candidates.penalties.get(own.target.name, 0) if own.target else 0
        travel, work = result.travel if action.go else None, result.cost - result.travel
        purposes.append(StepPurpose(steps[at], links, penalty, travel, work, others.get(at, ())))
        state = result.state
    return tuple(purposes)


def fold_purposes(purposes: Sequence[StepPurpose]) -> list[tuple[FoldedStep, StepPurpose]]:
    """Return (run of equal steps, its purpose) for each run. Links within a run are dropped."""
    folded = []
    for fold in fold_steps([purpose.action for purpose in purposes]):
        end = fold.first + fold.repeats
        links = (each for purpose in purposes[fold.first : end] for each in purpose.links)
        later = tuple(each for each in links if each.step is None or each.step >= end)
        work = sum(purpose.work for purpose in purposes[fold.first : end])
        folded.append((fold, replace(purposes[fold.first], links=later, work=work)))
    return folded


def describe_purpose(purpose: StepPurpose, steps: Sequence[str], goal: str) -> str:
    """Return text such as `gives HasAxe for step 2, ChopWood`, with each condition's first use."""
    first: dict[tuple[Term, str | None], int | None] = {}
    for link in purpose.links:
        first.setdefault((link.condition, link.target), link.step)
    uses = (
        f"{to_source(condition)} for {goal if step is None else f'step {step + 1}, {steps[step]}'}"
        for (condition, _), step in first.items()
    )
    parts = [f"gives {'; '.join(uses)}" if first else "changes what later steps cost or compute"]
    if purpose.penalty:
        parts.append(
            f"costs {format_value(purpose.penalty)} more, as another agent has claimed its target"
        )
    if purpose.travel:
        parts.append(describe_costs(purpose.travel, purpose.work))
    return "; ".join(parts)


def describe_costs(travel: float, work: float) -> str:
    """Return the parts of a step's cost: `travel 3.2 + work 1`."""
    return f"travel {format_rounded(round(travel, 6))} + work {format_rounded(round(work, 6))}"


def parse_steps(text: str, domain: Domain) -> list[str]:
    """Return the steps in text such as `A > B ×3`. If a name has a `>`, separate with ` > `."""
    steps = []
    for part in re.split(r"\s+(?:-?>|›)\s+", text.strip()):
        steps += [part] if part in domain.actions else re.split(r"\s*(?:-?>|›)\s*", part)
    return [each for step in steps if step for each in _unfold(step, domain)]


def why_not_plan(probe: Probe, steps: Sequence[str]) -> PlanComparison:
    """Explain why the plan is not `steps`: where they fail, or how much more they cost."""
    result = replay(probe.domain, steps, probe.state, goal=probe.goal, context=probe.context)
    for number, name in enumerate(steps[: len(result.states)], 1):
        if reason := probe.why_excluded(name) or probe.why_no_target(name):
            return PlanComparison(f"step {number}, {name}: {reason}")
    if not result.valid:
        return PlanComparison(result.fault)
    best = probe.plan.cost
    return PlanComparison(None, result.cost, None if best is None else round(result.cost - best, 6))


def plan_changes(old: Sequence[SearchNode], new: Sequence[SearchNode]) -> list[PlanChange]:
    """Return each action's change between two plans, given as node paths; greatest saving first."""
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
    wants: tuple[Term, ...],
    context: Context,
    steps: list[tuple[Action, Context]],
    skipped: int,
    state: State,
) -> Iterator[CausalLink]:
    """Yield the conditions that fail if one step is skipped. `state` is the state before it.

    Later steps take effect even if their preconditions fail, so one step is not blamed for all.
    """
    for index, (action, own) in enumerate(steps[skipped + 1 :], skipped + 1):
        for term in state.unmet(action.requires, own):
            yield CausalLink(
                term, index, own.target.name if own.target and reads_the_target(term) else None
            )
        try:
            state = apply_action(action, state, own)
        except UndefinedError:
            return
    yield from (CausalLink(term, None) for term in state.unmet(wants, context))


def _unfold(step: str, domain: Domain) -> list[str]:
    """Expand a repeat such as `Chop ×3` or `Chop x3` into a list of its steps."""
    fold = None if step in domain.actions else re.fullmatch(r"(.+?)\s+[×x]([1-9]\d{0,3})", step)
    return [fold[1]] * int(fold[2]) if fold else [step]


def _groups(path: Sequence[SearchNode]) -> list[tuple[str, int]]:
    """Return (action, number of steps) for each run of the same action on a path."""
    groups = groupby(
        (node for node in path[1:] if node.repeats), key=lambda node: node.action or ""
    )
    return [(name, sum(node.repeats for node in nodes)) for name, nodes in groups]


def _totals(path: Sequence[SearchNode]) -> tuple[Counter[str], Counter[str]]:
    """Return two counters by action: its steps on a path, and their cost in millionths."""
    uses, costs = Counter[str](), Counter[str]()
    for parent, node in pairwise(node for node in path if node.repeats or node.parent is None):
        uses[node.action or ""] += node.repeats
        costs[node.action or ""] += to_micro(node.g) - to_micro(parent.g)
    return uses, costs
