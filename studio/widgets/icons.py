"""Icons: the studio's own, and Material Design's by name."""

from importlib.resources import files

import qtawesome
from PySide6.QtGui import QIcon

from studio import theme


def icon(name: str, ink: str = "dim") -> QIcon:
    """In the colours of the moment: ask again when the theme changes."""
    made = qtawesome.icon(f"mdi6.{name}", color=theme.ink(ink), color_disabled=theme.ink("line"))
    return QIcon(made)


def studio_icon() -> QIcon:
    return QIcon(str(files("goap.resources") / "icons" / "studio.svg"))
