import asyncio
import json
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest

import goap
from goap.history.samples import Marker, Sample
from goap.link import channel, discovery, requests
from goap.link.listener import MAX_CLIENTS, MAX_UNAUTHENTICATED
from goap.link.messages import GameBreakpoint, Trigger
from goap.link.protocol import MAX_REQUEST_BYTES
from goap.simulation.demos import DEMOS
from tests.support.linked import Linked, linked_camp, until


@pytest.fixture
def game():
    with linked_camp() as game:
        yield game
    assert not list(discovery.directory().iterdir())


def dial(game):
    return socket.create_connection((discovery.HOST, game.link.listing.port))


def hello(game):
    return f'{{"type":"hello","version":1,"token":"{game.link.listing.token}"}}\n'.encode()


def heard_until_closed(game, peer):
    heard = bytearray()

    def closed():
        with suppress(BlockingIOError):
            try:
                heard.extend(more := peer.recv(2**20))
            except ConnectionError:
                return True
            return not more

    peer.setblocking(False)
    game.until(closed)
    return [json.loads(line) for line in heard.splitlines()]


def test_late_client_gets_the_present_and_a_bounded_backlog(game):
    for _ in range(2500):
        game.tick(1)
    client = game.attach()
    game.until(lambda: game.agrees_with(client), dt=0)
    assert 0 < client.history.start < 2000


def test_client_that_does_not_read_gets_a_gap_and_then_the_present(game):
    client = game.attach()
    game.link.command("Announced within the gap", print)
    for number in range(30_000):
        game.crowd.agents["Worker 1"].facts["Deliveries"] = number
        if number % 15_000 == 14_999:
            game.tick()
    game.until(lambda: client.history.gaps and game.agrees_with(client), dt=0)
    game.until(lambda: "Announced within the gap" in client.controls.commands, dt=0)


def test_burst_before_a_client_attaches_does_not_cost_it_its_welcome(game):
    for number in range(25_000):
        game.crowd.agents["Worker 1"].facts["Deliveries"] = number
    client = game.attach()
    game.until(lambda: game.agrees_with(client), dt=0)


def test_last_events_arrive_when_the_game_stops_listening(game):
    client = game.attach()
    game.crowd.agents["Worker 1"].note("goodbye")
    game.link.close()
    game.until(lambda: client.closed)
    assert [event.text for event in client.history.events("goodbye")] == ["goodbye"]


def test_markers_that_stand_still_are_shared_and_telemetry_counts_each_tick():
    world = DEMOS["village"].game(8)
    with Linked(world.crowd, world) as game:
        client, samples = game.attach(), []
        client.history.subscribe(lambda each: isinstance(each, Sample) and samples.append(each))
        for agent in game.crowd.agents.values():
            agent.replan()
        game.until(lambda: len(samples) > 5)
        client.pause()
        game.until(lambda: game.link.paused and samples[-1].t == game.crowd.time)
    assert samples[-1].markers == tuple(world.markers())
    assert samples[-1].markers[0] is samples[-2].markers[0]
    _, first, *later = samples  # One may be left from attaching, whose ticks took no time.
    assert sum(each.telemetry.ticks for each in later) == round((later[-1].t - first.t) / 0.01)
    assert sum(s.telemetry.searches + s.telemetry.cache_hits for s in samples) >= 8


@pytest.mark.parametrize("markers", [lambda: 1 / 0, lambda: [(1, 2)], lambda: [Marker((1, 2, 3))]])
def test_markers_that_are_wrong_are_logged_once_and_the_game_goes_on(markers, caplog):
    with Linked(DEMOS["farmer"].game(1).crowd, markers=markers) as game:
        client = game.attach()
        game.until(lambda: client.history.now > 1)
    assert caplog.text.count("`markers` raised") == 1


def test_markers_that_are_cancelled_do_not_stop_the_game():
    def markers():
        raise asyncio.CancelledError

    with Linked(DEMOS["farmer"].game(1).crowd, markers=markers) as game:
        client = game.attach()
        game.until(lambda: client.history.now > 1)
        assert client.history.markers() == ()


@pytest.mark.parametrize(
    "garble",
    [lambda _: "guess", lambda _: "", lambda token: token[:-1], lambda token: token + "0"],
    ids=["other", "empty", "cut short", "too long"],
)
def test_wrong_token_learns_nothing(game, garble):
    client = game.attach(token=garble(game.link.listing.token))
    assert "the token is wrong" in client.error
    assert not client.history.tracks


def test_clients_past_the_limit_are_turned_away(game):
    clients = [game.attach() for _ in range(MAX_CLIENTS + 1)]
    assert [client.attached for client in clients] == [True] * MAX_CLIENTS + [False]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (b'{"type":"pause","paused":true}\n', b"must be hello"),
        (b'{"type":"hello","version":9,"token":"TOKEN"}\n', b"version 1, not 9"),
        (b'{"type":"hello","version":1,"token":7}\n', b"hello.token cannot be 7"),
        (b"\xff\x00\n", b"not a JSON object"),
        (b"x" * (2**16 + 1), b"over 65,536 bytes"),
    ],
    ids=["no hello", "newer", "wrong type", "garbage", "too long"],
)
def test_bad_first_message_is_refused_with_its_cause(game, text, answer):
    with dial(game) as peer:
        peer.sendall(text.replace(b"TOKEN", game.link.listing.token.encode()))
        (refusal,) = heard_until_closed(game, peer)
    assert answer.decode() in refusal["message"]
    assert not game.link.paused


def test_connections_with_no_token_learn_nothing_and_cannot_block_others(game):
    with ExitStack() as stack:
        strangers = [stack.enter_context(dial(game)) for _ in range(MAX_UNAUTHENTICATED + 1)]
        assert heard_until_closed(game, strangers[0]) == []
        assert game.attach().attached


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (b"[1]\n", "not a JSON object"),
        (b"[" * 100_000 + b"\n", "not a JSON object"),
        (b'{"type":"speed","speed":NaN}\n', "speed.speed cannot be nan"),
        (b'{"type":"set_fact","fact":"Energy","value":[]}\n', "set_fact.value cannot be []"),
        (b'{"type":"breakpoints","breakpoints":[{}]}\n', "lacks 'on'"),
    ],
    ids=["list", "deep", "nan", "value", "breakpoint"],
)
def test_client_that_garbles_is_dropped_with_its_pause_and_the_others_stay(game, text, answer):
    other = game.attach()
    with dial(game) as peer:
        peer.sendall(hello(game) + b'{"type":"new"}\n{"type":"pause","paused":true}\n')
        game.until(lambda: game.link.paused)
        peer.sendall(text)
        assert answer in heard_until_closed(game, peer)[-1]["message"]
    game.until(lambda: not other.controls.paused and game.agrees_with(other))


def test_request_past_the_limit_ends_the_connection(game):
    sent = 0

    def cut_off():
        nonlocal sent
        try:
            sent += peer.send(b" " * 2**17)
        except OSError as error:
            return not isinstance(error, BlockingIOError)

    with dial(game) as peer:
        peer.sendall(hello(game))
        peer.setblocking(False)
        game.until(cut_off)
    assert sent > MAX_REQUEST_BYTES


def test_flood_of_requests_is_served_a_few_a_tick(game):
    pressed = []
    game.link.command("Press", lambda: pressed.append(game.crowd.time))
    with dial(game) as peer:
        peer.sendall(hello(game) + b'{"type":"command","name":"Press"}\n' * 200)
        game.until(lambda: len(pressed) == 200)
    assert max(map(pressed.count, pressed)) <= 16


def hold(game, client):
    client.set_speed(4)
    client.set_breakpoints([GameBreakpoint(Trigger.ACTION)])
    client.pause()
    game.until(lambda: client.controls.paused)


def assert_released(game):
    game.until(lambda: not game.link.paused and game.link.speed == 1)
    for _ in range(100):
        game.tick(0.2)
        assert not game.link.paused


def test_client_that_leaves_releases_its_pause_speed_and_breakpoints(game):
    hold(game, client := game.attach())
    client.close()
    assert_released(game)


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(channel, "monotonic", lambda: now[0])
    return now


def test_client_that_hangs_releases_them_and_one_that_pings_does_not(clock, game):
    hold(game, client := game.attach())
    for _ in range(20):
        clock[0] += 1.5
        client.step()
        game.until(lambda t=game.crowd.time: game.crowd.time > t)
        client.poll()
    game.tick()
    assert game.link.paused
    game.clients.remove(client)

    def waited():
        clock[0] += requests.SECONDS_OF_SILENCE
        return not game.link.paused

    game.until(waited)
    assert_released(game)
    game.clients.append(client)
    game.until(lambda: client.controls.speed == 1 and not client.controls.breakpoints)


def test_silent_client_is_dropped_when_all_places_are_taken(clock, game):
    first, *_ = attached = [game.attach() for _ in range(MAX_CLIENTS)]
    game.clients.clear()
    for _ in range(3):
        clock[0] += requests.SECONDS_OF_SILENCE
        game.tick()
    assert game.attach().attached
    game.clients += attached
    game.until(lambda: first.closed)


def test_game_that_hangs_shows_as_silent_until_it_goes_on(clock, game):
    def later(holds):
        clock[0] += 1.5
        return holds

    client = game.attach()
    client.pause()
    game.until(lambda: later(clock[0] > 15 and client.controls.paused))
    until(lambda: later(client.poll() and client.silent))
    game.until(lambda: not client.silent)
    assert client.attached


STUDIO = """
import time
from goap.link import client, discovery, messages
studio = client.Client(discovery.find())
studio.set_speed(4)
studio.set_breakpoints([messages.GameBreakpoint(messages.Trigger.ACTION)])
studio.pause()
while not studio.closed:
    studio.poll()
    time.sleep(0.01)
"""


def test_studio_that_is_killed_releases_them(game):
    with subprocess.Popen([sys.executable, "-c", STUDIO]) as studio:
        try:
            until(lambda: game.tick() or (game.link.paused and game.link.speed == 4))
        finally:
            studio.kill()
    assert_released(game)


@pytest.mark.skipif(not hasattr(signal, "SIGPIPE"), reason="no such signal")
def test_writing_to_a_client_that_has_gone_raises_no_signal():
    caught = []
    before = signal.signal(signal.SIGPIPE, lambda *_: caught.append("SIGPIPE"))
    ours, theirs = socket.socketpair()
    theirs.close()
    try:
        end = channel.Channel(ours, game=True)
        end.outbox.append(Sample(0.0))
        with pytest.raises(goap.link.LinkError, match="the connection was lost"):
            end.send()
        end.close()
    finally:
        signal.signal(signal.SIGPIPE, before)
    assert not caught


def test_message_that_the_socket_takes_in_pieces_arrives_whole():
    ours, theirs = socket.socketpair()
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
    note = goap.events.Noted(0.0, "Ada", "long " * 20_000)
    with ours, theirs:
        sender, receiver = channel.Channel(ours, game=True), channel.Channel(theirs, game=False)
        sender.outbox.append(note)
        assert until(lambda: sender.send() or next(receiver.receive(), None)) == note


def test_poll_that_has_no_time_takes_one_message_and_loses_none(game):
    client = game.attach()
    for text in "abc":
        game.crowd.agents["Worker 1"].note(text)
    game.tick()
    seen = set()
    while 3 not in seen:
        until(lambda: client.poll(0))
        seen.add(len(client.history.track("Worker 1").lanes.notes))
    assert seen >= {1, 2, 3}


def test_markers_come_back_after_their_function_has_raised():
    crowd = DEMOS["farmer"].game(1).crowd
    drawn = []

    def markers():
        drawn.append(1 / (crowd.time > 0.5))
        yield Marker((1, 2))

    with Linked(crowd, markers=markers) as game:
        client = game.attach()
        game.until(lambda: client.history.now > 1)
    assert drawn
