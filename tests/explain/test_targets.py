"""Explanations of plans with travel, attributes that change and held goals."""

import math
from dataclasses import replace

import pytest

import goap
from goap.explain.obstacles import obstacle_summary
from goap.explain.probe import Probe
from goap.explain.profile import profile_search
from goap.explain.steps import why_each_step
from goap.explain.why_not import why_not_action
from goap.model.candidates import listed_candidates
from goap.model.state import Context
from goap.search.context import goal_variants
from goap.search.problem import PlanningProblem, WhatIf
from tests.support.forest import FOREST, forest
from tests.support.random_worlds import random_world
from tests.support.seeds import seeds


def with_stump(count):
    """`t2` has no logs."""
    return WhatIf().with_attribute("t2", "logs", 0).apply(forest(count)).domain


def test_a_step_tells_its_travel_and_its_work():
    assert goap.why(with_stump(5)).steps[1] == "gives Logs >= 3 for Stock; travel 2 + work 1"


def test_an_effect_on_an_attribute_names_the_step_that_it_serves():
    plant = "  Grow: {target: Tree, go: true, effects: target.logs += 3}\ngoals:"
    answer = goap.why(forest(2, logs=0, source=FOREST.replace("goals:", plant)))
    assert answer.steps[0].startswith("gives target.logs >= 1 for step 2, Fell(t1)")


def test_a_step_tells_what_the_nearest_other_targets_cost_or_lack():
    assert goap.why(with_stump(1000)).other_targets[2] == {
        "t5": "costs 1 more",
        "t6": "costs 2 more",
        "t2": "needs target.logs >= 1, is 0",
        "t3": "needs target.logs >= 1, is 0",
    }


def test_a_target_that_the_plan_comes_to_later_is_priced_as_another_order():
    domain = WhatIf().with_attribute("t2", "logs", 2).apply(forest(2)).domain
    answer = goap.why(domain)
    assert answer.plan.steps == ("Fell(t1)", "Fell(t2)", "Fell(t2)")
    assert answer.other_targets[0] == {"t2": "costs 1 more"}


def test_a_claimed_target_is_named_as_such_among_the_others():
    domain = forest(4, source=FOREST + "reserve: {Tree: {penalty: barred}}")
    assert goap.why(domain.given(claims={"t1": 1})).other_targets[0]["t1"] == "claimed"


def test_why_not_a_variant_gives_the_cheapest_plan_with_it_or_what_it_lacks():
    answer = goap.why(with_stump(1000))
    far, stump = answer.not_action("Fell(t9)"), answer.not_action("Fell(t2)")
    assert (far.verdict, far.cost_with, far.plan_with.steps[-1]) == ("dearer", 12, "Fell(t9)")
    assert stump.obstacle.summary == "needs target.logs >= 1, which is false for t2"
    assert answer.not_action("Fell(elm)").summary == "It has no target: elm is not on offer."


def test_a_typed_plan_cannot_fell_one_tree_twice():
    fault = goap.why(forest(5)).not_plan(["Fell(t1)"] * 3).fault
    assert fault == "step 2, Fell(t1): needs target.logs >= 1"


def test_no_plan_names_what_every_target_lacks():
    reason = goap.why(forest(1000, logs=0)).goals["Stock"]
    assert reason == "no plan: needs a target for Fell: no Tree has logs >= 1"


def test_no_plan_counts_the_targets_if_there_are_too_few():
    assert goap.why(forest(2)).no_plan[0].endswith("target.logs >= 1, true of only 2 at the start")


def test_no_plan_names_the_held_goal_and_the_fact_that_would_release_it():
    answer = goap.why(forest(5), {"Storm": True, "Sheltered": True})
    assert answer.goals["Stock"] == "no plan: Fell(t1) would undo Hide, which is held"
    assert {"Storm": False} in answer.fixes
    assert answer.not_plan(["Fell(t1)"]).fault.endswith("would undo Hide, which is held")
    assert "would undo Hide" in answer.not_action("Fell").obstacle.summary


def test_no_plan_says_that_the_game_knows_no_way():
    domain = forest(1, logs=3)
    walled = {((0.0, 0.0), (1.0, 0.0)): math.inf}
    candidates = replace(listed_candidates(domain, frozenset()), distances=walled)
    problem = PlanningProblem(domain, domain.initial, context=Context(candidates=candidates))
    assert obstacle_summary(Probe.of(problem, "Stock")).endswith("there is no way to t1")


def test_no_plan_names_the_target_that_nearest_left_out():
    answer = goap.why(forest(9, source=FOREST.replace("go: true", "go: true\n    nearest: 2")))
    assert answer.plan.status == "nearest_limit"
    assert answer.goals["Stock"].endswith("t3 is not within its `nearest: 2`")


def test_a_goal_with_many_targets_is_not_listed_for_each():
    source = FOREST + "  Clear: {target: Tree, wants: target.logs == 0, priority: 20}"
    assert "and Clear for 55 more targets" in str(goap.why(forest(60, source=source)))


def test_a_profile_counts_the_location_but_no_fact_that_only_follows_others():
    domain = forest(9)
    search = goap.Search(domain, domain.initial, "Stock", goap.Options(goap.Heuristic.BLIND))
    plan = search.run()
    facts = {each.fact for each in profile_search([search.trace], plan).facts}
    assert facts == {"Logs", "location", "changes to logs"}


def test_in_random_worlds_every_claim_about_another_target_is_true():
    priced = 0
    for domain in map(random_world, seeds(100)):
        for goal in goal_variants(domain, "Goal", Context())[:1]:
            probe = Probe.of(PlanningProblem(domain, domain.initial), goal).with_at_most(500)
            if not probe.plan.optimal:
                continue
            for purpose in why_each_step(probe, probe.plan.steps):
                action = domain.action(purpose.action).name
                for other in (each for each in purpose.others[:1] if each.extra is not None):
                    best = why_not_action(
                        probe.with_limits(10_000).with_plan(probe.plan), f"{action}({other.name})"
                    ).cost_with
                    assert probe.plan.cost <= best
                    assert best <= probe.plan.cost + other.extra or best == pytest.approx(
                        probe.plan.cost + other.extra
                    )
                    priced += 1
    assert priced > 5
