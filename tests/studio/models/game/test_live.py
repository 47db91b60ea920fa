from itertools import count
from types import SimpleNamespace

import pytest

from studio.models.game.live import ThrottledCache


@pytest.mark.parametrize(("seconds_of_work", "lags"), [(0.001, False), (1, True)])
def test_only_a_slow_value_lags_and_only_while_the_game_runs(seconds_of_work, lags):
    live = SimpleNamespace(history=object(), is_running=True)
    cache = ThrottledCache(clock=count(step=seconds_of_work).__next__)
    assert cache.get(live, 1, lambda: "old") == "old"
    assert cache.get(live, 2, lambda: "new") == ("old" if lags else "new")
    assert cache.get(live, 2, lambda: "other", "a setting") == "other"
    live.is_running = False
    assert cache.get(live, 3, lambda: "last", "a setting") == "last"
    assert cache.get(live, 3, lambda: "again", "a setting") == "last"
