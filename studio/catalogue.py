"""Every view, with the commands that it offers. Each is made when it is first asked for."""

from functools import cached_property

from PySide6.QtWidgets import QMainWindow

from studio.chrome.commands import Commands
from studio.models.session import Page, Session
from studio.views.agents.view import AgentsView
from studio.views.breakpoints.view import BreakpointsView
from studio.views.changes.view import ChangesView
from studio.views.charts.view import ChartsView
from studio.views.decision.view import DecisionView
from studio.views.events.view import EventsView
from studio.views.frontier.view import ListView
from studio.views.graph.path import PathView, SideGraph
from studio.views.graph.view import GraphView
from studio.views.halts.view import HaltsView
from studio.views.inspector.view import InspectorView
from studio.views.map.view import MapView
from studio.views.mind.view import MindView
from studio.views.modes.view import ModesView
from studio.views.node.state import NodeStateView
from studio.views.node.view import NodeView
from studio.views.problems.view import ProblemsView
from studio.views.profile.heuristics import HeuristicsView
from studio.views.profile.view import ProfileView
from studio.views.reaction.view import ReactionView
from studio.views.replay.view import ReplayView
from studio.views.search.view import SearchView
from studio.views.source.view import SourceView
from studio.views.start.view import StartView
from studio.views.state.view import StateView
from studio.views.timeline.seeker import SeekerView
from studio.views.timeline.view import TimelineView
from studio.views.trends.view import TrendsView
from studio.views.troubles.view import TroublesView
from studio.views.why.view import WhyView
from studio.views.world.view import WorldView
from studio.widgets.canvas import Canvas


class Catalogue(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.commands = Commands(self, session, self._canvas, lambda: self.inspector.turn())
        menu = self.commands.timeline
        menu.zooming.connect(lambda notches: self.timeline.zoom(notches))
        menu.filtering_agents.connect(lambda: self.agents.filter.take_focus())
        menu.searching_events.connect(lambda: self.events.filter.take_focus())

    def _canvas(self) -> Canvas | None:
        match self.session.moment and self.session.page:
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
        return WhyView(self.session, SideGraph(self.session))

    @cached_property
    def map(self) -> MapView:
        return MapView(self.session, self.commands.map.tools)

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
    def changes(self) -> ChangesView:
        return ChangesView(self.session, self.commands.what_if.on_changes)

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
    def open_list(self) -> ListView:
        return ListView(self.session, "open")

    @cached_property
    def closed_list(self) -> ListView:
        return ListView(self.session, "closed")

    @cached_property
    def breakpoints(self) -> BreakpointsView:
        return BreakpointsView(self.session)

    @cached_property
    def charts(self) -> ChartsView:
        return ChartsView(self.session)

    @cached_property
    def path(self) -> PathView:
        return PathView(self.session)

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
    def seeker(self) -> SeekerView:
        return SeekerView(self.session)

    @cached_property
    def timeline(self) -> TimelineView:
        return TimelineView(self.session)

    @cached_property
    def trends(self) -> TrendsView:
        return TrendsView(self.session)

    @cached_property
    def events(self) -> EventsView:
        return EventsView(self.session, [self.commands.timeline.everyone])

    @cached_property
    def mind(self) -> MindView:
        return MindView(self.session)

    @cached_property
    def troubles(self) -> TroublesView:
        return TroublesView(self.session)

    @cached_property
    def reaction(self) -> ReactionView:
        return ReactionView(self.session)

    @cached_property
    def halts(self) -> HaltsView:
        return HaltsView(self.session)

    @cached_property
    def replay(self) -> ReplayView:
        return ReplayView(self.session)
