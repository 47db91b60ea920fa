"""Opening, finding, exporting, and what is remembered."""

import json
import re
import sys
import warnings

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QShortcut, QTextDocument
from PySide6.QtWidgets import QApplication, QLabel, QMenu

from goap.analysis.graph.model import EdgeKind
from studio import theme
from studio.commands.command import platform_keys
from studio.models.opening import open_source
from studio.models.source import DomainSource

LAMP = "facts: {Lit: false}\nactions: {Light: {effects: Lit, cost: 2}}\ngoals: {See: {wants: Lit}}"
ROOMS = """(define (domain rooms) (:predicates (at ?r))
  (:action go :parameters (?a ?b) :precondition (at ?a) :effect (and (at ?b) (not (at ?a)))))"""
ERRAND = """(define (problem errand) (:domain rooms) (:objects hall shed)
  (:init (at hall)) (:goal (at shed)))"""


def drop(user, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    with warnings.catch_warnings(action="ignore"):  # Qt 6.12 prefers what 6.11 does not have.
        events = [kind(QPoint(500, 500), *how) for kind in (QDragEnterEvent, QDropEvent)]
    for event in events:
        QApplication.sendEvent(user.window.windowHandle(), event)
    user.settle()


@pytest.mark.parametrize("way", ["together", "in turn", "dropped", "in one file"])
def test_a_pddl_pair_opens(user, domain_file, way):
    pair = domain_file(ROOMS, "rooms.pddl"), domain_file(ERRAND, "errand.pddl")
    if way == "dropped":
        drop(user, *pair)
    elif way == "in one file":
        drop(user, domain_file(f"{ROOMS}\n{ERRAND}", "both.pddl"))
    else:
        user.press("Open")
        for paths in [pair] if way == "together" else [pair[:1], pair[1:]]:
            user.name_files(*paths)
    assert user.steps() == {"go(…)": "1"}
    assert user.strip().endswith(": go(hall, shed)")


def test_a_dropped_json_file_opens(user, domain_file):
    user.open("woodcutter")
    lamp = {"facts": {"Lit": False}, "actions": {"Light": {"effects": "Lit"}}}
    drop(user, domain_file(json.dumps(lamp | {"goals": {"See": {"wants": "Lit"}}}), "lamp.json"))
    assert user.steps() == {"Light": "1"}


def test_a_broken_file_does_not_take_the_place_of_what_is_open(user, domain_file):
    user.open("woodcutter")
    drop(user, domain_file(LAMP.replace("wants: Lit", "wants: Litt")))
    assert "domain.yaml:3:22: unknown fact 'Litt'" in user.window.error_banner.label.text()
    assert "GetAxe" in user.steps()


def test_a_python_domain_runs_only_with_consent(user, domain_file, tmp_path):
    path = domain_file(
        "from pathlib import Path\nfrom goap.formats.load import sample\n"
        "Path(__file__).with_name('ran').touch()\ndomain = sample('soldier')",
        "built.py",
    )
    for answer, runs in (("Cancel", False), ("Run and open", True)):
        drop(user, path)
        user.answer(answer)
        assert (tmp_path / "ran").exists() is runs
    assert "Attack" in user.steps()

    (tmp_path / "ran").unlink()
    user.keys("Ctrl+W")
    user.click_row(user.window.panels.start.files, "built.py")
    user.answer("Cancel")
    assert not (tmp_path / "ran").exists()


def test_a_callable_that_raises_is_reported_and_the_graph_still_works(user, domain_file):
    path = domain_file(
        "import goap\ndomain = goap.DomainBuilder('risky')\nlit = domain.fact('Lit', False)\n"
        "domain.action('Light', effects=[lit.set(True)], cost=goap.computed(lambda: 1 + None))\n"
        "domain.goal('See', wants=[lit])",
        "risky.py",
    )
    user.open(path)
    user.answer("Run and open")
    assert "TypeError" in user.window.error_banner.label.text()
    user.click_node("Light")
    assert user.read(user.window.panels.inspector)["Cost"].endswith("= ?")


def test_what_an_undeclared_callable_was_seen_to_read_is_drawn_dashed(user, domain_file, qtbot):
    path = domain_file(
        "import goap\ndomain = goap.DomainBuilder('seen')\n"
        "for name in ('Lit', 'Dry', 'Windy'): domain.fact(name, name == 'Dry')\n"
        "domain.action('Light', requires=lambda state: state['Dry'], effects='Lit')\n"
        "domain.goal('See', wants='Lit')",
        "seen.py",
    )
    user.open(path)
    user.answer("Run and open")

    def dashed():
        kinds = user.window.panels.graph.canvas.drawing.kinds
        return [source.name for (source, _), kind in kinds.items() if kind is EdgeKind.CALLABLE]

    qtbot.waitUntil(lambda: dashed() == ["Dry"], timeout=30_000)


def test_markup_in_names_stays_text(user, domain_file):
    name = "<b>R&D</b>"
    user.open(domain_file(LAMP.replace("Light", f"'{name}'").replace("See", f"'{name}!'")))
    tip = QTextDocument()
    tip.setHtml(user.window.panels.graph.plan.toolTip())
    assert name in tip.toPlainText()
    user.choose("Goal", "<b>R&&D</b>!")
    user.keys("Ctrl+T")
    labels = [label for label in user.window.findChildren(QLabel) if label.isVisible()]
    assert any(name in label.text() for label in labels)
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_every_command_has_a_menu_entry_and_a_shortcut_of_its_own(user):
    listed = {action for menu in user.window.findChildren(QMenu) for action in menu.actions()}
    commands = user.window.actions()
    shortcuts = [command.shortcut().toString() for command in commands]
    assert set(commands) <= listed
    assert all(shortcuts)
    assert len(set(shortcuts)) == len(commands) > 50
    titles = [menu.text() for menu in user.window.menuBar().actions()]
    mnemonics = {f"Alt+{title[1]}" for title in titles}
    assert len(mnemonics) == len(titles) > 5
    assert not mnemonics.intersection(shortcuts)


@pytest.mark.parametrize(
    ("platform", "taken"),
    [
        ("darwin", r"Alt\+(Shift\+)?(.|Space)|F11|Ctrl\+(F5|H|M|Space|Tab|`|Shift\+[345])"),
        ("win32", r"Ctrl\+Alt\+.*|Meta\+.*|Alt\+(F4|Space|Tab|Esc)|Ctrl\+(Shift\+)?Esc"),
    ],
)
def test_no_shortcut_takes_a_key_that_types_or_that_the_system_keeps(user, host, platform, taken):
    """Option types on macOS, and so does Ctrl+Alt on Windows, where it is AltGr."""
    if sys.platform == "darwin" != platform:
        pytest.skip("the window has the keys of macOS")
    host("woodcutter").attach()
    shortcuts = [keys for each in user.window.findChildren(QAction) for keys in each.shortcuts()]
    shortcuts += [each.key() for each in user.window.findChildren(QShortcut)]
    keys = [platform_keys(each.toString(), platform) for each in shortcuts]
    assert len(set(keys)) == len(keys) > 50
    assert [each for each in keys if re.fullmatch(taken, each)] == []


@pytest.mark.parametrize("installed", [True, False])
def test_the_window_says_if_searches_use_the_reference_kernel(studio, monkeypatch, installed):
    monkeypatch.setattr("goap.search.compiled.INSTALLED", installed)
    with studio() as user:
        labels = filter(QLabel.isVisible, user.window.findChildren(QLabel))
        assert any("reference kernel" in label.text() for label in labels) != installed


def test_help_opens_the_manual_and_follows_its_links(user):
    user.keys("Ctrl+F1")
    manual = user.dialog()
    assert manual.page.toPlainText().startswith("The studio")
    manual.page.anchorClicked.emit(QUrl("checking.md#findings"))
    assert manual.page.cursorForPosition(QPoint(40, 5)).block().text() == "Findings"
    user.click_row(manual.contents, "Domain files")
    assert "A domain file is YAML or JSON" in manual.page.toPlainText()


def test_ctrl_k_finds_a_node_a_command_and_a_choice(user):
    user.open("woodcutter")
    for typed in ("gthr", "scenario no axe", "columns"):
        user.keys("Ctrl+K")
        user.type(typed)
        user.settle()
    assert user.look("GatherBranches").selected
    assert user.steps()["GatherBranches"] == "1"
    assert user.box("GetAxe").right() == user.box("DeliverWood").right()


def test_escape_closes_the_finder_and_keeps_the_selection(user):
    user.open("woodcutter")
    user.click_node("Sleep")
    user.keys("Ctrl+F")
    user.type("Chop", enter=False)
    user.keys("Esc")
    assert not user.window.menus.view.palette.isVisible()
    assert user.look("Sleep").selected


def test_the_graph_is_exported_as_it_is_focused(user, tmp_path):
    user.open("woodcutter")
    user.click_node("Rest")
    user.press("Focus")
    user.keys("Ctrl+Shift+E")
    user.name_files(tmp_path / "rest.svg")
    picture = (tmp_path / "rest.svg").read_text(encoding="utf-8")
    assert ("Sleep" in picture, "GetAxe" in picture) == (True, False)
    assert user.window.toolbar.status.text() == "Exported rest.svg"


def test_closing_returns_to_the_start_page_even_while_work_is_running(user):
    open_source(user.session, DomainSource.of("soldier"))
    user.wait(lambda: user.session.document)
    user.keys("Ctrl+W")
    assert user.window.panels.start.isVisible()
    user.open("soldier")
    assert "Attack" in user.steps()


def test_the_next_run_has_the_recent_file_the_theme_and_the_window(studio, domain_file):
    with studio() as user:
        user.open(domain_file(LAMP))
        user.keys("Ctrl+Shift+T")
        user.pick("light")
        user.window.resize(1111, 666)
    with studio() as user:
        assert user.window.size().toTuple() == (1111, 666)
        user.click_row(user.window.panels.start.files, "domain.yaml")
        user.settle()
        picture = user.window.panels.graph.canvas.viewport().grab().toImage()
        assert picture.pixelColor(2, 2).name() == theme.LIGHT.background
        assert user.steps() == {"Light": "1"}
