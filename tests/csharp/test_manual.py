"""The examples in docs/csharp.md and docs/other-engines.md."""

import shlex

import pytest

import goap
from goap.explain.audit import AuditVerdict, audit_plan
from goap.export.csharp_names import csharp_names
from goap.export.file import export_text
from goap.history.history import History
from goap.link.protocol import Protocol
from tests.support import dotnet
from tests.support.commands import goap_says
from tests.support.manual import blocks

PAGE = "other-engines.md"
MAIN = """
namespace UnityEngine
{
    class MonoBehaviour { }
    static class Time { public static float deltaTime => 0.1f; }
}

static class Program
{
    static void Main()
    {
        var camp = new Camp();
        camp.OnEnable(); camp.Update(); camp.OnAxeTaken(); camp.OnDisable();
    }
}
"""
MINE = """
facts: {Ore: 0, Sweat: 0.0, Danger: false}
targets: {Vein: {listed: {position: [1, 1], ore: 1}}}
actions:
  Dig: {target: Vein, go: true, requires: target.ore > 0, effects: [Ore += 1, Sweat += 0.25]}
goals:
  Stock: {wants: Ore >= 2, when: not Danger}
"""
MINE_GAME = """
using Goap;
using UnityEngine;
using static MineNames;

var veins = new[] { new Vein { name = "north", position = new Vector3(1, 2, 3), ore = 5 } };
var brain = new Brain<Miner>(Domain.Load(System.IO.File.ReadAllText(args[0])))
    .Bind(Facts.Ore, miner => miner.ore, (miner, value) => miner.ore = value)
    .Bind(Facts.Sweat, miner => miner.sweat, (miner, value) => miner.sweat = value);
EXAMPLE
var (crowd, ada) = (new Crowd(), new Miner());
crowd.Add(brain, ada);
for (int frame = 0; frame < 20; frame++) crowd.Tick(0.1);
System.Console.Write($"{ada.ore} {ada.sweat} {ada.position.z} {veins[0].ore}");

class Vein { public string name; public Vector3 position; public int ore; }
class Miner
{
    public Vector3 position; public int ore; public float sweat;
    public bool SeesWolf() => false;
    public StepStatus WalkTo(Vector3 place, double time) { position = place; return default; }
    public bool Dig(Vein vein) => vein.ore-- > 0;
}
"""


@dotnet.needs_dotnet
@dotnet.on_both_hosts
def test_the_game_compiles_and_runs(host, tmp_path):
    (tmp_path / "Camp.cs").write_text(blocks(PAGE, "csharp")[0] + MAIN)
    assert dotnet.run(host, dotnet.build_game(tmp_path / "Camp.cs")) == ""


@dotnet.needs_dotnet
@pytest.mark.slow
def test_the_first_program_is_short_and_runs_with_or_without_the_link(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [program, _], [commands] = blocks("csharp.md", "csharp"), blocks("csharp.md", "sh")
    goap_says(*shlex.split(commands.splitlines()[-1])[1:])
    (tmp_path / "Program.cs").write_text(program)
    assert len(program.splitlines()) < 40
    for defines in [], ["GOAP_NO_LINK"]:
        built = dotnet.build_as_source(*sorted(tmp_path.glob("*.cs")), defines=defines)
        assert dotnet.run("dotnet", built) == "Ada has 2 crops\n"


@dotnet.needs_dotnet
@pytest.mark.slow
def test_a_miner_with_ints_floats_and_unitys_vectors_travels_and_digs(tmp_path):
    domain = goap.loads(MINE)
    (export := tmp_path / "mine.json").write_text(export_text(domain))
    (tmp_path / "Names.cs").write_text(csharp_names(domain, "MineNames"))
    (tmp_path / "Game.cs").write_text(
        MINE_GAME.replace("EXAMPLE", blocks("csharp.md", "csharp")[1])
    )
    sources = *sorted(tmp_path.glob("*.cs")), dotnet.ROOT / "tests/csharp/Unity/Stubs.cs"
    built = dotnet.build_as_source(*sources, defines=["UNITY_2021_3_OR_NEWER"])
    assert dotnet.run("dotnet", built, export) == "2 0.5 3 3"


def test_the_lines_make_a_moment_that_can_be_audited():
    protocol, history = Protocol(game=False), History()
    protocol.feed(blocks(PAGE, "json")[0].encode())
    _welcome, *events = protocol.messages()
    for event in events:
        history.add(event)
    assert history.moment("Ada").action == "Chop"
    assert audit_plan(history.moment("Ada")).verdict is AuditVerdict.AGREES
