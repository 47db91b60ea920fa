import os
import signal
import subprocess
import sys
import time

import pytest

from goap.link import discovery
from goap.link.client import Client
from goap.simulation.launch import DemoProcess


@pytest.fixture(autouse=True)
def _own_directory(tmp_path, monkeypatch):
    monkeypatch.setenv(discovery.DIRECTORY_VARIABLE, str(tmp_path))


def until(find):
    deadline = time.monotonic() + 30
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def test_axe_broken_from_another_process_gives_a_replan_whose_search_can_be_rerun():
    def now():
        client.poll()
        return client.history.moment("Worker 1")

    with DemoProcess("woodcutter") as demo, Client(until(demo.listing)) as client:
        until(lambda: client.poll() and client.history.markers())
        until(lambda: now().action == "ChopWood")
        client.command("Break axe", "Worker 1")
        until(lambda: now().action == "GatherBranches")
        moment = now()
    assert (moment.choice.reason, moment.plan.cost) == ("required_fact_changed", 9)
    assert moment.choice.search.matches(moment.choice.search.rerun(moment.domain).run())
    assert client.history.markers()[-1].position != (0, 0)


def test_game_that_dies_closes_the_client_and_is_no_longer_listed():
    with DemoProcess("woodcutter") as demo, Client(until(demo.listing)) as client:
        os.kill(client.listing.pid, signal.SIGTERM)
        until(lambda: client.poll() and client.error)
        until(lambda: not discovery.listings())


def test_demo_does_not_outlive_a_killed_parent():
    code = "from goap.simulation.launch import *; demo = DemoProcess('woodcutter'); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as parent:
        until(discovery.listings)
        parent.kill()
    until(lambda: not discovery.listings())
