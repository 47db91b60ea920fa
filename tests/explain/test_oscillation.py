"""Which switches of goal count as dithering, and the advice that each kind gets."""

import pytest

from goap.explain.oscillation import explain_dithering, explain_drop
from goap.explain.why import explain_verdict
from goap.history.history import History
from goap.history.roster import Flag
from tests.support.games import Game

DOMAIN = """
replan: {preempt_every: 0.5, switch_margin: 5}
facts: {Paid: false, Aired: false, Low: false}
actions: {Dig: {effects: Paid, cost: 16, duration: 8}, Gasp: {effects: Aired, cost: 16}}
goals:
  Earn: {wants: Paid, priority: 60, then: not Paid}
  Breathe: {wants: Aired, when: Low, priority: 80, then: [not Aired, not Low]}
"""
CROSSING = DOMAIN.replace("when: Low, priority: 80", "priority: 80 if Low else 0")
LAPSING = DOMAIN.replace("priority: 60", "when: not Low, priority: 60")
MODAL = f"""{DOMAIN}modes:
  Work: {{goals: Earn, transitions: [{{to: Danger, when: Low}}]}}
  Danger: {{goals: Breathe, transitions: [{{to: Work, when: not Low}}]}}
"""
WAITING = """
replan: {preempt_every: 0.5}
facts: {Paid: false, Idled: false}
targets: {Wreck: {galleon: {position: [0, 0]}}}
reserve: {Wreck: {penalty: barred}}
actions: {Loot: {target: Wreck, effects: Paid, duration: 1.5}, Idle: {effects: Idled, duration: 99}}
goals: {Earn: {wants: Paid, priority: 60, then: not Paid}, Wait: {wants: Idled}}
"""


def played(domain, every=6, times=3):
    game, history = Game(domain, name="Ada"), History()
    game.crowd.subscribe(history.add)
    for _ in range(times):
        game.tick(every * 10 - 10)
        game.facts["Low"] = True
        game.tick(10)
    return game, history


def is_dithering(history, t):
    return Flag.DITHERING in history.roster(t)[0].flags(t)


def test_the_third_switch_raises_the_flag_and_finishing_the_goal_ends_it():
    game, history = played(DOMAIN)
    game.tick(100)
    assert [is_dithering(history, t) for t in (16, 18, 25, 28)] == [False, True, True, False]


@pytest.mark.parametrize(("domain", "every"), [(DOMAIN, 11), (MODAL, 6)])
def test_switches_of_a_goal_that_gets_done_or_by_a_change_of_mode_are_not_dithering(domain, every):
    game, history = played(domain, every)
    assert len(game.endings) >= 3
    assert not any(is_dithering(history, t) for t in range(40))


def test_turning_to_a_goal_whose_target_came_free_is_not_dithering():
    rival, history = Game(WAITING, name="Bo"), History()
    rival.tick()
    game = Game(rival.domain, crowd=rival.crowd, name="Ada")
    game.crowd.subscribe(history.add)
    for _ in range(4):
        game.tick(10)
        rival.agent.stop()
        game.tick(7)
        game.agent.stop()
        rival.agent.resume()
        game.tick(2)
        game.agent.resume()
    assert len([*history.events("abandoned Wait for Earn", agent="Ada")]) >= 3
    swaps = explain_dithering(history, "Ada", history.now)
    assert not any(swap.cause.startswith("Left Wait") for swap in swaps)


@pytest.mark.parametrize(
    ("domain", "cause", "advice"),
    [
        (DOMAIN, "which led by 20 against a switch_margin of 5.", "by its `when: Low`. Tighten"),
        (CROSSING, "against a switch_margin of 5.", "Raise the switch_margin"),
        (CROSSING.replace(", switch_margin: 5", ""), "by at least 4.", "Set a switch_margin"),
        (LAPSING, "Low became true.", "give Earn a keep_while"),
    ],
)
def test_the_advice_fits_the_evidence(domain, cause, advice):
    history = played(domain)[1]
    [swap] = explain_dithering(history, "Ada", history.now)
    assert swap.cause.startswith("Left Earn for Breathe")
    assert swap.cause.endswith(cause)
    assert advice in swap.advice


CHASING = """
replan: {preempt_every: 0.5}
facts: {Sees: false, Caught: false, Jailed: false, Walked: false}
actions:
  Catch: {effects: [Caught, not Sees]}
  Jail: {requires: Caught, effects: Jailed}
  Walk: {effects: Walked, duration: 99}
goals:
  Patrol: {wants: Walked, priority: 10}
  Arrest: {when: Sees, wants: Jailed, priority: 80}
"""


def chased(domain):
    """Where `Catch` does not clear `Sees`, the game does, a tick after the step."""
    game, history = Game(domain, name="Ada"), History()
    game.crowd.subscribe(history.add)
    for _ in range(4):
        game.tick(20)
        game.facts["Sees"], game.facts["Caught"] = True, False
        while not game.facts["Caught"]:
            game.tick()
        game.tick()
        game.facts["Sees"] = False
    game.tick(3)
    return history


@pytest.mark.parametrize(
    ("domain", "advice"),
    [
        (CHASING, "Its own step Catch ended Arrest. To finish its plan, give Arrest a keep_while"),
        (CHASING.replace(", not Sees", ""), "Arrest ended just after its own step Catch. To fin"),
        (CHASING.replace("when: Sees", "when: Sees, keep_while: Sees"), "loosen the keep_while"),
    ],
)
def test_a_goal_that_its_own_step_ends_is_given_keep_while_on_both_sides_of_the_switch(
    domain, advice
):
    history = chased(domain)
    swaps = [*explain_dithering(history, "Ada", history.now)]
    assert {swap.cause.split()[1] for swap in swaps} == {"Patrol", "Arrest"}
    assert all(advice in swap.advice for swap in swaps)
    assert advice in explain_drop(history, "Ada", history.now)


def test_a_goal_that_the_world_ends_is_not_blamed_on_its_steps():
    history = played(LAPSING, times=1)[1]
    assert next(history.events("abandoned Earn")).reason == "goal_no_longer_valid"
    assert explain_drop(history, "Ada", 5.5) == ""


def test_the_step_that_undoes_the_rival_is_named():
    game, history = (
        Game(
            """
replan: {preempt_every: 0.5}
facts: {Inside: true, Paid: false}
actions:
  GoOut: {effects: not Inside}
  GoIn: {effects: Inside}
  Dig: {requires: not Inside, effects: Paid, duration: 9}
goals: {Hide: {wants: Inside, priority: 90}, Earn: {wants: Paid, priority: 40}}
""",
            name="Ada",
        ),
        History(),
    )
    game.crowd.subscribe(history.add)
    game.tick(120)
    [swap] = explain_dithering(history, "Ada", history.now)
    assert swap.advice.startswith("GoOut, a step for Earn, undoes what Hide wants.")


def test_the_margin_is_not_called_a_bias():
    choice = played(DOMAIN, times=1)[1].moment("Ada").choice
    earn = choice.decision.rows[0]
    text = explain_verdict(choice.decision, earn, choice.margin_of("Earn"))
    assert text == "priority 60 + switch margin 5 - cost 16 = 49 loses to Breathe"
