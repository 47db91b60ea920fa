"""The verdicts that tests/csharp also gets from a real game, and those that it cannot."""

from dataclasses import replace

import pytest

import goap
from goap.explain.audit import AuditVerdict, audit_plan
from goap.history.moment import AgentDetails, Choice, Moment
from goap.search.decision import Decision, GoalRow, Verdict

DOMAIN = goap.sample("woodcutter")
BEST = ("GetAxe", "ChopWood", "DeliverWood")


def reported(steps, cost, domain=DOMAIN):
    plan = goap.Plan(
        goap.Status.FOUND if steps else goap.Status.UNREACHABLE, "Deliver", steps, cost
    )
    decision = Decision(domain.selection, (GoalRow("Deliver", Verdict.CHOSEN, plan=plan),))
    return Moment(
        domain, domain.initial, Choice(domain.initial, decision, plan, {}), planner="Ours"
    )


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


@pytest.mark.parametrize(
    ("procedural", "steps", "verdict"),
    [
        ("ChopWood", BEST[1:], AuditVerdict.UNDECIDED),
        ("ChopWood", ("DeliverWood", "ChopWood"), AuditVerdict.INVALID),
        ("ChopWood", ("GatherBranches", "DeliverWood"), AuditVerdict.UNDECIDED),
        ("GatherBranches", BEST, AuditVerdict.UNDECIDED),
        ("GatherBranches", (*BEST, *BEST[1:]), AuditVerdict.DEARER),
        ("DeliverWood", (), AuditVerdict.UNDECIDED),
    ],
)
def test_nothing_is_concluded_from_a_procedural_action(procedural, steps, verdict):
    moment = reported(steps, 7 if steps else None)
    moment = replace(moment, details=AgentDetails(procedural=(procedural,)))
    assert audit_plan(moment).verdict is verdict


@pytest.mark.parametrize(("own", "verdict"), [(1, "undecided"), (8, "dearer"), (None, "dearer")])
def test_a_step_with_a_cost_of_its_own_is_not_compared_by_the_domains(own, verdict):
    moment = reported(("GatherBranches", "DeliverWood"), 9)
    assert (
        audit_plan(replace(moment, choice=replace(moment.choice, costs=(own,)))).verdict == verdict
    )


@pytest.mark.parametrize("keys", ["cost: 1", "cost: target.girth", "go: true"])
def test_targets_that_the_game_did_not_list_prove_nothing(keys):
    domain = goap.loads(
        f"facts: {{Wood: false}}\nactions: {{Chop: {{target: Tree, effects: Wood, {keys}}}}}\n"
        "goals: {Deliver: {wants: Wood}}"
    )
    for steps in (("Chop(oak)",), ()):
        moment = reported(steps, 1 if steps else None, domain)
        assert audit_plan(moment).verdict is AuditVerdict.UNDECIDED


@pytest.mark.parametrize(("steps", "cost"), [(BEST, 7), ((), None)])
def test_a_search_that_is_cut_short_proves_nothing(steps, cost):
    limited = replace(DOMAIN, limits=goap.Limits(max_expansions=1))
    assert audit_plan(reported(steps, cost, limited)).verdict is AuditVerdict.UNDECIDED
