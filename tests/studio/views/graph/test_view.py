"""The Graph page."""

from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage

import goap
from goap.analysis.graph.layout import LEGIBLE_ZOOM
from goap.analysis.graph.model import EdgeKind
from goap.simulation.headless import HeadlessSimulation
from studio import theme
from studio.views.graph.drawing import MARK_WIDTH, PADDING
from studio.views.graph.painting import MIN_TEXT_ZOOM, badge_box, fit_line, name_tags
from tests.support.graphs import chain
from tests.support.hauling import HAULING
from tests.support.outside_data import ROOT

STALKER = ROOT / "cases/domains/instinct_stalker.json"


def unfaded(user):
    return {name for name, look in user.looks().items() if not look.faded}


def lines(user, name):
    return [
        " ".join(filter(None, (mark, text, spent)))
        for mark, text, _, spent in user.look(name).lines
    ]


def painted(user):
    return user.window.panels.graph.canvas.viewport().grab().toImage()


def test_a_sample_opens_from_the_start_page_with_its_cheapest_plan_highlighted(user):
    window = user.window
    user.click_row(window.panels.start.samples, "woodcutter")
    user.settle()

    assert not window.panels.start.isVisible()
    assert user.steps() == {"GetAxe": "1", "ChopWood": "2", "DeliverWood": "3"}
    assert user.strip() == "Deliver: GetAxe › ChopWood › DeliverWood"
    assert window.panels.graph.summary.text() == "cost 7 · the cheapest"
    assert {("HasAxe", "ChopWood"), ("WoodDelivered", "Deliver")} <= user.lit()
    assert ("GatherBranches", "HasWood") not in user.lit()
    assert user.read(window.panels.decision)["Deliver"] == "40 − 7 = 33  chosen"
    assert all(map(user.sees, user.looks()))
    inside = user.box("Sleep").bottomRight() - QPoint(8, 8)
    assert painted(user).pixelColor(inside).name() == theme.DARK.card


def test_the_plan_follows_the_scenario_and_the_goal(user):
    user.open("woodcutter")
    user.choose("Scenario", "no axe")
    assert user.steps() == {"GatherBranches": "1", "DeliverWood": "2"}
    assert user.read(user.window.panels.state)["AxeOnRack"] == "false"

    user.choose("Scenario", "tired")
    assert user.strip() == "Rest: Sleep"
    user.choose("Goal", "Deliver")
    assert user.strip() == "Deliver: GetAxe › ChopWood › DeliverWood"


def test_a_repeated_step_carries_all_its_numbers(user):
    user.open("farmer")
    assert user.steps() == {"WalkToField": "1", "Harvest": "2–5"}
    assert user.strip() == "Work: WalkToField › Harvest ×4"


def test_no_plan_is_shown_in_the_strip_and_the_table(user, domain_file):
    user.open(
        domain_file(
            "facts: {Gold: 0}\ngoals: {Retire: {wants: Gold > 0}, Spend: {when: Gold >= 5}}"
        )
    )
    assert user.strip() == "No plan: Retire cannot be reached"
    assert user.read(user.window.panels.decision)["Retire"].startswith("no plan")
    assert user.read(user.window.panels.decision)["Spend"] == "needs Gold ≥ 5, is 0"


def test_an_empty_domain_says_so(user, domain_file):
    user.open(domain_file("name: empty"))
    canvas = user.window.panels.graph.canvas
    assert canvas.isVisible()
    assert "Double-click to add" in canvas.empty_text
    assert painted(user).convertToFormat(QImage.Format.Format_Indexed8).colorCount() > 1
    assert "no goal yet" in user.strip()


def test_columns_put_actions_then_facts_then_goals(user):
    user.open("woodcutter")
    user.press("Columns")
    user.settle()
    domain = user.session.domain
    actions, facts, goals = (
        [*map(user.box, names)] for names in (domain.actions, domain.facts, domain.goals)
    )
    assert max(box.right() for box in actions) < min(box.left() for box in facts)
    assert max(box.right() for box in facts) < min(box.left() for box in goals)
    assert {("GetAxe", "HasAxe"), ("HasAxe", "ChopWood")} <= user.lit()


def test_nodes_are_animated_to_a_new_layout(user):
    user.open("woodcutter")
    canvas = user.window.panels.graph.canvas
    canvas.animation.setDuration(10**8)
    before = user.box("Sleep").center()
    user.press("Columns")
    user.wait(lambda: canvas.is_animating)
    assert painted(user).pixelColor(before + QPoint(25, 10)).name() == theme.DARK.card
    canvas.animation.stop()
    assert not user.box("Sleep").contains(before)


def test_each_kind_of_edge_is_hidden_from_the_legend_and_nothing_moves(user, domain_file):
    path = domain_file(
        "import goap\ndomain = goap.DomainBuilder('lamp')\n"
        "oil, fog, lit = domain.fact('Oil', 2), domain.fact('Fog', 1), domain.fact('Lit', False)\n"
        "effects = [lit.set(True), oil.set(0)]\n"
        "cost = goap.computed(lambda: 1, reads=[fog])\n"
        "domain.action('Light', requires=[oil > 0], effects=effects, cost=cost)",
        "lamp.py",
    )
    user.open(path)
    user.answer("Run and open")
    user.press("Columns")
    user.settle()
    graph, place, pictures = user.window.panels.graph, user.box("Light"), [painted(user)]
    assert set(graph.canvas.drawing.kinds.values()) == set(EdgeKind)
    for entry in graph.legend.values():
        user.click(entry, entry.rect().center())
        assert painted(user) not in pictures
        pictures.append(painted(user))
    assert not any(map(graph.canvas.graph_style.is_edge_visible, graph.canvas.drawing.routes))
    assert user.box("Light") == place


def test_a_card_marks_its_conditions_and_what_it_uses_up_unless_that_is_hidden(user):
    user.open("woodcutter")
    assert lines(user, "ChopWood") == ["✗ HasAxe", "✓ Energy ≥ 25 − 25", "→ HasWood"]
    user.keys("Alt+U")
    assert lines(user, "ChopWood")[1] == "✓ Energy ≥ 25"


def test_hovering_or_selecting_fades_all_but_the_neighbours(user):
    user.open("woodcutter")
    viewport, everything = user.window.panels.graph.canvas.viewport(), set(user.looks())
    user.qtbot.mouseMove(viewport, user.box("HasWood").center())
    user.wait(lambda: unfaded(user) == {"HasWood", "ChopWood", "GatherBranches", "DeliverWood"})
    user.qtbot.mouseMove(viewport, QPoint(3, 3))
    user.wait(lambda: unfaded(user) == everything)
    user.click_row(user.window.panels.state.row_list, "Energy")
    assert unfaded(user) == {"Energy", "Sleep", "ChopWood", "Rest"}


def test_the_edges_of_a_hub_are_drawn_when_they_are_asked_for(user, domain_file):
    actions = ", ".join(f"A{n}: {{requires: Awake, effects: Won}}" for n in range(7))
    user.open(
        domain_file(
            f"facts: {{Awake: true, Won: false}}\nactions: {{{actions}, B: {{effects: Won}}}}\n"
            "goals: {G: {wants: Won}}"
        )
    )
    canvas = user.window.panels.graph.canvas

    def drawn():
        edges = {*canvas.drawing.lasting, *canvas.graph_style.extra_edges}
        return sum(tail.name == "Awake" for tail, _ in edges)

    assert (lines(user, "A0")[0], drawn()) == ("✓ Awake", 1)
    user.click_row(user.window.panels.state.row_list, "Awake")
    assert (unfaded(user), drawn()) == ({"Awake", *(f"A{n}" for n in range(7))}, 7)
    user.keys("Esc")
    user.keys("Ctrl+Shift+H")
    user.settle()
    assert drawn() == 7


def test_focus_shows_what_leads_to_a_goal_or_follows_from_a_fact(user):
    user.open("woodcutter")
    user.click_node("Rest")
    user.press("Focus")
    user.settle()
    assert set(user.looks()) == {"Sleep", "Energy", "Rest"}
    user.qtbot.mouseMove(user.window.panels.graph.canvas.viewport(), QPoint(1, 1))
    assert not user.look("Sleep").faded

    user.click_row(user.window.panels.state.row_list, "HasWood")
    user.keys("Ctrl+.")
    user.settle()
    assert set(user.looks()) == {"HasWood", "DeliverWood", "WoodDelivered", "Deliver"}

    user.keys("Ctrl+F")
    user.type("sleep")
    user.settle()
    assert user.look("Sleep").selected


def test_plan_only_follows_the_plan(user):
    user.open("woodcutter")
    user.press("Plan only")
    user.settle()
    assert "GatherBranches" not in user.looks()
    user.choose("Scenario", "no axe")
    assert ("GatherBranches" in user.looks(), "GetAxe" in user.looks()) == (True, False)


def test_groups_fold_with_their_steps_and_open_on_a_double_click(user):
    user.open("village")
    user.choose("Fold", "by group")
    assert (user.steps()["gathering"], "Chop" in user.looks()) == ("4", False)
    assert ("gathering", "Log") in user.lit()
    assert ("gathering", "Ore") not in user.lit()

    viewport = user.window.panels.graph.canvas.viewport()
    user.qtbot.mouseDClick(viewport, Qt.MouseButton.LeftButton, pos=user.box("gathering").center())
    user.settle()
    assert (user.steps()["Chop"], user.steps()["tools"]) == ("4", "2")


def test_an_included_file_folds(user, domain_file):
    domain_file("facts: {Lit: false}\nactions: {Light: {effects: Lit}}", "lamps.yaml")
    user.open(
        domain_file(
            "include: lamps.yaml\nactions: {Wait: {effects: Lit, cost: 9}}\n"
            "goals: {See: {wants: Lit}}"
        )
    )
    user.choose("Fold", "by include")
    assert set(user.looks()) == {"lamps", "Wait", "See"}
    user.click_node("lamps")
    assert {"Light", "Lit"} <= user.read(user.window.panels.inspector).keys()


def test_modes_fold_and_are_entered_from_their_diagram(user):
    user.open("guard_post")
    modes = user.window.panels.modes
    assert [way.to for way in modes.exits["Patrol"]] == ["Investigate"]
    user.choose("Fold", "by mode")
    assert user.steps() == {"Patrol": "1–4"}

    user.click(modes, modes.box_of("Investigate").center().toPoint())
    user.settle()
    assert (modes.current, user.steps()) == ("Investigate", {"Investigate": "1, 2"})
    user.keys("Esc")
    assert "SWITCHES TO PATROL WHEN" in user.read(user.window.panels.inspector)


def test_variants_highlight_their_action_and_can_be_stepped(user):
    user.open("village")
    assert "Chop(oak)" in user.strip()
    assert (user.steps()["Chop"], user.look("Chop").detail) == ("4", "cost 2")
    user.click_node("Chop")
    shown = user.read(user.window.panels.inspector)
    assert (shown["Target"], shown["At = target"]) == ("oak", "✗ none")

    user.press("Step this search")
    user.settle()
    user.keys("F5")
    assert "Chop(oak)" in " ".join(user.read(user.window.panels.node))


def test_the_arrow_keys_walk_along_a_chain(user, domain_file):
    user.open(domain_file(chain(2)))
    user.click_node("A0")
    user.keys("Down")
    user.keys("Right")
    assert user.look("A1").selected


def test_a_very_long_chain_opens_readably_on_its_first_step_and_pans_zooms_and_fits(
    user, domain_file
):
    user.open(domain_file(chain(400)))
    assert user.window.panels.graph.canvas.zoom >= LEGIBLE_ZOOM
    assert (user.sees("A0"), user.sees("End")) == (True, False)
    user.drag(QPoint(1000, 3), QPoint(2, 3))
    assert not user.sees("A0")
    user.keys("Ctrl+0")
    assert (user.sees("A0"), user.sees("End")) == (True, True)
    canvas = user.window.panels.graph.canvas
    tags = dict(name_tags(canvas.graph_style, canvas.zoom))
    assert canvas.zoom < MIN_TEXT_ZOOM
    assert "A0" in {node.name for node in tags}
    assert not any(first.intersects(second) for first, second in combinations(tags.values(), 2))
    user.keys("Ctrl+=")
    assert not all(map(user.sees, ("A0", "End")))


def test_a_very_long_chain_has_a_minimap_that_pans_and_covers_nothing(user, domain_file):
    user.open(domain_file(chain(400)))
    minimap, canvas = user.window.panels.graph.minimap, user.window.panels.graph.canvas
    assert minimap.mapToGlobal(minimap.rect().topRight()).x() < canvas.mapToGlobal(QPoint()).x()
    user.click(minimap, minimap.rect().center())
    assert (canvas.visible_rect().center() - canvas.bounds().center()).manhattanLength() < 100
    user.keys("Ctrl+0")
    assert not minimap.isVisible()


@pytest.mark.skipif(not STALKER.exists(), reason="needs the shared cases")
def test_a_game_sized_domain_has_no_overlap_and_its_plan_in_sight(user):
    user.open(STALKER)
    user.choose("Scenario", "anomaly")
    assert list(user.steps().values()) == ["1", "2", "3"]
    assert all(map(user.sees, user.steps()))
    for first, second in combinations(user.window.panels.graph.canvas.drawing.boxes.values(), 2):
        assert not first.intersects(second)


def test_a_card_says_while_its_agent_is_travelling(user, host):
    game = host(HeadlessSimulation(goap.loads(HAULING)).crowd).attach()
    game.run(0.3)
    assert (lines(user, "Fell")[0], user.look("Fell").detail) == ("goes to Tree", "travelling")
    game.run(0.8)
    assert user.look("Fell").detail == "cost 4"


def test_a_card_keeps_its_comparisons_and_its_badge_clears_the_arrow(user, domain_file):
    short = "".join(f"  A{n}: {{effects: B}}\n" for n in range(12))
    mine = "  Mine: {requires: Energy >= 100, effects: [B, Energy -= 100]}\n"
    text = f"facts: {{B: false, Energy: 100}}\ngoals: {{G: {{wants: B}}}}\nactions:\n{mine}{short}"
    user.open(domain_file(text))
    width = user.window.panels.graph.canvas.drawing.arrangement.width
    room, line = width - 2 * PADDING - MARK_WIDTH, ("Energy ≥ 100", "− 100")
    assert fit_line(*line, room) == line
    assert fit_line(*line, room - 20) == ("Energy ≥ 100", "")
    assert fit_line("EnergyLeftInTheBattery ≥ 100", "− 100", room)[0].endswith("… ≥ 100")
    assert all(badge_box(text, 124).left() > 124 / 2 + 4 for text in ("3.12", "travelling"))
