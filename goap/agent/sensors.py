"""Sensors: the game's functions that write facts, each at its own interval."""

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
    """A function of the game that writes `facts` every `every` seconds."""

    name: str
    run: Callable[..., Any]
    facts: tuple[str, ...]
    every: float
    is_global: bool
    """If True, it runs once for the whole crowd and returns the values, instead of writing them."""


class GlobalSensorCache:
    """The latest values from a crowd's global sensors, and when each sensor is next due."""

    def __init__(self) -> None:
        self._latest: dict[Callable[..., Any], tuple[float, Mapping[Any, object]]] = {}

    def values(self, sensor: Sensor, t: float) -> Mapping[Any, object]:
        """Return a sensor's values, and run it if due. Unchanged values are the same object."""
        due, known = self._latest.get(sensor.run, (_NOW, {}))
        if t >= due:
            known = call(f"the sensor {sensor.name}", _run_global, sensor, known)
            self._latest[sensor.run] = next_due(t, sensor.every, 0.0), known
        return known

    def make_due(self, sensor: Sensor) -> None:
        if sensor.run in self._latest:
            self._latest[sensor.run] = _NOW, self._latest[sensor.run][1]


def _run_global(sensor: Sensor, known: Mapping[Any, object]) -> Mapping[Any, object]:
    """Run a global sensor, and return its values: the object `known` if they are equal to it."""
    found = dict(sensor.run())
    with suppress(ValueError):  # Arrays, which keys may hold, do not compare to one bool.
        if found == known:
            return known
    return found


class SensorRunner:
    """Runs one agent's sensors: each in the agent's first tick, and then at its interval."""

    __slots__ = ("_facts", "_global_sensors", "_latest", "_phase", "_sensors", "_unscheduled_runs")

    def __init__(
        self,
        sensors: Sequence[Sensor],
        facts: RuntimeBlackboard,
        global_sensors: GlobalSensorCache,
        phase: float,
    ) -> None:
        self._sensors = sensors
        self._facts = facts
        self._global_sensors = global_sensors
        self._phase = phase
        self._latest: list[Any] = [_NOW] * len(sensors)
        """For each sensor, when it is next due; for a global one, the values last copied."""
        self._unscheduled_runs: tuple[float | None, ...] = (None,) * len(sensors)
        """For each sensor, when it last ran outside its schedule."""

    def schedules(self) -> tuple[SensorSchedule, ...]:
        return tuple(
            SensorSchedule(s.name, s.facts, s.every, 0.0 if s.is_global else self._phase, ran)
            for s, ran in zip(self._sensors, self._unscheduled_runs, strict=True)
        )

    def make_due(self, wanted: Callable[[Sensor], object] | None = None) -> None:
        """Have the sensors that `wanted` accepts run at the next chance; by default, all."""
        for index, sensor in enumerate(self._sensors):
            if wanted is None or wanted(sensor):
                self._latest[index] = _NOW
                if sensor.is_global:
                    self._global_sensors.make_due(sensor)

    def run_due(self, t: float, owner: object, agent: object, report: Reporter) -> None:
        latest = self._latest
        for index, sensor in enumerate(self._sensors):
            if latest[index] is _NOW and (sensor.every or self._unscheduled_runs[index] is None):
                self._unscheduled_runs = (
                    *self._unscheduled_runs[:index],
                    t,
                    *self._unscheduled_runs[index + 1 :],
                )
                report(SensorRan, sensor.name)
            if sensor.is_global:
                if (values := self._global_sensors.values(sensor, t)) is not latest[index]:
                    self._write(sensor, self._copy, values)
                    latest[index] = values
            elif t >= latest[index]:
                latest[index] = next_due(t, sensor.every, self._phase)
                self._write(sensor, sensor.run, owner, agent)

    def _write(self, sensor: Sensor, write: Callable[..., object], *arguments: object) -> None:
        outer = self._facts.begin_sensing(sensor.name)
        try:
            call(f"the sensor {sensor.name}", write, *arguments)
        finally:
            self._facts.end_sensing(outer)

    def _copy(self, values: Mapping[Any, object]) -> None:
        for fact, value in values.items():
            self._facts[fact] = value
