import pytest

import goap
from tests.support.games import Game

WHERE = goap.Key("Where", tuple)
FACTS = {"known": "Heard", "confidence": "Sure", "distance": "Gap", "source": "Who"}


@pytest.fixture
def game():
    return Game(
        "facts: {Heard: no, Sure: 0.0, Gap: {type: float, optional: true}, Who: {type: target}}",
        None,
        lambda brain: brain.remember("noise", seconds=4, position=WHERE, **FACTS),
    )


def fed(game):
    return *(game.facts[name] for name in FACTS.values()), game.facts[WHERE]


def test_stimulus_fades_and_is_forgotten_unless_it_is_repeated(game):
    game.agent.memory.notice("noise", "cat", (3, 4))
    game.tick(30)
    assert fed(game) == (True, 0.25, 5, "cat", (3, 4))
    game.agent.memory.notice("noise", "cat", (0, 2))
    game.tick(20)
    assert fed(game) == (True, 0.5, 2, "cat", (0, 2))
    game.tick(20)
    assert fed(game) == (False, 0, None, None, None)


def test_best_is_judged_by_confidence_and_distance(game):
    memory = game.agent.memory
    memory.notice("noise", "far", (90, 0))
    memory.notice("noise", "faint", (1, 0), confidence=0.05)
    memory.notice("noise", "near", (2, 0), confidence=0.8)
    game.tick()
    assert [each.source for each in memory.recall("noise")] == ["near", "far", "faint"]
    assert game.facts["Who"] == "near"


def test_forget_clears_a_kind(game):
    game.agent.memory.notice("noise", "cat")
    game.tick()
    game.agent.memory.forget("noise")
    game.tick()
    assert not game.facts["Heard"]
    with pytest.raises(goap.GoapError, match="did you mean 'noise'"):
        game.agent.memory.forget("nose")


LISTENER = """
facts: {Noise: 0.0, Searched: false}
remember: {noise: {seconds: 1, confidence: Noise}}
actions: {Search: {effects: Searched}}
goals: {Investigate: {when: Noise > 0, wants: Searched}}
"""


def test_memory_that_the_file_declares_sets_its_facts_and_the_brains_key():
    where = goap.Key("Where", tuple)
    game = Game(LISTENER, wire=lambda brain: brain.remember("noise", position=where))
    game.agent.memory.notice("noise", "cat", (3, 4))
    game.tick(5)
    assert (game.facts["Noise"], game.facts[where], game.agent.action) == (0.5, (3, 4), "Search")


def test_memory_cannot_be_declared_by_both_the_file_and_the_brain():
    with pytest.raises(goap.DomainError, match="'noise' is remembered twice"):
        Game(LISTENER, wire=lambda brain: brain.remember("noise", seconds=3))


def test_reload_changes_and_removes_the_files_memory_rules():
    game = Game(LISTENER)
    game.agent.memory.notice("noise", "cat")
    game.crowd.reload(goap.loads(LISTENER.replace("seconds: 1", "seconds: 5")))
    game.tick(5)
    assert game.facts["Noise"] == 0.9
    game.crowd.reload(
        goap.loads("facts: {A: false}\ngoals: {G: {wants: A}}\nactions: {Search: {effects: A}}")
    )
    game.agent.memory.notice("noise", "dog")
    game.tick(20)
    assert game.completed == ["G"]
