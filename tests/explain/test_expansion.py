import goap
from goap import Heuristic, Limits, Options, Search
from goap.explain.expansion import Fate, account
from tests.support.random_domains import random_domain


def test_a_step_tells_what_became_of_every_action():
    domain = goap.sample("woodcutter")
    search = Search(domain, domain.initial, "Deliver")
    search.run()
    step = account(search, 2)
    assert step.headline == "Took GetAxe: it has the lowest f, 7."
    assert {trial.action: trial.detail for trial in step.trials} == {
        "ChopWood": "new, f 7",
        "GatherBranches": "new, f 11",
        "Sleep": "already reached for 2",
        "GetAxe": "needs AxeOnRack",
        "DeliverWood": "needs HasWood",
    }
    assert account(search, 4).sequel == "It meets Deliver: a plan of 3 steps that costs 7."


def test_an_account_agrees_with_the_nodes_that_the_search_kept():
    seen = set()
    for seed in range(80):
        domain = random_domain(seed)
        options = Options(Heuristic.HMAX if seed % 2 else Heuristic.BLIND, limits=Limits(12, 3))
        search = Search(domain, domain.initial, "Goal", options)
        search.run()
        for step in range(1, search.expanded + 1):
            trials = account(search, step).trials
            kept = [t for t in trials if t.fate in (Fate.NEW, Fate.IMPROVED, Fate.DEAD_END)]
            assert sorted(t.node.id for t in kept) == list(search.trace.expansion(step).children)
            assert all(t.node.g == t.g for t in kept)
            assert not any("total cost overflows" in t.detail for t in trials)
            seen |= {trial.fate for trial in trials}
    assert seen == set(Fate) - {Fate.DISABLED}
