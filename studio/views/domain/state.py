"""The State panel: the value of every fact."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Final

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.graph.schemas import schemas_of
from goap.expr.values import Value, format_value
from goap.link.messages import Control
from goap.model.facts import FactSpec
from goap.model.state import State
from goap.search.problem import WhatIf
from studio.models.game import control
from studio.models.notifier import Topic
from studio.models.plan_steps import moment_after
from studio.models.rows import PanelRow, RowStyle, colour_of_value, editable_fact, heading, note
from studio.models.session import Session
from studio.widgets.view import RowListView

_MAX_INSTANCES: Final = 100


class StateView(RowListView):
    """Lists the facts, and marks those that differ from the initial state or the last decision's.

    Editing a value sets it in the game, if the view is at the present and the game allows it.
    Otherwise it changes the what-if. While the graph folds schemas, the instances of a predicate
    are listed under it, without those that are unchanged and false, zero or undefined. While a step
    of the plan is selected, it lists the state after that step.
    """

    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "State")

    def inputs(self) -> object:
        moment, what_if = self.session.moment, self.session.what_if
        if moment is None or what_if is None or self.session.live is not None:
            return None
        step = self.session.navigation.step
        return moment.state.schema, moment.state.row, what_if.changes, self._folded_schemas, step

    def rows(self) -> list[PanelRow]:
        moment, live = self.session.moment, self.session.live
        if moment is None:
            return []
        if not moment.state.row:
            return [heading("State"), note("This domain has no facts.")]
        step = self.session.navigation.step
        if moment.choice and step and (after := moment_after(moment, step)) is not moment:
            rows = self._fact_rows(after.state, moment.choice.state)
            title = heading(f"After step {step.position + 1}", "Esc to leave")
            return [title, *(replace(row, editable=None) for row in rows)]
        if live is None:
            hint, before = "click to try", moment.domain.initial
        else:
            origin = self.session.game_moment or moment
            before = origin.choice.state if origin.choice else origin.state
            hint = "set in the game" if self._sets_in_the_game else "click to try"
        return [heading("State", hint), *self._fact_rows(moment.state, before)]

    def edit(self, key: Hashable, text: str) -> None:
        if self._sets_in_the_game and isinstance(key, GraphNode):
            control.set_fact(self.session, key.name, text)
        else:
            super().edit(key, text)

    @property
    def _sets_in_the_game(self) -> bool:
        live = self.session.live
        return live is not None and live.held_at is None and live.allows(Control.SET_FACT)

    @property
    def _folded_schemas(self) -> dict[str, list[str]]:
        """The facts that the graph folds into one node, by the name of their predicate."""
        domain = self.session.domain
        return self.session.graph_state.folded(schemas_of(domain).facts) if domain else {}

    def _fact_rows(self, state: State, before: State) -> Iterator[PanelRow]:
        what_if = self.session.what_if.changes if self.session.what_if else WhatIf()
        old, schemas = dict(zip(before, before.row, strict=True)), self._folded_schemas

        def row(name: str) -> PanelRow:
            shown = fact_row(state.schema.fact(name), state[name], what_if)
            return shown if state[name] == old[name] else replace(shown, marked=True)

        instances = {name for names in schemas.values() for name in names}
        yield from (row(name) for name in state if name not in instances)
        for schema, names in schemas.items():
            listed = [n for n in names if state[n] or old[n] or n in what_if.state]
            true = sum(state[name] is True for name in names)
            is_bool, node = isinstance(state[names[0]], bool), GraphNode(NodeKind.BUNDLE, schema)
            text = f"{true:,} of {len(names):,}" if is_bool else f"× {len(names):,}"
            yield PanelRow(schema, text, colour="dim", style=RowStyle.ENTRY, payload=node)
            for name in listed[:_MAX_INSTANCES]:
                yield replace(row(name), text=name[schema.rindex("(") :], indent=1)


def fact_row(fact: FactSpec, value: Value, what_if: WhatIf) -> PanelRow:
    """Return a row with a fact's name and its editable value."""
    colour = "changed" if fact.name in what_if.state else colour_of_value(value)
    node, editable = GraphNode(NodeKind.FACT, fact.name), editable_fact(fact, value)
    return PanelRow(fact.name, format_value(value), colour, payload=node, editable=editable)
