"""The settlement against its targets: `python -m tests.benchmarks.settlement [hour|crowd]`.

Times are the process's CPU time, for the agents and the game together. For the pace beside the
studio, run `python -m tests.benchmarks.live --demo settlement --agents 200`.
"""

import logging
import statistics
import sys
import time

import goap
from goap.formats.document import from_document, to_document
from goap.simulation.demos.settlement.game import Settlement
from tests.benchmarks.agents import report
from tests.support.settlement_audit import SettlementAudit


def hour():
    for seed in 0, 1:
        audit_an_hour(seed)


def audit_an_hour(seed):
    run = SettlementAudit(Settlement(12, seed))
    run.play(3600)
    never, faults = run.goals_never_completed, run.faults
    report(
        f"an hour of 12 settlers, seed {seed}: goals never completed", f"{never}", "none", not never
    )
    report("  work out of reach, repeated or impossible", f"{faults}", "none", not faults)
    pause = run.longest_pause
    report("  the longest time without work", f"{pause:.0f} s", "90 s", pause < 90)
    print(
        f"  {run.counts['plan_completed']:,} of {run.counts['plan_started']:,} plans completed;"
        f" the longest has {run.longest_plan} steps; {run.work['Fell']:,} trees felled;"
        f" {sum(run.tick_seconds):.0f} s of CPU"
    )


def crowd(settlers=200, seconds=130):
    """The run includes the first decisions of all settlers, wolves, and a storm."""
    run = SettlementAudit(Settlement(settlers))
    run.play(seconds, dt=1 / 30)
    load, ticks = sum(run.tick_seconds) / seconds, run.tick_seconds
    report(f"{settlers} settlers: CPU seconds a game second", f"{load:.2f}", "1", load < 1)
    median, high = statistics.median(ticks), statistics.quantiles(ticks, n=100)[-1]
    print(
        f"  a tick: median {median * 1e3:.1f} ms, 99th percentile {high * 1e3:.0f} ms,"
        f" longest {max(ticks) * 1e3:.0f} ms"
    )


def push():
    """What a pushed domain adds to one tick of the game: reading it, and the reload."""
    game, document, seconds = Settlement(12), to_document(goap.sample("forester")), []
    for cost in range(2, 11):
        game.update(0.1, game.crowd.tick(0.1))
        document["actions"]["Fell"]["cost"] = cost
        began = time.process_time()
        game.crowd.reload(from_document(document))
        seconds.append(time.process_time() - began)
    print(f"a push of the forester: median {statistics.median(seconds) * 1e3:.0f} ms of CPU")


PARTS = {part.__name__: part for part in (hour, crowd, push)}

if __name__ == "__main__":
    logging.getLogger("goap").setLevel(logging.ERROR)  # A goal that must wait is only a warning.
    for wanted in sys.argv[1:] or PARTS:
        PARTS[wanted]()
