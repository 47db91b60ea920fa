"""Runs the studio with no display and none of the user's files, and fails a test that leaks."""

import os
import subprocess
import threading
from contextlib import contextmanager

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if os.name == "nt":  # There, the offscreen platform finds no fonts by itself.
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars("%WINDIR%/Fonts"))

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMenu, QPushButton, QToolButton

import goap
from goap.analysis.checks import check
from goap.formats.document import to_document
from goap.simulation.demos import DEMOS
from studio.commands.command import platform_keys
from studio.main_window import MainWindow
from studio.models import diagnostics, editor
from studio.models.game import launching
from studio.models.opening import open_source
from studio.models.session import Session
from studio.models.source import DomainSource

TIMEOUT_MS = 30_000
FINDINGS = {}


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("GOAP_LINK_DIR", str(tmp_path / "links"))
    monkeypatch.setenv("GOAP_STUDIO_HOME", str(tmp_path / "settings"))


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


@pytest.fixture(autouse=True)
def cached_checks(monkeypatch):
    """Check each domain only once, since most tests open the same few."""

    def cached_check(domain, **options):
        if "callables" in (document := to_document(domain)):
            return check(domain, **options)
        parts = domain.facts, domain.actions, domain.goals, domain.tests
        key = repr(document), *(item.place for part in parts for item in part.values())
        if key not in FINDINGS:
            FINDINGS[key] = check(domain, **options)
        return FINDINGS[key]

    monkeypatch.setattr(diagnostics, "check", cached_check)


@pytest.fixture(autouse=True)
def quick_editor(monkeypatch):
    monkeypatch.setattr(editor, "_POLL_SECONDS", 0.05)
    monkeypatch.setattr(editor, "_TYPING_PAUSE_SECONDS", 0.1)


class User:
    """Works a window as a person would: by mouse and keys, reading what is shown."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.session = qtbot, window, window.session

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=TIMEOUT_MS)
        # What has just been shown has no size until then.
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

    def settle(self):
        self.wait(
            lambda: not (self.session.jobs.blocking or self.window.panels.graph.canvas.is_animating)
        )

    def open(self, *source):
        open_source(self.session, DomainSource.of(*map(str, source)))
        self.settle()

    def click(self, widget, at):
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at)

    def buttons(self):
        found = self.window.findChildren(QToolButton)
        return {button.text(): button for button in found if button.isVisible()}

    def press(self, start):
        """Click the toolbar button whose text begins with `start`."""
        QApplication.processEvents()
        buttons = self.buttons()
        button = buttons.get(start) or next(b for t, b in buttons.items() if t.startswith(start))
        self.click(button, button.rect().center())

    def activate(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def keys(self, sequence):
        self.activate()
        self.qtbot.keySequence(QApplication.focusWidget() or self.window, platform_keys(sequence))
        QApplication.processEvents()

    def type(self, text, *, enter=True):
        for letter in text:  # The first may move the focus.
            self.qtbot.keyClicks(QApplication.focusWidget(), letter)
        if enter:
            self.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)

    def choose(self, button, option):
        self.press(button)
        self.pick(option)

    def pick(self, option):
        """Choose an option from the open menu, or from the palette that replaces a long one."""
        if self.window.menus.view.palette.isVisible():
            self.type(option)
            self.settle()
            return
        menu = next(menu for menu in self.window.findChildren(QMenu) if menu.isVisible())
        entry = next(action for action in menu.actions() if action.text().startswith(option))
        self.click(menu, menu.actionGeometry(entry).center())
        self.settle()

    def dialog(self, kind=QDialog):
        def shown():
            return next((d for d in self.window.findChildren(kind) if d.isVisible()), None)

        self.wait(shown)
        return shown()

    def answer(self, text, typed=None):
        dialog = self.dialog()
        if typed is not None:
            self.qtbot.keyClicks(dialog.line, typed)
        button = next(b for b in dialog.findChildren(QPushButton) if b.text().startswith(text))
        self.click(button, button.rect().center())
        self.settle()

    def name_files(self, *paths):
        dialog = self.dialog(QFileDialog)
        dialog.close()
        dialog.filesSelected.emit([*map(str, paths)])
        if len(paths) == 1:
            dialog.fileSelected.emit(str(paths[0]))
        self.settle()

    def click_row(self, row_list, start, *, on_value=False):
        QApplication.processEvents()
        number = next(n for n, row in enumerate(row_list.rows) if row.text.startswith(start))
        index = row_list.model().index(number, 0)
        row_list.scrollTo(index)
        box = row_list.visualRect(index)
        self.click(
            row_list.viewport(), QPoint(box.right() - 16 if on_value else 30, box.center().y())
        )

    def change(self, panel, name, typed=None):
        """Click a row's value and type a new one. A value that toggles needs no text."""
        self.activate()
        self.click_row(panel.row_list, name, on_value=True)
        if typed is not None:
            self.type(typed)
        self.settle()

    def fill(self, label, typed=None):
        """Click a field of the inspector's form, and type in it or choose from its menu."""
        form = self.window.panels.inspector.row_list
        self.activate()
        self.click_row(form, label)
        if typed is not None and form.editor.isVisible():
            self.type(typed, enter=False)
            if not typed:
                self.keys("Backspace")
            form.completer.hide()
            self.keys("Return")
        elif typed is not None:
            self.pick(typed)
        self.settle()

    def click_item(self, canvas, item):
        self.click(canvas.viewport(), canvas.mapFromScene(item.sceneBoundingRect().center()))

    def read(self, panel):
        assert panel.isVisible()
        return {row.text: row.value for row in panel.row_list.rows}

    def looks(self):
        """Return the style of every node on the graph, by name."""
        looks = self.window.panels.graph.canvas.graph_style
        return {node.name: looks.of(node) for node in looks.drawing.centres} if looks else {}

    def look(self, name):
        return self.looks()[name]

    def box(self, name):
        """Return a node's rectangle on the canvas."""
        canvas = self.window.panels.graph.canvas
        box = next(box for node, box in canvas.drawing.boxes.items() if node.name == name)
        return canvas.mapFromScene(box).boundingRect()

    def sees(self, name):
        return self.window.panels.graph.canvas.viewport().rect().contains(self.box(name))

    def click_node(self, name):
        self.click(self.window.panels.graph.canvas.viewport(), self.box(name).center())

    def drag(self, start, end):
        viewport = self.window.panels.graph.canvas.viewport()
        self.qtbot.mousePress(viewport, Qt.MouseButton.LeftButton, pos=start)
        self.qtbot.mouseMove(viewport, end)
        self.qtbot.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=end)

    def steps(self):
        """Return the step numbers that the graph shows, by action."""
        return {name: look.steps for name, look in self.looks().items() if look.steps}

    def lit(self):
        return {
            (a.value or a.name, b.value or b.name)
            for a, b in self.window.panels.graph.canvas.graph_style.plan_edges
        }

    def says(self, panel):
        return " ".join(f"{row.text} {row.value}" for row in panel.row_list.rows)

    def lanes(self):
        return {lane.name: lane for lane in self.window.panels.timeline.item.lanes}

    def timeline_point(self, t, lane):
        plot, row = self.window.panels.timeline.plot, list(self.lanes()).index(lane)
        return plot.mapFromScene(plot.view_box.mapViewToScene(QPointF(t, row + 0.5)))

    def click_timeline(self, t, lane="Action"):
        self.click(self.window.panels.timeline.plot.viewport(), self.timeline_point(t, lane))

    def show_pane(self, name):
        self.keys("Ctrl+J")
        self.pick(name)

    def append(self, text, file=None):
        """Type at the end of the file that Source shows, or of the one with that name."""
        self.keys("Alt+5")
        if file is not None:
            self.choose("File", file)
        self.window.panels.source.edit.setFocus()
        self.keys("Ctrl+End")
        self.type(text, enter=False)

    def status(self):
        return self.window.toolbar.status.text()

    def strip(self):
        return " ".join(word.text for word in self.window.panels.graph.plan.items)


class HostedGame:
    """A game in this process, linked by a real socket. Its time passes only when told."""

    def __init__(self, user, crowd, update=lambda dt, commands: None, **options):
        self.user, self.crowd, self._update = user, crowd, update
        self.link = goap.link.listen(crowd, **{"allow": goap.link.Control} | options)
        self._idle = QTimer(interval=5, timeout=lambda: self._tick(0))
        self._idle.start()

    def attach(self):
        launching.attach(self.user.session, self.link.listing)
        self.user.wait(lambda: self.user.session.moment and self.user.session.live.client)
        self.user.settle()
        return self

    def advance(self, seconds):
        for _ in range(round(seconds * 10)):
            self._tick(0.1)

    def run(self, seconds):
        """Advance the game, and wait until the studio has received all of it."""
        self.advance(seconds)
        self.user.wait(lambda: self.user.session.live.history.now >= self.crowd.time - 1e-6)
        self.user.session.notifier.changed()

    def end(self):
        self._idle.stop()
        self.link.close()

    def _tick(self, dt):
        commands = self.crowd.tick(dt)
        if not self.link.paused:
            self._update(dt, commands)


@pytest.fixture
def host(user):
    """Makes a `HostedGame` of a crowd, or of a demo given its name and its number of agents."""
    hosted = []

    def make(game, agents=1, **options):
        if isinstance(game, str):
            demo = DEMOS[game].game(agents)
            hosted.append(
                HostedGame(user, demo.crowd, demo.update, markers=demo.markers, **options)
            )
            demo.add_buttons(hosted[-1].link)
        else:
            hosted.append(HostedGame(user, game, **options))
        return hosted[-1]

    yield make
    for each in hosted:
        each.end()


@pytest.fixture
def studio(qtbot, children, tmp_path):
    """Runs the studio for the length of a `with`. Runs in one test share their settings."""

    @contextmanager
    def run(*size):
        before = set(QApplication.allWidgets())
        window = MainWindow(Session(tmp_path / "settings"))
        window.panels.graph.canvas.animation.setDuration(1)
        if size:
            window.resize(*size)
        with qtbot.waitActive(window):
            window.show()
        try:
            yield User(qtbot, window)
        finally:
            if window.session.document:
                window.session.document.editor.discard()
            window.close()
        assert not [timer for timer in window.findChildren(QTimer) if timer.isActive()]
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        assert set(QApplication.allWidgets()) <= before

    return run


@pytest.fixture
def user(studio):
    with studio(1600, 1000) as user:
        yield user


@pytest.fixture
def domain_file(tmp_path):
    def write(text, name="domain.yaml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write
