"""Keeps a game's decision as a test, in a domain file or else as a line of Python."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from goap.analysis.notation import signed
from goap.analysis.whatif import WhatIf
from goap.formats.document import only_in_code, to_document
from goap.formats.saving import TextFile, write_atomically
from goap.formats.splice import add_entry
from goap.formats.writing import dumps
from goap.history.setting import Setting
from goap.model.callables import stand_in_note
from goap.model.domain import Domain
from goap.model.scenarios import Expectation
from goap.model.state import NO_CONTEXT
from goap.search.result import Plan
from studio.models.host import Question
from studio.models.jobs import Cancelled
from studio.models.opening import take_file
from studio.models.session import Session
from studio.models.source import Source
from studio.models.trial import question_on_a_test
from studio.models.wording import assumption, plan_text, seconds

AskPath = Callable[[Path, Callable[[Path], None]], None]
"""Has the user choose a file, given a name to suggest, and passes it on."""


def keep_as_test(session: Session, ask_path: AskPath) -> None:
    """Of the decision in view. It goes into the file at hand, or else one that the user names."""
    experiment = session.live and session.live.begin_experiment(on_the_decision=True)
    if not experiment:
        return
    domain, choice = experiment.trial.domain, experiment.moment.choice

    def ask_name(draft: Draft) -> None:
        name = f"{experiment.origin.agent} at {seconds(experiment.origin.t)}"
        session.ask(question_on_a_test(draft.test, draft.text, name, keep))

    def keep(test: Expectation) -> None:
        document = session.document
        if needs_code(domain):
            text = "This domain has callables, so its tests belong in its code. Copy this there."
            entry = "Python", as_python(domain, test)
            session.ask(Question("Save as a test", text, {"Done": str}, entry, risky=False))
        elif document and document.is_writable and not document.source.is_sample:
            document.add(test)
        else:
            ask_path(Path(f"{domain.name}.yaml"), partial(write, test))

    def write(test: Expectation, path: Path) -> None:
        session.jobs.start(
            "Saving the test", partial(written, path, domain, test), saved, session.fail
        )
        session.changed()

    def saved(path: Path) -> None:
        remark = f"Saved the test in {path.name}"
        take_file(session, Source.of(str(path)), partial(session.say, remark))

    work = partial(
        drafted,
        domain,
        experiment.setting,
        experiment.trial.what_if,
        choice.plan if choice else None,
    )
    session.jobs.start("Preparing the test", work, ask_name, session.fail)
    session.changed()


class Draft(NamedTuple):
    test: Expectation
    """Not yet named."""
    text: str
    """What the user is told that it expects."""


def drafted(
    domain: Domain, setting: Setting, what_if: WhatIf, seen: Plan | None, cancelled: Cancelled
) -> Iterator[Draft]:
    """A test that gives the plan that was `seen`, planned just as `goap check` will plan it.

    A test cannot hold an agent's bias or cooldowns. Where they decided, it names the goal.
    """
    situation = what_if.applied_to(domain, setting)
    context = replace(situation.context, start=None) if needs_code(domain) else NO_CONTEXT
    situation = replace(situation, bias={}, context=context)
    plan, remarks = situation.plan(cancelled), []
    if seen and seen.goal != plan.goal:
        what_if = replace(what_if, goal=seen.goal)
        plan = replace(situation, goal=seen.goal).plan(cancelled)
        remarks.append(f"It asks for {seen.goal}, which the facts alone would not choose.")
    if seen is not None and (seen.steps, seen.cost) != (plan.steps, plan.cost):
        remarks.append(f"That is not quite what you see here, which is {plan_text(seen)}.")
    if not needs_code(domain) and (note := stand_in_note(domain.callables)):
        remarks.append(signed(note))
    if situation.assumed:
        remarks.append(assumption(situation.assumed))
    expected = f"The test holds this moment’s set-up, and expects this:\n{plan_text(plan)}"
    text = "\n\n".join([expected, *remarks])
    yield Draft(what_if.over(setting).as_test("", plan), text)


def needs_code(domain: Domain) -> bool:
    """It has callables that no file declares, so no file can hold it."""
    return domain.memo.keep(needs_code, lambda: bool(only_in_code(to_document(domain))))


def as_python(domain: Domain, test: Expectation) -> str:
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


def written(path: Path, domain: Domain, test: Expectation, _: Cancelled) -> Iterator[Path]:
    """Adds `test` to a file. One that does not exist yet begins as `domain`."""
    if path.exists():
        file = TextFile.read(path)
        file.save(add_entry(file.text, str(path), test))
    else:
        write_atomically(path, add_entry(dumps(domain, str(path)), str(path), test).encode())
    yield path
