"""The decision map's two facts, and what its colours stand for."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.chrome.command import Chooser, Command, Option
from studio.models.session import Page, Session
from studio.models.survey import Measure, telling_facts


class MapMenu:
    def __init__(self, window: QWidget, session: Session) -> None:
        survey = session.survey

        def is_shown() -> bool:
            return session.page is Page.MAP and len(survey.facts) == 2

        def axis(number: int, name: str, keys: str, symbol: str) -> Chooser:
            def current() -> str:
                return survey.facts[number] if is_shown() else ""

            def options() -> Iterator[Option]:
                for fact in telling_facts(session.domain) if session.domain else ():
                    yield Option(fact, partial(survey.choose, number, fact), fact == current())

            in_full = f"Decision map: the fact {name.lower()}"
            return Chooser(window, name, keys, symbol, options, is_shown, current, in_full=in_full)

        def measures() -> Iterator[Option]:
            for measure in Measure:
                yield Option(measure, partial(survey.show, measure), measure is survey.measure)

        self.tools: list[Command] = [
            axis(0, "Across", "Alt+X", "arrow-right"),
            axis(1, "Up", "Alt+Y", "arrow-up"),
            Chooser(
                window,
                "Colour",
                "Alt+M",
                "palette-outline",
                measures,
                is_shown,
                lambda: survey.measure,
                in_full="Decision map: its colours",
            ),
        ]
