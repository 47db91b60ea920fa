"""Icons: the studio's own, and Material Design's by name."""

from functools import cache
from importlib.resources import files

import qtawesome
from PySide6.QtGui import QIcon

from studio import theme


def icon(name: str, ink: str = "dim") -> QIcon:
    """In the colours of the moment: ask again when the theme changes."""
    return _icon(name, theme.colour(ink).name(), theme.colour("line").name())


def has_icon(name: str) -> bool:
    try:
        qtawesome.charmap(f"mdi6.{name}")
    except (KeyError, ValueError):  # The second is for a name with a dot.
        return False
    return True


@cache
def _icon(name: str, colour: str, disabled: str) -> QIcon:
    return QIcon(qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=disabled))


def studio_icon() -> QIcon:
    return QIcon(str(files("goap.resources") / "icons" / "studio.svg"))
