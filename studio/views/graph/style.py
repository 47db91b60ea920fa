"""What each node and edge of a drawing shows at a moment, worked out as it comes into sight."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import networkx as nx

from goap.analysis.checks import Finding, Severity
from goap.analysis.graph.flow import PLAN_RELATIONS
from goap.analysis.graph.layout import Edge
from goap.analysis.graph.model import GraphNode, NodeKind, domain_graph
from goap.history.moment import Moment
from goap.search.problem import WhatIf
from goap.search.result import format_count, format_rounded
from studio import theme
from studio.models.rows import ColourRole, colour_of_value, value_text
from studio.models.session import Session
from studio.models.variants import context_for, decision_row, node_for, planned_cost
from studio.models.wording import goal_outcome_text
from studio.views.graph.drawing import Diagram, Drawing, name_of, shown_badges

# MERGED: Which edges of a drawing a plan runs along.


def plan_edges(diagram: Diagram, stops: Sequence[GraphNode], done: int) -> dict[Edge, bool]:
    """The edges by which a step serves a later one or the goal, and whether each is done with.

    `stops` are the steps and then the goal, of which the first `done` are behind the agent.
    """
    last_use = {node: at for at, node in enumerate(stops)}
    first_use = {node: at for at, node in reversed(list(enumerate(stops)))}
    found: dict[Edge, bool] = {}
    for step, at in first_use.items():
        for reader, path in _readers(diagram, step, []):
            if last_use.get(reader, -1) > at:
                over = last_use[reader] < done
                found |= {edge: over and found.get(edge, True) for edge in path}
    return found


def _readers(
    diagram: Diagram, node: GraphNode, path: list[Edge]
) -> Iterator[tuple[GraphNode, list[Edge]]]:
    """The actions and goals that `node` leads to through facts alone, each with the way there."""
    flow = diagram.flow
    for origin in (node, node._replace(duplicate=True)):
        tail = diagram.home(origin)
        for head, data in flow.succ[tail].items() if tail in flow else ():
            for tie in data["dependencies"]:
                if tie.source != origin or tie.relation not in PLAN_RELATIONS:
                    continue
                if tie.target.kind is NodeKind.FACT:
                    yield from _readers(diagram, tie.target, [*path, (tail, head)])
                else:
                    yield tie.target, [*path, (tail, head)]


@dataclass(frozen=True, slots=True)
class NodeStyle:
    detail: str
    """An action's cost, a fact's value, a goal's score or a bundle's size."""
    detail_ink: ColourRole = "dim"
    badges: tuple[str, ...] = ()
    planned: bool = False
    done: bool = False
    running: bool = False
    progress: float | None = None
    steps: str = ""
    selected: bool = False
    faded: bool = False
    changed: bool = False
    off: bool = False
    mark: Severity | None = None


class GraphStyle:
    def __init__(
        self, drawing: Drawing, moment: Moment, session: Session, hovered: GraphNode | None
    ) -> None:
        self.drawing, self._moment = drawing, moment
        document, home = session.document, drawing.diagram.home
        self._what_if = session.what_if.changes if session.what_if else WhatIf()
        self._changed = (
            {home(node) for node in session.what_if.changed_nodes} if session.what_if else set()
        )
        found = (
            document.diagnostics.by_node
            if document and not session.live
            else session.live_diagnostics.by_node
        )
        self._findings: Mapping[GraphNode, list[Finding]] = found
        self._hidden = session.graph_state.hidden_edges
        self.selected = drawing.shown_as(session.navigation.selection)
        graph = domain_graph(drawing.diagram.domain)
        badged = (
            [session.navigation.selection]
            if session.navigation.selection and session.navigation.selection in graph
            else []
        )
        focused = (
            session.navigation.selection == drawing.diagram.lens.focus
        )  # Then all of it is of interest.
        chosen = [] if focused else self.selected or badged
        self._subjects = [hovered] if hovered and hovered in drawing.centres else chosen
        """The nodes whose neighbours stay clear while all the rest fades."""
        steps = moment.plan.steps if moment.plan else ()
        self._steps = [node_for(moment.domain, NodeKind.ACTION, step) for step in steps]
        goals = [node_for(moment.domain, NodeKind.GOAL, moment.goal)] if moment.goal else []
        self._stops = [*self._steps, *goals]
        self._outside = moment.domain.excluded_by_mode(session.mode)[0]
        self.afar = drawing, theme.colours(), self._findings, self.selected, self._stops
        """If this is the same for two `GraphStyle`, so are their `inks`."""
        self.overall = self.afar, self._hidden, self._subjects, moment.position
        """If this is the same for two `GraphStyle`, they differ only inside some nodes."""
        setting = moment.state, moment.choice, moment.action, self._what_if, self._outside
        self._apart_from_time = self.overall, setting, self._changed
        self._known: dict[GraphNode, NodeStyle] = {}

    def take_over(self, old: "GraphStyle") -> None:
        """If nothing but time has passed, only the running step need be worked out again."""
        if old._apart_from_time == self._apart_from_time:
            self._known = {node: look for node, look in old._known.items() if not look.running}

    @cached_property
    def lit(self) -> dict[Edge, bool]:
        return plan_edges(self.drawing.diagram, self._stops, self._moment.position or 0)

    @cached_property
    def planned(self) -> list[GraphNode]:
        """In the order in which the plan comes to them."""
        nodes = dict.fromkeys(
            [*map(self.drawing.diagram.home, self._stops), *(head for _, head in self.lit)]
        )
        return [node for node in nodes if node in self.drawing.centres]

    def of(self, node: GraphNode) -> NodeStyle:
        if node not in self._known:
            found = self._marked.get(node.base)
            self._known[node] = replace(
                self._own(node),
                badges=tuple(shown_badges(self.drawing.diagram.badges(node, self._hidden))),
                selected=node in self.selected,
                faded=self.fades(node),
                changed=node.base in self._changed,
                mark=found[0].severity if found else None,
            )
        return self._known[node]

    def description(self, node: GraphNode) -> list[str]:
        findings = (finding.message for finding in self._marked.get(node.base, ()))
        hint = ["Double-click to open it."] if node.kind is NodeKind.BUNDLE else []
        return [name_of(node), *self.drawing.diagram.badges(node), *findings, *hint]

    def shows(self, edge: Edge) -> bool:
        return not self._hidden or self.drawing.kinds[edge] not in self._hidden

    def edge_fades(self, edge: Edge) -> bool:
        return bool(self._subjects) and edge not in self._touching

    def edge_ink(self, edge: Edge) -> str | None:
        """None leaves it to the edge's kind."""
        return "plan" if edge in self.lit else None

    def edge_weight(self, edge: Edge) -> int:
        """0 for a plain edge, 1 for a subject's, and 2 for one that the plan has yet to use."""
        return 2 if self.lit.get(edge) is False else int(edge in self._touching)

    @cached_property
    def _numbers(self) -> dict[GraphNode, list[int]]:
        found: dict[GraphNode, list[int]] = {}
        for number, step in enumerate(self._steps, 1):
            found.setdefault(self.drawing.diagram.home(step), []).append(number)
        return found

    @cached_property
    def _touching(self) -> set[Edge]:
        flow = self.drawing.diagram.flow
        drawn = [node for node in self._subjects if node in flow]
        return {*flow.in_edges(drawn), *flow.out_edges(drawn)}

    @cached_property
    def _near(self) -> set[GraphNode]:
        """With those that are tied by a badge, or by a kind of edge that is not drawn."""
        graph, near = domain_graph(self.drawing.diagram.domain), set(self._subjects)
        near.update(end for edge in filter(self.shows, self._touching) for end in edge)
        for node in self._subjects:
            if node.value is None and node.base in graph:
                for other in nx.all_neighbors(graph, node.base):
                    near.update(n for n in self.drawing.shown_as(other) if n.value is None)
        return near

    @cached_property
    def _marked(self) -> dict[GraphNode, list[Finding]]:
        found: dict[GraphNode, list[Finding]] = {}
        for node, findings in self._findings.items():
            found.setdefault(self.drawing.diagram.home(node), []).extend(findings)
        return found

    @cached_property
    def inks(self) -> dict[GraphNode, str]:
        """Of the nodes that stand out from afar."""
        errors = (n for n, found in self._marked.items() if found[0].severity is Severity.ERROR)
        goals = (GraphNode(NodeKind.GOAL, name) for name in self.drawing.diagram.domain.goals)
        inks = dict.fromkeys(goals, "goal") | dict.fromkeys(errors, "fails")
        inks |= dict.fromkeys(self.planned, "plan")
        return inks | dict.fromkeys(self.selected, "selection")

    def fades(self, node: GraphNode) -> bool:
        return bool(self._subjects) and node not in self._near

    def _own(self, node: GraphNode) -> NodeStyle:
        if node.kind is NodeKind.GOAL:
            return replace(_goal(node, self._moment), planned=node in self._stops)
        if node.kind is NodeKind.FACT:
            value = self._moment.state[node.name]
            value = value if node.value is None else value == node.value
            shown = ("✓" if value else "✗") if isinstance(value, bool) else format_rounded(value)
            ink = "changed" if node.base in self._changed else colour_of_value(value)
            return NodeStyle(shown, ink, planned=node in self.planned)
        return self._numbered(
            node, self._action(node) if node.kind is NodeKind.ACTION else self._bundle(node)
        )

    def _action(self, node: GraphNode) -> NodeStyle:
        if node.name in self._what_if.disabled:
            return NodeStyle("switched off", "changed", off=True)
        if node.name in self._outside and node not in self._steps:
            return NodeStyle("other mode", off=True)
        moment, action = self._moment, self._moment.domain.actions[node.name]
        if (planned := planned_cost(moment, node)) is not None:
            cost = format_rounded(planned)
        else:
            cost = value_text(action.cost, moment.state, context_for(moment, None))
            cost = "varies" if cost == "?" else cost
        return NodeStyle(f"cost {cost}", "changed" if node.name in self._what_if.costs else "text")

    def _bundle(self, node: GraphNode) -> NodeStyle:
        homes = self.drawing.diagram.flow.graph["bundle_of"]
        sizes = Counter(member.kind for member, home in homes.items() if home == node)
        return NodeStyle(" · ".join(format_count(count, role) for role, count in sizes.items()))

    def _numbered(self, node: GraphNode, look: NodeStyle) -> NodeStyle:
        if node not in self._numbers:
            return look
        moment, done = self._moment, self._moment.position or 0
        numbers = [number for number in self._numbers[node] if number > done]
        running = moment.action is not None and done + 1 in numbers
        return replace(
            look,
            detail_ink=look.detail_ink if numbers else "dim",
            planned=True,
            done=not numbers,
            running=running,
            progress=moment.progress if running else None,
            steps=_listed(numbers),
        )


def _listed(numbers: list[int]) -> str:
    if len(numbers) <= 2:
        return ", ".join(map(str, numbers)) or "✓"
    run = [number for at, number in enumerate(numbers) if number == numbers[0] + at]
    if len(run) == 1:
        return f"{numbers[0]}, {numbers[1]}…"
    return f"{run[0]}–{run[-1]}{'…' if len(run) < len(numbers) else ''}"


def _goal(node: GraphNode, moment: Moment) -> NodeStyle:
    if moment.choice is None or (row := decision_row(moment, node)) is None:
        return NodeStyle("not weighed")
    detail, ink = goal_outcome_text(moment.choice, row)
    return NodeStyle(detail, "dim" if ink == "plan" and row.goal != moment.goal else ink)
