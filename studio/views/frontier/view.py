"""Lists the head of the open list, in the order of expansion, and the nodes closed last."""

from collections.abc import Hashable
from typing import Final

from studio.models.rows import Ink, Row, Style, heading, note
from studio.models.session import Session
from studio.models.tree import Tree, amount
from studio.widgets.panel import Panel

_MOST_LISTED: Final = 40


class FrontierView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Open and closed lists")

    def rows(self) -> list[Row]:
        step = self.session.stepper.step
        if step is None:
            return []
        tree, number = step.tree, step.number
        best = step.open[:_MOST_LISTED].tolist()
        closed = tree.order[max(number - _MOST_LISTED, 0) : number][::-1].tolist()
        waiting = len(step.open)
        return [
            heading(f"Open · {waiting:,}", "g\th\tf"),
            *(_row(tree, node, "text", "selection") for node in best),
            *_rest(waiting - len(best)),
            *([] if best else [note("Empty.")]),
            heading(f"Closed · {number:,}"),
            *(_row(tree, node, "dim", "dim") for node in closed),
            *_rest(number - len(closed)),
        ]

    def selected(self) -> Hashable:
        return self.session.stepper.picked

    def choose(self, target: Hashable) -> None:
        self.session.stepper.pick(target)


def _row(tree: Tree, node: int, ink: Ink, value_ink: Ink) -> Row:
    numbers = "\t".join(amount(column[node]) for column in (tree.g, tree.h, tree.f))
    return Row(tree.name(node), numbers, value_ink, ink, Style.ENTRY, target=node)


def _rest(count: int) -> list[Row]:
    return [note(f"and {count:,} more")] if count else []
