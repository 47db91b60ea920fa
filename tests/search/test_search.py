"""How a search ends, and what it sets aside."""

import pytest

import goap
from goap import Heuristic, Limits, Options, Search, Status
from goap.search import compiled
from goap.search.planner import PROOF_AFTER
from goap.search.record import SearchRecord
from tests.support.dials import dials
from tests.support.records import round_trip

both_kernels = pytest.mark.parametrize("reference", [False, True])

COUNTERS = goap.loads("""
facts: {Coins: 0, Steps: 0, Heat: 0, Purse: 0, Key: false, Open: false, Mood: false}
actions:
  Earn: {effects: [Coins += 2, Steps += 1]}
  Stoke: {requires: Heat < 50, effects: Heat += 10}
  Stash: {effects: Purse = min(Coins, 30)}
  Unlock: {requires: [Key, Coins > 3], effects: Open}
  Sulk: {effects: Mood}
goals:
  Rich: {wants: Coins >= 101}
  Enter: {wants: Open}
  Odd: {wants: Coins == 7}
  Scorch: {wants: [Heat > Purse + 70, Coins >= 0]}
  Hoard: {wants: Purse * 2 > 60}
  Guess: {wants: Coins >= 4, heuristic: 10 * (4 - Coins)}
""")


def search(goal, state=None, *, limits=(), **options):
    return Search(COUNTERS, COUNTERS.state(state), goal, Options(limits=Limits(*limits), **options))


def test_known_answers():
    woodcutter, soldier = goap.sample("woodcutter"), goap.sample("soldier")
    assert str(goap.plan(woodcutter)) == "GetAxe > ChopWood > DeliverWood (cost 7)"
    assert goap.plan(woodcutter, woodcutter.state(scenario="holding the axe")).cost == 5
    assert goap.plan(woodcutter, disabled=["GetAxe"]).steps == ("GatherBranches", "DeliverWood")
    for backward in (False, True):
        armed = goap.plan(soldier, backward=backward)
        assert armed.steps == ("MoveToWeapon", "PickUpWeapon", "MoveToTarget", "Attack")
        bare = goap.plan(soldier, soldier.state(scenario="no weapon"), backward=backward)
        assert bare.steps == ("MoveToTarget", "Melee")


def test_a_goal_that_holds_is_satisfied_when_asked_for_and_otherwise_no_goal():
    soldier = goap.sample("soldier")
    done = soldier.state({"TargetDown": True})
    plan = goap.plan(soldier, done, goal="KillTarget", max_expansions=0)
    assert (plan.status, plan.steps, plan.cost) == (Status.SATISFIED, (), 0)
    assert goap.plan(soldier, done) == goap.Plan(Status.NO_GOAL)


@both_kernels
def test_hmax_counts_the_steps_that_a_counter_needs(reference):
    rich = search("Rich", heuristic=Heuristic.HMAX, reference=reference)
    assert (rich.trace.node(0).h, rich.run().cost) == (51, 51)


@both_kernels
@pytest.mark.parametrize("heuristic", [Heuristic.BLIND, Heuristic.HMAX, Heuristic.COUNT])
@pytest.mark.parametrize("limits", [(), (2,), (None, 2)])
@pytest.mark.parametrize("goal", ["Enter", "Scorch", "Hoard"])
def test_unreachable_is_proved_while_a_counter_grows(goal, limits, heuristic, reference):
    plan = search(goal, limits=limits, heuristic=heuristic, reference=reference).run()
    assert plan.status is Status.UNREACHABLE
    assert plan.expanded <= PROOF_AFTER


def test_a_counter_that_has_passed_its_mark_is_a_dead_end():
    assert search("Odd").run()[::5] == (Status.UNREACHABLE, 4)


@pytest.mark.parametrize("backward", [False, True])
def test_steps_that_always_pass_over_the_target_are_proved_to(backward):
    domain = goap.loads("""
        facts: {N: 0}
        actions: {Up: {effects: N += 4}, Down: {effects: N -= 6}}
        goals: {G: {wants: N in (7, 9)}}
    """)
    assert goap.plan(domain, backward=backward).status is Status.UNREACHABLE
    assert goap.plan(domain, {"N": 1}, backward=backward).cost == 2


@both_kernels
def test_a_limit_is_named_when_nothing_is_proved(reference):
    assert search("Rich", limits=(7,), reference=reference).run()[::5] == ("expansion_limit", 7)
    assert search("Rich", limits=(None, 50), reference=reference).run().status == "depth_limit"
    assert search("Rich", limits=(None, 51), reference=reference).run().status == "found"


def test_a_call_overrides_the_domains_limits():
    domain = dials(2, max_expansions=3)
    assert goap.plan(domain).status is Status.EXPANSION_LIMIT
    assert goap.plan(domain, max_expansions=1000).cost == 14


def test_what_cannot_matter_is_set_aside_yet_appears_in_a_nodes_state():
    rich = search("Rich")
    rich.advance(3)
    assert rich.set_aside == (
        ("Steps", "Heat", "Purse", "Key", "Open", "Mood"),
        ("Stoke", "Stash", "Unlock", "Sulk"),
    )
    assert rich.trace.state(3).changes(COUNTERS.initial) == {"Coins": 6, "Steps": 3}


@both_kernels
@pytest.mark.parametrize("backward", [False, True])
def test_a_tally_that_could_overflow_is_not_set_aside(reference, backward):
    for room, cost in ((50, None), (51, 51)):
        state = {"Steps": 2**63 - 1 - room}
        assert search("Rich", state, reference=reference, backward=backward).run().cost == cost


@both_kernels
def test_an_authors_heuristic_is_used_and_forfeits_optimality(reference):
    guess = search("Guess", reference=reference)
    assert (guess.heuristic, guess.trace.node(0).h, guess.run().optimal) == ("own", 40, False)
    assert search("Guess", heuristic=Heuristic.HMAX, reference=reference).run().optimal
    assert not search("Rich", heuristic=Heuristic.COUNT, reference=reference).run().optimal


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("cost: 1 + A", "action 'Go' costs '1 \\+ A', which is not a constant"),
        ("requires: A < B", "action 'Go' has the condition 'A < B'"),
        ("effects: A += B", "action 'Go' has the effect 'A = A \\+ B'"),
    ],
)
def test_backward_search_refuses_by_action_and_reason(change, reason):
    actions = f"actions: {{Go: {{<<: {{effects: A += 1}}, {change}}}}}"
    domain = goap.loads(f"facts: {{A: 0, B: 2}}\n{actions}\ngoals: {{G: {{wants: A > 1}}}}")
    with pytest.raises(goap.GoapError, match=reason):
        goap.plan(domain, backward=True)


def test_a_backward_node_is_a_set_of_open_conditions():
    soldier = goap.sample("soldier")
    backward = Search(soldier, soldier.initial, "KillTarget", Options(backward=True))
    backward.advance(1)
    trace = backward.trace
    assert trace.conditions(0) == soldier.goals["KillTarget"].wants
    assert set(trace.conditions(1)) == set(soldier.actions["Attack"].requires)


@both_kernels
def test_states_may_be_of_any_width(reference):
    plan = Search(wide := dials(40), wide.initial, "Goal", Options(reference=reference))
    assert (plan.trace.task.layout.words, plan.trace.node(0).h) == (40, 40)
    plan.advance(2)
    assert plan.trace.state(40)["Dial39"] == 1


@pytest.mark.skipif(not compiled.INSTALLED, reason="too slow for the reference kernel")
def test_auto_hands_over_to_a_blind_search_when_lmcut_drags_on():
    builder = goap.DomainBuilder("parity")
    bits = [builder.fact(f"Bit{number}", False) for number in range(14)]
    for one in bits:
        for other in (bit for bit in bits if bit is not one):
            builder.action(
                f"Set{one.name}{other.name}",
                requires=[~one, ~other],
                effects=[one.set(True), other.set(True)],
            )
            builder.action(
                f"Move{one.name}{other.name}",
                requires=[one, ~other],
                effects=[one.set(False), other.set(True)],
            )
    builder.goal("Even", wants=bits)
    builder.goal("Odd", wants=[~bits[0], *bits[1:]])
    domain = builder.build()
    whole, sliced = (Search(domain, domain.initial, "Odd") for _ in range(2))
    assert whole.heuristic is Heuristic.LMCUT
    while not sliced.advance(7):
        pass
    assert (whole.run(), whole.heuristic) == (sliced.result, Heuristic.BLIND)
    assert whole.result.status is Status.UNREACHABLE
    record = round_trip(SearchRecord.of(whole))
    assert record.matches(record.rerun(domain).run())
    assert goap.plan(domain, goal="Even").cost == 7


def test_a_search_keeps_to_the_mode_and_grounds_targets_as_plan_does():
    domain = goap.loads("""
        facts: {Done: false}
        targets: {Door: {front: {distance: 4}, back: {distance: 2}}}
        actions:
          Cheat: {effects: Done}
          Open: {target: Door, effects: Done, cost: target.distance}
        goals: {G: {wants: Done}}
        modes: {Fair: {actions: Open}, Foul: {actions: Cheat}}
    """)
    found = Search(domain, domain.initial, "G").run()
    assert (found, found.steps) == (goap.plan(domain, goal="G"), ("Open(back)",))
