"""A domain's flow, measured in the studio's fonts and laid out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

import networkx as nx

from goap.analysis.flow import flow_graph
from goap.analysis.graph import Node, Role, domain_graph
from goap.analysis.layout import Layout, Size, lay_out
from goap.model.domain import Domain
from goap.model.values import Kind
from studio import theme
from studio.models.jobs import Cancelled
from studio.widgets.shapes import BANNER_POINT
from studio.widgets.text import width_of

PADDING: Final = 11
TITLE_HEIGHT, LINE_HEIGHT, PILL_HEIGHT = 20, 16, 30
_WIDEST_TEXT: Final = 190
_WIDEST_BADGE: Final = 135
_WIDEST_LABEL: Final = 120
_MOST_BADGES: Final = 2
_ROOM_FOR_DETAIL: Final = {Role.ACTION: "cost 88 ———", Role.GOAL: "888 − 88 = 888"}


@dataclass(frozen=True, slots=True)
class Diagram:
    domain: Domain
    flow: "nx.DiGraph[Node]"
    sizes: dict[Node, Size]
    layout: Layout


def draw_up(domain: Domain, cancelled: Cancelled) -> Iterator[Diagram]:
    flow = flow_graph(domain_graph(domain))
    sizes = {node: _size(domain, node, flow.nodes[node]["badges"]) for node in flow}
    labels = {
        (tail, head): label_size(data["label"])
        for tail, head, data in flow.edges(data=True)
        if data["label"]
    }
    yield Diagram(domain, flow, sizes, lay_out(flow, sizes, labels, cancelled))


def name_of(node: Node) -> str:
    return node.name if node.value is None else f"{node.name} = {node.value}"


def shown_badges(badges: tuple[str, ...]) -> tuple[str, ...]:
    """The first few; the tooltip and the inspector have them all."""
    if len(badges) <= _MOST_BADGES:
        return badges
    return *badges[: _MOST_BADGES - 1], f"and {len(badges) - _MOST_BADGES + 1} more"


def label_size(label: str) -> Size:
    return min(width_of(label, theme.font(theme.SMALL)) + 4, _WIDEST_LABEL), LINE_HEIGHT


def value_width(domain: Domain, node: Node) -> float:
    """Room for any likely value, so that a pill keeps its size as its fact changes."""
    fact = domain.facts[node.name]
    likely = {Kind.INT: ["8888"], Kind.FLOAT: ["888.8"], Kind.TARGET: ["a target"]}
    marked = node.value is not None or (fact.type.kind is Kind.BOOL and not fact.type.optional)
    values = ["✓"] if marked else fact.type.values or likely.get(fact.type.kind, ["none"])
    return min(max(width_of(value, theme.font(bold=True)) for value in values), _WIDEST_LABEL)


def _size(domain: Domain, node: Node, badges: tuple[str, ...]) -> Size:
    if node.role is Role.FACT:
        name = min(width_of(name_of(node), theme.font()), _WIDEST_TEXT)
        return name + value_width(domain, node) + 2 * PADDING + 7, PILL_HEIGHT
    lines = (_ROOM_FOR_DETAIL[node.role], *shown_badges(badges))
    widths = [min(width_of(line, theme.font(theme.SMALL)), _WIDEST_BADGE) for line in lines]
    text = min(max(width_of(node.name, theme.font(theme.LARGE, bold=True)), *widths), _WIDEST_TEXT)
    point = BANNER_POINT - PADDING / 2 if node.role is Role.GOAL else 0
    return text + 2 * PADDING + point, TITLE_HEIGHT + LINE_HEIGHT * len(lines) + 16
