"""The application's icon, and Material Design icons by name."""

from functools import cache
from importlib.resources import files

import qtawesome
from PySide6.QtGui import QIcon

from studio import theme


def studio_icon() -> QIcon:
    return QIcon(str(files("goap.resources") / "icons" / "studio.svg"))


def icon(name: str, colour: str = "dim") -> QIcon:
    """Return the Material Design icon `name`, in a colour of the current theme."""
    return _icon(name, theme.colour(colour).name(), theme.colour("line").name())


def has_icon(name: str) -> bool:
    try:
        qtawesome.charmap(f"mdi6.{name}")
    except (KeyError, ValueError):  # A name with a dot raises ValueError.
        return False
    return True


@cache
def _icon(name: str, colour: str, disabled: str) -> QIcon:
    return QIcon(qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=disabled))
