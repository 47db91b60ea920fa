from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QDialog, QFileDialog, QLabel, QMenu, QPushButton

LAMP = "facts: {Lit: false}\nactions: {Light: {effects: Lit, cost: 2}}\ngoals: {See: {wants: Lit}}"


def open_through_the_dialog(user, path):
    user.press("Open")
    dialog = user.window.findChild(QFileDialog)
    dialog.fileSelected.emit(str(path))
    dialog.close()
    user.settle()


def test_a_broken_file_is_reported_in_place_and_the_last_good_graph_stays(user, domain_file):
    path = domain_file(LAMP)
    open_through_the_dialog(user, path)
    domain_file(LAMP.replace("wants: Lit", "wants: Litt"))
    user.keys("Ctrl+R")
    user.settle()
    assert "domain.yaml:3:22: unknown fact 'Litt'" in user.window.notice.label.text()
    assert user.steps() == {"Light": "1"}

    domain_file(LAMP.replace("cost: 2", "cost: 3"))
    user.keys("Ctrl+R")
    user.settle()
    assert not user.window.notice.isVisible()
    assert user.node("Light").look.detail == "cost 3"


def test_a_python_domain_runs_only_with_consent(user, domain_file, tmp_path):
    path = domain_file(
        "from pathlib import Path\nfrom goap.formats.sources import sample\n"
        "Path(__file__).with_name('ran').touch()\ndomain = sample('soldier')",
        "built.py",
    )
    for answer, runs in (("Cancel", False), ("Run and open", True)):
        open_through_the_dialog(user, path)
        question = next(d for d in user.window.findChildren(QDialog) if d.isVisible())
        button = next(b for b in question.findChildren(QPushButton) if answer in b.text())
        user.click(button, button.rect().center())
        user.settle()
        assert (tmp_path / "ran").exists() is runs
    assert "Attack" in user.steps()


def test_markup_in_names_stays_text(user, domain_file):
    name = "<b>R&D</b>"
    user.open(domain_file(LAMP.replace("Light", f"'{name}'").replace("See", f"'{name}!'")))
    tip = QTextDocument()
    for markup in (user.node(name).toolTip(), user.window.graph.plan.toolTip()):
        tip.setHtml(markup)
        assert name in tip.toPlainText()
    user.choose("Goal", "<b>R&&D</b>!")
    labels = [label for label in user.window.findChildren(QLabel) if label.isVisible()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_every_command_has_a_menu_entry_and_a_shortcut_of_its_own(user):
    listed = {action for menu in user.window.findChildren(QMenu) for action in menu.actions()}
    commands = user.window.actions()
    shortcuts = [command.shortcut().toString() for command in commands]
    assert set(commands) <= listed
    assert all(shortcuts)
    assert len(set(shortcuts)) == len(commands) > 20


def test_closing_returns_to_the_start_page_even_while_work_is_running(user):
    user.session.open("soldier")
    user.wait(lambda: user.session.document)
    user.keys("Ctrl+W")
    assert user.window.start.isVisible()
    user.open("soldier")
    assert "Attack" in user.steps()


def test_a_callable_that_raises_is_reported_and_the_graph_still_works(user, domain_file):
    path = domain_file(
        "import goap\ndomain = goap.DomainBuilder('risky')\nlit = domain.fact('Lit', False)\n"
        "domain.action('Light', effects=[lit.set(True)], cost=goap.computed(lambda: 1 + None))\n"
        "domain.goal('See', wants=[lit])",
        "risky.py",
    )
    user.open(f"{path}:domain")
    assert "TypeError" in user.window.notice.label.text()
    user.click_item(user.window.graph.canvas, user.node("Light"))
    assert user.read(user.window.inspector)["Cost"].endswith("= ?")
