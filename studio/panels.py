"""Every view, with the commands that it offers. Each is made when it is first asked for."""

from functools import cached_property

from PySide6.QtWidgets import QMainWindow

from studio.commands.menus import Menus
from studio.models.session import Page, Session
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
from studio.views.live.charts import LiveChartsView
from studio.views.live.details import DetailsView
from studio.views.live.events import EventsView
from studio.views.live.flags import FlagsView
from studio.views.live.reaction import ReactionView
from studio.views.live.replay import ReplayView
from studio.views.live.timeline import TimelineView, TimeSliderView
from studio.views.live.world import WorldView
from studio.views.search.charts import SearchChartsView
from studio.views.search.heuristics import HeuristicsView
from studio.views.search.lists import NodeListView, NodeStateView, SearchBreakpointsView
from studio.views.search.node import NodeView
from studio.views.search.profile import ProfileView
from studio.views.search.tree import SearchView
from studio.views.start import StartView
from studio.views.why import WhyView
from studio.widgets.canvas import Canvas


class Catalogue(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.commands = Menus(self, session, self._canvas, lambda: self.inspector.edit_selection())
        menu = self.commands.timeline
        menu.zooming.connect(lambda notches: self.timeline.zoom(notches))
        menu.filtering_agents.connect(lambda: self.agents.filter.take_focus())
        menu.searching_events.connect(lambda: self.events.filter.take_focus())

    def _canvas(self) -> Canvas | None:
        match self.session.moment and self.session.navigation.page:
            case Page.GRAPH:
                return self.graph.canvas
            case Page.SEARCH:
                return self.search.canvas
            case Page.WORLD:
                return self.world.canvas
        return None

    # The pages

    @cached_property
    def graph(self) -> GraphView:
        commands = self.commands
        graph, why = commands.graph, commands.why
        on_a_node = graph.focus, *commands.what_if.on_a_node, why.why_not, commands.view.show_source
        on_the_plan = why.why, commands.search.begin
        return GraphView(self.session, graph.tools, graph.kinds, on_a_node, on_the_plan)

    @cached_property
    def source(self) -> SourceView:
        file, live = self.commands.file, self.commands.live
        on_a_game = live.choose_file, live.push, live.replay
        return SourceView(self.session, file.file, file.save, on_a_game)

    @cached_property
    def start(self) -> StartView:
        return StartView(self.session)

    @cached_property
    def search(self) -> SearchView:
        return SearchView(self.session, self.commands.search.on_the_tree)

    @cached_property
    def why(self) -> WhyView:
        return WhyView(self.session, PlanGraph(self.session))

    @cached_property
    def map(self) -> DecisionMapView:
        return DecisionMapView(self.session, self.commands.map.tools)

    @cached_property
    def world(self) -> WorldView:
        return WorldView(self.session, self.commands.timeline.y_down)

    # Beside any page

    @cached_property
    def state(self) -> StateView:
        return StateView(self.session)

    @cached_property
    def modes(self) -> ModesView:
        return ModesView(self.session)

    @cached_property
    def changes(self) -> WhatIfView:
        return WhatIfView(self.session, self.commands.what_if.on_changes)

    @cached_property
    def inspector(self) -> InspectorView:
        return InspectorView(self.session)

    @cached_property
    def decision(self) -> DecisionView:
        return DecisionView(self.session, self.commands.what_if.on_a_decision)

    @cached_property
    def problems(self) -> ProblemsView:
        return ProblemsView(self.session)

    # Around a search

    @cached_property
    def node(self) -> NodeView:
        return NodeView(self.session, self.commands.search.on_a_node)

    @cached_property
    def node_state(self) -> NodeStateView:
        return NodeStateView(self.session)

    @cached_property
    def open_list(self) -> NodeListView:
        return NodeListView(self.session, "open")

    @cached_property
    def closed_list(self) -> NodeListView:
        return NodeListView(self.session, "closed")

    @cached_property
    def breakpoints(self) -> SearchBreakpointsView:
        return SearchBreakpointsView(self.session)

    @cached_property
    def charts(self) -> SearchChartsView:
        return SearchChartsView(self.session)

    @cached_property
    def path(self) -> PathOnGraphView:
        return PathOnGraphView(self.session)

    @cached_property
    def profile(self) -> ProfileView:
        return ProfileView(self.session)

    @cached_property
    def heuristics(self) -> HeuristicsView:
        return HeuristicsView(self.session)

    # Around a game

    @cached_property
    def agents(self) -> AgentsView:
        return AgentsView(self.session, [self.commands.timeline.sort])

    @cached_property
    def seeker(self) -> TimeSliderView:
        return TimeSliderView(self.session)

    @cached_property
    def timeline(self) -> TimelineView:
        return TimelineView(self.session)

    @cached_property
    def trends(self) -> LiveChartsView:
        return LiveChartsView(self.session)

    @cached_property
    def events(self) -> EventsView:
        return EventsView(self.session, [self.commands.timeline.everyone])

    @cached_property
    def details(self) -> DetailsView:
        return DetailsView(self.session)

    @cached_property
    def troubles(self) -> FlagsView:
        return FlagsView(self.session)

    @cached_property
    def reaction(self) -> ReactionView:
        return ReactionView(self.session)

    @cached_property
    def halts(self) -> LiveBreakpointsView:
        return LiveBreakpointsView(self.session)

    @cached_property
    def replay(self) -> ReplayView:
        return ReplayView(self.session)
