"""The Node panel says what the demand heuristic's shopping list counts, and what it leaves out."""

from tests.studio.views.search.test_phases import SHIPYARD
from tests.studio.views.search.test_stepping import step_through

HAULING = """
facts:
  At: {type: target}
  Carried: {type: int, min: 0, max: 10}
  Stored: {type: int, min: 0, max: 200}
targets:
  Tree: {oak: {position: [30, 0]}}
  Store: {barn: {position: [0, 0]}}
actions:
  Walk: {target: [Tree, Store], effects: At = target, cost: "distance(At, target)"}
  Chop: {target: Tree, requires: [At == target, Carried < 10], effects: Carried += 1, cost: 2}
  Drop: {target: Store, requires: At == target, effects: [Stored += Carried, Carried = 0]}
goals: {Stock: {wants: Stored >= 40}}
"""


def shopping_list_at_the_start(user, source):
    step_through(user, source)
    user.choose("Heuristic", "shopping list")
    return user.read(user.window.panels.node)


def test_a_walk_is_said_to_be_priced_at_its_lowest_cost_for_one_trip(user, domain_file):
    shown = shopping_list_at_the_start(user, domain_file(HAULING))
    assert shown["needs At is Store: Walk"] == "at least 0.01"
    assert shown["needs 40 Carried: 40 × Chop"] == "80"
    assert shown["needs 40 Stored: Drop"] == "1"
    assert "Travel counts as one trip to each place, at the lowest possible cost." in shown


def test_the_list_is_said_to_be_no_plan_and_no_bound(user):
    shown = shopping_list_at_the_start(user, "woodcutter")
    assert any("can be too low or too high" in text for text in shown)
    assert not any(text.startswith("Travel") for text in shown)
    assert not any(value.startswith("at least") for value in shown.values())


def test_a_run_that_counts_actions_says_that_its_h_is_no_cost(user, domain_file):
    text = SHIPYARD.read_text().replace("wants: Afloat", "wants: Afloat and Flax * Rope == 797")
    step_through(user, domain_file(text + "limits: {max_depth: 200, max_expansions: 2000}"))
    user.press("End")
    shown = user.read(user.window.panels.node)
    assert shown["Method"] == "greedy search, counting actions"
    assert "In this run h counts actions, not cost, to stay within max_depth." in shown
