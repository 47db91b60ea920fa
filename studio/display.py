"""Starts Qt, or explains what this machine lacks: a display, or a system library.

`run.py` imports this module before anything is installed, so Qt is imported only when needed.
"""

import os
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Final, NoReturn

from goap.errors import GoapError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

BASE_PACKAGES: Final = (
    "libegl1",
    "libgl1",
    "libglib2.0-0",
    "libxkbcommon0",
    "libdbus-1-3",
    "libfontconfig1",
    "libxext6",
    "libxrender1",
    "fonts-dejavu-core",
)
"""The Debian and Ubuntu packages that Qt and Graphviz need, even with no display."""
WINDOW_PACKAGES: Final = (
    "libxkbcommon-x11-0",
    "libx11-xcb1",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-keysyms1",
    "libxcb-image0",
    "libxcb-util1",
    "libxcb-randr0",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-xkb1",
)
"""The further packages that Qt needs to open a window."""

_DISPLAY_VARIABLES: Final = "QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"
_MISSING: Final = re.compile(r"(lib[\w.+-]+\.so[\d.]*): (?:cannot open|file too short|invalid)")
_ADVICE: Final = (
    "Run it on a desktop or under xvfb-run, or take a picture, which needs no display:\n"
    "  goap-studio --demo woodcutter --screenshot studio.png"
)


def start_qt(abort: Callable[[str], NoReturn]) -> "QApplication":
    """Create the Qt application. Raise `GoapError`, with advice, if it cannot be created.

    If Qt's platform plugin fails, Qt ends the process and nothing can be raised. In that case
    `abort` is called with the advice just before, and must exit.
    """
    given = ", ".join(f"{n}={os.environ[n]}" for n in _DISPLAY_VARIABLES if os.environ.get(n))
    if sys.platform == "linux" and not given:
        raise GoapError(f"there is no display to open a window on.\n{_ADVICE}")
    try:
        from PySide6.QtCore import QLoggingCategory, QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        advice = _install_advice(str(error)) or f"a library could not be imported: {error}"
        raise GoapError(advice) from None
    log: list[str] = []
    warnings: list[str] = []

    def on_message(kind: QtMsgType, _: object, message: str) -> None:
        log.append(message)
        if kind is QtMsgType.QtWarningMsg:
            warnings.append(message)
        if kind is QtMsgType.QtFatalMsg:
            no_window = f"Qt could not open a window with {given}.\n{_ADVICE}"
            abort(_install_advice("\n".join(log)) or no_window)

    QLoggingCategory.setFilterRules("qt.core.library=true")  # Only this names a missing library.
    qInstallMessageHandler(on_message)
    application = QApplication(["goap-studio"])
    qInstallMessageHandler(None)
    QLoggingCategory.setFilterRules("")
    for message in warnings:
        print(message, file=sys.stderr)
    return application


def _install_advice(log: str) -> str:
    """Return what to install if `log` says that a system library did not load, or else ""."""
    if not (missing := _MISSING.search(log)):
        return ""
    is_offscreen = os.environ.get("QT_QPA_PLATFORM") == "offscreen"
    packages = BASE_PACKAGES if is_offscreen else BASE_PACKAGES + WINDOW_PACKAGES
    return (
        f"the studio needs the system library {missing[1]}, which could not be loaded.\n"
        "On Debian or Ubuntu, this installs all that it needs:\n"
        f"  sudo apt-get install {' '.join(packages)}"
    )
