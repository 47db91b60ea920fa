"""The base of the views that draw a moment on its domain's graph."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

from PySide6.QtCore import QPointF, QRectF

from goap.analysis.graph import Node, Role
from goap.analysis.lens import Lens
from goap.history.moment import Moment
from goap.model.domain import Domain
from goap.model.sightings import sightings
from studio.models.jobs import Cancelled
from studio.models.session import Session
from studio.views.graph.canvas import GraphCanvas
from studio.views.graph.diagram import draw_up
from studio.views.graph.drawing import Drawing
from studio.views.graph.looks import Looks
from studio.widgets.view import View


@dataclass(frozen=True, slots=True)
class _Request:
    """What a drawing is made from. Domains are told apart by `id`, as comparing them is slow."""

    subject: str
    lens: Lens
    domain_version: tuple[int, int]
    resets: int


class DrawnGraph(View):
    """A subclass places `canvas`, and calls `draw`."""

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
        self.canvas.picked.connect(session.select)
        self.canvas.pointed.connect(self.refresh)
        self.canvas.entered.connect(session.viewpoint.enter)

    def draw(self, moment: Moment | None) -> str:
        """Returns what to say in place of the graph, if anything."""
        domain = self.session.domain
        if moment is None or domain is None:
            self._asked = None
            self._show(None)
            if (live := self.session.live) is None:
                return "There is no state to show."
            return live.why_no_moment
        self._ask_for(domain)
        drawing, self._fresh = self._fresh or self.canvas.drawing, None
        if drawing is None:
            return "" if self.session.problem else "Laying out the graph…"
        lens = self.session.viewpoint.lens  # Another plan's numbers would be wrong on these steps.
        outdated = drawing is self.canvas.drawing and drawing.diagram.lens.steps not in (
            None,
            lens.steps,
        )
        if drawing.diagram.domain is domain and not outdated:
            self._dress(drawing, moment)
        advice = " Write some under Source." if self.session.document else ""
        return "" if drawing.centres else f"This domain has no actions or goals yet.{advice}"

    def opening(self, looks: Looks) -> list[Node]:
        """What a new drawing opens on."""
        return looks.selected or looks.planned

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

        self.session.jobs.start(self._job, work, self._take, self.session.fail)

    def _take(self, drawing: Drawing) -> None:
        self._fresh = drawing

    def _show(self, looks: Looks | None) -> None:
        self.canvas.show_looks(looks)

    def _dress(self, drawing: Drawing, moment: Moment) -> None:
        old, looks = self.canvas.drawing, Looks(drawing, moment, self.session, self.canvas.hovered)
        if old is drawing:
            self._show(looks)
            self._follow(looks, moment)
            return
        places = self.canvas.places()
        self._show(looks)
        self._followed = (moment.plan, moment.action), self.session.selection
        if old is None or old.diagram.lens != drawing.diagram.lens or self.canvas.presenting:
            self._present(looks, self.opening(looks))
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
        """Move to a new plan, step or selection, but let no agent undo the user's own panning."""
        before, self._followed = (
            self._followed,
            ((moment.plan, moment.action), self.session.selection),
        )
        if before is None or before == self._followed:
            return
        if before[1] != self.session.selection:
            self._bring_into_sight(looks, looks.selected)
        elif looks.planned and self.canvas.presenting:
            self._present(looks, looks.planned)
        elif moment.agent is None:
            self._bring_into_sight(looks, looks.planned)

    def _present(self, looks: Looks, nodes: list[Node]) -> None:
        """A running step stays in sight. With nothing to dwell on, it begins at a goal."""
        drawing = looks.drawing
        joined = [node for node in nodes if drawing.diagram.flow.degree[node]]
        goals = [node for node in drawing.centres if node.role is Role.GOAL]
        boxes = [drawing.boxes[node] for node in joined or nodes or goals[:1]]
        focus, core = reduce(QRectF.united, boxes, QRectF()), boxes[0] if boxes else None
        if running := next((node for node in nodes if looks.of(node).running), None):
            core = drawing.boxes[running]
            focus |= core
        self.canvas.present(focus, core)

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
