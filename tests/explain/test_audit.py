"""The verdicts that tests/csharp also gets from a real game, and those that it cannot."""

from dataclasses import replace

import pytest

import goap
from goap.explain.audit import AuditVerdict, audit_plan
from goap.history.moment import Moment
from goap.search.goal_selection import GoalSelection

DOMAIN = goap.sample("woodcutter")
BEST = ("GetAxe", "ChopWood", "DeliverWood")


def reported(steps, cost, domain=DOMAIN):
    moment = Moment.of(GoalSelection(DOMAIN, DOMAIN.initial))
    plan = goap.Plan(
        goap.Status.FOUND if steps else goap.Status.UNREACHABLE, "Deliver", steps, cost
    )
    return replace(moment, domain=domain, choice=replace(moment.choice, plan=plan), planner="Ours")


def test_this_runtimes_own_plans_are_not_audited():
    assert audit_plan(replace(reported(BEST, 7), planner="")) is None


@pytest.mark.parametrize(
    ("steps", "cost", "verdict"),
    [
        (BEST, 7.0000004, AuditVerdict.AGREES),
        (("GatherBranches", "DeliverWood"), 1, AuditVerdict.DEARER),
        (BEST[:2], 6, AuditVerdict.INVALID),
        ((), None, AuditVerdict.MISSED),
    ],
)
def test_a_plan_is_judged_by_the_domain(steps, cost, verdict):
    found = audit_plan(reported(steps, cost))
    assert (found.verdict, found.is_ok) == (verdict, verdict is AuditVerdict.AGREES)
    assert found.search.rerun(DOMAIN).run().steps == BEST


def test_a_cost_that_the_domain_does_not_bear_out_is_pointed_out():
    assert audit_plan(reported(BEST, 3)).summary.endswith(
        "gave its cost as 3, and by the domain that it reported it is 7."
    )


@pytest.mark.parametrize(("steps", "cost"), [(BEST, 7), ((), None)])
def test_a_search_that_is_cut_short_proves_nothing(steps, cost):
    limited = replace(DOMAIN, limits=goap.Limits(max_expansions=1))
    assert audit_plan(reported(steps, cost, limited)).verdict is AuditVerdict.UNDECIDED
