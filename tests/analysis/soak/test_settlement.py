"""A soak is quiet on the settlement, and finds each bug that is planted in it."""

import pytest

import goap
from goap.analysis.soak import soak
from tests.support.planted_bugs import BUGS, forester_with

EXPECTED = {
    "the spear does not fit through the door": ("stuck", "Replant", 200, 14),
    "a fence matters less from nearby": ("dithering", "Farm", 100, 0),
    "a meal takes ten minutes": ("dithering", "Eat", 600, 0),
    "wounds come last": ("starved", "Heal", 300, 0),
    "a crate is stowed with empty hands": ("never-used", "StowCrate", 600, 0),
    "a second wheel replaces the first": ("starved", "SellCarts", 300, 0),
}
"""For each bug: its finding, and the length and the seed of a run that has it."""


@pytest.mark.parametrize("name", ["forester", "smith"])
@pytest.mark.slow
def test_the_sound_settlement_has_no_finding(name):
    assert soak(goap.sample(name), runs=10) == []


@pytest.mark.parametrize("bug", BUGS)
@pytest.mark.slow
def test_a_planted_bug_is_found_and_needs_few_disturbances(bug):
    code, subject, seconds, seed = EXPECTED[bug]
    findings = soak(forester_with(bug), runs=1, seconds=seconds, seed=seed)
    [finding] = [each for each in findings if (each.code, each.subject) == (code, subject)]
    assert code == "never-used" or len(finding.shortest.causes) <= 4
