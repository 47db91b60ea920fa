"""The third use: step a search, forward and back."""

from PySide6.QtCore import QPointF, Qt


def cards(user):
    return [(item.card.title, item.card.status) for item in user.window.search.cards]


def open_list(user):
    return [(row.text, row.value) for row in user.window.frontier.sheet.rows if row.ink == "text"]


def step_through(user, source):
    user.open(source)
    user.press("Step this search")
    user.settle()


def test_steps_go_forward_and_back_through_the_tree_the_lists_and_the_state(user):
    window = user.window
    step_through(user, "woodcutter")
    first = cards(user), open_list(user), window.search.sentence.text()
    assert open_list(user) == [("GetAxe", "2\t5\t7"), ("GatherBranches", "8\t1\t9")]

    user.keys("F10")
    assert window.search.sentence.text().startswith("Took GetAxe")
    assert {("GetAxe", "expanding"), ("ChopWood", "next"), ("Sleep", "dropped")} <= set(cards(user))
    assert user.read(window.state)["HasAxe"] == "true"
    tried = user.read(window.node)
    assert (tried["ChopWood"], tried["DeliverWood"]) == ("✓ new, f 7", "✗ needs HasWood")
    assert window.charts.costs.legend["h"].text() == "h 5"

    user.keys("Shift+F10")
    assert (cards(user), open_list(user), window.search.sentence.text()) == first

    user.keys("F5")
    assert ("DeliverWood", "goal met") in cards(user)
    assert not user.buttons()["Step"].isEnabled()

    user.press("Restart")
    assert cards(user) == [("start", "next")]


def test_the_slider_and_the_charts_scrub(user):
    step_through(user, "woodcutter")
    search, plot = user.window.search, user.window.charts.sizes.plot
    user.click(plot.viewport(), plot.mapFromScene(plot.box.mapViewToScene(QPointF(3, 1))))
    assert (search.counter.text(), search.slider.value()) == ("3 of 4", 3)
    user.qtbot.keyClick(search.slider, Qt.Key.Key_Left)
    assert (search.counter.text(), plot.marker.value()) == ("2 of 4", 2)


def test_any_node_can_be_looked_at(user):
    step_through(user, "woodcutter")
    search = user.window.search
    user.click_item(
        search.canvas, next(i for i in search.cards if i.card.title == "GatherBranches")
    )
    assert user.read(user.window.state)["HasWood"] == "true"
    user.click_row(user.window.frontier.sheet, "GetAxe")
    assert user.read(user.window.node)["GetAxe"] == "next"


def test_another_heuristic_or_scenario_searches_afresh(user):
    step_through(user, "soldier")
    user.choose("Heuristic", "h_max")
    informed = int(user.read(user.window.node)["Expansions"])
    user.choose("Heuristic", "blind")
    shown = user.read(user.window.node)
    assert int(shown["Expansions"]) > informed
    assert shown["Ends with"] == "a plan, cost 6"

    user.choose("Scenario", "no weapon")
    assert user.read(user.window.node)["Ends with"] == "a plan, cost 12"


def test_a_hopeless_start_is_explained(user, domain_file):
    step_through(user, domain_file("facts: {Rich: false}\ngoals: {Retire: {wants: Rich}}"))
    user.choose("Heuristic", "h_max")
    assert cards(user) == [("start", "dead end")]
    assert "dead end" in user.window.search.sentence.text()


def test_with_no_open_goal_it_says_what_to_do(user, domain_file):
    user.open(domain_file("facts: {Rich: true}\ngoals: {Retire: {wants: Rich}}"))
    user.keys("Alt+2")
    assert "Choose a goal" in user.window.search.stage.message.text()
    user.choose("Goal", "Retire")
    assert user.window.search.sentence.text().startswith("Retire already holds")


def test_a_large_search_draws_only_a_few_cards(user, domain_file):
    names = [f"S{n}" for n in range(12)]
    facts = ", ".join(f"{name}: false" for name in names)
    actions = ", ".join(f"Set{name}: {{effects: {name}}}" for name in names)
    goal = f"{{All: {{wants: [{', '.join(names)}], heuristic: 0}}}}"
    step_through(user, domain_file(f"facts: {{{facts}}}\nactions: {{{actions}}}\ngoals: {goal}"))
    user.keys("F5")
    assert user.window.search.counter.text() == "4,096 of 4,096"
    assert len(cards(user)) < 60
    assert len(user.window.frontier.sheet.rows) < 100
