from importlib.resources import files

import pytest

import goap
from goap.explain.decision_replay import DecisionReplay
from goap.history.history import History
from goap.history.recording import Recording
from goap.simulation.demos import DEMOS
from goap.simulation.headless import HeadlessSimulation
from tests.support.games import Game
from tests.support.histories import record_both, record_simulation


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.goaprec"


def edited(sample, *swaps):
    text = (files("goap.resources") / "samples" / f"{sample}.yaml").read_text()
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return goap.loads(text)


@pytest.mark.parametrize("name", DEMOS)
def test_the_same_domain_makes_every_decision_as_the_game_did(path, name):
    game = DEMOS[name].game(2)
    with record_both(game.crowd, path) as history:
        for _ in range(400):
            game.update(0.1, game.crowd.tick(0.1))
    with Recording(path) as recording:
        domains = sorted({agent.domain.name for agent in game.crowd.agents.values()})
        replays = [DecisionReplay(recording, goap.sample(domain)) for domain in domains]
        decisions = [decision for replay in replays for decision in replay]
    assert len(decisions) == replays[0].total == replays[0].done == history.decisions()[0] > 1
    assert [r.after.steps for r in decisions] == [r.before.steps for r in decisions]


def test_only_the_decisions_that_an_edit_affects_are_changed(path):
    history = record_simulation(path, seconds=12)
    first, second = DecisionReplay(history, edited("woodcutter", "cost: 8", "cost: 5"))
    assert (first.changed, second.changed) == (True, False)
    assert str(first) == (
        "Deliver: GetAxe > ChopWood > DeliverWood (cost 7)  would become  "
        "Deliver: GatherBranches > DeliverWood (cost 6)"
    )


def test_a_cost_alone_is_no_change(path):
    decisions = [
        *DecisionReplay(record_simulation(path), edited("woodcutter", "cost: 1\n", "cost: 1.5\n"))
    ]
    assert decisions[0].after.cost == 7.5
    assert not any(replayed.changed for replayed in decisions)


def test_facts_carry_over_by_name_and_new_ones_start_as_declared(path):
    swaps = "facts:\n", "facts:\n  Sharp: false\n", "[HasAxe, Energy >=", "[Sharp, Energy >="
    domain = edited("woodcutter", *swaps, "Deliveries: 0", "Deliveries: false", " += 1", "")
    decisions = [*DecisionReplay(record_simulation(path, seconds=30), domain)]
    assert {each.after.steps[0] for each in decisions if each.changed} == {"GatherBranches"}
    assert "Sleep" in {each.after.steps[0] for each in decisions if not each.changed}


def test_an_edited_belief_is_worked_out_afresh(path):
    text = """
    facts: {Energy: 50, Tired: {belief: Energy < LIMIT}, Slept: false}
    actions: {Sleep: {effects: Slept}}
    goals: {Rest: {wants: Slept, when: Tired}}
    """
    history = record_simulation(path, goap.loads(text.replace("LIMIT", "60")), seconds=0)
    [replayed] = DecisionReplay(history, goap.loads(text.replace("LIMIT", "40")))
    assert (replayed.changed, replayed.after.status) == (True, "no_goal")


def test_recorded_answers_are_used_and_missing_ones_are_said_to_be_assumed(path):
    def build(with_boat):
        def bridge_stands(state, owner, target):
            return False

        def tide_is_in(state, owner, target):
            raise AssertionError("only the game may be asked")

        builder = goap.DomainBuilder("river")
        across = builder.fact("Across", False)
        builder.action("Walk", requires=[bridge_stands], effects=[across.set(True)])
        builder.action("Swim", effects=[across.set(True)], cost=9)
        if with_boat:
            builder.action("Row", requires=[tide_is_in], effects=[across.set(True)], cost=3)
        builder.goal("Cross", wants=[across])
        return builder.build()

    record_simulation(path, build(with_boat=False), seconds=0)
    with Recording(path) as recording:
        [same], [other] = (DecisionReplay(recording, build(boat)) for boat in (False, True))
    assert (same.after.steps, same.assumed) == (("Swim",), ())
    assert str(other).endswith("Row (cost 3); assuming the answers of tide_is_in()")


def test_of_several_domains_the_one_of_that_name_is_tried():
    history, crowd = History(), HeadlessSimulation(goap.sample("farmer")).crowd
    crowd.subscribe(history.add)
    Game(goap.sample("woodcutter"), crowd=crowd, name="Ada").tick()
    assert [replayed.agent for replayed in DecisionReplay(history, goap.sample("woodcutter"))] == [
        "Ada"
    ]
    with pytest.raises(goap.GoapError, match="theirs are: farmer, woodcutter"):
        DecisionReplay(history, goap.sample("soldier"))


def test_a_priority_that_a_callable_gave_holds_until_it_is_edited(path):
    def urgency(state, owner, target):
        return 50

    def build(priority):
        builder = goap.DomainBuilder("day")
        for name, number in [("Work", 10), ("Eat", priority)]:
            done = builder.fact(f"{name}Done", False)
            builder.action(f"Do{name}", effects=[done.set(True)])
            builder.goal(name, wants=[done], priority=number)
        return builder.build()

    history = record_simulation(path, build(urgency), seconds=0)
    [same], [other] = (DecisionReplay(history, build(priority)) for priority in (urgency, 5))
    assert (same.after.goal, same.changed) == ("Eat", False)
    assert (other.after.goal, other.changed) == ("Work", True)


DIVER = """
facts: {Air: 60, Deep: true, Pearls: 0}
actions:
  Surface: {requires: Deep, effects: not Deep}
  Inhale: {requires: not Deep, effects: Air = 100}
  Dive: {requires: not Deep, effects: Deep}
  Gather: {requires: Deep, effects: Pearls += 1, duration: 9}
goals:
  Breathe: {wants: Air >= 90, when: Air < 70 and Deep, priority: 30}
  Earn: {wants: Pearls >= 1, priority: 20}
replan: {preempt_every: 0.5}
"""


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("priority: 30", "keep_while: true, priority: 30", {"Breathe"}),
        ("0.5}", "0.5, switch_margin: 15}", {"Earn"}),
        ("0.5}", "0.5, switch_margin: 1}", set()),
        ("preempt_every: 0.5", "on_new_goal: false", {"Earn"}),
        ("replan: {preempt_every: 0.5}", "", set()),
    ],
)
def test_an_edit_against_dithering_is_seen_to_keep_the_agent_to_its_plan(old, new, kept):
    crowd, history = goap.Crowd(), History()
    crowd.subscribe(history.add)
    brain = goap.Brain(goap.loads(DIVER))
    brain.behaviour("*")(lambda _, step: step.wait(step.action.duration))
    crowd.add(brain, None)
    for _ in range(100):
        crowd.tick(0.1)
    decisions = [*DecisionReplay(history, goap.loads(DIVER.replace(old, new)))]
    assert len(decisions) > 4
    assert {
        replayed.after.goal for replayed in decisions if replayed.changed and replayed.keeps_plan
    } == kept


def test_a_goal_that_took_over_once_it_had_a_plan_still_does(path):
    domain = goap.loads("""
        facts: {Worked: false, Armed: false, Safe: false}
        actions: {Work: {effects: Worked, duration: 50}, Fight: {requires: Armed, effects: Safe}}
        goals: {Labour: {wants: Worked, priority: 10}, Defend: {wants: Safe, priority: 20}}
    """)
    history = record_simulation(path, domain, seconds=1.5, at=[(1, "Armed", True)])
    decisions = list(DecisionReplay(history, domain))
    assert [each.before.goal for each in decisions[:2]] == ["Labour", "Defend"]
    assert not any(each.changed for each in decisions)
