"""Three clicks or fewer lead from a run to the form of the action or goal that is at fault."""

import pytest

import goap
from tests.support.games import Game

MISSING_EFFECT = """
name: mine
facts: {Laden: false, Free: {belief: not Laden}, Ore: 0}
actions:
  Dig: {requires: Free, effects: Laden, duration: 1}
  Unload: {requires: Laden, effects: Ore += 1, duration: 1}
goals:
  Deliver: {wants: Ore >= 1, priority: 50}
  Rest: {when: Ore >= 1, wants: Free, priority: 10}
"""
WRONG_COST = """
name: wood
facts: {Felled: false, Logs: false}
actions:
  Gather: {effects: Logs, cost: 20, duration: 2}
  Split: {requires: Felled, effects: [Logs, not Felled]}
  Fell: {effects: Felled, cost: 400}
goals: {Stock: {wants: Logs, then: not Logs}}
"""
DITHERING = """
name: yard
replan: {preempt_every: 0.5}
facts: {Away: true, Mended: false, Stocked: false}
actions:
  Approach: {effects: not Away, duration: 1}
  Return: {effects: Away, duration: 1}
  Repair: {requires: not Away, effects: Mended, duration: 9}
  Store: {requires: Away, effects: Stocked, duration: 9}
goals:
  Stock: {wants: Stocked, priority: 40 if Away else 45}
  Mend: {wants: Mended, priority: 90 if Away else 20}
"""


@pytest.fixture
def open_run(user, tmp_path):
    def open_run(domain):
        game = Game(domain)
        with goap.record(game.crowd, path := tmp_path / "run.goaprec"):
            game.tick(200)
        user.open(path)
        user.session.navigation.seek(None)
        return user.window.panels

    return open_run


def click(user, row_list, words):
    def find():
        return next((row.text for row in row_list.rows if words in row.text), None)

    user.wait(find)
    user.click_row(row_list, find())


def test_a_missing_effect_is_named_on_the_why_page(user, open_run):
    panels = open_run(MISSING_EFFECT)
    user.press("Why?")
    click(user, panels.why.why, "Does Unload lack an effect?")
    assert "Unload" in user.read(panels.inspector)


def test_actions_that_never_ran_lead_to_the_dearest_and_to_why_not(user, open_run):
    panels = open_run(WRONG_COST)
    user.keys("Alt+7")
    click(user, panels.report.row_list, "never ran")
    assert user.read(panels.inspector)["Cost"] == "400"
    click(user, panels.report.moments, "Ask about Split")
    click(user, panels.why.why_not, "Fell costs 400 of that")
    assert user.session.navigation.selection.name == "Fell"


def test_goals_that_take_over_from_each_other_lead_to_the_priority_that_moved(user, open_run):
    panels = open_run(DITHERING)
    user.show_pane("Flags")
    click(user, panels.flags.row_list, "took over from each other")
    user.wait(panels.report.moments.isVisible)
    assert "Mend" in user.read(panels.inspector)
    assert "the priority of Mend fell from 90 to 20" in user.says(panels.decision)
