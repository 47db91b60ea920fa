import pytest

import goap
from goap import events
from tests.support.games import Game

CAMP = """
facts: {Storm: false, Sheltered: true, Packed: false, Hunted: false}
actions:
  Pack: {effects: Packed}
  Hunt: {requires: Packed, effects: [Hunted, not Sheltered], interruptible: false}
  Duck: {effects: Sheltered}
goals:
  Hide: {when: Storm, wants: Sheltered, hold: true, priority: 90, cooldown: 50}
  Eat: {wants: Hunted, priority: 10}
"""


@pytest.mark.parametrize(("ticks", "started"), [(5, ["Pack"]), (15, ["Pack", "Hunt"])])
def test_step_that_would_undo_a_goal_that_becomes_held_does_not_start_or_go_on(ticks, started):
    game = Game(CAMP)
    game.tick(ticks)
    game.facts["Storm"] = True
    game.tick(100)
    assert [event.action for event in game.seen(events.ActionStarted)] == started
    assert (game.endings, game.facts["Sheltered"]) == (
        [("goal_held", "Hunt would undo Hide")],
        True,
    )


def test_agent_stays_in_its_shelter_without_searching_and_resumes_at_once():
    game = Game(CAMP, facts={"Storm": True, "Sheltered": False})
    searches = sum(game.tick() is not None and game.crowd.load.searches for _ in range(200))
    assert (game.plans, game.facts["Sheltered"]) == ([("Duck",)], True)
    assert searches < 8
    assert game.agent.explain().endswith("held, so lower goals may not undo: Hide")
    game.facts["Storm"] = False
    game.tick()
    assert game.agent.goal == "Eat"


@pytest.mark.parametrize(
    "release",
    [
        lambda agent: agent.remove_goal("Hide"),
        lambda agent: agent.reweigh("Eat", priority=95),
        lambda agent: agent.reweigh("Hide", priority=5),
    ],
)
def test_goal_that_is_removed_or_outranked_is_not_held(release):
    game = Game(CAMP, facts={"Storm": True})
    release(game.agent)
    game.tick(30)
    assert (game.completed, game.endings) == (["Eat"], [])


def test_search_for_a_cheaper_plan_respects_the_held_goal():
    source = CAMP.replace("  Duck:", "  Trap: {effects: Hunted, cost: 5, duration: 3}\n  Duck:")
    game = Game(source + "replan: {cheaper_every: 0.2}", facts={"Storm": True})
    game.tick(40)
    assert (game.plans, game.completed) == ([("Trap",)], ["Eat"])


def test_goal_with_a_target_is_held_on_the_target_that_meets_it():
    game = Game("""
        facts: {Storm: false, In: {type: target, initial: cave}, Hunted: false}
        targets: {Den: {hut: {}, cave: {}}}
        actions: {Hunt: {effects: [Hunted, In = none]}}
        goals:
          Hide: {target: Den, when: Storm, wants: In == target, hold: true, priority: 90}
          Eat: {wants: Hunted}
    """)
    game.tick(3)
    game.facts["Storm"] = True
    game.tick(30)
    assert game.endings == [("goal_held", "Hunt would undo Hide(cave)")]


def test_sheltering_agent_seldom_reads_its_targets_but_leaves_as_soon_as_the_storm_ends():
    source, calls = CAMP.replace("Hunt: {", "Hunt: {target: Deer, go: true, "), []

    def wire(brain):
        brain.provider("Deer")(lambda _: calls.append(1) or [goap.Target("doe", (0, 0))])
        brain.travel(move=lambda *_: True)

    game = Game(source.replace("facts: {", "facts: {Cold: 0, "), wire=wire, facts={"Storm": True})
    for _ in range(600):
        game.facts["Cold"] += 1
        game.tick()
    assert len(calls) < 60
    game.facts["Storm"] = False
    game.tick()
    assert game.agent.goal == "Eat"


def test_goal_that_the_game_gives_back_is_held_against_the_running_step():
    game = Game(CAMP, facts={"Storm": True}, goals=["Eat"])
    game.tick(15)
    game.agent.add_goal("Hide")
    game.tick()
    assert game.endings == [("goal_held", "Hunt would undo Hide")]
