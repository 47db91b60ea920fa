"""Following a game that runs in another process."""

import re
import subprocess
import sys

import goap
from goap.formats.writer import dumps
from goap.simulation.process import DemoProcess
from studio.models.game import launching
from studio.models.session import Page
from tests.support.games import Game


def running(user):
    return [name for name, look in user.looks().items() if look.running]


def test_a_broken_axe_leads_to_its_search_and_to_a_test_that_passes(user, children, tmp_path):
    window, file = user.window, tmp_path / "woodcutter.yaml"
    file.write_text(dumps(goap.sample("woodcutter"), file.name))
    with DemoProcess("woodcutter"):
        user.wait(lambda: "woodcutter" in window.panels.start.games.rows[1].text)
        user.click_row(window.panels.start.games, "woodcutter")
        user.wait(lambda: "Break axe" in user.buttons() and user.session.moment)
        # However slow this machine is, the game waits at the tree with an axe and an empty rack.
        user.keys("Ctrl+B")
        user.pick("ChopWood starts")
        user.wait(lambda: user.session.live.controls.breakpoints)
        user.choose("Speed", "8×")
        user.wait(lambda: user.status().startswith("At a breakpoint"))
        user.wait(lambda: running(user) == ["ChopWood"])
        user.press("Break axe")
        user.press("Resume")
        user.wait(lambda: any("HasAxe" in mark.label for mark in user.lanes()["Replans"].marks))
        replan = next(mark for mark in user.lanes()["Replans"].marks if mark.label)
        user.wait(lambda: user.session.live.history.now > replan.t + 1)
        user.press("Pause")
        user.wait(lambda: "Resume" in user.buttons())

        while user.session.live.time > replan.t:
            user.keys("Ctrl+[")
        assert "A required fact changed: HasAxe" in user.says(window.panels.decision)
        assert "+ GatherBranches" in user.says(window.panels.decision)
        assert "✗ ChopWood" in [bar.label for bar in user.lanes()["Action"].bars]

        user.wait(lambda: replan.t in window.panels.timeline.item.buttons)
        button = window.panels.timeline.item.buttons[replan.t]
        user.click(window.panels.timeline.plot.viewport(), button.center().toPoint())
        user.settle()
        user.keys("Shift+F5")
        user.wait(lambda: "the same" in user.says(window.panels.node))
        user.wait(lambda: re.fullmatch("✓ As in the game · .* · paused", user.status()))
        assert "Worker 1 at " in user.status()
        on_plan = [item.card.title for item in window.panels.search.cards if item.card.on_path]
        assert on_plan == ["start", "GatherBranches", "DeliverWood"]

        user.press("Save as a test")
        user.answer("Save", "gathers once the axe breaks")
        user.name_files(file)
        user.wait(lambda: user.session.document)

    test = goap.load(file).tests["gathers once the axe breaks"]
    assert (test.plan, test.cost) == (("GatherBranches", "DeliverWood"), None)
    assert (test.state, test.current_goal) == ({"AxeOnRack": False}, None)
    check = [sys.executable, "-m", "goap", "check", str(file)]
    assert subprocess.run(check, capture_output=True, check=False).returncode == 0
    file.write_text(file.read_text().replace("cost: 8", "cost: 7.5"))
    assert subprocess.run(check, capture_output=True, check=False).stdout.count(b"once the") == 0
    file.write_text(file.read_text().replace("[AxeOnRack, ", "["))
    failed = subprocess.run(check, capture_output=True, text=True, check=False)
    assert (failed.returncode, "gathers once the axe breaks" in failed.stdout) == (1, True)


def test_a_demo_started_here_has_its_sample_open_and_ends_with_its_session(user, children):
    user.click_row(user.window.panels.start.games, "woodcutter")
    user.wait(lambda: user.session.live and user.session.document)
    assert user.session.document.source.title == "woodcutter"
    user.keys("Ctrl+W")
    user.wait(lambda: all(child.poll() is not None for child in children))


def test_run_starts_the_open_file_from_its_what_if_and_takes_its_edits(user, domain_file, children):
    text = """
        facts: {Hungry: false, Fed: false}
        actions:
          Cook: {effects: Fed, cost: 1, duration: 600}
          Order: {effects: Fed, cost: 2, duration: 600}
        goals: {Eat: {wants: Fed, when: Hungry, priority: 9}}
    """
    user.open(file := domain_file(text))
    user.change(user.window.panels.state, "Hungry")
    user.press("Run")
    user.wait(lambda: running(user) == ["Cook"])

    file.write_text(text.replace("cost: 1", "cost: 3"))
    user.keys("Ctrl+Shift+P")
    user.wait(lambda: running(user) == ["Order"])
    assert user.read(user.window.panels.state)["Hungry"] == "true"
    user.wait(lambda: "Notes" in user.lanes())
    user.keys("Ctrl+[")
    user.keys("Ctrl+[")
    assert user.session.moment.choice.plan.steps == ("Cook",)

    user.keys("F8")
    user.session.document.apply("Add", lambda d: d.declare(("world", "tick"), {"every": 1}))
    user.wait(lambda: user.session.domain.world)
    user.press("End the run")
    user.wait(lambda: all(child.poll() is not None for child in children))
    assert (user.session.live, user.session.document.source.title) == (None, file.name)


def test_a_game_that_is_killed_leaves_its_history_and_says_so(user, children):
    with DemoProcess("woodcutter") as demo:
        user.wait(demo.endpoint)
        user.choose("Attach", "woodcutter at")
        user.wait(lambda: running(user))
        children[0].kill()
        user.wait(user.window.error_banner.isVisible)
    assert user.status() == "Disconnected · woodcutter"
    assert "Break axe" not in user.buttons()
    assert user.steps()


def test_a_wrong_token_leaves_the_start_page_and_the_address_to_correct(user, host):
    port = host("woodcutter", token="0123456789abcdef").link.listing.port
    user.keys("Ctrl+Shift+J")
    user.answer("Attach", typed := f"0123456789abcdeX@127.0.0.1:{port}")
    user.wait(
        lambda: (
            "token" in user.window.error_banner.label.text()
            and user.window.panels.start.isVisible()
        )
    )
    user.keys("Ctrl+Shift+J")
    assert user.dialog().line.text() == typed
    user.answer("Attach", typed.replace("X", "f"))
    user.wait(lambda: user.session.moment)


def test_a_game_with_no_agent_says_so_and_its_panels_come_with_the_first(user, host):
    window, game = user.window, host(goap.Crowd())
    launching.attach(user.session, game.link.listing)
    for page, view in ((Page.SEARCH, window.panels.search), (Page.GRAPH, window.panels.graph)):
        user.wait(lambda: user.session.live)
        user.session.navigation.turn_to(page)
        user.wait(lambda view=view: "first agent" in view.view_frame.message.text())
    panels = (
        window.panels.state,
        window.panels.inspector,
        window.panels.timeline,
        window.panels.events,
    )
    assert not any(panel.isVisible() for panel in panels)

    Game(goap.sample("woodcutter"), crowd=game.crowd)
    game.run(1)
    user.wait(lambda: all(panel.isVisible() for panel in panels) and user.looks())


def test_a_game_that_ends_with_no_agent_is_not_waited_for(user, host):
    game, message = host(goap.Crowd()), user.window.panels.graph.view_frame.message
    launching.attach(user.session, game.link.listing)
    user.wait(lambda: "first agent" in message.text())
    game.end()
    user.wait(lambda: message.text() == "The simulation reported no agent.")
