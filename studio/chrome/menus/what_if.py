"""The set-up that a document is planned in, the changes tried on it, and the decision map."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from goap.analysis.graph import Role
from goap.model.domain import Domain
from studio.chrome.command import Chooser, Command, Option
from studio.models.document import Document
from studio.models.session import Page, Session
from studio.models.survey import Measure, telling_facts


class WhatIfMenu:
    def __init__(self, window: QWidget, session: Session, edit: Callable[[], None]) -> None:
        """`edit` begins to change the selection's value or cost where it is shown."""
        self._window, self._session = window, session
        new, set_up = self._command, self._set_up

        def selected(*roles: Role) -> bool:
            node = session.selection
            return session.page is not Page.SEARCH and node is not None and node.role in roles

        def switch(document: Document) -> None:
            if session.selection is not None:
                document.trial.switch(session.selection.name)

        def can_keep(document: Document) -> bool:
            return document.source.is_data and not document.review.errors

        self.scenario = set_up(
            "scenario", "Ctrl+E", "tune-variant", "initial", lambda d: d.scenarios
        )
        self.mode = set_up("mode", "Ctrl+M", "state-machine", "initial", lambda d: d.modes)
        self.goal = set_up("goal", "Ctrl+G", "flag-outline", "auto", lambda d: d.goals)
        self.on_a_node = [
            new(
                "Change its value or cost",
                "F2",
                "pencil-outline",
                lambda _: edit(),
                lambda _: selected(Role.FACT, Role.ACTION),
            ),
            new("Switch it off or on", "Ctrl+D", "power", switch, lambda _: selected(Role.ACTION)),
        ]
        undo = new("Undo", "Ctrl+Z", "undo", lambda d: d.trial.undo(), lambda d: d.trial.done)
        redo = new(
            "Redo", "Ctrl+Shift+Z", "redo", lambda d: d.trial.redo(), lambda d: d.trial.undone
        )
        reset = new(
            "Reset",
            "Ctrl+Alt+Z",
            "restore",
            lambda d: d.trial.reset(),
            lambda d: d.trial.changed,
        )
        keeping = [
            new(
                "Save as a scenario…",
                "Ctrl+Shift+N",
                "playlist-plus",
                Document.keep_as_scenario,
                can_keep,
            ),
            new(
                "Save as a test…",
                "Ctrl+T",
                "flask-outline",
                Document.keep_as_test,
                lambda d: can_keep(d) and d.is_planned,
            ),
        ]
        self.on_changes = [undo, reset, *keeping]
        self.on_the_map = [
            self._axis(0, "Across", "Alt+X", "arrow-right"),
            self._axis(1, "Up", "Alt+Y", "arrow-up"),
            self._measure(),
        ]
        self.entries: list[Command | None] = [
            *(self.scenario, self.mode, self.goal, None),
            *(*self.on_a_node, undo, redo, reset, None),
            *(*keeping, None),
            *self.on_the_map,
        ]

    def _command(
        self,
        text: str,
        keys: str,
        symbol: str,
        run: Callable[[Document], object],
        enabled: Callable[[Document], object],
    ) -> Command:
        session = self._session
        return Command(
            self._window,
            text,
            keys,
            symbol,
            lambda: session.document and run(session.document),
            lambda: session.document and enabled(session.document),
        )

    def _chooser(
        self,
        name: str,
        keys: str,
        symbol: str,
        options: Callable[[Document], Iterable[Option]],
        current: Callable[[Document], str],
    ) -> Chooser:
        """It is enabled while `current` gives something."""
        session = self._session

        def now() -> str:
            return current(session.document) if session.document else ""

        def gather() -> Iterable[Option]:
            return options(session.document) if session.document else ()

        return Chooser(self._window, name, keys, symbol, gather, now, now)

    def _set_up(
        self,
        field: str,
        keys: str,
        symbol: str,
        unset: str,
        names: Callable[[Domain], Iterable[str]],
    ) -> Chooser:
        def options(document: Document) -> Iterator[Option]:
            trial = document.trial
            for name in (None, *names(document.domain)):
                choose = partial(trial.set_up, **{field: name})
                yield Option(name or unset, choose, name == getattr(trial.what_if, field))

        def current(document: Document) -> str:
            return getattr(document.trial.what_if, field) or unset

        return self._chooser(field.capitalize(), keys, symbol, options, current)

    def _axis(self, axis: int, name: str, keys: str, symbol: str) -> Chooser:
        def current(document: Document) -> str:
            facts = document.survey.facts
            return facts[axis] if self._session.page is Page.MAP and len(facts) == 2 else ""

        def options(document: Document) -> Iterator[Option]:
            for fact in telling_facts(document.domain):
                choose = partial(document.survey.choose, axis, fact)
                yield Option(fact, choose, fact == current(document))

        return self._chooser(name, keys, symbol, options, current)

    def _measure(self) -> Chooser:
        def current(document: Document) -> str:
            return document.survey.measure if self._session.page is Page.MAP else ""

        def options(document: Document) -> Iterator[Option]:
            for measure in Measure:
                choose = partial(document.survey.show, measure)
                yield Option(measure, choose, measure is document.survey.measure)

        return self._chooser("Colour", "Alt+M", "palette-outline", options, current)
