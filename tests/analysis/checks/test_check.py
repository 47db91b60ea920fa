import pytest

import goap
from goap.analysis.checks import check
from goap.formats.document import from_document, to_document
from goap.formats.load import sample_names
from tests.support.hauling import with_trees
from tests.support.outside_data import ROOT, expected
from tests.support.random_worlds import random_world

FAULTY = goap.loads("""
facts: {Spare: 0, Idle: 0, Done: false}
goals:
  Finish: {wants: Done}
""")


def summary(findings):
    return [(finding.code, finding.subject) for finding in findings]


@pytest.mark.parametrize("name", sample_names())
def test_bundled_sample_is_clean(name):
    assert check(goap.sample(name)) == []


def test_errors_come_first_and_findings_can_be_ignored():
    error, *warnings = summary(check(FAULTY))
    assert error == ("unreachable-goal", "Finish")
    assert warnings == [("unused-fact", "Spare"), ("unused-fact", "Idle")]
    assert summary(check(FAULTY, ignore=["unreachable-goal", "unused-fact:Idle"])) == warnings[:1]


def test_misspelt_code_is_refused():
    with pytest.raises(goap.GoapError, match="did you mean 'unused-fact'"):
        check(FAULTY, ignore=["unused-facts"])


def test_check_can_be_cancelled_early_or_late():
    asked = []
    check(goap.sample("farmer"), cancelled=lambda: asked.append(False))
    for questions in (0, len(asked) // 2, len(asked) - 1):
        answers = iter([False] * questions + [True])
        with pytest.raises(goap.CancelledError):
            check(goap.sample("farmer"), cancelled=answers.__next__)


def test_callables_are_not_called_and_could_answer_anything():
    def unknowable(state):
        pytest.fail("a callable was called")

    builder = goap.DomainBuilder("opaque")
    count, done = builder.fact("Count", 0), builder.fact("Done", False)
    builder.fact("OnlyForTheCallable", False)
    builder.action("Count", requires=unknowable, effects=count.add(1))
    builder.action("Finish", effects=done.set(True), cost=lambda state: unknowable(state))
    builder.action("Skip", effects=done.set(True), cost=9)
    builder.goal("Asks", wants=[unknowable, done], when=[unknowable], heuristic=99)
    builder.goal("Counts", wants=count == 7, when=count < 2)
    assert check(builder.build()) == []


def test_tests_and_heuristics_are_given_the_owner():
    builder = goap.DomainBuilder("priced")
    done = builder.fact("Done", False)
    builder.action("Finish", effects=done.set(True), cost=2)
    builder.goal("End", wants=done, heuristic=lambda state, owner: owner["guess"])
    builder.test("ends", cost=2)
    domain = builder.build()
    assert check(domain, owner={"guess": 2}) == []
    assert summary(check(domain, owner={"guess": 3})) == [("overestimating-heuristic", "End")]
    (unrun,) = check(domain)
    assert "could not run" in unrun.message


def test_domain_whose_callables_stayed_in_the_game_fails_no_test():
    builder = goap.DomainBuilder("remote")
    done = builder.fact("Done", False)
    builder.action("Finish", effects=done.set(True), cost=lambda state: 2)
    builder.goal("End", wants=done)
    builder.test("ends", cost=2)
    assert check(from_document(to_document(builder.build()))) == []


def test_pddl_action_is_at_fault_only_if_all_its_instances_are(tmp_path):
    (tmp_path / "d.pddl").write_text("""(define (domain d) (:predicates (lit ?x) (seen ?x))
        (:action light :parameters (?x) :effect (lit ?x))
        (:action look :parameters (?x) :precondition (lit ?x) :effect (seen ?x)))""")
    (tmp_path / "p.pddl").write_text(
        "(define (problem p) (:domain d) (:objects a b) (:init) (:goal (lit a)))"
    )
    (finding,) = check(goap.load(tmp_path / "d.pddl", tmp_path / "p.pddl"))
    assert (finding.code, finding.subject, finding.line) == ("useless-action", "look(a)", 3)
    assert "a use for `seen(a)` = true. The same is true of all 2 instances" in finding.message


@pytest.mark.parametrize("case", expected("cases"))
def test_no_error_is_found_in_a_public_goal_that_has_a_plan(case):
    domain = goap.load(ROOT / "cases" / case["file"])
    errors = check(domain, only=["unreachable-goal", "contradiction", "no-conditions"])
    assert case["status"] != "found" or case["goal"] not in [error.subject for error in errors]


def test_a_fault_of_one_far_candidate_among_a_thousand_is_found():
    source = with_trees(1000).replace("[1019, 9], logs: 3", "[1019, 9], logs: 9")
    assert check(goap.loads(source)) == []
    (finding,) = check(goap.loads(source.replace("Fell: {", "Fell: {cost: 5 - target.logs, ")))
    assert "'Fell(t999)' costs -4" in finding.message


@pytest.mark.parametrize("seed", range(12))
def test_a_random_world_with_a_plan_has_no_error_and_needs_no_useless_action(seed):
    domain = random_world(seed)
    findings, plan = check(domain), goap.plan(domain, goal="Goal")
    useless = [finding.subject for finding in findings if finding.code == "useless-action"]
    without = goap.plan(domain, goal="Goal", disabled=useless)
    assert bool(without) == bool(plan)
    assert without.cost == plan.cost or not (plan.optimal and without.optimal)
    assert not plan.steps or ("unreachable-goal", "Goal") not in summary(findings)
