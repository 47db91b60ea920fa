"""Starts `goap` or `goap-studio`. It imports only the standard library, so it runs anywhere."""

import io
import os
import sys
from importlib import import_module
from typing import NoReturn


def start(module: str) -> NoReturn:
    """Run the function `main` of a module, and exit. If it lacks a package, say which."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # For a file or a pipe, Windows would use a code page that lacks most characters.
            keep_encoding = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(
                encoding=None if keep_encoding else "utf-8", errors="backslashreplace"
            )
    try:
        sys.exit(import_module(module).main())
    except ModuleNotFoundError as error:
        print(missing_package_message(error), file=sys.stderr)
        sys.exit(2)


def missing_package_message(error: ModuleNotFoundError) -> str:
    """Return what to install, for a user who has only the runtime."""
    package = (error.name or "").partition(".")[0].replace("yaml", "PyYAML")
    return f"This needs the package {package}. Install it, or goap-studio without --no-deps."
