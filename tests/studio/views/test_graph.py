"""The first use: open a domain, and understand it."""

from itertools import combinations
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt

from studio import theme
from studio.widgets.canvas import READABLE_ZOOM

STALKER = Path(__file__).parents[4] / "shared/cases/domains/instinct_stalker.json"


def chain(length):
    facts = ", ".join(f"F{n}: {n == 0}" for n in range(length + 1))
    actions = ", ".join(f"A{n}: {{requires: F{n}, effects: F{n + 1}}}" for n in range(length))
    return f"facts: {{{facts}}}\nactions: {{{actions}}}\ngoals: {{End: {{wants: F{length}}}}}"


def in_sight(canvas, item):
    return (
        canvas.viewport()
        .rect()
        .contains(canvas.mapFromScene(item.sceneBoundingRect()).boundingRect())
    )


def test_a_sample_opens_from_the_start_page_with_its_cheapest_plan_lit(user):
    window = user.window
    user.click_row(window.start.samples, "woodcutter")
    user.settle()

    assert not window.start.isVisible()
    assert user.steps() == {"GetAxe": "1", "ChopWood": "2", "DeliverWood": "3"}
    assert user.strip() == "Deliver: GetAxe › ChopWood › DeliverWood"
    assert window.graph.summary.text() == "cost 7 · the cheapest"
    lit = {
        (a.name, b.name) for (a, b), edge in window.graph.edges.items() if edge.style[0] == "plan"
    }
    assert {("HasAxe", "ChopWood"), ("WoodDelivered", "Deliver")} <= lit
    assert ("GatherBranches", "HasWood") not in lit
    assert user.read(window.decision)["Deliver"] == "40 − 7 = 33  chosen"
    assert all(in_sight(window.graph.canvas, item) for item in window.graph.nodes.values())


def test_a_click_on_an_action_shows_its_conditions_and_effects(user):
    user.open("woodcutter")
    user.click_item(user.window.graph.canvas, user.node("ChopWood"))

    shown = user.read(user.window.inspector)
    assert shown["ChopWood"] == "✗ cannot run"
    assert (shown["HasAxe"], shown["Energy ≥ 25"]) == ("✗ false", "✓ 100")
    assert (shown["Energy"], shown["Cost"]) == ("100 → 75", "4")


def test_the_selection_is_shared_by_the_state_the_inspector_and_the_graph(user):
    user.open("woodcutter")
    user.click_row(user.window.state.sheet, "Energy")
    assert user.node("Energy").look.selected
    shown = user.read(user.window.inspector)
    assert (shown["Sleep"], shown["ChopWood"]) == ("Energy = 100", "Energy ≥ 25")

    user.click_row(user.window.inspector.sheet, "Sleep")
    assert user.node("Sleep").look.selected
    user.keys("Esc")
    assert not user.node("Sleep").look.selected


def test_the_plan_follows_the_scenario_and_the_goal(user):
    user.open("woodcutter")
    user.choose("Scenario", "no axe")
    assert user.steps() == {"GatherBranches": "1", "DeliverWood": "2"}
    assert user.read(user.window.state)["AxeOnRack"] == "false"

    user.choose("Scenario", "tired")
    assert user.strip() == "Rest: Sleep"
    user.choose("Goal", "Deliver")
    assert user.strip() == "Deliver: GetAxe › ChopWood › DeliverWood"


def test_a_repeated_step_carries_all_its_numbers(user):
    user.open("farmer")
    assert user.steps() == {"WalkToField": "1", "Harvest": "2–5"}
    assert user.strip() == "Work: WalkToField › Harvest ×4"


def test_no_plan_is_said_in_the_strip_and_the_table(user, domain_file):
    user.open(domain_file("facts: {Rich: false}\ngoals: {Retire: {wants: Rich}}"))
    assert user.strip() == "No plan: Retire cannot be reached"
    assert user.read(user.window.decision)["Retire"] == "unreachable"


def test_an_empty_domain_says_so(user, domain_file):
    user.open(domain_file("name: empty"))
    assert "no actions or goals" in user.window.graph.stage.message.text()


def test_a_long_chain_opens_readably_on_its_first_step_and_pans_zooms_and_fits(user, domain_file):
    user.open(domain_file(chain(20)))
    canvas, first, last = user.window.graph.canvas, user.node("A0"), user.node("End")
    assert canvas.zoom >= READABLE_ZOOM
    assert (in_sight(canvas, first), in_sight(canvas, last)) == (True, False)

    user.qtbot.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(700, 40))
    user.qtbot.mouseMove(canvas.viewport(), QPoint(100, 40))
    user.qtbot.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(100, 40))
    assert not in_sight(canvas, first)

    user.keys("Ctrl+0")
    assert (in_sight(canvas, first), in_sight(canvas, last)) == (True, True)
    user.keys("Ctrl+=")
    assert not in_sight(canvas, last)


def test_a_long_chain_has_a_minimap_that_pans(user, domain_file):
    user.open(domain_file(chain(20)))
    graph = user.window.graph
    user.click(graph.minimap, QPoint(graph.minimap.width() - 9, graph.minimap.height() // 2))
    assert in_sight(graph.canvas, user.node("End"))
    user.keys("Ctrl+0")
    assert not graph.minimap.isVisible()


def test_switching_the_theme_redraws_the_graph(user):
    user.open("woodcutter")
    user.keys("Ctrl+Shift+T")
    assert user.node("Sleep").brush().color().name() == theme.LIGHT.card
    assert user.window.grab().toImage().pixelColor(100, 900).name() == theme.LIGHT.panel


@pytest.mark.skipif(not STALKER.exists(), reason="needs the shared cases")
def test_a_game_sized_domain_has_no_overlap_and_its_plan_in_sight(user):
    user.open(STALKER)
    user.choose("Scenario", "anomaly")
    graph = user.window.graph
    assert list(user.steps().values()) == ["1", "2", "3"]
    assert all(in_sight(graph.canvas, user.node(name)) for name in user.steps())
    for first, second in combinations(graph.nodes.values(), 2):
        assert not first.sceneBoundingRect().intersects(second.sceneBoundingRect())
