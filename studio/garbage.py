"""Decides when Python's garbage collector makes a full collection, which stops every thread.

By itself, Python starts one after many allocations, even if all that they made has been freed.
That stalls the window during a run of edits. Here, only real growth starts one.
"""

import gc
import sys
from typing import Final

from PySide6.QtCore import QObject, QTimerEvent

_THRESHOLDS: Final = 5000, 4, 2**30
"""Python collects only the young generations by itself."""
_MIN_GROWTH: Final = 1_500_000
"""In memory blocks: about 150 MB, and more than an edit of a graph of 3,000 nodes needs."""
_POLL_MILLISECONDS: Final = 1000


class GarbageCollector(QObject):
    """Makes a full collection when the heap has doubled. It never scans what exists already."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.set_threshold(*_THRESHOLDS)
        gc.freeze()
        self._blocks = sys.getallocatedblocks()
        self.startTimer(_POLL_MILLISECONDS)

    def timerEvent(self, _: QTimerEvent) -> None:
        if sys.getallocatedblocks() > self._blocks + max(self._blocks, _MIN_GROWTH):
            gc.collect()
            self._blocks = sys.getallocatedblocks()
