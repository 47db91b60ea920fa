"""Marked facts differ from the initial state, the one planned in, or the parent node."""

from goap.analysis.graph import Node, Role
from goap.model.state import State
from goap.model.values import show
from studio.models.rows import Row, heading, value_ink
from studio.models.session import Page, Session
from studio.widgets.panel import Panel


class StateView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "State")

    def rows(self) -> list[Row]:
        moment, step = self.session.moment, self.session.stepper.step
        if self.session.page is Page.SEARCH and step is not None:
            node = self.session.stepper.node
            parent = step.tree.parent_of(node)
            before = step.tree.state(node if parent is None else parent)
            return _rows("State at the node", step.tree.state(node), before)
        if moment is None:
            return []
        if moment.agent is None:
            return _rows("State", moment.state, moment.domain.initial)
        return _rows("State", moment.state, moment.choice.state if moment.choice else moment.state)


def _rows(name: str, state: State, before: State) -> list[Row]:
    changed = state.changes(before)
    return [heading(name)] + [
        Row(fact, show(v), value_ink(v), target=Node(Role.FACT, fact), marked=fact in changed)
        for fact, v in state.items()
    ]
