"""Seeded property tests: the two kernels, and slices of any size, make one and the same search."""

import itertools
import random

import pytest

from goap import Heuristic, Limits, Options, Search
from goap.search import compiled
from goap.search.record import SearchRecord
from tests.support.random_domains import random_domain
from tests.support.seeds import seeds

HEURISTICS = [Heuristic.BLIND, Heuristic.HMAX, Heuristic.LMCUT, Heuristic.COUNT]


def story(search):
    """Everything that the search did, but not which kernel did it."""
    plan = search.run()
    trace = search.trace
    states = [trace.kernel.state(node) for node in range(len(trace))]
    return plan._replace(compiled=None), trace.columns(), states, SearchRecord.of(search).answers


@pytest.mark.skipif(not compiled.INSTALLED, reason="no compiled kernel")
@pytest.mark.parametrize("unbounded", [False, True])
def test_both_kernels_expand_the_same_nodes_in_the_same_order(unbounded):
    for seed in seeds(60 if unbounded else 200):
        domain = random_domain(seed, unbounded=unbounded)
        for heuristic, max_depth in itertools.product(HEURISTICS, (None, 1 + seed % 4)):
            fast, plain = (
                Search(domain, domain.initial, "Goal", options)
                for reference in (False, True)
                for options in [
                    Options(heuristic, False, Limits(300, max_depth), reference=reference)
                ]
            )
            assert story(fast) == story(plain), (seed, heuristic, max_depth)
            assert (fast.result.compiled, plain.result.compiled) == (True, False)


@pytest.mark.parametrize("kind", ["default", "reference", "backward"])
def test_a_search_advanced_in_slices_equals_one_run_whole(kind):
    for seed in seeds(100):
        domain = random_domain(seed, plain=kind == "backward")
        limits = Limits(*random.Random(seed).choice([(None, None), (3, None), (None, 2)]))
        options = Options(
            HEURISTICS[seed % 4], kind == "backward", limits, reference=kind == "reference"
        )
        whole, sliced = (Search(domain, domain.initial, "Goal", options) for _ in range(2))
        for size in itertools.cycle((1, 0, 3)):
            before = sliced.expanded
            if sliced.advance(size):
                break
            assert sliced.expanded == before + size
        assert story(sliced) == story(whole), seed
