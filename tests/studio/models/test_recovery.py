"""Typed text outlives the studio, and is offered back."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

PART = "facts: {Lit: false}\nactions:\n  Light: {effects: Lit, cost: 2}\n"
MAIN = "include: part.yaml\ngoals: {See: {wants: Lit}}\n"
SPARK = "  Spark: {effects: Lit, cost: 1}"
TYPIST = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextCursor
from goap.errors import Place
from studio.app import main
from studio.main_window import MainWindow

def type_in(window):
    for name, typed in zip(list(window.session.document.editor.buffers), sys.argv[2:]):
        window.session.navigation.show_source(Place(name))
        window.panels.source.edit.moveCursor(QTextCursor.MoveOperation.End)
        window.panels.source.edit.insertPlainText(typed)
    print("typed", flush=True)

MainWindow.showEvent = lambda window, _: QTimer.singleShot(0, lambda: type_in(window))
sys.exit(main([sys.argv[1]]))
"""


@pytest.fixture
def files(domain_file):
    return domain_file(MAIN, "main.yaml"), domain_file(PART, "part.yaml")


@pytest.fixture
def backups(tmp_path):
    return lambda: sorted((tmp_path / "settings" / "unsaved").glob("*.json"))


@pytest.fixture
def abandon(studio):
    """Types in a studio that then ends without a question, as a signal makes it."""

    def run(source, typed):
        with studio() as user:
            user.open(source)
            user.append(typed)
            user.session.shut_down()

    return run


@contextmanager
def another_studio(path, *typed):
    command = [sys.executable, "-c", TYPIST, path, *typed]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "typed\n"
            yield process
        finally:
            process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="there are no such signals")
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGHUP"])
@pytest.mark.slow
def test_the_text_of_every_file_comes_back_after_a_signal(studio, qtbot, files, backups, ending):
    with another_studio(files[0], "# mine", SPARK) as process:
        if ending == "SIGKILL":
            qtbot.waitUntil(lambda: any("Spark" in b.read_text() for b in backups()), timeout=9000)
        process.send_signal(getattr(signal, ending))
        process.wait()
    with studio() as user:
        assert "main.yaml, part.yaml" in user.dialog().question.text
        user.answer("Restore")
        assert user.window.panels.source.edit.text == PART + SPARK
        assert user.window.panels.source.edit.textCursor().block().text() == SPARK
        assert user.session.moment.plan.steps == ("Spark",)
        assert [file.read_text() for file in files] == [MAIN, PART]
        user.keys("Ctrl+S")
        user.wait(lambda: not backups())
    assert [file.read_text() for file in files] == [MAIN + "# mine", PART + SPARK]


def test_a_running_studio_keeps_its_own_text(studio, qtbot, files, backups):
    with another_studio(files[0], "# theirs"):
        qtbot.waitUntil(lambda: bool(backups()), timeout=9000)
        with studio() as user:
            user.open(files[0])
            assert user.session.notifier.question is None
            user.append("# mine")
            user.wait(lambda: len(backups()) == 2)
            user.keys("Ctrl+W")
            user.answer("Discard")
    [backup] = backups()
    assert "# theirs" in backup.read_text()


def test_only_one_of_two_studios_restores_it(studio, abandon, files):
    abandon(files[0], "# mine")
    with studio() as first:
        first.dialog()
        with studio() as second:
            second.answer("Restore")
            assert second.window.panels.source.edit.text == MAIN + "# mine"
            second.session.shut_down()
        first.answer("Restore")
        assert "Another studio" in first.window.error_banner.label.text()


def test_cancel_keeps_it_for_later_and_discard_removes_it(studio, abandon, files, backups):
    abandon(files[0], "# mine")
    with studio() as user:
        user.answer("Cancel")
    with studio() as user:
        user.answer("Cancel")
        user.keys("Ctrl+Shift+X")
        user.pick("main.yaml")
        user.answer("Discard")
    assert (backups(), files[0].read_text()) == ([], MAIN)


def test_restored_text_survives_a_second_crash(studio, abandon, files):
    abandon(files[0], "# mine")
    for _ in range(2):
        with studio() as user:
            user.answer("Restore")
            assert user.window.panels.source.edit.text == MAIN + "# mine"
            user.session.shut_down()


def test_a_file_that_changed_since_loses_neither_version(studio, abandon, files):
    abandon(files[0], "# mine")
    files[0].write_text(MAIN + "# theirs")
    with studio() as user:
        user.answer("Restore")
        assert "changed on disk" in user.window.panels.source.status.text()
        user.keys("Ctrl+S")
        user.answer("Keep both")
        user.wait(lambda: user.window.panels.source.edit.text == MAIN + "# theirs")
    assert files[0].read_text() == MAIN + "# theirs"
    assert files[0].with_name("main.mine.yaml").read_text() == MAIN + "# mine"


def test_a_file_that_was_deleted_since_comes_back(studio, abandon, files):
    abandon(files[0], "# mine")
    files[0].unlink()
    with studio() as user:
        user.answer("Restore")
        user.keys("Ctrl+S")
        user.wait(files[0].exists)
    assert files[0].read_text() == MAIN + "# mine"


def test_edits_to_a_sample_come_back(studio, abandon):
    abandon("woodcutter", "# mine")
    with studio() as user:
        user.answer("Restore")
        assert user.window.panels.source.edit.text.endswith("# mine")


def test_text_that_is_on_disk_by_now_is_not_offered(studio, abandon, files, backups):
    abandon(files[0], "# mine")
    files[0].write_text(MAIN + "# mine")
    with studio() as user:
        user.wait(lambda: not backups())
        assert user.session.notifier.question is None


def test_a_damaged_or_later_backup_is_left_alone(studio, abandon, files, backups):
    abandon(files[0], "# mine")
    [backup] = backups()
    backup.write_text(json.dumps(json.loads(backup.read_text()) | {"version": 2}))
    backup.with_name("cut short.json").write_text('{"version": 1, "sou')
    with studio() as user:
        user.open(files[0])
        assert user.session.notifier.question is None
    assert len(backups()) == 2
