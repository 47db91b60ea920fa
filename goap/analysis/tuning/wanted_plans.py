"""Finds plans that would pass a test, if the planner preferred them."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Final

from goap.explain.probe import Probe
from goap.expr.values import MICRO
from goap.model.declarations import DomainTest
from goap.model.state import State
from goap.model.targets import variant_name
from goap.search.replay import ActionResult, try_step
from goap.search.result import Plan, Status

MOST_SEARCHES: Final = 12
"""The most searches for the plans of one test and one goal."""
_MOST_PREFIXES: Final = 64
"""Where a test's `plan` names no targets, only this many choices of them are kept at each step."""


def wanted_plans(test: DomainTest, probe: Probe) -> Iterator[Plan]:
    """Yield plans for the probe's goal that have the test's steps, or its `uses` and `avoids`.

    After the cheapest come those that do without one of its actions, and then without two.
    """
    if test.plan is not None:
        yield from _with_targets(test.plan, probe)
        return
    if any(probe.why_excluded(step) or probe.why_no_target(step) for step in test.uses):
        return
    probe = reduce(Probe.with_required, test.uses, reduce(Probe.without, test.avoids, probe))
    waiting, seen = deque([frozenset[str]()]), set[frozenset[str]]()
    for _ in range(MOST_SEARCHES):
        if not waiting:
            return
        banned = waiting.popleft()
        if plan := reduce(Probe.without, sorted(banned), probe).plan:
            yield plan
            actions = dict.fromkeys(probe.domain.action(step).name for step in plan.steps)
            more = [banned | {name} for name in actions if name not in test.uses]
            waiting += (each for each in more if each not in seen)
            seen.update(more)


def _with_targets(steps: Sequence[str], probe: Probe) -> Iterator[Plan]:
    """Yield the cheapest plan that takes these steps. A step may leave its target open."""
    prefixes: list[tuple[int, tuple[str, ...], State]] = [(0, (), probe.state)]
    for step in steps:
        variants = [step]
        if step in probe.domain.actions and probe.domain.actions[step].target:
            variants = [variant_name(step, target.name) for target in probe.targets_of(step)]
        longer = []
        for units, taken, state in prefixes:
            for variant in (each for each in variants if not probe.why_excluded(each)):
                result = try_step(probe.domain, variant, state, probe.context)
                if isinstance(result, ActionResult):
                    longer.append((units + result.units, (*taken, variant), result.state))
        prefixes = sorted(longer, key=lambda prefix: prefix[0])[:_MOST_PREFIXES]
    for units, taken, state in prefixes:
        if state.holds(probe.wants, probe.context):
            yield Plan(Status.FOUND, probe.goal, taken, units / MICRO)
            return
