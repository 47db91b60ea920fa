"""Users' names stay text wherever Qt would read markup: in labels, tooltips, menus and tabs."""

import json

import pytest
from PySide6 import QtGui
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QGraphicsView, QLabel, QMenu, QWidget

from studio.widgets.row_list import RowList
from tests.support.games import Game

FACT, ACTION, GOAL, MODE = "<b>x</b>", 'a"b <i>&amp;', "x\\N <img src=y>", "<u>m</u> & n"
DOMAIN = {
    "name": "<h1>n</h1>",
    "description": "<s>d</s>",
    "facts": {FACT: False, "<q>": 1},
    "actions": {ACTION: {"effects": {FACT: True}, "description": "<p>"}, "<idle>": {}},
    "goals": {GOAL: {"wants": {FACT: True}}},
    "modes": {MODE: {"actions": [ACTION]}},
    "scenarios": {"<a>&s": {}},
}
NAMES = FACT, ACTION, GOAL, MODE, "<h1>n</h1>", "<idle>"


def as_shown(text):
    """What Qt draws for a tooltip, or for a label that is left to guess."""
    if not QtGui.Qt.mightBeRichText(text):
        return text
    document = QTextDocument()
    document.setHtml(text)
    return document.toPlainText()


def tooltips(window):
    for widget in filter(QWidget.isVisible, window.findChildren(QWidget)):
        yield widget.toolTip()
        if isinstance(widget, RowList):
            model = widget.model()
            yield from (model.index(n).data(Qt.ToolTipRole) for n in range(len(widget.rows)))
        elif isinstance(widget, QGraphicsView):
            yield from (item.toolTip() for item in widget.items())


def test_no_page_reads_a_name_as_markup(user, domain_file):
    user.open(domain_file(json.dumps(DOMAIN), "names.json"))
    user.click_node(ACTION)
    seen = set()
    for page in user.session.navigation.pages:
        user.session.navigation.turn_to(page)
        user.settle()
        for tip in tooltips(user.window):
            assert not any(name in tip for name in NAMES), (page, tip)
            seen.update(name for name in NAMES if name in as_shown(tip))
        labels = filter(QLabel.isVisible, user.window.findChildren(QLabel))
        assert {label.textFormat() for label in labels if label.text()} <= {Qt.PlainText}
    assert seen >= {FACT, ACTION, GOAL, "<idle>"}

    user.session.navigation.turn_to(user.session.navigation.pages[0])
    user.press("Scenario")
    menu = next(filter(QMenu.isVisible, user.window.findChildren(QMenu)))
    assert "<a>&&s" in [action.text() for action in menu.actions()]
    menu.close()


SPACED = """
replan: {on_new_goal: false}
facts: {Has axe: false, Wood pile: 0, Night: false}
targets: {Tree: {ash: {position: [1, 0], big: false}, oak: {position: [9, 0], big: true}}}
actions:
  Chop: {requires: ['`Has axe`'], effects: ['`Wood pile` += 1']}
  Fell: {target: Tree, nearest: 1, requires: target.big, effects: ['`Has axe`']}
  Wait: {effects: Night, duration: 9, timeout: 0.2}
goals: {Stock: {wants: ['`Wood pile` >= 1'], priority: 90}, Sleep: {wants: Night}}
"""


def texts_in_backticks(user):
    """Return those on every page, with each pane of a game."""
    shown, navigation = set(), user.session.navigation
    for page in navigation.pages:
        navigation.turn_to(page)
        for pane in (user.session.live and user.window.panels.game_tabs()) or [None]:
            if pane:
                user.show_pane(pane)
            user.wait(lambda: not user.session.jobs.running)
            shown.update(filter(None, tooltips(user.window)))
            labels = filter(QLabel.isVisible, user.window.findChildren(QLabel))
            shown.update(label.text() for label in labels)
    return {text for text in shown if "`" in text}


@pytest.mark.parametrize("is_live", [False, True])
def test_no_page_shows_the_backticks_of_a_message(user, host, domain_file, is_live):
    if is_live:
        game = Game(SPACED, name="Al")
        host(game.crowd).attach().run(1)
    else:
        user.open(domain_file(SPACED))
    user.session.notifier.show_error("`go` needs a `target` to go to")
    assert texts_in_backticks(user) == set()
