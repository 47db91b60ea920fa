from dataclasses import replace

import pytest

import goap
from goap.analysis.whatif import WhatIf
from goap.model.scenarios import Scenario

WOODCUTTER = goap.sample("woodcutter")
CHOPS, GATHERS = ("GetAxe", "ChopWood", "DeliverWood"), ("GatherBranches", "DeliverWood")


def steps(what_if, domain=WOODCUTTER):
    return what_if.applied_to(domain).plan().steps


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
        what_if.applied_to(WOODCUTTER)
    if "Sleep" not in what_if.costs:
        assert what_if.with_fact("HasAxe", True).fitted_to(WOODCUTTER) == WhatIf(
            state={"HasAxe": True}
        )


def test_scenario_holds_the_changed_facts_but_no_beliefs():
    what_if = WhatIf("exhausted", {"DistanceToHome": 0, "Crops": 2})
    assert what_if.as_scenario("low", goap.sample("farmer")) == Scenario(
        "low", {"Energy": 0, "Crops": 2, "DistanceToField": 0}
    )


def test_saved_test_holds_the_set_up_and_what_came_of_it():
    what_if = WhatIf("no axe", {"Energy": 90}, {"DeliverWood": 2}, frozenset({"Sleep"}))
    test = what_if.as_test("t", what_if.applied_to(WOODCUTTER).plan())
    assert (WhatIf.of(test), test.chosen, test.plan, test.cost) == (what_if, "Deliver", GATHERS, 10)
    stuck = what_if.with_action("GatherBranches", enabled=False)
    assert stuck.as_test("t", stuck.applied_to(WOODCUTTER).plan()).status == "unreachable"


def test_planning_can_be_cancelled():
    with pytest.raises(goap.CancelledError):
        WhatIf().applied_to(WOODCUTTER).plan(cancelled=lambda: True)
