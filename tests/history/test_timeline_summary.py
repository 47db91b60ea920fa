"""A summary of an agent's lanes is small, and still true."""

import math
from itertools import pairwise

import pytest

from goap.history import timeline_summary
from goap.history.recording import Recording
from goap.history.timeline import SpanOutcome
from goap.history.timeline_summary import read_summary, summarise_lanes
from tests.support.games import Game
from tests.support.histories import record_both

BUSY = """
facts: {Held: false, Stock: 0, Heat: 0}
actions:
  Take: {requires: not Held, effects: Held, duration: 0.2}
  Put: {requires: Held, effects: [not Held, Stock += 1], duration: 0.3}
goals: {Work: {wants: Stock >= start(Stock) + 1}}
"""


@pytest.fixture
def run(tmp_path):
    """200 s of short steps, with one failure and one peak of `Heat` at 100 s."""

    def behaviour(game, step):
        if game.facts["Heat"]:
            step.fail("too hot")
        return step.wait(step.action.duration)

    game = Game(BUSY, behaviour, name="Ada")
    with record_both(game.crowd, path := tmp_path / "run.goaprec") as history:
        game.tick(1000)
        game.facts["Heat"] = 99
        while not game.endings:
            game.tick()
        game.facts["Heat"] = 0
        game.tick(1000)
    return history, path


def test_it_covers_the_time_and_keeps_the_failure_and_the_peak(run):
    whole = run[0].track("Ada").lanes
    lanes = summarise_lanes(whole, 8)
    assert len(lanes.actions) < 30 < 500 < len(whole.actions)
    assert sum(span.count for span in lanes.actions) == len(whole.actions)
    assert max(after.start - span.end for span, after in pairwise(lanes.actions)) < 1
    assert [span.start // 8 for span in lanes.actions if span.outcome is SpanOutcome.FAILED] == [12]
    assert "action_failed" in [choice.reason for choice in lanes.choices]
    assert [change.value for change in lanes.changes["Heat"]] == [0, 99, 0]


def test_a_recording_read_in_batches_gives_the_summary_of_the_whole(run, monkeypatch):
    history, path = run
    monkeypatch.setattr(timeline_summary, "_EVENTS_PER_BATCH", 100)
    with Recording(path) as recording:
        lanes = read_summary(recording, recording.moment("Ada", 0), math.inf, 8)
    expected = summarise_lanes(history.track("Ada").lanes, 8)
    assert sum(span.count for span in lanes.actions) == sum(s.count for s in expected.actions)
    assert len(lanes.actions) < 2 * len(expected.actions)
    assert [choice.t for choice in lanes.choices] == [choice.t for choice in expected.choices]
    assert lanes.changes["Stock"] == expected.changes["Stock"]
