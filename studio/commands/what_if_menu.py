"""The decision map's two facts, and what its colours stand for."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from goap.analysis.graph.model import NodeKind
from goap.model.domain import Domain
from studio.commands import dialogs
from studio.commands.command import ChoiceCommand, MenuCommand, MenuOption
from studio.models import what_if, what_if_saving
from studio.models.decision_map import MapColouring, axis_candidates
from studio.models.document import Document
from studio.models.session import Page, Session
from studio.models.what_if import WhatIfModel

# MERGED: A document's set-up, and the changes that are tried on any moment.


class WhatIfMenu:
    def __init__(self, window: QWidget, session: Session, edit: Callable[[], None]) -> None:
        """`edit` begins to change the selection's value or cost where it is shown."""
        self._window, self._session = window, session
        new, set_up = partial(MenuCommand, window), self._set_up

        def selected(*roles: NodeKind) -> bool:
            node = session.navigation.selection
            return (
                session.navigation.page is not Page.SEARCH
                and node is not None
                and node.kind in roles
            )

        def switch(trial: WhatIfModel) -> None:
            if session.navigation.selection is not None:
                trial.toggle_action(session.navigation.selection.name)

        def on_trial(
            text: str,
            keys: str,
            symbol: str,
            run: Callable[[WhatIfModel], object],
            enabled: Callable[[WhatIfModel], object],
        ) -> MenuCommand:
            return new(
                text,
                keys,
                symbol,
                partial(session.change_what_if, run),
                lambda: session.what_if and enabled(session.what_if),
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
            partial(session.change_what_if, lambda _: None),
            lambda: session.live and session.moment and not session.what_if,
        )
        self.on_a_node = [
            new(
                "Change its value or cost",
                "F2",
                "pencil-outline",
                edit,
                lambda: selected(NodeKind.FACT, NodeKind.ACTION),
            ),
            new(
                "Switch it off or on",
                "Ctrl+D",
                "power",
                partial(session.change_what_if, switch),
                lambda: selected(NodeKind.ACTION),
            ),
        ]
        undo = on_trial("Undo", "Ctrl+Z", "undo", WhatIfModel.undo, lambda trial: trial.undo_stack)
        redo = on_trial(
            "Redo", "Ctrl+Shift+Z", "redo", WhatIfModel.redo, lambda trial: trial.redo_stack
        )
        reset = on_trial(
            "Reset", "Alt+Z", "restore", WhatIfModel.reset, lambda trial: trial.changed_nodes
        )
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
            partial(what_if_saving.write_costs, session),
            partial(what_if_saving.can_write_costs, session),
        )
        saving = [write, self.keep_as_scenario, self.keep_as_test]
        self.on_changes = [undo, reset, *saving]
        self.on_a_decision = [self.begin, self.keep_as_test]
        self.entries: list[MenuCommand | None] = [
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
        return document and document.source.is_data and not document.diagnostics.errors

    def _can_test(self) -> object:
        if self._document is not None:
            return self._can_keep() and self._document.is_planned
        moment = self._session.moment
        return (
            moment and moment.choice and what_if.LIVE_PLANNING_JOB not in self._session.jobs.running
        )

    def _keep_as_scenario(self) -> None:
        if (document := self._session.document) is not None:
            self._session.change_what_if(document.save_as_scenario)

    def _keep_as_test(self) -> None:
        if self._document is not None:
            self._document.save_as_test()
        else:
            what_if_saving.save_game_test(
                self._session, partial(dialogs.choose_test_file, self._window)
            )

    def _set_up(
        self,
        field: str,
        keys: str,
        symbol: str,
        unset: str,
        names: Callable[[Domain], Iterable[str]],
    ) -> ChoiceCommand:
        def options() -> Iterator[MenuOption]:
            if (document := self._document) is not None:
                trial = document.what_if
                for name in (None, *names(document.domain)):
                    choose = partial(trial.update, **{field: name})
                    yield MenuOption(name or unset, choose, name == getattr(trial.changes, field))

        def current() -> str:
            document = self._document
            return (getattr(document.what_if.changes, field) or unset) if document else ""

        return ChoiceCommand(
            self._window, field.capitalize(), keys, symbol, options, current, current
        )


class MapMenu:
    def __init__(self, window: QWidget, session: Session) -> None:
        survey = session.decision_map

        def is_shown() -> bool:
            return session.navigation.page is Page.MAP and len(survey.facts) == 2

        def axis(number: int, name: str, keys: str, symbol: str) -> ChoiceCommand:
            def current() -> str:
                return survey.facts[number] if is_shown() else ""

            def options() -> Iterator[MenuOption]:
                for fact in axis_candidates(session.domain) if session.domain else ():
                    yield MenuOption(
                        fact, partial(survey.set_axis, number, fact), fact == current()
                    )

            in_full = f"Decision map: the fact {name.lower()}"
            return ChoiceCommand(
                window, name, keys, symbol, options, is_shown, current, in_full=in_full
            )

        def measures() -> Iterator[MenuOption]:
            for measure in MapColouring:
                yield MenuOption(
                    measure, partial(survey.set_colouring, measure), measure is survey.colouring
                )

        self.tools: list[MenuCommand] = [
            axis(0, "Across", "Alt+X", "arrow-right"),
            axis(1, "Up", "Alt+Y", "arrow-up"),
            ChoiceCommand(
                window,
                "Colour",
                "Alt+M",
                "palette-outline",
                measures,
                is_shown,
                lambda: survey.colouring,
                in_full="Decision map: its colours",
            ),
        ]
