from itertools import count

import pytest

import goap
from goap.agent.events import FactsChanged, Snapshot
from studio.models.digest import Digest
from studio.models.live import Live


@pytest.fixture
def live():
    with goap.link.listen(goap.Crowd()):
        live = Live(goap.link.discovery.find())
        live.history.add(Snapshot(0, "Ada", goap.sample("farmer"), {}))
        live.agent = "Ada"
        yield live
        live.client.close()


@pytest.mark.parametrize(("seconds_of_work", "lags"), [(0.001, False), (1, True)])
def test_only_a_slow_digest_lags_and_only_while_the_game_runs(live, seconds_of_work, lags):
    digest = Digest(clock=count(step=seconds_of_work).__next__)
    assert digest.of(live, live.track.log) == []
    live.history.add(FactsChanged(1, "Ada", {"Crops": 1}, "game"))
    assert (digest.of(live, live.track.log) == []) is lags
    live.client.close()
    assert len(digest.of(live, live.track.log)) == 1
