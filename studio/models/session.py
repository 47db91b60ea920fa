"""What is open, the current moment and the selection: the one thing that every view draws."""

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import Any

from goap.analysis.graph import Node
from goap.formats.sources import open_source
from goap.history.moment import Moment
from goap.link.discovery import Listing
from goap.model.errors import GoapError
from goap.simulation.launch import DemoProcess
from studio.models.document import Document
from studio.models.jobs import Jobs
from studio.models.live import Live, await_demo
from studio.models.stepper import Stepper


class Page(StrEnum):
    GRAPH = "Graph"
    SEARCH = "Search"
    WORLD = "World"


class Session:
    """The moment comes from a document or from a live simulation, never both.

    No method waits: slow work becomes a job, whose result arrives through `pump`.
    """

    def __init__(self) -> None:
        self.jobs = Jobs()
        self.document: Document | None = None
        self.live: Live | None = None
        self.moment: Moment | None = None
        self.selection: Node | None = None
        self.page = Page.GRAPH
        self.problem = ""
        """The latest error. What was open before it stays open."""
        self.stepper = Stepper(self.jobs, self.changed, self.fail)
        self._demo: DemoProcess | None = None
        self._watchers: list[Callable[[], None]] = []

    def watch(self, watcher: Callable[[], None]) -> None:
        self._watchers.append(watcher)

    def changed(self) -> None:
        """Bring what follows from the session up to date, then tell the watchers."""
        if self.live is not None:
            self.moment = self.live.moment
        if self.page is Page.SEARCH and self.moment is not None and self.moment.choice is not None:
            if self.live is not None and self.live.held_at is None:
                self.live.hold(self.live.time)
            self.stepper.take_up(self.moment.domain, self.moment.choice)
        with self.jobs.holding():
            for watcher in self._watchers:
                watcher()

    def pump(self) -> None:
        """Take in what jobs and the simulation have sent. Call it once a frame."""
        changed = self.jobs.pump()
        if self.live is not None and self.live.poll():
            client, changed = self.live.client, True
            self.problem = client.error or client.refusal or self.problem
            client.refusal = None
        if changed:
            self.changed()

    def fail(self, problem: str) -> None:
        self.problem = problem
        self.changed()

    def dismiss(self) -> None:
        self.fail("")

    # What is open

    def open(self, source: str) -> None:
        self._load(lambda: Document(source, open_source(source)), self.show)

    def reload(self) -> None:
        """Read the document again, keeping its scenario, goal and selection if they still exist."""
        if (old := self.document) is not None:
            self._load(old.reloaded, self._plan)

    def show(self, document: Document) -> None:
        self.close()
        self._plan(document)

    def set_up(self, **changes: Any) -> None:
        """Look at the document in another `scenario`, with other `values` or for another `goal`."""
        if self.document is not None:
            self._plan(replace(self.document, **changes))

    def attach(self, listing: Listing) -> None:
        if self.live is None or self.live.client.listing != listing or self.live.client.closed:
            self.close()
            self._connect(listing)

    def run_demo(self, name: str) -> None:
        """Start a bundled simulation in a process of its own, which ends when it is closed."""
        self.close()
        demo = self._demo = DemoProcess(name)
        self.jobs.start("Starting the demo", partial(await_demo, demo), self._connect, self.fail)
        self.changed()

    def close(self) -> None:
        self.jobs.cancel(*self.jobs.running)
        if self.live is not None:
            self.live.client.close()
        if self._demo is not None:
            self.jobs.dispatch(self._demo.close)
        self.document = self.live = self._demo = self.moment = self.selection = None
        self.page, self.problem = Page.GRAPH, ""
        self.stepper.drop()
        self.changed()

    def end(self) -> None:
        """Close for good: no watcher is called again, and no thread or process is left."""
        self._watchers.clear()
        self.close()
        self.jobs.close()

    # What is looked at

    def select(self, node: object) -> None:
        self.selection = node if isinstance(node, Node) else None
        self.changed()

    def turn_to(self, page: Page) -> None:
        """The search page steps the moment's search, so turning to it holds a live moment."""
        self.page = page
        self.changed()

    def follow(self, agent: str) -> None:
        if self.live is not None:
            self.live.agent = agent
            self.changed()

    def seek(self, t: float | None) -> None:
        """Go to a time in the simulation, which goes on meanwhile; None returns to the present."""
        if self.live is None:
            return
        if t is not None:
            self.live.hold(t)
        else:
            self.live.held_at = None
            self.page = Page.GRAPH if self.page is Page.SEARCH else self.page
        self.changed()

    def _connect(self, listing: Listing) -> None:
        self.live = Live(listing)
        self.fail(self.live.client.error or "")

    def _plan(self, document: Document) -> None:
        def take(moment: Moment) -> None:
            self.moment = moment

        try:
            self.document, self.moment = document, Moment(document.domain, document.state)
        except GoapError as error:  # The callable behind a belief may raise.
            self.fail(str(error))
            return
        self.stepper.drop()
        self.jobs.start("Planning", document.planned, take, self.fail)
        self.dismiss()

    def _load(self, load: Callable[[], Document], then: Callable[[Document], None]) -> None:
        self.jobs.start("Opening", lambda _: iter([load()]), then, self.fail)
        self.dismiss()
