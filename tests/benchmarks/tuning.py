"""Times `tune` on 20 tests of the settlement's smith, written from hidden costs and priorities.

Run with `python -m tests.benchmarks.tuning`.
"""

import itertools
import time

import goap
from goap.analysis.checks import check
from goap.analysis.tuning import tune
from tests.support.planted_tuning import with_planted_tests

STATES = [
    {"Hunger": hunger, "Energy": energy, "Health": health}
    for hunger, energy, health in itertools.product((20, 65, 90), (10, 100), (60, 100))
]


def main():
    smith = goap.sample("smith")
    goals = [name for name, goal in smith.goals.items() if not goal.hold][-8:]
    set_ups = [{"state": state} for state in STATES] + [{"goal": goal} for goal in goals]
    set_ups += [{"state": STATES[-1], "claims": {"small crate": 1, "bramble": 1}}] * 4
    for seed in range(5):
        domain, planted = with_planted_tests(smith, set_ups, seed, changes=60)
        failing = len(check(domain, only=["test-failed"]))
        began = time.process_time()
        tuning = tune(domain)
        total = sum(abs(each.new - each.old) for each in tuning.changes)
        print(
            f"{len(domain.tests)} tests, {failing} failing: {time.process_time() - began:.2f} s;",
            f"{len(tuning.changes)} changes of {total:.1f} in all (planted: {planted:.0f})",
            *tuning.conflict,
        )


if __name__ == "__main__":
    main()
