"""Marked facts differ from the initial state, the one planned in, or the parent node.

In a document, a click on a value changes it.
"""

from collections.abc import Iterator

from goap.analysis.graph import Node, Role
from goap.analysis.whatif import WhatIf
from goap.model.state import State
from goap.model.values import show
from studio.models.rows import Row, fact_knob, heading, value_ink
from studio.models.session import Page, Session
from studio.widgets.panel import Panel


class StateView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "State")

    def inputs(self) -> object:
        moment, document = self.session.moment, self.session.document
        if moment is None or document is None or self.session.page is Page.SEARCH:
            return None
        return moment.state.schema, moment.state.row, document.trial.what_if

    def rows(self) -> list[Row]:
        moment, step = self.session.moment, self.session.stepper.step
        if self.session.page is Page.SEARCH and step is not None and moment is not None:
            node = self.session.stepper.node
            parent = step.tree.parent_of(node)
            before = step.tree.state(node if parent is None else parent)
            rows = _rows(step.tree.state(node), before)
            return [heading("State at the node"), *rows[: len(moment.domain.facts)]]
        if moment is None:
            return []
        if (document := self.session.document) is None:
            before = moment.choice.state if moment.choice else moment.state
            return [heading("State"), *_rows(moment.state, before)]
        editable = _editable(moment.state, moment.domain.initial, document.trial.what_if)
        return [heading("State", "click to change"), *editable]


def _editable(state: State, initial: State, what_if: WhatIf) -> Iterator[Row]:
    for fact, value, first in zip(state.schema.facts, state.row, initial.row, strict=True):
        knob = fact_knob(fact, value)
        ink = "changed" if fact.name in what_if.state else value_ink(value)
        node = Node(Role.FACT, fact.name)
        yield Row(fact.name, show(value), ink, target=node, marked=value != first, knob=knob)


def _rows(state: State, before: State) -> list[Row]:
    changed = state.changes(before)
    return [
        Row(fact, show(v), value_ink(v), target=Node(Role.FACT, fact), marked=fact in changed)
        for fact, v in state.items()
    ]
