"""Marked facts differ from the initial state, or from the one planned in.

A click on a value changes it: in the game if its present is in view and it allows that, and
otherwise as a what if.
"""

from collections.abc import Hashable, Iterator

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.expr.values import format_value
from goap.link.messages import Control
from goap.model.state import State
from studio.models.game import control
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, colour_of_value, editable_fact, heading, note
from studio.models.session import Session
from studio.widgets.view import RowListView


class StateView(RowListView):
    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "State")

    def inputs(self) -> object:
        moment, trial = self.session.moment, self.session.what_if
        if moment is None or trial is None or self.session.live is not None:
            return None
        return moment.state.schema, moment.state.row, trial.changes

    def rows(self) -> list[PanelRow]:
        moment, live = self.session.moment, self.session.live
        if moment is None:
            return []
        if not moment.state.row:
            return [heading("State"), note("This domain has no facts.")]
        if live is None:
            return [
                heading("State", "click to change"),
                *self._facts(moment.state, moment.domain.initial),
            ]
        origin = self.session.game_moment or moment
        before = origin.choice.state if origin.choice else origin.state
        said = "set in the game" if self._sets_in_the_game else "click to try"
        return [heading("State", said), *self._facts(moment.state, before)]

    def edit(self, key: Hashable, text: str) -> None:
        if self._sets_in_the_game and isinstance(key, GraphNode):
            control.set_fact(self.session, key.name, text)
        else:
            super().edit(key, text)

    @property
    def _sets_in_the_game(self) -> bool:
        live = self.session.live
        return live is not None and live.held_at is None and live.allows(Control.SET_FACT)

    def _facts(self, state: State, before: State) -> Iterator[PanelRow]:
        changed = self.session.what_if.changes.state if self.session.what_if else {}
        for fact, value, old in zip(state.schema.facts, state.row, before.row, strict=True):
            ink = "changed" if fact.name in changed else colour_of_value(value)
            node, knob = GraphNode(NodeKind.FACT, fact.name), editable_fact(fact, value)
            yield PanelRow(
                fact.name, format_value(value), ink, target=node, marked=value != old, editable=knob
            )
