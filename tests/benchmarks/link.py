"""What the link costs a game: `python -m tests.benchmarks.link [PART ...]`.

Three villages, each in a process of its own, live through the same 40 seconds: one alone, one
listening, and one with this process attached. They take turns of three ticks on one core, so that
a noisy machine slows all alike. The time is the CPU time of `crowd.tick`, where the link works.
"""

import gc
import multiprocessing
import os
import sys
import tempfile
import time
from contextlib import ExitStack

import goap
from goap.link.client import Client
from goap.link.discovery import DIRECTORY_VARIABLE
from goap.simulation.demos.village import Village
from tests.benchmarks.agents import report

AGENTS = 1_000


def serve(pipe, agents, dt, listening):
    """Plays that many ticks for each number that it is sent, and says what they took."""
    if hasattr(os, "sched_setaffinity"):  # Cores differ in how busy their neighbours are.
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    village = Village(agents)
    with ExitStack() as stack:
        link = listening and stack.enter_context(
            goap.link.listen(village.crowd, markers=village.markers, allow=goap.link.Control)
        )
        pipe.send(link and link.listing)
        while (ticks := pipe.recv()) is not None:
            if not ticks:
                gc.collect()
            times = []
            for _ in range(ticks):
                began = time.process_time()
                commands = village.crowd.tick(dt)
                times.append(time.process_time() - began)
                village.update(dt, commands)
            pipe.send(times or sys.getallocatedblocks())


class Played:
    def __init__(self, stack, dt=1 / 30, *, agents=AGENTS, listening=False, attached=False):
        self._pipe, theirs = multiprocessing.Pipe()
        process = multiprocessing.Process(target=serve, args=(theirs, agents, dt, listening))
        process.start()
        stack.callback(process.join)
        stack.callback(self._pipe.send, None)
        listing = self._pipe.recv()
        self.client = stack.enter_context(Client(listing)) if attached else None
        self.messages = 0
        if attached:
            self.client.history.subscribe(self._count)

    def play(self, ticks):
        """The client reads every few ticks, before the socket's buffers are full."""
        times = []
        for _ in range(ticks // 3):
            self._pipe.send(3)
            times += self._pipe.recv()
            while self.client and self.client.poll():
                pass
        assert self.client is None or (self.client.attached and not self.client.history.gaps)
        return times

    def blocks(self):
        self._pipe.send(0)
        return self._pipe.recv()

    def _count(self, _):
        self.messages += 1


def overhead(seconds=40):
    with ExitStack() as stack:
        games = {
            "alone": Played(stack),
            "listening": Played(stack, listening=True),
            "attached": Played(stack, listening=True, attached=True),
        }
        times = {name: [] for name in games}
        for game in games.values():
            game.play(150)  # Every villager makes his first plan.
        for _ in range(seconds * 10):
            for name, game in games.items():
                times[name] += game.play(3)
        rate = games["attached"].messages / (len(times["alone"]) + 150)
    print(f"  {AGENTS:,} villagers, {rate:.0f} messages a tick")
    for name, each in times.items():
        mean, slow = sum(each) / len(each), sorted(each)[len(each) * 99 // 100]
        print(f"  {name}: {mean * 1e3:.2f} ms a tick; 99th percentile {slow * 1e3:.1f} ms")
    for name, target in (("listening", 0.05), ("attached", 0.15)):
        added = sum(times[name]) / sum(times["alone"]) - 1
        report(f"{name}: added to a tick", f"{added:+.1%}", f"{target:.0%}", added <= target)


def memory(events=1_000_000, agents=AGENTS):
    """The recent past fills and is dropped in turn, so the peaks of two halves are compared."""
    with ExitStack() as stack:
        game, peaks = Played(stack, 0.1, agents=agents, listening=True, attached=True), [0, 0]
        while game.messages < events:
            half = game.messages * 2 // events
            game.play(30)
            peaks[half] = max(peaks[half], game.blocks())
    growth = peaks[1] / peaks[0] - 1
    figure = f"{growth:+.1%} ({peaks[1]:,} blocks)"
    report(f"the game's peak memory, over {events:,} events", figure, "5%", growth < 0.05)


def soak():
    """Fewer agents for longer, so that the recent past is replaced many more times."""
    memory(400_000, agents=100)


PARTS = {part.__name__: part for part in (overhead, memory, soak)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ[DIRECTORY_VARIABLE] = folder
        for wanted in sys.argv[1:] or PARTS:
            PARTS[wanted]()
