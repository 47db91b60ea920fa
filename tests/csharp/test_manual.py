"""The examples in docs/other-engines.md."""

import subprocess

from goap.explain.audit import AuditVerdict, audit_plan
from goap.history.history import History
from goap.link.protocol import Protocol
from tests.support.manual import blocks
from tests.support.mono import compile_with_client, needs_mono

PAGE = "other-engines.md"
MAIN = """
static class Program
{
    static void Main()
    {
        var camp = new Camp();
        camp.OnEnable(); camp.Update(0.1f); camp.OnAxeTaken(); camp.OnDisable();
    }
}
"""


@needs_mono
def test_the_game_compiles_and_runs(tmp_path):
    (tmp_path / "Camp.cs").write_text(blocks(PAGE, "csharp")[0] + MAIN)
    program = compile_with_client(tmp_path / "Camp.cs", tmp_path)
    assert subprocess.run(["mono", program]).returncode == 0


def test_the_lines_make_a_moment_that_can_be_audited():
    protocol, history = Protocol(game=False), History()
    protocol.feed(blocks(PAGE, "json")[0].encode())
    _welcome, *events = protocol.messages()
    for event in events:
        history.add(event)
    assert history.moment("Ada").action == "Chop"
    assert audit_plan(history.moment("Ada")).verdict is AuditVerdict.AGREES
