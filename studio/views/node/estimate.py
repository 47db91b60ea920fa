"""The rows that say where a node's h comes from."""

from collections.abc import Iterator
from typing import Final

from goap.analysis.notation import brief
from goap.explain.estimates import Share
from goap.explain.shopping_list import Need
from goap.search.heuristics.table import Heuristic
from studio.models.debugger.problem import Problem
from studio.models.debugger.tree import Tree
from studio.models.debugger.wording import amount, heuristic_name, listed
from studio.models.rows import Row, heading, note

_MOST_ON_A_LINE: Final = 36
"""In characters. A longer need has its actions on a line of their own."""
_METHODS: Final = {
    Heuristic.BLIND: "The goal is not met, so at least the cheapest action is needed.",
    Heuristic.COUNT: "One for each condition that is not met.",
}


def estimate_rows(problem: Problem, tree: Tree, node: int) -> Iterator[Row]:
    (shares, rest), heuristic = tree.estimate(node), tree.trace.options.heuristic
    yield heading(f"Why h is {amount(tree.costs(node)[1])}", heuristic_name(heuristic))
    if not shares:
        yield note("It sees nothing left to do.")
    elif heuristic in _METHODS:
        yield note(_METHODS[heuristic])
    for share in shares:
        term = share.condition and problem.as_declared(share.condition, tree.trace.start)
        condition = brief(term) if term else ""
        if isinstance(share, Need):
            yield from _need(share, condition)
        else:
            yield from _share(share, condition, problem.vacant)
    if rest:
        yield Row("and more", amount(rest), ink="dim")
    varying = {action.name for action in tree.trace.task.actions if action.cost is not None}
    if any(isinstance(share, Share) and varying.intersection(share.actions) for share in shares):
        yield note("A cost that varies counts as its least, and an effect as its most helpful.")


def _share(share: Share, condition: str, vacant: frozenset[str]) -> Iterator[Row]:
    actions = listed([name for name in share.actions if name not in vacant], " or ")
    text = condition + (actions and f", by {actions}") if condition else actions
    if share.cost == float("inf"):
        yield Row(text, "✗ out of reach", "fails")
    else:
        yield Row(text, amount(share.cost), "text")
    if share.priced_as:
        yield note(f"Priced as {share.priced_as}: h does not tell them apart.", indent=1)


def _need(need: Need, condition: str) -> Iterator[Row]:
    cost = amount(need.cost)
    if not need.uses:
        yield Row("a shortage that nothing meets", cost, "text")
    elif need.is_switch:
        yield Row(f"a switch for {need.uses[0][0]}", cost, "text")
        yield note(f"to {condition}", indent=1)
    else:
        what = f"needs {need.shortage or condition}"
        how = ", ".join(f"{count:,} × {name}" if count > 1 else name for name, count in need.uses)
        if len(line := f"{what}: {how}") <= _MOST_ON_A_LINE:
            yield Row(line, cost, "text")
        else:
            yield Row(what, cost, "text")
            yield note(how, indent=1)
