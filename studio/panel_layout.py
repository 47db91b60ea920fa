"""Puts the views in their places, and shows those that have something to show.

The side that has most to tell runs the window's whole height: a search's lists, or else the
inspector and the decision.
"""

from collections.abc import Container, Iterable, Mapping
from enum import StrEnum
from typing import Final, Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QGuiApplication, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QPushButton,
    QStackedWidget,
    QTabBar,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from studio import theme
from studio.models.game.live import Pane
from studio.models.session import Page, Session
from studio.panels import Catalogue
from studio.widgets.containers import LazyWidget, ProportionalSplitter
from studio.widgets.text import plain_label
from studio.widgets.view import View

# MERGED: Views that share one place, under tabs; and the central ones among them.

Tab = TypeVar("Tab", bound=StrEnum)


class Tabbed(View, Generic[Tab]):
    """A subclass's `refresh` calls `offer`, and its `turn` tells the session of a click."""

    def __init__(
        self,
        session: Session,
        views: Mapping[Tab, QWidget],
        beside: QWidget | None = None,
        tools: Iterable[QAction] = (),
    ) -> None:
        super().__init__(session, ", ".join(views))
        self.names = list(views)
        self.bar = QTabBar(expanding=False, usesScrollButtons=False)
        self.bar.setElideMode(Qt.TextElideMode.ElideRight)
        self._stack = QStackedWidget()
        for name, view in views.items():
            self.bar.addTab(name)
            self._stack.addWidget(view)
        row = QHBoxLayout()
        row.setContentsMargins(0, 0, 8, 0)
        row.addWidget(self.bar, stretch=int(beside is None))
        if beside is not None:
            row.addWidget(beside, stretch=1)
        for tool in tools:
            row.addWidget(button := QToolButton())
            button.setObjectName("bare")
            button.setDefaultAction(tool)
        self.column.addLayout(row)
        self.column.addWidget(self._stack, stretch=1)
        self.bar.currentChanged.connect(lambda index: self.turn(self.names[index]))

    def turn(self, name: Tab) -> None:
        raise NotImplementedError

    def offer(self, names: Container[Tab], current: Tab) -> None:
        with QSignalBlocker(self.bar):
            for at, name in enumerate(self.names):
                if self.bar.isTabVisible(at) != (wanted := name in names):
                    self.bar.setTabVisible(at, wanted)
            self.bar.setCurrentIndex(self.names.index(current))
        self._stack.setCurrentIndex(self.names.index(current))


class PageTabs(Tabbed[Page]):
    def refresh(self) -> None:
        self.offer(self.session.navigation.pages, self.session.navigation.page)

    def turn(self, name: Page) -> None:
        if name is not self.session.navigation.page:
            self.session.navigation.turn_to(name)


# MERGED: Views of a game's past that share one place, under tabs.

_MOST_OF_THE_WINDOW: Final = 0.31
"""Past this share of its width, the tabs are elided."""


class GameTabs(Tabbed[Pane]):
    def refresh(self) -> None:
        if (live := self.session.live) is None:
            return
        offered = live.panes
        self.offer(offered, next(pane for pane in offered if pane in self.names))
        if Pane.FLAGS in self.names:
            troubled = live.unreliable_actions or self.session.live_diagnostics.errors
            at, said = self.names.index(Pane.FLAGS), Pane.FLAGS + " ⚠" * bool(troubled)
            if said != self.bar.tabText(at):
                self.bar.setTabText(at, said)
        most = round(_MOST_OF_THE_WINDOW * self.window().width())
        self.bar.setMinimumWidth(min(self.bar.sizeHint().width(), most))  # Qt overlooks a new tab.

    def turn(self, name: Pane) -> None:
        if self.session.live is not None:
            self.session.live.show_tab(name)


# MERGED: The latest error, in a band over the views, which stay as they were.

_MOST_LINES: Final = 6


class ErrorBanner(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._session = session
        self.label = plain_label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setMinimumWidth(1)
        self.copy, self.dismiss = QPushButton("Copy"), QPushButton("Dismiss")
        self.copy.clicked.connect(
            lambda: QGuiApplication.clipboard().setText(session.notifier.error)
        )
        self.dismiss.clicked.connect(lambda: session.notifier.show_error(""))
        row = QHBoxLayout(self)
        row.setContentsMargins(theme.MARGIN, 8, theme.MARGIN, 8)
        row.addWidget(self.label, stretch=1)
        for button in (self.copy, self.dismiss):
            row.addWidget(button, alignment=Qt.AlignmentFlag.AlignTop)
        self._shown: str | None = None

    def refresh(self) -> None:
        """Of a long one it shows the first line and the last few, which end a traceback."""
        if self._session.notifier.error == self._shown:
            return
        self._shown = self._session.notifier.error
        lines = self._shown.splitlines()
        if (extra := len(lines) - _MOST_LINES) > 0:
            lines[1 : extra + 2] = [f"…{extra + 1} more lines, which Copy includes…"]
        self.label.setText("\n".join(lines))
        self.setVisible(bool(lines))


_ROOMY_HEIGHT: Final = 900
"""In a lower window no panel keeps spare room, and a game's lists displace minimap and modes."""
_PATH_SHARE: Final = 0.41
"""Of the window's height, since a graph needs more of it than a chart does."""
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Workspace(Catalogue):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        theme.apply(self, theme.scheme(session.preferences.theme))  # Or each view is styled twice.
        # First of the watchers, so that a view which is about to be hidden is not refreshed.
        session.notifier.subscribe(self.refresh)
        self.notice = ErrorBanner(session)
        self._nodes, self._node = self._search_lists(), LazyWidget(lambda: self.node)
        self._left, self._details = self._state_column(), self._details_column()
        self._past, self.studies = self._game_docks(), self._search_studies()
        self._bottom = _stack(self._past, self.studies, stretching=(0, 1))
        self._node.setMinimumWidth(theme.RIGHT_WIDTH)
        top = ProportionalSplitter(
            "columns", _ACROSS, {self._left: 29, self._pages(): 131, self._node: 42}
        )
        rows = ProportionalSplitter("rows", _DOWN, {top: 70, self._bottom: 30})
        self._work = ProportionalSplitter(
            "sides", _ACROSS, {self._nodes: 36, rows: 160, self._details: 40}
        )
        self.setCentralWidget(_stack(self.notice, self.start, self._work, stretching=(1, 2)))

    def refresh(self) -> None:
        session, document, domain = self.session, self.session.document, self.session.domain
        if (scheme := theme.scheme(session.preferences.theme)) is not theme.colours():
            theme.apply(self, scheme)
        live, low = session.live is not None, self.height() < _ROOMY_HEIGHT
        roomy = not (live and low)
        faulty = document and document.diagnostics.has_problems
        editing, mapping = (
            session.navigation.page is Page.SOURCE,
            session.navigation.page is Page.MAP,
        )
        stepping = session.navigation.page is Page.SEARCH and session.stepper.problem is not None
        panels = not session.navigation.is_page_alone
        peopled = session.live is None or session.live.history.agents
        for widget, wanted in (
            (self._agents, live),
            (self.modes, domain and domain.modes and roomy),
            (self._overview, roomy),
            (
                self.changes,
                (trial := session.what_if) and (trial.changed_nodes or (live and not mapping)),
            ),
            (self.breakpoints, session.stepper.breakpoints.enabled),
            (self.decision, not (editing and faulty)),
            (self.problems, faulty and (editing or not live)),
            (self._left, panels and not stepping and peopled),
            (self._details, panels and not stepping and (peopled or (editing and faulty))),
            *((each, panels and stepping) for each in (self._nodes, self._node, self.studies)),
            (self._past, live and not stepping),
            (self._bottom, panels and (live or stepping) and peopled),
            (self.start, not session.navigation.pages),
            (self._work, session.navigation.pages),
        ):
            widget.setVisible(bool(wanted))
        decided = session.moment is not None and session.moment.choice is not None
        self.decision.fit_height(to_rows=low and decided and not live)
        self.inspector.fit_height(to_rows=bool(editing and faulty))
        self.problems.fit_height(to_rows=low and not editing)
        self.notice.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room_for_the_path()
        self.refresh()

    def _pages(self) -> PageTabs:
        pages = {
            Page.GRAPH: self.graph,
            Page.SEARCH: LazyWidget(lambda: self.search),
            Page.WHY: LazyWidget(lambda: self.why),
            Page.MAP: LazyWidget(lambda: self.map),
            Page.SOURCE: LazyWidget(lambda: self.source),
            Page.WORLD: LazyWidget(lambda: self.world),
        }
        return PageTabs(self.session, pages, tools=self.commands.view.tools)

    def _state_column(self) -> QWidget:
        self._agents, self._overview = LazyWidget(lambda: self.agents), _stack(self.graph.minimap)
        lists = ProportionalSplitter("lists", _DOWN, {self._agents: 34, self.state: 50})
        lists.setMinimumWidth(theme.LEFT_WIDTH)
        return _stack(lists, self.modes, self._overview, self.changes)

    def _details_column(self) -> QWidget:
        shares: dict[QWidget, int] = {self.inspector: 44, self.decision: 42, self.problems: 30}
        details = ProportionalSplitter("details", _DOWN, shares)
        details.setMinimumWidth(theme.RIGHT_WIDTH)
        return details

    def _search_lists(self) -> QWidget:
        shares: dict[QWidget, int] = {
            LazyWidget(lambda: self.node_state): 38,
            LazyWidget(lambda: self.open_list): 36,
            LazyWidget(lambda: self.closed_list): 26,
        }
        return _stack(ProportionalSplitter("nodes", _DOWN, shares), self.breakpoints)

    def _search_studies(self) -> QTabWidget:
        self._path = LazyWidget(lambda: self.path)
        studies = QTabWidget()
        studies.addTab(LazyWidget(lambda: self.charts), "Charts")
        studies.addTab(self._path, "Path on the graph")
        studies.addTab(LazyWidget(lambda: self.profile), "Profile")
        studies.addTab(LazyWidget(lambda: self.heuristics), "Heuristics")
        studies.currentChanged.connect(self._make_room_for_the_path)
        return studies

    def _make_room_for_the_path(self) -> None:
        wanted = self.studies.currentWidget() is self._path
        self.studies.setMinimumHeight(round(_PATH_SHARE * self.height()) if wanted else 0)

    def _game_docks(self) -> QWidget:
        wide = {
            Pane.TIMELINE: LazyWidget(lambda: self.timeline),
            Pane.CHARTS: LazyWidget(lambda: self.trends),
        }
        narrow = {
            Pane.EVENTS: LazyWidget(lambda: self.events),
            Pane.DETAILS: LazyWidget(lambda: self.details),
            Pane.FLAGS: LazyWidget(lambda: self.troubles),
            Pane.REACTION: LazyWidget(lambda: self.reaction),
            Pane.BREAKPOINTS: LazyWidget(lambda: self.halts),
            Pane.REPLAY: LazyWidget(lambda: self.replay),
        }
        lanes = GameTabs(self.session, wide, self.seeker, self.commands.timeline.tools)
        return ProportionalSplitter(
            "past", _ACROSS, {lanes: 67, GameTabs(self.session, narrow): 33}
        )


def _stack(*widgets: QWidget, stretching: tuple[int, ...] = (0,)) -> QWidget:
    column = QVBoxLayout(stack := QWidget())
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    for at, widget in enumerate(widgets):
        column.addWidget(widget, stretch=int(at in stretching))
    return stack
