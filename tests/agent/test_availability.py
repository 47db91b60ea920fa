import json

import pytest

import goap
from goap import events
from tests.support.games import Game

TOWN = """
name: town
facts: {Fed: false, Safe: false}
actions:
  Forage: {effects: Fed, cost: 5, duration: 9}
  Hunt: {effects: Fed, group: arms/bow, duration: 9}
  Fight: {effects: Safe, group: arms, duration: 9}
goals:
  Defend: {wants: Safe, priority: 50, group: arms}
  Eat: {wants: Fed, priority: 10}
"""


def test_group_is_switched_off_and_on_with_its_goals_and_subgroups():
    game = Game(TOWN)
    game.tick()
    game.agent.disable_group("arms")
    game.tick()
    reported = game.seen(events.RestrictionsChanged)[-1].restraints
    assert [(each.bar, each.name, each.group) for each in reported] == [
        ("goal_removed", "Defend", "arms"),
        ("action_disabled", "Hunt", "arms"),
        ("action_disabled", "Fight", "arms"),
    ]
    game.agent.enable_group("arms")
    game.tick()
    assert game.plans == [("Fight",), ("Forage",), ("Fight",)]
    assert game.endings[0] == ("goal_no_longer_valid", "arms was switched off")


def test_plan_that_needs_an_action_of_the_group_ends():
    game = Game(TOWN, goals=["Eat"])
    game.tick()
    game.agent.disable_group("bow")
    game.tick()
    assert (game.plans, game.endings) == (
        [("Hunt",), ("Forage",)],
        [("manual", "bow was switched off")],
    )


def test_enabling_a_group_leaves_alone_what_was_switched_off_by_name():
    game = Game(TOWN, goals=["Eat"])
    game.agent.disable("Hunt")
    game.agent.disable_group("arms")
    game.agent.enable_group("arms")
    game.tick()
    assert game.plans == [("Forage",)]


def test_disabled_group_is_restored_and_covers_what_a_reload_adds_to_it():
    first, second = Game(TOWN, name="Ada"), Game(TOWN, name="Ada", serves=["*"])
    first.agent.disable_group("arms")
    second.crowd.restore(json.loads(json.dumps(first.crowd.save())))
    more = "actions:\n  Raid: {effects: Fed, group: arms}"
    second.crowd.reload(goap.loads(TOWN.replace("actions:", more)))
    second.tick()
    assert (second.agent.disabled_groups, second.plans) == ({"arms"}, [("Forage",)])


def test_unknown_group_is_refused():
    with pytest.raises(goap.GoapError, match="unknown group 'arm'; did you mean 'arms'"):
        Game(TOWN).agent.disable_group("arm")
