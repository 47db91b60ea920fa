"""The handles' types, as a user's type checker sees them."""

import re
from pathlib import Path

from mypy import api

PROGRAM = """\
import goap

farm = goap.DomainBuilder("farm")
energy = farm.fact("Energy", 100)
hoe = farm.fact("HasHoe", False)
distance = farm.fact("Distance", 1.5)
farm.action("Walk", requires=[energy >= 25, ~hoe], effects=[energy.add(-1), distance.set(0)])
farm.action("Rest", effects=energy.set(energy * 2), cost=1 + distance / 10)
level: int = farm.build().initial[energy]
energy.set("x")  # wrong
energy.add(0.5)  # wrong
hoe.set(3)  # wrong
word: str = farm.build().initial[energy]  # wrong
farm.action("Idle", requires=energy)  # wrong
"""


def test_mypy_rejects_a_value_of_the_wrong_type_and_nothing_else(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    report, _, _ = api.run(["--config-file=", "--follow-imports=silent", "--command", PROGRAM])
    flagged = {int(line) for line in re.findall(r"^<string>:(\d+): error", report, re.MULTILINE)}
    wrong = {n for n, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert flagged == wrong, report
