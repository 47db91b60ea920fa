from dataclasses import replace

import pytest

import goap
from goap import events
from goap.expr.terms import constant
from goap.simulation.headless import HeadlessSimulation, ScheduledChange

WOODCUTTER = goap.sample("woodcutter")


def run(domain, seconds, *changes, only=events.PlanStarted, **facts):
    simulation = HeadlessSimulation(
        domain, facts=facts, changes=[ScheduledChange(*d) for d in changes]
    )
    log = []
    simulation.crowd.subscribe(log.append)
    simulation.run(seconds)
    return [event for event in log if isinstance(event, only)]


def test_woodcutter_fetches_the_axe_and_then_keeps_it():
    assert [(p.t, p.plan, p.cost) for p in run(WOODCUTTER, 8)] == [
        (0, ("GetAxe", "ChopWood", "DeliverWood"), 7),
        (8, ("ChopWood", "DeliverWood"), 5),
    ]


def test_broken_axe_with_an_empty_rack_leads_to_gathering():
    _, plan = run(WOODCUTTER, 4, (3, "HasAxe", False))
    assert (plan.plan, plan.cost) == (("GatherBranches", "DeliverWood"), 9)
    assert plan.reason == "required_fact_changed"


def test_restocked_rack_does_not_interrupt_the_running_plan():
    plans = run(WOODCUTTER, 11, (1, "AxeOnRack", True), AxeOnRack=False)
    assert [(p.t, p.plan[0]) for p in plans] == [(0, "GatherBranches"), (10, "GetAxe")]


def test_dropped_wood_sends_him_back_for_more():
    _, plan = run(WOODCUTTER, 8, (7, "HasWood", False))
    assert (plan.reason, plan.plan) == ("required_fact_changed", ("ChopWood", "DeliverWood"))


def test_cheap_branches_are_gathered_from_the_first():
    cheap = replace(WOODCUTTER.actions["GatherBranches"], cost=constant(3))
    domain = replace(WOODCUTTER, actions={**WOODCUTTER.actions, cheap.name: cheap})
    assert run(domain, 0)[0].plan == ("GatherBranches", "DeliverWood")


def test_farmer_harvests_until_tired_rests_and_walks_back_for_ever():
    day = ["WalkToField", *["Harvest"] * 4, "WalkHome", "Rest"]
    done = run(goap.sample("farmer"), 110, only=events.ActionSucceeded)
    assert [event.action for event in done] == day * 10


@pytest.mark.parametrize("backward", [False, True])
def test_soldier_arms_himself_and_falls_back_on_melee(backward):
    soldier = goap.sample("soldier")
    armed = goap.plan(soldier, backward=backward).steps
    assert armed == ("MoveToWeapon", "PickUpWeapon", "MoveToTarget", "Attack")
    plans = run(soldier, 9, (1, "WeaponNearby", False))
    assert [plan.plan for plan in plans] == [armed, ("MoveToTarget", "Melee")]


def test_goal_that_stops_being_relevant_is_dropped():
    plans = run(WOODCUTTER, 2, (1, "Energy", 80), Energy=10)
    assert [(p.goal, p.reason) for p in plans][1] == ("Deliver", "goal_no_longer_valid")


def test_promise_holds_until_an_input_changes():
    domain = goap.loads("""
        facts: {Distance: 9, Near: {belief: Distance < 2}}
        actions: {Approach: {effects: Near}}
        goals: {Arrive: {wants: Near}}
    """)
    done = run(domain, 9, (5, "Distance", 8), only=events.PlanCompleted)
    assert [event.t for event in done] == [1, 6.05]
