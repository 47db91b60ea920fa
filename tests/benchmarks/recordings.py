"""Recordings and the live history, over a million events of the village at 1,000 agents.

    python -m tests.benchmarks.recordings [EVENTS]

Simulating that many takes far longer than recording them. So a minute of 50 villagers is
simulated once, and played again and again, twenty times over under other names. Times are CPU
times, and each part runs in a process of its own.
"""

import random
import sys
import tempfile
import time
from collections import deque
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from statistics import median

import goap
from goap.explain.decision_replay import DecisionReplay
from goap.history.history import History
from goap.history.recording import Recorder, Recording
from goap.history.samples import CrowdSampler, Sample
from goap.history.stats import Metric
from goap.report.page import to_html
from goap.report.report import Run, RunReport
from goap.simulation.demos.village import Village
from tests.benchmarks.memory import alone, resident

VILLAGERS, SECONDS = 50, 60


def village_stream(copies):
    """Events and samples, without end."""
    village, heard = Village(VILLAGERS), []
    village.crowd.subscribe(heard.append)
    sampler = CrowdSampler(village.crowd, village.markers)
    for tick in range(SECONDS * 30 - 1):
        village.update(1 / 30, village.crowd.tick(1 / 30))
        sampler.count_tick()
        if tick % 10 == 0:
            heard.append(sampler.take())
    return (
        happening
        for start in count(0, SECONDS)
        for each in heard
        for happening in copied(each, each.t + start, copies)
    )


def copied(happening, t, copies):
    if isinstance(happening, Sample):
        markers = (
            m._replace(label=f"{m.label}.{n}") for m in happening.markers for n in range(copies)
        )
        progress = {
            f"{a}.{n}": done for a, done in happening.progress.items() for n in range(copies)
        }
        return [replace(happening, t=t, markers=tuple(markers), progress=progress)]
    return [replace(happening, t=t, agent=f"{happening.agent}.{n}") for n in range(copies)]


def feed(stream, events, take):
    """Prints the process's size after each fifth, and the CPU time that an event took."""
    sizes, spent, batch = [], 0.0, 1000
    for _ in range(5):
        for _ in range(events // 5 // batch):
            some = list(islice(stream, batch))
            began = time.process_time()
            deque(map(take, some), 0)
            spent += time.process_time() - began
        sizes.append(megabytes())
    return f"{spent / events * 1e6:.0f} µs an event; MB after each fifth: {', '.join(sizes)}"


def megabytes():
    return f"{resident() / 1e6:.0f}"


def timed(label, calls):
    times = []
    for call in calls:
        began = time.process_time()
        call()
        times.append((time.process_time() - began) * 1000)
    worst = f", worst {max(times):.1f}" if len(times) > 1 else ""
    print(f"  {label}: {median(times):.1f} ms{worst}", flush=True)


def query(past, tries=60):
    chance, agents = random.Random(1), list(past.agents)

    def anywhere(call):
        picks = (
            (chance.choice(agents), chance.uniform(past.start, past.now)) for _ in range(tries)
        )
        return [lambda pick=pick: call(*pick) for pick in picks]

    middle = (past.start + past.now) / 2
    steps = [middle + frame / 30 for frame in range(tries)]
    timed("seek an agent", anywhere(past.moment))
    timed("roster, anywhere", anywhere(lambda _, t: past.roster(t)))
    timed("markers, anywhere", anywhere(lambda _, t: past.markers(t)))
    timed(
        "scrub: agent, lanes and roster",
        [
            lambda t=t: (past.track(agents[0], t), past.moment(agents[0], t), past.roster(t))
            for t in steps
        ],
    )
    timed("lanes of another agent", anywhere(lambda a, t: past.track(a, t).lanes))
    timed("previous change", anywhere(lambda a, t: past.previous_change(a, "Tool", t)))
    timed("search an agent", anywhere(lambda a, _: [*past.events("pick", agent=a)]))
    timed("search all, first 200", [lambda: [*islice(past.events("pick", newest_first=True), 200)]])
    timed("search all, no match", [lambda: [*past.events("dragon")]])
    timed("a series of the whole", [lambda m=m: past.series(m) for m in Metric])


def live(events):
    history = History()

    def take(happening):
        (history.add_sample if isinstance(happening, Sample) else history.add)(happening)

    print(f"History, 2,000 agents: {feed(village_stream(40), events, take)}", flush=True)
    query(history)


def write(events, path):
    stream = village_stream(20)
    with Recorder(path, "village", overwrite=False) as recorder:
        print(f"Recorder, 1,000 agents: {feed(stream, events, recorder._add)}", flush=True)
    assert recorder.error is None
    print(f"  {path.stat().st_size / events:.0f} bytes an event", flush=True)


def read(path):
    print("Recording", flush=True)
    timed("open", [lambda: Recording(path).close()])
    with Recording(path) as recording:
        query(recording)
        sizes, began = [], time.process_time()
        for fifth in range(5):
            bounds = {"after": recording.now * fifth / 5, "before": recording.now * (fifth + 1) / 5}
            deque(recording.events(kind=goap.events.Event, **bounds), 0)
            sizes.append(megabytes())
        spent = time.process_time() - began
        print(f"  read every event: {spent:.0f} s; MB after each fifth: {', '.join(sizes)}")
        rulings = iter(DecisionReplay(recording, goap.sample("village")))
        timed("make a decision again", [lambda: next(rulings)] * 200)


def report(path):
    """All of `goap report -o`, but for its imports."""
    sizes, began = [], time.process_time()

    def progress(done):
        if done >= len(sizes) / 5:
            sizes.append(megabytes())

    with Recording(path) as recording:
        to_html(RunReport(Run("village", recording.counts(progress), str(path))))
    print(f"Report: {time.process_time() - began:.1f} s; MB at each fifth: {', '.join(sizes)}")


def main(events):
    alone(live, events)
    with tempfile.TemporaryDirectory() as folder:
        alone(write, events, Path(folder) / "village.goaprec")
        alone(report, Path(folder) / "village.goaprec")
        alone(read, Path(folder) / "village.goaprec")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
