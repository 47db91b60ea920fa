"""Reports the progress of a PDDL load, and stops one that would not end in reasonable time."""

from collections.abc import Callable
from typing import Final

from goap.errors import DomainError

MAX_BINDINGS: Final = 50_000_000

_BINDINGS_PER_ITEM: Final = 32
"""About how many bindings are tried in the time that it takes to finish one item."""
_BINDINGS_PER_REPORT: Final = 16_384


class Progress:
    """Counts the work of one load, and calls `report` with a line of text at short intervals."""

    def __init__(self, report: Callable[[str], object] | None) -> None:
        self._report = report
        self._phase = self._unit = ""
        self._done = self._bindings = self._unreported = 0

    def begin(self, phase: str, unit: str) -> None:
        """Start a phase that counts items in `unit`. The next `advance` reports at once."""
        self._phase, self._unit = phase, unit
        self._done, self._unreported = 0, _BINDINGS_PER_REPORT

    def advance(self, *, done: int = 0, tried: int = 0) -> None:
        """Count items that are done and bindings that were tried. Raises past `MAX_BINDINGS`."""
        self._done += done
        self._bindings += tried
        self._unreported += tried + done * _BINDINGS_PER_ITEM
        if self._unreported < _BINDINGS_PER_REPORT:
            return
        self._unreported = 0
        if self._bindings > MAX_BINDINGS:
            message = f"grounding this goes past {MAX_BINDINGS:,} attempted bindings"
            raise DomainError.at(None, message)
        if self._report:
            self._report(f"{self._phase}: {self._done:,} {self._unit}")
