"""A soak against its target: `python -m tests.benchmarks.soak`."""

import time

import goap
from goap.analysis.parallel import process_pool
from goap.analysis.soak import soak
from tests.benchmarks.agents import report

if __name__ == "__main__":
    domain = goap.sample("woodcutter_world")
    for label, workers in ("one core", 1), ("all cores", None):
        began = time.perf_counter()
        with process_pool(domain, workers) as pool:
            findings = soak(domain, runs=100, seconds=600, executor=pool)
        took = time.perf_counter() - began
        figure = f"{took:.1f} s, {len(findings)} findings"
        report(f"1,000 minutes of the woodcutter, on {label}", figure, "60 s", took < 60)
