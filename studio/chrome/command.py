"""A command, and a choice among options: each is one menu entry, one shortcut and one button."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtGui import QAction, QCursor, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from studio import theme
from studio.widgets.icons import icon
from studio.widgets.text import elided, menu_text, tooltip

_WIDEST_NAME = 190


class Command(QAction):
    def __init__(
        self,
        window: QWidget,
        text: str,
        keys: str,
        symbol: str,
        run: Callable[[], object],
        enabled: Callable[[], object] = lambda: True,
    ) -> None:
        super().__init__(window)
        self.setShortcut(QKeySequence(keys))
        self.triggered.connect(lambda: run())
        window.addAction(self)
        self._enabled = enabled
        self._symbol = symbol
        self._look: tuple[str, theme.Colours] | None = None
        self.rename(text)

    def rename(self, text: str, symbol: str | None = None) -> None:
        self._symbol = symbol or self._symbol
        self.setText(menu_text(text))
        self.setIconText(menu_text(text.removesuffix("…")))
        keys = self.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.setToolTip(tooltip(f"{text} ({keys})" if keys else text))

    def refresh(self) -> None:
        self.setEnabled(bool(self._enabled()))
        if self._look != (self._symbol, theme.colours()):
            self._look = self._symbol, theme.colours()
            self.setIcon(icon(self._symbol))


class Option(NamedTuple):
    text: str
    choose: Callable[[], object] | None
    """None for a remark, which cannot be chosen."""
    current: bool = False


class Chooser(Command):
    """Opens a menu of options, which are gathered as it opens."""

    def __init__(
        self,
        window: QWidget,
        name: str,
        keys: str,
        symbol: str,
        options: Callable[[], Iterable[Option]],
        enabled: Callable[[], object] = lambda: True,
        current: Callable[[], str] = str,
    ) -> None:
        super().__init__(window, f"{name}…", keys, symbol, self._pop_up, enabled)
        self.options = QMenu(window)
        self._name, self._gather, self._current = name, options, current

    def refresh(self) -> None:
        super().refresh()
        current = elided(self._current(), theme.font(), _WIDEST_NAME)
        self.setIconText(menu_text(f"{self._name}: {current} ▾" if current else f"{self._name} ▾"))

    def _pop_up(self) -> None:
        self.options.clear()
        for option in self._gather():
            entry = self.options.addAction(menu_text(option.text))
            entry.setEnabled(option.choose is not None)
            entry.triggered.connect(lambda _=False, choose=option.choose: choose())
            if option.current:
                entry.setIcon(icon("check", "selection"))
                self.options.setActiveAction(entry)
        buttons = (b for b in self.associatedObjects() if isinstance(b, QToolButton))
        button = next((button for button in buttons if button.isVisible()), None)
        self.options.popup(
            button.mapToGlobal(button.rect().bottomLeft()) if button else QCursor.pos()
        )
