"""The `goap` command: finds the subcommand, and turns errors into messages."""

import errno
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, Final, NoReturn

import click

from goap.cli.startup import missing_package_message
from goap.errors import GoapError, unknown_name_message
from goap.version import VERSION

_PIPE_CLOSED: Final = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
_OBJECTS_PER_COLLECTION: Final = 50_000
"""A large domain is millions of lasting objects, which Python's default scans too often."""

COMMANDS: Final = (
    "new",
    "plan",
    "check",
    "explain",
    "tune",
    "run",
    "soak",
    "graph",
    "rename",
    "convert",
    "export",
    "schema",
    "demo",
    "events",
    "report",
)
"""The subcommands. Each is the function `command` in the module of the same name."""


class _LazyGroup(click.Group):
    """A command group that imports only the command being run, to keep start-up fast."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            ctx.fail(unknown_name_message("command", cmd_name, COMMANDS))
        try:
            command: click.Command = import_module(f"goap.cli.{cmd_name}").command
        except ModuleNotFoundError as error:
            message = missing_package_message(error)  # `goap --help` lists the command even so.
            anything = {"ignore_unknown_options": True, "allow_extra_args": True}
            return click.Command(cmd_name, anything, lambda: _fail(message), help=message)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        with _exit_on_output_error():  # Click would exit with 1, which means "no plan".
            return super().invoke(ctx)


def _print_version(context: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked:
        from goap.search import compiled

        kernel = "compiled kernel" if compiled.INSTALLED else "reference kernel, in Python"
        print(f"goap {VERSION} ({kernel})")
        context.exit()


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version",
    is_flag=True,
    expose_value=False,
    callback=_print_version,
    help="Print the version and exit.",
)
def app() -> None:
    """Goal-oriented action planning. Exit status: 0 success, 1 a negative answer, 2 bad input."""


def main() -> None:
    """Run the command line. An error prints one message and exits with status 2."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        with _exit_on_output_error():
            # On Windows, Click would expand `*`, `~` and `%NAME%`, in names and values too.
            app(prog_name="goap", windows_expand_args=False)
    except GoapError as error:
        _fail(str(error))
    except MemoryError:
        _fail("out of memory; lower --max-expansions")


@contextmanager
def _exit_on_output_error() -> Iterator[None]:
    """Flush standard output after the block, and exit if it cannot be written."""
    try:
        try:
            yield
        finally:
            print(end="", flush=True)
    except OSError as error:
        if error.filename is not None:
            raise
        exit_for_output_error(error)


def exit_for_output_error(error: OSError) -> NoReturn:
    """Exit with status 2 because standard output failed; silently if its pipe is closed."""
    # Python flushes again as it exits, and that must not fail.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if error.errno in _PIPE_CLOSED:
        sys.exit(2)
    _fail(f"the output cannot be written: {error.strerror}")


def _fail(message: str) -> NoReturn:
    with suppress(OSError):  # stderr may be a closed pipe too.
        print(message, file=sys.stderr)
    sys.exit(2)
