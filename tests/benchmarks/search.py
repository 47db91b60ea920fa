"""The search against its peers and its targets, side by side in one run. Every cost is checked.

    pip install . goapauto==0.6.1 up-fast-downward     # goapauto needs Python 3.12
    python -m tests.benchmarks.search [DATA]

DATA holds `workloads/`, with three domain files of bools, and `ipc/`, with competition tasks. Its
`ipc/expected.json` gives each `domain`, `problem`, optimal `cost` and whether it is a `benchmark`.
Fast Downward's time is the search time that it reports, the best of three.
"""

import json
import math
import platform
import sys
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import goap
from tests.benchmarks import memory, peers
from tests.benchmarks.timing import seconds_per_call
from tests.support.dials import TOP, dials
from tests.support.outside_data import ROOT

WORKLOAD_TARGETS = {"soldier": 300, "game57": 5000, "large40": 5000}
ROUNDS = {"soldier": 3}
"""Quick searches are timed in turns, so that a slow spell of the machine hits all alike."""
REFERENCE_TARGET = 30
TASK_TARGETS = {"blind": 5, "hmax": 3, "auto": 2}
missed = []


def judged(name, ratio, target, *, at_most=False):
    if ratio > target if at_most else ratio < target:
        missed.append(f"{name}: {ratio:,.2f} against {target:,}")
    return f"{ratio:,.0f}" if ratio >= 20 else f"{ratio:.1f}" if ratio >= 0.5 else f"{ratio:.2f}"


def table(title, *columns):
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def timed(cost, search):
    seconds, plan = seconds_per_call(search)
    assert (plan.cost, plan.optimal) == (cost, True), plan
    return seconds, plan


def time_workload(file):
    """The seconds of goapauto, the compiled kernel and the reference kernel."""
    theirs, cost = peers.goapauto(file)
    domain = goap.load(file)
    (goal,) = domain.goals
    state, options = domain.initial, goap.Options(reference=True)
    fast, plan = timed(cost, lambda: goap.plan(domain, state, goal=goal))
    assert plan.compiled
    return theirs, fast, timed(cost, lambda: goap.Search(domain, state, goal, options).run())[0]


def workloads(data):
    table("Game-sized domains", "domain", "goapauto", "compiled", "×", "reference", "×")
    for name, target in WORKLOAD_TARGETS.items():
        file = data / "workloads" / f"{name}.json"
        rounds = [time_workload(file) for _ in range(ROUNDS.get(name, 1))]
        theirs, fast, plain = map(min, zip(*rounds, strict=True))
        row(
            name,
            f"{theirs * 1e3:,.1f} ms",
            f"{fast * 1e6:,.1f} µs",
            judged(name, theirs / fast, target),
            f"{plain * 1e6:,.0f} µs",
            judged(f"{name}, reference", theirs / plain, REFERENCE_TARGET),
        )


def tasks(data):
    columns = ("blind", "h_max", "LM-cut", "auto, against their LM-cut", "bytes a state")
    table("Planning tasks: our ms / Fast Downward's ms = ratio", "task", *columns)
    ratios = {heuristic: [] for heuristic in ("blind", "hmax", "lmcut", "auto")}
    for case in json.loads((data / "ipc" / "expected.json").read_text(encoding="utf-8")):
        if not case.get("benchmark"):
            continue
        files = [(data / "ipc" / case[key]).resolve() for key in ("domain", "problem")]
        domain, cells = goap.load(*files), []
        for heuristic, found in ratios.items():
            if heuristic != "auto":
                theirs, cost, _ = peers.fast_downward(*files, heuristic)
                assert cost == case["cost"]
            ours, _ = timed(cost, partial(goap.plan, domain, goal="Goal", heuristic=heuristic))
            found.append(theirs / ours)
            cells.append(f"{ours * 1e3:,.0f} / {theirs * 1e3:,.0f} = {theirs / ours:.1f}×")
        name = case["problem"].removesuffix(".pddl")
        judged(f"{name}, auto", ratios["auto"][-1], 0.7)
        size, _ = memory.alone(memory.of_pddl, *files)
        row(name, *cells, judged(f"{name}, bytes a state", size, 80, at_most=True))
    means = (judged(h, geometric_mean(ratios[h]), TASK_TARGETS.get(h, 0)) + "×" for h in ratios)
    row("geometric mean", *means, "")


def numbers():
    table("Numbers against bools, on one graph of 262,144 states", "facts", "ns an expansion", "×")
    times = dict.fromkeys(("bools", "ints", "expressions"), math.inf)
    for style in [*times] * 5:  # They take turns, so that a noisy machine slows all alike.
        search = partial(goap.plan, dials(6, style=style), goal="Goal", heuristic="blind")
        seconds, plan = timed(6 * TOP, search)
        times[style] = min(times[style], seconds / plan.expanded)
    for style in times:
        ratio = judged(style, times[style] / times["bools"], 3, at_most=True)
        row(style, f"{times[style] * 1e9:,.0f}", ratio)


def growth():
    table("Memory as a search grows", "states", "bytes a state")
    for expansions in (500_000, 6_000_000):
        size, states = memory.alone(memory.of_dials, expansions)
        row(f"{states:,}", judged(f"{states:,} states", size, 80, at_most=True))
    gained = memory.alone(memory.growth_over_small_searches, 1_000_000)
    judged("growth over small searches", gained, 2**18, at_most=True)
    print(f"\nA million small searches grew the process by {gained:,} bytes.")


def main():
    data = Path(sys.argv[1]) if sys.argv[1:] else ROOT
    print(f"Python {platform.python_version()} on {platform.machine()}")
    workloads(data)
    tasks(data)
    numbers()
    growth()
    print("\nMissed:" if missed else "\nEvery target is met.", *missed, sep="\n  ")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
