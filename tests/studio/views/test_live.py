"""The second use: follow a game that runs in another process."""

import pytest
from PySide6.QtCore import QPointF

from goap.simulation.launch import DemoProcess


@pytest.fixture
def game(children):
    with DemoProcess("woodcutter") as demo:
        yield demo


def running(user):
    return [name for name, look in user.looks().items() if look.running]


def test_breaking_the_axe_shows_the_replan_and_leads_to_its_search(user, game):
    window = user.window
    user.wait(lambda: any(row.target for row in window.start.games.rows))
    user.click_row(window.start.games, "woodcutter")
    user.wait(lambda: running(user) == ["ChopWood"] and user.look("ChopWood").progress)
    assert user.steps() == {"GetAxe": "✓", "ChopWood": "2", "DeliverWood": "3"}
    assert user.read(window.state)["HasAxe"] == "true"
    assert "ChopWood" in user.read(window.agents).values()

    user.press("Break axe")
    user.wait(lambda: running(user) == ["GatherBranches"])
    assert user.read(window.state)["HasAxe"] == "false"
    reasons = " ".join(user.read(window.decision))
    assert "A required fact changed: HasAxe" in reasons
    assert "+ GatherBranches" in reasons
    user.wait(lambda: any(text.startswith("Plan dropped") for text in user.read(window.events)))
    user.wait(lambda: window.timeline.item.lanes[1].bars[-1].label == "GatherBranches")
    lanes = {lane.name: lane for lane in window.timeline.item.lanes}
    assert [bar.label for bar in lanes["Action"].bars][-2:] == ["✗ ChopWood", "GatherBranches"]
    replan = lanes["Replans"].marks[-1]
    assert "HasAxe" in replan.label

    def click_timeline(t):
        plot = window.timeline.plot
        user.click(plot.viewport(), plot.mapFromScene(plot.box.mapViewToScene(QPointF(t, 1.5))))

    fetching = lanes["Action"].bars[0]
    click_timeline((fetching.start + fetching.end) / 2)
    assert running(user) == ["GetAxe"]
    click_timeline(replan.t + 0.02)
    assert user.session.moment.t == replan.t

    user.keys("Ctrl+[")
    assert user.strip().startswith("Deliver: GetAxe")
    user.click_row(window.events.sheet, "GetAxe succeeded")
    assert user.read(window.state)["HasAxe"] == "true"
    user.keys("Ctrl+]")

    user.press("Step this search")
    user.settle()
    user.keys("F5")
    on_plan = [item.card.title for item in window.search.cards if item.card.on_path]
    assert on_plan == ["start", "GatherBranches", "DeliverWood"]

    assert user.read(window.node)["The game’s search"] == "✓ the same"

    user.press("Go live")
    assert window.graph.isVisible()
    assert window.bars.status.text().startswith("● Live")


def test_a_demo_started_here_walks_pauses_and_ends_with_its_session(user, children):
    window = user.window
    user.click_row(window.start.demos, "woodcutter")
    user.wait(lambda: user.session.moment)
    user.keys("Alt+5")

    def places():
        return [marker.position for marker in window.world.markers if marker.agent]

    user.wait(places)
    first = places()
    user.wait(lambda: places() != first)

    user.press("Pause")
    user.wait(lambda: "Resume" in user.buttons())
    paused_at = user.session.live.history.now
    user.press("Step tick")
    user.wait(lambda: user.session.live.history.now > paused_at)

    user.keys("Ctrl+W")
    user.wait(lambda: all(child.poll() is not None for child in children))


def test_a_live_plan_of_variants_lights_up_and_steps_as_it_did_in_the_game(user):
    user.click_row(user.window.start.demos, "village")
    user.wait(lambda: "WalkTo" in running(user))
    user.press("Step this search")
    user.settle()
    user.keys("F5")
    assert user.read(user.window.node)["The game’s search"] == "✓ the same"
    assert any(item.card.title.endswith(")") for item in user.window.search.cards)


def test_a_game_that_dies_leaves_its_history_and_says_so(user, game, children):
    user.wait(lambda: any(row.target for row in user.window.start.games.rows))
    user.choose("Attach", "woodcutter at")
    user.wait(lambda: running(user))
    children[0].kill()

    user.wait(user.window.notice.isVisible)
    assert user.window.bars.status.text() == "Disconnected · woodcutter"
    assert "Break axe" not in user.buttons()
    assert user.steps()


def test_every_view_follows_the_agent_that_is_clicked(user):
    window = user.window
    with DemoProcess("woodcutter", agents=3) as demo:
        user.wait(demo.listing)
        user.choose("Attach", "woodcutter at")
        user.wait(lambda: running(user) and "Pause" in user.buttons())
        user.press("Pause")
        user.wait(lambda: "Resume" in user.buttons())
        for name, doing in list(user.read(window.agents).items())[1:]:
            user.click_row(window.agents.sheet, name)
            assert (user.session.moment.agent, running(user)) == (name, [doing])
        assert name == "Worker 3"
