"""With nothing selected it shows the running step, or else the domain and its plan."""

from goap.analysis.graph import Node, Role
from studio.models.rows import Row
from studio.models.session import Session
from studio.views.inspector.pages import action_page, domain_page, fact_page, goal_page
from studio.widgets.panel import Panel


class InspectorView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Inspector")

    def rows(self) -> list[Row]:
        moment = self.session.moment
        if moment is None:
            return []
        match self.session.selection:
            case Node(Role.ACTION, name) if name in moment.domain.actions:
                return action_page(moment, name)
            case Node(Role.FACT, name) if name in moment.domain.facts:
                return fact_page(moment, name)
            case Node(Role.GOAL, name) if name in moment.domain.goals:
                return goal_page(moment, name)
        return action_page(moment, moment.action) if moment.action else domain_page(moment)
