"""The command, run for real in a process with no display."""

import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

import goap
from studio import app, theme
from studio.app import main
from studio.models.session import Page, Session

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack these")


def studio(*words, **environment):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    kept = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "studio", *map(str, words)]
    return subprocess.run(
        command, env=kept | environment, capture_output=True, text=True, timeout=120, check=False
    )


@pytest.mark.parametrize("words", [("soldier", "--step", "2"), ("--demo", "woodcutter")], ids=str)
def test_a_screenshot_needs_no_display_and_waits_for_the_plan(tmp_path, words):
    done = studio(*words, "--theme", "dark", "--screenshot", tmp_path / "out.png")
    assert (done.returncode, done.stderr) == (0, "")
    assert not (tmp_path / "settings").exists()
    picture = QImage(str(tmp_path / "out.png"))
    assert (picture.width(), picture.height()) == (1600, 1000)
    centre = {
        picture.pixelColor(x, y).name() for x in range(250, 1250, 9) for y in range(120, 650, 9)
    }
    assert theme.DARK.plan_fill in centre


def test_the_options_set_up_the_state_the_goal_and_the_view():
    session = Session()
    words = ["woodcutter", "--scenario", "no axe", "--set", "Energy=30", "--goal", "Deliver"]
    app.open_from_arguments(session, app.parse_arguments([*words, "--step", "2"]))
    while session.jobs.running:
        session.pump()
    assert (session.moment.state["Energy"], session.moment.plan.cost) == (30, 9)
    assert (session.navigation.page, session.stepper.step.number) == (Page.SEARCH, 2)
    session.shut_down()


def test_a_file_opens_beside_the_game_that_is_attached_to():
    session, crowd, brain = Session(), goap.Crowd(), goap.Brain(goap.sample("woodcutter"))
    brain.behaviour("*")(lambda owner, step: True)
    crowd.add(brain, None, name="Ada")
    with goap.link.listen(crowd):
        app.open_from_arguments(session, app.parse_arguments(["woodcutter", "--attach"]))
        while not session.live.history.agents:
            crowd.tick(0.01)
            session.pump()
        assert (session.document.domain.name, session.live.agent) == ("woodcutter", "Ada")
        session.shut_down()


def test_two_files_are_a_pddl_pair(domain_file):
    actions = "(define (domain d) (:predicates (lit)) (:action light :effect (lit)))"
    problem = "(define (problem p) (:domain d) (:init) (:goal (lit)))"
    pair = domain_file(actions, "d.pddl"), domain_file(problem, "p.pddl")
    session = Session()
    app.open_from_arguments(session, app.parse_arguments([*map(str, pair), "--view", "source"]))
    assert (list(session.domain.actions), session.navigation.page) == (["light"], Page.SOURCE)
    assert len(session.document.editor.buffers) == 2
    session.shut_down()


def test_the_mode_option_plans_in_that_mode():
    session = Session()
    app.open_from_arguments(session, app.parse_arguments(["guard_post", "--mode", "Investigate"]))
    while session.jobs.running:
        session.pump()
    assert session.moment.plan.steps == ("GoToNoise", "LookAround")
    session.shut_down()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("missing.yaml", "missing.yaml"),
        ("woodcuter", "did you mean 'woodcutter'"),
        ("woodcutter --goal Delivr", "did you mean 'Deliver'"),
        ("woodcutter --scenario tird", "did you mean 'tired'"),
        ("guard_post --mode Alrt", "did you mean 'Alert'"),
        ("one.yaml two.yaml", "DOMAIN.pddl PROBLEM.pddl"),
        ("--demo woodcutter --view source", "needs a FILE"),
        ("woodcutter --set Energy", "FACT=VALUE"),
        ("woodcutter --set Energy=500", "from 0 to 100"),
        ("woodcutter --step -1", "from 0 up"),
        ("woodcutter --view live", "needs --attach or --demo"),
        ("woodcutter --demo village", "not allowed with"),
        ("woodcutter --screenshot out.txt", "ends in .png"),
        ("--demo woodcuter", "did you mean 'woodcutter'"),
        ("--demo woodcutter --goal Rest", "need a FILE"),
        ("missing.goaprec", "missing.goaprec"),
        ("woodcutter --at 3", "need a RECORDING"),
        ("--attach", "no simulation is listening"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(words, message, capsys, monkeypatch):
    monkeypatch.setattr("studio.models.game.connection._TIMEOUT_SECONDS", 0)
    monkeypatch.setattr("studio.app.tune_interpreter", lambda _: None)
    with pytest.raises(SystemExit) as ending:
        raise SystemExit(main(words.split()))
    assert ending.value.code == 2
    assert message in capsys.readouterr().err


@on_linux
def test_with_no_display_it_says_what_to_do():
    done = studio("woodcutter")
    assert done.returncode == 2
    assert "no display" in done.stderr
    assert "--screenshot" in done.stderr


@on_linux
def test_with_a_platform_that_cannot_start_it_says_what_to_do():
    done = studio("woodcutter", QT_QPA_PLATFORM="missing")
    assert done.returncode == 2
    assert done.stderr.startswith("goap-studio: Qt could not open a window with QT_QPA_PLATFORM=")


@on_linux
@pytest.mark.parametrize(
    ("library", "platform", "package"),
    [("libEGL.so.1", "offscreen", "libegl1"), ("libxcb-cursor.so.0", "xcb", "libxcb-cursor0")],
)
def test_with_a_library_that_cannot_load_it_says_what_to_install(
    tmp_path, library, platform, package
):
    (tmp_path / library).touch()
    done = studio(LD_LIBRARY_PATH=str(tmp_path), QT_QPA_PLATFORM=platform)
    assert done.returncode == 2
    assert "apt-get install" in done.stderr
    assert package in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.slow
def test_a_screenshot_replaces_an_earlier_one_and_any_other_picture_only_with_force(tmp_path):
    (out := tmp_path / "out.png").write_bytes(b"drawn by hand")
    refused = studio("--screenshot", out)
    assert (refused.returncode, out.read_bytes()) == (2, b"drawn by hand")
    assert "give --force" in refused.stderr
    assert studio("--screenshot", out, "--theme", "dark", "--force").returncode == 0
    dark = QImage(str(out))
    assert studio("--screenshot", out, "--theme", "light").returncode == 0
    assert QImage(str(out)) != dark
