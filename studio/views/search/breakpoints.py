"""Lists the breakpoints. A click switches one off or on, and its cross removes it."""

from collections.abc import Hashable
from typing import Final, NamedTuple

from PySide6.QtWidgets import QSizePolicy

from studio.models.debugger.breakpoints import SearchBreakpoint, breakpoint_error
from studio.models.rows import ColourRole, PanelRow, RowStyle, heading
from studio.models.session import Session
from studio.widgets.row_list_view import RowListView

_MOST_IN_SIGHT: Final = 4


class _Removal(NamedTuple):
    point: SearchBreakpoint


class SearchBreakpointsView(RowListView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Breakpoints")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def refresh(self) -> None:
        super().refresh()
        self.row_list.setFixedHeight(self.row_list.height_for_rows(1 + _MOST_IN_SIGHT))

    def inputs(self) -> object:
        stepper = self.session.stepper
        return stepper.step and stepper.step.tree, [*stepper.breakpoints.enabled.items()]

    def rows(self) -> list[PanelRow]:
        points = self.session.stepper.breakpoints.enabled
        return [heading("Breakpoints"), *(self._row(*pair) for pair in points.items())]

    def selected(self) -> Hashable:
        return self.session.stepper.hit

    def choose(self, target: Hashable) -> None:
        breakpoints = self.session.stepper.breakpoints
        if isinstance(target, _Removal):
            breakpoints.remove(target.point)
        elif isinstance(target, SearchBreakpoint):
            breakpoints.toggle(target)
        self.session.changed()

    def _row(self, point: SearchBreakpoint, enabled: bool) -> PanelRow:
        step = self.session.stepper.step
        fault = breakpoint_error(point, step.tree) if step else ""
        text = f"⚠ {point}: {fault}" if fault else f"{'●' if enabled else '○'} {point}"
        ink: ColourRole = "fails" if enabled and not fault else "dim"
        return PanelRow(
            text, "✕", "dim", ink, RowStyle.ENTRY, target=point, cells=(_Removal(point),)
        )
