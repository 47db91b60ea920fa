import json
import subprocess
import sys

import pytest

from goap.errors import GoapError
from tests.support.commands import goap_says
from tests.support.small_worlds import NOISE, logger_text

SMALL = ("--runs", 3, "--seconds", 200, "--jobs", 1)


@pytest.fixture
def stuck(tmp_path):
    file = tmp_path / "logger.yaml"
    file.write_text(logger_text(NOISE, "breaks: {about_every: 90, effects: not Axe}"))
    return file


def events(*arguments):
    return [json.loads(line) for line in goap_says(*arguments, "--json").stdout.splitlines()]


def test_goap_run_repeats_a_finding_and_the_recording_is_that_run(stuck, tmp_path):
    out = tmp_path / "stuck.goaprec"
    result = goap_says("soak", stuck, *SMALL, "--seed", 4, "--record", out, "--json")
    report = json.loads(result.stdout)
    [finding] = report["findings"]
    assert (result.exit_code, report["runs"], finding["code"]) == (1, 3, "stuck")
    run = events("run", stuck, "--seed", finding["seed"], "--seconds", 200)
    later = [event["event"] for event in run if event["t"] >= finding["t"]]
    assert "plan_failed" in later
    assert "plan_started" not in later
    assert events("events", out) == run
    with pytest.raises(GoapError, match="give --force"):
        goap_says("soak", stuck, *SMALL, "--record", out)


def test_the_shortest_recording_has_only_the_causes_before_the_finding(stuck, tmp_path):
    out = tmp_path / "stuck.goaprec"
    [report] = events("soak", stuck, *SMALL, "--seed", 4, "--record", out, "--shortest")
    [cause] = report["findings"][0]["causes"]
    log = events("events", out)
    stops = next(event["t"] for event in log if event["event"] == "plan_failed")
    writers = {event.get("writer") for event in log if event["t"] < stops}
    assert writers - {None, "Chop"} == {cause["rule"]} == {"breaks"}


def test_warnings_exit_with_0_and_leave_no_recording(tmp_path):
    out = tmp_path / "none.goaprec"
    result = goap_says("soak", "woodcutter", *SMALL, "--record", out)
    assert (result.exit_code, out.exists()) == (0, False)
    assert "'GatherBranches' never started in 3 runs" in result.stdout
    assert "no `world`" in result.stderr


def test_all_cores_print_what_one_does(stuck):
    command = [sys.executable, "-m", "goap", "soak", stuck, *map(str, SMALL[:4])]
    result = subprocess.run(command, capture_output=True, text=True)
    alone = goap_says("soak", stuck, *SMALL).stdout
    assert (result.returncode, result.stdout, result.stderr) == (1, alone, "")


@pytest.mark.parametrize(
    ("name", "cause"), [("run.txt", "must end in .goaprec"), ("no/run.goaprec", "no such file")]
)
def test_a_bad_path_to_record_to_is_refused_even_if_no_run_would_be_kept(name, cause, tmp_path):
    (file := tmp_path / "idle.yaml").write_text("facts: {A: true}\ngoals: {G: {wants: A}}")
    with pytest.raises(GoapError, match=cause):
        goap_says("soak", file, *SMALL, "--record", tmp_path / name)


def test_a_run_far_shorter_than_a_tick_ends(stuck):
    result = goap_says("soak", stuck, "--seconds", "1e-320", "--jobs", 1, "--runs", 1, "--json")
    assert json.loads(result.stdout)["runs"] == 1
