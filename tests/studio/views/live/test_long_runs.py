"""How a long plan, and a long recording, read in the views."""

from itertools import pairwise

import pytest

import goap
from tests.support.games import Game

CHOPPING = """
facts: {Logs: 0, Hut: false}
actions: {Chop: {effects: Logs += 1}, Build: {requires: Logs >= 8, effects: Hut}}
goals: {Settle: {wants: Hut}}
"""
BUSY = """
facts: {Held: false, Stock: 0}
actions:
  Take: {requires: not Held, effects: Held, duration: 0.2}
  Put: {requires: Held, effects: [not Held, Stock += 1], duration: 0.3}
goals: {Work: {wants: Stock >= start(Stock) + 1}}
"""


def actions(user):
    return user.lanes()["Action"].bars if user.lanes() else ()


def test_the_running_step_of_a_fold_is_counted_and_finished_ones_are_folded(user, host):
    game, window = host(Game(CHOPPING, name="Al").crowd).attach(), user.window
    game.run(2.5)
    user.wait(lambda: user.strip() == "Settle: Chop 3/8 › Build")
    user.wait(lambda: user.read(window.panels.agents) == {"Al": "Chop 3/8"})
    user.wait(lambda: [bar.label for bar in actions(user)] == ["Chop 3/8"])

    game.run(6)
    user.wait(lambda: user.strip() == "Settle: ✓ Chop ×8 › Build")
    user.wait(lambda: [bar.label for bar in actions(user)] == ["Chop ×8", "Build"])
    user.wait(lambda: "Chop ×8 succeeded" in user.read(window.panels.events))
    assert "Chop started" not in user.read(window.panels.events)
    assert "planned Chop ×8 > Build" in user.says(window.panels.events)


@pytest.mark.parametrize("at", [None, 0, 150])
def test_zoomed_out_the_timeline_shows_the_whole_recording_and_ends_with_it(user, tmp_path, at):
    game, timeline = Game(BUSY), user.window.panels.timeline
    with goap.record(game.crowd, path := tmp_path / "long.goaprec"):
        game.tick(3000)
    user.open(path)
    user.session.navigation.seek(at)
    user.wait(lambda: actions(user))
    timeline.zoom(-40)
    user.wait(lambda: actions(user)[0].start < 1 and actions(user)[-1].start > 295)
    bars = actions(user)
    assert max(after.start - bar.end for bar, after in pairwise(bars)) < 0.5
    assert len(bars) < timeline.width()
    left, right = timeline.plot.view_box.viewRange()[0]
    assert -6 < left < 0 < 300 < right < 315


def test_zoomed_out_on_a_game_the_timeline_widens_with_its_history(user, host):
    game, timeline = host(Game(BUSY).crowd).attach(), user.window.panels.timeline
    game.run(12)
    timeline.zoom(-40)
    game.run(30)
    user.wait(lambda: timeline.plot.view_box.viewRange()[0][1] > 42)
    assert timeline.plot.view_box.viewRange()[0][0] <= 0
