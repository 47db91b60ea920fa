import pytest

import goap
from tests.support.games import timed

DOMAIN = goap.loads("""
facts: {Open: true, Done: false, Count: 0, Ready: {belief: Open}}
actions: {Chop: {target: Tree, effects: Done}, Idle: {effects: Done}}
goals: {Finish: {wants: Done}}
""")


def test_every_mistake_in_a_brain_is_reported_at_once():
    brain = goap.Brain(DOMAIN)
    brain.bind("Opne", attribute="open")
    brain.bind("Ready", attribute="ready")
    brain.bind("Done", attribute="done")
    brain.sensor("Done")(lambda owner, agent: None)
    brain.remember("noise", seconds=1, known="Count")
    brain.provider("Tre")(list)
    brain.after("Finnish")(print)
    brain.behaviour("Chop", "Chop")(timed)
    with pytest.raises(goap.DomainError) as raised:
        goap.Crowd().add(brain, object())
    assert [problem.message.removeprefix("domain: ") for problem in raised.value.problems] == [
        "unknown fact 'Opne'; did you mean 'Open'?",
        "'Ready' is a belief; wire the facts that it is derived from",
        "'Count' must be a bool, to be a memory's `known`",
        "unknown kind of target 'Tre'; did you mean 'Tree'?",
        "unknown action or goal 'Finnish'; did you mean 'Finish'?",
        "action 'Chop' has two behaviours",
        "action 'Idle' has no behaviour",
        "targets of the kind 'Tree' have no provider",
        "fact 'Done' is bound, and also fed by a sensor or a memory",
    ]


def test_brain_in_use_can_no_longer_change():
    brain = goap.Brain(goap.sample("soldier"))
    brain.behaviour(*brain.domain.actions)(timed)
    goap.Crowd().add(brain, None)
    with pytest.raises(goap.GoapError, match="before it is given"):
        brain.bind("HasWeapon", attribute="armed")
