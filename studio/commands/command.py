"""A command, and a choice among options: each is one menu entry, one shortcut and one button."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from PySide6.QtGui import QAction, QCursor, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from studio import theme
from studio.commands.palette import CommandPalette, PaletteEntry
from studio.widgets.icons import icon
from studio.widgets.text import elide, menu_text, tooltip

_WIDEST_NAME, _MOST_IN_A_MENU = 190, 20


class MenuCommand(QAction):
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
        # Or macOS would take a game's command that is named Exit or Setup for its own.
        self.setMenuRole(QAction.MenuRole.NoRole)
        self.triggered.connect(lambda: run())
        window.addAction(self)
        self._enabled = enabled
        self._was_enabled = True
        self._symbol, self._text = symbol, ""
        self._look: tuple[str, theme.Colours] | None = None
        self.rename(text)

    def rename(self, text: str, symbol: str | None = None, ink: str = "dim") -> None:
        self._symbol, self._ink = symbol or self._symbol, ink
        if text == self._text:
            return
        self.setText(menu_text(text))
        self.setIconText(menu_text(text.removesuffix("…")))
        self._text = text
        self.setToolTip(tooltip(f"{text} ({self.keys})" if self.keys else text))

    @property
    def keys(self) -> str:
        return self.shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def entries(self) -> Iterator[PaletteEntry]:
        """How it is found by name."""
        yield PaletteEntry(self._text, self.keys, self.trigger, "selection")

    def refresh(self) -> None:
        if (enabled := bool(self._enabled())) != self._was_enabled:
            self._was_enabled = enabled
            self.setEnabled(enabled)
        if self._look != (self._symbol, theme.colours()):
            self._look = self._symbol, theme.colours()
            self.setIcon(icon(self._symbol, self._ink))


class ToggleCommand(MenuCommand):
    """Something that is on or off. The session says which, and not the button."""

    def __init__(
        self,
        window: QWidget,
        text: str,
        keys: str,
        symbol: str,
        flip: Callable[[], object],
        enabled: Callable[[], object],
        is_on: Callable[[], bool],
    ) -> None:
        super().__init__(window, text, keys, symbol, flip, enabled)
        self.setCheckable(True)
        self.setIconVisibleInMenu(False)
        self._is_on = is_on

    def refresh(self) -> None:
        super().refresh()
        self.setChecked(self._is_on())


class MenuOption(NamedTuple):
    text: str
    choose: Callable[[], object] | None
    """None for a remark, which cannot be chosen."""
    current: bool = False


class ChoiceCommand(MenuCommand):
    """Opens a menu of options, which are gathered as it opens; or for many, a list to type in."""

    def __init__(
        self,
        window: QWidget,
        name: str,
        keys: str,
        symbol: str,
        options: Callable[[], Iterable[MenuOption]],
        enabled: Callable[[], object] = lambda: True,
        current: Callable[[], str] = str,
        *,
        in_full: str = "",
    ) -> None:
        """`in_full` is for the menu, where a button's short name would not say enough."""
        super().__init__(window, f"{in_full or name}…", keys, symbol, self._pop_up, enabled)
        self._window, self.options = window, QMenu(window)
        self._name, self._gather, self._current = name, options, current
        self._shown: str | None = None

    def refresh(self) -> None:
        super().refresh()
        if (current := self._current()) != self._shown:
            self._shown = current
            said = f": {elide(current, theme.font(), _WIDEST_NAME)}" if current else ""
            self.setIconText(menu_text(f"{self._name}{said} ▾"))

    def entries(self) -> Iterator[PaletteEntry]:
        for option in self._gather():
            if option.choose is not None:
                yield PaletteEntry(
                    f"{self._name}: {option.text}", self.keys, option.choose, "selection"
                )

    def _pop_up(self) -> None:
        options = list(self._gather())
        if len(options) > _MOST_IN_A_MENU and (palette := self._window.findChild(CommandPalette)):
            found = (PaletteEntry(o.text, "✓" * o.current, o.choose) for o in options if o.choose)
            palette.offer(f"{self._name}…", found)
            return
        self.options.clear()
        for option in options:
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
