"""Loading, saving and loading again gives an equal domain."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import goap
from goap.formats.writer import dumps

PIECES = [
    *"`'\"()[]{},:#!&*|>%@\\.-= \n\t1aé斧🪓",
    "no",
    "null",
    "none",
    "not",
    "1.5f",
    "<<",
    "target",
]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join).map(str.strip)


def quoted(name, quote):
    return quote + name.replace(quote, quote * 2) + quote


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(NAMES.filter(bool), min_size=7, max_size=7, unique=True))
def test_a_domain_with_any_names_loads_again_as_an_equal_one(names):
    fact, enum, first, second, action, target, word = names
    document = {
        "name": word,
        "facts": {
            fact: {"type": "target", "initial": target, "description": word},
            enum: {"values": [first, second], "optional": True, "initial": second},
        },
        "targets": {word: {target: {"sort": word}}},
        "actions": {
            action: {
                "target": [word],
                "requires": f"{quoted(enum, '`')} in ({quoted(first, chr(39))}, NONE)",
                "effects": [f"{quoted(fact, '`')} = {quoted(target, chr(39))}", {enum: second}],
            }
        },
        "scenarios": {word: {enum: first, fact: target}},
        "tests": {word: {"scenario": word, "uses": [action]}},
    }
    domain = goap.loads(json.dumps(document), "d.json")
    for file in ("out.yaml", "out.json"):
        assert goap.loads(dumps(domain, file), file) == domain


@pytest.mark.parametrize("file", ["out.yaml", "out.json"])
def test_a_domain_with_every_key_loads_again_as_an_equal_one(file):
    domain = goap.load(Path(__file__).with_name("format1") / "every_key.yaml")
    assert goap.loads(dumps(domain, file), file) == domain
