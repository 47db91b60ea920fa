"""The history of a game that crashed stays until the user drops it."""

import pytest

from goap.history.recording import Recording


@pytest.fixture
def restarted(user, host):
    """A game in its third run, after runs of 3 s and 5 s."""
    game = host("woodcutter", 2).attach()
    user.click_row(user.window.panels.agents.row_list, "Worker 2")
    for seconds in (3, 5):
        game.run(seconds)
        game.end()
        game = host("woodcutter", 2)
        user.wait(lambda: user.session.live.history.now == 0 and user.session.moment)
    return game


def test_each_earlier_run_can_be_studied_while_the_game_goes_on(user, restarted):
    user.choose("Runs: 3 of 3", "Run 1: woodcutter, 3")
    assert (user.session.moment.agent, user.session.moment.t) == ("Worker 2", pytest.approx(3))
    assert user.status() == "Restarted since run 1 · F8 goes live"
    assert not user.window.menus.live.push.isEnabled()
    restarted.advance(1)
    user.click_timeline(2)
    assert user.session.moment.t == pytest.approx(2, abs=0.1)
    user.choose("Runs: 1 of 3", "Run 2")
    assert user.session.moment.t == pytest.approx(5)
    user.keys("F8")
    user.wait(lambda: user.session.moment.t == pytest.approx(1))
    assert user.window.menus.live.push.isEnabled()


def test_runs_are_dropped_one_by_one_or_all_at_once(user, restarted):
    user.choose("Runs", "Run 1")
    user.choose("Runs", "Drop the run in view")
    user.choose("Runs: 2 of 2", "Run 1: woodcutter, 5")
    user.choose("Runs", "Drop all")
    assert user.session.live.client
    assert not [text for text in user.buttons() if text.startswith("Runs")]


def test_an_earlier_run_is_recorded_and_a_file_is_replaced_only_if_agreed(
    user, restarted, domain_file
):
    user.choose("Runs", "Run 2")
    user.keys("Shift+F8")
    user.name_files(path := domain_file("precious", "crash.goaprec"))
    assert path.read_text() == "precious"
    user.answer("Replace")
    with Recording(path) as recording:
        assert recording.now == pytest.approx(5)


def test_a_simulation_that_was_killed_stays_when_the_domain_is_run_again(user, children):
    user.open("woodcutter")
    user.keys("Ctrl+Return")
    user.wait(lambda: user.session.live and user.session.live.history.now > 0.2)
    crashed = user.session.live.history
    for child in children:
        child.kill()
    user.wait(lambda: "Disconnected" in user.status())
    user.keys("Ctrl+Return")
    user.wait(lambda: user.session.live and user.session.live.client)
    user.choose("Runs", "Run 1")
    assert user.session.live.history is crashed
