"""A domain that is open from its files: its text, its what-if, its problems and its plan."""

import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, Final, NamedTuple

from goap.analysis.checks import Finding
from goap.analysis.graph.model import GraphNode, declarations
from goap.editing.draft import Draft, Edit, read_only_reason
from goap.editing.fixes import Fix, fixes_for_error, fixes_for_finding
from goap.editing.index import Symbol
from goap.editing.refactoring import edit_everywhere
from goap.errors import DomainError, GoapError, Place, Problem, plain_message
from goap.history.moment import Moment
from goap.model.cache import drop_cached_results
from goap.model.declarations import DomainTest, Scenario
from goap.model.domain import Domain
from goap.search.problem import WhatIf
from studio.models.diagnostics import Diagnostics, is_error
from studio.models.editor import Buffer, Editor
from studio.models.jobs import EDIT_JOB, LAYOUT_JOB, RELOAD_JOB, CancelToken
from studio.models.new_test import DraftTest, ask_to_save_test
from studio.models.notifier import Notifier, Question
from studio.models.source import DraftReader, LoadResult, load_source, loading_job
from studio.models.what_if import WhatIfModel, plan_moment

PLANNING_JOB: Final = "Planning"
_KEEP_PLAN_SECONDS: Final = 0.15
"""How long the old plan stays in view while planning, so that a quick search does not flicker."""
_QUICK_PLAN_SECONDS: Final = 0.25
"""A new version that is loaded and planned within this time is shown together with its plan."""


class _Version(NamedTuple):
    """A new version of the domain, with the moment for the what-if `changes` if that was quick."""

    loaded: LoadResult
    changes: WhatIf
    moment: Moment | None


class Refusal(str):
    """The message that says why an edit was not made, with what a form needs to show it."""

    __slots__ = ("cause", "problems")
    cause: str
    """The message without the edit's label."""
    problems: tuple[Problem, ...]
    """The errors that the text would have had."""


class Document:
    """An open domain, which is loaded again and planned again whenever it changes.

    `domain` is the last version that loaded. If the text is newer, `diagnostics.errors` says why.
    Of a project's documents, only the one in view plans.
    """

    def __init__(
        self,
        notifier: Notifier,
        editor: Editor,
        loaded: LoadResult,
        what_if: WhatIf,
        peers: Iterable["Document"],
    ) -> None:
        """`peers` are the project's documents, which may include this one."""
        self._peers = peers
        self._notifier, self.editor, self.source = notifier, editor, loaded.source
        domain = loaded.domain or Domain(Path(loaded.source.title).stem)
        self.loaded = loaded
        """The result of the latest attempt to load the text, even if it failed."""
        self.what_if = WhatIfModel(domain, what_if, self._plan, notifier.show_error)
        self.diagnostics = Diagnostics(notifier)
        self.moment: Moment | None = None
        self._interim: tuple[float, Moment] | None = None
        """While planning: when to stop showing the old plan, and the moment to show from then."""
        self._changes_on_reload: dict[str, Any] = {}
        """Fields to set in the what-if once the next version of the domain has loaded."""
        self.diagnostics.update(loaded)
        self.main_file = loaded.source.root_files[0]

    @property
    def buffers(self) -> list[Buffer]:
        """The buffers of the files that the domain uses."""
        return [*filter(None, map(self.editor.buffer_of, self.loaded.texts))]

    @property
    def read_only_reason(self) -> str:
        """A sentence that says why `apply` refuses every edit, or "" for YAML and JSON."""
        reason = read_only_reason(self.main_file)
        return reason and f"{reason[0].upper()}{reason[1:]}."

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
        return self.source.is_data and self.main_file in self.editor.buffers

    @property
    def has_unsaved_code(self) -> bool:
        """Whether this is a Python domain with unsaved edits, which have no effect until saved."""
        return self.source.runs_code and bool(self.editor.unsaved)

    @property
    def is_up_to_date(self) -> bool:
        """Whether the text that was last loaded is the text that is now in the editor."""
        texts, buffer_of = self.loaded.texts.items(), self.editor.buffer_of
        return all((each := buffer_of(name)) and each.text == text for name, text in texts)

    @property
    def sharing(self) -> list["Document"]:
        """The project's other documents that have a file in common with this one."""
        others = (each for each in self._peers if each is not self)
        return [each for each in others if each.loaded.paths & self.loaded.paths]

    @property
    def problems_elsewhere(self) -> dict["Document", list[Problem | Finding]]:
        """The errors of `sharing`, and their warnings in shared files, less this one's own."""
        own = self.diagnostics
        known = {*own.errors, *((each.code, each.subject) for each in own.findings or ())}

        def problems_of(other: Document) -> list[Problem | Finding]:
            if errors := other.diagnostics.errors:
                return [each for each in errors if each not in known]
            return [
                each
                for each in other.diagnostics.findings or ()
                if (each.code, each.subject) not in known
                and (is_error(each) or self._is_shared(each, other))
            ]

        return {other: found for other in self.sharing if (found := problems_of(other))}

    def place_of(self, node: GraphNode | None) -> Place | None:
        """Return where `node` is declared, or None if that file is not open in the editor."""
        item = declarations(self.domain, node.kind).get(node.name) if node else None
        place = item.place if item else None
        return place if place and place.file in self.editor.buffers else None

    def activate(self) -> None:
        """Start planning and checking, as the document comes into view."""
        self._plan(at_once=True)
        self.diagnostics.check()

    def take(self, loaded: LoadResult) -> None:
        """Take a new version of the text, and plan nothing."""
        self.loaded = loaded
        self.diagnostics.update(loaded)
        if loaded.domain is not None:
            self.what_if.changes = replace(self.what_if.changes, **self._changes_on_reload)
            self._changes_on_reload = {}
            drop_cached_results(self.domain)
            self.what_if.set_domain(loaded.domain)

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
        if self.source != self.editor.source:
            return  # It is out of view, so the project loads it.
        load = self._loader()
        self._notifier.start_job(RELOAD_JOB, lambda token: iter([load({}, token)]), self._on_loaded)

    def apply(
        self,
        label: str,
        edit: Edit,
        *,
        merge: Hashable = None,
        done: Callable[[str], object] | None = None,
        despite_errors: bool = False,
    ) -> None:
        """Make an edit to the text, as one undo step, and show the new domain and plan.

        `edit` runs in a job, after any earlier ones. Edits in a row with the same `merge` are one
        step, and one that is still waiting is dropped for the next. `done` gets "", or why nothing
        was changed; by default that is shown as an error. An edit is refused if the text would not
        load, unless `despite_errors`.
        """
        editor, finish = self.editor, done or self._notifier.show_error
        retry = partial(
            self.apply, label, edit, merge=merge, done=done, despite_errors=despite_errors
        )
        if editor.defer(retry, merge):
            return
        before, load, had_errors = editor.texts, self._loader(), bool(self.diagnostics.errors)

        def work(cancelled: CancelToken) -> Iterator[tuple[dict[str, str], _Version] | str]:
            try:
                edit(draft := Draft(self.main_file, DraftReader(before)))
                version = load(draft.changed, cancelled)
                if version.loaded.domain is None and not despite_errors:
                    raise DomainError(*version.loaded.errors)
            except GoapError as error:
                yield _refusal(label, error, had_errors=had_errors)
            else:
                yield draft.changed, version

        def on_edited(result: tuple[dict[str, str], _Version] | str) -> None:
            if isinstance(result, str):
                finish(result)
                return
            texts, version = result
            editor.sync(version.loaded)
            if any(before.get(name, text) != text for name, text in editor.texts.items()):
                self.reload()  # The user typed meanwhile, or a file changed on disk.
                retry()
                return
            editor.change(label, texts, merge)
            self._on_loaded(version)
            finish("")

        if self.read_only_reason:
            finish(self.read_only_reason)
        else:
            editor.run(EDIT_JOB, work, on_edited)

    def everywhere(self, symbol: Symbol, edit: Edit) -> Edit:
        """Return a rename or a delete of `symbol` that covers the domains that share it too."""
        others = [each.main_file for each in self.sharing]
        return partial(edit_everywhere, symbol=symbol, edit=edit, others=others)

    def fixes_for(self, problem: Problem | Finding) -> list[Fix]:
        """Return the one-click fixes for an error or a finding. Pass one to `fix`."""
        if self.read_only_reason:
            return []
        if isinstance(problem, Problem):
            return [*fixes_for_error(problem)]
        is_shared = any(self._is_shared(problem, each) for each in self.sharing)
        return [*fixes_for_finding(problem, self.domain, may_delete=not is_shared)]

    def fix(self, fix: Fix) -> None:
        self.apply(fix.title, fix.edit, despite_errors=bool(self.diagnostics.errors))

    def go_to_state_of(self, finding: Finding) -> None:
        """Set the what-if to the state in which a finding shows, or to a failed test's set-up."""
        if finding.kind == "test" and (test := self.domain.tests.get(finding.subject)):
            set_up = WhatIf.of(test)
            self.what_if.update(**{key.name: getattr(set_up, key.name) for key in fields(set_up)})
        else:
            self.what_if.update(scenario=None, mode=finding.mode, state=dict(finding.state or {}))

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
        """Ask what matters about the current decision, and add a test of that."""
        if self.moment is not None and self.moment.choice is not None:
            base, plan = WhatIf().apply(self.domain), self.moment.choice.plan
            draft = DraftTest(base, self.what_if.changes, plan)
            ask_to_save_test(self._notifier, draft, _suggest_name(self.what_if, "test"), self.add)

    def add(self, entry: Scenario | DomainTest) -> None:
        """Add a scenario or a test to the main file and reload. A new scenario is then selected."""

        def on_added() -> None:
            if isinstance(entry, Scenario):
                self._changes_on_reload = {"scenario": entry.name, "state": {}}
            self.reload()

        self.editor.add(self.main_file, entry, on_added)

    def _is_shared(self, finding: Finding, other: "Document") -> bool:
        """Return True if a finding is in a file that both documents use."""
        buffer = finding.place and self.editor.buffer_of(finding.place.file)
        return buffer in self.buffers and buffer in other.buffers

    def _loader(self) -> Callable[[Mapping[str, str], CancelToken], _Version]:
        """Return a function that loads the text as it is now, with other text for some files."""
        source, drafts, also = self.source, self.editor.drafts, [*self.editor.buffers]
        changes = self.what_if.changes

        def load(texts: Mapping[str, str], cancelled: CancelToken) -> _Version:
            deadline, moment = time.monotonic() + _QUICK_PLAN_SECONDS, None

            def is_late() -> bool:
                return cancelled() or time.monotonic() > deadline

            report = None if source.is_data else cancelled.report
            loaded = load_source(source, {**drafts, **texts}, also, report)
            if loaded.domain is not None and source.is_data and not is_late():
                with suppress(GoapError):  # Planning again reports it.
                    problem = changes.fit_to(loaded.domain).apply(loaded.domain)
                    moments = [*plan_moment(problem, is_late)]
                    moment = None if is_late() else moments[-1]
            return _Version(loaded, changes, moment)

        return load

    def _on_loaded(self, version: _Version) -> None:
        loaded = version.loaded
        is_same_what_if = version.changes == replace(
            self.what_if.changes, **self._changes_on_reload
        )
        self.editor.sync(loaded)
        self.take(loaded)
        if loaded.domain is None:
            return
        self.diagnostics.check()
        moment = version.moment if is_same_what_if else None
        if moment is None:
            self._plan(at_once=True)
        else:
            self._notifier.jobs.cancel(PLANNING_JOB)
            self._show(moment)
            self._notifier.error = self._notifier.status = ""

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


def _refusal(label: str, error: GoapError, *, had_errors: bool) -> Refusal:
    """Return why an edit was not made, without the places in the text that it would have made."""
    problems = error.problems[:3] if isinstance(error, DomainError) else ()
    causes = "; ".join(dict.fromkeys(each.message for each in problems)) or str(error)
    advice = " The text has errors, which Problems lists." * had_errors
    cause = f"{plain_message(causes).removesuffix('.')}{'.' * (causes[-1] != '?')}{advice}"
    refusal = Refusal(f"{label}: {cause}")
    refusal.cause, refusal.problems = cause[0].upper() + cause[1:], problems
    return refusal


def _suggest_name(model: WhatIfModel, kind: str) -> str:
    return ", ".join(model.changed_names[:3]) or f"new {kind}"
