import json
from dataclasses import replace

import pytest

import goap
from goap.history.codec import Decoder, Encoder
from goap.history.history import History
from goap.history.reaction import ReactionCause, explain_reaction
from goap.simulation.demos import DEMOS
from tests.support.games import Game, timed

GUARD = """
facts: {Worked: false, Threat: false, Safe: false, Armed: false}
actions:
  Work: {effects: Worked, duration: 50, %(work)s}
  Flee: {effects: Safe, duration: 50}
goals:
  Labour: {wants: Worked, priority: 10}
  Escape: {wants: Safe, when: Threat, priority: 11, %(escape)s}
%(rest)s
"""
NOT_WATCHING = "replan: {on_new_goal: false}"
PREEMPTING = "replan: {preempt_every: 0.2}"


def guard(rest="", work="", escape="", **keys):
    return Watched(GUARD % {"work": work, "escape": escape, "rest": rest}, **keys)


def follow(crowd):
    """The history that another process would have."""
    history, encoder, decoder = History(), Encoder(), Decoder()
    crowd.subscribe(lambda event: history.add(decoder.event(json.loads(encoder.dumps(event)))))
    return history


class Watched(Game):
    def __init__(self, *args, **keys):
        super().__init__(*args, **keys)
        self.history = follow(self.crowd)
        self.tick()

    def threaten(self, ticks=10):
        self.facts["Threat"] = True
        self.tick(ticks)

    def reaction(self):
        return explain_reaction(self.history.moment(self.agent.name, self.crowd.time))

    def causes(self):
        return [blocker.cause for blocker in self.reaction().blockers]

    def only_blocker(self, cause):
        (blocker,) = self.reaction().blockers
        assert blocker.cause is cause
        return blocker.text


def test_nothing_blocks_an_agent_that_is_right():
    reaction = guard().reaction()
    assert (reaction.rival, reaction.blockers, reaction.assumed) == (None, (), ())
    assert reaction.summary == "No goal that is open to it beats Labour."


def test_goal_that_has_just_become_relevant_waits_only_for_the_next_tick():
    game = guard()
    game.threaten(1)
    assert (game.agent.goal, game.causes()) == ("Escape", [])
    game = guard()
    game.facts["Threat"] = True
    assert game.only_blocker(ReactionCause.TIMER) == "It will react at its next tick."


def test_default_review_is_blocked_by_an_uninterruptible_step_or_the_margin_alone():
    firm, wide = guard(work="interruptible: false"), guard("replan: {switch_margin: 2}")
    firm.threaten()
    wide.threaten()
    assert (firm.causes(), wide.causes()) == (
        [ReactionCause.UNINTERRUPTIBLE],
        [ReactionCause.MARGIN],
    )


def test_goal_that_lost_when_it_became_relevant_waits_for_preempt_every():
    source = GUARD % {"work": "", "escape": "", "rest": ""}
    game = Watched(source.replace("priority: 11", "priority: 11 if Armed else 1"))
    game.threaten()
    game.facts["Armed"] = True
    game.tick()
    assert game.only_blocker(ReactionCause.PREEMPTION_OFF).startswith("Without `preempt_every`")


def test_preemption_off():
    game = guard(NOT_WATCHING)
    game.threaten()
    assert (game.agent.goal, game.reaction().rival) == ("Labour", "Escape")
    assert "preempt_every" in game.only_blocker(ReactionCause.PREEMPTION_OFF)


@pytest.mark.parametrize(("margin", "goal"), [(2, "Labour"), (1, "Labour"), (0.5, "Escape")])
def test_margin_is_named_just_when_it_holds(margin, goal):
    game = guard(f"replan: {{preempt_every: 0.2, switch_margin: {margin}}}")
    game.threaten()
    assert game.agent.goal == goal
    assert game.causes() == [ReactionCause.MARGIN] * (goal == "Labour")
    assert not game.reaction().assumed


def test_uninterruptible_step():
    game = guard(PREEMPTING, work="interruptible: false")
    game.threaten()
    assert game.only_blocker(ReactionCause.UNINTERRUPTIBLE) == "Work cannot be interrupted."


def test_review_that_is_yet_to_come():
    game = guard("replan: {preempt_every: 5, on_new_goal: false}")
    game.threaten()
    assert "every 5 s" in game.only_blocker(ReactionCause.TIMER)
    game.tick(50)
    assert (game.agent.goal, game.causes()) == ("Escape", [])


def test_mode_names_the_transition_that_does_not_fire():
    calm = "Calm: {goals: [Labour], transitions: [{to: Alert, when: Armed}]}"
    game = guard(f"{PREEMPTING}\nmodes: {{{calm}, Alert: {{goals: [Escape]}}}}")
    game.threaten()
    assert game.only_blocker(ReactionCause.MODE) == (
        "Escape would win, but the mode Calm does not have Escape; going to Alert needs Armed."
    )


def test_action_that_is_backed_off():
    def behaviour(owner, step):
        return step.fail("blocked") if step.action.name == "Flee" else timed(owner, step)

    game = guard(PREEMPTING, behaviour=behaviour)
    game.threaten(5)
    assert game.agent.goal == "Labour"
    assert "Flee kept failing, and is backed off for another" in game.only_blocker(
        ReactionCause.BACKOFF
    )


def test_goal_that_is_cooling_down():
    game = guard(PREEMPTING, escape="cooldown: 30")
    game.threaten()
    game.facts["Threat"] = False
    game.tick(2)
    game.threaten()
    assert "Escape is cooling down for another 28.90 s" in game.only_blocker(ReactionCause.BACKOFF)


def test_rest_after_a_sensor_raised():
    game = guard(wire=lambda brain: brain.sensor("Threat", name="eyes")(lambda *_: 1 / 0))
    assert "raised, so it rests" in game.only_blocker(ReactionCause.BACKOFF)


def test_budget_queue():
    crowd = goap.Crowd(agents_per_tick=1)
    game = guard(crowd=crowd)
    last = [crowd.add(game.brain, game) for _ in range(5)][-1]
    game.agent = last
    game.tick(3)
    assert "waiting 0.20 s for its turn" in game.only_blocker(ReactionCause.QUEUE)
    game.tick(2)
    assert (last.goal, game.causes()) == ("Labour", [])


def test_stale_sensor():
    def wire(brain):
        @brain.sensor("Threat", every=5)
        def eyes(owner, agent):
            agent.facts["Threat"] = owner.done

    game = guard(PREEMPTING, wire=wire)
    assert game.causes() == []
    game.done = True
    game.tick(20)
    assert game.only_blocker(ReactionCause.STALE_SENSOR) == (
        "Escape depends on Threat, which eyes last read 2.00 s ago (every 5 s)."
    )


def test_goal_that_the_game_removed_and_agent_that_it_stopped():
    game = guard(PREEMPTING)
    game.agent.remove_goal("Escape")
    game.threaten()
    assert "the game has removed Escape" in game.only_blocker(ReactionCause.REMOVED)
    game.agent.stop()
    assert game.causes() == [ReactionCause.STOPPED, ReactionCause.REMOVED]


def test_goal_that_would_win_but_has_no_plan_is_the_headline():
    game = guard(PREEMPTING)
    game.agent.add_goal("Fight", wants="Armed", priority=90)
    game.agent.add_goal("Potter", wants="Armed", priority=1)
    game.agent.replan()
    game.tick()
    assert game.reaction().summary == "Fight could win, but it has no plan."
    assert "Fight cannot be reached" in game.only_blocker(ReactionCause.NO_PLAN)


def test_own_priority_counts():
    game = guard()
    game.agent.reweigh("Escape", priority=1)
    game.threaten()
    assert game.causes() == []


def test_restocked_rack_and_a_plan_that_is_broken_further_on():
    game = Watched(goap.sample("woodcutter"), facts={"AxeOnRack": False})
    game.facts["AxeOnRack"] = True
    assert "GetAxe > ChopWood > DeliverWood (cost 7)" in game.only_blocker(
        ReactionCause.CHEAPER_OFF
    )
    text = "facts: {A: false, B: false, Open: true}\ngoals: {G: {wants: B}}\n"
    game = Watched(text + "actions: {One: {effects: A}, Two: {requires: [A, Open], effects: B}}")
    game.facts["Open"] = False
    assert "Two needs Open" in game.only_blocker(ReactionCause.CHECK_AHEAD_OFF)


def test_callables_answer_as_they_last_did_and_that_is_said():
    def feels_like_it(state, owner, target):
        return False

    def urge(state, owner, target):
        return 50

    def can_run(state, owner, target):
        return True

    builder = goap.DomainBuilder("guard", replan=goap.Replan(on_new_goal=False))
    worked, threat, safe, slept = (builder.fact(n, False) for n in ("W", "Threat", "S", "Z"))
    builder.action("Work", effects=worked.set(True), duration=50)
    builder.action("Flee", requires=can_run, effects=safe.set(True))
    builder.action("Nap", effects=slept.set(True))
    builder.goal("Labour", wants=worked, priority=urge)
    builder.goal("Doze", wants=slept, when=feels_like_it, priority=99)
    builder.goal("Escape", wants=safe, when=threat, priority=60)
    game = Watched(builder.build())
    assert game.causes() == []
    game.threaten()
    reaction = game.reaction()
    assert reaction.rival == "Escape"
    assert reaction.assumed == (
        "The game never answered can_run(), so an answer is assumed.",
        "Callables are taken to answer as they did at 0.10 s.",
    )


def test_another_planner_is_not_second_guessed():
    game = guard(NOT_WATCHING)
    game.threaten()
    reaction = explain_reaction(replace(game.history.moment(game.agent.name), planner="Unity"))
    assert (reaction.rival, reaction.blockers) == (None, ())
    assert reaction.summary.startswith("Unity plans for itself")


@pytest.mark.parametrize("name", DEMOS)
def test_every_moment_of_a_demo_has_an_answer(name):
    game = DEMOS[name].game(1)
    history = follow(game.crowd)
    for _ in range(300):
        game.update(0.1, game.crowd.tick(0.1))
    (agent,) = game.crowd.agents
    for t in range(0, 30, 4):
        reaction = explain_reaction(history.moment(agent, t))
        assert reaction.blockers or reaction.rival is None
        assert ReactionCause.CHECK_AHEAD_OFF not in [blocker.cause for blocker in reaction.blockers]


def test_goal_that_has_just_got_a_plan_is_about_to_take_over():
    source = GUARD % {"work": "", "escape": "", "rest": ""}
    game = Watched(
        source.replace("when: Threat,", "").replace("Flee: {", "Flee: {requires: Armed,")
    )
    game.facts["Armed"] = True
    assert (game.agent.goal, game.causes()) == ("Labour", [ReactionCause.TIMER])
    game.tick(3)
    assert game.agent.goal == "Escape"


def test_a_goal_that_would_undo_the_plans_progress_is_said_to_wait_for_that_reason():
    game = Watched("""
        facts: {HasAxe: false, Wood: false}
        actions:
          GetAxe: {effects: HasAxe}
          Chop: {requires: HasAxe, effects: Wood, duration: 50}
          PutAway: {requires: HasAxe, effects: not HasAxe}
        goals: {Stock: {wants: Wood, priority: 10}, Tidy: {wants: not HasAxe, priority: 50}}
    """)
    game.tick(30)
    [blocker] = game.reaction().blockers
    assert (blocker.cause, blocker.subject) == (ReactionCause.DITHERING, "Tidy")
    assert blocker.text.endswith("because it would undo the progress towards Stock.")
