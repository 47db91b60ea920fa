"""Type to find: a list over the window that narrows with each key."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Final

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QVBoxLayout, QWidget

from studio import theme
from studio.models.rows import ColourRole, PanelRow, RowStyle, note
from studio.widgets.row_list import RowList

# MERGED: Ranks names against what the user has typed.

_MOST_FOUND: Final = 60


@dataclass(frozen=True, slots=True, eq=False)
class PaletteEntry:
    text: str
    hint: str
    run: Callable[[], object]
    ink: ColourRole = "text"


def rank_entries(query: str, entries: Iterable[PaletteEntry]) -> list[PaletteEntry]:
    """The whole name first, then its start, a part of it, its words, and its letters in order."""
    query = query.casefold().strip()
    words = query.split()
    letters = re.compile("".join(f"[^{c}]*+{c}" for c in map(re.escape, "".join(words))))
    tiers: list[list[PaletteEntry]] = [[], [], [], [], []]
    for entry in entries:
        text = entry.text.casefold()
        if letters.match(text) or all(word in text for word in words):
            tests = text == query, text.startswith(query), query in text
            tiers[[*tests, all(word in text for word in words), True].index(True)].append(entry)
    return [entry for tier in tiers for entry in tier][:_MOST_FOUND]


_WIDTH, _TOP = 620, 76
_MOST_IN_SIGHT: Final = 12


class CommandPalette(QFrame):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("palette")
        self._window = window
        self.query = QLineEdit()
        self.query.setAccessibleName("Find")
        self.sheet = RowList("Found")
        self.sheet.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.addWidget(self.query)
        column.addWidget(self.sheet)
        self._entries: list[PaletteEntry] = []
        self._found: list[PaletteEntry] = []
        self._at = 0
        self._came_from: QWidget | None = None
        self.query.textChanged.connect(self._narrow)
        self.query.installEventFilter(self)
        self.sheet.chosen.connect(self._run)
        self.hide()

    def offer(self, prompt: str, entries: Iterable[PaletteEntry]) -> None:
        self._entries = list(entries)
        if not self.isVisible():
            self._came_from = self._window.focusWidget()
        self.query.setPlaceholderText(prompt)
        self.query.clear()
        self._narrow()
        self.show()
        self.raise_()
        self.query.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.FocusOut and not self.underMouse():
            self.hide()
        if not isinstance(event, QKeyEvent) or event.type() is QEvent.Type.KeyRelease:
            return False
        moves: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
        key, enters = event.key(), (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if key not in (*moves, *enters, Qt.Key.Key_Escape):
            return False
        if event.type() is QEvent.Type.ShortcutOverride:
            event.accept()
        elif key in moves:
            self._point_at(self._at + moves[key])
        else:
            self._run(self._found[self._at] if self._found and key in enters else None)
        return True

    def _narrow(self) -> None:
        self._found = rank_entries(self.query.text(), self._entries)
        lines = min(max(len(self._found), 1), _MOST_IN_SIGHT)
        self.sheet.setFixedHeight(lines * theme.ROW_HEIGHT + 2)
        self.setFixedWidth(_WIDTH)
        self.adjustSize()
        self.move((self._window.width() - _WIDTH) // 2, _TOP)
        self._point_at(0)

    def _point_at(self, at: int) -> None:
        self._at = at % len(self._found) if self._found else 0
        rows = [
            PanelRow(e.text, e.hint, colour=e.ink, style=RowStyle.ENTRY, target=e)
            for e in self._found
        ]
        chosen = self._found[self._at] if rows else None
        self.sheet.show_rows(rows or [note("Nothing has that name.")], chosen)
        self.sheet.scrollTo(self.sheet.model().index(self._at, 0))

    def _run(self, entry: Hashable) -> None:
        self.hide()
        if self._came_from is not None:
            self._came_from.setFocus()
        if isinstance(entry, PaletteEntry):
            entry.run()
