"""A domain opened with no game: its text, the changes being tried on it, and what comes of both."""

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
from studio.models.source import LoadResult, load_source
from studio.models.what_if import WhatIfModel, plan_moment, save_test_question
from studio.models.wording import plan_text

_PLANNING: Final = "Planning"
_UNNOTICED_SECONDS: Final = 0.15
"""For this long the last plan stays in view, so that a quick search causes no flicker."""


class Document:
    """`domain` is the last that loaded; `review.errors` says why the text gives no newer one."""

    def __init__(self, host: Notifier, reading: LoadResult, what_if: WhatIf) -> None:
        self._host, self.source = host, reading.source
        domain = reading.domain or Domain(Path(reading.source.title).stem)
        self.editor = Editor(host, reading)
        self.loaded = reading
        """The latest, whether or not it loaded."""
        self.what_if = WhatIfModel(domain, what_if, self._plan, host.show_error)
        self.diagnostics = Diagnostics(host)
        self.moment: Moment | None = None
        self._interim: tuple[float, Moment] | None = None
        """When to give up waiting for the plan, and the moment to show without it."""
        self._when_read: dict[str, Any] = {}
        """Fields of the set-up that apply only to the domain that is about to be read."""
        self._plan(at_once=True)
        self.diagnostics.update(reading)

    @property
    def domain(self) -> Domain:
        return self.what_if.domain

    @property
    def is_planned(self) -> bool:
        """The moment has the plan for the set-up as it is now."""
        return self._interim is None and self.moment is not None and self.moment.choice is not None

    @property
    def is_writable(self) -> bool:
        """Its main file is YAML or JSON, and its text is at hand."""
        return self.source.is_data and self.editor.main_file in self.editor.buffers

    @property
    def has_unsaved_code(self) -> bool:
        """The domain is built by Python, so its unsaved edits do not count yet."""
        return self.source.runs_code and bool(self.editor.unsaved)

    @property
    def is_up_to_date(self) -> bool:
        """The latest reading was of the very text that is in the editor."""
        reading = self.loaded
        texts = {name: file.text for name, file in reading.files.items()} | dict(reading.drafts)
        buffers = self.editor.buffers.items()
        return all(each.text == texts.get(name) for name, each in buffers if name in reading.used)

    def place_of(self, node: GraphNode | None) -> Place | None:
        """Return where `node` is declared, or None if that file is not open in the editor."""
        item = declarations(self.domain, node.kind).get(node.name) if node else None
        place = item.place if item else None
        return place if place and place.file in self.editor.buffers else None

    def poll(self) -> bool:
        """Notice changes to the text. Says whether the moment has changed."""
        if self.editor.poll():
            self.reload()
        if self._interim is None or time.monotonic() < self._interim[0]:
            return False
        self._show(self._interim[1])
        return True

    def reload(self) -> None:
        again = partial(load_source, self.source, self.editor.drafts, list(self.editor.buffers))
        self._host.jobs.start(
            RELOAD_JOB, lambda _: iter([again()]), self._take, self._host.show_error
        )
        self._host.changed()

    def load_latest(self, use: Callable[[Domain], None]) -> None:
        """Read the text as it is now, which `domain` may lag behind, and pass it on if it loads."""

        def check(reading: LoadResult) -> None:
            if reading.domain is None:
                self._host.show_error("\n".join(map(str, reading.errors)))
            else:
                use(reading.domain)

        def load() -> None:
            again = partial(load_source, self.source, self.editor.drafts)
            self._host.jobs.start(
                "Loading", lambda _: iter([again()]), check, self._host.show_error
            )
            self._host.changed()

        if self.has_unsaved_code:
            text = f"Python runs from the disk, so {self.editor.unsaved_names} must be saved first."
            answers = {"Save and go on": lambda _: self.editor.save(load)}
            self._host.ask(Question("Unsaved edits", text, answers, risky=False))
        else:
            load()

    def save_as_scenario(self, trial: WhatIfModel) -> None:
        """Of its own trial, or of one on a game's moment."""
        what_if, domain = trial.changes, self.domain
        what_if = what_if.rebase(trial.base, trial.domain).fit_to(domain) if trial.base else what_if
        text = "The facts as they are now will be added to the file’s scenarios."
        if what_if.costs or what_if.disabled:
            text += " Changed costs and switched-off actions can be kept only in a test."
        answers = {"Save": lambda name: self.add(what_if.as_scenario(name.strip(), domain))}
        entry = "Name", _suggested(trial, "scenario")
        self._host.ask(Question("Save as a scenario", text, answers, entry, risky=False))

    def save_as_test(self) -> None:
        if self.moment is not None and self.moment.choice is not None:
            plan = self.moment.choice.plan
            text = f"This set-up will be added to the file’s tests, expecting:\n{plan_text(plan)}"
            test = self.what_if.changes.as_test("", plan)
            self._host.ask(
                save_test_question(test, text, _suggested(self.what_if, "test"), self.add)
            )

    def add(self, entry: Scenario | DomainTest) -> None:
        def added() -> None:
            if isinstance(entry, Scenario):
                self._when_read = {"scenario": entry.name, "state": {}}
            self.reload()

        self.editor.add(entry, added)

    def _take(self, reading: LoadResult) -> None:
        self.loaded = reading
        self.editor.sync(reading)
        self.diagnostics.update(reading)
        if reading.domain is not None:
            self.what_if.changes = replace(self.what_if.changes, **self._when_read)
            self._when_read = {}
            self.what_if.set_domain(reading.domain)
            self._plan(at_once=True)

    def _plan(self, *, at_once: bool = False) -> None:
        try:
            situation = self.what_if.situation()
        except GoapError as error:  # The callable behind a belief may raise.
            self.moment = None
            self._host.show_error(str(error))
            return
        bare = Moment(situation.domain, situation.state)
        self._interim = time.monotonic() + _UNNOTICED_SECONDS, bare
        if at_once:
            self._show(bare)

        def failed(problem: str) -> None:
            self._show(bare)
            self._host.show_error(problem)

        work, after = partial(plan_moment, situation), [LAYOUT_JOB] if at_once else []
        self._host.jobs.start(_PLANNING, work, self._show, failed, after=after)
        self._host.show_status("")

    def _show(self, moment: Moment) -> None:
        self.moment, self._interim = moment, None


def _suggested(trial: WhatIfModel, kind: str) -> str:
    return ", ".join(sorted(node.name for node in trial.changed_nodes)[:3]) or f"new {kind}"
