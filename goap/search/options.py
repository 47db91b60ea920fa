"""How to search."""

from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Final

from goap.model.domain import Domain, Limits
from goap.model.grounding import grounded
from goap.model.merging import in_group

DEFAULT_MAX_EXPANSIONS: Final = 200_000


class Heuristic(StrEnum):
    AUTO = "auto"
    """The goal's own if it has one, and otherwise an admissible one that suits the task."""
    BLIND = "blind"
    HMAX = "hmax"
    LMCUT = "lmcut"
    COUNT = "count"
    OWN = "own"

    @property
    def admissible(self) -> bool:
        """It never overestimates, so its plans are the cheapest."""
        return self in (Heuristic.BLIND, Heuristic.HMAX, Heuristic.LMCUT)


@dataclass(frozen=True, slots=True)
class Options:
    heuristic: Heuristic = Heuristic.AUTO
    backward: bool = False
    limits: Limits = field(default_factory=Limits)
    """Laid over the domain's own."""
    disabled: frozenset[str] = frozenset()
    """Actions that the plan may not use."""
    reference: bool = False
    """Use the reference kernel even where the compiled one is installed."""
    first: bool = False
    """Stop at the first plan."""
    optimal: bool = False
    """Accept only a plan that is proved the cheapest."""


@dataclass(frozen=True, slots=True)
class GroundedOptions(Options):
    """For a grounded domain: `disabled` already holds all that the mode leaves out."""

    @classmethod
    def of(cls, options: Options, disabled: frozenset[str]) -> "GroundedOptions":
        values = {each.name: getattr(options, each.name) for each in fields(options)}
        return replace(cls(**values), disabled=disabled)


def ground_goal(domain: Domain, goal: str, options: Options) -> tuple[Domain, Options]:
    """The domain and the options with which `goal` is searched when there is no game.

    Unless the domain is `given` a mode, the mode is the first that has the goal.
    """
    name = domain.goal(goal).name
    having = (mode for mode in domain.modes if name not in domain.outside(mode)[1])
    ground = grounded(domain)
    return ground, restrict_actions(
        domain, ground, name, options, domain.mode or next(having, None)
    )


def restrict_actions(
    domain: Domain, ground: Domain, goal: str, options: Options, mode: str | None
) -> Options:
    """`options`, with every action of `ground` disabled that may not serve `goal` in `mode`."""
    within = domain.goals[goal].within
    if ground is domain and mode is None and not within:
        return options
    for name in options.disabled:
        domain.action(name)
    off = options.disabled | domain.outside(mode)[0]
    disabled = (
        name
        for name, action in ground.actions.items()
        if name in off
        or domain.action(name).name in off
        or (within and not in_group(action.group, within))
    )
    return GroundedOptions.of(options, frozenset(disabled))


def variants(domain: Domain, goal: str) -> list[str]:
    """The goals that `goal` stands for: itself, or one for each of its candidates."""
    if goal in grounded(domain).goals or goal not in domain.goals:
        grounded(domain).goal(goal)
        return [goal]
    return [name for name in grounded(domain).goals if domain.goal(name).name == goal]
