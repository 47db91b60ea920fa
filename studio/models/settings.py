"""The settings that last from one run to the next: recent files, the theme and the window.

They are JSON files, each with a version. A release reads every earlier version. It neither reads
nor overwrites a file of a later version, and it keeps keys that it does not know.
"""

import json
import logging
import os
import sys
import threading
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Any, Final

from platformdirs import user_config_path

from goap.errors import GoapError
from goap.formats.saving import write_atomically
from goap.history.recording import Recording
from goap.history.source import Bookmark
from studio.models.source import DomainSource

VERSION: Final = 1

_FILE: Final = "settings.json"
_BOOKMARKS_FILE: Final = "bookmarks.json"
_MAX_RECENT: Final = 8
_log: Final = logging.getLogger(__name__)


def settings_folder() -> Path:
    """Return the folder that holds this user's settings, backups and log."""
    if chosen := os.environ.get("GOAP_STUDIO_HOME"):
        return Path(chosen)
    if sys.platform == "darwin":  # platformdirs would move it there if XDG_CONFIG_HOME is set.
        return Path.home() / "Library/Application Support/goap-studio"
    return user_config_path("goap-studio", appauthor=False, roaming=True)


class SettingsStore:
    """Reads and writes single keys of the JSON files in the settings folder, with a cache."""

    def __init__(self, folder: Path | None, dispatch: Callable[[Callable[[], None]], None]) -> None:
        """With no `folder`, values are kept in memory only. `dispatch` runs each write."""
        self._folder, self._dispatch = folder, dispatch
        self._files: dict[str, dict[str, Any]] = {}
        self._write_lock = threading.Lock()

    def get(self, name: str, key: str) -> object:
        """Return the value of `key` in the file `name`, or None. The caller must check its type."""
        if name not in self._files:
            self._files[name] = self._read(name) or {}
        return self._files[name].get(key)

    def put(self, name: str, key: str, value: object) -> None:
        """Set `key` in the file `name`, and have the file written if the value is new."""
        if self.get(name, key) != value:
            self._files[name][key] = value
            self._dispatch(lambda: self._write(name, key))

    def _read(self, name: str) -> dict[str, Any] | None:
        """Return a file's data: empty if it is missing or damaged, None if it must not be used."""
        if self._folder is None:
            return None
        try:
            data = json.loads((self._folder / name).read_bytes())
            return data if data["version"] <= VERSION else None
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            return {}

    def _write(self, name: str, key: str) -> None:
        """Write one key into the file as it is now, since another window may have changed it."""
        with self._write_lock:
            if self._folder is None or (data := self._read(name)) is None:
                return
            data |= {"version": VERSION, key: self._files[name][key]}
            try:
                (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(self._folder / name, json.dumps(data, indent=1).encode())
            except (OSError, GoapError) as error:
                _log.warning("a setting was not saved: %s", error)


class Theme(StrEnum):
    """The user's choice of colour scheme."""

    SYSTEM = "system"
    DARK = "dark"
    LIGHT = "light"


class Preferences:
    """Typed access to `settings.json`. A missing or damaged value reads as its default."""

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
        """Whether y grows downward on the World page, as in most 2D engines."""
        return self._store.get(_FILE, "y down") is True

    @y_down.setter
    def y_down(self, down: bool) -> None:
        self._store.put(_FILE, "y down", down)

    @property
    def recent(self) -> list[DomainSource]:
        """The files that were opened recently, the latest first."""
        stored = self._store.get(_FILE, "recent")
        return [
            DomainSource(tuple(words))
            for words in (stored if isinstance(stored, list) else [])
            if words and isinstance(words, list) and all(isinstance(word, str) for word in words)
        ]

    def add_recent(self, source: DomainSource) -> None:
        recent = list(dict.fromkeys([source, *self.recent]))[:_MAX_RECENT]
        self._store.put(_FILE, "recent", [list(each.arguments) for each in recent])

    def bookmarks(self, recording: Recording) -> list[Bookmark]:
        """Return the changes to a recording's bookmarks that its file could not take."""
        stored = self._store.get(_BOOKMARKS_FILE, _key_of(recording))
        return [
            Bookmark(*each)
            for each in (stored if isinstance(stored, list) else [])
            if isinstance(each, list) and [*map(type, each)] == [float, str, str]
        ]

    def set_bookmark(self, recording: Recording, bookmark: Bookmark, *, is_in_file: bool) -> None:
        old = self.bookmarks(recording)
        new = [each for each in old if each[:2] != bookmark[:2]] + [bookmark] * (not is_in_file)
        if new != old:
            entries = [[float(t), agent, comment] for t, agent, comment in new]
            self._store.put(_BOOKMARKS_FILE, _key_of(recording), entries)

    def export_path(self, domain: str) -> Path | None:
        """Return where a domain was last exported to for a game."""
        stored = self._store.get("exports.json", f"path of {domain}")
        return Path(stored) if isinstance(stored, str) else None

    def set_export_path(self, domain: str, path: Path) -> None:
        self._store.put("exports.json", f"path of {domain}", str(path))

    def numbers(self, key: str) -> list[int]:
        """Return a stored list of integers, such as the window's geometry, or an empty list."""
        stored = self._store.get(_FILE, key)
        found = stored if isinstance(stored, list) else []
        return found if all(isinstance(n, int) and abs(n) < 2**24 for n in found) else []

    def set_numbers(self, key: str, numbers: list[int]) -> None:
        self._store.put(_FILE, key, numbers)


def _key_of(recording: Recording) -> str:
    """Return a recording's key. Its length tells it from another that later has its path."""
    return f"{recording.path.resolve()}, {recording.now} s"
