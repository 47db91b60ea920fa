"""`version_1/` holds what each side of one connection said. Every release must read both.

Never write those files again: a change that needs it needs a new version of the protocol.
"""

import json
import random
import socket
from contextlib import suppress
from pathlib import Path

import pytest

import goap
from goap import events
from goap.agent.describe import describe_event
from goap.history.reaction import explain_reaction
from goap.link import messages
from goap.link.client import Client
from goap.link.discovery import HOST, Endpoint
from goap.link.protocol import LinkError, Protocol
from goap.search.record import ALGORITHM
from tests.support.games import Game
from tests.support.linked import Linked, until

GAME, CLIENT = (
    (Path(__file__).parent / "version_1" / name).read_bytes().splitlines(keepends=True)
    for name in ("game.jsonl", "client.jsonl")
)
ODDITIES = [None, True, -1, 0, 7, 0.5, 1e999, 10**30, "", "x", "\ud800", "Stock", [], [[]], {}]


def read(lines, *, game):
    end = Protocol(game=game)
    end.feed(b"".join(lines))
    return list(end.messages())


def heard(lines):
    """A client, once a game has said `lines` and hung up."""
    with (
        socket.create_server((HOST, 0)) as server,
        Client(Endpoint("game", server.getsockname()[1], "token")) as client,
    ):
        with server.accept()[0] as game:
            game.sendall(b"".join(lines))
            game.shutdown(socket.SHUT_WR)
            until(lambda: any(client.poll() and client.closed for _ in range(9)))
        return client


def test_no_message_is_skipped_and_every_kind_is_there():
    reports, requests = read(GAME, game=False), read(CLIENT, game=True)
    assert (len(reports), len(requests)) == (len(GAME), len(CLIENT))
    assert (len(set(map(type, reports))), len(set(map(type, requests)))) == (27, 10)
    assert messages.SetFact("HasAxe", False, "Ada") in requests
    hit = next(each.hit for each in reports if isinstance(each, messages.Controls) and each.hit)
    assert (hit.breakpoint.on, hit.agent) == ("plan_failed", "Ada")


def test_client_makes_the_same_of_the_games_side():
    client = heard(GAME)
    assert client.error == "game: the connection was closed"
    history = client.history
    first, pushed, last = (history.moment("Ada", t) for t in (0.5, 1.0, 5.5))
    assert (first.plan.steps, first.check.predicted) == (("Chop(oak)",) * 2, {"Wood": 1})
    assert (first.domain.reserve, pushed.claims) == ({}, {"oak": 31.0})
    assert (last.mode, last.memory[0].source, last.sensor_ages) == ("Alert", "wolf", {"eyes": 0.25})
    assert [each.bar for each in last.restrictions] == ["action_cooldown", "fault"]
    assert [marker.label for marker in history.markers()] == ["oak", "Ada"]
    assert (len(history.gaps), history.track("Bob").removed) == (1, True)
    for moment in history.decisions()[1]:
        for record in moment.choice.searches.values():
            assert record.algorithm < ALGORITHM or record.matches(record.rerun(moment.domain).run())


def test_what_is_read_is_written_to_be_read_the_same():
    reports = read(GAME, game=False)
    assert read([Protocol(game=True).encode(reports)], game=False) == reports


@pytest.mark.parametrize("text", ['},NaN,{"t', "},NaN,{", 'a\nb\\"', "😀\u2028"])
def test_no_text_can_end_a_line(text):
    notes = [events.Noted(0.0, text, text), messages.Refused(text), events.Noted(1.0, "t", text)]
    assert read([Protocol(game=True).encode(notes)], game=False) == notes


def garbled(lines, seed):
    """With one value, anywhere in one line, replaced or dropped."""
    luck = random.Random(seed)
    number = luck.choices(range(len(lines)), [len(line) for line in lines])[0]
    data = json.loads(lines[number])
    holder, key = luck.choice(list(places(data)))
    if luck.random() < 0.15:
        del holder[key]
    else:
        holder[key] = luck.choice(ODDITIES)
    return [*lines[:number], json.dumps(data).encode() + b"\n", *lines[number + 1 :]]


def places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from places(value)


def use_all_of(history):
    for event in history.events(kind=events.Event):
        describe_event(event).encode()
    for agent in history.agents:
        track = history.track(agent)
        assert all(span.start <= history.now for span in track.lanes.goals)
        for choice in list(track.lanes.choices)[-2:]:
            moment = history.moment(agent, choice.t)
            with suppress(goap.GoapError):
                explain_reaction(moment)
            for record in choice.searches.values():
                with suppress(goap.GoapError):
                    record.rerun(moment.domain).run()


@pytest.mark.parametrize("seed", range(25))
def test_garbled_game_gives_only_our_own_errors(seed):
    client = heard(garbled(GAME, seed))
    assert client.error.encode()
    use_all_of(client.history)


@pytest.mark.parametrize("seed", range(25))
def test_garbled_client_never_reaches_the_game(seed, caplog):
    def over():
        with suppress(BlockingIOError):
            try:
                return not peer.recv(2**20)
            except ConnectionError:
                return True

    camp = Game(
        "name: camp\nfacts: {HasAxe: true, Wood: {initial: 0, max: 9}}", serves=["*"], name="Ada"
    )
    with (
        Linked(camp.crowd, token=json.loads(CLIENT[0])["token"]) as game,
        socket.create_connection((HOST, game.link.listing.port)) as peer,
    ):
        peer.sendall(b"".join(garbled(CLIENT, seed)))
        peer.shutdown(socket.SHUT_WR)
        peer.setblocking(False)
        game.until(over)
        game.until(lambda: not game.link.paused)
    assert not caplog.records


def test_endless_line_from_a_game_is_cut_off():
    end = Protocol(game=False)
    with pytest.raises(LinkError, match="over 33,554,432 bytes"):
        end.feed(b" " * (2**25 + 1))


def test_targets_of_the_wrong_type_end_the_connection():
    client = heard([line.replace(b"true,true,5.0]", b'true,true,"far"]') for line in GAME])
    assert "'distance' is a float" in client.error


def test_slots_become_candidates_with_which_the_search_finds_the_recorded_plan():
    moment = heard(GAME).history.moment("Ada", 0)
    record = moment.choice.searches["Stock"]
    assert record.candidates.actions["Chop"] == [goap.Target("oak", (3, 4), distance=5.0)]
    assert record.answers == {("effort[oak]", ()): 2.5}
    plan = record.rerun(moment.domain).run()
    assert (plan.steps, plan.cost) == (record.result.steps, record.result.cost)
