"""The views that show the graph: the Graph page, and the smaller graphs on Why and Search."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QHideEvent, QResizeEvent
from PySide6.QtWidgets import QVBoxLayout

from goap.analysis.graph.boxes import Point
from goap.analysis.graph.layout import LEGIBLE_ZOOM
from goap.analysis.graph.model import EdgeKind, GraphNode, NodeKind
from goap.history.moment import Moment
from goap.model.domain import Domain
from goap.model.state import State
from goap.search.result import MAX_UNFOLDED_STEPS, Plan, Status
from studio import theme
from studio.models.debugger.tree import SearchTree
from studio.models.graph_state import planned_actions
from studio.models.jobs import LAYOUT_JOB
from studio.models.notifier import Topic
from studio.models.plan_steps import moment_after, resources
from studio.models.session import Session
from studio.views.graph.canvas import GraphCanvas
from studio.views.graph.controls import LegendEntry, Minimap, OffscreenIndicator
from studio.views.graph.editable_canvas import EditableCanvas
from studio.views.graph.plan_strip import PlanStrip, plan_items, plan_summaries
from studio.views.graph.scheduler import LayoutScheduler
from studio.views.graph.style import GraphStyle
from studio.widgets.containers import ViewFrame, tool_button
from studio.widgets.text import plain_label, text_width
from studio.widgets.view import View

_MAX_PATH_STEPS: Final = 999
_EMPTY: Final = "This domain has no actions or goals yet."
_HOW_TO_CONNECT: Final = (
    "Point at a node and drag its ⊕: from an action to a fact that it produces,\n"
    "and from a fact to an action that requires it or a goal that wants it."
)
_HEIGHT_PER_LINE, _MIN_HEIGHT_FOR_PLOTS = 260, 440
"""The height that the page needs for each line of steps, and for the plots of a long plan."""


class BaseGraphView(View):
    """Base of the views that show the graph. A subclass places `canvas`, and calls `draw`."""

    depends_on = Topic.MOMENT | Topic.SELECTION

    def __init__(self, session: Session, name: str, job_name: str, canvas: GraphCanvas) -> None:
        super().__init__(session, name)
        self.canvas = canvas
        canvas.empty_text = _EMPTY
        self._layouts = LayoutScheduler(session, self.canvas, job_name, self._refresh_if_shown)
        self._last_step: object = None
        self._last_selection: GraphNode | None = None
        self._planned_domain: Domain | None = None
        """The domain of the last decision that was shown."""
        self.canvas.picked.connect(session.navigation.select)
        self.canvas.hover_changed.connect(self.refresh)
        self.canvas.resized.connect(self._refresh_if_shown, Qt.ConnectionType.QueuedConnection)
        self.canvas.node_activated.connect(session.graph_state.activate)

    def draw(self, moment: Moment | None) -> str:
        """Show `moment` on the canvas. Return a message to show instead of the canvas, or ""."""
        session = self.session
        if moment is None or session.moment is None or (domain := session.domain) is None:
            self._layouts.clear()
            return session.live.no_moment_text if session.live else "There is no state to show."
        if moment.details.error:
            return f"The domain of {moment.agent} has a mistake:\n{moment.details.error}"
        drawing = self._layouts.update(domain, session.moment)
        if drawing is not None and drawing.domain is domain:
            # A drawing of only the previous plan's steps cannot show the new plan.
            is_of_other_plan = drawing.filter.steps not in (None, session.graph_state.filter.steps)
            if not (is_of_other_plan and drawing is self.canvas.drawing):
                self._show(GraphStyle(drawing, moment, session, self.canvas.hovered), moment)
        return ""

    def initial_nodes(self, style: GraphStyle) -> list[GraphNode]:
        """Return the nodes to bring into view when a new drawing is shown."""
        return style.selected or style.planned

    def hideEvent(self, event: QHideEvent) -> None:
        self._layouts.stop_waiting()

    def _show(self, style: GraphStyle, moment: Moment) -> None:
        """Put `style` on the canvas, and pan to a new drawing, selection, plan or step."""
        canvas, drawing = self.canvas, style.drawing
        # A node that has just been added may be selected before any drawing has it.
        selection = self.session.navigation.selection if style.selected else None
        step = moment.plan, moment.action
        is_new_step, is_new_selection = step != self._last_step, selection != self._last_selection
        is_edit = self._planned_domain is not drawing.domain
        self._last_step, self._last_selection = step, selection
        if moment.choice is not None:
            self._planned_domain = drawing.domain
        if not (
            drawing is canvas.drawing or self._layouts.keeps_positions(canvas.drawing, drawing)
        ):
            with canvas.animated():
                canvas.set_graph_style(style)
                self._frame(style, self.initial_nodes(style))
            return
        canvas.set_graph_style(style)
        if is_new_selection:
            self._reveal(style, style.selected)
        elif is_new_step and canvas.is_auto_framing:
            is_in_view = canvas.visible_rect().contains(drawing.box_around(style.planned))
            if style.planned and not (is_in_view and canvas.zoom >= LEGIBLE_ZOOM):
                self._frame(style, style.planned)
        elif is_new_step and moment.agent is None and not is_edit:
            self._reveal(style, style.planned)  # A running agent never undoes the user's pan.

    def _frame(self, style: GraphStyle, nodes: list[GraphNode]) -> None:
        """Zoom and pan to show `nodes`, or else the first goal. The running step stays in view."""
        drawing = style.drawing
        nodes = nodes or [node for node in drawing.centres if node.kind is NodeKind.GOAL][:1]
        core = next((node for node in nodes if style.of(node).running), nodes[0] if nodes else None)
        self.canvas.auto_frame(drawing.box_around(nodes), drawing.boxes[core] if core else None)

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

    canvas: EditableCanvas

    def __init__(
        self,
        session: Session,
        add_commands: Sequence[QAction],
        tools: Sequence[QAction],
        last_tools: tuple[QAction, QAction],
        edge_toggles: Mapping[EdgeKind, QAction],
        node_commands: Sequence[QAction],
        plan_commands: Sequence[QAction],
    ) -> None:
        """The first few `add_commands` get buttons before the `tools`.

        Of `last_tools`, the first shows without a game, and the second with one.
        """
        super().__init__(session, "Graph", LAYOUT_JOB, EditableCanvas(session, add_commands))
        self._add_buttons = [*map(tool_button, add_commands[:3])]
        self.advice = plain_label(_HOW_TO_CONNECT, "dim")
        self.advice.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        QVBoxLayout(self.canvas).addWidget(self.advice, alignment=Qt.AlignmentFlag.AlignBottom)
        self.canvas.addActions(node_commands)
        self.minimap, self.goal_indicator = Minimap(self.canvas), OffscreenIndicator(self.canvas)
        self.summary = plain_label(name="dim")
        self.plan = PlanStrip(self.summary, *map(tool_button, plan_commands))
        self.legend = {kind: LegendEntry(kind, toggle) for kind, toggle in edge_toggles.items()}
        self.view_frame = ViewFrame(self.canvas, self.plan)
        self._file_button, self._game_button = last = [*map(tool_button, last_tools)]
        buttons = [*self._add_buttons, *map(tool_button, tools), *last]
        self.view_frame.add_tools(buttons, [*self.legend.values()])
        self.column.addWidget(self.view_frame)
        self.canvas.nodes_dropped.connect(self._place)
        self.plan.chosen.connect(session.navigation.select)

    def refresh(self) -> None:
        moment, old = self.session.moment, self.canvas.drawing
        if moment is not None:
            self._update_strip(moment)
        shown = moment and moment_after(moment, self.session.navigation.step)
        message = self.draw(shown)
        self.minimap.set_graph_style(self.canvas.graph_style)
        self.goal_indicator.refresh()
        if (drawing := self.canvas.drawing) is not None and drawing is not old:
            self.legend[EdgeKind.CALLABLE].setVisible(EdgeKind.CALLABLE in drawing.kinds.values())
        self._offer_edits()
        self._file_button.setVisible(self.session.live is None)
        self._game_button.setVisible(self.session.live is not None)
        self.view_frame.show_message(message)
        if moment is not None:
            self._filter_plan_if_too_wide(moment)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.minimap.set_graph_style(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.session.moment is not None:
            self._update_strip(self.session.moment)

    def _offer_edits(self) -> None:
        """Show the buttons that add nodes, and until there is an edge, say what to do next."""
        canvas, flow = self.canvas, self.canvas.drawing.flow if self.canvas.drawing else None
        is_editable = canvas.is_editable
        for button in self._add_buttons:
            button.setVisible(is_editable)
        canvas.empty_text = (
            "Double-click to add an action, a fact or a goal." if is_editable else _EMPTY
        )
        self.advice.setVisible(bool(is_editable and flow and next(iter(flow.edges), None) is None))

    def _update_strip(self, moment: Moment) -> None:
        """Show the plan, with the long summary if that fits on one line with all the steps."""
        strip, navigation = self.plan, self.session.navigation
        step, steps = navigation.step, len(moment.choice.plan.steps) if moment.choice else 0
        has_plots = steps > MAX_UNFOLDED_STEPS and self.height() >= _MIN_HEIGHT_FOR_PLOTS
        plotted = sorted(
            resources(moment) if has_plots else (), key=lambda r: r.fact != navigation.selected_fact
        )
        done = step.position + 1 if step else moment.position or 0
        strip.set_plan(plan_items(moment, step), plotted, done, steps)
        long, short = plan_summaries(moment)
        spare = (
            strip.first_line_width
            + self.summary.sizeHint().width()
            - sum(i.width for i in strip.items)
        )
        self.summary.setText(long if text_width(long, theme.font()) <= spare else short)
        self.summary.setToolTip(long)
        # The canvas keeps its size while planning, and from one plan of a game to the next.
        is_final = moment.choice is not None and moment.agent is None and step is None
        strip.fit_height(
            max(self.height() // _HEIGHT_PER_LINE, 1),
            may_shrink=is_final or not self.canvas.drawing,
        )

    def _filter_plan_if_too_wide(self, moment: Moment) -> None:
        """Switch to "Plan only" the first time that a game's plan does not fit in the view."""
        style, state = self.canvas.graph_style, self.session.graph_state
        if moment.agent is None or style is None or self._layouts.is_busy:
            return
        state.may_filter_plan &= state.filter.steps is None
        is_free = (
            state.may_filter_plan and state.filter.focus is None and self.canvas.is_auto_framing
        )
        if is_free and not self.canvas.can_show(style.drawing.box_around(style.planned)):
            state.set_filter(steps=planned_actions(moment))

    def _place(self, centres: Mapping[GraphNode, Point]) -> None:
        drawing, state = self.canvas.drawing, self.session.graph_state
        if drawing is not None and drawing.filter == state.filter:
            state.place(centres)


class PlanGraph(BaseGraphView):
    """The graph with the current plan and no tools, to place beside another view."""

    def __init__(self, session: Session, subject: str = "the plan") -> None:
        super().__init__(
            session, f"The graph, with {subject}", f"Laying out {subject}", GraphCanvas()
        )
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
