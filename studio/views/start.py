"""Offers the demos, the simulations that are listening, and the samples."""

from collections.abc import Callable, Hashable, Iterator
from functools import cache
from typing import Final

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QVBoxLayout

from goap.formats.load import sample, sample_names
from goap.link.discovery import Endpoint, list_endpoints
from goap.simulation.demos import DEMOS
from studio.models.game import launching
from studio.models.opening import open_source
from studio.models.rows import PanelRow, RowStyle, heading, note, section
from studio.models.session import Session
from studio.models.source import DomainSource
from studio.widgets.icons import studio_icon
from studio.widgets.row_list import RowList
from studio.widgets.text import plain_label
from studio.widgets.view import View

_CARD_SIZE: Final = (340, 350)
_LOOK_EVERY_MS: Final = 1000


class StartView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Start")
        stage = QFrame()
        stage.setObjectName("view_frame")
        self.column.addWidget(stage)
        self._grid = QGridLayout(stage)
        self._grid.setSpacing(16)
        logo = QLabel()
        logo.setPixmap(studio_icon().pixmap(64, 64))
        lines = (
            logo,
            plain_label("GOAP Studio", "hero"),
            plain_label(
                "See what your agents plan, and why. Drop a domain or a recording here.",
                "dim",
            ),
        )
        for row, widget in enumerate(lines, 1):
            self._grid.addWidget(widget, row, 1, 1, 3, Qt.AlignmentFlag.AlignHCenter)
        self._grid.setRowMinimumHeight(4, 8)
        self.demos = self._card("Demos", 1, lambda name: launching.run_demo(session, str(name)))
        self.samples = self._card(
            "Samples", 2, lambda name: open_source(session, DomainSource((str(name),)))
        )
        self.games = self._card("Yours", 3, self._take_up)
        for edge, stretch in ((0, 2), (6, 3)):
            self._grid.setRowStretch(edge, stretch)
        for edge in (0, 4):
            self._grid.setColumnStretch(edge, 1)
        self._lookout = QTimer(self, interval=_LOOK_EVERY_MS)
        self._lookout.timeout.connect(self.refresh)

    def refresh(self) -> None:
        demos = {name: demo.description for name, demo in DEMOS.items()}
        self.demos.show_rows([heading("Watch a demo"), *_offers(demos)])
        self.samples.show_rows([heading("Open a sample"), *_offers(_sample_descriptions())])
        listening = [
            PanelRow(f"{x.name}  ›", x.address, colour="holds", target=x) for x in list_endpoints()
        ]
        nothing = note(
            "None is listening. One appears here when it calls goap.link.listen(crowd), "
            "or when you run goap demo in a terminal."
        )
        recent = (
            PanelRow(
                f"{source.title}  ›",
                source.folder,
                colour="selection",
                style=RowStyle.ENTRY,
                target=source,
            )
            for source in self.session.preferences.recent
        )
        rows = [
            *section("Recent files", recent),
            heading("Attach to a game"),
            *(listening or [nothing]),
        ]
        self.games.show_rows(rows)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._lookout.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._lookout.stop()

    def _card(self, name: str, column: int, choose: Callable[[Hashable], None]) -> RowList:
        card, sheet = QFrame(), RowList(name)
        card.setObjectName("strip")
        card.setMinimumWidth(_CARD_SIZE[0] * 2 // 3)
        card.setMaximumSize(*_CARD_SIZE)
        inside = QVBoxLayout(card)
        inside.setContentsMargins(4, 0, 4, 8)
        inside.addWidget(sheet)
        sheet.chosen.connect(choose)
        self._grid.addWidget(card, 5, column)
        self._grid.setColumnStretch(column, 100)
        self._grid.setRowStretch(5, 100)
        return sheet

    def _take_up(self, target: Hashable) -> None:
        if isinstance(target, DomainSource):
            open_source(self.session, target)
        elif isinstance(target, Endpoint):
            launching.attach(self.session, target)


@cache
def _sample_descriptions() -> dict[str, str]:
    return {name: sample(name).description for name in sample_names()}


def _offers(descriptions: dict[str, str]) -> Iterator[PanelRow]:
    for name, description in descriptions.items():
        yield PanelRow(f"{name}  ›", description, colour="selection", target=name)
