"""What a finding claims, tried in every state of a random domain."""

import itertools
import random
from collections import Counter
from dataclasses import replace

import goap
from goap.analysis.checks import check
from goap.expr.terms import constant, reads
from goap.model.state import Context, State
from goap.search.replay import ActionResult, try_action
from tests.support.random_domains import MOODS, cheapest, random_domain, successors

SEEDS = range(36)
VALUES = {
    **dict.fromkeys([*"ABCD", "Sure", "Surer"], (False, True)),
    "Count": range(-1, 7),
    "Other": range(4),
    "Level": (0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6),
    "Maybe": (None, 0, 1, 2),
    "Wish": (None, False, True),
    "Mood": (None, *MOODS),
    "At": (None, "oak", "elm", "stranger"),
    "Tally": (0,),
}


def states(domain, *terms):
    """Every combination of the facts that `terms` depend on, promised beliefs among them."""
    schema, names = domain.schema, set(reads(*terms))
    for belief, condition in reversed(schema.beliefs.items()):
        if belief in names - schema.written_beliefs:
            names = names - {belief} | set(reads(condition))
    for values in itertools.product(*(VALUES[name] for name in sorted(names))):
        row = list((dict(domain.initial) | dict(zip(sorted(names), values, strict=True))).values())
        schema.update_beliefs(row, keep=schema.written_beliefs)
        yield State(schema, tuple(row))


def never_runs(domain, finding):
    if finding.kind == "goal":
        wants = domain.goals[finding.subject].wants
        return not any(state.holds(wants, start_of(domain)) for state in states(domain, *wants))
    action = domain.actions[finding.subject]
    suited = (s for s in states(domain, *action.requires) if s.holds(action.requires))
    return not any(isinstance(try_action(domain, action, state), ActionResult) for state in suited)


def always_met(domain, finding):
    wants = domain.goals[finding.subject].wants
    return all(state.holds(wants, start_of(domain)) for state in states(domain, *wants))


def has_no_plan(domain, finding):
    return cheapest(replace(domain, goals={"Goal": domain.goals[finding.subject]})) is None


def is_never_needed(domain, finding):
    """Blocked rather than removed, so that a belief which it promises stays a promised one."""
    blocked = replace(domain.actions[finding.subject], requires=(constant(False),))
    without = replace(domain, actions={**domain.actions, finding.subject: blocked})
    chance = random.Random(0)
    settable = [name for name in domain.facts if name not in domain.schema.beliefs]
    starts = [domain.initial, domain.state({n: chance.choice(VALUES[n]) for n in settable})]
    return all(cheapest(domain, state=state) == cheapest(without, state=state) for state in starts)


def start_of(domain):
    return Context(start=domain.initial)


CLAIMS = {
    "contradiction": never_runs,
    "dead-action": never_runs,
    "no-conditions": always_met,
    "unreachable-goal": has_no_plan,
    "useless-action": is_never_needed,
    "dominated-action": is_never_needed,
}


def with_rivals(domain):
    """One goal, and a second action with the effects of the first."""
    first, second, *_ = domain.actions.values()
    actions = {**domain.actions, "Twin": replace(second, name="Twin", effects=first.effects)}
    return replace(domain, actions=actions, goals={"Goal": domain.goals["Goal"]})


def test_every_proof_holds_in_every_state():
    tried = Counter()
    for seed in SEEDS:
        whole = random_domain(seed, plain=seed % 3 == 0)
        of_goals = ["no-conditions", "unreachable-goal"]
        for domain, codes in ((whole, of_goals), (with_rivals(whole), CLAIMS)):
            for finding in check(domain, only=codes):
                assert CLAIMS[finding.code](domain, finding), f"seed {seed}: {finding}"
                tried[finding.code] += 1
    assert tried.keys() == CLAIMS.keys()


def test_plain_conditions_that_never_hold_are_never_missed():
    for seed in SEEDS[::3]:
        domain = random_domain(seed, plain=True)
        found = check(domain, only=["contradiction", "dead-action"])
        for name, action in domain.actions.items():
            possible = any(s.holds(action.requires) for s in states(domain, *action.requires))
            assert possible or name in [finding.subject for finding in found], f"seed {seed}"


def test_gap_is_found_exactly_where_there_is_one():
    verdicts = set()
    for seed in SEEDS[::3]:
        domain = random_domain(seed, plain=True)
        sides = list(domain.goals.values())[:5]
        domain = replace(
            domain, actions={}, goals={g.name: replace(g, when=g.wants) for g in sides}
        )
        everywhere = states(domain, *(want for goal in sides for want in goal.wants))
        has_gap = any(not any(state.holds(g.wants) for g in sides) for state in everywhere)
        gaps = check(domain, only=["goal-gap"])
        assert bool(gaps) == has_gap, f"seed {seed}"
        assert not any(domain.state(gap.state).holds(g.wants) for gap in gaps for g in sides)
        verdicts.add(has_gap)
    assert verdicts == {False, True}


def test_loop_that_is_said_to_go_on_does():
    loops = 0
    for seed in SEEDS:
        domain = random_domain(seed, plain=seed % 2 == 0, unbounded=True)
        for finding in check(domain, only=["unbounded-growth"]):
            start = domain.state(finding.state)
            loop = finding.message.partition("repeat ")[2].partition(" for ever")[0].split(" > ")
            laps = (goap.replay(domain, loop * 30, state) for state in reachable(domain, start))
            assert any(lap.valid and lap.states[-1]["Count"] >= 29 for lap in laps), f"seed {seed}"
            loops += 1
    assert loops


def reachable(domain, start):
    found, seen = [start], {start}
    for state in itertools.islice(found, 2000):
        yield state
        for _, _, new in successors(domain, state):
            if new not in seen:
                seen.add(new)
                found.append(new)
