"""A document's set-up, and the changes that are tried on any moment."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from goap.analysis.graph import Role
from goap.model.domain import Domain
from studio.chrome import dialogs
from studio.chrome.command import Chooser, Command, Option
from studio.models import repricing
from studio.models.document import Document
from studio.models.game import experiment, keeping
from studio.models.session import Page, Session
from studio.models.trial import Trial


class WhatIfMenu:
    def __init__(self, window: QWidget, session: Session, edit: Callable[[], None]) -> None:
        """`edit` begins to change the selection's value or cost where it is shown."""
        self._window, self._session = window, session
        new, set_up = partial(Command, window), self._set_up

        def selected(*roles: Role) -> bool:
            node = session.selection
            return session.page is not Page.SEARCH and node is not None and node.role in roles

        def switch(trial: Trial) -> None:
            if session.selection is not None:
                trial.switch(session.selection.name)

        def on_trial(
            text: str,
            keys: str,
            symbol: str,
            run: Callable[[Trial], object],
            enabled: Callable[[Trial], object],
        ) -> Command:
            return new(
                text,
                keys,
                symbol,
                partial(session.try_out, run),
                lambda: session.trial and enabled(session.trial),
            )

        self.scenario = set_up(
            "scenario", "Ctrl+E", "tune-variant", "initial", lambda d: d.scenarios
        )
        self.mode = set_up("mode", "Ctrl+M", "state-machine", "initial", lambda d: d.modes)
        self.goal = set_up("goal", "Ctrl+G", "flag-outline", "auto", lambda d: d.goals)
        self.begin = new(
            "What if",
            "Ctrl+I",
            "call-split",
            partial(session.try_out, lambda _: None),
            lambda: session.live and session.moment and not session.trial,
        )
        self.on_a_node = [
            new(
                "Change its value or cost",
                "F2",
                "pencil-outline",
                edit,
                lambda: selected(Role.FACT, Role.ACTION),
            ),
            new(
                "Switch it off or on",
                "Ctrl+D",
                "power",
                partial(session.try_out, switch),
                lambda: selected(Role.ACTION),
            ),
        ]
        undo = on_trial("Undo", "Ctrl+Z", "undo", Trial.undo, lambda trial: trial.done)
        redo = on_trial("Redo", "Ctrl+Shift+Z", "redo", Trial.redo, lambda trial: trial.undone)
        reset = on_trial("Reset", "Alt+Z", "restore", Trial.reset, lambda trial: trial.changed)
        self.keep_as_scenario = new(
            "Save as a scenario…",
            "Ctrl+Shift+N",
            "playlist-plus",
            self._keep_as_scenario,
            self._can_keep,
        )
        self.keep_as_test = new(
            "Save as a test…", "Ctrl+T", "flask-outline", self._keep_as_test, self._can_test
        )
        write = new(
            "Write costs to the file",
            "Alt+Shift+W",
            "file-edit-outline",
            partial(repricing.write_costs, session),
            partial(repricing.can_write_costs, session),
        )
        saving = [write, self.keep_as_scenario, self.keep_as_test]
        self.on_changes = [undo, reset, *saving]
        self.on_a_decision = [self.begin, self.keep_as_test]
        self.entries: list[Command | None] = [
            *(self.scenario, self.mode, self.goal, None),
            *(self.begin, *self.on_a_node, undo, redo, reset, None),
            *saving,
        ]

    @property
    def _document(self) -> Document | None:
        """If the moment is its own."""
        return None if self._session.live else self._session.document

    def _can_keep(self) -> object:
        document = self._session.moment and self._session.document
        return document and document.source.is_data and not document.review.errors

    def _can_test(self) -> object:
        if self._document is not None:
            return self._can_keep() and self._document.is_planned
        moment = self._session.moment
        return moment and moment.choice and experiment.JOB not in self._session.jobs.running

    def _keep_as_scenario(self) -> None:
        if (document := self._session.document) is not None:
            self._session.try_out(document.keep_as_scenario)

    def _keep_as_test(self) -> None:
        if self._document is not None:
            self._document.keep_as_test()
        else:
            keeping.keep_as_test(self._session, partial(dialogs.choose_test_file, self._window))

    def _set_up(
        self,
        field: str,
        keys: str,
        symbol: str,
        unset: str,
        names: Callable[[Domain], Iterable[str]],
    ) -> Chooser:
        def options() -> Iterator[Option]:
            if (document := self._document) is not None:
                trial = document.trial
                for name in (None, *names(document.domain)):
                    choose = partial(trial.set_up, **{field: name})
                    yield Option(name or unset, choose, name == getattr(trial.what_if, field))

        def current() -> str:
            document = self._document
            return (getattr(document.trial.what_if, field) or unset) if document else ""

        return Chooser(self._window, field.capitalize(), keys, symbol, options, current, current)
