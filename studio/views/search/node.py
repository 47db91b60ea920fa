"""A forward node's state, with what its action changed; or a backward node's open conditions."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Final

from PySide6.QtGui import QAction

from goap.analysis.notation import format_short, format_symbols
from goap.explain.estimates import EstimateShare, ShoppingListLine
from goap.explain.excluded_actions import why_excluded
from goap.explain.expansion import ActionAttempt, AttemptOutcome, repeated_action_label
from goap.explain.steps import PlanChange
from goap.expr.terms import reads
from goap.expr.values import MICRO
from goap.search.callbacks import RecordedAnswers
from goap.search.goal_queries import describe_unmet
from goap.search.heuristics.table import Heuristic
from goap.search.portfolio import Improvement
from goap.search.result import (
    MAX_UNFOLDED_STEPS,
    Plan,
    Status,
    fold_steps,
    format_count,
)
from studio.models.debugger.problem import SteppedProblem
from studio.models.debugger.snapshot import SearchPosition, SearchSnapshot
from studio.models.debugger.text import (
    cost_text,
    format_amount,
    heuristic_name,
    improvement_text,
    join_names,
    keep_repeats_together,
    node_status_text,
    run_name,
    stop_reason_text,
)
from studio.models.debugger.tree import NodeStatus, SearchTree, TreeStep
from studio.models.explanations import runtime_exclusions
from studio.models.notifier import Topic
from studio.models.rows import (
    ColourRole,
    PanelRow,
    condition_row,
    heading,
    note,
    section,
    title,
)
from studio.models.session import Session
from studio.widgets.containers import button_row
from studio.widgets.row_list_view import RowListView

# MERGED: The rows that say where a node's h comes from.

_MOST_ON_A_LINE: Final = 36
"""In characters. A longer need has its actions on a line of their own."""
_METHODS: Final = {
    Heuristic.BLIND: "The goal is not met, so at least the cheapest action is needed.",
    Heuristic.COUNT: "One for each condition that is not met.",
}


def estimate_rows(problem: SteppedProblem, tree: SearchTree, node: int) -> Iterator[PanelRow]:
    (shares, rest), heuristic = tree.estimate(node), tree.trace.options.heuristic
    yield heading(f"Why h is {format_amount(tree.costs(node)[1])}", heuristic_name(heuristic))
    if not shares:
        yield note("It sees nothing left to do.")
    elif heuristic in _METHODS:
        yield note(_METHODS[heuristic])
    for share in shares:
        term = share.condition and problem.as_declared(share.condition, tree.trace.start)
        condition = format_short(term) if term else ""
        if isinstance(share, ShoppingListLine):
            yield from _need(share, condition)
        else:
            yield from _share(share, condition, problem.unused_variants)
    if rest:
        yield PanelRow("and more", format_amount(rest), colour="dim")
    varying = {action.name for action in tree.trace.task.actions if action.cost is not None}
    if any(
        isinstance(share, EstimateShare) and varying.intersection(share.actions) for share in shares
    ):
        yield note("A cost that varies counts as its least, and an effect as its most helpful.")


def _share(share: EstimateShare, condition: str, vacant: frozenset[str]) -> Iterator[PanelRow]:
    actions = join_names([name for name in share.actions if name not in vacant], " or ")
    text = condition + (actions and f", by {actions}") if condition else actions
    if share.cost == float("inf"):
        yield PanelRow(text, "✗ out of reach", "fails")
    else:
        yield PanelRow(text, format_amount(share.cost), "text")
    if share.priced_as:
        yield note(f"Priced as {share.priced_as}: h does not tell them apart.", indent=1)


def _need(need: ShoppingListLine, condition: str) -> Iterator[PanelRow]:
    cost = format_amount(need.cost)
    if not need.uses:
        yield PanelRow("a shortage that nothing meets", cost, "text")
    elif need.is_switch:
        yield PanelRow(f"a switch for {need.uses[0][0]}", cost, "text")
        yield note(f"to {condition}", indent=1)
    else:
        what = f"needs {need.shortage or condition}"
        how = ", ".join(f"{count:,} × {name}" if count > 1 else name for name, count in need.uses)
        if len(line := f"{what}: {how}") <= _MOST_ON_A_LINE:
            yield PanelRow(line, cost, "text")
        else:
            yield PanelRow(what, cost, "text")
            yield note(how, indent=1)


# MERGED: The plans that the search finds, how it ends, and whether that is what the game got.


def outcome_rows(session: Session) -> Iterator[PanelRow]:
    stepper = session.stepper
    position, problem, result = stepper.position, stepper.problem, stepper.result
    if position is None or problem is None or result is None:
        return
    search, tree = position.search, position.step.tree
    ended = "a plan" if result.status is Status.FOUND else result.status.replace("_", " ")
    cost = f", {cost_text(result)}" if result else ""
    said = cost_text(result) if result and not result.optimal else ended + cost
    yield PanelRow("Ends with", said, "text" if result else "fails")
    yield PanelRow("Expansions", f"{result.expanded:,}", "text")
    if not search.is_single_run:
        yield from _plans(search, result)
    elif result and not result.optimal:
        yield from _why_unproved(tree)
    if session.live is not None and (audit := session.live.audit) and problem.from_game:
        yield note(audit.notice)
        yield note(audit.summary, "dim" if audit.is_ok else "fails")
    elif stepper.cannot_repeat:
        yield PanelRow("The game’s search", "cannot be repeated", "changed")
    elif problem.from_game and not problem.is_varied:
        same = stepper.matches_record
        yield PanelRow(
            "The game’s search", "✓ the same" if same else "✗ differs", "holds" if same else "fails"
        )
    if (
        isinstance(answers := tree.trace.original_context.answers, RecordedAnswers)
        and answers.assumed
    ):
        names = ", ".join(f"{name}()" for name in sorted(answers.assumed))
        yield note(f"Assumed, where the game’s answer was never recorded: {names}.", "changed")


def improvement_rows(position: SearchPosition) -> Iterator[PanelRow]:
    """At a step that finds a plan: that plan, against the one before it."""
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
        yield from _changes(position.search.changes(len(plans) - 1))
    yield note(keep_repeats_together(" › ".join(map(str, fold_steps(plan.steps)))))


def _changes(changes: list[PlanChange]) -> Iterator[PanelRow]:
    for action, added, _, saving in changes:
        if added or saving:
            verb = "added" if added > 0 else "dropped" if added else "new cost of"
            cost = f"{'−' if saving > 0 else '+' if saving else ''}{format_amount(abs(saving))}"
            text = f"{verb} {repeated_action_label(action, abs(added) or 1)}"
            yield PanelRow(text, cost, "holds" if saving > 0 else "dim")
    if moved := [
        repeated_action_label(change.action, change.moved) for change in changes if change.moved
    ]:
        yield note(keep_repeats_together(f"moved {', '.join(moved)}"), "text")


def _plans(search: SearchSnapshot, result: Plan) -> Iterator[PanelRow]:
    for number, plan in enumerate(search.plans, 1):
        cost = f"cost {format_amount(plan.cost / MICRO)}"
        yield PanelRow(f"Plan {number}, at step {plan.step:,}", cost, "plan", target=plan)
    yield note(stop_reason_text(search, result) if result else f"It stopped with {result}.")


def _why_unproved(tree: SearchTree) -> Iterator[PanelRow]:
    if tree.trace.options.heuristic.admissible:
        yield note("Targets that nearest left out may allow a cheaper plan.")
        return
    yield note("This heuristic may overestimate, so a cheaper plan may exist.")
    if over := [node for node in tree.plan if tree.overestimate(node) is not None]:
        said = f"at {format_count(len(over), 'node')} of the plan"
        yield PanelRow("⚠ h is too high", said, "fails", "fails", target=over[0])


# MERGED: Shows the node that was picked, or else the one just expanded.

_MOST_IN_PATH: Final = 6
_MARKS: Final[dict[AttemptOutcome, tuple[str, ColourRole]]] = {
    AttemptOutcome.NEW: ("✓ ", "holds"),
    AttemptOutcome.IMPROVED: ("✓ ", "holds"),
    AttemptOutcome.REOPENED: ("✓ ", "holds"),
    AttemptOutcome.WAITING: ("✓ ", "selection"),
    AttemptOutcome.DUPLICATE: ("✓ ", "dim"),
    AttemptOutcome.DEAD_END: ("✗ ", "fails"),
    AttemptOutcome.TOO_DEAR: ("✗ ", "dim"),
    AttemptOutcome.TOO_DEEP: ("✗ ", "fails"),
    AttemptOutcome.BLOCKED: ("✗ ", "fails"),
    AttemptOutcome.UNAVAILABLE: ("✗ ", "fails"),
}
_LEFT_OUT: Final = {
    AttemptOutcome.UNHELPFUL: "Provide no open condition",
    AttemptOutcome.OFF_LIST: "Not tried, as they are off the shopping list",
    AttemptOutcome.SET_ASIDE: "Set aside, as they cannot help",
}
_CACHED: Final = note(
    "From the cache: an earlier search was alike in all but the dimmed facts.", "changed"
)
_TODAYS: Final = note(
    "This is today’s search from the same state. The game’s was made by another version of the "
    "planner, and cannot be repeated.",
    "changed",
)


class NodeView(RowListView):
    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.SEARCH

    def __init__(self, session: Session, on_a_node: Sequence[QAction]) -> None:
        super().__init__(session, "Node")
        self.column.addLayout(button_row(*on_a_node))

    def rows(self) -> list[PanelRow]:
        stepper = self.session.stepper
        position, node, problem = stepper.position, stepper.node, stepper.problem
        if position is None or problem is None:
            return []
        step, is_long = position.step, not position.search.is_single_run
        tree, account = step.tree, step.expansion(node)
        taken = f"taken at step {position.step_in_search(account.step):,}" if account else ""
        estimate = [*estimate_rows(problem, tree, node)]
        outcome = section("The whole search", outcome_rows(self.session))
        outcome_leads = is_long and position.is_last and stepper.selected_node is None
        vacant = problem.unused_variants
        trials = [
            _told(problem, tree, node, t) for t in step.attempts(node) if t.action not in vacant
        ]
        able = [trial for trial in trials if trial.g is not None]
        return [
            *([_TODAYS] if stepper.cannot_repeat else []),
            *(outcome if outcome_leads else []),
            *(improvement_rows(position) if is_long and stepper.selected_node is None else []),
            heading("Node", taken),
            title(tree.name(node), *node_status_text(step, node)),
            *([_CACHED] if problem.cached and not problem.is_varied else []),
            *_way(problem, tree, node),
            *([PanelRow("Run", run_name(tree), "text")] if is_long else []),
            _costs(tree, node),
            *_remarks(step, node),
            *(estimate if tree.trace.guided else []),
            *section("Actions tried" if account else "Actions", map(_trial, able)),
            *_wants(problem, tree, node),
            *([] if tree.trace.guided else estimate),
            *([] if outcome_leads else outcome),
            *section("Actions that cannot be taken", _unable(trials)),
            *section("Actions left out", self._left_out(problem, trials)),
        ]

    def _left_out(
        self, problem: SteppedProblem, trials: Sequence[ActionAttempt]
    ) -> Iterator[PanelRow]:
        session, groups = self.session, defaultdict[str, list[str]](list)
        if names := [trial.action for trial in trials if trial.outcome is AttemptOutcome.DISABLED]:
            choice, domain = session.moment and session.moment.choice, problem.domain
            domain = domain.given(mode=choice.mode) if choice else domain
            game = runtime_exclusions(session.live, session.game_moment)
            for name in names:
                groups[why_excluded(domain, problem.record.goal, name, game)].append(name)
        for why, some in groups.items():
            yield note(f"{why[0].upper()}{why[1:]}: {join_names(some, ', ')}.")

    def selected(self) -> Hashable:
        return None

    def choose(self, target: Hashable) -> None:
        if isinstance(target, Improvement):
            self.session.stepper.go_to(target.step)
        elif isinstance(target, int):
            self.session.stepper.select_node(target)
        else:
            super().choose(target)


def _way(problem: SteppedProblem, tree: SearchTree, node: int) -> Iterator[PanelRow]:
    actions = [*problem.prior_actions, *tree.actions_to(node)]
    if len(actions) > MAX_UNFOLDED_STEPS:
        way = [tree.name(0), *map(str, fold_steps(actions))]
    else:
        way = [tree.name(0), *problem.prior_actions, *map(tree.name, tree.path(node)[1:])]
    if len(way) > 1:
        shown = way if len(way) <= _MOST_IN_PATH else ["…", *way[-_MOST_IN_PATH:]]
        yield note(keep_repeats_together((" ← " if problem.backward else " › ").join(shown)))


def _costs(tree: SearchTree, node: int) -> PanelRow:
    g, h, f = map(format_amount, tree.costs(node))
    if tree.trace.beam is not None:
        return PanelRow(
            f"g {g} + {format_amount(tree.trace.beam.weight)} × h {h}", f"f {f}", "text"
        )
    if tree.is_greedy:
        return PanelRow(f"g {g} so far", f"h {h} to go", "text")
    return PanelRow(f"g {g} so far + h {h} to go", f"f {f}", "text")


def _remarks(step: TreeStep, node: int) -> Iterator[PanelRow]:
    tree = step.tree
    if tree.trace.beam is not None and step.status(node) is NodeStatus.PRUNED:
        ceiling = int(tree.ceilings[tree.removed_at[node]])
        if tree.g[node] >= ceiling:
            yield note(f"Pruned: a known plan costs only {format_amount(ceiling / MICRO)}.")
        else:
            width = tree.trace.beam.width
            yield note(f"Pruned: {width:,} nodes of layer {tree.layer[node]:,} ranked higher.")
    if how := improvement_text(tree, node):
        old = tree.replaced_nodes(node)[0]
        was = f"was {format_amount(tree.costs(old)[0])}, by {tree.name(old)}"
        yield PanelRow(how.capitalize(), was, "holds", target=old)
    if (rest := tree.overestimate(node)) is not None:
        yield note(f"⚠ h overestimates: the plan’s rest costs only {format_amount(rest)}.", "fails")


def _wants(problem: SteppedProblem, tree: SearchTree, node: int) -> Iterator[PanelRow]:
    if not (trace := tree.trace).backward:
        yield heading("Goal", tree.goal)
        wants = (
            problem.as_declared(t, trace.start) for t in trace.task.domain.goals[tree.goal].wants
        )
        rows = (condition_row(term, tree.state(node), trace.context) for term in wants)
        yield from sorted(rows, key=lambda row: row.value_colour == "holds")


def _told(
    problem: SteppedProblem, tree: SearchTree, node: int, trial: ActionAttempt
) -> ActionAttempt:
    if trial.condition is None or problem.record.slot_shape is None:
        return trial
    condition = problem.as_declared(trial.condition, state := tree.state(node))
    return replace(
        trial, detail=describe_unmet(condition, state) if reads(condition) else "unsuited target"
    )


def _unable(trials: Sequence[ActionAttempt]) -> Iterator[PanelRow]:
    yield from (_trial(trial) for trial in trials if trial.g is None and trial.outcome in _MARKS)
    for fate, reason in _LEFT_OUT.items():
        if names := [trial.action for trial in trials if trial.outcome is fate]:
            yield note(f"{reason}: {join_names(names, ', ')}.")


def _trial(trial: ActionAttempt) -> PanelRow:
    mark, ink = _MARKS[trial.outcome]
    return PanelRow(trial.label, mark + format_symbols(trial.detail), ink, target=trial.node)
