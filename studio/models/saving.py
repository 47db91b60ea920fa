"""Writes what the session shows to files: a graph's picture, a copy, changed costs, or a test."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import NamedTuple

from goap.analysis.graph.export import export
from goap.analysis.graph.flow import flow_graph
from goap.analysis.graph.model import GraphNode, NodeKind, domain_graph
from goap.analysis.notation import format_symbols
from goap.errors import GoapError, Place
from goap.expr.callables import stand_in_note
from goap.formats.document import python_only_callables, to_document
from goap.formats.edit import add_entry, set_cost
from goap.formats.saving import OverwriteError, TextFile, is_same_file, write_atomically
from goap.formats.writer import dumps
from goap.model.cache import cached_per_domain
from goap.model.declarations import DomainTest
from goap.model.domain import Domain
from goap.model.state import NO_CONTEXT
from goap.search.problem import PlanningProblem, WhatIf
from goap.search.result import Plan
from studio.models.jobs import CancelToken
from studio.models.notifier import Notifier, Question
from studio.models.opening import open_beside_game, open_source
from studio.models.session import Session
from studio.models.source import DomainSource
from studio.models.what_if import save_test_question
from studio.models.wording import assumption_text, plan_text, seconds


def confirm_replacing(host: Notifier, path: Path, write: Callable[[], object]) -> None:
    """Call `write`, asking first if there is a file at `path`."""
    if os.path.lexists(path):
        _ask_to_replace(host, f"{path.name} exists already.", write)
    else:
        write()


def export_graph(session: Session, path: Path, *, force: bool = False) -> None:
    """With the focus and the folding that are in view, the moment's facts, and its plan.

    It asks before it replaces anything but an earlier, unedited export.
    """
    domain, moment, lens = session.domain, session.moment, session.graph_state.filter
    if domain is None or moment is None:
        return
    draw = partial(export, state=moment.state, plan=moment.plan.steps if moment.plan else ())

    def work(cancelled: CancelToken) -> Iterator[bool]:
        flow = flow_graph(domain_graph(domain), lens)
        try:
            draw(domain, path, flow=flow, cancelled=cancelled, force=force)
        except OverwriteError:
            yield False
        else:
            yield True

    def finished(written: bool) -> None:
        if written:
            session.notifier.show_status(f"Exported {path.name}")
        else:
            text = f"{path.name} is not an earlier export, or was edited since."
            _ask_to_replace(
                session.notifier, text, partial(export_graph, session, path, force=True)
            )

    session.jobs.start("Exporting", work, finished, session.notifier.show_error)
    session.notifier.changed()


def save_copy(session: Session, path: Path) -> None:
    """The copy takes the main file's edits, and is opened in place of the original."""
    if session.document is None:
        return
    editor = session.document.editor
    if any(is_same_file(path, buffer.file.path) for buffer in editor.buffers.values()):
        session.notifier.show_error(
            f"{path.name} is part of the open domain; give the copy another name."
        )
        return
    buffer = editor.buffers[editor.main_file]
    copy, text = TextFile(path, buffer.file.data), buffer.text

    def work(_: CancelToken) -> Iterator[DomainSource]:
        copy.save(text, force=True)
        yield DomainSource.of(str(path))

    def saved(source: DomainSource) -> None:
        if buffer.text == text:
            editor.discard(editor.main_file)
        open_beside_game(session, source) if session.live else open_source(session, source)

    def write() -> None:
        session.jobs.start("Saving a copy", work, saved, session.notifier.show_error)
        session.notifier.changed()

    confirm_replacing(session.notifier, path, write)


def _ask_to_replace(host: Notifier, reason: str, write: Callable[[], object]) -> None:
    text = f"{reason} Replacing it loses what it holds."
    host.ask(Question("Replace the file?", text, {"Replace": lambda _: write()}))


# MERGED: Carries the costs that were tried into the text of the file, where the user may save them.


def can_write_costs(session: Session) -> object:
    document, trial = session.document, session.what_if
    writable = document and document.source.is_data and not document.diagnostics.errors
    return writable and trial and trial.changes.costs


def write_costs(session: Session) -> None:
    if (document := session.document) is None or (trial := session.what_if) is None:
        return
    buffers, costs = document.editor.buffers, trial.changes.costs
    places = {action: document.place_of(GraphNode(NodeKind.ACTION, action)) for action in costs}
    before = {name: buffer.text for name, buffer in buffers.items()}

    def show(texts: dict[str, str]) -> None:
        if any(buffers[name].text != before[name] for name in texts):
            write_costs(session)
            return
        for name, text in texts.items():
            document.editor.edit(name, text)
        name, text = next(iter(texts.items()))
        session.navigation.show_source(_end_of_change(name, before[name], text))

    work = partial(_repriced, before, places, dict(costs))
    session.jobs.start("Writing costs", work, show, session.notifier.show_error)
    session.notifier.changed()


def _end_of_change(file: str, old: str, new: str) -> Place:
    """So that the editor scrolls far enough along a long line to show it."""
    kept = sum(takewhile(bool, map(eq, reversed(old), reversed(new))))
    lines = new[: len(new) - kept].split("\n")
    return Place(file, len(lines), len(lines[-1]) + 1)


def _repriced(
    before: dict[str, str], places: dict[str, Place | None], costs: dict[str, float], _: object
) -> Iterator[dict[str, str]]:
    texts: dict[str, str] = {}
    for action, place in places.items():
        if place is None:
            raise GoapError(f"no open file declares the action '{action}'")
        file = place.file
        texts[file] = set_cost(texts.get(file, before[file]), file, action, costs[action])
    yield texts


AskPath = Callable[[Path, Callable[[Path], None]], None]
"""Has the user choose a file, given a name to suggest, and passes it on."""


def save_game_test(session: Session, ask_path: AskPath) -> None:
    """Of the decision in view. It goes into the file at hand, or else one that the user names."""
    experiment = session.live and session.live.begin_what_if(on_the_decision=True)
    if not experiment:
        return
    domain, choice = experiment.model.domain, experiment.moment.choice

    def ask_name(draft: DraftTest) -> None:
        name = f"{experiment.game_moment.agent} at {seconds(experiment.game_moment.t)}"
        session.notifier.ask(save_test_question(draft.test, draft.text, name, keep))

    def keep(test: DomainTest) -> None:
        document = session.document
        if needs_code(domain):
            text = "This domain has callables, so its tests belong in its code. Copy this there."
            entry = "Python", as_python(domain, test)
            session.notifier.ask(
                Question("Save as a test", text, {"Done": str}, entry, risky=False)
            )
        elif document and document.is_writable and not document.source.is_sample:
            document.add(test)
        else:
            ask_path(Path(f"{domain.name}.yaml"), partial(write, test))

    def write(test: DomainTest, path: Path) -> None:
        session.jobs.start(
            "Saving the test",
            partial(write_test, path, domain, test),
            saved,
            session.notifier.show_error,
        )
        session.notifier.changed()

    def saved(path: Path) -> None:
        remark = f"Saved the test in {path.name}"
        open_beside_game(
            session, DomainSource.of(str(path)), partial(session.notifier.show_status, remark)
        )

    work = partial(
        draft_test,
        domain,
        experiment.base,
        experiment.model.changes,
        choice.plan if choice else None,
    )
    session.jobs.start("Preparing the test", work, ask_name, session.notifier.show_error)
    session.notifier.changed()


class DraftTest(NamedTuple):
    test: DomainTest
    """Not yet named."""
    text: str
    """What the user is told that it expects."""


def draft_test(
    domain: Domain,
    base: PlanningProblem,
    what_if: WhatIf,
    seen: Plan | None,
    cancelled: CancelToken,
) -> Iterator[DraftTest]:
    """A test that gives the plan that was `seen`, planned just as `goap check` will plan it.

    A test cannot hold an agent's bias or cooldowns. Where they decided, it names the goal.
    """
    situation = what_if.apply(base)
    context = replace(situation.context, start=None) if needs_code(domain) else NO_CONTEXT
    situation = replace(situation, bias={}, context=context)
    plan, remarks = situation.solve(cancelled), []
    if seen and seen.goal != plan.goal:
        what_if = replace(what_if, goal=seen.goal)
        plan = replace(situation, goal=seen.goal).solve(cancelled)
        remarks.append(f"It asks for {seen.goal}, which the facts alone would not choose.")
    if seen is not None and (seen.steps, seen.cost) != (plan.steps, plan.cost):
        remarks.append(f"That is not quite what you see here, which is {plan_text(seen)}.")
    if not needs_code(domain) and (note := stand_in_note(domain.callables)):
        remarks.append(format_symbols(note))
    if situation.assumed:
        remarks.append(assumption_text(situation.assumed))
    expected = f"The test holds this moment’s set-up, and expects this:\n{plan_text(plan)}"
    text = "\n\n".join([expected, *remarks])
    yield DraftTest(what_if.rebase(base, domain).as_test("", plan), text)


@cached_per_domain
def needs_code(domain: Domain) -> bool:
    """It has callables that no file declares, so no file can hold it."""
    return bool(python_only_callables(to_document(domain)))


def as_python(domain: Domain, test: DomainTest) -> str:
    """The call of `DomainBuilder.test` that declares `test`."""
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


def write_test(path: Path, domain: Domain, test: DomainTest, _: CancelToken) -> Iterator[Path]:
    """Adds `test` to a file. One that does not exist yet begins as `domain`."""
    if path.exists():
        file = TextFile.read(path)
        file.save(add_entry(file.text, str(path), test))
    else:
        write_atomically(path, add_entry(dumps(domain, str(path)), str(path), test).encode())
    yield path
