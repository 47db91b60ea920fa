"""`goap-studio`: checks the input and the display, then opens the window or takes its picture."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from goap.model.errors import GoapError
from studio import arguments
from studio.display import check_display
from studio.models.mishaps import catching
from studio.models.session import Session
from studio.models.store import users_folder

_SWITCH_SECONDS: Final = 0.0005
"""How long a searching thread may keep the interpreter from the UI, which asks for it often."""
_COLLECT_AFTER: Final = 10_000, 5, 200
"""A full collection stops every thread, and by default loading a large domain causes dozens."""


def main(argv: Sequence[str] | None = None) -> int:
    given = arguments.parse(argv)
    if given.screenshot:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        if sys.platform == "win32":  # There that platform finds no fonts by itself.
            fonts = Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts")
            os.environ.setdefault("QT_QPA_FONTDIR", str(fonts))
    tune_interpreter()
    session = Session(None if given.screenshot else users_folder())
    try:
        arguments.begin(session, given)
        check_display()
        return _run(session, given.screenshot, force=given.force)
    except GoapError as error:
        print(f"goap-studio: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        session.end()


def tune_interpreter() -> None:
    """So that work on other threads does not hold up the UI's."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(*_COLLECT_AFTER)


def _run(session: Session, picture: Path | None, *, force: bool) -> int:
    # Qt is imported only now that it is known to load.
    from PySide6.QtWidgets import QApplication

    from studio import screenshot
    from studio.window import Window

    application = QApplication(["goap-studio"])
    application.setStyle("Fusion")
    window = Window(session)
    if picture is not None:
        screenshot.take(window, picture, force=force)
        return 0
    endings = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        endings.append(signal.SIGHUP)
    for number in endings:
        signal.signal(number, lambda *_: application.exit())
    with catching(session, users_folder(), window.notice.refresh):
        window.show()
        return application.exec()
