"""Builds C# programs with the runtime, and runs them on .NET and on Mono.

.NET is found through DOTNET_ROOT or PATH. Without it or Mono such tests skip, unless
GOAP_REQUIRE_DOTNET or GOAP_REQUIRE_MONO is set, as they are in CI. A build is cached by its sources
under build/, so that all the processes of a test session share it.
"""

import hashlib
import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[2]
RUNTIME = ROOT / "resources/csharp/Runtime"
CACHE = ROOT / "build/csharp"
DOTNET = shutil.which("dotnet", path=os.environ.get("DOTNET_ROOT"))

needs_dotnet = pytest.mark.skipif(
    not DOTNET and not os.environ.get("GOAP_REQUIRE_DOTNET"), reason=".NET is not installed"
)
needs_mono = pytest.mark.skipif(
    not shutil.which("mono") and not os.environ.get("GOAP_REQUIRE_MONO"),
    reason="Mono is not installed",
)
on_both_hosts = pytest.mark.parametrize("host", ["dotnet", pytest.param("mono", marks=needs_mono)])

_OPTIONS = [
    *("-nologo", "-nostdlib", "-langversion:9", "-optimize", "-deterministic", "-debug:portable"),
    *("-warn:9999", "-warnaserror"),
]
_ENVIRONMENT = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}


@cache
def build_program(folder, *defines):
    """Return a program made of the C# files in a folder and the runtime, whose internals it sees.

    It is built for .NET Standard 2.0, so both hosts run the same file.
    """
    return _build("exe", _sources(RUNTIME) + _sources(folder), defines)


@cache
def build_library(*defines):
    """Return the runtime as a library. Every public member must have a doc comment."""
    return _build("library", _sources(RUNTIME), defines)


def build_game(*sources):
    """Return a program made of these files, which sees only what a user's game sees."""
    return _build("exe", sources, (), build_library())


def build_as_source(*sources, defines=()):
    """Compile these files with a copy of the runtime, against .NET's own libraries.

    Unlike .NET Standard 2.0, they say what may be null, and have names that ours could clash with.
    """
    pack = _newest("packs/Microsoft.NETCore.App.Ref/[0-9]*")
    framework = sorted(pack.glob("ref/*/*.dll"))
    return _build("exe", [*_sources(RUNTIME), *sources], defines, framework=framework)


def command(host, program, *arguments):
    """Return the command line that runs a program on "dotnet" or "mono"."""
    return [DOTNET if host == "dotnet" else "mono", str(program), *map(str, arguments)]


def run(host, program, *arguments, stdin="", **environment):
    """Run a program to its end, and return what it printed."""
    done = subprocess.run(
        command(host, program, *arguments),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | _ENVIRONMENT | environment,
    )
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


@contextmanager
def start(host, program, *arguments):
    """Run a program with pipes for the length of a `with`. It must end when its input does."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    line, environment = command(host, program, *arguments), os.environ | _ENVIRONMENT
    with subprocess.Popen(line, encoding="utf-8", env=environment, **pipes) as process:
        yield process
        assert process.poll() in (None, 0, -9), process.stderr.read()


def _sources(folder):
    return sorted(path for path in Path(folder).rglob("*.cs") if "obj" not in path.parts)


def _newest(pattern):
    assert DOTNET, ".NET is not installed"
    found = Path(DOTNET).resolve().parent.glob(pattern)
    return max(found, key=lambda path: int(path.name.partition(".")[0]))


def _build(target, sources, defines, library=None, framework=()):
    """Call the compiler directly, which is several times faster than MSBuild."""
    sdk = _newest("sdk/[0-9]*")
    options = [*_OPTIONS, f"-target:{target}"]
    options += [f'-reference:"{path}"' for path in framework or [sdk / "ref/netstandard.dll"]]
    options += [f"-define:{name}" for name in defines]
    options += [f'-reference:"{library}"'] if library else []
    contents = [Path(path).read_bytes() for path in sources]
    folder = CACHE / hashlib.sha256(repr([options, contents]).encode()).hexdigest()[:16]
    output = folder / ("Program.dll" if target == "exe" else "Goap.dll")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "done").exists():
            options += [f'-doc:"{folder}/Goap.xml"'] if target == "library" else []
            lines = [*options, f'-out:"{output}"', *(f'"{path}"' for path in sources)]
            (folder / "options.rsp").write_text("\n".join(lines), encoding="utf-8")
            run("dotnet", sdk / "Roslyn/bincore/csc.dll", "-noconfig", f"@{folder}/options.rsp")
            _configure(output, library)
            (folder / "done").touch()
    return output


def _configure(output, library):
    version = _newest("shared/Microsoft.NETCore.App/[0-9]*").name
    framework = {"name": "Microsoft.NETCore.App", "version": version}
    config = json.dumps({"runtimeOptions": {"framework": framework}})
    output.with_suffix(".runtimeconfig.json").write_text(config)
    if library:
        shutil.copy(library, output.parent)
