"""The result of a search, and the text for plans, costs and counts."""

import math
from collections.abc import Sequence
from enum import StrEnum
from itertools import groupby
from typing import Final, NamedTuple

from goap.expr.values import Value, format_value

MAX_UNFOLDED_STEPS: Final = 6
"""A plan with more steps than this is shown with its repeats folded."""
_LONGEST_CYCLE: Final = 16


class Status(StrEnum):
    """How a search ended."""

    FOUND = "found"
    SATISFIED = "satisfied"
    """The goal already holds: the plan is empty and costs nothing."""
    UNREACHABLE = "unreachable"
    """It is proved that no plan exists, whatever the limits."""
    DEPTH_LIMIT = "depth_limit"
    EXPANSION_LIMIT = "expansion_limit"
    NEAREST_LIMIT = "nearest_limit"
    """No plan uses only the candidates that `nearest` keeps, but one may use others."""
    NO_GOAL = "no_goal"
    """No goal is both relevant and unmet."""


class FoldedStep(NamedTuple):
    """Consecutive steps of a plan that take the same action."""

    action: str
    repeats: int
    first: int
    """The position of the first of them in the plan."""

    def __str__(self) -> str:
        return self.action if self.repeats == 1 else f"{self.action} ×{self.repeats}"


class StepCycle(NamedTuple):
    """Consecutive folded steps that a plan repeats. With one round, there is only one of them."""

    folds: Sequence[FoldedStep]
    """The steps of the first round."""
    rounds: int

    @property
    def steps(self) -> range:
        """The positions in the plan of all the rounds' steps."""
        first = self.folds[0].first
        return range(first, first + self.rounds * sum(fold.repeats for fold in self.folds))

    def round_at(self, position: int) -> tuple[int, list[FoldedStep]]:
        """Return the round that is nearest to a position in the plan, from 0, and its steps."""
        length = len(self.steps) // self.rounds
        number = min(max((position - self.steps.start) // length, 0), self.rounds - 1)
        return number, [fold._replace(first=fold.first + number * length) for fold in self.folds]

    def __str__(self) -> str:
        text = " > ".join(map(str, self.folds))
        return text if self.rounds == 1 else f"({text}) ×{self.rounds}"


def fold_steps(steps: Sequence[str], most_unfolded: int = MAX_UNFOLDED_STEPS) -> list[FoldedStep]:
    """Group the steps for display: one by one in a short plan, and as `Chop ×8` in a long one."""
    if len(steps) <= most_unfolded:
        return [FoldedStep(action, 1, at) for at, action in enumerate(steps)]
    folded, first = [], 0
    for action, group in groupby(steps):
        folded.append(FoldedStep(action, len(list(group)), first))
        first += folded[-1].repeats
    return folded


def fold_cycles(steps: Sequence[str], most_unfolded: int = MAX_UNFOLDED_STEPS) -> list[StepCycle]:
    """Group the steps as `fold_steps` does. In a long plan, also group repeated sequences."""
    folds = fold_steps(steps, most_unfolded)
    parts, cycles, at = [*map(str, folds)], [], 0
    while at < len(parts):
        length, rounds = _longest_cycle(parts, at) if len(steps) > MAX_UNFOLDED_STEPS else (1, 1)
        cycles.append(StepCycle(folds[at : at + length], rounds))
        at += length * rounds
    return cycles


def format_steps(steps: Sequence[str]) -> str:
    """Format a plan. A long one has its repeats grouped: `GetAxe > (Chop ×8 > GoCamp) ×3`."""
    return " > ".join(map(str, fold_cycles(steps)))


def _longest_cycle(parts: list[str], first: int) -> tuple[int, int]:
    """Return (length, rounds) of the repeated sequence at `first` that covers the most parts."""
    best = 1, 1
    for length in range(2, _LONGEST_CYCLE + 1):
        cycle, rounds = parts[first : first + length], 1
        while parts[first + rounds * length : first + (rounds + 1) * length] == cycle:
            rounds += 1
        if rounds > 1 and length * rounds > best[0] * best[1]:
            best = length, rounds
    return best


def is_useful_bound(cost: float | None, bound: float | None) -> bool:
    """Return True if a lower bound is worth showing: it is over a tenth of the cost."""
    return cost is not None and bound is not None and cost < 10 * bound


def format_gap(cost: float, bound: float | None) -> str:
    """Say how far a cost may be above the best possible: `at most 8% over the cheapest`."""
    if bound is not None and bound >= cost:
        return "the cheapest"
    if not bound or not is_useful_bound(cost, bound):
        return "not proved the cheapest"
    percent = max(math.ceil(round(100 * (cost - bound) / bound, 6)), 1)
    return f"at most {percent:,}% over the cheapest"


class Plan(NamedTuple):
    """The result of a search. It is true if it reaches the goal, or the goal already holds."""

    status: Status
    goal: str | None = None
    steps: tuple[str, ...] = ()
    cost: float | None = None
    optimal: bool = False
    """It is proved that no cheaper plan fits the depth cap."""
    expanded: int = 0
    """Nodes taken from the open list, the goal's included."""
    compiled: bool = False
    """The compiled kernel ran."""
    bound: float | None = None
    """No plan costs less. It is `cost` if the plan is optimal.

    It is None with no plan, and in a plan that was recorded or reported without one.
    """

    @property
    def cost_text(self) -> str:
        """The cost as text: `cost 7` if optimal, or `cost 334, at most 8% over the cheapest`."""
        if self.optimal or self.cost is None:
            return f"cost {format_value(self.cost)}"
        return f"cost {format_value(self.cost)}, {format_gap(self.cost, self.bound)}"

    def __bool__(self) -> bool:
        return self.cost is not None

    def __str__(self) -> str:
        match self.status:
            case Status.FOUND:
                return f"{format_steps(self.steps)} ({self.cost_text})"
            case Status.SATISFIED:
                return f"{self.goal} already holds"
            case Status.UNREACHABLE:
                return f"no plan: {self.goal} cannot be reached"
            case Status.DEPTH_LIMIT:
                return f"no plan for {self.goal} fits within max_depth"
            case Status.EXPANSION_LIMIT:
                return f"no plan for {self.goal} within {self.expanded:,} expansions"
            case Status.NEAREST_LIMIT:
                return f"no plan for {self.goal} with the nearest candidates"
            case Status.NO_GOAL:
                return "no goal is both relevant and unmet"


def format_rounded(value: Value) -> str:
    """Format a value. A float keeps two decimals, unless that would make it 0."""
    return format_value(
        round(value, 2) if isinstance(value, float) and abs(value) >= 0.01 else value
    )


def format_count(count: int, noun: str) -> str:
    """Format a count with its noun: `1 step`, `1,200 steps`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_step_numbers(fold: FoldedStep) -> str:
    """Format the step numbers of a group of repeated steps, counted from 1: `3`, or `3-10`."""
    return f"{fold.first + 1}" + (f"-{fold.first + fold.repeats}" if fold.repeats > 1 else "")


def format_step_progress(fold: FoldedStep, position: int) -> str:
    """Format the progress through a group of repeated steps, at step `position`: `Chop 3/8`."""
    if fold.repeats == 1:
        return fold.action
    return f"{fold.action} {position - fold.first + 1}/{fold.repeats}"
