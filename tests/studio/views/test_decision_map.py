import pytest
from PySide6.QtCore import QPointF

import goap
from studio import theme
from tests.support.games import Game

CAMP = """
facts:
  Hunger: {type: int, min: 0, max: 9}
  Food: {type: int, min: 0, max: 4}
  Raining: false
  Fed: false
actions:
  Eat: {requires: Food > 0, effects: Fed, cost: 5 - Food}
goals:
  Feed: {wants: Fed, when: Hunger >= 5 and not Raining}
"""
LONG_WAY = """
facts: {Winged: false, Shod: true, Miles: 0}
actions:
  Fly: {requires: Winged, effects: Miles = 11000}
  Walk: {requires: Shod, effects: Miles += 1}
goals:
  Arrive: {wants: Miles >= 11000}
"""


@pytest.fixture
def plot(user, domain_file):
    user.open(domain_file(CAMP))
    user.keys("Alt+4")
    user.settle()
    return user.window.panels.decision_map.plot


def place(plot, i, j):
    return plot.mapFromScene(plot.view_box.mapViewToScene(QPointF(i + 0.5, j + 0.5)))


def legend(user):
    return {row.text: row.value for row in user.window.panels.decision_map.legend.rows[1:]}


def test_the_map_tells_a_winner_from_no_goal_and_no_plan(user, plot):
    assert legend(user) == {"Feed": "40%", "no goal": "50%", "no plan": "10%"}
    assert (
        plot.viewport().grab().toImage().pixelColor(place(plot, 9, 1)).name()
        == theme.DARK.series[0]
    )

    user.qtbot.mouseMove(plot.viewport(), place(plot, 7, 0))
    user.wait(lambda: "Hunger = 7, Food = 0" in user.window.panels.decision_map.readout.text())
    assert "no plan" in user.window.panels.decision_map.readout.text()


def test_a_click_makes_that_state_current_and_needs_no_new_sweep(user, plot):
    sweep = user.session.decision_map.sweep
    user.click(plot.viewport(), place(plot, 8, 3))
    user.settle()
    state = user.read(user.window.panels.state)
    assert (state["Hunger"], state["Food"], plot.current) == ("8", "3", (8, 3))
    assert user.read(user.window.panels.decision)["Feed"].endswith("chosen")
    assert user.session.decision_map.sweep is sweep


def test_the_map_follows_its_facts_its_colouring_and_the_other_facts(user, plot):
    user.choose("Colour", "cost")
    assert list(legend(user))[:4] == ["1", "2", "3", "4"]
    user.choose("Up", "Raining")
    assert legend(user) == {"no goal": "75%", "no plan": "25%"}
    user.change(user.window.panels.state, "Food", "4")
    assert legend(user) == {"1": "25%", "no goal": "75%"}


def test_a_games_moment_is_mapped_with_the_goals_that_it_passes_over(user, host):
    idle = "  Idle: {wants: Sat, priority: -9}\n"
    text = CAMP.replace("  Fed: false", "  Fed: false\n  Sat: false") + idle
    game = Game(goap.loads(text.replace("goals:", "  Sit: {effects: Sat}\ngoals:")))
    host(game.crowd).attach().run(0.1)
    user.keys("Alt+4")
    user.settle()
    assert legend(user) == {"Feed": "40%", "Idle": "60%", "Feed: no plan": "10%"}

    plot = user.window.panels.decision_map.plot
    user.qtbot.mouseMove(plot.viewport(), place(plot, 7, 0))
    user.wait(lambda: "no plan for Feed, so Idle" in user.window.panels.decision_map.readout.text())
    user.click(plot.viewport(), place(plot, 8, 3))
    user.settle()
    assert user.read(user.window.panels.decision)["Feed"].endswith("chosen")
    assert game.agent.facts["Hunger"] == 0


def test_viewing_a_games_map_leaves_no_what_if_open(user, host):
    host(Game(goap.loads(CAMP)).crowd).attach().run(0.1)
    for keys in ("Alt+4", "Alt+1"):
        user.keys(keys)
        user.settle()
    assert not user.window.panels.what_if.isVisible()


def test_a_search_too_long_for_the_map_is_not_called_no_plan(user, domain_file):
    user.open(domain_file(LONG_WAY + "limits: {max_expansions: 200000}"))
    user.keys("Alt+4")
    user.settle()
    assert legend(user) == {"Arrive": "50%", "undecided": "25%", "no plan": "25%"}

    plot = user.window.panels.decision_map.plot
    user.qtbot.mouseMove(plot.viewport(), place(plot, *plot.current))
    user.wait(
        lambda: "Arrive needs a longer search" in user.window.panels.decision_map.readout.text()
    )
    assert user.read(user.window.panels.decision)["Arrive"].endswith("chosen")


def test_a_domain_with_one_fact_says_why_it_has_no_map(user, domain_file):
    user.open(domain_file("facts: {Lit: false}"))
    user.keys("Alt+4")
    assert "needs two facts" in user.window.panels.decision_map.view_frame.message.text()
