"""The search debugger's Node panel: one node's path, costs, estimate and tried actions."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Final

from PySide6.QtGui import QAction

from goap.analysis.notation import format_short, format_symbols
from goap.explain.estimates import EstimateShare, ShoppingListLine
from goap.explain.excluded_actions import why_excluded
from goap.explain.expansion import ActionAttempt, AttemptOutcome, repeated_action_label
from goap.explain.steps import PlanChange
from goap.expr.values import MICRO
from goap.search.callbacks import RecordedAnswers
from goap.search.heuristics.table import Heuristic
from goap.search.portfolio import Improvement
from goap.search.result import MAX_UNFOLDED_STEPS, Plan, Status, fold_steps, format_count
from studio.models.debugger.problem import SteppedProblem
from studio.models.debugger.snapshot import SearchPosition, SearchSnapshot
from studio.models.debugger.targets import candidate_choices, continuation_texts
from studio.models.debugger.text import (
    format_amount,
    heuristic_name,
    improvement_text,
    join_first_few,
    keep_repeats_together,
    node_status_text,
    run_name,
    step_cost_text,
    stop_reason_text,
)
from studio.models.debugger.tree import NodeStatus, SearchTree, TreeStep
from studio.models.explanations import runtime_exclusions
from studio.models.notifier import Topic
from studio.models.rows import ColourRole, PanelRow, condition_row, heading, note, section, title
from studio.models.session import Session
from studio.models.wording import cost_text, status_text
from studio.widgets.containers import button_row
from studio.widgets.view import RowListView

_MAX_LINE_LENGTH: Final = 36
"""In characters. A longer entry of the shopping list shows its actions on a second line."""
_ESTIMATE_NOTES: Final = {
    Heuristic.BLIND: "The goal is not met, so at least the cheapest action is needed.",
    Heuristic.COUNT: "One for each condition that is not met.",
    Heuristic.DEMAND: "This is not a plan: it ignores order, so h can be too low or too high.",
}
_MAX_PATH_LENGTH: Final = 6
_MARKS: Final[dict[AttemptOutcome, tuple[str, ColourRole]]] = {
    AttemptOutcome.NEW: ("✓", "holds"),
    AttemptOutcome.IMPROVED: ("✓", "holds"),
    AttemptOutcome.REOPENED: ("✓", "holds"),
    AttemptOutcome.WAITING: ("✓", "selection"),
    AttemptOutcome.DUPLICATE: ("✓", "dim"),
    AttemptOutcome.DEAD_END: ("✗", "fails"),
    AttemptOutcome.TOO_COSTLY: ("✗", "dim"),
    AttemptOutcome.TOO_DEEP: ("✗", "fails"),
    AttemptOutcome.BLOCKED: ("✗", "fails"),
    AttemptOutcome.UNAVAILABLE: ("✗", "fails"),
    AttemptOutcome.UNLISTED: ("…", "dim"),
}
_SKIPPED_REASONS: Final = {
    AttemptOutcome.UNHELPFUL: "Not tried, as they achieve no open condition",
    AttemptOutcome.OFF_LIST: "Not tried, as they are not on the shopping list",
    AttemptOutcome.SET_ASIDE: "Ignored, as they cannot help this goal",
}
_CACHED: Final = note(
    "From the cache: an earlier search differed only in the dimmed facts.", "changed"
)
_NOT_REPEATABLE: Final = note(
    "This is a new search from the same state. The game used another version of the planner, so "
    "its search cannot be repeated.",
    "changed",
)


class NodeView(RowListView):
    """Explains the selected node, or else the one just expanded: its path, costs and actions.

    It also says how the whole search ends.
    """

    depends_on = Topic.MOMENT | Topic.SEARCH

    def __init__(self, session: Session, node_commands: Sequence[QAction]) -> None:
        super().__init__(session, "Node")
        self.column.addLayout(button_row(*node_commands))

    def rows(self) -> list[PanelRow]:
        stepper = self.session.stepper
        position, node, problem = stepper.position, stepper.node, stepper.problem
        if position is None or problem is None:
            return []
        step, has_phases = position.step, not position.search.is_single_run
        tree, report = step.tree, step.expansion(node)
        when = f"expanded at step {position.step_in_search(report.step):,}" if report else ""
        estimate = [*_estimate_rows(tree, node)]
        outcome = section("The whole search", _outcome_rows(self.session))
        outcome_first = has_phases and position.is_last and stepper.selected_node is None
        attempts = step.attempts(node)
        applicable = [attempt for attempt in attempts if _was_tried(attempt)]
        return [
            *([_NOT_REPEATABLE] if stepper.cannot_repeat else []),
            *(outcome if outcome_first else []),
            *(_new_plan_rows(position) if has_phases and stepper.selected_node is None else []),
            heading("Node", when),
            title(tree.name(node), *node_status_text(step, node)),
            *([_CACHED] if problem.cached and not problem.is_varied else []),
            *_path_rows(problem, tree, node),
            *([PanelRow("Method", run_name(tree), "text")] if has_phases else []),
            *(
                [PanelRow("This step", cost, "text")]
                if (cost := step_cost_text(tree, node))
                else []
            ),
            _cost_row(tree, node),
            *_note_rows(step, node),
            *(estimate if tree.trace.guided else []),
            *section("Actions tried" if report else "Actions", map(_attempt_row, applicable)),
            *section("Candidates", _candidate_rows(tree, node) if attempts else ()),
            *_goal_rows(tree, node),
            *([] if tree.trace.guided else estimate),
            *([] if outcome_first else outcome),
            *section("Actions that cannot be taken", _inapplicable_rows(attempts)),
            *section("Actions left out", self._excluded_rows(problem, attempts)),
        ]

    def _excluded_rows(
        self, problem: SteppedProblem, attempts: Sequence[ActionAttempt]
    ) -> Iterator[PanelRow]:
        """Yield a note for each reason that actions were left out of the search, naming them."""
        session, groups = self.session, defaultdict[str, list[str]](list)
        if names := [each.action for each in attempts if each.outcome is AttemptOutcome.DISABLED]:
            choice, domain = session.moment and session.moment.choice, problem.domain
            domain = domain.given(mode=choice.mode) if choice else domain
            exclusions = runtime_exclusions(session.live, session.game_moment)
            for name in names:
                groups[why_excluded(domain, problem.record.goal, name, exclusions)].append(name)
        for why, actions in groups.items():
            yield note(f"{why[0].upper()}{why[1:]}: {join_first_few(actions, ', ')}.")

    def selected(self) -> Hashable:
        return None

    def choose(self, payload: Hashable) -> None:
        if isinstance(payload, Improvement):
            self.session.stepper.go_to(payload.step)
        elif isinstance(payload, int):
            self.session.stepper.select_node(payload)
        else:
            super().choose(payload)


def _path_rows(problem: SteppedProblem, tree: SearchTree, node: int) -> Iterator[PanelRow]:
    """Yield a note with the last few actions that lead to `node`. The root has none."""
    actions = [*problem.prior_actions, *tree.actions_to(node)]
    if len(actions) > MAX_UNFOLDED_STEPS:
        names = [tree.name(0), *map(str, fold_steps(actions))]
    else:
        moves = (at for at in tree.path(node)[1:] if not tree.is_continuation(at))
        names = [tree.name(0), *problem.prior_actions, *map(tree.name, moves)]
    if len(names) > 1:
        shown = names if len(names) <= _MAX_PATH_LENGTH else ["…", *names[-_MAX_PATH_LENGTH:]]
        yield note(keep_repeats_together((" ← " if problem.backward else " › ").join(shown)))


def _cost_row(tree: SearchTree, node: int) -> PanelRow:
    g, h, f = map(format_amount, tree.costs(node))
    if (beam := tree.trace.beam) is not None:
        travel = f" + travel {format_amount(bound)}" if (bound := tree.travel_bound(node)) else ""
        return PanelRow(f"g {g} + {format_amount(beam.weight)} × h {h}{travel}", f"f {f}", "text")
    if tree.is_greedy:
        return PanelRow(f"g {g} so far", f"h {h} to go", "text")
    return PanelRow(f"g {g} so far + h {h} to go", f"f {f}", "text")


def _note_rows(step: TreeStep, node: int) -> Iterator[PanelRow]:
    """Yield notes if `node` is pruned, tries more candidates, is a better way, or overestimates."""
    tree = step.tree
    if tree.trace.beam is not None and step.status(node) is NodeStatus.PRUNED:
        ceiling = int(tree.ceilings[tree.removed_at[node]])
        if tree.g[node] >= ceiling:
            yield note(f"Pruned: a known plan costs only {format_amount(ceiling / MICRO)}.")
        else:
            width = tree.trace.beam.width
            yield note(f"Pruned: {width:,} nodes of layer {tree.layer[node]:,} ranked higher.")
    if tree.is_continuation(node):
        text = "{}, {}. This node takes no step: expanding it tries the cheapest of them."
        yield note(text.format(*continuation_texts(tree, node)))
    if how := improvement_text(tree, node):
        old = tree.replaced_nodes(node)[0]
        was = f"was {format_amount(tree.costs(old)[0])}, by {tree.name(old)}"
        yield PanelRow(how.capitalize(), was, "holds", payload=old)
    if (rest := tree.overestimate(node)) is not None:
        cost = format_amount(rest)
        yield note(f"⚠ h overestimates: the rest of the plan costs only {cost}.", "fails")


def _goal_rows(tree: SearchTree, node: int) -> Iterator[PanelRow]:
    """Yield the goal's conditions at a forward node, the unmet ones first."""
    if not (trace := tree.trace).backward:
        yield heading("Goal", tree.goal)
        wants = trace.task.domain.goals[trace.task.goal_name].wants
        rows = (condition_row(term, tree.state(node), trace.context) for term in wants)
        yield from sorted(rows, key=lambda row: row.value_colour == "holds")


def _candidate_rows(tree: SearchTree, node: int) -> Iterator[PanelRow]:
    """Yield, for each action that leaves candidates untried, how many it tries and why no more."""
    for choice in candidate_choices(tree, node):
        yield PanelRow(choice.action, f"tries {choice.tried:,} of {choice.offered:,}", "text")
        yield from (note(format_symbols(reason), indent=1) for reason in choice.reasons)


def _was_tried(attempt: ActionAttempt) -> bool:
    return attempt.g is not None or attempt.outcome is AttemptOutcome.UNLISTED


def _attempt_row(attempt: ActionAttempt) -> PanelRow:
    mark, colour = _MARKS[attempt.outcome]
    detail = f"{mark} {format_symbols(attempt.detail)}"
    return PanelRow(attempt.label, detail, colour, payload=attempt.node)


def _inapplicable_rows(attempts: Sequence[ActionAttempt]) -> Iterator[PanelRow]:
    yield from (_attempt_row(a) for a in attempts if not _was_tried(a) and a.outcome in _MARKS)
    for outcome, reason in _SKIPPED_REASONS.items():
        if names := [attempt.action for attempt in attempts if attempt.outcome is outcome]:
            yield note(f"{reason}: {join_first_few(names, ', ')}.")


def _estimate_rows(tree: SearchTree, node: int) -> Iterator[PanelRow]:
    """Yield the rows that say how the heuristic arrived at a node's h."""
    (shares, rest, travel, untried), heuristic = tree.estimate(node), tree.trace.options.heuristic
    yield heading(f"Estimate: {format_amount(tree.costs(node)[1])}", heuristic_name(heuristic))
    if not (shares or travel or untried):
        yield note("The heuristic sees nothing left to do.")
    elif shares and heuristic in _ESTIMATE_NOTES:
        yield note(_ESTIMATE_NOTES[heuristic])
    if tree.trace.unit_costs:
        yield note("In this run h counts actions, not cost, to stay within max_depth.")
    for share in shares:
        condition = format_short(share.condition) if share.condition else ""
        if isinstance(share, ShoppingListLine):
            yield from _shopping_list_rows(share, condition, is_travel=_is_travel(tree, share))
        else:
            yield from _share_rows(share, condition)
    if rest:
        yield PanelRow("and more", format_amount(rest), colour="dim")
    if travel:
        yield PanelRow("travel, at least", format_amount(travel), "text")
    if untried:
        yield PanelRow("a costlier candidate", format_amount(untried), "text")
    varying = {action.name for action in tree.trace.task.actions if action.cost is not None}
    if any(isinstance(s, EstimateShare) and varying.intersection(s.actions) for s in shares):
        yield note("Where a cost or an effect can vary, h assumes the best case.")
    if any(isinstance(s, ShoppingListLine) and _is_travel(tree, s) for s in shares):
        yield note("Travel counts as one trip to each place, at the lowest possible cost.")


def _is_travel(tree: SearchTree, line: ShoppingListLine) -> bool:
    """Return True if this part of the estimate includes travel, priced at its lowest cost."""
    if tree.trace.unit_costs or line.is_switch:
        return False
    task, used = tree.trace.task, dict(line.uses)
    walks = (rule for rule, use in task.uses.items() if use.rate and use.assigns_target)
    return any(task.names[rule] in used for rule in (*walks, *task.resources.travel_costs))


def _share_rows(share: EstimateShare, condition: str) -> Iterator[PanelRow]:
    actions = join_first_few(share.actions, " or ")
    text = condition + (actions and f", by {actions}") if condition else actions
    if share.cost == float("inf"):
        yield PanelRow(text, "✗ out of reach", "fails")
    else:
        yield PanelRow(text, format_amount(share.cost), "text")
    if share.priced_as:
        yield note(f"Priced as {share.priced_as}: h does not tell them apart.", indent=1)


def _shopping_list_rows(
    line: ShoppingListLine, condition: str, *, is_travel: bool
) -> Iterator[PanelRow]:
    cost = "at least " * is_travel + format_amount(line.cost)
    if not line.uses:
        yield PanelRow("a penalty for what no action provides", cost, "text")
    elif line.is_switch:
        yield PanelRow(f"preparing for {line.uses[0][0]}", cost, "text")
        yield note(f"needs {condition} at the same time", indent=1)
    else:
        what = f"needs {line.shortage or condition}"
        how = ", ".join(f"{count:,} × {name}" if count > 1 else name for name, count in line.uses)
        if len(whole_line := f"{what}: {how}") <= _MAX_LINE_LENGTH:
            yield PanelRow(whole_line, cost, "text")
        else:
            yield PanelRow(what, cost, "text")
            yield note(how, indent=1)


def _outcome_rows(session: Session) -> Iterator[PanelRow]:
    """Yield the rows that say how the whole search ends, and whether the game got the same."""
    stepper = session.stepper
    position, problem, result = stepper.position, stepper.problem, stepper.result
    if position is None or problem is None or result is None:
        return
    search, tree = position.search, position.step.tree
    ended = "a plan" if result.status is Status.FOUND else status_text(result.status)
    cost = f", {cost_text(result)}" if result else ""
    text = cost_text(result) if result and not result.optimal else ended + cost
    yield PanelRow("Ends with", text, "text" if result else "fails")
    yield PanelRow("Expansions", f"{result.expanded:,}", "text")
    if not search.is_single_run:
        yield from _plan_rows(search, result)
    elif result and not result.optimal:
        yield from _unproved_rows(tree)
    if session.live is not None and (audit := session.live.audit) and problem.from_game:
        yield note(audit.notice)
        yield note(audit.summary, "dim" if audit.is_ok else "fails")
    elif stepper.cannot_repeat:
        yield PanelRow("The game’s search", "cannot be repeated", "changed")
    elif problem.from_game and not problem.is_varied:
        if stepper.matches_record:
            yield PanelRow("The game’s search", "✓ the same", "holds")
        else:
            yield PanelRow("The game’s search", "✗ differs", "fails")
    answers = tree.trace.original_context.answers
    if isinstance(answers, RecordedAnswers) and answers.assumed:
        names = ", ".join(f"{name}()" for name in sorted(answers.assumed))
        yield note(f"Not recorded for some states, so assumed: {names}.", "changed")


def _plan_rows(search: SearchSnapshot, result: Plan) -> Iterator[PanelRow]:
    for number, plan in enumerate(search.plans, 1):
        cost = f"cost {format_amount(plan.cost / MICRO)}"
        yield PanelRow(f"Plan {number}, at step {plan.step:,}", cost, "plan", payload=plan)
    yield note(stop_reason_text(search, result) if result else f"It stopped with {result}.")


def _unproved_rows(tree: SearchTree) -> Iterator[PanelRow]:
    """Yield rows that say why a single run's plan is not proved to be the cheapest."""
    if tree.trace.options.heuristic.admissible:
        yield note("Only the nearest targets were searched, so a cheaper plan may exist.")
        return
    yield note("This heuristic may overestimate, so a cheaper plan may exist.")
    if too_high := [node for node in tree.plan if tree.overestimate(node) is not None]:
        text = f"at {format_count(len(too_high), 'node')} of the plan"
        yield PanelRow("⚠ h is too high", text, "fails", "fails", payload=too_high[0])


def _new_plan_rows(position: SearchPosition) -> Iterator[PanelRow]:
    """If the step at `position` finds a plan, yield rows that compare it with the one before."""
    plans = position.plans
    if not plans or plans[-1].step != position.number:
        return
    plan, cost = plans[-1], format_amount(plans[-1].cost / MICRO)
    yield heading("A cheaper plan" if len(plans) > 1 else "The first plan", f"plan {len(plans)}")
    if len(plans) == 1:
        yield PanelRow(f"cost {cost}", format_count(len(plan.steps), "step"), colour="plan")
    else:
        before = plans[-2].cost
        saving = f"saves {format_amount((before - plan.cost) / MICRO)}"
        yield PanelRow(f"cost {format_amount(before / MICRO)} → {cost}", saving, "holds", "plan")
        yield from _plan_change_rows(position.search.changes(len(plans) - 1))
    yield note(keep_repeats_together(" › ".join(map(str, fold_steps(plan.steps)))))


def _plan_change_rows(changes: list[PlanChange]) -> Iterator[PanelRow]:
    for action, added, _, saving in changes:
        if added or saving:
            verb = "added" if added > 0 else "dropped" if added else "new cost of"
            cost = f"{'−' if saving > 0 else '+' if saving else ''}{format_amount(abs(saving))}"
            text = f"{verb} {repeated_action_label(action, abs(added) or 1)}"
            yield PanelRow(text, cost, "holds" if saving > 0 else "dim")
    if moved := [repeated_action_label(c.action, c.moved) for c in changes if c.moved]:
        yield note(keep_repeats_together(f"moved {', '.join(moved)}"), "text")
