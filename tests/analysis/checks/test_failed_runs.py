"""Tests of a run: `run`, `at`, `completes`, `never`, `always` and `eventually`."""

import json
from types import SimpleNamespace

import pytest

import goap
from goap.analysis.checks import check
from goap.formats.writer import dumps
from goap.testing import assert_tests_pass
from tests.support.commands import goap_says

HERO = """
facts: {Danger: false, Safe: false, Paid: false, Rain: false, Health: {max: 10, initial: 10}}
targets: {Hut: {near: {position: [9, 0]}, far: {position: [-21, 0]}}}
actions:
  Flee: {target: Hut, go: true, effects: Safe}
  Fight: {effects: [Safe, Health -= 4], cost: 50}
  Dig: {effects: Paid, duration: 4}
goals:
  Live: {when: Danger, wants: Safe, priority: 90, then: [not Danger, not Safe]}
  Work: {wants: Paid, then: not Paid}
world:
  bleeds: {every: 1, when: Danger, effects: Health -= 1}
  rain: {about_every: 30, effects: Rain}
"""
DANGER = "run: 30, at: {5: {Danger: true}}"


def hero(keys):
    return goap.loads(f"{HERO}tests:\n  it: {{{keys}}}")


@pytest.mark.parametrize(
    "keys",
    [
        f"{DANGER}, completes: [Live, Work], always: Health > 0, never: [Fight, Flee(far)]",
        f"{DANGER}, chosen: Work, eventually: Safe",
        f"{DANGER}, disabled: Flee(near), always: Health > 0, eventually: Health < 5",
        f"{DANGER}, position: [-21, 0], never: Flee(near), always: Health >= 9",
        "run: 4, eventually: Paid, completes: Work",
        "run: 9, at: {2: {Rain: true, Health: 5}}, always: Rain or Health == 10",
        "run: 9, at: {2: {Health: 5, Rain: true}}, always: Rain or Health == 10",
        "run: 1, at: {0: {Health: 5}}, always: Health == 5",
    ],
)
def test_a_run_that_passes(keys):
    assert_tests_pass(hero(keys))


@pytest.mark.parametrize(
    ("keys", "t", "message"),
    [
        (f"{DANGER}, never: Live", 5.05, "expects 'Live' never to start, but it does at 5.05 s."),
        (f"{DANGER}, costs: {{Fight: 1}}, never: Fight", 5.05, "'Fight' never"),
        (f"{DANGER}, never: Flee", 5.05, "'Flee' never"),
        (f"{DANGER}, always: Health > 8, completes: Work", 7, "but at 7 s Health is 8."),
        ("run: 3.9, completes: Work", 3.9, "'Work' to be completed, but it is not by 3.9 s."),
        ("run: 9, always: not Paid, never: Fight", 4, "at 4 s Paid is true"),
        ("run: 9, state: {Health: 0}, always: Health > 0", 0, "at 0 s Health is 0"),
        (f"{DANGER}, eventually: [Paid, Safe]", 30, "`Paid` and `Safe` at some time, but by 30 s"),
        ("run: 9, chosen: Live", None, "expects 'Live' to be chosen"),
    ],
)
def test_a_run_that_fails_gives_the_time(keys, t, message):
    [finding] = check(hero(keys), only=["test-failed"])
    assert finding.t == t
    assert message in finding.message


def test_a_seed_gives_the_world_of_goap_run(tmp_path):
    (file := tmp_path / "hero.yaml").write_text(
        f"{HERO}tests: {{dry: {{run: 300, seed: 3, always: not Rain}}}}"
    )
    checked = goap_says("check", file, "--json")
    [finding] = [f for f in json.loads(checked.output)["findings"] if f["code"] == "test-failed"]
    lines = goap_says("run", file, "--json", "--seed", 3, "--seconds", 300).output.splitlines()
    [rain] = [event for event in map(json.loads, lines) if event.get("writer") == "rain"]
    assert (checked.exit_code, finding["t"]) == (1, rain["t"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("completes: Live", "`completes` needs `run`"),
        ("run: 1e9", "from 0 to 86,400 seconds"),
        ("run: 9, at: {10: {Danger: true}}", "the time 10 is not within the run"),
        ("run: 9, at: {soon: {Danger: true}}", "expected a number, not 'soon'"),
        ("run: 9, at: {1: {Health: 11}}", "at most 10"),
        ("run: 9, completes: Fight", "unknown goal 'Fight'"),
        ("run: 9, never: Fihgt", "did you mean 'Fight'"),
        ("run: 9, never: Flee(naer)", "did you mean 'near'"),
        ("run: 9, always: Helth > 0", "did you mean 'Health'"),
        ("run: 9, always: distance(near, far) > 0", "cannot use distance"),
        ("run: 9, goal: Live", "it has no `goal`"),
    ],
)
def test_a_mistake_has_one_error_on_its_line(keys, message):
    with pytest.raises(goap.DomainError, match=message) as raised:
        hero(keys)
    assert [problem.place.line for problem in raised.value.problems] == [HERO.count("\n") + 2]


def test_the_builder_and_both_writers_give_the_same_test():
    keys = "completes: Live, always: Health > 0, never: Fight, eventually: {Safe: true}, seed: 2"
    domain = hero(f"run: 30, at: {{5.5: {{Danger: true}}}}, {keys}")
    builder = goap.DomainBuilder("built")
    builder.include(domain)
    builder.test(
        "it",
        run=30,
        at={5.5: {goap.Fact("Danger"): True}},
        completes="Live",
        always=goap.Fact("Health") > 0,
        never=["Fight"],
        eventually={"Safe": True},
        seed=2,
    )
    assert builder.build().tests == domain.tests
    for file in ("domain.yaml", "domain.json"):
        assert goap.loads(dumps(domain, file), file) == domain


def test_callables_get_the_owner_and_one_that_raises_fails_the_test():
    builder = goap.DomainBuilder("digger")
    depth = builder.fact("Depth", 0)
    builder.action("Dig", effects=depth.add(1), cost=lambda s, owner: owner.costs[s["Depth"]])
    builder.goal("Deeper", wants=depth > depth.at_start())
    builder.test("digs", run=3, completes="Deeper")
    assert_tests_pass(builder.build(), owner=SimpleNamespace(costs=[1] * 9))
    with pytest.raises(AssertionError, match=r"could not run: at 2 s, .*IndexError"):
        assert_tests_pass(builder.build(), owner=SimpleNamespace(costs=[1] * 2))
