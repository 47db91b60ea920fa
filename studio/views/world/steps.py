"""The Route panel, beside the map: the plan's steps, with their travel and work costs."""

from collections.abc import Hashable

from goap.model.targets import split_variant
from studio.models.notifier import Topic
from studio.models.plan_steps import step_rows
from studio.models.rows import (
    AGENT_POSITION,
    ColourRole,
    EditableValue,
    PanelRow,
    heading,
    note,
    position_text,
)
from studio.models.session import Session
from studio.models.variants import candidates_of
from studio.widgets.view import RowListView


class RouteView(RowListView):
    """Lists the plan's steps with the cost of their travel and work. A click selects a target."""

    depends_on = Topic.MOMENT

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Route")

    def rows(self) -> list[PanelRow]:
        moment, what_if = self.session.moment, self.session.what_if
        if moment is None or (candidates := candidates_of(moment)) is None:
            return [heading("Route"), note("There is no plan to follow.")]
        text, is_moved = position_text(candidates.position), what_if and what_if.changes.position
        colour: ColourRole = "changed" if is_moved else "text"
        start = PanelRow("Starts at", text, colour, editable=EditableValue(AGENT_POSITION, text))
        if moment.plan is None or not moment.plan.steps:
            return [heading("Route"), start, note("There is no plan to follow.")]
        steps = step_rows(moment, "Step", lambda s: split_variant(s, moment.domain.actions)[1])
        return [heading("Route", moment.goal or ""), start, *steps]

    def choose(self, payload: Hashable) -> None:
        self.session.navigation.select_target(str(payload))
