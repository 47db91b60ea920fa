from tests.support.hauling import HAULING, with_trees


def test_an_action_shows_its_conditions_effects_cost_and_source_line(user):
    user.open("woodcutter")
    user.click_node("ChopWood")

    shown = user.read(user.window.panels.inspector)
    assert shown["ChopWood"] == "✗ cannot run"
    assert (shown["HasAxe"], shown["Energy ≥ 25"]) == ("✗ false", "✓ 100")
    assert (shown["Energy -= 25"], shown["Cost"]) == ("100 → 75", "4")

    user.click_row(user.window.panels.inspector.row_list, "SOURCE")
    assert user.window.panels.source.isVisible()
    assert user.window.panels.source.edit.textCursor().block().text() == "  ChopWood:"


def test_the_selection_is_shared_by_the_state_the_inspector_and_the_graph(user):
    user.open("woodcutter")
    user.click_row(user.window.panels.state.row_list, "Energy")
    assert user.look("Energy").selected
    shown = user.read(user.window.panels.inspector)
    assert (shown["Sleep"], shown["ChopWood"]) == ("Energy = 100", "Energy ≥ 25")

    user.click_row(user.window.panels.inspector.row_list, "Sleep")
    assert user.look("Sleep").selected
    user.keys("Esc")
    assert not user.look("Sleep").selected


def test_modes_are_among_the_readers_and_writers_of_a_fact(user):
    user.open("guard_post")
    user.click_row(user.window.panels.state.row_list, "SeesIntruder")
    assert user.read(user.window.panels.inspector)["Switch to Alert"] == "when SeesIntruder"
    user.click_row(user.window.panels.state.row_list, "AlarmRaised")
    assert user.read(user.window.panels.inspector)["Entering Patrol"] == "not AlarmRaised"


def test_the_plan_splits_each_step_into_travel_and_work(user, domain_file):
    user.open(domain_file(HAULING))
    shown = user.read(user.window.panels.inspector)
    assert shown["PLAN"] == "travel\twork"
    assert (shown["1   Fell(ash)"], shown["3   Fell(oak)"]) == ("3\t1", "–\t1")
    assert shown["In all"] == "7\t3"


def test_an_action_shows_its_travel_and_its_effects_on_attributes(user, domain_file):
    user.open(domain_file(HAULING))
    user.click_node("Fell")
    shown = user.read(user.window.panels.inspector)
    assert (shown["Target"], shown["Cost"], shown["Travel"]) == ("ash", "1", "1 × distance = 3")
    assert (shown["target.logs ≥ 1"], shown["target.logs -= 1"]) == ("✓ 1", "1 → 0")

    user.click_node("Lift")
    assert user.read(user.window.panels.inspector)["not target.lifted"] == "1 of 1"
    user.click_node("Hide")
    assert user.read(user.window.panels.inspector)["Hold once met"] == "yes"
    user.click_row(user.window.panels.state.row_list, "Fear")
    assert user.read(user.window.panels.inspector)["Memory of wolf"] == "confidence, for 8 s"


def test_a_kind_with_a_thousand_candidates_is_summarised(user, domain_file):
    user.open(domain_file(with_trees(998)))
    assert user.look("Tree").detail == "× 1,000"
    assert len(user.window.panels.decision.row_list.rows) < 20
    user.click_node("Tree")
    inspector = user.window.panels.inspector
    shown = user.read(inspector)
    assert (shown["Tree"], shown["logs"]) == ("1,000 candidates", "0 to 3")
    assert (shown["Capacity"], shown["Penalty when full"]) == ("2", "barred")
    assert (shown["Clear"], shown["Fell"], shown["oak"]) == ("logs = 0", "logs − 1", "5")
    assert len(shown) < 40


def test_an_attribute_of_a_candidate_is_changed_in_the_what_if(user, domain_file):
    user.open(domain_file(HAULING))
    inspector = user.window.panels.inspector
    user.click_node("Tree")
    user.click_row(inspector.row_list, "ash")
    user.change(inspector, "Try logs", "3")
    assert user.strip() == "Stock: Fell(ash) ×3"
    assert user.read(user.window.panels.what_if)["ash.logs"] == "1 → 3"


def test_pddl_instances_are_folded_and_listed(user, domain_file):
    domain = domain_file(
        """(define (domain d) (:predicates (at ?x) (road ?x ?y))
        (:action walk :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y))
         :effect (and (at ?y) (not (at ?x)))))""",
        "d.pddl",
    )
    problem = domain_file(
        """(define (problem p) (:domain d) (:objects a b c d)
        (:init (at a) (road a b) (road b a) (road b c) (road c d)) (:goal (at d)))""",
        "p.pddl",
    )
    user.open(domain, problem)
    panels = user.window.panels
    assert user.steps() == {"walk(…)": "1–3"}
    assert user.look("at(…)").detail == "1 of 4"
    assert user.read(panels.state) == {
        "STATE": "click to try",
        "at(…)": "1 of 4",
        "(a)": "true",
    }

    user.click_node("at(…)")
    user.change(panels.inspector, "at(c)")
    assert user.strip() == "Goal: walk(c, d)"
    user.click_node("walk(…)")
    assert user.read(panels.inspector)["walk(c, d)"] == "step 1"
    user.click_row(panels.inspector.row_list, "walk(b, c)")
    assert "at(b) ✗ false" in user.says(panels.inspector)
    assert user.look("walk(…)").selected
    user.click_row(panels.inspector.row_list, "at(b)")
    assert user.read(panels.inspector)["walk(a, b)"] == "at(b)"

    user.choose("Fold", "nothing")
    assert user.steps() == {"walk(c, d)": "1"}


def test_a_folded_fluent_lists_only_its_instances_that_are_not_zero(user, domain_file):
    domain = """(define (domain d) (:functions (level ?x))
        (:action fill :parameters (?x) :effect (increase (level ?x) 1)))"""
    problem = """(define (problem p) (:domain d) (:objects a b)
        (:init (= (level a) 0) (= (level b) 2)) (:goal (and (>= (level a) 1) (>= (level b) 3))))"""
    user.open(domain_file(domain, "d.pddl"), domain_file(problem, "p.pddl"))
    shown = user.read(user.window.panels.state)
    assert shown == {"STATE": "click to try", "level(…)": "× 2", "(b)": "2"}


def test_a_domain_with_modes_has_one_heading_for_its_settings(user):
    user.open("guard_post")
    assert [row.text for row in user.window.panels.inspector.row_list.rows].count("SETTINGS") == 1
