"""A long plan under the graph: its folded steps, its plots, and the state after a step."""

import pytest
from PySide6.QtCore import QPoint

HAULER = """
facts:
  Home: true
  Logs: {min: 0, max: 3}
  Stored: 0
actions:
  GoOut: {requires: Home, effects: not Home}
  Chop: {requires: [not Home, Logs < 3], effects: Logs += 1}
  GoHome: {requires: [not Home, Logs == 3], effects: [Home, Logs = 0, Stored += 3]}
goals:
  Stock: {wants: Stored >= 12}
"""


@pytest.fixture
def strip(user, domain_file):
    user.open(domain_file(HAULER))
    return user.window.panels.graph.plan


def values(user):
    state = user.read(user.window.panels.state)
    assert (state["Logs"], state["Stored"]) == (
        user.look("Logs").detail,
        user.look("Stored").detail,
    )
    return next(iter(state)), int(state["Logs"]), int(state["Stored"])


def test_repeats_and_cycles_are_folded_and_each_resource_has_a_plot(user, strip):
    assert user.strip() == "Stock: ( GoOut › Chop ×3 › GoHome ) ×4"
    rows = user.read(user.window.panels.inspector)
    assert (rows["1-20   4 rounds of"], rows["2-4   Chop ×3"]) == ("20", "3")
    plots = dict(strip.resources)
    assert (plots["Logs"][:7], plots["Stored"][::5]) == ([0, 0, 1, 2, 3, 0, 0], [0, 3, 6, 9, 12])


def test_a_click_on_a_step_shows_the_state_after_it(user, strip):
    user.click(strip, strip.box_of("Chop ×3").center().toPoint())
    assert values(user) == ("AFTER STEP 4", 3, 0)
    assert (user.look("Chop").selected, user.steps()["GoHome"][0]) == (True, "5")
    assert not any(row.editable for row in user.window.panels.state.row_list.rows)
    user.click_row(user.window.panels.inspector.row_list, "1-20")
    assert values(user) == ("AFTER STEP 20", 0, 12)
    user.keys("Esc")
    assert values(user) == ("STATE", 0, 0)


def test_a_plot_and_the_arrow_keys_reach_a_step_of_any_round(user, strip):
    user.click(strip, strip.box_of("Stored").center().toPoint() + QPoint(0, 5))
    assert values(user) == ("AFTER STEP 10", 0, 6)
    for key in ("Right", "Right", "Right", "Right", "Left"):
        user.qtbot.keySequence(strip, key)
    assert values(user) == ("AFTER STEP 13", 2, 6)
    assert user.strip() == "Stock: ( GoOut › Chop 2/3 › GoHome ) 3/4"


def test_a_new_plan_ends_the_selection_of_a_step(user, strip):
    user.click(strip, strip.box_of("GoHome").center().toPoint())
    user.session.change_what_if(lambda what_if: what_if.set_facts({"Stored": 9}))
    user.settle()
    assert values(user) == ("STATE", 0, 9)
    assert not strip.resources
