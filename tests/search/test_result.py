"""How a plan is put into words."""

import pytest

from goap import Plan, Status
from goap.search.result import format_gap, format_steps


def test_only_a_long_plan_folds_its_repeats():
    short = Plan(Status.FOUND, "G", ("Go", "Chop", "Chop"), 7, True, bound=7)
    long = Plan(Status.FOUND, "G", ("Go", *["Chop"] * 8, "Go", "Chop"), 334, bound=310)
    assert str(short) == "Go > Chop > Chop (cost 7)"
    assert str(long) == "Go > Chop ×8 > Go > Chop (cost 334, at most 8% over the cheapest)"


@pytest.mark.parametrize(
    ("cost", "bound", "text"),
    [
        (110, 100, "at most 10% over the cheapest"),
        (100.001, 100, "at most 1% over the cheapest"),
        (100, 100, "the cheapest"),
        (9, 1, "at most 800% over the cheapest"),
        (10, 1, "not proved the cheapest"),
        (100, 0.01, "not proved the cheapest"),
        (100, None, "not proved the cheapest"),
    ],
)
def test_the_gap_is_never_understated(cost, bound, text):
    assert format_gap(cost, bound) == text


def test_a_long_plan_folds_a_repeated_sequence():
    steps = ["Axe", *["Out", "Chop", "Chop", "Back"] * 3, "Out", "Chop", "Back"]
    assert format_steps(steps) == "Axe > (Out > Chop ×2 > Back) ×3 > Out > Chop > Back"
