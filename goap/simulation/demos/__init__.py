"""Small games, written against the public API alone."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Final, Protocol

import goap
from goap.simulation.demos.farmer import Farm
from goap.simulation.demos.guard_post import GuardPost
from goap.simulation.demos.village import Village
from goap.simulation.demos.woodcutter import Camp
from goap.simulation.headless import real_time_ticks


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
    agents: int = 1
    """How many show it at its best."""

    def play(
        self,
        agents: int,
        seconds: float,
        alongside: Callable[[Game], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        """In real time, listening, for that many of the game's seconds, within `alongside`."""
        game = self.game(agents)
        with (
            alongside(game),
            goap.link.listen(game.crowd, markers=game.markers, allow=goap.link.Control) as link,
        ):
            game.add_buttons(link)
            for dt in real_time_ticks(1 / 30, link):
                commands = game.crowd.tick(dt)
                if not link.paused:
                    game.update(dt, commands)
                if game.crowd.time >= seconds:
                    break


DEMOS: Final = {
    "woodcutter": Demo("A worker fells trees, until you break his axe.", Camp),
    "farmer": Demo("He harvests until he is tired, and sleeps until he is not.", Farm),
    "guard_post": Demo("A guard patrols, looks into noises and chases a thief.", GuardPost),
    "village": Demo("Any number of villagers share out trees, rocks and fields.", Village, 24),
}
