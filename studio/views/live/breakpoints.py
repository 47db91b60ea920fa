"""A click on what hit goes to its moment; one on `remove` takes a breakpoint away."""

from collections.abc import Hashable

from goap.link.messages import BreakpointHit, GameBreakpoint
from studio.models.notifier import Topic
from studio.models.rows import EditableValue, PanelRow, RowStyle, heading, note
from studio.models.session import Session
from studio.models.wording import seconds
from studio.widgets.row_list_view import RowListView


class LiveBreakpointsView(RowListView):
    depends_on = Topic.SELECTION | Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Breakpoints")

    def rows(self) -> list[PanelRow]:
        if self.session.live is None:
            return []
        controls, rows = self.session.live.controls, []
        if (hit := controls.hit) is not None:
            rows += [
                heading("Paused by a breakpoint", f"at {seconds(hit.t)}"),
                PanelRow(
                    f"{hit.agent}: {hit.detail}", colour="fails", style=RowStyle.NOTE, target=hit
                ),
            ]
        rows.append(heading("Pause the game when"))
        for point in controls.breakpoints:
            knob = EditableValue(point, "set", ("set", "removed"))
            marked = hit is not None and hit.breakpoint == point
            rows.append(
                PanelRow(str(point), "remove", style=RowStyle.ENTRY, editable=knob, marked=marked)
            )
        return rows if controls.breakpoints else [*rows, note("None is set.")]

    def choose(self, target: Hashable) -> None:
        if isinstance(target, BreakpointHit):
            self.session.navigation.visit(target.agent, target.t)

    def edit(self, key: Hashable, text: str) -> None:
        live = self.session.live
        if live is not None and live.connection is not None and isinstance(key, GameBreakpoint):
            live.connection.toggle_breakpoint(key)
