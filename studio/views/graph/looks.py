"""What each node and edge of a drawing shows at a moment, worked out as it comes into sight."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import networkx as nx

from goap.analysis.checks import Finding, Severity
from goap.analysis.geometry import Edge
from goap.analysis.graph import Node, Role, domain_graph
from goap.analysis.whatif import WhatIf
from goap.history.moment import Moment
from studio import theme
from studio.models.aims import context_for, decision_row, node_for, planned_cost
from studio.models.rows import Ink, counted, evaluated, rounded, value_ink
from studio.models.session import Session
from studio.models.wording import standing_in
from studio.views.graph.diagram import name_of, shown_badges
from studio.views.graph.drawing import Drawing
from studio.views.graph.lighting import plan_edges


@dataclass(frozen=True, slots=True)
class Look:
    detail: str
    """An action's cost, a fact's value, a goal's score or a bundle's size."""
    detail_ink: Ink = "dim"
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


class Looks:
    def __init__(
        self, drawing: Drawing, moment: Moment, session: Session, hovered: Node | None
    ) -> None:
        self.drawing, self._moment = drawing, moment
        document, home = session.document, drawing.diagram.home
        self._what_if = session.trial.what_if if session.trial else WhatIf()
        self._changed = {home(node) for node in session.trial.changed} if session.trial else set()
        found = (
            document.review.by_node if document and not session.live else session.checkup.by_node
        )
        self._findings: Mapping[Node, list[Finding]] = found
        self._hidden = session.viewpoint.hidden
        self.selected = drawing.shown_as(session.selection)
        graph = domain_graph(drawing.diagram.domain)
        badged = [session.selection] if session.selection and session.selection in graph else []
        focused = session.selection == drawing.diagram.lens.focus  # Then all of it is of interest.
        chosen = [] if focused else self.selected or badged
        self._subjects = [hovered] if hovered and hovered in drawing.centres else chosen
        """The nodes whose neighbours stay clear while all the rest fades."""
        steps = moment.plan.steps if moment.plan else ()
        self._steps = [node_for(moment.domain, Role.ACTION, step) for step in steps]
        goals = [node_for(moment.domain, Role.GOAL, moment.goal)] if moment.goal else []
        self._stops = [*self._steps, *goals]
        self._outside = moment.domain.outside(session.mode)[0]
        self.afar = drawing, theme.colours(), self._findings, self.selected, self._stops
        """If this is the same for two `Looks`, so are their `inks`."""
        self.overall = self.afar, self._hidden, self._subjects, moment.position
        """If this is the same for two `Looks`, they differ only inside some nodes."""
        setting = moment.state, moment.choice, moment.action, self._what_if, self._outside
        self._apart_from_time = self.overall, setting, self._changed
        self._known: dict[Node, Look] = {}

    def take_over(self, old: "Looks") -> None:
        """If nothing but time has passed, only the running step need be worked out again."""
        if old._apart_from_time == self._apart_from_time:
            self._known = {node: look for node, look in old._known.items() if not look.running}

    @cached_property
    def lit(self) -> dict[Edge, bool]:
        return plan_edges(self.drawing.diagram, self._stops, self._moment.position or 0)

    @cached_property
    def planned(self) -> list[Node]:
        """In the order in which the plan comes to them."""
        nodes = dict.fromkeys(
            [*map(self.drawing.diagram.home, self._stops), *(head for _, head in self.lit)]
        )
        return [node for node in nodes if node in self.drawing.centres]

    def of(self, node: Node) -> Look:
        if node not in self._known:
            found = self._marked.get(node.whole)
            self._known[node] = replace(
                self._own(node),
                badges=tuple(shown_badges(self.drawing.diagram.badges(node, self._hidden))),
                selected=node in self.selected,
                faded=self.fades(node),
                changed=node.whole in self._changed,
                mark=found[0].severity if found else None,
            )
        return self._known[node]

    def description(self, node: Node) -> list[str]:
        findings = (finding.message for finding in self._marked.get(node.whole, ()))
        hint = ["Double-click to open it."] if node.role is Role.BUNDLE else []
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
    def _numbers(self) -> dict[Node, list[int]]:
        found: dict[Node, list[int]] = {}
        for number, step in enumerate(self._steps, 1):
            found.setdefault(self.drawing.diagram.home(step), []).append(number)
        return found

    @cached_property
    def _touching(self) -> set[Edge]:
        flow = self.drawing.diagram.flow
        drawn = [node for node in self._subjects if node in flow]
        return {*flow.in_edges(drawn), *flow.out_edges(drawn)}

    @cached_property
    def _near(self) -> set[Node]:
        """With those that are tied by a badge, or by a kind of edge that is not drawn."""
        graph, near = domain_graph(self.drawing.diagram.domain), set(self._subjects)
        near.update(end for edge in filter(self.shows, self._touching) for end in edge)
        for node in self._subjects:
            if node.value is None and node.whole in graph:
                for other in nx.all_neighbors(graph, node.whole):
                    near.update(n for n in self.drawing.shown_as(other) if n.value is None)
        return near

    @cached_property
    def _marked(self) -> dict[Node, list[Finding]]:
        found: dict[Node, list[Finding]] = {}
        for node, findings in self._findings.items():
            found.setdefault(self.drawing.diagram.home(node), []).extend(findings)
        return found

    @cached_property
    def inks(self) -> dict[Node, str]:
        """Of the nodes that stand out from afar."""
        errors = (n for n, found in self._marked.items() if found[0].severity is Severity.ERROR)
        goals = (Node(Role.GOAL, name) for name in self.drawing.diagram.domain.goals)
        inks = dict.fromkeys(goals, "goal") | dict.fromkeys(errors, "fails")
        inks |= dict.fromkeys(self.planned, "plan")
        return inks | dict.fromkeys(self.selected, "selection")

    def fades(self, node: Node) -> bool:
        return bool(self._subjects) and node not in self._near

    def _own(self, node: Node) -> Look:
        if node.role is Role.GOAL:
            return replace(_goal(node, self._moment), planned=node in self._stops)
        if node.role is Role.FACT:
            value = self._moment.state[node.name]
            value = value if node.value is None else value == node.value
            shown = ("✓" if value else "✗") if isinstance(value, bool) else rounded(value)
            ink = "changed" if node.whole in self._changed else value_ink(value)
            return Look(shown, ink, planned=node in self.planned)
        return self._numbered(
            node, self._action(node) if node.role is Role.ACTION else self._bundle(node)
        )

    def _action(self, node: Node) -> Look:
        if node.name in self._what_if.disabled:
            return Look("switched off", "changed", off=True)
        if node.name in self._outside and node not in self._steps:
            return Look("other mode", off=True)
        moment, action = self._moment, self._moment.domain.actions[node.name]
        if (planned := planned_cost(moment, node)) is not None:
            cost = rounded(planned)
        else:
            cost = evaluated(action.cost, moment.state, context_for(moment, None))
            cost = "varies" if cost == "?" else cost
        return Look(f"cost {cost}", "changed" if node.name in self._what_if.costs else "text")

    def _bundle(self, node: Node) -> Look:
        homes = self.drawing.diagram.flow.graph["homes"]
        sizes = Counter(member.role for member, home in homes.items() if home == node)
        return Look(" · ".join(counted(count, role) for role, count in sizes.items()))

    def _numbered(self, node: Node, look: Look) -> Look:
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


def _goal(node: Node, moment: Moment) -> Look:
    if moment.choice is None or (row := decision_row(moment, node)) is None:
        return Look("not weighed")
    detail, ink = standing_in(moment.choice, row)
    return Look(detail, "dim" if ink == "plan" and row.goal != moment.goal else ink)
