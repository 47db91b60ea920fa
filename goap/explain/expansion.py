"""One step of a search: what became of each action, and the step in a sentence.

The trace stores only the nodes that were kept. The rest is worked out here, when it is asked for.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from goap.explain.outcomes import Fate, Onward, Stopped, is_goal, outcomes_at, repeated
from goap.explain.phrases import counted, rounded
from goap.model.terms import Term
from goap.search.kernel import GOAL_LAYER, MOST_REPEATS
from goap.search.result import FoldedStep
from goap.search.trace import Node, Trace

_PROMINENCE: Final = {fate: rank for rank, fate in enumerate(Fate)}
_PHRASES: Final = {
    Fate.NEW: ("is new", "are new"),
    Fate.IMPROVED: ("is a better way to an open node", "are better ways to open nodes"),
    Fate.REOPENED: ("reopens a closed node", "reopen closed nodes"),
    Fate.DEAD_END: ("is a dead end", "are dead ends"),
    Fate.DUPLICATE: ("leads to a node already reached", "lead to nodes already reached"),
    Fate.TOO_DEAR: ("costs as much as a known plan", "cost as much as a known plan"),
    Fate.TOO_DEEP: ("is past max_depth", "are past max_depth"),
}


@dataclass(frozen=True, slots=True)
class Trial:
    action: str
    fate: Fate
    detail: str
    """A few words to show beside the action's name: `new, f 7`, `needs HasWood`."""
    node: int | None = None
    """The node that it made, or for a duplicate the node that was there first."""
    g: float | None = None
    """The cost of the path through this action, if it can run."""
    condition: Term | None = None
    """The one that failed."""
    repeats: int = 1

    @property
    def label(self) -> str:
        return move_label(self.action, self.repeats)


@dataclass(frozen=True, slots=True)
class StepAccount:
    step: int
    node: int
    trials: tuple[Trial, ...]
    """Every action of the domain, those that ran first, and each repeat. Empty at the goal."""
    headline: str
    """`Took GetAxe: it has the lowest f, 7.`"""
    sequel: str
    """`2 actions can run from here: ChopWood is new, Sleep is a dead end.`"""


def move_label(action: str, repeats: int) -> str:
    """`Chop ×8`, or `Chop`."""
    return str(FoldedStep(action, repeats, 0))


def account(
    trace: Trace, step: int, was_closed: Callable[[int], bool], ceiling: float = math.inf
) -> StepAccount:
    """What happened at a run's `step`, counted from 1.

    `was_closed` is of a node, before that step. In a beam search, `ceiling` is the cost of the
    cheapest plan that was known after it.
    """
    expansion, goal = trace.expansion(step), trace.task.goal_name
    node = trace.node(expansion.node)
    root = "the goal" if trace.backward else "the start"
    name = move_label(node.action or root, node.repeats)
    headline = f"Took {name}: {_why_taken(trace, step, node)}."
    if is_goal(trace, node.id):
        steps = counted(trace.depth(node.id), "step")
        met = "Its conditions hold at the start" if trace.backward else f"It meets {goal}"
        sequel = f"{met}: a plan of {steps} that costs {rounded(node.g)}."
        return StepAccount(step, node.id, (), headline, sequel)
    trials = _Trials(trace, node, expansion.children, was_closed, ceiling).of_every_action()
    return StepAccount(step, node.id, trials, headline, _sequel(trials, trace))


def prospects(trace: Trace, node: int) -> tuple[Trial, ...]:
    """Every action of the domain, at a node that has not been expanded."""
    return _Trials(trace, trace.node(node), None, bool, math.inf).of_every_action()


def _why_taken(trace: Trace, step: int, node: Node) -> str:
    guided, beam = trace.guided, trace.beam
    if guided is None:
        return f"it has the lowest f, {rounded(node.f)}"
    if step == 1:
        return f"{'a beam' if beam else 'greedy'} search begins there, with h {rounded(node.h)}"
    rank = guided.rank(step - 1)
    if beam is None:
        queue = "the nodes that follow the shopping list" if rank else "all open nodes"
        return f"it has the lowest h, {rounded(node.h)}, of {queue}"
    if (layer := guided.layer(node.id)) == GOAL_LAYER:
        return "it ends the cheapest plan that this beam met"
    return f"place {rank:,} of {beam.width:,} in layer {layer:,}, by g + {rounded(beam.weight)} × h"


class _Trials:
    """Works out what each action does at one node. `made` is None until the node is expanded."""

    def __init__(
        self,
        trace: Trace,
        node: Node,
        made: range | None,
        was_closed: Callable[[int], bool],
        ceiling: float,
    ) -> None:
        self._trace, self._node, self._made = trace, node, made
        self._was_closed, self._ceiling = was_closed, ceiling
        self._outcome = outcomes_at(trace, node.id)
        self._children = {(c.action, c.repeats): c for c in map(trace.node, made or ())}
        self._taking_part = {action.name for action in trace.task.enabled_actions}
        cap = trace.max_depth
        self._depth = 0 if cap is None else trace.depth(node.id)
        self._room = math.inf if cap is None else cap - self._depth
        uses = trace.shopping_list(node.id).uses if trace.guided else ()
        self._uses = dict(zip(trace.actions, uses, strict=False))

    def of_every_action(self) -> tuple[Trial, ...]:
        trials = (t for name in self._trace.task.domain.actions for t in self._trials(name))
        return tuple(sorted(trials, key=lambda trial: _PROMINENCE[trial.fate]))

    def _trials(self, name: str) -> Iterator[Trial]:
        trace, uses = self._trace, self._uses.get(name, 0)
        if name in trace.options.disabled:
            yield Trial(name, Fate.DISABLED, "switched off")
        elif name not in self._taking_part:
            yield Trial(name, Fate.SET_ASIDE, "set aside: cannot help")
        elif trace.beam and trace.beam.listed_only and not uses:
            yield Trial(name, Fate.OFF_LIST, "not tried: off the shopping list")
        elif isinstance(once := self._outcome(name), Stopped):
            yield Trial(name, once.fate, once.detail, condition=once.condition)
        else:
            most = min(uses, MOST_REPEATS, self._room)
            if most > 1 and (many := repeated(trace, self._node.id, name, most)):
                yield self._successor(name, many)
            yield self._successor(name, once)

    def _successor(self, name: str, onward: Onward) -> Trial:
        g, node = round(self._node.g + onward.cost, 6), None
        if self._room <= 0:
            capped = self._depth == self._trace.options.limits.max_depth
            fate, detail = Fate.TOO_DEEP, f"cut: past max_{'depth' if capped else 'expansions'}"
        elif self._made is None:
            fate, detail = Fate.WAITING, f"would reach g {rounded(g)}"
        elif child := self._children.get((name, onward.repeats)):
            fate, detail = self._kept(child, [at for at in onward.arrivals if at < child.id])
            node, g = child.id, child.g
        elif g >= self._ceiling:
            fate, detail = Fate.TOO_DEAR, f"too dear: a plan costs {rounded(self._ceiling)}"
        elif duplicate := self._duplicate(onward, g, self._made.stop):
            fate, (detail, node) = Fate.DUPLICATE, duplicate
        else:
            return Trial(name, Fate.UNAVAILABLE, "unavailable: the total cost overflows")
        return Trial(name, fate, detail, node, g, repeats=onward.repeats)

    def _kept(self, child: Node, rivals: list[int]) -> tuple[Fate, str]:
        if math.isinf(child.h):
            return Fate.DEAD_END, "dead end"
        rank = f"h {rounded(child.h)}" if self._trace.guided else f"f {rounded(child.f)}"
        if any(map(self._was_closed, rivals)):
            return Fate.REOPENED, f"reopened, {rank}"
        return (Fate.IMPROVED, f"a better way, {rank}") if rivals else (Fate.NEW, f"new, {rank}")

    def _duplicate(self, onward: Onward, g: float, size: int) -> tuple[str, int] | None:
        """Why a successor gave way to one of the first `size` nodes, and to which."""
        trace = self._trace
        capped = trace.options.limits.max_depth is not None
        rivals = [trace.node(at) for at in onward.arrivals if at < size]
        for rival in sorted(rivals, key=lambda rival: rival.g):
            if math.isinf(rival.h):
                return "a known dead end", rival.id
            deeper = capped and trace.depth(rival.id) > self._depth + onward.repeats
            if rival.g <= g and not deeper:
                return f"already reached for {rounded(rival.g)}", rival.id
        if rivals and trace.guided and not trace.beam:
            return "closed: greedy never reopens", rivals[-1].id
        return None


def _sequel(trials: Sequence[Trial], trace: Trace) -> str:
    ran = [trial for trial in trials if trial.g is not None]
    can = "can come before this" if trace.backward else "can run from here"
    if not ran:
        listed_only = trace.beam is not None and trace.beam.listed_only
        return f"No action {'on the shopping list' if listed_only else 'that helps'} {can}."
    parts = []
    for fate, (one, many) in _PHRASES.items():
        if names := [trial.label for trial in ran if trial.fate is fate]:
            subject = "all" if len(names) == len(ran) else str(len(names))
            few = " and ".join(names) if len(names) <= 2 else subject
            parts.append(f"{few} {one if len(names) == 1 else many}")
    moves = counted(len(ran), "move" if trace.guided else "action")
    return f"{moves} {can}: {'; '.join(parts)}."
