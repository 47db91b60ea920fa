"""An icon and an ink for each kind of marker that a game shows."""

from collections.abc import Iterable
from typing import Final

from goap.history.samples import Marker
from studio.widgets.icons import has_icon

_AGENT: Final = "walk", "text"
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
_SHAPES: Final = "map-marker", "triangle", "square", "star", "hexagon", "rhombus", "circle"
_INKS: Final = "goal", "holds", "selection", "changed", "dim", "fails"


class Symbols:
    """Any other kind takes the next ink, and the icon of its name or else the next shape."""

    def __init__(self) -> None:
        self._known = dict(_FAMILIAR)

    def of(self, marker: Marker) -> tuple[str, str]:
        if marker.agent is not None:
            return _AGENT
        if marker.kind not in self._known:
            number, name = len(self._known) - len(_FAMILIAR), marker.kind.lower()
            symbol = name if has_icon(name) else _SHAPES[number % len(_SHAPES)]
            self._known[marker.kind] = symbol, _INKS[number % len(_INKS)]
        return self._known[marker.kind]

    def key_to(self, markers: Iterable[Marker]) -> dict[str, str]:
        """What the dots of each ink stand for."""
        samples = {marker.kind if marker.agent is None else "agent": marker for marker in markers}
        names: dict[str, list[str]] = {}
        for kind in sorted(filter(None, samples)):
            names.setdefault(self.of(samples[kind])[1], []).append(kind)
        return {ink: ", ".join(some) for ink, some in names.items()}
