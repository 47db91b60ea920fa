import goap
from goap.analysis.graph.export import export
from goap.analysis.graph.flow import GraphFilter, domain_flow
from goap.analysis.graph.model import Folding, GraphNode, NodeKind, default_folding

FERRY = goap.loads("""
facts:
  at(a): {initial: true, group: at}
  at(b): {initial: false, group: at}
  at(c): {initial: false, group: at}
  ashore(a): {belief: '`at(a)`', group: ashore}
  ashore(b): {belief: '`at(b)` or `ashore(a)`', group: ashore}
  fuel: 9
  landed: false
actions:
  sail(a, b): {group: sail, requires: ['`at(a)`', fuel >= 2], effects: ['`at(b)`', 'not `at(a)`']}
  sail(b, c): {group: sail, requires: ['`at(b)`', fuel >= 5], effects: ['`at(c)`', 'not `at(b)`']}
  land(b): {group: land, requires: ['`ashore(b)`', fuel >= 1], effects: landed}
goals:
  Goal: {wants: ['`at(c)`', landed]}
""")


def edges(**options):
    flow = domain_flow(FERRY, GraphFilter(folding=Folding.SCHEMA, **options))
    return {(a.name, b.name) for a, b in flow.edges}


def lines(name, **options):
    flow = domain_flow(FERRY, GraphFilter(folding=Folding.SCHEMA, **options))
    return [*map(str, flow.nodes[GraphNode(NodeKind.ACTION, name)]["lines"])]


def test_only_a_domain_with_instances_is_folded_by_default():
    assert default_folding(FERRY) is Folding.SCHEMA
    assert default_folding(goap.sample("settlement")) is None


def test_a_schema_has_the_edges_of_all_its_instances_and_no_number_that_varies():
    assert edges() == {
        ("at(…)", "sail(…)"),
        ("fuel", "sail(…)"),
        ("sail(…)", "at(…)"),
        ("at(…)", "ashore(…)"),
        ("ashore(…)", "land(b)"),
        ("fuel", "land(b)"),
        ("land(b)", "landed"),
        ("landed", "Goal"),
        ("at(…)", "Goal"),
    }
    assert "fuel ≥ …" in lines("sail(…)")


def test_an_opened_schema_shows_its_instances():
    assert "fuel ≥ 5" in lines("sail(b, c)", opened=frozenset({"sail(…)"}))


def test_a_focus_or_a_step_stands_for_its_schema():
    assert ("land(b)", "landed") not in edges(steps=frozenset({"sail(a, b)"}))
    assert ("fuel", "sail(…)") in edges(steps=frozenset({"sail(a, b)"}))
    assert ("fuel", "sail(…)") in edges(focus=GraphNode(NodeKind.ACTION, "sail(b, c)"))


def test_an_export_numbers_the_steps_on_their_schema(tmp_path):
    export(FERRY, tmp_path / "g.dot", plan=["sail(a, b)", "land(b)", "sail(b, c)"])
    source = (tmp_path / "g.dot").read_text(encoding="utf-8")
    assert "1, 3. sail(…)" in source
    assert "2 instances" in source
    assert "sail(a, b)" not in source
