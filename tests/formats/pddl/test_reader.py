import pytest

import goap

DOMAIN = """\
; A ferry.
(define (domain FERRY)
  (:requirements :typing :equality :negative-preconditions :action-costs)
  (:types car truck - load  port)
  (:constants Home - port)
  (:predicates (at ?l - load ?p - port) (aboard ?l - load) (moored?p - port) (full)
               (lane ?a ?b - port))
  (:functions (length ?a ?b - port) - number (total-cost) - number)
  (:action sail
    :parameters (?a ?b - port)
    :precondition (and (moored ?a) (lane ?a ?b) (not (= ?a ?b)))
    :effect (and (not (moored ?a)) (moored ?b) (increase (total-cost) (length ?a ?b))))
  (:action board
    :parameters (?l - load)
    :precondition (and (at ?l home) (moored home) (not (full)))
    :effect (and (not (at ?l home)) (aboard ?l) (not (full)) (full) (increase (total-cost) 1)))
  (:action land
    :parameters (?l - (either car truck) ?p - port)
    :precondition (and (aboard ?l) (MOORED ?p))
    :effect (and (not (aboard ?l)) (at ?l ?p) (not (full)))))
"""
PROBLEM = """\
(define (problem crossing) (:domain ferry)
  (:objects mini - car lorry - truck isle reef - port)
  (:init (moored home) (at mini home) (at lorry home) (lane home isle) (lane isle home)
         (lane home home) (= (length home home) 0) (= (length home isle) 5)
         (= (length isle home) 3) (= (total-cost) 0))
  (:goal (and (at mini isle) (at lorry isle) (not (full))))
  (:metric minimize (total-cost)))
"""


@pytest.fixture
def load(tmp_path):
    def load(old="", new=""):
        for name, source in (("d.pddl", DOMAIN), ("p.pddl", PROBLEM)):
            (tmp_path / name).write_text(source.replace(old, new, 1) if old else source)
        return goap.load(tmp_path / "d.pddl", tmp_path / "p.pddl")

    return load


def test_types_constants_negation_and_costs_give_the_cheapest_plan(load):
    plan = goap.plan(load())
    assert (plan.cost, len(plan.steps)) == (1 + 5 + 3 + 1 + 5, 7)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("minimize (total-cost)", "minimize total-cost"),
        ("(increase (total-cost) 1)", "(increase total-cost 1.0) ()"),
        ("(?l - load)", "(?l -load)"),
        ("(:requirements :typing", "(:requirements :durative-actions :made-up"),
        ("(define (domain", '(in-package "PDDL") (define (domain'),
        ("(:domain ferry)", "(:domain ferry-copy) (:length (:serial 7))"),
        ("reef - port", "reef reef home - port"),
        ("load  port", "load  port object - object car - wheeled"),
        ("(:predicates", "(:predicates (port ?p - port)"),
        ("(:init", "(:init (not (full)) () (= (wind) 3)"),
        ("(?l - (either car truck) ?p - port)", "(?l - load) :vars (?p - port)"),
        ("(not (full)))\n", "(imply (full) (or)))\n"),
    ],
)
def test_other_spellings_give_the_same_domain(load, old, new):
    assert old in DOMAIN + PROBLEM
    assert load(old, new) == load()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_file_reads_the_same_however_it_was_saved(load, tmp_path, encoding):
    clean, files = load(), (tmp_path / "D.PDDL", tmp_path / "p.pddl")
    for file, text in zip(files, (DOMAIN, PROBLEM), strict=True):
        file.write_bytes(f"; By José\n{text.upper()}".replace("\n", "\r\n").encode(encoding))
    assert goap.load(*reversed(files)) == clean


def test_only_actions_that_can_ever_run_are_grounded(load):
    domain = load()
    assert [name for name in domain.actions if "sail" in name] == [
        "sail(home, isle)",
        "sail(isle, home)",
    ]
    assert not any("reef" in name or "lane" in name for name in (*domain.actions, *domain.facts))


def test_without_a_metric_every_action_costs_one(load):
    assert goap.plan(load("(:metric minimize (total-cost))", "")).cost == 7


@pytest.mark.parametrize("wanted", ["(at mini reef)", "(lane isle reef)", "(= isle reef)"])
def test_a_goal_that_nothing_grounds_is_unreachable(load, wanted):
    assert goap.plan(load("(at mini isle)", wanted)).status == "unreachable"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(:action land", "(:durative-action land", r":17:3: ':durative-action' is not supported"),
        ("(:action land", "(:process land", r":17:3: ':process' is not supported"),
        ("(:action land", "(:event land", r":17:3: ':event' is not supported"),
        ("(:goal", "(:constraints (always (full))) (:goal", r":6:3: ':constraints' is not"),
        ("(at mini isle)", "(preference p (full))", r"p.pddl:6:\d+: 'preference' is not"),
        ("(at mini home)", "(at 5 (full))", r"p.pddl:3:\d+: 'a timed initial literal' is not"),
        ("(at ?l ?p)", "(oneof (full))", r"d.pddl:20:\d+: 'oneof' is not supported"),
        ("(total-cost) - number", "(owner) - port", r":8:\d+: 'a function of type port' is not"),
        (
            "(:action land",
            "(:derived (near ?a ?b - port) (near ?b ?a)) (:action land",
            r"d.pddl:17:3: 'the recursive derived predicate \(near\)' is not supported",
        ),
        ("(:action land", "(:derived (full) ()) (:action land", r":16:\d+: 'full' is derived"),
        ("(MOORED ?p)", "(when (full) (full))", r":19:\d+: expected a predicate here, not 'when'"),
        ("(at ?l ?p)", "(or (full))", r":20:\d+: expected a predicate here, not 'or'"),
        ("(MOORED ?p)", "(> ?p 1)", r":19:\d+: '\?p' is an object, not a number"),
        (":effect", ":effects", r":12:5: unknown key ':effects'; did you mean ':effect'"),
        ("(:predicates", "(:predicate", r":6:3: ':predicate' is not supported"),
        ("(length isle home)", "(lenght isle home)", r":5:\d+: unknown function 'lenght'; did"),
        ("isle) 5)", "isle) 5,5)", r"p.pddl:4:\d+: expected a number, not '5,5'"),
        ("(MOORED ?p)", "(mored ?p)", "unknown predicate 'mored'; did you mean 'moored'"),
        ("(MOORED ?p)", "(moored ?q)", r"unknown parameter '\?q'"),
        ("(MOORED ?p)", "(moored)", "'moored' takes 1 argument, not 0"),
        ("(at mini isle)", "(at mini isel)", r"p.pddl:6:\d+: unknown object 'isel'"),
        ("(at mini isle)", "(at isle mini)", r"p.pddl:6:\d+: 'at' takes a \w+ here, but 'isle' is"),
        ("(MOORED ?p)", "(moored ?l)", r"d.pddl:19:\d+: 'moored' takes a \w+ here, but '\?l'"),
        ("mini - car", "mini - cab", "unknown type 'cab'"),
        ("ferry)\n  (:objects", "train) (:objects a - wagon", "this problem is not for 'ferry'"),
        ("(:constants", "((:constants", r"d.pddl:2:1: this '\(' is never closed"),
    ],
)
def test_what_is_outside_the_subset_or_wrong_is_refused_by_name_and_line(load, old, new, message):
    with pytest.raises(goap.DomainError, match=message):
        load(old, new)


def test_one_file_of_a_pair_is_not_enough():
    with pytest.raises(goap.DomainError, match=r"DOMAIN\.pddl PROBLEM\.pddl"):
        goap.load("domain.pddl")
