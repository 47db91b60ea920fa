import gc
import math
from functools import partial

import pytest

import goap
from goap import events
from goap.agent import gc_threshold
from goap.agent.planning_queue import DefaultBudget
from tests.benchmarks.things import HOPELESS, Forest
from tests.support.games import Game, timed

CLIMB = """
facts: {Height: 0, Top: 30, Rope: true, Weather: 0}
actions: {Climb: {requires: Rope, effects: Height += 1}}
goals: {Summit: {wants: Height >= Top}}
"""


def test_search_is_spread_over_ticks():
    game = Game(CLIMB, crowd=goap.Crowd(expansions_per_tick=10))
    game.tick(3)
    assert (game.agent.plan, game.crowd.load[:2]) == (None, (10, 1))
    assert "waiting for its turn" in game.agent.explain()
    game.tick()
    assert len(game.agent.plan.steps) == 30


def test_plan_whose_first_step_no_longer_holds_on_arrival_is_not_started():
    game = Game(CLIMB, crowd=goap.Crowd(expansions_per_tick=10))
    game.tick()
    game.facts["Rope"] = False
    game.tick(8)
    assert (game.plans, len(game.seen(events.PlanFailed))) == ([], 1)


@pytest.mark.parametrize(
    "forbid", [lambda agent: agent.remove_goal("Summit"), lambda agent: agent.disable("Climb")]
)
def test_search_that_is_under_way_does_not_bring_back_what_was_taken_away(forbid):
    game = Game(CLIMB, crowd=goap.Crowd(expansions_per_tick=10))
    game.tick()
    forbid(game.agent)
    game.tick(8)
    assert game.plans == []


def test_long_search_does_not_starve_those_behind_it():
    game = Game(CLIMB, crowd=goap.Crowd(expansions_per_tick=50), facts={"Top": 5000})
    other = game.crowd.add(game.brain, None)
    game.tick(2)
    assert (game.agent.plan, other.action) == (None, "Climb")


def test_turn_that_the_budget_cuts_short_goes_on_first_in_the_next_tick():
    game = Game(CLIMB, crowd=goap.Crowd(expansions_per_tick=140, cache_size=0))
    agents = [game.crowd.add(game.brain, None) for _ in range(2)]
    game.tick(2)
    assert [agent.action for agent in agents] == ["Climb", None]


def test_decisions_that_come_from_the_cache_still_count_against_the_budget():
    game = Game(CLIMB, crowd=goap.Crowd(expansions_per_tick=300), facts={"Top": 1})
    for _ in range(6):
        game.crowd.add(game.brain, None, facts={"Top": 1})
    game.tick(3)
    assert [event.t for event in game.seen(events.PlanStarted)] == [0.1] * 3 + [0.2] * 3 + [0.3]
    assert game.crowd.load.expansions == 0


def test_agents_with_no_plan_take_turns_to_look_for_targets_within_half_the_budget():
    source = """
    facts: {Fed: false}
    actions: {Pick: {target: Bush, effects: Fed}}
    goals: {Eat: {wants: Fed}}
    """
    brain, crowd = goap.Brain(goap.loads(source)), goap.Crowd(expansions_per_tick=400)
    brain.behaviour("Pick")(timed)
    asked, bushes = [], []
    brain.provider("Bush")(lambda owner: asked.append(owner) or bushes)
    agents = [crowd.add(brain, number) for number in range(6)]
    for _ in range(3):
        crowd.tick(0.01)
    for _ in range(3):
        asked.clear()
        crowd.tick(0.01)
        assert len(asked) == 2
    bushes.append(goap.Target("bramble"))
    for _ in range(3):
        crowd.tick(0.01)
    assert [agent.action for agent in agents] == ["Pick(bramble)"] * 6


def test_only_so_many_agents_plan_in_a_tick_and_in_their_order():
    game = Game(CLIMB, crowd=goap.Crowd(agents_per_tick=2))
    for _ in range(4):
        game.crowd.add(game.brain, None)
    game.tick(3)
    assert [event.t for event in game.seen(events.PlanStarted)] == [0.1, 0.1, 0.2, 0.2, 0.3]


def test_two_thousand_who_lose_their_plans_at_once_all_get_one_within_the_budget():
    brain, crowd = goap.Brain(goap.loads(CLIMB)), goap.Crowd(expansions_per_tick=9000, cache_size=0)
    brain.behaviour("Climb")(timed)
    agents = [crowd.add(brain, None, facts={"Top": 3 + n % 5}) for n in range(2000)]
    for _ in range(2):
        loads = []
        while not loads or not all(agent.plan for agent in agents):
            crowd.tick(0.001)
            loads.append(crowd.load.expansions)
        assert max(loads) <= 9000 < sum(loads)
        assert sum(loads) == sum(agent.plan.expanded for agent in agents)
        for agent in agents:
            agent.replan()


def test_problem_that_differs_only_in_what_cannot_matter_comes_from_the_cache():
    game = Game(CLIMB)
    alike = game.crowd.add(game.brain, None, facts={"Weather": 5})
    unlike = game.crowd.add(game.brain, None, facts={"Height": 5})
    game.tick()
    assert [a.decision.chosen.cached for a in (game.agent, alike, unlike)] == [False, True, False]
    assert "cached" in alike.explain()
    original, hit, _ = (event.searches["Summit"] for event in game.seen(events.Decided))
    assert hit.result is original.result
    assert (original.state["Weather"], hit.state["Weather"]) == (0, 5)


def test_cache_is_bounded():
    game = Game(CLIMB, crowd=goap.Crowd(cache_size=2))
    agents = [game.crowd.add(game.brain, None, facts={"Height": h}) for h in (1, 2, 2, 0)]
    game.tick()
    assert [agent.decision.chosen.cached for agent in agents] == [False, False, True, False]


def test_search_that_asked_a_callable_is_not_cached():
    builder = goap.DomainBuilder("asking")
    done = builder.fact("Done", False)
    builder.action("Do", effects=done.set(True), cost=lambda _, owner: 5 if owner is None else 2)
    builder.goal("Finish", wants=done)
    game = Game(builder.build())
    other = game.crowd.add(game.brain, None)
    game.tick()
    assert (game.agent.plan.cost, other.plan.cost) == (2, 5)


def woodcutters(count, **budget):
    brain, crowd = goap.Brain(goap.sample("woodcutter")), goap.Crowd(**budget)
    brain.behaviour("*")(timed)
    return crowd, [crowd.add(brain, None) for _ in range(count)]


@pytest.mark.parametrize(
    ("dt", "least", "most"), [(0, 100, 150), (0.05, 200, 250), (0.1, 450, 500)]
)
def test_default_budget_follows_the_game_time_that_passes(dt, least, most):
    crowd, agents = woodcutters(1000)
    crowd.tick(dt)
    assert least < sum(agent.plan is not None for agent in agents) <= most
    for _ in range(7):
        crowd.tick(dt)
    assert all(agent.plan for agent in agents)


@pytest.mark.parametrize("budget", [{"expansions_per_tick": math.inf}, {"agents_per_tick": 1000}])
def test_budget_that_is_given_replaces_the_default(budget):
    crowd, agents = woodcutters(1000, **budget)
    crowd.tick(0.01)
    assert all(agent.plan for agent in agents)


def test_small_crowd_plans_in_one_tick_however_long_it_searches():
    game = Game(CLIMB, facts={"Top": 900})
    agents = [game.crowd.add(game.brain, None, facts={"Top": 901 + n}) for n in range(31)]
    game.crowd.tick(0)
    assert all(agent.plan for agent in agents)
    assert game.crowd.load.expansions > 25_000


def test_default_budget_rises_to_steady_demand_and_falls_again():
    budget = DefaultBudget()
    behind = [budget.for_tick(n / 10, 0.1, 1000, backlog=n > 0) for n in range(61)]
    assert behind[0] == behind[30] == 50_000
    assert behind[60] == pytest.approx(200_000)
    assert budget.for_tick(60, 0.1, 1000, backlog=False) == 50_000


def test_collectors_threshold_follows_a_large_crowd_unless_the_game_has_set_it(request):
    request.addfinalizer(partial(gc.set_threshold, *gc.get_threshold()))
    gc.collect()
    gc.set_threshold(gc_threshold._ORIGINAL)  # The test suite has set its own.
    before = gc.get_threshold()
    crowd, agents = woodcutters(600)
    crowd.tick(0.1)
    raised = gc.get_threshold()
    assert (raised[0] >= 600 * 64, raised[1:]) == (True, before[1:])
    gc.set_threshold(1234)
    crowd.remove(agents[0])
    crowd.tick(0.1)
    own = gc.get_threshold()[0]
    gc.set_threshold(*raised)
    del crowd, agents
    gc.collect()
    assert (own, gc.get_threshold()) == (1234, before)


PORTER = """
facts: {Height: 0, Alarm: false, Safe: false}
actions:
  Climb: {effects: Height += 1, duration: 0.3, interruptible: %s}
  Hide: {effects: Safe, duration: 9}
goals:
  Summit: {wants: Height >= 40, priority: 50}
  Shelter: {when: Alarm, wants: [Safe, Height >= start(Height) + 30], priority: 999}
replan: {preempt_every: 0.2}
"""


@pytest.mark.parametrize("interruptible", ["true", "false"])
def test_agent_goes_on_while_its_review_is_queued_and_still_reacts(interruptible):
    game = Game(PORTER % interruptible, crowd=goap.Crowd(expansions_per_tick=10, cache_size=0))
    while game.agent.plan is None:
        game.tick()
    for tick in range(70):
        game.facts["Alarm"] = tick >= 30
        game.tick()
        assert game.agent.action is not None
    assert game.endings == [("higher_priority_goal", "Shelter")]


def test_budget_of_nothing_is_refused():
    with pytest.raises(goap.GoapError, match="1 or more"):
        goap.Crowd(expansions_per_tick=0)


def test_default_budget_slices_a_slow_search_among_targets_even_for_one_agent():
    forest, most = (
        Forest(HOPELESS.replace("facts:", "limits: {max_expansions: 900}\n    facts:"), 1_000),
        0,
    )
    while forest.agents[0].decision is None:
        forest.crowd.tick(0.02)
        most = max(most, forest.crowd.load.expansions)
    assert forest.agents[0].decision.plan.expanded == 900
    assert most < 250


def test_idle_agent_reads_many_targets_only_now_and_then():
    trees, calls = [goap.Target(f"t{n}", (n, 0), grown=False) for n in range(1_000)], []
    source = """
        facts: {Wood: false}
        actions: {Fell: {target: Tree, requires: target.grown, effects: Wood}}
        goals: {Stock: {wants: Wood}}
    """
    brain, crowd = goap.Brain(goap.loads(source)), goap.Crowd()
    brain.provider("Tree")(lambda _: calls.append(crowd.time) or trees)
    brain.behaviour("Fell")(lambda _, step: step.wait(9))
    agent = crowd.add(brain, None)
    for _ in range(60):
        crowd.tick(0.01)
    assert len(calls) == 3
    trees[5] = goap.Target("t5", (5, 0), grown=True)
    for _ in range(26):
        crowd.tick(0.01)
    assert agent.action == "Fell(t5)"
