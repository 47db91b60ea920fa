"""How a search ended."""

from enum import StrEnum
from typing import NamedTuple

from goap.model.values import show


class Status(StrEnum):
    FOUND = "found"
    SATISFIED = "satisfied"
    """The goal already holds: the plan is empty and costs nothing."""
    UNREACHABLE = "unreachable"
    """Proved, whatever the limits."""
    DEPTH_LIMIT = "depth_limit"
    EXPANSION_LIMIT = "expansion_limit"
    NO_GOAL = "no_goal"
    """No goal is both relevant and unmet."""


class Plan(NamedTuple):
    """The answer to a planning question. It is true if the goal is reached or already holds."""

    status: Status
    goal: str | None = None
    steps: tuple[str, ...] = ()
    cost: float | None = None
    optimal: bool = False
    """No cheaper plan fits the limits."""
    expanded: int = 0
    """Nodes taken from the open list, the goal's included."""
    compiled: bool = False
    """The compiled kernel ran."""
    bound: float | None = None
    """No plan costs less than this. It is `cost` if the plan is optimal, and None with no plan."""

    def __bool__(self) -> bool:
        return self.cost is not None

    def __str__(self) -> str:
        match self.status:
            case Status.FOUND:
                return f"{' > '.join(self.steps)} (cost {show(self.cost)})"
            case Status.SATISFIED:
                return f"{self.goal} already holds"
            case Status.UNREACHABLE:
                return f"no plan: {self.goal} cannot be reached"
            case Status.DEPTH_LIMIT:
                return f"no plan for {self.goal} fits within max_depth"
            case Status.EXPANSION_LIMIT:
                return f"no plan for {self.goal} within {self.expanded:,} expansions"
            case Status.NO_GOAL:
                return "no goal is both relevant and unmet"
