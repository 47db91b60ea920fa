"""A translated domain means what its PDDL means, as an independent interpreter reads that."""

import random

import pytest

import goap
from goap.errors import CancelledError
from goap.formats.pddl.translation import translate
from goap.formats.writer import dumps
from tests.support.outside_data import ROOT, expected
from tests.support.pddl_interpreter import Interpreter
from tests.support.random_pddl import random_pddl
from tests.support.seeds import seeds


def texts(actions, init, goal, metric="", objects=""):
    declared = "(:predicates (p) (q) (r ?a) (s ?a ?b)) (:functions (x) (y) (z) (f ?a))"
    metric = metric and f"(:metric {metric})"
    return (
        f"(define (domain d) {declared}\n{actions})",
        f"(define (problem p) (:objects {objects}) (:init {init})\n(:goal {goal})\n{metric})",
    )


def load(domain, problem, report=None):
    return translate({"d.pddl": domain, "p.pddl": problem}, report)


def act(effect, precondition="()", name="a"):
    return f"(:action {name} :precondition {precondition} :effect (and {effect}))"


def converted(domain):
    return goap.loads(dumps(domain, "d.json"), "d.json")


def solve(*parts, **keys):
    """The best plan's cost, or None. The plan is checked, also after conversion to a file."""
    domain = load(*texts(*parts, **keys))
    plan = goap.plan(domain, max_expansions=2000)
    assert converted(domain) == domain
    if plan.status == "unreachable":
        return None
    Interpreter(*texts(*parts, **keys)).check(plan)
    return plan.cost


@pytest.mark.parametrize("seed", seeds(100))
def test_a_random_task_allows_the_same_steps_at_the_same_costs(seed):
    source, luck = random_pddl(seed), random.Random(seed)
    domain, pddl = load(*source), Interpreter(*source)
    assert converted(domain) == domain
    world, state, cost = pddl.start, domain.initial, 0
    for _ in range(2 if "rounded" in domain.description else 8):
        assert goap.replay(domain, [], state, goal="Goal").valid == pddl.at_goal(world)
        theirs = {step: after for step in pddl.all_steps() if (after := pddl.after(world, step))}
        tried = {step: goap.replay(domain, [step], state) for step in domain.actions}
        assert {step for step in tried if tried[step].valid} == theirs.keys()
        if not theirs:
            break
        step = luck.choice(sorted(theirs))
        world, state, cost = theirs[step], tried[step].states[-1], cost + tried[step].cost
        assert cost == pddl.cost(world)
        for name, fact in domain.facts.items():
            atom, _, scale = name.partition(" * ")
            words = atom.replace("(", " ").replace(",", "").rstrip(")").split()
            if not fact.type.numeric:
                assert name == "Started" or state[name] == pddl.truth(words, world, {})
            elif (value := pddl.value(words, world, {})) is None:
                assert state[name] is None
            else:
                slack = 1e-4 * bool(domain.description)
                assert abs(state[name] - float(value * int(scale or 1))) <= slack
    if (plan := goap.plan(domain, max_expansions=50)) and plan.steps and not domain.description:
        pddl.check(plan)


@pytest.mark.parametrize(
    ("actions", "init", "goal", "cost"),
    [
        pytest.param(act("(p) (not (p))"), "", "(p)", 1, id="an add wins over a delete"),
        pytest.param(
            act("(when (q) (p)) (not (p))") + act("(not (q))", name="b"),
            "(p) (q)",
            "(not (p))",
            2,
            id="a conditional add wins too",
        ),
        pytest.param(
            act("(when (p) (not (p))) (when (not (p)) (p)) (increase (x) 1)"),
            "(= (x) 0)",
            "(and (p) (> (x) 1))",
            3,
            id="conditions read the state before",
        ),
        pytest.param(
            act("(assign (x) (y)) (assign (y) (x))"),
            "(= (x) 1) (= (y) -2)",
            "(and (= (x) -2) (= (y) 1))",
            1,
            id="effects are simultaneous",
        ),
        pytest.param(
            act("(increase (x) 5) (decrease (x) 1) (increase (x) (x))"),
            "(= (x) 1)",
            "(= (x) 16)",
            2,
            id="increases add up",
        ),
        pytest.param(
            act("(p) (assign (x) 1) (assign (x) 2)"), "", "(p)", None, id="assignments conflict"
        ),
        pytest.param(act("(p) (increase (x) 1)"), "", "(p)", None, id="no increase of undefined"),
        pytest.param(
            act("(p)", "(not (= (x) 1))") + act("(assign (x) 2)", name="b"),
            "",
            "(p)",
            2,
            id="undefined is not unequal",
        ),
        pytest.param(
            act("(p) (when (q) (increase (x) 1))") + act("(q) (assign (x) 0)", name="b"),
            "",
            "(and (p) (not (q)))",
            1,
            id="an effect that does not apply may be undefined",
        ),
        pytest.param(
            act("(p)", "(or (> (/ 1 (x)) 0) (not (q)))") + act("(q) (increase (x) 1)", name="b"),
            "(= (x) 0)",
            "(and (p) (= (x) 0))",
            1,
            id="another option outweighs a division by zero",
        ),
        pytest.param(act("(decrease (x) 4)"), "(= (x) 1)", "(< (x) -6)", 2, id="nothing clamps"),
        pytest.param(act("(increase (x) (/ 1 3))"), "(= (x) 0)", "(= (x) 1)", 3, id="thirds"),
        pytest.param(act("(increase (x) 0.1)"), "(= (x) 0)", "(= (x) 0.3)", 3, id="tenths"),
        pytest.param(act("(increase (x) 1e-7)"), "(= (x) 0)", "(> (x) 2e-7)", 3, id="tiny steps"),
        pytest.param(
            act("(increase (x) 0.5)"), "(= (x) 4000000000)", "(> (x) 4000000001)", 3, id="large"
        ),
        pytest.param(
            act("(scale-up (x) 3)") + act("(scale-down (x) 2)", name="b"),
            "(= (x) 1)",
            "(= (x) (* 3 3 (- 0.25) -1))",
            4,
            id="scaling",
        ),
    ],
)
def test_effects_and_numbers_keep_their_meaning(actions, init, goal, cost):
    assert solve(actions, init, goal) == cost


def test_the_domain_names_the_functions_that_it_must_round():
    domain = load(*texts(act("(scale-down (x) 3) (increase (y) 0.5)"), "(= x 1) (= y 0)", "(p)"))
    assert domain.description == "These functions are rounded to millionths: x."


SPEND = act("(p) (increase (total-cost) 2) (increase (x) 3)") + act("(q)", name="b")


@pytest.mark.parametrize(
    ("init", "metric", "cost"),
    [
        ("", "minimize total-cost", 2),
        ("(= (total-cost) 10)", "minimize (total-cost)", 12),
        ("(= (y) 4)", "minimize (+ (* (y) (x)) (/ (total-cost) 4) (total-time))", 14.5),
        ("", "minimize (total-time)", 2),
    ],
)
def test_a_plan_costs_the_value_of_the_metric(init, metric, cost):
    assert solve(SPEND, f"(= (x) 0) {init}", "(and (p) (q))", metric) == cost


def test_a_condition_can_read_the_cost_so_far():
    actions = act("(increase (x) 1) (increase (total-cost) 2)", "(< (total-cost) 8)")
    parts = actions, "(= (x) 0) (= (total-cost) 5)"
    assert solve(*parts, "(= (x) 2)", "minimize (total-cost)") == 9
    assert not goap.plan(load(*texts(*parts, "(= (x) 3)", "minimize (total-cost)")))


@pytest.mark.parametrize(
    ("amount", "cost"), [("(- 4 (x))", 6), ("(* (- (x) 1) (- (x) 1))", 2), ("(x)", 2)]
)
def test_a_cost_may_read_fluents_if_it_is_never_negative(amount, cost):
    actions = act(f"(increase (x) (y)) (increase (z) {amount})", "(<= (+ (x) (y)) 4)")
    actions += act("(increase (y) 1) (increase (z) 9)", name="b")
    assert solve(actions, "(= (x) 0) (= (y) 2) (= (z) 0)", "(>= (x) 4)", "minimize (z)") == cost


def test_a_cost_may_rely_on_the_conditions_of_effects():
    fill = act("(assign (x) 3) (increase (z) (- 3 (x)))", name="fill")
    pour = act(
        """(when (<= (+ (x) (y)) 5) (and (assign (x) 0) (increase (y) (x))))
        (when (> (+ (x) (y)) 5) (and (assign (y) 5) (decrease (x) (- 5 (y)))))
        (when (< (y) 2) (increase (z) (- 2 (y))))"""
    )
    assert solve(fill + pour, "(= (x) 0) (= (y) 0) (= (z) 0)", "(= (x) 1)", "minimize (z)") == 8


@pytest.mark.parametrize(
    ("effect", "metric", "message"),
    [
        ("(decrease (x) 1)", "minimize (x)", "'a' lowers the metric"),
        ("(increase (x) 1)", "maximize (x)", "'a' lowers the metric"),
        ("(increase (x) (y)) (decrease (y) 1)", "minimize (x)", "'a' may lower the metric"),
        ("(when (> (y) -2) (increase (x) (y))) (decrease (y) 1)", "minimize (x)", "'a' may lower"),
        ("(increase (x) 1)", "minimize (* (x) (x))", "'a metric that is not a weighted sum'"),
        ("(increase (z) 1)", "minimize (z)", "the metric reads 'z', which :init omits"),
        ("(p)", "minimize (is-violated late)", "'is-violated' is not supported"),
    ],
)
def test_a_metric_that_is_not_a_sum_of_costs_is_refused(effect, metric, message):
    with pytest.raises(goap.DomainError, match=rf"p.pddl:3:\d+: {message}"):
        load(*texts(act(effect), "(= (x) 0) (= (y) 3)", "(p)", metric))


def many(count):
    return " ".join(f"o{number}" for number in range(count))


def test_a_sum_over_many_objects_stays_within_the_depth_of_an_expression():
    actions = act("(forall (?a) (when (r ?a) (increase (x) 1)))")
    actions += "(:action mark :parameters (?a) :effect (r ?a))"
    assert solve(actions, "(= (x) 0) (r o1) (r o2)", "(= (x) 2)", objects=many(150)) == 1


def test_a_condition_that_no_domain_file_could_hold_is_refused_by_its_line():
    mark = "(:action mark :parameters (?a ?b) :effect (s ?a ?b))"
    with pytest.raises(goap.DomainError, match=r"p.pddl:2:1: the expression is over 100,000"):
        load(*texts(mark, "", "(exists (?a ?b) (s ?a ?b))", objects=many(80)))


def test_grounding_follows_static_atoms_and_not_all_combinations_of_objects():
    chain = " ".join(f"(s o{number} o{number + 1})" for number in range(999))
    hop = """(:action hop :parameters (?a ?b ?c ?d)
        :precondition (and (r ?a) (or (s ?a ?b) (s ?b ?a)) (s ?c ?d) (s ?b ?c)
                           (forall (?e ?f) (imply (and (s ?d ?e) (s ?e ?f)) (not (r ?f)))))
        :effect (forall (?e) (when (s ?d ?e) (r ?e))))"""
    domain = load(*texts(hop, f"(r o0) {chain}", "(r o4)", objects=many(1000)))
    assert len(domain.actions) == 996


def test_a_long_load_reports_its_progress_and_can_be_cancelled():
    source = texts("(:action a :parameters (?a ?b) :effect (s ?a ?b))", "", "(p)", objects=many(40))
    lines = []
    load(*source, lines.append)
    assert "grounding: 1,600 actions" in lines
    assert sum(line.startswith("translating") for line in lines) > 2

    def cancel(line):
        if line.startswith("grounding"):
            raise CancelledError

    with pytest.raises(CancelledError):
        load(*source, cancel)


@pytest.mark.parametrize(
    ("folder", "case"),
    [
        pytest.param(folder, *case.values, id=case.id, marks=case.marks)
        for folder in ("ipc", "pddl")
        for case in expected(folder)
    ],
)
def test_a_public_task_gets_its_optimal_cost(folder, case):
    if case.get("benchmark") and not goap.plan(goap.sample("soldier")).compiled:
        pytest.skip("too slow for the reference kernel")
    files = ROOT / folder / case["domain"], ROOT / folder / case["problem"]
    plan = goap.plan(goap.load(*files))
    assert (plan.cost, plan.optimal) == (case["cost"], True)
    Interpreter.of_files(*files).check(plan)
