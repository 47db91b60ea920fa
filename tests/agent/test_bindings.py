import copy
import json
import math
import operator
from enum import StrEnum

import numpy as np
import pytest

import goap
from goap import events
from tests.support.games import Game

GOLD = "{min: 0, max: 100, initial: 0}"
STEPPED = "{min: 0, max: 100, step: 25, initial: 100.0}"


def bound(fact, own, effects="X -= 1", rest="", **others):
    """A game whose one action has these effects, with `X` bound to `game.x`."""

    def wire(brain):
        brain.bind("X", attribute="x")
        brain.bind("Y", attribute="y")

    domain = f"""
    facts: {{X: {fact}, Y: 0, Bank: 0, Done: false}}
    actions: {{Do: {{effects: [{effects}, Done]}}}}
    goals: {{Finish: {{wants: Done}}}}
    {rest}
    """
    game = Game(domain, lambda *_: None, wire)
    vars(game).update({"x": own, "y": 0} | others)
    return game


@pytest.mark.parametrize(
    ("fact", "own", "effect", "expected"),
    [
        (GOLD, 5000, "X -= 10", 4990),
        (GOLD, 5000, "X += 10", 5010),
        (GOLD, 5000, "X = X - 10", 4990),
        (GOLD, 5000, "X *= 2", 10000),
        (GOLD, 5000, "X = 7", 7),
        (GOLD, 5000, "X -= 6000", 0),
        (GOLD, -20, "X += 5", -15),
        (GOLD, 95, "X += 10", 100),
        (GOLD, math.inf, "X -= 1", math.inf),
        (GOLD, np.int64(5000), "X -= 10", 4990),
        (STEPPED, 63.0, "X -= 1", 62.0),
        (STEPPED, 63, "X -= 1", 62),
        ("0", 9.6, "X -= 1", 8.6),
        ("0.0", 0.2, "X += 0.1", 0.3),
        ("0.0", 1.123456789, "X += 1", 1.123456789 + 1),
    ],
)
def test_effect_changes_the_games_own_value(fact, own, effect, expected):
    game = bound(fact, own, effect)
    game.tick(2)
    assert (game.x, type(game.x), game.completed) == (expected, type(expected), ["Finish"])


def test_effect_reads_other_bound_facts_as_the_game_has_them():
    game = bound(GOLD, 5000, "Y += X, X = 0")
    game.tick()
    assert (game.x, game.y) == (0, 5000)


@pytest.mark.parametrize(("fact", "own", "banked"), [(GOLD, 500, 500), ("0", 9.6, 10)])
def test_effect_on_an_unbound_fact_reads_the_games_value(fact, own, banked):
    game = bound(fact, own, "Bank += X, X = 0")
    game.tick()
    assert (game.x, game.facts["Bank"]) == (0, banked)


def test_effect_applies_to_what_the_behaviour_left():
    def earn(owner, step):
        owner.x += 7

    domain = "{facts: {X: 0}, actions: {Do: {effects: X += 1}}, goals: {G: {wants: X >= 1}}}"
    game = Game(domain, earn, lambda brain: brain.bind("X", attribute="x"))
    game.x = 0
    game.tick()
    assert game.x == 8


def test_then_and_on_enter_change_the_games_own_value():
    domain = f"""
    facts: {{X: {GOLD}, Done: false}}
    actions: {{Do: {{effects: Done, then: X -= 1}}}}
    goals: {{Finish: {{wants: Done, then: X -= 10}}}}
    modes: {{Day: {{transitions: [{{to: Night, when: Done}}]}}, Night: {{on_enter: X -= 100}}}}
    """
    game = Game(domain, lambda *_: None, lambda brain: brain.bind("X", attribute="x"))
    game.x = 5000
    game.tick(5)
    assert game.x == 4889


def test_assigning_a_fact_what_it_reads_as_leaves_the_game_alone():
    game = bound(GOLD, 5000, "Y += 1")
    game.tick()
    game.facts["X"] = game.facts["X"]
    assert game.x == 5000
    game.facts["X"] = 40
    assert game.x == 40


@pytest.mark.parametrize(
    ("fact", "own", "change", "amount", "expected"),
    [
        (GOLD, 500, operator.isub, 10, 490),
        (GOLD, 500, operator.iadd, 10, 510),
        (GOLD, 500, operator.isub, 600, 0),
        (GOLD, 500, operator.floordiv, 2, 250),
        (GOLD, 500, lambda gold, n: n * gold - 1, 2, 999),
        (GOLD, math.inf, operator.isub, 10, math.inf),
        (STEPPED, 63.0, operator.isub, 1, 62.0),
        ("0", 9.6, operator.isub, 1, 8.6),
    ],
)
def test_arithmetic_on_a_bound_fact_changes_the_games_own_value(
    fact, own, change, amount, expected
):
    game = bound(fact, own, "Y += 1")
    game.tick()
    game.facts["X"] = change(game.facts["X"], amount)
    assert (game.x, type(game.x)) == (expected, type(expected))


def test_arithmetic_keeps_a_change_that_the_game_made_since_the_last_tick():
    game = bound(GOLD, 50, "Y += 1")
    game.tick()
    game.x = 70
    game.facts["X"] -= 10
    assert (game.x, game.facts["X"]) == (60, 60)


def test_clamped_reading_is_an_ordinary_number_everywhere_else():
    game = bound(GOLD, 500, "Y += 1")
    game.tick()
    gold = game.facts["X"]
    game.facts["Bank"] = game.facts[goap.Key("Seen", int)] = gold
    assert (json.dumps(gold), f"{gold!r}", copy.deepcopy(gold), gold / 8) == (
        "100",
        "100",
        100,
        12.5,
    )
    assert (game.facts["Bank"], game.agent.save()["keys"]) == (100, {"Seen": 100})


def test_reload_leaves_the_game_alone():
    game = bound(GOLD, 5000, "Y += 1")
    game.tick()
    game.crowd.reload(bound("{min: 0, max: 50, initial: 0}", 0, "Y += 1").domain)
    game.tick(2)
    assert (game.x, game.facts["X"]) == (5000, 50)


def test_write_that_fails_undoes_the_steps_other_writes():
    class Owner:
        x, y = 5000, property(lambda _: 0)

    game = bound(GOLD, 0, "X -= 10, Y += 1")
    agent = game.crowd.add(game.brain, Owner())
    game.tick(50)
    assert (agent.owner.x, agent.facts["Done"]) == (5000, False)
    assert "writing 'Y' failed with AttributeError" in game.seen(events.CallableFailed)[0].detail


@pytest.mark.parametrize(("fact", "own"), [("0.0", 1_800_000_000.0), ("0.0", -2e9), ("0", 2**70)])
def test_reading_past_the_limit_of_its_type_is_reported(fact, own):
    game = bound(fact, own)
    game.tick()
    assert "'X' is limited to" in game.seen(events.CallableFailed)[0].detail
    assert game.x == own


@pytest.mark.parametrize(("fact", "own", "view"), [(STEPPED, 2e9, 100), ("0.0", math.inf, 1e9)])
def test_declared_range_and_infinity_are_clamped(fact, own, view):
    game = bound(fact, own, "Y += 1")
    game.tick()
    assert (game.facts["X"], game.completed) == (view, ["Finish"])


def test_enum_attribute_gets_a_member():
    colour = StrEnum("colour", "Red Blue")
    game = bound("{values: [Red, Blue]}", colour.Red, "X = Blue")
    game.tick()
    assert game.x is colour.Blue
