"""Reading a game's history: its agents, the timeline, events, details and the world map."""

from PySide6.QtCore import QPointF

import goap
from tests.support.games import Game

STUCK = "name: stuck\nfacts: {Out: false}\nactions: {}\ngoals: {Escape: {wants: Out}}"
BUCKET = """
name: well
facts: {Full: false}
actions: {Draw: {effects: Full, duration: 0.1}}
goals: {Water: {wants: Full, priority: 9}}
"""
SENTRY = """
replan: {on_new_goal: false}
facts: {Alarm: false, Swept: false, Safe: false}
actions: {Sweep: {effects: Swept, duration: 60}, Hide: {effects: Safe}}
goals: {Tidy: {wants: Swept, priority: 5}, Flee: {wants: Safe, when: Alarm, priority: 50}}
"""


def names(user):
    return list(user.read(user.window.panels.agents))


def test_agents_are_flagged_filtered_and_sorted_and_the_graph_follows_their_domain(user, host):
    game = host("woodcutter", 10)
    Game(STUCK, behaviour=None, crowd=game.crowd, name="Prisoner")
    game.attach().run(1)
    user.wait(lambda: user.read(user.window.panels.agents)["Prisoner"] == "✗ no plan")
    user.keys("Alt+O")
    user.pick("Name")
    assert names(user)[:3] + names(user)[-1:] == ["Prisoner", "Worker 1", "Worker 2", "Worker 10"]

    user.keys("Ctrl+Shift+A")
    user.type("no plan", enter=False)
    assert names(user) == ["Prisoner"]
    user.keys("Ctrl+PgDown")
    user.wait(lambda: "Escape" in user.looks())
    assert "Deliver" not in user.looks()


def test_a_stopped_agent_is_marked_and_shows_the_same_each_time(user, host):
    game = host("woodcutter", 2).attach()
    game.run(2.5)
    game.crowd.agents["Worker 1"].stop()

    def seen():
        game.run(1)
        for name in ("Worker 2", "Worker 1"):
            user.click_row(user.window.panels.agents.row_list, name)
        window = user.window
        return [
            *map(user.says, (window.panels.state, window.panels.decision, window.panels.inspector)),
            user.strip(),
        ]

    assert seen() == seen()
    user.wait(lambda: user.read(user.window.panels.agents)["Worker 1"] == "stopped")
    assert "STOPPED" in user.read(user.window.panels.decision)


def test_scrubbing_moves_every_view_while_the_game_goes_on(user, host):
    game, window = host("woodcutter").attach(), user.window
    game.run(6)
    user.wait(lambda: len(user.lanes()["Action"].bars) == 3)
    user.click_timeline(1)
    game.run(1)
    assert user.read(window.panels.state)["HasAxe"] == "false"
    user.wait(lambda: user.read(window.panels.agents)["Worker 1"] == "GetAxe")
    assert user.look("GetAxe").running
    window.panels.time_slider.slider.setValue(window.panels.time_slider.slider.maximum() // 2)
    assert user.look("ChopWood").running
    user.press("Go live")
    assert user.status().startswith("● Live")


def test_a_change_names_its_writer_and_one_key_goes_back_to_it(user, host):
    game, window = host("woodcutter").attach(), user.window
    game.run(3)
    user.press("Break axe")
    user.wait(lambda: user.read(window.panels.state)["HasAxe"] == "false")
    game.run(1)
    user.click_row(window.panels.state.row_list, "HasAxe")
    user.wait(lambda: len(user.lanes()["Replans"].marks) == 2)
    assert "true, by GetAxe" in user.read(window.panels.inspector)
    told = window.panels.timeline.plot.tooltip_lines(QPointF(user.timeline_point(2.5, "HasAxe")))
    assert told[1].startswith("Written by GetAxe")
    told = window.panels.timeline.plot.tooltip_lines(QPointF(user.timeline_point(3, "Replans")))
    assert "+ GatherBranches" in told

    user.keys("F3")
    assert user.status().startswith("HasAxe became false, by ")
    user.keys("F3")
    assert user.status() == "HasAxe became true, by GetAxe"
    user.keys("F3")
    assert user.status() == "No earlier change of HasAxe"


def test_lanes_are_picked_and_notes_have_their_own(user, host):
    game = host("guard_post").attach()
    next(iter(game.crowd.agents.values())).note("<b>boss fight</b>")
    game.run(1)
    fact = list(user.session.domain.facts)[-1]
    user.keys("Ctrl+Shift+K")
    user.pick(fact)
    assert list(user.lanes()) == ["Mode", "Goal", "Action", "Replans", "Notes", fact]
    assert [mark.label for mark in user.lanes()["Notes"].marks] == ["<b>boss fight</b>"]


def test_details_shows_memory_sensor_ages_and_reservations(user, host):
    post = host("guard_post").attach()
    user.show_pane("Details")
    user.press("Throw a stone")
    user.wait(lambda: post.run(0.1) or "MEMORY" in user.read(user.window.panels.details))
    assert " s ago" in user.says(user.window.panels.details)

    host("village").attach().run(1)
    user.show_pane("Details")
    assert "RESERVATIONS" in user.read(user.window.panels.details)


def test_events_are_searched_across_agents_and_lead_to_their_moment(user, host):
    game, events = host("woodcutter", 2).attach(), user.window.panels.events
    game.run(3)
    user.keys("Alt+Shift+E")
    user.keys("Ctrl+F3")
    user.type("worker 2 getaxe succeeded", enter=False)
    user.wait(lambda: list(user.read(events)) == ["Worker 2: GetAxe succeeded"])
    user.click_row(events.row_list, "Worker 2")
    assert (user.session.moment.agent, user.session.moment.state["HasAxe"]) == ("Worker 2", True)
    assert user.session.live.held_at < 3


def test_an_action_whose_effect_does_not_appear_is_flagged(user, host):
    leaky = Game(BUCKET, wire=lambda brain: brain.bind("Full", read=lambda _: False))
    host(leaky.crowd).attach().run(30)
    user.show_pane("Flags")
    user.wait(
        lambda: "Draw did not have its predicted effect" in user.says(user.window.panels.flags)
    )
    user.show_pane("Details")
    assert user.read(user.window.panels.details)["Full"] == "✗ false, not true"
    user.wait(lambda: "Notes" in user.lanes())
    assert user.lanes()["Notes"].marks[0].label == "after Draw, Full is false"


def test_why_it_did_not_react_names_what_kept_it_on_its_plan(user, host):
    sentry = Game(SENTRY)
    game = host(sentry.crowd).attach()
    game.run(1)
    sentry.facts["Alarm"] = True
    game.run(1)
    user.keys("Ctrl+Shift+W")
    user.wait(lambda: "Preemption is off" in user.read(user.window.panels.details))
    assert user.read(user.window.panels.details)["Flee"] == "50 − 1 = 49"
    user.click_timeline(0.6)
    user.wait(lambda: user.read(user.window.panels.details).get("Flee") == "not relevant")


def test_a_click_in_the_world_follows_that_agent(user, host):
    host("village", 3).attach().run(0.1)
    user.keys("Alt+6")
    canvas = user.window.panels.world.canvas
    user.wait(lambda: canvas.markers)
    marker = next(each for each in canvas.markers if each.agent == "Villager 3")
    user.click(canvas.viewport(), canvas.pixel_of(marker.position).toPoint())
    assert user.session.moment.agent == "Villager 3"


def test_a_gap_is_drawn_across_the_lanes(user, host):
    host(Game(goap.sample("farmer")).crowd).attach().run(1)
    before = user.window.panels.timeline.grab().toImage()
    user.session.live.history.gaps.append((0.2, 0.8))
    user.session.notifier.changed()
    assert user.window.panels.timeline.grab().toImage() != before
