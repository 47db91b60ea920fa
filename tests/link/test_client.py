import json
import os
import socket
import time

import pytest

from goap.link.client import Client
from goap.link.discovery import HOST, Endpoint

WELCOME = {"type": "welcome", "version": 1, "name": "game"}
DOMAIN = {"facts": {"Ammo": 0}}
SNAPSHOT = {"t": 1, "agent": "A", "event": "snapshot", "domain": DOMAIN, "facts": {"Ammo": 3}}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"facts": {"Ammo": "x"}}, "'Ammo' is an int"),
        ({"facts": {"Ammo": []}}, "snapshot.facts.Ammo cannot be []"),
        ({"domain": 7}, "has not been sent"),
        ({"t": 0}, "time ran backwards"),
        ({"event": "action_started", "agent": "B", "action": "Fire"}, "unknown agent 'B'"),
        ({"event": "plan_failed", "goal": "Win", "status": "?"}, "status cannot be '?'"),
        ({"position": 2}, "a step that its plan does not have"),
    ],
)
def test_garbled_game_closes_the_client_and_the_history_so_far_stays(changes, cause):
    client = told(WELCOME, {"type": "from a later version"}, SNAPSHOT, SNAPSHOT | changes)
    assert cause in client.error
    assert client.history.moment("A").state["Ammo"] == 3


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"domain": {"facts": {"Ammo": 0}, "goals": {"Win": {"wants": "Amo"}}}}, "fact 'Amo'"),
        ({"facts": {"Ammo": "x"}}, "'Ammo' is an int"),
        ({"event": "facts_changed", "facts": {"Mana": 1}, "writer": ""}, "fact 'Mana'"),
    ],
)
def test_agent_that_does_not_fit_its_domain_is_marked_and_the_others_go_on(changes, cause):
    own = SNAPSHOT | {"planner": "Ours"}
    later = {"t": 2, "event": "facts_changed", "facts": {"Ammo": 1}, "writer": ""}
    lines = own, own | {"agent": "B"}, own | changes, *(later | {"agent": name} for name in "AB")
    history = told(WELCOME, *lines).history
    assert cause in history.moment("A").details.error
    assert history.moment("B").state["Ammo"] == 1


def told(*text):
    """Return a client, once a game has sent it these messages and hung up."""
    with (
        socket.create_server((HOST, 0)) as server,
        Client(Endpoint("game", server.getsockname()[1], "token", os.getpid())) as client,
        server.accept()[0] as game,
    ):
        game.sendall("".join(json.dumps(message) + "\n" for message in text).encode())
        game.shutdown(socket.SHUT_WR)
        deadline = time.monotonic() + 10
        while not client.closed and time.monotonic() < deadline:
            client.poll()
    return client
