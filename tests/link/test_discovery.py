import json
import os
import socket
from dataclasses import asdict

import pytest

import goap
from goap.link import LinkError, discovery, listen
from goap.link.client import Client
from tests.support.linked import linked_camp, until

TOKEN = "a token@of its own"


def refuses(host, port):
    with Client(discovery.Endpoint("game", port, "token", host=host)) as client:
        until(lambda: client.poll() or client.closed)
    return "is not listening" in client.error


@pytest.fixture
def other_loopback():
    try:
        socket.create_server(("127.0.0.2", 0)).close()
    except OSError:
        pytest.skip("this system has one loopback address")
    return "127.0.0.2"


@pytest.mark.parametrize("keys", [{}, {"host": ""}])
def test_game_listens_on_one_loopback_address_unless_it_asks(keys, other_loopback):
    with listen(goap.Crowd(), **keys) as link:
        assert link.listing.host == "127.0.0.1"
        assert refuses(other_loopback, link.listing.port)


def test_game_that_asks_is_attached_by_address_and_token_and_again_after_a_restart(other_loopback):
    with linked_camp(host=other_loopback, token=TOKEN) as game:
        address = game.link.listing.address
        endpoint = discovery.find(f"{TOKEN}@{address}")
        assert game.attach(endpoint).name == "woodcutter"
        assert "the token is wrong" in game.attach(discovery.find(f"guess@{address}")).error
    with linked_camp(host=other_loopback, port=endpoint.port, token=TOKEN) as game:
        assert game.attach(discovery.find_restarted(endpoint)).attached


def test_place_that_cannot_be_listened_on_is_a_clear_error_and_leaves_nothing(monkeypatch):
    crowd = goap.Crowd()
    with listen(crowd) as link, pytest.raises(LinkError, match="cannot listen on"):
        listen(crowd, port=link.listing.port)
    with pytest.raises(LinkError, match="port 70000"):
        listen(crowd, port=70_000)
    with pytest.raises(LinkError, match="at least 16 characters"):
        listen(crowd, token="")
    assert not discovery.list_endpoints()
    monkeypatch.setenv(discovery.DIRECTORY_VARIABLE, __file__)
    with pytest.raises(LinkError, match="set GOAP_LINK_DIR"):
        listen(crowd)


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_only_the_user_can_read_the_token_whatever_the_umask(tmp_path, monkeypatch):
    monkeypatch.setenv(discovery.DIRECTORY_VARIABLE, str(folder := tmp_path / "links"))
    before = os.umask(0)
    try:
        with listen(goap.Crowd()) as link:
            modes = [path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())]
            assert link.listing.token not in repr(link.listing)
            monkeypatch.setattr(os, "geteuid", lambda: folder.stat().st_uid + 1)
            assert not discovery.list_endpoints()
    finally:
        os.umask(before)
    assert modes == [0o700, 0o600]


def test_files_that_no_listener_wrote_are_passed_over_and_left():
    with listen(goap.Crowd()) as link:
        sound = asdict(link.listing)
        texts = ["", "[" * 9999, '{"name": "x", "port": 1, "token": ""}', " " * 2**17]
        texts += [json.dumps(sound | fault) for fault in ({"port": 0}, {"host": "a name"})]
        for number, text in enumerate(texts):
            (discovery.directory() / f"1-{number}.json").write_text(text)
        (discovery.directory() / "a-folder.json").mkdir()
        assert discovery.list_endpoints() == [link.listing]
    assert len(list(discovery.directory().iterdir())) == len(texts) + 1


def test_restarted_game_has_the_same_name_and_is_newer():
    def start(name, started):
        return discovery.Endpoint(name, started, "token", os.getpid(), started=float(started))

    older, gone, other, newer = start("a", 1), start("a", 2), start("b", 4), start("a", 3)
    with discovery.publish_endpoint(older), discovery.publish_endpoint(other):
        assert discovery.find_restarted(gone) is None
        with discovery.publish_endpoint(newer):
            assert discovery.find_restarted(gone) == newer
            assert discovery.find("b") == discovery.find("localhost:4") == other
            with pytest.raises(LinkError, match="several simulations"):
                discovery.find("a")
