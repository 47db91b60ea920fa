import asyncio
from dataclasses import replace

import pytest

import goap
from goap import events
from goap.formats.document import from_document, to_document
from goap.link.messages import Control, GameBreakpoint, Trigger
from tests.support.games import Game
from tests.support.linked import Linked, linked_camp
from tests.support.saved_games import traders

ADA, BOB = "Worker 1", "Worker 2"


@pytest.fixture
def game():
    with linked_camp() as game:
        yield game


@pytest.fixture
def client(game):
    return game.attach()


def writer(client, agent, fact):
    return client.history.track(agent).changes(fact)[-1].writer


REQUESTS = [
    (Control.PAUSE, lambda client: client.pause()),
    (Control.PAUSE, lambda client: client.step()),
    (Control.PAUSE, lambda client: client.set_breakpoints([GameBreakpoint(Trigger.GOAL)])),
    (Control.SPEED, lambda client: client.set_speed(2)),
    (Control.SET_FACT, lambda client: client.set_fact("Energy", 1)),
    (Control.REPLAN, lambda client: client.replan()),
    (Control.PUSH_DOMAIN, lambda client: client.push_domain(goap.sample("woodcutter"))),
]


@pytest.mark.parametrize(("control", "ask"), REQUESTS)
def test_each_request_needs_its_own_control(control, ask):
    with linked_camp(allow=set(Control) - {control}) as game:
        ask(client := game.attach())
        assert game.settle(client) == f"this game does not allow the control '{control}'"
        assert (game.link.paused, game.link.speed, game.world.workers[ADA].energy) == (0, 1, 100)
        assert not list(client.history.events(kind=events.PlanInvalidated))
    with linked_camp(allow=control) as game:
        ask(client := game.attach())
        assert (game.settle(client), client.controls.allowed) == (None, (control,))


def test_nothing_is_allowed_by_default_and_a_misspelt_control_is_an_error():
    with goap.link.listen(crowd := goap.Crowd()) as link, Linked(crowd) as game:
        link.command("Only this", print)
        assert game.attach(link.listing).controls.allowed == ()
    with pytest.raises(goap.GoapError, match="did you mean 'pause'"):
        goap.link.listen(crowd, allow=["paus"])


def test_pause_holds_and_a_step_lets_one_tick_through(game, client):
    client.pause()
    game.until(lambda: client.controls.paused)
    held = game.crowd.time
    client.step()
    game.until(lambda: client.history.now > held)
    assert game.crowd.time == pytest.approx(held + 0.01)
    game.attach().resume()
    game.until(lambda: not client.controls.paused)


def test_speed_is_the_latest_that_was_set_and_has_bounds(game, client):
    client.set_speed(0.25)
    game.until(lambda: game.link.speed == client.controls.speed == 0.25)
    client.set_speed(0)
    assert game.settle(client) == "a speed is from 0.01 to 100, not 0"
    game.attach().set_speed(3)
    game.until(lambda: game.link.speed == client.controls.speed == 3)


def test_fact_is_set_on_the_games_object_even_while_paused(game, client):
    client.pause()
    client.set_fact("Energy", 7, BOB)
    assert game.settle(client) is None
    assert [worker.energy for worker in game.world.workers.values()] == [100, 7]
    assert writer(client, BOB, "Energy") == "studio"


@pytest.mark.parametrize(
    ("fact", "value", "agent", "cause"),
    [
        ("Energy", "lots", None, "'Energy' is an int"),
        ("Energy", 101, None, "from 0 to 100"),
        ("Enrgy", 1, None, "did you mean 'Energy'"),
        ("AxeOnRack", False, ADA, "bound read-only"),
        ("Energy", 1, "Nobody", "unknown agent 'Nobody'"),
    ],
)
def test_fact_that_cannot_be_set_is_refused(game, client, fact, value, agent, cause):
    client.set_fact(fact, value, agent)
    assert cause in game.settle(client)


def test_number_that_json_lacks_is_refused_before_it_is_sent(client):
    client.set_fact("Energy", float("nan"))
    assert client.refusal == "'Energy' cannot be nan"


def test_forced_replan_is_of_that_agent_alone(game, client):
    client.replan(BOB)
    game.until(lambda: client.history.moment(BOB).choice.reason == "manual")
    assert client.history.moment(ADA).choice.reason == "no_plan"


def test_commands_are_the_writers_of_what_they_change(game, client):
    game.until(lambda: game.world.workers[ADA].has_wood, dt=0.1)
    client.command("Drop wood", ADA)
    game.until(lambda: client.history.moment(ADA).choice.detail == "HasWood became false")
    assert writer(client, ADA, "HasWood") == "studio: Drop wood"
    client.command("Restock rack")
    game.until(lambda: client.history.moment(BOB).state["AxeOnRack"])
    assert writer(client, BOB, "AxeOnRack") == "studio: Restock rack"


def test_command_that_raises_is_refused_and_the_game_goes_on(game, client):
    game.link.command("Explode", lambda: 1 / 0)
    client.command("Explode")
    assert "Explode: ZeroDivisionError" in game.settle(client)


def test_command_that_is_cancelled_is_refused_and_the_game_goes_on(game, client):
    def wait():
        raise asyncio.CancelledError

    game.link.command("Wait", wait)
    client.command("Wait")
    assert "CancelledError" in game.settle(client)


def edited(domain, edit):
    document = to_document(domain)
    edit(document)
    return from_document(document)


def test_pushed_domain_is_planned_with_and_the_history_keeps_the_old_one(game, client):
    def edit(document):
        document["actions"]["GatherBranches"]["cost"] = 1
        document["facts"] = {"Fresh": 3, **document["facts"]}

    game.until(lambda: client.history.moment(ADA).state["HasAxe"], dt=0.1)
    before = client.history.moment(ADA)
    game.tick()
    client.push_domain(edited(before.domain, edit))
    game.until(lambda: client.history.moment(ADA).action == "GatherBranches")
    now = client.history.moment(ADA)
    assert (now.state["HasAxe"], now.state["Fresh"], now.plan.cost) == (True, 3, 2)
    assert now.choice.search.matches(now.choice.search.rerun(now.domain).run())
    assert client.history.moment(ADA, before.t).domain is before.domain
    game.until(lambda: game.world.workers[ADA].deliveries, dt=0.1)


def test_push_that_does_not_fit_is_refused_and_changes_nothing(game, client):
    domain = client.history.moment(ADA).domain
    client.push_domain(edited(domain, lambda d: d["actions"].update(Fly={"effects": "HasWood"})))
    assert game.settle(client) == "woodcutter: action 'Fly' has no behaviour"
    client.push_domain(replace(domain, name="logger"))
    assert "unknown domain 'logger'" in game.settle(client)
    client.push_domain(replace(domain, description="x" * 2**22))
    assert "bytes of a push" in client.refusal
    assert client.history.moment(ADA).domain is domain
    client.push_domain(replace(domain, name="logger"), replaces="woodcutter")
    assert (game.settle(client), client.history.moment(ADA).domain.name) == (None, "logger")


@pytest.mark.parametrize(
    ("wanted", "detail"),
    [
        (GameBreakpoint(Trigger.ACTION, "ChopWood", BOB), "ChopWood started"),
        (GameBreakpoint(Trigger.GOAL, "Rest", BOB), "planned Sleep"),
        (
            GameBreakpoint(Trigger.CONDITION, "Deliveries >= 1 and not HasWood", BOB),
            "Deliveries = 1",
        ),
        (GameBreakpoint(Trigger.CONDITION, "WoodDelivered", BOB), "WoodDelivered = true"),
    ],
    ids=str,
)
def test_breakpoint_pauses_before_the_next_tick_and_says_why(game, client, wanted, detail):
    client.set_breakpoints([GameBreakpoint(Trigger.PLAN_FAILED), wanted])
    assert game.settle(client) is None
    game.until(lambda: client.controls.hit, dt=0.1)
    hit = client.controls.hit
    assert (hit.breakpoint, hit.agent, hit.t) == (wanted, BOB, game.crowd.time)
    assert detail in hit.detail
    client.resume()
    game.until(lambda: game.crowd.time > hit.t + 0.2 and not client.controls.hit)


def test_breakpoint_on_a_condition_is_hit_again_only_once_it_has_been_false(game, client):
    client.set_breakpoints([GameBreakpoint(Trigger.CONDITION, "Deliveries > 0")])
    pauses = []
    for deliveries in (1, 2, 0, 3):
        client.resume()
        client.set_fact("Deliveries", deliveries, ADA)
        assert game.settle(client) is None
        pauses.append(game.link.paused)
    assert pauses == [True, False, False, True]


def test_breakpoint_on_an_action_catches_it_on_any_target_but_not_a_longer_name():
    played = Game("""
        facts: {Sharp: false, Wood: false}
        targets: {Tree: {oak: {}}}
        actions:
          ChopPrep: {effects: Sharp}
          Chop: {target: Tree, requires: Sharp, effects: Wood}
        goals: {G: {wants: Wood}}
    """)
    with Linked(played.crowd) as game:
        client = game.attach()
        client.set_breakpoints([GameBreakpoint(Trigger.ACTION, "Chop")])
        client.replan()
        game.until(lambda: client.controls.hit, dt=0.1)
    assert played.agent.action == "Chop(oak)"


def test_breakpoint_on_a_failed_plan_catches_one_that_breaks_and_one_not_found():
    text = "facts: {A: false, Can: true}\nactions: {Do: {requires: Can, effects: A}}\n"
    played = Game(text + "goals: {G: {wants: A}}")
    with Linked(played.crowd) as game:
        client = game.attach()
        client.set_breakpoints([GameBreakpoint(Trigger.PLAN_FAILED, "G")])
        client.replan()
        game.settle(client)
        assert not client.controls.paused
        client.set_fact("Can", False)
        game.until(lambda: client.controls.hit)
        assert "abandoned G (required_fact_changed)" in client.controls.hit.detail
        client.resume()
        game.until(lambda: client.controls.hit and "found no plan" in client.controls.hit.detail)


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        (GameBreakpoint(Trigger.ACTION, "Chop"), "unknown action 'Chop'"),
        (GameBreakpoint(Trigger.GOAL, "Rets"), "did you mean 'Rest'"),
        (GameBreakpoint(Trigger.CONDITION, "Energy <"), "cannot break when Energy < becomes true"),
        (GameBreakpoint(Trigger.CONDITION, "Energy"), "cannot break when"),
        (GameBreakpoint(Trigger.CONDITION, "target == oak"), "cannot break when"),
        (GameBreakpoint(Trigger.CONDITION, "start(Energy) > 3"), "cannot break when"),
    ],
    ids=str,
)
def test_breakpoint_that_makes_no_sense_is_refused_and_the_others_stay(game, client, wanted, cause):
    client.set_breakpoints(kept := (GameBreakpoint(Trigger.GOAL, "Rest"),))
    client.set_breakpoints([wanted])
    assert cause in game.settle(client)
    assert client.controls.breakpoints == kept


def test_each_control_reaches_only_the_domain_that_it_fits(game, client):
    other = Game("name: cat\nfacts: {Purring: false}", behaviour=None, crowd=game.crowd)
    client.set_breakpoints([GameBreakpoint(Trigger.CONDITION, "Purring")])
    client.push_domain(goap.loads("name: cat\nfacts: {Purring: false, Lives: 9}"))
    client.set_fact("Purring", True)
    assert game.settle(client) is None
    assert client.controls.hit.agent == other.agent.name
    assert dict(client.history.moment(other.agent.name).state) == {"Purring": True, "Lives": 9}
    assert client.history.moment(ADA).choice.reason == "no_plan"


def test_one_agents_error_keeps_no_request_from_the_others():
    crowd = traders("Ada", "Bo")
    ada, bo = crowd.agents.values()
    del ada.owner.gold
    with Linked(crowd) as game:
        game.link.agent_command("Tax", lambda owner: setattr(owner, "gold", owner.gold - 1))
        client = game.attach()
        client.command("Tax")
        assert "Ada: Tax failed with AttributeError" in game.settle(client)
        assert bo.owner.gold == 4999
        client.set_fact("Gold", 100)
        game.settle(client)
        assert bo.owner.gold == 4999
        client.set_fact("Gold", 30)
        game.settle(client)
        assert bo.owner.gold == 30
