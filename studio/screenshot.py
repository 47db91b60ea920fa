"""Saves the window as a PNG file, once its views have their data."""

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
from studio.models.document import PLANNING_JOB
from studio.models.session import Session

_SETTLE_MS: Final = 60
_HISTORY_SECONDS: Final = 3.0
"""A screenshot of a game waits until the timeline is this long."""
_TIMEOUT_SECONDS: Final = 6.0
"""The longest wait for that timeline, since a game may be paused, slow or silent. It is also the
longest wait for a cheaper plan than the first."""


def take(window: MainWindow, path: Path, *, force: bool = False) -> None:
    """Show the window, wait for its data, and save a PNG. Raise `GoapError` on any failure."""
    session = window.session
    window.resize(*theme.WINDOW_SIZE)
    window.show()
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    wait_until(lambda: not session.jobs.blocking or _has_plan_after(session, deadline))
    session.jobs.cancel(PLANNING_JOB)
    wait_until(lambda: not session.jobs.blocking)
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    wait_until(lambda: _has_history(session) or time.monotonic() > deadline)
    session.notifier.changed()
    wait_until(lambda: not session.jobs.blocking)
    if session.live is not None and session.moment is None:
        raise GoapError(session.notifier.error or f"{session.live.name} reports no agent")
    if session.notifier.error and not (session.live and session.live.connection):
        raise GoapError(session.notifier.error)
    save(window, path, force=force)


def wait_until(condition: Callable[[], object]) -> None:
    """Run the event loop until `condition` has been true for long enough to be drawn."""
    held = 0
    while held < 2:
        loop = QEventLoop()
        QTimer.singleShot(_SETTLE_MS, loop.quit)
        loop.exec()
        held = held + 1 if condition() else 0


def save(window: MainWindow, path: Path, *, force: bool = False) -> None:
    """Save the window as a PNG. Without `force`, replace only an earlier, unedited screenshot."""
    wait_until(lambda: not window.panels.graph.canvas.is_animating)
    smooth = Qt.TransformationMode.SmoothTransformation
    picture = window.grab().toImage().scaled(window.size(), mode=smooth)
    QImageWriter(png := QBuffer(), b"png").write(picture)
    write_generated(path, bytes(png.data().data()), "png", "goap-studio", force=force)


def _has_plan_after(session: Session, deadline: float) -> bool:
    document = session.document
    return time.monotonic() > deadline and document is not None and document.is_planned


def _has_history(session: Session) -> bool:
    """Return True once there is enough of a game to show, or no more can come."""
    live = session.live
    if live is None or live.connection is None or live.connection.client.closed:
        return not session.jobs.running
    length = live.history.now - live.history.start
    return (
        live.connection.has_caught_up and bool(live.history.agents) and length >= _HISTORY_SECONDS
    )
