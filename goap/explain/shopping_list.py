"""The demand estimate of a node in the domain's own terms: what is needed, and what provides it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, cast

from goap.compiler.conditions import Formula, all_of, formula_to_expr
from goap.compiler.variables import raw_number
from goap.explain.phrases import rounded
from goap.model.terms import Term
from goap.model.values import MICRO, UndefinedError, micro
from goap.search.heuristics.demand import Item
from goap.search.reference.packed import Reader
from goap.search.trace import Trace


class Need(NamedTuple):
    """One line of a shopping list. With no `uses`, it is for shortages that no action can meet."""

    cost: float
    uses: tuple[tuple[str, int], ...] = ()
    """Each action and its count. That is 0 if the action is paid for in another line."""
    condition: Term | None = None
    shortage: str = ""
    """In place of `condition`: `12 Plank`, `3 less Load`, `5 of Logs + Stones`."""
    is_switch: bool = False
    """It is the cost of making all of `condition` hold at once, for the action in `uses`."""


def needs_at(trace: Trace, node: int) -> list[Need]:
    """The shopping list of a node that is no dead end. The costs add up to its h."""
    needs = list(_ShoppingList(trace, node).needs())
    unmet = micro(trace.node(node).h) - sum(micro(need.cost) for need in needs)
    return [*needs, Need(unmet / MICRO)] if unmet > 0 else needs


class _ShoppingList:
    """Turns the estimate's items into needs, with one need for all shortages of a resource."""

    def __init__(self, trace: Trace, node: int) -> None:
        self._trace, self._task = trace, trace.task
        self._state = cast(int, trace.kernel.state(node))
        self._list = trace.shopping_list(node)
        self._meanings = cast(list[Formula], trace.task.relaxation.meanings())

    def needs(self) -> Iterator[Need]:
        names, items = self._task.names, self._list.items
        for item in items:
            if item.rule >= len(names):  # A free rule, which picks one side of an `or`.
                continue
            uses = ((names[item.rule], int(item.uses)),)
            if item.shortage:
                alike = [each for each in items if each.resource == item.resource]
                if item is alike[0]:
                    yield self._shortage(alike)
            elif item.uses:
                condition = formula_to_expr(self._meanings[item.atom])
                yield Need(self._list.costs[item.rule] / MICRO, uses, condition)
            else:
                atoms = self._task.resources.contexts[item.rule].atoms
                condition = formula_to_expr(all_of(self._meanings[atom] for atom in atoms))
                yield Need(item.switch_cost / MICRO, uses, condition, is_switch=True)

    def _shortage(self, items: list[Item]) -> Need:
        uses = Counter[str]()
        for item in items:
            uses[self._task.names[item.rule]] += int(item.uses)
        cost = sum(item.uses * self._list.costs[item.rule] for item in items) / MICRO
        # Each later shortage is what was still missing after the earlier items had produced.
        total = sum(map(self._produced, items[:-1])) + items[-1].shortage
        return Need(cost, tuple(uses.items()), shortage=self._in_words(items[0].resource, total))

    def _produced(self, item: Item) -> float:
        flow = next(f for f in self._task.resources.flows[item.rule] if f.resource == item.resource)
        gain: float = flow.change
        if flow.computed is not None:
            with suppress(UndefinedError):
                reader = Reader(self._task, self._trace.callbacks)
                gain = reader.value(flow.computed)(self._state) or 0
        return item.uses * gain if gain > 0 else item.shortage

    def _in_words(self, resource: int, shortage: float) -> str:
        """Facts that no action changes, such as a capacity, are left out of a sum."""
        task = self._task
        written = {write.variable for action in task.actions for write in action.writes}
        factors = {
            variable.fact.name: weight * raw_number(variable.fact, 1)
            for variable, weight in task.resources.weights[resource]
            if variable in written
        }
        unit = min(map(abs, factors.values()))
        sign = 1 if any(factor > 0 for factor in factors.values()) else -1
        terms = sorted(factors.items(), key=lambda term: term[1] * sign < 0)
        parts = (
            f"{'+' if factor * sign > 0 else '−'} {_times(abs(factor) / unit)}{name}"
            for name, factor in terms
        )
        subject, amount = " ".join(parts).removeprefix("+ "), shortage / unit
        if amount <= 1 / MICRO:  # The value is on the edge of a strict bound.
            return f"a little {'more' if sign > 0 else 'less'} {subject}"
        return f"{rounded(amount)} {'less ' * (sign < 0)}{'of ' * (len(terms) > 1)}{subject}"


def _times(factor: float) -> str:
    return "" if factor == 1 else f"{rounded(factor)} × "
