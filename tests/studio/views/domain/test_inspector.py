def test_an_action_shows_its_conditions_effects_cost_and_source_line(user):
    user.open("woodcutter")
    user.click_node("ChopWood")

    shown = user.read(user.window.panels.inspector)
    assert shown["ChopWood"] == "✗ cannot run"
    assert (shown["HasAxe"], shown["Energy ≥ 25"]) == ("✗ false", "✓ 100")
    assert (shown["Energy"], shown["Cost"]) == ("100 → 75", "4")

    user.click_row(user.window.panels.inspector.row_list, "woodcutter.yaml:")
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
