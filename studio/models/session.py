"""What is open, the current moment and the selection: the one thing that every view draws."""

import time
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Final

from goap.analysis.graph import Node, Role, declarations
from goap.analysis.whatif import Situation, WhatIf
from goap.history.moment import Moment
from goap.history.recording import Recording
from goap.model.domain import Domain
from goap.model.errors import Place
from goap.simulation.launch import SimulationProcess
from studio.models.debugger.stepper import Stepper
from studio.models.document import Document
from studio.models.game.checkup import UNCHECKED, Checkup
from studio.models.game.connection import Connection, Run
from studio.models.game.live import GAME_JOBS, ROUTINE_JOBS, Live
from studio.models.game.playback import Playback
from studio.models.host import Host
from studio.models.inquiry import Inquiry, Subject, testimony
from studio.models.preferences import Preferences
from studio.models.recovery import Recovery
from studio.models.source import Reading, Source
from studio.models.store import Store
from studio.models.survey import Survey
from studio.models.trial import Trial
from studio.models.viewpoint import Viewpoint


class Page(StrEnum):
    GRAPH = "Graph"
    SEARCH = "Search"
    WHY = "Why"
    MAP = "Decision map"
    SOURCE = "Source"
    WORLD = "World"


STARTING: Final = "Starting the simulation"
_STILL_PAGES: Final = Page.SEARCH, Page.WHY, Page.MAP
"""They study one decision, so a game's moment is held while they show."""
_TELL_EVERY_SECONDS: Final = 0.09
"""Of a game's progress. Nobody reads a panel faster, and redrawing them all takes half a frame."""
_IDLE_SECONDS: Final = 0.3
_REMARK_SECONDS: Final = 4.0
"""Beside a game, whose own status a remark hides."""


class Session(Host):
    """The moment comes from a game or a recording if one is open, and else from the document.

    No method waits: slow work becomes a job, whose result arrives through `pump`.
    """

    def __init__(self, settings: Path | None = None) -> None:
        """`settings` is the folder to remember things in; with none, nothing is read or kept."""
        super().__init__()
        store = Store(settings, self.jobs.dispatch)
        self.preferences = Preferences(store)
        self.recovery = Recovery(self, settings)
        self.viewpoint = Viewpoint(store, self.changed)
        self.stepper = Stepper(self)
        self.inquiry = Inquiry(self)
        self.survey = Survey(self)
        self.document: Document | None = None
        self.live: Live | None = None
        self.moment: Moment | None = None
        self.selection: Node | None = None
        self.page = Page.GRAPH
        self.is_page_alone = False
        """The panels around it are put away."""
        self.process: SimulationProcess | None = None
        """The simulation that was started here, and ends when it is left."""
        self._ended_runs: list[Run] = []
        """Kept from one game to the next, until the user drops them, detaches or closes."""
        self._told_at = 0.0
        self._is_file_in_doubt = False
        self._behind = False
        """A game has moved on since the watchers were last told."""
        self._animators: list[Callable[[], None]] = []
        self.watch(self._keep_up)

    @property
    def domain(self) -> Domain | None:
        """As it was written. The moment's has the costs that are being tried."""
        if self.moment is None:
            return None
        return self.trial.domain if self.trial else self.moment.domain

    @property
    def pages(self) -> tuple[Page, ...]:
        if self.live is None and self.document is None:
            return ()
        return tuple(page for page in Page if self.live or page is not Page.WORLD)

    @property
    def trial(self) -> Trial | None:
        """The what if that the moment is under. A game has none until one is begun."""
        holder = self.live.experiment if self.live else self.document
        return holder.trial if holder else None

    @property
    def situation(self) -> Situation | None:
        """What the moment's decision was made in; None while it lags behind the set-up."""
        if self.moment is None:
            return None
        if self.live is not None:
            return self.live.situation_of(self.moment)
        document = self.document
        return document.trial.situation() if document and document.is_planned else None

    @property
    def subject(self) -> Subject | None:
        """The decision in view, with all that explaining it takes."""
        choice, situation = self.moment.choice if self.moment else None, self.situation
        if choice is None or situation is None:
            return None
        return Subject(situation, choice, testimony(self.live, self.games_moment))

    @property
    def games_moment(self) -> Moment | None:
        """As it was in the game, whatever is being tried on it."""
        if self.live is None:
            return None
        return self.live.experiment.origin if self.live.experiment else self.moment

    @property
    def selected_fact(self) -> str | None:
        return self.selection.name if self.selection and self.selection.role is Role.FACT else None

    @property
    def checkup(self) -> Checkup:
        """Of the followed agent's domain; empty with no game, and until the checker is done."""
        moment = self.games_moment
        return self.inquiry.checkup(self.live, moment.domain) if self.live and moment else UNCHECKED

    @property
    def chores(self) -> list[str]:
        """The running jobs that the user is waiting for."""
        return [job for job in self.jobs.running if job not in ROUTINE_JOBS]

    @property
    def mode(self) -> str | None:
        return (self.moment.mode or self.moment.domain.initial_mode) if self.moment else None

    def animate(self, watcher: Callable[[], None]) -> None:
        """For what moves with a game's time: it is also called in the frames between changes."""
        self._animators.append(watcher)

    def pump(self) -> None:
        """Take in what jobs, the disk and the simulation have sent. Call it once a frame."""
        with self.jobs.holding():
            self.recovery.poll(self.document)
            changed = self.jobs.pump()
            if self.page is Page.SEARCH and self.stepper.poll():
                changed = True
            if self.document is not None and self.document.poll():
                changed = True
            moved = self.live is not None and self.guarded(self.live.poll)
            if self.live and self.live.connection and self.live.connection.was_turned_away:
                self._leave_game()
                changed = True
            self._behind, now = self._behind or bool(moved), time.monotonic()
            if self.live is not None and self.remark and now > self.said_at + _REMARK_SECONDS:
                self.remark, changed = "", True
            if self.live is not None and self.live.is_moving:  # Digests count on another frame.
                self._behind |= now >= self._told_at + _IDLE_SECONDS
            if changed or (self._behind and now >= self._told_at + _TELL_EVERY_SECONDS):
                self.changed()
            elif moved:
                for watcher in self._animators:
                    self.guarded(watcher)

    # What is open

    def show(self, reading: Reading, what_if: WhatIf) -> None:
        self._clear()
        self.viewpoint.begin("\n".join(reading.source.words))
        self.page = Page.GRAPH if reading.domain else Page.SOURCE
        self.keep_at_hand(reading, what_if)

    def keep_at_hand(self, reading: Reading, what_if: WhatIf) -> None:
        """In place of the document, with all else as it is."""
        if not reading.source.is_sample:
            self.preferences.remember(reading.source)
        self.document, self._is_file_in_doubt = Document(self, reading, what_if), False
        self.changed()

    def settle(self, then: Callable[[], object]) -> None:
        """Go on once no edit is unsaved. The user is asked, and may call it off."""
        self.document.editor.settle(then) if self.document else then()

    def play(self, recording: Recording) -> None:
        self.preferences.remember(Source.of(str(recording.path)))
        self.make_way()
        self.enter(Playback(recording))
        self.changed()

    def enter(self, origin: Connection | Playback) -> None:
        """From here on the moment is a game's. A document that is open stays at hand."""
        self.live = Live(self, origin, self._ended_runs)
        if self.document is None:
            self.viewpoint.begin(self.live.name)
        elif self.page is not Page.WHY:
            self.page = Page.GRAPH

    def make_way(self) -> None:
        """For another game. The document stays, unless that turns out to have other domains."""
        self._leave_game()
        self._is_file_in_doubt, self.selection, self.page = True, None, Page.GRAPH
        self.stepper.drop()

    def detach(self, *, keep_runs: bool = False) -> None:
        """Leave the game, and end it if it was started here. The document stays."""
        self._leave_game()
        if not keep_runs:
            self._ended_runs.clear()
        self.page = self.page if self.page in self.pages else Page.GRAPH
        self.say("")

    def close(self, then: Callable[[], object] | None = None) -> None:
        """With `then`, it only makes room for something else, and the runs that ended stay."""

        def close() -> None:
            self._clear()
            if then is None:
                self._ended_runs.clear()
            else:
                then()
            self.changed()

        self.settle(close)

    def end(self) -> None:
        """Close for good: no watcher is called again, and no thread or process is left."""
        self._watchers.clear()
        self._animators.clear()
        self.recovery.close(self.document)
        self._clear()
        self.jobs.close()

    # What is looked at

    def select(self, node: object) -> None:
        self.selection = node if isinstance(node, Node) else None
        self.changed()

    def place_of(self, node: Node | None) -> Place | None:
        """Where `node` is declared, if that file is open."""
        if node is None or self.document is None:
            return None
        item = declarations(self.document.domain, node.role).get(node.name)
        place = item.place if item else None
        return place if place and place.file in self.document.editor.buffers else None

    def reveal(self, node: Node) -> None:
        """Select `node` on the graph, wherever it was hidden."""
        self.selection, self.page = node, Page.GRAPH
        self.viewpoint.adjust(focus=None, steps=None)

    def show_source(self, place: Place | None) -> None:
        if self.document is not None and place is not None:
            self.document.editor.show(place)
            self.turn_to(Page.SOURCE)

    def turn_to(self, page: Page) -> None:
        """The search page steps the moment's search, so turning to it holds a live moment."""
        leaves_the_map = self.page is Page.MAP and page is not Page.MAP
        if leaves_the_map and self.live and self.trial and self.trial.is_untouched:
            self.live.hold(self.live.time)  # Ends the what if that only the map needed.
        self.page = page
        self.changed()

    def step_search(self, goal: str) -> None:
        """Of the goals that the moment's choice searched."""
        self.stepper.goal = goal
        self.turn_to(Page.SEARCH)

    def follow(self, agent: str) -> None:
        if self.live is not None:
            self.live.follow(agent)
            self.changed()

    def seek(self, t: float | None) -> None:
        """Go to a time in the simulation, which goes on meanwhile; None returns to the present."""
        if self.live is not None:
            self.live.hold(t)
            if t is None and self.page in _STILL_PAGES:
                self.page = Page.GRAPH
            self.changed()

    def show_run(self, run: Run | None) -> None:
        """Go to the end of one of the game's earlier runs; None returns to the present."""
        if self.live is not None:
            self.live.show_run(run)
            self.remark = ""
            self.seek(None)

    def visit(self, agent: str, t: float) -> None:
        if self.live is not None:
            self.live.follow(agent)
            self.seek(t)

    def try_out(self, change: Callable[[Trial], object], *, on_the_decision: bool = False) -> None:
        """Change the what if. On a game that holds the moment, or first goes to its decision."""
        if self.live is not None:
            self.live.begin_experiment(on_the_decision=on_the_decision)
        if self.trial is not None:
            change(self.trial)
        self.changed()

    def _keep_up(self) -> None:
        """The first of the watchers: it brings what follows from the session up to date."""
        self._behind, self._told_at = False, time.monotonic()
        if self._is_file_in_doubt and self.live is not None and self.live.past.agents:
            self._judge_the_file(self.live)
        live, document = self.live, self.document
        self.moment = live.moment() if live else document.moment if document else None
        if self.page in _STILL_PAGES and self.moment is not None:
            if live is not None and live.follows_time and self.moment.choice:
                live.hold(live.time)
            if self.page is Page.SEARCH:
                self.stepper.take_up(self.moment.domain, self.moment.choice)
        if self.moment is not None:
            self.viewpoint.keep_up(self.moment)
        if self.page is Page.MAP:
            if live is not None and live.experiment is None:
                live.begin_experiment()
            if self.trial is not None:
                self.survey.keep_up(self.trial)

    def _judge_the_file(self, live: Live) -> None:
        self._is_file_in_doubt, document = False, self.document
        if (
            document is not None
            and not document.editor.unsaved
            and not live.has_domain(document.domain.name)
        ):
            self.document = None
            self.viewpoint.begin(live.name)

    def _leave_game(self) -> None:
        self.jobs.cancel(STARTING, *GAME_JOBS)
        if self.live is not None:
            self.live.close()
        if self.process is not None:
            self.jobs.dispatch(self.process.close)
        self.live = self.process = None

    def _clear(self) -> None:
        self.jobs.cancel(*self.jobs.running)
        self._leave_game()
        self.document = self.moment = self.selection = None
        self.page, self.problem, self.remark = Page.GRAPH, "", ""
        self.stepper.drop()
        self.inquiry.drop()
        self.survey.drop()
