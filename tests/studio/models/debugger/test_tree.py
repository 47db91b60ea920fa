"""What the debugger shows at step n of a whole search is what a search stopped at n holds."""

import math
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

import goap
from goap import Heuristic, Limits, Options, Search
from studio.models.debugger.snapshot import SearchSnapshot
from studio.models.debugger.stats import TreeLayout
from studio.models.debugger.text import improvement_text
from studio.models.debugger.tree import (
    NodeStatus,
    SortColumn,
    SortOrder,
    TreeStep,
    first_closed_nodes,
    first_open_nodes,
)
from tests.support.dials import dials
from tests.support.random_domains import random_domain
from tests.support.seeds import seeds

HEURISTICS = Heuristic.BLIND, Heuristic.HMAX, Heuristic.LMCUT, Heuristic.COUNT


def searched_tree(domain, options):
    search = Search(domain, domain.initial, "Goal", options)
    search.run()
    return SearchSnapshot(search).trees[0]


def view_at(step):
    """All that the views read of a step, but for what they mark of the final plan."""
    tree, nodes = step.tree, range(step.size)
    contents = tree.trace.conditions if tree.trace.backward else tree.trace.state
    return {
        "nodes": [(tree.path(n), tree.name(n), tree.costs(n), contents(n)) for n in nodes],
        "marks": [(step.status(n), improvement_text(tree, n), step.children(n)) for n in nodes],
        "lists": [head(step, SortOrder(), 1000) for head in (first_open_nodes, first_closed_nodes)],
        "sizes": tree.open_sizes[: step.number + 1].tolist(),
        "expansion": step.expansion(step.node),
    }


@pytest.mark.parametrize("kind", ["compiled", "reference", "backward"])
def test_the_view_at_step_n_equals_a_fresh_search_stopped_at_n(kind):
    seen = Counter()
    for seed in seeds(48):
        domain = random_domain(seed, plain=kind == "backward")
        limits = Limits(10, 2 if seed % 3 == 0 else None)
        options = Options(
            HEURISTICS[seed % 4], kind == "backward", limits, reference=kind == "reference"
        )
        whole = searched_tree(domain, options)
        for number in range(len(whole.order) + 1):
            fresh = Search(domain, domain.initial, "Goal", options)
            fresh.advance(number)
            step, trace = TreeStep(whole, number), fresh.trace
            assert view_at(step) == view_at(TreeStep(SearchSnapshot(fresh).trees[0], number)), (
                seed,
                number,
            )

            closed = {trace.expansion(n).node for n in range(1, number + 1)}
            nodes = [trace.node(n) for n in range(len(trace)) if n not in closed]
            waiting = [n for n in nodes if n.replaced_by is None and n.h != math.inf]
            waiting.sort(key=lambda node: (node.f, node.h, node.id))
            assert first_open_nodes(step, SortOrder(), 1000) == [node.id for node in waiting]
            seen.update(map(step.status, range(step.size)))
    absent = {NodeStatus.PRUNED, NodeStatus.REPLACED} if kind == "backward" else {NodeStatus.PRUNED}
    assert seen.keys() >= set(NodeStatus) - absent


def test_a_node_has_the_state_that_its_path_leads_to():
    for seed in seeds(80):
        domain = random_domain(seed)
        tree = searched_tree(domain, Options(Heuristic.BLIND, limits=Limits(8)))
        for node in range(len(tree.parent)):
            steps = [*map(tree.name, tree.path(node)[1:])]
            assert tree.trace.state(node) == goap.replay(domain, steps).states[-1]


@pytest.mark.parametrize(("column", "descending"), [*product(list(SortColumn)[1:], [False, True])])
def test_the_head_of_a_list_is_the_head_of_the_whole_list_sorted(column, descending):
    tree = searched_tree(dials(3), Options(Heuristic.COUNT))
    step = TreeStep(tree, len(tree.order) // 2)

    def key(node):
        return (
            tree.name(node) if column is SortColumn.NAME else tree.costs(node)["ghf".index(column)]
        )

    for head in (first_open_nodes, first_closed_nodes):
        everything = sorted(head(step, SortOrder(), 10**6), key=key, reverse=descending)
        assert len(everything) > 20
        assert head(step, SortOrder(column, descending), 7) == everything[:7]


def test_in_the_layout_no_two_nodes_meet_and_no_two_branches_cross():
    tree = searched_tree(dials(3), Options(Heuristic.COUNT))
    layout = TreeLayout.of(tree)
    assert layout.depth.tolist() == [len(tree.path(n)) - 1 for n in range(len(tree.parent))]
    for depth in range(1, len(layout.counts)):
        column = sorted(np.flatnonzero(layout.depth == depth), key=layout.height.__getitem__)
        for upper, lower in pairwise(column):
            assert 0 < layout.height[upper] < layout.height[lower] < 1
            assert layout.height[tree.parent[upper]] <= layout.height[tree.parent[lower]]
            assert layout.nearest(depth, layout.height[lower]) == lower
