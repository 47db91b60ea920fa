"""The game or recording that is being followed: which agent, at what time, and how it shows."""

import re
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache, partial
from typing import Any, Final, Generic, NamedTuple, Self, TypeVar

from goap.agent.events import ActionStarted
from goap.explain.audit import CrowdAudit, PlanAudit, audit_plan
from goap.history.counts import UnreliableAction
from goap.history.moment import Choice, Moment
from goap.history.recorded_problem import recorded_problem
from goap.history.recording import Recording
from goap.history.roster import PlanningFailure, RosterLine
from goap.history.source import HistorySource
from goap.history.timeline import Track
from goap.link.client import Client
from goap.link.messages import BreakpointHit, Control, Controls
from goap.model.domain import Domain
from goap.report.findings import ReportFinding
from goap.report.report import Run, RunReport
from goap.report.tables import FigureCell
from goap.search.problem import PlanningProblem
from studio.models.game.connection import Connection, EndedRun
from studio.models.game.replay import REPLAY_JOB, ReplayModel
from studio.models.jobs import (
    AUDIT_JOB,
    CROWD_AUDIT_JOB,
    REPORT_JOB,
    ROUTINE_JOBS,
    BackgroundResult,
    CancelToken,
    single_result,
)
from studio.models.notifier import Notifier
from studio.models.what_if import LIVE_PLANNING_JOB, LiveWhatIf

T = TypeVar("T")

COMPARE_JOB: Final = "Opening the other run"
GAME_JOBS: Final = (*ROUTINE_JOBS, LIVE_PLANNING_JOB, COMPARE_JOB, REPLAY_JOB)
"""The jobs to cancel on leaving a game."""

_POLL_SECONDS: Final = 1.0
_QUICK_SECONDS: Final = 0.002
_WAIT_FACTOR: Final = 25
"""After a slow computation, `ThrottledCache` waits this many times as long before the next."""


class Playback:
    """An open recording, and the clock that plays it."""

    def __init__(self, recording: Recording, delete: Callable[[], object] | None = None) -> None:
        self.recording = recording
        self._delete = delete
        self.speed = 1.0
        self._since: float | None = None
        self._next_poll = 0.0

    @property
    def playing(self) -> bool:
        return self._since is not None

    def play(self) -> None:
        self._since = time.monotonic()

    def pause(self) -> None:
        self._since = None

    def elapsed(self) -> float:
        """Return how many seconds of the recording have been played since the last call."""
        if self._since is None:
            return 0.0
        before, self._since = self._since, time.monotonic()
        return (self._since - before) * self.speed

    def poll(self) -> bool:
        """Read what the game has added to the file since, and return True if there was any."""
        if time.monotonic() < self._next_poll:
            return False
        self._next_poll = time.monotonic() + _POLL_SECONDS
        return self.recording.refresh()

    def close(self) -> None:
        self.recording.close()
        if self._delete is not None:
            self._delete()


class GameTab(StrEnum):
    """The titles of those tabs of a game that commands and models bring to the front."""

    TIMELINE = "Timeline"
    EVENTS = "Events"
    DETAILS = "Details"
    BREAKPOINTS = "Breakpoints"
    REPLAY = "Replay"


class MapLayer(StrEnum):
    """Something that the map can show besides the markers. The value is its label."""

    TRAILS = "Trails"
    HEAT = "Time spent"
    FAILURES = "Failed steps"
    FLAGS = "Flagged agents"


class AgentOrder(StrEnum):
    """A sort order for the list of agents. The value is its label."""

    APPEARANCE = "Order of appearance"
    TROUBLE = "Flagged first"
    NAME = "Name"
    GOAL = "Goal"
    ACTION = "Action"
    DOMAIN = "Domain"


@dataclass(slots=True)
class AgentFilter:
    """Which agents the list shows, and in what order."""

    text: str = ""
    """Each word must occur in an agent's name, domain, mode, goal, action or flags.

    Commas separate alternatives.
    """
    order: AgentOrder = AgentOrder.APPEARANCE

    def apply(self, lines: list[RosterLine], t: float) -> list[RosterLine]:
        """Return the lines that match the text, sorted. Flags are those at time `t`."""
        if choices := [*filter(None, map(str.split, self.text.casefold().split(",")))]:
            lines = [each for each in lines if _matches(each, t, choices)]
        keys: dict[AgentOrder, Callable[[RosterLine], Any]] = {
            AgentOrder.TROUBLE: lambda each: -sum(1 + flag.is_trouble for flag in each.flags(t)),
            AgentOrder.NAME: lambda each: _natural_key(each.agent),
            AgentOrder.GOAL: lambda each: (each.goal is None, each.goal or ""),
            AgentOrder.ACTION: lambda each: (each.action is None, each.action or ""),
            AgentOrder.DOMAIN: lambda each: each.domain,
        }
        return sorted(lines, key=keys[self.order]) if self.order in keys else lines


class ReportFigure(NamedTuple):
    """A finding or a cell of the report, which the user can choose."""

    title: str
    cells: tuple[FigureCell, ...]
    """One for each run that has the figure."""
    kind: str
    names: tuple[str, ...]
    """The goals or actions that it is about."""

    @classmethod
    def of(cls, finding: ReportFinding) -> Self:
        return cls(finding.text, (finding.cell,), finding.kind, finding.names)


class LiveModel:
    """A game or a recording, with the agent and the time that the user is looking at."""

    def __init__(
        self, notifier: Notifier, source: Connection | Playback, runs: list[EndedRun]
    ) -> None:
        """Each run of the game that ends is appended to `runs`, which outlives this object."""
        self._notifier, self._source = notifier, source
        self.earlier_runs = runs
        self.run: EndedRun | None = None
        """The earlier run that is in view, or None for the current one."""
        self.connection = source if isinstance(source, Connection) else None
        self.playback = source if isinstance(source, Playback) else None
        self.agent: str | None = next(iter(self.history.agents), None)
        self.held_at: float | None = None
        """The time that the user went back to, or None while following the present."""
        self.what_if: LiveWhatIf | None = None
        self.replay: ReplayModel | None = None
        self.audit: PlanAudit | None = None
        """The studio's check of the moment's plan, if the game has a planner of its own."""
        self.agent_filter = AgentFilter()
        self.event_query, self.shows_all_events = "", False
        self.lanes: frozenset[str] = frozenset()
        """The facts that the user picked for the timeline."""
        self.shows_all_agents = False
        """The timeline has a lane for each agent, in place of the followed agent's lanes."""
        self.map_layers = frozenset(MapLayer) - {MapLayer.HEAT}
        self.compared: EndedRun | Recording | None = None
        """The run that the report compares with."""
        self.figure: ReportFigure | None = None
        self.raised_tabs: list[str] = []
        """The titles of the tabs that were brought to the front, the latest first."""
        self._audits = BackgroundResult[PlanAudit | None](notifier.jobs, AUDIT_JOB)
        self._crowd_audit: CrowdAudit | None = None
        """None until an agent with a planner of its own has been followed."""
        self._failures = BackgroundResult[dict[str, PlanningFailure]](
            notifier.jobs, CROWD_AUDIT_JOB
        )
        self._hit: BreakpointHit | None = None
        self._previous_agent: str | None = None
        """The agent that was followed before a restart, until it appears again."""
        self._decided_in: tuple[Choice, Domain] | None = None
        self._agents_by_domain: tuple[object, dict[str, str]] = None, {}
        self._update_count = 0
        self._problem: tuple[Choice | None, PlanningProblem] | None = None
        self._removed: tuple[object, int] = None, 0
        self._report = BackgroundResult[RunReport](notifier.jobs, REPORT_JOB)

    @property
    def history(self) -> HistorySource:
        if self.run is not None:
            return self.run.history
        source = self._source
        return source.client.history if isinstance(source, Connection) else source.recording

    @property
    def name(self) -> str:
        source = self._source
        present = source.client if isinstance(source, Connection) else source.recording
        return (self.run or present).name

    @property
    def client(self) -> Client | None:
        """The connected client. None for a recording, an ended game, or an earlier run."""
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
        """The message for a view to show while there is no moment."""
        if self.is_catching_up:
            return "Receiving its recent history…"
        if self.connection is None or self.connection.client.closed:
            return "The simulation reported no agent."
        if self.connection.client.silent:
            return (
                f"{self.name} does not answer, because it has stopped ticking.\n"
                "A debugger may have halted it, or it stops while its window is in the background."
                "\nIn Unity, turn on Run In Background in the Player settings."
            )
        return "Waiting for the simulation’s first agent…"

    @property
    def is_running(self) -> bool:
        """Whether time is advancing, so that the views are sure to be refreshed again soon."""
        if self.playback is not None:
            return self.playback.playing
        return self.client is not None and not (self.client.controls.paused or self.client.silent)

    @property
    def follows_time(self) -> bool:
        """Whether the time in view advances by itself, rather than being held."""
        return self.held_at is None or (self.playback is not None and self.playback.playing)

    @property
    def time(self) -> float:
        return self.history.now if self.held_at is None else self.held_at

    @property
    def track(self) -> Track | None:
        """The followed agent's events and moments, or None if there is no such agent yet."""
        known = self.agent is not None and self.agent in self.history.agents
        return self.history.track(self.agent or "", self.time) if known else None

    @property
    def revision(self) -> object:
        """A value that changes whenever the followed agent's history does."""
        return (track := self.track) and (track, track.revision)

    def throttled_revision(self, per_second: float) -> tuple[int, int]:
        """Return a cache key for the history. In a running game it changes `per_second` times."""
        if self.client is not None and self.is_running:
            return 0, int(time.monotonic() * per_second)
        return self._update_count, 0

    @property
    def report(self) -> RunReport | None:
        """The report on the whole run, or None until it is ready. In a game it lags a little."""
        history, name, other = self.history, self.name, self.compared

        def work(cancelled: CancelToken) -> Iterator[RunReport]:
            runs = [_read_run(name, history, cancelled)]
            if other is not None:
                source = other if isinstance(other, Recording) else other.history
                runs.append(_read_run(f"{other.name}, an earlier run", source, cancelled))
            yield RunReport(*runs)

        return self._report.get((history, other), work, self.throttled_revision(0.5))

    @property
    def report_error(self) -> str:
        return self._report.error

    @property
    def unreliable_actions(self) -> list[UnreliableAction]:
        """The actions whose effects often fail to appear."""
        return report.runs[0].counts.total.unreliable_actions if (report := self.report) else []

    @property
    def agent_count(self) -> int:
        history = self.history
        if self._removed[0] != (version := (history, self.throttled_revision(0.5))):
            self._removed = version, sum(line.removed for line in history.roster())
        return len(history.agents) - self._removed[1]

    def compare_with(self, other: EndedRun | Recording | None) -> None:
        """Set the run that the report compares with. This object will close a recording."""
        self._report.clear()
        if isinstance(self.compared, Recording):
            self.compared.close()
        self.compared, self.figure = other, None

    def end_of_work(self) -> float | None:
        """Return when the followed agent began its last step, if it has had no plan since."""
        if self.agent is None or self.history.moment(self.agent).plan:
            return None
        steps = self.history.events(agent=self.agent, kind=ActionStarted, newest_first=True)
        return next((step.t for step in steps), None)

    @property
    def agents_by_domain(self) -> dict[str, str]:
        """An agent for each domain's name; if possible, one that is still there. It may lag."""
        history = self.history
        version = history, len(history.agents), self.throttled_revision(1)
        if version != self._agents_by_domain[0]:
            lines = sorted(history.roster(), key=lambda line: line.removed)
            self._agents_by_domain = version, {line.domain: line.agent for line in lines[::-1]}
        return self._agents_by_domain[1]

    def latest_domain(self, name: str) -> Domain | None:
        """Return the game's latest version of the domain with this name."""
        if (agent := self.agents_by_domain.get(name)) is None:
            return None
        if (domain := self.history.track(agent).latest.domain).name != name:  # It was renamed.
            self._agents_by_domain = None, {}
        return domain

    def show_tab(self, title: str) -> None:
        """Bring the tab with this title to the front."""
        self.raised_tabs = list(dict.fromkeys([title, *self.raised_tabs]))
        self._notifier.changed()

    def agents(self) -> list[RosterLine]:
        """Return the list of agents at the time in view, filtered and sorted."""
        return self.agent_filter.apply(self.roster(), self.time)

    def listed_names(self) -> list[str]:
        """Return the names of the agents that match the list's filter, if there is one."""
        if self.agent_filter.text.strip():
            return [line.agent for line in self.agents()]
        return [*self.history.agents]

    def roster(self) -> list[RosterLine]:
        """Return every agent's summary at the time in view, with what `plan_failures` found."""
        lines, found = self.history.roster(self.held_at), self.plan_failures()
        return [
            line._replace(planning_failure=found[line.agent]) if line.agent in found else line
            for line in lines
        ]

    def plan_failures(self) -> dict[str, PlanningFailure]:
        """Return what is wrong with the plans of a game's own planner, as far as is known yet."""
        if self._crowd_audit is None:
            return {}
        history, t = self.history, self.time
        work = partial(self._crowd_audit.run, history, [*history.agents], t)
        version = self.throttled_revision(2) if self.held_at is None else t
        return self._failures.get(history, work, version) or {}

    def moment(self) -> Moment | None:
        """Return the followed agent's moment at the time in view, or that of the what-if.

        A plan from another planner is given the studio's own search, so that it can be stepped.
        """
        if self.what_if is not None:
            return self.what_if.moment
        if self.agent is None or self.agent not in self.history.agents or self.is_catching_up:
            return None
        moment, self.audit = self.history.moment(self.agent, self.time), None
        if not moment.planner:
            return moment
        self._crowd_audit = self._crowd_audit or CrowdAudit()
        if (choice := moment.choice) is None:
            return moment
        key = self.history, self.agent, choice
        self.audit = self._audits.get(key, single_result(audit_plan, moment))
        if self.audit is None:
            return moment
        search = self.audit.search
        searches = {choice.plan.goal or "": search}
        return replace(
            moment, choice=replace(choice, searches=searches, candidates=search.candidates)
        )

    def problem_of(self, moment: Moment) -> PlanningProblem:
        """Return the planning problem that the decision of `moment` was made for."""
        if self.what_if is not None and moment is not self.what_if.game_moment:
            return self.what_if.problem
        if self._problem is None or self._problem[0] is not moment.choice:
            self._problem = moment.choice, recorded_problem(moment)
        return self._problem[1]

    def has_outlasted_reload(self, moment: Moment) -> bool:
        """Return True if the decision of `moment` was made in an earlier version of its domain."""
        if (choice := moment.choice) is None or moment.agent is None:
            return False
        if self._decided_in is None or self._decided_in[0] is not choice:
            self._decided_in = choice, self.history.moment(moment.agent, choice.t).domain
        return self._decided_in[1] is not moment.domain

    def poll(self) -> bool:
        """Take in new history, and advance playback. Return True if anything changed.

        After a restart, the game's new run comes into view, unless the user is looking at the past.
        """
        changed = self._source.poll()
        self._update_count += changed
        if self.connection and self.connection.restarted:
            self._switch_to_next_run(self.connection)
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
        """Show an earlier run at its end. None returns to the present of the current run."""
        if run is not self.run:
            self._notifier.jobs.cancel(REPLAY_JOB)
            self.run, self.replay, self.figure = run, None, None
            self._previous_agent = self._previous_agent or self.agent
            self._update_count += 1
        self.hold(None)
        self._choose_agent()

    def drop_runs(self, *runs: EndedRun) -> None:
        if self.compared in runs:
            self.compare_with(None)
        if self.run in runs:
            self.show_run(None)
        self.earlier_runs[:] = [run for run in self.earlier_runs if run not in runs]

    def follow(self, agent: str) -> None:
        self._previous_agent = None
        if agent != self.agent and agent in self.history.agents:
            self._end_what_if()
            self.agent = agent

    def hold(self, t: float | None) -> None:
        """Stay at time `t`, and end any what-if. None returns to the present."""
        self._end_what_if()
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
        """Hold the time and return a new what-if, or the current one if it has changes.

        It starts at the time in view, or at the latest decision. None if there is no moment.
        """
        if self.what_if is not None and not self.what_if.model.is_untouched:
            return self.what_if
        moment = self.what_if.game_moment if self.what_if else self.moment()
        if moment is None:
            return None
        choice = moment.choice
        at_decision = choice is not None and (on_the_decision or choice.t == moment.t)
        self.hold(choice.t if choice and at_decision else moment.t)
        self.what_if = LiveWhatIf(self._notifier, self.moment() or moment, at_decision=at_decision)
        return self.what_if

    def close(self) -> None:
        if self.connection and self.connection.ended:
            self.earlier_runs.append(self.connection.ended)
        self.compare_with(None)
        self._source.close()

    def _switch_to_next_run(self, connection: Connection) -> None:
        if ended := connection.ended:
            self.earlier_runs.append(ended)
        self.run = self.run or ended
        stays = self.run is not None and (self.run is not ended or self.held_at is not None)
        connection.reconnect()
        self.figure = None
        if not stays:
            self.show_run(None)
        self._notifier.show_status("" if stays else f"Reconnected to {self.name}")

    def _choose_agent(self) -> None:
        """Follow the agent from before a restart once it appears, and until then the first one."""
        agents = self.history.agents
        if (
            self._previous_agent is not None
            and self._previous_agent in agents
            and self.held_at is None
        ):
            self.follow(self._previous_agent)
        elif self.agent not in agents and agents:
            previous = self._previous_agent
            self.follow(next(iter(agents)))
            self._previous_agent = previous

    def _end_what_if(self) -> None:
        self._notifier.jobs.cancel(LIVE_PLANNING_JOB)
        self.what_if = None


class ThrottledCache(Generic[T]):
    """A cache of one value that is computed from a game's history, and may lag if that is slow.

    A busy game's history grows every frame, and takes ever longer to read. The value lags only
    while the game runs, when the view is sure to ask again.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._entry: tuple[Hashable, Hashable, T] | None = None
        self._valid_until = 0.0

    def get(
        self, live: LiveModel, revision: Hashable, make: Callable[[], T], *settings: Hashable
    ) -> T:
        """Return `make()`, cached. A new `revision` renews it soon, new `settings` at once."""
        key = live.history, live.is_running, settings
        began, entry = self._clock(), self._entry
        may_lag = live.is_running and began < self._valid_until
        if entry and entry[0] == key and (entry[1] == revision or may_lag):
            return entry[2]
        value = make()
        took = self._clock() - began
        self._entry = key, revision, value
        self._valid_until = began + took * _WAIT_FACTOR * (took > _QUICK_SECONDS)
        return value


def activity_text(line: RosterLine) -> str:
    """Return what an agent is doing: its action or goal, or else gone, stopped or idle."""
    if line.removed or line.stopped:
        return "gone" if line.removed else "stopped"
    return line.action or line.goal or "idle"


def _read_run(name: str, history: HistorySource, cancelled: CancelToken) -> Run:
    """Count a history for the report. A recording goes by its file's name."""
    counts = history.counts(lambda done: cancelled.report(f"{done:.0%}"))
    if isinstance(history, Recording):
        return Run(history.path.name, counts, str(history.path))
    return Run(name, counts)


def _matches(line: RosterLine, t: float, choices: Iterable[list[str]]) -> bool:
    parts = line.agent, line.domain, line.mode, line.goal, activity_text(line)
    text = " ".join(filter(None, (*parts, *line.flags(t)))).casefold()
    return any(all(word in text for word in words) for words in choices)


@lru_cache(maxsize=16384)
def _natural_key(name: str) -> tuple[str, ...]:
    """Return a sort key that puts `Guard 9` before `Guard 10`."""
    parts = re.split(r"(\d+)", name.casefold())
    return tuple(part.zfill(20) if at % 2 else part for at, part in enumerate(parts))
