"""The C# client, compiled and run under Mono, against the studio's own end of the link."""

import json
import socket
import stat
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from goap.explain.audit import AuditVerdict, audit_plan
from goap.history.recording import Recorder, Recording
from goap.history.samples import Marker
from goap.link import discovery
from goap.link.client import Client
from studio.models.game import launching
from studio.models.session import Session
from tests.support.mono import compile_with_client, needs_mono

ODD = 'Zoë "the\\axe"\n<b>🪓</b>'

pytestmark = needs_mono


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_with_client(Path(__file__).with_name("Game.cs"), tmp_path_factory.mktemp("cs"))


@pytest.fixture
def game(program):
    """It leaves when its input ends."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["mono", program], encoding="utf-8", **pipes) as game:
        assert game.stdout.readline() == "listening\n"
        yield game
        assert game.poll() in (None, 0, -9)


@pytest.fixture
def client(game):
    with Client(discovery.find("Camp")) as client:
        wait(client, lambda: client.controls.commands and client.history.markers())
        yield client


def wait(client, condition):
    deadline = time.monotonic() + 30
    while not condition():
        client.poll()
        assert time.monotonic() < deadline
        assert condition() or not client.closed, client.error
        time.sleep(0.002)


def press(client, command, agent=None):
    """Commands run in order, so the refusal of a second shows that the first is done."""
    client.command(command, agent)
    client.command("nothing")
    wait(client, lambda: client.refusal)
    assert client.refusal == "unknown command 'nothing'"
    return client.history.moment("Ada")


def connect(listing, said):
    connection = socket.create_connection(("127.0.0.1", listing.port), timeout=30)
    connection.sendall(said)
    return connection


def hello(listing, **changes):
    message = {"type": "hello", "version": 1, "token": listing.token} | changes
    return json.dumps(message).encode() + b"\n"


def test_a_late_client_sees_the_domain_the_plan_and_the_map(client):
    moment = client.history.moment("Ada")
    assert list(client.history.agents) == ["Ada", ODD]
    assert [note.text for note in client.history.track(ODD).lanes.notes] == [ODD]
    assert (moment.action, moment.progress, moment.plan.cost) == ("GetAxe", 0.5, 7.5)
    assert (moment.state["Energy"], moment.state["At"]) == (100.1, None)
    assert moment.decision.chosen.priority == 10
    assert moment.domain is client.history.moment(ODD).domain
    assert client.history.markers() == (Marker((1.5, -2.25), "Ada", "worker", (3, 4), "Ada"),)


def test_facts_steps_and_replans_are_followed_and_can_be_recorded(client, tmp_path):
    with Recorder.from_history(client.history, tmp_path / "camp.goaprec", "Camp"):
        moment = press(client, "work")
    assert [moment.state[fact] for fact in ("Energy", "Mood", "At")] == [99.9, "Cross", "rack"]
    assert (moment.choice.reason, moment.choice.detail) == ("target_invalidated", "the tree fell")
    assert [(span.name, span.outcome) for span in client.history.track("Ada").lanes.actions] == [
        ("GetAxe", "succeeded"),
        ("Chop", "cancelled"),
        ("Chop", "succeeded"),
        ("Carry", "succeeded"),
    ]
    with Recording(tmp_path / "camp.goaprec") as recording:
        assert audit_plan(recording.moment("Ada")).verdict is AuditVerdict.AGREES
    press(client, "leave", ODD)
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


def test_the_studios_session_attaches_and_steps_a_search_of_its_own(game, tmp_path):
    session = Session(tmp_path / "settings")
    try:
        launching.attach(session, discovery.find("Camp"))
        deadline = time.monotonic() + 30
        while not (session.live and session.live.moment() and session.live.audit):
            assert time.monotonic() < deadline
            session.pump()
            time.sleep(0.002)
        moment = session.live.moment()
        assert "the studio's own" in session.live.audit.notice
        assert moment.choice.search.rerun(session.domain).run().steps == moment.plan.steps
    finally:
        session.shut_down()


def test_reports_that_make_no_sense_become_warnings_and_notes(game, client):
    press(client, "misuse")
    assert client.attached
    assert [note.text.split(": ")[1] for note in client.history.track("Ada").lanes.notes] == [
        "its domain has no fact 'Nope'",
        "the fact 'Energy' cannot be NaN (Single)",
        "the fact 'Delivered' cannot be 0.5 (Double)",
        "its plan has the step 'Fly', which is not an action of its domain",
        "its domain has no goal ''",
        "a step ended with no plan",
    ]
    assert game.stderr.readline() == "Ada: its domain has no fact 'Nope'\n"


def test_a_pause_holds_time_and_ends_with_its_client(client):
    client.pause()
    wait(client, lambda: client.controls.paused)
    held = press(client, "dear").choice.t
    client.step()
    wait(client, lambda: client.history.now > held)
    assert press(client, "dear").choice.t == pytest.approx(held + 0.01)
    client.close()
    with Client(client.endpoint) as other:
        wait(other, lambda: other.history.now > held + 0.1)


def test_dropped_events_show_as_a_gap_and_a_snapshot(client):
    client.command("flood")
    wait(client, lambda: client.history.moment("Ada").state["Delivered"] == 12_000)
    assert len(client.history.gaps) == 1
    assert client.history.moment("Ada").action == "GetAxe"
    with Client(client.endpoint) as late:
        wait(late, lambda: late.controls.commands)
        assert late.history.moment("Ada").state["Delivered"] == 12_000


def test_the_discovery_file_is_private_and_goes_with_the_game(game):
    [path] = discovery.directory().iterdir()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    if (sockets := Path("/proc/net/tcp")).exists():
        assert f" 0100007F:{discovery.find().port:04X} 00000000:0000 " in sockets.read_text()
    game.communicate()
    assert not path.exists()


def test_nothing_is_said_without_the_token_and_garbage_harms_no_other_client(client):
    listing = client.endpoint
    for said, why in [
        (hello(listing, token="guess"), "the token is wrong"),
        (hello(listing, version=2), "the game speaks protocol version 1"),
        (b'{"type": "command", "name": "work"}\n', "the first message must be hello"),
        (b'{"a":' * 5000 + b"\n", "not a JSON object"),
        (b"\xff\xfe\n", "bytes"),
        (b"x" * (64 * 1024 + 1), "a message is over 65536 bytes"),
    ]:
        with connect(listing, said) as connection, connection.makefile("rb") as lines:
            answer = json.loads(lines.readline())
            assert (answer["type"], why in answer["message"]) == ("refused", True), answer
            with suppress(ConnectionResetError):
                assert lines.read() == b""
    assert press(client, "dear").plan.cost == 9


def test_silent_peers_bar_no_one_and_clients_are_limited(client):
    listing = client.endpoint
    with ExitStack() as stack:
        for _ in range(10):
            stack.enter_context(connect(listing, b""))
        for _ in range(3):
            assert stack.enter_context(connect(listing, hello(listing))).recv(1) == b"{"
        fifth = stack.enter_context(Client(listing))
        wait(fifth, lambda: fifth.closed)
        assert "4 clients are attached already" in fifth.error
        assert press(client, "dear").plan.cost == 9


def test_a_killed_game_leaves_its_past_and_no_listing(game, client):
    game.kill()
    wait(client, lambda: client.closed)
    game.wait()
    assert client.history.moment("Ada").action == "GetAxe"
    assert discovery.list_endpoints() == []
