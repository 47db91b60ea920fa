import codecs
import json

import pytest

import goap
from goap.analysis.checks import check
from goap.formats.document import from_document, to_document
from goap.formats.load import load_any, sample_names
from goap.formats.writer import dumps
from tests.support.random_domains import random_domain


def problems(source, file="d.yaml"):
    with pytest.raises(goap.DomainError) as refusal:
        goap.loads(source, file)
    return [str(problem) for problem in refusal.value.problems]


def test_every_problem_is_reported_at_once_with_file_line_and_column():
    assert problems(
        "facts:\n"
        "  Energy: {type: int, max: 5, initial: 7}\n"
        "  Odd: what\n"
        "actions:\n"
        "  Rest:\n"
        "    requires: [Odd, 1 < Enrgy]\n"
        "    cots: 1\n"
        "  Rest: {}\n"
        "scenarios:\n"
        "  late: {Energy: high}\n"
    ) == [
        "d.yaml:2:3: 'Energy' must be at most 5, so it cannot be 7",
        "d.yaml:3:3: the type of 'Odd' cannot be inferred; give it true, false or a number, "
        "or write {values: [A, B]}, {type: target} or {type: float, optional: true}",
        "d.yaml:6:25: unknown fact 'Enrgy'; did you mean 'Energy'?",
        "d.yaml:7:5: unknown key 'cots'; did you mean 'cost'?",
        "d.yaml:8:3: 'Rest' is given twice; the first is on line 5",
        "d.yaml:10:10: 'Energy' is an int, so it cannot be 'high'",
    ]


@pytest.mark.parametrize(
    ("source", "file", "expected"),
    [
        ("facts: {A: 1", "d.yaml", "not valid YAML"),
        ("facts: {A: {belief: B}, B: {belief: A}}", "d.yaml", "in a cycle: "),
        ("name: !!python/object/apply:os.getcwd []\nx: 1", "d.yaml", "unknown key 'x'"),
        ('{"facts": {"A": 1\n "B": 2}}', "d.json", "d.json:2:2: expected ',' or '}'"),
        ('{"goals": {\n "G": {"wants": "true and B"}}}', "d.json", "d.json:2:27: unknown fact 'B'"),
        ("facts: {N: 0}\nactions: {A: {effects: {N: +1}}}", "d.yaml", "write 'N += 1' to add"),
        ("facts: {N: 0}\nactions: {A: {effects: N =+ 1}}", "d.yaml", "write '+=' to add"),
        ("facts: {N: true}\nactions:\n A:\n  effects: N, N", "d.yaml", "go in a list"),
        ("facts: {N: true}\nactions: {A: {effects: {N}}}", "d.yaml", "'N' needs a value"),
        ("targets: {T: {a: {}}, U: {a: {}}}", "d.yaml", "'a' is listed under two kinds"),
        ("tests: {t: {plan: [Nap]}}", "d.yaml", "d.yaml:1:9: unknown action 'Nap'"),
    ],
)
def test_a_broken_file_is_refused_with_place_and_cause(source, file, expected):
    assert expected in problems(source, file)[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_loads_in_the_encodings_that_editors_write(tmp_path, encoding):
    file = tmp_path / "café.YAML"
    file.write_bytes("facts:\r\n  Été: 1\r\n".encode(encoding))
    assert (goap.load(file).name, dict(goap.load(file).initial)) == ("café", {"Été": 1})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\0", "binary file"),
        (b"a: 1\nb: \xe9", ":2: this is not UTF-8"),
        (codecs.BOM_UTF8, "empty"),
    ],
)
def test_a_file_that_is_not_text_is_refused(tmp_path, data, cause):
    (tmp_path / "d.yaml").write_bytes(data)
    with pytest.raises(goap.DomainError, match=cause):
        goap.load(tmp_path / "d.yaml")


def test_an_included_file_brings_its_initial_mode_with_its_modes(tmp_path):
    (tmp_path / "part.yaml").write_text("mode: Night\nmodes: {Day: {}, Night: {}}")
    (tmp_path / "whole.yaml").write_text("include: part.yaml")
    assert goap.load(tmp_path / "whole.yaml").initial_mode == "Night"


@pytest.mark.parametrize(("lit", "failures"), [("true", 0), ("false", 1)])
def test_a_test_can_expect_that_no_goal_is_chosen(lit, failures):
    domain = goap.loads(f"""
        facts: {{Lit: {lit}}}
        actions: {{Light: {{effects: Lit}}}}
        goals: {{See: {{wants: Lit}}}}
        tests: {{idles: {{chosen: null}}}}
    """)
    assert len(check(domain, only=["test-failed"])) == failures
    assert goap.loads(dumps(domain, "domain.yaml")) == domain


def test_a_domain_built_in_code_opens_by_name_and_its_errors_have_a_line(tmp_path, capsys):
    module = tmp_path / "game.py"
    module.write_text(
        "import goap; print(1)\nfarm = goap.DomainBuilder('farm')\ndef bad():\n    1 / 0\n"
    )
    assert load_any(f"{module}:farm").name == "farm"
    assert capsys.readouterr().out == ""
    with pytest.raises(goap.DomainError, match=r"game\.py:4: ZeroDivisionError"):
        load_any(f"{module}:bad")


@pytest.mark.parametrize("file", ["out.yaml", "out.json"])
def test_a_written_domain_loads_as_an_equal_one(file):
    awkward = goap.loads("""
        description: "null"
        facts: {"a`b": 1, "true": true, Calm: 2, "x: y": {values: ["none", "no", "it's", Calm]}}
        actions: {"<b>": {requires: "`x: y` != 'Calm' and `true`", effects: {"x: y": "it's"}}}
    """)
    plain = (random_domain(seed, plain=True) for seed in range(30))
    for domain in (awkward, *map(goap.sample, sample_names()), *plain):
        assert goap.loads(dumps(domain, file), file) == domain


def test_callables_cross_to_another_process_by_name_but_not_into_a_file():
    builder = goap.DomainBuilder("d")
    builder.fact("A", 1)
    builder.action("Go", requires=lambda: True, cost=goap.computed(lambda s: s["A"], reads=["A"]))
    document = to_document(builder.build())
    assert to_document(from_document(json.loads(json.dumps(document)))) == document
    with pytest.raises(goap.GoapError, match=r"cannot hold the Python callables callable\(\)"):
        dumps(builder.build(), "d.yaml")
