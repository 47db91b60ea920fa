import pytest

import goap
from goap import events
from tests.support.games import Game, timed

YARD = """
facts: {Load: 0, Holding: {type: target}, Seen: 0}
actions:
  Lift: {target: Crate, requires: [not target.lifted, Holding is none],
         abort_when: target.weight > 50, effects: [target.lifted, Holding = target]}
  Stow: {requires: Holding is not none, effects: [Holding = none, Load += Holding.weight]}
  Weigh: {target: Crate, effects: Load += target.weight, then: Seen = target.weight, cost: 50}
goals: {Fill: {wants: Load >= 2}}
"""


def yard(behaviour=timed, valid=None, source=YARD):
    red = {"weight": 2, "lifted": False}

    def wire(brain):
        brain.provider("Crate", valid=valid)(lambda _: [goap.Target(7, **red)])

    game = Game(source, behaviour, wire)
    game.red = red
    return game


def test_effect_on_a_games_target_is_only_predicted():
    game = yard(source=YARD.replace("Load >= 2", "Load >= start(Load) + 2"))
    game.tick(25)
    assert game.plans == [("Lift(7)", "Stow")] * 2
    assert not game.seen(events.TargetChanged)


@pytest.mark.parametrize("valid", [None, lambda *_: True])
@pytest.mark.parametrize(
    ("change", "reason"), [({"lifted": True}, "required_fact_changed"), ({"weight": 99}, "aborted")]
)
def test_conditions_read_the_targets_current_values(valid, change, reason):
    game = yard(valid=valid)
    game.tick(2)
    game.red.update(change)
    game.tick(3)
    assert game.endings[0][0] == reason


def test_attribute_that_is_read_through_a_fact_is_current():
    game = yard()
    game.tick(5)
    game.red["weight"] = 9
    game.tick(20)
    assert game.facts["Load"] == 9


@pytest.mark.parametrize(("disabled", "seen"), [("Weigh", 0), ("Lift", 1)])
def test_effects_read_a_target_before_the_behaviour_changes_it_and_then_after(disabled, seen):
    def lighten(game, step):
        if step.action.name != "Lift":
            game.red["weight"] = 1
        return step.wait(1)

    game = yard(lighten)
    game.agent.disable(disabled)
    game.tick(25)
    assert (game.facts["Load"], game.facts["Seen"]) == (2, seen)


def test_fact_that_names_a_target_which_is_not_listed_is_reported_once(caplog):
    game = yard()
    game.agent.disable("Weigh")
    game.facts["Holding"] = "blue"
    game.tick(50)
    sentence = "Holding is 'blue', which no provider lists, so its attributes have no value"
    assert game.agent.explain().splitlines()[-2:] == ["switched off: Weigh", sentence]
    assert caplog.text.count(sentence) == 1


def test_explain_names_the_targets_that_others_have_reserved():
    game = yard(source=YARD + "reserve: {Crate: {penalty: barred}}")
    rival = game.crowd.add(game.brain, game)
    game.tick(3)
    assert rival.explain().endswith("reserved by others: 7")


def test_goal_reads_a_kind_that_no_action_takes():
    fire = {"heat": 1}

    def wire(brain):
        brain.provider("Fire")(lambda _: [goap.Target("hearth", **fire)])

    source = """
        facts: {Home: {type: target, initial: hearth}, Fled: false}
        targets: {Fire: {hearth: {heat: 1}}}
        actions: {Run: {effects: Fled}}
        goals: {Flee: {when: Home.heat > 5, wants: Fled}}
    """
    game = Game(source, wire=wire)
    game.tick(3)
    fire["heat"] = 9
    game.tick()
    assert game.agent.action == "Run"
    fire["heat"] = 2
    game.tick()
    assert game.endings[0][0] == "goal_no_longer_valid"
