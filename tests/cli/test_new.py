import json

import pytest

import goap
from tests.support.commands import goap_says


@pytest.mark.parametrize("name", ["mine.yaml", "mine.json"])
def test_the_starter_has_a_plan_and_no_finding(tmp_path, name):
    goap_says("new", path := tmp_path / name)
    assert goap_says("check", path).stdout == "Checked mine, with 1 test: no errors, no warnings.\n"
    assert goap.plan(goap.load(path)).steps == ("Forage", "Eat")
    assert path.read_text().startswith("#") or json.loads(path.read_text())


@pytest.mark.parametrize("name", ["mine.yaml", "mine.json"])
def test_a_sample_comes_with_what_it_includes(tmp_path, name):
    goap_says("new", tmp_path / name, "--from", "smith")
    assert goap.load(tmp_path / name) == goap.sample("smith")


@pytest.mark.parametrize("there", ["mine.yaml", "settlement.yaml"])
def test_no_file_is_replaced(tmp_path, there):
    (tmp_path / there).write_text("mine")
    with pytest.raises(goap.GoapError, match=there):
        goap_says("new", tmp_path / "mine.yaml", "--from", "smith")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {there: "mine"}
