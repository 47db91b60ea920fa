"""Puts the views in their places, and shows those that have something to show.

The side that has most to tell runs the window's whole height: a search's lists, or else the
inspector and the decision.
"""

from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from studio import theme
from studio.catalogue import Catalogue
from studio.chrome.dock import Dock
from studio.chrome.notice import Notice
from studio.chrome.tabs import Pages
from studio.models.game.live import Pane
from studio.models.session import Page, Session
from studio.widgets.berth import Berth
from studio.widgets.divider import Divider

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
        session.watch(self.refresh)
        self.notice = Notice(session)
        self._nodes, self._node = self._search_lists(), Berth(lambda: self.node)
        self._left, self._details = self._state_column(), self._details_column()
        self._past, self.studies = self._game_docks(), self._search_studies()
        self._bottom = _stack(self._past, self.studies, stretching=(0, 1))
        self._node.setMinimumWidth(theme.RIGHT_WIDTH)
        top = Divider("columns", _ACROSS, {self._left: 29, self._pages(): 131, self._node: 42})
        rows = Divider("rows", _DOWN, {top: 70, self._bottom: 30})
        self._work = Divider("sides", _ACROSS, {self._nodes: 36, rows: 160, self._details: 40})
        self.setCentralWidget(_stack(self.notice, self.start, self._work, stretching=(1, 2)))

    def refresh(self) -> None:
        session, document, domain = self.session, self.session.document, self.session.domain
        if (scheme := theme.scheme(session.preferences.theme)) is not theme.colours():
            theme.apply(self, scheme)
        live, low = session.live is not None, self.height() < _ROOMY_HEIGHT
        roomy = not (live and low)
        faulty = document and document.review.has_any
        editing, mapping = session.page is Page.SOURCE, session.page is Page.MAP
        stepping = session.page is Page.SEARCH and session.stepper.problem is not None
        panels = not session.is_page_alone
        peopled = session.live is None or session.live.past.agents
        for widget, wanted in (
            (self._agents, live),
            (self.modes, domain and domain.modes and roomy),
            (self._overview, roomy),
            (self.changes, (trial := session.trial) and (trial.changed or (live and not mapping))),
            (self.breakpoints, session.stepper.breakpoints.enabled),
            (self.decision, not (editing and faulty)),
            (self.problems, faulty and (editing or not live)),
            (self._left, panels and not stepping and peopled),
            (self._details, panels and not stepping and (peopled or (editing and faulty))),
            *((each, panels and stepping) for each in (self._nodes, self._node, self.studies)),
            (self._past, live and not stepping),
            (self._bottom, panels and (live or stepping) and peopled),
            (self.start, not session.pages),
            (self._work, session.pages),
        ):
            widget.setVisible(bool(wanted))
        decided = session.moment is not None and session.moment.choice is not None
        self.decision.keep_snug(snug=low and decided and not live)
        self.inspector.keep_snug(snug=bool(editing and faulty))
        self.problems.keep_snug(snug=low and not editing)
        self.notice.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room_for_the_path()
        self.refresh()

    def _pages(self) -> Pages:
        pages = {
            Page.GRAPH: self.graph,
            Page.SEARCH: Berth(lambda: self.search),
            Page.WHY: Berth(lambda: self.why),
            Page.MAP: Berth(lambda: self.map),
            Page.SOURCE: Berth(lambda: self.source),
            Page.WORLD: Berth(lambda: self.world),
        }
        return Pages(self.session, pages, tools=self.commands.view.tools)

    def _state_column(self) -> QWidget:
        self._agents, self._overview = Berth(lambda: self.agents), _stack(self.graph.minimap)
        lists = Divider("lists", _DOWN, {self._agents: 34, self.state: 50})
        lists.setMinimumWidth(theme.LEFT_WIDTH)
        return _stack(lists, self.modes, self._overview, self.changes)

    def _details_column(self) -> QWidget:
        shares: dict[QWidget, int] = {self.inspector: 44, self.decision: 42, self.problems: 30}
        details = Divider("details", _DOWN, shares)
        details.setMinimumWidth(theme.RIGHT_WIDTH)
        return details

    def _search_lists(self) -> QWidget:
        shares: dict[QWidget, int] = {
            Berth(lambda: self.node_state): 38,
            Berth(lambda: self.open_list): 36,
            Berth(lambda: self.closed_list): 26,
        }
        return _stack(Divider("nodes", _DOWN, shares), self.breakpoints)

    def _search_studies(self) -> QTabWidget:
        self._path = Berth(lambda: self.path)
        studies = QTabWidget()
        studies.addTab(Berth(lambda: self.charts), "Charts")
        studies.addTab(self._path, "Path on the graph")
        studies.addTab(Berth(lambda: self.profile), "Profile")
        studies.addTab(Berth(lambda: self.heuristics), "Heuristics")
        studies.currentChanged.connect(self._make_room_for_the_path)
        return studies

    def _make_room_for_the_path(self) -> None:
        wanted = self.studies.currentWidget() is self._path
        self.studies.setMinimumHeight(round(_PATH_SHARE * self.height()) if wanted else 0)

    def _game_docks(self) -> QWidget:
        wide = {
            Pane.TIMELINE: Berth(lambda: self.timeline),
            Pane.CHARTS: Berth(lambda: self.trends),
        }
        narrow = {
            Pane.EVENTS: Berth(lambda: self.events),
            Pane.MIND: Berth(lambda: self.mind),
            Pane.FLAGS: Berth(lambda: self.troubles),
            Pane.REACTION: Berth(lambda: self.reaction),
            Pane.BREAKPOINTS: Berth(lambda: self.halts),
            Pane.REPLAY: Berth(lambda: self.replay),
        }
        lanes = Dock(self.session, wide, self.seeker, self.commands.timeline.tools)
        return Divider("past", _ACROSS, {lanes: 67, Dock(self.session, narrow): 33})


def _stack(*widgets: QWidget, stretching: tuple[int, ...] = (0,)) -> QWidget:
    column = QVBoxLayout(stack := QWidget())
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    for at, widget in enumerate(widgets):
        column.addWidget(widget, stretch=int(at in stretching))
    return stack
