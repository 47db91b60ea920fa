"""The `goap` command."""

import os
import sys
from typing import Annotated

import typer

from goap.cli import check, convert, demo, explain, graph, plan, run
from goap.model.errors import GoapError
from goap.search import compiled
from goap.version import VERSION

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("plan")(plan.command)
app.command("check")(check.command)
app.command("explain")(explain.command)
app.command("run")(run.command)
app.command("graph")(graph.command)
app.command("convert")(convert.command)
app.command("demo")(demo.command)


def _print_version(asked: bool) -> None:
    if asked:
        kernel = "compiled kernel" if compiled.INSTALLED else "reference kernel, in Python"
        print(f"goap {VERSION} ({kernel})")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Print the version and exit."),
    ] = False,
) -> None:
    """Goal-oriented action planning. Exit status: 0 success, 1 a negative answer, 2 bad input."""


def main() -> None:
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")
    try:
        try:
            app(prog_name="goap")
        finally:
            sys.stdout.flush()
    except GoapError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("out of memory; lower --max-expansions", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:
        # The reader has all it wants. Python would flush, and fail, once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
