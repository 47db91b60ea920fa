import pytest

import goap
from goap.formats.writer import dumps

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
        ("(?l - load)", "(? l- load)"),
        (":precondition", ": precondition"),
        ("lorry - truck", "lorry- truck"),
        ("truck - load", "truck- load"),
        ("?l - (either", "?l- (either"),
        ("isle reef - port", "isle, reef \N{EN DASH} port"),
        ("(lane ?a ?b)", "(lane ?a,?b)"),
        ("(not (= ?a ?b))", "(!= ?a ?b)"),
        ("(not (= ?a ?b))", "(not (== ?a ?b))"),
        ("(aboard ?l - load)", "(aboard ?l - car) (aboard ?l - truck)"),
        ("isle) 5)", "isle) (/ (- 10) -2)) (= (length home isle) 5.0)"),
        ("(:init", "(:init (= isle isle) (not (= isle reef))"),
        ("(total-cost)))\n", "(total-cost)))\n\x1a"),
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
        ("(full)))))\n", "(full))))\n", r"d.pddl:2:1: this '\(' is never closed"),
        ("(MOORED ?p))", "(MOORED ?p)", r"d.pddl:20:5: a '\)' is missing before ':effect'"),
        ("?a ?b))))", "?a ?b)))", r"d.pddl:13:4: a '\)' is missing before ':action'"),
        ("(MOORED ?p))", "(MOORED ?p)))", r"d.pddl:20:5: a '\)' too many comes before ':effect'"),
        ("(:goal", "(:goal (full)", r"p.pddl:6:3: .* not 2; join several with 'and'"),
        ("(MOORED ?p)", "(at start (full))", r"d.pddl:19:\d+: 'at start' is not supported"),
        ("(total-cost) 1)", "(total-cost) #t)", r"d.pddl:16:\d+: '#t' is not supported"),
        ("(at ?l ?p)", "(= (total-cost) 1)", r"d.pddl:20:\d+: use 'assign'"),
        ("(full)\n", "(full) (full ?p)\n", r"d.pddl:6:\d+: 'full' is already declared with 0"),
        ("(:init", "(:init (not (moored home))", r":3:\d+: 'moored\(home\)' cannot be both"),
        ("(:init", "(:init (= isle reef)", r"p.pddl:3:10: .* cannot be both true and false"),
        ("(:init", "(:init (= (total-cost) 1)", r":5:\d+: :init gives 'total-cost' two different"),
        ("isle) 5)", "isle) (/ 5 0))", r"p.pddl:4:\d+: expected a number here"),
        ("(:goal", "(:metric minimize (total-time)) (:goal", r":7:3: the problem has two metrics"),
    ],
)
def test_what_is_outside_the_subset_or_wrong_is_refused_by_name_and_line(load, old, new, message):
    with pytest.raises(goap.DomainError, match=message):
        load(old, new)


@pytest.mark.parametrize("name", ["full?", "full-", "full1,2", "true", "in", "it's"])
def test_a_predicate_may_have_an_unusual_name(tmp_path, name):
    (file := tmp_path / "task.pddl").write_text((DOMAIN + PROBLEM).replace("full", name))
    domain = goap.load(file)
    assert name in domain.facts
    assert goap.plan(goap.loads(dumps(domain, "task.yaml"))).cost == 15


@pytest.mark.parametrize(
    "texts", [{"task.pddl": PROBLEM + DOMAIN}, {"domain.pddl": DOMAIN, "pfile1": PROBLEM}]
)
def test_the_parts_may_share_a_file_and_only_one_needs_the_suffix(load, tmp_path, texts):
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    assert goap.load(*(tmp_path / name for name in texts)) == load()


@pytest.mark.parametrize("text", [DOMAIN, DOMAIN + PROBLEM + PROBLEM])
def test_a_task_is_one_domain_and_one_problem(tmp_path, text):
    (file := tmp_path / "task.pddl").write_text(text)
    with pytest.raises(goap.DomainError, match=r"task.pddl:\d+:1: .* DOMAIN\.pddl PROBLEM\.pddl"):
        goap.load(file)
