"""Makes tuning problems that have a known solution: tests written from other costs."""

import random
from dataclasses import replace

from goap.analysis.tuning.parameters import Parameters
from goap.model.declarations import DomainTest
from goap.search.problem import WhatIf


def with_planted_tests(domain, set_ups, seed, changes=3):
    """Return (the domain with a test for each set-up, the size of a change that passes them all).

    The hidden changes have uneven fractions, so that they make no ties.
    """
    luck, parameters = random.Random(seed), Parameters(domain)
    names = [*parameters.values]
    deltas = {
        each: max(luck.uniform(-1, 2) * (abs(parameters.values[each]) + 1), lowest + 0.2)
        for each in luck.sample(names, min(changes, len(names)))
        for lowest in [parameters.lowest_deltas[each]]
    }
    hidden, tests = parameters.domain_with(deltas), {}
    for number, set_up in enumerate(set_ups):
        test = DomainTest(f"test {number}", **set_up)
        plan = WhatIf.of(test).apply(hidden).solve()
        if plan.steps:
            tests[test.name] = replace(test, **_expectations(luck, domain, test, plan))
    return replace(domain, tests=tests), sum(map(abs, deltas.values()))


def _expectations(luck, domain, test, plan):
    used = [*dict.fromkeys(domain.action(step).name for step in plan.steps)]
    usual = WhatIf.of(test).apply(domain).solve().steps
    unused = [*dict.fromkeys(a for step in usual if (a := domain.action(step).name) not in used)]
    chosen = {} if test.goal else {"chosen": domain.goal(plan.goal).name}
    return chosen | luck.choice(
        [{"uses": tuple(used[:2])}, {"avoids": tuple(unused)}, {"uses": tuple(used)}, {}]
    )
