"""The C# link, against the studio's own end of it."""

import json
import math
import random
import socket
import stat
import struct
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

import goap
from goap import events
from goap.expr.parser import parse_expression
from goap.expr.typecheck import TypeChecker
from goap.history.stats import Metric
from goap.link import discovery
from goap.link.breakpoints import with_compiled_condition
from goap.link.client import Client
from goap.link.messages import Control, GameBreakpoint, Trigger
from tests.support import dotnet
from tests.support.csharp_games import attached, listening, settle, tell, wait
from tests.support.random_domains import MOODS, Author

pytestmark = [dotnet.needs_dotnet, dotnet.on_both_hosts]


def program():
    return dotnet.build_program(Path(__file__).with_name("Link"))


@pytest.fixture
def game(host):
    with listening(host, program()) as game:
        yield game


@pytest.fixture
def client(game):
    with attached() as client:
        yield client


def answers(host, check, inputs):
    lines = "".join(f"{json.dumps(each)}\n" for each in inputs)
    return [*map(json.loads, dotnet.run(host, program(), check, stdin=lines).splitlines())]


def connect(endpoint, said):
    connection = socket.create_connection(("127.0.0.1", endpoint.port), timeout=30)
    connection.sendall(said)
    return connection


def hello(endpoint, **changes):
    message = {"type": "hello", "version": 1, "token": endpoint.token} | changes
    return json.dumps(message).encode() + b"\n"


def test_the_json_writer_keeps_every_number_and_text(host):
    luck = random.Random(1)
    numbers = [0.0, 3.0, -0.1, 0.1 + 0.2, 1e-7, 999999999.999999, 2.0**53, 1e18, 5e-324, 1e298]
    numbers += [luck.uniform(-1, 1) * 10 ** luck.uniform(-25, 25) for _ in range(3000)]
    numbers += [round(luck.uniform(-1e4, 1e4), luck.randrange(9)) for _ in range(1000)]
    bits = [struct.unpack("q", struct.pack("d", x))[0] for x in (*numbers, math.nan, -math.inf)]
    written = answers(host, "number", bits)
    assert (written, {*map(type, written)}) == ([*numbers, 0, -1e299], {float})
    wholes = [0, -7, 2**63 - 1, -(2**63)]
    assert answers(host, "whole", wholes) == wholes
    data = [{"a:": ['{["\\\n\x7f', "木🪓", "", None, True, {}, []], "": {"b": 1, "c": 1.5}}]
    assert answers(host, "copy", data) == data


def test_a_compiled_condition_holds_when_it_does_in_python(host):
    cases, expected = [], []
    for seed in range(6):
        author = Author(seed)
        domain, pick = author.domain(), author.pick
        checker = TypeChecker({name: fact.type for name, fact in domain.facts.items()})
        author.kinds = ["Flag", "Count", "Level", "Mood", "Maybe", "At", "Wish", "Other"]
        for _ in range(150):
            values = {"Count": pick(-1, 0, 3, 5), "Other": pick(0, 1, 2), "Maybe": pick(None, 1)}
            values |= {"Level": pick(0, 0.3, 0.6), "Mood": pick(*MOODS, None), "A": pick(0, 1) > 0}
            state = domain.state(values)
            text = pick(author.condition(), f"{author.number()} >= {author.number()}")
            point = with_compiled_condition(GameBreakpoint(Trigger.CONDITION, text), [domain])
            cases.append([point.compiled, dict(state)])
            expected.append(not any(state.unmet([checker.condition(parse_expression(text))])))
    assert 0.2 < sum(expected) / len(expected) < 0.8
    assert answers(host, "condition", cases) == expected


def test_the_studio_sets_facts_replans_and_pushes_a_large_domain(client):
    history = client.history
    assert client.controls.allowed == tuple(Control)
    client.set_fact("Lives", 8)
    client.replan("Kit")
    assert settle(client) is None
    assert history.moment("Tom").state["Lives"] == 8
    assert [note.agent for note in history.events(kind=events.Noted)] == ["Kit"]
    client.push_domain(goap.loads(f"description: {'x' * 300_000}\nfacts: {{Paws: 4}}"))
    assert settle(client) is None
    assert dict(history.moment("Tom").state) == {"Paws": 4}


def test_a_request_that_cannot_be_met_is_refused_and_the_game_goes_on(game, client):
    many = [GameBreakpoint(Trigger.GOAL)] * 65
    for ask, refusal in [
        (lambda: client.set_fact("Lives", None), "'Lives' cannot be none"),
        (lambda: client.set_fact("Lives", 1, "Kit"), "unknown fact 'Lives'"),
        (lambda: client.replan("Rex"), "unknown agent 'Rex'"),
        (lambda: client.set_speed(1000), "a speed is from 0.01 to 100, not 1000"),
        (lambda: client.command("throw"), "throw: FormatException: oops"),
        (lambda: client.set_breakpoints(many), "at most 64 breakpoints"),
        (lambda: client.set_breakpoints([GameBreakpoint(Trigger.GOAL, "Nap")]), "no agent's"),
        (lambda: client.set_breakpoints([GameBreakpoint(Trigger.CONDITION, "1 +")]), "compiled"),
        (lambda: (client.command("forbid"), client.step()), "does not allow the control 'pause'"),
    ]:
        ask()
        assert refusal in settle(client)
    assert [marker.label for marker in client.history.markers()] == ["bowl"]
    assert "no more markers" in game.stderr.readline()
    assert "the studio's request 'throw' threw" in game.stderr.readline()
    client.command("quit")
    wait(client, lambda: client.closed)
    assert (discovery.list_endpoints(), game.poll()) == ([], None)


def test_a_pause_holds_time_and_a_step_runs_one_tick_at_the_chosen_speed(client):
    client.set_speed(4)
    client.pause()
    wait(client, lambda: client.controls.paused)
    settle(client)
    held = client.history.now
    client.step()
    wait(client, lambda: client.history.now > held)
    settle(client)
    assert client.history.now == pytest.approx(held + 0.04)
    assert max(client.history.series(Metric.PLANNING).values["ms"]) == 1
    client.close()
    with attached() as other:
        assert (other.controls.paused, other.controls.speed) == (False, 1)


def test_a_condition_pauses_each_time_that_it_becomes_true_even_briefly(client):
    point = GameBreakpoint(Trigger.CONDITION, "Lives" + " + 0" * 95 + " < 9")
    client.set_breakpoints([point])
    hits = []
    for values in ((8,), (7,), (9,), (1, 9)):
        client.resume()
        for lives in values:
            client.set_fact("Lives", lives)
        assert (settle(client), settle(client)) == (None, None)
        hits.append(client.controls.paused and client.controls.hit)
    assert [hit and (hit.breakpoint, hit.agent) for hit in hits[:3]] == [(point, "Tom"), 0, 0]
    assert hits[3].detail == "Lives changed (by studio)"
    assert client.controls.breakpoints[0].compiled  # For the game's next run.


def test_a_silent_client_loses_its_pause_and_then_its_place(game):
    endpoint = discovery.find()
    with ExitStack() as stack:
        for _ in range(10):
            stack.enter_context(connect(endpoint, b""))
        pause = hello(endpoint) + b'{"type": "pause", "paused": true}\n'
        for _ in range(3):
            assert stack.enter_context(connect(endpoint, pause)).recv(1) == b"{"
        fourth = stack.enter_context(attached())
        wait(fourth, lambda: fourth.controls.paused)
        fifth = stack.enter_context(Client(endpoint))
        wait(fifth, lambda: fifth.closed)
        assert "4 clients are attached already" in fifth.error
        tell(game)
        wait(fourth, lambda: not fourth.controls.paused)
        stack.enter_context(attached())


def test_nothing_is_said_without_the_token_and_garbage_harms_no_other_client(client):
    endpoint = client.endpoint
    for said, why in [
        (hello(endpoint, token="guess"), "the token is wrong"),
        (hello(endpoint, token=None), "the token is wrong"),
        (hello(endpoint, version=2), "the game speaks protocol version 1"),
        (b'{"type": "command", "name": "quit"}\n', "the first message must be hello"),
        (b'{"a":' * 5000 + b"\n", "not a JSON object"),
        (b"\xff\xfe\n", "not a JSON object"),
        (b"x" * (64 * 2**10 + 1), "a message is over 65536 bytes"),
    ]:
        with connect(endpoint, said) as connection, connection.makefile("rb") as lines:
            answer = json.loads(lines.readline())
            assert (answer["type"], why in answer["message"]) == ("refused", True), answer
            with suppress(ConnectionResetError):
                assert lines.read() == b""
    for said, why in [
        (b'{"type": "pause"}\n', "malformed"),
        (b'{"type": "speed", "speed": "fast"}\n', "malformed"),
        (b'{"type": "breakpoints", "breakpoints": [{"on": "x"}]}\n', "malformed"),
        (b"[" * 100_000 + b"\n", "not a JSON object"),
        (b"x" * (4 * 2**20 + 1), "a message is over 4194304 bytes"),
    ]:
        with connect(endpoint, hello(endpoint) + said) as peer, peer.makefile("rb") as lines:
            assert why in json.loads(lines.readlines()[-1])["message"]
    assert settle(client) is None


def test_the_discovery_file_is_private_and_goes_with_the_game(host, tmp_path, monkeypatch):
    monkeypatch.setenv(discovery.DIRECTORY_VARIABLE, str(folder := tmp_path / "new" / "links"))
    with listening(host, program()) as game:
        [path], endpoint = folder.iterdir(), discovery.find("Cats")
        assert [stat.S_IMODE(each.stat().st_mode) for each in (folder, path)] == [0o700, 0o600]
        assert endpoint.pid == game.pid
        if (sockets := Path("/proc/net/tcp")).exists():
            assert f" 0100007F:{endpoint.port:04X} 00000000:0000 " in sockets.read_text()
        game.communicate()
    assert not path.exists()
