"""How each kind of marker is drawn. No two kinds differ by colour alone."""

from collections.abc import Iterable
from typing import Final, NamedTuple

from goap.history.samples import Marker
from studio.widgets.icons import has_icon

_FAMILIAR: Final = {
    "tree": ("pine-tree", "holds"),
    "field": ("barley", "holds"),
    "rock": ("image-filter-hdr", "dim"),
    "pond": ("waves", "selection"),
    "building": ("home-variant", "goal"),
    "intruder": ("run-fast", "fails"),
    "noise": ("volume-high", "changed"),
    "": ("map-marker", "dim"),
}
_AGENT_ICONS: Final = "walk", "account", "chess-pawn", "human-handsup", "ghost", "robot"
_AGENT_INKS: Final = "text", "holds", "changed", "goal"
_PLACE_ICONS: Final = (
    *("triangle", "square", "star", "hexagon", "rhombus", "circle", "plus-thick", "flag"),
    *("triangle-outline", "square-outline", "star-outline", "circle-outline", "close-thick"),
)
_PLACE_INKS: Final = "goal", "holds", "selection", "changed", "dim"
_LETTERS: Final = tuple(f"alpha-{letter}-box" for letter in "abcdefghijklmnopqrstuvwxyz")
_DOTS: Final = (
    *("### ### ###", ".#. ### .#.", "#.# .#. #.#", "### #.# ###", "... ### ...", ".#. .#. .#."),
    *(".#. #.# .#.", "### .#. .#.", "#.. #.. ###", "..# .#. #..", "#.. .#. ..#", "#.# #.# ###"),
    *("### ... ###", "#.# #.# #.#", ".#. .#. ###", "### ..# ..#"),
)
"""Patterns of three rows. The two boldest go to agents first."""


class Symbol(NamedTuple):
    name: str
    """As the legend has it."""
    icon: str
    ink: str
    dot: tuple[tuple[int, int], ...]
    """The cells of a 3×3 pattern, by their offsets from its centre. It is drawn from afar."""
    is_agent: bool


class Symbols:
    """A kind gets the icon of its name, or else the next free shape, and keeps it."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, bool], Symbol] = {}

    def of(self, marker: Marker) -> Symbol:
        key = marker.kind, marker.agent is not None
        if key not in self._known:
            self._known[key] = self._new(*key)
        return self._known[key]

    def legend(self, markers: Iterable[Marker]) -> list[Symbol]:
        """One for each kind among `markers`: agents first, then by name."""
        samples = {(each.kind, each.agent is None): each for each in markers}.values()
        return sorted(map(self.of, samples), key=lambda each: (not each.is_agent, each.name))

    def _new(self, kind: str, is_agent: bool) -> Symbol:
        known = self._known.values()
        inks = _AGENT_INKS if is_agent else _PLACE_INKS
        ink = inks[sum(each.is_agent == is_agent for each in known) % len(inks)]
        named = [kind.lower()] if has_icon(kind.lower()) else []
        if kind in _FAMILIAR and not is_agent:
            named, ink = [_FAMILIAR[kind][0]], _FAMILIAR[kind][1]
        taken = {each.icon for each in known}
        icons = (*named, *(_AGENT_ICONS if is_agent else _PLACE_ICONS), *_LETTERS)
        icon = next((each for each in icons if each not in taken), icons[-1])
        dots = [*map(_cells, _DOTS if is_agent else (*_DOTS[2:], *_DOTS[:2]))]
        dot = min(dots, key=[each.dot for each in known].count)
        return Symbol(kind or ("agent" if is_agent else "other"), icon, ink, dot, is_agent)


def _cells(pattern: str) -> tuple[tuple[int, int], ...]:
    rows = pattern.split()
    return tuple((x - 1, y - 1) for y in range(3) for x in range(3) if rows[y][x] == "#")
