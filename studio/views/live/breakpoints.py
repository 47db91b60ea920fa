"""The Breakpoints tab of a running game."""

from collections.abc import Hashable

from goap.link.messages import BreakpointHit, GameBreakpoint
from studio.models.notifier import Topic
from studio.models.rows import EditableValue, PanelRow, RowStyle, heading, note
from studio.models.session import Session
from studio.models.wording import seconds
from studio.widgets.view import RowListView


class LiveBreakpointsView(RowListView):
    """Lists a game's breakpoints, and the hit that paused it. A click on the hit goes there."""

    depends_on = Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Breakpoints")

    def rows(self) -> list[PanelRow]:
        if self.session.live is None:
            return []
        controls, rows = self.session.live.controls, []
        if (hit := controls.hit) is not None:
            rows.append(heading("Paused by a breakpoint", f"at {seconds(hit.t)}"))
            text = f"{hit.agent}: {hit.detail}"
            rows.append(PanelRow(text, colour="fails", style=RowStyle.NOTE, payload=hit))
        rows.append(heading("Pause the game when"))
        for point in controls.breakpoints:
            toggle = EditableValue(point, "set", ("set", "removed"))
            marked = hit is not None and hit.breakpoint == point
            rows.append(
                PanelRow(str(point), "remove", style=RowStyle.ENTRY, editable=toggle, marked=marked)
            )
        return rows if controls.breakpoints else [*rows, note("No breakpoint is set.")]

    def choose(self, payload: Hashable) -> None:
        if isinstance(payload, BreakpointHit):
            self.session.navigation.visit(payload.agent, payload.t)

    def edit(self, key: Hashable, text: str) -> None:
        live = self.session.live
        if live is not None and live.connection is not None and isinstance(key, GameBreakpoint):
            live.connection.toggle_breakpoint(key)
