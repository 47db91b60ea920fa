import dataclasses

import pytest

import goap
from goap.model.declarations import SelectionRule
from goap.model.state import Context
from goap.search.cache import PlanCache
from goap.search.goal_selection import AgentOverrides, GoalSelection, decide
from tests.support.random_domains import random_domain

SOURCE = """
selection: {rule}
facts: {{A: false, B: false, C: false, Met: true, Never: false}}
actions:
  MakeA: {{effects: A, cost: 5}}
  MakeB: {{effects: B, cost: 3}}
  MakeC: {{effects: C, cost: 9}}
goals:
  Done: {{wants: Met, priority: 99}}
  Moot: {{wants: A, when: Never, keep_while: true, priority: 98}}
  Hopeless: {{wants: Never, priority: 97}}
  Light: {{wants: A, priority: 1, weight: 0.5}}
  Cheap: {{wants: B, priority: 10}}
  Twin: {{wants: B, priority: 10}}
  Urgent: {{wants: C, priority: 12}}
"""
GATHERER = goap.loads("""
facts: {Wood: 0, Swings: 0}
actions: {Chop: {effects: [Wood += 1, Swings += 1]}}
goals:
  Gather: {wants: Wood >= start(Wood) + 3}
  Hoard: {wants: Wood >= start(Wood) + 5}
""")


def decision(rule, **keys):
    domain = goap.loads(SOURCE.format(rule=rule))
    return decide(domain, domain.initial, **keys)


@pytest.mark.parametrize(
    ("rule", "winner", "score"),
    [("utility", "Cheap", 7), ("priority", "Urgent", 12), ("weighted", "Light", 2.5)],
)
def test_each_rule_has_its_winner_and_a_tie_goes_to_the_earlier_goal(rule, winner, score):
    chosen = decision(rule).chosen
    assert (chosen.goal, chosen.score) == (winner, score)


def test_a_tie_goes_to_the_earlier_goal_even_if_the_later_was_searched_first():
    chosen = decision("utility", goals=["Cheap", "Urgent"], bias={"Urgent": 4})
    assert [(row.score, row.verdict) for row in chosen.rows] == [(7, "chosen"), (7, "outscored")]


def test_the_table_says_why_each_goal_lost():
    verdicts = [row.verdict for row in decision("utility").rows]
    assert verdicts == [
        "satisfied",
        "irrelevant",
        "no_plan",
        "pruned",
        "chosen",
        "outscored",
        "outscored",
    ]


def test_a_running_goal_is_judged_by_keep_while():
    assert decision("utility", running="Moot").chosen.goal == "Moot"


@pytest.mark.parametrize("rule", SelectionRule)
def test_neither_pruning_nor_slicing_changes_the_winner(rule):
    for seed in range(25):
        domain = dataclasses.replace(random_domain(seed), selection=rule)
        sliced = GoalSelection(domain, domain.initial)
        while sliced.advance(1) is None:
            pass
        assert sliced.result.chosen == decide(domain, domain.initial, exhaustive=True).chosen


def test_only_the_running_goal_counts_from_when_it_was_taken_up():
    state, context = GATHERER.state({"Wood": 2}), Context(start=GATHERER.initial)
    rows = decide(GATHERER, state, context=context, running="Gather", exhaustive=True).rows
    assert [row.plan.cost for row in rows] == [1, 5]


def gather(cache, start=None, **facts):
    keys = {"goals": ["Gather"], "running": "Gather", "overrides": AgentOverrides(cache=cache)}
    return decide(GATHERER, GATHERER.state(facts), context=Context(start=start), **keys).rows[0]


def test_a_cached_plan_is_not_given_to_a_goal_that_started_elsewhere():
    cache = PlanCache(8)
    assert gather(cache, Wood=2).plan.cost == 3
    assert gather(cache, GATHERER.initial, Wood=2).plan.cost == 1


def test_a_cached_plan_is_not_given_to_a_state_whose_tally_would_overflow():
    cache = PlanCache(8)
    assert [gather(cache, Swings=swings).cached for swings in (0, 9)] == [False, True]
    assert gather(cache, Swings=2**63 - 2).verdict == "no_plan"


def test_a_full_cache_forgets_the_plan_that_has_gone_unused_for_longest():
    cache = PlanCache(2)
    hits = [gather(cache, Wood=wood).cached for wood in (0, 1, 0, 2, 0, 1)]
    assert hits == [False, False, True, False, True, False]
