"""The Inspector panel: details of the selected node of the graph, with editable values."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import chain
from typing import Final, NamedTuple

from goap.analysis.graph.flow import bundle_members
from goap.analysis.graph.model import (
    Dependency,
    Folding,
    GraphNode,
    NodeKind,
    Relation,
    declarations,
    dependencies,
    dependencies_of_fact,
    domain_graph,
)
from goap.analysis.graph.schemas import schemas_of
from goap.analysis.notation import attribute_label, format_short, format_symbols
from goap.errors import Place
from goap.expr.terms import AnyEffect, Const, Term, all_of, reads
from goap.expr.values import format_value
from goap.history.moment import Moment
from goap.history.timeline import FactChange
from goap.model.domain import Domain
from goap.model.state import Context
from goap.model.targets import variant_name
from goap.search.problem import WhatIf
from goap.search.replay import ActionRefusal, ActionResult, try_action
from goap.search.result import format_count, format_rounded
from studio.models.document import Document
from studio.models.game.control import file_differs
from studio.models.game.live import LiveModel
from studio.models.notifier import Topic
from studio.models.plan_steps import step_rows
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
    candidates_of,
    context_for,
    decision_row,
    node_for,
    step_results,
    target_of,
)
from studio.models.wording import goal_outcome_text, seconds, steps_text
from studio.views.domain import candidate_rows
from studio.views.domain.candidate_rows import CandidateLink
from studio.views.domain.state import fact_row
from studio.widgets.view import RowListView

_MAX_LISTED: Final = 100
_MAX_FACT_CHANGES: Final = 4
_HOLD_TEXT: Final = (
    "While it is relevant and met, no plan for a goal of lower priority may undo it."
)


class _EnabledKey(NamedTuple):
    """Identifies the editable value that switches an action on or off."""

    action: str


class InspectorView(RowListView):
    """Shows the selected node, or else the running action, or else the domain and its plan."""

    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME | Topic.TEXT

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Inspector")

    def rows(self) -> list[PanelRow]:
        session, node = self.session, self.session.navigation.selection
        moment, domain, folding = session.moment, session.domain, session.graph_state.filter.folding
        if moment is None or domain is None:
            return []
        what_if = session.what_if.changes if session.what_if else WhatIf()
        if node and node.kind is NodeKind.BUNDLE and folding is Folding.SCHEMA:
            return _schema_rows(moment, node, domain, what_if)
        if node and node.kind is NodeKind.BUNDLE and folding:
            members = bundle_members(domain_graph(domain), folding)
            return _bundle_rows(node, members.get(node.name, []))
        if node is None or node.name not in declarations(domain, node.kind):
            if moment.action is None:
                return _domain_rows(moment, session.mode)
            node = node_for(domain, NodeKind.ACTION, moment.action)
        if node.kind is NodeKind.ACTION:
            rows = _action_rows(moment, node, what_if)
        elif node.kind is NodeKind.FACT:
            rows = _fact_rows(moment, node, what_if, domain)
        elif node.kind is NodeKind.TARGET:
            rows = _kind_rows(moment, node, what_if, domain, session.navigation.target)
        else:
            rows = _goal_rows(moment, node)
        if session.live is not None:  # The history goes before the second heading.
            headings = (i for i, row in enumerate(rows) if i and row.style is RowStyle.HEADING)
            index = next(headings, len(rows))
            rows[index:index] = _history_rows(session.live, node)
        if (document := session.document) is None:
            return rows
        findings = () if file_differs(session) else document.diagnostics.by_node.get(node, ())
        problems = (note(format_symbols(finding.message), "fails") for finding in findings)
        return [*rows, *section("Problems", problems), *_source_rows(document, node)]

    def edit_selection(self) -> None:
        """Start editing the selected fact's value, or the selected action's cost."""
        self.row_list.edit_value(self.session.navigation.selection)

    def choose(self, target: Hashable) -> None:
        if isinstance(target, Place):
            self.session.navigation.show_source(target)
        elif isinstance(target, CandidateLink):
            self.session.navigation.select_target(target.name)
        elif isinstance(target, FactChange):
            self.session.navigation.seek(target.t)
        else:
            super().choose(target)

    def edit(self, key: Hashable, text: str) -> None:
        if isinstance(key, _EnabledKey):
            self.session.change_what_if(lambda what_if: what_if.toggle_action(key.action))
        else:
            super().edit(key, text)


def _domain_rows(moment: Moment, mode: str | None) -> list[PanelRow]:
    domain = moment.domain
    sizes = (domain.actions, "action"), (domain.facts, "fact"), (domain.goals, "goal")
    rows = _header("Domain", title(domain.name), domain.description)
    rows.append(note(" · ".join(format_count(len(items), noun) for items, noun in sizes)))
    rows += step_rows(moment, "Plan")
    for transition in (*domain.transitions, *domain.modes[mode].transitions) if mode else ():
        if transition.to != mode:
            conditions = (condition_row(term, moment.state) for term in transition.when)
            rows += section(f"Switches to {transition.to} when", conditions)
    return rows


def _action_rows(moment: Moment, node: GraphNode, what_if: WhatIf) -> list[PanelRow]:
    action, state, target = moment.domain.actions[node.name], moment.state, target_of(moment, node)
    context, is_disabled = context_for(moment, target), node.name in what_if.disabled
    running = moment.action and node_for(moment.domain, NodeKind.ACTION, moment.action) == node
    status: tuple[str, ColourRole] = "✓ can run", "holds"
    if is_disabled:
        status = "switched off", "changed"
    elif running and moment.step_started is not None:
        verb = "travelling" if moment.travelling else "running"
        status = f"{verb} {seconds(moment.t - moment.step_started)}", "plan"
    elif isinstance(outcome := try_action(moment.domain, action, state, context), ActionRefusal):
        reason = "depends on the target" if action.target else outcome.reason
        status = ("✗ cannot run", "fails") if outcome.condition else (reason, "dim")
    planned = _planned_result(
        moment, node.name if target is None else variant_name(node.name, target)
    )
    cost = value_text(action.cost, state, context)
    if planned is not None:
        cost = format_rounded(round(planned.cost - planned.travel, 6))
    travel = f"{format_value(moment.domain.travel.cost)} × distance"
    travel += f" = {format_rounded(planned.travel)}" if planned else ""
    effects: list[AnyEffect] = [*action.changes, *action.effects]
    constant_cost = format_value(action.cost.value) if isinstance(action.cost, Const) else ""
    cost_colour: ColourRole = "changed" if node.name in what_if.costs else "text"
    cost_editor = EditableValue(node, constant_cost)
    enabled = EditableValue(_EnabledKey(node.name), "no" if is_disabled else "yes", ("yes", "no"))
    return [
        *_header("Action", title(node.name, *status), action.description),
        *_target_rows(action.target, target),
        PanelRow("Cost", _with_formula(action.cost, cost), cost_colour, editable=cost_editor),
        *([PanelRow("Travel", travel, "text")] if action.go else []),
        PanelRow("Enabled", enabled.text, "changed" if is_disabled else "text", editable=enabled),
        *section(
            "Requires", (_precondition_row(moment, node, t, context) for t in action.requires)
        ),
        *section("Effects", (effect_row(effect, state, context) for effect in effects)),
        *section("Then", (effect_row(effect, state, context) for effect in action.then)),
        *section("Abort when", (condition_row(term, state, context) for term in action.abort_when)),
    ]


def _planned_result(moment: Moment, step: str) -> ActionResult | None:
    """Return the result of the step's next use in the plan, or else of its latest past use."""
    taken = list(zip(moment.plan.steps if moment.plan else (), step_results(moment), strict=False))
    done = moment.position or 0
    return next((r for name, r in (*taken[done:], *taken[:done][::-1]) if name == step), None)


def _precondition_row(moment: Moment, node: GraphNode, term: Term, context: Context) -> PanelRow:
    """Return a condition's row. If the plan gives no target, count the candidates that meet it."""
    row = condition_row(term, moment.state, context)
    if context.target is None and (
        count := candidate_rows.count_meeting(term, node.name, moment.state, context)
    ):
        return replace(row, value=count, value_colour="fails" if count.startswith("0") else "text")
    return row


def _goal_rows(moment: Moment, node: GraphNode) -> list[PanelRow]:
    goal, state = moment.domain.goals[node.name], moment.state
    row, target = decision_row(moment, node), target_of(moment, node)
    context = context_for(moment, target)
    outcome = goal_outcome_text(moment.choice, row) if row and moment.choice else ()
    priority = _with_formula(goal.priority, value_text(goal.priority, state, context))
    steps = row.plan.steps if row and row.plan else ()
    return [
        *_header("Goal", title(node.name, *outcome), goal.description),
        *_target_rows(goal.target, target),
        PanelRow("Priority", priority, "text"),
        *section("Held", [note(_HOLD_TEXT, "text")] if goal.hold else []),
        *section("Wants", (condition_row(term, state, context) for term in goal.wants)),
        *section("When", (condition_row(term, state, context) for term in goal.when)),
        *section("Keep while", (condition_row(t, state, context) for t in goal.keep_while or ())),
        *section("Then", (effect_row(effect, state, context) for effect in goal.then)),
        *section("Its plan", [note(steps_text(steps), "text")] if steps else []),
    ]


def _fact_rows(moment: Moment, node: GraphNode, what_if: WhatIf, domain: Domain) -> list[PanelRow]:
    """Return rows for a fact's value and type, and all in `domain` that reads or writes it."""
    fact, value = moment.domain.facts[node.name], moment.state[node.name]
    colour = "changed" if node.name in what_if.state else colour_of_value(value)
    head = replace(
        title(node.name, format_value(value), colour), editable=editable_fact(fact, value)
    )
    bounds = (("from", fact.min), ("up to", fact.max))
    limits = (f"{word} {format_value(bound)}" for word, bound in bounds if bound is not None)
    deps, unlisted = dependencies_of_fact(domain, node.name, _MAX_LISTED)
    writers = _dependency_rows([dep for dep in deps if dep.is_write])
    readers = _dependency_rows([dep for dep in deps if not dep.is_write])
    for stimulus, rule in domain.remember.items():
        for key in (key for key, name in rule.facts.items() if name == node.name):
            text = f"{key}, for {format_value(rule.seconds)} s"
            writers.append(PanelRow(f"Memory of {stimulus}", text))
    for mode in domain.modes.values():
        effects = (effect for effect in mode.on_enter if effect.fact.name == node.name)
        writers += (PanelRow(f"Entering {mode.name}", format_short(effect)) for effect in effects)
    for t in chain(domain.transitions, *(mode.transitions for mode in domain.modes.values())):
        if node.name in reads(*t.when):
            readers.append(PanelRow(f"Switch to {t.to}", f"when {format_short(all_of(t.when))}"))
    if fact.belief is None:
        origin = section("Written by", writers or [note("No action: only the game changes it.")])
    else:
        origin = section("Believed when", [condition_row(fact.belief, moment.state)])
        origin += section("Written by", writers)
    return [
        *_header("Fact", head, fact.description),
        PanelRow("Type", ", ".join([str(fact.type), *limits])),
        *origin,
        *section("Read by", readers or [note("Nothing.")]),
        *([note(f"…and {unlisted:,} more that read or write it")] if unlisted else []),
    ]


def _kind_rows(
    moment: Moment, node: GraphNode, what_if: WhatIf, domain: Domain, selected: str | None
) -> list[PanelRow]:
    """Return rows on a kind of target: the `selected` candidate, a summary, and what uses it."""
    candidates, deps = candidates_of(moment), dependencies(domain_graph(domain), node)
    count = len(candidates.targets.get(node.name, ())) if candidates else 0
    size = format_count(count, "candidate") if candidates else "not reported"
    rows = _header("Kind of target", title(node.name, size), "")
    if candidates and moment.agent and moment.choice:
        rows.append(note(f"As the agent knew them at {seconds(moment.choice.t)}."))
    if candidates and selected and selected in candidates.known:
        changed = what_if.attributes.get(selected, {})
        target = candidates.known[selected].with_attributes(
            moment.changed_targets.get(selected, {})
        )
        rows += candidate_rows.candidate_rows(target, candidates, changed)
    return [
        *rows,
        *(candidate_rows.attribute_rows(candidates, node.name) if candidates else ()),
        *section(
            "Used by", _attribute_use_rows(d for d in deps if not d.is_write) or [note("Nothing.")]
        ),
        *section("Changed by", _attribute_use_rows(d for d in deps if d.is_write)),
        *candidate_rows.reserve_rows(domain.reserve.get(node.name)),
        *(candidate_rows.nearest_rows(candidates, node.name) if candidates else ()),
    ]


def _attribute_use_rows(deps: Iterable[Dependency]) -> list[PanelRow]:
    """Return one row for each action or goal, with its expressions about attributes."""
    labels: dict[GraphNode, list[str]] = {}
    for dep in deps:
        own = labels.setdefault(dep.owner, [])
        own += (
            []
            if dep.relation is Relation.TAKES
            else [_relation_word(dep) + attribute_label(dep.expression)]
        )
    rows = [_owner_row(owner, ", ".join(dict.fromkeys(texts))) for owner, texts in labels.items()]
    return _truncate(rows, len(rows))


def _schema_rows(
    moment: Moment, node: GraphNode, domain: Domain, what_if: WhatIf
) -> list[PanelRow]:
    """Return rows for the actions or facts folded into `node`, planned or true ones first."""
    schemas, state = schemas_of(domain), moment.state
    rows = _header("Folded", title(node.name), "Double-click it on the graph to open it.")
    if actions := schemas.actions.get(node.name):
        numbers: defaultdict[str, list[str]] = defaultdict(list)
        for number, step in enumerate(moment.plan.steps if moment.plan else (), 1):
            numbers[step].append(str(number))
        own = set(actions)
        listed = [
            PanelRow(
                name,
                f"step {', '.join(numbers[name])}" if name in numbers else "",
                "plan",
                target=GraphNode(NodeKind.ACTION, name),
            )
            for name in [
                *dict.fromkeys([*filter(own.__contains__, numbers), *actions[:_MAX_LISTED]])
            ]
        ]
        rows += section(format_count(len(actions), "instance"), _truncate(listed, len(actions)))
    if facts := schemas.facts.get(node.name):
        names = sorted(facts, key=lambda name: not (state[name] or name in what_if.state))
        listed = [fact_row(domain.facts[n], state[n], what_if) for n in names[:_MAX_LISTED]]
        rows += section(format_count(len(facts), "instance"), _truncate(listed, len(facts)))
    return rows


def _bundle_rows(node: GraphNode, members: list[GraphNode]) -> list[PanelRow]:
    rows = _header("Folded", title(node.name), "Double-click it on the graph to open it.")
    for kind in (NodeKind.ACTION, NodeKind.FACT):
        listed = [PanelRow(member.name, target=member) for member in members if member.kind is kind]
        rows += section(format_count(len(listed), kind), _truncate(listed, len(listed)))
    return rows


def _history_rows(live: LiveModel, node: GraphNode) -> list[PanelRow]:
    """Return rows from the game: an action's effects that often fail, or a fact's last changes."""
    if node.kind is NodeKind.ACTION:
        warnings = (each for each in live.unreliable_actions if each.action == node.name)
        return [note(f"⚠ {warning}", "fails") for warning in warnings]
    if node.kind is not NodeKind.FACT or (track := live.track) is None:
        return []
    changes = track.changes(node.name)
    end = bisect_right(changes, live.time, key=lambda change: change.t)
    rows = [
        PanelRow(
            f"{format_value(c.value)}, by {c.writer}", seconds(c.t), style=RowStyle.ENTRY, target=c
        )
        for c in reversed(changes[max(end - _MAX_FACT_CHANGES, 0) : end])
        if c.writer
    ]
    return [heading("Latest changes", "F3 goes back"), *rows] if rows else []


def _source_rows(document: Document, node: GraphNode) -> list[PanelRow]:
    """Return a link to the node's declaration, and the text of that line.

    While the text has errors, line numbers are out of date, so the line is not quoted.
    """
    place = document.place_of(node)
    if place is None or not place.line:
        return []
    lines = document.editor.buffers[place.file].text.split("\n", place.line)
    line = "" if document.diagnostics.errors else "".join(lines[place.line - 1 : place.line])
    return [
        heading("Source"),
        PanelRow(f"{place_text(place)}  ›", colour="selection", target=place),
        PanelRow(line.strip(), colour="dim", style=RowStyle.ENTRY, target=place),
    ]


def _header(kind: str, head: PanelRow, description: str) -> list[PanelRow]:
    return [heading(kind), head, *([note(description)] if description else [])]


def _target_rows(kinds: tuple[str, ...], target: str | None) -> list[PanelRow]:
    """Return a row that names the target. A click selects it, or else its first kind."""
    if not kinds:
        return []
    link = CandidateLink(target) if target else GraphNode(NodeKind.TARGET, kinds[0])
    return [PanelRow("Target", target or f"any {' or '.join(kinds)}", "text", target=link)]


def _with_formula(term: Term, value: str) -> str:
    return value if isinstance(term, Const) else f"{format_short(term)} = {value}"


def _dependency_rows(deps: list[Dependency]) -> list[PanelRow]:
    rows = (_owner_row(d.owner, _relation_word(d) + format_short(d.expression)) for d in deps)
    return list(dict.fromkeys(rows))


def _relation_word(dep: Dependency) -> str:
    """Return a word and a space to put before an expression whose role is not obvious."""
    is_named = dep.relation in (Relation.WHEN, Relation.THEN, Relation.ABORTS)
    return f"{dep.relation} " if is_named else ""


def _owner_row(owner: GraphNode, text: str) -> PanelRow:
    colour: ColourRole = "goal" if owner.kind is NodeKind.GOAL else "text"
    return PanelRow(owner.name, text, colour=colour, target=owner)


def _truncate(rows: list[PanelRow], total: int) -> list[PanelRow]:
    """Return the first rows, and a note of how many of the `total` are left out."""
    more = [note(f"…and {total - _MAX_LISTED:,} more")] if total > _MAX_LISTED else []
    return rows[:_MAX_LISTED] + more
