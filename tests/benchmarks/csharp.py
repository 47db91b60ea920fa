"""The C# runtime on .NET: a search against the compiled kernel, and the frames of large crowds.

    python -m tests.benchmarks.csharp [searches|crowds] [DATA]

A crowd's time is its thread's CPU time, with the game's code, over ten seconds at 60 frames each.

DATA holds `workloads/` and `long-plans/`, as for the benchmarks `search` and `long_plans`. Both
sides have compiled the goal, and use an agent's limits. They take turns, so that a slow spell of
the machine hits both alike. Only C# also ranks the candidates again for each search.
"""

import json
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean, mean, median

import goap
from goap.model.candidates import listed_candidates
from goap.model.state import Context
from goap.model.targets import split_variant
from goap.search.context import goal_variants
from goap.search.options import agent_options
from tests.benchmarks.search import judged, missed, row, table
from tests.benchmarks.timing import seconds_per_call
from tests.support import dotnet
from tests.support.csharp_crowds import measure, settlement_domains
from tests.support.outside_data import ROOT
from tests.support.planner_twin import driver, loading

MOST_TIMES_SLOWER = 2
MOST_MICROSECONDS_A_TICK = 0.3
MOST_MILLISECONDS_A_FRAME = 4
ROUNDS = 5
BATCH_SECONDS = 0.01


def groups(data):
    """Yield (name, domains)."""
    for file in sorted((data / "workloads").glob("*.json")):
        yield file.stem, [goap.load(file)]
    if files := sorted(set((data / "long-plans").glob("*.json")) - {*data.glob("*/expected.json")}):
        yield "long plans", [goap.load(file) for file in files]
    yield "the settlement's goals", [goap.sample("forester"), goap.sample("smith")]


def kernel_search(domain, goal):
    """Return a function that searches as quickly as Python can."""
    options = agent_options(domain)
    if not domain.has_targets:
        return partial(goap.plan, domain, goal=goal, max_expansions=options.limits.max_expansions)

    def search():
        candidates = replace(listed_candidates(domain, frozenset()))  # Without its cached tables.
        context = Context(candidates=candidates, held=())
        return goap.Search(domain, domain.initial, goal, options, context).run()

    return search


def compare(ask, domain):
    """Yield (C#'s seconds, the kernel's seconds, C#'s bytes) for each goal that is unmet."""
    ask(loading(domain))
    for goal in (goal_variants(domain, name, Context())[0] for name in domain.goals):
        search, pair = kernel_search(domain, goal), split_variant(goal, domain.goals)
        ours, theirs = [], []
        for _ in range(ROUNDS if search().expanded else 0):
            question = {"ask": "measure", "goal": pair, "batches": 2, "seconds": BATCH_SECONDS}
            seconds, size, expanded = ask(question)
            kernel_seconds, plan = seconds_per_call(search, 2, BATCH_SECONDS)
            assert (plan.compiled, plan.expanded) == (True, expanded), plan
            ours.append(seconds)
            theirs.append(kernel_seconds)
        if ours:
            yield min(ours), min(theirs), size


def searches(data):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(dotnet.command("dotnet", driver()), **pipes) as process:

        def ask(line):
            print(json.dumps(line), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        table("A search", "tasks", "C#, mean", "times the kernel's, mean", "worst", "bytes")
        for name, domains in groups(data):
            for domain in domains[:4]:  # .NET optimises code once it has seen it run for a while.
                ask(loading(domain))
                ask({"ask": "measure", "batches": 4, "seconds": 0.1})
            results = [each for domain in domains for each in compare(ask, domain)]
            ratios = [ours / theirs for ours, theirs, _ in results]
            row(
                f"{name} ({len(results)})",
                f"{geometric_mean(ours for ours, _, _ in results) * 1e6:,.1f} µs",
                f"{geometric_mean(ratios):.1f}",
                judged(name, max(ratios), MOST_TIMES_SLOWER, at_most=True),
                size := max(size for _, _, size in results),
            )
            missed.extend([f"{name}: {size} bytes"] if size else [])


def crowds(_):
    """Settlers have districts of twelve, each with some 260 things."""
    table("A crowd", "agents", "µs a tick, median", "ms a frame, mean", "busy", "KB each", "bytes")
    frames, first_minute = (600, 1 / 60), [(40, 0.5), (160, 0.25)]
    limited = settlement_domains(nearest=4, max_expansions=60)
    for name, domains, count, options in [
        ("woodcutters", [goap.sample("woodcutter")], 10_000, {"settlement": False}),
        ("settlers", settlement_domains(), 120, {}),
        ("settlers with small searches", limited, 1000, {}),
        ("settlers with small searches", limited, 10_000, {}),
        ("such settlers, each run every 0.1 s", limited, 10_000, {"every": 0.1}),
    ]:
        options = {"settlement": True, "timed": True} | options
        [[*_, last]] = measure("dotnet", domains, count, [*first_minute, frames], **options)
        tick, frame = median(last["seconds"]) / count * 1e6, mean(last["seconds"]) * 1e3
        row(
            label := f"{count:,} {name}",
            judged(f"{label}: a tick", tick, MOST_MICROSECONDS_A_TICK, at_most=True),
            judged(f"{label}: a frame", frame, MOST_MILLISECONDS_A_FRAME, at_most=True),
            last["busy"],
            f"{last['memory'] / count / 1000:.1f}",
            last["bytes"],
        )


PARTS = {part.__name__: part for part in (searches, crowds)}

if __name__ == "__main__":
    wanted = [name for name in sys.argv[1:] if name in PARTS]
    data = next((Path(name) for name in sys.argv[1:] if name not in PARTS), ROOT)
    for name in wanted or PARTS:
        PARTS[name](data)
    sys.exit("\n".join(["Missed:", *missed]) if missed else 0)
