"""The debugger on a search of a million nodes: `python -m tests.benchmarks.debugger`.

It works the real window, with no display. Each frame is a move of the cursor and the repainting
of every view that shows, and rates are those at the 95th percentile.
`--cpu` counts this process's time, in place of the time that passed.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks import workbench  # isort: skip  # It chooses Qt's platform.

from PySide6.QtWidgets import QApplication

from studio.models.debugger.breakpoints import SearchBreakpoint, SearchBreakpointKind
from studio.models.debugger.tree import SortColumn, SortOrder
from studio.models.opening import open_source
from studio.models.session import Page
from studio.models.source import DomainSource
from tests.benchmarks.memory import resident
from tests.benchmarks.workbench import frame_rate, open_window, run_until

DIALS, NOTCHES = 6, 10
SHIPYARD = Path(__file__).parents[2] / "docs" / "shipyard.yaml"


def dials():
    """NOTCHES**DIALS states, all of which a search with no estimate must visit."""
    facts, actions, top = {}, {}, NOTCHES - 1
    for name in (f"Dial{number}" for number in range(DIALS)):
        facts[name] = {"type": "int", "min": 0, "max": top}
        actions[f"Raise{name}"] = {"requires": f"{name} < {top}", "effects": f"{name} += 1"}
        actions[f"Lower{name}"] = {"requires": f"{name} > 0", "effects": f"{name} -= 1"}
    goal = {"wants": [f"{name} == {top}" for name in facts], "heuristic": 0}
    limits = {"max_expansions": 4_000_000}  # A goal's own heuristic is trusted for half of it.
    return {"facts": facts, "actions": actions, "goals": {"Goal": goal}, "limits": limits}


def on_the_command_line(path):
    """The seconds of `goap plan`'s search, and of the whole command."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "goap", "plan", str(path), "--json"]
    answer = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return answer["seconds"], time.perf_counter() - began


def to_the_end(session):
    """From asking for the search, to its last step on the screen."""
    stepper, began = session.stepper, workbench.clock()
    stepper.reset()
    stepper.initial_step = sys.maxsize
    session.navigation.turn_to(Page.SEARCH)
    run_until(lambda: stepper.position and stepper.position.is_last)
    QApplication.processEvents()
    return workbench.clock() - began


def anytime_frame_rates(window):
    """Stepping through the runs that the shopping list guides."""
    session, rng = window.session, random.Random(0)
    open_source(session, DomainSource.of(str(SHIPYARD)))
    run_until(lambda: not session.jobs.running)
    to_the_end(session)
    stepper, search = session.stepper, session.stepper.position.search
    stepper.go_to(search.stages[1].first)
    yield "an anytime search, stepping, frames/s", frame_rate(lambda _: stepper.move(1))
    scrub = frame_rate(lambda _: stepper.go_to(rng.randrange(search.steps)))
    yield "an anytime search, scrubbing at random, frames/s", scrub


def frame_rates(window):
    stepper, rng = window.session.stepper, random.Random(0)
    total = stepper.position.search.steps

    def measure(name):
        run_until(lambda: not window.session.jobs.running)
        stepper.go_to(total // 2)
        yield f"stepping, {name}, frames/s", frame_rate(lambda _: stepper.move(1))
        scrub = frame_rate(lambda _: stepper.go_to(rng.randrange(total)))
        yield f"scrubbing at random, {name}, frames/s", scrub

    yield from measure("as cards")
    stepper.set_overview(shown=True)
    yield from measure("as the whole tree")
    stepper.set_overview(shown=False)
    stepper.sort("closed", SortOrder(SortColumn.G, descending=True))
    yield from measure("the closed list sorted")


def to_a_breakpoint(stepper):
    stepper.go_to(0)
    stepper.add_breakpoint(SearchBreakpoint(SearchBreakpointKind.CONDITION, "Dial0 + Dial1 > 99"))
    began = workbench.clock()
    stepper.run()
    run_until(lambda: not stepper.is_moving)
    return workbench.clock() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true")
    if parser.parse_args().cpu:
        workbench.clock = time.process_time
    window = open_window()
    session = window.session
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "dials.json")
        path.write_text(json.dumps(dials()), encoding="utf-8")
        search, command = min(on_the_command_line(path) for _ in range(3))
        open_source(session, DomainSource.of(str(path)))
        run_until(lambda: session.document and not session.jobs.running)
        found = {
            "goap plan: its search, s": search,
            "goap plan: the whole command, s": command,
            "the studio, to the end, s": min(to_the_end(session) for _ in range(3)),
            "nodes": session.stepper.step.size,
            **dict(frame_rates(window)),
            "past every node with a condition to test, s": to_a_breakpoint(session.stepper),
            "peak memory, MB": resident("VmHWM") / 1e6,
            **dict(anytime_frame_rates(window)),
        }
        window.close()
    for name, figure in found.items():
        print(f"{name:56}{figure:12,.{2 if figure < 10 else 0}f}")


if __name__ == "__main__":
    main()
