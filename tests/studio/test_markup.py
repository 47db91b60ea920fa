"""Users' names stay text wherever Qt would read markup: in labels, tooltips, menus and tabs."""

import json

from PySide6 import QtGui
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QGraphicsView, QLabel, QMenu, QWidget

from studio.widgets.row_list import RowList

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
