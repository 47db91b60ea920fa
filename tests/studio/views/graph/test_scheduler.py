"""How the graph opens, and how it holds still through edits."""

import math
from itertools import combinations, pairwise

import networkx as nx
import pytest
from PySide6.QtCore import QPoint, QRectF

from goap.analysis.graph.boxes import Box, BoxIndex
from goap.analysis.graph.model import GraphNode, NodeKind
from studio import theme
from studio.views.graph.painting import MIN_LINES_ZOOM, MIN_TEXT_ZOOM
from tests.support.graphs import chain, recipes
from tests.support.outside_data import ROOT
from tests.support.seeds import seeds

SIZES = [(1280, 720), (1920, 1080)]
SHARED = ["moonbase/miner.yaml", "inputs/survival.yaml", "long-plans/recipe_tree.json"]


def canvas_of(user):
    return user.window.panels.graph.canvas


def centres(user):
    return {node.title: centre for node, centre in canvas_of(user).drawing.centres.items()}


def edit(user, path, old, new):
    text, before = path.read_text(encoding="utf-8"), canvas_of(user).drawing
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
    user.session.document.reload()
    user.wait(lambda: canvas_of(user).drawing is not before)
    user.settle()


def assert_nothing_overlaps(user):
    """No node is on another, and no edge passes under a node."""
    drawing, style = canvas_of(user).drawing, canvas_of(user).graph_style
    assert not any(a.intersects(b) for a, b in combinations(drawing.boxes.values(), 2))
    boxes = BoxIndex(Box(*box.getCoords()) for box in drawing.boxes.values())
    for edge in (*drawing.lasting, *style.extra_edges):
        assert not any(
            boxes.overlapping(Box.around(line)) for line in pairwise(drawing.route(edge))
        )


def assert_plan_reads(user, least_zoom=9 / theme.SMALL - 0.02):
    """The plan is in sight, in letters of 9 pixels, and its drawn edges join it to its goal."""
    canvas = canvas_of(user)
    drawing, style, view = canvas.drawing, canvas.graph_style, canvas.visible_rect()
    assert user.steps()
    assert all(view.contains(drawing.boxes[node]) for node in style.planned)
    assert canvas.zoom >= least_zoom
    drawn = nx.Graph([e for e in (*drawing.lasting, *style.extra_edges) if e in style.plan_edges])
    goal = next(node for node in style.planned if node.kind is NodeKind.GOAL)
    assert nx.node_connected_component(drawn, goal) >= set(style.planned)
    for edge in drawn.edges:
        left, _, right, _ = Box.around(drawing.route(edge if edge in drawing.kinds else edge[::-1]))
        assert right - left < 0.75 * view.width()
    used = QRectF(drawing.bounds) & view
    assert max(used.width() / view.width(), used.height() / view.height()) > 0.7
    assert_nothing_overlaps(user)


@pytest.mark.parametrize("size", SIZES)
def test_generated_domains_and_the_samples_open_with_a_legible_plan(studio, domain_file, size):
    files = [domain_file(recipes(n, 8 + 14 * n), f"{n}.yaml") for n in seeds(10)]
    with studio(*size) as user:
        for source in (*files, "forester", "village", "soldier"):
            user.open(source)
            assert_plan_reads(user)


@pytest.mark.skipif(not (ROOT / SHARED[0]).exists(), reason="needs the shared domains")
@pytest.mark.slow
def test_game_sized_domains_open_with_a_legible_plan_in_a_small_window(studio):
    with studio(*SIZES[0]) as user:
        for name in SHARED:
            user.open(ROOT / name)
            assert_plan_reads(user)


def test_a_plan_of_many_actions_is_in_sight_by_its_names_alone(studio, domain_file):
    with studio(*SIZES[0]) as user:
        user.open(domain_file(chain(40)))
        assert_plan_reads(user, least_zoom=MIN_TEXT_ZOOM)
        assert canvas_of(user).zoom < MIN_LINES_ZOOM


def test_another_goal_and_a_smaller_window_get_a_layout_that_suits_them(user):
    user.open("forester")
    user.choose("Goal", "StockBread")
    assert_plan_reads(user)
    before = canvas_of(user).drawing
    user.window.resize(*SIZES[0])
    user.wait(lambda: canvas_of(user).drawing is not before)
    user.settle()
    assert_plan_reads(user)


@pytest.mark.parametrize("columns", [False, True])
def test_edits_move_neither_the_view_nor_the_nodes_that_they_do_not_touch(
    user, domain_file, columns
):
    path = domain_file(recipes(1, 20))
    user.open(path)
    user.session.graph_state.set_filter(columns=columns)
    user.settle()
    for old, new, touched in [
        ("At = Mine, cost: 2", "At = Mine, cost: 30", ""),
        ("facts:", "facts:\n  Fed: false", ""),
        ("actions:", "actions:\n  Eat: {requires: At == Camp, effects: Fed}", ""),
        ("goals:", "goals:\n  Dine: {wants: Fed, priority: 500}", ""),
        ("GoToMine: {", "GoToMine: {requires: [Fed, Energy > 1], ", "GoToMine"),
        ("  Dine: {wants: Fed, priority: 500}\n", "", ""),
    ]:
        before, view = centres(user), canvas_of(user).viewportTransform()
        edit(user, path, old, new)
        moved = {name for name, at in centres(user).items() if before.get(name, at) != at}
        assert moved <= {touched}
        assert canvas_of(user).viewportTransform() == view
        if not columns:
            assert_nothing_overlaps(user)


def test_a_new_node_is_near_its_neighbours_or_where_it_was_placed(user, domain_file):
    path = domain_file(chain(3))
    user.open(path)
    edit(user, path, "actions: {", "actions: {Skip: {requires: F0, effects: F1, cost: 9}, ")
    assert (user.box("Skip").center() - user.box("F1").center()).manhattanLength() < 450
    user.session.graph_state.place({GraphNode(NodeKind.FACT, "Far"): (900, -700)})
    user.settle()
    edit(user, path, "facts: {", "facts: {Far: 0, ")
    assert centres(user)["Far"] == (900, -700)


def test_a_new_condition_has_an_edge_however_far_apart_its_ends_are(user, domain_file):
    path = domain_file(chain(30))
    user.open(path)
    far = max(
        (f"F{n}" for n in range(29)),
        key=lambda name: math.dist(centres(user)[name], centres(user)["A29"]),
    )
    edit(user, path, "requires: F29", f"requires: [F29, {far}]")
    assert (far, "A29") in {
        (tail.name, head.name) for tail, head in canvas_of(user).drawing.lasting
    }


def test_a_renamed_node_keeps_its_place_and_a_deleted_one_returns_to_it(user, domain_file):
    path = domain_file(recipes(2, 12))
    user.open(path)
    before = centres(user)
    edit(user, path, "At", "Place")
    edit(user, path, "GoToMine: {", "Idle: {}\n  Descend: {")
    assert centres(user)["Place = Mine"] == before["At = Mine"]
    assert centres(user)["Descend"] == before["GoToMine"]
    edit(user, path, "  Hoard", "  #Hoard")
    edit(user, path, "  #Hoard", "  Hoard")
    assert centres(user)["Hoard"] == before["Hoard"]


def test_a_domain_that_grows_from_nothing_stays_in_view(user, domain_file):
    path = domain_file("name: new\n")
    user.open(path)
    for part in (
        "facts: {Lit: false}",
        "actions: {Light: {effects: Lit}}",
        "goals: {See: {wants: Lit}}",
    ):
        edit(user, path, "name: new", f"name: new\n{part}")
        assert all(map(user.sees, user.looks()))
    assert_nothing_overlaps(user)


def test_after_a_drag_all_nodes_keep_their_places_until_laid_out_afresh(studio, domain_file):
    path = domain_file(chain(4))
    with studio(*SIZES[0]) as user:
        user.open(path)
        fresh, start = centres(user), user.box("A1").center()
        user.drag(start, user.box("A2").center() + QPoint(9, 9))
        user.settle()
        arranged = centres(user)
        assert {name for name in fresh if arranged[name] != fresh[name]} == {"A1"}
        assert_nothing_overlaps(user)
    with studio(*SIZES[1]) as user:
        user.open(path)
        assert centres(user) == arranged
        user.keys("Ctrl+Shift+R")
        user.settle()
        assert centres(user) != arranged
        assert not user.session.graph_state.stored(user.session.graph_state.filter).centres
    assert path.read_text(encoding="utf-8") == chain(4)
