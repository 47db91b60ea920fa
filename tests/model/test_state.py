import pytest

import goap

DOMAIN = goap.loads("""
facts:
  Left: 1
  Right: 2
  Energy: {min: 0, max: 100, initial: 50}
  Range: {type: float, step: 0.5}
  Tired: {belief: Energy < 45}
  Spent: {belief: Tired and Left > 1}
  Safe: {belief: Range > 10}
actions:
  Swap: {effects: [Left = Right, Right = Left]}
  Sprint: {effects: Energy -= 80}
  Flee: {effects: Safe}
  Creep: {effects: Range = 1}
  Rest: {requires: Safe, effects: Energy *= 3}
goals:
  Fresh: {wants: Energy == 100}
""")


def after(*steps):
    return goap.replay(DOMAIN, steps).states[-1]


def test_effects_all_read_the_state_before_the_action():
    assert (after("Swap")["Left"], after("Swap")["Right"]) == (2, 1)


def test_results_are_clamped():
    assert (after("Sprint")["Energy"], after("Flee", "Rest")["Energy"]) == (0, 100)


def test_beliefs_follow_their_inputs_through_other_beliefs():
    assert [after("Sprint")[name] for name in ("Tired", "Spent")] == [True, False]
    assert after("Sprint", "Swap")["Spent"] is True


def test_a_belief_that_an_action_sets_is_an_ordinary_fact_to_the_planner():
    assert after("Flee", "Creep")["Safe"] is True
    assert goap.plan(DOMAIN).steps == ("Flee", "Rest")


def test_a_belief_that_an_action_set_keeps_its_value_until_an_input_changes():
    assert after("Flee").replace({"Left": 5})["Safe"] is True
    assert after("Flee").replace({"Range": 3})["Safe"] is False


def test_a_sensed_float_is_rounded_to_its_step():
    assert DOMAIN.facts["Range"].sense(1.3) == 1.5


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"Energy": 101}, "'Energy' must be from 0 to 100, so it cannot be 101"),
        ({"Energy": 1.5}, "'Energy' is an int, so it cannot be 1.5"),
        ({"Energy": True}, "'Energy' is an int, so it cannot be true"),
        ({"Range": float("nan")}, "'Range' is a float, so it cannot be nan"),
        ({"Tired": True}, "'Tired' is a belief"),
        ({"energy": 1}, "did you mean 'Energy'"),
    ],
)
def test_a_wrong_value_is_refused(values, message):
    with pytest.raises(goap.DomainError, match=message):
        DOMAIN.state(values)


def test_a_replay_says_where_a_plan_breaks_or_falls_short():
    assert goap.replay(DOMAIN, ["Swap", "Rest"]).fault == "step 2, Rest: needs Safe"
    assert goap.replay(DOMAIN, ["Swap"], goal="Fresh").fault == "Fresh still wants Energy == 100"
