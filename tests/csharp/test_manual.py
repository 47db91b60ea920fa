"""The examples in docs/other-engines.md."""

from goap.explain.audit import AuditVerdict, audit_plan
from goap.history.history import History
from goap.link.protocol import Protocol
from tests.support import dotnet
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


def test_the_lines_make_a_moment_that_can_be_audited():
    protocol, history = Protocol(game=False), History()
    protocol.feed(blocks(PAGE, "json")[0].encode())
    _welcome, *events = protocol.messages()
    for event in events:
        history.add(event)
    assert history.moment("Ada").action == "Chop"
    assert audit_plan(history.moment("Ada")).verdict is AuditVerdict.AGREES
