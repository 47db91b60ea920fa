"""Chooses the few nodes to draw, and what each card says.

A small tree is drawn whole. Of a larger one, the path to the node in question is drawn with the
best siblings of each node on it, so the work does not grow with the search.
"""

from dataclasses import dataclass
from typing import Final

from goap.explain.expansion import Fate
from goap.model.values import Value
from studio.models.rows import Ink, rounded
from studio.models.tree import Standing, Step, amount
from studio.models.wording import node_status

_WHOLE_UP_TO: Final = 14
_MOST_SIBLINGS, _MOST_CHILDREN, _MOST_LEVELS = 5, 5, 8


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


def columns_of(step: Step, focus: int) -> list[list[Card]]:
    """The cards at each depth, from the left. Siblings spread out from the best one."""
    whole = step.size <= _WHOLE_UP_TO
    lit, path = set(step.tree.path(step.node)), step.tree.path(focus)
    kept = set(path)
    root = path[max(len(path) - _MOST_LEVELS, 0)]
    columns = [[_card(step, root, lit)]]
    while columns[-1]:
        parents = [c.node for c in columns[-1] if c.node is not None and (whole or c.node in kept)]
        column = []
        for parent in parents:
            cards = [_card(step, child, lit) for child in _best(step, parent, kept, focus, whole)]
            left_out = len(step.children(parent)) - len(cards)
            if parent == focus:
                cards += _dropped(step, parent)[: max(_MOST_CHILDREN - len(cards), 0)]
            if left_out:
                cards.append(
                    Card(f"{left_out:,} more", "none with a lower f", parent=parent, ghost=True)
                )
            column += cards[2::2][::-1] + cards[:1] + cards[1::2]
        columns.append(column)
    return columns[:-1]


def _best(step: Step, parent: int, kept: set[int], focus: int, whole: bool) -> list[int]:
    tree, children = step.tree, step.children(parent)
    most = _MOST_CHILDREN if parent == focus else _MOST_SIBLINGS
    ranked = sorted(children, key=lambda node: (node not in kept, tree.f[node], tree.h[node]))
    return ranked if whole or len(ranked) <= most else ranked[: most - 1]


def _card(step: Step, node: int, lit: set[int]) -> Card:
    tree, standing = step.tree, step.standing(node)
    parent = tree.parent_of(node)
    change = f"toward {tree.search.goal}"
    if parent is not None:
        changes = tree.state(node).changes(tree.state(parent)).items()
        aside = tree.search.set_aside.facts
        change = "  ".join(_change(fact, value) for fact, value in changes if fact not in aside)
    status, ink = node_status(step, node)
    on_path = node in lit and step.number > 0
    return Card(
        tree.name(node),
        change,
        _sum(tree.g[node], tree.h[node]),
        status,
        ink,
        node,
        parent,
        on_path,
        current=standing is Standing.CURRENT,
        ghost=standing in (Standing.DEAD_END, Standing.REPLACED),
    )


def _dropped(step: Step, node: int) -> list[Card]:
    account = step.account(node)
    return [
        Card(t.action, t.detail, f"g {amount(t.g)}", "dropped", parent=node, ghost=True)
        for t in (account.trials if account else ())
        if t.fate in (Fate.DUPLICATE, Fate.TOO_DEEP) and t.g is not None
    ]


def _change(fact: str, value: Value) -> str:
    if isinstance(value, bool):
        return f"{'+' if value else '−'}{fact}"
    return f"{fact} = {rounded(value)}"


def _sum(g: float, h: float) -> str:
    return f"g {amount(g)} + h {amount(h)} = f {amount(g + h)}"
