"""Stepping an anytime search through its phases: from a file, a game and a recording."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QPointF

from goap.search.record import ALGORITHM
from studio.models.debugger import stepper as stepping
from studio.models.debugger.tree import NodeStatus
from tests.studio.views.search.test_stepping import add_breakpoint, cards, show_tab, step_through

SHIPYARD = Path(__file__).parents[4] / "docs" / "shipyard.yaml"


@pytest.fixture
def search(user):
    step_through(user, SHIPYARD)
    return user.session.stepper.position.search


def sentence(user):
    return user.window.panels.search.sentence.text()


def number(user):
    return user.session.stepper.position.number


def runs_by_next_phase(user):
    """Step once in every stage, and return the names of their runs."""
    names = []
    for _ in user.session.stepper.position.search.stages:
        user.keys("F10")
        names.append(user.read(user.window.panels.node)["Method"])
        user.keys("Alt+]")
    return names


def test_each_phase_says_why_it_took_its_node_and_steps_back_into_the_one_before(user, search):
    assert "it has the lowest f" in sentence(user)
    user.keys("Alt+]")
    assert "Phase: first plan ▾" in user.buttons()
    assert sentence(user).startswith("Took the start: greedy search begins there")
    queues = []
    for _ in range(3):
        user.keys("F10")
        queues.append(re.search(r"lowest h, \d+, of (.*)\.\n", sentence(user))[1])
    assert queues[-1] == "all open nodes"
    assert "the nodes that follow the shopping list" in queues
    assert user.window.panels.open_list.row_list.rows[0].value == "g\th"

    user.choose("Phase", "improve")
    user.keys("F10")
    assert re.search(r": place 1 of \d+ in layer \d+, by g \+ [\d.]+ × h\.", sentence(user))
    assert user.window.panels.open_list.row_list.rows[1].text.startswith("layer ")
    assert "Not tried, as they are not on the shopping list" in user.says(user.window.panels.node)
    user.keys("Alt+[")
    user.keys("Shift+F10")
    assert "plan found" in dict(cards(user)).values()
    assert user.read(user.window.panels.node)["Method"] == "greedy search"


def test_a_repeated_step_is_one_card_beside_the_single_step(user, search):
    add_breakpoint(user, "On an action", "Fell")
    user.keys("Alt+]")
    assert user.read(user.window.panels.node)["needs 24 Board: 8 × Split"] == "8"
    user.keys("F5")
    assert {("Fell ×6", "expanding"), ("Fell", "open")} <= set(cards(user))
    assert user.read(user.window.panels.node_state)["Trunk"] == "0 → 6"
    assert "Fell\N{NO-BREAK SPACE}×6" in user.says(user.window.panels.node)
    user.keys("F9")
    assert not user.session.stepper.breakpoints.enabled

    user.press("Search from here")
    user.settle()
    assert user.session.stepper.problem.prior_actions[-6:] == ("Fell",) * 6


def test_a_node_that_a_beam_pruned_is_not_open_and_says_why(user, search):
    stepper = user.session.stepper
    stage = next(s for s in search.stages if len(search.trees[s.run].pruned))
    tree = search.trees[stage.run]
    node = int(tree.pruned[0])
    stepper.go_to(int(tree.removed_at[node]) + stage.offset, select=node)
    assert stepper.step.status(node) is NodeStatus.PRUNED
    assert (tree.name(node), "pruned") in cards(user)
    assert "Pruned: " in user.says(user.window.panels.node)
    assert node not in [row.payload for row in user.window.panels.open_list.row_list.rows]
    user.keys("Shift+F11")
    user.settle()
    assert not user.window.panels.search.overview.grab().isNull()
    user.keys("Alt+[")
    assert stepper.selected_node is None


def test_each_plan_is_compared_with_the_one_before(user, search):
    first, second = (plan.cost // 10**6 for plan in search.plans[:2])
    user.keys("Alt+.")
    assert "THE FIRST PLAN" in user.read(user.window.panels.node)
    user.keys("Alt+.")
    shown = user.read(user.window.panels.node)
    assert shown[f"cost {first} → {second}"] == f"saves {first - second}"
    changes = [cost for text, cost in shown.items() if text.startswith(("added", "dropped"))]
    assert sum(int(cost.replace("−", "-")) for cost in changes) == second - first
    assert "too high" not in user.says(user.window.panels.node)
    user.keys("Alt+,")
    assert number(user) == search.plans[0].step
    user.click_row(user.window.panels.node.row_list, "Plan 2")
    assert number(user) == search.plans[1].step


def test_a_click_on_the_chart_goes_to_that_step_and_the_end_says_why_it_stopped(user, search):
    chart, plan = user.window.panels.search_charts.progress, search.plans[1]
    assert chart.legend["best"].text() == "best –"
    spot = QPointF(chart.x_of(plan.step), plan.cost / 1e6)
    user.click(
        chart.plot.viewport(), chart.plot.mapFromScene(chart.plot.view_box.mapViewToScene(spot))
    )
    assert (number(user), chart.legend["best"].text()) == (plan.step, f"best {plan.cost // 10**6}")

    user.press("End")
    assert user.read(user.window.panels.node)["Ends with"] == search.result.cost_text
    assert "over the cheapest" in sentence(user)
    assert "It stopped" in user.says(user.window.panels.node)
    show_tab(user, "Profile")
    expanded = (row.value.split("\t")[2] for row in user.window.panels.profile.action_list.rows[1:])
    assert sum(int(n.replace(",", "")) for n in expanded) == search.steps - len(search.trees)


def test_a_long_search_with_no_plan_says_what_stopped_it(user, domain_file):
    text = SHIPYARD.read_text().replace("wants: Afloat", "wants: Afloat and Flax * Rope == 797")
    step_through(user, domain_file(text + "limits: {max_expansions: 3000}"))
    user.press("End")
    assert "It stopped with no plan for SetSail within 3,000 expansions." in user.read(
        user.window.panels.node
    )
    assert user.window.panels.search_charts.progress.legend["best"].text() == "best –"


def test_a_small_search_has_no_phases(user):
    step_through(user, "woodcutter")
    assert not user.window.panels.search_charts.progress.isVisible()
    assert not any(text.startswith("Phase") for text in user.buttons())


def confirm_through_every_phase(user):
    user.keys("F11")
    user.settle()
    names = runs_by_next_phase(user)
    assert {name.split()[0] for name in names} == {"A*", "greedy", "beam"}
    user.keys("Shift+F5")
    assert user.read(user.window.panels.node)["The game’s search"] == "✓ the same"
    assert user.status().startswith("✓ As in the game")


@pytest.fixture
def recording(tmp_path):
    path = tmp_path / "yard.goaprec"
    run = [sys.executable, "-m", "goap", "run", SHIPYARD, "--seconds", "5", "--record", path]
    subprocess.run(run, check=True, capture_output=True)
    return path


def test_a_recorded_search_is_repeated_and_confirmed(user, recording):
    user.open(recording)
    user.click_timeline(2)
    confirm_through_every_phase(user)


def test_a_live_search_is_repeated_and_confirmed(user):
    run = [sys.executable, "-m", "goap", "run", SHIPYARD, "--listen"]
    with subprocess.Popen(run, stdout=subprocess.DEVNULL) as game:
        try:
            games = user.window.panels.start.games
            user.wait(lambda: games.rows[1].payload)
            user.click_row(games, games.rows[1].text)
            user.wait(lambda: (now := user.session.moment) and now.choice and now.choice.search)
            confirm_through_every_phase(user)
        finally:
            game.terminate()


def test_a_search_of_another_version_is_marked_as_not_repeatable(user, recording, monkeypatch):
    """The studio stands for a later release, whose beams are narrower."""
    monkeypatch.setattr(stepping, "ALGORITHM", ALGORITHM + 1)
    monkeypatch.setattr("goap.search.portfolio._FIRST_WIDTH", 2)
    user.open(recording)
    user.click_timeline(2)
    user.press("Step this search")
    user.settle()
    assert user.window.panels.node.row_list.rows[0].text.startswith("This is a new search")
    assert user.read(user.window.panels.node)["The game’s search"] == "cannot be repeated"
    assert user.status().startswith("Today’s search, not the game’s")
