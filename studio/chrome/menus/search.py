"""Stepping a search."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.chrome.command import Chooser, Command, Option
from studio.models.session import Page, Session
from studio.models.wording import heuristic_name


class SearchMenu:
    def __init__(self, window: QWidget, session: Session) -> None:
        stepper, new = session.stepper, partial(Command, window)

        def can(direction: int) -> Callable[[], bool]:
            return lambda: session.page is Page.SEARCH and stepper.can_move(direction)

        def has_search() -> object:
            return session.moment and session.moment.choice and session.moment.choice.search

        def heuristics() -> Iterator[Option]:
            for heuristic in stepper.heuristics:
                choose = partial(stepper.use, heuristic)
                yield Option(heuristic_name(heuristic), choose, heuristic is stepper.heuristic)

        def heuristic() -> str:
            shown = session.page is Page.SEARCH
            return heuristic_name(stepper.heuristic) if shown and stepper.heuristic else ""

        begin = partial(session.turn_to, Page.SEARCH)
        self.begin = new("Step this search", "F11", "debug-step-into", begin, has_search)
        self.tools = [
            Chooser(
                window, "Heuristic", "Ctrl+U", "compass-outline", heuristics, heuristic, heuristic
            ),
            new("Restart", "Ctrl+Shift+F5", "skip-backward", partial(stepper.go_to, 0), can(-1)),
            new("Back", "Shift+F10", "step-backward", partial(stepper.move, -1), can(-1)),
            new("Step", "F10", "step-forward", partial(stepper.move, 1), can(1)),
            new("Run", "F5", "skip-forward", stepper.run_to_end, can(1)),
        ]
        self.entries: list[Command | None] = [self.begin, None, *self.tools]
