import pytest

import goap
from goap import events
from goap.history.history import History
from tests.support.games import Game

CHORES = """
facts: {Swept: false, Fed: false, Rich: false, Hungry: true}
actions: {Sweep: {effects: Swept, cost: 3}, Eat: {effects: Fed, cost: 5}}
goals:
  Retire: {wants: Rich, priority: 90}
  Tidy: {wants: Swept, priority: 10}
  Dine: {wants: Fed, when: Hungry, priority: 11, weight: 0.5}
"""
ARCHER = """
facts: {HasBow: false, Hit: false}
actions:
  TakeBow: {effects: HasBow}
  Shoot: {requires: HasBow, effects: Hit}
  Punch: {effects: Hit, cost: 9}
goals: {Attack: {wants: Hit}}
"""


def first_goal(*arguments, **keys):
    game = Game(*arguments, **keys)
    game.tick()
    return game.agent.goal


@pytest.mark.parametrize(
    ("rule", "goal"), [("utility", "Tidy"), ("priority", "Dine"), ("weighted", "Dine")]
)
def test_each_rule_passes_over_the_goal_with_no_plan(rule, goal):
    assert first_goal(f"{CHORES}selection: {rule}") == goal


def test_equal_goals_are_each_completed_once_in_order_and_then_it_says_so():
    game = Game("""
        facts: {A: false, B: false, C: true}
        actions: {DoA: {effects: A}, DoB: {effects: B}}
        goals: {Met: {wants: C, priority: 99}, First: {wants: B}, Second: {wants: A}}
    """)
    game.tick(50)
    assert game.completed == [e.goal for e in game.seen(events.GoalChanged)] == ["First", "Second"]
    assert "every goal is satisfied" in game.agent.explain()


def test_table_says_what_became_of_every_goal():
    game = Game(
        CHORES + "  Doze: {wants: Fed, priority: 2}\n  Fast: {wants: Fed, when: not Hungry}"
    )
    game.tick()
    table = [" ".join(line.split()) for line in game.agent.explain().splitlines()]
    assert table[1:3] == [
        "state: Swept = false, Fed = false, Rich = false, Hungry = true",
        "plan: [Sweep] (cost 3) for Tidy",
    ]
    assert table[4].endswith("no plan (unreachable): needs Rich")
    assert table[5:] == [
        "Tidy 10 0 3 7 2 expanded chosen",
        "Dine 11 0 5 6 2 expanded outscored by Tidy",
        "Doze 2 0 - 2 pruned could not beat Tidy even with a free plan",
        "Fast - 0 - - - irrelevant: needs not Hungry",
    ]


def test_record_of_no_plan_holds_the_state_and_each_goals_unmet_conditions():
    game = Game(CHORES, facts={"Swept": True, "Hungry": False})
    game.tick()
    [decided] = game.seen(events.Decided)
    assert decided.facts == game.facts.state
    assert [(row.verdict, row.detail) for row in decided.decision.rows] == [
        ("no_plan", "needs Rich"),
        ("satisfied", ""),
        ("irrelevant", "needs Hungry"),
    ]


def test_policy_may_add_a_bias_and_abandon_the_plan():
    def wire(brain):
        brain.policy(bias=lambda agent, goal: 2 * (goal == "Dine"))
        brain.policy(abandon=lambda agent: agent.owner.done and "bored")

    game = Game(CHORES, wire=wire)
    game.tick(2)
    assert game.agent.goal == "Dine"
    game.done = True
    game.tick()
    assert game.endings == [("aborted", "bored")]


def test_goals_are_added_removed_and_reweighted_on_one_agent():
    game = Game(CHORES, goals=["Dine"])
    other = game.crowd.add(game.brain, None)
    game.tick()
    game.agent.add_goal("Tidy")
    game.agent.remove_goal("Dine")
    game.tick()
    assert (game.agent.goal, game.endings) == (
        "Tidy",
        [("goal_no_longer_valid", "Dine was removed")],
    )
    game.agent.add_goal("Dine")
    game.agent.reweigh("Dine", priority=50)
    game.agent.replan(), other.replan()
    game.tick()
    assert (game.agent.goal, other.goal) == ("Dine", "Tidy")


def test_agent_may_be_given_a_goal_that_the_domain_lacks():
    game, history = Game(CHORES + "replan: {preempt_every: 0.5}"), History()
    other = game.crowd.add(game.brain, None)
    game.crowd.subscribe(history.add)
    game.tick()
    game.agent.add_goal("Feast", wants=["Fed", "Swept"], priority=50)
    game.tick(5)
    assert (history.moment(game.agent.name).goal, other.goal) == ("Feast", "Tidy")
    with pytest.raises(goap.DomainError, match="goal 'Fast': unknown fact 'Fde'"):
        game.agent.add_goal("Fast", wants="not Fde")


def test_goal_with_no_candidate_is_in_the_table():
    game = Game(CHORES + "  Visit: {target: Inn, wants: Fed}\ntargets: {Inn: {}}")
    game.tick()
    assert game.agent.decision.rows[-1].detail == "no Inn is on offer"


def test_weight_of_one_agent_changes_its_choice():
    game = Game(f"{CHORES}selection: weighted")
    game.agent.reweigh("Dine", weight=1)
    game.tick()
    assert game.agent.goal == "Tidy"


def test_disabled_action_leaves_the_plans_of_that_agent_alone_until_it_is_enabled():
    game = Game(ARCHER)
    other = game.crowd.add(game.brain, None)
    game.tick()
    game.agent.disable("Shoot")
    other.replan()
    game.tick()
    assert (game.agent.plan.steps, other.plan.steps) == (("Punch",), ("TakeBow", "Shoot"))
    game.agent.enable("Shoot")
    game.agent.replan()
    game.tick()
    assert game.agent.plan.steps == ("TakeBow", "Shoot")


def test_goal_may_be_confined_to_an_included_domain():
    builder = goap.DomainBuilder("whole")
    builder.include(goap.loads(ARCHER.replace("goals", "# "), "archer.yaml"))
    builder.action("Curse", effects="Hit")
    builder.goal("Duel", wants="Hit", within="archer")
    game = Game(builder.build())
    game.tick()
    assert game.plans == [("TakeBow", "Shoot")]


def test_inside_its_completion_hook_there_is_no_goal_and_it_can_be_asked_for_again():
    goals = []

    def wire(brain):
        @brain.after("Attack")
        def again(game, agent):
            goals.append(agent.goal)
            agent.facts["Hit"] = len(goals) > 1

    game = Game(ARCHER, wire=wire)
    game.tick(50)
    assert (goals, game.completed) == ([None, None], ["Attack", "Attack"])


def test_counted_goal_is_kept_until_it_is_met():
    game = Game("""
        facts: {Pears: 0}
        actions: {Pick: {effects: Pears += 1}}
        goals: {Gather: {wants: Pears >= 3, priority: 5}}
    """)
    game.tick(40)
    first = game.seen(events.Decided)[0].decision.chosen
    assert (game.facts["Pears"], game.endings, first.score, first.plan.cost) == (3, [], 2, 3)


def test_call_overrides_the_agents_limits_and_the_agent_the_domains():
    assert first_goal(ARCHER + "limits: {max_depth: 0}") is None
    game = Game(ARCHER + "limits: {max_depth: 0}", max_depth=1)
    game.tick()
    for limits in ({"max_depth": 2}, {}):
        game.agent.replan(**limits)
        game.tick()
    assert game.plans == [("Punch",), ("TakeBow", "Shoot"), ("Punch",)]
    assert game.seen(events.Decided)[0].searches["Attack"].options.limits.max_expansions == 10_000


def test_cooldown_keeps_an_action_out_of_plans_and_its_end_leads_to_a_shot():
    game = Game("""
        facts: {Shots: 0}
        actions: {Shoot: {effects: Shots += 1, cooldown: 1.5, duration: 0.1}}
        goals: {Fire: {wants: Shots >= 2}}
    """)
    game.tick(30)
    assert [event.t for event in game.seen(events.ActionStarted)] == [0.1, 1.7]


def test_cooldown_keeps_a_goal_out_of_the_running():
    game = Game(ARCHER.replace("wants: Hit", "wants: Hit, then: not Hit, cooldown: 3"))
    game.tick(60)
    assert [event.t for event in game.seen(events.PlanStarted)] == [0.1, 5.1]
    assert not game.seen(events.PlanFailed)


def test_callables_get_the_state_the_object_and_the_target_once_for_each_reading():
    asked = []

    def reachable(state, game, target):
        asked.append((state["Steps"], game.done, target.name))
        return target.name == "elm"

    builder = goap.DomainBuilder("paths")
    steps, felled = builder.fact("Steps", 0), builder.fact("Felled", 0)
    builder.targets("Tree", goap.Target("oak"), goap.Target("elm"))
    can_reach = goap.computed(reachable, reads=[steps])
    builder.action("Chop", target="Tree", requires=can_reach, effects=felled.add(1))
    builder.goal("Clear", wants=felled >= 3, when=lambda _, game: game.done)
    game = Game(builder.build())
    game.tick(3)
    game.done = True
    game.tick()
    assert game.plans == [("Chop(elm)",) * 3]
    assert len(game.seen(events.Decided)[-1].searches["Clear"].answers) == 2
    assert asked.count((0, True, "oak")) == 1
