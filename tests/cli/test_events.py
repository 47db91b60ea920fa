import json
import runpy
from importlib.resources import files

import pytest

import goap
from goap.history.recording import Recording
from tests.support.commands import goap_says
from tests.support.manual import programs

RUN = ("run", "woodcutter", "--agents", "2", "--at", "3:HasAxe=false")


@pytest.fixture
def path(tmp_path):
    goap_says(*RUN, "--record", tmp_path / "run.goaprec")
    return tmp_path / "run.goaprec"


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_it_prints_what_the_run_printed(path, flags):
    assert goap_says("events", path, *flags).stdout == goap_says(*RUN, *flags).stdout != ""


def test_it_filters_by_agent_and_by_words(path):
    printed = goap_says("events", path, "--agent", "woodcutter 2", "--find", "ABANDONED").stdout
    assert printed.split()[:4] == ["3.05", "woodcutter", "2", "abandoned"]
    assert printed.count("\n") == 1
    with pytest.raises(goap.GoapError, match="unknown agent 'Ada'"):
        goap_says("events", path, "--agent", "Ada")


def test_record_replaces_a_file_only_with_force(path):
    before, demo = path.read_bytes(), ("demo", "farmer", "--seconds", "0.1", "--record", path)
    for command in ((*RUN, "--record", path), demo):
        with pytest.raises(goap.GoapError, match="give --force"):
            goap_says(*command)
    assert path.read_bytes() == before
    goap_says(*demo, "--force")
    with Recording(path) as recording:
        assert recording.name == "farmer"
        assert recording.markers()


def test_against_lists_what_would_change_and_says_so_in_its_status(path, tmp_path):
    same = goap_says("events", path, "--against", "woodcutter")
    assert (same.exit_code, same.stdout[:5]) == (0, "0 of ")
    text = (files("goap.resources") / "samples" / "woodcutter.yaml").read_text()
    (tmp_path / "edited.yaml").write_text(text.replace("cost: 8", "cost: 5"))
    other = goap_says("events", path, "--against", tmp_path / "edited.yaml", "--json")
    first, _ = map(json.loads, other.stdout.splitlines())
    assert (other.exit_code, first["t"], first["before"]["cost"]) == (1, 0, 7)
    assert first["after"]["plan"] == ["GatherBranches", "DeliverWood"]


def test_the_manuals_example_records_a_game(tmp_path, monkeypatch):
    (tmp_path / "example.py").write_text(programs("live.md")[0], encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    runpy.run_path("example.py")
    assert "Ada  completed Deliver" in goap_says("events", "camp.goaprec").stdout
