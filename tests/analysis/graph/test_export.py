import re
from xml.etree import ElementTree

import pygraphviz
import pytest

import goap
from goap.analysis.graph.export import export
from tests.support.graphs import chain
from tests.support.hauling import HAULING

WOODCUTTER = goap.sample("woodcutter")
NAMES = ["<b>x</b>", 'a"b', "x\\N", "&lt;&#65;", "end\\", "*é* #9; ]]>", "`a` * b"]


@pytest.fixture(scope="module")
def awkward():
    """Each name is an action, a goal, and a word on a card."""
    builder = goap.DomainBuilder(NAMES[0])
    word = builder.enum("Word", NAMES)
    for name in NAMES:
        builder.action(name, effects=word.set(name))
        builder.goal(name, wants=word >= name)
    builder.action("bell\a", effects=word.set(NAMES[0]))
    return builder.build()


def test_names_stay_text_in_svg(awkward, tmp_path):
    export(awkward, tmp_path / "g.svg")
    texts = [text.text for text in ElementTree.parse(tmp_path / "g.svg").iterfind(".//{*}text")]
    for name in NAMES:
        assert texts.count(name) >= 2
        assert f"→ Word = '{name}'" in texts


def test_names_stay_text_in_mermaid(awkward, tmp_path):
    export(awkward, tmp_path / "g.mmd")
    labels = re.findall(r'"(.*?)"', (tmp_path / "g.mmd").read_text(encoding="utf-8"))
    titles = [label.partition("<br/>")[0] for label in labels]
    assert not re.search(r"[<>\\&*`\]]", "".join(titles))
    assert {re.sub(r"#(\d+);", lambda c: chr(int(c[1])), title) for title in titles} >= set(NAMES)


def test_mermaid_takes_no_name_for_an_icon_or_a_formula(tmp_path):
    builder = goap.DomainBuilder("d")
    builder.action("fa:fa-car $$x$$", effects=builder.fact("Done", False).set(True))
    export(builder.build(), tmp_path / "g.mmd")
    written = (tmp_path / "g.mmd").read_text(encoding="utf-8")
    assert "fa#58;\u2060fa#45;car #36;\u2060#36;x#36;\u2060#36;" in written


def test_mermaid_takes_no_name_for_a_direction(tmp_path):
    builder = goap.DomainBuilder("d")
    builder.action("Face direction TB", effects=builder.fact("Done", False).set(True))
    export(builder.build(), tmp_path / "g.mmd")
    assert "Face direction\u2060 TB" in (tmp_path / "g.mmd").read_text(encoding="utf-8")


@pytest.mark.parametrize(("length", "lost"), [(249, None), (260, "21 edges"), (900, "nodes and")])
def test_mermaid_stays_within_its_limits_and_says_what_is_left_out(tmp_path, length, lost):
    export(goap.loads(chain(length)), tmp_path / "g.mmd")
    written = (tmp_path / "g.mmd").read_text(encoding="utf-8")
    assert len(re.findall(r"^  n\d+ \S+ n\d+$", written, re.MULTILINE)) <= 500
    assert len(written) <= 50_000
    assert "End<br/>" in written
    assert lost in written if lost else "no room" not in written


def test_blank_and_very_long_names_are_drawn(tmp_path):
    builder = goap.DomainBuilder("d")
    builder.action("long" * 5000, effects=builder.enum("Word", ["", "\a"]).set("\a"))
    export(builder.build(), tmp_path / "g.svg")
    texts = [text.text for text in ElementTree.parse(tmp_path / "g.svg").iterfind(".//{*}text")]
    assert {"→ Word = ' '", ("long" * 30)[:117] + "..."} <= set(texts)


def test_dot_has_the_chains_and_marks_the_plan(tmp_path):
    export(WOODCUTTER, tmp_path / "g.dot", plan=goap.plan(WOODCUTTER).steps)
    graph = pygraphviz.AGraph(string=(tmp_path / "g.dot").read_text(encoding="utf-8"))
    title = {node: re.search("<td>(.*?)<", node.attr["label"])[1] for node in graph}
    edges = {(title[tail], title[head]) for tail, head in graph.edges()}
    assert edges >= {("1. GetAxe", "HasAxe"), ("HasAxe", "2. ChopWood"), ("Energy", "Rest")}


def test_steps_with_targets_are_numbered_and_facts_are_those_of_the_state(tmp_path):
    village = goap.sample("village")
    state = village.state({"Energy": 77})
    export(village, tmp_path / "g.mmd", state=state, plan=["WalkTo(oak)", "Chop(oak)"])
    text = (tmp_path / "g.mmd").read_text(encoding="utf-8")
    assert all(words in text for words in ("1#46; WalkTo", "2#46; Chop", "Energy<br/>77"))


def test_png_is_an_image_that_reads_left_to_right(tmp_path):
    export(WOODCUTTER, tmp_path / "g.PNG")
    data = (tmp_path / "g.PNG").read_bytes()
    assert data.startswith(b"\x89PNG")
    assert int.from_bytes(data[16:20]) > 2 * int.from_bytes(data[20:24]) > 200


@pytest.mark.parametrize(
    ("name", "cancelled", "cause"),
    [
        ("g.jpg", False, "must end in"),
        ("no/g.dot", False, "cannot be saved"),
        ("g.svg", True, "canc"),
    ],
)
def test_export_that_fails_writes_nothing(tmp_path, name, cancelled, cause):
    with pytest.raises(goap.GoapError, match=cause):
        export(WOODCUTTER, tmp_path / name, cancelled=lambda: cancelled)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".dot", ".mmd"])
def test_kinds_travel_and_held_goals_are_exported(tmp_path, suffix):
    export(goap.loads(HAULING), tmp_path / f"g{suffix}")
    source = (tmp_path / f"g{suffix}").read_text(encoding="utf-8")
    for text in ("2 candidates", "goes to Tree", "held", "logs ≥ 1 (− 1)"):
        assert text in source
