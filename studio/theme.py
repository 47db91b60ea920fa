"""Every colour, font and size of the studio, in a dark and a light scheme."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette, QPen
from PySide6.QtWidgets import QWidget

from studio.models.settings import Theme


@dataclass(frozen=True, slots=True)
class Colours:
    """A colour scheme. Every text colour has a contrast of 4.5:1 or more on every background."""

    # Backgrounds
    background: str
    panel: str
    card: str
    plan_fill: str
    goal_fill: str
    selection_fill: str
    fails_fill: str
    # Lines
    rule: str
    line: str
    edge: str
    produces: str
    uses_up: str
    # Text
    text: str
    dim: str
    plan: str
    """Used for the plan, and for nothing else."""
    holds: str
    fails: str
    selection: str
    goal: str
    changed: str
    """Used for what the user has changed in a what-if."""
    series: tuple[str, ...]
    """Backgrounds that tell goals apart."""
    ramp: tuple[str, ...]
    """A gradient from low cost to high cost."""


DARK: Final = Colours(
    background="#14171c",
    panel="#1b1f26",
    card="#262c36",
    plan_fill="#3a2e17",
    goal_fill="#2e2747",
    selection_fill="#22344b",
    fails_fill="#47262b",
    rule="#2a303a",
    line="#39414e",
    edge="#6b7789",
    produces="#4a8f70",
    uses_up="#a8626a",
    text="#e6e9ee",
    dim="#9ea8b8",
    plan="#ffb02e",
    holds="#4cc38a",
    fails="#ff7a7a",
    selection="#6cb2ff",
    goal="#b79cff",
    changed="#f58fe0",
    series=("#2f5f9e", "#23694f", "#6a4aa6", "#6d6420", "#1c6a78", "#8c3f78", "#83502e", "#4d5878"),
    ramp=("#27406b", "#2b7f8e", "#9fd6a4"),
)
LIGHT: Final = Colours(
    background="#f2f4f7",
    panel="#fbfcfd",
    card="#ffffff",
    plan_fill="#fff1d4",
    goal_fill="#eee8ff",
    selection_fill="#dfecfd",
    fails_fill="#fde5e5",
    rule="#dde2e9",
    line="#c3cad5",
    edge="#7f8a9c",
    produces="#3f9469",
    uses_up="#c4666c",
    text="#1a202b",
    dim="#566173",
    plan="#964f00",
    holds="#11733f",
    fails="#bd2429",
    selection="#135fc0",
    goal="#6640c9",
    changed="#a82289",
    series=("#9cc3f5", "#98d9b8", "#c7b2f2", "#e2dc8e", "#8fd6e0", "#edaedb", "#e8bd9c", "#b4bdd6"),
    ramp=("#cdeccf", "#5db3c0", "#2f4f96"),
)

SMALL, BODY, LARGE, TITLE, HERO = 11, 12, 13, 17, 28
"""Font sizes, in pixels."""
MARGIN: Final = 14
RADIUS: Final = 8
ROW_HEIGHT: Final = 24
INDENT: Final = 14
WINDOW_SIZE: Final = (1600, 1000)
MIN_WINDOW_SIZE: Final = (1024, 600)
LEFT_WIDTH, LIST_WIDTH, RIGHT_WIDTH = 200, 264, 296
"""The minimum widths of the left panels, the search's lists and the right panels."""

_current = DARK


def colours() -> Colours:
    """Return the scheme that is in use."""
    return _current


def scheme(choice: Theme) -> Colours:
    """Return the colours for a theme setting. `SYSTEM` is dark unless the desktop is light."""
    light = QGuiApplication.styleHints().colorScheme() is Qt.ColorScheme.Light
    return LIGHT if choice is Theme.LIGHT or (choice is Theme.SYSTEM and light) else DARK


def colour(name: str, alpha: float = 1.0) -> QColor:
    """Return the current scheme's colour called `name`. The object is shared: do not change it."""
    return _colour(getattr(_current, name), alpha)


def series_colour(number: int, *, fades: bool = False) -> QColor:
    """Return the colour for series `number`. They repeat, and with `fades` are fainter by turns."""
    turn, at = divmod(number, len(_current.series))
    return _colour(_current.series[at], 0.45 if fades and turn % 2 else 1.0)


def pen(name: str, width: float = 1.0, *, dashed: bool = False, alpha: float = 1.0) -> QPen:
    """Return a pen in the colour `name`. Width 0 is one pixel at any zoom, and draws fastest."""
    return _pen(getattr(_current, name), width, dashed, alpha)


@cache
def _colour(code: str, alpha: float) -> QColor:
    colour = QColor(code)
    colour.setAlphaF(alpha)
    return colour


@cache
def _pen(code: str, width: float, dashed: bool, alpha: float) -> QPen:
    result = QPen(
        _colour(code, alpha), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin
    )
    if dashed:
        result.setDashPattern([4, 3])
    return result


@cache
def code_font() -> QFont:
    face = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    face.setStyleHint(QFont.StyleHint.Monospace)
    face.setPixelSize(LARGE)
    return face


@cache
def font(size: int = BODY, *, bold: bool = False) -> QFont:
    """Return the system font. It is not hinted, so that text keeps its width at any zoom."""
    face = QFont(QGuiApplication.font())
    face.setPixelSize(size)
    face.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    face.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return face


def apply(window: QWidget, chosen: Colours) -> None:
    """Make `chosen` the current scheme, and style `window`. Its widgets get a `StyleChange`."""
    global _current
    _current = chosen
    role = QPalette.ColorRole
    palette = QPalette(colour("card"), colour("panel"))
    for part in (role.WindowText, role.Text, role.ButtonText, role.ToolTipText):
        palette.setColor(part, colour("text"))
    palette.setColor(role.Base, colour("panel"))
    palette.setColor(role.PlaceholderText, colour("dim"))
    palette.setColor(role.Link, colour("selection"))
    palette.setColor(role.Highlight, colour("selection_fill"))
    palette.setColor(role.HighlightedText, colour("text"))
    QGuiApplication.setPalette(palette)
    sizes = {"body": BODY, "small": SMALL, "large": LARGE, "hero": HERO}
    window.setStyleSheet(_STYLE.substitute(asdict(chosen) | sizes))


_STYLE: Final = Template("""
QWidget { color: $text; font-size: ${body}px; }
QMainWindow, QDialog, QMenuBar, QToolBar, QTabBar, QListView, #panel { background: $panel; }
QListView, QGraphicsView, QScrollArea, QTabWidget::pane { border: none; outline: none; }
#view_frame { background: $background; }
#strip { background: $panel; border: 1px solid $line; border-radius: 8px; }
#strip QListView, #page QListView { background: transparent; }
#error_banner { background: $fails_fill; border-bottom: 1px solid $fails; }
#tuning_bar { background: $panel; border-bottom: 1px solid $rule; }
#hero { font-size: ${hero}px; font-weight: 600; }
#fails { color: $fails; }
#dim { color: $dim; }
QSplitter::handle { background: $rule; }

QMenuBar { padding: 3px 6px 0; }
QMenuBar::item { color: $dim; padding: 4px 9px; border-radius: 5px; }
QMenuBar::item:selected { color: $text; background: $card; }
QMenu { background: $card; border: 1px solid $line; padding: 5px; menu-scrollable: 1; }
QMenu::item { padding: 6px 22px 6px 10px; border-radius: 5px; }
QMenu::item:selected { background: $selection_fill; }
QMenu::item:disabled { color: $edge; }
QMenu::separator { height: 1px; background: $line; margin: 5px 6px; }
QToolTip { color: $text; background: $card; border: 1px solid $line; padding: 5px; }

QToolBar { border: none; border-bottom: 1px solid $rule; padding: 5px 10px 8px; spacing: 6px; }
QToolBar::separator { width: 1px; background: $line; margin: 5px 5px; }
QToolButton, QPushButton {
    background: $card; border: 1px solid $line; border-radius: 6px; padding: 4px 1px 4px 7px;
    min-height: 18px;
}
QPushButton { padding: 5px 14px; }
QPushButton:default { background: $selection_fill; }
QToolButton:hover, QPushButton:hover, QToolButton:focus, QPushButton:focus {
    border-color: $selection;
}
QToolButton:pressed, QPushButton:pressed { background: $selection_fill; }
QToolButton:disabled { color: $edge; background: transparent; border-color: $rule; }
QToolButton#square, QFileDialog QToolButton { padding: 4px 4px 4px 5px; }
QToolButton#bare { background: none; border-color: transparent; padding: 3px; }
QToolButton#bare:hover { background: $card; }
QToolButton#bare:checked { background: $selection_fill; }
QToolButton#tool { background: none; border-color: transparent; padding: 2px 0 2px 4px; }
QToolButton#tool:hover, QToolButton#tool:focus { border-color: $line; }
QToolButton#tool:checked { background: $selection_fill; }
QToolButton#find_button { color: $dim; background: $background; padding-right: 8px; }
QToolButton#qt_toolbar_ext_button { padding: 0; }
QLineEdit { background: $background; border: 1px solid $line; border-radius: 6px; padding: 5px; }
QComboBox { padding: 5px; combobox-popup: 0; }
QLineEdit { placeholder-text-color: $dim; }
QLineEdit { selection-background-color: $selection; selection-color: $background; }
QLineEdit:focus { border-color: $selection; }
QLineEdit QToolButton { background: none; border: none; padding: 0; min-height: 0; }
QLineEdit#value_editor { padding: 0 4px; border-radius: 5px; }
QPlainTextEdit, QTextBrowser { background: $background; border: none; font-size: ${large}px; }
QPlainTextEdit { selection-background-color: $selection; selection-color: $background; }
#palette { background: $panel; border: 1px solid $edge; border-radius: 8px; }
#palette QLineEdit { font-size: ${large}px; padding: 8px; }

QTabBar { qproperty-drawBase: 0; }
QTabBar::tab {
    color: $dim; font-size: ${large}px; padding: 9px 2px 7px; margin: 0 3px 0 14px;
    border-bottom: 2px solid transparent;
}
QTabBar::tab:hover { color: $text; }
QTabBar::tab:selected { color: $text; border-color: $selection; }

QScrollBar, QAbstractScrollArea::corner { background: transparent; border: none; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $line; border-radius: 3px; margin: 2px; min-height: 24px; }
QScrollBar::handle:hover { background: $edge; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }

QSlider { min-height: 18px; }
#strip QSlider { margin-right: 7px; }
QSlider::groove:horizontal { height: 4px; background: $line; border-radius: 2px; }
QSlider::sub-page:horizontal { background: $selection; border-radius: 2px; }
QSlider::handle:horizontal { width: 14px; margin: -5px 0; background: $text; border-radius: 7px; }
""")
