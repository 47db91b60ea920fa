"""Shows the node that was picked, or else the one just expanded."""

from collections.abc import Hashable, Iterator
from typing import Final

from goap.explain.expansion import Fate, Trial
from goap.search.result import Status
from studio.models.rows import Ink, Row, condition_row, heading, note, section, title
from studio.models.session import Session
from studio.models.tree import Step, amount
from studio.models.wording import heuristic_name, node_status
from studio.widgets.panel import Panel

_MOST_IN_PATH: Final = 6
_MARKS: Final[dict[Fate, tuple[str, Ink]]] = {
    Fate.NEW: ("✓ ", "holds"),
    Fate.IMPROVED: ("✓ ", "holds"),
    Fate.DUPLICATE: ("✓ ", "dim"),
    Fate.DEAD_END: ("✗ ", "fails"),
    Fate.BLOCKED: ("✗ ", "fails"),
    Fate.UNAVAILABLE: ("✗ ", "fails"),
}


class NodeView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Node")

    def rows(self) -> list[Row]:
        step, node = self.session.stepper.step, self.session.stepper.node
        if step is None:
            return []
        tree, account = step.tree, step.account(node)
        goal = tree.trace.task.domain.goals[tree.search.goal]
        wants = (condition_row(term, tree.state(node), tree.trace.context) for term in goal.wants)
        return [
            heading("Node", f"taken at step {account.step:,}" if account else ""),
            title(tree.name(node), *node_status(step, node)),
            *_path(step, node),
            Row("g, the cost so far", amount(tree.g[node]), "text"),
            Row(f"h, by {heuristic_name(tree.search.heuristic)}", amount(tree.h[node]), "text"),
            Row("f, their sum", amount(tree.f[node]), "text"),
            heading("Goal", goal.name),
            *wants,
            *section("Actions tried", _trial_rows(account.trials if account else ())),
            *section("The whole search", self._outcome(step)),
        ]

    def selected(self) -> Hashable:
        return None

    def choose(self, target: Hashable) -> None:
        if isinstance(target, int):
            self.session.stepper.pick(target)
        else:
            super().choose(target)

    def _outcome(self, step: Step) -> Iterator[Row]:
        result = step.tree.result
        if result is None:
            return
        cost = "" if result.cost is None else f", cost {amount(result.cost)}"
        ended = "a plan" if result.status is Status.FOUND else result.status.replace("_", " ")
        yield Row("Ends with", ended + cost, "text" if result else "fails")
        yield Row("Expansions", f"{result.expanded:,}", "text")
        if result and not result.optimal:
            yield note("This heuristic may overestimate, so a cheaper plan may exist.")
        if self.session.live is not None:
            same = self.session.stepper.faithful
            yield Row("The game’s search", *(("✓ the same", "holds") if same else ("differs",)))


def _path(step: Step, node: int) -> Iterator[Row]:
    path = step.tree.path(node)
    if len(path) > 1:
        earlier = [f"{len(path) - _MOST_IN_PATH:,} more"] if len(path) > _MOST_IN_PATH else []
        yield note(" › ".join([*earlier, *map(step.tree.name, path[-_MOST_IN_PATH:])]))


def _trial_rows(trials: tuple[Trial, ...]) -> Iterator[Row]:
    for trial in trials:
        if trial.fate is not Fate.SET_ASIDE:
            mark, ink = _MARKS.get(trial.fate, ("", "dim"))
            yield Row(trial.action, mark + trial.detail, ink, target=trial.node and trial.node.id)
    if aside := [trial.action for trial in trials if trial.fate is Fate.SET_ASIDE]:
        yield note(f"Set aside, as they cannot help: {', '.join(aside)}.")
