"""The default search where it is not small: first plan, improvement, bound and proof."""

import itertools
import random
from collections import Counter
from dataclasses import replace

import pytest

import goap
from goap import Heuristic, Limits, Options, Search, Status
from goap.search import compiled
from goap.search.portfolio import Phase
from goap.search.record import SearchRecord
from tests.support.random_workshops import random_workshop
from tests.support.records import round_trip
from tests.support.seeds import seeds

needs_speed = pytest.mark.skipif(not compiled.INSTALLED, reason="too slow for the reference kernel")

CAMP = """
facts:
  At: {values: [Camp, Forest, Quarry]}
  Energy: {min: 0, max: 30, initial: 30}
  Log: 0
  Plank: 0
  Stone: 0
  Toy: 0
  Pick: false
  Hut: false
actions:
  GoCamp: {effects: At = Camp, cost: 5}
  GoForest: {effects: At = Forest, cost: 6}
  GoQuarry: {effects: At = Quarry, cost: 7}
  Sleep: {requires: At == Camp, effects: Energy = 30, cost: 4}
  Chop: {requires: [At == Forest, Energy >= 3], effects: [Log += 1, Energy -= 3], cost: 3}
  Saw: {requires: Log >= 1, effects: [Log -= 1, Plank += 4]}
  Carve: {requires: Plank >= 1, effects: [Plank -= 1, Toy += 1]}
  MakePick: {requires: [At == Camp, Plank >= 6], effects: [Plank -= 6, Pick]}
  Dig: {requires: [At == Quarry, Pick, Energy >= 2], effects: [Stone += 1, Energy -= 2], cost: 2}
  Build:
    requires: [At == Camp, Plank >= 50, Stone >= 25]
    effects: [Plank -= 50, Stone -= 25, Hut]
goals:
  Shelter: {wants: Hut}
"""


def varied_options(seed, domain):
    """A low limit, and for some seeds a depth cap or actions that are switched off."""
    luck = random.Random(seed)
    limits = Limits(luck.choice([300, 1500, 2500]), luck.choice([None, None, None, 12, 18]))
    disabled = luck.sample(sorted(domain.actions), luck.choice([0, 0, 1, 2]))
    return Options(limits=limits, disabled=frozenset(disabled), first=luck.random() < 0.15)


def search_of(domain, options):
    return Search(domain, domain.initial, "Goal", options)


def story(search):
    """Everything that the search did, but not which kernel did it."""
    plan = search.run()
    runs = []
    for trace in map(search.trace_of, range(len(search.runs))):
        nodes, guided = range(len(trace)), trace.guided
        runs.append((trace.beam, trace.columns(), [trace.kernel.state(node) for node in nodes]))
        if guided:
            runs.append([(guided.repeats(node), guided.layer(node)) for node in nodes])
            runs.append([guided.rank(index) for index in range(trace.steps)])
    return plan._replace(compiled=None), search.turns, search.improvements, search.bounds, runs


@needs_speed
def test_each_plan_is_valid_and_the_cheapest_lies_between_its_bound_and_its_cost():
    seen = Counter()
    for seed in seeds(200):
        domain = random_workshop(seed)
        options = varied_options(seed, domain)
        search = search_of(domain, options)
        plan = search.run()
        kept = {name: each for name, each in domain.actions.items() if name not in options.disabled}
        exact = goap.plan(
            replace(domain, actions=kept),
            goal="Goal",
            heuristic="hmax",
            max_depth=options.limits.max_depth,
            max_expansions=12_000,
        )
        if exact.status is Status.EXPANSION_LIMIT:
            continue
        assert plan.expanded <= options.limits.max_expansions, seed
        if plan:
            replayed = goap.replay(domain, plan.steps, goal="Goal")
            assert (replayed.fault, replayed.cost) == (None, plan.cost), seed
            assert options.disabled.isdisjoint(domain.action(step).name for step in plan.steps)
            assert len(plan.steps) <= (options.limits.max_depth or len(plan.steps)), seed
            assert plan.bound <= exact.cost <= plan.cost, seed
            assert plan.optimal == (plan.bound == plan.cost), seed
        else:
            assert plan.bound is None, seed
            assert plan.status is Status.EXPANSION_LIMIT or not exact, seed
        seen[plan.status, plan.optimal] += 1
        seen["improved"] += len(search.improvements) > 1
    for kind in ((Status.FOUND, True), (Status.FOUND, False), "improved"):
        assert seen[kind] > len(seeds(200)) / 20, seen


@needs_speed
def test_both_kernels_make_the_same_runs():
    phases = set()
    for seed in seeds(40):
        domain = random_workshop(seed)
        options = varied_options(seed, domain)
        fast, plain = (search_of(domain, replace(options, reference=r)) for r in (False, True))
        assert story(fast) == story(plain), seed
        phases |= {turn.phase for turn in fast.turns}
    assert phases >= {Phase.FIRST_PLAN, Phase.IMPROVE}


@needs_speed
def test_both_kernels_go_on_to_the_same_proof():
    domain = goap.loads(CAMP.replace("50", "20").replace("25", "10"))
    fast, plain = (
        Search(domain, domain.initial, "Shelter", Options(limits=Limits(9000), reference=each))
        for each in (False, True)
    )
    assert story(fast) == story(plain)
    assert (fast.result.optimal, fast.turns[-1].phase) == (True, Phase.PROVE)


def test_slices_and_a_record_both_repeat_it():
    for seed in seeds(40 if compiled.INSTALLED else 5):
        domain = random_workshop(seed)
        whole, sliced = (search_of(domain, varied_options(seed, domain)) for _ in range(2))
        for size in itertools.cycle((1, 0, 7, 40)):
            before = sliced.expanded
            if sliced.advance(size):
                break
            assert sliced.expanded == before + size
        assert story(sliced) == story(whole), seed
        record = round_trip(SearchRecord.of(whole))
        again = record.rerun(domain)
        assert record.matches(again.run()), seed
        assert again.turns == whole.turns, seed


def test_every_step_lies_in_one_run_and_each_improvement_ends_its_run():
    search = Search(
        goap.loads(CAMP), goap.loads(CAMP).initial, "Shelter", Options(limits=Limits(2000))
    )
    plan = search.run()
    places = [(turn.run, step) for turn, step in map(search.locate, range(1, plan.expanded + 1))]
    every = [
        (n, step + 1) for n, run in enumerate(search.runs) for step in range(run.kernel.expanded)
    ]
    assert sorted(places) == every
    for improvement in search.improvements:
        turn, step = search.locate(improvement.step)
        trace = search.trace_of(turn.run)
        path = trace.path(trace.expansion(step).node)[1:]
        assert tuple(n.action for n in path for _ in range(n.repeats)) == improvement.steps
        assert trace.state(path[-1].id)["Hut"]


def test_a_long_plan_is_found_with_a_bound_and_reads_folded():
    plan = goap.plan(goap.loads(CAMP), max_expansions=2000)
    assert (plan.status, plan.optimal, plan.steps.count("Dig")) == (Status.FOUND, False, 25)
    assert 0.75 * plan.cost < plan.bound < plan.cost
    assert "Chop ×10" in str(plan)
    assert str(plan).endswith("% over the cheapest)")


def test_first_stops_at_the_first_plan():
    domain = goap.loads(CAMP)
    search = Search(domain, domain.initial, "Shelter", Options(first=True))
    plan = search.run()
    assert [each.step for each in search.improvements] == [plan.expanded]


def test_optimal_accepts_no_plan_that_is_not_proved():
    plan = goap.plan(goap.loads(CAMP), optimal=True, max_expansions=2000)
    assert (plan.status, plan.steps, plan.bound) == (Status.EXPANSION_LIMIT, (), None)


@needs_speed
def test_optimal_goes_on_until_it_has_a_proof():
    domain = goap.loads(CAMP.replace("50", "20").replace("25", "10"))
    plan = goap.plan(domain, optimal=True)
    assert (plan.optimal, plan.cost) == (True, goap.plan(domain, heuristic="hmax").cost)


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"first": True, "optimal": True}, "cannot both"),
        ({"heuristic": "count", "optimal": True}, "can overestimate"),
        ({"heuristic": "demand", "backward": True}, "cannot search backward"),
    ],
)
def test_options_that_cannot_be_met_are_refused(keys, complaint):
    with pytest.raises(goap.GoapError, match=complaint):
        goap.plan(goap.loads(CAMP), **keys)


def test_a_recipe_tree_is_proved_by_counting():
    builder = goap.DomainBuilder("tree")
    for name in ("Ore", "Coal", "Sand", "Iron", "Glass", "Lamp"):
        builder.fact(name, 0)
    for name, cost in (("Ore", 3), ("Coal", 2), ("Sand", 1)):
        builder.action(f"Get{name}", effects=f"{name} += 1", cost=cost)
    for made, amount, inputs in [
        ("Iron", 2, {"Ore": 3, "Coal": 1}),
        ("Glass", 1, {"Sand": 4, "Coal": 2}),
        ("Lamp", 1, {"Iron": 1, "Glass": 2}),
    ]:
        builder.action(
            f"Make{made}",
            requires=[f"{name} >= {count}" for name, count in inputs.items()],
            effects=[f"{made} += {amount}", *(f"{n} -= {count}" for n, count in inputs.items())],
        )
    builder.goal("Light", wants="Lamp >= 5")
    plan = goap.plan(builder.build(), max_expansions=2000)
    ore, coal, sand, made = 9 * 3, (3 + 20) * 2, 40, 3 + 10 + 5
    assert (plan.optimal, plan.cost, plan.bound) == (True, *[ore + coal + sand + made] * 2)


def test_a_small_search_is_plain_astar():
    domain = goap.loads(CAMP)
    state = domain.state({"Plank": 44, "Stone": 23, "Pick": True})
    default = Search(domain, state, "Shelter")
    default.run()
    plain = Search(domain, state, "Shelter", Options(default.heuristic))
    assert story(default) == story(plain)
    assert default.options.heuristic is plain.heuristic is Heuristic.HMAX


def test_a_goals_own_heuristic_that_gets_nowhere_still_gives_a_plan():
    domain = goap.loads(CAMP.replace("{wants: Hut}", "{wants: Hut, heuristic: 0}"))
    search = Search(domain, domain.initial, "Shelter", Options(limits=Limits(3000)))
    assert search.run().status is Status.FOUND
    assert (search.heuristic, search.turns[1].steps_before) == (Heuristic.OWN, 1500)


def test_greedy_search_proves_a_goal_unreachable_by_exhausting_its_states():
    domain = goap.loads("""
        facts: {A: {min: 0, max: 70}, B: {min: 0, max: 70}}
        actions:
          Both: {requires: [A < 70, B < 70], effects: [A += 1, B += 1]}
          Shift: {requires: [A > 0, B < 70], effects: [A -= 1, B += 1]}
          Back: {requires: [B > 0, A < 70], effects: [A += 1, B -= 1]}
        goals: {Odd: {wants: (A + B) % 2 == 1}}
    """)
    search = Search(domain, domain.initial, "Odd", Options(first=True))
    assert search.run().status is Status.UNREACHABLE
    assert search.trace.guided


def test_what_only_uses_an_ingredient_up_is_set_aside():
    domain = goap.loads(CAMP)
    assert Search(domain, domain.initial, "Shelter").set_aside == (("Toy",), ("Carve",))


def test_an_action_that_uses_something_up_is_kept_where_it_prevents_an_overflow():
    domain = goap.loads(f"""
        facts: {{Gold: {2**63 - 2}, Won: false}}
        actions:
          Spend: {{effects: Gold -= 5}}
          Win: {{requires: Gold >= 1, effects: [Gold += 5, Won]}}
        goals: {{Win: {{wants: Won}}}}
    """)
    assert goap.plan(domain).steps == ("Spend", "Win")
    assert goap.plan(domain, {"Gold": 1}).steps == ("Win",)


def test_switched_off_actions_share_the_compiled_goal():
    domain = goap.loads(CAMP)
    whole, masked = (
        Search(domain, domain.initial, "Shelter", Options(disabled=frozenset(off)))
        for off in ((), ("Dig",))
    )
    assert masked.trace.task.operators is whole.trace.task.operators
    assert masked.set_aside == (("Toy", "Pick"), ("GoQuarry", "Carve", "MakePick"))
    assert masked.run().status is Status.UNREACHABLE


@pytest.mark.parametrize("keys", [{}, {"heuristic": "blind"}, {"heuristic": "demand"}])
@pytest.mark.parametrize("costs", [("90 - 9 * Thirst", "20 - 9 * Thirst"), (0, -3)])
def test_of_steps_that_the_floor_makes_equal_the_lower_computed_cost_wins(keys, costs):
    builder = goap.DomainBuilder("well")
    builder.fact("Thirst", 40)
    builder.fact("Quenched", False)
    for name, cost in zip(("Wade", "Sip"), costs, strict=True):
        builder.action(name, effects="Quenched", cost=cost)
    builder.goal("Drink", wants="Quenched")
    assert goap.plan(builder.build(), **keys).steps == ("Sip",)


DETOUR = """
facts: {At: {type: target}, Fruit: false, Sold: false, Sung: false}
targets:
  Bush: {near: {position: [-2, 0]}, far: {position: [5, 0]}}
  Stall: {stall: {position: [9, 0]}}
actions:
  Go: {target: [Bush, Stall], effects: At = target, cost: "distance(At, target)"}
  Pick: {target: Bush, nearest: 1, requires: At == target, effects: Fruit}
  Sell: {target: Stall, requires: [At == target, Fruit], effects: Sold}
  Sing: {effects: Sung}
goals:
  Trade: {wants: Sold}
  Song: {wants: Sung}
  Visit: {target: Bush, nearest: 1, wants: At == target}
"""


def test_a_plan_is_not_optimal_if_nearest_dropped_a_candidate_that_could_matter():
    domain = goap.loads(DETOUR)
    capped, whole = (goap.plan(domain, goal="Trade", optimal=each) for each in (False, True))
    assert (capped.cost, capped.optimal, whole.cost, whole.optimal) == (15, False, 11, True)
    assert capped.bound <= whole.cost
    assert goap.plan(domain, goal="Song").optimal
    assert not goap.plan(domain, goal="Visit").optimal


def test_a_plan_that_fits_the_depth_cap_is_found_although_cheaper_ones_do_not_fit():
    recipes = "".join(
        f"  Make{n}: {{requires: R{n - 1} >= 3, effects: [R{n - 1} -= 3, R{n} += 1]}}\n"
        for n in range(1, 6)
    )
    domain = goap.loads(
        "facts: {R0: 0, R1: 0, R2: 0, R3: 0, R4: 0, R5: 0}\nactions:\n"
        "  Pick: {effects: R0 += 1}\n  Shovel: {effects: R0 += 3, cost: 9}\n"
        f"{recipes}goals: {{Goal: {{wants: R5 >= 1}}}}"
    )
    plan = goap.plan(domain, max_depth=250, max_expansions=10_000, first=True)
    assert 202 <= len(plan.steps) <= 250
    assert goap.replay(domain, plan.steps, goal="Goal").valid


HAUL = """
facts: {AtForest: false, Capacity: 10, Load: 0, Stored: 0}
actions:
  Walk: {effects: AtForest = not AtForest, cost: 5}
  Chop: {requires: [AtForest, Load < Capacity], effects: Load += 1}
  Drop: {requires: not AtForest, effects: [Stored += Load, Load = 0]}
  Scrounge: {effects: Stored += 1, cost: 9}
goals: {Goal: {wants: Stored >= 150}}
"""


def test_the_estimate_asks_for_what_is_hauled_and_for_a_drop_for_each_full_load():
    domain = goap.loads(HAUL)
    search = search_of(domain, Options(heuristic=Heuristic.DEMAND))
    uses = dict(zip(search.trace.actions, search.trace.shopping_list(0).uses, strict=False))
    assert (uses["Chop"], uses["Scrounge"]) == (150, 0)
    assert uses["Drop"] >= 14
    assert goap.plan(domain, first=True).cost < 1.05 * 315


@pytest.mark.parametrize("reference", [False, True])
@pytest.mark.slow
def test_a_plan_too_costly_to_add_up_is_not_called_unreachable(reference):
    domain = goap.loads(
        "facts: {X: 0}\nactions: {Add: {effects: X += 1, cost: 1000000000}}\n"
        "goals: {Goal: {wants: X >= 3000}}"
    )
    plan = search_of(domain, Options(reference=reference)).run()
    assert plan.status is Status.EXPANSION_LIMIT


def test_the_estimate_fetches_a_thing_again_for_each_time_that_it_is_used_up():
    domain = goap.loads(
        "facts: {HasWood: false, Stored: 0}\nactions:\n  Chop: {effects: HasWood}\n"
        "  Drop: {requires: HasWood, effects: [not HasWood, Stored += 1]}\n"
        "goals: {Goal: {wants: Stored >= 40}}"
    )
    trace = search_of(domain, Options(heuristic=Heuristic.DEMAND)).trace
    assert trace.shopping_list(0).uses[:2] == [40, 40]


def test_a_low_limit_leaves_room_for_a_first_plan():
    domain = goap.loads(
        "facts: {N: 0, Done: false}\nactions:\n  Count: {effects: N += 1, cost: 0.001}\n"
        "  Solve: {requires: N * N == 100000000, effects: Done, cost: 0.001}\n"
        "  Buy: {effects: Done, cost: 1000}\ngoals: {Finish: {wants: Done}}"
    )
    assert goap.plan(domain, max_expansions=200).steps == ("Buy",)


def test_needless_steps_are_dropped_from_a_plan_before_any_beam_search():
    shortened = 0
    for domain in map(random_workshop, seeds(80)):
        search = search_of(domain, Options(limits=Limits(1500)))
        search.run()
        for old, new in itertools.pairwise(search.improvements):
            if search.runs[new.run].is_scripted:
                remaining = iter(old.steps)
                assert all(step in remaining for step in new.steps)
                assert goap.replay(domain, new.steps, goal="Goal").valid
                shortened += 1
    assert shortened > 2


def test_astar_finishes_alone_once_a_depth_cap_has_ended_the_greedy_searches():
    builder, names = goap.DomainBuilder("dense"), [f"F{number}" for number in range(40)]
    for name in names:
        builder.fact(name, False)
        builder.action(f"Set{name}", effects=name, cost=3)
    for name, other in itertools.permutations(names, 2):
        builder.action(f"Set{name}By{other}", requires=other, effects=name, cost=4)
    builder.action("Ask", requires=goap.computed(lambda: True, reads=[]), effects="F0", cost=3)
    builder.goal("All", wants=names)
    plan = goap.plan(builder.build(), max_expansions=300_000, max_depth=2)
    assert plan.status is Status.DEPTH_LIMIT
