"""The views that show the graph: the Graph page, and the smaller graphs on Why and Search."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Final, NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QAction, QHideEvent, QResizeEvent

from goap.analysis.graph.flow import GraphFilter
from goap.analysis.graph.layout import Point
from goap.analysis.graph.model import EdgeKind, GraphNode, NodeKind, fact_users
from goap.history.moment import Moment
from goap.model.domain import Domain, count_observed_reads
from goap.model.state import State
from goap.search.result import Plan, Status
from studio import theme
from studio.models.debugger.tree import SearchTree
from studio.models.graph_state import planned_actions
from studio.models.jobs import LAYOUT_JOB, CancelToken
from studio.models.notifier import Topic
from studio.models.session import Session
from studio.views.graph.canvas import GraphCanvas
from studio.views.graph.controls import LegendEntry, Minimap, OffscreenIndicator
from studio.views.graph.drawing import Drawing
from studio.views.graph.plan_strip import PlanStrip, plan_items, plan_summaries
from studio.views.graph.style import GraphStyle
from studio.widgets.containers import ViewFrame, tool_button
from studio.widgets.text import plain_label, text_width
from studio.widgets.view import View

_MAX_PATH_STEPS: Final = 999


class _LayoutKey(NamedTuple):
    """Everything that a drawing depends on. A new key needs a new layout."""

    positions_key: str
    filter: GraphFilter
    domain_id: int
    """The domain's `id`, because comparing domains is slow."""
    observed_reads: int
    unpin_count: int


class BaseGraphView(View):
    """Base of the views that show the graph. A subclass places `canvas`, and calls `draw`."""

    depends_on = Topic.MOMENT | Topic.SELECTION

    def __init__(self, session: Session, name: str, job_name: str) -> None:
        super().__init__(session, name)
        self.canvas = GraphCanvas()
        self._job_name = job_name
        self._requested: tuple[_LayoutKey, Domain] | None = None
        self._new_drawing: Drawing | None = None
        """A finished layout that is not on the canvas yet."""
        self._last_step: object = None
        self._last_selection: GraphNode | None = None
        self.canvas.picked.connect(session.navigation.select)
        self.canvas.hover_changed.connect(self.refresh)
        self.canvas.node_activated.connect(session.graph_state.activate)

    def draw(self, moment: Moment | None) -> str:
        """Show `moment` on the canvas. Return a message to show instead of the canvas, or ""."""
        session = self.session
        if moment is None or (domain := session.domain) is None:
            self._requested = None
            self.canvas.set_graph_style(None)
            return session.live.no_moment_text if session.live else "There is no state to show."
        if moment.details.error:
            return f"The domain of {moment.agent} has a mistake:\n{moment.details.error}"
        self._request_layout(domain)
        drawing, self._new_drawing = self._new_drawing or self.canvas.drawing, None
        if drawing is None:
            return "" if session.notifier.error else "Laying out the graph…"
        # A drawing of only the previous plan's steps cannot show the new plan.
        is_of_other_plan = drawing.filter.steps not in (None, session.graph_state.filter.steps)
        if drawing.domain is domain and not (is_of_other_plan and drawing is self.canvas.drawing):
            self._show(GraphStyle(drawing, moment, session, self.canvas.hovered), moment)
        advice = " Add some on the Source tab." if session.document else ""
        return "" if drawing.centres else f"This domain has no actions or goals yet.{advice}"

    def initial_nodes(self, style: GraphStyle) -> list[GraphNode]:
        """Return the nodes to bring into view when a new drawing is shown."""
        return style.selected or style.planned

    def _request_layout(self, domain: Domain) -> None:
        """Start a layout job if needed. An older drawing of the same domain stays until it ends."""
        state, old = self.session.graph_state, self._requested
        reads = count_observed_reads(domain)
        key = _LayoutKey(state.positions_key, state.filter, id(domain), reads, state.unpin_count)
        if old is not None and old[0] == key:
            return
        self._requested, self._new_drawing = (key, domain), None
        if old is None or (old[0].positions_key, old[1].name) != (key.positions_key, domain.name):
            self.canvas.set_graph_style(None)
        dragged = state.pins(key.filter)

        def lay_out(cancelled: CancelToken) -> Iterator[Drawing]:
            yield Drawing(domain, key.filter, dragged, cancelled)
            fact_users(domain)  # The inspector would otherwise compute this on the UI thread.

        def receive(drawing: Drawing) -> None:
            self._new_drawing = drawing

        self.session.jobs.start(self._job_name, lay_out, receive, self.session.notifier.show_error)

    def _show(self, style: GraphStyle, moment: Moment) -> None:
        """Put `style` on the canvas, and pan to a new drawing, selection, plan or step."""
        step, selection = (moment.plan, moment.action), self.session.navigation.selection
        is_new_step, is_new_selection = step != self._last_step, selection != self._last_selection
        self._last_step, self._last_selection = step, selection
        if style.drawing is not self.canvas.drawing:
            self._switch_drawing(style)
            return
        self.canvas.set_graph_style(style)
        if is_new_selection:
            self._reveal(style, style.selected)
        elif is_new_step and style.planned and self.canvas.is_auto_framing:
            self._frame(style, style.planned)
        elif is_new_step and moment.agent is None:  # A running agent never undoes the user's pan.
            self._reveal(style, style.planned)

    def _switch_drawing(self, style: GraphStyle) -> None:
        """Show a new drawing. If the user has panned, keep one node in the same place on screen."""
        canvas, old, new = self.canvas, self.canvas.drawing, style.drawing
        with canvas.animated() as visible_nodes:
            canvas.set_graph_style(style)
            if old is None or old.filter != new.filter or canvas.is_auto_framing:
                self._frame(style, self.initial_nodes(style))
                return
            for node in (*style.selected, *visible_nodes):
                if node in old.centres and node in new.centres:
                    shift = QPointF(*new.centres[node]) - QPointF(*old.centres[node])
                    if not shift.isNull():
                        canvas.pan_to(canvas.visible_rect().center() + shift)
                    return

    def _frame(self, style: GraphStyle, nodes: list[GraphNode]) -> None:
        """Zoom and pan to show `nodes`, or else the first goal. The running step stays in view."""
        drawing = style.drawing
        connected = [node for node in nodes if drawing.flow.degree[node]]
        goals = [node for node in drawing.centres if node.kind is NodeKind.GOAL]
        boxes = [drawing.boxes[node] for node in connected or nodes or goals[:1]]
        focus, core = reduce(QRectF.united, boxes, QRectF()), boxes[0] if boxes else None
        if running := next((node for node in nodes if style.of(node).running), None):
            core = drawing.boxes[running]
            focus |= core
        self.canvas.auto_frame(focus, core)

    def _reveal(self, style: GraphStyle, nodes: list[GraphNode]) -> None:
        """Pan to one of `nodes`, unless one is fully visible already."""
        boxes, visible = [style.drawing.boxes[node] for node in nodes], self.canvas.visible_rect()
        if boxes and not any(map(visible.contains, boxes)):
            with self.canvas.animated():
                if partly_visible := next(filter(visible.intersects, boxes), None):
                    self.canvas.stop_auto_framing()
                    self.canvas.reveal(partly_visible)
                else:
                    self.canvas.pan_to(boxes[0].center())


class GraphView(BaseGraphView):
    """The Graph page: the canvas, with tools and a legend above it and the plan below it."""

    def __init__(
        self,
        session: Session,
        tools: Sequence[QAction],
        edge_toggles: Mapping[EdgeKind, QAction],
        node_commands: Sequence[QAction],
        plan_commands: Sequence[QAction],
    ) -> None:
        super().__init__(session, "Graph", LAYOUT_JOB)
        self.canvas.addActions(node_commands)
        self.minimap, self.goal_indicator = Minimap(self.canvas), OffscreenIndicator(self.canvas)
        self.plan = PlanStrip()
        self.summary = plain_label(name="dim")
        self.legend = {kind: LegendEntry(kind, toggle) for kind, toggle in edge_toggles.items()}
        plan_buttons = map(tool_button, plan_commands)
        self.view_frame = ViewFrame(self.canvas, self.plan, self.summary, *plan_buttons)
        self.view_frame.add_tools([*map(tool_button, tools)], [*self.legend.values()])
        self.column.addWidget(self.view_frame)
        self.canvas.node_dropped.connect(self._save_position)
        self.plan.chosen.connect(session.navigation.select)

    def refresh(self) -> None:
        moment, old = self.session.moment, self.canvas.drawing
        self.view_frame.show_message(self.draw(moment))
        self.minimap.set_graph_style(self.canvas.graph_style)
        self.goal_indicator.refresh()
        if (drawing := self.canvas.drawing) is not None and drawing is not old:
            self.legend[EdgeKind.CALLABLE].setVisible(EdgeKind.CALLABLE in drawing.kinds.values())
        if moment is not None:
            self.plan.set_items(plan_items(moment))
            self._update_summary(moment)
            self._choose_initial_filter(moment)

    def hideEvent(self, event: QHideEvent) -> None:
        self.minimap.set_graph_style(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.session.moment is not None:
            self._update_summary(self.session.moment)

    def _update_summary(self, moment: Moment) -> None:
        """Show the long summary if it fits beside all the plan's steps, or else the short one."""
        long, short = plan_summaries(moment)
        spare = self.plan.width() + self.summary.width() - sum(i.width for i in self.plan.items)
        self.summary.setText(long if text_width(long, theme.font()) <= spare else short)
        self.summary.setToolTip(long)

    def _choose_initial_filter(self, moment: Moment) -> None:
        """Switch to "Plan only" if a game's first plan does not fit in the view."""
        style, state = self.canvas.graph_style, self.session.graph_state
        if state.has_initial_filter or moment.agent is None or not (style and style.planned):
            return
        state.has_initial_filter, visible = True, self.canvas.visible_rect()
        fits = all(visible.contains(style.drawing.boxes[node]) for node in style.planned)
        if not fits and self.canvas.is_auto_framing and state.filter.focus is None:
            state.set_filter(steps=planned_actions(moment))

    def _save_position(self, node: GraphNode, centre: Point) -> None:
        if self.canvas.drawing is not None:
            self.session.graph_state.pin(self.canvas.drawing.filter, node, centre)
            self.minimap.redraw()


class PlanGraph(BaseGraphView):
    """The graph with the current plan and no tools, to place beside another view."""

    def __init__(self, session: Session, subject: str = "the plan") -> None:
        super().__init__(session, f"The graph, with {subject}", f"Laying out {subject}")
        self.view_frame = ViewFrame(self.canvas)
        self.column.addWidget(self.view_frame)

    def initial_nodes(self, style: GraphStyle) -> list[GraphNode]:
        return style.planned

    def refresh(self) -> None:
        self.view_frame.show_message(self.draw(self.session.moment))


class PathOnGraphView(PlanGraph):
    """The "Path on the graph" tab: the actions that lead to the selected search node."""

    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.SEARCH

    def __init__(self, session: Session) -> None:
        super().__init__(session, "the path")

    def refresh(self) -> None:
        moment, stepper = self.session.moment, self.session.stepper
        if moment is not None and stepper.step is not None:
            moment = _moment_at_node(moment, stepper.step.tree, stepper.node)
            self.view_frame.show_message(self.draw(moment))


def _moment_at_node(moment: Moment, tree: SearchTree, node: int) -> Moment:
    """Return a moment that has a search node's state, and the path to that node as its plan.

    In a backward search, the path is the end of a plan and the state is the start state.
    """
    if moment.choice is None:
        return moment
    trace, schema = tree.trace, moment.domain.schema
    steps = tuple(tree.actions_to(node)[-_MAX_PATH_STEPS:])
    row = (trace.start if trace.backward else tree.state(node)).row[: len(schema.facts)]
    plan = Plan(Status.FOUND, tree.goal, steps[::-1] if trace.backward else steps, 0)
    choice = replace(moment.choice, plan=plan)
    return Moment(moment.domain, State(schema, row), choice, 0, mode=moment.mode)
