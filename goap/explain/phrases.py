"""Numbers and folded steps, as they are said in a sentence."""

from goap.model.values import Value, show
from goap.search.result import FoldedStep


def rounded(value: Value) -> str:
    """A float keeps two decimals, unless that would make it 0."""
    return show(round(value, 2) if isinstance(value, float) and abs(value) >= 0.01 else value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def step_numbers(fold: FoldedStep) -> str:
    """Its place in the plan, from 1: `3`, or `3-10`."""
    return f"{fold.first + 1}" + (f"-{fold.first + fold.repeats}" if fold.repeats > 1 else "")


def step_progress(fold: FoldedStep, position: int) -> str:
    """`Chop 3/8`, for the fold that holds the step at `position`."""
    if fold.repeats == 1:
        return fold.action
    return f"{fold.action} {position - fold.first + 1}/{fold.repeats}"
