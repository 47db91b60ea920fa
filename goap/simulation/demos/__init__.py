"""Small games, written against the public API alone. Each has `play(agents, seconds)`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from goap.simulation.demos import woodcutter


@dataclass(frozen=True, slots=True)
class Demo:
    description: str
    play: Callable[[int, float], None]
    """Runs that many agents in real time, listening, for that many of the game's seconds."""


DEMOS: Final = {
    "woodcutter": Demo("A worker fells trees, until you break his axe.", woodcutter.play),
}
