from pathlib import Path

import goap
from goap.explain.steps import parse_steps

QUARRY = goap.loads(
    """
    facts: {Ore: false}
    targets: {Rock: {flint: {}}}
    reserve: {Rock: {capacity: 1, penalty: 100}}
    actions:
      Drill: {target: Rock, effects: Ore, cost: 4}
      Dig: {target: Rock, effects: Ore, cost: 9}
    goals: {Mine: {wants: Ore}}
    """,
    "quarry.yaml",
)


def test_a_claimed_target_is_named_as_a_cost_and_is_no_part_of_the_break_even():
    answer = goap.why(QUARRY.given(claims={"flint": 1}))
    assert answer.steps == [
        "gives Ore for Mine; costs 100 more, as another agent has claimed its target"
    ]
    dig = answer.not_action("Dig")
    assert (dig.cost_with, dig.break_even) == (109, 4)


def test_with_no_open_goal_every_question_still_has_an_answer():
    answer = goap.why(QUARRY, {"Ore": True})
    assert (answer.goals, answer.steps, answer.fixes) == ({"Mine": "already met"}, [], [])
    assert answer.not_action("Dig").verdict == "no_goal"
    assert answer.not_plan(["Dig(flint)"]).fault == "there is no goal to reach"


def test_an_action_is_dearer_only_where_a_bound_proves_it():
    text = (Path(__file__).parents[2] / "docs" / "shipyard.yaml").read_text()
    extras = "  Sing: {effects: Fatigue += 1}\n  Hire: {effects: Hull, cost: 900}\ngoals:"
    answer = goap.why(goap.loads(text.replace("goals:", extras)), max_expansions=2000)
    sing, hire = answer.not_action("Sing"), answer.not_action("Hire")
    assert (sing.verdict, sing.break_even, hire.verdict) == ("unproved", None, "dearer")
    assert sing.plan_with.bound <= answer.plan.cost < sing.cost_with
    assert sing.summary == "No plan as cheap was found with it, but one is not ruled out."


def test_a_plan_can_be_typed_as_it_is_shown_with_its_repeats_folded():
    typed = "Dig(flint) ×2 › Drill(flint) x3 > Dig(flint)"
    assert parse_steps(typed, QUARRY) == ["Dig(flint)"] * 2 + ["Drill(flint)"] * 3 + ["Dig(flint)"]
