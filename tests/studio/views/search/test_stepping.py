"""Stepping through a search, forward and back."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QStyleOptionGraphicsItem

from studio import theme


def cards(user):
    return [(item.card.title, item.card.status) for item in user.window.panels.search.cards]


def open_list(user):
    return [
        (row.text, row.value) for row in user.window.panels.open_list.row_list.rows[1:] if row.value
    ]


def switches(count):
    """A search of 2**count nodes."""
    names = [f"S{n}" for n in range(count)]
    facts = ", ".join(f"{name}: false" for name in names)
    actions = ", ".join(f"Set{name}: {{effects: {name}}}" for name in names)
    goal = f"{{All: {{wants: [{', '.join(names)}], heuristic: 0}}}}"
    return f"facts: {{{facts}}}\nactions: {{{actions}}}\ngoals: {goal}"


def counter(user):
    return user.window.panels.search.counter.text()


def card(user, title):
    return next(item for item in user.window.panels.search.cards if item.card.title == title)


def add_breakpoint(user, kind, typed):
    user.choose("Break", kind)
    user.answer("Add", typed)


def show_tab(user, name):
    tabs = user.window.workspace.search_tabs
    bar, index = tabs.tabBar(), [tabs.tabText(n) for n in range(tabs.count())].index(name)
    user.click(bar, bar.tabRect(index).center())
    user.settle()


def step_through(user, source):
    user.open(source)
    user.press("Step this search")
    user.settle()


def test_steps_go_forward_and_back_through_the_tree_the_lists_and_the_state(user):
    window = user.window
    step_through(user, "woodcutter")
    first = cards(user), open_list(user), window.panels.search.sentence.text()
    assert open_list(user) == [("GetAxe", "2\t5\t7"), ("GatherBranches", "8\t1\t9")]

    user.keys("F10")
    assert window.panels.search.sentence.text().startswith("Took GetAxe")
    assert {("GetAxe", "expanding"), ("ChopWood", "next"), ("Sleep", "dropped")} <= set(cards(user))
    assert user.read(window.panels.node_state)["HasAxe"] == "false → true"
    tried = user.read(window.panels.node)
    assert (tried["ChopWood"], tried["DeliverWood"]) == ("✓ new, f 7", "✗ needs HasWood")
    assert window.panels.search_charts.costs.legend["h"].text() == "h 5"

    user.keys("Shift+F10")
    assert (cards(user), open_list(user), window.panels.search.sentence.text()) == first

    user.press("End")
    assert ("DeliverWood", "plan found") in cards(user)
    assert not user.buttons()["Step"].isEnabled()

    user.press("Restart")
    assert cards(user) == [("start", "next")]


def test_the_slider_and_the_charts_scrub(user):
    step_through(user, "woodcutter")
    search, plot = user.window.panels.search, user.window.panels.search_charts.sizes.plot
    user.click(plot.viewport(), plot.mapFromScene(plot.view_box.mapViewToScene(QPointF(3, 1))))
    assert (search.counter.text(), search.slider.value()) == ("3 of 4", 3)
    user.qtbot.keyClick(search.slider, Qt.Key.Key_Left)
    assert (search.counter.text(), plot.step) == ("2 of 4", 2)


def test_any_node_can_be_selected(user):
    step_through(user, "woodcutter")
    search = user.window.panels.search
    user.click_item(
        search.canvas, next(i for i in search.cards if i.card.title == "GatherBranches")
    )
    assert user.read(user.window.panels.node_state)["HasWood"] == "false → true"
    user.click_row(user.window.panels.open_list.row_list, "GetAxe")
    title = user.window.panels.node.row_list.rows[1]
    assert (title.text, title.value) == ("GetAxe", "next")
    assert user.read(user.window.panels.node)["ChopWood"] == "✓ would reach g 6"


def test_another_heuristic_or_scenario_searches_again(user):
    step_through(user, "soldier")
    user.choose("Heuristic", "h_max")
    informed = int(user.read(user.window.panels.node)["Expansions"])
    user.choose("Heuristic", "blind")
    shown = user.read(user.window.panels.node)
    assert int(shown["Expansions"]) > informed
    assert shown["Ends with"] == "a plan, cost 6"

    user.choose("Scenario", "no weapon")
    assert user.read(user.window.panels.node)["Ends with"] == "a plan, cost 12"


def test_a_hopeless_start_is_explained(user, domain_file):
    step_through(user, domain_file("facts: {Rich: false}\ngoals: {Retire: {wants: Rich}}"))
    user.choose("Heuristic", "h_max")
    assert cards(user) == [("start", "dead end")]
    assert "dead end" in user.window.panels.search.sentence.text()


def test_with_no_open_goal_it_says_what_to_do(user, domain_file):
    user.open(domain_file("facts: {Rich: true}\ngoals: {Retire: {wants: Rich}}"))
    user.keys("Alt+2")
    assert "Choose a goal" in user.window.panels.search.view_frame.message.text()
    user.choose("Goal", "Retire")
    assert user.window.panels.search.sentence.text().startswith("Retire already holds")


def test_a_large_search_draws_only_a_few_cards_and_the_whole_tree_all_its_nodes(user, domain_file):
    step_through(user, domain_file(switches(12)))
    user.keys("F5")
    assert user.window.panels.search.counter.text() == "4,096 of 4,096"
    assert len(cards(user)) < 60
    assert len(user.window.panels.open_list.row_list.rows) < 100

    search, stepper = user.window.panels.search, user.session.stepper
    stepper.go_to(1000)
    while search.canvas.isVisible():
        user.keys("Ctrl+-")
    user.settle()

    def colour_at(node):
        return search.overview.grab().toImage().pixelColor(search.overview.point_of(node).toPoint())

    closed, opened, not_created = 500, 1400, 3500
    assert [*map(colour_at, (closed, opened, not_created))] == [
        *map(theme.colour, ("edge", "selection", "rule"))
    ]
    stepper.go_to(100)
    assert colour_at(opened) == theme.colour("rule")

    user.click(search.overview, search.overview.point_of(4094).toPoint())
    assert stepper.step.number > 4080
    user.qtbot.keyClick(search.overview, Qt.Key.Key_Return)
    assert search.canvas.isVisible()


def test_play_moves_at_the_chosen_speed_until_it_is_stopped_or_ends(user, domain_file):
    step_through(user, domain_file(switches(8)))
    user.press("Play")
    user.wait(lambda: user.session.stepper.step.number >= 3)
    user.press("Stop")
    assert not user.session.stepper.is_moving
    assert user.session.stepper.step.number < 256

    user.choose("Speed", "10,000")
    user.keys("Ctrl+F5")
    user.wait(lambda: counter(user) == "256 of 256")
    assert not user.buttons()["Play"].isEnabled()


def test_run_stops_at_each_kind_of_breakpoint(user):
    step_through(user, "woodcutter")
    panel = user.window.panels.search_breakpoints
    for kind, typed, step, expected in (
        ("When a condition", "HasWood && Energy < 100", 3, "when HasWood && Energy < 100"),
        ("When a condition", "Deliveries == 0", 2, "when Deliveries == 0"),
        ("On an action", "GetAxe", 2, "on GetAxe"),
        ("At a depth", "2", 3, "at depth ≥ 2"),
        ("At a cost", "6.5", 4, "at cost ≥ 6.5"),
    ):
        user.session.stepper.go_to(1)
        add_breakpoint(user, kind, typed)
        user.keys("F5")
        user.wait(lambda: not user.session.stepper.is_moving)
        assert counter(user) == f"{step} of 4"
        assert user.window.panels.search.sentence.text().startswith(f"● Stopped {expected}. Took")
        user.click_row(panel.row_list, "●", on_value=True)
        assert not panel.isVisible()

    user.choose("Break", "On reaching the goal")
    user.press("Restart")
    user.press("Continue")
    assert user.window.panels.search.sentence.text().startswith("● Stopped on reaching the goal.")


def test_breakpoints_stop_play_can_be_switched_off_and_are_passed_by_end(user):
    step_through(user, "woodcutter")
    user.keys("F10")
    user.keys("F9")
    user.press("Restart")
    user.choose("Speed", "100 ")
    user.press("Play")
    user.wait(lambda: not user.session.stepper.is_moving)
    assert counter(user) == "2 of 4"

    user.press("Restart")
    user.press("End")
    assert counter(user) == "4 of 4"

    user.click_row(user.window.panels.search_breakpoints.row_list, "● on GetAxe")
    user.press("Restart")
    user.press("Continue")
    assert (counter(user), "○ on GetAxe" in user.read(user.window.panels.search_breakpoints)) == (
        "4 of 4",
        True,
    )


def test_a_breakpoint_that_is_not_valid_is_refused_with_the_cause(user):
    step_through(user, "woodcutter")
    for kind, typed, cause in (
        ("When a condition", "Enrgy < 3", "did you mean 'Energy'"),
        ("On an action", "GetAx", "did you mean 'GetAxe'"),
        ("At a depth", "deep", "a number from 0 up, not 'deep'"),
    ):
        add_breakpoint(user, kind, typed)
        dialog = user.dialog()
        assert (cause in dialog.error_label.text(), dialog.line.text()) == (True, typed)
        user.answer("Cancel")
    assert not user.window.panels.search_breakpoints.isVisible()


def test_a_backward_search_is_stepped_as_open_conditions(user):
    step_through(user, "woodcutter")
    user.press("Backward")
    user.settle()
    assert card(user, "DeliverWood").card.change == "HasWood"
    add_breakpoint(user, "When a condition", "Energy > 0")
    user.keys("F5")
    shown = user.read(user.window.panels.node_state)
    assert (counter(user), shown["HasAxe"], shown["Energy ≥ 25"]) == ("3 of 4", "✗ false", "✓ 100")
    assert not user.buttons()["Search from here"].isEnabled()


def test_a_domain_that_cannot_be_searched_backward_says_why_and_stays_forward(user):
    step_through(user, "village")
    user.keys("F10")
    user.press("Backward")
    user.settle()
    assert user.session.notifier.error.startswith("cannot search backward: action")
    assert counter(user).startswith("2 of ")


def test_a_file_with_targets_is_searched_backward_too(user, domain_file):
    text = """
    facts: {At: {type: target}, Fed: false}
    targets: {Tree: {oak: {}, elm: {}}}
    actions:
      Go: {target: Tree, effects: At = target}
      Pick: {target: Tree, requires: At == target, effects: Fed}
    goals: {Eat: {wants: Fed}}
    """
    step_through(user, domain_file(text))
    user.press("Backward")
    user.settle()
    assert cards(user)[0] == ("goal", "expanding")
    assert user.read(user.window.panels.node)["Ends with"] == "a plan, cost 2"


def test_it_runs_to_a_node_and_searches_anew_from_one(user):
    step_through(user, "woodcutter")
    canvas = user.window.panels.search.canvas
    user.click_item(canvas, card(user, "GetAxe"))
    user.press("Jump here")
    assert counter(user) == "2 of 4"

    user.press("Back")
    user.click_item(canvas, card(user, "GatherBranches"))
    user.press("Search from here")
    user.settle()
    assert user.read(user.window.panels.node_state)["HasWood"] == "true"
    assert user.read(user.window.panels.node)["Ends with"] == "a plan, cost 1"
    user.press("First start")
    user.settle()
    assert user.read(user.window.panels.node)["Ends with"] == "a plan, cost 7"


def test_a_click_on_a_column_sorts_a_list_up_then_down(user):
    step_through(user, "woodcutter")
    user.keys("F10")
    row_list = user.window.panels.open_list.row_list

    def after_a_click_on_g():
        box = row_list.visualRect(row_list.model().index(0, 0))
        g = box.right() - theme.MARGIN - 2 * row_list.rows[0].column_width - 3
        user.click(row_list.viewport(), QPoint(g, box.bottom() - 8))
        return [numbers.split()[0] for _, numbers in open_list(user)]

    assert after_a_click_on_g() == ["6", "8", "10"]
    assert after_a_click_on_g() == ["10", "8", "6"]


def test_the_path_is_highlighted_on_the_graph_and_h_is_explained(user):
    step_through(user, "woodcutter")
    show_tab(user, "Path on the graph")
    user.keys("F10")
    assert user.read(user.window.panels.node)["HasWood, by ChopWood"] == "4"
    user.keys("F10")
    looks = user.window.panels.path.canvas.graph_style
    shown = {node.name: looks.of(node) for node in looks.drawing.centres}
    assert {name: look.steps for name, look in shown.items() if look.steps} == {
        "GetAxe": "1",
        "ChopWood": "2",
    }
    assert shown["HasWood"].detail == "✓"


OVERESTIMATE = """
facts: {At: {type: int, min: 0, max: 3, initial: 0}}
actions:
  Walk: {effects: At += 1}
  Taxi: {requires: At == 0, effects: At = 3, cost: 9}
goals: {Arrive: {wants: At == 3, heuristic: 10 * (3 - At)}}
limits: {max_depth: 3}
"""


def test_an_overestimate_is_flagged_and_the_heuristics_are_compared(user, domain_file):
    step_through(user, domain_file(OVERESTIMATE))
    assert card(user, "start").card.tag == "h too high"
    assert "⚠ h overestimates: the rest of the plan costs only 9." in user.read(
        user.window.panels.node
    )

    show_tab(user, "Heuristics")
    row_list = user.window.panels.heuristics.row_list
    costs = {row.text.split(" –")[0]: row.value.split("\t")[2] for row in row_list.rows[1:]}
    assert (costs["h_max"], costs["the goal’s own"]) == ("3", "9 (not the best)")
    assert "0.0 µs" not in [row.value.split("\t")[1] for row in row_list.rows[1:]]
    user.click_row(row_list, "h_max")
    user.settle()
    assert (card(user, "start").card.tag, card(user, "Walk").card.tag) == ("", "in the plan")


def test_the_tree_marks_what_was_improved_and_what_the_depth_cut(user, domain_file):
    taxi = OVERESTIMATE.replace("At = 3,", "At = 2,").replace("10 * (3 - At)", "0")
    step_through(user, domain_file(taxi.replace("max_depth: 3", "max_expansions: 99")))
    user.keys("F10")
    assert ("Taxi", "replaced") in cards(user)
    assert "improved · in the plan" in [item.card.tag for item in user.window.panels.search.cards]

    step_through(user, domain_file(taxi.replace("max_depth: 3", "max_depth: 1"), "short.yaml"))
    user.keys("F10")
    assert {("Walk", "cut by depth"), ("Walk", "too deep")} <= set(cards(user))


def test_the_profile_says_what_to_change(user, domain_file):
    step_through(user, domain_file(switches(8)))
    show_tab(user, "Profile")
    profile = user.window.panels.profile
    assert profile.action_list.rows[1].value.split("\t")[:2] == ["128", "50%"]
    assert profile.fact_list.rows[1].value == "2\t× 2.0"
    assert profile.advice_list.rows[1].text.startswith("S0 multiplies the states by 2.0.")


def test_the_branches_of_the_tree_are_no_fainter_on_a_dense_screen(user):
    step_through(user, "woodcutter")
    start, child = card(user, "start"), card(user, "GatherBranches")
    (branches,) = (item for item in start.scene().items() if item.zValue() < 0)
    gap = start.sceneBoundingRect().right(), child.sceneBoundingRect().left()
    option = QStyleOptionGraphicsItem()
    option.exposedRect = area = branches.rect()

    def coverage(density):
        image = QImage(area.size().toSize() * density, QImage.Format.Format_ARGB32)
        image.setDevicePixelRatio(density)
        image.fill(0)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(-area.topLeft())
            branches.paint(painter, option)
        across = round((sum(gap) / 2 - area.left()) * density)
        return sum(image.pixelColor(across, y).alphaF() for y in range(image.height())) / density

    assert coverage(2) > 0.8 * coverage(1) > 0
