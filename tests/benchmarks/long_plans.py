"""Long plans: their cost and time under each limit, and the first plan against Kairos's.

    pip install . kairos-planner
    python -m tests.benchmarks.long_plans [DATA]

DATA holds `long-plans/`, with domain files and an `expected.json` that gives the `best` known cost
of each goal. Every plan is replayed.
"""

import json
import platform
import sys
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import goap
from goap.model.state import NO_CONTEXT
from goap.search.kernel import AT_GOAL, Beam
from goap.search.options import AGENT_MAX_EXPANSIONS, DEFAULT_MAX_EXPANSIONS
from goap.search.planner import Planner, RunStart
from goap.search.search_data import SearchData
from tests.benchmarks import families, peers
from tests.benchmarks.search import judged, missed, row, table
from tests.benchmarks.timing import seconds_per_call
from tests.support.outside_data import ROOT

TARGETS = {AGENT_MAX_EXPANSIONS: (1.10, 1.40, 0.02), DEFAULT_MAX_EXPANSIONS: (1.05, 1.25, 1)}
"""By limit: the geometric mean and the worst of cost over best, and the seconds of one plan."""
PROVED = {"four_heaps", "eighteen_parts", "recipe_tree"}
KAIROS_TARGET = 5
SEEDS = range(3)


def checked(domain, goal, steps):
    replayed = goap.replay(domain, steps, goal=goal)
    assert replayed.fault is None, (domain.name, replayed.fault)
    return replayed.cost


def best_known(domain, goal):
    """The least cost from A* with 2,000,000 expansions, very wide beams, and Kairos in 3 s."""
    costs = [goap.plan(domain, goal=goal, max_expansions=2_000_000).cost]
    planner, state = Planner.of(domain, goal, goap.Options()), domain.initial
    start = RunStart(state.row, state.row, SearchData(planner.task, state, NO_CONTEXT))
    root_h = planner.start_guided(start, None).node(0)[3]
    for weight, layers in ((1.0, 200), (1.5, 100), (3.0, 50)):
        run = planner.start_guided(start, Beam(2000, weight, root_h // layers, False))
        run.ceiling = round(min(costs) * 1e6)
        if run.advance(2_000_000) == AT_GOAL:
            costs.append(checked(domain, goal, run.solution()[0]))
    theirs = goap.replay(domain, peers.kairos(domain, goal, improve_for=3)[1] or (), goal=goal)
    if theirs.valid:
        costs.append(theirs.cost)
    return min(costs)


def measure(title, cases):
    """`cases` are (name, domain, goal, best cost)."""
    columns = ["task", "best", "Kairos's first plan", "our first plan", "×"]
    table(f"{title}: cost over best, and ms", *columns, *(f"limit {n:,}" for n in TARGETS), "bound")
    speedups, results = [], {limit: [] for limit in TARGETS}
    for name, domain, goal, best in cases:
        ours, first = seconds_per_call(partial(goap.plan, domain, goal=goal, first=True))
        cells = ["", f"{checked(domain, goal, first.steps) / best:.2f}, {ours * 1e3:.2f}", ""]
        if not domain.has_targets:
            theirs, steps = peers.kairos(domain, goal)
            speedups.append(theirs / ours)
            ratio = f"{checked(domain, goal, steps) / best:.2f}" if steps else "none"
            cells[0], cells[2] = f"{ratio}, {theirs * 1e3:,.1f}", f"{theirs / ours:,.1f}"
        for limit, found in results.items():
            search = partial(goap.plan, domain, goal=goal, max_expansions=limit)
            seconds, plan = seconds_per_call(search, batches=2)
            assert plan.compiled
            found.append((checked(domain, goal, plan.steps) / best, seconds))
            cells.append(f"{found[-1][0]:.2f}, {seconds * 1e3:,.1f}")
        assert plan.bound <= best + 1e-4, name
        if domain.name in PROVED and not plan.optimal:
            missed.append(f"{name}: not proved")
        row(name, f"{best:g}", *cells, "proved" if plan.optimal else f"{plan.bound / best:.2f}")
    speedup = judged(f"{title}, against Kairos", geometric_mean(speedups), KAIROS_TARGET)
    print(f"\nFirst plan: {speedup} times as fast as Kairos's, as a geometric mean.")
    for limit, found in results.items():
        ratios, times = zip(*found, strict=True)
        mean, worst, slowest = geometric_mean(ratios), max(ratios), max(times)
        figures = {"mean": mean, "worst": worst, "seconds": slowest}
        for (what, figure), target in zip(figures.items(), TARGETS[limit], strict=True):
            judged(f"{title}, limit {limit:,}, {what}", figure, target, at_most=True)
        print(f"Limit {limit:,}: mean {mean:.3f}, worst {worst:.2f}, {slowest * 1e3:,.0f} ms.")


def given_cases(folder):
    for case in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
        domain = goap.load(folder / case["file"])
        name = case["goal"] if len(domain.goals) > 1 else domain.name
        yield name, domain, case["goal"], case["best"]


def generated_cases(kinds):
    for family in kinds:
        for domain in (families.generate(family, seed) for seed in SEEDS):
            yield domain.name, domain, "Goal", best_known(domain, "Goal")


def main():
    data = Path(sys.argv[1]) if sys.argv[1:] else ROOT
    print(f"Python {platform.python_version()} on {platform.machine()}")
    measure("Long plans", given_cases(data / "long-plans"))
    measure("Tuning families", generated_cases(families.TUNING))
    measure("Held-out families", generated_cases(families.HELD_OUT))
    print("\nMissed:" if missed else "\nEvery target is met.", *missed, sep="\n  ")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
