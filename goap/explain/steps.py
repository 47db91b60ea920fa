"""Why this step? And why not this plan?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from goap.explain.case import Case
from goap.model.actions import Action
from goap.model.domain import Domain
from goap.model.printer import text
from goap.model.replay import replay
from goap.model.state import State
from goap.model.terms import Term
from goap.model.values import UndefinedError, show
from goap.search.result import FoldedStep, fold_steps


@dataclass(frozen=True, slots=True)
class Service:
    """Without the step, this condition would fail."""

    condition: Term
    step: int | None
    """The index of the later step that requires it; None for the goal."""


@dataclass(frozen=True, slots=True)
class Purpose:
    action: str
    serves: tuple[Service, ...]
    """Empty for a step that only makes later ones cheaper, or able to have a value."""
    penalty: float = 0
    """The part of its cost that is for a target which others have claimed."""


def why_each_step(case: Case, steps: Sequence[str]) -> tuple[Purpose, ...]:
    """What each step of a valid plan is there for."""
    actions = [case.domain.actions[name] for name in steps]
    states = replay(case.domain, steps, case.state, context=case.context).states
    penalties = case.penalties
    return tuple(
        Purpose(name, tuple(_broken_without(case, actions, at, states[at])), penalties.get(name, 0))
        for at, name in enumerate(steps)
    )


def _broken_without(
    case: Case, actions: list[Action], skipped: int, state: State
) -> Iterator[Service]:
    """Later steps take effect all the same, so that one missing step is not blamed for all."""
    context = replace(case.context, start=case.context.start or case.state)
    for index, action in enumerate(actions[skipped + 1 :], skipped + 1):
        yield from (Service(term, index) for term in state.unmet(action.requires, context))
        try:
            state = state.after(action.effects, context)
        except UndefinedError:
            return
    yield from (Service(term, None) for term in state.unmet(case.wants, context))


def fold_purposes(purposes: Sequence[Purpose]) -> list[tuple[FoldedStep, Purpose]]:
    """Each fold of the plan, with what its steps do for those after it and for the goal."""
    folded = []
    for fold in fold_steps([purpose.action for purpose in purposes]):
        end = fold.first + fold.repeats
        services = (each for purpose in purposes[fold.first : end] for each in purpose.serves)
        later = tuple(each for each in services if each.step is None or each.step >= end)
        folded.append((fold, replace(purposes[fold.first], serves=later)))
    return folded


def say_purpose(purpose: Purpose, steps: Sequence[str], goal: str) -> str:
    """`gives HasAxe for step 2, ChopWood`: each condition with the first that needs it."""
    first: dict[Term, int | None] = {}
    for service in purpose.serves:
        first.setdefault(service.condition, service.step)
    parts = (
        f"{text(condition)} for {goal if step is None else f'step {step + 1}, {steps[step]}'}"
        for condition, step in first.items()
    )
    said = f"gives {'; '.join(parts)}" if first else "changes what later steps cost or compute"
    claimed = f"; costs {show(purpose.penalty)} more, as another agent has claimed its target"
    return said + claimed if purpose.penalty else said


@dataclass(frozen=True, slots=True)
class Comparison:
    fault: str | None
    """Where the sequence breaks or falls short; None if it reaches the goal."""
    cost: float | None
    extra: float | None
    """How much dearer it is than the search's plan, if both exist."""

    def __str__(self) -> str:
        if self.fault is not None:
            return f"It is no plan: {self.fault}."
        if self.extra is None or self.extra < 0:
            return f"It works, for {show(self.cost)}; a limit or a heuristic hid it."
        margin = f"{show(self.extra)} more than" if self.extra else "the same as"
        return f"It works, for {show(self.cost)}: {margin} the plan that was found."


def steps_of(typed: str, domain: Domain) -> list[str]:
    """The actions in `A > B ×3`. A name that itself holds a `>` is found between spaced ones."""
    steps = []
    for part in re.split(r"\s+(?:-?>|›)\s+", typed.strip()):
        steps += [part] if part in domain.actions else re.split(r"\s*(?:-?>|›)\s*", part)
    return [each for step in steps if step for each in _unfolded(step, domain)]


def _unfolded(step: str, domain: Domain) -> list[str]:
    """`Chop ×3`, or `Chop x3`, as three steps."""
    fold = None if step in domain.actions else re.fullmatch(r"(.+?)\s+[×x]([1-9]\d{0,3})", step)
    return [fold[1]] * int(fold[2]) if fold else [step]


def why_not_plan(case: Case, steps: Sequence[str]) -> Comparison:
    result = replay(case.domain, steps, case.state, goal=case.goal, context=case.context)
    for number, name in enumerate(steps[: len(result.states)], 1):
        if name in case.options.disabled:
            return Comparison(f"step {number}, {name}: {case.exclusion(name)}", None, None)
    if not result.valid:
        return Comparison(result.fault, None, None)
    best = case.plan.cost
    return Comparison(None, result.cost, None if best is None else round(result.cost - best, 6))
