"""Making a recording, and opening one like a game."""

import sqlite3
from contextlib import closing

import pytest

import goap
from goap.agent import events
from goap.formats.writer import dumps
from goap.history.history import History
from goap.history.recording import Recorder, Recording
from goap.search.decision import Decision, GoalRow, Verdict
from goap.search.result import Plan, Status
from goap.simulation.demos import DEMOS
from studio import app


@pytest.fixture
def recording(tmp_path):
    camp, path = DEMOS["woodcutter"].game(2), tmp_path / "camp.goaprec"
    with goap.record(camp.crowd, path, markers=camp.markers):
        for _ in range(300):
            camp.update(0.1, camp.crowd.tick(0.1))
    return path


def test_the_studio_records_the_history_that_it_holds_and_what_follows(user, host, tmp_path):
    game = host("woodcutter").attach()
    game.run(2)
    user.keys("Shift+F8")
    user.name_files(path := tmp_path / "run.goaprec")
    assert user.status().startswith("● Recording")
    game.run(4)
    user.keys("Shift+F8")
    user.wait(lambda: user.status() == "Recorded run.goaprec")
    with Recording(path) as recorded:
        assert [recorded.moment("Worker 1", t).action for t in (1, 3)] == ["GetAxe", "ChopWood"]


def test_a_recording_opens_like_a_game_and_plays(user, recording):
    user.keys("Ctrl+O")
    user.name_files(recording)
    assert list(user.read(user.window.panels.agents)) == ["Worker 1", "Worker 2"]
    assert user.session.preferences.recent[0].title == "camp.goaprec"
    user.click_timeline(3)
    assert user.look("ChopWood").running
    held = user.session.live.time
    user.press("Play")
    user.wait(lambda: user.session.live.time > held)
    user.press("Step this search")
    user.settle()
    user.keys("Shift+F5")
    user.wait(lambda: "the same" in user.says(user.window.panels.node))
    assert not user.session.live.playback.playing


def test_the_command_line_opens_a_recording_on_an_agent_and_a_time(user, recording):
    given = app.parse_arguments(
        [str(recording), "--agent", "Worker 2", "--at", "1", "--view", "live"]
    )
    app.open_from_arguments(user.session, given)
    assert (user.session.moment.agent, user.session.moment.action) == ("Worker 2", "GetAxe")


@pytest.mark.parametrize(("sample", "stays"), [("woodcutter", True), ("farmer", False)])
def test_the_open_file_stays_open_if_it_is_the_games(user, host, recording, sample, stays):
    user.open(sample)
    user.open(recording)
    assert (user.session.document is not None) is stays
    user.open(sample)
    game = host("woodcutter").attach()
    assert (user.session.document is not None) is stays
    assert user.session.moment.agent in game.crowd.agents


def test_the_findings_of_an_edited_file_are_not_pinned_on_the_games_domain(
    user, recording, domain_file
):
    text = dumps(goap.sample("woodcutter"), "domain.yaml")
    user.open(domain_file(text.replace("Energy >= 25", "Energy >= 250")))
    user.click_node("ChopWood")
    selection = user.session.navigation.selection
    assert "PROBLEMS" in user.read(user.window.panels.inspector)
    user.open(recording)
    user.session.navigation.select(selection)
    assert "PROBLEMS" not in user.read(user.window.panels.inspector)


def test_a_foreign_file_is_refused_and_what_was_open_stays(user, tmp_path):
    user.open("woodcutter")
    (path := tmp_path / "notes.goaprec").write_text("not a recording")
    user.open(path)
    assert "notes.goaprec" in user.window.error_banner.label.text()
    assert (user.session.domain.name, path.read_text()) == ("woodcutter", "not a recording")


def test_damage_that_shows_only_when_it_is_read_is_reported(user, recording):
    with closing(sqlite3.connect(recording)) as file, file:
        file.execute("UPDATE events SET body = '{' WHERE agent = 1 AND t > 1")
    user.open(recording)
    assert not user.window.error_banner.isVisible()
    user.click_row(user.window.panels.agents.row_list, "Worker 2")
    user.keys("Ctrl+[")
    user.wait(lambda: "camp.goaprec" in user.window.error_banner.label.text())


def test_replay_lists_the_decisions_that_an_edit_would_change(user, recording, tmp_path):
    file = tmp_path / "woodcutter.yaml"
    file.write_text(dumps(goap.sample("woodcutter"), file.name).replace("cost: 8", "cost: 5"))
    user.open(recording)
    user.press("Replay with edits")
    user.name_files(file)
    user.wait(lambda: user.session.live.replay and user.session.live.replay.finished)
    user.wait(
        lambda: user.says(user.window.panels.replay).startswith("With woodcutter.yaml, 2 of ")
    )
    user.click_row(user.window.panels.replay.row_list, "▸ 2 decisions")
    assert "+ Deliver: GatherBranches › DeliverWood" in user.read(user.window.panels.replay)
    user.click_row(user.window.panels.replay.row_list, "Worker 2")
    assert (user.session.moment.agent, user.session.moment.choice.t) == ("Worker 2", 0.1)
    assert "Deliver: GatherBranches › DeliverWood" in user.read(user.window.panels.decision)


def test_replay_lists_a_timeout_that_would_have_struck(user, recording, tmp_path):
    file, text = tmp_path / "woodcutter.yaml", dumps(goap.sample("woodcutter"), "d.yaml")
    file.write_text(text.replace("  ChopWood:\n", "  ChopWood:\n    timeout: 0.2\n"))
    user.open(recording)
    user.press("Replay with edits")
    user.name_files(file)
    user.wait(
        lambda: "ChopWood's timeout: unset → 0.2; affects" in user.says(user.window.panels.replay)
    )
    user.click_row(user.window.panels.replay.row_list, "ChopWood's timeout")
    assert user.session.moment.action == "ChopWood"


@pytest.mark.parametrize(
    ("steps", "cost", "remark"),
    [
        (("GatherBranches", "DeliverWood"), 9, "is not the cheapest"),
        (("ChopWood", "DeliverWood"), 5, "is invalid"),
    ],
)
def test_a_plan_from_another_planner_is_checked_and_the_search_is_the_studios(
    user, tmp_path, steps, cost, remark
):
    domain, history = goap.sample("woodcutter"), History()
    plan = Plan(Status.FOUND, goal="Deliver", steps=steps, cost=cost)
    decision = Decision(domain.selection, (GoalRow("Deliver", Verdict.CHOSEN, 40, plan=plan),))
    decided = events.Decided(0, "Ada", events.Reason.NO_PLAN, "", {}, decision)
    history.add(events.AgentSnapshot(0, "Ada", domain, {}, decided, 0, planner="ReGoap"))
    Recorder.from_history(history, path := tmp_path / "unity.goaprec", "unity").close()
    user.open(path)
    user.wait(lambda: remark in user.says(user.window.panels.decision))
    assert "the game planned with ReGoap" in user.says(user.window.panels.decision)

    user.press("Step this search")
    user.settle()
    user.keys("Shift+F5")
    user.wait(lambda: "cost 7" in user.says(user.window.panels.node))
    assert "the studio's own" in user.says(user.window.panels.node)
    assert "the same" not in user.says(user.window.panels.node)
