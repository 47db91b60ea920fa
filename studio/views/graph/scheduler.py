"""Decides when the graph needs a new drawing, and has it made in a background job."""

from collections.abc import Callable, Iterator
from typing import Final, NamedTuple

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication

from goap.analysis.graph.flow import GraphFilter
from goap.analysis.graph.model import fact_users
from goap.history.moment import Moment
from goap.model.domain import Domain, count_observed_reads
from studio.models.document import PLANNING_JOB
from studio.models.jobs import LAYOUT_JOB, CancelToken
from studio.models.session import Session
from studio.views.graph.canvas import GraphCanvas
from studio.views.graph.drawing import Drawing, LayoutRequest
from studio.views.graph.style import plan_nodes

_PLAN_WAIT_MS: Final = 1000
"""How long the first layout of a domain waits for its plan."""
_MAX_QUICK_NODES: Final = 200
"""An edit of a graph this small is drawn with no job, so that it shows together with its plan."""
_SMALL_RESIZE, _LARGE_RESIZE = 0.05, 0.25
"""By how much the view's size must change for a new layout: if the plan does not fit, or at all."""


class _Key(NamedTuple):
    """What a drawing depends on, apart from the plan and the view's size."""

    subject: tuple[int, str | None]
    """Which opening of a document or a game it is, and in a game the name of the domain."""
    fresh_layouts: int
    filter: GraphFilter
    edit: tuple[int, int]
    """The domain's `id`, because comparing domains is slow, and the count of placed nodes."""
    observed_reads: int


class LayoutScheduler:
    """Keeps a canvas supplied with drawings.

    The graph is laid out for the plan and the view's size, and again if it no longer suits them.
    That ends when the user pans or zooms. On the Graph page it also ends with an edit or a placed
    node, and from then on each drawing keeps the positions of the one before.
    """

    def __init__(
        self, session: Session, canvas: GraphCanvas, job_name: str, refresh: Callable[[], None]
    ) -> None:
        self._session, self._canvas, self._job_name = session, canvas, job_name
        self._latest: tuple[_Key, Domain] | None = None
        """The domain is kept so that no other gets its `id`."""
        self._is_due = False
        self._request: LayoutRequest | None = None
        """The request for the latest layout, or None if that kept earlier positions."""
        self._edited: dict[GraphFilter, Drawing] = {}
        """Each filter's latest drawing, if a new layout would not give it again."""
        self._finished: Drawing | None = None
        self._plan_wait = QTimer(canvas, singleShot=True, interval=_PLAN_WAIT_MS)
        self._plan_wait.timeout.connect(refresh)

    @property
    def is_busy(self) -> bool:
        return self._job_name in self._session.jobs.running

    def keeps_positions(self, old: Drawing | None, new: Drawing) -> bool:
        """Return True if `new` follows an edit of `old`, so that the view must not move."""
        return old is not None and old.filter == new.filter and new.filter in self._edited

    def stop_waiting(self) -> None:
        self._plan_wait.stop()

    def clear(self) -> None:
        self._latest = self._request = self._finished = None
        self._edited.clear()
        self._session.jobs.cancel(self._job_name)
        self._canvas.set_graph_style(None)

    def update(self, domain: Domain, moment: Moment) -> Drawing | None:
        """Start a layout if one is needed. Return the newest drawing, which may be out of date."""
        session, state, canvas = self._session, self._session.graph_state, self._canvas
        subject = state.resets, domain.name if session.live else None
        edit, reads = (id(domain), state.placings), count_observed_reads(domain)
        key = _Key(subject, state.fresh_layouts, state.filter, edit, reads)
        old = self._latest[0] if self._latest else None
        if old is None or old.subject != subject:
            self.clear()
            self._plan_wait.start()
        elif old.fresh_layouts != key.fresh_layouts:
            self._edited.clear()
        elif old.edit != edit and canvas.drawing and self._job_name == LAYOUT_JOB:
            self._edited[canvas.drawing.filter] = canvas.drawing
            if moment.agent is None:  # In a game, the view goes on following the plan.
                canvas.stop_auto_framing()
        self._latest = key, domain
        self._is_due |= key != old or self._no_longer_suits(moment)
        is_planning = moment.choice is None and PLANNING_JOB in session.jobs.running
        if self._is_due and not (is_planning and self._plan_wait.isActive()):
            self._start(domain, key.filter, moment)
        drawing, self._finished = self._finished or canvas.drawing, None
        return drawing

    def _no_longer_suits(self, moment: Moment) -> bool:
        """Return True if the view was resized, or if it cannot show a new plan legibly."""
        canvas, request, what_if = self._canvas, self._request, self._session.what_if
        drawing = self._finished or canvas.drawing
        if request is None or drawing is None or (canvas.drawing and not canvas.is_auto_framing):
            return False
        sides = zip(canvas.usable_size(), request.view, strict=True)
        resize, plan = max(abs(now / then - 1) for now, then in sides), plan_nodes(moment)
        # Nodes hold still while a game runs, and while the user tries costs.
        is_still = request.plan and (moment.agent or (what_if and what_if.changes.costs))
        if resize > _SMALL_RESIZE or not (is_still or {*plan} <= {*request.plan}):
            return resize > _LARGE_RESIZE or not canvas.can_show(drawing.box_around(plan))
        return False

    def _start(self, domain: Domain, graph_filter: GraphFilter, moment: Moment) -> None:
        self.stop_waiting()
        self._is_due, self._finished = False, None
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # Settles the canvas's size.
        state, previous = self._session.graph_state, self._edited.get(graph_filter)
        stored, size = state.stored(graph_filter), self._canvas.usable_size()
        centre = self._canvas.visible_rect().center().toPoint()
        request = LayoutRequest(
            size, plan_nodes(moment), stored, previous, (centre.x(), centre.y())
        )
        self._request = None if previous or stored.centres or graph_filter.columns else request

        def lay_out(cancelled: CancelToken) -> Iterator[Drawing]:
            yield Drawing(domain, graph_filter, request, cancelled)
            fact_users(domain)  # The inspector would otherwise compute this on the UI thread.

        def receive(drawing: Drawing) -> None:
            self._finished = drawing
            if previous:
                self._edited[graph_filter] = drawing
            if previous and stored.centres and state.stored(graph_filter) == stored:
                state.store(graph_filter, drawing.arrangement)

        if previous and len(previous.centres) + len(domain.actions) <= _MAX_QUICK_NODES:
            self._session.jobs.cancel(self._job_name)
            receive(Drawing(domain, graph_filter, request))
        else:
            self._session.jobs.start(self._job_name, lay_out, receive)
