"""Chooses the few nodes to draw, and what each card says.

A small tree is drawn whole. Of a larger one, the path to the node in question is drawn with the
best siblings of each node on it, so the work does not grow with the search.
"""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Final

import numpy as np

from goap.explain.outcomes import Fate
from goap.search.kernel import DEAD_END
from studio.models.debugger.problem import Problem
from studio.models.debugger.tree import Standing, Step, Tree
from studio.models.debugger.wording import amount, arrival, change_at, node_status, short_amount
from studio.models.rows import Ink

_WHOLE_UP_TO, _MOST_IN_A_COLUMN = 14, 6
_MOST_SIBLINGS, _MOST_CHILDREN, _MOST_LEVELS = 5, 5, 8
_FAR_UP: Final = 1000


@dataclass(frozen=True, slots=True)
class Card:
    title: str
    change: str
    sum: str = ""
    status: str = ""
    ink: Ink = "dim"
    node: int | None = None
    """None for a card that stands for a dropped path, or for nodes that are left out."""
    parent: int | None = None
    on_path: bool = False
    current: bool = False
    ghost: bool = False
    """It is no candidate for a plan."""
    tag: str = ""
    """What else is worth noting, to be shown on its edge."""
    tag_ink: Ink = "dim"


def columns_of(problem: Problem, step: Step, focus: int) -> list[list[Card]]:
    """The cards at each depth, from the left. Siblings spread out from the best one."""
    whole = step.size <= _WHOLE_UP_TO and _widest(step) <= _MOST_IN_A_COLUMN
    path = step.tree.path(focus, _WHOLE_UP_TO if whole else _MOST_LEVELS)
    kept, lit = set(path), set(step.tree.path(step.node, _FAR_UP))
    card = partial(_card, problem, step, lit)
    columns = [[card(path[0])]]
    while columns[-1]:
        parents = [c.node for c in columns[-1] if c.node is not None and (whole or c.node in kept)]
        column = []
        for parent in parents:
            cards = [*map(card, _best(step, parent, kept, focus, whole))]
            left_out = len(step.children(parent)) - len(cards)
            if parent == focus:
                cards += _dropped(step, parent)[: max(_MOST_CHILDREN - len(cards), 0)]
            if left_out:
                rest = "none ranked higher" if step.tree.trace.guided else "none with a lower f"
                cards.append(Card(f"{left_out:,} more", rest, parent=parent, ghost=True))
            column += cards[2::2][::-1] + cards[:1] + cards[1::2]
        columns.append(column)
    return columns[:-1]


def _widest(step: Step) -> int:
    return max(Counter(len(step.tree.path(node)) for node in range(step.size)).values())


def _best(step: Step, parent: int, kept: set[int], focus: int, whole: bool) -> list[int]:
    tree, children = step.tree, step.children(parent)
    most = _MOST_CHILDREN if parent == focus else _MOST_SIBLINGS
    nodes = np.arange(children.start, children.stop)
    keys = [key(nodes) for key in reversed(tree.sort_keys())]
    in_order: list[int] = nodes[np.lexsort([*keys, tree.h[nodes] == DEAD_END])].tolist()
    ranked = sorted(in_order, key=lambda node: node not in kept)
    return ranked if whole or len(ranked) <= most else ranked[: most - 1]


def _card(problem: Problem, step: Step, lit: set[int], node: int) -> Card:
    tree, standing = step.tree, step.standing(node)
    return Card(
        tree.name(node),
        change_at(problem, tree, node),
        _costs(tree, node),
        *node_status(step, node),
        node,
        tree.parent_of(node),
        node in lit and step.number > 0,
        standing is Standing.CURRENT,
        standing in (Standing.DEAD_END, Standing.REPLACED, Standing.PRUNED, Standing.CUT),
        *_tag(step, node),
    )


def _costs(tree: Tree, node: int) -> str:
    g, h, f = map(short_amount if tree.trace.guided else amount, tree.costs(node))
    if tree.trace.guided is None:
        return f"g {g} + h {h} = f {f}"
    return f"g {g}, h {h}" if tree.is_greedy else f"g {g}, h {h}, f {f}"


def _tag(step: Step, node: int) -> tuple[str, Ink]:
    tree = step.tree
    plan = f"plan {tree.plan_number}" if tree.trace.guided else "the plan"
    planned = f"in {plan}" if node and node in tree.plan else ""
    over = "h too high" if tree.overestimate(node) is not None else ""
    tag = " · ".join(filter(None, (arrival(tree, node), planned, over)))
    return tag, "fails" if over else "plan" if planned else "holds"


def _dropped(step: Step, node: int) -> list[Card]:
    account = step.account(node)
    statuses = {Fate.DUPLICATE: "dropped", Fate.TOO_DEAR: "too dear", Fate.TOO_DEEP: "too deep"}
    return [
        Card(t.label, t.detail, f"g {amount(t.g)}", statuses[t.fate], parent=node, ghost=True)
        for t in (account.trials if account else ())
        if t.fate in statuses and t.g is not None
    ]
