"""The command palette: a list over the window, which is filtered as the user types."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Final

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QVBoxLayout, QWidget

from studio import theme
from studio.models.rows import ColourRole, PanelRow, RowStyle, note
from studio.widgets.row_list import RowList

_WIDTH, _NARROW_WIDTH, _TOP = 620, 290, 76
_MAX_MATCHES: Final = 60
_MAX_VISIBLE_ROWS: Final = 12


@dataclass(frozen=True, slots=True, eq=False)
class PaletteEntry:
    """A line of the command palette: its text, a hint at the right, and what choosing it does."""

    text: str
    hint: str
    run: Callable[[], object]
    colour: ColourRole = "text"


class CommandPalette(QFrame):
    """A search field over a list of entries. Enter runs the current entry, and Escape closes it."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("palette")
        self._window = window
        self.query = QLineEdit()
        self.query.setAccessibleName("Find")
        self.row_list = RowList("Found")
        self.row_list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.addWidget(self.query)
        column.addWidget(self.row_list)
        self._entries: list[PaletteEntry] = []
        self._matches: list[PaletteEntry] = []
        self._index = 0
        self._is_asking = False
        self._previous_focus: QWidget | None = None
        self.query.textChanged.connect(self._filter)
        self.query.installEventFilter(self)
        self.row_list.chosen.connect(self._run)
        self.hide()

    def offer(self, prompt: str, entries: Iterable[PaletteEntry]) -> None:
        """Open the palette on `entries`, with `prompt` in its empty search field."""
        self._entries, self._is_asking = list(entries), False
        if not self.isVisible():
            self._previous_focus = self._window.focusWidget()
        self.query.setPlaceholderText(prompt)
        self.query.clear()
        self._filter()
        self.show()
        self.raise_()
        self.query.setFocus()

    def ask(self, prompt: str, entries: Iterable[PaletteEntry], first: int, at: QPoint) -> None:
        """Open it at a point to ask for text. That filters nothing: an entry reads `query`."""
        self.offer(prompt, entries)
        self._is_asking = True
        self._highlight(first)
        self.setFixedWidth(_NARROW_WIDTH)
        room, corner = self._window.size() - self.size(), at - QPoint(_NARROW_WIDTH // 2, 26)
        self.move(max(min(corner.x(), room.width()), 0), min(corner.y(), room.height()))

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
            self._highlight(self._index + moves[key])
        else:
            self._run(self._matches[self._index] if self._matches and key in enters else None)
        return True

    def _filter(self) -> None:
        if self._is_asking:
            return
        self._matches = _rank(self.query.text(), self._entries)
        lines = min(max(len(self._matches), 1), _MAX_VISIBLE_ROWS)
        self.row_list.setFixedHeight(lines * theme.ROW_HEIGHT + 2)
        self.setFixedWidth(_WIDTH)
        self.adjustSize()
        self.move((self._window.width() - _WIDTH) // 2, _TOP)
        self._highlight(0)

    def _highlight(self, index: int) -> None:
        self._index = index % len(self._matches) if self._matches else 0
        rows = [
            PanelRow(e.text, e.hint, colour=e.colour, style=RowStyle.ENTRY, payload=e)
            for e in self._matches
        ]
        chosen = self._matches[self._index] if rows else None
        self.row_list.show_rows(rows or [note("Nothing has that name.")], chosen)
        self.row_list.scrollTo(self.row_list.model().index(self._index, 0))

    def _run(self, entry: Hashable) -> None:
        self.hide()
        if self._previous_focus is not None:
            self._previous_focus.setFocus()
        if isinstance(entry, PaletteEntry):
            entry.run()


def _rank(query: str, entries: Iterable[PaletteEntry]) -> list[PaletteEntry]:
    """Return the entries that match `query`, best first.

    The whole name is best, then its start, a part of it, all the words, and the letters in order.
    """
    query = query.casefold().strip()
    words = query.split()
    letters = re.compile("".join(f"[^{c}]*+{c}" for c in map(re.escape, "".join(words))))
    tiers: list[list[PaletteEntry]] = [[], [], [], [], []]
    for entry in entries:
        text = entry.text.casefold()
        if letters.match(text) or all(word in text for word in words):
            tests = text == query, text.startswith(query), query in text
            tiers[[*tests, all(word in text for word in words), True].index(True)].append(entry)
    return [entry for tier in tiers for entry in tier][:_MAX_MATCHES]
