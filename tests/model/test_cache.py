import gc
import weakref

import pytest

import goap
from goap.analysis.graph.flow import domain_flow
from goap.model.cache import BoundedCache, cached_per_domain, drop_cached_results


def test_a_result_is_computed_once_for_each_domain_and_arguments():
    calls = []

    @cached_per_domain
    def record_call(domain, number):
        calls.append((domain.name, number))

    farmer, woodcutter = goap.sample("farmer"), goap.sample("woodcutter")
    for domain, number in [(farmer, 1), (farmer, 2), (woodcutter, 1)] * 2:
        record_call(domain, number)
    assert calls == [(farmer.name, 1), (farmer.name, 2), (woodcutter.name, 1)]


def test_results_do_not_keep_their_domain_alive():
    domain = goap.sample("farmer")
    assert goap.plan(domain)
    reference = weakref.ref(domain)
    del domain
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("sample", ["farmer", "settlement"])
def test_a_domain_without_its_results_plans_alike_and_needs_no_garbage_collection(sample):
    domain = goap.sample(sample)
    steps = goap.plan(domain).steps
    drop_cached_results(domain)
    assert goap.plan(domain).steps == steps
    gc.collect()
    gc.disable()
    try:
        references = weakref.ref(domain), weakref.ref(domain_flow(domain))
        drop_cached_results(domain)
        del domain
        assert [each() for each in references] == [None, None]
    finally:
        gc.enable()


def test_a_full_cache_drops_its_oldest_entry():
    cache = BoundedCache(2)
    for key in "abac":
        cache.add(key, key.upper())
    assert cache == {"b": "B", "c": "C"}
