import pytest

import goap
from goap import Heuristic, Limits, Options, Search
from goap.explain.expansion import (
    MAX_LISTED_VARIANTS,
    AttemptOutcome,
    explain_expansion,
    node_filter,
    preview_actions,
)
from goap.model.state import Context
from goap.search.context import goal_variants
from tests.support.forest import FOREST, forest
from tests.support.random_domains import random_domain
from tests.support.random_worlds import random_world
from tests.support.seeds import seeds

KEPT = AttemptOutcome.NEW, AttemptOutcome.IMPROVED, AttemptOutcome.REOPENED, AttemptOutcome.DEAD_END


def report(trace, step):
    closed = {trace.expansion(n).node for n in range(1, step)}
    return explain_expansion(trace, step, closed.__contains__)


def traced(domain, goal, options=None):
    search = Search(domain, domain.initial, goal, options or Options())
    search.run()
    return search.trace


def details(attempts):
    return {attempt.action: attempt.detail for attempt in attempts}


def test_a_step_tells_what_became_of_every_action():
    trace = traced(goap.sample("woodcutter"), "Deliver")
    assert report(trace, 2).headline == "Took GetAxe: it has the lowest f, 7."
    assert details(report(trace, 2).attempts) == {
        "ChopWood": "new, f 7",
        "GatherBranches": "new, f 11",
        "Sleep": "already reached for 2",
        "GetAxe": "needs AxeOnRack",
        "DeliverWood": "needs HasWood",
    }
    assert report(trace, 4).summary == "It meets Deliver: a plan of 3 steps that costs 7."


def test_a_node_that_is_still_open_tells_what_could_run():
    trace = traced(goap.sample("woodcutter"), "Deliver")
    gathered = next(n for n in trace.expansion(1).children if trace.node(n).g == 8)
    assert details(preview_actions(trace, gathered))["DeliverWood"] == "would reach g 9"


def test_a_backward_step_tells_what_would_break_and_what_is_ruled_out():
    domain = goap.loads(
        """
        facts: {Fed: false, Clean: true, Home: true}
        actions:
          Cook: {effects: [Fed, not Clean]}
          DineOut: {requires: not Home, effects: Fed}
          Order: {effects: Fed, cost: 3}
          Leave: {effects: not Home}
        goals: {Evening: {wants: [Fed, Clean, Home]}}
        """,
        "evening.yaml",
    )
    trace = traced(domain, "Evening", Options(backward=True))
    assert details(report(trace, 1).attempts) == {
        "Order": "new, f 3",
        "Cook": "would break Clean",
        "DineOut": "needs not Home, which is ruled out",
        "Leave": "provides no open condition",
    }
    assert report(trace, 2).summary.startswith("Its conditions hold at the start: a plan of 1 step")


def test_an_inconsistent_heuristic_reopens_a_closed_node():
    domain = goap.loads(
        """
        facts: {At: {type: int, min: 0, max: 3, initial: 0}}
        actions:
          Leap: {requires: At == 0, effects: At = 2, cost: 3}
          Walk: {requires: At < 2, effects: At += 1}
          Climb: {requires: At == 2, effects: At = 3, cost: 9}
        goals: {Top: {wants: At == 3, heuristic: 5 if At == 1 else 0}}
        """,
        "hill.yaml",
    )
    step = report(traced(domain, "Top"), 3)
    assert step.summary == "1 action can run from here: Walk reopens a closed node."


@pytest.mark.parametrize("backward", [False, True])
def test_a_report_agrees_with_the_nodes_that_the_search_kept(backward):
    seen = set()
    for seed in seeds(80):
        heuristic = Heuristic.HMAX if seed % 2 else Heuristic.BLIND
        options = Options(heuristic, backward, Limits(12, 3))
        trace = traced(random_domain(seed, plain=backward), "Goal", options)
        for step in range(1, trace.steps + 1):
            attempts = report(trace, step).attempts
            kept = [attempt for attempt in attempts if attempt.outcome in KEPT]
            assert sorted(attempt.node for attempt in kept) == list(trace.expansion(step).children)
            assert not any("total cost overflows" in attempt.detail for attempt in attempts)
            seen |= {attempt.outcome for attempt in attempts}
    own = (
        {AttemptOutcome.UNHELPFUL}
        if backward
        else {AttemptOutcome.UNAVAILABLE, AttemptOutcome.IMPROVED}
    )
    assert seen >= own | {
        AttemptOutcome.NEW,
        AttemptOutcome.DEAD_END,
        AttemptOutcome.DUPLICATE,
        AttemptOutcome.TOO_DEEP,
        AttemptOutcome.BLOCKED,
    }


@pytest.mark.parametrize("heuristic", [Heuristic.HMAX, Heuristic.DEMAND])
def test_with_targets_a_report_agrees_with_the_nodes_that_the_search_kept(heuristic):
    variants = 0
    for domain in map(random_world, seeds(25)):
        for goal in goal_variants(domain, "Goal", Context())[:1]:
            trace = traced(domain, goal, Options(heuristic, limits=Limits(8)))
            for step in range(1, trace.steps + 1):
                attempts = report(trace, step).attempts
                kept = [attempt for attempt in attempts if attempt.outcome in KEPT]
                assert sorted(each.node for each in kept) == list(trace.expansion(step).children)
                assert not any("total cost overflows" in each.detail for each in attempts)
                variants += sum("(" in each.action for each in kept)
    assert variants > 50


def test_a_report_lists_one_batch_of_candidates_and_the_continuation_for_the_rest():
    trace = traced(
        forest(1000, source=FOREST.replace(">= 3", ">= 12")),
        "Stock",
        Options(Heuristic.BLIND, limits=Limits(400)),
    )
    first = report(trace, 1)
    more = next(attempt for attempt in first.attempts if not attempt.repeats)
    assert (more.label, trace.node(more.node).repeats) == ("more candidates for Fell", 0)
    assert first.summary.endswith("Costlier candidates for Fell wait in the open list.")
    step = next(n for n in range(1, trace.steps + 1) if trace.expansion(n).node == more.node)
    continued = report(trace, step)
    assert continued.headline.startswith("Took more candidates for Fell")
    assert {attempt.action.partition("(")[0] for attempt in continued.attempts} == {"Fell"}
    assert len(continued.attempts) <= MAX_LISTED_VARIANTS + 2


def test_an_action_with_no_usable_candidate_says_what_they_lack():
    trace = traced(forest(2), "Stock", Options(Heuristic.BLIND))
    bare = next(n for n in range(len(trace)) if trace.state(n)["Logs"] == 2)
    assert details(preview_actions(trace, bare))["Fell"] == "no Tree has logs >= 1"


def test_nodes_can_be_filtered_by_an_attribute_of_a_target_fact():
    source = FOREST.replace("Logs: 0,", "Logs: 0, Last: {type: target},")
    domain = forest(3, logs=2, source=source.replace("Logs += 1", "Logs += 1, Last = target"))
    trace = traced(domain, "Stock", Options(Heuristic.BLIND))
    passed = filter(node_filter(trace, "Last.logs == 0"), range(len(trace)))
    assert [node.action for node in trace.path(next(passed))[1:]] == ["Fell(t1)"] * 2
