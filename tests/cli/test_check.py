import json

from click.testing import CliRunner

from goap.cli.app import app

SOURCE = """facts: {Hunger: 0}
actions: {Eat: {effects: Hunger = 0}}
goals:
  Feed: {wants: Hunger <= 0, when: Hunger != 0}
tests:
  eats: {state: {Hunger: 5}, cost: 2}
"""


def run(*arguments):
    return CliRunner().invoke(app, ["check", *map(str, arguments)])


def test_clean_domain_says_so():
    result = run("soldier")
    assert result.stdout == "Checked soldier, with 2 tests: no errors, no warnings.\n"
    assert result.exit_code == 0


def test_json_has_each_finding_and_an_error_exits_with_one(tmp_path):
    (path := tmp_path / "d.yaml").write_text(SOURCE)
    result = run(path, "--json")
    keys = ("severity", "code", "subject", "line", "state", "sampled")
    assert [[found[key] for key in keys] for found in json.loads(result.stdout)["findings"]] == [
        ["error", "test-failed", "eats", 6, {"Hunger": 5}, False],
        ["warning", "goal-gap", "d", 4, {}, True],
    ]
    assert result.exit_code == 1


def test_warning_says_that_it_was_sampled_and_exits_with_zero(tmp_path):
    (path := tmp_path / "d.yaml").write_text(SOURCE)
    result = run(path, "--ignore", "test-failed")
    assert "d.yaml:4:3: warning: In the initial state, no goal is relevant." in result.stdout
    assert "found by sampling" in result.stdout
    assert result.exit_code == 0


def test_each_of_several_files_is_checked_and_a_part_need_not_load_alone(tmp_path):
    (main := tmp_path / "d.yaml").write_text(f"include: part.yaml\n{SOURCE}")
    (part := tmp_path / "part.yaml").write_text("scenarios: {starved: {Hunger: 9}}")
    result = run("soldier", part, main, "--json")
    assert {found["domain"] for found in json.loads(result.stdout)["findings"]} == {"d"}
    assert result.exit_code == 1


def test_a_folder_stands_for_its_domains(tmp_path):
    (tmp_path / "d.yaml").write_text(f"include: part.yaml\n{SOURCE}")
    (tmp_path / "part.yaml").write_text("goap: 1\nscenarios: {starved: {Hunger: 9}}")
    (tmp_path / "package.json").write_text('{"name": "game"}')
    assert run(tmp_path).stdout == run(tmp_path / "d.yaml").stdout != ""


def test_a_file_that_does_not_load_is_reported_after_the_others_are_checked(tmp_path):
    result = run(tmp_path / "absent.yaml", "soldier")
    assert result.stdout.startswith("Checked soldier")
    assert "absent.yaml: cannot be read" in str(result.exception)
