"""The base class of menus, and the commands (Qt actions) that menus and buttons show."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Final, NamedTuple, Protocol, TypeAlias, TypeVar

from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction, QCursor, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolButton, QWidget

from goap.analysis.graph.boxes import Point
from studio import theme
from studio.commands.palette import CommandPalette, PaletteEntry
from studio.models.forms import FormField
from studio.models.session import Session
from studio.widgets.canvas import Canvas
from studio.widgets.code_editor import CodeEditor
from studio.widgets.icons import icon
from studio.widgets.text import elide, menu_text, tooltip

Thunk: TypeAlias = Callable[[], object]
C = TypeVar("C", bound="MenuCommand")

_MAX_VALUE_WIDTH: Final = 190
_MAX_MENU_OPTIONS: Final = 20
_TAKEN_BY_MACOS: Final = {
    "F11": "Meta+F11",
    "Ctrl+F5": "Alt+Shift+F5",
    "Ctrl+H": "Meta+Shift+H",
    "Ctrl+M": "Meta+Shift+M",
    "Ctrl+Space": "Meta+Space",
}
"""Shortcuts that macOS keeps for itself, and those used there. Qt calls Control `Meta`."""


def platform_keys(keys: str, platform: str = sys.platform) -> str:
    """Return a shortcut for a platform. On macOS, Option and a key type a character such as `[`."""
    if platform != "darwin":
        return keys
    return _TAKEN_BY_MACOS.get(keys) or re.sub(r"^Alt(?=(\+Shift)?\+.$)", "Meta", keys)


class PanelActions(Protocol):
    """The interface through which commands use the panels, which they may not import."""

    def canvas(self) -> Canvas | None:
        """Return the drawing on the current page, if it has one that can be zoomed."""

    def game_tabs(self) -> list[str]:
        """Return the titles of the game's tabs that have something to show."""

    def edit_selection(self) -> None:
        """Start trying another value, cost or priority for the selection, in the inspector."""

    def edit_field(self, field: FormField, selected_from: int) -> None:
        """Open a field of the inspector's form, with its text selected from an offset on."""

    def focus_form(self) -> None: ...

    def place_for_node(self) -> tuple[QPoint, Point | None]:
        """Return where in the window to ask for a node's name, and its centre on the graph."""

    def zoom_to_route(self) -> None:
        """Zoom the World tab to the plan's route."""

    def zoom_timeline(self, notches: float) -> None:
        """Zoom the timeline, as by this many notches of a mouse wheel."""

    def code_editor(self) -> CodeEditor | None:
        """Return the text editor, if the Source page shows a file."""

    def find_text(self, *, replace: bool) -> None:
        """Open the Source page's bar for finding, with the cursor in one of its two fields."""

    def timeline_period(self) -> tuple[float, float]:
        """Return the first and the last time of the history that the timeline shows."""

    def focus_agent_filter(self) -> None: ...

    def focus_event_search(self) -> None: ...


class MenuOption(NamedTuple):
    """One of the options that a `ChoiceCommand` offers."""

    text: str
    choose: Thunk | None
    """None for a line that only informs, and cannot be chosen."""
    current: bool = False


class MenuCommand(QAction):
    """A command that calls a function. It is enabled while `enabled()` is true."""

    def __init__(
        self, window: QWidget, text: str, keys: str, symbol: str, run: Thunk, enabled: Thunk | None
    ) -> None:
        """`keys` is its shortcut, and `symbol` is the name of its Material Design icon."""
        super().__init__(window)
        self.setShortcut(QKeySequence(platform_keys(keys)))
        # Or macOS would take a game's command that is named Exit or Setup for its own.
        self.setMenuRole(QAction.MenuRole.NoRole)
        self.triggered.connect(lambda: run())
        window.addAction(self)
        self._enabled, self._was_enabled = enabled, True
        self._text = ""
        self._icon_key: tuple[str, theme.Colours] | None = None
        self.rename(text, symbol)

    @property
    def keys(self) -> str:
        """The shortcut, as this platform writes it."""
        return self.shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def rename(self, text: str, symbol: str, colour: str = "dim") -> None:
        """Change the label now, and the icon at the next `refresh`."""
        self._symbol, self._colour = symbol, colour
        if text != self._text:
            self._text = text
            self.setText(menu_text(text))
            self.setIconText(menu_text(text.removesuffix("…")))
            self.setToolTip(tooltip(f"{text} ({self.keys})" if self.keys else text))

    def palette_entries(self) -> Iterator[PaletteEntry]:
        """Yield the entries that list this command in the command palette."""
        yield PaletteEntry(self._text, self.keys, self.trigger, "selection")

    def refresh(self) -> None:
        """Update the enabled state and the icon."""
        if self._enabled and (enabled := bool(self._enabled())) != self._was_enabled:
            self._was_enabled = enabled
            self.setEnabled(enabled)
        if self._icon_key != (key := (self._symbol, theme.colours())):
            self._icon_key = key
            self.setIcon(icon(self._symbol, self._colour))


class ToggleCommand(MenuCommand):
    """A command that switches something on or off. The state is read from `is_on`, not kept."""

    is_on: Thunk

    def refresh(self) -> None:
        super().refresh()
        self.setChecked(bool(self.is_on()))


class ChoiceCommand(MenuCommand):
    """A command that pops up a menu of options, or the command palette if there are many."""

    def __init__(
        self,
        window: QWidget,
        name: str,
        keys: str,
        symbol: str,
        options: Callable[[], Iterable[MenuOption]],
        enabled: Thunk | None,
        current: Callable[[], str],
    ) -> None:
        """`options` is called whenever the menu opens. The button shows `current()`."""
        super().__init__(window, f"{name}…", keys, symbol, self._pop_up, enabled)
        self._window, self._menu = window, QMenu(window)
        self._name, self._options, self._current = name, options, current
        self._shown: str | None = None

    def refresh(self) -> None:
        super().refresh()
        if (current := self._current()) != self._shown:
            self._shown = current
            value = f": {elide(current, theme.font(), _MAX_VALUE_WIDTH)}" if current else ""
            self.setIconText(menu_text(f"{self._name}{value} ▾"))

    def palette_entries(self) -> Iterator[PaletteEntry]:
        for text, choose, _ in self._options():
            if choose is not None:
                yield PaletteEntry(f"{self._name}: {text}", self.keys, choose, "selection")

    def _pop_up(self) -> None:
        options = list(self._options())
        if len(options) > _MAX_MENU_OPTIONS and (palette := self._window.findChild(CommandPalette)):
            entries = (PaletteEntry(o.text, "✓" * o.current, o.choose) for o in options if o.choose)
            palette.offer(f"{self._name}…", entries)
            return
        self._menu.clear()
        for option in options:
            entry = self._menu.addAction(menu_text(option.text))
            entry.setEnabled(option.choose is not None)
            entry.triggered.connect(lambda _=False, choose=option.choose: choose())
            if option.current:
                entry.setIcon(icon("check", "selection"))
                self._menu.setActiveAction(entry)
        buttons = (b for b in self.associatedObjects() if isinstance(b, QToolButton))
        button = next((button for button in buttons if button.isVisible()), None)
        corner = button.mapToGlobal(button.rect().bottomLeft()) if button else QCursor.pos()
        self._menu.popup(corner)


class Menu:
    """One menu of the menu bar. A subclass adds its commands in the order in which they show."""

    def __init__(self, window: QMainWindow, session: Session, title: str) -> None:
        self._window, self._session = window, session
        self._menu = window.menuBar().addMenu(title)
        self.commands: list[MenuCommand] = []

    def add(
        self, text: str, keys: str, symbol: str, run: Thunk, enabled: Thunk | None = None
    ) -> MenuCommand:
        """Add a command that calls `run`."""
        return self._append(MenuCommand(self._window, text, keys, symbol, run, enabled))

    def add_toggle(
        self, text: str, keys: str, symbol: str, toggle: Thunk, enabled: Thunk, is_on: Thunk
    ) -> ToggleCommand:
        """Add a command that calls `toggle`, and has a check mark while `is_on()` is true."""
        command = ToggleCommand(self._window, text, keys, symbol, toggle, enabled)
        command.is_on = is_on
        command.setCheckable(True)
        command.setIconVisibleInMenu(False)
        return self._append(command)

    def add_choice(
        self,
        name: str,
        keys: str,
        symbol: str,
        options: Callable[[], Iterable[MenuOption]],
        enabled: Thunk | None = None,
        current: Callable[[], str] = str,
        *,
        long_name: str = "",
    ) -> ChoiceCommand:
        """Add a command that offers `options`. Its label is `long_name`, or else `name`."""
        command = ChoiceCommand(self._window, name, keys, symbol, options, enabled, current)
        command.rename(f"{long_name or name}…", symbol)
        return self._append(command)

    @contextmanager
    def submenu(self, title: str) -> Iterator[None]:
        """Put the commands that a `with` block adds in a submenu."""
        menu, self._menu = self._menu, self._menu.addMenu(title)
        yield
        self._menu = menu

    def add_separator(self) -> None:
        self._menu.addSeparator()

    def refresh(self) -> None:
        for command in self.commands:
            command.refresh()

    def _append(self, command: C) -> C:
        self.commands.append(command)
        self._menu.addAction(command)
        return command

    def _remove(self, command: MenuCommand) -> None:
        self.commands.remove(command)
        self._menu.removeAction(command)
        self._window.removeAction(command)
        command.deleteLater()
