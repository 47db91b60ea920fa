import json
import math
from pathlib import Path
from types import SimpleNamespace

import pytest

import goap
from goap import events
from tests.support.saved_games import TRADER, traders

VERSION_1 = json.loads((Path(__file__).parent / "version_1" / "crowd.json").read_text("utf-8"))
HOME = goap.Key("Home", object)


def run(crowd, ticks):
    for _ in range(ticks):
        crowd.tick(0.1)


def through_json(crowd):
    return json.loads(json.dumps(crowd.save(), allow_nan=False))


def in_a_tick(crowd, change):
    """Calls `change` from a sensor of another agent."""
    brain = goap.Brain(goap.loads("{name: other, facts: {Done: false}}"))
    brain.sensor(every=99, name="once")(lambda *_: change())
    crowd.add(brain, None)
    crowd.tick(0.1)


@pytest.mark.parametrize("gold", [5000, 9.6, math.inf])
def test_save_holds_the_games_own_values_as_they_are_now(gold):
    crowd = traders("Ada")
    owner = crowd.agents["Ada"].owner
    run(crowd, 1)
    owner.gold = gold
    saved = through_json(crowd)
    crowd.restore(saved)
    assert vars(owner) == {"gold": gold, "hp": 63.0}
    owner.gold, owner.hp = 4000, 64.0
    crowd.restore(saved)
    assert vars(owner) == {"gold": gold, "hp": 63.0}


def test_keys_switches_goals_and_cooldowns_come_back():
    first, second = traders("Ada", "Bo"), traders("Ada", "Bo")
    ada, home = first.agents["Ada"], {(1, 2): [{"a"}, None, math.inf]}
    run(first, 15)
    ada.facts[HOME] = home
    ada.disable("Sulk")
    ada.remove_goal("Brood")
    ada.add_goal("Hoard", wants="Stock >= 5", when="Mood == Calm", priority="Gold / 2", cooldown=2)
    ada.reweigh("Fill", priority=3)
    ada.stop()
    bo = second.agents["Bo"]
    bo.facts[HOME] = "stale"
    bo.disable("Buy")
    bo.stop()
    second.restore(through_json(first))
    again = second.agents["Ada"]
    assert second.save() == first.save()
    assert (again.facts[HOME], again.stopped, bo.facts[HOME], bo.stopped) == (
        home,
        True,
        None,
        False,
    )
    assert again.domain.goals["Hoard"] == ada.domain.goals["Hoard"]
    again.resume()
    run(second, 20)
    assert again.facts["Stock"] == 1
    run(second, 330)
    assert again.facts["Stock"] == 2


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda ada: ada.facts.__setitem__(HOME, object()), "key 'Home'"),
        (lambda ada: ada.add_goal("Odd", wants="Stock > 2", priority=lambda: 1), "goal 'Odd'"),
        (lambda ada: delattr(ada.owner, "gold"), "fact 'Gold'"),
    ],
)
def test_what_cannot_be_saved_is_refused_by_name(prepare, cause):
    crowd = traders("Ada")
    prepare(crowd.agents["Ada"])
    with pytest.raises(goap.GoapError, match=f"cannot save 'Ada': {cause}"):
        crowd.save()


def test_key_that_is_not_saved_is_left_alone():
    crowd, foe = traders("Ada"), goap.Key("Foe", object, saved=False)
    crowd.agents["Ada"].facts[foe] = crowd
    crowd.restore(through_json(crowd))
    assert crowd.agents["Ada"].facts[foe] is crowd


def test_save_loads_after_the_domain_has_been_edited(caplog):
    first = traders("Ada")
    ada = first.agents["Ada"]
    ada.facts["Stock"], ada.facts["Mood"], ada.facts["At"] = 9, "Cross", "market"
    ada.disable("Sulk")
    ada.add_goal("Leave", wants="At is none")
    edits = {"  At: {type: target}\n": "", "max: 9": "max: 5", "Cross": "Glum", "Day": "Dawn"}
    edited = TRADER.replace("Sulk", "Mope")
    for old, new in edits.items():
        edited = edited.replace(old, new)
    second = traders("Ada", domain=edited, gold=0)
    second.restore(through_json(first))
    again = second.agents["Ada"]
    assert (again.facts["Stock"], again.facts["Mood"], again.mode) == (5, "Calm", "Dawn")
    assert again.owner.gold == 5000
    assert "not restored: fact 'Mood', fact 'At', mode 'Day', goal 'Leave'" in caplog.text


def lone_trader(domain=TRADER, bound=False, **keys):
    brain = goap.Brain(goap.loads(domain))
    if bound:
        brain.bind("Gold", attribute="gold")
    brain.behaviour("*")(lambda _, step: step.wait(9))
    crowd = goap.Crowd()
    return crowd, crowd.add(brain, SimpleNamespace(gold=5000), name="Ada", **keys)


WITH_NEW_GOAL = TRADER.replace("goals:", "goals:\n  Pout: {wants: Mood == Cross, priority: 99}")


@pytest.mark.parametrize(
    ("saved_with", "added_with", "goal"),
    [
        (["Fill"], ["Fill"], "Fill"),
        (["Fill"], None, "Fill"),
        (None, ["Fill"], "Fill"),
        (["Fill"], ["Fill", "Pout"], "Pout"),
        (None, None, "Pout"),
    ],
)
def test_agent_with_a_list_of_goals_gains_none_that_is_new(saved_with, added_with, goal):
    saved = through_json(lone_trader(goals=saved_with)[0])
    crowd, ada = lone_trader(WITH_NEW_GOAL, goals=added_with)
    crowd.restore(saved)
    run(crowd, 1)
    assert ada.goal == goal


def test_agent_with_a_list_of_goals_gains_none_in_a_reload():
    crowd, ada = lone_trader(goals=["Fill"])
    crowd.reload(goap.loads(WITH_NEW_GOAL))
    run(crowd, 1)
    assert ada.goal == "Fill"


@pytest.mark.parametrize("by_reload", [False, True])
def test_setting_for_a_name_that_is_gone_is_logged(by_reload, caplog):
    crowd, ada = lone_trader()
    ada.disable("Sulk")
    ada.reweigh("Brood", priority=3)
    edited = TRADER.replace("Sulk", "Mope").replace("Brood", "Pout")
    if by_reload:
        crowd.reload(goap.loads(edited))
    else:
        lone_trader(edited)[0].restore(through_json(crowd))
    assert "disable('Sulk'), reweigh('Brood')" in caplog.text


@pytest.mark.parametrize(("gold", "restored"), [(9.6, 10), (5000, 100), (math.inf, 100)])
def test_fact_that_is_no_longer_bound_gets_the_view_of_its_saved_value(gold, restored):
    saved = through_json(traders("Ada", gold=gold))
    crowd, ada = lone_trader()
    crowd.restore(saved)
    assert ada.facts["Gold"] == restored


def test_fact_that_is_newly_bound_does_not_write_its_view_over_the_games_value():
    saved = through_json(lone_trader(facts={"Gold": 100})[0])
    crowd, ada = lone_trader(bound=True)
    crowd.restore(saved)
    assert ada.owner.gold == 5000


@pytest.mark.parametrize(
    "damage",
    [
        {"facts": {"Stock": "many"}},
        {"facts": {"Stock": 99}},
        {"facts": {"Gold": [1]}},
        {"mode": "Never"},
        {"memory": [{"kind": "noise"}]},
        {"keys": {"Home": {"pickle": 1}}},
        {"disabled": "Buy"},
        {"reweighed": {"Fill": ["high", None]}},
        {"version": 3},
    ],
)
def test_one_agents_bad_data_restores_nobody(damage):
    crowd = traders("Ada", "Bo")
    crowd.agents["Ada"].memory.notice("noise", "cart")
    saved = through_json(crowd)
    saved["Bo"] |= damage
    crowd.agents["Ada"].memory.forget("noise")
    run(crowd, 15)
    before = crowd.save()
    with pytest.raises(goap.GoapError, match="cannot restore 'Bo'"):
        crowd.restore(saved)
    assert crowd.save() == before


@pytest.mark.parametrize("during_a_tick", [False, True])
def test_write_that_fails_restores_nobody(during_a_tick):
    class Frozen:
        gold, hp = property(lambda _: 1), 1.0

    crowd, log = traders("Ada"), []
    ada = crowd.agents["Ada"]
    saved = {"Ada": ada.save(), "Bo": ada.save()}
    brain = goap.Brain(ada.domain)
    brain.bind("Gold", attribute="gold")
    brain.behaviour("*")(lambda _, step: step.wait(99))
    crowd.add(brain, Frozen(), name="Bo")
    ada.owner.gold, ada.facts["Stock"] = 7, 3
    crowd.subscribe(log.append)
    if during_a_tick:
        in_a_tick(crowd, lambda: crowd.restore(saved))
        assert "nothing was restored" in log[-1].detail
    else:
        with pytest.raises(goap.GoapError, match="writing 'Gold'"):
            crowd.restore(saved)
    assert (ada.owner.gold, ada.facts["Stock"]) == (7, 3)


@pytest.mark.parametrize("order", [1, -1])
def test_reload_and_restore_work_in_one_tick(order):
    crowd, log = traders("Ada"), []
    ada = crowd.agents["Ada"]
    ada.facts["Stock"] = 4
    ada.add_goal("Hoard", wants="Stock >= 5")
    saved = crowd.save()
    ada.add_goal("Hoard", wants="Stock >= 6")
    ada.facts["Stock"] = 0
    edited = goap.loads(TRADER.replace("  At: {type: target}\n", ""))
    changes = [lambda: crowd.reload(edited), lambda: crowd.restore(saved)][::order]
    crowd.subscribe(log.append)
    in_a_tick(crowd, lambda: [change() for change in changes])
    assert (ada.facts["Stock"], "At" in ada.domain.facts) == (4, False)
    assert ada.save()["goals"] == saved["Ada"]["goals"]
    assert not [event for event in log if isinstance(event, events.CallableFailed)]


def test_version_1_loads():
    crowd = traders("Ada", "Bo", gold=0, hp=10.0)
    crowd.restore(VERSION_1)
    ada, bo = crowd.agents.values()
    assert (ada.facts["Stock"], ada.facts["Mood"], ada.facts["At"]) == (1, "Cross", "market")
    heard = {(each.source, each.position) for each in ada.memory.recall("noise")}
    assert (heard, ada.mode) == ({("cart", (3, 4)), (7, None)}, "Day")
    assert vars(bo.owner) == {"gold": 50, "hp": 75.0}


def test_version_1_does_not_write_its_views_over_values_that_read_the_same():
    crowd = traders("Ada", "Bo", domain=TRADER.replace("  At: {type: target}\n", ""))
    crowd.restore(VERSION_1)
    assert vars(crowd.agents["Ada"].owner) == {"gold": 5000, "hp": 63.0}
