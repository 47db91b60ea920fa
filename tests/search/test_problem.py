from dataclasses import replace
from importlib.resources import files

import pytest

import goap
from goap.editing.draft import add_entry
from goap.model.declarations import Scenario
from goap.model.targets import Target
from goap.search.problem import WhatIf
from goap.testing import assert_tests_pass

WOODCUTTER = goap.sample("woodcutter")
CHOPS, GATHERS = ("GetAxe", "ChopWood", "DeliverWood"), ("GatherBranches", "DeliverWood")


def steps(what_if, domain=WOODCUTTER):
    return what_if.apply(domain).solve().steps


def test_each_change_shows_in_the_plan_and_can_be_taken_back():
    no_axe = WhatIf().with_fact("AxeOnRack", False)
    cheap = WhatIf().with_cost("GatherBranches", 3)
    off = WhatIf().with_action("ChopWood", enabled=False)
    assert [steps(changed) for changed in (no_axe, cheap, off)] == [GATHERS] * 3
    assert steps(WhatIf()) == CHOPS
    assert no_axe.without_fact("AxeOnRack") == WhatIf()
    assert cheap.with_cost("GatherBranches", None) == WhatIf()
    assert off.with_action("ChopWood", enabled=True) == WhatIf()


def test_facts_are_laid_over_the_scenario():
    assert steps(WhatIf("no axe")) == GATHERS
    assert steps(WhatIf("no axe", {"AxeOnRack": True})) == CHOPS


def test_named_goal_is_planned_though_it_is_irrelevant():
    assert steps(WhatIf(state={"Energy": 90}, goal="Rest")) == ("Sleep",)


def test_current_goal_is_judged_by_its_keep_while():
    tired = WhatIf(state={"Energy": 40}, disabled=frozenset({"Rest"}))
    farmer = goap.sample("farmer")
    assert not steps(tired, farmer)
    assert steps(replace(tired, current_goal="Work"), farmer) == ("WalkToField", "Harvest")


@pytest.mark.parametrize(
    ("what_if", "cause"),
    [
        (WhatIf("tird"), "did you mean 'tired'"),
        (WhatIf(state={"Energy": 101}), "from 0 to 100"),
        (WhatIf(costs={"Slep": 1}), "did you mean 'Sleep'"),
        (WhatIf(costs={"Sleep": float("nan")}), "the cost of 'Sleep'"),
        (WhatIf(disabled=frozenset({"Slep"})), "did you mean 'Sleep'"),
        (WhatIf(goal="Rst"), "did you mean 'Rest'"),
        (WhatIf(current_goal="Rst"), "did you mean 'Rest'"),
    ],
)
def test_what_does_not_fit_is_refused_or_on_request_dropped(what_if, cause):
    with pytest.raises(goap.DomainError, match=cause):
        what_if.apply(WOODCUTTER)
    if "Sleep" not in what_if.costs:
        assert what_if.with_fact("HasAxe", True).fit_to(WOODCUTTER) == WhatIf(
            state={"HasAxe": True}
        )


def test_scenario_holds_the_changed_facts_but_no_beliefs():
    what_if = WhatIf("exhausted", {"DistanceToHome": 0, "Crops": 2})
    assert what_if.as_scenario("low", goap.sample("farmer")) == Scenario(
        "low", {"Energy": 0, "Crops": 2, "DistanceToField": 0}
    )


def test_saved_test_holds_the_set_up():
    what_if = WhatIf("no axe", {"Energy": 90}, {"DeliverWood": 2}, frozenset({"Sleep"}))
    assert WhatIf.of(what_if.as_set_up("t", WOODCUTTER)) == what_if


def test_mode_narrows_the_choice():
    guard = goap.sample("guard_post")
    assert WhatIf().apply(guard).solve().goal == "DoRounds"
    assert WhatIf(mode="Alert").apply(guard).solve().goal == "CatchIntruder"
    assert WhatIf(mode="Alert").fit_to(WOODCUTTER) == WhatIf()


def test_goal_with_a_target_is_planned_for_its_cheapest_candidate():
    domain = goap.loads("""
    facts: {At: {type: target}}
    targets: {Tree: {far: {position: [9, 0]}, near: {position: [2, 0]}}}
    actions: {Go: {target: Tree, effects: At = target, cost: target.distance}}
    goals: {Visit: {target: Tree, wants: At == target}}
    """)
    what_if = WhatIf(goal="Visit")
    assert steps(what_if, domain) == ("Go(near)",)
    assert steps(what_if.with_action("Go(near)", enabled=False), domain) == ("Go(far)",)
    assert what_if.with_cost("Go", 5).apply(domain).solve().cost == 5


@pytest.mark.parametrize(
    ("sample", "what_if"),
    [
        ("guard_post", WhatIf("winded", {"Noise": 0.5}, mode="Investigate", costs={"Lean": 1.5})),
        ("village", WhatIf(goal="SupplyTimber", claims={"oak": 1}, disabled=frozenset({"Nap"}))),
        ("village", WhatIf("rain", targets={"Home": {"hut": Target("hut", (1, 2))}})),
    ],
)
def test_set_up_saved_into_its_file_is_a_test_that_passes(sample, what_if):
    source = (files("goap.resources") / "samples" / f"{sample}.yaml").read_text(encoding="utf-8")
    domain = goap.loads(source)
    test = replace(what_if.as_set_up("saved", domain), plan=what_if.apply(domain).solve().steps)
    saved = goap.loads(add_entry(source, "domain.yaml", test))
    assert test.plan
    assert WhatIf.of(saved.tests["saved"]) == what_if
    assert_tests_pass(saved)


def test_planning_can_be_cancelled():
    with pytest.raises(goap.CancelledError):
        WhatIf().apply(WOODCUTTER).solve(cancelled=lambda: True)
