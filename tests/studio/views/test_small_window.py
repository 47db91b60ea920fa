"""At 1280×720, where views have to share their room."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

import goap
from studio import theme
from studio.models.session import Page
from studio.widgets.containers import ProportionalSplitter
from studio.widgets.text import text_width
from tests.support.games import Game
from tests.support.graphs import chain


@pytest.fixture
def user(studio):
    with studio(1280, 720) as user:
        yield user


def test_a_signpost_leads_to_a_goal_that_is_out_of_sight(user, domain_file):
    user.open(domain_file(chain(150)))
    graph, post = user.window.panels.graph, user.window.panels.graph.goal_indicator
    assert not user.sees("End")
    assert post.isVisible()
    assert "End" in post.label

    user.click(post, post.rect().center())
    assert user.sees("End")
    assert not post.isVisible()

    user.open("woodcutter")
    assert user.sees("Deliver")
    assert not post.isVisible()
    assert graph.summary.text() == "cost 7 · the cheapest"


def test_notes_give_their_lane_to_a_fact_while_none_is_in_view(user, host):
    game = host(Game(goap.sample("woodcutter")).crowd).attach()
    next(iter(game.crowd.agents.values())).note("begun")
    game.run(1)
    user.wait(lambda: "Notes" in user.lanes())
    count = len(user.lanes())
    game.run(35)
    user.wait(lambda: "Notes" not in user.lanes())
    assert len(user.lanes()) == count
    user.session.navigation.seek(0.5)
    user.wait(lambda: "Notes" in user.lanes())


def test_a_lone_agent_leaves_its_room_to_the_facts_and_a_crowd_has_a_legend(user, host):
    agents, world = user.window.panels.agents, user.window.panels.world.canvas
    host("woodcutter").attach().run(0.1)
    user.wait(lambda: agents.row_list.height() < 2 * theme.ROW_HEIGHT)

    host("village", 12).attach().run(0.1)
    user.wait(lambda: agents.row_list.height() > 4 * theme.ROW_HEIGHT)
    user.session.navigation.turn_to(Page.WORLD)
    user.wait(lambda: world.markers)
    assert [symbol.name for symbol in world.legend if symbol.colour == "holds"] == ["field", "tree"]


def test_no_tool_or_column_is_cut_in_the_least_window(user):
    user.open("woodcutter")
    user.window.resize(*theme.MIN_WINDOW_SIZE)
    for keys in ("Alt+4", "Alt+1", "Alt+2"):
        user.keys(keys)
        user.settle()
        user.wait(lambda: all(b.width() >= b.sizeHint().width() for b in user.buttons().values()))
    user.window.workspace.search_tabs.setCurrentIndex(3)
    user.wait(lambda: user.window.panels.profile.action_list.width() > 350)


def test_a_name_on_the_map_keeps_clear_of_the_dot(user, domain_file):
    facts = "X: {type: int, min: 0, max: 8}, Y: {type: int, min: 0, max: 8}, Done: false"
    rest = "actions: {Do: {effects: Done, cost: 1 + X + Y}}\ngoals: {Finish: {wants: Done}}"
    user.open(domain_file(f"facts: {{{facts}}}\n{rest}"))
    user.session.navigation.turn_to(Page.DECISION_MAP)
    user.settle()
    plot = user.window.panels.decision_map.plot
    (name,) = (item for item in plot.view_box.allChildren() if hasattr(item, "textItem"))
    for row in range(9):
        plot.mark((4, row))
        dot = plot.view_box.mapViewToScene(QPointF(4.5, row + 0.5))
        assert not name.sceneBoundingRect().contains(dot)


def test_every_view_of_an_empty_domain_says_what_to_do(user, domain_file):
    user.open(domain_file("goap: 1\nname: blank"))
    window = user.window
    for page, view in (
        (Page.SEARCH, window.panels.search),
        (Page.DECISION_MAP, window.panels.decision_map),
    ):
        user.session.navigation.turn_to(page)
        user.settle()
        assert view.view_frame.message.text().endswith("on the Graph tab.")
    assert "no facts" in user.says(window.panels.state)
    assert "no goal" in user.says(window.panels.decision)


def test_the_panels_take_only_the_room_that_they_need_and_can_be_put_away(user):
    user.open("woodcutter")
    window, canvas = user.window, user.window.panels.graph.canvas
    user.click_node("GetAxe")
    user.wait(lambda: window.panels.decision.height() < 5 * theme.ROW_HEIGHT)
    user.wait(lambda: not window.panels.inspector.row_list.verticalScrollBar().maximum())

    handle, width = (
        window.findChild(ProportionalSplitter, "columns").handle(1),
        window.panels.state.width(),
    )
    user.qtbot.mousePress(handle, Qt.MouseButton.LeftButton, pos=QPoint(2, 9))
    user.qtbot.mouseMove(handle, QPoint(42, 9))
    user.qtbot.mouseRelease(handle, Qt.MouseButton.LeftButton, pos=QPoint(2, 9))
    assert window.panels.state.width() == pytest.approx(width + 40, abs=2)

    small = canvas.zoom
    user.keys("Alt+0")
    user.wait(lambda: canvas.width() == window.width())
    user.wait(lambda: canvas.zoom > 1.1 * small)
    user.keys("Alt+0")

    user.keys("F11")
    user.settle()
    user.session.stepper.go_to(2)
    window.workspace.search_tabs.setCurrentIndex(1)
    user.settle()
    path = window.panels.path.canvas
    ends = [box for node, box in path.drawing.boxes.items() if node.name in ("GetAxe", "Deliver")]
    user.wait(lambda: all(map(path.visible_rect().contains, ends)))
    assert path.height() > window.height() / 3


def test_problems_leave_their_room_to_a_form_unless_they_are_being_read(user, domain_file):
    actions = "actions: {Do: {effects: Done}, Idle: {}, Nap: {}}"
    user.open(domain_file(f"facts: {{Done: false}}\n{actions}\ngoals: {{End: {{wants: Done}}}}"))
    inspector, problems = user.window.panels.inspector, user.window.panels.problems
    user.wait(lambda: "no-effects" in user.says(problems))
    user.click_node("Do")
    user.wait(lambda: inspector.height() > 480)
    user.click_row(problems.row_list, "PROBLEMS")
    user.click_row(problems.row_list, "✗ no-effects")
    assert user.session.navigation.selection.name == "Idle"
    assert "Action 'Idle' has no effects" in user.says(problems)


def test_every_menu_fits_on_the_screen(user):
    for entry in user.window.menuBar().actions():
        assert entry.menu().sizeHint().height() < 660, entry.text()


def test_the_status_says_in_full_when_the_game_ran_the_search_that_is_shown(user, host):
    host("woodcutter").attach().run(7)
    user.settle()
    user.press("Step this search")
    user.wait(lambda: user.status().startswith("✓"))
    assert user.status() == "✓ As in the game · Worker 1 at 0.0 s"
    assert user.window.toolbar.status.width() > text_width(
        f"{user.status()} · paused", theme.font()
    )
