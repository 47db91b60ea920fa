"""The base class of the demos' characters."""

import math
from dataclasses import dataclass, field

from goap.link import Marker

Point = tuple[float, float]


@dataclass(eq=False)
class Walker:
    """A character that has a position, and walks in a straight line to `heading`."""

    name: str
    position: Point
    speed: float = 4.0
    heading: Point | None = None
    _marker: Marker | None = field(default=None, init=False, repr=False)

    def move_towards(self, point: Point) -> bool:
        """Head for `point`, and return True on arrival. `Step.move_to` calls this every tick."""
        self.heading = None if self.position == point else point
        return self.heading is None

    def walk(self, dt: float) -> None:
        if self.heading is None:
            return
        (x, y), (to_x, to_y) = self.position, self.heading
        distance = math.dist(self.position, self.heading)
        if distance <= self.speed * dt:
            self.position, self.heading = self.heading, None
        else:
            share = self.speed * dt / distance
            self.position = (x + share * (to_x - x), y + share * (to_y - y))

    def marker(self) -> Marker:
        """Return the map marker. It is the same object until it changes, so it is cheap to send."""
        last = self._marker
        if last is None or last.position != self.position or last.target != self.heading:
            last = self._marker = Marker(
                self.position, self.name, "worker", self.heading, self.name
            )
        return last
