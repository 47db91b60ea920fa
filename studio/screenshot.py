"""Takes the window's picture once its view has its data."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Final

from PySide6.QtCore import QBuffer, QEventLoop, Qt, QTimer
from PySide6.QtGui import QImageWriter

from goap.errors import GoapError
from goap.formats.saving import write_generated
from studio import theme
from studio.main_window import MainWindow
from studio.models.session import Session

_SETTLE_MS: Final = 60
_HISTORY_SECONDS: Final = 3.0
"""A game is watched until its timeline has this much to show."""
_PATIENCE_SECONDS: Final = 6.0
"""How long to wait for that from a game that is paused, slow or silent."""


def take(window: MainWindow, path: Path, *, force: bool = False) -> None:
    """Raises `GoapError` if the view met a problem, or the file cannot be written."""
    session = window.session
    window.resize(*theme.WINDOW_SIZE)
    window.show()
    wait_until(lambda: not session.jobs.blocking)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    wait_until(lambda: _has_history(session) or time.monotonic() > deadline)
    session.notifier.changed()
    wait_until(lambda: not session.jobs.blocking)
    if session.live is not None and session.moment is None:
        raise GoapError(session.notifier.error or f"{session.live.name} reports no agent")
    if session.notifier.error and not (session.live and session.live.connection):
        raise GoapError(session.notifier.error)
    save(window, path, force=force)


def wait_until(condition: Callable[[], object]) -> None:
    """Keep the window running until `condition` has held for long enough to be drawn."""
    held = 0
    while held < 2:
        loop = QEventLoop()
        QTimer.singleShot(_SETTLE_MS, loop.quit)
        loop.exec()
        held = held + 1 if condition() else 0


def save(window: MainWindow, path: Path, *, force: bool = False) -> None:
    """Only with `force` does it replace a file that is not an earlier, unedited screenshot."""
    wait_until(lambda: not window.graph.canvas.gliding)
    smooth = Qt.TransformationMode.SmoothTransformation
    picture = window.grab().toImage().scaled(window.size(), mode=smooth)
    QImageWriter(png := QBuffer(), b"png").write(picture)
    write_generated(path, bytes(png.data().data()), "png", "goap-studio", force=force)


def _has_history(session: Session) -> bool:
    live = session.live
    if live is None or live.connection is None or live.connection.client.closed:
        return not session.jobs.running
    lived = live.history.now - live.history.start
    return live.connection.has_caught_up and bool(live.history.agents) and lived >= _HISTORY_SECONDS
