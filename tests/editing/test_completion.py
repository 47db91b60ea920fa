import pytest

import goap
from goap.editing.completion import complete, complete_in_file

DOMAIN = goap.loads("""
facts: {HasAxe: false, Heat: 0, Sky: {values: [Clear, Fog]}, At: {type: target}, dry wood: 0}
targets: {Tree: {old oak: {logs: 2, crop: Ripe}}, Rock: {crag: {ore: 1}}}
actions: {Chop: {target: Tree, effects: HasAxe}, Sleep: {effects: Heat = 0}}
goals: {Chill: {wants: HasAxe}}
""")
CHOP = "name: x\nactions:\n  Sleep: {broken: [}\n  Chop:\n    cost: 2\n\n    # note\n    "


@pytest.mark.parametrize(
    ("before", "first"),
    [
        ("name: x\nfa", ["facts: "]),
        (CHOP + "req", ["requires: "]),
        ("goals:\n  G:\n    w", ["wants: ", "when: ", "weight: ", "within: "]),
        ("actions:\n- name: A\n  eff", ["effects: "]),
        ("facts:\n  F: {type: int, ma", ["max: "]),
        ("transitions:\n  - {wh", ["when: "]),
        ("replan:\n  sw", ["switch_margin: "]),
        ("facts:\n  F: {type: f", ["float"]),
        (CHOP + "go: ", ["true", "false"]),
        (CHOP + "requires: [not has", ["HasAxe"]),
        (CHOP + "requires:\n    - Heat > 1\n    - axe", ["HasAxe"]),
        (CHOP + "requires: dry w", ["dry wood"]),
        (CHOP + "cost: max(1, He", ["Heat"]),
        (CHOP + "requires: HasAxe and Sky == ", ["Clear", "Fog"]),
        (CHOP + "requires: Sky in (Clear, F", ["Fog"]),
        (CHOP + "effects: {Sky: F", ["Fog"]),
        (CHOP + "effects: {He", ["Heat: "]),
        (CHOP + "effects: At = ol", ["'old oak'"]),
        (CHOP + "requires: target.", ["logs", "crop", "distance"]),
        (CHOP + "requires: At.o", ["ore"]),
        (CHOP + "requires: target.crop == R", ["Ripe"]),
        (CHOP + "target: R", ["Rock"]),
        ("tests:\n  t: {plan: [Sleep, Ch", ["Chop"]),
        ("tests:\n  t: {chosen: Ch", ["Chill"]),
        ("tests:\n  t:\n    plan: Chop(cr", ["crag"]),
        ("scenarios:\n  s:\n    Sk", ["Sky: "]),
        ("scenarios:\n  s: {Sky: ", ["Clear", "Fog"]),
    ],
)
def test_yaml_is_completed_by_its_context(before, first):
    found = [each.text for each in complete_in_file(DOMAIN, "d.yaml", before)]
    assert found[: len(first)] == first


@pytest.mark.parametrize(
    "before", [CHOP + "# He", CHOP + "description: He", "actions:\n  Ch", CHOP + "cost: 1", "]"]
)
def test_nothing_is_offered_in_a_comment_a_description_a_new_name_or_a_number(before):
    assert complete_in_file(DOMAIN, "d.yaml", before) == []


@pytest.mark.parametrize(("typed", "first"), [('"eff', "effects"), ('"requires": ["He', "Heat")])
def test_json_is_completed(typed, first):
    before = '{\n  "actions": {\n    "Chop": {\n      "cost": 1,\n      ' + typed
    assert complete_in_file(DOMAIN, "d.json", before)[0].text == first


def test_a_field_is_completed_and_told_how_much_to_replace():
    [found] = complete(DOMAIN, ("goals", "Chill", "wants"), "Heat > 1 and DRY w")[:1]
    assert (found.text, found.detail, found.replaced) == ("dry wood", "int fact", 5)
