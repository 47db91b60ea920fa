import random

import pytest

import goap
from goap.formats.document import from_document, to_document
from tests.support.games import Game

WOOD = """
facts: {At: {type: target}, Wood: false, Home: false}
targets:
  Tree: {oak: {position: [3, 4], girth: 2}, elm: {position: [0, 8], girth: 5.5}}
  Hut: {hut: {position: [0, 9]}}
reserve: {Tree: {penalty: 100}}
actions:
  WalkTo: {target: [Tree, Hut], effects: At = target, cost: "distance(At, target)"}
  Chop: {target: Tree, requires: At == target, effects: Wood, cost: target.girth}
  Enter: {requires: [Wood, At == hut], effects: Home}
goals:
  Fell: {wants: Wood}
  Return: {wants: Home, when: false}
  Visit: {target: Tree, wants: At == target, when: false}
"""
DOMAIN = goap.loads(WOOD)


def test_target_fact_ties_steps_together_and_distances_run_from_it():
    assert str(goap.plan(DOMAIN)) == "WalkTo(oak) > Chop(oak) (cost 7)"
    plan = goap.plan(DOMAIN, DOMAIN.state({"At": "hut"}), goal="Return")
    assert str(plan) == "WalkTo(elm) > Chop(elm) > WalkTo(hut) > Enter (cost 8.5)"


def test_plan_replays_by_its_variants_and_no_others():
    assert goap.replay(DOMAIN, ["WalkTo(elm)", "Chop(elm)"], goal="Fell").cost == 13.5
    assert "needs At == elm" in goap.replay(DOMAIN, ["WalkTo(oak)", "Chop(elm)"]).fault
    assert "needs a Tree" in goap.replay(DOMAIN, ["Chop(hut)"]).fault


def test_goal_with_a_target_is_planned_for_its_cheapest_variant_or_the_one_named():
    assert goap.plan(DOMAIN, goal="Visit").goal == "Visit(oak)"
    assert goap.plan(DOMAIN, goal="Visit(elm)").steps == ("WalkTo(elm)",)


def test_claims_disabled_variants_and_other_candidates_change_the_plan():
    assert goap.plan(DOMAIN.given(claims={"oak": 1})).steps[-1] == "Chop(elm)"
    assert goap.plan(DOMAIN, disabled=["Chop(oak)"]).steps[-1] == "Chop(elm)"
    assert not goap.plan(DOMAIN, disabled=["Chop"])
    ash = {"Tree": {"ash": goap.Target("ash", (1, 0), girth=1)}}
    assert goap.plan(DOMAIN.given(targets=ash)).cost == 2


def test_nearest_caps_the_candidates():
    capped = goap.loads(WOOD.replace("target: Tree, req", "target: Tree, nearest: 1, req"))
    assert goap.plan(capped, capped.state({"At": "elm"})).steps[-1] == "Chop(oak)"


@pytest.mark.parametrize("seed", range(5))
def test_live_targets_give_the_cost_that_listed_ones_do(seed):
    luck = random.Random(seed)
    trees = [
        goap.Target(
            f"t{n}", [luck.uniform(-9, 9) for _ in range(2 + seed % 2)], girth=luck.random()
        )
        for n in range(5)
    ]
    domain = goap.loads(WOOD.replace("Home, when: false", "Home, priority: 99"))
    listed = domain.given(targets={"Tree": {tree.name: tree for tree in trees}})
    facts = {"At": luck.choice([None, "t1", "hut", "nowhere"])}
    game = Game(domain, wire=lambda brain: brain.provider("Tree")(lambda _: trees), facts=facts)
    game.tick()
    expected = goap.plan(listed, listed.state(facts))
    assert game.agent.plan.cost == pytest.approx(expected.cost, abs=1e-4)


def test_builder_says_the_same_as_the_file():
    builder = goap.DomainBuilder("domain")
    at, wood, home = builder.target("At"), builder.fact("Wood", False), builder.fact("Home", False)
    builder.targets(
        "Tree", goap.Target("oak", (3, 4), girth=2), goap.Target("elm", (0, 8), girth=5.5)
    )
    builder.targets("Hut", goap.Target("hut", (0, 9)))
    builder.reserve("Tree")
    aim = goap.TARGET
    builder.action(
        "WalkTo", target=["Tree", "Hut"], effects=at.set(aim), cost=aim.distance_from(at)
    )
    builder.action(
        "Chop",
        target="Tree",
        requires=at == aim,
        effects=wood.set(True),
        cost=aim.attribute("girth"),
    )
    builder.action("Enter", requires=[wood, at == "hut"], effects=home.set(True))
    builder.goal("Fell", wants=wood)
    builder.goal("Return", wants=home, when=False)
    builder.goal("Visit", target="Tree", wants=at == aim, when=False)
    assert builder.build() == DOMAIN == from_document(to_document(DOMAIN))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("target.girth", "target.grith", "unknown attribute 'grith'; did you mean 'girth'"),
        (", girth: 2", "", "Tree 'oak', as a target of 'Chop', needs a 'girth'"),
        ("girth: 2", "girth: true", "a number is needed"),
        ("position: [0, 9]", "", "needs a 'position'"),
        ("[0, 9]", "[0]", "two or three numbers"),
        ("[Tree, Hut]", "[Tree, Hutt]", "unknown kind of target 'Hutt'"),
        ("{Tree: {pen", "{Tre: {pen", "unknown kind of target 'Tre'"),
        ("penalty: 100", "capacity: 0", "capacity of 1 or more"),
        ("At == hut", "At == target", "only an action or a goal with a `target`"),
        ("distance(At, target)", "distance(Wood, target)", r"distance\(\) takes two"),
        ("Enter: {", "Enter: {nearest: 2, ", "needs a `target`"),
        ("goals:", "tests: {t: {claims: [oka]}}\ngoals:", "unknown target 'oka'"),
    ],
)
def test_mistake_is_named_with_its_line(old, new, cause):
    with pytest.raises(goap.DomainError, match=rf"domain.yaml:\d+:\d+: .*{cause}"):
        goap.loads(WOOD.replace(old, new))


def test_a_far_target_is_chosen_where_the_work_on_it_is_cheap_enough():
    trees = {f"t{n}": goap.Target(f"t{n}", (n, 0), girth=2 * (40 - n)) for n in range(40)}
    forest = DOMAIN.given(targets={"Tree": trees})
    plan = goap.plan(forest, {"At": "t9"}, goal="Fell")
    assert str(plan) == "WalkTo(t39) > Chop(t39) (cost 32)"
