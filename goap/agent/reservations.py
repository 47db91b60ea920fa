"""Reservations: which agents are using which targets."""

import math
from collections.abc import Iterable, KeysView
from itertools import islice


class Reservations:
    """Records which agents of a crowd have reserved which targets, and until when.

    One that has timed out no longer counts, but it is deleted only when its plan releases it.
    """

    def __init__(self) -> None:
        self._timeouts: dict[str, dict[str, float]] = {}
        """When each reservation times out, by target and then by agent."""

    @property
    def targets(self) -> KeysView[str]:
        """The targets that have a reservation, which may have timed out."""
        return self._timeouts.keys()

    def other_holders(
        self, target: str, agent: str, t: float, limit: int | None = None
    ) -> tuple[str, ...]:
        """Return the agents other than `agent` that have reserved `target`, at most `limit`."""
        if not (holders := self._timeouts.get(target)):
            return ()
        return tuple(islice((n for n, end in holders.items() if n != agent and t < end), limit))

    def add(self, target: str, agent: str, t: float, timeout: float | None) -> None:
        end = math.inf if timeout is None else round(t + timeout, 6)
        self._timeouts.setdefault(target, {})[agent] = end

    def release(self, target: str, agent: str) -> bool:
        """Delete a reservation. Return False if there was none."""
        holders = self._timeouts.get(target)
        if holders is None or holders.pop(agent, None) is None:
            return False
        if not holders:
            del self._timeouts[target]
        return True

    def timeouts(self, targets: Iterable[str], agent: str) -> dict[str, float | None]:
        """Return when `agent`'s reservations of `targets` time out; None means never."""
        return {
            target: None if end == math.inf else end
            for target in targets
            if (holders := self._timeouts.get(target)) and (end := holders.get(agent)) is not None
        }

    def active(self, t: float) -> dict[str, tuple[str, ...]]:
        """Return the agents that hold each reserved target at time `t`."""
        live = (
            (target, tuple(agent for agent, end in holders.items() if t < end))
            for target, holders in self._timeouts.items()
        )
        return {target: agents for target, agents in live if agents}
