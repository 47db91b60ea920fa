"""The Events tab."""

from studio import theme
from studio.widgets.row_list import row_height
from tests.support.games import Game


def test_an_event_is_in_words_which_find_it_and_a_long_one_wraps(user, host):
    text = """
        facts: {TheGateIsWideOpen: true, Out: false}
        actions: {Leave: {requires: TheGateIsWideOpen, effects: Out, duration: 9}}
        goals: {Escape: {wants: Out}}
    """
    game, events = Game(text), user.window.panels.events.row_list
    hosted = host(game.crowd).attach()
    hosted.run(0.3)
    game.facts["TheGateIsWideOpen"] = False
    hosted.run(0.3)
    user.wait(lambda: any("abandoned" in row.text for row in events.rows))
    assert not [row.text for row in events.rows if "_" in row.text]
    row = next(row for row in events.rows if "(required fact changed)" in row.text)
    assert row_height(row, events.viewport().width()) > theme.ROW_HEIGHT
    assert len([*user.session.live.history.events(row.text)]) == 1
