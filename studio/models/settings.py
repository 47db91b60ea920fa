"""What the studio remembers from one run to the next: recent files, the theme and the window."""

import json
import logging
import os
import sys
import threading
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Any, Final

from goap.errors import GoapError
from goap.formats.saving import write_atomically
from studio.models.source import DomainSource

# MERGED: Where the studio keeps what it remembers: JSON files, each with a version.
# MERGED: A release reads every earlier version. A file of a later version is neither read nor overw
# MERGED: and keys that this release does not know are kept.

VERSION: Final = 1

_log: Final = logging.getLogger(__name__)


def settings_folder() -> Path:
    if chosen := os.environ.get("GOAP_STUDIO_HOME"):
        return Path(chosen)
    if sys.platform == "win32":
        base = Path(os.environ.get("APPDATA") or Path.home())
    elif sys.platform == "darwin":
        base = Path.home() / "Library" / "Application Support"
    else:
        base = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return base / "goap-studio"


class SettingsStore:
    def __init__(self, folder: Path | None, dispatch: Callable[[Callable[[], None]], None]) -> None:
        """With no `folder` it remembers only while it lives. `dispatch` runs the writing."""
        self._folder, self._dispatch = folder, dispatch
        self._known: dict[str, dict[str, Any]] = {}
        self._writing = threading.Lock()

    def get(self, name: str, key: str) -> object:
        """Whatever the file holds under `key`: the caller must check its shape."""
        if name not in self._known:
            self._known[name] = self._read(name) or {}
        return self._known[name].get(key)

    def put(self, name: str, key: str, value: object) -> None:
        if self.get(name, key) != value:
            self._known[name][key] = value
            self._dispatch(lambda: self._write(name, key))

    def _read(self, name: str) -> dict[str, Any] | None:
        """Empty if it is missing or damaged; None if it is not ours to touch."""
        if self._folder is None:
            return None
        try:
            data = json.loads((self._folder / name).read_bytes())
            return data if data["version"] <= VERSION else None
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            return {}

    def _write(self, name: str, key: str) -> None:
        """Into the file as it is now, which another window may have changed."""
        with self._writing:
            if self._folder is None or (data := self._read(name)) is None:
                return
            data |= {"version": VERSION, key: self._known[name][key]}
            try:
                (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(self._folder / name, json.dumps(data, indent=1).encode())
            except (OSError, GoapError) as error:
                _log.warning("a setting was not kept: %s", error)


_FILE: Final = "settings.json"
_MOST_RECENT: Final = 8


class Theme(StrEnum):
    SYSTEM = "system"
    DARK = "dark"
    LIGHT = "light"


class Preferences:
    def __init__(self, store: SettingsStore) -> None:
        self._store = store

    @property
    def theme(self) -> Theme:
        stored = self._store.get(_FILE, "theme")
        return next((theme for theme in Theme if theme == stored), Theme.SYSTEM)

    @theme.setter
    def theme(self, theme: Theme) -> None:
        self._store.put(_FILE, "theme", theme.value)

    @property
    def y_down(self) -> bool:
        """On the map of a game, as in most 2D engines."""
        return self._store.get(_FILE, "y down") is True

    @y_down.setter
    def y_down(self, down: bool) -> None:
        self._store.put(_FILE, "y down", down)

    @property
    def recent(self) -> list[DomainSource]:
        """The latest first."""
        stored = self._store.get(_FILE, "recent")
        return [
            DomainSource(tuple(words))
            for words in (stored if isinstance(stored, list) else [])
            if words and isinstance(words, list) and all(isinstance(word, str) for word in words)
        ]

    def add_recent(self, source: DomainSource) -> None:
        recent = list(dict.fromkeys([source, *self.recent]))[:_MOST_RECENT]
        self._store.put(_FILE, "recent", [list(each.arguments) for each in recent])

    def numbers(self, key: str) -> list[int]:
        """The window's place, or a divider's; empty if none was kept."""
        stored = self._store.get(_FILE, key)
        found = stored if isinstance(stored, list) else []
        return found if all(isinstance(n, int) and abs(n) < 2**24 for n in found) else []

    def set_numbers(self, key: str, numbers: list[int]) -> None:
        self._store.put(_FILE, key, numbers)
