"""The Debian and Ubuntu packages that Qt and Graphviz need on a bare system."""

from typing import Final

FOR_ANY_USE: Final = (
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
FOR_A_WINDOW: Final = (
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
