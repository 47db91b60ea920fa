"""A goal that becomes relevant, or that gets a plan, is weighed at once."""

import pytest

import goap
from goap import events
from goap.formats.document import to_document
from tests.support.games import Game, timed

WORK = """
facts: {Half: false, Done: false, Danger: false, Safe: false, Fear: 0}
actions:
  Begin: {effects: Half, duration: 10, %(begin)s}
  Finish: {requires: Half, effects: Done, duration: 10, interruptible: false}
  Flee: {effects: [Safe, not Danger], duration: 10}
goals:
  Work: {wants: Done, priority: 10}
  Escape: {%(escape)s}
%(rest)s
"""
ESCAPE = "when: Danger, wants: Safe, priority: 1000"


def working(escape=ESCAPE, begin="", rest="", **keys):
    game = Game(WORK % {"escape": escape, "begin": begin, "rest": rest}, **keys)
    game.tick(10)
    assert game.agent.action == "Begin"
    return game


def goal_after_danger(game, ticks=1):
    game.facts["Danger"] = True
    game.tick(ticks)
    return game.agent.goal


@pytest.mark.parametrize(
    "escape",
    [
        ESCAPE,
        "wants: not Danger, priority: 1000",
        "when: Danger, wants: Safe, priority: 1000 - Fear",
    ],
)
@pytest.mark.parametrize("selection", ["utility", "priority", "weighted"])
def test_urgent_goal_takes_over_in_the_next_tick(escape, selection):
    game = working(escape, rest=f"selection: {selection}")
    assert goal_after_danger(game) == "Escape"
    assert game.endings == [("higher_priority_goal", "Escape")]


def test_it_waits_for_an_uninterruptible_step_and_comes_before_the_next():
    game = working(begin="interruptible: false")
    assert goal_after_danger(game, 90) == "Work"
    game.tick()
    assert [event.action for event in game.seen(events.ActionStarted)] == ["Begin", "Flee"]


def test_goal_that_cannot_win_causes_no_search():
    game = working("when: Danger, wants: Safe, priority: 2")
    decision = game.agent.decision
    assert goal_after_danger(game, 5) == "Work"
    assert game.agent.decision is decision


def test_goal_that_loses_is_weighed_once_each_time_that_it_becomes_relevant():
    game = working("when: Danger, wants: Safe, priority: Fear")
    assert goal_after_danger(game) == "Work"
    decision, game.facts["Fear"] = game.agent.decision, 99
    game.tick(5)
    assert game.agent.decision is decision
    game.facts["Danger"] = False
    game.tick()
    assert goal_after_danger(game) == "Escape"


def test_a_domain_can_switch_it_off():
    game = working(rest="replan: {on_new_goal: false}")
    assert goal_after_danger(game, 50) == "Work"
    assert game.domain.replan == goap.Replan(on_new_goal=False)
    assert to_document(game.domain)["replan"] == {"on_new_goal": False}


@pytest.mark.parametrize(("when", "begin"), [("Half", ""), ("Danger", "then: Danger")])
def test_goal_that_the_plan_itself_makes_relevant_takes_over(when, begin):
    game = working(ESCAPE.replace("Danger", when), begin)
    game.tick(95)
    assert [event.action for event in game.seen(events.ActionStarted)] == ["Begin", "Flee"]


def succeeded(game):
    return [event.action for event in game.seen(events.ActionSucceeded)]


def test_fighter_heals_each_time_that_his_own_blows_have_hurt_him():
    game = Game("""
        facts: {Hp: 100, Foe: 5, Near: true}
        actions:
          Approach: {effects: Near}
          Hit: {requires: [Near, Hp > 0], effects: [Foe -= 1, Hp -= 20]}
          Heal: {effects: [Hp = 80, not Near]}
        goals:
          Fight: {wants: Foe <= 0, priority: 20}
          Recover: {when: Hp < 50, wants: Hp >= 80, priority: 99}
    """)
    game.tick(90)
    assert succeeded(game) == ["Hit"] * 3 + ["Heal", "Approach", "Hit", "Hit", "Heal"]


TIDY = """
facts: {Axe: false, Logs: 0, Wear: 0, Alarm: false, Safe: false}
actions:
  Take: {effects: [Axe, Wear += 1]}
  Chop: {requires: [Axe, Wear < 9], effects: Logs += 1, duration: 3}
  Drop: {effects: not Axe}
  Hide: {effects: Safe}
goals:
  Work: {wants: Logs >= 1, priority: 20}
  Shelter: {when: Alarm, wants: Safe, priority: 50}
  Tidy: {wants: not Axe, priority: 99}
"""


def test_goal_that_would_undo_the_plan_waits_for_it_and_hides_no_other_goal():
    game = Game(TIDY)
    game.tick(20)
    assert (game.agent.action, game.endings) == ("Chop", [])
    game.facts["Alarm"] = True
    game.tick()
    assert game.agent.goal == "Shelter"


def test_goal_does_not_interrupt_again_while_the_plan_gets_no_further():
    source = """
        facts: {Hp: 100, Won: false}
        actions: {Duel: {effects: [Won, Hp -= 60], duration: 5}, Heal: {effects: Hp = 100}}
        goals:
          Fight: {wants: Won, priority: 20}
          Recover: {when: Hp < 50, wants: Hp >= 100, priority: 99}
    """
    game = Game(source, bleed, lambda brain: brain.bind("Hp", read=lambda game: game.hp))
    game.hp = 100
    game.tick(120)
    assert (succeeded(game), game.completed[:2]) == (["Heal", "Duel", "Heal"], ["Recover", "Fight"])


def bleed(game, step):
    yield from step.wait(1)
    game.hp = 40 if step.action.name == "Duel" else 100
    yield from step.wait(step.action.duration - 1)


BLOCKED = """
facts: {Done: false, Open: false, Safe: false, Noise: 0}
actions:
  Toil: {effects: Done, duration: 20}
  Flee: {effects: Safe, %s}
goals:
  Work: {wants: Done, priority: 10}
  Chat: {wants: Noise < 0, priority: 1}
  Escape: {wants: Safe, priority: 1000}
%s
"""


def blocked(flee="requires: Open", rest="", **keys):
    game = Game(BLOCKED % (flee, rest), **keys)
    game.tick(50)
    assert game.agent.action == "Toil"
    return game


@pytest.mark.parametrize(
    ("rest", "goal"), [("", "Escape"), ("replan: {on_new_goal: false}", "Work")]
)
def test_blocked_goal_takes_over_when_its_obstacle_ends(rest, goal):
    game = blocked(rest=rest)
    game.facts["Open"] = True
    game.tick()
    assert game.agent.goal == goal


def test_blocked_goal_is_not_searched_again_for_a_fact_that_cannot_matter():
    game = blocked()
    decision = game.agent.decision
    for noise in range(100):
        game.facts["Noise"] = noise
        game.tick()
    assert game.agent.decision is decision


def test_blocked_goal_takes_over_when_its_action_is_enabled():
    game = Game(BLOCKED % ("", ""))
    game.agent.disable("Flee")
    game.tick(50)
    game.agent.enable("Flee")
    game.tick()
    assert game.agent.goal == "Escape"


def test_blocked_goal_takes_over_when_it_gets_a_target():
    doors = []
    game = blocked("target: Door", wire=lambda brain: brain.provider("Door")(lambda _: doors))
    doors.append(goap.Target("gate"))
    game.tick(3)
    assert game.agent.action == "Flee(gate)"


def test_blocked_goal_takes_over_when_a_callable_allows_it():
    source = BLOCKED % ("requires: clear()", "callables: {clear: {stand_in: false}}")
    game = Game(goap.loads(source).given(callables={"clear": lambda _, game: game.done}))
    game.tick(50)
    game.done = True
    game.tick(3)
    assert game.agent.goal == "Escape"


def failing_to_flee(until):
    def behaviour(game, step):
        return game.crowd.time >= until if step.action.name == "Flee" else timed(game, step)

    return Game(BLOCKED % ("", ""), behaviour)


def test_blocked_goal_takes_over_when_its_actions_back_off_ends():
    game = failing_to_flee(until=1)
    game.tick(5)
    assert game.agent.action == "Toil"
    game.tick(8)
    assert game.completed == ["Escape"]


def test_goal_whose_action_always_fails_does_not_starve_the_others():
    game = failing_to_flee(until=999)
    game.tick(400)
    assert (game.completed, len(game.seen(events.ActionCancelled))) == (["Work"], 4)


def test_retry_that_finds_no_plan_lets_no_other_goal_take_over():
    source = BLOCKED % (
        "requires: Noise * Noise == 2 * Steps * Steps",
        "limits: {max_expansions: 300}",
    )
    source = source.replace("Noise: 0", "Noise: 1, Steps: 0")
    source = source.replace("Noise < 0, priority: 1", "Open, priority: Noise")
    game = Game(
        source.replace(
            "actions:", "actions:\n  Knock: {effects: Open}\n  Pace: {effects: Steps += 1}"
        )
    )
    game.tick(5)
    game.facts["Noise"] = 50
    game.tick(20)
    assert (game.agent.decision.chosen.goal, game.agent.goal) == ("Chat", "Work")


def test_goal_that_the_game_adds_is_weighed():
    game = working(goals=["Work"])
    assert goal_after_danger(game) == "Work"
    game.agent.add_goal("Escape")
    game.tick()
    assert game.agent.goal == "Escape"
    game.agent.add_goal("Obey", wants="Half", priority=2000)
    game.tick()
    assert game.agent.goal == "Obey"


def test_goal_is_weighed_when_its_cooldown_ends():
    game = working("wants: not Danger, priority: 1000, cooldown: 2")
    goal_after_danger(game, 102)
    assert goal_after_danger(game, 15) == "Work"
    game.tick(5)
    assert game.agent.goal == "Escape"


def test_goal_that_depends_on_a_callable_is_weighed():
    builder = goap.DomainBuilder("wary")
    done, safe = builder.fact("Done", False), builder.fact("Safe", False)
    builder.action("Toil", effects=done.set(True), duration=10)
    builder.action("Flee", effects=safe.set(True), duration=10)
    builder.goal("Work", wants=done)
    builder.goal("Escape", wants=safe, when=lambda _, game: game.done, priority=99)
    game = Game(builder.build())
    game.tick(5)
    game.done = True
    game.tick()
    assert game.agent.goal == "Escape"


def test_goal_is_weighed_when_it_gets_a_candidate():
    source = """
        facts: {Done: false, Beaten: {type: target}}
        actions:
          Toil: {effects: Done, duration: 10}
          Hit: {target: Foe, effects: Beaten = target, duration: 10}
        goals:
          Work: {wants: Done}
          Fight: {target: Foe, when: target.distance < 5, wants: Beaten == target, priority: 99}
    """
    foes = [goap.Target("wolf", (9, 0))]
    game = Game(source, timed, lambda brain: brain.provider("Foe")(lambda _: foes))
    game.tick()
    decision = game.agent.decision
    game.tick(5)
    assert game.agent.decision is decision
    foes.append(goap.Target("bear", (2, 0)))
    game.tick()
    assert game.agent.goal == "Fight(bear)"


def test_goal_that_must_wait_for_the_plan_is_reported_until_the_plan_ends():
    game = Game("""
        facts: {Outside: false, Done: false}
        actions:
          Leave: {effects: Outside}
          Work: {requires: Outside, effects: Done}
          Enter: {effects: not Outside}
        goals: {Job: {wants: Done}, Home: {wants: not Outside, priority: 50}}
    """)
    game.tick(15)
    assert game.crowd.snapshots()[0].ignored == {"Home": "it would undo the progress towards Job"}
    game.tick(10)
    assert [[*each.ignored] for each in game.seen(events.RestrictionsChanged)] == [["Home"], []]
