"""Who has claimed which target."""

import math
from collections.abc import Iterable
from itertools import islice


class Reservations:
    """A claim that has timed out no longer counts; it is erased when its plan lets go of it."""

    def __init__(self) -> None:
        self._claims: dict[str, dict[str, float]] = {}
        """By target, then by agent: when the claim times out."""

    def rivals(self, target: str, agent: str, t: float, most: int | None = None) -> tuple[str, ...]:
        """The other agents that hold `target`, or the first `most`: there may be hundreds."""
        if not (holders := self._claims.get(target)):
            return ()
        return tuple(islice((n for n, end in holders.items() if n != agent and t < end), most))

    def claim(self, target: str, agent: str, t: float, timeout: float | None) -> None:
        end = math.inf if timeout is None else round(t + timeout, 6)
        self._claims.setdefault(target, {})[agent] = end

    def release(self, target: str, agent: str) -> bool:
        """Whether there was such a claim."""
        holders = self._claims.get(target)
        if holders is None or holders.pop(agent, None) is None:
            return False
        if not holders:
            del self._claims[target]
        return True

    def timeouts(self, targets: Iterable[str], agent: str) -> dict[str, float | None]:
        """Of those among `targets` that `agent` has claimed."""
        return {
            target: None if end == math.inf else end
            for target in targets
            if (holders := self._claims.get(target)) and (end := holders.get(agent)) is not None
        }

    def held(self, t: float) -> dict[str, tuple[str, ...]]:
        live = (
            (target, tuple(agent for agent, end in holders.items() if t < end))
            for target, holders in self._claims.items()
        )
        return {target: agents for target, agents in live if agents}
