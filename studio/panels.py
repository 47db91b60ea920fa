"""The registry of panels: for each view, how it is made, where it goes and when it shows.

To add a panel, write its `View` under `studio/views`, and add one `Panel` to `Panels`.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from itertools import chain
from typing import Final, Generic, TypeVar, cast

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMainWindow, QVBoxLayout, QWidget

from goap.analysis.graph.boxes import Point
from studio.commands.menus import Menus
from studio.models.diagnostics import is_error
from studio.models.forms import FormField
from studio.models.game.live import GameTab
from studio.models.graph_edits import connect
from studio.models.session import Page, Session
from studio.models.variants import has_places
from studio.views.decision_map import DecisionMapView
from studio.views.domain.decision import DecisionView
from studio.views.domain.inspector import InspectorView
from studio.views.domain.modes import ModesView
from studio.views.domain.problems import ProblemsView
from studio.views.domain.source import SourceView
from studio.views.domain.state import StateView
from studio.views.domain.what_if import WhatIfView
from studio.views.graph.view import GraphView, PathOnGraphView, PlanGraph
from studio.views.live.agents import AgentsView
from studio.views.live.breakpoints import LiveBreakpointsView
from studio.views.live.details import DetailsView
from studio.views.live.events import EventsView
from studio.views.live.flags import FlagsView
from studio.views.live.replay import ReplayView
from studio.views.live.report import ReportView
from studio.views.live.timeline import TimelineView, TimeSliderView
from studio.views.live.tuning_bar import TuningBar
from studio.views.search.charts import SearchChartsView
from studio.views.search.heuristics import HeuristicsView
from studio.views.search.lists import NodeListView, NodeStateView, SearchBreakpointsView
from studio.views.search.node import NodeView
from studio.views.search.profile import ProfileView
from studio.views.search.tree import SearchView
from studio.views.start import StartView
from studio.views.why import WhyView
from studio.views.world.steps import RouteView
from studio.views.world.view import PathOnMapView, WorldView
from studio.widgets.canvas import Canvas
from studio.widgets.code_editor import CodeEditor

V = TypeVar("V", bound=QWidget, covariant=True)

PATH_TABS: Final = "Path on the graph", "Path on the map"

_SHORT_HEIGHT: Final = 900


class Dock(Enum):
    """A place in the window that holds panels, in the order in which they are registered."""

    PAGES = auto()
    """Tabs in the centre. The title of each is a `Page`."""
    LEFT = auto()
    RIGHT = auto()
    """The columns beside the page, unless a search is being stepped."""
    SEARCH_LEFT = auto()
    SEARCH_RIGHT = auto()
    """The columns beside a search that is being stepped."""
    SEARCH_TABS = auto()
    """Tabs below a search that is being stepped."""
    GAME_WIDE_TABS = auto()
    GAME_NARROW_TABS = auto()
    """Tabs below the page while a game or a recording is open: on the left, and on the right."""


class LayoutState:
    """The facts about the session and the window that decide which panels show."""

    def __init__(self, session: Session, window_height: int) -> None:
        self.session, self.live, self.page = session, session.live, session.navigation.page
        self.is_short = window_height < _SHORT_HEIGHT
        """The window has no height to spare."""
        self.is_crowded = self.is_short and self.live is not None
        """The window is short, and a game's lists need the room of the minimap and the modes."""
        self.is_editing = self.page is Page.SOURCE
        document = session.document
        elsewhere = [*chain(*document.problems_elsewhere.values())] if document else []
        self.breaks_others = any(map(is_error, elsewhere))
        """There are errors in another domain that shares a file with the document."""
        self.has_problems = bool(elsewhere or (document and document.diagnostics.has_problems))
        self.is_fixing = self.is_editing and self.has_problems
        """The user is editing text that has problems."""


@dataclass(eq=False)
class Panel(Generic[V]):
    """One view's entry in the registry: how to create it, where it goes and when it shows.

    As an attribute of a `Panels` object, it gives the view, which is created on first use.
    """

    dock: Dock | None
    """None for the few views that the workspace places by itself."""
    create: Callable[["Panels"], V]
    title: str = ""
    """The label of its tab, in a dock that has tabs."""
    _: KW_ONLY
    share: int = 0
    """Its initial share of a column's height. With 0, it is at the bottom, at its own height."""
    shows: Callable[[LayoutState], object] = lambda _: True
    """Whether it shows while its dock does."""
    fits_rows: Callable[[LayoutState], object] | None = None
    """Whether a list of rows gives up the height that its rows do not need."""
    warns: Callable[[LayoutState], object] = lambda _: False
    """Whether its tab has a warning sign."""
    eager: bool = False
    """It is created with the window. Other panels are created when they first show."""

    def __get__(self, panels: "Panels", owner: object = None) -> V:
        if self not in panels.views:
            panels.views[self] = self.create(panels)
        return cast(V, panels.views[self])


def _graph(panels: "Panels") -> GraphView:
    menus = panels.menus
    graph, search = menus.graph, menus.search
    on_node = graph.focus, *menus.what_if.node_tools, search.why_not, *menus.edit.node_tools
    on_plan = search.why, search.begin
    in_menu, session = (*on_node, graph.lay_out), panels.session
    last = graph.lay_out, graph.shade
    view = GraphView(session, graph.adders, graph.tools, last, graph.edge_toggles, in_menu, on_plan)
    view.canvas.node_wanted.connect(lambda source: graph.ask_for_node(source=source))
    view.canvas.connected.connect(lambda a, b: connect(session, a, b, panels.edit_field))
    return view


def _minimap(panels: "Panels") -> QWidget:
    """Return a box around the graph's minimap, which hides itself while the whole graph shows."""
    column = QVBoxLayout(box := QWidget())
    column.setContentsMargins(0, 0, 0, 0)
    column.addWidget(panels.graph.minimap)
    return box


def _source(panels: "Panels") -> SourceView:
    file, live = panels.menus.file, panels.menus.live
    game_tools = live.choose_file, live.push, live.replay
    in_text = panels.menus.edit.text_tools
    return SourceView(panels.session, file.show_file, file.save, game_tools, in_text)


def _tuning_bar(panels: "Panels") -> TuningBar:
    live = panels.menus.live
    return TuningBar(panels.session, live.tuning, live.choose_file, live.push, live.keep_or_revert)


def _world(panels: "Panels") -> WorldView:
    view, timeline = panels.menus.view, panels.menus.timeline
    return WorldView(panels.session, timeline.map_layers, [view.zoom_to_route, timeline.y_down])


def _has_what_if(state: LayoutState) -> object:
    what_if = state.session.what_if
    return what_if and (
        what_if.changed_names or (state.live and state.page is not Page.DECISION_MAP)
    )


def _is_decision_final(state: LayoutState) -> object:
    """Return whether there is a decision and no game, so that the decision's rows are stable."""
    return state.live is None and state.session.moment and state.session.moment.choice


def _shows_route(state: LayoutState) -> object:
    """Return whether Route replaces the inspector: on the World page, with nothing selected."""
    is_free, domain = state.session.navigation.selection is None, state.session.domain
    return state.page is Page.WORLD and is_free and domain and domain.has_targets


def _shows_problems(state: LayoutState) -> object:
    """Return whether Problems shows. It stays beside a recording, which may be a finding's run."""
    has_room = not state.live or (state.live.playback and not state.is_short)
    return state.has_problems and (state.is_editing or state.breaks_others or has_room)


def _has_flags(state: LayoutState) -> object:
    return state.live and (state.live.unreliable_actions or state.session.live_diagnostics.errors)


class Panels:
    """The views of one window, as attributes, and the menus whose commands they offer."""

    session: Session
    menus: Menus

    start = Panel(None, lambda p: StartView(p.session, p.menus.file.openers))
    tuning_bar = Panel(None, _tuning_bar)
    time_slider = Panel(None, lambda p: TimeSliderView(p.session))

    graph = Panel(Dock.PAGES, _graph, Page.GRAPH, eager=True)
    search = Panel(
        Dock.PAGES, lambda p: SearchView(p.session, p.menus.search.tree_tools), Page.SEARCH
    )
    why = Panel(Dock.PAGES, lambda p: WhyView(p.session, PlanGraph(p.session)), Page.WHY)
    decision_map = Panel(
        Dock.PAGES,
        lambda p: DecisionMapView(p.session, p.menus.what_if.map_tools),
        Page.DECISION_MAP,
    )
    source = Panel(Dock.PAGES, _source, Page.SOURCE)
    world = Panel(Dock.PAGES, _world, Page.WORLD)
    report = Panel(
        Dock.PAGES, lambda p: ReportView(p.session, p.menus.timeline.report_tools), Page.REPORT
    )

    agents = Panel(
        Dock.LEFT,
        lambda p: AgentsView(p.session, [p.menus.timeline.sort]),
        share=34,
        shows=lambda s: s.live,
    )
    state = Panel(Dock.LEFT, lambda p: StateView(p.session), share=50, eager=True)
    modes = Panel(
        Dock.LEFT,
        lambda p: ModesView(p.session),
        shows=lambda s: s.session.domain and s.session.domain.modes and not s.is_crowded,
        eager=True,
    )
    minimap = Panel(Dock.LEFT, _minimap, shows=lambda s: not s.is_crowded, eager=True)
    what_if = Panel(
        Dock.LEFT,
        lambda p: WhatIfView(p.session, [p.menus.edit.undo, *p.menus.what_if.change_tools]),
        shows=_has_what_if,
        eager=True,
    )

    inspector = Panel(
        Dock.RIGHT,
        lambda p: InspectorView(p.session),
        share=72,
        shows=lambda s: not _shows_route(s),
        fits_rows=lambda s: s.is_fixing,
        eager=True,
    )
    route = Panel(Dock.RIGHT, lambda p: RouteView(p.session), share=44, shows=_shows_route)
    decision = Panel(
        Dock.RIGHT,
        lambda p: DecisionView(p.session, p.menus.what_if.decision_tools),
        share=42,
        shows=lambda s: not s.is_fixing,
        fits_rows=_is_decision_final,
        eager=True,
    )
    problems = Panel(
        Dock.RIGHT,
        lambda p: ProblemsView(p.session),
        share=30,
        shows=_shows_problems,
        fits_rows=lambda s: s.is_short and not s.is_editing,
        eager=True,
    )

    node_state = Panel(Dock.SEARCH_LEFT, lambda p: NodeStateView(p.session), share=38)
    open_list = Panel(Dock.SEARCH_LEFT, lambda p: NodeListView(p.session, "open"), share=36)
    closed_list = Panel(Dock.SEARCH_LEFT, lambda p: NodeListView(p.session, "closed"), share=26)
    search_breakpoints = Panel(
        Dock.SEARCH_LEFT,
        lambda p: SearchBreakpointsView(p.session),
        shows=lambda s: s.session.stepper.breakpoints.enabled,
        eager=True,
    )
    node = Panel(
        Dock.SEARCH_RIGHT, lambda p: NodeView(p.session, p.menus.search.node_tools), share=40
    )
    search_charts = Panel(Dock.SEARCH_TABS, lambda p: SearchChartsView(p.session), "Charts")
    path = Panel(Dock.SEARCH_TABS, lambda p: PathOnGraphView(p.session), PATH_TABS[0])
    path_on_map = Panel(
        Dock.SEARCH_TABS,
        lambda p: PathOnMapView(p.session),
        PATH_TABS[1],
        shows=lambda s: s.page is Page.SEARCH and has_places(s.session.moment),
    )
    profile = Panel(Dock.SEARCH_TABS, lambda p: ProfileView(p.session), "Profile")
    heuristics = Panel(Dock.SEARCH_TABS, lambda p: HeuristicsView(p.session), "Heuristics")

    timeline = Panel(Dock.GAME_WIDE_TABS, lambda p: TimelineView(p.session), GameTab.TIMELINE)
    events = Panel(
        Dock.GAME_NARROW_TABS,
        lambda p: EventsView(p.session, [p.menus.timeline.all_events]),
        GameTab.EVENTS,
    )
    details = Panel(Dock.GAME_NARROW_TABS, lambda p: DetailsView(p.session), GameTab.DETAILS)
    flags = Panel(Dock.GAME_NARROW_TABS, lambda p: FlagsView(p.session), "Flags", warns=_has_flags)
    game_breakpoints = Panel(
        Dock.GAME_NARROW_TABS,
        lambda p: LiveBreakpointsView(p.session),
        GameTab.BREAKPOINTS,
        shows=lambda s: s.live and s.live.controls.breakpoints,
    )
    replay = Panel(
        Dock.GAME_NARROW_TABS,
        lambda p: ReplayView(p.session),
        GameTab.REPLAY,
        shows=lambda s: s.live and s.live.replay,
    )

    def __init__(self, window: QMainWindow, session: Session) -> None:
        self._window, self.session = window, session
        self.views: dict[Panel[QWidget], QWidget] = {}
        """The views that have been created so far."""
        self.menus = Menus(window, session, self)

    @classmethod
    def in_docks(cls, *docks: Dock) -> list[Panel[QWidget]]:
        """Return the panels that are registered for `docks`, in order."""
        return [p for p in vars(cls).values() if isinstance(p, Panel) and p.dock in docks]

    def layout_state(self) -> LayoutState:
        return LayoutState(self.session, self._window.height())

    # What commands can ask of the panels: see `PanelActions`.

    def canvas(self) -> Canvas | None:
        match self.session.moment and self.session.navigation.page:
            case Page.GRAPH:
                return self.graph.canvas
            case Page.SEARCH:
                return self.search.canvas
            case Page.WORLD:
                return self.world.canvas
        return None

    def game_tabs(self) -> list[str]:
        panels = self.in_docks(Dock.GAME_WIDE_TABS, Dock.GAME_NARROW_TABS)
        return [panel.title for panel in panels if panel.shows(self.layout_state())]

    def edit_selection(self) -> None:
        self.inspector.edit_selection()

    def edit_field(self, field: FormField, selected_from: int) -> None:
        if self.inspector.isVisible():
            self.inspector.row_list.edit_value(field, selected_from)

    def focus_form(self) -> None:
        self.inspector.row_list.take_focus()

    def place_for_node(self) -> tuple[QPoint, Point | None]:
        return self.graph.canvas.place_for_node()

    def zoom_to_route(self) -> None:
        self.world.canvas.zoom_to_route()

    def zoom_timeline(self, notches: float) -> None:
        self.timeline.zoom(notches)

    def code_editor(self) -> CodeEditor | None:
        is_shown = self.session.document and self.session.navigation.page is Page.SOURCE
        return self.source.edit if is_shown else None

    def find_text(self, *, replace: bool) -> None:
        self.source.find_bar.open(replace=replace)

    def timeline_period(self) -> tuple[float, float]:
        return self.timeline.period

    def focus_agent_filter(self) -> None:
        self.agents.filter.take_focus()

    def focus_event_search(self) -> None:
        self.events.filter.take_focus()
