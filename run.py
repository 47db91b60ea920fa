"""Runs this checkout on a machine that has nothing but Python.

    python run.py demo [OPTIONS]   open the studio on the live woodcutter demo
    python run.py test [OPTIONS]   run the tests; the options are pytest's
    python run.py setup            only install

Each first installs whatever is missing: the project into .venv, and on Debian or Ubuntu the
system packages that Qt, Graphviz and the kernel's build need.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
COMMANDS = {
    "demo": ["-m", "studio", "--demo", "woodcutter"],
    "test": ["-m", "pytest"],
    "setup": ["-m", "goap", "--version"],
}


def main() -> int:
    command, *options = sys.argv[1:] or [""]
    if command not in COMMANDS:
        print(__doc__, file=sys.stderr)
        return 2
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"GOAP Studio needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    try:
        install_system_packages()
        install_project(with_tools=command != "demo")
        folder = None
        if command == "test":
            folder = ROOT
            os.environ["PYTHONUTF8"] = "1"  # The tests' files are UTF-8, on Windows too.
        return subprocess.call([str(PYTHON), *COMMANDS[command], *options], cwd=folder)
    except subprocess.CalledProcessError as error:
        sys.exit(f"The set-up stopped, because this failed: {' '.join(error.cmd)}")
    except KeyboardInterrupt:
        return 130


def install_system_packages() -> None:
    """Install missing Debian packages. If that fails, the studio lists them when it starts."""
    if not shutil.which("apt-get"):
        return
    from studio.display import BASE_PACKAGES, WINDOW_PACKAGES

    wanted = [
        *BASE_PACKAGES,
        *WINDOW_PACKAGES,
        *([] if find_spec("ensurepip") else ["python3-venv"]),
        *([] if Path(sysconfig.get_path("include"), "Python.h").exists() else ["python3-dev"]),
    ]
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    listing = subprocess.run(query, capture_output=True, text=True, check=False).stdout
    installed = (line for line in listing.splitlines() if line.startswith("installed "))
    present = {name.rstrip(",") for line in installed for name in line.split()}
    missing = [package for package in wanted if package not in present]
    if not missing:
        return
    print(f"Installing system packages: {' '.join(missing)}", flush=True)
    as_root = [] if os.geteuid() == 0 else ["sudo", *([] if sys.stdin.isatty() else ["-n"])]
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if shutil.which(apt[0]):
        subprocess.call([*apt, "update"])
        if subprocess.call([*apt, "install", "-y", "--no-install-recommends", *missing]) == 0:
            return
    print("They could not be installed; going on without them.", file=sys.stderr)


def install_project(*, with_tools: bool) -> None:
    """Install the project into .venv, unless its dependencies and kernel source are unchanged."""
    inputs = [ROOT / "pyproject.toml", ROOT / "setup.py", *sorted(ROOT.glob("goap/**/*.p[xy][ix]"))]
    digest = hashlib.sha256(b"".join([bytes(ROOT), *map(Path.read_bytes, inputs)])).hexdigest()
    stamp = VENV / "installed"
    wanted = f"{digest} with tools" if with_tools else digest
    if PYTHON.exists() and stamp.exists() and stamp.read_text().startswith(wanted):
        return
    print(f"Installing GOAP Studio into {VENV}; the first time takes a minute or two.", flush=True)
    subprocess.check_call([sys.executable, "-m", "venv", str(VENV)])
    pip = [str(PYTHON), "-m", "pip", "--disable-pip-version-check"]
    project = ".[dev]" if with_tools else "."
    quiet = [] if sys.stdout.isatty() else ["--quiet"]
    subprocess.check_call([*pip, *quiet, "install", "--editable", project], cwd=ROOT)
    stamp.write_text(wanted)


if __name__ == "__main__":
    sys.exit(main())
