"""The examples in docs/csharp.md and docs/other-engines.md."""

import shlex

from goap.explain.audit import AuditVerdict, audit_plan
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


@dotnet.needs_dotnet
@dotnet.on_both_hosts
def test_the_game_compiles_and_runs(host, tmp_path):
    (tmp_path / "Camp.cs").write_text(blocks(PAGE, "csharp")[0] + MAIN)
    assert dotnet.run(host, dotnet.build_game(tmp_path / "Camp.cs")) == ""


@dotnet.needs_dotnet
def test_the_first_program_is_short_and_runs_with_or_without_the_link(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [program], [commands] = blocks("csharp.md", "csharp"), blocks("csharp.md", "sh")
    goap_says(*shlex.split(commands.splitlines()[-1])[1:])
    (tmp_path / "Program.cs").write_text(program)
    assert len(program.splitlines()) < 40
    for defines in [], ["GOAP_NO_LINK"]:
        built = dotnet.build_as_source(*sorted(tmp_path.glob("*.cs")), defines=defines)
        assert dotnet.run("dotnet", built) == "Ada has 2 crops\n"


def test_the_lines_make_a_moment_that_can_be_audited():
    protocol, history = Protocol(game=False), History()
    protocol.feed(blocks(PAGE, "json")[0].encode())
    _welcome, *events = protocol.messages()
    for event in events:
        history.add(event)
    assert history.moment("Ada").action == "Chop"
    assert audit_plan(history.moment("Ada")).verdict is AuditVerdict.AGREES
