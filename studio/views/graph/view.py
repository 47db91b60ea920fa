"""The graph's canvas, between its tools and the plan's strip."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Final

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QAction, QHideEvent, QResizeEvent

from goap.analysis.graph.flow import GraphFilter
from goap.analysis.graph.layout import Point
from goap.analysis.graph.model import EdgeKind, GraphNode, NodeKind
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
from studio.views.graph.drawing import Drawing, build_diagram
from studio.views.graph.legend import LegendEntry
from studio.views.graph.minimap import Minimap
from studio.views.graph.plan_strip import PlanStrip, plan_summaries, plan_words
from studio.views.graph.signpost import OffscreenIndicator
from studio.views.graph.style import GraphStyle
from studio.widgets.containers import ViewFrame, tool_button
from studio.widgets.text import plain_label, text_width
from studio.widgets.view import View

# MERGED: The base of the views that draw a moment on its domain's graph.


@dataclass(frozen=True, slots=True)
class _Request:
    """What a drawing is made from. Domains are told apart by `id`, as comparing them is slow."""

    subject: str
    lens: GraphFilter
    domain_version: tuple[int, int]
    resets: int


class BaseGraphView(View):
    """A subclass places `canvas`, and calls `draw`."""

    depends_on = Topic.MOMENT | Topic.SELECTION

    def __init__(self, session: Session, name: str, job: str) -> None:
        """The layout is worked out by a job of the name `job`."""
        super().__init__(session, name)
        self.canvas = GraphCanvas()
        self._job = job
        self._asked: tuple[_Request, Domain] | None = None
        self._fresh: Drawing | None = None
        """It has arrived, and is yet to be shown."""
        self._followed: tuple[object, object] | None = None
        """The plan with its running step, and the selection, that the canvas last moved to show."""
        self.canvas.picked.connect(session.navigation.select)
        self.canvas.pointed.connect(self.refresh)
        self.canvas.entered.connect(session.graph_state.activate)

    def draw(self, moment: Moment | None) -> str:
        """Returns what to say in place of the graph, if anything."""
        domain = self.session.domain
        if moment is None or domain is None:
            self._asked = None
            self._show(None)
            if (live := self.session.live) is None:
                return "There is no state to show."
            return live.no_moment_text
        self._ask_for(domain)
        drawing, self._fresh = self._fresh or self.canvas.drawing, None
        if drawing is None:
            return "" if self.session.notifier.error else "Laying out the graph…"
        lens = (
            self.session.graph_state.filter
        )  # Another plan's numbers would be wrong on these steps.
        outdated = drawing is self.canvas.drawing and drawing.diagram.lens.steps not in (
            None,
            lens.steps,
        )
        if drawing.diagram.domain is domain and not outdated:
            self._dress(drawing, moment)
        advice = " Write some under Source." if self.session.document else ""
        return "" if drawing.centres else f"This domain has no actions or goals yet.{advice}"

    def opening(self, looks: GraphStyle) -> list[GraphNode]:
        """What a new drawing opens on."""
        return looks.selected or looks.planned

    def _ask_for(self, domain: Domain) -> None:
        """The last drawing stays until the next is ready, unless it is of something else."""
        viewpoint, old = self.session.graph_state, self._asked
        version = id(domain), count_observed_reads(domain)
        request = _Request(
            viewpoint.positions_key, viewpoint.filter, version, viewpoint.unpin_count
        )
        if old is not None and old[0] == request:
            return
        self._asked, self._fresh = (request, domain), None
        if old is None or (old[0].subject, old[1].name) != (request.subject, domain.name):
            self._show(None)
        pins = viewpoint.pins(request.lens)

        def work(cancelled: CancelToken) -> Iterator[Drawing]:
            yield Drawing(build_diagram(domain, request.lens, cancelled), pins)

        self.session.jobs.start(self._job, work, self._take, self.session.notifier.show_error)

    def _take(self, drawing: Drawing) -> None:
        self._fresh = drawing

    def _show(self, looks: GraphStyle | None) -> None:
        self.canvas.show_looks(looks)

    def _dress(self, drawing: Drawing, moment: Moment) -> None:
        old, looks = (
            self.canvas.drawing,
            GraphStyle(drawing, moment, self.session, self.canvas.hovered),
        )
        if old is drawing:
            self._show(looks)
            self._follow(looks, moment)
            return
        places = self.canvas.places()
        self._show(looks)
        self._followed = (moment.plan, moment.action), self.session.navigation.selection
        if old is None or old.diagram.lens != drawing.diagram.lens or self.canvas.is_auto_framing:
            self._present(looks, self.opening(looks))
        else:
            self._hold_still(old, drawing, [*looks.selected, *places])
        self.canvas.glide_from(places)

    def _hold_still(self, old: Drawing, new: Drawing, anchors: list[GraphNode]) -> None:
        """Pan so that the first of `anchors` that is in both drawings does not move."""
        for node in anchors:
            if node in old.centres and node in new.centres:
                shift = QPointF(*new.centres[node]) - QPointF(*old.centres[node])
                if not shift.isNull():
                    self.canvas.pan_to(self.canvas.visible_rect().center() + shift)
                return

    def _follow(self, looks: GraphStyle, moment: Moment) -> None:
        """Move to a new plan, step or selection, but let no agent undo the user's own panning."""
        before, self._followed = (
            self._followed,
            ((moment.plan, moment.action), self.session.navigation.selection),
        )
        if before is None or before == self._followed:
            return
        if before[1] != self.session.navigation.selection:
            self._bring_into_sight(looks, looks.selected)
        elif looks.planned and self.canvas.is_auto_framing:
            self._present(looks, looks.planned)
        elif moment.agent is None:
            self._bring_into_sight(looks, looks.planned)

    def _present(self, looks: GraphStyle, nodes: list[GraphNode]) -> None:
        """A running step stays in sight. With nothing to dwell on, it begins at a goal."""
        drawing = looks.drawing
        joined = [node for node in nodes if drawing.diagram.flow.degree[node]]
        goals = [node for node in drawing.centres if node.kind is NodeKind.GOAL]
        boxes = [drawing.boxes[node] for node in joined or nodes or goals[:1]]
        focus, core = reduce(QRectF.united, boxes, QRectF()), boxes[0] if boxes else None
        if running := next((node for node in nodes if looks.of(node).running), None):
            core = drawing.boxes[running]
            focus |= core
        self.canvas.auto_frame(focus, core)

    def _bring_into_sight(self, looks: GraphStyle, nodes: list[GraphNode]) -> None:
        boxes, sight = [looks.drawing.boxes[node] for node in nodes], self.canvas.visible_rect()
        if boxes and not any(map(sight.contains, boxes)):
            places = self.canvas.places()
            if any(map(sight.intersects, boxes)):
                self.canvas.stop_auto_framing()
                self.canvas.reveal(next(filter(sight.intersects, boxes)))
            else:
                self.canvas.pan_to(boxes[0].center())
            self.canvas.glide_from(places)


class GraphView(BaseGraphView):
    def __init__(
        self,
        session: Session,
        tools: Sequence[QAction],
        kinds: Mapping[EdgeKind, QAction],
        on_a_node: Sequence[QAction],
        on_the_plan: Sequence[QAction],
    ) -> None:
        super().__init__(session, "Graph", LAYOUT_JOB)
        self.canvas.addActions(on_a_node)
        self.minimap, self.goal_indicator = Minimap(self.canvas), OffscreenIndicator(self.canvas)
        self.plan = PlanStrip()
        self.summary = plain_label(name="dim")
        self.legend = {kind: LegendEntry(kind, toggle) for kind, toggle in kinds.items()}
        self.view_frame = ViewFrame(
            self.canvas, self.plan, self.summary, *map(tool_button, on_the_plan)
        )
        self.view_frame.add_tools([*map(tool_button, tools)], [*self.legend.values()])
        self.column.addWidget(self.view_frame)
        self.canvas.dropped.connect(self._pin)
        self.plan.chosen.connect(session.navigation.select)

    def refresh(self) -> None:
        moment, old = self.session.moment, self.canvas.drawing
        self.view_frame.show_message(self.draw(moment))
        self.minimap.show_looks(self.canvas.graph_style)
        self.goal_indicator.refresh()
        if (drawing := self.canvas.drawing) is not None and drawing is not old:
            self.legend[EdgeKind.CALLABLE].setVisible(EdgeKind.CALLABLE in drawing.kinds.values())
        if moment is not None:
            self.plan.show_words(plan_words(moment))
            self._summarise(moment)
            self._narrow_once(moment)

    def hideEvent(self, event: QHideEvent) -> None:
        self.minimap.show_looks(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.session.moment is not None:
            self._summarise(self.session.moment)

    def _summarise(self, moment: Moment) -> None:
        """The steps have the first claim on the strip."""
        whole, brief = plan_summaries(moment)
        spare = self.plan.width() + self.summary.width() - sum(w.width for w in self.plan.words)
        self.summary.setText(whole if text_width(whole, theme.font()) <= spare else brief)
        self.summary.setToolTip(whole)

    def _narrow_once(self, moment: Moment) -> None:
        """A game whose plan cannot be seen whole on its graph opens on the plan alone."""
        looks, viewpoint = self.canvas.graph_style, self.session.graph_state
        if viewpoint.has_initial_filter or moment.agent is None or not (looks and looks.planned):
            return
        viewpoint.has_initial_filter, sight = True, self.canvas.visible_rect()
        seen = all(sight.contains(looks.drawing.boxes[node]) for node in looks.planned)
        if not seen and self.canvas.is_auto_framing and viewpoint.filter.focus is None:
            viewpoint.set_filter(steps=planned_actions(moment))

    def _pin(self, node: GraphNode, centre: Point) -> None:
        if self.canvas.drawing is not None:
            self.session.graph_state.pin(self.canvas.drawing.diagram.lens, node, centre)
            self.minimap.redraw()


# MERGED: The graph with no tools, to go beside another view: of the moment, or of a search's node.

_MOST_STEPS: Final = 999


class PlanGraph(BaseGraphView):
    def __init__(self, session: Session, name: str = "the plan") -> None:
        super().__init__(session, f"The graph, with {name}", f"Laying out {name}")
        self.view_frame = ViewFrame(self.canvas)
        self.column.addWidget(self.view_frame)

    def opening(self, looks: GraphStyle) -> list[GraphNode]:
        return looks.planned

    def refresh(self) -> None:
        self.view_frame.show_message(self.draw(self.session.moment))


class PathOnGraphView(PlanGraph):
    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.SEARCH

    def __init__(self, session: Session) -> None:
        super().__init__(session, "the path")

    def refresh(self) -> None:
        moment, stepper = self.session.moment, self.session.stepper
        if moment is not None and stepper.step is not None:
            self.view_frame.show_message(
                self.draw(_at_node(moment, stepper.step.tree, stepper.node))
            )


def _at_node(moment: Moment, tree: SearchTree, node: int) -> Moment:
    """The path stands in for the plan. Backward, it is the end of a plan, and the state stays."""
    if moment.choice is None:
        return moment
    trace, schema = tree.trace, moment.domain.schema
    steps = tuple(tree.actions_to(node)[-_MOST_STEPS:])
    row = (trace.start if trace.backward else tree.state(node)).row[: len(schema.facts)]
    plan = Plan(Status.FOUND, tree.goal, steps[::-1] if trace.backward else steps, 0)
    choice = replace(moment.choice, plan=plan)
    return Moment(moment.domain, State(schema, row), choice, 0, mode=moment.mode)
