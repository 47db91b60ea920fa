from dataclasses import replace

import pytest

import goap
from goap.analysis.essentials import essential_changes
from goap.search.problem import WhatIf, never_cancelled

DUEL = goap.loads("""
facts: {Gun: false, Hunger: 0, Fruit: 0, Steps: 0, Enemy: false, Won: false, Near: false}
targets: {Tree: {oak: {position: [1, 0]}}}
actions:
  Approach: {effects: Near}
  Stab: {requires: Near, effects: Won}
  Shoot: {requires: [Gun, Near], effects: Won, cost: 5}
  Pick: {target: Tree, go: true, effects: Fruit += 1}
  Eat: {requires: Fruit >= 1, effects: Hunger = 0}
goals:
  Win: {when: Enemy, wants: Won, priority: 90}
  Feed: {wants: Hunger < 50, priority: 40}
""")
SEEN = {"Gun": True, "Hunger": 70, "Fruit": 2, "Steps": 812, "Enemy": True, "Won": False}
TREES = {"Tree": {"elm": goap.Target("elm", (9, 9))}}


def essential(what_if, *, with_plan=True):
    return essential_changes(what_if, WhatIf().apply(DUEL), never_cancelled, with_plan=with_plan)


@pytest.mark.parametrize(
    ("with_plan", "kept"), [(False, ["Hunger", "Enemy"]), (True, ["Gun", "Hunger", "Enemy"])]
)
def test_it_keeps_the_rivals_and_for_a_plan_the_other_ways(with_plan, kept):
    seen = WhatIf(state=SEEN, targets=TREES, position=(3, 3), current_goal="Feed")
    assert essential(seen, with_plan=with_plan) == WhatIf(state={name: SEEN[name] for name in kept})


def test_it_keeps_the_targets_that_the_steps_or_the_set_up_name():
    hungry = WhatIf(state={"Hunger": 70}, targets=TREES)
    assert essential(hungry) == hungry
    assert not essential(hungry, with_plan=False).targets
    fighting = replace(hungry, state={"Enemy": True}, disabled=frozenset({"Pick(elm)"}))
    assert essential(fighting) == fighting


def test_a_fact_that_undoes_its_scenario_stays():
    domain = goap.sample("woodcutter")
    what_if = WhatIf("tired", {"Energy": 100, "Deliveries": 3})
    needed = essential_changes(what_if, WhatIf().apply(domain), never_cancelled, with_plan=False)
    assert needed == WhatIf("tired", {"Energy": 100})
