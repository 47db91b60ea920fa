"""A goal that becomes relevant is weighed at once."""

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


@pytest.mark.parametrize(
    ("when", "begin", "goal"), [("Half", "", "Work"), ("Danger", "then: Danger", "Escape")]
)
def test_only_what_the_plan_did_not_foresee_counts(when, begin, goal):
    game = working(ESCAPE.replace("Danger", when), begin)
    game.tick(95)
    assert game.agent.goal == goal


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
