"""The Search menu: ask why a plan was chosen, and step through the search that found it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Final

from PySide6.QtWidgets import QMainWindow

from goap.analysis.graph.model import NodeKind
from studio.commands.command import Menu, MenuOption
from studio.models.debugger.breakpoints import (
    SearchBreakpoint,
    SearchBreakpointKind,
    breakpoint_error,
)
from studio.models.debugger.snapshot import SearchSnapshot
from studio.models.debugger.stepper import SPEEDS
from studio.models.debugger.text import format_amount, heuristic_name, run_name
from studio.models.debugger.tree import SortColumn, SortOrder
from studio.models.notifier import Question
from studio.models.session import Page, Session
from studio.models.variants import decision_row

_Kind = SearchBreakpointKind
_PROMPTS: Final = {
    _Kind.CONDITION: ("When a condition holds", "Condition, written as in the domain"),
    _Kind.ACTION: ("On an action", "Action"),
    _Kind.DEPTH: ("At a depth", "Depth, at least"),
    _Kind.COST: ("At a cost", "Cost so far, at least"),
}
"""For each kind of breakpoint that takes a value: its menu entry, and the label of its field."""


class SearchMenu(Menu):
    """The commands of the Why page and of the search debugger."""

    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__(window, session, "&Search")
        self._stepper = stepper = session.stepper
        add, choice, stepping = self.add, self.add_choice, self._is_stepping
        can_rewind, can_advance = partial(self._can_move, -1), partial(self._can_move, 1)

        show_why = partial(session.navigation.turn_to, Page.WHY)
        self.why = add("Why?", "F4", "help-circle-outline", show_why, self._has_decision)
        ask, can_ask = self._ask_why_not, self._can_ask_why_not
        self.why_not = add("Why not this action?", "Shift+F4", "help-rhombus", ask, can_ask)
        self.add_separator()
        self.begin = add(
            "Step this search", "F11", "debug-step-into", self._begin, self._has_search
        )
        self.add_separator()
        self.step_tools = [
            add("Restart", "Ctrl+Shift+F5", "skip-backward", partial(stepper.go_to, 0), can_rewind),
            add("Back", "Shift+F10", "step-backward", partial(stepper.move, -1), can_rewind),
            add("Step", "F10", "step-forward", partial(stepper.move, 1), can_advance),
            play := add("Play", "Ctrl+F5", "play-outline", stepper.play, can_advance),
            add("Continue", "F5", "fast-forward", stepper.run, can_advance),
            add("End", "Shift+F5", "skip-forward", stepper.run_to_end, can_advance),
        ]
        self._play = play
        self.add_separator()
        with self.submenu("Go to"):
            self._add_jump("Previous phase", "Alt+[", "page-first", _phase_starts, -1)
            self._add_jump("Next phase", "Alt+]", "page-last", _phase_starts, 1)
            self._add_jump("Previous plan", "Alt+,", "trending-up", _plan_steps, -1)
            self._add_jump("Next plan", "Alt+.", "trending-down", _plan_steps, 1)
        self.node_tools = [
            add("Jump here", "Ctrl+F10", "ray-end", self._run_to_node, self._has_selected_node),
            add("Search from here", "Ctrl+F11", "source-branch", self._branch, self._can_branch),
        ]
        self.add_separator()
        unbranch = partial(stepper.search_from, None)
        with self.submenu("Options"):
            self.tree_tools = [
                choice("Phase", "Alt+F11", "stairs", self._phases, self._has_phases, self._phase),
                choice(
                    "Search of",
                    "Ctrl+F12",
                    "flag-outline",
                    self._goals,
                    self._has_goals,
                    self._goal,
                ),
                choice(
                    "Heuristic",
                    "Ctrl+U",
                    "compass-outline",
                    self._heuristics,
                    stepping,
                    self._heuristic,
                ),
                self.add_toggle(
                    "Backward",
                    "Ctrl+Shift+U",
                    "swap-horizontal",
                    lambda: stepper.vary(backward=not self._is_backward()),
                    lambda: stepping() and stepper.problem and stepper.problem.can_reverse,
                    self._is_backward,
                ),
                self.add_toggle(
                    "Whole tree",
                    "Shift+F11",
                    "chart-scatter-plot",
                    lambda: stepper.set_overview(shown=not stepper.shows_overview),
                    stepping,
                    lambda: stepper.shows_overview,
                ),
                choice("Speed", "Alt+F5", "speedometer", self._speeds, stepping, self._speed),
                choice("Break", "Shift+F9", "record-circle-outline", self._breakpoints, stepping),
                add("First start", "Ctrl+Shift+F11", "undo-variant", unbranch, self._has_branched),
            ]
        add(
            "Break on this action",
            "F9",
            "record",
            self._toggle_breakpoint,
            lambda: stepping() and stepper.node,
        )
        add(
            "Remove all breakpoints",
            "Ctrl+Shift+F9",
            "close-circle-outline",
            self._remove_breakpoints,
            lambda: stepping() and stepper.breakpoints.enabled,
        )
        choice("Sort the lists", "Alt+F10", "sort", self._sort_orders, stepping)

    def refresh(self) -> None:
        is_moving = self._stepper.is_moving
        self._play.rename(*(("Stop", "stop") if is_moving else ("Play", "play-outline")))
        super().refresh()

    def _has_decision(self) -> object:
        return self._session.moment and self._session.moment.choice

    def _can_ask_why_not(self) -> object:
        node = self._session.navigation.selection
        return self._has_decision() and node and node.kind is NodeKind.ACTION

    def _ask_why_not(self) -> None:
        self._session.navigation.ask_why(self._session.navigation.selection)

    def _has_search(self) -> object:
        return (moment := self._session.moment) and moment.choice and moment.choice.search

    def _begin(self) -> None:
        """Open the search debugger on the selected goal, or else on the plan's goal."""
        moment, node = self._session.moment, self._session.navigation.selection
        row = decision_row(moment, node) if moment and node and node.kind is NodeKind.GOAL else None
        self._session.navigation.step_search(row.goal if row else "")

    def _is_stepping(self) -> bool:
        return self._session.navigation.page is Page.SEARCH and self._stepper.problem is not None

    def _can_move(self, direction: int) -> bool:
        return self._is_stepping() and self._stepper.can_move(direction)

    def _has_selected_node(self) -> bool:
        return self._is_stepping() and self._stepper.selected_node is not None

    def _run_to_node(self) -> None:
        self._stepper.run_to(self._stepper.node)

    def _branch(self) -> None:
        self._stepper.search_from(self._stepper.node)

    def _can_branch(self) -> object:
        return self._is_stepping() and self._stepper.node and not self._is_backward()

    def _has_branched(self) -> object:
        problem = self._stepper.problem
        return self._is_stepping() and problem and problem.state is not None

    def _is_backward(self) -> bool:
        return self._stepper.problem is not None and self._stepper.problem.backward

    def _add_jump(
        self,
        text: str,
        keys: str,
        symbol: str,
        stops: Callable[[SearchSnapshot], list[int]],
        direction: int,
    ) -> None:
        """Add a command that jumps to the next (`direction` 1) or previous (-1) of `stops`."""

        def distance() -> int:
            if (position := self._stepper.position) is None or not self._has_phases():
                return 0
            ahead = (direction * (stop - position.number) for stop in stops(position.search))
            return direction * min((steps for steps in ahead if steps > 0), default=0)

        self.add(text, keys, symbol, lambda: self._stepper.move(distance()), distance)

    def _has_phases(self) -> bool:
        position = self._stepper.position
        return self._is_stepping() and position is not None and not position.search.is_single_run

    def _phase(self) -> str:
        return self._stepper.position.stage.phase if self._stepper.position else ""

    def _phases(self) -> Iterator[MenuOption]:
        if (position := self._stepper.position) is not None:
            for stage in position.search.stages:
                run = run_name(position.search.trees[stage.run])
                text = f"{stage.phase}: {run}, steps {stage.first:,} to {stage.last:,}"
                choose = partial(self._stepper.go_to, stage.first)
                yield MenuOption(text, choose, stage == position.stage)

    def _has_goals(self) -> object:
        """Return whether to offer the searches of the other goals in the decision."""
        choice = self._session.moment and self._session.moment.choice
        has_several = self._is_stepping() and choice and len(choice.searches) > 1
        return has_several and choice and (choice.reason or self._stepper.goal)

    def _goal(self) -> str:
        return self._stepper.problem.record.goal if self._stepper.problem else ""

    def _goals(self) -> Iterator[MenuOption]:
        choice = self._session.moment and self._session.moment.choice
        for goal in choice.searches if choice else ():
            choose = partial(self._session.navigation.step_search, goal)
            yield MenuOption(goal, choose, goal == self._goal())

    def _heuristic(self) -> str:
        return heuristic_name(self._stepper.problem.heuristic) if self._stepper.problem else ""

    def _heuristics(self) -> Iterator[MenuOption]:
        for heuristic in self._stepper.problem.heuristics if self._stepper.problem else ():
            name = heuristic_name(heuristic)
            choose = partial(self._stepper.vary, heuristic=heuristic)
            yield MenuOption(name, choose, name == self._heuristic())

    def _speed(self) -> str:
        return f"{self._stepper.speed:,}/s" if self._stepper.problem else ""

    def _speeds(self) -> Iterator[MenuOption]:
        for speed in SPEEDS:
            choose = partial(self._stepper.set_speed, speed)
            yield MenuOption(f"{speed:,} a second", choose, speed == self._stepper.speed)

    def _sort_orders(self) -> Iterator[MenuOption]:
        for kind, order in self._stepper.sort_orders.items():
            for column in SortColumn:
                reverses = column is order.column and column is not SortColumn.SEARCH_ORDER
                new = SortOrder(column, descending=reverses and not order.descending)
                choose = partial(self._stepper.sort, kind, new)
                yield MenuOption(f"The {kind} list by {column}", choose, column is order.column)

    def _breakpoints(self) -> Iterator[MenuOption]:
        for kind, (text, _) in _PROMPTS.items():
            yield MenuOption(f"{text}…", partial(self._ask_for_breakpoint, kind))
        at_goal = partial(self._stepper.add_breakpoint, SearchBreakpoint(_Kind.GOAL))
        yield MenuOption("On reaching the goal", at_goal)

    def _ask_for_breakpoint(self, kind: SearchBreakpointKind) -> None:
        stepper, (title, label) = self._stepper, _PROMPTS[kind]
        if (step := stepper.step) is None:
            return
        tree, node = step.tree, stepper.node

        def add(typed: str) -> None:
            stepper.add_breakpoint(SearchBreakpoint(kind, typed.strip()))

        def validate(typed: str) -> str:
            return breakpoint_error(SearchBreakpoint(kind, typed.strip()), tree)

        suggestions = {
            _Kind.ACTION: tree.action_name(node) if node else "",
            _Kind.DEPTH: str(tree.trace.depth(node) + 1),
            _Kind.COST: format_amount(tree.costs(node)[2]).replace(",", ""),
        }
        text = "Continue and Play will stop at each step that takes such a node."
        title, entry = f"Break {title.lower()}", (label, suggestions.get(kind, ""))
        question = Question(title, text, {"Add": add}, entry, risky=False, validate=validate)
        self._session.notifier.ask(question)

    def _toggle_breakpoint(self) -> None:
        stepper = self._stepper
        if stepper.step is not None:
            point = SearchBreakpoint(_Kind.ACTION, stepper.step.tree.action_name(stepper.node))
            if stepper.breakpoints.enabled.pop(point, None) is None:
                stepper.breakpoints.enabled[point] = True
            self._session.notifier.changed()

    def _remove_breakpoints(self) -> None:
        self._stepper.breakpoints.enabled.clear()
        self._session.notifier.changed()


def _phase_starts(search: SearchSnapshot) -> list[int]:
    return [stage.first for stage in search.stages]


def _plan_steps(search: SearchSnapshot) -> list[int]:
    return [plan.step for plan in search.plans]
