import json
import random
from itertools import count
from types import SimpleNamespace

import pytest

import goap
from goap import events
from goap.formats.document import from_document, to_document
from goap.model.cache import cache_of
from goap.search.planner import Planner
from tests.support.games import Game
from tests.support.records import round_trip

WOOD = """
facts: {At: {type: target}, Wood: 0, Home: false}
actions:
  WalkTo:
    {target: Tree, nearest: 3, effects: At = target, cost: "distance(At, target)",
     interruptible: false}
  Chop: {target: Tree, nearest: 3, requires: [At == target, target.girth > 1], effects: Wood += 1}
  Return: {requires: Wood > 0, effects: Home, duration: 3}
goals: {Fetch: {wants: Home}}
"""
BARRED = "reserve: {Tree: {penalty: barred}}"


def tree(name, x, girth=2):
    return goap.Target(name, (x, 0), girth=girth)


def wood(trees, more="", valid=None, **keys):
    return Game(
        WOOD + more, wire=lambda brain: brain.provider("Tree", valid=valid)(lambda _: trees), **keys
    )


def test_each_candidate_is_a_variant_priced_from_where_the_agent_is():
    game = wood([tree("sapling", 9, girth=1), tree("oak", 1), tree("elm", 7)])
    game.position = (10, 0)
    game.tick()
    assert (game.plans, game.agent.plan.cost) == ([("WalkTo(elm)", "Chop(elm)", "Return")], 5)
    assert game.seen(events.ActionStarted)[0].target == "elm"


def compiled_tasks(domain):
    return {each.task.unmasked for each in cache_of(Planner.of, domain).values()}


def test_new_candidates_compile_nothing_new():
    trees = [tree("oak", 1)]
    game = wood(trees)
    compiled = compiled_tasks(game.domain)
    game.tick()
    for number in range(1, 9):
        trees[:] = [tree(f"pine {number}.{n}", n + 1) for n in range(number)]
        game.tick()
    assert len(compiled) == len(game.domain.goals)
    assert (len(game.plans), compiled_tasks(game.domain)) == (9, compiled)


def test_action_may_have_a_provider_of_its_own():
    def wire(brain):
        brain.provider("Tree")(lambda _: [tree("oak", 1), tree("elm", 5)])
        brain.provider("Tree", "Chop")(lambda _: [tree("elm", 5)])

    game = Game(WOOD, wire=wire)
    game.tick()
    assert game.plans[0][:2] == ("WalkTo(elm)", "Chop(elm)")


@pytest.mark.parametrize("validated", [True, False])
def test_plan_ends_when_its_target_is_gone_or_rejected(validated):
    trees, rejected = [tree("oak", 1), tree("elm", 5)], []
    game = wood(trees, valid=(lambda _, target: target not in rejected) if validated else None)
    game.tick()
    rejected.append(trees[0]) if validated else trees.pop(0)
    game.tick()
    assert (game.endings, game.agent.action) == (
        [("target_invalidated", "oak is gone")],
        "WalkTo(elm)",
    )


def test_step_that_is_not_rechecked_may_use_up_its_target():
    trees = [tree("oak", 1)]
    domain = WOOD.replace("Chop: {", "Chop: {recheck: false,\n    ")
    game = Game(domain, wire=lambda brain: brain.provider("Tree")(lambda _: trees))
    game.tick(15)
    trees.clear()
    game.tick(10)
    assert (game.endings, game.agent.action) == ([], "Return")


def test_action_that_fails_on_every_target_backs_off_as_a_whole():
    trees = [tree(f"t{n}", n) for n in range(8)]
    game = Game(
        WOOD.replace("nearest: 3,", ""),
        lambda _, step: step.fail("lame"),
        lambda brain: brain.provider("Tree")(lambda _: trees),
    )
    game.tick(10)
    assert (len(game.seen(events.ActionFailed)), len(game.seen(events.PlanFailed))) == (6, 1)


def test_provider_that_gives_too_many_targets_is_stopped_with_a_clear_error(monkeypatch):
    monkeypatch.setattr("goap.agent.targets.MAX_CANDIDATES", 50)
    game = wood(tree(f"t{n}", n) for n in count())
    game.tick()
    [fault] = game.seen(events.CallableFailed)
    assert fault.detail == "a decision takes at most 50 targets, but the provider of Tree gave more"


def test_candidate_that_lacks_an_attribute_is_reported():
    game = wood([goap.Target("stump", (1, 0))])
    game.tick()
    assert (
        "'stump', as a target of 'Chop', needs a 'girth'"
        in game.seen(events.CallableFailed)[-1].detail
    )


@pytest.mark.parametrize(
    ("rule", "second", "cost"),
    [
        ("{penalty: barred}", "elm", 22),
        ("{penalty: 100}", "elm", 22),
        ("{penalty: 2}", "oak", 7),
        ("{capacity: 2}", "oak", 3),
    ],
)
def test_claimed_target_costs_more_or_is_barred(rule, second, cost):
    game = wood([tree("oak", 1), tree("elm", 20)], f"reserve: {{Tree: {rule}}}")
    rival = game.crowd.add(game.brain, None)
    game.tick()
    assert (rival.action, rival.plan.cost) == (f"WalkTo({second})", cost)


def test_loser_of_a_race_plans_again():
    trees = [tree("oak", 1), tree("elm", 20)]
    game = wood(trees, BARRED, crowd=goap.Crowd(expansions_per_tick=1))
    game.crowd.add(game.brain, None)
    for _ in range(40):
        game.crowd.tick(0.01)
    assert [plan[0] for plan in game.plans] == ["WalkTo(oak)", "WalkTo(elm)"]


def test_claim_ends_after_the_last_step_on_it_and_wakes_whoever_waits():
    game = wood([tree("oak", 1)], BARRED, name="Ada")
    game.crowd.add(game.brain, None, name="Bo")
    game.tick(20)
    assert game.crowd.claims == {"oak": ("Ada",)}
    game.tick()
    assert (game.agent.action, game.crowd.claims) == ("Return", {"oak": ("Bo",)})


@pytest.mark.parametrize(
    "end",
    [
        lambda game: game.agent.remove_goal("Fetch"),
        lambda game: game.crowd.remove(game.agent),
        lambda game: game.tick(5),
    ],
    ids=["plan", "agent", "timeout"],
)
def test_claim_ends_with_the(end):
    game = wood([tree("oak", 1)], "reserve: {Tree: {timeout: 0.5}}")
    game.tick()
    assert game.crowd.claims
    end(game)
    game.tick()
    assert not game.crowd.claims


@pytest.mark.parametrize(("ticks", "second"), [(4, "elm"), (5, "oak")])
def test_claim_bars_a_rival_until_the_very_tick_in_which_it_times_out(ticks, second):
    trees = [tree("oak", 1), tree("elm", 20)]
    game = wood(trees, "reserve: {Tree: {penalty: barred, timeout: 0.5}}")
    game.tick(ticks)
    rival = game.crowd.add(game.brain, None)
    game.tick()
    assert rival.action == f"WalkTo({second})"


def test_target_that_keeps_failing_gives_the_next_its_turn():
    def fussy(_, step):
        if step.target and step.target.name == "oak":
            step.fail("no path")

    game = wood([tree("oak", 1), tree("elm", 5)], behaviour=fussy)
    game.tick(3)
    assert [plan[0] for plan in game.plans] == ["WalkTo(oak)", "WalkTo(oak)", "WalkTo(elm)"]


def test_search_with_live_targets_reruns_exactly_from_its_data():
    game = wood([tree("oak", 1 / 3, girth=1), tree("elm", 5), tree("ash", 7)])
    game.tick()
    record = round_trip(game.seen(events.Decided)[0].searches["Fetch"])
    search = record.rerun(from_document(json.loads(json.dumps(to_document(game.domain)))))
    assert search.run() == game.agent.plan
    assert "Chop(ash)" in search.trace.actions


def test_workers_each_walk_to_claim_and_chop_a_tree_of_their_own_among_two_hundred():
    luck = random.Random(4)
    spots = [(luck.uniform(0, 99), luck.uniform(0, 99)) for _ in range(200)]
    standing = {f"t{n}": goap.Target(f"t{n}", spot, girth=2) for n, spot in enumerate(spots)}
    brain, crowd = goap.Brain(goap.loads(WOOD + BARRED)), goap.Crowd(expansions_per_tick=25)
    brain.provider("Tree", valid=lambda _, t: t.name in standing)(lambda _: standing.values())

    @brain.behaviour("WalkTo", "Chop", "Return")
    async def work(worker, step):
        await step.wait(luck.uniform(0.2, 1))
        if step.target:
            worker.visited.append((step.target.name, crowd.claims[step.target.name]))
        if step.action.name == "Chop":
            del standing[step.target.name]

    workers = {f"w{n}": SimpleNamespace(position=(50, 50), visited=[]) for n in range(30)}
    for name, worker in workers.items():
        crowd.add(brain, worker, name=name)
    for _ in range(100):
        crowd.tick(0.1)
    for name, worker in workers.items():
        walked, chopped = worker.visited
        assert walked == chopped == (walked[0], (name,))
    assert (len(standing), crowd.claims) == (170, {})
