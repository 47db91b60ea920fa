"""The graph's canvas, over the plan's strip."""

from functools import partial, reduce
from typing import Final

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton

from goap.analysis.graph import Node
from goap.analysis.layout import Edge
from goap.history.moment import Moment
from goap.model.domain import Domain
from studio import theme
from studio.models.session import Session
from studio.views.graph.diagram import Diagram, draw_up
from studio.views.graph.items import EdgeItem, NodeItem
from studio.views.graph.looks import look_of, plan_edges
from studio.views.graph.strip import PlanLine, plan_summary, plan_words
from studio.widgets.canvas import Canvas
from studio.widgets.minimap import Minimap
from studio.widgets.stage import Stage
from studio.widgets.text import plain_label
from studio.widgets.view import View

_LEAST_ZOOM_FOR_TEXT: Final = 0.4


class GraphView(View):
    def __init__(self, session: Session, step_search: QAction) -> None:
        super().__init__(session, "Graph")
        self.canvas = Canvas("Actions, facts and goals")
        self.minimap = Minimap(self.canvas)
        self.plan = PlanLine()
        self.summary = plain_label(name="dim")
        self.button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.button.setDefaultAction(step_search)
        self.stage = Stage(self.canvas, self.plan, self.summary, self.button)
        self.column.addWidget(self.stage)
        self.nodes: dict[Node, NodeItem] = {}
        self.edges: dict[Edge, EdgeItem] = {}
        self._domain: Domain | None = None
        self._diagram: Diagram | None = None
        self._colours: theme.Colours | None = None
        """Those of the items on the canvas; None if they must be made afresh."""
        self._text_shown = True
        self._followed: tuple[object, object] | None = None
        """The plan and the selection that the canvas last moved to show."""
        self.canvas.picked.connect(session.select)
        self.canvas.moved.connect(self._show_text)
        self.plan.chosen.connect(session.select)

    def refresh(self) -> None:
        moment = self.session.moment
        if moment is None:
            self.stage.say("Waiting for the simulation’s first agent…")
            return
        if moment.domain is not self._domain:
            self._domain, self._diagram, self._followed = moment.domain, None, None
            work = partial(draw_up, moment.domain)
            self.session.jobs.start("Laying out", work, self._take, self.session.fail)
        if self._diagram is None:
            self.stage.say("" if self.session.problem else "Laying out the graph…")
            self.canvas.clear()
            return
        self.stage.say("" if self._diagram.flow else "This domain has no actions or goals yet.")
        if self._colours is not theme.colours():
            self._populate(self._diagram)
        self._dress(self._diagram, moment)
        self._follow(moment)
        self.minimap.show_boxes(
            [(item.sceneBoundingRect(), item.ink) for item in self.nodes.values()]
        )
        self.plan.show_words(plan_words(moment))
        self.summary.setText(plan_summary(moment))

    def _take(self, diagram: Diagram) -> None:
        self._diagram, self._colours = diagram, None

    def _populate(self, diagram: Diagram) -> None:
        self._colours, self._text_shown = theme.colours(), True
        self.canvas.clear()
        self.nodes = {node: NodeItem(diagram, node) for node in diagram.flow}
        self.edges = {edge: EdgeItem(diagram, edge) for edge in diagram.layout.routes}
        for node, item in self.nodes.items():
            self.canvas.add(item, node.whole)
        for arrow in self.edges.values():
            self.canvas.add(arrow)
        self._show_text()

    def _dress(self, diagram: Diagram, moment: Moment) -> None:
        selection = self.session.selection
        lit = plan_edges(diagram.flow, moment)
        on_plan = {head for _, head in lit}
        for node, item in self.nodes.items():
            selected = node.whole == selection
            item.dress(look_of(node, moment, on_plan=node in on_plan, selected=selected))
        for edge, arrow in self.edges.items():
            touched = selection in (edge[0].whole, edge[1].whole)
            ink = "plan" if edge in lit else "selection" if touched else "edge"
            arrow.dress(ink, done=lit.get(edge, False))

    def _follow(self, moment: Moment) -> None:
        """Move to a new plan or selection, but let no agent undo the user's own panning."""
        before, selection = self._followed, self.session.selection
        self._followed = moment.plan, selection
        if before == self._followed:
            return
        items = self.nodes.values()
        selected = before is not None and before[1] != selection
        wanted = [i for i in items if i.look and (i.look.selected if selected else i.look.planned)]
        focus = reduce(QRectF.united, (item.sceneBoundingRect() for item in wanted), QRectF())
        if before is None:
            self.canvas.present(focus if wanted else self.canvas.scene().itemsBoundingRect())
        elif wanted and selected:
            self.canvas.ensureVisible(focus, 0, 0)
        elif wanted and (self.canvas.presenting or moment.agent is None):
            self.canvas.reveal(focus)

    def _show_text(self) -> None:
        shown = self.canvas.zoom >= _LEAST_ZOOM_FOR_TEXT
        if shown != self._text_shown:
            self._text_shown = shown
            for node in self.nodes.values():
                node.show_text(shown)
            for edge in self.edges.values():
                edge.show_text(shown)
