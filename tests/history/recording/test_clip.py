"""Clips, and the bookmarks of recordings."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import goap
from goap.errors import CancelledError
from goap.history.history import History
from goap.history.recording import Recorder, Recording, RecordingError
from goap.history.recording.clip import Clip
from goap.history.source import Bookmark
from goap.report.report import to_json
from goap.simulation.demos import DEMOS
from tests.support.histories import record_both, record_simulation


def write(clip, path):
    clip.write(path, "clip", lambda _: None)
    return Recording(path)


@pytest.fixture
def camp(tmp_path):
    game, path = DEMOS["woodcutter"].game(3), tmp_path / "camp.goaprec"
    with record_both(game.crowd, path, markers=game.markers) as history:
        for _ in range(200):
            game.update(0.1, game.crowd.tick(0.1))
    with Recording(path) as recording:
        yield history, recording


@pytest.mark.parametrize("which", [0, 1], ids=["live", "recorded"])
def test_a_clip_has_the_same_moments_for_its_agents_and_period_and_no_others(camp, which, tmp_path):
    source, chosen = camp[which], ["Worker 1", "Worker 3"]
    start = next(source.events(agent="Worker 3", after=4)).t
    for mark in ((7, "Worker 3", "Look"), (7, "Worker 2", "Other"), (1, "Worker 3", "Early")):
        source.set_bookmark(Bookmark(*mark))
    with write(Clip(source, chosen, start, 12), tmp_path / "clip.goaprec") as clip:
        assert (clip.start, clip.now, [*clip.agents]) == (start, 12, chosen)
        assert clip.bookmarks == {(7, "Worker 3"): "Look"}
        for agent in chosen:
            kept = [event for event in source.events(agent=agent) if start <= event.t <= 12]
            assert [*clip.events(agent=agent)] == kept
            for t in (start, 6.55, 12):
                ours, theirs = clip.moment(agent, t), source.moment(agent, t)
                assert (ours.action, dict(ours.state)) == (theirs.action, dict(theirs.state))
        assert clip.markers(start) == tuple(
            m for m in source.markers(start) if m.agent != "Worker 2"
        )


def test_a_clip_of_everything_has_the_same_report(camp, tmp_path):
    _, source = camp
    with write(Clip(source, source.agents, -5, 500), tmp_path / "copy.goaprec") as copy:
        assert to_json(copy.counts()) == to_json(source.counts())


def test_a_clip_of_a_history_that_has_forgotten_its_start_opens(tmp_path):
    game, history = DEMOS["woodcutter"].game(3), History(capacity=25)
    game.crowd.subscribe(history.add)
    for _ in range(300):
        game.update(0.1, game.crowd.tick(0.1))
    with write(Clip(history, history.agents, 0, 30), tmp_path / "clip.goaprec") as clip:
        assert clip.roster() == history.roster()


def test_a_clip_never_replaces_its_source_and_a_cancelled_one_leaves_no_file(camp, tmp_path):
    def cancel(done):
        if done > 0.5:
            raise CancelledError("stop")

    _, source = camp
    with pytest.raises(RecordingError, match="its own recording"):
        write(Clip(source, source.agents, 0, 9), source.path)
    with pytest.raises(CancelledError):
        Clip(source, source.agents, 0, 9).write(tmp_path / "clip.goaprec", "clip", cancel)
    assert [each.name for each in tmp_path.iterdir()] == ["camp.goaprec"]


def test_a_clip_replaces_an_earlier_file_only_once_it_is_complete(camp, tmp_path):
    def cancel(_):
        raise CancelledError("stop")

    source, path = camp[1], tmp_path / "clip.goaprec"
    path.write_text("earlier")
    with pytest.raises(CancelledError):
        Clip(source, source.agents, 0, 9).write(path, "clip", cancel)
    assert path.read_text() == "earlier"
    with write(Clip(source, ["Worker 1"], 0, 9), path) as clip:
        assert [*clip.agents] == ["Worker 1"]
    assert {each.name for each in tmp_path.iterdir()} == {"camp.goaprec", "clip.goaprec"}


def test_a_format_1_recording_keeps_bookmarks_and_all_else(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("format_1.goaprec"), tmp_path))
    with Recording(path) as untouched, Recording(path) as recording:
        before = [*recording.events()]
        for mark in ((1, "a", "Old"), (2, "a", "Gone"), (1, "a", "<b>é'" * 9999), (2, "a", "")):
            recording.save_bookmark(Bookmark(*mark))
        assert [*untouched.events()] == [*recording.events()] == before
    with Recording(path) as again:
        assert (again.bookmarks, [*again.events()]) == ({(1, "a"): "<b>é'" * 9999}, before)
    assert [*tmp_path.iterdir()] == [path]


def test_bookmarks_are_kept_while_the_recording_is_written(tmp_path):
    game, history, path = DEMOS["woodcutter"].game(1), History(), tmp_path / "camp.goaprec"
    game.crowd.subscribe(history.add)
    history.set_bookmark(Bookmark(0, "Worker 1", "Before"))
    with Recorder.from_history(history, path, "camp") as recorder, Recording(path) as reader:
        reader.save_bookmark(Bookmark(1, "Worker 1", "By a reader"))
        game.crowd.tick(0.1)
        history.set_bookmark(Bookmark(0.1, "Worker 1", "During"))
    with Recording(path) as recording:
        assert sorted(recording.bookmarks.values()) == ["Before", "By a reader", "During"]
        assert (recorder.error, [*recording.events()]) == (None, [*history.events()])


def test_a_bookmark_that_cannot_be_written_is_an_error(tmp_path):
    record_simulation(path := tmp_path / "game.goaprec", seconds=1)
    with Recording(path) as recording:
        with closing(sqlite3.connect(path)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(RecordingError, match="cannot be written: database is locked"):
                recording.save_bookmark(Bookmark(1, "a", "Lost?"))
        goap.record(goap.Crowd(), tmp_path / "new.goaprec").close()
        recording.close()
        (tmp_path / "new.goaprec").replace(path)
        with pytest.raises(RecordingError, match="has been replaced"):
            recording.save_bookmark(Bookmark(1, "a", "Of another run"))
