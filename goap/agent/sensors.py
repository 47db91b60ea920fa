"""Sensors: functions that write to blackboards, each on an interval of its own."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final

from goap.agent.blackboard import RuntimeBlackboard
from goap.agent.callbacks import call
from goap.agent.event_stream import Reporter
from goap.agent.events import SensorRan, SensorSchedule
from goap.agent.timers import next_due

_NOW: Final = -math.inf


@dataclass(frozen=True, slots=True)
class Sensor:
    name: str
    run: Callable[..., Any]
    facts: tuple[str, ...]
    every: float
    shared: bool
    """It runs once for a whole crowd, and returns what it found."""


class GlobalSensorCache:
    """The latest findings of a crowd's global sensors."""

    def __init__(self) -> None:
        self._latest: dict[Callable[..., Any], tuple[float, Mapping[Any, object]]] = {}

    def findings(self, sensor: Sensor, t: float) -> Mapping[Any, object]:
        """The same object for as long as the findings stay the same."""
        due, known = self._latest.get(sensor.run, (_NOW, {}))
        if t >= due:
            known = call(f"the sensor {sensor.name}", _findings, sensor, known)
            self._latest[sensor.run] = next_due(t, sensor.every, 0.0), known
        return known

    def expire(self, sensor: Sensor) -> None:
        if sensor.run in self._latest:
            self._latest[sensor.run] = _NOW, self._latest[sensor.run][1]


def _findings(sensor: Sensor, known: Mapping[Any, object]) -> Mapping[Any, object]:
    """Run a global sensor. Return `known` itself if nothing has changed."""
    found = dict(sensor.run())
    with suppress(ValueError):  # Arrays, which keys may hold, do not compare to one bool.
        if found == known:
            return known
    return found


class SensorRunner:
    """One agent's sensors. Each runs in the agent's first tick, and then on the agent's phase."""

    __slots__ = ("_board", "_bulletins", "_latest", "_phase", "_prompted", "_sensors")

    def __init__(
        self,
        sensors: Sequence[Sensor],
        board: RuntimeBlackboard,
        bulletins: GlobalSensorCache,
        phase: float,
    ) -> None:
        self._sensors = sensors
        self._board = board
        self._bulletins = bulletins
        self._phase = phase
        self._latest: list[Any] = [_NOW] * len(sensors)
        """When each is next due; for a global sensor, the findings that were last taken in."""
        self._prompted: tuple[float | None, ...] = (None,) * len(sensors)
        """When each last ran out of its turn."""

    def schedules(self) -> tuple[SensorSchedule, ...]:
        return tuple(
            SensorSchedule(s.name, s.facts, s.every, 0.0 if s.shared else self._phase, ran)
            for s, ran in zip(self._sensors, self._prompted, strict=True)
        )

    def expire(self, wanted: Callable[[Sensor], object]) -> None:
        """Make these sensors due."""
        for number, sensor in enumerate(self._sensors):
            if wanted(sensor):
                self._latest[number] = _NOW
                if sensor.shared:
                    self._bulletins.expire(sensor)

    def run(self, t: float, owner: object, agent: object, report: Reporter) -> None:
        """Run those that are due."""
        latest = self._latest
        for number, sensor in enumerate(self._sensors):
            if latest[number] is _NOW and (sensor.every or self._prompted[number] is None):
                self._prompted = (*self._prompted[:number], t, *self._prompted[number + 1 :])
                report(SensorRan, sensor.name)
            if sensor.shared:
                if (findings := self._bulletins.findings(sensor, t)) is not latest[number]:
                    self._write(sensor, self._copy, findings)
                    latest[number] = findings
            elif t >= latest[number]:
                latest[number] = next_due(t, sensor.every, self._phase)
                self._write(sensor, sensor.run, owner, agent)

    def _write(self, sensor: Sensor, write: Callable[..., object], *arguments: object) -> None:
        outer = self._board.begin_sensing(sensor.name)
        try:
            call(f"the sensor {sensor.name}", write, *arguments)
        finally:
            self._board.end_sensing(outer)

    def _copy(self, findings: Mapping[Any, object]) -> None:
        for fact, value in findings.items():
            self._board[fact] = value
