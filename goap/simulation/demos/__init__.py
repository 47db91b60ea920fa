"""The demos: small games that use only the public API."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Final, Protocol

import goap
from goap.simulation.demos.farmer import Farm
from goap.simulation.demos.guard_post import GuardPost
from goap.simulation.demos.settlement.game import Settlement
from goap.simulation.demos.village import Village
from goap.simulation.demos.woodcutter import Camp
from goap.simulation.headless import real_time_ticks


class Game(Protocol):
    """What a demo's game must provide."""

    crowd: goap.Crowd

    def update(self, dt: float, commands: Mapping[str, Any]) -> None:
        """Advance the world by `dt` seconds. `commands` is what `crowd.tick` returned."""

    def markers(self) -> Iterable[goap.link.Marker]: ...
    def add_buttons(self, link: goap.link.Listener) -> None: ...


@dataclass(frozen=True, slots=True)
class Demo:
    """A demo that `goap demo` and the studio can run."""

    description: str
    game: Callable[[int], Game]
    """Creates the game with the given number of agents."""
    agents: int = 1
    """The default number of agents."""
    sample: str | None = None
    """The sample domain that the studio opens, if it is not the one with the demo's name."""
    name: str | None = None
    """The name that the studio shows, if not that of the first agent's domain."""

    def play(
        self,
        agents: int,
        seconds: float,
        wrapper: Callable[[Game], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        """Run the game in real time for `seconds`, and let the studio attach.

        The run happens inside the context manager that `wrapper` returns for the game.
        """
        game = self.game(agents)
        with (
            wrapper(game),
            goap.link.listen(
                game.crowd, self.name, markers=game.markers, allow=goap.link.Control
            ) as link,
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
    "settlement": Demo(
        "Foresters and smiths supply each other, through storms and wolves.",
        Settlement,
        12,
        sample="forester",
        name="settlement",
    ),
}
