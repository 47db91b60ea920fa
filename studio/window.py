"""Puts the views in their places, and pumps the session once a frame."""

from typing import Final

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QVBoxLayout, QWidget

from studio import theme
from studio.chrome.bars import Bars
from studio.chrome.commands import Commands
from studio.chrome.notice import Notice
from studio.chrome.tabs import Tabs
from studio.models.session import Page, Session
from studio.views.agents.view import AgentsView
from studio.views.charts.view import ChartsView
from studio.views.decision.view import DecisionView
from studio.views.events.view import EventsView
from studio.views.frontier.view import FrontierView
from studio.views.graph.view import GraphView
from studio.views.inspector.view import InspectorView
from studio.views.node.view import NodeView
from studio.views.search.view import SearchView
from studio.views.start.view import StartView
from studio.views.state.view import StateView
from studio.views.timeline.view import TimelineView
from studio.views.world.view import WorldView
from studio.widgets.canvas import Canvas
from studio.widgets.icons import studio_icon

_FRAME_MS: Final = 30
_FINE: Final = 100
"""Qt reads sizes as shares only if none is below its widget's minimum."""
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Window(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setWindowIcon(studio_icon())
        self.setMinimumSize(*theme.LEAST_WINDOW_SIZE)
        self._follow_system_theme()
        self.commands = Commands(self, session, self._canvas)
        self.bars = Bars(self, session, self.commands)
        self.notice = Notice(session)
        # First of the watchers, so that a view which is about to be hidden is not refreshed.
        session.watch(self._arrange)

        self.start = StartView(session)
        self.graph = GraphView(session, self.commands.step_search)
        self.search = SearchView(session)
        self.world = WorldView(session)
        self.agents, self.state = AgentsView(session), StateView(session)
        self.frontier, self.node = FrontierView(session), NodeView(session)
        self.inspector, self.decision = InspectorView(session), DecisionView(session)
        self.timeline, self.events = TimelineView(session), EventsView(session)
        self.charts = ChartsView(session)
        pages = {Page.GRAPH: self.graph, Page.SEARCH: self.search, Page.WORLD: self.world}
        self.tabs = Tabs(session, pages, self.commands.zoom)

        left = _split(_DOWN, {self.agents: 18, self.state: 50, self.frontier: 50})
        right = _split(_DOWN, {self.inspector: 52, self.decision: 48, self.node: 100})
        left.setMinimumWidth(theme.LEFT_WIDTH)
        for panel in (right, self.events):
            panel.setMinimumWidth(theme.RIGHT_WIDTH)
        top = _split(_ACROSS, {left: 29, self.tabs: 131, right: 40})
        self._past = _split(_ACROSS, {self.timeline: 75, self.events: 25})
        self._bottom = _split(_DOWN, {self._past: 50, self.charts: 50})
        self._work = _split(_DOWN, {top: 72, self._bottom: 28})
        self.setCentralWidget(centre := QWidget())
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.notice)
        column.addWidget(self.start, stretch=1)
        column.addWidget(self._work, stretch=1)

        self._frames = QTimer(self, interval=_FRAME_MS)
        self._frames.timeout.connect(session.pump)
        self._frames.start()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        self._arrange()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._frames.stop()
        self.session.end()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.bars.refresh()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.StyleChange and self.isVisible():
            self._arrange()

    def _follow_system_theme(self) -> None:
        theme.apply(self, theme.system_colours())

    def _canvas(self) -> Canvas | None:
        canvases = {Page.GRAPH: self.graph.canvas, Page.SEARCH: self.search.canvas}
        return canvases.get(self.session.page) if self.session.moment else None

    def _arrange(self) -> None:
        """Show the views that have something to show."""
        session = self.session
        live, searching = session.live is not None, session.page is Page.SEARCH
        anything = live or session.document is not None
        stepping = searching and session.stepper.heuristic is not None
        for widget, wanted in (
            (self.start, not anything),
            (self._work, anything),
            (self.agents, live and not stepping),
            (self.frontier, stepping),
            (self.inspector, not stepping),
            (self.decision, not stepping),
            (self.node, stepping),
            (self._past, live and not stepping),
            (self.charts, stepping),
            (self._bottom, live or stepping),
        ):
            widget.setVisible(wanted)
        name = session.moment.domain.name if session.moment else ""
        self.setWindowTitle(f"{name} – GOAP Studio" if name else "GOAP Studio")
        self.notice.refresh()
        self.bars.refresh()


def _split(orientation: Qt.Orientation, shares: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for widget in shares:
        splitter.addWidget(widget)
    splitter.setSizes([share * _FINE for share in shares.values()])
    return splitter
