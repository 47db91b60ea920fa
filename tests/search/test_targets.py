"""Searches with targets: attributes that change, travel, many candidates and held goals."""

import math
import random
from dataclasses import replace

import pytest

import goap
from goap import Heuristic, Limits, Options, Search, Status, Target
from goap.model.candidates import listed_candidates
from goap.model.state import Context
from goap.search import compiled
from goap.search.context import goal_variants
from goap.search.record import SearchRecord
from goap.search.replay import try_step
from tests.support.random_worlds import cheapest_cost, random_world
from tests.support.seeds import seeds

needs_speed = pytest.mark.skipif(not compiled.INSTALLED, reason="too slow for the reference kernel")

YARD = """
facts: {Logs: 0, Load: 0, Holding: {type: target}, Storm: false, Sheltered: false}
targets:
  Tree: {ash: {position: [3, 0], logs: 1}, oak: {position: [3, 4], logs: 2}}
  Crate:
    red: {position: [0, 3], weight: 2, lifted: false}
    blue: {position: [0, 4], weight: 1, lifted: false}
  Bin: {bin: {position: [0, 0]}}
actions:
  Fell:
    {target: Tree, go: true, requires: target.logs >= 1,
     effects: [target.logs -= 1, Logs += 1, not Sheltered]}
  Lift:
    {target: Crate, go: true, requires: [not target.lifted, Holding is none],
     effects: [target.lifted, Holding = target]}
  Tip:
    {target: Bin, go: true, requires: Holding is not none,
     effects: [Holding = none, Load += Holding.weight]}
  Duck: {effects: Sheltered}
goals:
  Wood: {wants: Logs >= 3, priority: 50}
  Haul: {wants: Load >= 3}
  Hide: {when: Storm, wants: Sheltered, hold: true, priority: 90}
"""

BY_GO = """
  Fell:
    target: Tree
    go: true
    requires: [target.ripe, target.logs > 0]
    effects: [target.logs -= 1, Logs += 1]
"""
BY_HAND = """
  Walk: {target: Tree, effects: At = target, cost: 'distance(At, target)'}
  Fell:
    target: Tree
    requires: [At == target, target.ripe, target.logs > 0]
    effects: [target.logs -= 1, Logs += 1]
"""


def forest(actions, count, wants, ripe=lambda number: True):
    """A domain with `count` trees of one log each, at random places."""
    domain = goap.loads(
        "facts: {Logs: 0, At: {type: target}}\n"
        "targets: {Tree: {t: {position: [0, 0], logs: 1, ripe: true}}}\n"
        f"actions: {actions}\ngoals: {{Goal: {{wants: {wants}}}}}"
    )
    luck = random.Random(1)
    places = [(luck.uniform(-99, 99), luck.uniform(-99, 99)) for _ in range(count)]
    trees = [Target(f"t{n}", at, logs=1, ripe=ripe(n)) for n, at in enumerate(places)]
    return domain.given(targets={"Tree": {tree.name: tree for tree in trees}})


def problem(seed):
    """Return a random world, its goal, a context and a depth cap."""
    domain, luck = random_world(seed), random.Random(seed)
    candidates = listed_candidates(domain, frozenset())
    if luck.random() < 0.2:
        candidates = replace(candidates, distances={}, measure=_by_streets)
    goal = luck.choice(goal_variants(domain, "Goal", Context()))
    return domain, goal, Context(candidates=candidates), luck.choice([None, None, None, 5])


def _by_streets(start, end):
    return sum(abs(a - b) for a, b in zip(start[:2], end[:2], strict=True)) / 2


@pytest.mark.parametrize("seed", seeds(150))
def test_each_search_agrees_with_trying_every_step(seed):
    domain, goal, context, max_depth = problem(seed)
    best = cheapest_cost(domain, goal, context, max_depth)
    for heuristic, limit in (("auto", 300), ("auto", 4000), ("lmcut", 4000), ("blind", 4000)):
        options = Options(Heuristic(heuristic), limits=Limits(limit, max_depth))
        plan = Search(domain, domain.initial, goal, options, context).run()
        if not plan:
            assert best in (None, ...) or plan.status is Status.EXPANSION_LIMIT
            continue
        replayed = goap.replay(domain, plan.steps, goal=goal, context=context)
        assert (replayed.fault, replayed.cost) == (None, pytest.approx(plan.cost))
        assert len(plan.steps) <= (max_depth or math.inf)
        if best is not ...:
            assert plan.bound - 1e-5 <= best <= plan.cost + 1e-5
            assert not plan.optimal or plan.cost == pytest.approx(best, abs=1e-5)


@pytest.mark.skipif(not compiled.INSTALLED, reason="there is only one kernel")
@pytest.mark.parametrize("seed", seeds(100))
def test_both_kernels_make_the_same_runs_and_a_record_repeats_them(seed):
    domain, goal, context, max_depth = problem(seed)
    options = Options(limits=Limits(400, max_depth), first=seed % 3 == 0)
    fast, slow = (
        Search(domain, domain.initial, goal, replace(options, reference=flag), context)
        for flag in (False, True)
    )
    assert fast.run()[:6] == slow.run()[:6]
    assert [run.kernel.columns() for run in fast.runs] == [r.kernel.columns() for r in slow.runs]
    record = SearchRecord.of(fast)
    assert record.matches(record.rerun(domain).run())


@pytest.mark.parametrize("seed", seeds(40))
@pytest.mark.parametrize("reference", [False, True])
def test_a_trace_gives_the_state_of_each_node_and_finds_the_node_again(seed, reference):
    domain, goal, context, _ = problem(seed)
    options = Options(Heuristic.HMAX, limits=Limits(25), reference=reference)
    search = Search(domain, domain.initial, goal, options, context)
    search.run()
    trace = search.trace
    for node in map(trace.node, range(1, len(trace))):
        if node.repeats:
            step = try_step(domain, node.action, trace.state(node.parent), trace.context)
            assert step.state == trace.state(node.id)
            assert node.id in trace.nodes_with_state(step.state)
        if "(" in node.action:
            tried = trace.batches(node.parent)[domain.action(node.action).name]
            assert node.action in tried.variants


def test_a_tree_gives_only_the_logs_that_it_has_and_each_step_pays_for_its_travel():
    plan = goap.plan(goap.loads(YARD), goal="Wood")
    assert (plan.steps, plan.cost) == (("Fell(ash)", "Fell(oak)", "Fell(oak)"), 3 + 3 + 4)
    assert plan.optimal


def test_a_crate_is_lifted_once_and_its_weight_is_read_through_the_fact_that_holds_it():
    domain = goap.loads(YARD)
    plan = goap.plan(domain, goal="Haul")
    assert (sorted(plan.steps), plan.cost) == (["Lift(blue)", "Lift(red)", *["Tip(bin)"] * 2], 18)
    too_much = goap.loads(YARD.replace("Load >= 3", "Load >= 4"))
    assert goap.plan(too_much, goal="Haul").status is Status.UNREACHABLE


def test_an_attribute_read_through_a_fact_has_no_value_while_the_fact_is_none():
    domain = goap.loads(YARD.replace("wants: Load >= 3", "wants: not (Holding.weight > 1)"))
    assert goap.plan(domain, goal="Haul").steps == ("Lift(blue)",)


def test_a_held_goal_is_undone_only_by_a_goal_that_is_at_least_as_urgent():
    domain, storm = goap.loads(YARD), {"Storm": True, "Sheltered": True}
    assert goap.plan(domain, storm, goal="Wood").status is Status.UNREACHABLE
    assert goap.plan(domain, storm).goal == "Haul"
    assert goap.plan(domain, {"Sheltered": True}).goal == "Wood"
    assert goap.plan(goap.loads(YARD.replace("priority: 50", "priority: 90")), storm).goal == "Wood"
    fault = goap.replay(domain, ["Fell(ash)"], domain.state(storm), goal="Wood").fault
    assert fault == "step 1, Fell(ash): would undo Hide, which is held"


@needs_speed
@pytest.mark.parametrize("actions", [BY_GO, BY_HAND])
def test_the_one_useful_candidate_of_a_thousand_is_found_and_proved_in_a_few_expansions(actions):
    domain = forest(actions, 1000, "Logs >= 1", ripe=lambda number: number == 700)
    plan = goap.plan(domain)
    assert (plan.steps[-1], plan.optimal) == ("Fell(t700)", True)
    assert plan.cost == pytest.approx(1 + math.hypot(*domain.targets["Tree"]["t700"].position))
    assert plan.expanded < 10


@needs_speed
@pytest.mark.parametrize("actions", [BY_GO, BY_HAND])
def test_a_long_round_of_many_candidates_is_no_worse_than_always_taking_the_nearest(actions):
    domain = forest(actions, 1000, "Logs >= 40")
    plan = goap.plan(domain, max_expansions=10_000)
    left, here, greedy = [t.position for t in domain.targets["Tree"].values()], (0, 0), 40
    for _ in range(40):
        nearest = min(left, key=lambda point: math.dist(here, point))
        left.remove(nearest)
        here, greedy = nearest, greedy + math.dist(here, nearest)
    assert goap.replay(domain, plan.steps, goal="Goal").valid
    assert plan.cost <= greedy + 1e-4


def test_a_goal_that_nearest_cuts_off_is_not_called_unreachable():
    text = YARD.replace(
        "go: true, requires: target.logs", "nearest: 1, go: true, requires: target.logs"
    )
    assert goap.plan(goap.loads(text), goal="Wood").status is Status.NEAREST_LIMIT
    assert goap.plan(goap.loads(text), goal="Wood", optimal=True).cost == 10
    hopeless = goap.loads(text.replace("wants: Logs >= 3", "wants: [Logs >= 3, Storm]"))
    assert goap.plan(hopeless, goal="Wood").status is Status.UNREACHABLE


def test_a_candidate_with_no_way_to_it_is_passed_over():
    domain = goap.loads(YARD.replace("Logs >= 3", "Logs >= 1"))
    candidates = replace(
        listed_candidates(domain, frozenset()),
        distances={},
        measure=lambda start, end: math.inf if end == (3, 0) else 20,
    )
    plan = Search(domain, domain.initial, "Wood", context=Context(candidates=candidates)).run()
    assert (plan.steps, plan.cost, plan.optimal) == (("Fell(oak)",), 21, True)


def test_the_estimate_asks_for_the_action_that_picks_up_what_is_handed_in():
    text = YARD.replace(
        "  Duck:", "  Hug: {target: Tree, effects: Holding = target, cost: 0}\n  Duck:"
    )
    domain = goap.loads(text.replace("Load >= 3", "Load >= 2"))
    trace = Search(domain, domain.initial, "Haul", Options(Heuristic.DEMAND)).trace
    uses = dict(zip(trace.task.names, trace.shopping_list(0).uses, strict=False))
    assert (uses["Lift"], uses["Tip"]) == (1, 1)


def test_a_named_goal_searches_only_the_variants_that_could_be_the_cheapest():
    domain = goap.loads(
        "facts: {Seeds: 0}\ntargets: {Plot: {a: {weeds: 1}}}\nactions:\n"
        "  Weed: {target: Plot, requires: target.weeds > 0, effects: target.weeds -= 1}\n"
        "goals: {Clear: {target: Plot, wants: target.weeds == 0}}"
    )
    plots = {f"p{n}": Target(f"p{n}", weeds=1 if n == 150 else 9) for n in range(200)}
    plan = goap.plan(domain.given(targets={"Plot": plots}), goal="Clear", max_expansions=10_000)
    assert (plan.goal, plan.steps, plan.optimal) == ("Clear(p150)", ("Weed(p150)",), True)


def test_the_estimate_does_not_count_on_a_target_that_is_barred():
    text = YARD.replace("  Duck:", "  Buy: {effects: Logs += 1, cost: 20}\n  Duck:")
    domain = goap.loads(f"{text}reserve: {{Tree: {{penalty: barred}}}}\nclaims: [oak]")
    search = Search(domain, domain.initial, "Wood", Options(Heuristic.DEMAND))
    (count,) = (each for each in search.trace.task.hidden if "logs >= 1" in each.fact.name)
    assert search.data.row[count.index] == 1


def test_a_kind_that_lacks_an_attribute_is_at_once_known_not_to_supply_it():
    text = YARD.replace("Holding is not none,", "Holding.weight >= 1,")
    text = text.replace("  Duck:", "  Hug: {target: Tree, effects: Holding = target}\n  Duck:")
    plan = goap.plan(goap.loads(text), goal="Haul", disabled=["Lift"])
    assert (plan.status, plan.expanded) == (Status.UNREACHABLE, 0)


@pytest.mark.parametrize(("wanted", "status"), [(30, Status.FOUND), (31, Status.UNREACHABLE)])
def test_too_few_targets_are_proved_too_few_without_trying_every_order(wanted, status):
    garden = goap.loads(f"""
        facts: {{Watered: 0}}
        actions:
          Pour: {{target: Plant, go: true, requires: not target.wet,
                 effects: [target.wet, Watered += 1]}}
        goals: {{Tend: {{wants: Watered >= {wanted}}}}}
    """)
    plants = {f"p{n}": goap.Target(f"p{n}", (n % 6, n // 6), wet=False) for n in range(30)}
    plan = goap.plan(garden.given(targets={"Plant": plants}), goal="Tend", max_expansions=5_000)
    assert plan.status is status


def test_a_number_out_of_range_is_unreachable_whatever_nearest_drops():
    domain = goap.loads("""
        facts: {Logs: {min: 0, max: 9}}
        targets: {Tree: {ash: {position: [1, 0]}, oak: {position: [2, 0]}}}
        actions: {Fell: {target: Tree, nearest: 1, requires: Logs < 2, effects: Logs += 1}}
        goals: {Wood: {wants: Logs >= 5}}
    """)
    assert goap.plan(domain, goal="Wood").status is Status.UNREACHABLE
    assert not goap.plan(domain, goal="Wood", max_expansions=10_000)


def test_a_float_attribute_that_is_listed_as_an_int_can_still_reach_a_fraction():
    domain = goap.loads("""
        facts: {Days: 0}
        targets: {Plot: {bed: {water: 0}}}
        actions: {Water: {target: Plot, effects: target.water += 0.5}, Wait: {effects: Days += 1}}
        goals: {Grow: {target: Plot, wants: [target.water == 0.5, Days == 50]}}
    """)
    assert goap.plan(domain).cost == 51
    assert goap.plan(domain, max_expansions=3).status is Status.EXPANSION_LIMIT
