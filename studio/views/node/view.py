"""Shows the node that was picked, or else the one just expanded."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Final

from PySide6.QtGui import QAction

from goap.analysis.notation import signed
from goap.explain.absence import exclusion
from goap.explain.expansion import Trial
from goap.explain.outcomes import Fate
from goap.model.terms import reads
from goap.model.values import MICRO
from goap.search.goal_queries import needs
from goap.search.portfolio import Improvement
from goap.search.result import MOST_UNFOLDED_STEPS, fold_steps
from studio.models.debugger.problem import Problem
from studio.models.debugger.tree import Standing, Step, Tree
from studio.models.debugger.wording import amount, arrival, listed, node_status, run_name, unbroken
from studio.models.inquiry import testimony
from studio.models.rows import Ink, Row, condition_row, heading, note, section, title
from studio.models.session import Session
from studio.views.node.estimate import estimate_rows
from studio.views.node.outcome import improvement_rows, outcome_rows
from studio.widgets.panel import Panel
from studio.widgets.stage import button_row

_MOST_IN_PATH: Final = 6
_MARKS: Final[dict[Fate, tuple[str, Ink]]] = {
    Fate.NEW: ("✓ ", "holds"),
    Fate.IMPROVED: ("✓ ", "holds"),
    Fate.REOPENED: ("✓ ", "holds"),
    Fate.WAITING: ("✓ ", "selection"),
    Fate.DUPLICATE: ("✓ ", "dim"),
    Fate.DEAD_END: ("✗ ", "fails"),
    Fate.TOO_DEAR: ("✗ ", "dim"),
    Fate.TOO_DEEP: ("✗ ", "fails"),
    Fate.BLOCKED: ("✗ ", "fails"),
    Fate.UNAVAILABLE: ("✗ ", "fails"),
}
_LEFT_OUT: Final = {
    Fate.UNHELPFUL: "Provide no open condition",
    Fate.OFF_LIST: "Not tried, as they are off the shopping list",
    Fate.SET_ASIDE: "Set aside, as they cannot help",
}
_CACHED: Final = note(
    "From the cache: an earlier search was alike in all but the dimmed facts.", "changed"
)
_TODAYS: Final = note(
    "This is today’s search from the same state. The game’s was made by another version of the "
    "planner, and cannot be repeated.",
    "changed",
)


class NodeView(Panel):
    def __init__(self, session: Session, on_a_node: Sequence[QAction]) -> None:
        super().__init__(session, "Node")
        self.column.addLayout(button_row(*on_a_node))

    def rows(self) -> list[Row]:
        stepper = self.session.stepper
        position, node, problem = stepper.position, stepper.node, stepper.problem
        if position is None or problem is None:
            return []
        step, is_long = position.step, not position.search.is_plain
        tree, account = step.tree, step.account(node)
        taken = f"taken at step {position.step_in_search(account.step):,}" if account else ""
        estimate = [*estimate_rows(problem, tree, node)]
        outcome = section("The whole search", outcome_rows(self.session))
        outcome_leads = is_long and position.is_last and stepper.picked is None
        vacant = problem.vacant
        trials = [
            _told(problem, tree, node, t) for t in step.trials(node) if t.action not in vacant
        ]
        able = [trial for trial in trials if trial.g is not None]
        return [
            *([_TODAYS] if stepper.cannot_repeat else []),
            *(outcome if outcome_leads else []),
            *(improvement_rows(position) if is_long and stepper.picked is None else []),
            heading("Node", taken),
            title(tree.name(node), *node_status(step, node)),
            *([_CACHED] if problem.cached and not problem.is_varied else []),
            *_way(problem, tree, node),
            *([Row("Run", run_name(tree), "text")] if is_long else []),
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

    def _left_out(self, problem: Problem, trials: Sequence[Trial]) -> Iterator[Row]:
        session, groups = self.session, defaultdict[str, list[str]](list)
        if names := [trial.action for trial in trials if trial.fate is Fate.DISABLED]:
            choice, domain = session.moment and session.moment.choice, problem.domain
            domain = domain.given(mode=choice.mode) if choice else domain
            game = testimony(session.live, session.games_moment)
            for name in names:
                groups[exclusion(domain, problem.record.goal, name, game)].append(name)
        for why, some in groups.items():
            yield note(f"{why[0].upper()}{why[1:]}: {listed(some, ', ')}.")

    def selected(self) -> Hashable:
        return None

    def choose(self, target: Hashable) -> None:
        if isinstance(target, Improvement):
            self.session.stepper.go_to(target.step)
        elif isinstance(target, int):
            self.session.stepper.pick(target)
        else:
            super().choose(target)


def _way(problem: Problem, tree: Tree, node: int) -> Iterator[Row]:
    actions = [*problem.trail, *tree.actions_to(node)]
    if len(actions) > MOST_UNFOLDED_STEPS:
        way = [tree.name(0), *map(str, fold_steps(actions))]
    else:
        way = [tree.name(0), *problem.trail, *map(tree.name, tree.path(node)[1:])]
    if len(way) > 1:
        shown = way if len(way) <= _MOST_IN_PATH else ["…", *way[-_MOST_IN_PATH:]]
        yield note(unbroken((" ← " if problem.backward else " › ").join(shown)))


def _costs(tree: Tree, node: int) -> Row:
    g, h, f = map(amount, tree.costs(node))
    if tree.trace.beam is not None:
        return Row(f"g {g} + {amount(tree.trace.beam.weight)} × h {h}", f"f {f}", "text")
    if tree.is_greedy:
        return Row(f"g {g} so far", f"h {h} to go", "text")
    return Row(f"g {g} so far + h {h} to go", f"f {f}", "text")


def _remarks(step: Step, node: int) -> Iterator[Row]:
    tree = step.tree
    if tree.trace.beam is not None and step.standing(node) is Standing.PRUNED:
        ceiling = int(tree.ceilings[tree.left[node]])
        if tree.g[node] >= ceiling:
            yield note(f"Pruned: a known plan costs only {amount(ceiling / MICRO)}.")
        else:
            width = tree.trace.beam.width
            yield note(f"Pruned: {width:,} nodes of layer {tree.layer[node]:,} ranked higher.")
    if how := arrival(tree, node):
        old = tree.displaced(node)[0]
        was = f"was {amount(tree.costs(old)[0])}, by {tree.name(old)}"
        yield Row(how.capitalize(), was, "holds", target=old)
    if (rest := tree.overestimate(node)) is not None:
        yield note(f"⚠ h overestimates: the plan’s rest costs only {amount(rest)}.", "fails")


def _wants(problem: Problem, tree: Tree, node: int) -> Iterator[Row]:
    if not (trace := tree.trace).backward:
        yield heading("Goal", tree.goal)
        wants = (
            problem.as_declared(t, trace.start) for t in trace.task.domain.goals[tree.goal].wants
        )
        rows = (condition_row(term, tree.state(node), trace.context) for term in wants)
        yield from sorted(rows, key=lambda row: row.value_ink == "holds")


def _told(problem: Problem, tree: Tree, node: int, trial: Trial) -> Trial:
    if trial.condition is None or problem.record.seats is None:
        return trial
    condition = problem.as_declared(trial.condition, state := tree.state(node))
    return replace(trial, detail=needs(condition, state) if reads(condition) else "unsuited target")


def _unable(trials: Sequence[Trial]) -> Iterator[Row]:
    yield from (_trial(trial) for trial in trials if trial.g is None and trial.fate in _MARKS)
    for fate, reason in _LEFT_OUT.items():
        if names := [trial.action for trial in trials if trial.fate is fate]:
            yield note(f"{reason}: {listed(names, ', ')}.")


def _trial(trial: Trial) -> Row:
    mark, ink = _MARKS[trial.fate]
    return Row(trial.label, mark + signed(trial.detail), ink, target=trial.node)
