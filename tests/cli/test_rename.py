import json

import pytest

import goap
from goap.editing import disk
from tests.support.commands import goap_says

FILES = {
    "cook.yaml": ("\ufeffinclude: part.yaml\r\ngoals:\n  Rest: {wants: @}  # Lit\r\n", "utf-16-le"),
    "guard.json": (
        '{"include": "part.yaml", "facts": {"Dry": true}, "tests": {"t": {"state": {"@": true}}}}',
        "utf-8",
    ),
    "part.yaml": ("\ufefffacts: {@: false}\nactions: {Rest: {effects: @}}", "utf-8"),
}


def contents(fact):
    return {name: text.replace("@", fact).encode(code) for name, (text, code) in FILES.items()}


@pytest.fixture
def on_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in contents("Lit").items():
        (tmp_path / name).write_bytes(data)
    return lambda: {path.name: path.read_bytes() for path in tmp_path.iterdir()}


def test_only_the_name_changes_in_every_file_and_encoding(on_disk):
    said = goap_says(
        "rename", "cook.yaml", "guard.json", "--from", "Lit", "--to", "Glühend", "--json"
    )
    assert on_disk() == contents("Glühend")
    assert sorted(json.loads(said.stdout)["files"]) == [*FILES]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("cook.yaml guard.json --from Lit --to Dry", "already a fact named 'Dry'"),
        ("cook.yaml --from Rest --to Nap", "--kind action or --kind goal"),
        ("cook.yaml --from Lt --to Nap", "did you mean 'Lit'"),
        ("cook.yaml absent.yaml --from Lit --to Nap", "absent.yaml: cannot be read"),
        ("woodcutter --from Energy --to Nap", "is a sample"),
    ],
)
def test_a_refusal_changes_nothing(on_disk, arguments, cause):
    with pytest.raises(goap.GoapError, match=cause):
        goap_says("rename", *arguments.split())
    assert on_disk() == contents("Lit")


def test_a_kind_says_which_of_two_things_is_meant(on_disk):
    goap_says("rename", "cook.yaml", "--from", "Rest", "--to", "Nap", "--kind", "goal")
    domain = goap.load("cook.yaml")
    assert ([*domain.actions], [*domain.goals]) == (["Rest"], ["Nap"])


def test_a_file_that_cannot_be_written_restores_the_others(on_disk, monkeypatch):
    write = disk.write_atomically

    def fail_for_the_part(path, data):
        write(path / "full" if path.name == "part.yaml" else path, data)

    monkeypatch.setattr(disk, "write_atomically", fail_for_the_part)
    with pytest.raises(goap.GoapError, match="cannot be saved"):
        goap_says("rename", "cook.yaml", "--from", "Lit", "--to", "Bright")
    assert on_disk() == contents("Lit")


def test_a_folder_stands_for_its_domains_and_the_name_is_reported_as_written(on_disk):
    said = goap_says("rename", ".", "--from", "Lit", "--to", " Warm ", "--json")
    assert (json.loads(said.stdout)["to"], on_disk()) == ("Warm", contents("Warm"))
