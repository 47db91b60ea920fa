"""Exporting the open domain for a game."""

import goap
from goap.export.file import export_text

LAMP = "facts: {Lit: false}\nactions:\n  Light: {effects: Lit}\ngoals:\n  See: {wants: Lit}\n"


def test_an_export_has_typed_names_and_one_key_writes_it_again_in_a_later_run(studio, domain_file):
    file, names = domain_file(LAMP), domain_file("class Mine { }", "LampNames.cs")
    export = file.with_name("lamp.goap.json")
    with studio() as user:
        user.open(file)
        assert not user.window.menus.file.export_again.isEnabled()
        user.keys("Alt+Shift+B")
        user.name_files(export)
        user.dialog()
        assert (export.exists(), names.read_text()) == (False, "class Mine { }")
        user.answer("Replace")
        user.wait(lambda: user.status() == "Exported lamp.goap.json and LampNames.cs")
        assert export.read_text() == export_text(goap.load(file))
    with studio() as user:
        user.open(file)
        user.append("  Hide: {wants: not Lit}")
        user.keys("Alt+Shift+G")
        user.wait(lambda: "GoalName Hide" in names.read_text())
        assert "Hide" in goap.load(export).goals
