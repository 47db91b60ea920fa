"""Where the studio keeps what it remembers: JSON files, each with a version.

A release reads every earlier version. A file of a later version is neither read nor overwritten,
and keys that this release does not know are kept.
"""

import json
import logging
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Final

from goap.formats.saving import write_atomically
from goap.model.errors import GoapError

VERSION: Final = 1

_log: Final = logging.getLogger(__name__)


def users_folder() -> Path:
    if chosen := os.environ.get("GOAP_STUDIO_HOME"):
        return Path(chosen)
    if sys.platform == "win32":
        base = Path(os.environ.get("APPDATA") or Path.home())
    elif sys.platform == "darwin":
        base = Path.home() / "Library" / "Application Support"
    else:
        base = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return base / "goap-studio"


class Store:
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
