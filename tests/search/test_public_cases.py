"""Domains of public GOAP projects, and the faults that their users reported."""

import pytest

import goap
from tests.support.outside_data import ROOT, expected


@pytest.mark.parametrize("case", expected("cases"))
def test_case_gives_its_status_and_cost(case):
    domain = goap.load(ROOT / "cases" / case["file"])
    state = domain.state(scenario=case["scenario"])
    limits = goap.Limits(20_000, case["max_depth"])
    for heuristic in ("auto", "blind", "hmax", "lmcut"):
        for reference in (False, True):
            options = goap.Options(goap.Heuristic(heuristic), limits=limits, reference=reference)
            plan = goap.Search(domain, state, case["goal"], options).run()
            assert plan.status in (case["status"], case.get("also_right")), options
            assert plan.cost == case["cost"], options
            assert not plan or goap.replay(domain, plan.steps, state, goal=case["goal"]).valid
