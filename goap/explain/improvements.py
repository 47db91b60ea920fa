"""How a cheaper plan differs from the one before it."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import NamedTuple

from goap.model.values import MICRO, micro
from goap.search.trace import Node


class PlanChange(NamedTuple):
    """What became of the steps that take one action."""

    action: str
    added: int
    """Negative if steps were dropped."""
    moved: int
    """Steps that both plans have, in another order."""
    saving: float
    """The savings of all changes add up to the difference in cost."""


def plan_changes(old: Sequence[Node], new: Sequence[Node]) -> list[PlanChange]:
    """Compare two paths from the root. The greatest saving comes first."""
    old_groups, new_groups = _groups(old), _groups(new)
    old_names, new_names = ([name for name, _ in groups] for groups in (old_groups, new_groups))
    in_place = Counter[str]()
    matcher = SequenceMatcher(None, old_names, new_names, autojunk=False)
    for old_at, new_at, size in matcher.get_matching_blocks():
        for at in range(size):
            name, repeats = old_groups[old_at + at]
            in_place[name] += min(repeats, new_groups[new_at + at][1])
    (old_uses, old_costs), (new_uses, new_costs) = _totals(old), _totals(new)
    changes = (
        PlanChange(
            name,
            new_uses[name] - old_uses[name],
            min(old_uses[name], new_uses[name]) - in_place[name],
            (old_costs[name] - new_costs[name]) / MICRO,
        )
        for name in old_uses | new_uses
    )
    real = (change for change in changes if change.added or change.moved or change.saving)
    return sorted(real, key=lambda change: (not change.saving, -change.saving))


def _groups(path: Sequence[Node]) -> list[tuple[str, int]]:
    """Each action with the number of times that it is taken in a row."""
    groups = groupby(path[1:], key=lambda node: node.action or "")
    return [(name, sum(node.repeats for node in nodes)) for name, nodes in groups]


def _totals(path: Sequence[Node]) -> tuple[Counter[str], Counter[str]]:
    """By action, its steps and their cost in millionths."""
    uses, costs = Counter[str](), Counter[str]()
    for parent, node in pairwise(path):
        uses[node.action or ""] += node.repeats
        costs[node.action or ""] += micro(node.g) - micro(parent.g)
    return uses, costs
