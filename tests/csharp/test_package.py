"""resources/csharp as a package for Unity, and as source to copy into a project."""

import json

from goap.link import discovery
from goap.version import VERSION
from tests.support import dotnet, unity_meta

GAME = """
#nullable enable
using System.Text.Json.Nodes;
using Goap;
using GoapStudio;

using var link = GoapLink.Listen("Camp");
link.AddAgent("Ada", new GoapDomain("camp").Fact("At", null)).SetFact("At", null);
link.Tick(1);
JsonNode result = new JsonObject { ["time"] = link.Time, ["error"] = link.Error };
System.Console.Write(result.ToJsonString());
new StudioLink(new Crowd(), "Camp").Dispose();

// A game's own types hide none of the runtime's.
class State { }
class Value { }
class JsonWriter { }
"""


def test_the_package_has_the_version_of_the_release():
    assert json.loads((unity_meta.PACKAGE / "package.json").read_bytes())["version"] == VERSION


def test_the_assembly_may_refer_to_the_engine_as_the_host_component_does():
    [assembly] = dotnet.RUNTIME.rglob("*.asmdef")
    assert not json.loads(assembly.read_bytes()).get("noEngineReferences")


def test_every_file_and_folder_has_a_meta_file_with_its_own_guid():
    assert unity_meta.missing_and_stale() == ([], []), "run python -m tests.support.unity_meta"
    guids = [path.read_text().splitlines()[1] for path in unity_meta.PACKAGE.rglob("*.meta")]
    assert len(set(guids)) == len(guids)


@dotnet.needs_dotnet
def test_a_copy_compiles_with_no_warning_or_clash_and_does_not_listen_on_webgl(
    tmp_path, monkeypatch
):
    (source := tmp_path / "Game.cs").write_text(GAME)
    monkeypatch.setenv(discovery.DIRECTORY_VARIABLE, str(folder := tmp_path / "links"))
    printed = dotnet.run("dotnet", dotnet.build_as_source(source, defines=["UNITY_WEBGL"]))
    assert (json.loads(printed), folder.exists()) == ({"time": 1, "error": None}, False)
