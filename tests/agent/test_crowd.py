import asyncio

import pytest

import goap
from goap import events

ERRAND = goap.loads("""
facts: {Open: true, Done: false, Steps: 0, Noise: 0}
actions:
  Quick: {requires: Open, effects: Done, then: Steps += 1}
  Slow: {requires: Open, effects: Done, cost: 5}
goals:
  Finish: {wants: Done, priority: 10}
""")


class Game:
    def __init__(self, behaviour, wire=lambda brain: None, domain=ERRAND, **facts):
        brain = goap.Brain(domain)
        brain.behaviour(*domain.actions)(behaviour)
        wire(brain)
        self.done, self.crowd, self.log = False, goap.Crowd(), []
        self.crowd.subscribe(self.log.append)
        self.agent = self.crowd.add(brain, self, facts=facts)

    def tick(self, times=1):
        for _ in range(times):
            self.crowd.tick(0.1)

    def seen(self, type_):
        return [event for event in self.log if isinstance(event, type_)]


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
    game = Game(behaviour)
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

    game = Game(careful)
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
    game = Game(behaviour)
    game.tick(3)
    failures = game.seen(events.ActionFailed)
    assert [event.action for event in failures] == ["Quick", "Quick", "Slow"]
    assert detail in failures[0].detail
    assert not game.agent.facts["Done"]


def test_failed_search_backs_off_until_a_fact_that_matters_changes():
    game = Game(instant, Open=False)
    for noise in range(40):
        game.agent.facts["Noise"] = noise
        game.tick()
    assert [event.t for event in game.seen(events.PlanFailed)] == [0.1, 1.1, 3.1]
    game.agent.facts["Open"] = True
    game.tick()
    assert game.agent.facts["Done"]


def test_met_goal_is_left_alone_until_the_game_resets_it():
    game = Game(instant)
    game.tick(30)
    assert (len(game.seen(events.Decided)), game.seen(events.PlanFailed)) == (2, [])
    game.agent.facts["Done"] = False
    game.tick()
    assert len(game.seen(events.PlanCompleted)) == 2


def test_two_way_binding_receives_effects():
    game = Game(instant, lambda brain: brain.bind("Done", attribute="done"))
    game.tick()
    assert game.done


def test_effect_on_a_read_only_fact_is_only_hoped_for():
    game = Game(instant, lambda brain: brain.bind("Done", read=lambda game: game.done))
    game.tick(2)
    assert [event.reason for event in game.seen(events.PlanStarted)] == ["no_plan", "goal_not_met"]
    assert not game.seen(events.PlanCompleted)


def test_start_is_kept_across_a_replan():
    domain = goap.loads("""
        facts: {Wood: {initial: 0, max: 9}}
        actions: {Chop: {effects: Wood += 1}}
        goals: {Gather: {wants: Wood >= start(Wood) + 3}}
    """)
    game = Game(coroutine, domain=domain)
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
    game = Game(instant, domain=builder.build())
    game.tick(5)
    [fault] = game.seen(events.CallableFailed)
    assert "ZeroDivisionError" in fault.detail


def test_agent_may_remove_itself_in_the_middle_of_a_step():
    def fatal(game, step):
        game.crowd.remove(game.agent)
        yield

    game = Game(fatal)
    game.tick(2)
    assert not game.crowd.agents
    assert len(game.seen(events.ActionCancelled)) == 1


def test_wiring_mistakes_are_reported_together():
    brain = goap.Brain(ERRAND)
    brain.bind("Opne", attribute="open")
    brain.behaviour("Quick")(instant)
    with pytest.raises(goap.DomainError, match=r"(?s)did you mean 'Open'.*'Slow' has no behaviour"):
        goap.Crowd().add(brain, object())
