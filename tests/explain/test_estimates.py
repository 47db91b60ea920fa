import math

import pytest

import goap
from goap import Heuristic, Limits, Options, Search
from goap.explain.estimates import MOST_SHARES, estimate_of
from goap.model.printer import text
from tests.support.dials import dials
from tests.support.games import Game
from tests.support.random_domains import cheapest, random_domain
from tests.support.seeds import seeds


def at_the_start(domain, goal, heuristic):
    return estimate_of(Search(domain, domain.initial, goal, Options(heuristic)).trace, 0)


def test_h_max_is_told_as_the_dearest_chain():
    shares = at_the_start(goap.sample("woodcutter"), "Deliver", Heuristic.HMAX).shares
    assert [(text(share.condition), share.actions, share.cost) for share in shares] == [
        ("HasAxe", ("GetAxe",), 2),
        ("HasWood", ("ChopWood",), 4),
        ("WoodDelivered", ("DeliverWood",), 1),
    ]


def test_many_landmarks_are_summed_up():
    shares, rest = at_the_start(dials(2, style="bools"), "Goal", Heuristic.LMCUT)
    assert (len(shares), rest) == (MOST_SHARES, 14 - MOST_SHARES)


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize(
    "heuristic", [Heuristic.BLIND, Heuristic.HMAX, Heuristic.LMCUT, Heuristic.COUNT]
)
def test_the_shares_add_up_to_the_h_that_the_search_used(heuristic, backward):
    told = 0
    for seed in seeds(60):
        domain = random_domain(seed, plain=backward)
        search = Search(domain, domain.initial, "Goal", Options(heuristic, backward, Limits(5)))
        search.run()
        trace = search.trace
        for node in range(len(trace)):
            shares, rest = estimate_of(trace, node)
            assert rest == 0 or len(shares) == MOST_SHARES
            assert sum(share.cost for share in shares) + rest == pytest.approx(trace.node(node).h)
            told += bool(shares)
    assert told > 50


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


def test_a_strict_bound_on_a_float_is_told_as_it_was_written():
    domain = goap.loads("facts: {Hunger: 67.0}\ngoals: {Eat: {wants: Hunger < 30}}")
    (share,) = at_the_start(domain, "Eat", Heuristic.HMAX).shares
    assert text(share.condition) == "Hunger < 30.0"


@pytest.mark.parametrize(("cost", "priced_as"), [(1, None), (3, "Row(boat)")])
def test_with_live_targets_the_chain_names_the_action_that_leads_there(cost, priced_as):
    game = Game(f"""
        facts: {{At: {{type: target}}, Pearl: false}}
        targets: {{Boat: {{boat: {{}}}}, Bed: {{bed: {{}}}}}}
        actions:
          Row: {{target: Boat, effects: At = target}}
          Swim: {{target: Bed, effects: At = target, cost: {cost}}}
          Pick: {{target: Bed, requires: At == target, effects: Pearl}}
        goals: {{Dive: {{wants: Pearl}}}}
    """)
    game.tick()
    record = game.seen(goap.events.Decided)[0].searches["Dive"]
    there = estimate_of(record.rerun(game.domain).trace, 0).shares[0]
    assert (there.actions, there.cost, there.priced_as) == (("Swim(bed)",), 1, priced_as)
