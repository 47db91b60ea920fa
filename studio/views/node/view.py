"""Shows the node that was picked, or else the one just expanded."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Final

from PySide6.QtGui import QAction

from goap.analysis.notation import brief, signed
from goap.explain.absence import exclusion
from goap.explain.estimates import Share
from goap.explain.expansion import Trial
from goap.explain.outcomes import Fate
from goap.model.terms import reads
from goap.search.goal_queries import needs
from goap.search.heuristics.table import Heuristic
from studio.models.debugger.problem import Problem
from studio.models.debugger.tree import Step, Tree
from studio.models.debugger.wording import amount, arrival, heuristic_name, node_status
from studio.models.inquiry import testimony
from studio.models.rows import Ink, Row, condition_row, heading, note, section, title
from studio.models.session import Session
from studio.views.node.outcome import outcome_rows
from studio.widgets.panel import Panel
from studio.widgets.stage import button_row

_MOST_IN_PATH: Final = 6
_MOST_NAMES: Final = 8
_MARKS: Final[dict[Fate, tuple[str, Ink]]] = {
    Fate.NEW: ("✓ ", "holds"),
    Fate.IMPROVED: ("✓ ", "holds"),
    Fate.REOPENED: ("✓ ", "holds"),
    Fate.WAITING: ("✓ ", "selection"),
    Fate.DUPLICATE: ("✓ ", "dim"),
    Fate.DEAD_END: ("✗ ", "fails"),
    Fate.TOO_DEEP: ("✗ ", "fails"),
    Fate.BLOCKED: ("✗ ", "fails"),
    Fate.UNAVAILABLE: ("✗ ", "fails"),
}
_LEFT_OUT: Final = {
    Fate.UNHELPFUL: "Provide no open condition",
    Fate.SET_ASIDE: "Set aside, as they cannot help",
}
_CACHED: Final = note(
    "From the cache: an earlier search was alike in all but the dimmed facts.", "changed"
)
_METHODS: Final = {
    Heuristic.BLIND: "The goal is not met, so at least the cheapest action is needed.",
    Heuristic.COUNT: "One for each condition that is not met.",
}


class NodeView(Panel):
    def __init__(self, session: Session, on_a_node: Sequence[QAction]) -> None:
        super().__init__(session, "Node")
        self.column.addLayout(button_row(*on_a_node))

    def rows(self) -> list[Row]:
        stepper = self.session.stepper
        step, node, problem = stepper.step, stepper.node, stepper.problem
        if step is None or problem is None:
            return []
        tree, account = step.tree, step.account(node)
        g, h, f = map(amount, tree.costs(node))
        vacant = problem.vacant
        trials = [
            _told(problem, tree, node, t) for t in step.trials(node) if t.action not in vacant
        ]
        able = [trial for trial in trials if trial.g is not None]
        return [
            heading("Node", f"taken at step {account.step:,}" if account else ""),
            title(tree.name(node), *node_status(step, node)),
            *([_CACHED] if problem.cached and not problem.is_varied else []),
            *_way(problem, tree, node),
            Row(f"g {g} so far + h {h} to go", f"f {f}", "text"),
            *_remarks(step, node),
            *section("Actions tried" if account else "Actions", map(_trial, able)),
            *_wants(problem, tree, node),
            heading(f"Why h is {h}", heuristic_name(problem.heuristic)),
            *_estimate(problem, tree, node),
            *section("The whole search", outcome_rows(self.session)),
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
            yield note(f"{why[0].upper()}{why[1:]}: {_listed(some, ', ')}.")

    def selected(self) -> Hashable:
        return None

    def choose(self, target: Hashable) -> None:
        self.session.stepper.pick(target) if isinstance(target, int) else super().choose(target)


def _way(problem: Problem, tree: Tree, node: int) -> Iterator[Row]:
    path = tree.path(node, _MOST_IN_PATH + 1)
    names = [*problem.trail, *map(tree.name, path[1:])] if path[0] == 0 else map(tree.name, path)
    way = [tree.name(0), *names]
    if len(way) > 1:
        shown = way if len(way) <= _MOST_IN_PATH else ["…", *way[-_MOST_IN_PATH:]]
        yield note((" ← " if problem.backward else " › ").join(shown))


def _remarks(step: Step, node: int) -> Iterator[Row]:
    tree = step.tree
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
            yield note(f"{reason}: {_listed(names, ', ')}.")


def _trial(trial: Trial) -> Row:
    mark, ink = _MARKS[trial.fate]
    return Row(trial.action, mark + signed(trial.detail), ink, target=trial.node)


def _estimate(problem: Problem, tree: Tree, node: int) -> Iterator[Row]:
    (shares, rest), vacant = tree.estimate(node), problem.vacant
    if not shares:
        yield note("It sees nothing left to do.")
    elif problem.heuristic in _METHODS:
        yield note(_METHODS[problem.heuristic])
    for share in shares:
        condition = share.condition and problem.as_declared(share.condition, tree.trace.start)
        actions = tuple(name for name in share.actions if name not in vacant)
        yield _share(share._replace(condition=condition, actions=actions))
        if share.priced_as:
            yield note(f"Priced as {share.priced_as}: h does not tell them apart.", indent=1)
    if rest:
        yield Row("and more", amount(rest), ink="dim")
    varying = {move.name for move in tree.trace.task.actions if move.cost is not None}
    if any(varying.intersection(share.actions) for share in shares):
        yield note("A cost that varies counts as its least, and an effect as its most helpful.")


def _share(share: Share) -> Row:
    condition, actions = share.condition, _listed(share.actions, " or ")
    text = actions if condition is None else brief(condition) + (actions and f", by {actions}")
    if share.cost == float("inf"):
        return Row(text, "✗ out of reach", "fails")
    return Row(text, amount(share.cost), "text")


def _listed(names: Sequence[str], joint: str) -> str:
    more = [f"{len(names) - _MOST_NAMES:,} more"] if len(names) > _MOST_NAMES else []
    return joint.join([*names[:_MOST_NAMES], *more])
