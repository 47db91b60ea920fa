"""The start page, which is shown while nothing is open."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from typing import Final

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QVBoxLayout

from goap.editing.copying import STARTERS
from goap.formats.load import sample, sample_names
from goap.link.discovery import Endpoint, list_endpoints
from goap.simulation.demos import DEMOS
from studio.models.game import launching
from studio.models.opening import open_source
from studio.models.rows import PanelRow, RowStyle, note, section
from studio.models.session import Session
from studio.models.source import DomainSource
from studio.widgets.icons import studio_icon
from studio.widgets.row_list import RowList
from studio.widgets.text import plain_label
from studio.widgets.view import View

_CARD_SIZE: Final = (340, 520)
_POLL_MS: Final = 1000
_NO_GAMES: Final = (
    "No game is listening. A game appears here when it calls goap.link.listen(crowd), "
    "or when you run goap demo in a terminal."
)


class StartView(View):
    """Offers a new domain, the demos, the samples, recent files and the running games."""

    def __init__(self, session: Session, openers: Sequence[QAction]) -> None:
        super().__init__(session, "Start")
        self._openers = openers
        frame = QFrame()
        frame.setObjectName("view_frame")
        self.column.addWidget(frame)
        self._grid = QGridLayout(frame)
        self._grid.setSpacing(16)
        logo = QLabel()
        logo.setPixmap(studio_icon().pixmap(64, 64))
        lines = (
            logo,
            plain_label("GOAP Studio", "hero"),
            plain_label(
                "See what your agents plan, and why. Drop a domain, a folder or a recording here.",
                "dim",
            ),
        )
        for row, widget in enumerate(lines, 1):
            self._grid.addWidget(widget, row, 1, 1, 3, Qt.AlignmentFlag.AlignHCenter)
        self._grid.setRowMinimumHeight(4, 8)
        self.files = self._add_card("Files", 1)
        self.games = self._add_card("Games", 2)
        self.samples = self._add_card("Samples", 3)
        for edge, stretch in ((0, 2), (6, 3)):
            self._grid.setRowStretch(edge, stretch)
        for edge in (0, 4):
            self._grid.setColumnStretch(edge, 1)
        self._poll_timer = QTimer(self, interval=_POLL_MS)
        self._poll_timer.timeout.connect(self.refresh)

    def refresh(self) -> None:
        samples = _link_rows(_sample_descriptions(), lambda name: DomainSource((name,)))
        self.samples.show_rows(section("Open a sample", samples))
        recent = (
            PanelRow(f"{s.title}  ›", s.folder, colour="selection", style=RowStyle.ENTRY, payload=s)
            for s in self.session.preferences.recent
        )
        games = [
            PanelRow(f"{e.name}  ›", e.address, colour="holds", payload=e) for e in list_endpoints()
        ]
        demos = _link_rows({name: demo.description for name, demo in DEMOS.items()}, str)
        self.games.show_rows(
            section("Attach to a game", games or [note(_NO_GAMES)]) + section("Watch a demo", demos)
        )
        openers = (
            PanelRow(each.text(), colour="selection", payload=each) for each in self._openers
        )
        new = section("Start a new domain", _link_rows(STARTERS, DomainSource.new))
        self.files.show_rows(new + section("Your files", openers) + section("Recent files", recent))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._poll_timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._poll_timer.stop()

    def _add_card(self, name: str, column: int) -> RowList:
        """Add a framed list to the grid, and return it."""
        card, row_list = QFrame(), RowList(name)
        card.setObjectName("strip")
        card.setMinimumWidth(_CARD_SIZE[0] * 2 // 3)
        card.setMaximumSize(*_CARD_SIZE)
        inside = QVBoxLayout(card)
        inside.setContentsMargins(4, 0, 4, 8)
        inside.addWidget(row_list)
        row_list.chosen.connect(self._open_or_attach)
        self._grid.addWidget(card, 5, column)
        self._grid.setColumnStretch(column, 100)
        self._grid.setRowStretch(5, 100)
        return row_list

    def _open_or_attach(self, payload: Hashable) -> None:
        if isinstance(payload, DomainSource):
            open_source(self.session, payload)
        elif isinstance(payload, Endpoint):
            launching.attach(self.session, payload)
        elif isinstance(payload, QAction):
            payload.trigger()
        else:
            launching.run_demo(self.session, str(payload))


@cache
def _sample_descriptions() -> dict[str, str]:
    return {name: sample(name).description for name in sample_names()}


def _link_rows(
    descriptions: dict[str, str], payload: Callable[[str], Hashable]
) -> Iterator[PanelRow]:
    for name, description in descriptions.items():
        yield PanelRow(f"{name}  ›", description, colour="selection", payload=payload(name))
