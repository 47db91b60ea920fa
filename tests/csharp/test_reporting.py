"""The C# client for a game that has its own planner, against the studio's end of the link."""

import shutil
import socket

import pytest

from goap import events
from goap.explain.audit import AuditVerdict, audit_plan
from goap.explain.decision_replay import DecisionReplay
from goap.formats.document import from_document, to_document
from goap.history.recording import Recorder, Recording
from goap.history.roster import Flag
from goap.history.samples import Marker
from goap.link import discovery
from goap.link.messages import GameBreakpoint, Trigger
from tests.support import dotnet
from tests.support.csharp_games import (
    ODD_NAME,
    attached,
    listening,
    reporting_program,
    settle,
    wait,
)

pytestmark = [dotnet.needs_dotnet, dotnet.on_both_hosts]


@pytest.fixture
def game(host):
    with listening(host, reporting_program(), 0) as game:
        yield game


@pytest.fixture
def client(game):
    with attached() as client:
        yield client


def press(client, command, agent=None):
    client.command(command, agent)
    assert settle(client) is None
    return client.history.moment("Ada")


def steps_of(client):
    return [(span.name, span.outcome) for span in client.history.track("Ada").lanes.actions]


def test_a_late_client_sees_the_domain_the_plan_and_the_map(client):
    moment = client.history.moment("Ada")
    assert list(client.history.agents) == ["Ada", ODD_NAME]
    assert [note.text for note in client.history.track(ODD_NAME).lanes.notes] == [ODD_NAME]
    assert (moment.action, moment.progress, moment.plan.cost) == ("GetAxe", 0.5, 7.5)
    assert (moment.state["Energy"], moment.state["At"]) == (100.1, None)
    assert moment.domain.goals["Visit"].priority.value == -1.5
    assert moment.domain is client.history.moment(ODD_NAME).domain
    assert client.history.markers() == (Marker((1.5, -2.25), "Ada", "worker", (3, 4), "Ada"),)


def test_facts_steps_and_replans_are_followed_and_can_be_recorded(client, tmp_path):
    with Recorder.from_history(client.history, tmp_path / "camp.goaprec", "Camp"):
        moment = press(client, "work")
    assert [moment.state[fact] for fact in ("Energy", "Mood", "At")] == [99.9, "Cross", "rack"]
    assert (moment.choice.reason, moment.choice.detail) == ("target_invalidated", "the tree fell")
    assert steps_of(client) == [
        ("GetAxe", "succeeded"),
        ("Chop", "cancelled"),
        ("Chop", "succeeded"),
        ("Carry", "succeeded"),
    ]
    with Recording(tmp_path / "camp.goaprec") as recording:
        assert audit_plan(recording.moment("Ada")).verdict is AuditVerdict.AGREES
    press(client, "leave", ODD_NAME)
    assert [line.removed for line in client.history.roster()] == [False, True]


def test_the_studio_gives_a_second_opinion_on_each_plan(client):
    best = "GetAxe > Chop > Carry (cost 7.5)"
    first = audit_plan(client.history.moment("Ada"))
    assert first.notice.endswith("the studio's own: the game planned with Greedy planner.")
    assert first.summary == "The game's plan is valid, and none is cheaper."
    remarks = {
        "dear": f"The game's plan (cost 9) is not the cheapest: {best} costs less.",
        "invalid": "The game's plan is invalid: step 1, Chop: needs HasAxe."
        f" A valid one is {best}.",
        "blind": f"The game found no plan, but there is one: {best}.",
        "hopeless": "The game found no plan, and there is none.",
    }
    assert {command: audit_plan(press(client, command)).summary for command in remarks} == remarks


def test_every_weighed_goal_has_its_score_and_the_games_rule(client):
    decision = press(client, "weigh").decision
    assert decision.rule == "highest weight / cost"
    assert [(row.goal, row.verdict, row.score) for row in decision.rows] == [
        ("Deliver", "chosen", 1.25),
        ("Visit", "outscored", 0.5),
        ("Unwind", "satisfied", None),
        ("Retire", "no_plan", 0),
    ]
    moment = press(client, "dear")
    assert len(moment.decision.rows) == 1
    edited = to_document(moment.domain)
    edited["goals"]["Visit"]["priority"] = 99
    assert not any(each.changed for each in DecisionReplay(client.history, from_document(edited)))


def test_steps_have_targets_and_costs_and_a_procedural_one_is_not_judged(client, tmp_path):
    press(client, "hunt")
    Recorder.from_history(client.history, tmp_path / "camp.goaprec", "Camp").close()
    with Recording(tmp_path / "camp.goaprec") as recording:
        moment = recording.moment("Hal")
    assert (moment.action, moment.plan.cost) == ("Stalk(doe)", 15.5)
    assert moment.choice.costs == (12.5, 2, 1)
    assert audit_plan(moment).summary.startswith("The game's plan is not judged")


def test_a_game_that_goes_on_after_a_failed_step_loses_no_step(client):
    assert press(client, "stumble").plan is None
    press(client, "go on")
    assert steps_of(client) == [("GetAxe", "failed"), ("Chop", "failed"), ("Carry", "succeeded")]
    [abandoned] = client.history.events(kind=events.PlanInvalidated)
    first, second = client.history.track("Ada").lanes.goals
    assert (abandoned.detail, first.end < second.start) == ("no tree", True)


def test_an_agent_with_a_bad_domain_is_marked_and_the_others_go_on(client, tmp_path):
    press(client, "typo")
    press(client, "hunt")
    Recorder.from_history(client.history, tmp_path / "camp.goaprec", "Camp").close()
    with Recording(tmp_path / "camp.goaprec") as recording:
        for history in (client.history, recording):
            flagged = {line.agent: flags for line in history.roster() if (flags := line.flags(0))}
            assert flagged == {"Bob": (Flag.BAD_DOMAIN,)}
            assert "unknown fact 'Fedd'" in history.moment("Bob").details.error
            assert history.moment("Hal").domain.name == "hunter"


def test_each_kind_of_breakpoint_pauses_the_game(client):
    for point, command, detail in [
        (GameBreakpoint(Trigger.CONDITION, "Mood > Calm"), "work", "Mood changed (by game)"),
        (GameBreakpoint(Trigger.GOAL, "Deliver", "Ada"), "dear", "planned Gather > Carry"),
        (GameBreakpoint(Trigger.PLAN_FAILED), "weigh", None),
        (GameBreakpoint(Trigger.PLAN_DROPPED), "weigh", "abandoned Deliver (manual)"),
        (GameBreakpoint(Trigger.PLAN_FAILED), "stumble", "abandoned Deliver (action_failed)"),
        (GameBreakpoint(Trigger.ACTION, "Carry"), "go on", "Carry started"),
        (GameBreakpoint(Trigger.PLAN_FAILED, "Retire"), "blind", None),
        (GameBreakpoint(Trigger.GOAL_CHANGED), "dear", "took up Deliver"),
        (GameBreakpoint(Trigger.ACTION, agent="Ada"), "hunt", None),
        (GameBreakpoint(Trigger.ACTION, "Stalk"), "hunt", "Stalk(doe) started"),
    ]:
        client.resume()
        client.set_breakpoints([point])
        press(client, command)
        settle(client)
        hit = client.controls.hit
        assert (hit and hit.detail, client.controls.paused) == (detail, bool(detail)), point


def test_reports_that_make_no_sense_become_warnings_and_notes(game, client):
    press(client, "misuse")
    assert client.attached
    assert [note.text.split(": ")[1] for note in client.history.track("Ada").lanes.notes] == [
        "its domain has no fact 'Nope'",
        "the fact 'Energy' cannot be NaN (Single)",
        "the fact 'Delivered' cannot be 0.5 (Double)",
        "the fact 'Mood' cannot be Sunday (DayOfWeek)",
        "its plan has the step 'Fly', which is not an action of its domain",
        "the step 'Chop' has a target, unlike its action",
        "its domain has no goal ''",
        "a step ended with no plan",
    ]
    assert game.stderr.readline() == "Ada: its domain has no fact 'Nope'\n"


def test_dropped_events_show_as_a_gap_and_a_snapshot(client):
    client.command("flood")
    wait(client, lambda: client.history.moment("Ada").state["Delivered"] == 21_000)
    assert len(client.history.gaps) == 1
    assert client.history.moment("Ada").action == "GetAxe"
    with attached() as late:
        assert late.history.moment("Ada").state["Delivered"] == 21_000


def test_a_killed_game_leaves_its_past_and_no_listing(game, client):
    game.kill()
    wait(client, lambda: client.closed)
    game.wait()
    assert client.history.moment("Ada").action == "GetAxe"
    assert discovery.list_endpoints() == []


def test_a_game_keeps_its_chosen_port_after_a_restart_and_survives_a_taken_one(host):
    with socket.create_server((discovery.HOST, 0)) as other:
        port = other.getsockname()[1]
        assert f"port {port}" in dotnet.run(host, reporting_program(), port)
    for _ in range(2):
        with listening(host, reporting_program(), port) as game, attached() as client:
            assert client.endpoint.port == port
            game.communicate()


def test_reports_allocate_nothing_while_no_studio_is_attached(host):
    assert dotnet.run(host, reporting_program(), 0, "count") == "listening\n0\n"


def test_a_release_build_has_no_link_and_the_same_calls(host, tmp_path):
    stripped, program = dotnet.build_library("GOAP_NO_LINK"), reporting_program()
    for name in (b"System.Net", b"libc"):
        assert name in dotnet.build_library().read_bytes()
        assert name not in stripped.read_bytes()
    shutil.copy(stripped, shutil.copytree(program.parent, tmp_path / "game"))
    with listening(host, tmp_path / "game" / program.name, 0, "count") as game:
        assert (game.stdout.readline(), discovery.list_endpoints()) == ("0\n", [])
        assert game.communicate() == ("", "")
