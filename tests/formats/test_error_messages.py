"""An ambiguous file gets one message, which names the line and the cause."""

import pytest

import goap
from goap.formats.scalars import parse_setting

HEAD = """\
facts: {Axe: false, Wood: 3, Heat: 0.5, Lamp: {values: [On, Off]}, At: {type: target}, has-key: no}
targets: {Tree: {oak: {position: [1, 2], girth: 2}, tree1: {position: [3, 4], girth: 3}}}
"""
CHOP = "actions: {Chop: {target: Tree, cost: target.girth}}\n"


def refusal(source, file="d.yaml"):
    with pytest.raises(goap.DomainError) as raised:
        goap.loads(source, file)
    (problem,) = raised.value.problems
    return problem.place.line, problem.message


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("cost: 1,5", "'1,5' has a comma"),
        ("effects: Heat = 1,5", "'1,5' has a comma"),
        ("effects: [Heat = 1,5, Axe]", "'1,5' has a comma"),
        ("effects: {Heat: 1,5}", "'1,5' has a comma"),
        ("effects: Heat = min(Heat + 0,4, 1)", "'0,4' has a comma"),
        ("effects: Wood == 1", "'==' compares; an effect assigns"),
        ("effects: Wood = 1.5", "'Wood' is an int, and '1.5' can be a fraction"),
        ("effects: Wood =- 1", "write '-=' to subtract"),
        ("effects: {Wood: += 1}", "write [Wood += 1]"),
        ("requires: {Wood: > 1}", "takes no operator"),
        ("requires: Wod > 1", "did you mean 'Wood'?"),
        ("requires: Ａｘｅ", "did you mean 'Axe'?"),  # noqa: RUF001
        ("requires: has-key", "did you mean `has-key`, in backticks?"),
        ("requires: Axe & Axe", "write 'and' or '&&'"),
        ("requires: Axe | Axe", "write 'or' or '||'"),
        ("requires: Wood => 1", "write '>='"),
        ("requires: Lamp == “On”", "write straight quotes"),
        ("requires: Lamp == On or Off", "write 'Lamp == Off'"),
        ("requires: Lamp == Lamp.Of", "did you mean 'Off'?"),
        ("requires: Wood == Wood.On", "'Wood' is an int, so it has no '.On'"),
        ("requires: Axe // has one", "a comment starts with #"),
        ("requires: At == oka", "unknown target 'oka'; did you mean 'oak'?"),
        ("effects: {At: Oak}", "unknown target 'Oak'; did you mean 'oak'?"),
        ("effects: [At = oak Axe]", "goes in quotes"),
        ("cost: distance(At, ok1ak) + distance(At, oaks)", "unknown target 'oaks'"),
        ("cost: Axe ? 1 : 2", "`a if condition else b`"),
        ("cost: 1e10", "a cost cannot be over 1e9"),
        ("cost:2", "write 'cost: 2', with a colon and a space"),
        ("precondition: Axe", "did you mean 'preconditions'?"),
        ("target: Tree, Rock", "go in brackets, as [Tree, Rock]"),
        ("{target: Tree, cost: target.grith}", "did you mean 'girth'?"),
        ("{target: Tree, requires: target.girth}", "'target.girth' is an int"),
        ("description: first: second", "a value that holds ': ' needs quotes"),
    ],
)
def test_a_mistake_in_an_action_is_reported_with_its_line_and_cause(typed, cause):
    line, message = refusal(f"{HEAD}actions:\n  Go:\n    {typed}\n")
    assert line == 5
    assert cause in message


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        ("# nothing yet\n", 0, "the file is empty"),
        ("goap: 2\nnovelty: 1", 1, "of format 2, but this release reads 1; upgrade"),
        ("facts:\n\tA: 1", 2, "indented with a tab"),
        ("facts:\n  A: 1\n B: 2", 3, "its indentation matches no line above"),
        ("facts:\n  A: 1\n  A: 2", 3, "'A' is given twice; the first is on line 2"),
        ("facts: {A: 1}\nFacts: {B: 1}", 2, "'Facts' is given twice"),
        ("facts: {A: 1,5}", 1, "'1,5' has a comma"),
        ("facts:\n  A: {max: 5, initial: 7}", 2, "'A' must be at most 5, so it cannot be 7"),
        ("facts:\n  A: {type: int, initial: 1.5}", 2, "'A' is an int, so it cannot be 1.5"),
        ("facts:\n  A: {type: flaot}", 2, "did you mean 'float'?"),
        ("facts:\n  A:\n    values: B, C", 3, "go in brackets"),
        ("position: [1,5, 2]", 1, "'1,5' has a comma"),
        ("name: a\n\x1a", 2, "control character (U+001A)"),
        ("name: a\n<<<<<<< HEAD\ngroup: b\n=======\ngroup: c", 2, "merge conflict"),
        ("Here you are:\n\n```yaml\nname: a\n```", 3, "Markdown fence"),
        (HEAD + "goals:\n G:\n  wants:\n  - Wood > 1\n   - Heat > 2", 7, "indented further"),
        (HEAD.replace("position", "positon", 1), 2, "did you mean 'position'?"),
        (HEAD.replace("girth: 3", "girth: big") + CHOP, 2, "'girth' is an int, so it cannot be"),
        (HEAD.replace("girth: 3", "grith: 3") + CHOP, 2, "is 'grith' meant to be that?"),
        (HEAD + "reserve: {Tree: {penalty: bared}}", 3, "a number or 'barred', not 'bared'"),
        (HEAD + "scenarios: {s: {At: aok}}", 3, "did you mean 'oak'?"),
        (HEAD + "tests: {t: {state: {At: aok}}}", 3, "did you mean 'oak'?"),
        (HEAD + CHOP + "tests: {t: {avoids: Chop(oka)}}", 4, "did you mean 'oak'?"),
        (HEAD + CHOP + "tests: {t: {costs: {Chop: 1e12}}}", 4, "cannot be over 1e9"),
        (HEAD + "tests: {t: {cost: null}}", 3, "write `status: unreachable`"),
        (HEAD + "tests: {t: {plan: }}", 3, "write `status: unreachable`"),
        (
            HEAD
            + "templates: {T: {slots: N, effects: N += 1}}\nactions: {A: {use: T, with: {N: Axe}}}",
            3,
            "'Axe' is a bool ('A' on line 4 wires N to Axe)",
        ),
    ],
)
def test_a_mistake_in_a_document_is_reported_with_its_line_and_cause(source, line, cause):
    found = refusal(source)
    assert found[0] == line
    assert cause in found[1]


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        (" // nothing yet", 0, "the file is empty"),
        ('{"facts": {\n"A": 1,5}}', 2, "'1,5' has a comma"),
        ('{"min_cost": NaN}', 1, "expected a value but found 'NaN'"),
        ('{"name": "a",\n"name": "b"}', 2, "'name' is given twice"),
    ],
)
def test_a_mistake_in_json_is_reported_with_its_line_and_cause(source, line, cause):
    found = refusal(source, "d.json")
    assert found[0] == line
    assert cause in found[1]


@pytest.mark.parametrize(
    "action",
    [
        "{requires: At == harbour}",
        "{requires: At == tree2}",
        "{requires: At != oar, effects: At = oar}",
        "{target: Tree, requires: target != 'tree'} \n  Plant: {effects: At = tree}",
    ],
)
def test_an_unlisted_target_name_is_accepted_unless_it_looks_like_a_typo(action):
    assert "Go" in goap.loads(f"{HEAD}actions:\n  Go: {action}").actions


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Heat=1,5", "'1,5' has a comma"),
        ("Wood=1.5", "'Wood' is an int"),
        ("Wod=1", "did you mean 'Wood'"),
        ("Lamp=Of", "did you mean 'Off'"),
        ("At=oka", "did you mean 'oak'"),
        ("Wood", "expected FACT=VALUE"),
    ],
)
def test_a_mistake_in_a_setting_is_reported_with_its_cause(text, cause):
    with pytest.raises(goap.DomainError, match=cause):
        parse_setting(goap.loads(HEAD), text)


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "a folder"), ("a\0.yaml", "cannot be read"), ("a" * 999, "cannot be")]
)
def test_a_path_that_is_not_a_file_is_refused(tmp_path, name, cause):
    with pytest.raises(goap.DomainError, match=cause):
        goap.load(tmp_path / name)


def test_an_include_in_another_case_is_taken_once_or_pointed_out(tmp_path):
    (tmp_path / "part.yaml").write_text("actions: {Act: {}}")
    (tmp_path / "main.yaml").write_text("include: [part.yaml, PART.yaml]")
    if (tmp_path / "PART.yaml").exists():
        assert list(goap.load(tmp_path / "main.yaml").actions) == ["Act"]
    else:
        with pytest.raises(goap.DomainError, match=r"did you mean 'part\.yaml'"):
            goap.load(tmp_path / "main.yaml")


@pytest.mark.parametrize("given", [goap.DomainBuilder("unbuilt"), "farmer.yaml"])
def test_planning_with_what_is_not_a_domain_says_how_to_get_one(given):
    with pytest.raises(goap.GoapError, match=r"takes a Domain.*builder\.build\(\)"):
        goap.plan(given)
