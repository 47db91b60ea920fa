"""The agent's states and modes, and each reason for which it plans again."""

import pytest

import goap
from goap import events
from goap.agent.controller import AgentState
from tests.support.games import Game

TRIP = """
facts: {Road: true, Halfway: false, There: false, Keen: true, Storm: false, Fire: 0, Out: false,
        Ferry: false, Bridge: true, Gossip: 0}
actions:
  Walk: {requires: Road, effects: Halfway, abort_when: Storm, duration: 3, cost: 3, %s}
  Cross: {requires: Halfway, effects: There = Bridge}
  Sail: {requires: Ferry, effects: There, cost: 3.5}
  Douse: {effects: Out}
goals:
  Arrive: {wants: There, when: Keen, priority: 14}
  PutOut: {wants: Out, when: Fire > 0, priority: Fire}
replan: {%s}
"""
UNINTERRUPTIBLE = "interruptible: false"
PREEMPT = "preempt_every: 0.5, switch_margin: 2"


def trip(walk="", replan="", **changes):
    """The facts change at 1 s, in the middle of a walk that ends at 3.1 s."""
    game = Game(TRIP % (walk, replan))
    game.tick(10)
    for fact, value in changes.items():
        game.facts[fact] = value
    game.tick(22)
    return game


def left(game):
    return [(event.t, event.reason, event.detail) for event in game.seen(events.PlanInvalidated)]


@pytest.mark.parametrize(
    ("change", "reason", "detail"),
    [
        ({"Keen": False}, "goal_no_longer_valid", "Keen became false"),
        ({"Road": False}, "required_fact_changed", "Road became false"),
        ({"Storm": True}, "aborted", "Storm"),
    ],
)
def test_broken_plan_interrupts_any_step_in_the_next_tick(change, reason, detail):
    game = trip(UNINTERRUPTIBLE, **change)
    assert left(game)[0] == (1.1, reason, detail)
    assert (game.seen(events.ActionCancelled)[0].t, game.facts["Halfway"]) == (1.1, False)


def test_step_whose_condition_broke_while_it_waited_is_not_started():
    game = Game((TRIP % ("", "")).replace("requires: Halfway", "requires: [Halfway, Gossip == 0]"))
    game.tick()
    game.facts["Gossip"] = 1
    game.tick(31)
    assert left(game) == [(3.1, "required_fact_changed", "needs Gossip == 0, is 1")]
    assert [event.action for event in game.seen(events.ActionStarted)] == ["Walk"]


def test_callable_condition_is_asked_every_tick():
    builder = goap.DomainBuilder("watchful")
    there = builder.fact("There", False)
    builder.action("Walk", requires=lambda _, game: not game.done, effects=there.set(True))
    builder.goal("Arrive", wants=there)
    game = Game(builder.build())
    game.tick(3)
    game.done = True
    game.tick()
    assert left(game)[0][:2] == (0.4, "required_fact_changed")


def test_manual_replan_interrupts_any_step():
    game = Game(TRIP % (UNINTERRUPTIBLE, ""))
    game.tick()
    game.agent.replan()
    game.tick()
    assert [event.reason for event in game.seen(events.PlanStarted)] == ["no_plan", "manual"]


@pytest.mark.parametrize(("walk", "t"), [("", 1.1), (UNINTERRUPTIBLE, 3.1)])
def test_goal_that_is_met_early_is_completed_once_the_step_allows(walk, t):
    game = trip(walk, There=True)
    assert ([event.t for event in game.seen(events.PlanCompleted)], left(game)) == ([t], [])
    assert game.seen(events.Decided)[-1].reason == "goal_completed"


def test_step_that_is_not_rechecked_runs_to_its_end():
    game = trip("recheck: false", Road=False)
    assert (left(game), game.agent.action) == ([], "Cross")


def test_with_every_review_off_the_plan_is_kept():
    assert left(trip("", "on_new_goal: false", Fire=99, Ferry=True, Bridge=False, Gossip=1)) == []


@pytest.mark.parametrize(("walk", "t"), [("", 1.5), (UNINTERRUPTIBLE, 3.1)])
def test_more_urgent_goal_takes_over_within_the_interval_and_then_gives_way(walk, t):
    game = trip(walk, f"{PREEMPT}, on_new_goal: false", Fire=99)
    assert left(game) == [(t, "higher_priority_goal", "PutOut")]
    assert len(game.seen(events.ActionCancelled)) == (walk != UNINTERRUPTIBLE)
    game.tick(50)
    assert [event.goal for event in game.seen(events.GoalChanged)] == ["Arrive", "PutOut", "Arrive"]


@pytest.mark.parametrize(("fire", "switches"), [(13, False), (14, True)])
def test_rival_must_be_past_the_margin(fire, switches):
    assert bool(left(trip("", PREEMPT, Fire=fire))) is switches


def test_tie_keeps_the_running_goal_even_against_an_earlier_one():
    game = Game(TRIP % ("", PREEMPT), facts={"Fire": 13, "Keen": False})
    game.tick()
    game.facts["Keen"], game.facts["Fire"] = True, 9
    game.tick(8)
    assert (game.agent.goal, left(game)) == ("PutOut", [])


def test_lesser_goal_does_not_take_over_from_a_step_that_used_up_its_own_condition():
    assert left(trip("recheck: false", PREEMPT, Road=False, Fire=5)) == []


def test_new_target_of_a_goal_leads_to_a_new_plan():
    spots = [goap.Target("well", (1, 0))]
    domain = """
        facts: {At: {type: target}}
        actions: {Go: {target: Spot, effects: At = target, duration: 9}}
        goals: {Look: {target: Spot, wants: At == target, priority: 20 - target.distance}}
        replan: {preempt_every: 0.5}
    """
    game = Game(domain, wire=lambda brain: brain.provider("Spot")(lambda _: spots))
    game.tick()
    spots[:] = [goap.Target("barn", (5, 0))]
    game.tick()
    spots.append(goap.Target("gate", (2, 0)))
    game.tick(5)
    assert [reason for reason, _ in game.endings] == ["target_invalidated", "higher_priority_goal"]
    assert (game.agent.goal, game.agent.action) == ("Look(gate)", "Go(gate)")


def test_news_leads_to_a_new_plan_between_actions_but_its_own_effects_do_not():
    assert left(trip("", "on_sensor_refresh: true")) == []
    assert left(trip("", "on_sensor_refresh: true", Gossip=1)) == [(3.1, "sensor_refresh", "")]


def test_check_ahead_leaves_a_plan_that_cannot_work_before_a_step_that_could_run():
    assert left(trip("", "check_ahead: true", Gossip=1)) == []
    broken = (3.1, "plan_broken", "Arrive would still want There")
    assert left(trip("", "check_ahead: true", Bridge=False)) == [broken]


def test_cheaper_plan_is_weighed_against_the_running_step_at_its_full_cost():
    assert left(trip("", "cheaper_every: 2", Ferry=True)) == [(2, "cheaper_plan", "3.5 against 4")]


def test_cheaper_plan_waits_for_an_uninterruptible_step_and_is_then_no_longer_cheaper():
    game = trip(UNINTERRUPTIBLE, "cheaper_every: 2", Ferry=True)
    assert (left(game), game.agent.action) == ([], "Cross")


POST = goap.sample("guard_post")


def changes(game):
    return [(event.t, event.from_, event.mode) for event in game.seen(events.ModeChanged)]


def test_only_the_actions_and_goals_of_the_mode_are_searched():
    domain = """
        facts: {Done: false, Fled: false}
        actions: {Run: {effects: Done}, Creep: {effects: Done, cost: 9}, Flee: {effects: Fled}}
        goals: {Arrive: {wants: Done}, Escape: {wants: Fled, priority: 99}}
        modes: {Quiet: {actions: [Creep]}, Loud: {actions: [Run], goals: [Escape]}}
    """
    quiet, loud = Game(domain), Game(domain, mode="Loud")
    quiet.tick(30), loud.tick(30)
    assert (quiet.plans, loud.plans) == ([("Creep",)], [("Flee",), ("Run",)])


def test_transition_cancels_even_an_uninterruptible_step_and_applies_on_enter():
    game = Game(POST.given(mode="Alert"), facts={"SeesIntruder": True, "AtGate": True})
    game.tick(8)
    game.agent.facts["AlarmRaised"] = False
    game.tick(2)
    assert game.agent.action == "RaiseAlarm"
    game.facts["SeesIntruder"] = False
    game.tick()
    assert game.endings[-1] == ("mode_changed", "Patrol")
    assert not game.facts["AtGate"]


def test_mode_is_kept_for_its_min_time_and_shared_transitions_come_first():
    game = Game(POST, facts={"SeesIntruder": True, "Noise": 1})
    game.tick()
    game.facts["SeesIntruder"] = False
    game.tick(11)
    assert changes(game) == [
        (0.1, "Patrol", "Alert"),
        (1.1, "Alert", "Patrol"),
        (1.2, "Patrol", "Investigate"),
    ]


def test_transitions_are_tested_on_a_timer():
    game = Game(POST)
    game.crowd.tick(0.01)
    game.facts["SeesIntruder"] = True
    for _ in range(20):
        game.crowd.tick(0.01)
    assert changes(game) == [(0.1, "Patrol", "Alert")]


def test_guard_goes_back_to_patrol_as_the_memory_of_a_sound_fades():
    def wire(brain):
        brain.remember("noise", seconds=2, confidence="Noise")

    game = Game(POST, wire=wire)
    game.agent.memory.notice("noise", "stone")
    game.tick(30)
    assert changes(game) == [(0.1, "Patrol", "Investigate"), (1.8, "Investigate", "Patrol")]


def test_agent_goes_through_its_named_states():
    source = """
        facts: {Open: false, Out: false}
        actions: {Leave: {requires: Open, effects: Out, duration: 9}}
        goals: {Escape: {wants: Out}}
    """
    game = Game(source, wire=lambda brain: brain.policy(abandon=lambda a: 0 / (not a.owner.done)))
    states = []

    def tick(times=1):
        game.tick(times)
        states.append(game.agent._controller.state)

    tick()
    game.facts["Open"] = True
    tick()
    game.done = True
    tick()
    game.done = False
    tick(10)
    game.agent.stop()
    tick()
    game.agent.resume()
    assert game.agent._controller.state is AgentState.SELECTING
    assert [each.name for each in states] == [
        "IDLE",
        "EXECUTING",
        "FAULTED",
        "EXECUTING",
        "STOPPED",
    ]
