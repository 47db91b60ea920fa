"""Completion, indentation, finding, and the commands on names."""

import pytest
from PySide6.QtWidgets import QLineEdit

import goap
from goap.editing.completion import complete
from studio.widgets.completer import Completer

PART = "facts: {Lit: false}\nactions:\n  Light:\n    effects: Lit\n"
MAIN = "include: part.yaml\ngoals:\n  See: {wants: Lit}\n"


@pytest.fixture
def edit(user, domain_file):
    domain_file(PART, "part.yaml")
    user.open(domain_file(MAIN))
    user.keys("Alt+5")
    user.window.panels.source.edit.setFocus()
    return user.window.panels.source.edit


def caret(user):
    place = user.session.document.editor.caret
    return place.file.rpartition("/")[2], place.line, place.column


def run(user, keys):
    user.keys(keys)
    user.settle()


def test_a_goal_is_typed_with_completion_and_indentation(user, edit):
    user.append("  Rest:")
    user.keys("Return")
    for typed in ("wa", "not li"):
        user.type(typed, enter=False)
        user.wait(edit.completer.isVisible)
        user.keys("Return")
    assert edit.text == MAIN + "  Rest:\n    wants: not Lit"
    assert not edit.completer.isVisible()


def test_a_one_line_field_gets_the_same_completer(user):
    domain, field = goap.sample("woodcutter"), QLineEdit(user.window)
    completer = Completer(field, lambda typed: complete(domain, ("goals", "Rest", "when"), typed))
    field.show()
    field.setFocus()
    user.type("not has", enter=False)
    user.wait(completer.isVisible)
    user.keys("Down")
    user.keys("Tab")
    assert field.text() == "not HasWood"


def test_selected_lines_are_indented_outdented_and_commented_in_one_step_each(user, edit):
    user.keys("Down")
    user.keys("Ctrl+Shift+End")
    for keys, lines in [
        ("Tab", "  goals:\n    See"),
        ("Ctrl+/", "  # goals:\n  #   See"),
        ("Ctrl+/", "  goals:\n    See"),
        ("Shift+Backtab", "goals:\n  See"),
        ("Ctrl+Z", "  goals:\n    See"),
    ]:
        user.keys(keys)
        assert edit.text == MAIN.replace("goals:\n  See", lines)


def test_text_is_replaced_once_or_everywhere(user, edit):
    user.keys("Ctrl+H")
    user.type("s:", enter=False)
    bar = user.window.panels.source.find_bar
    assert bar.count.text() == "1 of 2"
    bar.replacement.setFocus()
    user.type("s :")
    assert edit.text == MAIN.replace("goals:", "goals :")
    user.press("All")
    assert edit.text == MAIN.replace("s:", "s :")
    user.keys("Esc")
    assert (bar.isVisible(), edit.hasFocus()) == (False, True)


def test_definitions_and_uses_are_found_across_files(user, edit):
    edit.go_to(3, 17)
    run(user, "F12")
    assert caret(user) == ("part.yaml", 1, 9)
    run(user, "Shift+F12")
    palette = user.window.menus.view.palette
    assert user.read(palette) == {
        "See › wants: Lit": "domain.yaml:3",
        "Light › effects: Lit": "part.yaml:4",
    }
    user.keys("Return")
    assert caret(user) == ("domain.yaml", 3, 16)
    edit.go_to(1, 12)
    run(user, "F12")
    assert edit.text == PART


def test_the_name_at_the_cursor_is_renamed_in_every_file(user, edit):
    edit.go_to(3, 17)
    run(user, "Ctrl+F2")
    user.answer("Rename", "Bright")
    texts = user.session.document.editor.texts.values()
    assert [*texts] == [text.replace("Lit", "Bright") for text in (MAIN, PART)]


def test_a_selected_node_is_duplicated_and_a_delete_says_what_would_break(user, edit):
    user.keys("Alt+1")
    user.settle()
    user.click_node("Light")
    run(user, "Ctrl+Shift+D")
    assert user.look("Light2").selected
    run(user, "Del")
    assert [*user.session.domain.actions] == ["Light"]
    user.click_node("Lit")
    run(user, "Del")
    assert "goals › See › wants: Lit  (domain.yaml:3)" in user.dialog().question.text
    user.answer("Delete")
    assert not user.session.domain.facts


@pytest.mark.parametrize("way", ["click", "keys"])
def test_a_misspelt_name_is_fixed(user, edit, way):
    user.append("  Rest: {wants: not Lt, weigt: 2}")
    user.wait(lambda: len(user.session.document.diagnostics.errors) == 2)
    if way == "click":
        user.click_row(user.window.panels.problems.row_list, "Fix: Change it to Lit")
    else:
        user.keys("Alt+Return")
        user.keys("Return")
    user.settle()
    assert edit.text == MAIN + "  Rest: {wants: not Lit, weigt: 2}"


def test_messages_have_no_backticks(user, edit):
    user.append("actions: {Walk: {go: true}}")
    user.wait(lambda: edit.messages and user.session.document.diagnostics.errors)
    assert edit.messages[4].message == "go needs a target to go to"
    assert "go needs a target to go to" in user.read(user.window.panels.problems)
