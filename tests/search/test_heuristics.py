"""The demand estimate and the counting bound, on small domains whose answers are known."""

import itertools

import pytest

import goap
from goap import Heuristic, Limits, Options, Search
from goap.model.state import NO_CONTEXT
from goap.search import compiled
from goap.search.kernel import AT_GOAL, EXHAUSTED, Beam
from goap.search.planner import Planner, RunStart
from goap.search.search_data import SearchData
from tests.support.random_domains import cheapest, random_domain
from tests.support.seeds import seeds


def planner_and_start(domain, **keys):
    planner = Planner.of(domain, next(reversed(domain.goals)), Options(**keys))
    state = domain.initial
    return planner, RunStart(state.row, state.row, SearchData(planner.task, state, NO_CONTEXT))


def estimate(text):
    domain = goap.loads(text)
    searches = (
        Search(domain, domain.initial, "Goal", Options(Heuristic.DEMAND, reference=reference))
        for reference in (False, True)
    )
    (h,) = {search.trace.node(0).h for search in searches}
    return h


def test_the_counting_bound_never_passes_the_cheapest_cost():
    tight = 0
    for seed, plain in itertools.product(seeds(200), (False, True)):
        domain = random_domain(seed, plain=plain)
        if best := cheapest(domain):
            planner, start = planner_and_start(domain)
            bound = planner.counting_bound(start) / 1e6
            assert bound <= best, (seed, plain)
            tight += bound == best
    assert tight > len(seeds(200)) / 10


def test_greedy_search_finds_a_valid_plan_exactly_where_there_is_one():
    for seed in seeds(200):
        domain = random_domain(seed)
        planner, start = planner_and_start(domain)
        greedy = planner.start_guided(start, None)
        outcome = greedy.advance(10**6)
        assert outcome == (EXHAUSTED if cheapest(domain) is None else AT_GOAL), seed
        if outcome == AT_GOAL:
            steps, units = greedy.solution()
            replayed = goap.replay(domain, steps, goal="Goal")
            assert (replayed.fault, replayed.cost) == (None, units / 1e6), seed


@pytest.mark.skipif(not compiled.INSTALLED, reason="no compiled kernel")
@pytest.mark.parametrize("beam", [None, Beam(2, 1.5, 300_000, True), Beam(3, 1.25, 1, False)])
def test_both_kernels_guide_a_search_alike(beam):
    for seed in seeds(200):
        domain = random_domain(seed, unbounded=seed % 4 == 0)
        keys = {
            "limits": Limits(100, (None, 3)[seed % 2]),
            "disabled": frozenset({f"Act{seed % 5}"} if seed % 3 else ()),
        }
        stories = []
        for reference in (False, True):
            planner, start = planner_and_start(domain, reference=reference, **keys)
            run = planner.start_guided(start, beam)
            outcome = run.advance(100)
            nodes = [(run.state(n), run.repeats(n), run.layer(n)) for n in range(run.size)]
            stories.append((outcome, run.columns(), nodes, start.data.callbacks.answers))
        assert stories[0] == stories[1], seed


def test_inputs_are_multiplied_and_leftovers_are_used_again():
    h = estimate("""
        facts: {Log: 0, Plank: 1, Door: false, Gate: false}
        actions:
          Chop: {effects: Log += 1, cost: 10}
          Saw: {requires: Log >= 1, effects: [Log -= 1, Plank += 4]}
          MakeDoor: {requires: Plank >= 6, effects: [Plank -= 6, Door], cost: 0.25}
          MakeGate: {requires: Plank >= 7, effects: [Plank -= 7, Gate], cost: 0.25}
        goals: {Goal: {wants: [Door, Gate]}}
    """)
    assert h == 3 * 10 + 3 + 0.5


def test_a_reset_is_a_refill_and_an_upper_bound_is_a_resource():
    h = estimate("""
        facts: {Wood: 0, Energy: {min: 0, max: 10, initial: 10}, Heat: 0.0}
        actions:
          Chop:
            requires: [Energy >= 2, Heat <= 4.5]
            effects: [Wood += 1, Energy -= 2, Heat += 0.5]
          Sleep: {effects: Energy = 10, cost: 100}
          Cool: {effects: Heat -= 2.5, cost: 1000}
        goals: {Goal: {wants: Wood >= 20}}
    """)
    assert h == 20 + 3 * 100 + 2 * 1000


def test_a_producer_that_must_first_be_paid_for_with_its_own_product_waits():
    text = """
        facts: {Gold: GOLD, Rod: false}
        actions:
          Beg: {effects: Gold += 1}
          BuyRod: {requires: Gold >= 10, effects: [Gold -= 10, Rod]}
          Fish: {requires: Rod, effects: Gold += 10}
        goals: {Goal: {wants: Gold >= 100}}
    """
    assert [estimate(text.replace("GOLD", gold)) for gold in ("9", "10")] == [91, 11]


def test_what_is_emptied_into_a_store_must_be_gathered_first():
    h = estimate("""
        facts: {Held: 0, Stored: 0}
        actions:
          Pick: {effects: Held += 1}
          Store: {requires: Held >= 1, effects: [Stored += 2 * Held, Held = 0], cost: 100}
        goals: {Goal: {wants: Stored >= 30}}
    """)
    assert h == 100 + 16


def test_a_producer_that_works_once_is_used_once():
    h = estimate("""
        facts: {Wood: 0, OakDown: false}
        actions:
          FellOak: {requires: not OakDown, effects: [OakDown, Wood += 5]}
          Gather: {effects: Wood += 1, cost: 10}
        goals: {Goal: {wants: Wood >= 12}}
    """)
    assert h == 1 + 7 * 10


def test_the_estimate_asks_no_callable():
    asked = []
    builder = goap.DomainBuilder("mine")
    builder.fact("Gold", 0)
    luck = goap.computed(lambda state: asked.append(state["Gold"]) or 1, reads=["Gold"])
    builder.action("Dig", effects="Gold += 1", cost=luck)
    builder.goal("Goal", wants="Gold >= 3")
    domain = builder.build()
    search = Search(domain, domain.initial, "Goal", Options(Heuristic.DEMAND))
    assert (search.trace.node(0).h, asked) == (0.03, [])
