import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import goap
from goap import events
from tests.support.games import Game, timed

ERRAND = goap.loads("""
facts: {Open: true, Done: false, Steps: 0, Noise: 0}
actions:
  Quick: {requires: Open, effects: Done, then: Steps += 1}
  Slow: {requires: Open, effects: Done, cost: 5}
goals:
  Finish: {wants: Done, priority: 10}
""")


def errand(behaviour, wire=None, domain=ERRAND, **facts):
    return Game(domain, behaviour, wire, facts=facts)


def instant(game, step):
    pass


def returning(game, step):
    return step.wait(1, progress=1)


def generator(game, step):
    yield from step.wait(1, progress=1)


async def coroutine(game, step):
    await step.wait(1, progress=1)


@pytest.mark.parametrize("behaviour", [returning, generator, coroutine])
def test_effects_and_then_are_written_only_when_the_behaviour_ends(behaviour):
    game = errand(behaviour)
    game.tick(10)
    assert (game.agent.action, game.agent.facts["Done"]) == ("Quick", False)
    assert game.agent.progress == pytest.approx(0.9)
    game.tick()
    assert (game.agent.facts["Done"], game.agent.facts["Steps"]) == (True, 1)
    assert game.agent.goal is None


def test_broken_condition_cancels_the_step_and_runs_its_finally():
    async def careful(game, step):
        try:
            await step.wait(1)
        finally:
            game.done = True

    game = errand(careful)
    game.tick()
    game.agent.facts["Open"] = False
    game.tick(20)
    [ended] = game.seen(events.PlanInvalidated)
    assert (ended.reason, ended.detail) == ("required_fact_changed", "Open became false")
    assert game.done
    assert not game.agent.facts["Done"]


@pytest.mark.parametrize(
    ("behaviour", "detail"),
    [
        (lambda game, step: step.fail("stuck"), "stuck"),
        (lambda game, step: 1 / 0, "ZeroDivisionError"),
        (lambda game, step: asyncio.sleep(1), "no running event loop"),
        (lambda game, step: (step.wait(1) for _ in "x"), "yield from"),
    ],
)
def test_action_that_keeps_failing_gives_another_route_its_turn(behaviour, detail):
    game = errand(behaviour)
    game.tick(3)
    failures = game.seen(events.ActionFailed)
    assert [event.action for event in failures] == ["Quick", "Quick", "Slow"]
    assert detail in failures[0].detail
    assert not game.agent.facts["Done"]


def test_failed_search_backs_off_until_a_fact_that_matters_changes():
    game = errand(instant, Open=False)
    for noise in range(40):
        game.agent.facts["Noise"] = noise
        game.tick()
    assert [event.t for event in game.seen(events.PlanFailed)] == [0.1, 1.1, 3.1]
    game.agent.facts["Open"] = True
    game.tick()
    assert game.agent.facts["Done"]


def test_backing_off_stops_growing_at_eight_seconds():
    game = errand(instant, Open=False)
    game.tick(320)
    assert [event.t for event in game.seen(events.PlanFailed)][3:] == [7.1, 15.1, 23.1, 31.1]


def test_met_goal_is_left_alone_until_the_game_resets_it():
    game = errand(instant)
    game.tick(30)
    assert (len(game.seen(events.Decided)), game.seen(events.PlanFailed)) == (2, [])
    game.agent.facts["Done"] = False
    game.tick()
    assert len(game.seen(events.PlanCompleted)) == 2


def test_two_way_binding_receives_effects():
    game = errand(instant, lambda brain: brain.bind("Done", attribute="done"))
    game.tick()
    assert game.done


def test_effect_on_a_read_only_fact_is_assumed_but_not_written():
    game = errand(instant, lambda brain: brain.bind("Done", read=lambda game: game.done))
    game.tick(2)
    assert [event.reason for event in game.seen(events.PlanStarted)] == ["no_plan", "goal_not_met"]
    assert not game.seen(events.PlanCompleted)


def test_start_is_kept_across_a_replan():
    domain = goap.loads("""
        facts: {Wood: {initial: 0, max: 9}}
        actions: {Chop: {effects: Wood += 1}}
        goals: {Gather: {wants: Wood >= start(Wood) + 3}}
    """)
    game = errand(coroutine, domain=domain)
    game.tick(12)
    game.agent.replan()
    game.tick()
    assert game.agent.plan.steps == ("Chop", "Chop")
    assert game.seen(events.PlanStarted)[-1].reason == "manual"


def test_callable_that_raises_is_reported_and_the_tick_goes_on():
    builder = goap.DomainBuilder("faulty")
    done = builder.fact("Done", False)
    builder.action("Do", effects=done.set(True), cost=lambda: 1 / 0)
    builder.goal("Finish", wants=done)
    game = errand(instant, domain=builder.build())
    game.tick(5)
    [fault] = game.seen(events.CallableFailed)
    assert "ZeroDivisionError" in fault.detail


def test_agent_may_remove_itself_in_the_middle_of_a_step():
    def fatal(game, step):
        game.crowd.remove(game.agent)
        yield

    game = errand(fatal)
    game.tick(2)
    assert not game.crowd.agents
    assert len(game.seen(events.ActionCancelled)) == 1


def test_without_mirroring_the_game_alone_changes_a_bound_fact():
    def wire(brain):
        brain.bind("Done", attribute="done")
        brain.behaviour("Quick", "Slow", mirror=False)(instant)

    game = errand(None, wire)
    game.tick()
    assert (game.done, game.facts["Done"], game.facts["Steps"]) == (False, False, 1)


def test_stopped_agent_is_marked_stays_the_same_and_can_resume():
    game = errand(timed)
    game.tick(3)
    game.crowd.stop()
    account = game.agent.explain()
    game.tick(30)
    assert "stopped" in account
    assert game.agent.explain() == account
    assert (game.crowd.snapshots()[0].stopped, len(game.seen(events.ActionCancelled))) == (True, 1)
    game.crowd.resume()
    game.tick(12)
    assert game.completed == ["Finish"]


def test_saved_facts_mode_and_memory_come_back_in_another_game():
    def guard():
        def wire(brain):
            brain.remember("noise", seconds=10, confidence="Noise")

        return Game(goap.sample("guard_post"), wire=wire, name="Bo", facts={"Stamina": 70})

    first, second = guard(), guard()
    first.agent.memory.notice("noise", "stone", (3, 4))
    first.facts["Stamina"] = 40
    first.tick(20)
    second.tick(5)
    second.crowd.restore(json.loads(json.dumps(first.crowd.save())))
    assert (second.agent.mode, second.facts["Stamina"]) == ("Investigate", 40)
    assert second.agent.memory.recall("noise") == first.agent.memory.recall("noise") != []


@pytest.mark.parametrize(
    "saved", [{}, {"facts": {"Steps": 5, "Open": 3}, "mode": None, "memory": []}]
)
def test_bad_save_is_refused_and_changes_nothing(saved):
    game = errand(timed)
    with pytest.raises(goap.GoapError):
        game.agent.restore(saved)
    assert game.facts["Steps"] == 0


def test_crowd_may_mix_domains():
    game = errand(timed)
    soldier = Game(goap.sample("soldier"), crowd=game.crowd)
    game.tick(60)
    assert game.completed == ["Finish", "KillTarget"]
    assert soldier.plans[-1] == ("MoveToWeapon", "PickUpWeapon", "MoveToTarget", "Attack")


def test_slower_agents_take_turns_and_get_the_time_that_built_up():
    ticks = []

    def note(owner, step):
        while True:
            yield
            ticks.append((crowd.time, owner, step.dt))

    brain, crowd = goap.Brain(ERRAND), goap.Crowd()
    brain.behaviour("Quick", "Slow")(note)
    for number in range(20):
        crowd.add(brain, number, every=0.5)
    for _ in range(30):
        crowd.tick(0.1)
    late = [(t, owner, dt) for t, owner, dt in ticks if t > 2]
    assert [dt for *_, dt in late] == pytest.approx([0.5] * 40)
    assert max(sum(t == each for t, *_ in late) for each, *_ in late) <= 5


def test_crowds_on_several_threads_may_share_a_brain():
    def play(brain):
        crowd, log = goap.Crowd(), []
        crowd.subscribe(log.append)
        for _ in range(3):
            crowd.add(brain, None)
        for _ in range(100):
            crowd.tick(0.25)
        return [event for event in log if not isinstance(event, events.DebugEvent)]

    def village():
        brain = goap.Brain(goap.sample("village"))
        brain.behaviour(*brain.domain.actions)(timed)
        return brain

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(play, [village()] * 4)) == [play(village())] * 4


def test_with_no_subscriber_no_event_is_built(monkeypatch):
    brain, crowd = goap.Brain(ERRAND), goap.Crowd()
    brain.behaviour("Quick", "Slow")(instant)
    agent = crowd.add(brain, None)
    monkeypatch.setattr(events, "ActionStarted", None)
    crowd.tick(0.1)
    assert agent.facts["Done"]
