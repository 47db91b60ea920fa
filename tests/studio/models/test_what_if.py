from dataclasses import replace
from pathlib import Path

import goap
from goap.search.problem import WhatIf
from studio.models.what_if import plan_moment

SHIPYARD = Path(__file__).parents[3] / "docs" / "shipyard.yaml"


def test_under_a_very_high_limit_the_first_plan_is_shown_before_the_search_goes_on():
    domain = replace(goap.load(SHIPYARD), limits=goap.Limits(20_000_000))
    problem = WhatIf().apply(domain)
    first = next(plan_moment(problem, lambda: False)).plan
    assert first.steps == goap.plan(domain, first=True).steps
    assert not first.optimal
