"""Games on the C# runtime: the two examples, the Unity component, and what listening costs."""

import shutil
import sys
from dataclasses import replace

import pytest

import goap
from goap.link.client import Client
from goap.link.discovery import DIRECTORY_VARIABLE, find
from goap.link.messages import PushDomain
from tests.support import dotnet, unity_meta
from tests.support.csharp_games import EXAMPLES, export, listening, settle, wait

pytestmark = dotnet.needs_dotnet


@pytest.mark.parametrize(("game", "made"), [("Woodcutter", "deliveries"), ("Settlement", "carts")])
@pytest.mark.slow
def test_an_example_builds_and_plays_by_the_manuals_command(game, made, tmp_path):
    shutil.copytree(dotnet.RUNTIME, tmp_path / "resources/csharp/Runtime")
    junk = shutil.ignore_patterns("bin", "obj")
    copy = shutil.copytree(EXAMPLES, tmp_path / "examples/csharp", ignore=junk)
    command = "run", "--project", copy / game, "--disable-build-servers", "--", 200
    environment = {"Goap": f'"{sys.executable}" -m goap', "PYTHONPATH": str(dotnet.ROOT)}
    count, what = dotnet.run("dotnet", *command, **environment).split()[:2]
    assert (int(count) > 3, what) == (True, made)


def listener():
    return dotnet.build_game(dotnet.ROOT / "tests/csharp/Listening/Game.cs")


@dotnet.on_both_hosts
def test_a_link_that_opens_late_shows_running_plans_and_refuses_bad_requests(host, tmp_path):
    with listening(host, listener(), export("woodcutter", tmp_path)), Client(find()) as client:
        wait(client, lambda: client.history.now == 20)
        assert client.history.moment("woodcutter 1", 4).action == "ChopWood"
        unknown = replace(goap.sample("woodcutter"), name="other")
        for ask, refusal in [
            (lambda: client.set_fact("Energy", 101), "must be from 0 to 100"),
            (lambda: client.push_domain(unknown), "unknown domain 'other'"),
            (lambda: client.send(PushDomain({}, export="{}")), "not an export"),
            (lambda: client.send(PushDomain({})), "only as an `export`"),
            (client.pause, "does not allow"),
        ]:
            ask()
            assert refusal in settle(client)
        client.set_fact("Energy", 7, "woodcutter 2")
        client.push_domain(unknown, replaces="woodcutter")
        assert settle(client) is None
        moment = client.history.moment("woodcutter 2")
        assert (moment.domain.name, moment.state["Energy"]) == ("other", 7)


def test_listening_allocates_nothing_once_warm(tmp_path):
    exports = [export(name, tmp_path) for name in ("woodcutter", "guard_post", "forester")]
    allocated, plans = map(int, dotnet.run("dotnet", listener(), *exports).split()[1:])
    assert (allocated, plans > 200) == (0, True)


@pytest.mark.parametrize(
    ("build", "defines", "listens"),
    [("development", [], True), ("release", ["GOAP_NO_LINK"], False)],
)
@pytest.mark.slow
def test_the_unity_sample_runs_against_stand_ins_and_listens_only_in_development(
    build, defines, listens, tmp_path, monkeypatch
):
    monkeypatch.setenv(DIRECTORY_VARIABLE, str(links := tmp_path / "links"))
    sources = [
        *unity_meta.PACKAGE.glob("Samples~/*/*.cs"),
        *sorted(dotnet.ROOT.glob("tests/csharp/Unity/*.cs")),
    ]
    program = dotnet.build_as_source(*sources, defines=["UNITY_2021_3_OR_NEWER", *defines])
    deliveries, *flags = dotnet.run(
        "dotnet", program, export("woodcutter", tmp_path), build
    ).split()
    assert (int(deliveries) > 0, links.exists()) == (True, listens)
    assert flags == [str(listens), str(listens), "False"]
