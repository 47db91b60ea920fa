"""Long and unproved plans: how they are shown, and what is claimed about them."""

import json
import logging
from pathlib import Path

import pytest

import goap
from goap import events
from goap.analysis.checks import check
from goap.model.declarations import SelectionRule
from goap.search.decision import Decision, GoalRow, Verdict
from goap.search.result import Plan, Status
from tests.support.commands import goap_says
from tests.support.games import Game

TREES = """
facts: {Wood: 0}
targets: {Tree: {far: {position: [9, 0], size: 1}, near: {position: [1, 0], size: 3}}}
goals: {Stock: {wants: Wood >= 8}}
"""
CHOP = "Chop: {target: Tree, nearest: 1, effects: Wood += 1, cost: target.size}"
CAPPED = f"{TREES}actions: {{{CHOP}}}"
LONG = """
facts: {N: 0, Idle: false}
selection: priority
actions: {Add: {effects: N += 1}, Wait: {effects: Idle}}
goals: {Count: {wants: N >= 10500, priority: 9}, Rest: {wants: Idle}}
"""


@pytest.fixture
def says(tmp_path):
    def says(command, text, *arguments):
        (tmp_path / "d.yaml").write_text(text)
        return goap_says(command, tmp_path / "d.yaml", *arguments).stdout

    return says


@pytest.mark.parametrize("command", ["plan", "explain"])
def test_repeats_are_folded_and_a_dropped_candidate_is_named(says, command):
    said = says(command, CAPPED)
    assert "1-8. Chop(near) ×8" in said
    assert "`nearest` left out far (for Chop). Without that cap: cost 8." in said
    assert "the cheapest plan" not in said


@pytest.mark.parametrize("modes", ["", "modes: {Day: {goals: Stock}, Night: {actions: Steal}}"])
@pytest.mark.parametrize("goal", [(), ("--goal", "Stock")])
def test_an_agents_limit_gives_an_agents_plan(says, modes, goal):
    actions = "Chop: {target: Tree, effects: Wood += 1}, Steal: {effects: Wood += 1, cost: 1}"
    game = Game(text := f"{TREES}actions: {{{actions}}}\n{modes}")
    game.tick()
    planned = json.loads(says("plan", text, "--max-expansions", 10_000, "--json", *goal))
    assert tuple(planned["plan"]) == game.plans[0] == ("Chop(near)",) * 8
    assert (
        goap.plan(game.domain, goal=goal[-1] if goal else None, max_expansions=10_000).steps
        == game.plans[0]
    )


def test_first_and_optimal_on_the_command_line():
    shipyard = Path(__file__).parents[2] / "docs" / "shipyard.yaml"
    first, best = (
        json.loads(goap_says("plan", shipyard, "--json", "--max-expansions", 10_000, *flag).stdout)
        for flag in (["--first"], [])
    )
    assert first["bound"] <= best["bound"] < best["cost"] < first["cost"]
    unproved = goap_says("plan", shipyard, "--optimal", "--max-expansions", 2000)
    assert "was proved the cheapest within 2,000 expansions" in unproved.stdout


def test_a_files_test_has_an_agents_limit_and_each_side_names_the_other(says):
    text = f"{LONG}tests: {{counts: {{chosen: Count}}}}"
    (failure,) = check(goap.loads(text), only=["test-failed"])
    assert "With its higher limit, `goap plan` chooses Count" in failure.message
    assert "An agent with default limits chooses Rest (cost 1)." in says("plan", text)


def test_a_blocked_goal_is_reported_each_time_that_it_comes_up_but_warned_of_once(caplog):
    game = Game("""
facts: {Alarm: true, Safe: false, Swept: 0}
actions: {Sweep: {effects: Swept += 1, duration: 0.1}}
goals:
  Flee: {when: Alarm, wants: Safe, priority: 1000}
  Tidy: {wants: Swept >= start(Swept) + 1}
""")
    for alarm in (True, False, True):
        game.facts["Alarm"] = alarm
        game.tick(10)
    assert len(game.plans) > 6
    assert [(e.goal, e.chosen) for e in game.seen(events.GoalBlocked)] == [("Flee", "Tidy")] * 2
    game.crowd.add(game.brain, game, name="second")
    game.tick()
    assert game.seen(events.GoalBlocked)[-1].agent == "second"
    assert [record.levelno for record in caplog.records] == [logging.WARNING]


@pytest.mark.parametrize(
    ("cost", "found"), [("-2", 1), ("5 - Skill", 1), ("9 - Skill", 0), ("0", 0), ("Distance", 0)]
)
def test_only_a_cost_that_can_be_negative_is_reported(cost, found):
    domain = goap.loads(f"""
facts: {{Done: false, Skill: {{min: 0, max: 9, initial: 0}}, Distance: 0}}
actions: {{Do: {{effects: Done, cost: {cost}}}}}
goals: {{G: {{wants: Done}}}}
""")
    assert len(check(domain, only=["negative-cost"])) == found


@pytest.mark.parametrize(("bound", "could_win"), [(8.0, True), (12.0, False)])
def test_a_loser_could_win_only_if_its_bound_beats_the_winner(bound, could_win):
    winner = GoalRow("A", Verdict.CHOSEN, 0, 0, Plan(Status.FOUND, "A", ("a",), 10, True), -10)
    loser = GoalRow(
        "B", Verdict.OUTSCORED, 0, 0, Plan(Status.FOUND, "B", ("b",), 15, bound=bound), -15
    )
    assert Decision(SelectionRule.UTILITY, (winner, loser)).could_win(loser) is could_win
