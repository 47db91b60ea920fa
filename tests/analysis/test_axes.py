import pytest

import goap
from goap.analysis.axes import axis_of

DOMAIN = goap.loads("""
facts:
  Armed: false
  Mood: {values: [Calm, Wary], optional: true}
  At: {type: target, initial: oak}
  Ammo: {type: int, min: 1, max: 4, initial: 1}
  Energy: {type: int, min: 0, max: 100, initial: 0}
  Distance: 999.0
  Debt: 0
  Idle: 0
  Tired: {belief: Energy < 45}
goals:
  Close: {wants: [Distance <= 1.6, Debt > -8, At == elm]}
""")


@pytest.mark.parametrize(
    ("fact", "values"),
    [
        ("Armed", [False, True]),
        ("Mood", [None, "Calm", "Wary"]),
        ("At", [None, "elm", "oak"]),
        ("Ammo", [1, 2, 3, 4]),
        ("Energy", range(0, 101, 2)),
        ("Distance", [step / 20 for step in range(41)]),
        ("Debt", range(-10, 3)),
        ("Idle", range(11)),
    ],
)
def test_axis_covers_what_matters_of_a_fact(fact, values):
    assert axis_of(DOMAIN, fact).values == tuple(values)


def test_unbounded_axis_reaches_the_current_value():
    assert axis_of(DOMAIN, "Debt", DOMAIN.state({"Debt": 30})).nearest(30) is not None


def test_chosen_range_is_kept_within_the_fact_s_own():
    axis = axis_of(DOMAIN, "Energy", steps=4, low=35, high=115)
    assert axis.values == (35, 40, 60, 80, 100)
    assert [axis.nearest(value) for value in (35, 71, 34, None)] == [0, 3, None, None]


@pytest.mark.parametrize(
    ("fact", "options", "cause"),
    [
        ("Tired", {}, "is a belief"),
        ("Amo", {}, "did you mean 'Ammo'"),
        ("Debt", {"low": 5, "high": 1}, "cannot go from 5 to 1"),
    ],
)
def test_impossible_axis_is_refused(fact, options, cause):
    with pytest.raises(goap.DomainError, match=cause):
        axis_of(DOMAIN, fact, **options)
