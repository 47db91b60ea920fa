"""Ids of any hashable type, and NumPy's scalars, work wherever strings and numbers do."""

import json
from enum import Enum
from types import SimpleNamespace
from uuid import UUID

import numpy as np
import pytest

import goap
from goap import events
from goap.history.recording import Recording
from tests.support.games import Game
from tests.support.linked import Linked

FELLING = """
facts: {Logs: 0, At: {type: target}, Last: {type: target}, Heard: {type: target}}
reserve: {Tree: {}}
actions:
  Fell:
    target: Tree
    cost: distance(At, target)
    effects: [Logs += 1, At = target, Last = target]
goals: {Stock: {wants: Logs >= 1}}
"""
IDS = [7, 0, np.int64(7), np.str_("oak"), (3, 4), UUID(int=5), Enum("Tree", "Oak").Oak]


def felling(id_):
    def fell(owner, step):
        owner.felled = step.target.name
        return "chop" if step.elapsed < 0.15 else None

    brain, crowd = goap.Brain(goap.loads(FELLING)), goap.Crowd()
    brain.bind("At", attribute="at")
    brain.remember("noise", seconds=9, source="Heard")
    valid = lambda _, tree: tree.name == id_  # noqa: E731
    brain.provider("Tree", valid=valid)(lambda _: [goap.Target(id_, (1, 0))])
    brain.command("Fell")(fell)
    return crowd, crowd.add(brain, SimpleNamespace(at=None), name=id_)


@pytest.mark.parametrize("id_", IDS)
def test_game_gets_its_ids_back(id_):
    crowd, agent = felling(id_)
    agent.memory.notice("noise", id_)
    assert crowd.tick(0.1) == {id_: "chop"}
    assert (crowd.claims, dict(crowd.agents), agent.name) == ({id_: (id_,)}, {id_: agent}, id_)
    crowd.tick(0.2)
    assert agent.owner.felled == agent.owner.at == agent.facts["Last"] == id_
    assert agent.memory.recall("noise")[0].source == agent.facts["Heard"] == id_
    crowd.remove(agent)
    assert not crowd.agents


@pytest.mark.parametrize("id_", IDS[:-1])
def test_ids_survive_a_save(id_):
    (first, _), (second, agent) = felling(id_), felling(id_)
    first.tick(0.1), first.tick(0.2)
    second.restore(json.loads(json.dumps(first.save())))
    assert agent.owner.at == agent.facts["Last"] == id_


def test_recorder_and_link_name_ids_by_their_text(tmp_path):
    crowd, agent = felling(42)
    markers = lambda: [goap.link.Marker((0, 0), agent=42)]  # noqa: E731
    path = tmp_path / "run.goaprec"
    with goap.record(crowd, path) as recorder, Linked(crowd, markers=markers) as game:
        client = game.attach()
        game.until(lambda: client.history.now > 1)
        client.set_fact("Logs", 5, "42")
        assert not game.settle(client)
        assert (agent.facts["Logs"], client.history.moment("42").state["At"]) == (5, "42")
    assert (recorder.error, crowd.agents["42"]) == (None, agent)
    with Recording(path) as recording:
        assert recording.moment("42", 1).state["Last"] == "42"


def test_id_and_its_text_are_one_name():
    game = Game("{facts: {Done: false}}", None, name=42)
    with pytest.raises(goap.GoapError, match="already an agent named '42'"):
        game.crowd.add(game.brain, None, name="42")


def test_numpy_scalars_are_ordinary_values(tmp_path):
    builder = goap.DomainBuilder("numbers")
    seen, done = builder.fact("Seen", False), builder.fact("Done", False)
    builder.fact("Count", 0)
    ripe = goap.computed(lambda _s, _o, tree: np.bool_(tree.attributes["ripe"]), reads=[])
    cost = "target.distance"
    builder.action("Pick", target="Tree", requires=ripe, effects=done.set(True), cost=cost)
    builder.goal("Eat", wants=done, when=seen, priority=lambda: np.float32(9), weight=np.float32(2))

    def wire(brain):
        brain.bind("Count", read=lambda _: np.float32(2.6))
        brain.global_sensor("Seen", every=np.float32(0.5))(lambda: {"Seen": np.True_})
        brain.provider("Tree")(lambda _: [goap.Target(1, np.ones(2), ripe=np.True_)])

    game = Game(builder.build(), wire=wire, every=np.float32(0.25))
    with goap.record(game.crowd, tmp_path / "run.goaprec") as recorder:
        game.agent.reweigh("Eat", priority=np.float32(50))
        for _ in range(8):
            game.crowd.tick(np.float32(0.25))
    assert (game.completed, game.facts["Count"], recorder.error) == (["Eat"], 3, None)
    assert (type(game.crowd.time), game.seen(events.CallableFailed)) == (float, [])
    assert json.loads(json.dumps(game.agent.save()))["reweighed"] == {"Eat": [50, None]}


@pytest.mark.parametrize("id_", IDS)
def test_a_domain_built_in_code_takes_ids_and_numpy_scalars(id_):
    builder = goap.DomainBuilder("grove")
    felled = builder.fact("Felled", False)
    builder.targets("Tree", goap.Target(id_, (1, 0)))
    builder.action("Fell", target="Tree", effects=felled.set(np.True_))
    builder.goal("Clear", wants=felled)
    brain, crowd, seen = goap.Brain(builder.build()), goap.Crowd(), []
    brain.command("Fell")(lambda _, step: seen.append(step.target.name))
    agent = crowd.add(brain, SimpleNamespace())
    crowd.tick(0.1)
    assert (seen, agent.facts["Felled"]) == ([id_], True)
