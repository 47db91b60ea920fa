"""Editing, reloading and saving."""

import pytest
from PySide6.QtCore import QPoint

import goap
from studio import theme

LAMP = """\
facts: {Lit: false}  # Dark at first.
actions:
  Light: {effects: Lit, cost: 2}
goals: {See: {wants: Lit}}
"""
DOUSE = "scenarios: {day: {Lit: true}}"


@pytest.fixture
def lamp(user, domain_file):
    user.open(path := domain_file(LAMP))
    return path


def on_disk(path):
    return path.read_text(encoding="utf-8")


def test_keys_values_and_comments_are_highlighted(user, lamp):
    user.keys("Alt+5")
    edit = user.window.panels.source.edit
    edit.grab()
    line = edit.document().firstBlock()
    inks = {
        line.text()[part.start :][: part.length]: part.format.foreground().color().name()
        for part in line.layout().formats()
    }
    dark = theme.DARK
    assert (inks["facts"], inks["false"]) == (dark.selection, dark.holds)
    assert inks["# Dark at first."] == dark.dim


def test_a_change_on_disk_reloads_and_keeps_the_view_the_selection_and_the_changes(user, lamp):
    user.change(user.window.panels.state, "Lit")
    user.click_node("Light")
    user.keys("Ctrl+=")
    user.drag(QPoint(20, 20), QPoint(90, 120))
    place, zoom = user.box("Light"), user.window.panels.graph.canvas.zoom

    lamp.write_text(LAMP.replace("  Light", "  Wait: {effects: Lit, cost: 9}\n  Light"), "utf-8")
    user.wait(lambda: "Wait" in user.looks())
    assert (user.look("Light").selected, user.look("Lit").changed) == (True, True)
    assert user.window.panels.graph.canvas.zoom == zoom
    assert (user.box("Light").center() - place.center()).manhattanLength() <= 4


def test_a_broken_file_keeps_the_last_good_graph_and_has_its_error_on_its_line(user, lamp):
    lamp.write_text(LAMP.replace("wants: Lit", "wants: Litt"), "utf-8")
    user.wait(lambda: user.session.document.diagnostics.errors)
    assert user.steps() == {"Light": "1"}
    assert user.window.toolbar.status.text() == "✗ domain.yaml does not load"

    user.click_row(user.window.panels.problems.row_list, "✗ error")
    edit = user.window.panels.source.edit
    assert edit.textCursor().blockNumber() == 3
    assert "unknown fact 'Litt'" in edit.messages[4].message

    lamp.write_text(LAMP, "utf-8")
    user.wait(lambda: not edit.messages)
    assert edit.text == LAMP


def test_a_focus_ends_when_its_node_is_renamed(user, lamp):
    user.click_node("See")
    user.press("Focus")
    lamp.write_text(LAMP.replace("See", "Look"), "utf-8")
    user.wait(lambda: "Look" in user.looks())


def test_a_file_that_is_broken_from_the_first_opens_on_its_text(user, domain_file):
    user.open(domain_file(LAMP.replace("wants: Lit", "wants: Litt")))
    assert user.window.panels.source.isVisible()
    assert list(user.window.panels.source.edit.messages) == [4]


def test_a_change_to_an_included_file_reloads(user, domain_file):
    part = domain_file(LAMP, "part.yaml")
    user.open(domain_file("include: part.yaml"))
    part.write_text(LAMP.replace("cost: 2", "cost: 31"), "utf-8")
    user.wait(lambda: user.look("Light").detail == "cost 31")
    user.click_node("Light")
    user.keys("F12")
    assert "File: part.yaml ▾" in user.buttons()


def test_the_views_follow_typing_and_only_a_save_writes(user, lamp):
    user.append(DOUSE)
    user.wait(lambda: "day" in user.session.domain.scenarios)
    assert on_disk(lamp) == LAMP
    user.keys("Ctrl+S")
    user.settle()
    assert on_disk(lamp) == LAMP + DOUSE
    assert not user.window.windowTitle().startswith("•")


def test_find_goes_to_a_line(user, lamp):
    user.keys("Alt+5")
    user.keys("Ctrl+F")
    user.type("cost")
    assert user.window.panels.source.edit.textCursor().blockNumber() == 2


@pytest.mark.parametrize(
    ("answer", "kept", "shown"),
    [
        ("Cancel", LAMP + "# theirs", LAMP + "# mine"),
        ("Overwrite", LAMP + "# mine", LAMP + "# mine"),
        ("Discard", LAMP + "# theirs", LAMP + "# theirs"),
    ],
    ids=["cancel", "overwrite", "discard"],
)
def test_an_outside_change_meets_an_edit_and_the_user_decides(user, lamp, answer, kept, shown):
    user.append("# mine")
    lamp.write_text(LAMP + "# theirs", "utf-8")
    user.wait(lambda: "changed on disk" in user.window.panels.source.status.text())
    user.keys("Ctrl+S")
    user.answer(answer)
    user.wait(lambda: user.window.panels.source.edit.text == shown)
    assert on_disk(lamp) == kept


@pytest.mark.parametrize("keys", ["Ctrl+W", "Ctrl+Q", "Ctrl+R"])
def test_nothing_drops_an_unsaved_edit_without_asking(user, lamp, keys):
    user.append("# mine")
    user.keys(keys)
    user.answer("Cancel")
    assert user.window.panels.source.isVisible()
    assert user.window.panels.source.edit.text.endswith("# mine")
    user.keys(keys)
    user.answer("Save")
    assert on_disk(lamp) == LAMP + "# mine"
    user.wait(lambda: user.window.panels.source.isVisible() is (keys == "Ctrl+R"))


def test_opening_another_domain_asks_about_an_unsaved_edit(user, lamp):
    user.append("# mine")
    user.open("woodcutter")
    user.answer("Discard")
    assert ("GetAxe" in user.steps(), on_disk(lamp)) == (True, LAMP)


def test_a_sample_is_saved_as_a_copy(user, tmp_path):
    user.open("woodcutter")
    user.change(user.window.panels.state, "Energy", "7")
    user.press("Save as a scenario")
    user.answer("Save", "spent")
    user.keys("Ctrl+S")
    user.name_files(tmp_path / "mine.yaml")
    assert "spent" in goap.load(tmp_path / "mine.yaml").scenarios
    assert user.session.document.source.title == "mine.yaml"
    user.open("woodcutter")
    assert "spent" not in user.session.domain.scenarios
