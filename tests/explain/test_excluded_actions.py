"""An action that took no part is told apart by its true reason."""

from dataclasses import replace

import pytest

import goap
from goap.explain import excluded_actions
from goap.explain.no_plan import why_no_plan
from goap.explain.obstacles import obstacle_summary
from goap.explain.probe import Probe
from goap.explain.why_not import why_not_action
from goap.model.candidates import listed_candidates
from goap.model.state import Context
from goap.model.targets import BlockedCandidate
from goap.search.problem import PlanningProblem

DOMAIN = goap.loads("""
facts: {At: {type: target}, Tool: true, Crate: {values: [Unseen, Found, Rigged], initial: Found}}
targets:
  Wreck: {near: {position: [1, 0]}, far: {position: [9, 0]}}
  Boat: {boat: {position: [0, 0]}}
reserve: {Wreck: {penalty: barred}}
actions:
  Swim: {target: Wreck, nearest: 1, effects: At = target}
  Row: {target: Boat, effects: At = target}
  Search: {target: Wreck, effects: Crate = Found}
  Rig: {target: Wreck, effects: Crate = Rigged}
  TakeTool: {requires: not Tool, effects: Tool}
  Hide: {effects: Tool}
goals: {Salvage: {wants: Crate == Rigged}, Visit: {wants: At == far}}
modes: {Work: {goals: [Salvage, Visit]}, Danger: {actions: Hide}}
""")


def probe(goal, game=None, disabled=(), **given):
    domain = DOMAIN.given(**given)
    options = goap.Options(disabled=frozenset(disabled))
    return Probe.of(PlanningProblem(domain, domain.initial, options), goal, exclusions=game)


def providers(probe):
    return {name: below.detail for name, below in why_no_plan(probe).obstacle.providers}


def test_only_an_action_that_gives_the_value_is_a_provider():
    assert providers(probe("Salvage", targets={"Wreck": {}})) == {"Rig": "no Wreck is on offer"}


def test_claimed_targets_are_named_with_their_holders_where_those_are_known():
    listed = probe("Salvage", claims={"near": 1, "far": 1})
    assert providers(listed) == {"Rig": "every Wreck is claimed: near, far"}
    game = excluded_actions.RuntimeExclusions([BlockedCandidate("near", "Wreck", ("Al", "Bo"))], {})
    reported = probe("Salvage", game, targets={"Wreck": {}})
    assert providers(reported) == {"Rig": "every Wreck is claimed: near by Al and Bo"}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, "far is not within its `nearest: 1`"),
        ({"claims": {"far": 1}}, "far is claimed"),
    ],
)
def test_a_named_target_is_missed_only_by_actions_of_its_kind(given, expected):
    assert providers(probe("Visit", **given)) == {"Swim": expected}
    assert why_not_action(probe("Visit", **given), "Swim(far)").detail == expected


def test_an_action_that_is_left_out_says_by_what():
    def summary(action, **keys):
        return why_not_action(probe("Salvage", **keys), action).summary

    assert summary("Hide") == "It is only in the mode Danger."
    assert summary("Rig", disabled=["Rig"]) == "It is switched off."
    game = excluded_actions.RuntimeExclusions(
        (), {"Rig": "cooling down", "Swim(near)": "backing off"}
    )
    assert summary("Rig", disabled=["Rig"], game=game) == "It is cooling down."
    assert summary("Swim", game=game, targets={"Wreck": {}}).endswith("near is backing off.")


def test_an_action_whose_effect_is_already_had_is_not_called_impossible():
    answer = why_not_action(probe("Salvage"), "TakeTool")
    assert answer.summary == "It is not needed: its effects hold already."


def forest(requires="target.ripe", effects="Wood = 5", oak="ripe: true, girth: 5", more=""):
    """A forest in which `nearest` keeps only a sapling, which is of no use."""
    return goap.loads(f"""
facts: {{Wood: 0}}
targets:
  Tree:
    sapling: {{position: [1, 0], ripe: false, girth: 1}}
    bush: {{position: [2, 0], ripe: false, girth: 1}}
    oak: {{position: [9, 0], {oak}}}
actions:
  Chop: {{target: Tree, nearest: 1, requires: {requires}, effects: {effects}}}
  {more}
goals: {{Stock: {{wants: Wood >= 5}}}}
""")


@pytest.mark.parametrize("max_expansions", [None, 10_000])
@pytest.mark.parametrize(
    "keys",
    [{}, {"requires": "target.girth >= 3"}, {"requires": "[]", "effects": "Wood = target.girth"}],
)
def test_the_only_useful_candidate_is_named_with_the_cap_that_dropped_it(keys, max_expansions):
    answer = goap.why(forest(**keys), max_expansions=max_expansions)
    reason = "oak is not within its `nearest: 1`"
    assert answer.goals["Stock"] == f"no plan: needs a target for Chop: {reason}"
    assert answer.no_plan[:3] == [
        "Wood >= 5: it takes an action that can never run",
        "  Chop needs",
        f"    a target: {reason}",
    ]
    assert answer.not_action("Chop").summary == f"It has no target: {reason}."
    assert answer.not_plan(["Chop(oak)"]).fault == f"step 1, Chop(oak): {reason}"


def test_a_condition_on_the_target_is_shown_as_it_was_written():
    answer = goap.why(forest(oak="ripe: false, girth: 1"))
    assert answer.goals["Stock"] == "no plan: needs target.ripe, which is false for sapling"
    assert answer.no_plan[2] == "    target.ripe: it is false for its target: sapling"


def test_a_goals_condition_on_its_target_is_shown_as_it_was_written():
    domain = goap.loads("""
        facts: {Fed: false}
        targets: {Bush: {holly: {edible: false}}}
        actions: {Eat: {effects: Fed}}
        goals: {Graze: {target: Bush, wants: [Fed, target.edible]}}
    """)
    reason = goap.why(domain).goals["Graze(holly)"]
    assert reason == "no plan: needs target.edible, which is false for holly"


def test_in_an_old_record_the_cap_is_named_though_the_dropped_candidates_are_unknown():
    domain = forest()
    listed = listed_candidates(domain, frozenset())
    known = replace(listed, targets={"Tree": {"sapling": listed.known["sapling"]}})
    problem = PlanningProblem(domain, domain.initial, context=Context(candidates=known))
    probe = Probe.of(problem, "Stock")
    assert obstacle_summary(probe) == (
        "needs target.ripe, which is false for sapling; `nearest: 1` may have left out others"
    )


def test_an_action_that_only_a_dropped_candidate_could_run_is_not_called_impossible():
    answer = goap.why(forest(more="Buy: {effects: Wood = 5, cost: 0.5}")).not_action("Chop")
    assert answer.summary == (
        "It can never run from this state, among the targets that `nearest` keeps."
    )
