import random
import sqlite3
import sys
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from goap.history.recording import Recording, RecordingError
from goap.history.recording import database as database_module
from goap.history.stats import Metric
from goap.report.report import Run, RunReport
from tests.support.histories import assert_reads_as, record_simulation


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("recorded") / "whole.goaprec"
    record_simulation(path, seconds=200)
    return path.read_bytes()


@pytest.fixture
def path(tmp_path, whole):
    (tmp_path / "game.goaprec").write_bytes(whole)
    return tmp_path / "game.goaprec"


def alter(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def read_all(path):
    with Recording(path) as recording:
        for agent in recording.agents:
            recording.moment(agent, 100), list(recording.track(agent, 100).lanes.actions)
        recording.roster(100), recording.markers(100), [*recording.events()]
        recording.series(Metric.REPLANS), RunReport(Run("", recording.counts()))
        return [*recording.decisions()[1]]


def refusal(path):
    """The message; and nothing in the folder has changed."""

    def folder():
        return {f: (f.read_bytes(), f.stat().st_mtime_ns) for f in path.parent.iterdir()}

    before = folder()
    with pytest.raises(RecordingError) as caught:
        read_all(path)
    assert folder() == before
    assert str(caught.value).startswith(f"{path}: ")
    return str(caught.value)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA user_version = 2", "is in format 2, and goap"),
        ("PRAGMA application_id = 7", "not a GOAP recording"),
        ("DROP TABLE gaps", "damaged (it lacks the table 'gaps')"),
        ("DELETE FROM domains", "damaged (there is no domain number 0)"),
        ("DELETE FROM events WHERE id = 1", "damaged"),
        ("UPDATE events SET body = '[]' WHERE id = 9", "damaged"),
        ("UPDATE events SET body = x'00ff' WHERE id = 9", "damaged"),
        ("UPDATE events SET t = 'soon' WHERE id = 9", "damaged"),
        ("DELETE FROM lines", "damaged"),
        ("UPDATE samples SET markers = '{}'", "damaged"),
        ("UPDATE samples SET body = NULL", "damaged"),
        ("UPDATE domains SET body = '{\"facts\": 3}'", "damaged"),
    ],
)
def test_a_newer_foreign_or_altered_database_is_refused_untouched(path, script, message):
    alter(path, script)
    assert message in refusal(path)


@pytest.mark.parametrize("content", [b"", b"name: woodcutter\n", bytes(range(256)) * 40])
def test_another_kind_of_file_is_refused_untouched(path, content):
    path.write_bytes(content)
    assert "not a GOAP recording" in refusal(path)


@pytest.mark.parametrize("length", [100, 4096, 50_000, -4096])
def test_a_file_that_is_cut_short_is_refused_untouched(path, whole, length):
    path.write_bytes(whole[:length])
    assert "damaged" in refusal(path)


def test_damage_anywhere_gives_a_message_or_goes_unnoticed(path, whole, monkeypatch):
    monkeypatch.setattr(database_module, "_CHECKED_BYTES", 0)
    chance, refused = random.Random(3), 0
    for _ in range(25):
        damaged = bytearray(whole)
        for _ in range(8):
            damaged[chance.randrange(len(whole))] = chance.randrange(256)
        path.write_bytes(damaged)
        try:
            read_all(path)
        except RecordingError:
            refused += 1
    assert refused


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    assert "no such file" in refusal(tmp_path / "missing.goaprec")
    with pytest.raises(RecordingError, match="not a GOAP recording"):
        Recording(tmp_path)


def test_reading_makes_no_files_so_a_read_only_folder_will_do(path):
    path.chmod(0o444), path.parent.chmod(0o555)
    try:
        with Recording(path) as recording:
            assert recording.roster()
            assert [*path.parent.iterdir()] == [path]
    finally:
        path.parent.chmod(0o755)


@pytest.mark.parametrize(
    "name", ["a#b%20c é", *["what?mode=memory&", "file:x", "\udcff"] * (sys.platform == "linux")]
)
def test_any_name_that_the_system_allows_will_do(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    assert_reads_as(f"{name}.goaprec", record_simulation(f"{name}.goaprec", seconds=5))
    assert [each.name for each in tmp_path.iterdir()] == [f"{name}.goaprec"]


@pytest.mark.parametrize(
    ("path", "address"),
    [
        (PurePosixPath("/a b/c?.goaprec"), "file:///a%20b/c%3F.goaprec"),
        (PureWindowsPath(r"C:\Games\#1.goaprec"), "file:///C:/Games/%231.goaprec"),
        (PureWindowsPath(r"\\server\share\a.goaprec"), "file:////server/share/a.goaprec"),
    ],
)
def test_paths_are_spelled_as_sqlite_wants_them(path, address):
    assert database_module.uri(path, "mode=ro") == f"{address}?mode=ro"
