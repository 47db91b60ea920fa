import json
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest

import goap
from goap.formats.writer import dumps
from goap.history.history import History
from goap.history.recording import Recorder, Recording
from goap.history.recording import recorder as recorder_module
from goap.history.samples import Marker, Sample
from goap.simulation.demos import DEMOS
from goap.simulation.headless import HeadlessSimulation
from tests.support.histories import assert_reads_as, comparable, record_both, record_simulation

WOODCUTTER = goap.sample("woodcutter")
AGENT = "woodcutter 1"
GAME = """
import itertools, sys, time, goap
from goap.simulation.headless import HeadlessSimulation
crowd = HeadlessSimulation(goap.sample("woodcutter"), agents=5).crowd
recorder = goap.record(crowd, sys.argv[1])
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.goaprec"


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def notes(recording):
    return [event.text for event in recording.events(kind=goap.events.Noted)]


@pytest.mark.parametrize("name", DEMOS)
def test_every_demo_is_recorded_whole(path, name):
    game = DEMOS[name].game(2)
    with record_both(game.crowd, path, markers=game.markers) as history:
        for _ in range(400):
            game.update(0.1, game.crowd.tick(0.1))
    assert_reads_as(path, history)
    with Recording(path) as recording:
        assert recording.markers() == tuple(game.markers())
        assert recording.markers(1) != recording.markers()
        assert recording.now == 40
    assert [file.name for file in path.parent.iterdir()] == [path.name]


def test_both_versions_of_a_reloaded_domain_are_kept(path):
    edited = goap.loads(dumps(WOODCUTTER, "a.yaml").replace("cost: 8", "cost: 3"))
    crowd = HeadlessSimulation(WOODCUTTER).crowd
    with record_both(crowd, path) as history:
        for tick in range(100):
            crowd.tick(0.1)
            if tick == 50:
                crowd.reload(edited)
    assert_reads_as(path, history)
    with Recording(path) as recording:
        early, late = (recording.moment(AGENT, t).domain for t in (1, 9))
        assert (goap.plan(early).cost, goap.plan(late).cost) == (7, 4)


def test_agents_come_go_and_come_back(path):
    brain, crowd = goap.Brain(WOODCUTTER), goap.Crowd()
    brain.behaviour(*WOODCUTTER.actions)(lambda _, step: step.wait(0.3))
    with record_both(crowd, path) as history:
        for name in ["Ada", "Bo", "Ada"]:
            agent = crowd.add(brain, None, name=name)
            for _ in range(10):
                crowd.tick(0.1)
            crowd.remove(agent)
            crowd.tick(0.1)
    with Recording(path) as recording:
        assert [(line.agent, line.removed) for line in recording.roster(1.5)] == [
            ("Ada", True),
            ("Bo", False),
        ]
        assert recording.moment("Ada", 2.5).plan == history.moment("Ada", 2.5).plan


def test_any_text_is_kept_as_it_is(path):
    text = "'; DROP TABLE events; -- 100% \0 \ud800 Straße"
    crowd = HeadlessSimulation(WOODCUTTER).crowd
    with record_both(crowd, path, name=text):
        crowd.agents[AGENT].note(text)
    with Recording(path) as recording:
        assert notes(recording) == [text]
        for words, hits in [("100%", 1), ("1_0", 0), ("STRASSE", 1), ("\ud800 drop", 1)]:
            assert len([*recording.events(words)]) == hits


def test_a_burst_that_takes_several_statements_is_written_whole(path, monkeypatch):
    monkeypatch.setattr(recorder_module, "_ROWS_PER_STATEMENT", 7)
    crowd, texts = HeadlessSimulation(WOODCUTTER).crowd, [str(number) for number in range(100)]
    with goap.record(crowd, path):
        for text in texts:
            crowd.agents[AGENT].note(text)
    with Recording(path) as recording:
        assert notes(recording) == texts


def test_a_history_is_recorded_from_its_oldest_event_on(path):
    history, simulation = History(capacity=50), HeadlessSimulation(WOODCUTTER, agents=2)
    simulation.crowd.subscribe(history.add)
    simulation.run(60)
    history.add_sample(Sample(60, (Marker((1, 2)),)))
    start, held = history.start, [*history.events()]
    oldest = history.moment(AGENT, 59)
    go_on = threading.Event()
    with Recorder.from_history(history, path, "camp", give_way=go_on.wait):
        history.add_gap(60)
        simulation.run(70)
        go_on.set()
    simulation.run(80)
    with Recording(path) as recording:
        assert (recording.name, recording.start, recording.gaps) == ("camp", start, [(60, 60)])
        assert [*recording.events()][: len(held)] == held
        assert 60 < recording.now <= 70
        assert recording.markers(60) == (Marker((1, 2)),)
        assert comparable(recording.moment(AGENT, 59)) == comparable(oldest)


def test_it_can_be_read_and_copied_alone_while_it_is_written(path, tmp_path):
    def copy_has(count):
        shutil.copy(path, tmp_path / "copy.goaprec")
        try:
            with Recording(tmp_path / "copy.goaprec") as copy:
                return len(notes(copy)) == count
        except goap.GoapError:  # It was copied in the middle of a checkpoint.
            return False

    script = (
        GAME + "print(flush=True)\nfor line in sys.stdin: crowd.agents['woodcutter 1'].note(line)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as game:
        game.stdout.readline()
        with Recording(path) as growing:
            for count in (1, 2):
                game.stdin.write(b"hello\n")
                wait_until(lambda count=count: growing.refresh() and len(notes(growing)) == count)
                wait_until(lambda count=count: copy_has(count))
        with pytest.raises(goap.GoapError, match="being written or read"):
            goap.record(goap.Crowd(), path, overwrite=True)
    assert game.returncode == 0


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere, an open file can be replaced")
def test_replacing_a_finished_recording_that_is_open_says_who_has_it(path):
    goap.record(goap.Crowd(), path).close()
    with Recording(path), pytest.raises(goap.GoapError, match="by a game or a studio"):
        goap.record(goap.Crowd(), path, overwrite=True)


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGKILL")
def test_a_killed_game_loses_at_most_its_last_second(path):
    """The game's seconds are those of its own CPU time, so that a busy machine slows both sides."""
    script = GAME + (
        "while True:\n"
        "    crowd.tick(0.01)\n"
        "    now = round(time.process_time(), 3)\n"
        "    crowd.agents['woodcutter 1'].note(str(now))\n"
        "    print(now, flush=True)\n"
    )
    with subprocess.Popen([sys.executable, "-c", script, path], stdout=subprocess.PIPE) as game:
        times = map(float, game.stdout)
        first = next(times)
        last = next(now for now in times if now > first + 1.3)
        game.send_signal(signal.SIGKILL)
    before = path.read_bytes()
    with Recording(path) as recording:
        assert float(notes(recording)[-1]) > last - 1
        assert recording.moment(AGENT).goal
    assert path.read_bytes() == before
    simulation = HeadlessSimulation(goap.sample("farmer"))
    with record_both(simulation.crowd, path, overwrite=True) as history:
        simulation.run(5)
    assert_reads_as(path, history)


@pytest.mark.skipif(sys.platform == "win32", reason="there is no limit on a file's size")
def test_a_full_disk_stops_the_recording_and_not_the_game(path):
    script = GAME + (
        "import json, os, resource\n"
        "crowd.tick(0.1)\n"
        "while not os.path.getsize(sys.argv[1] + '-wal'): time.sleep(0.01)\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))\n"
        "while not recorder.finished: crowd.tick(0.1)\n"
        "crowd.tick(0.1); recorder.close(); print(json.dumps(recorder.error))\n"
    )
    game = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert f"{path}: the recording has stopped: disk" in json.loads(game.stdout)
    assert game.stderr == json.loads(game.stdout) + "\n"
    with Recording(path) as recording:
        assert len(recording.agents) == 5


def test_a_stalled_disk_keeps_no_tick_waiting(path, monkeypatch):
    stalled, freed = threading.Event(), threading.Event()
    save = recorder_module.WriterThread._save
    monkeypatch.setattr(
        recorder_module.WriterThread,
        "_save",
        lambda self: (stalled.set(), freed.wait(), save(self)),
    )
    monkeypatch.setattr(recorder_module, "_MAX_WAITING", 200)
    simulation = HeadlessSimulation(WOODCUTTER)
    with goap.record(simulation.crowd, path) as recorder:
        stalled.wait()
        simulation.run(100)
        freed.set()
    assert recorder.error.endswith("the disk cannot keep up")
    with Recording(path) as recording:
        assert 0 < recording.now < 100


def test_a_file_is_replaced_only_when_that_is_asked_for(path):
    record_simulation(path)
    before = path.read_bytes()
    with pytest.raises(goap.GoapError, match="exists already"):
        goap.record(goap.Crowd(), path)
    assert path.read_bytes() == before
    goap.record(goap.Crowd(), path, overwrite=True).close()
    with Recording(path) as empty:
        assert (list(empty.agents), empty.roster(), [*empty.events()]) == ([], [], [])
        assert not empty.refresh()


@pytest.mark.parametrize(
    ("name", "message"),
    [("domain.yaml", "must end in .goaprec"), ("no/such.goaprec", "no such file or directory")],
)
def test_a_path_that_will_not_do_is_refused_at_once(tmp_path, name, message):
    with pytest.raises(goap.GoapError, match=message):
        goap.record(goap.Crowd(), tmp_path / name, overwrite=True)
    assert not [*tmp_path.iterdir()]


def test_the_file_says_what_it_is(path):
    record_simulation(path)
    with closing(sqlite3.connect(path)) as database:
        pragmas = ("application_id", "user_version", "journal_mode")
        answers = [database.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas]
    assert answers == [0x474F4150, 1, "wal"]
