"""Whatever the game's code raises or returns stays with the agent that called it."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest

import goap
from goap import events
from tests.support.games import Game

ERRAND = "{facts: {Done: false}, actions: {Do: {effects: Done}}, goals: {Finish: {wants: Done}}}"
FELLING = """
facts: {Logs: 0, At: {type: target}}
actions:
  Fell: {target: Tree, cost: target.distance + target.size, effects: [Logs += 1, At = target]}
goals: {Stock: {wants: Logs >= 1}}
"""
OAK = goap.Target("oak", (1, 0), size=1)


class UnprintableError(Exception):
    def __str__(self):
        raise RuntimeError


def throw(error):
    raise error


def owner_with(**members):
    sound = {"logs": 0, "position": (0, 0), "trees": [OAK], "reason": None, "bias": 0}
    return type("Owner", (), sound | members)()


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"logs": property(lambda _: 0)}, "writing 'Logs' failed with AttributeError"),
        ({"logs": property(lambda _: 0, lambda *_: 1 / 0)}, "ZeroDivisionError"),
        ({"logs": property(lambda _: throw(UnprintableError()))}, "UnprintableError"),
        ({"position": property(lambda _: 1 / 0)}, "`position` failed with ZeroDivisionError"),
        ({"position": property(lambda owner: owner.body)}, "`position` failed with AttributeError"),
        ({"trees": [SimpleNamespace(name="oak")]}, "it gave SimpleNamespace, not goap.Target"),
        ({"trees": [OAK, goap.Target("oak", (9, 9), size=1)]}, "two targets named 'oak'"),
        ({"trees": [goap.Target("oak", (1, 0), size=2e9)]}, "'size' is limited to ±1e+09"),
        ({"trees": [goap.Target([1], (1, 0), size=1)]}, "unhashable"),
        ({"reason": np.zeros(2)}, "the policy failed with ValueError"),
        ({"bias": float("nan")}, "a bias cannot be NaN"),
    ],
)
def test_one_agents_fault_is_reported_and_the_next_agent_goes_on(members, cause):
    brain, crowd, log = goap.Brain(goap.loads(FELLING)), goap.Crowd(), []
    brain.bind("Logs", attribute="logs")
    brain.provider("Tree")(lambda owner: owner.trees)
    brain.policy(bias=lambda agent, _: agent.owner.bias, abandon=lambda agent: agent.owner.reason)
    brain.behaviour("Fell")(lambda _, step: step.wait(0.1))
    crowd.subscribe(log.append)
    crowd.add(brain, owner_with(**members), name="bad")
    good = crowd.add(brain, owner_with(), name="good")
    for _ in range(3):
        crowd.tick(0.1)
    [fault] = [event for event in log if isinstance(event, events.CallableFailed)]
    assert (fault.agent, good.owner.logs) == ("bad", 1)
    assert cause in fault.detail


@pytest.mark.parametrize(("fact", "faults"), [("{type: target}", 1), ("false", 0)])
def test_one_name_in_two_kinds_is_refused_only_where_they_could_be_confused(fact, faults):
    def wire(brain):
        brain.provider("Tree")(lambda _: [goap.Target(1, (1, 0))])
        brain.provider("Rock")(lambda _: [goap.Target(1, (9, 0))])

    domain = f"""
    facts: {{Done: false, At: {fact}}}
    actions: {{Fell: {{target: Tree, effects: Done}}, Mine: {{target: Rock, effects: Done}}}}
    goals: {{Finish: {{wants: Done}}}}
    """
    game = Game(domain, wire=wire)
    game.tick()
    assert (len(game.seen(events.CallableFailed)), len(game.plans)) == (faults, 1 - faults)


def test_memory_that_cannot_feed_its_key_is_reported():
    key = goap.Key("Heard", list)
    game = Game(ERRAND, wire=lambda brain: brain.remember("noise", seconds=5, position=key))
    game.agent.memory.notice("noise", "cart", (1, 1))
    game.tick()
    assert "'Heard' holds a list" in game.seen(events.CallableFailed)[0].detail


def test_refreshing_a_sensor_reaches_the_agents_after_one_that_fails():
    def look(owner, agent):
        agent.facts["Done"] = 1 / owner > 0

    game = Game(ERRAND, wire=lambda brain: brain.sensor("Done")(look))
    other = game.crowd.add(game.brain, 1)
    game.crowd.refresh("look")
    assert (len(game.seen(events.CallableFailed)), other.facts["Done"]) == (1, True)


@pytest.mark.parametrize("error", [ZeroDivisionError, BrokenPipeError, asyncio.CancelledError])
def test_subscriber_that_raises_is_logged_once_and_the_others_hear_everything(error, caplog):
    crowd = goap.Crowd()
    crowd.subscribe(lambda _: throw(error()))
    game = Game(ERRAND, crowd=crowd)
    game.tick(12)
    assert (game.completed, len(caplog.records)) == (["Finish"], 1)
    caplog.clear()


RAISING = {
    "behaviour": lambda brain, raiser: brain.behaviour("Do")(raiser),
    "sensor": lambda brain, raiser: brain.sensor("Done")(raiser),
    "binding": lambda brain, raiser: brain.bind("Done", read=raiser),
    "hook": lambda brain, raiser: brain.after("Do")(raiser),
    "policy": lambda brain, raiser: brain.policy(bias=raiser),
}


def raising(where, error):
    return Game(ERRAND, wire=lambda b: RAISING[where](b, lambda *_: throw(error)), serves="*")


@pytest.mark.parametrize("where", RAISING)
def test_cancellation_in_the_games_code_stays_with_its_agent(where):
    game = raising(where, asyncio.CancelledError())
    game.tick(12)
    assert "CancelledError" in game.seen((events.CallableFailed, events.ActionFailed))[0].detail


@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit])
@pytest.mark.parametrize("where", RAISING)
def test_request_to_exit_leaves_the_tick(where, error):
    with pytest.raises(error):
        raising(where, error()).tick(12)


def returning(result):
    def generator(owner, step):
        yield
        return result

    async def coroutine(owner, step):
        await step.wait(0.1)
        return result

    def instant(owner, step):
        return step.instant(lambda: result)

    def in_a_sequence(owner, step):
        return step.sequence(generator(owner, step), step.instant(lambda: None))

    async def awaited(owner, step):
        await instant(owner, step)

    return lambda *_: result, generator, coroutine, instant, in_a_sequence, awaited


@pytest.mark.parametrize("form", range(6))
@pytest.mark.parametrize(
    ("result", "ending"),
    [
        (False, events.ActionFailed),
        (np.False_, events.ActionFailed),
        (goap.Report.FAILURE, events.ActionFailed),
        (goap.Report.RUNNING, events.ActionFailed),
        (goap.Report.CANCELLED, events.ActionCancelled),
        (goap.Report.SUCCESS, events.ActionSucceeded),
        (True, events.ActionSucceeded),
        (0, events.ActionSucceeded),
    ],
)
def test_behaviours_result_decides_how_the_action_ends(form, result, ending):
    game = Game(ERRAND, returning(result)[form])
    game.tick(2)
    assert type(game.seen(events.ActionEvent)[1]) is ending
    assert game.facts["Done"] == (ending is events.ActionSucceeded)


def test_work_that_a_coroutine_returns_is_waited_for():
    async def work(owner, step):
        return step.wait(1)

    game = Game(ERRAND, work)
    game.tick(5)
    assert game.agent.action == "Do"


async def async_generator(owner, step):
    yield


async def coroutine(owner, other):
    pass


def generator(owner, other):
    yield


@pytest.mark.parametrize(
    ("wire", "mistake"),
    [
        (
            lambda b: b.behaviour("Do")(async_generator),
            "Do cannot be an `async def` with a `yield`",
        ),
        (lambda b: b.ticket("Do")(coroutine), "Do cannot be an `async def`"),
        (lambda b: b.command("Do")(generator), "Do cannot be a generator"),
        (lambda b: b.sensor("Done")(coroutine), "sensor coroutine cannot be an `async def`"),
        (lambda b: b.after("Do")(generator), "hook after Do cannot be a generator"),
        (lambda b: b.bind("Done", read="done"), "is 'done', not a function"),
    ],
)
def test_function_whose_body_would_never_run_is_refused_when_wired(wire, mistake):
    with pytest.raises(goap.DomainError, match=mistake):
        Game(ERRAND, wire=wire, serves="*")


def test_async_generator_behind_a_lambda_fails_the_action():
    game = Game(ERRAND, lambda owner, step: async_generator(owner, step))
    game.tick()
    assert "with a `yield`" in game.seen(events.ActionFailed)[0].detail
