"""What happens when the studio itself fails: the error is shown and logged, and edits are kept."""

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
    """Qt hands an exception in a slot or an event to `sys.excepthook`, and then carries on.

    `show` must put `session.problem` on the screen by itself, since any view may be the one at
    fault. On leaving, by a signal say, edits that are still unsaved are kept as well.
    """
    last = ""

    def keep_text() -> str:
        return session.recovery.flush(session.document)

    def caught(_: object, error: BaseException, __: object) -> None:
        nonlocal last
        if last == (last := "".join(traceback.format_exception(error))):
            keep_text()  # A fault in drawing comes back with every frame.
            return
        summary, _, details = report_unexpected("The studio", error).partition("\n")
        logged = f" It is logged in {folder / LOG_NAME}." if folder else ""
        session.notifier.error = (
            f"{summary.rstrip('.')}.{logged} {keep_text()}".strip() + f"\n{details}"
        )
        show()

    with ExitStack() as stack:
        stack.callback(setattr, sys, "excepthook", sys.excepthook)
        stack.callback(setattr, threading, "excepthook", threading.excepthook)
        sys.excepthook = caught
        threading.excepthook = lambda it: _log.error("a thread failed", exc_info=it.exc_value)
        for handler in (logging.StreamHandler(), *_log_file(folder)):
            logging.root.addHandler(handler)
            stack.callback(handler.close)
            stack.callback(logging.root.removeHandler, handler)
        try:
            yield
        finally:
            if kept := keep_text():
                _log.warning(kept)


def _log_file(folder: Path | None) -> Iterator[logging.Handler]:
    """None where the folder cannot be written."""
    if folder is not None:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            handler = RotatingFileHandler(folder / LOG_NAME, "a", _LOG_BYTES, 1, "utf-8")
            handler.setFormatter(logging.Formatter("%(asctime)s %(name)s: %(message)s"))
            yield handler
