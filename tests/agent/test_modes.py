import goap
from goap import events
from tests.support.games import Game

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
