"""Small games, written against the public API alone."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Final, Protocol

import goap
from goap.simulation.demos.farmer import Farm
from goap.simulation.demos.guard_post import Post
from goap.simulation.demos.village import Village
from goap.simulation.demos.woodcutter import Camp
from goap.simulation.pacing import frames


class Game(Protocol):
    crowd: goap.Crowd

    def update(self, dt: float, commands: Mapping[str, Any]) -> None:
        """Move the world on, given what `crowd.tick` returned."""

    def markers(self) -> Iterable[goap.link.Marker]: ...
    def add_buttons(self, link: goap.link.Listener) -> None: ...


@dataclass(frozen=True, slots=True)
class Demo:
    description: str
    game: Callable[[int], Game]
    """Makes a world with that many agents."""

    def play(self, agents: int, seconds: float) -> None:
        """In real time, listening, for that many of the game's seconds."""
        game = self.game(agents)
        with goap.link.listen(game.crowd, markers=game.markers, pausable=True) as link:
            game.add_buttons(link)
            for dt in frames(1 / 30):
                commands = game.crowd.tick(dt)
                if not link.paused:
                    game.update(dt, commands)
                if game.crowd.time >= seconds:
                    break


DEMOS: Final = {
    "woodcutter": Demo("A worker fells trees, until you break his axe.", Camp),
    "farmer": Demo("He harvests until he is tired, and sleeps until he is not.", Farm),
    "guard_post": Demo("A guard patrols, looks into noises and chases a thief.", Post),
    "village": Demo("Any number of villagers share out trees, rocks and fields.", Village),
}
