import re

import pytest

import goap
from goap.formats.edit import add_entry, set_cost
from goap.model.declarations import DomainTest, Scenario

TIRED = Scenario("tired", {"Energy": 5})
HEAD = "facts:\n  Energy: 9  # full\n"
JSON_HEAD = '{\n\t"facts": {\n\t\t"Energy": 9\n\t}'

# What is between « and » is to be added.
YAML_LAYOUTS = {
    "no section": HEAD + "«scenarios:\n  tired: {Energy: 5}\n»",
    "spaced sections": "name: x\n\n" + HEAD + "# end\n«\nscenarios:\n  tired: {Energy: 5}\n»\n",
    "no final newline": "facts: {Energy: 9}«\nscenarios:\n  tired: {Energy: 5}»",
    "end marker": "---\n" + HEAD + "«scenarios:\n  tired: {Energy: 5}\n»...\n",
    "comments": "scenarios:\n  a: {}  # one\n# off\n  b: {}\n  # two\n«  tired: {Energy: 5}\n»"
    "\n# Facts\n" + HEAD,
    "block style": "facts:\n    Energy: 9\nScenarios:\n    a:\n        Energy: 1\n"
    "«    tired:\n        Energy: 5\n»",
    "indented root": "  scenarios:\n    a: {}\n«    tired: {Energy: 5}\n»  facts: {Energy: 9}\n",
    "empty section": "scenarios:  # none yet\n«  tired: {Energy: 5}\n»" + HEAD,
    "empty braces": HEAD + "scenarios: {«tired: {Energy: 5}»}  # }\n",
    "braces": HEAD + "scenarios: {it's: {}, '}': {}«, tired: {Energy: 5}»}\n",
    "braces on lines": HEAD + "scenarios: {\n  a: {}«,»  # }«\n  tired: {Energy: 5}»\n}\n",
    "list": "scenarios:\n- name: a\n«- name: tired\n  Energy: 5\n»" + HEAD,
    "list in brackets": HEAD + "scenarios: [{name: a}«, {name: tired, Energy: 5}»]\n",
    "anchors": HEAD + "scenarios: &all\n  a: &a {}\n  b: {<<: *a}\n«  tired: {Energy: 5}\n»",
}
JSON_LAYOUTS = {
    "no section": JSON_HEAD + '«,\n\t"scenarios": {\n\t\t"tired": {"Energy": 5}\n\t}»\n}\n',
    "one line": '{"facts": {"Energy": 9}«, "scenarios": {"tired": {"Energy": 5}}»}',
    "comments": JSON_HEAD + ',\n\t"scenarios": {\n\t\t"\\"}": {}«,» // }«\n'
    '\t\t"tired": {"Energy": 5}»\n\t\t/* ] */\n\t}\n}',
    "trailing comma": JSON_HEAD + ',\n\t"scenarios": {\n\t\t"a": {},«\n'
    '\t\t"tired": {"Energy": 5},»\n\t},\n}',
    "empty section": JSON_HEAD + ',\n\t"scenarios": {«\n\t\t"tired": {"Energy": 5}»\n\t}\n}',
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("file", "layout"),
    [
        pytest.param(f"d.{syntax}", layout, id=f"{syntax} {name}")
        for syntax, layouts in (("yaml", YAML_LAYOUTS), ("json", JSON_LAYOUTS))
        for name, layout in layouts.items()
    ],
)
def test_entry_is_written_as_its_neighbours_are_and_nothing_else_moves(file, layout, newline):
    pieces = layout.replace("»", "«").split("«")
    if "\n" in "".join(pieces[::2]):
        pieces = [piece.replace("\n", newline) for piece in pieces]
    assert add_entry("".join(pieces[::2]), file, TIRED) == "".join(pieces)


def test_only_the_including_file_is_added_to(tmp_path):
    (tmp_path / "base.yaml").write_text(HEAD + "scenarios: {fresh: {}}\n")
    spliced = add_entry("include: base.yaml\n", str(tmp_path / "d.yaml"), TIRED)
    assert spliced == "include: base.yaml\nscenarios:\n  tired: {Energy: 5}\n"


def test_null_section_is_filled():
    source = '{"facts": {"Energy": 9}, "scenarios": null}'
    assert add_entry(source, "d.json", TIRED) == source.replace("null", '{"tired": {"Energy": 5}}')


@pytest.mark.parametrize("file", ["d.yaml", "d.json"])
@pytest.mark.parametrize(
    "name", ["No", "a: b # c", '<b>"x\\N', "né 🪓", "f(a, b)", "`!", "1,5", "<<", "a\u2028b"]
)
def test_any_name_and_value_comes_back_as_it_went_in(file, name):
    source = """{"facts": {"At": {"type": "target"}, "Drip": 1.5,
        "Lamp": {"values": ["Off", "none"], "optional": true}}}"""
    scenario = Scenario(name, {"At": name, "Drip": 1e-6, "Lamp": None})
    assert goap.loads(add_entry(source, file, scenario), file).scenarios == {name: scenario}


def test_long_test_gets_a_line_for_each_key():
    source = HEAD + "actions:\n  Rest: {effects: Energy += 1}\n"
    test = DomainTest("rests", state={"Energy": 0}, cost=14.0, plan=("Rest",) * 14)
    assert add_entry(source, "d.yaml", test).removeprefix(source).splitlines() == [
        "tests:",
        "  rests:",
        "    state: {Energy: 0}",
        "    cost: 14",
        f"    plan: [{', '.join(test.plan)}]",
    ]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (HEAD + "scenarios:\n  tired: {}\n", r"d.yaml:4:3: there is already a scenario named"),
        ("facts: {Enrgy: 9}", "unknown fact 'Energy'"),
        ("facts: [", "not valid YAML"),
        (HEAD + "tests: &same {}\nscenarios: *same\n", "by hand: tired: {Energy: 5}"),
    ],
)
def test_what_cannot_be_done_exactly_is_refused(source, cause):
    with pytest.raises(goap.DomainError, match=cause):
        add_entry(source, "d.yaml", TIRED)


def test_a_long_state_is_written_a_fact_to_a_line():
    state = {f"RatherLongFact{number}": True for number in range(9)}
    source = "facts:\n" + "".join(f"  {name}: false\n" for name in state) + "goals: {G: {}}\n"
    text = add_entry(source, "long.yaml", DomainTest("all", state=state, status="no_goal"))
    assert "    state:\n      RatherLongFact0: true\n" in text


# `⟦old⟧` is to go, and `«new»` to come.
PRICED = {
    "a number": "actions:\n  Run:\n    cost: ⟦2⟧«7.5»  # tuned\n  Sit: {cost: 2}\n",
    "a formula": "actions:\n  Run: {Cost: ⟦max(1, Energy)⟧«7.5», duration: 2}\n",
    "quoted": "actions:\n  Run: {cost: ⟦'1 + Energy'⟧«7.5»}\n",
    "none, in braces": "actions: {Run: {effects: Energy = 0«, cost: 7.5»}, Sit: {}}\n",
    "none, in a block": "actions:\n  Run:\n    effects:\n    - Energy = 0\n\n      # all\n"
    "«    cost: 7.5\n»\n  Sit: {}\n",
    "in a list": "actions:\n- name: Run\n«  cost: 7.5\n»- name: Sit\n",
    "merged in": "x-usual: &usual {cost: 2}\nactions:\n  Sit: *usual\n"
    "  Run: {<<: *usual«, cost: 7.5»}\n",
    "json": '{"actions": {"Run": {"duration": 2«, "cost": 7.5»}}, "facts": {"Energy": 9}}',
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", PRICED)
def test_a_cost_is_set_and_nothing_else_moves(name, newline):
    file, layout = ("d.json", PRICED[name]) if name == "json" else ("d.yaml", PRICED[name] + HEAD)
    before, after = (
        re.sub(dropped, "", layout).replace("\n", newline)
        for dropped in ("«[^»]*»|[⟦⟧]", "⟦[^⟧]*⟧|[«»]")
    )
    assert set_cost(before, file, "Run", 7.5) == after
    assert goap.loads(after, file).actions["Run"].cost.value == 7.5


@pytest.mark.parametrize(
    "actions", ["{Sit: {cost: &usual 2}, Run: {cost: *usual}}", "{Sit: &sit {cost: 2}, Run: *sit}"]
)
def test_a_cost_that_another_action_shares_is_left_to_the_user(actions):
    with pytest.raises(goap.DomainError, match=r"cannot set the cost of 'Run'.*`cost: 3`"):
        set_cost(f"actions: {actions}", "d.yaml", "Run", 3)
