import sqlite3
from contextlib import closing
from itertools import product
from pathlib import Path

import pytest

import goap
from goap.history.recording import Recording, RecordingError, reader, recorder, store
from goap.history.stats import Metric
from tests.support.histories import assert_reads_as, record_simulation, times_to_try

NOISES = [(t, "Noise", 1.0) for t in range(3, 200, 17)]


@pytest.fixture
def path(tmp_path, monkeypatch):
    """Keyframes, windows and pages are small, so that a short recording has many of each."""
    monkeypatch.setattr(recorder, "_WORK_BETWEEN_KEYFRAMES", 2500)
    monkeypatch.setattr(reader, "_REACH", 30)
    monkeypatch.setattr(reader, "_MARGIN", 20)
    monkeypatch.setattr(store, "_PAGE", 7)
    monkeypatch.setattr(store, "_STRIDE", 50)
    return tmp_path / "game.goaprec"


def test_a_seek_from_a_keyframe_gives_the_moment_that_the_game_had(path):
    assert_reads_as(path, record_simulation(path, "guard_post", 200, agents=2, at=NOISES))


def test_a_track_is_a_window_that_moves_only_near_its_edge(path):
    history, agent = record_simulation(path, seconds=300), "woodcutter 1"
    with Recording(path) as recording:
        for t in times_to_try(history, 10):
            track = recording.track(agent, t)
            assert track.at(t).state == history.moment(agent, t).state
            assert len(track) < 100
        track = recording.track(agent, 150)
        assert 0 < track.start < 150 < track.end < 300
        assert recording.track(agent, 150.5) is track
        assert recording.moment(agent, 150).choice is track.at(150).choice
        assert set(list(track.lanes.actions)[:-1]) < set(history.track(agent).lanes.actions)
        assert recording.track(agent).end is None


def test_searches_agree_with_those_of_a_history(path):
    history = record_simulation(path, "guard_post", 60, agents=2, at=NOISES)
    queries = [("", {}), ("NOISE game", {}), ("start", {"after": 3, "before": 37})]
    probes = product(queries, [None, "guard_post 2", "nobody"], [False, True])
    with Recording(path) as recording:
        for (text, bounds), agent, newest_first in probes:
            found, expected = (
                [*source.events(text, agent=agent, newest_first=newest_first, **bounds)]
                for source in (recording, history)
            )
            assert found == expected, (text, agent, newest_first)
            assert bool(found) == (agent != "nobody")


def test_telemetry_is_kept(path):
    record_simulation(path, agents=3)
    with Recording(path) as recording:
        assert max(recording.series(Metric.PLANNING).values["ms"]) > 0
        assert sum(recording.series(Metric.CACHE).values["hits"]) >= 2


def test_kinds_of_event_from_a_later_release_are_skipped(path):
    history = record_simulation(path)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE events SET body = replace(body, 'goal_changed', 'novelty')")
    with Recording(path) as recording:
        assert recording.moment("woodcutter 1", 9).plan == history.moment("woodcutter 1", 9).plan


def test_a_closed_recording_says_so(path):
    record_simulation(path)
    with Recording(path) as recording:
        found = recording.events()
    with pytest.raises(RecordingError, match="has been closed"):
        next(found)


def test_format_1_can_still_be_read():
    """Never make this file again: every release must read it as it is."""
    with Recording(Path(__file__).with_name("format_1.goaprec")) as recording:
        moment = recording.moment("woodcutter 1", 4)
        assert (moment.action, moment.choice.detail) == ("GatherBranches", "HasAxe became false")
        assert moment.choice.search.matches(moment.choice.search.rerun(moment.domain).run())
        assert recording.previous_change("woodcutter 1", "HasAxe", 4).writer == "game"
        assert [e.text for e in recording.events(kind=goap.events.Noted)] == ["The axe broke."]
        villager = recording.moment("Villager 1")
        assert villager.choice.search.rerun(villager.domain).run().steps == villager.plan.steps
        assert [line.domain for line in recording.roster()] == ["village", "woodcutter"]
        assert recording.markers()
        assert sum(recording.series(Metric.REPLANS).values["required_fact_changed"]) == 1
