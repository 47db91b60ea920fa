import re
import subprocess
import sys
from pathlib import Path

import pytest

import goap

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
HIDE_OTHER_PACKAGES = """
import runpy, sys
kept, program = sys.argv.pop(1).split(), sys.argv.pop(1)
hidden = "PySide6 click filelock highspy markdown_it networkx numpy platformdirs psutil pygments"
hidden += " pygraphviz pyqtgraph qtawesome rich yaml"
sys.modules.update({name: None for name in hidden.split() if name not in kept})
runpy.run_module(program, run_name="__main__")
"""


def test_every_promised_name_is_there_when_it_is_asked_for():
    assert [name for name in goap.__all__ if not hasattr(goap, name) or name not in dir(goap)] == []
    assert not hasattr(goap, "absent")


def run_with(packages, command, folder):
    """Run a command as if only these packages were installed."""
    arguments = [sys.executable, "-c", HIDE_OTHER_PACKAGES, packages, *command.split()]
    return subprocess.run(arguments, capture_output=True, encoding="utf-8", cwd=folder, timeout=120)


@pytest.mark.parametrize(
    ("command", "status", "says"),
    [
        ("goap --help", 0, "This needs the package"),
        ("goap plan woodcutter", 0, "ChopWood"),
        ("goap run farmer --seconds 2 --record run.goaprec", 0, "planned"),
        ("goap export farmer -o farmer.json", 0, ""),
        ("goap tune farmer --write", 2, "This needs the package"),
        ("studio farmer", 2, "This needs the package"),
    ],
)
def test_with_the_runtime_alone_a_command_works_or_says_what_to_install(
    tmp_path, command, status, says
):
    packages = re.search(r"pip install --no-deps \. ([\w ]+)", README)[1].replace("PyYAML", "yaml")
    done = run_with(packages, command, tmp_path)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)
    assert says in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("packages", "missing"), [("", "click"), ("click rich yaml networkx", "pygraphviz")]
)
def test_the_missing_package_is_named(tmp_path, packages, missing):
    done = run_with(packages, "goap graph farmer -o farmer.svg", tmp_path)
    assert done.returncode == 2
    assert f"the package {missing}" in done.stderr
