"""What the map shows of a game besides its markers: trails, time spent, failures and flags."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from goap.agent.events import ActionFailed, Event
from goap.history.roster import Flag
from goap.history.source import HistorySource
from goap.model.targets import Point
from studio.models.game.live import LiveModel, MapLayer, ThrottledCache
from studio.models.jobs import (
    FAILURES_JOB,
    HEAT_JOB,
    TRAILS_JOB,
    BackgroundResult,
    CancelToken,
    Jobs,
)

_Trails: TypeAlias = Mapping[str, Sequence[tuple[float, Point]]]
"""By agent: its times and positions."""

_TRAIL_SECONDS, _TRAIL_STEP, _MAX_TRAILS = 10, 0.25, 30
"""With more agents listed, only the followed one has a trail."""
_HEAT_CELLS: Final = 48
_MARKERS_TO_READ: Final = 100_000
_MIN_SAMPLES, _MAX_SAMPLES = 50, 1000
"""The heat map and the failures each read about that many markers, in this many samples."""


class HeatMap(NamedTuple):
    """How long agents stayed in each cell of a square grid."""

    seconds: NDArray[np.float64]
    """By row (y) and column (x)."""
    low: Point
    high: Point
    """The grid's corners."""


class PlacedFailure(NamedTuple):
    """A step that failed, and where its agent was."""

    position: Point
    event: Event


class MapLayers(NamedTuple):
    """The layers at one time. Those that are switched off are empty."""

    trails: Mapping[str, Sequence[Point]] = {}
    heat: HeatMap | None = None
    failures: Sequence[PlacedFailure] = ()
    """The latest first."""
    flags: Mapping[str, Sequence[Flag]] = {}
    """Of the agents that are in trouble."""


class MapLayersModel:
    """Reads the layers in background jobs, for the agents that the list of agents shows."""

    def __init__(self, jobs: Jobs) -> None:
        self._trails = BackgroundResult[_Trails](jobs, TRAILS_JOB)
        self._heat = BackgroundResult[HeatMap | None](jobs, HEAT_JOB)
        self._failures = BackgroundResult[list[PlacedFailure]](jobs, FAILURES_JOB)
        self._names: ThrottledCache[frozenset[str]] = ThrottledCache()
        self._flags: ThrottledCache[dict[str, Sequence[Flag]]] = ThrottledCache()

    def layers(self, live: LiveModel, markers: int) -> MapLayers:
        """Return the layers at the time in view, for a map with this many markers."""
        history, t, shown, layers = live.history, live.time, live.map_layers, MapLayers()
        revision, text = (live.throttled_revision(1), live.held_at), live.agent_filter.text
        agents = self._names.get(live, revision, lambda: frozenset(live.listed_names()), text)
        if MapLayer.FLAGS in shown:
            layers = layers._replace(flags=self._flags.get(live, revision, partial(_flags, live)))
        if MapLayer.TRAILS in shown:
            some = {live.agent or "", *(agents if len(agents) <= _MAX_TRAILS else ())}
            version = some, int(t), min(history.now, int(t) + 1) * (not live.is_running)
            found = self._trails.get(history, partial(_read_trails, history, some, int(t)), version)
            trails = {
                agent: [at for when, at in points if t - _TRAIL_SECONDS <= when <= t]
                for agent, points in (found or {}).items()
            }
            layers = layers._replace(trails=trails)
        samples = min(max(_MARKERS_TO_READ // markers, _MIN_SAMPLES), _MAX_SAMPLES)
        whole_run = agents, live.throttled_revision(0.2)
        if MapLayer.HEAT in shown:
            read_heat = partial(_read_heat, history, agents, samples)
            layers = layers._replace(heat=self._heat.get(history, read_heat, whole_run))
        if MapLayer.FAILURES in shown:
            read = partial(_read_failures, history, agents, samples)
            layers = layers._replace(failures=self._failures.get(history, read, whole_run) or ())
        return layers


def _flags(live: LiveModel) -> dict[str, Sequence[Flag]]:
    t = live.time
    raised = ((line.agent, line.flags(t)) for line in live.roster())
    return {agent: flags for agent, flags in raised if any(flag.is_trouble for flag in flags)}


def _positions(
    history: HistorySource, agents: Collection[str], times: Sequence[float], cancelled: CancelToken
) -> Iterator[dict[str, Point]]:
    """Yield the agents' positions at each of `times`, until the job is cancelled."""
    last = None
    positions: dict[str, Point] = {}
    for sample in history.samples(times):
        if cancelled():
            return
        if sample.t != last:  # A large game is sampled rarely.
            positions = {
                m.agent: m.position for m in sample.markers if m.agent and m.agent in agents
            }
        last = sample.t
        yield positions


def _read_trails(
    history: HistorySource, agents: Collection[str], second: int, cancelled: CancelToken
) -> Iterator[_Trails]:
    """Read the trails for any time within this second."""
    times = np.arange(second - _TRAIL_SECONDS, min(second + 1, history.now), _TRAIL_STEP).tolist()
    trails = defaultdict(list)
    for t, positions in zip(times, _positions(history, agents, times, cancelled), strict=False):
        for agent, position in positions.items():
            trails[agent].append((t, position))
    yield trails


def _read_heat(
    history: HistorySource, agents: Collection[str], samples: int, cancelled: CancelToken
) -> Iterator[HeatMap | None]:
    start, end = history.start, history.now
    # Not evenly spaced, or a routine that repeats could always be caught at the same place.
    shares = (np.arange(samples) + np.random.default_rng(0).random(samples)) / samples
    found = _positions(history, agents, (start + shares * (end - start)).tolist(), cancelled)
    points = np.array([position for positions in found for position in positions.values()])
    if not len(points) or end == start:
        yield None
        return
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    reach = 0.56 * max(np.ptp(points, axis=0).max(), 1.0)
    low, high = centre - reach, centre + reach
    counts = np.histogram2d(points[:, 0], points[:, 1], _HEAT_CELLS, np.c_[low, high])[0]
    yield HeatMap(counts.T * (end - start) / samples, tuple(low), tuple(high))


def _read_failures(
    history: HistorySource, agents: Collection[str], most: int, cancelled: CancelToken
) -> Iterator[list[PlacedFailure]]:
    failed = history.events(kind=ActionFailed, newest_first=True)
    events = [*islice((event for event in failed if event.agent in agents), most)]
    found = _positions(history, agents, [event.t for event in events], cancelled)
    pairs = zip(events, found, strict=False)
    yield [PlacedFailure(at[event.agent], event) for event, at in pairs if event.agent in at]
