"""Lists the breakpoints. A click switches one off or on, and its cross removes it."""

from collections.abc import Hashable
from typing import Final, NamedTuple

from PySide6.QtWidgets import QSizePolicy

from studio.models.debugger.breakpoints import Breakpoint, fault_of
from studio.models.rows import Ink, Row, Style, heading
from studio.models.session import Session
from studio.widgets.panel import Panel

_MOST_IN_SIGHT: Final = 4


class _Removal(NamedTuple):
    point: Breakpoint


class BreakpointsView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Breakpoints")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def refresh(self) -> None:
        super().refresh()
        self.sheet.setFixedHeight(self.sheet.height_of(1 + _MOST_IN_SIGHT))

    def inputs(self) -> object:
        stepper = self.session.stepper
        return stepper.step and stepper.step.tree, [*stepper.breakpoints.enabled.items()]

    def rows(self) -> list[Row]:
        points = self.session.stepper.breakpoints.enabled
        return [heading("Breakpoints"), *(self._row(*pair) for pair in points.items())]

    def selected(self) -> Hashable:
        return self.session.stepper.hit

    def choose(self, target: Hashable) -> None:
        breakpoints = self.session.stepper.breakpoints
        if isinstance(target, _Removal):
            breakpoints.remove(target.point)
        elif isinstance(target, Breakpoint):
            breakpoints.flip(target)
        self.session.changed()

    def _row(self, point: Breakpoint, enabled: bool) -> Row:
        step = self.session.stepper.step
        fault = fault_of(point, step.tree) if step else ""
        text = f"⚠ {point}: {fault}" if fault else f"{'●' if enabled else '○'} {point}"
        ink: Ink = "fails" if enabled and not fault else "dim"
        return Row(text, "✕", "dim", ink, Style.ENTRY, target=point, cells=(_Removal(point),))
