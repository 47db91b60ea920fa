"""Games on the C# runtime: the two examples, the Unity component, and what listening costs."""

import shutil
import sys

import pytest

from goap.link import discovery
from tests.support import dotnet, unity_meta
from tests.support.csharp_games import EXAMPLES, export

pytestmark = dotnet.needs_dotnet


@pytest.mark.parametrize(("game", "made"), [("Woodcutter", "deliveries"), ("Settlement", "carts")])
def test_an_example_builds_and_plays_by_the_manuals_command(game, made, tmp_path):
    shutil.copytree(dotnet.RUNTIME, tmp_path / "resources/csharp/Runtime")
    junk = shutil.ignore_patterns("bin", "obj")
    copy = shutil.copytree(EXAMPLES, tmp_path / "examples/csharp", ignore=junk)
    command = "run", "--project", copy / game, "--disable-build-servers", "--", 200
    goap = {"Goap": f'"{sys.executable}" -m goap', "PYTHONPATH": str(dotnet.ROOT)}
    count, what = dotnet.run("dotnet", *command, **goap).split()[:2]
    assert (int(count) > 3, what) == (True, made)


def test_listening_allocates_nothing_once_warm(tmp_path):
    exports = [export(name, tmp_path) for name in ("woodcutter", "guard_post", "forester")]
    program = dotnet.build_game(dotnet.ROOT / "tests/csharp/Listening/Game.cs")
    allocated, plans = map(int, dotnet.run("dotnet", program, *exports).split())
    assert (allocated, plans > 200) == (0, True)


@pytest.mark.parametrize(
    ("build", "defines", "listens"),
    [("development", [], True), ("release", ["GOAP_NO_LINK"], False)],
)
def test_the_unity_sample_runs_against_stand_ins_and_listens_only_in_development(
    build, defines, listens, tmp_path, monkeypatch
):
    monkeypatch.setenv(discovery.DIRECTORY_VARIABLE, str(links := tmp_path / "links"))
    sources = [
        *unity_meta.PACKAGE.glob("Samples~/*/*.cs"),
        dotnet.ROOT / "tests/csharp/Unity/Stubs.cs",
    ]
    program = dotnet.build_as_source(*sources, defines=["UNITY_2021_3_OR_NEWER", *defines])
    deliveries, *flags = dotnet.run(
        "dotnet", program, export("woodcutter", tmp_path), build
    ).split()
    assert (int(deliveries) > 0, links.exists()) == (True, listens)
    assert flags == [str(listens), str(listens), "False"]
