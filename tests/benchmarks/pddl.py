"""PDDL beside other planners: optimal costs, first plans of numeric tasks, and loading.

    python -m tests.benchmarks.pddl [costs] [numeric] [loading] [--peers PYTHON]

Times are the CPU seconds of whole processes, run one at a time. PYTHON has `kairos-planner`,
`up-enhsp` and `fast-downward.translate` installed, and Java is on the path. It needs Linux.
Run `python -m compileall goap` first, or start-up may include compiling the source.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from types import SimpleNamespace

from tests.support.outside_data import ROOT
from tests.support.pddl_interpreter import Interpreter

SECONDS = 10
KAIROS = """import kairos, sys
problem = kairos.load_problem(sys.argv[2], kairos.load_domain(sys.argv[1]))
result = kairos.Planner().solve(problem, timeout=100, anytime=False, threads=1)
print("Problem Solved" * (result.status == kairos.Status.SOLVED))"""
ENHSP = """import importlib.util, os, pathlib, sys
jar = pathlib.Path(importlib.util.find_spec("up_enhsp").origin).parent / "ENHSP" / "enhsp.jar"
task = ["-o", sys.argv[1], "-f", sys.argv[2], "-planner", "sat-hmrphj"]
os.execvp("java", ["java", "-XX:+UseSerialGC", "-Xmx4g", "-jar", jar, *task])"""
LOAD = """import gc, goap, sys, time, goap.formats.load, goap.formats.pddl.translation
from goap.search.planner import Options, Planner
gc.set_threshold(50_000)  # As the command line does.
start = time.process_time()
domain = goap.load(*sys.argv[1:])
loaded = time.process_time() - start
Planner.of(domain, "Goal", Options()).compile()
ready = time.process_time() - start
print(f"{len(domain.actions):,} actions, loaded in {loaded:.3f} s, compiled by {ready:.3f} s")"""
TRANSLATE = """import sys, time
from fast_downward.translate import main, options
options.set_options()
sys.stderr = sys.stdout
start = time.process_time()
main.main()
print(f"{time.process_time() - start:.3f}")"""


def run(*command, seconds=SECONDS, folder=None):
    """(CPU seconds, output) of a process, which is stopped after `seconds`."""

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    with TemporaryFile("w+") as output:
        child = subprocess.Popen(command, stdout=output, cwd=folder, preexec_fn=limit)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        output.seek(0)
        return usage.ru_utime + usage.ru_stime, output.read()


def checked_plan(files, *options):
    """(CPU seconds, plan or None) of `goap plan`. The plan is checked against the PDDL."""
    seconds, output = run(sys.executable, "-m", "goap", "plan", *files, "--json", *options)
    result = json.loads(output or "{}")
    if result.get("status") != "found":
        return seconds, None
    plan = SimpleNamespace(steps=result["plan"], cost=result["cost"], optimal=result["optimal"])
    Interpreter.of_files(*files).check(plan)
    return seconds, plan


def costs(_):
    for case in json.loads((ROOT / "pddl" / "expected.json").read_text(encoding="utf-8")):
        seconds, plan = checked_plan([ROOT / "pddl" / case[key] for key in ("domain", "problem")])
        found = plan and f"{plan.cost:g}{', proved' * plan.optimal}"
        print(f"{case['problem']}: expected {case['cost']}, found {found}, {seconds:.2f} s")


def numeric(peers):
    solved = {"goap": 0} | ({"Kairos": 0, "ENHSP": 0} if peers else {})
    for folder in sorted((ROOT / "pddl" / "numeric").iterdir()):
        files = folder / "domain.pddl", folder / "pfile2.pddl"
        results = {"goap": checked_plan(files, "--first")}
        for name, script in {"Kairos": KAIROS, "ENHSP": ENHSP}.items() if peers else ():
            seconds, output = run(peers, "-c", script, *files)
            results[name] = seconds, "Problem Solved" in output
        for name, (_, plan) in results.items():
            solved[name] += bool(plan)
        cells = (f"{n} {f'{s:.2f} s' if plan else 'none'}" for n, (s, plan) in results.items())
        print(f"{folder.name}: {', '.join(cells)}", flush=True)
    print(f"solved: {solved}")


def large_tasks():
    """Yield (name, domain file, problem text), with problems written for public domains."""
    luck = random.Random(1)

    def each(form, count):
        return " ".join(form.format(number, number + 1) for number in range(count))

    def problem(domain, objects, init, goal):
        parts = f"(:domain {domain}) (:objects {objects}) (:init {init}) (:goal (and {goal}))"
        return f"(define (problem large) {parts})"

    table = "(handempty) " + each("(clear b{0}) (ontable b{0})", 120)
    text = problem("blocks", each("b{}", 120), table, each("(on b{} b{})", 119))
    yield "120 blocks", ROOT / "ipc" / "blocks" / "domain.pddl", text
    objects = f"{each('p{}', 40)} - passenger {each('f{}', 80)} - floor"
    init = [f"(above f{low} f{high})" for high in range(80) for low in range(high)]
    for number in range(40):
        origin, destination = luck.sample(range(80), 2)
        init.append(f"(origin p{number} f{origin}) (destin p{number} f{destination})")
    text = problem("miconic", objects, f"(lift-at f0) {' '.join(init)}", each("(served p{})", 40))
    yield "an ADL lift with 80 floors", ROOT / "pddl" / "miconic-fulladl" / "domain.pddl", text


def loading(peers):
    """Times without the imports, then for the whole process."""
    with TemporaryDirectory() as folder:
        tasks = {}
        for kind in ("ipc", "pddl"):
            for case in json.loads((ROOT / kind / "expected.json").read_text(encoding="utf-8")):
                if Path(case["domain"]).parent.name:  # A classical task of a competition.
                    files = [ROOT / kind / case[key] for key in ("domain", "problem")]
                    tasks[case["problem"]] = files
        for name, domain, text in large_tasks():
            tasks[name] = [domain, Path(folder) / f"{name}.pddl"]
            tasks[name][1].write_text(text, encoding="utf-8")
        for name, files in tasks.items():
            whole, output = run(sys.executable, "-c", LOAD, *files, seconds=60)
            line = f"{name}: {output.strip()}, process {whole:.2f} s"
            if peers:
                whole, output = run(peers, "-c", TRANSLATE, *files, seconds=60, folder=folder)
                line += f"; translator {output.split()[-1]} s, process {whole:.2f} s"
            print(line, flush=True)


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (costs, numeric, loading)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--peers", metavar="PYTHON")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments.peers)
