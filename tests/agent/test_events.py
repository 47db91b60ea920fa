"""What the stream says of an agent is what is so, to one who has followed it and to a latecomer."""

from functools import partial

import pytest

import goap
from goap import events
from goap.history.apply_event import apply_event
from goap.history.history import History
from goap.simulation.demos import DEMOS
from tests.support.games import Game, timed


def followed(crowd):
    history = History()
    crowd.subscribe(history.add)
    return history


@pytest.mark.parametrize("name", ["guard_post", "village"])
def test_memory_reservations_and_restrictions_follow_the_game(name, monkeypatch):
    monkeypatch.setattr(goap, "Crowd", partial(goap.Crowd, agents_per_tick=8))
    game = DEMOS[name].game(12 if name == "village" else 1)
    history, seen = followed(game.crowd), set()
    for _ in range(300):
        game.update(0.1, game.crowd.tick(0.1))
        for snapshot in game.crowd.snapshots():
            moment, late = (
                history.moment(snapshot.agent, snapshot.t),
                apply_event(None, snapshot),
            )
            for what in ("memory", "claims", "restrictions", "sensor_ages"):
                assert getattr(moment, what) == getattr(late, what)
                seen.update([what] if getattr(moment, what) else [])
            held = {target for target, names in game.crowd.claims.items() if moment.agent in names}
            assert moment.claims.keys() == held
            for trace in moment.memory:
                recalled = game.crowd.agents[moment.agent].memory.recall(trace.kind)
                confidences = {each.source: each.confidence for each in recalled}
                assert trace.confidence_at(moment.t) == pytest.approx(confidences[trace.source])
    assert seen >= ({"claims", "restrictions"} if name == "village" else {"memory"})


SHOOTER = """
facts: {Ammo: 3, Dead: false, Loud: false, Note: 0}
actions: {Shoot: {effects: [Ammo -= 1, Dead, Loud], then: not Loud, duration: 0.3}}
goals: {Kill: {wants: Dead, then: Note = 4}}
"""


@pytest.mark.parametrize("every", [0, 0.35])
@pytest.mark.parametrize("shared", [False, True])
def test_sensor_ages_are_right_to_within_a_tick(every, shared):
    runs = []

    def wire(brain):
        if shared:
            brain.global_sensor("Dead", name="eyes", every=0.8)(
                lambda: runs.append(crowd.time) or {}
            )
        else:
            brain.sensor("Dead", name="eyes", every=0.8)(lambda *_: runs.append(crowd.time))

    crowd = goap.Crowd()
    Game("facts: {A: 0}", behaviour=None, crowd=crowd)
    game = Game(SHOOTER.replace("0.3", "2.3"), wire=wire, crowd=crowd, every=every)
    history = followed(crowd)
    assert history.moment(game.agent.name).sensor_ages == {"eyes": None}
    game.tick(4)
    for tick in range(80):
        if tick == 60:
            game.agent.stop()
        game.tick()
        age = history.moment(game.agent.name, crowd.time).sensor_ages["eyes"]
        ran, slack = crowd.time - age, every + 0.101
        assert any(abs(run - ran) < slack for run in runs)
        assert not any(ran + slack < run < crowd.time - every for run in runs)


@pytest.mark.parametrize(("hits", "missed"), [(True, {}), (False, {"Dead": False})])
def test_step_is_checked_against_what_is_sensed_after_it(hits, missed):
    def wire(brain):
        brain.bind("Dead", read=lambda owner: owner.done)
        brain.bind("Ammo", read=lambda owner: owner.ammo)

    def shoot(owner, step):
        owner.ammo -= 1
        yield from step.wait(0.3)
        owner.done = hits

    game = Game(SHOOTER, shoot, wire)
    game.ammo = 3
    game.tick(4)
    (check,) = game.seen(events.StepChecked)
    assert (check.action, check.missed) == ("Shoot", missed)
    assert check.predicted == {"Ammo": 2, "Dead": True, "Loud": True}


def test_every_way_of_writing_names_its_writer():
    names = ["Bound", "Sensed", "Global", "Known", "Own", "Hooked", "Entered", "Tidied", "Heard"]
    names += ["Trapped", "Plain", "Done", "Then", "Reward", "Saved"]
    facts = ", ".join(f"{name}: false" for name in names)
    text = f"""
    facts: {{{facts}}}
    actions: {{Work: {{effects: Done, then: Then}}}}
    goals: {{Finish: {{wants: Done, then: Reward}}}}
    modes: {{Idle: {{transitions: [{{to: Busy, when: Own}}]}}, Busy: {{on_enter: Entered}}}}
    """

    def setter(fact):
        return lambda owner, *_: owner.facts.__setitem__(fact, True)

    def wire(brain):
        brain.bind("Bound", read=lambda _: True)
        brain.bind("Trapped", attribute="done")
        brain.sensor("Sensed", name="eyes")(setter("Sensed"))
        brain.global_sensor("Global", name="crier")(lambda: {"Global": True})
        brain.remember("noise", seconds=99, known="Known")
        brain.after("Work")(setter("Hooked"))

    def work(owner, step):
        step.facts["Own"] = True
        try:
            yield from timed(owner, step)
        finally:
            step.facts["Tidied"] = True

    game = Game(text, work, wire)
    game.crowd.subscribe(lambda e: isinstance(e, events.Noted) and setter("Heard")(game))
    game.agent.memory.notice("noise", "cat")
    game.tick(20)
    game.facts["Plain"] = True
    with game.crowd.writing("Trap"):
        game.done = True
        game.agent.note("caught")
    with game.crowd.writing("Load"):
        game.agent.restore(game.agent.save() | {"facts": {"Saved": True}})
    assert {f: e.writer for e in game.seen(events.FactsChanged) for f in e.facts} == {
        **dict.fromkeys(["Own", "Tidied", "Done", "Then", "Hooked"], "Work"),
        **dict.fromkeys(["Plain", "Heard"], "game"),
        "Bound": "binding",
        "Sensed": "eyes",
        "Global": "crier",
        "Known": "memory",
        "Entered": "Busy",
        "Reward": "Finish",
        "Trapped": "Trap",
        "Saved": "Load",
    }
    assert game.seen(events.Noted) == [events.Noted(2.0, game.agent.name, "caught")]


def test_load_counts_searches_and_cache_hits():
    game = Game(SHOOTER)
    for _ in range(3):
        game.crowd.add(game.brain, game)
    game.tick()
    assert (game.crowd.load.searches, game.crowd.load.cache_hits) == (1, 3)
    game.tick()
    assert game.crowd.load == (0, 0, 0, 0, 0.0, 2)
