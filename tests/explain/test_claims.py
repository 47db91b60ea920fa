"""Seeded property tests: whatever an explanation claims, brute force confirms."""

from dataclasses import replace
from itertools import product

import goap
from goap.explain.no_plan import why_no_plan
from goap.explain.obstacles import ObstacleCause
from goap.explain.probe import Probe
from goap.explain.steps import why_each_step, why_not_plan
from goap.explain.why import explain_verdict
from goap.explain.why_not import WhyNotVerdict, why_not_action
from goap.expr.terms import constant
from goap.search.decision import Verdict
from goap.search.goal_selection import decide
from goap.search.problem import PlanningProblem
from tests.support.random_domains import cheapest, random_domain
from tests.support.seeds import seeds


def probes(count):
    domains = map(random_domain, range(count))
    return [Probe.of(PlanningProblem(domain, domain.initial), "Goal") for domain in domains]


def changed(domain, action, **keys):
    actions = {**domain.actions, action: replace(domain.actions[action], **keys)}
    return replace(domain, actions=actions)


def wanting(domain, conditions):
    return replace(domain, goals={"Goal": replace(domain.goals["Goal"], wants=conditions)})


def test_cost_with_and_break_even():
    verdicts, priced = set(), 0
    for probe in probes(28):
        domain = probe.domain
        for action in ("Act0", "Act1"):
            answer = why_not_action(probe, action)
            verdicts.add(answer.verdict)
            assert answer.cost_with == cheapest(domain, using=action)
            without = cheapest(changed(domain, action, requires=(constant(False),)))

            def wins_at(price, domain=domain, action=action, without=without):
                cost = cheapest(changed(domain, action, cost=constant(price)), using=action)
                return None not in (cost, without) and cost < without

            if answer.break_even is None:
                assert not wins_at(0)
            else:
                priced += 1
                assert wins_at(answer.break_even - 1e-6)
                assert not wins_at(answer.break_even)
    assert priced > 3
    assert verdicts >= {WhyNotVerdict.IN_PLAN, WhyNotVerdict.DEARER, WhyNotVerdict.NEVER_RUNS}


def is_small(domain):
    """Brute force has to visit every state of a domain that has no plan."""
    return len(domain.actions) <= 7


def check_obstacle(domain, obstacle):
    assert cheapest(wanting(domain, obstacle.conditions)) is None
    if obstacle.cause is ObstacleCause.CONFLICT:
        for spared in obstacle.conditions:
            rest = tuple(term for term in obstacle.conditions if term is not spared)
            assert cheapest(wanting(domain, rest)) is not None
    for action, deeper in obstacle.providers:
        can_run = cheapest(wanting(domain, ()), using=action) is not None
        assert can_run == (deeper is None)
        if deeper and deeper.cause is not ObstacleCause.UNAVAILABLE:
            check_obstacle(domain, deeper)


def test_obstacles_the_closest_state_and_fixes():
    hopeless = [
        probe for probe in probes(len(seeds(200))) if not probe.plan and is_small(probe.domain)
    ]
    assert len(hopeless) > 5
    for probe in hopeless:
        domain, explanation = probe.domain, why_no_plan(probe)
        check_obstacle(domain, explanation.obstacle)
        assert (
            goap.replay(domain, explanation.closest.steps).states[-1] == explanation.closest.state
        )
        for fix in explanation.fixes[:3]:
            assert fix.plan.cost == cheapest(domain, state=domain.state(fix.changes)) is not None
        order = [(len(fix.changes), fix.is_trivial) for fix in explanation.fixes]
        assert order == sorted(order)
        for flag in "AB":
            flipped = {flag: not domain.initial[flag]}
            helps = cheapest(domain, state=domain.state(flipped)) is not None
            assert helps == (flipped in [fix.changes for fix in explanation.fixes])


def test_a_step_that_serves_something_cannot_be_left_out():
    served = 0
    for probe in probes(100):
        steps = probe.plan.steps
        for index, purpose in enumerate(why_each_step(probe, steps)):
            shorter = goap.replay(probe.domain, steps[:index] + steps[index + 1 :], goal="Goal")
            served += bool(purpose.links)
            assert not (purpose.links and shorter.valid)
            assert purpose.links or shorter.valid or "unavailable" in shorter.fault
    assert served > 100


def test_a_sequence_breaks_where_it_is_said_to_or_is_as_much_dearer():
    worked = broke = 0
    for probe in probes(40):
        domain, best = probe.domain, cheapest(probe.domain)
        for steps in (*product(list(domain.actions)[:3], repeat=2), (*probe.plan.steps, "Act0")):
            answer = why_not_plan(probe, steps)
            runs = [goap.replay(domain, steps[:count]).valid for count in range(len(steps) + 1)]
            if not all(runs):
                assert answer.fault.startswith(f"step {runs.index(False)}, ")
                broke += 1
            elif (whole := goap.replay(domain, steps, goal="Goal")).valid:
                assert answer.extra == round(whole.cost - best, 6) >= 0
                worked += 1
            else:
                assert "still wants" in answer.fault
    assert min(worked, broke) > 10


def test_each_goal_lost_for_the_reason_that_is_given():
    verdicts = set()
    for probe in probes(40):
        goal, parts = probe.domain.goals["Goal"], [probe.wants, probe.wants[:1], probe.wants[-1:]]
        goals = [
            replace(goal, name=f"Goal{n}", wants=wants, priority=constant(20 - 2 * n))
            for n, wants in enumerate(parts)
        ]
        domain = replace(probe.domain, goals={goal.name: goal for goal in goals})
        decision = decide(domain, domain.initial, exhaustive=True)
        costs = [cheapest(wanting(probe.domain, wants)) for wants in parts]
        scores = [
            None if cost is None or domain.initial.holds(wants) else round(20 - 2 * n - cost, 6)
            for n, (cost, wants) in enumerate(zip(costs, parts, strict=True))
        ]
        best = max((score for score in scores if score is not None), default=None)
        for at, (row, cost, score) in enumerate(zip(decision.rows, costs, scores, strict=True)):
            verdicts.add(row.verdict)
            if score is None:
                expected = "cannot be reached" if cost is None else "already met"
            elif at == scores.index(best):
                expected = "chosen: "
            else:
                how = "ties with the earlier" if score == best else "loses to"
                expected = f"{how} Goal{scores.index(best)}"
            assert expected in explain_verdict(decision, row)
    assert verdicts >= {Verdict.CHOSEN, Verdict.OUTSCORED, Verdict.NO_PLAN}
