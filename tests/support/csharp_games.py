"""The C# games of tests/csharp and examples, as processes, and a client's ways to play them."""

import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import goap
from goap.export.csharp_names import csharp_names
from goap.export.file import export_text
from goap.formats.saving import write_atomically
from goap.link import discovery
from goap.link.client import Client
from tests.support import dotnet

EXAMPLES = dotnet.ROOT / "examples/csharp"
ODD_NAME = 'Zoë "the\\axe"\n<b>🪓</b>'


def reporting_program():
    return dotnet.build_game(dotnet.ROOT / "tests/csharp/Reporting/Game.cs")


def export(sample, folder):
    path = folder / f"{sample}.goap.json"
    write_atomically(path, export_text(goap.sample(sample)).encode())
    return path


@contextmanager
def example(game, *samples):
    """Run an example game. It is built as its project would build it, but faster."""
    with TemporaryDirectory() as folder:
        sources = [EXAMPLES / "Engine.cs", *sorted((EXAMPLES / game).glob("*.cs"))]
        for sample in samples:
            sources.append(names := Path(folder, f"{sample}.cs"))
            names.write_text(csharp_names(goap.sample(sample), sample.title()), encoding="utf-8")
        program = dotnet.build_game(*sources)
    for sample in samples:
        export(sample, program.parent)
    with dotnet.start("dotnet", program) as process:
        assert process.stdout.readline().startswith("Attach")
        yield process


@contextmanager
def listening(host, program, *arguments):
    with dotnet.start(host, program, *arguments) as game:
        assert game.stdout.readline() == "listening\n"
        yield game


@contextmanager
def attached():
    with Client(discovery.find()) as client:
        wait(client, lambda: client.controls.commands and client.history.markers())
        yield client


def wait(client, condition):
    deadline = time.monotonic() + 30
    while not condition():
        client.poll()
        assert time.monotonic() < deadline
        assert condition() or not client.closed, client.error
        time.sleep(0.002)


def settle(client):
    """Wait until the game has handled the requests so far, and return the last refusal, if any."""
    refusals, last = [None], "unknown command 'nothing'"
    client.command("nothing")

    def is_done():
        refusals.extend(filter(None, [client.refusal]))
        client.refusal = None
        return last in refusals

    deadline = time.monotonic() + 30
    while not is_done():
        client.poll(0)  # One message at a time, so that no refusal is missed.
        assert time.monotonic() < deadline
        assert not client.closed, client.error
    return refusals[-2]


def tell(game):
    """Send a line to the game. One stops or starts ticking, and the other's clock jumps 11 s."""
    print(file=game.stdin, flush=True)
