from collections import Counter

import pytest

import goap
from goap import events
from tests.support.games import Game

SHOOTER = """
facts: {Ammo: 3, EnemyDead: false, Range: {type: float, step: 0.5, max: 20}}
actions: {Shoot: {requires: Ammo > 0, effects: [Ammo -= 1, EnemyDead], duration: 0.2}}
goals: {Kill: {wants: EnemyDead}}
"""


def test_sensors_keep_their_interval_and_spread_over_frames():
    runs = []
    game = Game(
        SHOOTER,
        wire=lambda brain: brain.sensor(every=1)(lambda _, a: runs.append((game.crowd.time, a))),
        facts={"EnemyDead": True},
    )
    for _ in range(19):
        game.crowd.add(game.brain, None, facts={"EnemyDead": True})
    game.tick(40)
    assert sum(t == 0.1 for t, _ in runs) == 20
    late = [(t, agent) for t, agent in runs if t > 2]
    assert set(Counter(agent for _, agent in late).values()) == {2}
    assert max(Counter(t for t, _ in late).values()) <= 3


def test_global_sensor_runs_once_for_all_and_again_when_told():
    readings = iter([4.3, 99.0])

    def wire(brain):
        brain.global_sensor("Range", every=60, name="radar")(lambda: {"Range": next(readings)})

    game = Game(SHOOTER, wire=wire)
    other = game.crowd.add(game.brain, None)
    game.tick(20)
    assert (game.facts["Range"], other.facts["Range"]) == (4.5, 4.5)
    game.crowd.refresh("radar")
    assert (game.facts["Range"], other.facts["Range"]) == (20, 20)


def watching(brain):
    @brain.sensor("EnemyDead", every=60)
    def look(game, agent):
        agent.facts["EnemyDead"] = game.done


def test_sensor_can_be_told_to_refresh_now():
    game = Game(SHOOTER, wire=watching)
    game.tick()
    game.done = True
    game.agent.refresh("look")
    assert game.seen(events.FactsChanged)[-1].writer == "look"


def test_shot_spends_ammo_but_is_repeated_until_the_sensor_sees_it_kill():
    game = Game(SHOOTER, wire=watching)
    game.tick(4)
    assert (game.facts["Ammo"], game.endings) == (2, [("goal_not_met", "EnemyDead is false")])
    game.done = True
    game.tick()
    assert (game.facts["Ammo"], game.completed) == (1, ["Kill"])


def test_sensors_run_while_there_is_no_plan():
    def wire(brain):
        @brain.sensor("Ammo", every=0.2)
        def reload(game, agent):
            agent.facts["Ammo"] = int(game.crowd.time > 0.5)

    game = Game(SHOOTER, wire=wire)
    game.tick(8)
    assert [e.t for e in game.seen(events.PlanFailed) + game.seen(events.PlanStarted)] == [0.1, 0.6]


def test_sensor_that_raises_is_reported_and_the_others_go_on():
    game = Game(
        SHOOTER, wire=lambda brain: brain.sensor(name="eye")(lambda owner, _: 1 / owner.done)
    )
    other = game.crowd.add(game.brain, type("Owner", (), {"done": 1}))
    game.tick(5)
    [fault] = game.seen(events.CallableFailed)
    assert "the sensor eye failed with ZeroDivisionError" in fault.detail
    assert other.facts["EnemyDead"]


@pytest.mark.parametrize(
    ("position", "heard", "seen"),
    [((3, 2), True, True), ((2, 3), True, False), ((-3, 0), True, False), ((6, 0), False, False)],
)
def test_radius_hears_all_round_and_the_cone_sees_ahead(position, heard, seen):
    def wire(brain):
        keys = {"things": lambda _: [goap.Target("cat", position)], "radius": 5}
        brain.remember("sound", seconds=1)
        brain.sensor()(goap.RadiusSensor(**keys, stimulus="sound"))
        brain.sensor()(
            goap.VisionCone(**keys, facing=lambda _: (2, 0), degrees=90, fact="EnemyDead")
        )

    game = Game(SHOOTER, wire=wire)
    game.tick(5)
    assert (bool(game.agent.memory.recall("sound")), game.facts["EnemyDead"]) == (heard, seen)


def test_thing_behind_a_wall_is_not_noticed():
    sensor = goap.RadiusSensor(
        things=lambda _: [goap.Target("cat", (1, 0))],
        radius=5,
        fact="EnemyDead",
        clear=lambda game, thing: game.done,
    )
    game = Game(SHOOTER, wire=lambda brain: brain.sensor()(sensor))
    game.tick()
    assert not game.facts["EnemyDead"]
    game.done = True
    game.tick()
    assert game.facts["EnemyDead"]
