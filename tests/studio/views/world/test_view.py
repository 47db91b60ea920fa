"""The World tab: routes, selecting a target, and what-ifs on targets and the agent's position."""

import math

from PySide6.QtCore import QPointF, Qt

import goap
from goap.analysis.checks import check
from goap.analysis.graph.model import GraphNode, NodeKind
from studio.models.session import Page
from tests.support.camp import CAMP, CAMP_PLAN, Camper


def show_world(user):
    user.keys("Alt+6")
    user.settle()
    return user.window.panels.world.canvas


def stops(canvas):
    route = canvas.shown.route
    return [(leg.numbers, leg.target, route.status(leg).name.lower()) for leg in route.legs]


def click_at(user, canvas, position):
    user.click(canvas.viewport(), canvas.pixel_of(position).toPoint())


def drag(user, canvas, start, end):
    start, end = (canvas.pixel_of(each).toPoint() for each in (start, end))
    user.qtbot.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=start)
    user.qtbot.mouseMove(canvas.viewport(), end)
    user.qtbot.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=end)
    user.settle()


def failed_tests(domain):
    return [each.message for each in check(domain) if each.code == "test-failed"]


def test_a_file_shows_its_targets_and_the_route_with_each_steps_travel(user, domain_file):
    user.open("woodcutter")
    assert Page.WORLD not in user.session.navigation.pages
    user.open(domain_file(CAMP))
    canvas = show_world(user)
    assert [marker.label for marker in canvas.markers] == ["ash", "oak", "red", "bin", ""]
    assert [stop[:2] for stop in stops(canvas)] == [
        ("1", "ash"),
        ("2-3", "oak"),
        ("4", "red"),
        ("5", "bin"),
    ]
    rows = user.read(user.window.panels.route)
    assert (rows["2   Fell(oak)"], rows["3   Fell(oak)"], rows["In all"]) == (
        "4\t1",
        "–\t1",
        "15.16\t5",
    )

    with_route = canvas.grab().toImage()
    user.session.change_what_if(lambda what_if: what_if.toggle_action("Fell"))
    user.settle()
    assert stops(canvas) == []
    assert canvas.grab().toImage() != with_route


def test_the_route_is_the_path_to_a_selected_search_node_until_the_ground_is_clicked(
    user, domain_file
):
    user.open(domain_file(CAMP))
    user.keys("F11")
    user.settle()
    user.click_row(user.window.panels.open_list.row_list, "Lift(red)")
    canvas = show_world(user)
    assert stops(canvas) == [("1", "red", "ahead")]
    assert "Lift(red)" in user.window.panels.world.caption.text()
    click_at(user, canvas, (-3, 3))
    assert len(stops(canvas)) == 4


def test_a_moved_agent_and_a_changed_attribute_are_planned_and_saved(user, domain_file):
    user.open(file := domain_file(CAMP))
    canvas, panels = show_world(user), user.window.panels
    drag(user, canvas, (0, 0), (-2, 4))
    assert math.dist(user.session.what_if.changes.position, (-2, 4)) < 0.05
    assert stops(canvas)[0][1] == "red"
    user.keys("Ctrl+T")
    user.answer("Save", "by the crate")
    user.wait(lambda: "by the crate" in user.session.domain.tests)
    assert math.dist(goap.load(file).tests["by the crate"].position, (-2, 4)) < 0.05
    user.change(panels.route, "Starts at", "3, 5")
    assert user.read(panels.what_if)["Position"] == "→ 3, 5"

    click_at(user, canvas, (3, 4))
    assert user.session.navigation.selection == GraphNode(NodeKind.TARGET, "Tree")
    user.change(panels.inspector, "Try logs", "many")
    assert "oak.logs" in user.session.notifier.error
    user.change(panels.inspector, "Try logs", "3")
    assert user.read(panels.what_if)["oak.logs"] == "2 → 3"
    assert (plan := user.session.moment.plan).steps[:3] == ("Fell(oak)",) * 3

    user.keys("Ctrl+T")
    user.answer("Save", "by the oak")
    user.wait(lambda: "by the oak" in goap.load(file).tests)
    test = goap.load(file).tests["by the oak"]
    assert (test.position, test.plan) == (None, plan.steps)  # It is the same from the origin.
    assert failed_tests(goap.load(file)) == []

    user.keys("Alt+Z")
    user.settle()
    assert user.session.moment.plan.steps == CAMP_PLAN


def test_a_games_route_marks_the_running_leg_and_a_what_if_on_it_is_saved(user, host, tmp_path):
    game = Camper()
    markers = lambda: [goap.link.Marker(game.position, "Al", agent="Al")]  # noqa: E731
    host(game.crowd, markers=markers).attach().run(1.8)
    canvas = show_world(user)
    assert [status for *_, status in stops(canvas)] == ["finished", "running", "ahead", "ahead"]

    assert user.window.panels.world.caption.text().startswith("Travelling for Fell(oak)")
    user.wait(lambda: len(user.lanes()["Action"].bars) == 2)  # A running game's lanes may lag.
    first, running = user.lanes()["Action"].bars
    assert running.travel == ((running.start, None),)
    at = QPointF(user.timeline_point(first.start + 0.3, "Action"))
    assert user.window.panels.timeline.plot.tooltip_lines(at)[2] == "Travel 0.5 s, work 1.0 s"

    user.keys("Ctrl+[")
    drag(user, canvas, canvas.markers[0].position, (0.5, 3))
    assert stops(canvas)[0][1:] == ("red", "ahead")
    assert canvas.markers[0].position == user.session.what_if.changes.position
    user.keys("Ctrl+T")
    user.answer("Save", "by the crate")
    user.name_files(file := tmp_path / "saved.yaml")
    user.wait(lambda: user.session.document)
    assert goap.load(file).tests["by the crate"].plan[0] == "Lift(red)"
    assert failed_tests(goap.load(file)) == []


def test_a_recording_with_no_markers_shows_the_decisions_targets(user, tmp_path):
    game = Camper()
    with goap.record(game.crowd, file := tmp_path / "camp.goaprec"):
        game.tick(20)
    user.open(file)
    canvas = show_world(user)
    assert {marker.label for marker in canvas.markers} == {"ash", "oak", "red", "bin", "Al"}
    assert stops(canvas)[1] == ("2-3", "oak", "running")
