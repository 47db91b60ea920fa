"""Writes what the session shows to files: a graph's picture, changed costs, or a test."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from goap.analysis.graph.export import export
from goap.analysis.graph.flow import domain_flow
from goap.analysis.notation import format_symbols
from goap.editing.draft import Draft, add_entry
from goap.expr.callables import stand_in_note
from goap.formats.document import python_only_callables, to_document
from goap.formats.saving import OverwriteError, TextFile, write_atomically
from goap.formats.writer import dumps
from goap.model.cache import cached_per_domain
from goap.model.declarations import DomainTest
from goap.model.domain import Domain
from goap.model.state import NO_CONTEXT, Context
from goap.search.options import agent_options
from goap.search.problem import PlanningProblem, WhatIf
from goap.search.result import Plan
from studio.models.jobs import CancelToken, single_result
from studio.models.new_test import DraftTest, ask_to_save_test
from studio.models.notifier import Question
from studio.models.opening import open_beside_game
from studio.models.session import Session
from studio.models.source import DomainSource
from studio.models.wording import assumption_text, plan_text, seconds

AskPath = Callable[[Path, Callable[[Path], None]], None]
"""Asks the user for a file, given a name to suggest, and passes the answer to a callback."""


def export_graph(session: Session, path: Path, *, force: bool = False) -> None:
    """Write a picture of the graph as it shows: its focus, folding, facts and plan.

    Without `force`, ask before replacing anything but an earlier, unedited export.
    """
    domain, moment, graph_filter = session.domain, session.moment, session.graph_state.filter
    if domain is None or moment is None:
        return
    notifier = session.notifier
    draw = partial(export, state=moment.state, plan=moment.plan.steps if moment.plan else ())

    def work(cancelled: CancelToken) -> Iterator[bool]:
        flow = domain_flow(domain, graph_filter)
        try:
            draw(domain, path, flow=flow, cancelled=cancelled, force=force)
        except OverwriteError:
            yield False
        else:
            yield True

    def on_exported(written: bool) -> None:
        if written:
            notifier.show_status(f"Exported {path.name}")
        else:
            text = f"{path.name} is not an earlier export, or was edited since."
            notifier.ask_to_replace(text, partial(export_graph, session, path, force=True))

    notifier.start_job("Exporting", work, on_exported)


def can_write_costs(session: Session) -> object:
    document, what_if = session.document, session.what_if
    writable = document and document.source.is_data and not document.diagnostics.errors
    return writable and what_if and (what_if.changes.costs or what_if.changes.priorities)


def write_costs(session: Session) -> None:
    """Put the what-if's costs and priorities into the editor's text, and show it. Save no file."""
    if (document := session.document) is None or (what_if := session.what_if) is None:
        return
    changes = what_if.changes
    edit = partial(Draft.set_constants, costs=changes.costs, priorities=changes.priorities)

    def on_written(refusal: str) -> None:
        if refusal:
            session.notifier.show_error(refusal)
        else:
            session.navigation.show_source(document.editor.cursor)

    document.apply("Write to the file", edit, done=on_written)


def save_game_test(session: Session, ask_path: AskPath) -> None:
    """Save a game's decision as a test: in its domain's file, or in one that the user names."""
    what_if = session.live and session.live.begin_what_if(on_the_decision=True)
    if not what_if:
        return
    notifier, domain, choice = session.notifier, what_if.model.domain, what_if.moment.choice

    def ask_name(draft: DraftTest) -> None:
        name = f"{what_if.game_moment.agent} at {seconds(what_if.game_moment.t)}"
        ask_to_save_test(notifier, draft, name, save)

    def save(test: DomainTest) -> None:
        document = session.project and session.project.named(domain.name)
        if needs_code(domain):
            text = "This domain has callables, so its tests belong in its code. Copy this there."
            entry = "Python", _as_python(domain, test)
            notifier.ask(Question("Save as a test", text, {"Done": str}, entry, risky=False))
        elif document and document.is_writable and not document.source.is_sample:
            document.add(test)
        else:
            ask_path(Path(f"{domain.name}.yaml"), partial(write, test))

    def write(test: DomainTest, path: Path) -> None:
        work = single_result(_write_test, path, domain, test)
        notifier.start_job("Saving the test", work, on_saved)

    def on_saved(path: Path) -> None:
        report = partial(notifier.show_status, f"Saved the test in {path.name}")
        open_beside_game(session, DomainSource.of(str(path)), report)

    plan = choice.plan if choice else None
    work = partial(_draft_test, domain, what_if.base, what_if.model.changes, plan)
    notifier.start_job("Preparing the test", work, ask_name)


def _draft_test(
    domain: Domain,
    base: PlanningProblem,
    what_if: WhatIf,
    seen: Plan | None,
    cancelled: CancelToken,
) -> Iterator[DraftTest]:
    """Yield the draft of a test for the what-if. It notes any difference from `seen`.

    Tests do not store bias or cooldowns. If either affected the choice, the test fixes the goal.
    """
    what_if = what_if.rebase(base, domain)
    context = Context(answers=base.context.answers) if needs_code(domain) else NO_CONTEXT
    default = PlanningProblem(domain, domain.initial, agent_options(domain), context=context)
    problem = what_if.apply(default)
    plan, notes = problem.solve(cancelled), []
    if seen and seen.goal != plan.goal:
        what_if = replace(what_if, goal=seen.goal)
        plan = replace(problem, goal=seen.goal).solve(cancelled)
        notes.append(f"It asks for {seen.goal}, which the facts alone would not choose.")
    if seen is not None and (seen.steps, seen.cost) != (plan.steps, plan.cost):
        notes.append(f"That is not quite what you see here, which is {plan_text(seen)}.")
    if not needs_code(domain) and (note := stand_in_note(domain.callables)):
        notes.append(format_symbols(note))
    if problem.assumed:
        notes.append(assumption_text(problem.assumed))
    yield DraftTest(default, what_if, plan, tuple(notes))


@cached_per_domain
def needs_code(domain: Domain) -> bool:
    """Return True if the domain has Python-only callables, so that no YAML file can hold it."""
    return bool(python_only_callables(to_document(domain)))


def _as_python(domain: Domain, test: DomainTest) -> str:
    """Return Python source for the call of `DomainBuilder.test` that declares `test`."""
    keys = to_document(replace(domain, tests={test.name: test}))["tests"][test.name]
    written = {key: repr(value) for key, value in keys.items()}
    if test.targets:
        kinds = (
            f"{kind!r}: [{', '.join(f'goap.Target({n!r}, **{a!r})' for n, a in some.items())}]"
            for kind, some in keys["targets"].items()
        )
        written["targets"] = f"{{{', '.join(kinds)}}}"
    arguments = "".join(f", {key}={value}" for key, value in written.items())
    return f"builder.test({test.name!r}{arguments})"


def _write_test(path: Path, domain: Domain, test: DomainTest) -> Path:
    """Add `test` to the file at `path`. If there is no such file, create it from `domain`."""
    if path.exists():
        file = TextFile.read(path)
        file.save(add_entry(file.text, str(path), test))
    else:
        write_atomically(path, add_entry(dumps(domain, str(path)), str(path), test).encode())
    return path
