import pytest

import goap
from goap.editing.draft import Draft, add_entry
from goap.model.declarations import DomainTest, Scenario
from tests.support.editing import assert_edit, draft_of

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
    "empty braces": HEAD + "scenarios: {«tired: {Energy: 5}» # }\n}\n",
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
        (HEAD + "scenarios: &same {a: {}}\ntests: *same\n", "a YAML anchor shares this"),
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


def test_an_edit_goes_to_each_file_that_declares_its_subject(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "d.yaml": "include: [part.json]\nfacts: {Lit: false}\n",
        "part.json": '{"facts": {"Lit": false}, "actions": {"Light": {"effects": "Lit"}}}',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    draft = Draft("d.yaml")
    draft.set(("actions", "Light", "cost"), 2)
    assert [*draft.changed] == ["part.json"]
    draft.set(("facts", "Lit"), True)
    assert (len(draft.changed), draft.load().initial["Lit"]) == (2, True)


RUN = "actions", "Run"
FACTS = "facts: {Energy: 9, Lit: false, Sky: {values: [Clear, Fog]}}\n"
COST = lambda draft: draft.set((*RUN, "cost"), 7.5)  # noqa: E731
EDITS = {
    "a number": (COST, "actions:\n  Run:\n    cost:   ⟦2⟧«7.5»  # tuned\n  Sit: {cost: 2}\n"),
    "a formula": (COST, "actions:\n  Run: {Cost: ⟦max(1, Energy)⟧«7.5», duration: 2}\n"),
    "a folded text": (COST, "actions:\n  Run:\n    cost: ⟦>\n      1 +\n      2⟧«7.5»\n\n  Sit:\n"),
    "a key with no value": (COST, "actions:\n  Run:\n    cost:« 7.5»  # to do\n"),
    "a key in braces": (COST, "actions: {Run: {effects: Lit«, cost: 7.5»}, Sit: {}}\n"),
    "a key in a block": (
        COST,
        "actions:\n  Run:\n    effects:\n    - Lit\n\n      # all\n«    cost: 7.5\n»\n"
        "  # next\n  Sit:\n",
    ),
    "the first key": (COST, "actions:\n   Run:⟦ {}⟧  # new«\n      cost: 7.5»\n"),
    "in a list": (COST, "actions:\n- name: Run\n«  cost: 7.5\n»- name: Sit\n"),
    "a merged key": (
        COST,
        "x-a: &a {cost: 2}\nactions:\n  Sit: *a\n  Run: {<<: *a«, cost: 7.5»}\n",
    ),
    "an alias": (COST, "actions:\n  Sit: &a {cost: 2}\n  Run: «{<<: »*a«, cost: 7.5}»\n"),
    "an aliased value": (COST, "actions: {Sit: {cost: &a 2}, Run: {cost: ⟦*a⟧«7.5»}}\n"),
    "the same quotes": (
        lambda draft: draft.set((*RUN, "description"), "it's"),
        "actions: {Run: {description: '⟦a⟧«it''s»'}}\n",
    ),
    "a synonym": (
        lambda draft: draft.add((*RUN, "requires"), "Lit"),
        "actions: {Run: {Preconditions: [Energy > 1«, Lit»]}}\n",
    ),
    "a second condition": (
        lambda draft: draft.add((*RUN, "requires"), "Sky in (Clear, Fog)"),
        'actions:\n  Run:\n    requires: «[»Lit«, "Sky in (Clear, Fog)"]»  # why\n',
    ),
    "a second condition, among block lists": (
        lambda draft: draft.add((*RUN, "requires"), "Energy > 1"),
        "actions:\n  Run:\n    requires:⟦ Lit⟧  # why«\n    - Lit\n    - Energy > 1»\n"
        "    effects:\n    - not Lit\n",
    ),
    "a pair": (
        lambda draft: draft.add((*RUN, "effects"), "Sky = Fog"),
        "actions: {Run: {effects: {Lit: yes«, Sky: Fog»}}}\n",
    ),
    "a changed pair": (
        lambda draft: draft.set((*RUN, "requires", 0), "not Lit"),
        "actions: {Run: {requires: {Lit: ⟦true⟧«false», Sky: Fog}}}\n",
    ),
    "no pair, in a mapping": (
        lambda draft: draft.add((*RUN, "effects"), "Energy -= 1"),
        "actions:\n  Run:\n    effects:\n      «- »Lit: true  # a\n      «  »Sky: Fog\n"
        "«      - Energy -= 1\n»",
    ),
    "a template's conditions": (
        lambda draft: draft.add((*RUN, "requires"), "Energy > 1"),
        "templates: {T: {slots: [A], requires: A}}\n"
        "actions: {Run: {use: T, with: {A: Lit}«, requires: [A, Energy > 1]»}}\n",
    ),
    "a template's only condition": (
        lambda draft: draft.remove((*RUN, "requires", 0)),
        "templates: {T: {requires: Lit}}\nactions: {Run: {use: T«, requires: []»}}\n",
    ),
    "the last item": (
        lambda draft: draft.remove((*RUN, "effects", 1)),
        "actions:\n  Run:\n    effects: [\n      Lit⟦,⟧  # a\n⟦      Energy = 0  # b\n⟧    ]\n",
    ),
    "the only item": (
        lambda draft: draft.remove((*RUN, "effects", 0)),
        "actions:\n- ⟦effects:\n  - Lit: true\n  ⟧name: Run\n",
    ),
    "an action between blank lines": (
        lambda draft: draft.remove(RUN),
        "actions:\n  Sit: {}\n\n⟦  Run:\n    cost: 2\n\n⟧  Lie: {}\n",
    ),
    "an action after blank lines": (
        lambda draft: draft.declare(RUN, {"effects": ["Lit"]}),
        "actions:\n  Sit: {}\n\n  Lie: {cost: 2}\n«\n  Run: {effects: [Lit]}\n»",
    ),
    "a copy": (
        lambda draft: draft.duplicate(RUN, "Jog"),
        "modes: {M: {actions: [Run«, Jog»]}}\nactions:\n  Run: &a\n    cost: 2  # fast\n"
        "«  Jog:\n    cost: 2\n»  Sit: *a\n",
    ),
    "a group": (
        lambda draft: draft.group([RUN, ("actions", "Sit")], "legs"),
        "actions: {Run: {«group: legs»}, Sit: {group: ⟦a⟧«legs»}}\n",
    ),
    "a curve": (
        lambda draft: draft.set_curve((*RUN, "cost"), [(0, 1.5), (4.0, 2), (9, 3)]),
        "actions: {Run: {cost: 2*curve(max(Energy, 1), ⟦(0,1), (9,3)⟧«(0, 1.5), "
        "(4, 2), (9, 3)») }}\n",
    ),
    "a bare target": (
        lambda draft: draft.set(("targets", "Tree", "elm", "position"), [1, 2]),
        "targets: {Tree: ⟦[oak, elm]⟧«{oak: {}, elm: {position: [1, 2]}}»}\n",
    ),
    "a transition": (
        lambda draft: draft.add(("modes", "M", "transitions"), {"to": "M", "when": "Lit"}),
        "modes: {M: {transitions: «[»{to: M}«, {to: M, when: Lit}]»}}\n",
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_changes_only_its_own_text(name):
    edit, layout = EDITS[name]
    assert_edit(FACTS + layout, edit)


def test_a_short_fact_gets_its_long_form_only_when_it_needs_it():
    def edit(draft):
        draft.set(("facts", "Heat", "initial"), 2.0)
        draft.set(("facts", "Wood", "max"), 5)

    assert_edit("facts:\n  Heat: ⟦0.5⟧«2.0»\n  Wood: «{initial: »3«, max: 5}»  # logs", edit)


def test_conditions_are_read_as_texts_however_they_are_written():
    draft = draft_of(FACTS + "actions: {Run: {requires: [{Lit: false, Sky: Fog}, [Energy > 1]]}}")
    assert draft.get((*RUN, "requires")) == ["not Lit", "Sky == Fog", "Energy > 1"]
    assert (draft.get(("facts", "Energy", "initial")), draft.get((*RUN, "cost"))) == (9, None)


@pytest.mark.parametrize(
    ("actions", "edit", "cause"),
    [
        ("{Run: {cost: &a 2}, Sit: {cost: *a}}", COST, "d.yaml:2:23: a YAML anchor shares this"),
        ("{Run: &a {}, Sit: *a}", lambda draft: draft.remove(RUN), "a YAML anchor shares this"),
        ("{Run: {}}", lambda draft: draft.declare(RUN), "already an action named 'Run'"),
        ("{Run: {}}", lambda draft: draft.duplicate(RUN, " "), "a name cannot be empty"),
        ("{Run: {cost: 2}}", lambda draft: draft.set_curve((*RUN, "cost"), []), "has no curve"),
        ("{Run: {}}", lambda draft: draft.set((*RUN, "effects", 3), "Lit"), "the text has no"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why(actions, edit, cause):
    with pytest.raises(goap.DomainError, match=cause):
        edit(draft_of(f"{FACTS}actions: {actions}"))


@pytest.mark.parametrize(("name", "cause"), [("a.py:domain", "in Python"), ("a.pddl", "is PDDL")])
def test_code_and_pddl_are_read_only(name, cause):
    with pytest.raises(goap.DomainError, match=cause):
        Draft(name)
