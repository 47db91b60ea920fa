"""Seeded property test: at the edges of the numbers, kernels and intervals follow the model."""

import random

import goap
from goap import Heuristic, Options, Search
from goap.compiler.variables import stored_interval
from goap.expr.intervals import exact_interval, interval_of
from goap.search.replay import ActionResult, try_action

INTS = [0, 1, -1, 7, -3, 10**9, 2**31, 2**53 + 1, 2**62, 2**63 - 1, 1 - 2**63]
FLOATS = [0.0, 0.1, -0.3, 2.5, 1e-6, 0.0000005, 123456.789, 1e9, -1e9, 999999999.999999]


def expression(choose, whole, depth):
    if depth == 0:
        leaves = ["I", "J", "Gap", repr(choose(INTS))]
        return choose(leaves if whole else [*leaves, "X", "Y", repr(choose([*FLOATS, 1e300]))])
    forms = ["({} + {})", "({} - {})", "({} * {})", "({} // {})", "({} % {})", "-{}", "abs({})"]
    forms += [
        "min({}, {})",
        "max({}, {}, {})",
        "clamp({}, {}, {})",
        "({} if {} <= {} else I)",
        "{}",
    ]
    if not whole:
        forms += ["({} / {})", "hypot({}, {})", "curve({}, (-1, 0.7), (0.2, -3), (9, 1e9))"]
    return choose(forms).format(*(expression(choose, whole, depth - 1) for _ in range(3)))


def one_step_domain(seed):
    choose = random.Random(seed).choice
    whole = choose([True, False])
    builder = goap.DomainBuilder("edges")
    for name, values in (("I", INTS), ("J", INTS), ("X", FLOATS), ("Y", FLOATS)):
        builder.fact(name, choose(values))
    builder.optional("Gap", int, choose([None, 2, 1 - 2**63]))
    first = choose([0, 3, 2**63 - 1] if whole else [0.0, 0.3, 1e9])
    builder.fact("Out", first, min=choose([None, -5]), max=choose([None, first]))
    change = choose(["=", "+=", "-=", "*="])
    builder.action(
        "Try",
        requires=choose(
            [(), f"{choose('IX')} {choose(['<', '==', '>='])} {expression(choose, False, 0)}"]
        ),
        effects=f"Out {change} {expression(choose, whole, choose([0, 1, 2]))}",
        cost=choose([1, 1, f"1 * {expression(choose, False, 1)}"]),
    )
    builder.goal("Goal", wants="Out * 1 != start(Out)")
    return builder.build()


def test_one_step_comes_out_the_same_everywhere():
    ran = 0
    for seed in range(600):
        domain = one_step_domain(seed)
        start, action = domain.initial, domain.actions["Try"]
        step = try_action(domain, action, start)
        moved = isinstance(step, ActionResult) and step.state != start
        ran += moved
        for reference in (False, True):
            search = Search(domain, start, "Goal", Options(Heuristic.BLIND, reference=reference))
            search.advance(1)
            trace = search.trace
            assert len(trace) == 1 + moved, (seed, reference)
            if moved:
                assert (trace.nodes_with_state(step.state), trace.node(1).g) == ([1], step.cost), (
                    seed
                )
        if moved:
            result = interval_of(
                action.effects[0].result, lambda ref, s=start: exact_interval(s[ref.name], ref.type)
            )
            low, high, *_ = stored_interval(result, domain.facts["Out"])
            assert low <= step.state["Out"] <= high, seed
    assert ran > 100
