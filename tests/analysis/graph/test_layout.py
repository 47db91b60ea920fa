from itertools import combinations

import networkx as nx
import pytest

from goap.analysis.graph.flow import GraphFilter, flow_graph
from goap.analysis.graph.layout import lay_out, lay_out_columns, lay_out_layers, stack_boxes
from goap.analysis.graph.model import GraphNode, NodeKind, domain_graph
from goap.errors import CancelledError
from goap.formats.load import sample

SIZE = (120, 50)


@pytest.mark.parametrize("name", ["woodcutter", "farmer"])
@pytest.mark.parametrize("arrange", [lay_out, lay_out_layers, lay_out_columns])
def test_boxes_do_not_overlap_and_goals_come_last(name, arrange):
    flow = flow_graph(domain_graph(sample(name)), GraphFilter(columns=arrange is lay_out_columns))
    labels = {(a, b): (40, 14) for a, b, data in flow.edges(data=True) if data["label"]}
    layout = arrange(flow, dict.fromkeys(flow, SIZE), labels)

    for (x1, y1), (x2, y2) in combinations(layout.centres.values(), 2):
        assert abs(x1 - x2) >= SIZE[0] or abs(y1 - y2) >= SIZE[1]
    by_x = sorted(flow, key=layout.centres.get)
    assert [node.kind for node in by_x[-2:]] == [NodeKind.GOAL, NodeKind.GOAL]
    assert set(layout.routes) == set(flow.edges)
    assert {edge for edge, route in layout.routes.items() if route.label} == set(labels)


def test_a_cycle_of_awkward_names_is_laid_out():
    nodes = [GraphNode(NodeKind.ACTION, '"} <b> \\'), GraphNode(NodeKind.FACT, "a -> b;")]
    flow = nx.DiGraph([nodes, nodes[::-1]])
    assert len(lay_out(flow, dict.fromkeys(flow, SIZE), {}).routes) == 2


def test_a_large_flow_runs_left_to_right_without_graphviz(monkeypatch):
    monkeypatch.delattr("subprocess.Popen")
    nodes = [GraphNode(NodeKind.ACTION, str(n)) for n in range(500)]
    flow = nx.DiGraph((nodes[n], nodes[n // 2]) for n in range(1, 500))
    centres = lay_out(flow, dict.fromkeys(flow, SIZE), {}).centres
    assert all(centres[tail][0] < centres[head][0] for tail, head in flow.edges)


def test_a_stack_moves_only_the_boxes_that_would_overlap():
    assert stack_boxes([0, 0, 100], [10, 10, 10], gap=2) == [-6, 6, 100]


def test_an_empty_domain_is_laid_out():
    assert lay_out(nx.DiGraph(), {}, {}).centres == {}


def test_a_layout_can_be_cancelled_unless_it_was_made_before():
    flow = nx.DiGraph([(GraphNode(NodeKind.FACT, "Lit"), GraphNode(NodeKind.GOAL, "See"))])
    sizes = dict.fromkeys(flow, (17, 19))
    with pytest.raises(CancelledError, match="cancelled"):
        lay_out(flow, sizes, {}, cancelled=lambda: True)
    made = lay_out(flow, sizes, {})
    assert lay_out(flow, sizes, {}, cancelled=lambda: True) == made
