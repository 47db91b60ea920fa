import json
import subprocess
import sys
import time

import pytest

from goap.link import discovery
from goap.link.client import Client
from tests.support.commands import goap_says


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
def test_a_bad_scheduled_change_is_refused_before_anything_runs(at, cause):
    result = run("woodcutter", "--at", at)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_modes_and_targets_appear_in_the_events():
    def at_the_start(*arguments):
        printed = goap_says("run", *arguments, "--json", "--seconds", 0).stdout
        return [json.loads(line) for line in printed.splitlines()]

    change = {"mode": "Patrol", "from": "Investigate", "when": "Noise <= 0.1"}
    assert change.items() <= at_the_start("guard_post", "--mode", "Investigate")[0].items()
    last = at_the_start("village")[-1]
    assert (last["action"], last["target"]) == ("WalkTo(store)", "store")


def test_with_listen_a_client_can_follow_it():
    command = [sys.executable, "-m", "goap", "run", "village", "--listen", "--seconds", "30"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.stdout.readline()
            with Client(discovery.find()) as client:
                while not any(track.latest.action for track in client.history.tracks.values()):
                    assert not client.closed
                    client.poll()
                    time.sleep(0.01)
        finally:
            process.kill()
    choice = client.history.moment("village 1").choice
    assert choice.search.matches(
        choice.search.rerun(client.history.moment("village 1").domain).run()
    )
