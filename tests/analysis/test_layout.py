from itertools import combinations

import networkx as nx
import pytest

from goap.analysis.flow import flow_graph
from goap.analysis.graph import Node, Role, domain_graph
from goap.analysis.layout import LayoutError, lay_out
from goap.formats.sources import sample

SIZE = (120, 50)


@pytest.mark.parametrize("name", ["woodcutter", "farmer"])
def test_boxes_do_not_overlap_and_goals_come_last(name):
    flow = flow_graph(domain_graph(sample(name)))
    labels = {(a, b): (40, 14) for a, b, data in flow.edges(data=True) if data["label"]}
    layout = lay_out(flow, dict.fromkeys(flow, SIZE), labels)

    for (x1, y1), (x2, y2) in combinations(layout.centres.values(), 2):
        assert abs(x1 - x2) >= SIZE[0] or abs(y1 - y2) >= SIZE[1]
    by_x = sorted(flow, key=layout.centres.get)
    assert [node.role for node in by_x[-2:]] == [Role.GOAL, Role.GOAL]
    assert set(layout.routes) == set(flow.edges)
    assert {edge for edge, route in layout.routes.items() if route.label} == set(labels)


def test_a_cycle_of_awkward_names_is_laid_out():
    nodes = [Node(Role.ACTION, '"} <b> \\'), Node(Role.FACT, "a -> b;")]
    flow = nx.DiGraph([nodes, nodes[::-1]])
    assert len(lay_out(flow, dict.fromkeys(flow, SIZE), {}).routes) == 2


def test_an_empty_domain_is_laid_out():
    assert lay_out(nx.DiGraph(), {}, {}).centres == {}


def test_a_layout_can_be_called_off():
    with pytest.raises(LayoutError, match="cancelled"):
        lay_out(nx.DiGraph(), {}, {}, cancelled=lambda: True)
