"""Memory figures, each from a process of its own. They read /proc, so they need Linux."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import goap
from tests.support.dials import dials


def alone(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def resident(key="VmRSS"):
    return 1024 * int(re.search(rf"{key}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def bytes_per_state(domain, max_expansions=None):
    """The growth of the process at its peak during a blind search, over the distinct states."""
    options = goap.Options(goap.Heuristic.BLIND, limits=goap.Limits(max_expansions))
    search = goap.Search(domain, domain.initial, "Goal", options)
    before = resident()
    search.run()
    peak = resident("VmHWM")
    states = search.trace.columns().replaced_by.count(-1)
    return (peak - before) / states, states


def of_pddl(domain, problem):
    return bytes_per_state(goap.load(domain, problem))


def of_dials(expansions):
    return bytes_per_state(dials(9, style="bools"), expansions)


def growth_over_small_searches(count):
    """Bytes gained over `count` searches of every heuristic, once the first ten thousand ran."""
    domain = goap.sample("farmer")
    heuristics = ("blind", "hmax", "lmcut", "count")
    for number in range(count + 10_000):
        if number == 10_000:
            before = resident()
        assert goap.plan(domain, goal="Work", heuristic=heuristics[number % 4]).cost == 6.25
    return resident() - before
