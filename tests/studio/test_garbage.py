import subprocess
import sys

PROGRAM = """
import gc, weakref
from studio.garbage import GarbageCollector

class Cycle:
    pass

collector, cycle = GarbageCollector(None), Cycle()
cycle.itself, alive = cycle, weakref.ref(cycle)
gc.collect(1)
del cycle
for size in 300_000, 2_000_000:
    kept = [[] for _ in range(size)]
    collector.timerEvent(None)
    print(alive() is None)
"""


def test_old_garbage_is_collected_only_once_the_heap_has_grown():
    """It runs in another process, as it changes the interpreter's settings."""
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, check=True)
    assert done.stdout.split() == [b"False", b"True"]
