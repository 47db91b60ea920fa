"""Other planners, timed on the same tasks. None is ever imported by the product."""

import json
import re
import subprocess
import sys
import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from tests.benchmarks.pddl_writer import to_pddl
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


def kairos(domain, goal, improve_for=0):
    """(seconds, steps) of Kairos on one thread, parsing aside. It has 10 s for a first plan."""
    import kairos

    texts = to_pddl(domain, goal)
    problem = kairos.parse_problem(texts[1], kairos.parse_domain(texts[0]))
    keys = {"timeout": improve_for or 10, "anytime": bool(improve_for), "threads": 1}
    solve = partial(kairos.Planner().solve, problem, **keys)
    seconds, result = (improve_for, solve()) if improve_for else seconds_per_call(solve, batches=2)
    if result.status != kairos.Status.SOLVED:
        return seconds, None
    names = list(domain.actions)
    return seconds, [names[int(step.name[1:])] for step in result.plan.steps]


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
