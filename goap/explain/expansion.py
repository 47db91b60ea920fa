"""One step of a search: what became of each action, and the step in a sentence.

The trace stores only the nodes that were kept. The rest is worked out here, when it is asked for.
"""

from dataclasses import dataclass
from enum import StrEnum

from goap.model.actions import Action
from goap.model.errors import GoapError
from goap.model.replay import Refusal, attempt
from goap.model.state import State
from goap.model.values import show
from goap.search.screening import needs
from goap.search.search import Search
from goap.search.trace import Node, Trace


class Fate(StrEnum):
    NEW = "new"
    IMPROVED = "improved"
    """A better way to a state that was known."""
    DEAD_END = "dead end"
    DUPLICATE = "duplicate"
    """Dropped: a node already reaches that state, and no worse."""
    BLOCKED = "blocked"
    UNAVAILABLE = "unavailable"
    TOO_DEEP = "too deep"
    SET_ASIDE = "set aside"
    DISABLED = "disabled"


@dataclass(frozen=True, slots=True)
class Trial:
    action: str
    fate: Fate
    detail: str
    """A few words to show beside the action's name: `new, f 7`, `needs HasWood`."""
    node: Node | None = None
    """The node that it made, or for a duplicate the node that was there first."""
    g: float | None = None
    """The cost of the path through this action, if it can run."""


@dataclass(frozen=True, slots=True)
class StepAccount:
    step: int
    node: Node
    reached_goal: bool
    trials: tuple[Trial, ...]
    """Every action of the domain, those that ran first. Empty at the goal."""
    headline: str
    """`Took GetAxe: it has the lowest f, 7.`"""
    sequel: str
    """`2 actions can run from here: ChopWood is new, Sleep is a dead end.`"""


def account(search: Search, step: int) -> StepAccount:
    """What happened at `step`, counted from 1, of a forward search."""
    trace = search.trace
    if trace.backward:
        raise GoapError("only the steps of a forward search can be explained")
    node = trace.node(trace.expansion(step).node)
    state = trace.state(node.id)
    headline = f"Took {node.action or 'the start'}: it has the lowest f, {show(node.f)}."
    if state.holds(trace.task.domain.goals[search.goal].wants, trace.context):
        steps = _counted(len(trace.path(node.id)) - 1, "step")
        sequel = f"It meets {search.goal}: a plan of {steps} that costs {show(node.g)}."
        return StepAccount(step, node, True, (), headline, sequel)
    tried = _Step(search, step, node, state)
    trials = sorted(map(tried.trial, trace.task.domain.actions.values()), key=_prominence)
    return StepAccount(step, node, False, tuple(trials), headline, _sequel(trials))


class _Step:
    def __init__(self, search: Search, step: int, node: Node, state: State) -> None:
        self._trace: Trace = search.trace
        self._options = search.options
        self._node = node
        self._state = state
        children = self._trace.expansion(step).children
        self._children = {child.action: child for child in map(self._trace.node, children)}
        self._size = children.stop
        self._depth = self._depth_of(node.id)

    def trial(self, action: Action) -> Trial:
        name, trace = action.name, self._trace
        if name in self._options.disabled:
            return Trial(name, Fate.DISABLED, "switched off")
        if name not in trace.actions:
            return Trial(name, Fate.SET_ASIDE, "set aside: cannot help")
        outcome = attempt(trace.task.domain, action, self._state, trace.context)
        if isinstance(outcome, Refusal):
            if outcome.condition is None:
                return Trial(name, Fate.UNAVAILABLE, outcome.reason)
            return Trial(name, Fate.BLOCKED, needs(outcome.condition, self._state))
        g = round(self._node.g + outcome.cost, 6)
        if self._depth == self._options.limits.max_depth:
            return Trial(name, Fate.TOO_DEEP, "cut: past max_depth", g=g)
        rivals = [trace.node(at) for at in trace.arrivals(outcome.state) if at < self._size]
        child = self._children.get(name)
        if child is None:
            return self._dropped(name, g, rivals)
        if child.h == float("inf"):
            return Trial(name, Fate.DEAD_END, "dead end: no way to the goal", child, g)
        if rivals[0].id < child.id:
            return Trial(name, Fate.IMPROVED, f"a better way, f {show(child.f)}", child, g)
        return Trial(name, Fate.NEW, f"new, f {show(child.f)}", child, g)

    def _dropped(self, name: str, g: float, rivals: list[Node]) -> Trial:
        capped = self._options.limits.max_depth is not None
        for rival in sorted(rivals, key=lambda rival: rival.g):
            if rival.h == float("inf"):
                return Trial(name, Fate.DUPLICATE, "a known dead end", rival, g)
            if rival.g <= g and not (capped and self._depth_of(rival.id) > self._depth + 1):
                return Trial(name, Fate.DUPLICATE, f"already reached for {show(rival.g)}", rival, g)
        return Trial(name, Fate.UNAVAILABLE, "unavailable: the total cost overflows")

    def _depth_of(self, node: int) -> int:
        return len(self._trace.path(node)) - 1


def _prominence(trial: Trial) -> int:
    return list(Fate).index(trial.fate)


def _sequel(trials: list[Trial]) -> str:
    ran = [trial for trial in trials if trial.g is not None]
    if not ran:
        return "No action that helps can run from here."
    phrases = {
        Fate.NEW: ("is new", "are new"),
        Fate.IMPROVED: ("is a better way to a known state", "are better ways to known states"),
        Fate.DEAD_END: ("is a dead end", "are dead ends"),
        Fate.DUPLICATE: ("leads to a state already reached", "lead to states already reached"),
        Fate.TOO_DEEP: ("is past max_depth", "are past max_depth"),
    }
    parts = []
    for fate, (one, many) in phrases.items():
        names = [trial.action for trial in ran if trial.fate is fate]
        if names:
            parts.append(f"{names[0]} {one}" if len(names) == 1 else f"{len(names)} {many}")
    return f"{_counted(len(ran), 'action')} can run from here: {', '.join(parts)}."


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
