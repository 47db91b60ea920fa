"""Writes a part of a history as a recording of its own."""

import secrets
from collections.abc import Collection, Iterable, Iterator
from heapq import merge
from math import inf
from operator import attrgetter
from pathlib import Path

from goap.formats.saving import is_same_file
from goap.history.history import EventGap, HistoryItem
from goap.history.recording.database import RecordingError, check_path, create, move, remove
from goap.history.recording.reader import Recording
from goap.history.recording.recorder import RowEncoder, WriterThread
from goap.history.samples import Sample
from goap.history.source import Bookmark, HistorySource, Progress


class Clip:
    """Some of a history's agents for some of its time, with the map and their bookmarks."""

    def __init__(
        self, history: HistorySource, agents: Collection[str], start: float, end: float
    ) -> None:
        """Make it on the thread that adds to `history`. Any thread may then `write` it, once."""
        start, end = max(start, history.start), min(end, history.now)
        self._history, self._agents, self._start, self._end = history, set(agents), start, end
        times = [start, *history.sample_times(start, end), end]
        self._items: Iterable[HistoryItem] = merge(
            [
                EventGap(max(a, start), min(b, end))
                for a, b in history.gaps
                if a < end and b > start
            ],
            *[history.excerpt(agent, start, end) for agent in agents],
            self._trim(times, history.samples(times)),
            [
                Bookmark(t, agent, comment)
                for (t, agent), comment in sorted(history.bookmarks.items())
                if start <= t <= end and agent in self._agents
            ],
            key=attrgetter("t"),
        )

    def write(self, path: Path, name: str, progress: Progress) -> None:
        """Write the clip in place of any file at `path`. If that fails, nothing changes."""
        check_path(path)
        if isinstance(self._history, Recording) and is_same_file(path, self._history.path):
            raise RecordingError(f"{path}: a clip cannot replace its own recording")
        temporary = path.with_stem(f"{path.stem}.{secrets.token_hex(4)}")
        writer = WriterThread(create(temporary, name, overwrite=False), temporary)
        encoder = RowEncoder()
        try:
            for item in self._items:
                progress((item.t - self._start) / (self._end - self._start or inf))
                writer.put([*encoder.rows(item)])
            writer.put(encoder.last_rows())
            writer.close()
            if writer.error:
                raise RecordingError(writer.error)
            move(temporary, path)
        except BaseException:
            writer.close()
            remove(temporary)
            raise

    def _trim(self, times: list[float], samples: Iterator[Sample]) -> Iterator[Sample]:
        """Yield the samples without the other agents, and without the whole crowd's load."""
        for t, sample in zip(times, samples, strict=True):
            markers = (m for m in sample.markers if m.agent is None or m.agent in self._agents)
            progress = {
                name: done for name, done in sample.progress.items() if name in self._agents
            }
            yield Sample(t, tuple(markers), progress)
