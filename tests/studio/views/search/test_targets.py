"""Stepping through a search whose actions have targets."""

from tests.studio.views.search.test_stepping import add_breakpoint, card, show_tab, step_through
from tests.support.camp import CAMP, Camper, forest


def test_a_step_shows_its_travel_and_work_and_the_state_what_it_changed(user, domain_file):
    step_through(user, domain_file(CAMP))
    panels, oak = user.window.panels, card(user, "Fell(oak)")
    assert (oak.card.step_cost, oak.card.change) == ("travel 5 + work 1", "Logs = 1  oak.logs = 1")
    user.click_row(panels.open_list.row_list, "Fell(oak)")
    state = user.read(panels.node_state)
    assert (state["Agent at"], state["oak.logs"]) == ("(0, 0) → oak", "2 → 1")
    assert user.read(panels.node)["This step"] == "travel 5 + work 1"

    show_tab(user, "Path on the map")
    assert [leg.target for leg in panels.path_on_map.canvas.shown.route.legs] == ["oak"]


def test_a_search_from_a_node_starts_where_the_agent_is_with_the_changed_targets(user, domain_file):
    step_through(user, domain_file(CAMP))
    whole = user.session.moment.plan
    user.click_row(user.window.panels.open_list.row_list, "Fell(ash)")
    user.keys("Ctrl+F11")
    user.settle()
    user.keys("Shift+F5")
    rest = user.session.stepper.result
    assert (rest.steps, rest.cost) == (whole.steps[1:], round(whole.cost - 4, 6))


def test_the_untried_candidates_are_one_card_and_the_panel_says_why_others_were_not_tried(
    user, domain_file
):
    step_through(user, domain_file(forest(1000)))
    more = next(item.card for item in user.window.panels.search.cards if "Tree" in item.card.title)
    assert (more.title, more.change, more.step_cost) == (
        "991 more Tree for Fell",
        "from cost 21",
        "",
    )
    said = user.says(user.window.panels.node)
    assert "8 of 1,000" in said
    assert "t1: needs target.logs ≥ 1" in said


def test_breakpoints_stop_on_a_variant_an_action_and_an_attribute(user, domain_file):
    step_through(user, domain_file(CAMP))
    stepper = user.session.stepper
    for kind, typed, stops_at in (
        ("On an action", "Fell(oak)", "Fell(oak)"),
        ("On an action", "Tip", "Tip(bin)"),
        ("When a condition", "Holding.weight == 2", "Lift(red)"),
    ):
        user.keys("Ctrl+Shift+F9")
        stepper.go_to(0)
        add_breakpoint(user, kind, typed)
        user.keys("F5")
        user.wait(lambda: not stepper.is_moving)
        assert stepper.hit is not None
        assert stepper.step.tree.name(stepper.node) == stops_at


def test_a_games_search_with_many_targets_is_repeated(user, host):
    host(Camper(forest(1000)).crowd).attach().run(0.2)
    user.keys("F11")
    user.settle()
    user.keys("Shift+F5")
    user.wait(lambda: "the same" in user.says(user.window.panels.node))
