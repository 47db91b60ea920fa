"""The What if menu: try and save changes to the facts and actions, and set up the decision map."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from PySide6.QtWidgets import QMainWindow

from goap.analysis.graph.model import NodeKind
from goap.model.domain import Domain
from studio.commands import dialogs
from studio.commands.command import ChoiceCommand, Menu, MenuOption, PanelActions
from studio.models import saving
from studio.models.decision_map import MapColouring, axis_candidates
from studio.models.document import Document
from studio.models.session import Page, Session
from studio.models.tuning import tune_to_tests, tune_to_wish
from studio.models.variants import decision_row
from studio.models.what_if import LIVE_PLANNING_JOB, WhatIfModel


class WhatIfMenu(Menu):
    """The commands that edit and save the what-if, and those of the Decision map page."""

    def __init__(self, window: QMainWindow, session: Session, panels: PanelActions) -> None:
        super().__init__(window, session, "&What if")
        add, setting = self.add, self._add_setting
        self.scenario = setting("scenario", "Ctrl+E", "tune-variant", lambda d: d.scenarios)
        self.mode = setting("mode", "Ctrl+M", "state-machine", lambda d: d.modes)
        self.goal = setting("goal", "Ctrl+G", "flag-outline", lambda d: d.goals)
        self.add_separator()
        start = partial(session.change_what_if, lambda _: None)
        begin = add("What if", "Ctrl+I", "call-split", start, self._can_begin)
        has_value = partial(self._is_selected, NodeKind.FACT, NodeKind.ACTION, NodeKind.GOAL)
        has_action = partial(self._is_selected, NodeKind.ACTION)
        self.node_tools = [
            add("Try another value", "F2", "pencil-outline", panels.edit_selection, has_value),
            add("Switch it off or on", "Ctrl+D", "power", self._toggle_action, has_action),
        ]
        reset_all = partial(session.change_what_if, WhatIfModel.reset)
        reset = add(
            "Reset",
            "Alt+Z",
            "restore",
            reset_all,
            lambda: (w := session.what_if) and w.changed_names,
        )
        self.add_separator()
        write = partial(saving.write_costs, session)
        can_write = partial(saving.can_write_costs, session)
        fit = partial(tune_to_tests, session)
        add(
            "Tune to the tests",
            "Alt+Shift+T",
            "tune",
            fit,
            lambda: (d := session.domain) and d.tests,
        )
        has_goal = partial(self._is_selected, NodeKind.GOAL)
        add("Make this goal win", "Alt+Shift+A", "trophy-outline", self._make_goal_win, has_goal)
        costs = add("Write to the file", "Alt+Shift+W", "file-edit-outline", write, can_write)
        save, can_save = self._save_scenario, self._can_save
        scenario = add("Save as a scenario…", "Ctrl+Shift+N", "playlist-plus", save, can_save)
        self.save_test = add(
            "Save as a test…", "Ctrl+T", "flask-outline", self._save_test, self._can_save_test
        )
        self.change_tools = [reset, costs, scenario, self.save_test]
        self.decision_tools = [begin, self.save_test]
        self.add_separator()
        self.map_tools = [
            self._add_axis(0, "Across", "Alt+X", "arrow-right"),
            self._add_axis(1, "Up", "Alt+Y", "arrow-up"),
            self.add_choice(
                "Colour",
                "Alt+M",
                "palette-outline",
                self._colourings,
                self._is_map_shown,
                lambda: session.decision_map.colouring,
                long_name="Decision map: its colours",
            ),
        ]

    @property
    def _document(self) -> Document | None:
        """The open document, or None while a game or a recording is being followed."""
        return None if self._session.live else self._session.document

    def _add_setting(
        self, field: str, keys: str, symbol: str, names: Callable[[Domain], Iterable[str]]
    ) -> ChoiceCommand:
        """Add a choice of the document's scenario, mode or goal, which `field` names."""
        default = "auto" if field == "goal" else "initial"

        def options() -> Iterator[MenuOption]:
            if (document := self._document) is not None:
                chosen = getattr(document.what_if.changes, field)
                for name in (None, *names(document.domain)):
                    choose = partial(document.what_if.update, **{field: name})
                    yield MenuOption(name or default, choose, name == chosen)

        def current() -> str:
            document = self._document
            return (getattr(document.what_if.changes, field) or default) if document else ""

        return self.add_choice(field.capitalize(), keys, symbol, options, current, current)

    def _add_axis(self, axis: int, name: str, keys: str, symbol: str) -> ChoiceCommand:
        """Add a choice of the fact on one axis of the decision map."""
        model, shown = self._session.decision_map, self._is_map_shown

        def current() -> str:
            return model.facts[axis] if shown() else ""

        def options() -> Iterator[MenuOption]:
            for fact in axis_candidates(self._session.domain) if self._session.domain else ():
                yield MenuOption(fact, partial(model.set_axis, axis, fact), fact == current())

        long_name = f"Decision map: the fact {name.lower()}"
        return self.add_choice(name, keys, symbol, options, shown, current, long_name=long_name)

    def _can_begin(self) -> object:
        return self._session.live and self._session.moment and not self._session.what_if

    def _is_selected(self, *kinds: NodeKind) -> object:
        node, page = self._session.navigation.selection, self._session.navigation.page
        return page is not Page.SEARCH and node and node.kind in kinds

    def _toggle_action(self) -> None:
        if (node := self._session.navigation.selection) is not None:
            self._session.change_what_if(lambda what_if: what_if.toggle_action(node.name))

    def _make_goal_win(self) -> None:
        node, moment = self._session.navigation.selection, self._session.moment
        if node is not None and moment is not None:
            row = decision_row(moment, node)
            tune_to_wish(self._session, row.goal if row else node.name)

    def _can_save(self) -> object:
        document = self._session.moment and self._session.document
        return document and document.source.is_data and not document.diagnostics.errors

    def _can_save_test(self) -> object:
        if self._document is not None:
            return self._can_save() and self._document.is_planned
        moment = self._session.moment
        return moment and moment.choice and LIVE_PLANNING_JOB not in self._session.jobs.running

    def _save_scenario(self) -> None:
        if (document := self._session.document) is not None:
            self._session.change_what_if(document.save_as_scenario)

    def _save_test(self) -> None:
        if self._document is not None:
            self._document.save_as_test()
        else:
            saving.save_game_test(self._session, partial(dialogs.choose_test_file, self._window))

    def _is_map_shown(self) -> bool:
        session = self._session
        return session.navigation.page is Page.DECISION_MAP and len(session.decision_map.facts) == 2

    def _colourings(self) -> Iterator[MenuOption]:
        model = self._session.decision_map
        for each in MapColouring:
            yield MenuOption(each, partial(model.set_colouring, each), each is model.colouring)
