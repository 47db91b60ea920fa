"""Finds out, before Qt can abort the process, whether a window can be opened here.

Qt aborts when its platform plugin fails, so on Linux the attempt is first made in a child
process. Nothing here imports Qt.
"""

import os
import re
import subprocess
import sys
from typing import Final

from goap.errors import GoapError
from studio.system_packages import FOR_A_WINDOW, FOR_ANY_USE

_PROBE: Final = "from PySide6.QtWidgets import QApplication; QApplication([]); import pygraphviz"
_NO_CORE_FILE: Final = "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))"
_MISSING: Final = re.compile(r"(lib[\w.+-]+\.so[\d.]*): (?:cannot open|file too short|invalid)")
_WITHOUT_A_DISPLAY: Final = (
    "Run it on a desktop or under xvfb-run, or take a picture, which needs no display:\n"
    "  goap-studio --demo woodcutter --screenshot studio.png"
)


class DisplayError(GoapError):
    """Qt cannot start. The message says what to do."""


def check_display() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if not (platform or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise DisplayError(f"there is no display to open a window on.\n{_WITHOUT_A_DISPLAY}")
    probe = subprocess.run(
        [sys.executable, "-P", "-c", f"{_NO_CORE_FILE}; {_PROBE}"],
        env=os.environ | {"QT_DEBUG_PLUGINS": "1", "QT_FORCE_STDERR_LOGGING": "1"},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if probe.returncode != 0:
        raise DisplayError(_diagnosis(probe.stderr, platform))


def _diagnosis(complaint: str, platform: str) -> str:
    if missing := _MISSING.search(complaint):
        packages = FOR_ANY_USE if platform == "offscreen" else FOR_ANY_USE + FOR_A_WINDOW
        return (
            f"the studio needs the system library {missing[1]}, which could not be loaded.\n"
            f"On Debian or Ubuntu, this installs all that it needs:\n"
            f"  sudo apt-get install {' '.join(packages)}"
        )
    if "Traceback" in complaint:
        return f"a library could not be imported: {complaint.strip().splitlines()[-1]}"
    names = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")
    settings = ", ".join(f"{name}={os.environ[name]}" for name in names if os.environ.get(name))
    return f"Qt could not open a window with {settings}.\n{_WITHOUT_A_DISPLAY}"
