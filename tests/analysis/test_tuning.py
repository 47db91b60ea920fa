import random
from dataclasses import replace

import pytest

import goap
from goap.analysis.checks import check
from goap.analysis.tuning import tune
from goap.model.declarations import DomainTest, SelectionRule
from tests.support.planted_tuning import with_planted_tests
from tests.support.random_domains import random_domain
from tests.support.random_worlds import random_world
from tests.support.seeds import seeds

ROUTES = """
facts: {There: false, Steps: 0, Fed: false, Rich: false}
actions:
  Ride: {effects: There, cost: 3}
  Sail: {effects: There, cost: 5}
  Fly: {effects: There, cost: 9}
  Eat: {effects: Fed, cost: 1}
goals:
  Arrive: {wants: There, priority: 20}
  Dine: {wants: Fed, priority: 10}
"""


def tuned(domain, tuning):
    return domain.with_constants(costs=tuning.costs, priorities=tuning.priorities)


def size(tuning):
    return round(sum(abs(each.new - each.old) for each in tuning.changes), 6)


def changes_for(text, **options):
    domain = goap.loads(text)
    tuning = tune(domain, **options)
    assert not tuning.conflict
    assert not check(tuned(domain, tuning), only=["test-failed"])
    return [*map(str, tuning.changes)]


def test_tests_that_pass_need_no_change_even_if_by_a_tie():
    assert changes_for(ROUTES.replace("5}", "3}") + "tests: {t: {plan: [Ride]}}") == []


def test_a_wanted_plan_beats_every_rival_by_the_margin():
    text = ROUTES + "tests: {t: {goal: Arrive, plan: [Fly]}}"
    assert changes_for(text) == ["Fly: cost 9 → 2.9"]
    assert changes_for(text, margin=1) == ["Fly: cost 9 → 2"]


def test_a_rival_that_would_only_tie_is_beaten_too():
    text = ROUTES.replace("9}", "3}") + "tests: {t: {goal: Arrive, uses: Sail}}"
    assert changes_for(text) == ["Sail: cost 5 → 2.9"]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("utility", "Arrive: priority 20 → 11.9"), ("priority", "Arrive: priority 20 → 9.9")],
)
def test_a_wanted_goal_wins_under_the_selection_rule(rule, expected):
    assert changes_for(ROUTES + f"selection: {rule}\ntests: {{t: {{chosen: Dine}}}}") == [expected]


def test_under_the_weighted_rule_only_costs_change():
    text = ROUTES + "selection: weighted\ntests: {t: {chosen: Arrive}}"
    assert changes_for(text) == ["Ride: cost 3 → 0.9"]


def test_a_repeated_action_needs_less_change_than_the_cheapest_wanted_plan():
    text = ROUTES.replace(
        "  Eat:",
        "  Step: {effects: Steps += 1, cost: 1}\n"
        "  Enter: {requires: Steps >= 10, effects: There, cost: 1}\n  Eat:",
    )
    assert changes_for(text + "tests: {t: {avoids: Ride}}") == ["Step: cost 1 → 0.1"]


def test_an_expected_cost_is_met_exactly_and_other_tests_keep_theirs():
    tests = "tests: {a: {goal: Arrive, cost: 5.25}, b: {disabled: [Ride, Fly], cost: 5.25}}"
    assert changes_for(ROUTES + tests) == ["Ride: cost 3 → 5.25", "Sail: cost 5 → 5.25"]


def test_a_cost_that_a_test_sets_or_an_expression_gives_is_not_changed():
    text = ROUTES.replace("cost: 3", "cost: 3 + Steps")
    assert changes_for(text + "tests: {t: {costs: {Sail: 1}, uses: Fly}}") == ["Fly: cost 9 → 0.9"]


def test_a_priority_that_a_test_sets_is_not_changed():
    text = ROUTES + "selection: priority\ntests: {t: {priorities: {Arrive: 15}, chosen: Dine}}"
    assert changes_for(text) == ["Dine: priority 10 → 15.1"]


def test_a_run_that_passes_goes_on_passing():
    text = ROUTES.replace("3}", "6}") + "tests:\n  t: {disabled: Ride, uses: Fly}\n"
    assert changes_for(text) == ["Fly: cost 9 → 4.9"]
    assert changes_for(text + "  u: {run: 5, never: Fly}") == ["Sail: cost 5 → 9.1"]


def test_a_test_with_a_goal_and_a_choice_gets_both():
    text = ROUTES + "tests: {t: {goal: Arrive, uses: Sail, chosen: Dine}}"
    assert changes_for(text) == ["Ride: cost 3 → 5.1", "Arrive: priority 20 → 13.9"]


def test_a_step_with_no_target_named_takes_the_best_and_travel_counts():
    text = """
        facts: {Wood: false}
        targets: {Tree: {far: {position: [9, 0]}, near: {position: [4, 0]}}}
        actions:
          Fell: {target: Tree, go: true, effects: Wood, cost: 1}
          Buy: {effects: Wood, cost: 2}
        goals: {Stock: {wants: Wood}}
        tests: {t: {plan: [Fell]}}
    """
    assert changes_for(text) == ["Buy: cost 2 → 5.1"]


def test_a_wish_is_met_beside_the_files_tests_or_names_those_against_it():
    woodcutter = goap.sample("woodcutter")
    wish = DomainTest("wish", plan=("GatherBranches", "DeliverWood"))
    assert tune(woodcutter, [wish]).conflict == ["fetches the axe", "wish"]
    wish = DomainTest("wish", scenario="tired", state={"Energy": 40}, chosen="Deliver")
    assert tune(woodcutter, [wish]).conflict == ["rests when tired", "wish"]


@pytest.mark.parametrize(
    ("extra", "conflict"),
    [
        ("", ["a", "b", "c"]),
        ("d: {disabled: Fly, uses: Sail}", ["a", "d"]),
        ("d: {goal: Arrive, uses: Eat}", ["d"]),
        ("d: {plan: [Eat, Eat]}", ["d"]),
        ("d: {chosen: null}", ["d"]),
        ("d: {status: unreachable}", ["d"]),
    ],
)
def test_a_conflict_is_a_smallest_one(extra, conflict):
    tests = f"""tests:
      fine: {{state: {{There: true}}, chosen: Dine}}
      a: {{disabled: Fly, uses: Ride}}
      b: {{disabled: Ride, uses: Sail}}
      c: {{disabled: Sail, uses: Fly}}
      {extra}
    """
    tuning = tune(goap.loads(ROUTES + tests))
    assert (tuning.changes, tuning.conflict) == ([], conflict)


def random_problem(seed):
    luck = random.Random(seed)
    domain = random_world(seed) if seed % 3 == 0 else random_domain(seed, plain=seed % 3 == 1)
    actions = [*domain.actions]
    set_ups = [
        {"disabled": tuple(luck.sample(actions, count)), "goal": goal}
        for count in (0, 1, 2)
        for goal in (None, luck.choice([*domain.goals]))
    ]
    domain = replace(domain, selection=luck.choice([*SelectionRule]))
    return with_planted_tests(domain, set_ups, seed, changes=8)


def test_every_proposed_tuning_passes_and_is_no_larger_than_a_planted_one():
    changed = 0
    for seed in seeds(150):
        domain, planted = random_problem(seed)
        tuning = tune(domain)
        assert not tuning.conflict, seed
        assert not check(tuned(domain, tuning), only=["test-failed"]), seed
        assert size(tuning) <= planted + 0.5, seed
        changed += bool(tuning.changes)
    assert changed >= len(seeds(150)) // 8
