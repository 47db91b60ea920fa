"""With nothing selected it shows the running step, or else the domain and its plan.

In a document it adds what only a file has: the knobs of "what if", findings, and the source line.
"""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Final, NamedTuple

from goap.analysis.graph import Node, Role, declarations, domain_graph
from goap.analysis.lens import bundles
from goap.analysis.notation import signed
from goap.history.moment import Moment
from goap.model.domain import Domain
from goap.model.errors import Place
from goap.model.terms import Const
from goap.model.values import show
from studio.models.aims import node_for
from studio.models.document import Document
from studio.models.rows import Knob, Row, Style, fact_knob, heading, note, section, where
from studio.models.session import Session
from studio.views.inspector.pages import action_page, bundle_page, domain_page, fact_page, goal_page
from studio.widgets.panel import Panel

_COST: Final = "Cost", Style.PAIR, None
"""The text, style and target of the row that shows an action's cost."""


class _Power(NamedTuple):
    """The key of the knob that switches an action off."""

    action: str


class InspectorView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Inspector")

    def rows(self) -> list[Row]:
        session, node = self.session, self.session.selection
        moment, domain, document = session.moment, session.domain, session.document
        if moment is None or domain is None:
            return []
        if node and node.role is Role.BUNDLE and (folding := session.viewpoint.lens.folding):
            return bundle_page(node, bundles(domain_graph(domain), folding).get(node.name, []))
        if node is None or node.name not in declarations(domain, node.role):
            if moment.action is None:
                return domain_page(moment, session.mode)
            node = node_for(domain, Role.ACTION, moment.action)
        rows = self._page(moment, domain, node)
        if document is None:
            return rows
        findings = (note(signed(f.message), "fails") for f in document.review.by_node.get(node, ()))
        source = _source_rows(document, session.place_of(node))
        return [*_with_knobs(rows, document, moment, node), *section("Problems", findings), *source]

    def turn(self) -> None:
        """Begin to change the selected fact's value, or the selected action's cost."""
        self.sheet.turn(self.session.selection)

    def choose(self, target: Hashable) -> None:
        self.session.show_source(target) if isinstance(target, Place) else super().choose(target)

    def edit(self, key: Hashable, text: str) -> None:
        if isinstance(key, _Power) and self.session.document is not None:
            self.session.document.trial.switch(key.action)
        else:
            super().edit(key, text)

    def _page(self, moment: Moment, domain: Domain, node: Node) -> list[Row]:
        if node.role is Role.ACTION:
            document = self.session.document
            off = document is not None and node.name in document.trial.what_if.disabled
            return action_page(moment, node, off=off)
        return (
            fact_page(moment, node, domain) if node.role is Role.FACT else goal_page(moment, node)
        )


def _with_knobs(rows: list[Row], document: Document, moment: Moment, node: Node) -> Iterator[Row]:
    what_if = document.trial.what_if
    for row in rows:
        if node.role is Role.FACT and row.style is Style.TITLE:
            knob = fact_knob(moment.domain.facts[node.name], moment.state[node.name])
            ink = "changed" if node.name in what_if.state else row.value_ink
            yield replace(row, knob=knob, value_ink=ink)
        elif node.role is Role.ACTION and (row.text, row.style, row.target) == _COST:
            cost = moment.domain.actions[node.name].cost
            knob = Knob(node, show(cost.value) if isinstance(cost, Const) else "")
            yield replace(
                row, knob=knob, value_ink="changed" if node.name in what_if.costs else "text"
            )
            power = "off" if node.name in what_if.disabled else "on"
            knob = Knob(_Power(node.name), power, ("on", "off"))
            yield Row("Switched", power, "changed" if power == "off" else "text", knob=knob)
        else:
            yield row


def _source_rows(document: Document, place: Place | None) -> list[Row]:
    """Lines are counted in the text that last loaded, so none is quoted while it does not."""
    if place is None or not place.line:
        return []
    lines = document.editor.buffers[place.file].text.split("\n", place.line)
    quoted = "" if document.review.errors else "".join(lines[place.line - 1 : place.line]).strip()
    row = Row(f"{where(place)}  ›", ink="selection", target=place)
    return [heading("Source"), row, Row(quoted, ink="dim", style=Style.ENTRY, target=place)]
