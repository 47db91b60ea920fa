"""A goal that waits for a claimed target is no fault, and one that has no plan anyway is."""

import goap
from goap.history.apply_event import Keyframe
from goap.history.reaction import explain_reaction
from goap.history.roster import Flag
from tests.support.games import Game
from tests.support.histories import assert_reads_as, record_both

DOMAIN = """
facts: {At: {type: target}, Licensed: true, Paid: false, Rested: false}
targets: {Wreck: {galleon: {position: [1, 0]}}, Bed: {cot: {position: [0, 1]}}}
reserve: {Wreck: {penalty: barred}, Bed: {penalty: barred}}
actions:
  Swim: {target: Wreck, effects: At = target, duration: 9}
  Loot: {target: Wreck, requires: [At == target, Licensed], effects: Paid}
  Sleep: {target: Bed, effects: Rested, duration: 9}
  Doze: {effects: Rested, cost: 5, duration: 9}
goals: {Salvage: {wants: Paid, priority: 60}, Rest: {wants: Rested, priority: 30}}
"""


def test_only_a_goal_that_would_have_a_plan_with_a_free_target_counts_as_waiting(tmp_path):
    first = Game(DOMAIN, name="Ama")
    with record_both(first.crowd, path := tmp_path / "game.goaprec") as history:
        for name in ("Bo", "Cy", "Dee"):
            first.tick()
            Game(first.domain, crowd=first.crowd, name=name).facts["Licensed"] = name != "Dee"
        first.tick()
    flags = {line.agent: line.flags(history.now) for line in history.roster()}
    assert flags == {"Ama": (), "Bo": (), "Cy": (), "Dee": (Flag.BLOCKED,)}
    moment = history.moment("Cy")
    holders = {each.target: each.holders for each in moment.choice.blocked_candidates}
    assert holders == {"galleon": ("Ama",), "cot": ("Bo",)}
    assert moment.choice.wait_reason("Salvage") == "every Wreck is claimed"
    assert "every Wreck is claimed" in explain_reaction(moment).blockers[0].text
    assert Keyframe.of(moment).moment().choice.waiting_goals == moment.choice.waiting_goals
    assert_reads_as(path, history)


def test_a_goal_that_reads_its_own_target_can_be_judged(tmp_path):
    domain = DOMAIN.replace("wants: Paid", "target: Bed, wants: [Paid, At != target]")
    first = Game(domain.replace(", Bed: {penalty: barred}", ""), name="Ama")
    with record_both(first.crowd, tmp_path / "game.goaprec") as history:
        first.tick()
        Game(first.domain, crowd=first.crowd, name="Bo").tick()
    assert history.moment("Bo").choice.waiting_goals == {"Salvage(cot)": ("Wreck",)}


def test_a_kind_with_no_candidate_at_all_is_a_fault(tmp_path):
    game = Game(goap.loads(DOMAIN), wire=lambda brain: brain.provider("Wreck")(lambda _: []))
    with record_both(game.crowd, tmp_path / "game.goaprec") as history:
        game.tick()
    assert history.roster()[0].flags(history.now) == (Flag.BLOCKED,)
