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
from studio.models.rows import PanelRow, RowStyle, heading, note, section
from studio.models.session import Session
from studio.models.source import DomainSource
from studio.widgets.icons import studio_icon
from studio.widgets.row_list import RowList
from studio.widgets.text import plain_label
from studio.widgets.view import View

_CARD_SIZE: Final = (340, 390)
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
            self._grid.addWidget(widget, row, 1, 1, 4, Qt.AlignmentFlag.AlignHCenter)
        self._grid.setRowMinimumHeight(4, 8)
        self.new = self._add_card(
            "New", 1, lambda name: open_source(session, DomainSource.new(str(name)))
        )
        self.demos = self._add_card("Demos", 2, lambda name: launching.run_demo(session, str(name)))
        self.samples = self._add_card(
            "Samples", 3, lambda name: open_source(session, DomainSource((str(name),)))
        )
        self.games = self._add_card("Recent files and games", 4, self._open_or_attach)
        for edge, stretch in ((0, 2), (6, 3)):
            self._grid.setRowStretch(edge, stretch)
        for edge in (0, 5):
            self._grid.setColumnStretch(edge, 1)
        self._poll_timer = QTimer(self, interval=_POLL_MS)
        self._poll_timer.timeout.connect(self.refresh)

    def refresh(self) -> None:
        copies = (PanelRow(f"{n}  ›", colour="selection", target=n) for n in sample_names())
        starts = [heading("Start a new domain"), *_link_rows(STARTERS)]
        self.new.show_rows([*starts, *section("Or start from a sample", copies)])
        demos = {name: demo.description for name, demo in DEMOS.items()}
        self.demos.show_rows([heading("Watch a demo"), *_link_rows(demos)])
        self.samples.show_rows([heading("Open a sample"), *_link_rows(_sample_descriptions())])
        recent = (
            PanelRow(f"{s.title}  ›", s.folder, colour="selection", style=RowStyle.ENTRY, target=s)
            for s in self.session.preferences.recent
        )
        games = [
            PanelRow(f"{e.name}  ›", e.address, colour="holds", target=e) for e in list_endpoints()
        ]
        rows = [heading("Attach to a game"), *(games or [note(_NO_GAMES)])]
        openers = (PanelRow(each.text(), colour="selection", target=each) for each in self._openers)
        files = *section("Your files", openers), *section("Recent files", recent)
        self.games.show_rows([*files, *rows])

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._poll_timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._poll_timer.stop()

    def _add_card(self, name: str, column: int, choose: Callable[[Hashable], None]) -> RowList:
        """Add a framed list to the grid, and return it. A click passes `row.target` to `choose`."""
        card, row_list = QFrame(), RowList(name)
        card.setObjectName("strip")
        card.setMinimumWidth(_CARD_SIZE[0] * 2 // 3)
        card.setMaximumSize(*_CARD_SIZE)
        inside = QVBoxLayout(card)
        inside.setContentsMargins(4, 0, 4, 8)
        inside.addWidget(row_list)
        row_list.chosen.connect(choose)
        self._grid.addWidget(card, 5, column)
        self._grid.setColumnStretch(column, 100)
        self._grid.setRowStretch(5, 100)
        return row_list

    def _open_or_attach(self, target: Hashable) -> None:
        if isinstance(target, DomainSource):
            open_source(self.session, target)
        elif isinstance(target, Endpoint):
            launching.attach(self.session, target)
        elif isinstance(target, QAction):
            target.trigger()


@cache
def _sample_descriptions() -> dict[str, str]:
    return {name: sample(name).description for name in sample_names()}


def _link_rows(descriptions: dict[str, str]) -> Iterator[PanelRow]:
    for name, description in descriptions.items():
        yield PanelRow(f"{name}  ›", description, colour="selection", target=name)
