import pytest

from goap.history.history import History
from goap.simulation.demos import DEMOS
from goap.simulation.demos.village import Village
from goap.simulation.demos.woodcutter import Camp
from tests.support.soak import Soak

SIGHTS = {
    "woodcutter": ["Deliver", "Rest"],
    "farmer": ["Work", "Recover"],
    "guard_post": ["DoRounds", "FindNoise", "CatchIntruder", "higher_priority_goal"],
    "village": ["SupplyTimber", "SupplyStone", "SupplyIron", "SupplyFood", "BeFed", "KeepDry"],
    "settlement": ["SellCarts", "SellPloughs", "Replant", "Shelter"],
}


@pytest.mark.parametrize("name", DEMOS)
def test_demo_keeps_everyone_busy_and_on_the_map(name):
    game = DEMOS[name].game(3)
    game.crowd.subscribe(History().add)
    run = Soak(game)
    run.play(200)
    assert run.longest_wait < (120 if name == "settlement" else 60)  # Its jobs are long.
    assert [sight for sight in SIGHTS[name] if not run.counts[sight]] == []
    assert run.counts["callable_failed"] == run.counts["action_failed"] == 0
    assert {marker.agent for marker in game.markers()} == {None, *game.crowd.agents}


def test_woodcutters_progress_rises_while_he_walks():
    camp = Camp(1)
    Soak(camp).play(0.5)
    assert camp.workers["Worker 1"].heading is not None
    assert 0.1 < camp.crowd.agents["Worker 1"].progress < 0.5


def test_villagers_give_up_on_trees_that_are_felled_under_them():
    run = Soak(Village(8))
    run.play(2)
    assert any(name.startswith("tree") for name in run.game.crowd.claims)
    run.game.fell_the_woods()
    run.play(2)
    assert run.counts["target_invalidated"]
    assert not any(name.startswith("tree") for name in run.game.crowd.claims)
