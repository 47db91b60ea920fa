"""A game or a recording that is being followed: which agent, at what time, and how it is shown."""

from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from time import monotonic
from typing import Final

from goap.analysis.whatif import Situation
from goap.history.audit import Audit, audit
from goap.history.measures import Unreliable
from goap.history.moment import Choice, Moment
from goap.history.past import Past
from goap.history.roster import RosterLine
from goap.history.setting import Setting
from goap.history.track import Track
from goap.link.client import Client
from goap.link.messages import Control, Controls, Hit
from studio.models.deferred import Deferred
from studio.models.game import experiment, replay
from studio.models.game.connection import Connection, Run
from studio.models.game.experiment import Experiment
from studio.models.game.playback import Playback
from studio.models.game.replay import Replay
from studio.models.game.roster import Roster
from studio.models.host import Host

SEARCHING_EVENTS, SCORING, AUDITING = "Searching events", "Scoring goals", "Checking the plan"
CHECKING: Final = "Checking the game’s domain"
TRACING, SUMMARISING = "Tracing obstacles", "Reading the run"
ROUTINE_JOBS: Final = SEARCHING_EVENTS, SCORING, AUDITING, CHECKING, TRACING, SUMMARISING
"""They run again and again while a game does, so the user is not told of them."""
GAME_JOBS: Final = (*ROUTINE_JOBS, experiment.JOB, replay.JOB)


class Pane(StrEnum):
    TIMELINE = "Timeline"
    CHARTS = "Charts"
    EVENTS = "Events"
    MIND = "Mind"
    FLAGS = "Flags"
    REACTION = "Reaction"
    BREAKPOINTS = "Breaks"
    REPLAY = "Replay"


class Live:
    def __init__(self, host: Host, origin: Connection | Playback, runs: list[Run]) -> None:
        """`runs` outlives this object. Each run of the game that ends is added to it."""
        self._host, self._origin = host, origin
        self.earlier_runs = runs
        self.run: Run | None = None
        """The earlier run that is in view, in place of the present one."""
        self.connection = origin if isinstance(origin, Connection) else None
        self.playback = origin if isinstance(origin, Playback) else None
        self.agent: str | None = next(iter(self.past.agents), None)
        self.held_at: float | None = None
        """The time that the user went back to; None while following the present."""
        self.experiment: Experiment | None = None
        self.replay: Replay | None = None
        self.audit: Audit | None = None
        """Of the moment's plan, in a game with a planner of its own."""
        self.roster = Roster()
        self.event_query, self.everyones_events = "", False
        self.lanes: frozenset[str] = frozenset()
        """The facts that the user picked for the timeline."""
        self._panes = list(Pane)
        self._audits: Deferred[Audit | None] = Deferred(host, AUDITING)
        self._hit: Hit | None = None
        self._awaited: str | None = None
        """The agent that was followed before a restart, until it appears again."""
        self._arrivals = 0
        self._situation: tuple[Choice | None, Situation] | None = None
        self._census: tuple[object, int, list[Unreliable]] = None, 0, []

    @property
    def past(self) -> Past:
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
    def why_no_moment(self) -> str:
        if self.is_catching_up:
            return "Receiving its recent past…"
        if self.connection is None or self.connection.client.closed:
            return "The simulation reported no agent."
        return "Waiting for the simulation’s first agent…"

    @property
    def is_moving(self) -> bool:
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
        return self.past.now if self.held_at is None else self.held_at

    @property
    def track(self) -> Track | None:
        known = self.agent is not None and self.agent in self.past.agents
        return self.past.track(self.agent or "", self.time) if known else None

    @property
    def revision(self) -> object:
        """Moves whenever the followed agent's track does."""
        return (track := self.track) and (track, track.revision)

    def pulse(self, per_second: float) -> tuple[int, int]:
        """Moves with all that arrives; but while a game runs, only so often in a second."""
        if self.client is not None and self.is_moving:
            return 0, int(monotonic() * per_second)
        return self._arrivals, 0

    @property
    def unreliable(self) -> list[Unreliable]:
        """The actions whose effects often fail to appear."""
        return self._counted()[2]

    @property
    def population(self) -> int:
        return len(self.past.agents) - self._counted()[1]

    @property
    def panes(self) -> list[Pane]:
        """Those that have something to show, the latest to be brought up first."""
        wanted = {Pane.REPLAY: self.replay, Pane.BREAKPOINTS: self.controls.breakpoints}
        return [pane for pane in self._panes if wanted.get(pane, True)]

    def bring_up(self, pane: Pane) -> None:
        self._panes.sort(key=lambda each: each is not pane)
        self._host.changed()

    def has_domain(self, name: str) -> bool:
        return any(line.domain == name for line in self.past.roster())

    def agents(self) -> list[RosterLine]:
        return self.roster.listed(self.past.roster(self.held_at), self.time)

    def moment(self) -> Moment | None:
        """A plan from another planner is given the studio's own search, to be stepped."""
        if self.experiment is not None:
            return self.experiment.moment
        if self.agent is None or self.agent not in self.past.agents or self.is_catching_up:
            return None
        moment, self.audit = self.past.moment(self.agent, self.time), None
        if not moment.planner or (choice := moment.choice) is None:
            return moment

        def work(_: object) -> Iterator[Audit | None]:
            yield audit(moment)

        self.audit = self._audits.get((self.past, self.agent, choice.t), work)
        if self.audit is None:
            return moment
        searches = {choice.plan.goal or "": self.audit.search}
        return replace(moment, choice=replace(choice, searches=searches))

    def situation_of(self, moment: Moment) -> Situation:
        if self.experiment is not None and moment is not self.experiment.origin:
            return self.experiment.situation
        if self._situation is None or self._situation[0] is not moment.choice:
            self._situation = moment.choice, Situation.of(moment.domain, Setting.of(moment))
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
            self.held_at = t if t < self.past.now else None
            if self.held_at is None:
                self.playback.pause()
        self._choose_agent()
        if (hit := self.controls.hit) != self._hit:
            self._hit = hit
            if hit is not None and self.held_at is None:
                self.follow(hit.agent)
                self.bring_up(Pane.BREAKPOINTS)
        return changed

    def show_run(self, run: Run | None) -> None:
        """Show an earlier run at its end; None returns to the present of the present run."""
        if run is not self.run:
            self._host.jobs.cancel(replay.JOB)
            self.run, self.replay, self._awaited = run, None, self._awaited or self.agent
            self._arrivals += 1
        self.hold(None)
        self._choose_agent()

    def drop_runs(self, *runs: Run) -> None:
        if self.run in runs:
            self.show_run(None)
        self.earlier_runs[:] = [run for run in self.earlier_runs if run not in runs]

    def follow(self, agent: str) -> None:
        self._awaited = None
        if agent != self.agent and agent in self.past.agents:
            self._end_experiment()
            self.agent = agent

    def hold(self, t: float | None) -> None:
        """None returns to the present."""
        self._end_experiment()
        self.held_at = None if t is None else min(max(t, self.past.start), self.past.now)
        if self.playback is not None:
            self.playback.pause()

    def play_or_pause(self) -> None:
        if self.client is not None:
            (self.client.resume if self.controls.paused else self.client.pause)()
        elif self.playback is not None:
            playing = self.playback.playing
            self.hold(self.past.start if self.time >= self.past.now else self.time)
            if not playing:
                self.playback.play()

    def begin_experiment(self, *, on_the_decision: bool = False) -> Experiment | None:
        """On the moment in view, or on its decision. One with changes in it just goes on."""
        if self.experiment is not None and not self.experiment.trial.is_untouched:
            return self.experiment
        moment = self.experiment.origin if self.experiment else self.moment()
        if moment is None:
            return None
        choice = moment.choice
        deciding = choice is not None and (on_the_decision or choice.t == moment.t)
        self.hold(choice.t if choice and deciding else moment.t)
        self.experiment = Experiment(self._host, self.moment() or moment, deciding=deciding)
        return self.experiment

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
        self._host.say("" if stays else f"Reconnected to {self.name}")

    def _choose_agent(self) -> None:
        agents = self.past.agents
        if self._awaited is not None and self._awaited in agents and self.held_at is None:
            self.follow(self._awaited)
        elif self.agent not in agents and agents:
            awaited = self._awaited
            self.follow(next(iter(agents)))
            self._awaited = awaited

    def _counted(self) -> tuple[object, int, list[Unreliable]]:
        past = self.past
        if self._census[0] != (version := (past, self.pulse(0.5))):
            gone = sum(line.removed for line in past.roster())
            self._census = version, gone, past.unreliable_actions()
        return self._census

    def _end_experiment(self) -> None:
        self._host.jobs.cancel(experiment.JOB)
        self.experiment = None
