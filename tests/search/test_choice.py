import dataclasses

import pytest

import goap
from goap.model.goals import Selection
from goap.search.choice import Deliberation, decide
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


@pytest.mark.parametrize("rule", Selection)
def test_neither_pruning_nor_slicing_changes_the_winner(rule):
    for seed in range(25):
        domain = dataclasses.replace(random_domain(seed), selection=rule)
        sliced = Deliberation(domain, domain.initial)
        while sliced.advance(1) is None:
            pass
        assert sliced.result.chosen == decide(domain, domain.initial, exhaustive=True).chosen
