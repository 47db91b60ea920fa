"""Other planners, timed on the same tasks. Neither is ever imported by the product."""

import json
import re
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from tests.benchmarks.timing import seconds_per_call


def goapauto(file):
    """(seconds, cost) of goapauto's optimal search on a domain of bools in mapping form."""
    from goapauto.models.goal import Goal
    from goapauto.models.goap_planner import Planner
    from goapauto.models.worldstate import WorldState

    domain = json.loads(file.read_text(encoding="utf-8"))
    actions = [
        (name, action["requires"], action["effects"], action["cost"])
        for name, action in domain["actions"].items()
    ]
    planner = Planner(actions_list=actions, max_iterations=10**7, verbose=False)
    (wants,) = (goal["wants"] for goal in domain["goals"].values())
    state, goal = WorldState(**domain["facts"]), Goal(target_state=wants)
    seconds, result = seconds_per_call(lambda: planner.generate_plan(state, goal))
    return seconds, sum(domain["actions"][step]["cost"] for step in result.plan)


def fast_downward(domain, problem, heuristic, runs=3):
    """(seconds, cost, expansions) of its A*, by its own clock: translation and set-up aside."""
    package = Path(find_spec("up_fast_downward").origin).parent
    driver = [sys.executable, package / "downward" / "fast-downward.py"]
    times = []
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [*driver, "--translate", domain, problem], cwd=folder, check=True, capture_output=True
        )
        for _ in range(runs):
            command = [*driver, "output.sas", "--search", f"astar({heuristic}())"]
            log = subprocess.run(
                command, cwd=folder, check=True, capture_output=True, text=True
            ).stdout
            times.append(float(re.search(r"Search time: (\S+)s", log)[1]))
    cost, expanded = (
        int(re.search(rf"{label} (\d+)", log)[1]) for label in ("Plan cost:", "Expanded")
    )
    return min(times), cost, expanded
