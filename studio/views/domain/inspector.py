"""The Inspector panel: the form of the selected node, with its state in the present moment."""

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
from goap.editing.fixes import Fix
from goap.errors import Place
from goap.expr.terms import AnyEffect, Const, Term, all_of, conjuncts, reads
from goap.expr.values import format_value
from goap.history.moment import Moment
from goap.history.timeline import FactChange
from goap.model.domain import Domain
from goap.model.state import Context
from goap.model.targets import variant_name
from goap.search.problem import WhatIf
from goap.search.replay import ActionRefusal, ActionResult, try_action
from goap.search.result import format_count, format_rounded
from studio.models import forms
from studio.models.document import Document
from studio.models.forms import FormField, Input
from studio.models.game.control import file_differs
from studio.models.game.live import LiveModel
from studio.models.notifier import Topic
from studio.models.plan_steps import step_rows
from studio.models.rows import (
    DISPLAY_CONTEXT,
    ColourRole,
    EditableValue,
    PanelRow,
    RowStyle,
    condition_row,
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
from studio.views.domain.form import (
    COMMANDS,
    MORE,
    Form,
    RefusedEdit,
    Results,
    command_row,
    first_curve,
)
from studio.views.domain.state import fact_row
from studio.widgets.form_list import FormList
from studio.widgets.view import RowListView

_MAX_LISTED: Final = 100
_MAX_FACT_CHANGES: Final = 4
_WHAT_IF: Final = replace(heading("What if", "leaves the file alone"), colour="changed")


class _EnabledKey(NamedTuple):
    """Identifies the editable value that switches an action on or off."""

    action: str


class InspectorView(RowListView):
    """Shows the selected node, or else the running action, or else the domain and its plan.

    A value in a box is in the file. An underlined one, under "What if", is only tried.
    """

    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME
    row_list: FormList

    def __init__(self, session: Session) -> None:
        self.form = form = Form(session, self._return_to)
        super().__init__(session, "Inspector", FormList("Inspector", form.complete))
        self.row_list.dragged.connect(form.edit)
        self.row_list.curve_editor.changed.connect(form.set_curve)
        self.row_list.editor.left_unchanged.connect(form.leave)
        self._node: GraphNode | None = None
        self._selection: tuple[GraphNode | None, str | None] = None, None

    def refresh(self) -> None:
        """Show the rows. Start at the top for a new selection, unless it is the old one renamed."""
        super().refresh()
        navigation, document, old = self.session.navigation, self.session.document, self._selection
        self._selection = new = navigation.selection, navigation.target
        if new != old and not (
            new[0] and old[0] and document and not _declares(document.domain, old[0])
        ):
            self.row_list.go_to_top()

    def rows(self) -> list[PanelRow]:
        session, form = self.session, self.form
        moment, domain, folding = session.moment, session.domain, session.graph_state.filter.folding
        if moment is None or domain is None:
            return []
        reason, document = forms.read_only_reason(session), session.document
        written = domain if reason or document is None else document.domain
        self._node = node = self._subject(moment, written)
        if node and node.kind in forms.SECTIONS and not _declares(written, node):
            written, reason = domain, "The open file does not have it."
        form.begin((node, session.navigation.target, session.graph_state.resets), written, reason)
        what_if = session.what_if.changes if session.what_if else WhatIf()
        read_only = section("Read-only", [note(reason)] if reason else [])
        if len(nodes := session.navigation.selected_nodes) > 1:
            listed = [PanelRow(each.name, each.kind, payload=each) for each in nodes]
            commands = read_only or [*map(command_row, COMMANDS)]
            return [heading(f"{len(nodes):,} selected"), *commands, *_truncate(listed, len(nodes))]
        if node is None:
            rows = _domain_rows(form, moment, session.mode)
            return rows + _world_rows(written, is_editable=not reason) + read_only
        if node.kind is NodeKind.BUNDLE:
            if folding is Folding.SCHEMA:
                return _schema_rows(moment, node, domain, what_if)
            members = bundle_members(domain_graph(domain), folding or Folding.GROUP)
            return _bundle_rows(node, members.get(node.name, []))
        if node.kind is NodeKind.RULE or not _declares(domain, node):
            status = "not in the game" * (node.kind is not NodeKind.RULE)
            rows = form.header(node, status) + form.keys(node)
        elif node.kind is NodeKind.ACTION:
            rows = _action_rows(form, moment, node, what_if)
        elif node.kind is NodeKind.FACT:
            rows = _fact_rows(form, moment, node, what_if, domain)
        elif node.kind is NodeKind.TARGET:
            rows = _kind_rows(form, moment, node, what_if, domain, session.navigation.target)
        elif node.kind is NodeKind.MODE:
            rows = _mode_rows(form, moment, node, session.mode)
        else:
            rows = _goal_rows(form, moment, node, what_if)
        if session.live is not None:  # The history goes before the second heading.
            headings = (i for i, row in enumerate(rows) if i and row.style is RowStyle.HEADING)
            index = next(headings, len(rows))
            rows[index:index] = _history_rows(session.live, node)
        if document is None:
            return rows + read_only
        findings = () if file_differs(session) else document.diagnostics.by_node.get(node, ())
        problems = (note(format_symbols(finding.message), "fails") for finding in findings)
        rows += read_only or ([] if node.kind.is_drawn else [command_row("Delete…")])
        return [*rows, *section("Problems", problems), *_source_rows(document, node)]

    def edit_selection(self) -> None:
        """Start trying another value, cost or priority for the selected node."""
        self.row_list.edit_value(self.session.navigation.selection)

    def choose(self, target: Hashable) -> None:
        if isinstance(target, Place):
            self.session.navigation.show_source(target)
        elif isinstance(target, CandidateLink):
            self.session.navigation.select_target(target.name)
        elif isinstance(target, FactChange):
            self.session.navigation.seek(target.t)
        elif isinstance(target, Fix) and self.form.refused:
            self.row_list.go_to(self.form.refused.field)  # The fix's own row is about to go.
            self.form.fix(target)
        elif target in COMMANDS:
            COMMANDS[target](self.session)
        elif target == MORE:
            self.form.shows_more ^= True
            self.refresh()
            self.row_list.go_to(MORE)
        else:
            super().choose(target)

    def edit(self, key: Hashable, text: str) -> None:
        if isinstance(key, FormField):
            self.form.edit(key, text)
        elif isinstance(key, _EnabledKey):
            self.session.change_what_if(lambda what_if: what_if.toggle_action(key.action))
        else:
            super().edit(key, text)

    def _subject(self, moment: Moment, written: Domain) -> GraphNode | None:
        """Return the node to show. The running action's form stays while it is being edited."""
        node, folding = self.session.navigation.selection, self.session.graph_state.filter.folding
        if node and node.kind is NodeKind.BUNDLE and folding:
            return node
        if node and (_declares(written, node) or _declares(moment.domain, node)):
            return node
        if self.session.live and (self.row_list.is_in_use or self.form.refused):
            return self._node
        return node_for(moment.domain, NodeKind.ACTION, moment.action) if moment.action else None

    def _return_to(self, refused: RefusedEdit) -> None:
        """Put the keyboard on the first fix for refused text, or else back in its field."""
        if self.row_list.hasFocus() and refused.fixes:
            self.row_list.go_to(refused.fixes[0])
        elif self.row_list.hasFocus() and refused.is_typed:
            self.row_list.edit_value(refused.field, len(refused.text))


def _declares(domain: Domain, node: GraphNode) -> bool:
    return node.name in declarations(domain, node.kind)


def _domain_rows(form: Form, moment: Moment, mode: str | None) -> list[PanelRow]:
    domain = moment.domain
    sizes = (domain.actions, "action"), (domain.facts, "fact"), (domain.goals, "goal")
    rows = form.header(None)
    rows.append(note(" · ".join(format_count(len(items), noun) for items, noun in sizes)))
    rows += step_rows(moment, "Plan")
    for transition in (*domain.transitions, *domain.modes[mode].transitions) if mode else ():
        if transition.to != mode:
            conditions = (condition_row(term, moment.state) for term in transition.when)
            rows += section(f"Switches to {transition.to} when", conditions)
    keys = [*form.keys(None)]
    starts_with_list = keys and keys[0].style is RowStyle.HEADING
    return rows + (keys if starts_with_list else section("Settings", keys))


def _world_rows(domain: Domain, *, is_editable: bool) -> list[PanelRow]:
    rows = [
        PanelRow(
            name,
            f"{'about ' * (not rule.every)}every {format_value(rule.every or rule.about_every)} s",
            payload=GraphNode(NodeKind.RULE, name),
        )
        for name, rule in domain.world.items()
    ]
    advice = "They change facts in Run and Soak, as a game would. Press W on the graph to add one."
    return section("World rules", rows + [note(advice)] * is_editable)


def _mode_rows(form: Form, moment: Moment, node: GraphNode, current: str | None) -> list[PanelRow]:
    mode = moment.domain.modes[node.name]
    conditions = (term for transition in mode.transitions for term in transition.when)
    results = _results(moment, DISPLAY_CONTEXT, conditions, mode.on_enter)
    return form.header(node, "current" * (node.name == current)) + form.keys(node, results)


def _results(
    moment: Moment,
    context: Context,
    conditions: Iterable[Term],
    effects: Iterable[AnyEffect] = (),
    formula: Term | None = None,
) -> Results:
    """Return what each of these expressions gives in the moment, and the input of any curve."""
    results: Results = {term: condition_row(term, moment.state, context) for term in conditions}
    results |= {effect: effect_row(effect, moment.state, context) for effect in effects}
    if formula is not None:
        curve = first_curve(formula)
        for term in (formula, curve.args[0]) if curve else (formula,):
            results[term] = PanelRow("", value_text(term, moment.state, context))
    return results


def _try_row(label: str, node: GraphNode, formula: Term, shown: str, *, is_tried: bool) -> PanelRow:
    """Return the row in which another cost or priority is tried."""
    editable = EditableValue(
        node, format_value(formula.value) if isinstance(formula, Const) else ""
    )
    return PanelRow(label, shown, "changed" if is_tried else "text", editable=editable)


def _action_rows(form: Form, moment: Moment, node: GraphNode, what_if: WhatIf) -> list[PanelRow]:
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
    effects: list[AnyEffect] = [*action.changes, *action.effects, *action.then]
    results = _results(moment, context, action.abort_when, effects, action.cost)
    results |= {term: _precondition_row(moment, node, term, context) for term in action.requires}
    if planned is not None:
        results[action.cost] = PanelRow("", format_rounded(round(planned.cost - planned.travel, 6)))
    travel = f"{format_value(moment.domain.travel.cost)} × distance"
    travel += f" = {format_rounded(planned.travel)}" if planned else ""
    enabled = EditableValue(_EnabledKey(node.name), "no" if is_disabled else "yes", ("yes", "no"))
    cost, is_tried = results[action.cost].value, node.name in what_if.costs
    return [
        *form.header(node, *status),
        *form.keys(node, results),
        *section("Now", _target_rows(target) + [PanelRow("Travel", travel, "text")] * action.go),
        _WHAT_IF,
        _try_row("Try a cost", node, action.cost, cost, is_tried=is_tried),
        PanelRow(
            "Switched on", enabled.text, "changed" if is_disabled else "text", editable=enabled
        ),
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


def _goal_rows(form: Form, moment: Moment, node: GraphNode, what_if: WhatIf) -> list[PanelRow]:
    goal = moment.domain.goals[node.name]
    row, target = decision_row(moment, node), target_of(moment, node)
    outcome = goal_outcome_text(moment.choice, row) if row and moment.choice else ()
    conditions = *goal.wants, *goal.when, *(goal.keep_while or ())
    results = _results(moment, context_for(moment, target), conditions, goal.then, goal.priority)
    priority, is_tried = results[goal.priority].value, node.name in what_if.priorities
    steps = row.plan.steps if row and row.plan else ()
    return [
        *form.header(node, *outcome),
        *form.keys(node, results),
        _WHAT_IF,
        _try_row("Try a priority", node, goal.priority, priority, is_tried=is_tried),
        *section(
            "Its plan", _target_rows(target) + [note(steps_text(steps), "text")] * bool(steps)
        ),
    ]


def _fact_rows(
    form: Form, moment: Moment, node: GraphNode, what_if: WhatIf, domain: Domain
) -> list[PanelRow]:
    """Return rows for a fact's value and type, and all in `domain` that reads or writes it."""
    fact = moment.domain.facts[node.name]
    now = replace(
        fact_row(fact, moment.state[node.name], what_if), text="Try a value", payload=None
    )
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
    if fact.belief is None and not writers:
        writers.append(note("No action: only the game changes it."))
    results = _results(moment, DISPLAY_CONTEXT, conjuncts(fact.belief) if fact.belief else ())
    return [
        *form.header(node, now.value, now.value_colour),
        *form.keys(node, results),
        *([_WHAT_IF, now] if now.editable else []),
        *section("Written by", writers),
        *section("Read by", readers or [note("Nothing.")]),
        *([note(f"…and {unlisted:,} more that read or write it")] if unlisted else []),
    ]


def _kind_rows(
    form: Form,
    moment: Moment,
    node: GraphNode,
    what_if: WhatIf,
    domain: Domain,
    selected: str | None,
) -> list[PanelRow]:
    """Return rows on a kind of target: the `selected` candidate, a summary, and what uses it."""
    candidates, deps = candidates_of(moment), dependencies(domain_graph(domain), node)
    count = len(candidates.targets.get(node.name, ())) if candidates else 0
    size = format_count(count, "candidate") if candidates else "not reported"
    rows = form.header(node, size)
    if candidates and moment.agent and moment.choice:
        rows.append(note(f"As the agent knew them at {seconds(moment.choice.t)}."))
    if candidates and selected and selected in candidates.known:
        changed = what_if.attributes.get(selected, {})
        target = candidates.known[selected].with_attributes(
            moment.changed_targets.get(selected, {})
        )
        head, tried = candidate_rows.candidate_rows(target, candidates, changed)
        rows += [heading("Candidate"), *form.candidate(node.name, target, head)]
        rows += [_WHAT_IF, *tried] if tried else []
    return [
        *rows,
        *(candidate_rows.nearest_rows(candidates, node.name) if candidates else ()),
        *form.adder(
            FormField(("targets", node.name), Input.NEW_TARGET), "a candidate", hint="Its name"
        ),
        *form.keys(node),
        *(candidate_rows.attribute_rows(candidates, node.name) if candidates else ()),
        *section(
            "Used by", _attribute_use_rows(d for d in deps if not d.is_write) or [note("Nothing.")]
        ),
        *section("Changed by", _attribute_use_rows(d for d in deps if d.is_write)),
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
    rows = _folded_header(node)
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
                payload=GraphNode(NodeKind.ACTION, name),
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
    rows = _folded_header(node)
    for kind in (NodeKind.ACTION, NodeKind.FACT):
        listed = [
            PanelRow(member.name, payload=member) for member in members if member.kind is kind
        ]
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
            f"{format_value(c.value)}, by {c.writer}", seconds(c.t), style=RowStyle.ENTRY, payload=c
        )
        for c in reversed(changes[max(end - _MAX_FACT_CHANGES, 0) : end])
        if c.writer
    ]
    return [heading("Latest changes", "F3 goes back"), *rows] if rows else []


def _source_rows(document: Document, node: GraphNode) -> list[PanelRow]:
    """Return a link to the node's declaration."""
    text = place_text(place := document.place_of(node))
    row = replace(heading("Source", f"{text}  ›"), value_colour="selection", payload=place)
    return [row] if text else []


def _folded_header(node: GraphNode) -> list[PanelRow]:
    return [heading("Folded"), title(node.name), note("Double-click it on the graph to open it.")]


def _target_rows(target: str | None) -> list[PanelRow]:
    """Return a row that names the plan's target, and selects it."""
    return [PanelRow("Target", target, "text", payload=CandidateLink(target))] if target else []


def _dependency_rows(deps: list[Dependency]) -> list[PanelRow]:
    rows = (_owner_row(d.owner, _relation_word(d) + format_short(d.expression)) for d in deps)
    return list(dict.fromkeys(rows))


def _relation_word(dep: Dependency) -> str:
    """Return a word and a space to put before an expression whose role is not obvious."""
    is_named = dep.relation in (Relation.WHEN, Relation.THEN, Relation.ABORTS)
    return f"{dep.relation} " if is_named else ""


def _owner_row(owner: GraphNode, text: str) -> PanelRow:
    colour: ColourRole = "goal" if owner.kind is NodeKind.GOAL else "text"
    return PanelRow(owner.name, text, colour=colour, payload=owner)


def _truncate(rows: list[PanelRow], total: int) -> list[PanelRow]:
    """Return the first rows, and a note of how many of the `total` are left out."""
    more = [note(f"…and {total - _MAX_LISTED:,} more")] if total > _MAX_LISTED else []
    return rows[:_MAX_LISTED] + more
