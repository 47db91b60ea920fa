"""The registry of panels, and the topics that each view depends on."""

from functools import partial

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QTabBar

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.link.messages import GameBreakpoint, Trigger
from studio import theme
from studio.models.game import control
from studio.models.game.live import LiveModel
from studio.models.notifier import Topic
from studio.models.rows import PanelRow
from studio.models.session import Page
from studio.panels import Dock, Panel, Panels
from studio.widgets.view import RowListView, View


class NameView(RowListView):
    def rows(self):
        return [PanelRow(self.session.domain.name)] if self.session.domain else []


@pytest.mark.parametrize("dock", [Dock.RIGHT, Dock.GAME_NARROW_TABS])
def test_one_entry_in_the_registry_adds_a_panel(monkeypatch, request, dock):
    entry = Panel(dock, lambda panels: NameView(panels.session, "Name"), "Name", share=20)
    monkeypatch.setattr(Panels, "name", entry, raising=False)
    user = request.getfixturevalue("user")
    request.getfixturevalue("host")("woodcutter").attach()
    if dock is Dock.GAME_NARROW_TABS:
        user.show_pane("Name")
    assert user.read(user.window.panels.name) == {user.session.domain.name: ""}


def test_an_error_in_a_view_that_appears_is_reported_and_the_studio_goes_on(user, qtbot):
    user.open("woodcutter")
    user.window.panels.why.refresh = lambda: 1 / 0
    with qtbot.captureExceptions() as errors:
        user.window.workspace.hide()
        user.session.navigation.turn_to(Page.WHY)
        user.window.workspace.show()
    assert {kind for kind, *_ in errors} == {ZeroDivisionError}
    user.session.navigation.turn_to(Page.GRAPH)
    assert user.sees("Deliver")


def test_the_theme_changes_while_plots_are_shown(user, host):
    host("woodcutter").attach().run(1)
    for name, colours in (("light", theme.LIGHT), ("dark", theme.DARK)):
        user.keys("Ctrl+Shift+T")
        user.pick(name)
        assert user.window.panels.timeline.plot.backgroundBrush().color().name() == colours.panel


def test_the_tabs_of_the_pages_appear_once_something_is_open(user):
    user.open("woodcutter")
    [bar] = (bar for bar in user.window.findChildren(QTabBar) if bar.isVisible())
    tab = bar.tabRect(list(Page).index(Page.SOURCE))
    assert bar.rect().contains(tab)
    user.click(bar, tab.center())
    assert user.window.panels.source.isVisible()


def test_a_view_is_not_refreshed_for_what_it_does_not_show(user, monkeypatch):
    user.open("guard_post")
    refreshed, panels, editor = [], user.window.panels, user.session.document.editor
    for name in ("graph", "modes", "inspector"):
        monkeypatch.setattr(getattr(panels, name), "refresh", partial(refreshed.append, name))
    user.session.navigation.select(GraphNode(NodeKind.ACTION, "Lean"))
    assert sorted(refreshed) == ["graph", "inspector"]
    refreshed.clear()
    editor.edit(editor.main_file, "")
    assert refreshed == []


class Comparison:
    """Makes each change that has a topic of its own, and looks for views that it left stale."""

    def __init__(self, user):
        self.user, self.session = user, user.session
        self.compared, self.stale = set(), set()

    def after(self, *changes):
        for change in changes:
            self.user.wait(lambda: not self.session.jobs.running)
            self.user.settle()
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(self.session.jobs, "pump", bool)  # A result refreshes every view.
                change()
                for view in filter(View.isVisible, self.user.window.findChildren(View)):
                    before = self._picture(view)
                    view.refresh()
                    self.compared.add(type(view))
                    if self._picture(view) != before:
                        self.stale.add((type(view).__name__, change.__name__))

    def select(self):
        domain, navigation = self.session.domain, self.session.navigation
        fact = GraphNode(NodeKind.FACT, next(iter(domain.facts)))
        action = GraphNode(NodeKind.ACTION, next(iter(domain.actions)))
        navigation.select(fact if navigation.selection == action else action)

    def type(self):
        editor = self.session.document.editor
        editor.edit(editor.main_file, "\n" + editor.buffers[editor.main_file].text)

    def step(self):
        self.session.stepper.go_to(int(not self.session.stepper.position.number))

    @staticmethod
    def _picture(view):
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        return view.grab().toImage()


def test_every_view_shows_after_a_change_what_it_shows_after_a_refresh(user, host, monkeypatch):
    monkeypatch.setattr(LiveModel, "is_running", False)  # Or the views could lag on purpose.
    session, navigation, check = user.session, user.session.navigation, Comparison(user)

    user.open("guard_post")
    session.document.what_if.toggle_action("Lean")
    editor = session.document.editor
    text = editor.buffers[editor.main_file].text
    editor.edit(
        editor.main_file, text.replace("\nactions:\n", "\nactions:\n  Useless: {cost: 1}\n")
    )
    user.wait(lambda: session.document.diagnostics.has_problems)
    for page in navigation.pages:
        navigation.turn_to(page)
        check.after(check.select, check.type)
    editor.discard()

    user.open("forester")
    navigation.select(None)
    navigation.turn_to(Page.WORLD)
    check.after(check.type, check.select)
    session.document.editor.discard()
    navigation.turn_to(Page.SEARCH)
    user.settle()
    user.window.workspace.search_tabs.setCurrentIndex(2)
    check.after(check.step, check.select)

    user.open("woodcutter")
    navigation.turn_to(Page.SEARCH)
    user.settle()
    user.keys("F10")
    user.keys("F9")
    for index in range(user.window.workspace.search_tabs.count()):
        user.window.workspace.search_tabs.setCurrentIndex(index)
        check.after(check.step, check.select)

    game = host("woodcutter", 2).attach()

    def advance():
        game.advance(1)
        user.wait(lambda: session.live.history.now >= game.crowd.time - 1e-6)
        session.notifier.changed(Topic.GAME)

    session.live.connection.toggle_breakpoint(GameBreakpoint(Trigger.PLAN_FAILED))
    control.start_replay(session)
    user.wait(lambda: session.live.replay and session.live.controls.breakpoints)
    for title in user.window.panels.game_tabs():
        session.live.show_tab(title)
        navigation.seek(None)
        check.after(advance, check.select)
        navigation.seek(0.5)
        check.after(advance)
    for page in navigation.pages:
        navigation.seek(None)
        navigation.turn_to(page)
        check.after(advance)

    assert check.stale == set()
    views = {panel.__get__(user.window.panels) for panel in Panels.in_docks(*Dock)}
    assert {type(view) for view in views if isinstance(view, View)} <= check.compared
