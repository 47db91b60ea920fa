"""What the debugger says of each run of an anytime search is what that run's kernel did."""

from collections import Counter
from functools import cache

import pytest

from goap import Limits, Options, Search
from goap.explain.expansion import AttemptOutcome
from goap.search.kernel import DEAD_END
from studio.models.debugger.breakpoints import (
    SearchBreakpoint,
    SearchBreakpointKind,
    SearchBreakpoints,
)
from studio.models.debugger.snapshot import SearchPosition, SearchSnapshot
from studio.models.debugger.tree import NodeStatus, SortOrder, first_open_nodes
from tests.support.random_workshops import random_workshop
from tests.support.seeds import seeds

KEPT = AttemptOutcome.NEW, AttemptOutcome.IMPROVED, AttemptOutcome.REOPENED, AttemptOutcome.DEAD_END


def start_search(seed, *, reference=False):
    domain = random_workshop(seed)
    limits = Limits(1500, 14 if seed % 4 == 0 else None)
    return Search(domain, domain.initial, "Goal", Options(limits=limits, reference=reference))


@cache
def finished_search(seed):
    search = start_search(seed)
    search.run()
    return SearchSnapshot(search)


def guided_positions(seed):
    search = finished_search(seed)
    stages = (stage for stage in search.stages if stage.run)
    return [
        SearchPosition(search, n) for stage in stages for n in range(stage.first, stage.last + 1)
    ]


def test_the_open_list_of_a_guided_run_is_its_kernels_queue():
    seen = Counter()
    for seed in seeds(10):
        fresh = start_search(seed, reference=True)
        for position in guided_positions(seed)[:150]:
            fresh.advance(position.number - fresh.expanded)
            step, kernel = position.step, fresh.runs[position.stage.run].kernel
            queue = [node for *_, node in sorted(kernel._open) if not kernel._is_stale(node)]
            if step.tree.is_greedy and step.next is not None:
                queue.sort(key=lambda node: node != step.next)
            listed, tree = first_open_nodes(step, SortOrder(), 10**6), step.tree
            if (
                tree.trace.beam and tree.trace.task.uses
            ):  # Those it never takes may be out of order.
                assert sorted(listed) == sorted(queue)
                assert [n for n in listed if n in tree.order] == [
                    n for n in queue if n in tree.order
                ]
                scores = {node: score / 1e6 for _, score, node in kernel._open}
                assert all(abs(tree.costs(node)[2] - scores[node]) < 1e-5 for node in queue[:3])
            else:
                assert listed == queue, (seed, position.number)
            assert step.next is None or step.next == queue[0]
            assert step.tree.open_sizes[step.number] == len(queue)
            statuses = [*map(step.status, range(step.size))]
            assert statuses.count(NodeStatus.OPEN) == len(queue)
            seen.update(statuses)
    assert seen[NodeStatus.PRUNED] > 0 < seen[NodeStatus.REPLACED]


def test_every_move_of_a_guided_run_is_explained():
    seen = set()
    for seed in seeds(16):
        for position in guided_positions(seed)[:200]:
            step = position.step
            attempts = step.attempts(step.node)
            kept = [attempt for attempt in attempts if attempt.outcome in KEPT]
            assert sorted(attempt.node for attempt in kept) == list(step.children(step.node))
            assert all(attempt.label == step.tree.name(attempt.node) for attempt in kept)
            assert not any("total cost overflows" in attempt.detail for attempt in attempts)
            seen |= {(attempt.outcome, attempt.repeats > 1) for attempt in attempts}
    once = (
        AttemptOutcome.NEW,
        AttemptOutcome.DUPLICATE,
        AttemptOutcome.TOO_COSTLY,
        AttemptOutcome.OFF_LIST,
        AttemptOutcome.IMPROVED,
    )
    assert seen >= {(outcome, False) for outcome in once} | {
        (AttemptOutcome.NEW, True),
        (AttemptOutcome.DUPLICATE, True),
    }


def test_each_shopping_list_adds_up_to_h_and_is_never_called_too_high():
    lists = 0
    for seed in seeds(16):
        for position in guided_positions(seed)[::7]:
            tree, node = position.step.tree, position.step.node
            assert tree.h[node] != DEAD_END
            shares, *others = tree.estimate(node)
            total = sum(share.cost for share in shares) + sum(others)
            assert total == pytest.approx(tree.costs(node)[1])
            assert not any(map(tree.overestimate, tree.plan))
            lists += 1
    assert lists > 50


def test_the_changes_from_one_plan_to_the_next_account_for_its_steps_and_its_saving():
    compared = 0
    for search in map(finished_search, seeds(60)):
        for index in range(1, len(search.plans)):
            old, new = search.plans[index - 1 : index + 1]
            changes, steps = search.changes(index), Counter(old.steps)
            steps.update({change.action: change.added for change in changes})
            assert steps == Counter(new.steps)
            assert sum(c.saving for c in changes) == pytest.approx((old.cost - new.cost) / 1e6)
            compared += 1
    assert compared > 3


def test_steps_of_the_search_and_of_its_runs_correspond():
    for seed in seeds(10):
        search = start_search(seed)
        search.run()
        for number in range(1, search.expanded + 1, 3):
            position, (turn, own) = (
                SearchPosition(finished_search(seed), number),
                search.locate(number),
            )
            assert (position.stage.run, position.step.number) == (turn.run, own)
            assert position.step_in_search(own) == number


def test_a_depth_breakpoint_counts_repeats_and_stops_in_every_run():
    points, hits_in = SearchBreakpoints(), set()
    points.enabled[SearchBreakpoint(SearchBreakpointKind.DEPTH, "9")] = True
    for search in map(finished_search, seeds(6)):
        steps = {n: SearchPosition(search, n).step for n in range(1, search.steps + 1)}
        deep = [n for n, step in steps.items() if len(step.tree.actions_to(step.node)) >= 9]
        hits, at = [], 0
        while at < search.steps:
            at, hit = points.scan(search, at, search.steps)
            hits += [at] * bool(hit)
        assert hits == deep
        hits_in |= {SearchPosition(search, n).stage.run for n in hits}
    assert hits_in >= {0, 1, 2}
