"""The JSON Schema and the loader agree."""

import copy
import json
from importlib.resources import files
from pathlib import Path
from unittest.mock import ANY

import pytest
import yaml
from click.testing import CliRunner
from jsonschema import Draft7Validator

import goap
from goap.cli.app import app
from goap.editing.structure import shape_at
from goap.formats.load import sample_names
from goap.formats.node_reader import NodeReader
from goap.formats.writer import dumps
from tests.support.random_domains import random_domain

EVERY_KEY = Path(__file__).with_name("format1") / "every_key.yaml"
# Plain YAML splits a list at every comma, even one inside parentheses.
REFILL = "Oil = min(Oil + 2, 10)"
FIXTURE = yaml.safe_load(EVERY_KEY.read_text(encoding="utf-8").replace(REFILL, f'"{REFILL}"'))
DOCUMENT = FIXTURE | {"travel": {"speed": 2}, "remember": {"horn": {"seconds": 8}}}
DOCUMENT["world"] = {"leak": {"every": 9, "effects": "Oil -= 1"}}
SCHEMA = json.loads((files("goap.resources") / "domain.schema.json").read_text(encoding="utf-8"))
VALIDATOR = Draft7Validator(SCHEMA)
SYNONYMS = {"preconditions", "conditions", "postconditions"}
NEWER_THAN_THE_FIXTURE = {"priorities", "on_new_goal", "go", "hold", "travel", "remember", "world"}
NEWER_THAN_THE_FIXTURE |= {"run", "seed", "at", "completes", "never", "always", "eventually"}
PATHS = {
    "": SCHEMA,
    "limits": SCHEMA["properties"]["limits"],
    "replan": SCHEMA["properties"]["replan"],
    "travel": SCHEMA["properties"]["travel"],
    "remember/horn": SCHEMA["definitions"]["memory"],
    "world/leak": SCHEMA["definitions"]["rule"],
    "facts/Oil": SCHEMA["definitions"]["fact"],
    "actions/Light": SCHEMA["definitions"]["action"],
    "callables/drift": SCHEMA["definitions"]["callable"],
    "templates/Polish": SCHEMA["definitions"]["template"],
    "goals/Shine": SCHEMA["definitions"]["goal"],
    "modes/Watch": SCHEMA["definitions"]["mode"],
    "transitions/0": SCHEMA["definitions"]["transition"],
    "reserve/Wreck": SCHEMA["definitions"]["reserve"],
    "tests/lights the lamp": SCHEMA["definitions"]["test"],
}


def loads(document):
    try:
        return goap.loads(json.dumps(document), str(EVERY_KEY.with_suffix(".json"))) is not None
    except goap.DomainError:
        return False


def changed(path, key, value):
    document = part = copy.deepcopy(DOCUMENT)
    for step in filter(None, path.split("/")):
        part = part[int(step) if step.isdigit() else step]
    part[key] = value
    return document


def test_the_command_gives_a_sound_schema(tmp_path):
    Draft7Validator.check_schema(SCHEMA)
    printed = json.loads(CliRunner().invoke(app, ["schema"]).output)
    assert printed == SCHEMA | {"$comment": ANY}
    CliRunner().invoke(app, ["schema", "-o", str(tmp_path / "s.json")])
    assert json.loads((tmp_path / "s.json").read_bytes()) == printed


def test_it_offers_exactly_the_keys_that_the_loader_reads_and_describes_each(monkeypatch):
    read, fields = set(), NodeReader.fields

    def spy(self, node, readers, **options):
        read.add(frozenset(readers) - {"name"})
        return fields(self, node, readers, **options)

    monkeypatch.setattr(NodeReader, "fields", spy)
    assert loads(DOCUMENT)
    offered = [part["properties"] for part in PATHS.values()]
    assert {frozenset(keys) - SYNONYMS - {"name"} for keys in offered} == read
    assert all(entry["description"] for keys in offered for entry in keys.values())


@pytest.mark.parametrize("path", PATHS)
def test_the_editor_knows_each_key_that_holds_names_or_expressions(path):
    keys = PATHS[path]["properties"]
    refs = ("names", "clauses", "amount", "state", "transitions", "targets", "claims")
    holding = {k for k in keys if any(f'/{ref}"' in json.dumps(keys[k]) for ref in refs)}
    assert holding - SYNONYMS <= set(shape_at(tuple(filter(None, path.split("/")))) or ())


def test_the_fixture_of_format_1_uses_every_key():
    parts = (
        part for path, part in PATHS.items() if path.split("/")[0] not in NEWER_THAN_THE_FIXTURE
    )
    offered = {key for part in parts for key in part["properties"]} - SYNONYMS
    offered -= NEWER_THAN_THE_FIXTURE
    assert [key for key in offered if f'"{key}":' not in json.dumps(FIXTURE)] == []


def test_it_accepts_the_samples_and_all_that_is_written():
    folder = files("goap.resources") / "samples"
    typed = [yaml.safe_load((folder / f"{name}.yaml").read_bytes()) for name in sample_names()]
    domains = [goap.load(EVERY_KEY), *(random_domain(seed, plain=True) for seed in range(3))]
    listed = json.loads((EVERY_KEY.parent / "parts" / "galley.json").read_bytes())
    for document in (DOCUMENT, listed, *typed, *(json.loads(dumps(d, "d.json")) for d in domains)):
        VALIDATOR.validate(document)


@pytest.mark.parametrize("path", PATHS)
def test_both_refuse_an_unknown_key(path):
    document = changed(path, "colour", 1)
    assert (VALIDATOR.is_valid(document), loads(document)) == (False, False)


@pytest.mark.parametrize("path", PATHS)
def test_a_value_that_it_refuses_does_not_load(path):
    for key, rule in PATHS[path]["properties"].items():
        validator = VALIDATOR.evolve(schema=rule)
        for value in (-1, "plenty", {"a": {"b": {"c": {"d": []}}}}):
            if not validator.is_valid(value) and key not in ("$schema", "status"):
                assert not loads(changed(path, key, value)), (key, value)


@pytest.mark.parametrize(
    ("path", "key"), [("", "selection"), ("facts/Oil", "type"), ("tests/lights the lamp", "status")]
)
def test_its_choices_are_the_models(path, key):
    kinds = {fact.type.kind for fact in goap.load(EVERY_KEY).facts.values()}
    choices = {"selection": type(goap.sample("farmer").selection), "type": kinds}
    assert set(PATHS[path]["properties"][key]["enum"]) == set(choices.get(key, goap.Status))
