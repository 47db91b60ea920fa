"""Handles bugs in the studio itself: shows and logs the exception, and backs up unsaved text."""

import logging
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Final

from studio.models.jobs import report_unexpected
from studio.models.session import Session

LOG_NAME: Final = "studio.log"

_LOG_BYTES: Final = 1_000_000
_log: Final = logging.getLogger("studio")


@contextmanager
def handle_crashes(
    session: Session, folder: Path | None, show: Callable[[], None]
) -> Iterator[None]:
    """Within this context, report uncaught exceptions, and log them to a file in `folder`.

    Qt passes an exception from a slot or an event to `sys.excepthook`, and then carries on. `show`
    must display the session's error without the help of any view, since any view may be the broken
    one. Unsaved text is backed up on each exception, and on leaving, as after a signal.
    """
    previous = ""

    def back_up() -> str:
        return session.recovery.flush(session.document)

    def on_exception(_: object, error: BaseException, __: object) -> None:
        nonlocal previous
        if previous == (previous := "".join(traceback.format_exception(error))):
            back_up()  # A bug in drawing comes back with every frame: report it once.
            return
        summary, _, details = report_unexpected("The studio", error).partition("\n")
        logged = f" It is logged in {folder / LOG_NAME}." if folder else ""
        headline = f"{summary.rstrip('.')}.{logged} {back_up()}".strip()
        session.notifier.error = f"{headline}\n{details}"
        show()

    with ExitStack() as stack:
        stack.callback(setattr, sys, "excepthook", sys.excepthook)
        stack.callback(setattr, threading, "excepthook", threading.excepthook)
        sys.excepthook = on_exception
        threading.excepthook = lambda it: _log.error("a thread failed", exc_info=it.exc_value)
        for handler in (logging.StreamHandler(), *_file_handlers(folder)):
            logging.root.addHandler(handler)
            stack.callback(handler.close)
            stack.callback(logging.root.removeHandler, handler)
        try:
            yield
        finally:
            if message := back_up():
                _log.warning(message)


def _file_handlers(folder: Path | None) -> Iterator[logging.Handler]:
    """Yield a handler for the log file in `folder`, or nothing if it cannot be written."""
    if folder is not None:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            handler = RotatingFileHandler(folder / LOG_NAME, "a", _LOG_BYTES, 1, "utf-8")
            handler.setFormatter(logging.Formatter("%(asctime)s %(name)s: %(message)s"))
            yield handler
