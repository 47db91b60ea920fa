"""An exception that nobody foresaw, raised where Qt would swallow it."""

import json

import pytest

from studio.crash_handler import LOG_NAME, handle_crashes

LAMP = "facts: {Lit: false}\nactions: {Light: {effects: Lit}}\ngoals: {See: {wants: Lit}}\n"


def edit(user, path):
    user.open(path)
    editor = user.session.document.editor
    editor.edit(editor.main_file, LAMP + "# my précious thought\n")


def break_a_view(user, monkeypatch):
    monkeypatch.setattr(user.window.panels.state, "refresh", lambda: 1 / 0)
    user.click_node("Light")


def copies(folder):
    backups = (json.loads(path.read_bytes()) for path in folder.glob("settings/unsaved/*.json"))
    return [file["text"] for backup in backups for file in backup["files"].values()]


@pytest.mark.qt_no_exception_capture
def test_it_is_shown_and_logged_once_and_unsaved_text_survives(
    user, domain_file, tmp_path, monkeypatch
):
    edit(user, path := domain_file(LAMP))
    with handle_crashes(user.session, tmp_path / "home", user.window.error_banner.refresh):
        break_a_view(user, monkeypatch)
        user.click_node("Light")
        said = user.window.error_banner.label.text()
        assert "ZeroDivisionError: division by zero. It is logged in" in said
        assert user.window.error_banner.isVisible()
        assert copies(tmp_path) == [LAMP + "# my précious thought\n"]
        assert path.read_text("utf-8") == LAMP

        user.keys("Ctrl+S")
        user.wait(lambda: "précious" in path.read_text("utf-8"))
        monkeypatch.undo()
        user.settle()
    log = (tmp_path / "home" / LOG_NAME).read_text("utf-8")
    assert 1 <= log.count("ZeroDivisionError") < 8
    assert "Traceback" in log


@pytest.mark.qt_no_exception_capture
def test_with_nowhere_to_write_it_says_to_save(user, domain_file, tmp_path, monkeypatch):
    (tmp_path / "settings").mkdir()
    (tmp_path / "settings" / "unsaved").touch()
    edit(user, path := domain_file(LAMP))
    with handle_crashes(user.session, path / "below a file", user.window.error_banner.refresh):
        break_a_view(user, monkeypatch)
        monkeypatch.undo()
    assert "so save it now" in user.window.error_banner.label.text()
