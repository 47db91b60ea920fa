import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from threading import Event

import pytest

import goap
from goap.analysis.axes import Axis, axis_of
from goap.analysis.sweep import sweep
from goap.model.state import Context
from goap.search.problem import WhatIf
from tests.support.hauling import HAULING

TEXT = """
facts:
  Hunger: {type: int, min: 0, max: 3, initial: 0}
  HasFood: false
  Safe: true
actions:
  Nibble: {requires: HasFood, effects: Hunger -= 1}
  Hide: {effects: Safe, cost: 7}
goals:
  Eat: {wants: Hunger == 0, when: Hunger >= 2}
  Flee: {wants: Safe, priority: 50}
"""
DOMAIN = goap.loads(TEXT)
X, Y = axis_of(DOMAIN, "Hunger"), axis_of(DOMAIN, "HasFood")


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


def with_cost(cost):
    builder = goap.DomainBuilder("priced")
    builder.fact("Hunger", 0)
    builder.fact("HasFood", False)
    builder.action("Go", effects="Hunger = -1", cost=goap.computed(cost, reads=["HasFood"]))
    builder.goal("Gone", wants="Hunger < 0")
    return builder.build()


def test_costs_no_goal_and_no_plan_are_told_apart():
    result = sweep(DOMAIN, X, Y)
    assert [[plan.cost or plan.status for plan, *_ in row] for row in result.rows] == [
        ["no_goal", "no_goal", "unreachable", "unreachable"],
        ["no_goal", "no_goal", 2, 3],
    ]
    assert result.values_at(3, 1) == {"Hunger": 3, "HasFood": True}


def test_everything_else_is_as_the_set_up_says():
    rows = sweep(DOMAIN, X, Y, WhatIf(state={"Safe": False}, costs={"Hide": 4})).rows
    assert {(plan.goal, plan.cost) for row in rows for plan, *_ in row} == {("Flee", 4)}


def test_a_cell_names_the_higher_goal_that_has_no_plan_there():
    what_if = WhatIf(state={"Safe": False}, disabled=frozenset({"Hide"}))
    row = sweep(DOMAIN, X, Y, what_if).rows[1]
    assert [(cell.plan.goal, cell.blocked) for cell in row[1:3]] == [
        ("Flee", None),
        ("Eat", "Flee"),
    ]


def test_callables_are_given_the_context():
    rows = sweep(with_cost(lambda state, owner: owner), X, Y, context=Context(owner=6)).rows
    assert rows[0][0].plan.cost == 6


@pytest.mark.parametrize("goal", [None, "Eat"])
def test_the_sweeps_own_limit_leaves_a_cell_undecided_and_the_domains_does_not(goal):
    strict = goap.loads(f"{TEXT}limits: {{max_expansions: 1}}")
    for domain, undecided in ((DOMAIN, "Eat"), (strict, None)):
        cell = sweep(domain, X, Y, WhatIf(goal=goal), max_expansions=1).rows[1][3]
        assert (cell.plan.status, cell.undecided) == ("expansion_limit", undecided)


def test_a_winner_is_in_doubt_if_another_goals_search_was_cut_short():
    what_if = WhatIf(state={"Safe": False}, costs={"Hide": 60})
    limited, complete = (sweep(DOMAIN, X, Y, what_if, max_expansions=n).rows[1][3] for n in (2, 99))
    assert (limited.plan.goal, limited.undecided) == ("Flee", "Eat")
    assert (complete.plan.goal, complete.undecided) == ("Eat", None)


def test_threads_and_processes_give_the_same_map_and_progress(processes):
    what_if = WhatIf(costs={"Nibble": 0.5})
    with ThreadPoolExecutor(2) as threads:
        for executor in (None, threads, processes):
            reports = {}
            result = sweep(DOMAIN, X, Y, what_if, executor=executor, progress=reports.__setitem__)
            assert result == sweep(DOMAIN, X, Y, what_if)
            assert reports == {1: 2, 2: 2}


def test_callable_that_cannot_be_pickled_is_explained(processes):
    with pytest.raises(goap.GoapError, match="or use threads"):
        sweep(with_cost(lambda state: 1), X, Y, executor=processes)


def test_cancelling_withdraws_the_rows_that_have_not_begun():
    begun, released, asked = Event(), Event(), set()

    def cost(state):
        asked.add(state["HasFood"])
        begun.set()
        return released.wait()

    with ThreadPoolExecutor(1) as thread:
        with pytest.raises(goap.CancelledError):
            sweep(with_cost(cost), X, Y, executor=thread, cancelled=begun.is_set)
        released.set()
    assert asked == {False}


def test_sweep_on_the_calling_thread_can_be_cancelled():
    done = []
    with pytest.raises(goap.CancelledError):
        sweep(
            DOMAIN,
            X,
            Y,
            progress=lambda *reports: done.append(reports),
            cancelled=lambda: bool(done),
        )
    assert done == [(1, 2)]


def test_one_fact_twice_is_refused():
    with pytest.raises(goap.GoapError, match="'Hunger' twice"):
        sweep(DOMAIN, X, Axis("Hunger", (1,)))


def test_a_sweep_travels_and_keeps_a_held_goal():
    domain = goap.loads(HAULING.replace("Logs += 1]", "Logs += 1, not Sheltered]"))
    result = sweep(domain, axis_of(domain, "Storm"), axis_of(domain, "Sheltered"))
    assert [[cell.plan.goal for cell in row] for row in result.rows] == [
        ["Stock", "Hide"],
        ["Stock", "Haul"],
    ]
    assert result.rows[0][0].plan.cost == 10
    assert result.rows[1][1].blocked == "Stock"


def test_the_axis_of_a_target_fact_has_the_candidates_that_it_can_name():
    domain = goap.loads(HAULING)
    result = sweep(
        domain, axis_of(domain, "Holding"), axis_of(domain, "Storm"), WhatIf(goal="Haul")
    )
    assert result.x.values == (None, "red")
    assert [cell.plan.steps for cell in result.rows[0]] == [
        ("Lift(red)", "Tip(bin)"),
        ("Tip(bin)",),
    ]
