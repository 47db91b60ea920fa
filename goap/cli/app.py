"""The `goap` command."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from importlib import import_module
from typing import Any, Final, NoReturn

import click

from goap.errors import GoapError, unknown_name_message
from goap.version import VERSION

# MERGED: Standard output that takes any character, and says why when it cannot be written.

_READER_GONE: Final = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


class _Outlet(io.FileIO):
    """Once a write has failed, drops the rest: flushing on the way out must not fail again."""

    _failed = False

    def write(self, data: Any, /) -> int:
        if self._failed:
            return len(data)
        try:
            return super().write(data)
        except OSError as error:
            self._failed = True
            cause = "its reader has closed it" if error.errno in _READER_GONE else error.strerror
            raise GoapError(f"the output cannot be written: {cause}") from None


@contextmanager
def guarded_stdout() -> Iterator[None]:
    """A file or a pipe gets UTF-8, where Windows would use a code page that lacks most scripts.

    A failed write raises `GoapError`, which no handler of some other file's `OSError` will take.
    """
    given = sys.stdout
    if not isinstance(given, io.TextIOWrapper) or given is not sys.__stdout__:
        yield
        return
    given.reconfigure(errors="backslashreplace")
    if given.isatty():
        yield
        return
    outlet = io.BufferedWriter(_Outlet(given.fileno(), "w", closefd=False))
    encoding = given.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
    stream = io.TextIOWrapper(outlet, encoding, given.errors, line_buffering=given.write_through)
    with stream, redirect_stdout(stream):
        yield


COMMANDS: Final = (
    "plan",
    "check",
    "explain",
    "run",
    "graph",
    "convert",
    "schema",
    "demo",
    "events",
)
"""Each is the `command` of the module of that name."""


class _LazyGroup(click.Group):
    """Imports only the command that is run: imports are most of what a small plan takes."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            ctx.fail(unknown_name_message("command", cmd_name, COMMANDS))
        command: click.Command = import_module(f"goap.cli.{cmd_name}").command
        return command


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
    try:
        with guarded_stdout():
            # On Windows, Click would expand `*`, `~` and `%NAME%`, in names and values too.
            app(prog_name="goap", windows_expand_args=False)
    except GoapError as error:
        _refuse(str(error))
    except MemoryError:
        _refuse("out of memory; lower --max-expansions")


def _refuse(message: str) -> NoReturn:
    with suppress(OSError):  # It may go to the same closed pipe.
        print(message, file=sys.stderr)
    sys.exit(2)
