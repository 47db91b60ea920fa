"""`unbounded-growth`: a number that gives a goal's search no end of states.

A counter with no `max` is not enough: a search sets it aside unless it matters to the goal, a
condition may bound it, and the goal may be met on the way. It takes a loop that never ends.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple, TypeAlias

from goap.analysis.checks.context import NO_GAME, CheckContext, GoalScope, is_open
from goap.analysis.checks.findings import Code, Finding
from goap.compiler.actions import AnalysedAction, AnalysedEffect, DomainAnalysis
from goap.compiler.conditions import all_of
from goap.compiler.relevance import Relevance
from goap.compiler.variables import Variable
from goap.errors import CallbackError
from goap.expr.intervals import Interval, exact_interval, interval_of
from goap.expr.terms import Ref
from goap.model.declarations import Goal
from goap.model.state import State
from goap.search.replay import ActionResult, replay, try_action

# MERGED: Finds steps that can be repeated for ever, each time to reach a new state.
# MERGED: A loop is looked for in real states: after one lap, all that matters is as it was, but for
# MERGED: that have drifted toward an open end. If a second lap drifts as far, then no clamp was met
# MERGED: if what drifts feeds no other value, every lap will do the same. It remains to show, by in
# MERGED: that the steps' conditions hold, and the goal does not, for all the values that lie ahead.

Drift: TypeAlias = dict[Variable, float]
"""What one lap adds to each variable that it changes."""

_LONGEST: Final = 8


class Loop(NamedTuple):
    actions: Sequence[AnalysedAction]
    drift: Drift


class LoopFinder:
    """For one goal, taken up in `start`. Only `variables` matter to it."""

    def __init__(
        self, analysis: DomainAnalysis, goal: Goal, variables: set[Variable], start: State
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
                outcome = try_action(domain, domain.actions[move.name], states[-1], self._context)
                if not isinstance(outcome, ActionResult) or outcome.state in seen:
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
            if any(interval_of(condition.term, ahead).may_fail for condition in move.conditions):
                return False
            if all(interval_of(want, ahead).may_hold for want in self._wants):
                return False
        return True

    def _ahead(self, state: State, drift: Drift, ref: Ref) -> Interval:
        """The values that a fact has at this point of all the laps to come."""
        now = exact_interval((self._start if ref.at_start else state)[ref.name], ref.type)
        change, whole = (
            drift.get(self._analysis.variable(ref), 0),
            self._analysis.declared_interval(ref),
        )
        if change:
            return now._replace(high=whole.high) if change > 0 else now._replace(low=whole.low)
        return now


_ATTEMPTS_IN_ALL: Final = 30_000
"""Of actions in states. The suspects share them equally, down to two expansions each."""
_MOST_EXPANSIONS: Final = 100
_MOST_STARTS: Final = 8


class _Suspect(NamedTuple):
    """A move that may carry a variable off, in the search for a goal."""

    scope: GoalScope
    goal: Goal
    relevance: Relevance
    move: AnalysedAction
    variable: Variable


def unbounded_growth(survey: CheckContext) -> Iterator[Finding]:
    survey = survey.on_the_ground
    suspects = list(_suspects(survey))
    reported = set()
    for suspect in survey.each(suspects):
        share = _ATTEMPTS_IN_ALL // len(suspects)
        if suspect.variable not in reported and (finding := _tried(suspect, share, survey)):
            reported.add(suspect.variable)
            yield finding


def _suspects(survey: CheckContext) -> Iterator[_Suspect]:
    for scope in survey.scopes:
        if not any(_is_open_ended(write) for move in scope.actions for write in move.writes):
            continue
        for goal in survey.each(scope.goals):
            relevance = survey.bearing_on(goal.wants, scope.actions)
            for move in relevance.actions:
                for write in filter(_is_open_ended, move.writes):
                    if write.variable in relevance.variables:
                        yield _Suspect(scope, goal, relevance, move, write.variable)


def _is_open_ended(write: AnalysedEffect) -> bool:
    if write.change is None or not write.codes:
        return False
    variable = write.variable
    rises = write.change[1] > 0 and write.codes[-1][1] == variable.top
    falls = write.change[0] < 0 and write.codes[0][0] <= variable.lowest
    return (rises and variable.fact.max is None) or (falls and variable.fact.min is None)


def _tried(suspect: _Suspect, attempts: int, survey: CheckContext) -> Finding | None:
    _, goal, relevance, move, variable = suspect
    requires = survey.domain.actions[move.name].requires
    helpers = [m for m in survey.bearing_on(requires, relevance.actions).actions if m is not move]
    formula = all_of((survey.open_where(goal), survey.logic.holding(requires)))
    starts = survey.sampler.likely(formula, partial(is_open, goal))
    expansions = attempts // (1 + len(helpers))
    starts = starts[: min(_MOST_STARTS, 1 + expansions // _MOST_STARTS)]
    for start in starts:
        finder = LoopFinder(survey.analysis, goal, relevance.variables, start)
        share = min(max(expansions // len(starts), 2), _MOST_EXPANSIONS)
        with suppress(CallbackError):
            for loop in finder.loops(move, helpers, share):
                if variable in loop.drift:
                    return _finding(suspect, start, loop, survey)
    return None


def _finding(suspect: _Suspect, start: State, loop: Loop, survey: CheckContext) -> Finding:
    fact, scope = suspect.variable.fact, suspect.scope
    moves, bound = ("rises", "max") if loop.drift[suspect.variable] > 0 else ("falls", "min")
    steps = " > ".join(move.name for move in loop.actions)
    return Finding(
        Code.UNBOUNDED_GROWTH,
        "fact",
        fact.name,
        f"{survey.sampler.phrase(start)}, goal '{suspect.goal.name}'{scope.where} has no end of "
        f"states to search: a plan can repeat {steps} for ever while '{fact.name}' {moves}.",
        f"Give '{fact.name}' a `{bound}`, or '{suspect.move.name}' a condition that stops it, "
        "or a search with no plan to find may run to its limit.",
        fact.place,
        survey.sampler.changes(start),
        scope.mode,
        sampled=True,
    )
