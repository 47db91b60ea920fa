"""Edits that forms and gestures apply, their undo, and new domains."""

import pytest

import goap
from goap.editing.index import Symbol
from goap.editing.refactoring import rename
from goap.editing.structure import NameKind
from goap.search.problem import WhatIf
from studio.models.session import Session
from studio.models.source import DomainSource, load_source
from tests.support.random_edits import RandomEdits
from tests.support.seeds import seeds

PART = "facts: {Lit: false}\nactions:\n  Light: {effects: Lit, cost: 2}  # tuned\n"
MAIN = "include: part.yaml\ngoals: {See: {wants: Lit}}\n"


@pytest.fixture
def document(user, domain_file):
    domain_file(PART, "part.yaml")
    user.open(domain_file(MAIN))
    return user.session.document


def texts(document):
    return [*document.editor.texts.values()]


def set_cost(document, cost, **options):
    document.apply("Set the cost", lambda d: d.set(("actions", "Light", "cost"), cost), **options)


def test_an_edit_shows_with_its_plan_and_is_undone_from_the_graph(user, document):
    costs = []
    user.session.notifier.subscribe(lambda: costs.append(user.session.moment.plan.cost))
    set_cost(document, 5)
    user.settle()
    assert texts(document) == [MAIN, PART.replace("2", "5")]
    assert set(costs) == {2, 5}
    user.keys("Ctrl+Z")
    user.wait(lambda: costs[-1] == 2)
    assert not document.editor.unsaved
    user.keys("Ctrl+Shift+Z")
    user.wait(lambda: costs[-1] == 5)


def test_a_drag_is_one_step_and_the_next_drag_another(user, document):
    for drag, costs in enumerate([(3, 4, 5, 6), (7, 8)]):
        for cost in costs:
            set_cost(document, cost, merge=drag)
    user.settle()
    for cost in "862":
        assert texts(document)[1] == PART.replace("2", cost)
        user.keys("Ctrl+Z")


def test_undo_takes_back_edits_and_what_ifs_in_their_order(user, document):
    set_cost(document, 5)
    user.settle()
    user.change(user.window.panels.state, "Lit")
    user.keys("Ctrl+Z")
    assert (document.what_if.is_untouched, bool(document.editor.unsaved)) == (True, True)
    user.keys("Ctrl+Z")
    assert not document.editor.unsaved


def test_a_rename_across_files_is_one_step(user, document):
    document.apply("Rename", lambda draft: rename(draft, Symbol(NameKind.FACT, "Lit"), "Bright"))
    user.settle()
    assert texts(document) == [text.replace("Lit", "Bright") for text in (MAIN, PART)]
    user.keys("Ctrl+Z")
    assert texts(document) == [MAIN, PART]


def test_an_edit_that_would_not_load_is_refused_with_the_reason(user, document):
    answers = []
    set_cost(document, "1 + Lt", done=answers.append)
    user.settle()
    assert answers == ["Set the cost: unknown fact 'Lt'; did you mean 'Lit'?"]
    assert (texts(document), user.session.next_undo()) == ([MAIN, PART], None)


def test_typing_and_a_save_during_an_edit_lose_nothing(user, document, tmp_path):
    set_cost(document, 5)
    document.editor.edit(str(tmp_path / "part.yaml"), PART + "# typed")
    document.editor.save()
    user.settle()
    assert (tmp_path / "part.yaml").read_text() == PART.replace("2", "5") + "# typed"


def test_pddl_says_that_it_is_read_only(user, domain_file):
    actions = "(define (domain d) (:predicates (lit)) (:action Light :effect (lit)))"
    user.open(domain_file(f"{actions}(define (problem p) (:domain d) (:goal (lit)))", "d.pddl"))
    set_cost(user.session.document, 5)
    assert user.window.error_banner.label.text().startswith("This domain is PDDL")


@pytest.mark.parametrize("seed", seeds(10))
def test_undoing_random_edits_restores_every_byte(qtbot, tmp_path, seed):
    edits, session = RandomEdits(seed), Session()
    (path := tmp_path / edits.file).write_bytes(data := edits.text().encode("utf-16"))
    session.open_document(load_source(DomainSource.of(str(path))), WhatIf())
    document, answers = session.document, []

    def saved():
        document.editor.save(lambda: answers.append("saved"))
        qtbot.waitUntil(lambda: session.pump() or answers[-1:] == ["saved"], timeout=30_000)
        return answers.pop() and path.read_bytes()

    for _ in range(8):
        document.apply("Edit", edits.next_edit()[1], done=answers.append)
    edited = saved()
    for redo, expected in ((False, data), (True, edited)):
        while session.next_undo(redo=redo):
            session.undo(redo=redo)
        assert saved() == expected
    session.shut_down()
    assert (answers, edited != data) == ([""] * 8, True)


def test_a_new_domain_is_untitled_until_it_is_saved_and_keeps_its_undo(user, tmp_path):
    user.click_row(user.window.panels.start.files, "starter")
    user.settle()
    assert user.window.windowTitle() == "Untitled – GOAP Studio"
    user.append("# mine")
    user.keys("Ctrl+S")
    user.name_files(path := tmp_path / "cook.yaml")
    assert (user.window.windowTitle(), goap.load(path).name) == ("cook – GOAP Studio", "cook")
    assert user.session.preferences.recent[0].title == "cook.yaml"
    user.keys("Ctrl+Z")
    user.keys("Ctrl+S")
    user.settle()
    assert "# mine" not in path.read_text()


def test_closing_a_new_domain_offers_to_save_it(user, tmp_path):
    user.keys("Ctrl+N")
    user.pick("Empty")
    user.session.document.apply("Add", lambda draft: draft.declare(("facts", "Lit"), False))
    user.keys("Ctrl+W")
    user.answer("Save")
    user.name_files(path := tmp_path / "lamp.yaml")
    assert user.session.document is None
    assert path.read_text() == "goap: 1\n\nfacts:\n  Lit: false\n\nactions:\n\ngoals:\n"


def test_an_untitled_domain_is_recovered(studio):
    with studio() as user:
        user.keys("Ctrl+N")
        user.pick("From the sample woodcutter")
        user.append("# mine")
        user.session.shut_down()
    with studio() as user:
        user.answer("Restore")
        assert user.window.panels.source.edit.text.endswith("# mine")
        assert user.window.windowTitle() == "• Untitled – GOAP Studio"
