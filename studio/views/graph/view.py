"""The graph's canvas, between its tools and the plan's strip."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QAction, QHideEvent

from goap.analysis.geometry import Point
from goap.analysis.graph import EdgeKind, Node, Role
from goap.analysis.lens import Lens
from goap.history.moment import Moment
from goap.model.domain import Domain
from goap.model.sightings import sightings
from studio.models.jobs import LAYING_OUT, Cancelled
from studio.models.session import Session
from studio.views.graph.canvas import GraphCanvas
from studio.views.graph.diagram import draw_up
from studio.views.graph.drawing import Drawing
from studio.views.graph.legend import LegendEntry
from studio.views.graph.looks import Looks
from studio.views.graph.minimap import Minimap
from studio.views.graph.strip import PlanLine, plan_summary, plan_words
from studio.widgets.stage import Stage, tool_button
from studio.widgets.text import plain_label
from studio.widgets.view import View


@dataclass(frozen=True, slots=True)
class _Request:
    """What a drawing is made from. Domains are told apart by `id`, as comparing them is slow."""

    subject: str
    lens: Lens
    domain_version: tuple[int, int]
    resets: int


class GraphView(View):
    def __init__(
        self,
        session: Session,
        tools: Sequence[QAction],
        kinds: Mapping[EdgeKind, QAction],
        on_a_node: Sequence[QAction],
        step_search: QAction,
    ) -> None:
        super().__init__(session, "Graph")
        self.canvas = GraphCanvas()
        self.canvas.addActions(on_a_node)
        self.minimap = Minimap(self.canvas)
        self.plan = PlanLine()
        self.summary = plain_label(name="dim")
        self.legend = {kind: LegendEntry(kind, toggle) for kind, toggle in kinds.items()}
        self.stage = Stage(self.canvas, self.plan, self.summary, tool_button(step_search))
        self.stage.add_tools([*map(tool_button, tools)], [*self.legend.values()])
        self.column.addWidget(self.stage)
        self._asked: tuple[_Request, Domain] | None = None
        self._fresh: Drawing | None = None
        """It has arrived, and is yet to be shown."""
        self._followed: tuple[object, object] | None = None
        """The plan and the selection that the canvas last moved to show."""
        self.canvas.picked.connect(session.select)
        self.canvas.pointed.connect(self.refresh)
        self.canvas.entered.connect(session.viewpoint.enter)
        self.canvas.dropped.connect(self._pin)
        self.plan.chosen.connect(session.select)

    def refresh(self) -> None:
        moment, domain = self.session.moment, self.session.domain
        if moment is None or domain is None:
            waiting = "Waiting for the simulation’s first agent…" if self.session.live else ""
            self.stage.say(waiting or "There is no state to show.")
            self._asked = None
            self._show(None)
            return
        self._ask_for(domain)
        drawing, self._fresh = self._fresh or self.canvas.drawing, None
        if drawing is None:
            self.stage.say("" if self.session.problem else "Laying out the graph…")
        elif drawing.diagram.domain is domain:
            self.stage.say("" if drawing.centres else "This domain has no actions or goals yet.")
            self._dress(drawing, moment)
        self.plan.show_words(plan_words(moment))
        self.summary.setText(plan_summary(moment))

    def hideEvent(self, event: QHideEvent) -> None:
        self.minimap.show_looks(None)

    def _ask_for(self, domain: Domain) -> None:
        """The last drawing stays until the next is ready, unless it is of something else."""
        viewpoint, old = self.session.viewpoint, self._asked
        version = id(domain), sightings(domain)
        request = _Request(viewpoint.subject, viewpoint.lens, version, viewpoint.resets)
        if old is not None and old[0] == request:
            return
        self._asked, self._fresh = (request, domain), None
        if old is None or (old[0].subject, old[1].name) != (request.subject, domain.name):
            self._show(None)
        pins = viewpoint.pins(request.lens)

        def work(cancelled: Cancelled) -> Iterator[Drawing]:
            yield Drawing(draw_up(domain, request.lens, cancelled), pins)

        self.session.jobs.start(LAYING_OUT, work, self._take, self.session.fail)

    def _take(self, drawing: Drawing) -> None:
        self._fresh = drawing

    def _show(self, looks: Looks | None) -> None:
        self.canvas.show_looks(looks)
        self.minimap.show_looks(looks)

    def _dress(self, drawing: Drawing, moment: Moment) -> None:
        old, looks = self.canvas.drawing, Looks(drawing, moment, self.session, self.canvas.hovered)
        if old is drawing:
            self._show(looks)
            self._follow(looks, moment)
            return
        places = self.canvas.places()
        self._show(looks)
        self._followed = moment.plan, self.session.selection
        self.legend[EdgeKind.CALLABLE].setVisible(EdgeKind.CALLABLE in drawing.kinds.values())
        if old is None or old.diagram.lens != drawing.diagram.lens or self.canvas.presenting:
            self._present(looks, looks.selected or looks.planned)
        else:
            self._hold_still(old, drawing, [*looks.selected, *places])
        self.canvas.glide_from(places)

    def _hold_still(self, old: Drawing, new: Drawing, anchors: list[Node]) -> None:
        """Pan so that the first of `anchors` that is in both drawings does not move."""
        for node in anchors:
            if node in old.centres and node in new.centres:
                shift = QPointF(*new.centres[node]) - QPointF(*old.centres[node])
                if not shift.isNull():
                    self.canvas.pan_to(self.canvas.in_sight().center() + shift)
                return

    def _follow(self, looks: Looks, moment: Moment) -> None:
        """Move to a new plan or selection, but let no agent undo the user's own panning."""
        before, self._followed = self._followed, (moment.plan, self.session.selection)
        if before is None or before == self._followed:
            return
        if before[1] != self.session.selection:
            self._bring_into_sight(looks, looks.selected)
        elif looks.planned and self.canvas.presenting:
            self._present(looks, looks.planned)
        elif moment.agent is None:
            self._bring_into_sight(looks, looks.planned)

    def _present(self, looks: Looks, nodes: list[Node]) -> None:
        """With nothing to dwell on, it begins at a goal."""
        drawing = looks.drawing
        joined = [node for node in nodes if drawing.diagram.flow.degree[node]]
        goals = [node for node in drawing.centres if node.role is Role.GOAL]
        boxes = [drawing.boxes[node] for node in joined or nodes or goals[:1]]
        self.canvas.present(reduce(QRectF.united, boxes, QRectF()), boxes[0] if boxes else None)

    def _bring_into_sight(self, looks: Looks, nodes: list[Node]) -> None:
        boxes, sight = [looks.drawing.boxes[node] for node in nodes], self.canvas.in_sight()
        if boxes and not any(map(sight.contains, boxes)):
            places = self.canvas.places()
            if any(map(sight.intersects, boxes)):
                self.canvas.stay()
                self.canvas.reveal(next(filter(sight.intersects, boxes)))
            else:
                self.canvas.pan_to(boxes[0].center())
            self.canvas.glide_from(places)

    def _pin(self, node: Node, centre: Point) -> None:
        if self.canvas.drawing is not None:
            self.session.viewpoint.pin(self.canvas.drawing.diagram.lens, node, centre)
            self.minimap.redraw()
