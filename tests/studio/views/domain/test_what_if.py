"""The What if panel, and the values that can be edited."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

import goap

FIRE = """\
# Keep warm.
facts:
  Wood: {type: int, min: 0, max: 5, initial: 2}  # Logs at hand.
  Warm: false
  Sky: {values: [Clear, Rain, Snow]}
actions:
  Burn: {requires: [Wood > 0, Sky != Rain], effects: [Warm, Wood -= 1], cost: 2}
  Run: {effects: Warm, cost: 5}
goals:
  Thaw: {wants: Warm, priority: 10}
"""


@pytest.fixture
def fire(user, domain_file):
    user.open(path := domain_file(FIRE))
    return path


def test_a_changed_fact_replans_is_marked_and_can_be_undone_and_redone(user, fire):
    window = user.window
    user.change(window.panels.state, "Wood", "0")
    assert (user.strip(), user.read(window.panels.decision)["Thaw"]) == (
        "Thaw: Run",
        "10 − 5 = 5  chosen",
    )
    assert (user.look("Wood").changed, user.read(window.panels.what_if)["Wood"]) == (True, "2 → 0")

    user.press("Undo")
    user.settle()
    assert (user.strip(), user.look("Wood").changed) == ("Thaw: Burn", False)
    assert not window.panels.what_if.isVisible()
    user.keys("Ctrl+Shift+Z")
    user.settle()
    assert user.strip() == "Thaw: Run"


def test_a_bool_toggles_and_an_enum_offers_its_values(user, fire):
    user.change(user.window.panels.state, "Sky")
    user.pick("Rain")
    assert user.strip() == "Thaw: Run"
    user.change(user.window.panels.state, "Warm")
    assert user.read(user.window.panels.decision)["Thaw"] == "already met"
    user.change(user.window.panels.state, "Warm")
    assert list(user.read(user.window.panels.what_if)) == ["WHAT IF", "Sky"]


def test_a_cost_is_changed_and_an_action_switched_off_without_moving_the_graph(user, fire):
    drawing = user.window.panels.graph.canvas.drawing
    user.click_node("Run")
    user.keys("F2")
    user.type("1")
    user.settle()
    assert (user.strip(), user.look("Run").detail) == ("Thaw: Run", "cost 1")

    user.change(user.window.panels.inspector, "Switched on")
    assert (user.strip(), user.look("Run").detail) == ("Thaw: Burn", "switched off")
    user.press("Reset")
    user.settle()
    assert user.look("Run").detail == "cost 5"
    assert user.window.panels.graph.canvas.drawing is drawing


def test_an_action_is_switched_off_from_its_context_menu(user, fire):
    viewport, at = user.window.panels.graph.canvas.viewport(), user.box("Burn").center()
    user.qtbot.mouseClick(viewport, Qt.MouseButton.RightButton, pos=at)
    asked = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, viewport.mapToGlobal(at))
    QApplication.sendEvent(viewport, asked)
    user.pick("Switch it off")
    assert user.strip() == "Thaw: Run"


def test_a_value_that_does_not_fit_is_refused_with_the_reason(user, fire):
    user.change(user.window.panels.state, "Wood", "9")
    assert "from 0 to 5" in user.window.error_banner.label.text()
    user.click_node("Run")
    user.change(user.window.panels.inspector, "Try a cost", "cheap")
    assert "must be a number" in user.window.error_banner.label.text()
    assert not user.window.panels.what_if.isVisible()


def test_a_tried_cost_is_written_into_the_text_for_the_user_to_save(user, fire):
    user.click_node("Run")
    user.change(user.window.panels.inspector, "Try a cost", "1")
    user.press("Write to the file")
    user.wait(lambda: not user.window.panels.what_if.isVisible())
    assert user.window.panels.source.edit.text == FIRE.replace("cost: 5", "cost: 1")
    cursor = user.window.panels.source.edit.textCursor()
    assert cursor.block().text()[: cursor.positionInBlock()].endswith("cost: 1")
    assert fire.read_text(encoding="utf-8") == FIRE
    user.settle()
    assert user.session.moment.plan.steps == ("Run",)


def test_changes_are_saved_as_a_scenario_beside_the_comments(user, fire):
    user.change(user.window.panels.state, "Wood", "0")
    user.press("Save as a scenario")
    user.answer("Save", "no wood")
    assert fire.read_text(encoding="utf-8").startswith(FIRE)
    assert goap.load(fire).scenarios["no wood"].values == {"Wood": 0}
    assert "Scenario: no wood ▾" in user.buttons()
    assert (user.strip(), user.window.panels.what_if.isVisible()) == ("Thaw: Run", False)


def test_changes_are_saved_as_a_test_that_passes(user, fire):
    user.click_node("Burn")
    user.keys("Ctrl+D")
    user.settle()
    user.press("Save as a test")
    user.answer("Save", "runs with no fire")
    test = goap.load(fire).tests["runs with no fire"]
    assert (test.disabled, test.plan, test.cost) == (("Burn",), ("Run",), None)
    assert "test-failed" not in [
        finding.code for finding in user.session.document.diagnostics.findings
    ]


def test_a_name_that_is_taken_is_refused_and_the_file_stays(user, domain_file):
    user.open(path := domain_file(text := FIRE + "scenarios: {wet: {Sky: Rain}}\n"))
    user.keys("Ctrl+Shift+N")
    user.answer("Save", "wet")
    assert "already a scenario named 'wet'" in user.window.error_banner.label.text()
    assert path.read_text(encoding="utf-8") == text
