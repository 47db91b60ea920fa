"""What only the compiled kernel can get wrong: threads, signals, memory and large tasks."""

import os
import signal
import subprocess
import sys
import threading

import pytest

import goap
from goap import Heuristic, Limits, Options, Search
from goap.search import compiled
from tests.support.dials import dials

pytestmark = pytest.mark.skipif(not compiled.INSTALLED, reason="no compiled kernel")

ENDLESS = """
import goap, sys
from tests.support.dials import dials
domain = dials(20)
search = goap.Search(domain, domain.initial, "Goal", goap.Options(goap.Heuristic.BLIND))
search.advance(2000)
"""


def test_another_thread_can_read_the_trace_while_it_grows_and_then_cancel():
    domain = dials(20, style="bools", max_expansions=1_000_000)
    search = Search(domain, domain.initial, "Goal", Options(Heuristic.BLIND))
    search.advance(2000)
    raised = []

    def run():
        try:
            search.run()
        except goap.CancelledError as error:
            raised.append(error)

    worker = threading.Thread(target=run)
    worker.start()
    trace, sizes = search.trace, set()
    try:
        while len(sizes) < 4 and worker.is_alive():
            columns = trace.columns()
            last = len(columns.g) - 1
            sizes.add(last)
            assert columns.generated[-1] == last + 1
            assert last in trace.nodes_with_state(trace.state(last))
    finally:
        search.cancel()
        worker.join()
    assert (len(raised), search.result) == (1, None)


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_stops_a_search():
    program = f"""{ENDLESS}
import signal
signal.signal(signal.SIGVTALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
search.run()
"""
    ended = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=60
    )
    assert ended.returncode == -signal.SIGINT
    assert "kernel.Run.advance" in ended.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer needs all of it")
def test_running_out_of_memory_is_an_error_and_the_memory_comes_back():
    program = f"""{ENDLESS}
import resource
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 100 * 2**20,) * 2)
try:
    search.run()
except MemoryError as error:
    print(error)
del search
print(len(bytearray(80 * 2**20)), goap.plan(goap.sample("soldier")).cost)
"""
    ended = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=60
    )
    assert ended.stdout.splitlines() == ["the search ran out of memory", f"{80 * 2**20} 6.0"]


@pytest.mark.parametrize(
    ("count", "style", "heuristic", "expansions"),
    [
        (5, "bools", Heuristic.BLIND, 5000),
        (5, "expressions", Heuristic.HMAX, 300),
        (12, "bools", Heuristic.HMAX, 20),
        (25, "bools", Heuristic.HMAX, 4),
        (3, "bools", Heuristic.LMCUT, 20),
        (70, "bools", Heuristic.HMAX, 2),
        (110, "bools", Heuristic.BLIND, 30),
    ],
)
def test_the_kernels_agree_where_tables_grow_widen_and_run_out(count, style, heuristic, expansions):
    domain = dials(count, style=style)
    columns = []
    for reference in (False, True):
        options = Options(heuristic, limits=Limits(10**6), reference=reference)
        search = Search(domain, domain.initial, "Goal", options)
        search.advance(expansions)
        columns.append(search.trace.columns())
    assert columns[0] == columns[1]
