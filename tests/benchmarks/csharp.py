"""The C# planner on .NET against the compiled kernel: the time of a search, and what it allocates.

    python -m tests.benchmarks.csharp [DATA]

DATA holds `workloads/` and `long-plans/`, as for the benchmarks `search` and `long_plans`. Both
sides have compiled the goal, and have ranked the candidates again for each search.
"""

import sys
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

import goap
from goap.model.candidates import listed_candidates
from goap.model.state import Context
from goap.search.context import goal_variants
from goap.search.options import agent_options
from tests.benchmarks import families
from tests.benchmarks.search import row, table
from tests.benchmarks.timing import seconds_per_call
from tests.support.outside_data import ROOT
from tests.support.planner_twin import ask_csharp, loading

MOST_TIMES_SLOWER = 2


def tasks(data):
    """Yield (group, domain, goal)."""
    for folder in ("workloads", "long-plans"):
        for file in sorted((data / folder).glob("*.json")):
            if file.stem != "expected":
                domain = goap.load(file)
                yield file.stem if folder == "workloads" else folder, domain, [*domain.goals][-1]
    for family in (families.bakery, families.mine, families.courier, families.hero):
        domain = families.generate(family, 0)
        yield "generated", domain, [*domain.goals][-1]
    for domain in map(goap.sample, ("forester", "smith")):
        yield from (("settlement", domain, goal) for goal in domain.goals)


def time_kernel(domain, variant):
    if not domain.has_targets:
        limits = agent_options(domain).limits
        options = {"goal": variant, "max_expansions": limits.max_expansions}
        return seconds_per_call(lambda: goap.plan(domain, **options), 3, 0.02)

    def search():
        candidates = replace(listed_candidates(domain, frozenset()))  # Without its cached tables.
        context = Context(candidates=candidates, held=())
        return goap.Search(domain, domain.initial, variant, agent_options(domain), context).run()

    return seconds_per_call(search, 3, 0.02)


def main(data):
    lines, kernel = [], []
    for group, domain, goal in tasks(data):
        variant = goal_variants(domain, goal, Context())[0]
        pair = [goal, variant[len(goal) + 1 : -1] or None]
        lines += [loading(domain), {"ask": "measure", "goal": pair, "batches": 4, "seconds": 0.01}]
        kernel.append((group, *time_kernel(domain, variant)))
    # The first pass lets .NET compile the code that it has seen to be hot.
    answers = ask_csharp("dotnet", lines * 2)[len(lines) + 1 :: 2]

    groups = {}
    for (group, theirs, plan), (ours, size, expanded) in zip(kernel, answers, strict=True):
        assert plan.compiled
        assert expanded == plan.expanded, (group, plan)
        groups.setdefault(group, []).append((ours, ours / theirs, size))
    table("A search", "tasks", "C#: mean", "times the kernel's: mean, worst", "bytes")
    for group, results in groups.items():
        seconds, ratios, sizes = zip(*results, strict=True)
        times = f"{geometric_mean(ratios):.2f}, {max(ratios):.2f}"
        row(
            f"{len(results)} {group}", f"{geometric_mean(seconds) * 1e6:,.1f} µs", times, max(sizes)
        )
    results = [each for some in groups.values() for each in some]
    return any(ratio > MOST_TIMES_SLOWER or size for _, ratio, size in results)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT))
