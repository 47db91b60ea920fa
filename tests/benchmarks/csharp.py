"""The C# planner on .NET against the compiled kernel: the time of a search, and what it allocates.

    python -m tests.benchmarks.csharp [DATA]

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
from statistics import geometric_mean

import goap
from goap.model.candidates import listed_candidates
from goap.model.state import Context
from goap.model.targets import split_variant
from goap.search.context import goal_variants
from goap.search.options import agent_options
from tests.benchmarks.search import judged, missed, row, table
from tests.benchmarks.timing import seconds_per_call
from tests.support import dotnet
from tests.support.outside_data import ROOT
from tests.support.planner_twin import driver, loading

MOST_TIMES_SLOWER = 2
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


def main(data):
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
    sys.exit("\n".join(["Missed:", *missed]) if missed else 0)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT)
