"""Runs the studio with no display and none of the user's files, and fails a test that leaks."""

import os
import subprocess
import threading

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMenu, QToolButton

from studio.models.session import Session
from studio.window import Window

PATIENCE_MS = 30_000


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("GOAP_LINK_DIR", str(tmp_path / "links"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture(autouse=True)
def children(monkeypatch):
    """Every process that the test starts. None may outlive it, and no thread either."""
    started = []
    threads = set(threading.enumerate())

    class Watched(subprocess.Popen):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Watched)
    yield started
    alive = [child for child in started if child.poll() is None]
    for child in alive:
        child.kill()
        child.wait()
    assert [child.args for child in alive] == []
    assert set(threading.enumerate()) <= threads


class User:
    """Works a window as a person would: by mouse and keys, reading what is shown."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.session = qtbot, window, window.session

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        self.wait(lambda: not self.session.jobs.running)

    def open(self, source):
        self.session.open(str(source))
        self.settle()

    def click(self, widget, at):
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at)

    def buttons(self):
        found = self.window.findChildren(QToolButton)
        return {button.text(): button for button in found if button.isVisible()}

    def press(self, start):
        """The button whose text begins so."""
        QApplication.processEvents()
        buttons = self.buttons()
        button = buttons.get(start) or next(b for t, b in buttons.items() if t.startswith(start))
        self.click(button, button.rect().center())

    def keys(self, sequence):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        self.qtbot.keySequence(self.window, sequence)

    def choose(self, button, option):
        self.press(button)
        menu = next(menu for menu in self.window.findChildren(QMenu) if menu.isVisible())
        entry = next(action for action in menu.actions() if action.text().startswith(option))
        self.click(menu, menu.actionGeometry(entry).center())
        self.settle()

    def click_row(self, sheet, start):
        number = next(n for n, row in enumerate(sheet.rows) if row.text.startswith(start))
        index = sheet.model().index(number, 0)
        sheet.scrollTo(index)
        self.click(sheet.viewport(), sheet.visualRect(index).center())

    def click_item(self, canvas, item):
        self.click(canvas.viewport(), canvas.mapFromScene(item.sceneBoundingRect().center()))

    def read(self, panel):
        assert panel.isVisible()
        return {row.text: row.value for row in panel.sheet.rows}

    def node(self, name):
        return next(item for node, item in self.window.graph.nodes.items() if node.name == name)

    def steps(self):
        """The numbered steps on the graph."""
        items = self.window.graph.nodes.items()
        return {node.name: item.look.steps for node, item in items if item.look.steps}

    def strip(self):
        return " ".join(word.text for word in self.window.graph.plan.words)


@pytest.fixture
def user(qtbot, children):
    before = set(QApplication.allWidgets())
    window = Window(Session())
    window.resize(1600, 1000)
    with qtbot.waitActive(window):
        window.show()
    yield User(qtbot, window)
    window.close()
    assert not [timer for timer in window.findChildren(QTimer) if timer.isActive()]
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert set(QApplication.allWidgets()) <= before


@pytest.fixture
def domain_file(tmp_path):
    def write(text, name="domain.yaml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write
