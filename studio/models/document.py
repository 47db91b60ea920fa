"""A domain that is open from its files: its text, its what-if, its problems and its plan."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Final

from goap.analysis.graph.model import GraphNode, declarations
from goap.errors import GoapError, Place
from goap.history.moment import Moment
from goap.model.declarations import DomainTest, Scenario
from goap.model.domain import Domain
from goap.search.problem import WhatIf
from studio.models.diagnostics import Diagnostics
from studio.models.editor import RELOAD_JOB, Editor
from studio.models.jobs import LAYOUT_JOB
from studio.models.notifier import Notifier, Question
from studio.models.source import LoadResult, loading_job
from studio.models.what_if import WhatIfModel, plan_moment, save_test_question
from studio.models.wording import plan_text

PLANNING_JOB: Final = "Planning"
_KEEP_PLAN_SECONDS: Final = 0.15
"""How long the old plan stays in view while planning, so that a quick search does not flicker."""


class Document:
    """An open domain, which is loaded again and planned again whenever it changes.

    `domain` is the last version that loaded. If the text is newer, `diagnostics.errors` says why.
    """

    def __init__(self, notifier: Notifier, loaded: LoadResult, what_if: WhatIf) -> None:
        self._notifier, self.source = notifier, loaded.source
        domain = loaded.domain or Domain(Path(loaded.source.title).stem)
        self.editor = Editor(notifier, loaded)
        self.loaded = loaded
        """The result of the latest attempt to load the text, even if it failed."""
        self.what_if = WhatIfModel(domain, what_if, self._plan, notifier.show_error)
        self.diagnostics = Diagnostics(notifier)
        self.moment: Moment | None = None
        self._interim: tuple[float, Moment] | None = None
        """While planning: when to stop showing the old plan, and the moment to show from then."""
        self._changes_on_reload: dict[str, Any] = {}
        """Fields to set in the what-if once the next version of the domain has loaded."""
        self._plan(at_once=True)
        self.diagnostics.update(loaded)

    @property
    def domain(self) -> Domain:
        return self.what_if.domain

    @property
    def is_planned(self) -> bool:
        """Whether `moment` has the plan for the current domain and what-if."""
        return self._interim is None and self.moment is not None and self.moment.choice is not None

    @property
    def is_writable(self) -> bool:
        """Whether the main file is YAML or JSON, and is open in the editor."""
        return self.source.is_data and self.editor.main_file in self.editor.buffers

    @property
    def has_unsaved_code(self) -> bool:
        """Whether this is a Python domain with unsaved edits, which have no effect until saved."""
        return self.source.runs_code and bool(self.editor.unsaved)

    @property
    def is_up_to_date(self) -> bool:
        """Whether the text that was last loaded is the text that is now in the editor."""
        loaded = self.loaded
        texts = {name: file.text for name, file in loaded.files.items()} | dict(loaded.drafts)
        buffers = self.editor.buffers.items()
        return all(each.text == texts.get(name) for name, each in buffers if name in loaded.used)

    def place_of(self, node: GraphNode | None) -> Place | None:
        """Return where `node` is declared, or None if that file is not open in the editor."""
        item = declarations(self.domain, node.kind).get(node.name) if node else None
        place = item.place if item else None
        return place if place and place.file in self.editor.buffers else None

    def poll(self) -> bool:
        """Reload the domain if its text has changed. Return True if `moment` has changed."""
        if self.editor.poll():
            self.reload()
        if self._interim is None or time.monotonic() < self._interim[0]:
            return False
        self._show(self._interim[1])
        return True

    def reload(self) -> None:
        """Start loading the domain again, from its files and any unsaved text."""
        work = loading_job(self.source, self.editor.drafts, [*self.editor.buffers])
        self._notifier.start_job(RELOAD_JOB, work, self._on_loaded)

    def load_latest(self, use: Callable[[Domain], None]) -> None:
        """Load the current text, which may be newer than `domain`, and pass the domain to `use`."""

        def check(loaded: LoadResult) -> None:
            if loaded.domain is None:
                self._notifier.show_error(loaded.error_text)
            else:
                use(loaded.domain)

        def load() -> None:
            work = loading_job(self.source, self.editor.drafts)
            self._notifier.start_job("Loading", work, check)

        if self.has_unsaved_code:
            text = f"Python runs from the disk, so {self.editor.unsaved_names} must be saved first."
            answers = {"Save and go on": lambda _: self.editor.save(load)}
            self._notifier.ask(Question("Unsaved edits", text, answers, risky=False))
        else:
            load()

    def save_as_scenario(self, model: WhatIfModel) -> None:
        """Ask for a name, and add the facts of the what-if `model` to the file as a scenario."""
        changes, domain = model.changes, self.domain
        if model.base:
            changes = changes.rebase(model.base, model.domain).fit_to(domain)
        text = "The facts as they are now will be added to the file’s scenarios."
        if changes.costs or changes.disabled:
            text += " Changed costs and switched-off actions can be kept only in a test."
        if model.changes.attributes or model.changes.position:
            text += " Attributes and the agent’s position can be kept only in a test."
        answers = {"Save": lambda name: self.add(changes.as_scenario(name.strip(), domain))}
        entry = "Name", _suggest_name(model, "scenario")
        self._notifier.ask(Question("Save as a scenario", text, answers, entry, risky=False))

    def save_as_test(self) -> None:
        """Ask for a name, and add a test that expects the current plan in the current what-if."""
        if self.moment is not None and self.moment.choice is not None:
            plan = self.moment.choice.plan
            text = (
                f"This situation will be added to the file’s tests, expecting:\n{plan_text(plan)}"
            )
            test = self.what_if.changes.as_test("", plan, self.domain)
            name = _suggest_name(self.what_if, "test")
            self._notifier.ask(save_test_question(test, text, name, self.add))

    def add(self, entry: Scenario | DomainTest) -> None:
        """Add a scenario or a test to the main file and reload. A new scenario is then selected."""

        def on_added() -> None:
            if isinstance(entry, Scenario):
                self._changes_on_reload = {"scenario": entry.name, "state": {}}
            self.reload()

        self.editor.add(entry, on_added)

    def _on_loaded(self, loaded: LoadResult) -> None:
        self.loaded = loaded
        self.editor.sync(loaded)
        self.diagnostics.update(loaded)
        if loaded.domain is not None:
            self.what_if.changes = replace(self.what_if.changes, **self._changes_on_reload)
            self._changes_on_reload = {}
            self.what_if.set_domain(loaded.domain)
            self._plan(at_once=True)

    def _plan(self, *, at_once: bool = False) -> None:
        """Start planning. With `at_once`, drop the old plan now, and let the layout run first."""
        try:
            problem = self.what_if.problem()
        except GoapError as error:  # The callable behind a belief may raise.
            self.moment = None
            self._notifier.show_error(str(error))
            return
        unplanned = Moment(problem.domain, problem.state)
        self._interim = time.monotonic() + _KEEP_PLAN_SECONDS, unplanned
        if at_once:
            self._show(unplanned)

        def on_failed(error: str) -> None:
            self._show(unplanned)
            self._notifier.show_error(error)

        work, after = partial(plan_moment, problem), [LAYOUT_JOB] if at_once else []
        self._notifier.jobs.start(PLANNING_JOB, work, self._show, on_failed, after=after)
        self._notifier.show_status("")

    def _show(self, moment: Moment) -> None:
        self.moment, self._interim = moment, None


def _suggest_name(model: WhatIfModel, kind: str) -> str:
    return ", ".join(model.changed_names[:3]) or f"new {kind}"
