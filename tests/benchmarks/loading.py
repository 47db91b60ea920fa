"""Loading: how it grows, how soon a command ends, and what a refusal costs.

    python -m tests.benchmarks.loading

Times are CPU seconds, the best of several runs. Peak memory needs Linux.
"""

import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import goap
from goap.formats.writer import dumps
from tests.benchmarks.memory import alone, resident
from tests.benchmarks.timing import seconds_per_call
from tests.support import oversized


def workshop(actions):
    """A fact for each action, a goal for every ten, and three clauses and a sum in an action."""
    lines = ["facts:", "  Energy: {min: 0, max: 100, initial: 100}"]
    lines += [f"  Part{n}: false" for n in range(actions)]
    lines.append("actions:")
    for n in range(actions):
        lines.append(f"  Make{n}:\n    requires: [!Part{n}, Part{n // 2} || Energy >= 5]")
        lines.append(f"    effects: [Part{n}]\n    cost: 1 + max(Energy, {n}) / 10")
    lines.append("goals:")
    lines += [f"  Have{n}: {{wants: Part{n}}}" for n in range(0, actions, 10)]
    return "\n".join(lines)


def forest(trees):
    luck = random.Random(1)
    places = ", ".join(f"t{n}: {{position: {luck.sample(range(99), 2)}}}" for n in range(trees))
    return f"""
        facts: {{At: {{type: target}}, Wood: false}}
        targets: {{Tree: {{{places}}}}}
        actions:
          Walk: {{target: Tree, effects: At = target, cost: distance(At, target)}}
          Chop: {{target: Tree, requires: At == target, effects: Wood}}
        goals: {{Fell: {{wants: Wood}}}}
    """


def process_seconds(*arguments, folder):
    """With bytecode cached, as it is after an install."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(folder), "PYTHONDONTWRITEBYTECODE": ""}
    times = []
    for _ in range(15):
        child = subprocess.Popen(
            [sys.executable, *arguments], stdout=subprocess.DEVNULL, env=environment
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
        times.append(usage.ru_utime + usage.ru_stime)
    return min(times)


def refusal(paths):
    began = time.process_time()
    with suppress(goap.DomainError):
        goap.load(*paths)
    return time.process_time() - began, resident("VmHWM") / 2**20


def main(folder):
    for actions in (150, 1500):
        source = workshop(actions)
        for file, text in (("d.yaml", source), ("d.json", dumps(goap.loads(source), "d.json"))):
            seconds, _ = seconds_per_call(partial(goap.loads, text, file))
            print(f"{actions:,} actions, {file}: {seconds * 1000:.0f} ms")
    seconds, _ = seconds_per_call(lambda: goap.plan(goap.loads(forest(200))))
    print(f"200 uncapped targets with distance(), loaded and planned: {seconds:.2f} s")
    farmer = str(files("goap.resources") / "samples" / "farmer.yaml")
    print(f"python alone: {process_seconds('-c', 'pass', folder=folder):.3f} s")
    print(f"goap plan: {process_seconds('-m', 'goap', 'plan', farmer, folder=folder):.3f} s")
    for case in oversized.CASES:
        seconds, megabytes = alone(refusal, oversized.written(case, folder))
        print(f"refusing {case}: {seconds:.2f} s, {megabytes:.0f} MB at the peak")
    domain, problem = oversized.written("PDDL grounding", folder)
    domain.write_text(domain.read_text().replace(" ?d)", ")"))  # Too few to refuse out of hand.
    seconds, megabytes = alone(refusal, (domain, problem))
    print(f"refusing PDDL at the last action: {seconds:.2f} s, {megabytes:.0f} MB at the peak")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        main(Path(name))
