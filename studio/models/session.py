"""What is open, the current moment and the selection: the one thing that every view draws."""

import time
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Final

from goap.analysis.graph.model import GraphNode, NodeKind, declarations
from goap.errors import Place
from goap.history.moment import Moment
from goap.history.recording import Recording
from goap.model.domain import Domain
from goap.search.problem import PlanningProblem, WhatIf
from goap.simulation.process import SimulationProcess
from studio.models.debugger.stepper import Stepper
from studio.models.decision_map import DecisionMapModel
from studio.models.diagnostics import NO_DIAGNOSTICS, LiveDiagnostics
from studio.models.document import Document
from studio.models.explanations import ExplainedDecision, ExplanationModel, runtime_exclusions
from studio.models.game.connection import Connection, EndedRun
from studio.models.game.live import GAME_JOBS, ROUTINE_JOBS, LiveModel, Playback
from studio.models.graph_state import GraphViewState
from studio.models.notifier import Notifier
from studio.models.recovery import Recovery
from studio.models.settings import Preferences, SettingsStore
from studio.models.source import DomainSource, LoadResult
from studio.models.what_if import WhatIfModel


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


class Session(Notifier):
    """The moment comes from a game or a recording if one is open, and else from the document.

    No method waits: slow work becomes a job, whose result arrives through `pump`.
    """

    def __init__(self, settings: Path | None = None) -> None:
        """`settings` is the folder to remember things in; with none, nothing is read or kept."""
        super().__init__()
        store = SettingsStore(settings, self.jobs.start_thread)
        self.preferences = Preferences(store)
        self.recovery = Recovery(self, settings)
        self.graph_state = GraphViewState(store, self.changed)
        self.stepper = Stepper(self)
        self.explanations = ExplanationModel(self)
        self.decision_map = DecisionMapModel(self)
        self.document: Document | None = None
        self.live: LiveModel | None = None
        self.moment: Moment | None = None
        self.selection: GraphNode | None = None
        self.page = Page.GRAPH
        self.is_page_alone = False
        """The panels around it are put away."""
        self.process: SimulationProcess | None = None
        """The simulation that was started here, and ends when it is left."""
        self._ended_runs: list[EndedRun] = []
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
        return self.what_if.domain if self.what_if else self.moment.domain

    @property
    def pages(self) -> tuple[Page, ...]:
        if self.live is None and self.document is None:
            return ()
        return tuple(page for page in Page if self.live or page is not Page.WORLD)

    @property
    def what_if(self) -> WhatIfModel | None:
        """The what if that the moment is under. A game has none until one is begun."""
        if self.live:
            return self.live.what_if.model if self.live.what_if else None
        return self.document.what_if if self.document else None

    @property
    def situation(self) -> PlanningProblem | None:
        """What the moment's decision was made in; None while it lags behind the set-up."""
        if self.moment is None:
            return None
        if self.live is not None:
            return self.live.situation_of(self.moment)
        document = self.document
        return document.what_if.situation() if document and document.is_planned else None

    @property
    def subject(self) -> ExplainedDecision | None:
        """The decision in view, with all that explaining it takes."""
        choice, situation = self.moment.choice if self.moment else None, self.situation
        if choice is None or situation is None:
            return None
        return ExplainedDecision(situation, choice, runtime_exclusions(self.live, self.game_moment))

    @property
    def game_moment(self) -> Moment | None:
        """As it was in the game, whatever is being tried on it."""
        if self.live is None:
            return None
        return self.live.what_if.game_moment if self.live.what_if else self.moment

    @property
    def selected_fact(self) -> str | None:
        return (
            self.selection.name if self.selection and self.selection.kind is NodeKind.FACT else None
        )

    @property
    def checkup(self) -> LiveDiagnostics:
        """Of the followed agent's domain; empty with no game, and until the checker is done."""
        moment = self.game_moment
        return (
            self.explanations.checkup(self.live, moment.domain)
            if self.live and moment
            else NO_DIAGNOSTICS
        )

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
        with self.jobs.paused():
            self.recovery.poll(self.document)
            changed = self.jobs.pump()
            if self.page is Page.SEARCH and self.stepper.poll():
                changed = True
            if self.document is not None and self.document.poll():
                changed = True
            moved = self.live is not None and self.guarded(self.live.poll)
            if self.live and self.live.connection and self.live.connection.was_rejected:
                self._leave_game()
                changed = True
            self._behind, now = self._behind or bool(moved), time.monotonic()
            if self.live is not None and self.status and now > self.status_time + _REMARK_SECONDS:
                self.status, changed = "", True
            if self.live is not None and self.live.is_running:  # Digests count on another frame.
                self._behind |= now >= self._told_at + _IDLE_SECONDS
            if changed or (self._behind and now >= self._told_at + _TELL_EVERY_SECONDS):
                self.changed()
            elif moved:
                for watcher in self._animators:
                    self.guarded(watcher)

    # What is open

    def open_document(self, reading: LoadResult, what_if: WhatIf) -> None:
        self._clear()
        self.graph_state.reset("\n".join(reading.source.arguments))
        self.page = Page.GRAPH if reading.domain else Page.SOURCE
        self.set_document(reading, what_if)

    def set_document(self, reading: LoadResult, what_if: WhatIf) -> None:
        """In place of the document, with all else as it is."""
        if not reading.source.is_sample:
            self.preferences.add_recent(reading.source)
        self.document, self._is_file_in_doubt = Document(self, reading, what_if), False
        self.changed()

    def confirm_unsaved(self, then: Callable[[], object]) -> None:
        """Go on once no edit is unsaved. The user is asked, and may call it off."""
        self.document.editor.confirm_unsaved(then) if self.document else then()

    def play(self, recording: Recording) -> None:
        self.preferences.add_recent(DomainSource.of(str(recording.path)))
        self.prepare_attach()
        self.enter(Playback(recording))
        self.changed()

    def enter(self, origin: Connection | Playback) -> None:
        """From here on the moment is a game's. A document that is open stays at hand."""
        self.live = LiveModel(self, origin, self._ended_runs)
        if self.document is None:
            self.graph_state.reset(self.live.name)
        elif self.page is not Page.WHY:
            self.page = Page.GRAPH

    def prepare_attach(self) -> None:
        """For another game. The document stays, unless that turns out to have other domains."""
        self._leave_game()
        self._is_file_in_doubt, self.selection, self.page = True, None, Page.GRAPH
        self.stepper.reset()

    def detach(self, *, keep_runs: bool = False) -> None:
        """Leave the game, and end it if it was started here. The document stays."""
        self._leave_game()
        if not keep_runs:
            self._ended_runs.clear()
        self.page = self.page if self.page in self.pages else Page.GRAPH
        self.show_status("")

    def close(self, then: Callable[[], object] | None = None) -> None:
        """With `then`, it only makes room for something else, and the runs that ended stay."""

        def close() -> None:
            self._clear()
            if then is None:
                self._ended_runs.clear()
            else:
                then()
            self.changed()

        self.confirm_unsaved(close)

    def shut_down(self) -> None:
        """Close for good: no watcher is called again, and no thread or process is left."""
        self._watchers.clear()
        self._animators.clear()
        self.recovery.close(self.document)
        self._clear()
        self.jobs.close()

    # What is looked at

    def select(self, node: object) -> None:
        self.selection = node if isinstance(node, GraphNode) else None
        self.changed()

    def place_of(self, node: GraphNode | None) -> Place | None:
        """Where `node` is declared, if that file is open."""
        if node is None or self.document is None:
            return None
        item = declarations(self.document.domain, node.kind).get(node.name)
        place = item.place if item else None
        return place if place and place.file in self.document.editor.buffers else None

    def reveal(self, node: GraphNode) -> None:
        """Select `node` on the graph, wherever it was hidden."""
        self.selection, self.page = node, Page.GRAPH
        self.graph_state.set_filter(focus=None, steps=None)

    def show_source(self, place: Place | None) -> None:
        if self.document is not None and place is not None:
            self.document.editor.show(place)
            self.turn_to(Page.SOURCE)

    def turn_to(self, page: Page) -> None:
        """The search page steps the moment's search, so turning to it holds a live moment."""
        leaves_the_map = self.page is Page.MAP and page is not Page.MAP
        if leaves_the_map and self.live and self.what_if and self.what_if.is_untouched:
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

    def show_run(self, run: EndedRun | None) -> None:
        """Go to the end of one of the game's earlier runs; None returns to the present."""
        if self.live is not None:
            self.live.show_run(run)
            self.status = ""
            self.seek(None)

    def visit(self, agent: str, t: float) -> None:
        if self.live is not None:
            self.live.follow(agent)
            self.seek(t)

    def change_what_if(
        self, change: Callable[[WhatIfModel], object], *, on_the_decision: bool = False
    ) -> None:
        """Change the what if. On a game that holds the moment, or first goes to its decision."""
        if self.live is not None:
            self.live.begin_what_if(on_the_decision=on_the_decision)
        if self.what_if is not None:
            change(self.what_if)
        self.changed()

    def _keep_up(self) -> None:
        """The first of the watchers: it brings what follows from the session up to date."""
        self._behind, self._told_at = False, time.monotonic()
        if self._is_file_in_doubt and self.live is not None and self.live.history.agents:
            self._judge_the_file(self.live)
        live, document = self.live, self.document
        self.moment = live.moment() if live else document.moment if document else None
        if self.page in _STILL_PAGES and self.moment is not None:
            if live is not None and live.follows_time and self.moment.choice:
                live.hold(live.time)
            if self.page is Page.SEARCH:
                self.stepper.load(self.moment.domain, self.moment.choice)
        if self.moment is not None:
            self.graph_state.update(self.moment)
        if self.page is Page.MAP:
            if live is not None and live.what_if is None:
                live.begin_what_if()
            if self.what_if is not None:
                self.decision_map.update(self.what_if)

    def _judge_the_file(self, live: LiveModel) -> None:
        self._is_file_in_doubt, document = False, self.document
        if (
            document is not None
            and not document.editor.unsaved
            and not live.has_domain(document.domain.name)
        ):
            self.document = None
            self.graph_state.reset(live.name)

    def _leave_game(self) -> None:
        self.jobs.cancel(STARTING, *GAME_JOBS)
        if self.live is not None:
            self.live.close()
        if self.process is not None:
            self.jobs.start_thread(self.process.close)
        self.live = self.process = None

    def _clear(self) -> None:
        self.jobs.cancel(*self.jobs.running)
        self._leave_game()
        self.document = self.moment = self.selection = None
        self.page, self.error, self.status = Page.GRAPH, "", ""
        self.stepper.reset()
        self.explanations.clear()
        self.decision_map.clear()
