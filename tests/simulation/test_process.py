import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

import goap
from goap.link import LinkError, discovery
from goap.link.client import Client
from goap.link.messages import GameBreakpoint, Trigger
from goap.simulation.process import DemoProcess, DomainProcess
from tests.support.linked import until


def test_axe_broken_from_another_process_gives_a_replan_whose_search_can_be_rerun():
    def now():
        client.poll()
        return client.history.moment("Worker 1")

    with DemoProcess("woodcutter") as demo, Client(until(demo.endpoint)) as client:
        until(lambda: client.poll() and client.history.markers())
        client.set_breakpoints([GameBreakpoint(Trigger.ACTION, "ChopWood")])
        client.set_speed(4)
        until(lambda: now().action == "ChopWood" and client.controls.hit)
        client.command("Break axe", "Worker 1")
        client.resume()
        until(lambda: now().action == "GatherBranches")
        moment = now()
    assert (moment.choice.reason, moment.plan.cost) == ("required_fact_changed", 9)
    assert moment.choice.search.matches(moment.choice.search.rerun(moment.domain).run())
    assert client.history.markers()[-1].position != (0, 0)


def test_game_that_is_killed_closes_the_client_which_finds_it_again_when_it_restarts():
    with DemoProcess("village") as demo, Client(until(demo.endpoint)) as client:
        until(lambda: client.poll() and client.history.markers())
        os.kill(client.endpoint.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        until(lambda: client.poll() and client.error)
        until(lambda: not discovery.list_endpoints())
    assert len(client.history.agents) == 24
    assert discovery.find_restarted(client.endpoint) is None
    with goap.link.listen(goap.Crowd(), "village") as again:
        assert discovery.find_restarted(client.endpoint) == again.listing


def first_moment(simulation):
    with simulation, Client(until(simulation.endpoint)) as client:
        until(lambda: client.poll() and client.history.decisions()[0])
    return next(client.history.decisions()[1])


def test_any_domain_runs_from_the_state_and_in_the_mode_that_it_is_given():
    domain = replace(goap.sample("guard_post"), description="too long for a pipe " * 9999)
    state = domain.state({"Stamina": 7}, scenario="intruder")
    moment = first_moment(DomainProcess(domain, facts=state, mode="Alert"))
    assert (moment.mode, moment.state["Stamina"]) == ("Alert", 7)
    assert moment.choice.plan.steps == ("RaiseAlarm", "Chase", "Arrest")


MODULE = """
import goap
builder = goap.DomainBuilder("chores")
done, late = builder.fact("Done", False), builder.fact("Late", False)
builder.action("Do", effects=done.set(True), cost=lambda state: print("asked") or 3)
builder.goal("Finish", wants=done, when=late)
"""


def test_domain_with_callables_runs_from_its_module_only(tmp_path):
    (tmp_path / "chores.py").write_text(MODULE)
    source = f"{tmp_path / 'chores.py'}:builder"
    moment = first_moment(DomainProcess([source], facts={"Late": True}))
    assert moment.choice.plan.cost == 3
    with pytest.raises(goap.GoapError, match="runs only from its module"):
        DomainProcess(moment.domain)


def test_module_may_import_numpy_and_does_not_share_the_parents_pipe(tmp_path):
    (tmp_path / "chores.py").write_text(f"import numpy, sys\nassert not sys.stdin.read(){MODULE}")
    moment = first_moment(
        DomainProcess([f"{tmp_path / 'chores.py'}:builder"], facts={"Late": True})
    )
    assert moment.choice.plan.steps == ("Do",)


def test_every_error_of_a_file_comes_back_as_text(tmp_path):
    (tmp_path / "bad.yaml").write_text("goals: {G: {wants: Å}, H: {wants: B}}", encoding="utf-8")
    with DomainProcess([str(tmp_path / "bad.yaml")]) as run, pytest.raises(LinkError) as raised:
        until(run.endpoint)
    assert all(f"'{fact}'" in str(raised.value) for fact in "ÅB")
    assert "Traceback" not in str(raised.value)


def test_demo_does_not_outlive_a_killed_parent():
    code = "from goap.simulation.process import *; demo = DemoProcess('woodcutter'); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as parent:
        until(discovery.list_endpoints)
        parent.kill()
    until(lambda: not discovery.list_endpoints())
