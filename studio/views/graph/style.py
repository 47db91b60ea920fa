"""Decides the text, colour and highlighting of each node and edge of the graph at one moment."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final, NamedTuple

import networkx as nx

from goap.analysis.checks import Finding, Severity
from goap.analysis.graph.cards import LineKind
from goap.analysis.graph.flow import Edge
from goap.analysis.graph.model import EdgeKind, GraphNode, NodeKind
from goap.analysis.graph.schemas import schemas_of
from goap.errors import plain_message
from goap.expr.terms import AnyEffect, reads
from goap.history.moment import Moment
from goap.search.problem import WhatIf
from goap.search.result import format_count, format_rounded
from studio import theme
from studio.models.rows import ColourRole, colour_of_value, value_text
from studio.models.session import Session
from studio.models.usage import node_usage
from studio.models.variants import (
    candidates_of,
    context_for,
    decision_row,
    node_for,
    planned_cost,
    target_of,
)
from studio.models.wording import goal_outcome_text
from studio.views.graph.drawing import Drawing

_MAX_STEPS_LENGTH: Final = 7
_LINE_COLOURS: Final[dict[LineKind, ColourRole]] = {
    LineKind.NOTE: "selection",
    LineKind.EFFECT: "text",
    LineKind.REMARK: "dim",
}


class LineStyle(NamedTuple):
    """One line of a card, as it is painted."""

    mark: str
    """`✓` or `✗` for a condition, or `·` if it cannot be told; `→` for an effect."""
    text: str
    colour: ColourRole
    spent: str


@dataclass(frozen=True, slots=True)
class NodeStyle:
    """Everything that decides how one node is painted."""

    detail: str
    """An action's cost, a fact's value, a goal's score, or the size of a kind or a bundle."""
    detail_colour: ColourRole = "dim"
    lines: tuple[LineStyle, ...] = ()
    planned: bool = False
    done: bool = False
    running: bool = False
    progress: float | None = None
    steps: str = ""
    """The numbers of the plan's remaining steps that use this action, such as "2–5"."""
    selected: bool = False
    faded: bool = False
    changed: bool = False
    """True if the what-if changes this fact or action."""
    disabled: bool = False
    severity: Severity | None = None
    """The severity of the node's first finding, if it has any."""
    shade: float = 0.0
    """From 0 to 1: how much a game used the action or goal, if the graph is shaded by use."""


class GraphStyle:
    """The appearance of a drawing at one moment. A node's style is computed when first needed."""

    def __init__(
        self, drawing: Drawing, moment: Moment, session: Session, hovered: GraphNode | None
    ) -> None:
        self.drawing, self._moment = drawing, moment
        what_if, selection = session.what_if, session.navigation.selection
        self._what_if = what_if.changes if what_if else WhatIf()
        self._changed = {*map(drawing.folded, what_if.changed_nodes if what_if else ())}
        document = None if session.live else session.document
        findings = (document.diagnostics if document else session.live_diagnostics).by_node
        self._findings_before_folding = findings
        self._usage = node_usage(session)
        self._hidden = session.graph_state.hidden_edges
        self._other_modes_actions = moment.domain.excluded_by_mode(session.mode)[0]
        nodes = reversed(session.navigation.selected_nodes)
        self.selected = [drawn for node in nodes for drawn in drawing.nodes_for(node)]
        self._active: list[GraphNode] = []
        """The hovered or selected nodes. All nodes but these and their neighbours are faded."""
        if hovered and hovered in drawing.centres:
            self._active = [hovered]
        elif session.navigation.selected_nodes == (selection,) != (drawing.filter.focus,):
            self._active = self.selected
        self._steps_and_goal = plan_nodes(moment)
        self._steps = self._steps_and_goal[:-1]
        step = session.navigation.step
        self._selected_step = (
            [drawing.folded(n) for n in self._steps[step.position :][:1]] if step else []
        )
        self.overview_key = (
            drawing,
            theme.colours(),
            findings,
            self.selected,
            self._steps_and_goal,
            self._usage,
        )
        """Two styles with equal keys have the same `overview_colours`."""
        self.repaint_key = self.overview_key, self._hidden, self._active, moment.position
        """Two styles with equal keys differ only inside some nodes."""
        inputs = moment.state, moment.choice, moment.action, self._what_if, self._changed
        self._cache_key = self.repaint_key, inputs, self._other_modes_actions
        self._cache: dict[GraphNode, NodeStyle] = {}

    def reuse_cache(self, old: "GraphStyle") -> None:
        """If only the time has changed since `old`, reuse its styles, except the running step's."""
        if old._cache_key == self._cache_key:
            self._cache = {node: style for node, style in old._cache.items() if not style.running}

    @cached_property
    def plan_edges(self) -> dict[Edge, bool]:
        """Maps each edge from a step to a later step or the goal to True once both are done."""
        edges, done = self.drawing.plan_edges(self._steps_and_goal)[0], self._moment.position or 0
        return {edge: last < done for edge, last in edges.items()}

    @cached_property
    def extra_edges(self) -> list[Edge]:
        """The edges that are drawn only for this plan, or for the hovered or selected nodes."""
        edges = dict.fromkeys(
            (*self.drawing.plan_edges(self._steps_and_goal)[1], *self._active_edges)
        )
        return [edge for edge in edges if edge not in self.drawing.lasting]

    @cached_property
    def planned(self) -> list[GraphNode]:
        """The drawn nodes of the plan: its steps in order, its goal, then the facts between."""
        nodes = [*map(self.drawing.folded, self._steps_and_goal), *(b for _, b in self.plan_edges)]
        return [node for node in dict.fromkeys(nodes) if node in self.drawing.centres]

    @cached_property
    def overview_colours(self) -> dict[GraphNode, str]:
        """The colour of each node that stands out when the graph is zoomed out."""
        errors = (n for n, found in self._findings.items() if found[0].severity is Severity.ERROR)
        goals = (GraphNode(NodeKind.GOAL, name) for name in self.drawing.domain.goals)
        colours = dict.fromkeys(goals, "goal") | dict.fromkeys(errors, "fails")
        colours |= {node: "fails" for node, use in self._usage.items() if not use.shade}
        colours |= dict.fromkeys(self.planned, "plan")
        return colours | dict.fromkeys(self.selected, "selection")

    def of(self, node: GraphNode) -> NodeStyle:
        """Return the style of one drawn node."""
        if node not in self._cache:
            findings = self._findings.get(node.base)
            self._cache[node] = replace(
                self._with_usage(node, self._content(node)),
                lines=tuple(self._lines(node)),
                selected=node in self.selected or node in self._selected_step,
                faded=self.is_faded(node),
                changed=node.base in self._changed,
                severity=findings[0].severity if findings else None,
            )
        return self._cache[node]

    def tooltip_lines(self, node: GraphNode) -> list[str]:
        findings = (plain_message(finding.message) for finding in self._findings.get(node.base, ()))
        is_folded = self.drawing.subject(node).kind is NodeKind.BUNDLE
        hint = ["Double-click to open it."] if is_folded else []
        return [node.title, *map(str, self.drawing.flow.nodes[node]["lines"]), *findings, *hint]

    def is_faded(self, node: GraphNode) -> bool:
        return bool(self._active_edges) and node not in self._neighbours

    def is_edge_visible(self, edge: Edge) -> bool:
        return not self._hidden or self.drawing.kinds[edge] not in self._hidden

    def is_edge_faded(self, edge: Edge) -> bool:
        return bool(self._active_edges) and edge not in self._active_edges

    def edge_weight(self, edge: Edge) -> int:
        """Return 2 for an edge that the plan has yet to use, 1 if hovered or selected, else 0."""
        return 2 if self.plan_edges.get(edge) is False else int(edge in self._active_edges)

    @cached_property
    def _step_numbers(self) -> dict[GraphNode, list[int]]:
        numbers = defaultdict(list)
        for number, step in enumerate(self._steps, 1):
            numbers[self.drawing.folded(step)].append(number)
        return numbers

    @cached_property
    def _findings(self) -> dict[GraphNode, list[Finding]]:
        merged: dict[GraphNode, list[Finding]] = defaultdict(list)
        for node, findings in self._findings_before_folding.items():
            merged[self.drawing.folded(node)] += findings
        return merged

    @cached_property
    def _active_edges(self) -> dict[Edge, None]:
        return dict.fromkeys(self.drawing.edges_of(self._active))

    @cached_property
    def _neighbours(self) -> set[GraphNode]:
        """The hovered or selected nodes, and all their neighbours, even with no edge drawn."""
        flow = self.drawing.flow
        return {*self._active, *(n for node in self._active for n in nx.all_neighbors(flow, node))}

    def _lines(self, node: GraphNode) -> Iterator[LineStyle]:
        moment, lines = self._moment, self.drawing.lines[node]
        has_target = bool(lines) and lines[0].kind is LineKind.NOTE
        context = context_for(moment, target_of(moment, node) if has_target else None)
        for kind, text, expressions, spent in lines:
            if kind is not LineKind.CONDITION:
                colour: ColourRole = _LINE_COLOURS[kind]
                yield LineStyle("→" * (kind is LineKind.EFFECT), text, colour, "")
                continue
            term, value = expressions[0], "?"
            assert not isinstance(term, AnyEffect)
            # A schema reads facts such as `at(…)`, which have no value.
            if not self.drawing.instances(node) and all(
                n in moment.domain.facts for n in reads(term)
            ):
                value = value_text(term, moment.state, context)
            mark = {"true": "✓", "false": "✗"}.get(value, "·")
            yield LineStyle(mark, text, "dim", "" if EdgeKind.USES_UP in self._hidden else spent)

    def _content(self, node: GraphNode) -> NodeStyle:
        """Return the part of a node's style that depends on its kind."""
        if node.kind is NodeKind.GOAL:
            return replace(self._goal_content(node), planned=node in self._steps_and_goal)
        if node.kind is NodeKind.TARGET:
            candidates = candidates_of(self._moment)
            count = f"{len(candidates.targets.get(node.name, ())):,}" if candidates else "?"
            return NodeStyle(f"× {count}", planned=node in self.planned)
        if self.drawing.instances(node):
            return self._schema_content(node)
        if node.kind is NodeKind.FACT:
            value = self._moment.state[node.name]
            value = value if node.value is None else value == node.value
            text = ("✓" if value else "✗") if isinstance(value, bool) else format_rounded(value)
            colour = "changed" if node.base in self._changed else colour_of_value(value)
            return NodeStyle(text, colour, planned=node in self.planned)
        if node.kind is NodeKind.ACTION:
            return self._with_steps(node, self._action_content(node))
        sizes = Counter(
            each.kind for each, bundle in self.drawing.bundle_of.items() if bundle == node
        )
        text = " · ".join(format_count(count, kind) for kind, count in sizes.items())
        return self._with_steps(node, NodeStyle(text))

    def _schema_content(self, node: GraphNode) -> NodeStyle:
        """Return the style of a folded schema: its count of instances, and how many are true."""
        count, state = self.drawing.instances(node), self._moment.state
        if node.kind is NodeKind.ACTION:
            return self._with_steps(node, NodeStyle(format_count(count, "instance")))
        values = [state[name] for name in schemas_of(self.drawing.domain).facts[node.name]]
        is_bool = isinstance(values[0], bool)
        text = f"{values.count(True):,} of {count:,}" if is_bool else f"× {count:,}"
        return NodeStyle(text, planned=node in self.planned)

    def _goal_content(self, node: GraphNode) -> NodeStyle:
        moment = self._moment
        if moment.choice is None or (row := decision_row(moment, node)) is None:
            return NodeStyle("up to the game" if moment.planner else "not considered")
        text, colour = goal_outcome_text(moment.choice, row)
        return NodeStyle(text, "dim" if colour == "plan" and row.goal != moment.goal else colour)

    def _action_content(self, node: GraphNode) -> NodeStyle:
        if node.name in self._what_if.disabled:
            return NodeStyle("switched off", "changed", disabled=True)
        if node.name in self._other_modes_actions and node not in self._steps:
            return NodeStyle("other mode", disabled=True)
        moment, action = self._moment, self._moment.domain.actions[node.name]
        if (planned := planned_cost(moment, node)) is not None:
            cost = format_rounded(planned)
        else:
            cost = value_text(action.cost, moment.state, context_for(moment, None))
            cost = "varies" if cost == "?" else cost
        return NodeStyle(f"cost {cost}", "changed" if node.name in self._what_if.costs else "text")

    def _with_usage(self, node: GraphNode, style: NodeStyle) -> NodeStyle:
        if (use := self._usage.get(node.base)) is None:
            return style
        colour: ColourRole = "text" if use.shade else "fails"
        return replace(style, detail=use.text, detail_colour=colour, shade=use.shade)

    def _with_steps(self, node: GraphNode, style: NodeStyle) -> NodeStyle:
        """Return `style` with the node's step numbers and progress, if the plan uses the node."""
        if node not in self._step_numbers:
            return style
        moment, position = self._moment, self._moment.position or 0
        remaining = [number for number in self._step_numbers[node] if number > position]
        running = moment.action is not None and position + 1 in remaining
        if running and moment.travelling:
            style = replace(style, detail="travelling", detail_colour="plan")
        return replace(
            style,
            detail_colour=style.detail_colour if remaining else "dim",
            planned=True,
            done=not remaining,
            running=running,
            progress=moment.progress if running and not moment.travelling else None,
            steps=_format_numbers(remaining),
        )


def plan_nodes(moment: Moment) -> tuple[GraphNode, ...]:
    """Return the node of each step of the moment's plan and then that of its goal, or nothing."""
    if moment.plan is None or moment.goal is None:
        return ()
    steps = (node_for(moment.domain, NodeKind.ACTION, step) for step in moment.plan.steps)
    return (*steps, node_for(moment.domain, NodeKind.GOAL, moment.goal))


def _format_numbers(numbers: list[int]) -> str:
    """Format step numbers briefly, as in "1, 3", "2–5" or "1, 13…". An empty list gives "✓"."""
    run = [number for index, number in enumerate(numbers) if number == numbers[0] + index]
    if len(run) > 2:
        return f"{run[0]}–{run[-1]}{'…' if len(run) < len(numbers) else ''}"
    listed = ", ".join(map(str, numbers[:_MAX_STEPS_LENGTH]))
    if len(listed) > _MAX_STEPS_LENGTH:
        return f"{listed[:_MAX_STEPS_LENGTH].rpartition(',')[0]}…"
    return listed or "✓"
