"""A domain's flow through a lens, measured in the studio's fonts and laid out."""

from dataclasses import dataclass
from typing import Final

import networkx as nx

from goap.analysis.columns import LANE, in_columns
from goap.analysis.flow import flow_graph
from goap.analysis.geometry import Edge, Layout, Size
from goap.analysis.graph import EdgeKind, Node, Role, domain_graph
from goap.analysis.layout import lay_out
from goap.analysis.lens import Lens
from goap.model.domain import Domain
from goap.model.values import Kind
from studio import theme
from studio.models.jobs import Cancelled
from studio.widgets.shapes import BANNER_POINT
from studio.widgets.text import width_of

PADDING: Final = 11
TITLE_HEIGHT, LINE_HEIGHT, PILL_HEIGHT = 20, 16, 30
_WIDEST_TEXT: Final = 280
_WIDEST_LABEL: Final = 120
_MOST_BADGES: Final = 2
_ROOM_FOR_DETAIL: Final = {
    Role.ACTION: "cost 88 ———",
    Role.GOAL: "888 − 88 = 888",
    Role.BUNDLE: "888 actions · 88 facts",
}


@dataclass(frozen=True, slots=True)
class Diagram:
    domain: Domain
    lens: Lens
    flow: "nx.DiGraph[Node]"
    sizes: dict[Node, Size]
    label_sizes: dict[Edge, Size]
    layout: Layout

    def home(self, node: Node) -> Node:
        """The bundle that `node` is folded into, or else the node itself."""
        found: Node = self.flow.graph["homes"].get(node.whole, node)
        return found

    def badges(self, node: Node, hidden: frozenset[EdgeKind] = frozenset()) -> list[str]:
        data = self.flow.nodes[node]
        pairs = zip(data["badges"], data["badge_kinds"], strict=True)
        return [badge for badge, kind in pairs if kind not in hidden]


def draw_up(domain: Domain, lens: Lens, cancelled: Cancelled) -> Diagram:
    flow = flow_graph(domain_graph(domain), lens)
    sizes = {node: _size(domain, node, data["badges"]) for node, data in flow.nodes(data=True)}
    labels = {(a, b): _label_size(d["label"]) for a, b, d in flow.edges(data=True) if d["label"]}
    if not lens.columns:
        return Diagram(domain, lens, flow, sizes, labels, lay_out(flow, sizes, labels, cancelled))
    for node, (width, height) in sizes.items():
        if node.role is not Role.FACT:
            sizes[node] = width, max(height, flow.degree[node] * LANE + 4)
    return Diagram(domain, lens, flow, sizes, labels, in_columns(flow, sizes, labels))


def name_of(node: Node) -> str:
    return node.name if node.value is None else f"{node.name} = {node.value}"


def shown_badges(badges: list[str]) -> list[str]:
    """The first few; the tooltip and the inspector have them all."""
    if len(badges) <= _MOST_BADGES:
        return badges
    return [*badges[: _MOST_BADGES - 1], f"and {len(badges) - _MOST_BADGES + 1} more"]


def value_width(domain: Domain, node: Node) -> float:
    """Room for any likely value, so that a pill keeps its size as its fact changes."""
    fact = domain.facts[node.name]
    likely = {Kind.INT: ["8888"], Kind.FLOAT: ["888.8"], Kind.TARGET: ["a target"]}
    marked = node.value is not None or (fact.type.kind is Kind.BOOL and not fact.type.optional)
    values = ["✓"] if marked else fact.type.values or likely.get(fact.type.kind, ["none"])
    return min(max(width_of(value, theme.font(bold=True)) for value in values), _WIDEST_LABEL)


def _label_size(label: str) -> Size:
    return min(width_of(label, theme.font(theme.SMALL)) + 4, _WIDEST_LABEL), LINE_HEIGHT - 2


def _size(domain: Domain, node: Node, badges: tuple[str, ...]) -> Size:
    if node.role is Role.FACT:
        name = min(width_of(name_of(node), theme.font()), _WIDEST_TEXT)
        return name + value_width(domain, node) + 2 * PADDING + 7, PILL_HEIGHT
    lines = (_ROOM_FOR_DETAIL[node.role], *shown_badges(list(badges)))
    widths = [width_of(line, theme.font(theme.SMALL)) for line in lines]
    text = min(max(width_of(node.name, theme.font(theme.LARGE, bold=True)), *widths), _WIDEST_TEXT)
    point = BANNER_POINT - PADDING / 2 if node.role is Role.GOAL else 0
    return text + 2 * PADDING + point, TITLE_HEIGHT + LINE_HEIGHT * len(lines) + 16
