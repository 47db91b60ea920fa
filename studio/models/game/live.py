"""The game or recording that is being followed: which agent, at what time, and how it shows."""

import re
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from time import monotonic
from typing import Any, Final, Generic, TypeVar

from goap.explain.audit import PlanAudit, audit_plan
from goap.history.moment import Choice, Moment
from goap.history.recorded_problem import recorded_problem
from goap.history.recording import Recording
from goap.history.roster import RosterLine
from goap.history.source import HistorySource
from goap.history.stats import UnreliableAction
from goap.history.timeline import Track
from goap.link.client import Client
from goap.link.messages import BreakpointHit, Control, Controls
from goap.search.problem import PlanningProblem
from studio.models import what_if
from studio.models.game import replay
from studio.models.game.connection import Connection, EndedRun
from studio.models.game.replay import ReplayModel
from studio.models.jobs import AUDIT_JOB, ROUTINE_JOBS, BackgroundResult
from studio.models.notifier import Notifier
from studio.models.what_if import LiveWhatIf

# MERGED: A recording as the source of a past, and the clock by which it is played.

_LOOK_EVERY_SECONDS: Final = 1.0


class Playback:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.speed = 1.0
        self._since: float | None = None
        self._next_look = 0.0

    @property
    def playing(self) -> bool:
        return self._since is not None

    def play(self) -> None:
        self._since = time.monotonic()

    def pause(self) -> None:
        self._since = None

    def elapsed(self) -> float:
        """The recording's seconds that have been played since this was last asked."""
        if self._since is None:
            return 0.0
        before, self._since = self._since, time.monotonic()
        return (self._since - before) * self.speed

    def poll(self) -> bool:
        """Whether the file has grown: its game may still be writing it."""
        if time.monotonic() < self._next_look:
            return False
        self._next_look = time.monotonic() + _LOOK_EVERY_SECONDS
        return self.recording.refresh()

    def close(self) -> None:
        self.recording.close()


GAME_JOBS: Final = (*ROUTINE_JOBS, what_if.LIVE_PLANNING_JOB, replay.REPLAY_JOB)


class GameTab(StrEnum):
    """The titles of those tabs of a game that commands and models bring to the front."""

    TIMELINE = "Timeline"
    EVENTS = "Events"
    REACTION = "Reaction"
    BREAKPOINTS = "Breakpoints"
    REPLAY = "Replay"


class LiveModel:
    def __init__(self, host: Notifier, origin: Connection | Playback, runs: list[EndedRun]) -> None:
        """`runs` outlives this object. Each run of the game that ends is added to it."""
        self._host, self._origin = host, origin
        self.earlier_runs = runs
        self.run: EndedRun | None = None
        """The earlier run that is in view, in place of the present one."""
        self.connection = origin if isinstance(origin, Connection) else None
        self.playback = origin if isinstance(origin, Playback) else None
        self.agent: str | None = next(iter(self.history.agents), None)
        self.held_at: float | None = None
        """The time that the user went back to; None while following the present."""
        self.what_if: LiveWhatIf | None = None
        self.replay: ReplayModel | None = None
        self.audit: PlanAudit | None = None
        """Of the moment's plan, in a game with a planner of its own."""
        self.agent_filter = AgentFilter()
        self.event_query, self.shows_all_events = "", False
        self.lanes: frozenset[str] = frozenset()
        """The facts that the user picked for the timeline."""
        self.raised_tabs: list[str] = []
        """The titles of the tabs that were brought to the front, the latest first."""
        self._audits: BackgroundResult[PlanAudit | None] = BackgroundResult(host.jobs, AUDIT_JOB)
        self._hit: BreakpointHit | None = None
        self._awaited: str | None = None
        """The agent that was followed before a restart, until it appears again."""
        self._arrivals = 0
        self._situation: tuple[Choice | None, PlanningProblem] | None = None
        self._census: tuple[object, int, list[UnreliableAction]] = None, 0, []

    @property
    def history(self) -> HistorySource:
        if self.run is not None:
            return self.run.history
        origin = self._origin
        return origin.client.history if isinstance(origin, Connection) else origin.recording

    @property
    def name(self) -> str:
        origin = self._origin
        present = origin.client if isinstance(origin, Connection) else origin.recording
        return (self.run or present).name

    @property
    def client(self) -> Client | None:
        """None for a recording, for a game that has ended, and while an earlier run is in view."""
        connection = None if self.run else self.connection
        return connection.client if connection and connection.client.attached else None

    @property
    def controls(self) -> Controls:
        return self.client.controls if self.client else Controls()

    def allows(self, control: Control) -> bool:
        return control in self.controls.allowed

    @property
    def is_catching_up(self) -> bool:
        return self.run is None and self.connection is not None and self.connection.is_catching_up

    @property
    def no_moment_text(self) -> str:
        if self.is_catching_up:
            return "Receiving its recent past…"
        if self.connection is None or self.connection.client.closed:
            return "The simulation reported no agent."
        return "Waiting for the simulation’s first agent…"

    @property
    def is_running(self) -> bool:
        """Another frame is sure to come."""
        if self.playback is not None:
            return self.playback.playing
        return self.client is not None and not (self.client.controls.paused or self.client.silent)

    @property
    def follows_time(self) -> bool:
        """The moment in view moves on by itself."""
        return self.held_at is None or (self.playback is not None and self.playback.playing)

    @property
    def time(self) -> float:
        return self.history.now if self.held_at is None else self.held_at

    @property
    def track(self) -> Track | None:
        known = self.agent is not None and self.agent in self.history.agents
        return self.history.track(self.agent or "", self.time) if known else None

    @property
    def revision(self) -> object:
        """Moves whenever the followed agent's track does."""
        return (track := self.track) and (track, track.revision)

    def throttled_revision(self, per_second: float) -> tuple[int, int]:
        """Moves with all that arrives; but while a game runs, only so often in a second."""
        if self.client is not None and self.is_running:
            return 0, int(monotonic() * per_second)
        return self._arrivals, 0

    @property
    def unreliable_actions(self) -> list[UnreliableAction]:
        """The actions whose effects often fail to appear."""
        return self._counted()[2]

    @property
    def agent_count(self) -> int:
        return len(self.history.agents) - self._counted()[1]

    def show_tab(self, title: str) -> None:
        """Bring the tab with this title to the front."""
        self.raised_tabs = list(dict.fromkeys([title, *self.raised_tabs]))
        self._host.changed()

    def has_domain(self, name: str) -> bool:
        return any(line.domain == name for line in self.history.roster())

    def agents(self) -> list[RosterLine]:
        return self.agent_filter.apply(self.history.roster(self.held_at), self.time)

    def moment(self) -> Moment | None:
        """A plan from another planner is given the studio's own search, to be stepped."""
        if self.what_if is not None:
            return self.what_if.moment
        if self.agent is None or self.agent not in self.history.agents or self.is_catching_up:
            return None
        moment, self.audit = self.history.moment(self.agent, self.time), None
        if not moment.planner or (choice := moment.choice) is None:
            return moment

        def work(_: object) -> Iterator[PlanAudit | None]:
            yield audit_plan(moment)

        self.audit = self._audits.get((self.history, self.agent, choice.t), work)
        if self.audit is None:
            return moment
        searches = {choice.plan.goal or "": self.audit.search}
        return replace(moment, choice=replace(choice, searches=searches))

    def situation_of(self, moment: Moment) -> PlanningProblem:
        if self.what_if is not None and moment is not self.what_if.game_moment:
            return self.what_if.situation
        if self._situation is None or self._situation[0] is not moment.choice:
            self._situation = moment.choice, recorded_problem(moment)
        return self._situation[1]

    def poll(self) -> bool:
        """Whether to redraw. A game's next run comes into view unless the user is in the past."""
        changed = self._origin.poll()
        self._arrivals += changed
        if self.connection and self.connection.restarted:
            self._take_next_run(self.connection)
            changed = True
        if self.playback is not None and self.playback.playing:
            t, changed = self.time + self.playback.elapsed(), True
            self.held_at = t if t < self.history.now else None
            if self.held_at is None:
                self.playback.pause()
        self._choose_agent()
        if (hit := self.controls.hit) != self._hit:
            self._hit = hit
            if hit is not None and self.held_at is None:
                self.follow(hit.agent)
                self.show_tab(GameTab.BREAKPOINTS)
        return changed

    def show_run(self, run: EndedRun | None) -> None:
        """Show an earlier run at its end; None returns to the present of the present run."""
        if run is not self.run:
            self._host.jobs.cancel(replay.REPLAY_JOB)
            self.run, self.replay, self._awaited = run, None, self._awaited or self.agent
            self._arrivals += 1
        self.hold(None)
        self._choose_agent()

    def drop_runs(self, *runs: EndedRun) -> None:
        if self.run in runs:
            self.show_run(None)
        self.earlier_runs[:] = [run for run in self.earlier_runs if run not in runs]

    def follow(self, agent: str) -> None:
        self._awaited = None
        if agent != self.agent and agent in self.history.agents:
            self._end_experiment()
            self.agent = agent

    def hold(self, t: float | None) -> None:
        """None returns to the present."""
        self._end_experiment()
        self.held_at = None if t is None else min(max(t, self.history.start), self.history.now)
        if self.playback is not None:
            self.playback.pause()

    def play_or_pause(self) -> None:
        if self.client is not None:
            (self.client.resume if self.controls.paused else self.client.pause)()
        elif self.playback is not None:
            playing = self.playback.playing
            self.hold(self.history.start if self.time >= self.history.now else self.time)
            if not playing:
                self.playback.play()

    def begin_what_if(self, *, on_the_decision: bool = False) -> LiveWhatIf | None:
        """On the moment in view, or on its decision. One with changes in it just goes on."""
        if self.what_if is not None and not self.what_if.model.is_untouched:
            return self.what_if
        moment = self.what_if.game_moment if self.what_if else self.moment()
        if moment is None:
            return None
        choice = moment.choice
        deciding = choice is not None and (on_the_decision or choice.t == moment.t)
        self.hold(choice.t if choice and deciding else moment.t)
        self.what_if = LiveWhatIf(self._host, self.moment() or moment, deciding=deciding)
        return self.what_if

    def close(self) -> None:
        if self.connection and self.connection.ended:
            self.earlier_runs.append(self.connection.ended)
        self._origin.close()

    def _take_next_run(self, connection: Connection) -> None:
        if ended := connection.ended:
            self.earlier_runs.append(ended)
        self.run = self.run or ended
        stays = self.run is not None and (self.run is not ended or self.held_at is not None)
        connection.reconnect()
        if not stays:
            self.show_run(None)
        self._host.show_status("" if stays else f"Reconnected to {self.name}")

    def _choose_agent(self) -> None:
        agents = self.history.agents
        if self._awaited is not None and self._awaited in agents and self.held_at is None:
            self.follow(self._awaited)
        elif self.agent not in agents and agents:
            awaited = self._awaited
            self.follow(next(iter(agents)))
            self._awaited = awaited

    def _counted(self) -> tuple[object, int, list[UnreliableAction]]:
        past = self.history
        if self._census[0] != (version := (past, self.throttled_revision(0.5))):
            gone = sum(line.removed for line in past.roster())
            self._census = version, gone, past.unreliable_actions()
        return self._census

    def _end_experiment(self) -> None:
        self._host.jobs.cancel(what_if.LIVE_PLANNING_JOB)
        self.what_if = None


# MERGED: Something worked out from a game's past, and kept for as long as is reasonable.


T = TypeVar("T")

_UNNOTICED_SECONDS: Final = 0.002
_REST_PER_SECOND_OF_WORK: Final = 25


class ThrottledCache(Generic[T]):
    """A busy game's past grows every frame, and takes ever longer to read. So a digest that was
    slow to make is allowed to lag, as long as the game runs and another frame is sure to come.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._kept: tuple[Hashable, Hashable, T] | None = None
        self._rests_until = 0.0

    def get(
        self, live: LiveModel, revision: Hashable, make: Callable[[], T], *settings: Hashable
    ) -> T:
        """`make()`, again when `revision` has moved. A change of `settings` is never put off."""
        subject = live.history, live.is_running, settings
        began, kept = self._clock(), self._kept
        resting = live.is_running and began < self._rests_until
        if kept and kept[0] == subject and (kept[1] == revision or resting):
            return kept[2]
        made = make()
        took = self._clock() - began
        self._kept = subject, revision, made
        self._rests_until = began + took * _REST_PER_SECOND_OF_WORK * (took > _UNNOTICED_SECONDS)
        return made


class AgentOrder(StrEnum):
    APPEARANCE = "Order of appearance"
    TROUBLE = "Flagged first"
    NAME = "Name"
    GOAL = "Goal"
    ACTION = "Action"
    DOMAIN = "Domain"


@dataclass(slots=True)
class AgentFilter:
    text: str = ""
    """Each of its words must occur in an agent's name, domain, mode, goal, action or flags."""
    order: AgentOrder = AgentOrder.APPEARANCE

    def apply(self, lines: list[RosterLine], t: float) -> list[RosterLine]:
        if words := self.text.casefold().split():
            lines = [each for each in lines if _mentions(each, t, words)]
        keys: dict[AgentOrder, Callable[[RosterLine], Any]] = {
            AgentOrder.TROUBLE: lambda each: -sum(1 + flag.is_trouble for flag in each.flags(t)),
            AgentOrder.NAME: lambda each: _naturally(each.agent),
            AgentOrder.GOAL: lambda each: (each.goal is None, each.goal or ""),
            AgentOrder.ACTION: lambda each: (each.action is None, each.action or ""),
            AgentOrder.DOMAIN: lambda each: each.domain,
        }
        return sorted(lines, key=keys[self.order]) if self.order in keys else lines


def activity_text(line: RosterLine) -> str:
    if line.removed or line.stopped:
        return "gone" if line.removed else "stopped"
    return line.action or line.goal or "idle"


def _mentions(line: RosterLine, t: float, words: Iterable[str]) -> bool:
    parts = line.agent, line.domain, line.mode, line.goal, activity_text(line)
    said = " ".join(filter(None, (*parts, *line.flags(t)))).casefold()
    return all(word in said for word in words)


@lru_cache(maxsize=16384)
def _naturally(name: str) -> tuple[str, ...]:
    """`Guard 9` comes before `Guard 10`."""
    parts = re.split(r"(\d+)", name.casefold())
    return tuple(part.zfill(20) if at % 2 else part for at, part in enumerate(parts))
