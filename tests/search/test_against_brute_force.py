"""Seeded property tests: whatever the heuristic, direction or cap, the plan is the cheapest."""

import itertools
from collections import Counter
from functools import cache

import pytest

import goap
from goap import Heuristic, Limits, Options, Search, Status
from goap.compiler.reachability import is_goal_unreachable
from tests.support.random_domains import cheapest, random_domain
from tests.support.seeds import seeds

ADMISSIBLE = [Heuristic.AUTO, Heuristic.BLIND, Heuristic.HMAX, Heuristic.LMCUT]
SEEDS = seeds(200)


def check(seed, domain, max_depth, *, backward=False):
    best = cheapest(domain, max_depth)
    for heuristic, reference in itertools.product(ADMISSIBLE, {True, backward}):
        options = Options(heuristic, backward, Limits(None, max_depth), reference=reference)
        plan = Search(domain, domain.initial, "Goal", options).run()
        assert plan.cost == best, (seed, options)
        if plan:
            replayed = goap.replay(domain, plan.steps, goal="Goal")
            assert (replayed.fault, replayed.cost, plan.optimal) == (None, best, True), seed
            assert max_depth is None or len(plan.steps) <= max_depth
        else:
            assert plan.status is Status.UNREACHABLE or max_depth is not None, (seed, options)
    return plan


@pytest.mark.parametrize("backward", [False, True])
def test_the_plan_is_the_cheapest(backward):
    plans = [check(s, random_domain(s, plain=backward), None, backward=backward) for s in SEEDS]
    outcomes = Counter(plan.status for plan in plans)
    assert min(outcomes[Status.FOUND], outcomes[Status.UNREACHABLE]) > len(SEEDS) / 20
    assert sum(len(plan.steps) >= 3 for plan in plans) > len(SEEDS) / 10


@pytest.mark.parametrize("backward", [False, True])
def test_under_a_depth_cap_the_plan_is_the_cheapest_that_fits(backward):
    for seed in SEEDS:
        domain = random_domain(seed, plain=backward)
        plan = check(seed, domain, seed % 4, backward=backward)
        if plan.status is Status.UNREACHABLE:
            assert cheapest(domain) is None, seed


@pytest.mark.parametrize("backward", [False, True])
def test_a_counter_without_a_bound_does_not_change_the_answer(backward):
    for seed in seeds(60):
        check(seed, random_domain(seed, plain=backward, unbounded=True), 4, backward=backward)


@cache
def remaining_from(seed, state):
    domain = random_domain(seed)
    return cheapest(domain, state=state, start=domain.initial)


@pytest.mark.parametrize("heuristic", [Heuristic.HMAX, Heuristic.LMCUT])
def test_no_node_is_overestimated(heuristic):
    for seed in SEEDS:
        domain = random_domain(seed)
        search = Search(domain, domain.initial, "Goal", Options(heuristic))
        search.run()
        trace = search.trace
        for node in map(trace.node, range(1, min(len(trace), 5))):
            remaining = remaining_from(seed, trace.state(node.id))
            assert remaining is None or node.h <= remaining, (seed, node)


def test_intervals_rule_out_only_goals_that_have_no_plan():
    proved = 0
    for seed in SEEDS:
        domain = random_domain(seed)
        task = Search(domain, domain.initial, "Goal").trace.task
        if is_goal_unreachable(task, domain.initial.row, domain.initial.row):
            proved += 1
            assert cheapest(domain) is None, seed
    assert proved > len(SEEDS) / 20
