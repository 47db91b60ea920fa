from itertools import combinations, pairwise

import networkx as nx
import pytest

from goap.analysis.graph.boxes import Box, BoxIndex
from goap.analysis.graph.flow import GraphFilter, domain_flow
from goap.analysis.graph.layout import lay_out, lay_out_columns, place_nodes, stack_boxes
from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.graph.routing import Port, Router
from goap.errors import CancelledError
from goap.formats.load import loads, sample
from tests.support.graphs import chain, recipes
from tests.support.random_domains import random_domain
from tests.support.seeds import seeds

SIZE, VIEW = (120, 50), (1000, 700)


def assert_apart(centres):
    for (x1, y1), (x2, y2) in combinations(centres.values(), 2):
        assert abs(x1 - x2) > SIZE[0] or abs(y1 - y2) > SIZE[1]


@pytest.mark.parametrize("seed", seeds(15))
def test_every_node_gets_a_place_of_its_own(seed):
    for domain in (random_domain(seed), loads(recipes(seed))):
        flow = domain_flow(domain)
        centres = lay_out(flow, dict.fromkeys(flow, SIZE), VIEW)
        assert centres.keys() == set(flow)
        assert_apart(centres)


def test_columns_have_actions_then_facts_then_goals():
    flow = domain_flow(sample("woodcutter"), GraphFilter(columns=True))
    centres = lay_out_columns(flow, dict.fromkeys(flow, SIZE))
    assert_apart(centres)
    kinds = dict.fromkeys(node.kind for node in sorted(flow, key=centres.get))
    assert [*kinds] == [NodeKind.ACTION, NodeKind.FACT, NodeKind.GOAL]


@pytest.mark.parametrize("view", [(1500, 300), (400, 1100)])
def test_a_chain_takes_the_shape_of_the_view(view):
    flow = domain_flow(loads(chain(8)))
    left, top, right, bottom = Box.around(lay_out(flow, dict.fromkeys(flow, SIZE), view).values())
    assert (right - left > bottom - top) == (view[0] > view[1])


def test_many_nodes_with_no_edges_make_a_block_and_not_a_line():
    flow = domain_flow(loads(f"facts: {{{', '.join(f'F{n}: 0' for n in range(400))}}}"))
    left, top, right, bottom = Box.around(lay_out(flow, dict.fromkeys(flow, SIZE), VIEW).values())
    assert max(right - left, bottom - top) < 4500


def test_of_two_nodes_that_are_wanted_in_one_place_the_later_moves():
    first, second = (GraphNode(NodeKind.FACT, name) for name in "AB")
    flow = nx.empty_graph([first, second], nx.DiGraph)
    centres = place_nodes(flow, dict.fromkeys(flow, SIZE), {first: (5, 5), second: (5, 9)}, (0, 0))
    assert (centres[first], centres[second]) == ((5, 5), (5, 61))


def test_a_stack_moves_only_the_boxes_that_would_overlap():
    assert stack_boxes([0, 0, 100], [10, 10, 10], gap=2) == [-6, 6, 100]


def test_an_empty_domain_is_laid_out():
    assert lay_out(nx.DiGraph(), {}, VIEW) == {}


def test_a_layout_can_be_cancelled():
    flow = domain_flow(loads(chain(200)))
    with pytest.raises(CancelledError, match="cancelled"):
        lay_out(flow, dict.fromkeys(flow, SIZE), VIEW, cancelled=lambda: True)


def test_edges_go_around_a_node_and_those_of_two_facts_share_no_line():
    centres = (0, 0), (0, 80), (164, 40), (328, 40)
    upper, lower, wall, card = boxes = [Box.at(centre, (120, 70)) for centre in centres]
    router = Router(boxes)
    routes = [
        router.route(Port(fact, fact.centre[1], True), Port(card, y, False))
        for fact, y in ((upper, 50), (lower, 30))
    ]
    lines = [[Box.around(ends).grown(1, 1) for ends in pairwise(route)] for route in routes]
    assert [route[-1] for route in routes] == [(card.left, 50), (card.left, 30)]
    assert not BoxIndex([*lines[0], *lines[1]]).overlapping(wall)
    for first in lines[0]:
        for second in BoxIndex(lines[1]).overlapping(first):  # They may only cross.
            assert min(first.right, second.right) - max(first.left, second.left) <= 2
            assert min(first.bottom, second.bottom) - max(first.top, second.top) <= 2
