"""With nothing selected it shows the running step, or else the domain and its plan.

It adds the knobs of "what if"; for a file, findings and the source line; and for a game, who wrote
a fact, and whether an action does what it says.
"""

from bisect import bisect_right
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Final, NamedTuple

from goap.analysis.graph.flow import bundle_members
from goap.analysis.graph.model import (
    Dependency,
    GraphNode,
    NodeKind,
    Relation,
    declarations,
    dependencies,
    domain_graph,
)
from goap.analysis.notation import format_short, format_symbols
from goap.errors import Place
from goap.expr.terms import Const, Effect, Term, all_of, reads
from goap.expr.values import format_value
from goap.history.moment import Moment
from goap.history.timeline import FactChange
from goap.model.domain import Domain
from goap.search.problem import WhatIf
from goap.search.replay import ActionRefusal, try_action
from goap.search.result import fold_steps, format_count, format_rounded, format_step_numbers
from studio.models.document import Document
from studio.models.game.control import file_differs
from studio.models.game.live import LiveModel
from studio.models.notifier import Topic
from studio.models.rows import (
    ColourRole,
    EditableValue,
    PanelRow,
    RowStyle,
    colour_of_value,
    condition_row,
    editable_fact,
    effect_row,
    heading,
    note,
    place_text,
    section,
    title,
    value_text,
)
from studio.models.session import Session
from studio.models.variants import (
    context_for,
    decision_row,
    node_for,
    planned_cost,
    step_costs,
    target_of,
)
from studio.models.wording import goal_outcome_text, seconds, steps_text
from studio.widgets.view import RowListView

# MERGED: What the inspector says about each kind of thing.

_MOST_LISTED: Final = 100


def domain_page(moment: Moment, mode: str | None) -> list[PanelRow]:
    domain = moment.domain
    sizes = (domain.actions, "action"), (domain.facts, "fact"), (domain.goals, "goal")
    rows = _opening("Domain", title(domain.name), domain.description)
    rows.append(note(" · ".join(format_count(len(items), noun) for items, noun in sizes)))
    if moment.plan and moment.plan.steps:
        costs = step_costs(moment)
        rows.append(heading("Plan", "cost"))
        for fold in fold_steps(moment.plan.steps):
            end = fold.first + fold.repeats
            cost = format_rounded(sum(costs[fold.first : end])) if end <= len(costs) else "?"
            target = node_for(domain, NodeKind.ACTION, fold.action)
            rows.append(
                PanelRow(f"{format_step_numbers(fold)}   {fold}", cost, "text", target=target)
            )
    if mode is not None:
        for way in (*domain.transitions, *domain.modes[mode].transitions):
            conditions = (condition_row(term, moment.state) for term in way.when)
            rows += section(f"To {way.to} when", conditions) if way.to != mode else []
    return rows


def action_page(moment: Moment, node: GraphNode, *, off: bool = False) -> list[PanelRow]:
    action, state, aim = moment.domain.actions[node.name], moment.state, target_of(moment, node)
    context = context_for(moment, aim)
    running = moment.action and node_for(moment.domain, NodeKind.ACTION, moment.action) == node
    status: tuple[str, ColourRole] = "✓ can run", "holds"
    if off:
        status = "switched off", "changed"
    elif running and moment.step_started is not None:
        status = f"running {seconds(moment.t - moment.step_started)}", "plan"
    elif isinstance(outcome := try_action(moment.domain, action, state, context), ActionRefusal):
        said = "depends on the target" if action.target else outcome.reason
        status = ("✗ cannot run", "fails") if outcome.condition else (said, "dim")
    planned = planned_cost(moment, node)
    cost = value_text(action.cost, state, context) if planned is None else format_rounded(planned)
    return [
        *_opening("Action", title(node.name, *status), action.description),
        *_target_rows(action.target, aim),
        _number_row("Cost", action.cost, cost),
        *section("Requires", (condition_row(term, state, context) for term in action.requires)),
        *section("Effects", (effect_row(effect, state, context) for effect in action.effects)),
        *section("Then", (effect_row(effect, state, context) for effect in action.then)),
        *section("Abort when", (condition_row(term, state, context) for term in action.abort_when)),
    ]


def goal_page(moment: Moment, node: GraphNode) -> list[PanelRow]:
    goal, state = moment.domain.goals[node.name], moment.state
    row, aim = decision_row(moment, node), target_of(moment, node)
    context = context_for(moment, aim)
    head = title(node.name)
    if row and moment.choice:
        head = title(node.name, *goal_outcome_text(moment.choice, row))
    steps = row.plan.steps if row and row.plan else ()
    lists = {"Wants": goal.wants, "When": goal.when, "Keep while": goal.keep_while or ()}
    rows = [
        *_opening("Goal", head, goal.description),
        *_target_rows(goal.target, aim),
        _number_row("Priority", goal.priority, value_text(goal.priority, state, context)),
    ]
    for name, terms in lists.items():
        rows += section(name, (condition_row(term, state, context) for term in terms))
    rows += section("Then", (effect_row(effect, state, context) for effect in goal.then))
    return rows + section("Its plan", [note(steps_text(steps), "text")] if steps else [])


def fact_page(moment: Moment, node: GraphNode, declared: Domain) -> list[PanelRow]:
    fact, value = moment.domain.facts[node.name], moment.state[node.name]
    found = dependencies(domain_graph(declared), node)
    bounds = (("from", fact.min), ("up to", fact.max))
    kind = ", ".join(
        [str(fact.type), *(f"{w} {format_value(n)}" for w, n in bounds if n is not None)]
    )
    writers = _tie_rows([tie for tie in found if isinstance(tie.expression, Effect)])
    readers = _tie_rows([tie for tie in found if tie.source == node])
    for row, writes in _mode_rows(declared, node.name):
        (writers if writes else readers).append(row)
    origin = section("Written by", writers or [note("No action: only the game changes it.")])
    if fact.belief is not None:
        belief = section("Believed when", [condition_row(fact.belief, moment.state)])
        origin = belief + section("Promised by", writers)
    return [
        *_opening(
            "Fact", title(node.name, format_value(value), colour_of_value(value)), fact.description
        ),
        PanelRow("Type", kind),
        *origin,
        *section("Read by", readers or [note("Nothing.")]),
    ]


def bundle_page(node: GraphNode, members: list[GraphNode]) -> list[PanelRow]:
    rows = _opening("Folded", title(node.name), "Double-click its card to open it.")
    for role in (NodeKind.ACTION, NodeKind.FACT):
        own = [PanelRow(each.name, target=each) for each in members if each.kind is role]
        rows += section(format_count(len(own), role), _first(own, len(own)))
    return rows


def _opening(kind: str, head: PanelRow, description: str) -> list[PanelRow]:
    return [heading(kind), head, *([note(description)] if description else [])]


def _target_rows(kinds: tuple[str, ...], aim: str | None) -> list[PanelRow]:
    return [PanelRow("Target", aim or f"any {' or '.join(kinds)}", "text")] if kinds else []


def _number_row(name: str, term: Term, value: str) -> PanelRow:
    return PanelRow(
        name, value if isinstance(term, Const) else f"{format_short(term)} = {value}", "text"
    )


def _first(rows: list[PanelRow], total: int) -> list[PanelRow]:
    more = [note(f"…and {total - _MOST_LISTED:,} more")] if total > _MOST_LISTED else []
    return rows[:_MOST_LISTED] + more


def _tie_rows(found: list[Dependency]) -> list[PanelRow]:
    return _first(list(dict.fromkeys(map(_tie_row, found[:_MOST_LISTED]))), len(found))


def _tie_row(tie: Dependency) -> PanelRow:
    named = tie.relation in (Relation.WHEN, Relation.THEN, Relation.ABORTS)
    ink: ColourRole = "goal" if tie.owner.kind is NodeKind.GOAL else "text"
    said = (f"{tie.relation} " if named else "") + format_short(tie.expression)
    return PanelRow(tie.owner.name, said, colour=ink, target=tie.owner)


def _mode_rows(domain: Domain, fact: str) -> Iterator[tuple[PanelRow, bool]]:
    """Each with whether it writes the fact."""
    ways = [*domain.transitions, *(way for m in domain.modes.values() for way in m.transitions)]
    for way in ways:
        if fact in reads(*way.when):
            yield PanelRow(f"To {way.to}", f"when {format_short(all_of(way.when))}"), False
    for mode in domain.modes.values():
        for effect in mode.on_enter:
            if effect.fact.name == fact:
                yield PanelRow(f"Entering {mode.name}", format_short(effect)), True


# MERGED: What a game's past says about the thing that is inspected.

_MOST_CHANGES: Final = 4


def past_rows(live: LiveModel, node: GraphNode) -> list[PanelRow]:
    if node.kind is NodeKind.ACTION:
        return [
            note(f"⚠ {each}", "fails")
            for each in live.unreliable_actions
            if each.action == node.name
        ]
    if node.kind is not NodeKind.FACT or (track := live.track) is None:
        return []
    changes = track.changes(node.name)
    end = bisect_right(changes, live.time, key=lambda change: change.t)
    rows = [
        PanelRow(
            f"{format_value(each.value)}, by {each.writer}",
            seconds(each.t),
            style=RowStyle.ENTRY,
            target=each,
        )
        for each in reversed(changes[max(end - _MOST_CHANGES, 0) : end])
        if each.writer
    ]
    return [heading("Latest changes", "F3 goes back"), *rows] if rows else []


_COST: Final = "Cost", RowStyle.PAIR, None
"""The text, style and target of the row that shows an action's cost."""


class _Power(NamedTuple):
    """The key of the knob that switches an action off."""

    action: str


class InspectorView(RowListView):
    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME | Topic.TEXT

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Inspector")

    def rows(self) -> list[PanelRow]:
        session, node = self.session, self.session.navigation.selection
        moment, domain, document = session.moment, session.domain, session.document
        if moment is None or domain is None:
            return []
        if (
            node
            and node.kind is NodeKind.BUNDLE
            and (folding := session.graph_state.filter.folding)
        ):
            return bundle_page(
                node, bundle_members(domain_graph(domain), folding).get(node.name, [])
            )
        if node is None or node.name not in declarations(domain, node.kind):
            if moment.action is None:
                return domain_page(moment, session.mode)
            node = node_for(domain, NodeKind.ACTION, moment.action)
        what_if = session.what_if.changes if session.what_if else WhatIf()
        rows = list(_with_knobs(self._page(moment, domain, node, what_if), what_if, moment, node))
        if session.live is not None:
            opening = next(
                (n for n, row in enumerate(rows) if n and row.style is RowStyle.HEADING), len(rows)
            )
            rows[opening:opening] = past_rows(session.live, node)
        if document is None:
            return rows
        found = () if file_differs(session) else document.diagnostics.by_node.get(node, ())
        findings = (note(format_symbols(finding.message), "fails") for finding in found)
        source = _source_rows(document, document.place_of(node))
        return [*rows, *section("Problems", findings), *source]

    def edit_selection(self) -> None:
        """Begin to change the selected fact's value, or the selected action's cost."""
        self.row_list.edit_value(self.session.navigation.selection)

    def choose(self, target: Hashable) -> None:
        if isinstance(target, Place):
            self.session.navigation.show_source(target)
        else:
            self.session.navigation.seek(target.t) if isinstance(
                target, FactChange
            ) else super().choose(target)

    def edit(self, key: Hashable, text: str) -> None:
        if isinstance(key, _Power):
            self.session.change_what_if(lambda trial: trial.toggle_action(key.action))
        else:
            super().edit(key, text)

    def _page(
        self, moment: Moment, domain: Domain, node: GraphNode, what_if: WhatIf
    ) -> list[PanelRow]:
        if node.kind is NodeKind.ACTION:
            return action_page(moment, node, off=node.name in what_if.disabled)
        return (
            fact_page(moment, node, domain)
            if node.kind is NodeKind.FACT
            else goal_page(moment, node)
        )


def _with_knobs(
    rows: list[PanelRow], what_if: WhatIf, moment: Moment, node: GraphNode
) -> Iterator[PanelRow]:
    for row in rows:
        if node.kind is NodeKind.FACT and row.style is RowStyle.TITLE:
            knob = editable_fact(moment.domain.facts[node.name], moment.state[node.name])
            ink = "changed" if node.name in what_if.state else row.value_colour
            yield replace(row, editable=knob, value_colour=ink)
        elif node.kind is NodeKind.ACTION and (row.text, row.style, row.target) == _COST:
            cost = moment.domain.actions[node.name].cost
            knob = EditableValue(node, format_value(cost.value) if isinstance(cost, Const) else "")
            yield replace(
                row, editable=knob, value_colour="changed" if node.name in what_if.costs else "text"
            )
            power = "off" if node.name in what_if.disabled else "on"
            knob = EditableValue(_Power(node.name), power, ("on", "off"))
            yield PanelRow(
                "Switched", power, "changed" if power == "off" else "text", editable=knob
            )
        else:
            yield row


def _source_rows(document: Document, place: Place | None) -> list[PanelRow]:
    """Lines are counted in the text that last loaded, so none is quoted while it does not."""
    if place is None or not place.line:
        return []
    lines = document.editor.buffers[place.file].text.split("\n", place.line)
    quoted = (
        "" if document.diagnostics.errors else "".join(lines[place.line - 1 : place.line]).strip()
    )
    row = PanelRow(f"{place_text(place)}  ›", colour="selection", target=place)
    return [
        heading("Source"),
        row,
        PanelRow(quoted, colour="dim", style=RowStyle.ENTRY, target=place),
    ]
