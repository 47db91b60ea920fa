import json
import os
import subprocess
import sys

import pytest

import goap
from goap.formats.writer import dumps
from goap.search import compiled
from tests.support.commands import goap_says
from tests.support.dials import dials


def goap_command(*arguments, **options):
    command = [sys.executable, "-m", "goap", *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(command, text=True, timeout=120, **streams)


def test_json_has_the_promised_fields():
    ended = goap_command(
        "plan", "woodcutter", "--scenario", "no axe", "--set", "HasAxe=yes", "--repeat", 3, "--json"
    )
    result = json.loads(ended.stdout)
    assert result.pop("seconds") > 0
    assert (ended.returncode, result) == (
        0,
        {
            "status": "found",
            "goal": "Deliver",
            "plan": ["ChopWood", "DeliverWood"],
            "cost": 5,
            "optimal": True,
            "bound": 5,
            "expanded": 3,
            "compiled": compiled.INSTALLED,
        },
    )


def test_text_lists_each_step_with_its_cost():
    lines = goap_says("plan", "soldier", "--backward").stdout.splitlines()
    assert lines[0].startswith("KillTarget: cost 6, the cheapest plan")
    assert lines[1].split() == ["1.", "MoveToWeapon", "2"]


def test_no_plan_exits_with_1_and_names_the_limit():
    ended = goap_says("plan", "farmer", "--goal", "Work", "--max-depth", 2)
    assert (ended.exit_code, "raise --max-depth" in ended.stdout) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["woodcuter"], "did you mean 'woodcutter'?"),
        (["absent.yaml"], "absent.yaml: cannot be read"),
        (["farmer", "--goal", "Wrok"], "unknown goal 'Wrok'; did you mean 'Work'?"),
        (["farmer", "--set", "Energy=lots"], "--set Energy=lots: 'Energy' is an int"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(arguments, message):
    ended = goap_command("plan", *arguments, "--json")
    assert (ended.returncode, ended.stdout, len(ended.stderr.splitlines())) == (2, "", 1)
    assert message in ended.stderr


def test_the_version_says_which_kernel_is_in_use():
    kernel = "compiled" if compiled.INSTALLED else "reference"
    assert goap_says("--version").stdout.startswith(f"goap {goap.__version__} ({kernel} kernel")


def test_convert_writes_a_file_that_loads_as_the_same_domain(tmp_path):
    assert goap_says("convert", "farmer", "-o", tmp_path / "f.json").exit_code == 0
    assert goap.load(tmp_path / "f.json") == goap.sample("farmer")
    assert goap_command("convert", tmp_path / "f.json", "-o", tmp_path / "f.json").returncode == 2
    assert (
        "must end in .yaml or .json"
        in goap_command("convert", "farmer", "-o", tmp_path / "f.xml").stderr
    )


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_long_search_shows_its_progress_on_a_terminal(tmp_path):
    file = tmp_path / "dials.json"
    file.write_text(dumps(dials(12, style="bools"), file.name))
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "goap", "plan", file, "--heuristic", "hmax", "--json"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=terminal, env=environment
    ) as child:
        os.close(terminal)
        shown = b""
        try:
            while b" expanded, phase A*" not in shown:
                shown += os.read(screen, 4096)
        finally:
            child.kill()
            os.close(screen)
        assert child.stdout.read() == b""
    assert b"Goal: " in shown
