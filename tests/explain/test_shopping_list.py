import pytest

import goap
from goap import Heuristic, Options, Search
from goap.explain.shopping_list import needs_at
from goap.model.printer import text


def needs(facts, actions, wants):
    domain = goap.loads(
        f"facts: {{{facts}}}\nactions: {{{actions}}}\ngoals: {{Goal: {{wants: [{wants}]}}}}"
    )
    trace = Search(domain, domain.initial, "Goal", Options(Heuristic.DEMAND)).trace
    found = needs_at(trace, 0)
    assert sum(need.cost for need in found) == pytest.approx(trace.node(0).h)
    return found


def test_a_recipe_lists_its_ingredients_with_their_counts_and_costs():
    found = needs(
        "Log: 0, Plank: 0",
        "Chop: {effects: Log += 1, cost: 2}, "
        "Saw: {requires: Log >= 1, effects: [Log -= 1, Plank += 4]}",
        "Plank >= 12",
    )
    assert [(need.shortage, need.uses, need.cost) for need in found] == [
        ("12 Plank", (("Saw", 3),), 3),
        ("3 Log", (("Chop", 3),), 6),
    ]


@pytest.mark.parametrize(
    ("facts", "effect", "wants", "shortage", "uses"),
    [
        ("Load: 9", "Load -= 2", "Load <= 5", "4 less Load", 2),
        ("Fuel: 0.5", "Fuel += 0.75", "Fuel >= 2", "1.5 Fuel", 2),
        ("Heat: 67.0", "Heat -= 20", "Heat < 30", "37 less Heat", 2),
        ("Heat: 30.0", "Heat -= 20", "Heat < 30", "a little less Heat", 1),
        ("A: 1, B: 0", "A += 1, B += 1", "A + 2 * B >= 7", "6 of A + 2 × B", 2),
        ("A: 4, B: 4", "A -= 1, B -= 1", "A + B <= 4", "4 less of A + B", 2),
        ("A: 4, B: 0", "A -= 1, B += 1", "B >= A", "4 of B − A", 2),
        ("Load: 9, Room: 6", "Load -= 1", "Load <= Room", "3 less Load", 3),
        ("Gold: 7", "Gold += 1", "Gold >= start(Gold) + 5", "5 Gold", 5),
    ],
)
def test_a_shortage_is_said_in_the_domains_own_units(facts, effect, wants, shortage, uses):
    (need,) = needs(facts, f"Act: {{effects: [{effect}]}}", wants)
    assert (need.shortage, need.uses) == (shortage, (("Act", uses),))


def test_a_shortage_that_two_actions_meet_is_one_need():
    (need,) = needs(
        "Gold: 0, Shut: true",
        "Loot: {requires: Shut, effects: [not Shut, Gold += 9]}, Pan: {effects: Gold += 1}",
        "Gold >= 12",
    )
    assert (need.shortage, need.uses) == ("12 Gold", (("Loot", 1), ("Pan", 3)))


def test_a_place_and_a_tool_that_are_needed_together_cost_a_switch():
    found = needs(
        "At: {values: [Home, Mine]}, Tool: {values: [Hand, Pick]}, Ore: false",
        "Walk: {effects: At = Mine, cost: 5}, Grab: {effects: Tool = Pick}, "
        "Dig: {requires: [At == Mine, Tool == Pick], effects: Ore}",
        "Ore",
    )
    told = {text(need.condition): (need.uses[0][0], need.is_switch) for need in found}
    assert told["At == Mine"] == ("Walk", False)
    assert told["At == Mine and Tool == Pick"] == ("Dig", True)
