"""Unsaved text counts everywhere, is written only when asked, and is never dropped unasked."""

import shutil

import pytest

import goap
from goap.formats.writer import dumps
from goap.simulation.headless import HeadlessSimulation
from studio.models import diagnostics
from studio.models.game import launching

PART = "facts: {Lit: false}\nactions:\n  Light: {effects: Lit, cost: 2}\n"
MAIN = "include: parts/part.yaml\ngoals: {See: {wants: Lit}}\n"
SPARK = "  Spark: {effects: Lit, cost: 1}"


@pytest.fixture
def files(user, domain_file, tmp_path):
    (tmp_path / "parts").mkdir()
    part, main = domain_file(PART, "parts/part.yaml"), domain_file(MAIN, "main.yaml")
    user.open(main)
    return main, part


def text(user):
    return user.window.panels.source.edit.text


def source_status(user):
    return user.window.panels.source.status.text()


def undo(user):
    user.window.panels.source.edit.setFocus()
    user.keys("Ctrl+Z")


@pytest.mark.parametrize(("keys", "section"), [("Ctrl+T", "tests"), ("Ctrl+Shift+N", "scenarios")])
def test_saving_an_entry_writes_only_that_entry_and_keeps_undo(user, files, keys, section):
    main, part = files
    user.append("# in the part", "part.yaml")
    user.append("name: mine", "main.yaml")
    user.wait(lambda: user.session.domain.name == "mine" and user.session.document.is_planned)
    user.keys(keys)
    user.answer("Save", "dark")
    assert list(getattr(goap.load(main), section)) == ["dark"]
    assert ("name: mine" in main.read_text(), part.read_text()) == (False, PART)
    assert ("name: mine" in text(user), "dark" in text(user)) == (True, True)
    assert source_status(user) == "Not saved yet: main.yaml, part.yaml."

    undo(user)
    assert text(user) == MAIN + "name: mine"
    undo(user)
    assert text(user) == MAIN
    user.keys("Ctrl+Shift+Z")
    user.keys("Ctrl+Shift+Z")
    user.keys("Ctrl+S")
    user.settle()
    assert main.read_text() == text(user) != MAIN


def test_an_entry_that_needs_unsaved_text_stays_unsaved_with_it(user, files):
    user.append(SPARK, "part.yaml")
    user.wait(lambda: user.session.moment.plan and user.session.moment.plan.steps == ("Spark",))
    user.keys("Ctrl+T")
    user.answer("Save", "sparks")
    assert [file.read_text() for file in files] == [MAIN, PART]
    user.wait(lambda: "sparks" in user.session.domain.tests)
    user.keys("Ctrl+S")
    user.settle()
    assert goap.load(files[0]).tests["sparks"].plan == ("Spark",)


def test_an_entry_goes_into_a_file_that_changed_on_disk_and_loses_neither_version(user, files):
    user.append("# mine")
    files[0].write_text("# theirs\n" + MAIN)
    user.wait(lambda: "changed on disk" in source_status(user) and user.session.document.is_planned)
    user.keys("Ctrl+T")
    user.answer("Save", "dark")
    assert files[0].read_text().startswith("# theirs\n" + MAIN + "tests:")
    assert ("# mine" in text(user), "changed on disk" in source_status(user)) == (True, True)


def test_written_costs_can_be_undone_and_so_can_the_typing_before_them(user, files):
    user.append("# mine", "part.yaml")
    user.keys("Alt+1")
    user.click_node("Light")
    user.change(user.window.panels.inspector, "Try a cost", "9")
    user.press("Write to the file")
    user.wait(lambda: "cost: 9" in text(user))
    undo(user)
    assert text(user) == PART + "# mine"
    undo(user)
    assert text(user) == files[1].read_text() == PART


def test_a_change_on_disk_after_a_wide_character_lands_in_its_place(user, domain_file):
    user.open(path := domain_file(before := "# 🪓🪓\n" + PART))
    user.keys("Alt+5")
    path.write_text(after := before.replace("cost: 2", "cost: 31"), "utf-8")
    user.wait(lambda: "31" in text(user))
    assert text(user) == after


def test_an_unsaved_include_is_pushed_and_only_then_does_the_game_have_it(user, files, host):
    crowd = HeadlessSimulation(goap.load(files[0])).crowd
    [agent] = crowd.agents.values()
    game = host(crowd).attach()
    user.keys("Alt+5")
    assert source_status(user) == "The game has this version."
    said = []
    user.append(SPARK[:1], "part.yaml")
    user.session.notifier.subscribe(lambda: said.append(source_status(user)))
    user.type(SPARK[1:], enter=False)
    user.wait(lambda: "adds Spark" in source_status(user))
    assert not [line for line in said if "has this version" in line]

    user.keys("Ctrl+Shift+P")
    user.wait(lambda: source_status(user) == "The game has this version. Not saved yet.")
    assert "Spark" in agent.domain.actions
    assert files[1].read_text() == PART
    game.end()
    user.wait(lambda: source_status(user).startswith("The game had this version."))


def test_a_game_with_no_agent_is_not_said_to_have_the_file(user, files, host):
    launching.attach(user.session, host(goap.Crowd()).link.listing)
    user.wait(lambda: user.session.live.client)
    user.keys("Alt+5")
    assert "reported no version" in source_status(user)


def test_checks_in_another_process_see_an_unsaved_include(user, files, monkeypatch):
    monkeypatch.setattr(diagnostics, "_MAX_ACTIONS_IN_THREAD", 0)
    user.append(SPARK, "part.yaml")
    found = user.session.document.diagnostics
    user.wait(lambda: "dominated-action" in [finding.code for finding in found.findings])


def test_unsaved_pddl_counts(user, domain_file):
    actions = "(define (domain d) (:predicates (lit)) (:action light :effect (lit)))"
    problem = "(define (problem p) (:domain d) (:init) (:goal (lit)))"
    user.open(domain_file(actions, "d.pddl"), domain_file(problem, "p.pddl"))
    user.append("")
    user.keys("Backspace")
    user.type("(:action spark :effect (lit)))", enter=False)
    user.wait(lambda: "spark" in user.session.domain.actions)


def test_unsaved_python_is_saved_before_a_push_and_never_run_as_it_is_typed(
    user, host, domain_file
):
    data = domain_file(dumps(goap.sample("woodcutter"), "w.yaml"), "w.yaml")
    code = domain_file(before := f"import goap\ndomain = goap.load({str(data)!r})\n", "game.py")
    user.open(code)
    user.answer("Run and open")
    host("woodcutter").attach()
    user.append("import dataclasses as d; domain = d.replace(domain, min_cost=0.5)")
    assert source_status(user).startswith("Python is compared with the game once it is saved.")
    user.keys("Ctrl+Shift+P")
    assert code.read_text() == before
    user.answer("Save and go on")
    user.wait(lambda: user.session.domain.min_cost == 0.5)


def test_each_file_keeps_its_edits_and_its_cursor_and_undo_goes_through_all(user, files):
    user.append("# one")
    user.append("# two", "part.yaml")
    user.choose("File", "main.yaml •")
    assert user.window.panels.source.edit.textCursor().atEnd()
    undo(user)
    assert text(user) == PART
    undo(user)
    assert text(user) == MAIN
    assert not user.window.windowTitle().startswith("•")


def test_edits_follow_a_file_whose_include_is_spelled_anew(user, files):
    user.append(SPARK, "part.yaml")
    files[0].write_text(MAIN.replace("parts/", "parts/../parts/"))
    user.wait(lambda: ".." in user.session.document.editor.shown_file)
    assert "Spark" in user.session.domain.actions
    assert len(user.session.document.editor.buffers) == 2
    user.keys("Ctrl+S")
    user.settle()
    assert files[1].read_text() == PART + SPARK


@pytest.mark.parametrize("typed", ["", "# mine"])
@pytest.mark.parametrize("keys", ["Ctrl+S", "Ctrl+W", "Ctrl+Q"])
def test_a_deleted_file_is_asked_about_and_saved_again(user, files, keys, typed):
    user.append(typed)
    files[0].unlink()
    user.wait(
        lambda: "deleted" in source_status(user) and not user.session.document.diagnostics.errors
    )
    user.wait(lambda: user.status() == "✗ main.yaml was deleted")
    user.keys(keys)
    if keys != "Ctrl+S":
        assert "kept only here: main.yaml" in user.dialog().question.text
        user.answer("Save")
    user.wait(files[0].exists)
    assert files[0].read_text() == MAIN + typed


def test_a_deleted_include_is_saved_again_with_its_folder(user, files):
    shutil.rmtree(files[1].parent)
    user.wait(lambda: user.window.windowTitle().startswith("•"))
    user.keys("Ctrl+S")
    user.wait(lambda: files[1].exists() and not user.session.document.diagnostics.errors)
    assert files[1].read_text() == PART


def test_a_deleted_file_that_the_domain_no_longer_needs_stays_deleted(user, files):
    files[0].write_text(PART)
    files[1].unlink()
    user.wait(lambda: len(user.session.document.editor.buffers) == 1)
    user.keys("Ctrl+W")
    assert (user.session.document, files[1].exists()) == (None, False)


def test_a_deleted_file_can_be_let_go(user, files):
    files[0].unlink()
    user.wait(lambda: user.window.windowTitle().startswith("•"))
    user.keys("Ctrl+Q")
    user.answer("Discard")
    user.wait(lambda: not user.window.isVisible())
    assert not files[0].exists()


@pytest.mark.parametrize("answer", ["Discard my edits", "Keep both"])
def test_a_conflict_in_one_file_leaves_the_edits_of_another_alone(user, files, answer):
    main, part = files
    user.append("# two", "part.yaml")
    user.append("# one", "main.yaml")
    main.write_text(MAIN + "# theirs")
    user.keys("Ctrl+W")
    assert "main.yaml, part.yaml" in user.dialog().question.text
    user.answer("Save")
    user.answer(answer)
    user.wait(lambda: user.session.document is None)
    assert (main.read_text(), part.read_text()) == (MAIN + "# theirs", PART + "# two")
    copies = [path.read_text() for path in main.parent.glob("main.mine.yaml")]
    assert copies == [MAIN + "# one"] * (answer == "Keep both")


def test_a_copy_never_replaces_an_included_file_and_asks_about_any_other(user, files, domain_file):
    user.keys("Ctrl+Shift+S")
    user.name_files(files[1])
    assert "part of the open domain" in user.window.error_banner.label.text()
    user.keys("Ctrl+Shift+S")
    user.name_files(other := domain_file("# precious"))
    assert (files[1].read_text(), other.read_text()) == (PART, "# precious")
    user.answer("Replace")
    assert other.read_text() == MAIN


def test_an_export_asks_unless_it_replaces_an_earlier_one(user, files, domain_file):
    user.keys("Ctrl+Shift+E")
    user.name_files(picture := domain_file("digraph { mine }", "out.dot"))
    assert picture.read_text() == "digraph { mine }"
    user.answer("Replace")
    first = picture.read_text()
    user.change(user.window.panels.state, "Lit")
    user.keys("Ctrl+Shift+E")
    user.name_files(picture)
    assert picture.read_text() not in (first, "digraph { mine }")
