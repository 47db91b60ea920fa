"""Waiting longer and longer before trying again."""

from dataclasses import dataclass
from typing import Final

FIRST_SECONDS: Final = 1.0
LONGEST_SECONDS: Final = 8.0


@dataclass(slots=True)
class Backoff:
    until: float = 0.0
    _next: float = FIRST_SECONDS

    def extend(self, t: float) -> None:
        self.until = round(t + self._next, 6)
        self._next = min(2 * self._next, LONGEST_SECONDS)


class Setbacks:
    """An agent's failing actions. One failure may be bad luck; two in a row start a back-off."""

    __slots__ = ("_failing",)

    def __init__(self) -> None:
        self._failing: dict[str, Backoff] = {}

    def failed(self, action: str, t: float) -> None:
        if action in self._failing:
            self._failing[action].extend(t)
        else:
            self._failing[action] = Backoff()

    def succeeded(self, action: str) -> None:
        self._failing.pop(action, None)

    def barred(self, t: float) -> frozenset[str]:
        """The actions that plans must do without for now."""
        return frozenset(name for name, backoff in self._failing.items() if t < backoff.until)
