"""The parts into which a node's estimate is split add up, and name the right actions."""

import math

import pytest

import goap
from goap import Heuristic, Limits, Options, Search
from goap.explain.estimates import MAX_SHARES, explain_estimate, shopping_list_lines
from goap.expr.printer import to_source
from tests.support.dials import dials
from tests.support.forest import forest
from tests.support.games import Game
from tests.support.random_domains import cheapest, random_domain
from tests.support.seeds import seeds


def at_the_start(domain, goal, heuristic):
    return explain_estimate(Search(domain, domain.initial, goal, Options(heuristic)).trace, 0)


def test_h_max_is_explained_by_its_costliest_chain():
    shares = at_the_start(goap.sample("woodcutter"), "Deliver", Heuristic.HMAX).shares
    assert [(to_source(share.condition), share.actions, share.cost) for share in shares] == [
        ("HasAxe", ("GetAxe",), 2),
        ("HasWood", ("ChopWood",), 4),
        ("WoodDelivered", ("DeliverWood",), 1),
    ]


def test_many_landmarks_are_summed_up():
    shares, rest = at_the_start(dials(2, style="bools"), "Goal", Heuristic.LMCUT)[:2]
    assert (len(shares), rest) == (MAX_SHARES, 14 - MAX_SHARES)


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize(
    "heuristic", [Heuristic.BLIND, Heuristic.HMAX, Heuristic.LMCUT, Heuristic.COUNT]
)
def test_the_shares_add_up_to_the_h_that_the_search_used(heuristic, backward):
    report = 0
    for seed in seeds(60):
        domain = random_domain(seed, plain=backward)
        search = Search(domain, domain.initial, "Goal", Options(heuristic, backward, Limits(5)))
        search.run()
        trace = search.trace
        for node in range(len(trace)):
            shares, rest = explain_estimate(trace, node)[:2]
            assert rest == 0 or len(shares) == MAX_SHARES
            assert sum(share.cost for share in shares) + rest == pytest.approx(trace.node(node).h)
            report += bool(shares)
    assert report > 50


def test_a_dead_end_names_a_condition_that_is_unmet_and_the_goal_is_indeed_out_of_reach():
    dead = 0
    for seed in seeds(120):
        domain = random_domain(seed)
        for share in at_the_start(domain, "Goal", Heuristic.HMAX).shares:
            if math.isinf(share.cost):
                assert not domain.initial.holds([share.condition])
                assert cheapest(domain) is None
                dead += 1
    assert dead > 3


def test_a_strict_bound_on_a_float_is_shown_as_it_was_written():
    domain = goap.loads("facts: {Hunger: 67.0}\ngoals: {Eat: {wants: Hunger < 30}}")
    (share,) = at_the_start(domain, "Eat", Heuristic.HMAX).shares
    assert to_source(share.condition) == "Hunger < 30.0"


@pytest.mark.parametrize(("cost", "priced_as"), [(1, None), (3, "Row")])
def test_with_targets_the_chain_names_the_action_that_leads_there(cost, priced_as):
    game = Game(f"""
        facts: {{At: {{type: target}}, Pearl: false}}
        targets: {{Boat: {{boat: {{}}}}, Bed: {{bed: {{}}}}}}
        actions:
          Row: {{target: Boat, effects: At = target}}
          Swim: {{target: Bed, effects: At = target, cost: {cost}}}
          Pick: {{requires: At == bed, effects: Pearl}}
        goals: {{Dive: {{wants: Pearl}}}}
    """)
    game.tick()
    record = game.seen(goap.events.Decided)[0].searches["Dive"]
    there = explain_estimate(record.rerun(game.domain).trace, 0).shares[0]
    assert (there.actions, there.cost, there.priced_as) == (("Swim",), 1, priced_as)


def needs(facts, actions, wants):
    domain = goap.loads(
        f"facts: {{{facts}}}\nactions: {{{actions}}}\ngoals: {{Goal: {{wants: [{wants}]}}}}"
    )
    trace = Search(domain, domain.initial, "Goal", Options(Heuristic.DEMAND)).trace
    found = shopping_list_lines(trace, 0)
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
    report = {to_source(need.condition): (need.uses[0][0], need.is_switch) for need in found}
    assert report["At == Mine"] == ("Walk", False)
    assert report["At == Mine and Tool == Pick"] == ("Dig", True)


@pytest.mark.parametrize("heuristic", [Heuristic.HMAX, Heuristic.LMCUT, Heuristic.DEMAND])
def test_with_travel_and_continuations_the_parts_still_add_up_to_h(heuristic):
    domain = forest(40)
    search = Search(domain, domain.initial, "Stock", Options(heuristic))
    search.run()
    trace = search.trace
    parts = {n: explain_estimate(trace, n) for n in range(len(trace)) if trace.node(n).h < 1e9}
    for node, each in parts.items():
        total = sum(share.cost for share in each.shares) + each.travel + each.untried
        assert total == pytest.approx(trace.node(node).h)
    if heuristic is not Heuristic.DEMAND:
        assert parts[0].travel == 1
        assert any(each.untried for each in parts.values())


def test_an_atom_that_says_that_an_action_has_run_is_not_shown_as_a_condition():
    domain = goap.sample("village")
    search = Search(domain, domain.initial, "SupplyIron", Options(Heuristic.HMAX))
    search.run()
    shares = explain_estimate(search.trace, 0).shares
    assert not any("after" in to_source(each.condition) for each in shares if each.condition)
    assert (None, ("WalkTo",)) in [(each.condition, each.actions) for each in shares]
