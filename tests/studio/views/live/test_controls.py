"""Controlling a game, as far as it allows."""

from dataclasses import replace

from PySide6.QtWidgets import QLabel

import goap
from goap.formats.writer import dumps


def complaint(user):
    """Of the dialog that has stayed open."""
    said = " ".join(label.text() for label in user.dialog().findChildren(QLabel))
    user.answer("Cancel")
    return said


def test_a_game_that_allows_nothing_is_offered_no_control(user, host):
    game = host("woodcutter", allow=()).attach()
    game.run(1)
    menu = user.window.menus.live
    controls = menu.pause, menu.tick, menu.speed, menu.breakpoints, menu.push
    assert not any(command.isEnabled() for command in controls)
    assert "Pause" not in user.buttons()

    user.change(user.window.panels.state, "HasAxe")
    assert user.status().startswith("What if")
    assert game.crowd.agents["Worker 1"].facts["HasAxe"] is False


def test_pausing_stepping_and_pacing_reach_the_game(user, host):
    game = host("woodcutter").attach()
    user.choose("Speed", "0.5×")
    user.wait(lambda: game.link.speed == 0.5 and "Speed: 0.5× ▾" in user.buttons())
    user.press("Pause")
    user.wait(lambda: user.status().startswith("Paused"))
    game.run(1)
    assert game.crowd.time == 0
    user.keys("F6")
    user.wait(lambda: not game.link.paused)


def test_a_fact_is_set_and_a_replan_forced_for_the_followed_agent_alone(user, host):
    game = host("woodcutter", 2).attach()
    game.run(0.5)
    user.click_row(user.window.panels.agents.row_list, "Worker 2")
    user.change(user.window.panels.state, "Energy", "60")
    user.wait(lambda: user.read(user.window.panels.state)["Energy"] == "60")
    assert [agent.facts["Energy"] for agent in game.crowd.agents.values()] == [100, 60]

    user.keys("Shift+F7")
    user.wait(lambda: "The game asked for a replan" in user.says(user.window.panels.decision))
    user.keys("Shift+F2")
    user.answer("Set", "Energy = 30")
    user.wait(lambda: user.read(user.window.panels.state)["Energy"] == "30")
    user.keys("Shift+F2")
    user.answer("Set", "Enrgy = 3")
    assert "did you mean 'Energy'" in complaint(user)


def test_a_breakpoint_on_facts_pauses_the_game_on_the_agent_that_hit_it(user, host):
    game = host("woodcutter", 2).attach()
    user.keys("Ctrl+B")
    user.pick("facts come true")
    user.answer("Add", "Energy < 70")
    user.wait(lambda: user.session.live.controls.breakpoints)
    game.crowd.agents["Worker 2"].owner.energy = 65
    user.wait(lambda: user.status().startswith("At a breakpoint"))
    assert user.session.moment.agent == "Worker 2"
    assert "Paused by a breakpoint".upper() in user.read(user.window.panels.game_breakpoints)

    user.click_row(user.window.panels.game_breakpoints.row_list, "Energy < 70", on_value=True)
    user.wait(lambda: not user.window.panels.game_breakpoints.isVisible())
    user.keys("Ctrl+B")
    user.pick("facts come true")
    user.answer("Add", "Enrgy < 70")
    assert "did you mean 'Energy'" in complaint(user)


def test_a_restarted_game_is_followed_with_its_breakpoints_but_not_out_of_the_past(user, host):
    first = host("woodcutter", 2).attach()
    first.run(3)
    user.click_row(user.window.panels.agents.row_list, "Worker 2")
    user.keys("Ctrl+B")
    user.pick("Sleep starts")
    user.wait(lambda: user.session.live.controls.breakpoints)
    user.click_timeline(2)
    first.end()
    host("woodcutter", 2)
    user.wait(lambda: "Restarted" in user.status())
    assert user.session.live.history.now > 2

    user.keys("F8")
    user.wait(lambda: user.session.live.controls.breakpoints and user.session.moment)
    assert (user.session.live.history.now, user.session.moment.agent) == (0, "Worker 2")
    assert not user.window.error_banner.isVisible()


def test_pushing_asks_for_the_file_and_before_a_rename_or_a_removal(user, host, tmp_path):
    game, file = host("woodcutter").attach(), tmp_path / "lumber.yaml"
    text = dumps(goap.sample("woodcutter"), file.name)
    file.write_text(text.replace("cost: 8", "cost: 1").replace("name: woodcutter", "name: lumber"))
    user.keys("Ctrl+Shift+P")
    user.name_files(file)
    user.answer("Replace")
    user.wait(lambda: game.crowd.agents["Worker 1"].action == "GatherBranches")
    user.wait(lambda: user.session.domain.name == "lumber")

    lumber = goap.load(file)
    kept = {name: action for name, action in lumber.actions.items() if name != "GetAxe"}
    file.write_text(dumps(replace(lumber, actions=kept, tests={}), file.name))
    user.keys("Alt+5")
    user.wait(lambda: "This file removes GetAxe." in user.window.panels.source.status.text())
    user.wait(lambda: user.status() == "● Live · file differs")
    user.keys("Ctrl+Shift+P")
    texts = [label.text() for label in user.dialog().findChildren(QLabel)]
    assert "The game will lose the action GetAxe, which the file lacks." in texts
    user.answer("Push")
    user.wait(lambda: "GetAxe" not in game.crowd.agents["Worker 1"].domain.actions)


def test_the_toolbar_fits_a_small_window_however_many_commands_a_game_has(user, host):
    game, pressed = host("woodcutter").attach(), []
    user.window.resize(1280, 720)
    bar = user.window.toolbar

    def fits():
        return all(bar.widgetForAction(action).isVisible() for action in bar.actions())

    user.wait(lambda: fits() and "Drop wood" in user.buttons())
    for number in range(12):
        game.link.command(f"Summon wave {number}", lambda number=number: pressed.append(number))
    user.wait(lambda: fits() and "Game ▾" in user.buttons())
    user.choose("Game", "Summon wave 11")
    user.wait(lambda: pressed == [11])


def test_the_sample_follows_the_agent_and_is_compared_with_its_domain(user, host):
    user.open("forester")
    host("settlement", 2).attach().run(0.2)
    user.session.navigation.follow("Smith 1")
    user.wait(lambda: user.session.document.domain.name == "smith")
    user.wait(lambda: user.status().endswith("2 agents"))
