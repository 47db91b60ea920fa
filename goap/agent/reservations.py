"""Who has claimed which target."""

import math


class Reservations:
    """A claim that has timed out no longer counts; it is erased when its plan lets go of it."""

    def __init__(self) -> None:
        self._claims: dict[str, dict[str, float]] = {}
        """By target, then by agent: when the claim times out."""

    def rivals(self, target: str, agent: str, t: float) -> int:
        """How many other agents hold `target`."""
        holders = self._claims.get(target)
        return sum(name != agent and t < end for name, end in holders.items()) if holders else 0

    def claim(self, target: str, agent: str, t: float, timeout: float | None) -> None:
        end = math.inf if timeout is None else round(t + timeout, 6)
        self._claims.setdefault(target, {})[agent] = end

    def release(self, target: str, agent: str) -> None:
        holders = self._claims.get(target)
        if holders is not None and holders.pop(agent, None) is not None and not holders:
            del self._claims[target]

    def held(self, t: float) -> dict[str, tuple[str, ...]]:
        live = (
            (target, tuple(agent for agent, end in holders.items() if t < end))
            for target, holders in self._claims.items()
        )
        return {target: agents for target, agents in live if agents}
