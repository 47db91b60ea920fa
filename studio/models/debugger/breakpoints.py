"""The search debugger's breakpoints, which stop Continue and Play at a matching node."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from goap.errors import GoapError
from goap.explain.expansion import node_filter
from goap.expr.values import to_micro
from goap.formats.scalars import parse_literal
from studio.models.debugger.snapshot import SearchPosition, SearchSnapshot
from studio.models.debugger.tree import SearchTree

_SCAN_SECONDS: Final = 0.06
_STEPS_PER_CLOCK_CHECK: Final = 128


class SearchBreakpointKind(StrEnum):
    """What a breakpoint tests. Each value is the start of the breakpoint's label."""

    CONDITION = "when"
    ACTION = "on"
    DEPTH = "depth ≥"
    COST = "cost ≥"
    GOAL = "on reaching the goal"


@dataclass(frozen=True, slots=True)
class SearchBreakpoint:
    """A condition that stops the search debugger. It is kept as text, to survive domain edits."""

    kind: SearchBreakpointKind
    text: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.text}".strip()

    @property
    def stop_text(self) -> str:
        """The words that follow "Stopped" in the step's description: `at depth ≥ 2`."""
        is_limit = self.kind in (SearchBreakpointKind.DEPTH, SearchBreakpointKind.COST)
        return f"at {self}" if is_limit else str(self)

    def node_test(self, tree: SearchTree) -> Callable[[int], object]:
        """Return a function that tells whether a node of `tree` hits this breakpoint.

        Raise `GoapError` if the breakpoint's text is not valid for this search.
        """
        match self.kind:
            case SearchBreakpointKind.CONDITION:
                return node_filter(tree.trace, self.text)
            case SearchBreakpointKind.ACTION:
                wanted, actions = self._action_numbers(tree), tree.action.data
                return lambda node: actions[node] in wanted
            case SearchBreakpointKind.DEPTH:
                depths, depth = tree.depth.data, self._number()
                return lambda node: depths[node] >= depth
            case SearchBreakpointKind.COST:
                costs, cost = tree.g.data, to_micro(self._number())
                return lambda node: costs[node] >= cost
            case SearchBreakpointKind.GOAL:
                last = next(reversed(tree.plan), None)
                return lambda node: node == last

    def _action_numbers(self, tree: SearchTree) -> set[int]:
        """Return the indexes in `trace.actions` of the action or variant that `text` names."""
        prefix, names = f"{self.text}(", enumerate(tree.trace.actions)
        found = {at for at, name in names if name == self.text or name.startswith(prefix)}
        if not found:
            tree.trace.task.domain.action(self.text)  # Raises if the name is unknown.
        return found

    def _number(self) -> float:
        number = parse_literal(self.text)
        if isinstance(number, bool) or not isinstance(number, int | float) or not number >= 0:
            raise GoapError(f"a depth or a cost is a number from 0 up, not '{self.text}'")
        return min(number, 1e18)


class SearchBreakpoints:
    """All of the search debugger's breakpoints."""

    def __init__(self) -> None:
        self.enabled: dict[SearchBreakpoint, bool] = {}
        """Each breakpoint and whether it is on, in the order in which they were added."""

    def toggle(self, point: SearchBreakpoint) -> None:
        self.enabled[point] = not self.enabled[point]

    def remove(self, point: SearchBreakpoint) -> None:
        self.enabled.pop(point, None)

    def scan(
        self, search: SearchSnapshot, after: int, until: int
    ) -> tuple[int, SearchBreakpoint | None]:
        """Return the first step past `after` that hits a breakpoint, and that breakpoint.

        With no hit, return the last step tested and None. That step is `until`, or an earlier one
        if the time for one frame ran out.
        """
        deadline, hit = time.monotonic() + _SCAN_SECONDS, None
        while after < until and hit is None:
            position = SearchPosition(search, after + 1)
            offset = position.number - position.step.number
            last = min(until, position.stage.last) - offset
            reached, hit = self._scan_run(position.step.tree, after - offset, last, deadline)
            after = reached + offset
            if reached < last:
                break
        return after, hit

    def _scan_run(
        self, tree: SearchTree, after: int, until: int, deadline: float
    ) -> tuple[int, SearchBreakpoint | None]:
        tests = {}
        for point in filter(self.enabled.get, self.enabled):
            with suppress(GoapError):
                tests[point] = point.node_test(tree)
        for first in range(after, until, _STEPS_PER_CLOCK_CHECK) if tests else ():
            last = min(first + _STEPS_PER_CLOCK_CHECK, until)
            for step, node in enumerate(tree.order[first:last].tolist(), first + 1):
                for point, test in tests.items():
                    if test(node):
                        return step, point
            if time.monotonic() > deadline:
                return last, None
        return until, None


def breakpoint_error(point: SearchBreakpoint, tree: SearchTree) -> str:
    """Return why a breakpoint is not valid for this search, or an empty string if it is."""
    try:
        point.node_test(tree)
    except GoapError as error:
        return str(error)
    return ""
