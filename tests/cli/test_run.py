import json
import subprocess
import sys

import pytest


def run(*arguments):
    command = [sys.executable, "-c", "from goap.cli.app import main; main()", "run", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_json_is_one_event_a_line_and_the_same_every_time():
    arguments = ("woodcutter", "--json", "--agents", "2", "--at", "3:HasAxe=false")
    printed = run(*arguments).stdout
    assert printed == run(*arguments).stdout
    events = [json.loads(line) for line in printed.splitlines()]
    assert events[0] == {
        "t": 0,
        "agent": "woodcutter 1",
        "event": "goal_changed",
        "goal": "Deliver",
    }
    assert [e["detail"] for e in events if e["event"] == "plan_invalidated"] == [
        "HasAxe became false"
    ] * 2


@pytest.mark.parametrize(
    ("at", "cause"), [("HasAxe=false", "expected T:FACT=VALUE"), ("1:HasAx=true", "'HasAxe'?")]
)
def test_bad_disturbance_is_refused_before_anything_runs(at, cause):
    result = run("woodcutter", "--at", at)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
