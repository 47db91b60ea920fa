"""Finds steps that can be repeated for ever, each time to reach a new state.

A loop is looked for in real states: after one lap, all that matters is as it was, but for numbers
that have drifted toward an open end. If a second lap drifts as far, then no clamp was met; and
if what drifts feeds no other value, every lap will do the same. It remains to show, by intervals,
that the steps' conditions hold, and the goal does not, for all the values that lie ahead.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple, TypeAlias

from goap.analysis.checks.survey import NO_GAME
from goap.compiler.actions import AnalysedAction, Analysis
from goap.compiler.intervals import Interval, bounds, exactly
from goap.compiler.variables import Variable
from goap.model.goals import Goal
from goap.model.replay import Transition, attempt, replay
from goap.model.state import State
from goap.model.terms import Ref

Drift: TypeAlias = dict[Variable, float]
"""What one lap adds to each variable that it changes."""

_LONGEST: Final = 8


class Loop(NamedTuple):
    actions: Sequence[AnalysedAction]
    drift: Drift


class LoopFinder:
    """For one goal, taken up in `start`. Only `variables` matter to it."""

    def __init__(
        self, analysis: Analysis, goal: Goal, variables: set[Variable], start: State
    ) -> None:
        self._analysis = analysis
        self._wants = [condition.term for condition in analysis.conditions(goal.wants)]
        self._variables = {variable for variable in variables if not variable.at_start}
        self._start = start
        self._context = replace(NO_GAME, start=start)

    def loops(
        self, last: AnalysedAction, others: Sequence[AnalysedAction], expansions: int
    ) -> Iterator[Loop]:
        """Loops that end with `last`, breadth first. Raises `CallbackError` at a callable."""
        domain = self._analysis.domain
        paths: deque[tuple[tuple[State, ...], tuple[AnalysedAction, ...]]] = deque(
            [((self._start,), ())]
        )
        seen = {self._start}
        for _ in range(expansions):
            if not paths:
                return
            states, steps = paths.popleft()
            for move in (last, *others):
                outcome = attempt(domain, domain.actions[move.name], states[-1], self._context)
                if not isinstance(outcome, Transition) or outcome.state in seen:
                    continue
                seen.add(outcome.state)
                if not outcome.state.holds(self._wants, self._context):
                    paths.append(((*states[-_LONGEST:], outcome.state), (*steps[-_LONGEST:], move)))
                    if move is last and (loop := self._closing(*paths[-1])):
                        yield loop

    def _closing(self, states: Sequence[State], steps: Sequence[AnalysedAction]) -> Loop | None:
        """The shortest loop at the end of a path, if it goes on for ever."""
        for back in range(1, len(states)):
            if drift := self._drift(states[-1 - back], states[-1]):
                loop = Loop(steps[-back:], drift)
                return (
                    loop if self._feeds_nothing(loop) and self._goes_on(loop, states[-1]) else None
                )
        return None

    def _drift(self, before: State, after: State) -> Drift:
        """Empty unless all that changed is numbers with room to go on."""
        drift = {}
        for variable in self._variables:
            fact = variable.fact
            old, new = before[fact.name], after[fact.name]
            if old == new:
                continue
            if not fact.type.numeric or None in (old, new):
                return {}
            if (fact.max if new > old else fact.min) is not None:
                return {}
            drift[variable] = round(new - old, 6)
        return drift

    def _feeds_nothing(self, loop: Loop) -> bool:
        writes = (w for move in loop.actions for w in move.writes if w.variable in self._variables)
        for write in writes:
            fed_by = [v for v in self._analysis.inputs(write.result) if v in loop.drift]
            if fed_by and (fed_by != [write.variable] or write.change is None):
                return False
        return True

    def _goes_on(self, loop: Loop, state: State) -> bool:
        names = [move.name for move in loop.actions]
        lap = replay(self._analysis.domain, names, state, context=self._context)
        if not lap.valid or self._drift(state, lap.states[-1]) != loop.drift:
            return False
        for move, before in zip(loop.actions, lap.states, strict=False):
            ahead = partial(self._ahead, before, loop.drift)
            if any(bounds(condition.term, ahead).may_fail for condition in move.conditions):
                return False
            if all(bounds(want, ahead).may_hold for want in self._wants):
                return False
        return True

    def _ahead(self, state: State, drift: Drift, ref: Ref) -> Interval:
        """The values that a fact has at this point of all the laps to come."""
        now = exactly((self._start if ref.at_start else state)[ref.name], ref.type)
        change, whole = drift.get(self._analysis.variable(ref), 0), self._analysis.world(ref)
        if change:
            return now._replace(high=whole.high) if change > 0 else now._replace(low=whole.low)
        return now
