"""The State panel: the value of every fact."""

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
    """Lists the facts, and marks those that differ from the initial state or the last decision's.

    Editing a value sets it in the game, if the view is at the present and the game allows it.
    Otherwise it changes the what-if.
    """

    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "State")

    def inputs(self) -> object:
        moment, what_if = self.session.moment, self.session.what_if
        if moment is None or what_if is None or self.session.live is not None:
            return None
        return moment.state.schema, moment.state.row, what_if.changes

    def rows(self) -> list[PanelRow]:
        moment, live = self.session.moment, self.session.live
        if moment is None:
            return []
        if not moment.state.row:
            return [heading("State"), note("This domain has no facts.")]
        if live is None:
            hint, before = "click to change", moment.domain.initial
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

    def _fact_rows(self, state: State, before: State) -> Iterator[PanelRow]:
        changed = self.session.what_if.changes.state if self.session.what_if else {}
        for fact, value, old in zip(state.schema.facts, state.row, before.row, strict=True):
            colour = "changed" if fact.name in changed else colour_of_value(value)
            node, editable = GraphNode(NodeKind.FACT, fact.name), editable_fact(fact, value)
            shown, marked = format_value(value), value != old
            yield PanelRow(fact.name, shown, colour, target=node, marked=marked, editable=editable)
