"""The state that every view shows: what is open, and where in it the user is looking."""

import time
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Final

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.errors import Place
from goap.history.moment import Choice, Moment
from goap.model.domain import Domain
from goap.search.problem import WhatIf
from goap.simulation.process import DomainProcess, SimulationProcess
from studio.models.debugger.stepper import Stepper
from studio.models.decision_map import DecisionMapModel
from studio.models.diagnostics import NO_DIAGNOSTICS, LiveDiagnostics
from studio.models.document import Document
from studio.models.editor import Editor
from studio.models.explanations import ExplainedDecision, ExplanationModel, runtime_exclusions
from studio.models.game.connection import Connection, EndedRun
from studio.models.game.live import GAME_JOBS, LiveModel, Playback
from studio.models.game.pushing import DomainPusher
from studio.models.graph_state import GraphViewState
from studio.models.jobs import OTHERS_CHECK_JOB, OTHERS_LOAD_JOB, SCAN_JOB
from studio.models.notifier import Notifier, Topic
from studio.models.plan_steps import PlanStep
from studio.models.project import Project
from studio.models.recovery import Recovery
from studio.models.settings import Preferences, SettingsStore
from studio.models.source import DomainSource, LoadResult
from studio.models.variants import candidates_of, has_places
from studio.models.what_if import WhatIfModel


class Page(StrEnum):
    """A tab in the centre of the window. The value is its label."""

    GRAPH = "Graph"
    SEARCH = "Search"
    WHY = "Why"
    DECISION_MAP = "Decision map"
    SOURCE = "Source"
    WORLD = "World"
    REPORT = "Report"


START_JOB: Final = "Starting the simulation"

_DECISION_PAGES: Final = Page.SEARCH, Page.WHY, Page.DECISION_MAP
"""The pages about one decision. They stay at one time while the game runs on."""
_GAME_REFRESH_SECONDS: Final = 0.09
"""The least time between refreshes for a game. Refreshing all panels takes half a frame."""
_IDLE_REFRESH_SECONDS: Final = 0.3
"""A running game is refreshed this often even if it sends nothing: `ThrottledCache` needs that."""
_STATUS_SECONDS: Final = 4.0
"""How long a status message may hide the game's own status."""


class Session:
    """All that is open in one window: a document, a game or a recording, and the models on them.

    The views show `moment`. It comes from the game or recording if there is one, and otherwise
    from the document. No method blocks: slow work becomes a job, whose result `pump` delivers.
    """

    def __init__(self, settings: Path | None = None) -> None:
        """`settings` is the folder for settings and backups. With None, none is read or written."""
        self.notifier = Notifier(self._update)
        self.jobs = self.notifier.jobs
        self.navigation = Navigation(self)
        store = SettingsStore(settings, self.jobs.start_thread)
        self.preferences = Preferences(store)
        self.recovery = Recovery(self.notifier, settings)
        self.graph_state = GraphViewState(store, self.notifier.changed)
        self.stepper = Stepper(self.notifier)
        self.explanations = ExplanationModel(self.notifier)
        self.decision_map = DecisionMapModel(self.notifier)
        self.project: Project | None = None
        self.live: LiveModel | None = None
        self.moment: Moment | None = None
        self.is_live_tuning = True
        """Whether edits are pushed as they are made, to a game that allows it."""
        self._pusher: DomainPusher | None = None
        self.process: SimulationProcess | None = None
        """The simulation that the studio started, if it did. Detaching ends it."""
        self._ended_runs: list[EndedRun] = []
        """The game's ended runs. They are kept until the user drops, detaches or closes."""
        self._must_match_document = False
        """The document was open before this game, and may have nothing to do with it."""
        self._followed: tuple[str, Document | None] | None = None
        """The name of the followed agent's domain, and its document, when they last changed."""
        self._has_game_advanced = False
        self._game_announced_at = 0.0

    @property
    def document(self) -> Document | None:
        """The project's document that is in view."""
        return self.project.document if self.project else None

    @property
    def pusher(self) -> DomainPusher | None:
        """What sends the project's domains to the game. None unless there are both."""
        project, live, pusher = self.project, self.live, self._pusher
        if project is None or live is None or (client := live.client) is None:
            return None
        if pusher is None or (pusher.project, pusher.client) != (project, client):
            ignored = self.keys_without_effect
            self._pusher = DomainPusher(self.notifier, project, live, client, ignored)
        return self._pusher

    @property
    def is_running_document(self) -> bool:
        """Whether the game is the simulation that Run started."""
        return isinstance(self.process, DomainProcess)

    @property
    def keys_without_effect(self) -> tuple[str, ...]:
        """The keys of a domain that the game in view does not use."""
        return () if self.is_running_document else ("world",)

    @property
    def domain(self) -> Domain | None:
        """The domain as it is written. `moment.domain` has the costs of the what-if instead."""
        if self.moment is None:
            return None
        return self.what_if.domain if self.what_if else self.moment.domain

    @property
    def mode(self) -> str | None:
        """The mode in `self.moment`, or else the initial one. None with no moment or no modes."""
        return (self.moment.mode or self.moment.domain.initial_mode) if self.moment else None

    @property
    def what_if(self) -> WhatIfModel | None:
        """The what-if that applies to the moment. A game has none until the user begins one."""
        if self.live:
            return self.live.what_if.model if self.live.what_if else None
        return self.document.what_if if self.document else None

    @property
    def game_moment(self) -> Moment | None:
        """The moment as it really was in the game, without any what-if. None with no game."""
        if self.live is None:
            return None
        return self.live.what_if.game_moment if self.live.what_if else self.moment

    @property
    def decision(self) -> ExplainedDecision | None:
        """The moment's decision and its planning problem. None while it is still being planned."""
        moment, live, document = self.moment, self.live, self.document
        if moment is None or moment.choice is None:
            return None
        if live is not None:
            exclusions = runtime_exclusions(live, self.game_moment)
            return ExplainedDecision(live.problem_of(moment), moment.choice, exclusions)
        if document is not None and document.is_planned:
            return ExplainedDecision(document.what_if.problem(), moment.choice, None)
        return None

    @property
    def live_diagnostics(self) -> LiveDiagnostics:
        """The errors and warnings in the game's domain. Empty with no game, or until checked."""
        if self.live is None or (moment := self.game_moment) is None:
            return NO_DIAGNOSTICS
        return self.explanations.live_diagnostics(self.live, moment)

    def pump(self) -> None:
        """Take in job results, file changes and the game's messages. Call it once a frame."""
        with self.jobs.paused():
            self.recovery.poll(self.document)
            topics = Topic.ALL if self.jobs.pump() else Topic(0)
            if self.navigation.page is Page.SEARCH and self.stepper.poll():
                topics |= Topic.SEARCH
            if self.project is not None and self._poll_project(self.project):
                topics |= Topic.ALL
            has_advanced = self.live is not None and self.notifier.guard(self.live.poll)
            self._has_game_advanced |= bool(has_advanced)
            if (pusher := self.pusher) and pusher.poll(is_automatic=self.is_live_tuning):
                topics |= Topic.GAME
            if self.live is not None:
                topics |= self._due_game_topics(self.live)
            if topics:
                self.notifier.changed(topics)
            elif has_advanced:
                self.notifier.announce(Topic.FRAME)

    def change_what_if(
        self, change: Callable[[WhatIfModel], object], *, on_the_decision: bool = False
    ) -> None:
        """Call `change` on the what-if. In a game, first begin one if there is none.

        It begins at the time in view, or with `on_the_decision` at the latest decision.
        """
        if self.live is not None:
            self.live.begin_what_if(on_the_decision=on_the_decision)
        if self.what_if is not None:
            change(self.what_if)
        self.notifier.changed()

    def next_undo(self, *, redo: bool = False) -> Editor | WhatIfModel | None:
        """Return whichever of the text and the what-if has the latest step to undo, or to redo."""
        models = [each for each in (self.document and self.document.editor, self.what_if) if each]
        latest = max(models, key=lambda model: model.history.time(redo=redo), default=None)
        return latest if latest and latest.history.time(redo=redo) else None

    def undo(self, *, redo: bool = False) -> None:
        if model := self.next_undo(redo=redo):
            model.undo(redo=redo)

    def open_document(self, loaded: LoadResult, what_if: WhatIf) -> None:
        """Close everything and open a document. One that failed to load opens on its source."""
        self._clear()
        self.graph_state.reset(loaded.source.key)
        self.navigation.page = Page.GRAPH if loaded.domain else Page.SOURCE
        self.set_document(loaded, what_if)

    def set_document(self, loaded: LoadResult, what_if: WhatIf) -> None:
        """Replace the open project, and keep the game and the page."""
        if not loaded.source.is_sample:
            self.preferences.add_recent(loaded.folder or loaded.source)
        self.jobs.cancel(SCAN_JOB, OTHERS_LOAD_JOB, OTHERS_CHECK_JOB)
        self.project = Project(self.notifier, loaded, what_if, self._on_saved_as)
        self._must_match_document = False
        self.notifier.changed()

    def show_document(self, document: Document) -> None:
        """Switch to another of the project's domains, and follow a game's agent that has it."""
        project, live = self.project, self.live
        if project is None or project.editor.defer(partial(self.show_document, document)):
            return
        if document is not project.document and document in project.documents:
            project.switch_to(document)
            if live is None:
                self.graph_state.reset(document.source.key)
                self.stepper.reset()
            elif document.domain.name != (self.domain and self.domain.name):
                live.follow(live.agents_by_domain.get(document.domain.name, ""))
            self.notifier.changed()

    def confirm_unsaved(self, then: Callable[[], object]) -> None:
        """Ask the user to save or discard any unsaved text, then call `then` unless they cancel."""
        self.document.editor.confirm_unsaved(then) if self.document else then()

    def prepare_attach(self) -> None:
        """Leave the current game to make room for another.

        The document stays open, unless it is saved and the next game has no domain of its name.
        """
        self._leave_game()
        self._must_match_document = True
        self.navigation.reset()
        self.stepper.reset()

    def attach(self, source: Connection | Playback) -> None:
        """Start following a game or a recording. An open document stays open beside it."""
        self.live = LiveModel(self.notifier, source, self._ended_runs)
        if self.document is None:
            self.graph_state.reset(self.live.name)
        elif self.navigation.page is not Page.WHY:
            self.navigation.page = Page.GRAPH

    def detach(self, *, keep_runs: bool = False) -> None:
        """Leave the game, and end it if the studio started it. The document stays open."""
        self._leave_game()
        if not keep_runs:
            self._ended_runs.clear()
        if self.navigation.page in (Page.WORLD, Page.REPORT) or not self.document:
            self.navigation.page = Page.GRAPH
        if self.project and len(self.project.documents) > 1:  # The agents may have changed it.
            self.graph_state.reset(self.project.document.source.key)
        self.notifier.show_status("")

    def close(self, then: Callable[[], object] | None = None) -> None:
        """Close the document and the game, after asking about unsaved text.

        `then` opens something else in their place. With it, the runs that have ended are kept.
        """

        def close() -> None:
            self._clear()
            (then or self._ended_runs.clear)()
            self.notifier.changed()

        self.confirm_unsaved(close)

    def shut_down(self) -> None:
        """Close for good: call no subscriber again, and end every thread and child process."""
        self.notifier.close()
        self.recovery.close(self.document)
        self._clear()
        self.jobs.close()

    def _on_saved_as(self, source: DomainSource) -> None:
        """List the new file as a recent one, and take the dragged nodes along."""
        self.preferences.add_recent(source)
        self.graph_state.move_to(source.key)

    def _poll_project(self, project: Project) -> bool:
        """Keep the project's domains loaded, and the right one in view. True if it changed."""
        live = self.live
        names = live and self.notifier.guard(lambda: live.agents_by_domain)
        has_changed = project.poll(names or ())
        if not project.editor.is_busy:  # An undo or a search may have shown another's file.
            self.show_document(project.owner_of_shown_file())
        return has_changed

    def _follow_agent(self, project: Project, name: str) -> bool:
        """Show the document of the agent's domain once that changes. Return True if it was not."""
        document = project.named(name)
        if (name, document) == self._followed or project.editor.is_busy:
            return False
        self._followed = name, document
        if document is None or document is project.document:
            return False
        project.switch_to(document)
        return True

    def _due_game_topics(self, live: LiveModel) -> Topic:
        """Return the topics to announce now. Also leave a rejected link, and expire a status."""
        notifier, now = self.notifier, time.monotonic()
        if live.connection and live.connection.was_rejected:
            self._leave_game()
            return Topic.ALL
        if notifier.status and now > notifier.status_time + _STATUS_SECONDS:
            notifier.status = ""
            return Topic.ALL
        waited = now - self._game_announced_at
        is_due = self._has_game_advanced and waited >= _GAME_REFRESH_SECONDS
        is_idle = live.is_running and waited >= _IDLE_REFRESH_SECONDS
        return Topic.GAME if is_due or is_idle else Topic(0)

    def _update(self, topics: Topic) -> Topic:
        """Recompute the moment after a change to `topics`. Return all the topics that changed."""
        if self._has_game_advanced or Topic.GAME in topics:
            self._has_game_advanced, self._game_announced_at = False, time.monotonic()
            topics |= Topic.GAME
        if self._must_match_document and self.live is not None and self.live.history.agents:
            self._close_unrelated_document(self.live)
            topics = Topic.ALL
        live, document, previous = self.live, self.document, self.moment
        self.moment = live.moment() if live else document.moment if document else None
        if live and self.project and self.moment:
            is_switched = self._follow_agent(self.project, self.moment.domain.name)
            topics |= Topic.ALL if is_switched else topics
        if Topic.MOMENT not in topics and (self.moment is None or self.moment != previous):
            topics |= Topic.MOMENT | Topic.SEARCH  # A new decision has a new search.
        self._update_page_models()
        return topics

    def _update_page_models(self) -> None:
        """Give the moment to the models of the graph and of the page in view."""
        moment, live, page = self.moment, self.live, self.navigation.page
        if moment is not None:
            if page in _DECISION_PAGES and live is not None and live.follows_time and moment.choice:
                live.hold(live.time)
            if page is Page.SEARCH:
                self.stepper.load(moment.domain, moment.choice)
            self.graph_state.update(moment)
        if page is Page.DECISION_MAP:
            if live is not None and live.what_if is None:
                live.begin_what_if()
            if self.what_if is not None:
                self.decision_map.update(self.what_if)

    def _close_unrelated_document(self, live: LiveModel) -> None:
        self._must_match_document, project = False, self.project
        if (
            project
            and not project.editor.unsaved
            and project.names.isdisjoint(live.agents_by_domain)
        ):
            self.project = None
            self.graph_state.reset(live.name)

    def _leave_game(self) -> None:
        self.jobs.cancel(START_JOB, *GAME_JOBS)
        if self.live is not None:
            self.live.close()
        if self.process is not None:
            self.jobs.start_thread(self.process.close)
        self.live = self.process = self._followed = self._pusher = None

    def _clear(self) -> None:
        self.jobs.cancel(*self.jobs.running)
        self._leave_game()
        self.project = self.moment = None
        self.notifier.error = self.notifier.status = ""
        self.navigation.reset()
        self.stepper.reset()
        self.explanations.clear()
        self.decision_map.clear()


class Navigation:
    """Where the user is looking (page, selection, agent and time), and the ways to move there."""

    def __init__(self, session: Session) -> None:
        self._session, self._changed = session, session.notifier.changed
        self.page = Page.GRAPH
        self.selection: GraphNode | None = None
        self.target: str | None = None
        """The target that is selected on the map. `selection` is then its kind."""
        self.is_page_alone = False
        """The panels around the page are hidden."""
        self._step: tuple[Choice | None, PlanStep] | None = None
        self._nodes: tuple[GraphNode, ...] = ()

    @property
    def pages(self) -> tuple[Page, ...]:
        """The pages that can be shown for what is open."""
        if self._session.live is not None:
            return tuple(Page)
        if self._session.document is None:
            return ()
        has_map = self.page is Page.WORLD or has_places(self._session.moment)
        lacking = (Page.REPORT,) if has_map else (Page.WORLD, Page.REPORT)
        return tuple(page for page in Page if page not in lacking)

    @property
    def selected_nodes(self) -> tuple[GraphNode, ...]:
        """All the nodes that are selected together. The last is `selection`."""
        if self.selection is None:
            return ()
        return self._nodes if self.selection in self._nodes[-1:] else (self.selection,)

    @property
    def selected_fact(self) -> str | None:
        node = self.selection
        return node.name if node and node.kind is NodeKind.FACT else None

    @property
    def step(self) -> PlanStep | None:
        """The selected step of the plan. It lasts until a node is selected, or the plan changes."""
        moment = self._session.moment
        is_current = self._step and moment and self._step[0] is moment.choice
        return self._step[1] if self._step and is_current and self.selection is None else None

    def reset(self) -> None:
        """Go back to the graph, with nothing selected. The caller announces the change."""
        self.page, self.selection, self.target = Page.GRAPH, None, None

    def select(self, node: object) -> None:
        """Select a graph node or a step of the plan. Anything else clears the selection."""
        moment = self._session.moment
        self._step = (moment.choice, node) if moment and isinstance(node, PlanStep) else None
        self.selection = node if isinstance(node, GraphNode) else None
        self.target, self._nodes = None, ()
        self._changed(Topic.SELECTION)

    def select_nodes(self, nodes: Sequence[GraphNode]) -> None:
        """Select any number of graph nodes together."""
        self.selection, self.target, self._nodes = nodes[-1] if nodes else None, None, (*nodes,)
        self._changed(Topic.SELECTION)

    def select_target(self, name: str) -> None:
        """Select one of the moment's targets, and with it the node of its kind."""
        candidates = candidates_of(self._session.moment) if self._session.moment else None
        kinds = candidates.targets.items() if candidates else ()
        kind = next((kind for kind, some in kinds if name in some), None)
        self.selection = GraphNode(NodeKind.TARGET, kind) if kind else None
        self.target = name
        self._changed(Topic.SELECTION)

    def reveal(self, node: GraphNode) -> None:
        """Select `node` and show it on the graph, leaving any focus that would hide it."""
        self.page, self.selection, self.target, self._nodes = Page.GRAPH, node, None, ()
        self._session.graph_state.set_filter(focus=None, steps=None)

    def turn_to(self, page: Page) -> None:
        """Show `page`. Search, Why and Decision map stop following a game's time."""
        live, what_if = self._session.live, self._session.what_if
        leaves_map = self.page is Page.DECISION_MAP and page is not Page.DECISION_MAP
        if leaves_map and live and what_if and what_if.is_untouched:
            live.hold(live.time)  # Ends the what-if that only the map needed.
        moment = None if what_if or page not in (Page.SEARCH, Page.WHY) else self._session.moment
        if live and moment and moment.choice and live.has_outlasted_reload(moment):
            live.hold(moment.choice.t)  # Only its own version of the domain repeats a decision.
        self.page = page
        self._changed()

    def ask_why(self, node: GraphNode | None) -> None:
        """Select `node`, and show the Why page on that goal, or on why not that action."""
        is_action = node is not None and node.kind is NodeKind.ACTION
        self._session.explanations.action = node.name if node and is_action else None
        self.select(node)
        self.turn_to(Page.WHY)

    def show_source(self, place: Place | None) -> None:
        """Show the Source page, with the cursor at `place`."""
        if (document := self._session.document) is not None and place is not None:
            document.editor.show(place)
            self.turn_to(Page.SOURCE)

    def step_search(self, goal: str) -> None:
        """Show the Search page, with the search that the moment's decision made for `goal`."""
        self._session.stepper.goal = goal
        self.turn_to(Page.SEARCH)

    def follow(self, agent: str) -> None:
        """Show another agent of the game."""
        if (live := self._session.live) is not None:
            live.follow(agent)
            self._changed()

    def seek(self, t: float | None) -> None:
        """Go to time `t` of the game, which keeps running. None returns to the present."""
        if (live := self._session.live) is not None:
            live.hold(t)
            if t is None and self.page in _DECISION_PAGES:
                self.page = Page.GRAPH
            self._changed()

    def visit(self, agent: str, t: float) -> None:
        """Show `agent` at time `t` of the game."""
        if (live := self._session.live) is not None:
            live.follow(agent)
            self.seek(t)

    def show_run(self, run: EndedRun | None) -> None:
        """Go to the end of an earlier run of the game. None returns to the present."""
        if (live := self._session.live) is not None:
            live.show_run(run)
            self._session.notifier.status = ""
            self.seek(None)
