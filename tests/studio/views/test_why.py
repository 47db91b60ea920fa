"""The Why page: on a plan, on no plan, and on what was not chosen."""

from tests.support.forest import FOREST
from tests.support.games import Game

CIRCLE = """
facts: {Key: false, Door: false, Gold: false}
actions:
  Unlock: {requires: Key, effects: Door}
  FetchKey: {requires: Door, effects: Key}
  Loot: {requires: Door, effects: Gold}
goals: {Rob: {wants: Gold}}
"""


def ask(user, source):
    user.open(source)
    user.press("Why?")
    user.settle()
    return user.window.panels.why


def row_texts(row_list):
    return {row.text: row.value for row in row_list.rows}


def test_it_says_why_this_goal_and_why_each_step(user):
    shown = row_texts(ask(user, "woodcutter").why)
    assert shown["Deliver"] == "chosen: priority 40 − cost 7 = 33"
    assert shown["Rest"] == "not relevant: needs Energy < 45, is 100"
    assert shown["1. GetAxe"] == "gives HasAxe for step 2, ChopWood"


def test_an_unused_action_has_its_cost_and_one_click_tries_a_winning_one(user):
    user.open("woodcutter")
    user.click_node("GatherBranches")
    user.keys("Shift+F4")
    user.settle()
    row_list = user.window.panels.why.why_not
    shown = row_texts(row_list)
    assert shown["The cheapest plan with it"] == "cost 9"
    assert shown["It wins while it costs less than"] == "6"
    assert shown["Sleep"] == "best plan with it costs 12"

    user.click_row(row_list, "Try it at cost")
    user.settle()
    assert user.session.moment.plan.steps == ("GatherBranches", "DeliverWood")


def test_a_typed_sequence_shows_where_it_breaks_or_how_much_more_it_costs(user):
    view = ask(user, "woodcutter")
    for typed, verdict in (
        ("GatherBranches>DeliverWood", "It works, for 9: 2 more than the plan that was found."),
        ("ChopWood > DeliverWood", "It is no plan: step 1, ChopWood: needs HasAxe."),
        ("Chopwod", "unknown action 'Chopwod'; did you mean 'ChopWood'?"),
    ):
        view.line.setText(typed)
        view.line.returnPressed.emit()
        user.settle()
        assert view.verdict.rows[0].text == verdict


def test_no_plan_shows_a_cycle_once_and_each_fix_is_one_click_to_try(user, domain_file):
    row_list = ask(user, domain_file(CIRCLE)).why
    chain = [(row.text, row.value) for row in row_list.rows if " needs " in row.text]
    assert chain == [
        ("Rob needs Gold", ""),
        ("Loot needs Door", ""),
        ("Unlock needs Key", ""),
        ("FetchKey needs Door", "✗ it is needed to get itself"),
    ]
    fixes = [row.text for row in row_list.rows if row.colour == "selection"]
    assert fixes == ["Door = true", "Key = true", "Gold = true"]

    user.click_row(row_list, "Key = true")
    user.settle()
    assert row_texts(row_list)["1. Unlock"] == "gives Door for step 2, Loot"


def test_a_provider_that_is_switched_off_is_named(user):
    row_list = ask(user, "soldier").why
    user.session.what_if.toggle_action("Melee")
    user.choose("Scenario", "no weapon")
    assert row_texts(row_list)["KillTarget needs TargetDown"] == "left out: Melee (switched off)"
    assert row_texts(row_list)["MoveToWeapon needs WeaponNearby"] == "✗ no action provides it"


def test_a_limit_is_named_and_any_goal_can_be_asked_about(user, domain_file):
    text = """
    facts: {Gold: 0, Idle: false}
    actions: {Work: {effects: Gold += 1}, Nap: {effects: Idle}}
    goals: {Retire: {wants: Gold >= 30, priority: 99}, Rest: {wants: Idle}}
    limits: {max_depth: 5}
    """
    row_list = ask(user, domain_file(text)).why
    assert "1. Nap" in row_texts(row_list)
    user.click_row(row_list, "Retire")
    user.settle()
    assert any("max_depth = 5. Raising it helps" in text for text in row_texts(row_list))


def test_many_goals_fold_to_leave_the_steps_in_sight(user, domain_file):
    idle = "".join(f"  Idle{n}: {{wants: Done, when: Done}}\n" for n in range(9))
    goals = f"goals:\n{idle}  Work: {{wants: Done}}"
    file = domain_file(f"facts: {{Done: false}}\nactions: {{Do: {{effects: Done}}}}\n{goals}")
    row_list = ask(user, file).why
    assert [*row_texts(row_list)][1:6] == ["Work", "Idle0", "Idle1", "Idle2", "Show 6 more"]
    assert row_texts(row_list)["Show 6 more"] == "6 not relevant"
    user.click_row(row_list, "Show 6 more")
    user.click_row(row_list, "Idle8")
    user.settle()
    assert [*row_texts(row_list)][1:6] == ["Work", "Idle0", "Idle1", "Idle8", "Show 6 more"]


def test_it_opens_on_the_selected_goal_and_says_when_that_was_not_chosen(user):
    user.open("woodcutter")
    user.session.what_if.set_facts({"Energy": 60})
    user.settle()
    user.click_node("Rest")
    user.press("Why?")
    user.settle()
    row_list = user.window.panels.why.why
    assert "Rest was not chosen. This is the plan that it would have had." in row_texts(row_list)

    user.keys("Alt+1")
    user.keys("Esc")
    user.press("Why?")
    user.settle()
    assert "1. GetAxe" in row_texts(row_list)


def test_the_decision_says_what_nearest_left_out_and_the_plan_is_folded(user, domain_file):
    text = """
facts: {Wood: 0}
targets: {Tree: {far: {position: [9, 0], size: 1}, near: {position: [1, 0], size: 3}}}
actions: {Chop: {target: Tree, nearest: 1, effects: Wood += 1, cost: target.size}}
goals: {Stock: {wants: Wood >= 8}}
"""
    assert "1-8. Chop(near) ×8" in row_texts(ask(user, domain_file(text)).why)
    user.wait(lambda: "nearest left out far (for Chop)" in user.says(user.window.panels.decision))
    assert user.says(user.window.panels.decision).count("nearest") == 1


WELLS = """
facts: {At: {type: target}, Water: 0, Rested: false}
targets: {Well: {old: {position: [1, 0]}, new: {position: [9, 0]}, dry: {position: [90, 0]}}}
actions:
  Walk: {target: Well, nearest: 2, effects: At = target, cost: "1 + distance(At, target)"}
  Draw: {target: Well, nearest: 1, requires: At == target, effects: Water += 1, duration: 9}
  Doze: {requires: Water >= 2, effects: Rested}
goals: {Fetch: {wants: Water >= 1, priority: 20}, Rest: {wants: Rested, priority: 19}}
"""


def test_a_games_steps_are_explained_where_the_nearest_target_is_not_the_files(user, host):
    game = Game(WELLS)
    game.position, game.facts["At"] = (8, 0), "old"
    host(game.crowd).attach().run(0.3)
    user.press("Why?")
    why = user.window.panels.why
    user.wait(lambda: row_texts(why.why).get("2. Draw(new)") == "gives Water ≥ 1 for Fetch")
    assert "does not run here" not in " ".join(row_texts(why.why))
    decision = user.says(user.window.panels.decision)
    assert decision.count("Only the nearest targets were tried.") == 1
    assert "it could win with a cheaper plan, which may cost as little as 3" in decision


def test_a_step_shows_its_travel_and_a_click_lists_its_other_targets(user, domain_file):
    places = ", ".join(f"t{n}: {{position: [{n}, 0], logs: {int(n != 2)}}}" for n in range(1, 7))
    row_list = ask(user, domain_file(f"{FOREST}targets: {{Tree: {{{places}}}}}")).why
    assert row_texts(row_list)["2. Fell(t3)"].endswith("travel 2 + work 1")
    user.click_row(row_list, "3. Fell(t4)")
    user.settle()
    shown = row_texts(row_list)
    assert shown["Why not t5?"] == "costs 1 more"
    assert shown["Why not t2?"] == "✗ needs target.logs ≥ 1, is 0"


def test_a_target_that_would_do_for_one_of_the_repeats_is_not_said_to_fail(user, domain_file):
    trees = "targets: {Tree: {big: {position: [3, 0], logs: 9}, lone: {position: [0, 4], logs: 1}}}"
    row_list = ask(user, domain_file(FOREST + trees)).why
    assert row_texts(row_list)["Why not lone?"] == "costs 6 more"


ROUTES = """
facts: {There: false, Fed: false}
actions: {Ride: {effects: There, cost: 3}, Sail: {effects: There, cost: 5}, Eat: {effects: Fed}}
goals: {Arrive: {wants: There, priority: 20}, Dine: {wants: Fed, priority: 10}}
tests: {rides if fed: {state: {Fed: true}, goal: Arrive, plan: [Ride], cost: 3}}
"""


def test_one_click_tunes_a_goal_to_win_and_another_writes_it(user, domain_file):
    why = ask(user, domain_file(ROUTES))
    user.click_row(why.why, "Dine")
    user.settle()
    user.click_row(why.why, "Make Dine win")
    user.settle()
    assert user.session.moment.plan.steps == ("Eat",)
    assert user.session.what_if.changes.priorities == {"Arrive": 11.9}

    user.press("Write to the file")
    user.settle()
    assert user.session.document.domain.goals["Arrive"].priority.value == 11.9
    assert user.session.what_if.is_untouched


def test_a_wanted_plan_is_tuned_to_win_or_the_test_against_it_is_named(user, domain_file):
    for text, steps in (ROUTES, ("Ride",)), (ROUTES.partition("tests")[0], ("Sail",)):
        why = ask(user, domain_file(text, f"{steps[0]}.yaml"))
        user.session.explanations.set_steps("Sail")
        user.settle()
        user.click_row(why.verdict, "Make this plan win")
        user.settle()
        assert user.session.moment.plan.steps == steps
        assert ("'rides if fed'" in user.session.notifier.error) == (text is ROUTES)


def test_unused_pddl_instances_are_folded_except_the_one_asked_about(user, domain_file):
    domain = """(define (domain d) (:predicates (at ?x))
        (:action walk :parameters (?x ?y) :precondition (at ?x) :effect (at ?y)))"""
    problem = "(define (problem p) (:domain d) (:objects a b c) (:init (at a)) (:goal (at c)))"
    user.open(domain_file(domain, "d.pddl"), domain_file(problem, "p.pddl"))
    user.press("Why?")
    user.settle()
    panels = user.window.panels
    shown = row_texts(panels.why.why_not)
    assert (shown["walk(…)"], shown["walk(a, c)"]) == ("8 not in the plan", "in the plan")
    assert "walk(a, b)" not in shown

    user.click_row(panels.why.why_not, "walk(…)")
    user.click_row(panels.inspector.row_list, "walk(a, b)")
    user.keys("Shift+F4")
    user.settle()
    assert row_texts(panels.why.why_not)["The cheapest plan with it"] == "cost 2"


def test_the_palette_makes_the_selected_goal_win(user, domain_file):
    user.open(domain_file(ROUTES))
    user.click_node("Dine")
    user.keys("Ctrl+K")
    user.type("Make this goal win")
    user.wait(lambda: user.session.what_if.changes.priorities == {"Arrive": 11.9})
