"""Asking why."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Final

from PySide6.QtWidgets import QWidget

from goap.analysis.graph.model import NodeKind
from studio.commands.command import ChoiceCommand, MenuCommand, MenuOption, ToggleCommand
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

# MERGED: Stepping a search.

_ASKED: Final = {
    SearchBreakpointKind.CONDITION: (
        "When a condition holds",
        "Condition, written as in the domain",
    ),
    SearchBreakpointKind.ACTION: ("On an action", "Action"),
    SearchBreakpointKind.DEPTH: ("At a depth", "Depth, at least"),
    SearchBreakpointKind.COST: ("At a cost", "Cost so far, at least"),
}


class SearchMenu:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._session, self._stepper = session, session.stepper
        stepper, new, choice = (
            session.stepper,
            partial(MenuCommand, window),
            partial(ChoiceCommand, window),
        )
        stepping = self._stepping

        def can(direction: int) -> Callable[[], bool]:
            return lambda: stepping() and stepper.can_move(direction)

        def has_search() -> object:
            return session.moment and session.moment.choice and session.moment.choice.search

        def can_branch() -> object:
            return stepping() and stepper.node and stepper.problem and not stepper.problem.backward

        def has_branched() -> object:
            return stepping() and stepper.problem and stepper.problem.state is not None

        def has_rivals() -> object:
            made = session.moment and session.moment.choice
            return stepping() and made and len(made.searches) > 1 and (made.reason or stepper.goal)

        def remove_all() -> None:
            stepper.breakpoints.enabled.clear()
            session.notifier.changed()

        def said(text: Callable[[], str]) -> Callable[[], str]:
            return lambda: text() if stepper.problem else ""

        self.begin = new("Step this search", "F11", "debug-step-into", self._begin, has_search)
        self.play = new("Play", "Ctrl+F5", "play-outline", stepper.play, can(1))
        self._moving = False
        self.tools = [
            new("Restart", "Ctrl+Shift+F5", "skip-backward", partial(stepper.go_to, 0), can(-1)),
            new("Back", "Shift+F10", "step-backward", partial(stepper.move, -1), can(-1)),
            new("Step", "F10", "step-forward", partial(stepper.move, 1), can(1)),
            self.play,
            new("Run", "F5", "fast-forward", stepper.run, can(1)),
            new("End", "Shift+F5", "skip-forward", stepper.run_to_end, can(1)),
        ]
        self.on_a_node = [
            new(
                "Run to here",
                "Ctrl+F10",
                "ray-end",
                lambda: stepper.run_to(stepper.node),
                lambda: stepping() and stepper.selected_node is not None,
            ),
            new(
                "Search from here",
                "Ctrl+F11",
                "source-branch",
                lambda: stepper.search_from(stepper.node),
                can_branch,
            ),
        ]
        heuristic, speed = said(self._heuristic), said(lambda: f"{stepper.speed:,}/s")
        jumps = [
            self._jump(window, "Previous phase", "Alt+[", "page-first", _phase_starts, -1),
            self._jump(window, "Next phase", "Alt+]", "page-last", _phase_starts, 1),
            self._jump(window, "Previous plan", "Alt+,", "trending-up", _plan_steps, -1),
            self._jump(window, "Next plan", "Alt+.", "trending-down", _plan_steps, 1),
        ]
        self.on_the_tree = [
            choice("Phase", "Alt+F11", "stairs", self._phases, self._is_long, self._phase),
            choice(
                "Search of", "Ctrl+F12", "flag-outline", self._goals, has_rivals, said(self._goal)
            ),
            choice("Heuristic", "Ctrl+U", "compass-outline", self._heuristics, stepping, heuristic),
            ToggleCommand(
                window,
                "Backward",
                "Ctrl+Shift+U",
                "swap-horizontal",
                lambda: stepper.vary(backward=not self._backward()),
                lambda: stepping() and stepper.problem and stepper.problem.can_reverse,
                self._backward,
            ),
            ToggleCommand(
                window,
                "Whole tree",
                "Shift+F11",
                "chart-scatter-plot",
                lambda: stepper.set_overview(shown=not stepper.shows_overview),
                stepping,
                lambda: stepper.shows_overview,
            ),
            choice("Speed", "Alt+F5", "speedometer", self._speeds, stepping, speed),
            choice("Break", "Shift+F9", "record-circle-outline", self._breakpoints, stepping),
            new(
                "First start",
                "Ctrl+Shift+F11",
                "undo-variant",
                partial(stepper.search_from, None),
                has_branched,
            ),
        ]
        self.entries: list[MenuCommand | None] = [
            *(self.begin, None, *self.tools, None, *jumps, None, *self.on_a_node),
            *(None, *self.on_the_tree),
            new(
                "Break on this action",
                "F9",
                "record",
                self._toggle,
                lambda: stepping() and stepper.node,
            ),
            new(
                "Remove all breakpoints",
                "Ctrl+Shift+F9",
                "close-circle-outline",
                remove_all,
                lambda: stepping() and stepper.breakpoints.enabled,
            ),
            choice("Sort the lists", "Alt+F10", "sort", self._orders, stepping),
        ]

    def refresh(self) -> None:
        if self._stepper.is_moving != self._moving:
            self._moving = self._stepper.is_moving
            self.play.rename(*(("Stop", "stop") if self._moving else ("Play", "play-outline")))

    def _begin(self) -> None:
        """With a goal selected, its own search; otherwise that of the plan."""
        moment, node = self._session.moment, self._session.navigation.selection
        row = decision_row(moment, node) if moment and node and node.kind is NodeKind.GOAL else None
        self._session.navigation.step_search(row.goal if row else "")

    def _stepping(self) -> bool:
        return self._session.navigation.page is Page.SEARCH and self._stepper.problem is not None

    def _is_long(self) -> bool:
        position = self._stepper.position
        return self._stepping() and position is not None and not position.search.is_single_run

    def _jump(
        self,
        window: QWidget,
        text: str,
        keys: str,
        symbol: str,
        stops: Callable[[SearchSnapshot], list[int]],
        direction: int,
    ) -> MenuCommand:
        """A command that goes to the nearest of `stops` in one direction."""

        def distance() -> int:
            if (at := self._stepper.position) is None or not self._is_long():
                return 0
            ahead = (direction * (stop - at.number) for stop in stops(at.search))
            return direction * min((steps for steps in ahead if steps > 0), default=0)

        return MenuCommand(
            window, text, keys, symbol, lambda: self._stepper.move(distance()), distance
        )

    def _phase(self) -> str:
        return self._stepper.position.stage.phase if self._stepper.position else ""

    def _phases(self) -> Iterator[MenuOption]:
        if (at := self._stepper.position) is not None:
            for stage in at.search.stages:
                run = run_name(at.search.trees[stage.run])
                text = f"{stage.phase}: {run}, steps {stage.first:,} to {stage.last:,}"
                yield MenuOption(text, partial(self._stepper.go_to, stage.first), stage == at.stage)

    def _backward(self) -> bool:
        return self._stepper.problem is not None and self._stepper.problem.backward

    def _goal(self) -> str:
        return self._stepper.problem.record.goal if self._stepper.problem else ""

    def _heuristic(self) -> str:
        return heuristic_name(self._stepper.problem.heuristic) if self._stepper.problem else ""

    def _goals(self) -> Iterator[MenuOption]:
        made = self._session.moment and self._session.moment.choice
        for goal in made.searches if made else ():
            yield MenuOption(
                goal, partial(self._session.navigation.step_search, goal), goal == self._goal()
            )

    def _heuristics(self) -> Iterator[MenuOption]:
        problem = self._stepper.problem
        for heuristic in problem.heuristics if problem else ():
            name = heuristic_name(heuristic)
            choose = partial(self._stepper.vary, heuristic=heuristic)
            yield MenuOption(name, choose, name == self._heuristic())

    def _speeds(self) -> Iterator[MenuOption]:
        for speed in SPEEDS:
            choose = partial(self._stepper.set_speed, speed)
            yield MenuOption(f"{speed:,} a second", choose, speed == self._stepper.speed)

    def _orders(self) -> Iterator[MenuOption]:
        for kind, order in self._stepper.sort_orders.items():
            for column in SortColumn:
                again = column is order.column and column is not SortColumn.SEARCH_ORDER
                new = SortOrder(column, descending=again and not order.descending)
                choose = partial(self._stepper.sort, kind, new)
                yield MenuOption(f"The {kind} list by {column}", choose, column is order.column)

    def _breakpoints(self) -> Iterator[MenuOption]:
        for kind, (text, _) in _ASKED.items():
            yield MenuOption(f"{text}…", partial(self._ask, kind))
        at_the_goal = partial(
            self._stepper.add_breakpoint, SearchBreakpoint(SearchBreakpointKind.GOAL)
        )
        yield MenuOption("On reaching the goal", at_the_goal)

    def _ask(self, kind: SearchBreakpointKind) -> None:
        stepper, (title, label) = self._stepper, _ASKED[kind]
        if (step := stepper.step) is None:
            return
        tree, node = step.tree, stepper.node
        suggestions = {
            SearchBreakpointKind.ACTION: tree.action_name(node) if node else "",
            SearchBreakpointKind.DEPTH: str(tree.trace.depth(node) + 1),
            SearchBreakpointKind.COST: format_amount(tree.costs(node)[2]).replace(",", ""),
        }
        text = "Run and Play will stop at each step that takes such a node."
        answers = {
            "Add": lambda typed: stepper.add_breakpoint(SearchBreakpoint(kind, typed.strip()))
        }
        entry = label, suggestions.get(kind, "")

        def fault(typed: str) -> str:
            return breakpoint_error(SearchBreakpoint(kind, typed.strip()), tree)

        self._session.notifier.ask(
            Question(f"Break {title.lower()}", text, answers, entry, False, fault)
        )

    def _toggle(self) -> None:
        stepper = self._stepper
        if stepper.step is not None:
            point = SearchBreakpoint(
                SearchBreakpointKind.ACTION, stepper.step.tree.action_name(stepper.node)
            )
            if stepper.breakpoints.enabled.pop(point, None) is None:
                stepper.breakpoints.enabled[point] = True
            self._session.notifier.changed()


def _phase_starts(search: SearchSnapshot) -> list[int]:
    return [stage.first for stage in search.stages]


def _plan_steps(search: SearchSnapshot) -> list[int]:
    return [plan.step for plan in search.plans]


class WhyMenu:
    def __init__(self, window: QWidget, session: Session) -> None:
        new = partial(MenuCommand, window)

        def decided() -> object:
            return session.moment and session.moment.choice

        def on_an_action() -> object:
            return (
                decided()
                and session.navigation.selection
                and session.navigation.selection.kind is NodeKind.ACTION
            )

        def why_not() -> None:
            session.explanations.action = (
                session.navigation.selection.name if session.navigation.selection else None
            )
            session.navigation.turn_to(Page.WHY)

        turn = partial(session.navigation.turn_to, Page.WHY)
        self.why = new("Why?", "F4", "help-circle-outline", turn, decided)
        self.why_not = new(
            "Why not this action?", "Shift+F4", "help-rhombus", why_not, on_an_action
        )
        self.entries: list[MenuCommand | None] = [self.why, self.why_not]
