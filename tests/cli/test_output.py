import os
import subprocess
import sys
from pathlib import Path

import pytest

PLAN = [sys.executable, "-m", "goap", "plan"]


def run_process(command, stdout=subprocess.PIPE, **environment):
    kept = {key: value for key, value in os.environ.items() if key != "PYTHONIOENCODING"}
    streams = {"stdout": stdout, "stderr": subprocess.PIPE}
    return subprocess.run(command, env=kept | environment, timeout=120, **streams)


@pytest.mark.parametrize("command", [["plan", "farmer"], ["run", "farmer", "--seconds", "9999"]])
def test_a_closed_pipe_ends_the_command_silently(command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        result = run_process([*PLAN[:-1], *command], pipe)
    assert (result.returncode, result.stderr) == (2, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_gives_a_message():
    with Path("/dev/full").open("wb") as full:
        result = run_process([*PLAN, "farmer"], full)
    assert result.returncode == 2
    assert result.stderr.strip() == b"the output cannot be written: No space left on device"


def test_names_reach_a_pipe_as_they_are_in_utf8_whatever_the_locale(tmp_path):
    name = '<b>斧</b> a"b x\\N [red]'
    source = f"facts: {{A: no}}\nactions: {{'{name}': {{effects: A}}}}\ngoals: {{G: {{wants: A}}}}"
    (tmp_path / "d.yaml").write_text(source, encoding="utf-8")
    legacy = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert name in run_process([*PLAN, tmp_path / "d.yaml"], **legacy).stdout.decode()
    (tmp_path / "d.yaml").write_text("goals: {G: {wants: 木}}", encoding="utf-8")
    for command in (PLAN, [sys.executable, "-m", "studio"]):
        assert "'木'" in run_process([*command, tmp_path / "d.yaml"], **legacy).stderr.decode()


def test_planning_imports_nothing_that_it_does_not_need():
    report = run_process([sys.executable, "-X", "importtime", *PLAN[1:], "farmer"]).stderr.decode()
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "goap.search.planning" in imported
    unneeded = {"goap.agent", "goap.analysis", "goap.link", "goap.model.builder", "rich", "sqlite3"}
    assert not imported & unneeded
