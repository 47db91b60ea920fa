"""After a walk is cut short, an agent does not believe that it is where it set out from."""

import pytest

import goap
from tests.support.games import Game

FORGE = """
facts: {At: {type: target}, Holding: {type: target}, Mined: false, Hot: false, Smelted: false}
targets:
  Forge: {forge: {position: [0, 0]}}
  Vein: {vein: {position: [30, 0]}}
actions:
  Walk:
    target: [Forge, Vein]
    requires: At != target
    effects: [At = target, Holding = target]
    cost: distance(At, target)
    duration: 3
    timeout: %s
  Mine: {target: Vein, requires: At == target, effects: Mined}
  Smelt: {target: Forge, requires: At == target, effects: Smelted}
goals:
  Dig: {wants: Mined, priority: 50}
  Cast: {when: Hot, wants: Smelted, priority: 99}
"""


def walking(timeout=9, position=(26, 0), **keys):
    game = Game(FORGE % timeout, facts={"At": "forge", "Holding": "forge"}, **keys)
    game.tick(5)
    game.position = position
    return game


@pytest.mark.parametrize("cut", [goap.Agent.replan, goap.Agent.stop, lambda _: None])
def test_walk_that_is_cancelled_or_fails_leaves_the_agent_nowhere(cut):
    game = walking(timeout=1)
    cut(game.agent)
    game.tick(7)
    assert (game.facts["At"], game.facts["Holding"]) == (None, "forge")


def test_goal_that_takes_over_is_planned_from_where_the_agent_is():
    game = walking()
    game.facts["Hot"] = True
    game.tick()
    assert (game.agent.plan.steps, game.agent.plan.cost) == (("Walk(forge)", "Smelt(forge)"), 27)


def test_agent_that_has_not_moved_is_still_there():
    game = walking(position=(0, 0))
    game.facts["Hot"] = True
    game.tick()
    assert game.agent.action == "Smelt(forge)"


def test_agent_that_is_saved_on_its_way_is_nowhere():
    game = walking()
    assert (game.agent.save()["facts"]["At"], game.facts["At"]) == (None, "forge")


def test_bound_location_is_left_to_the_game():
    game = Game(FORGE % 9, wire=lambda brain: brain.bind("At", attribute="at"))
    game.at = "forge"
    game.tick(5)
    game.position = (26, 0)
    game.agent.stop()
    assert game.at == "forge"


def place_after_half_a_walk(smelt_requires):
    source = FORGE.replace("distance(At, target)", "target.distance") % 9
    source = source.replace("At != target", "true").replace("At == target", smelt_requires)
    game = Game(source, facts={"At": "forge", "Holding": "forge"})
    game.agent.add_goal("Leave", wants="At == vein", priority=90)
    game.tick(5)
    game.position = (26, 0)
    game.agent.stop()
    return game.facts["At"], game.facts["Holding"]


@pytest.mark.parametrize(
    "requires",
    ["At == target", "At == forge", "[At == target, Holding is not none, Holding == forge]"],
)
def test_walk_that_is_priced_by_target_distance_leaves_the_old_place_too(requires):
    assert place_after_half_a_walk(requires) == (None, "forge")
