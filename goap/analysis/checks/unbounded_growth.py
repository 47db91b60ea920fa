"""The `unbounded-growth` check: finds numbers that a plan can raise or lower for ever.

A counter with no `max` is not a mistake in itself: it may not matter to the goal, a precondition
may limit it, or the goal may be met on the way. So the check looks for an endless loop of steps:

1. It searches real states for a lap that leaves the targets and all relevant facts unchanged,
   except for numbers that drift in a direction with no bound.
2. If a second lap drifts by the same amount, and no other value is computed from the drifting
   numbers, then every later lap does the same.
3. Interval arithmetic then shows that, for all the values to come, the steps' preconditions hold
   and the goal does not.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Final, NamedTuple, TypeAlias

from goap.analysis.checks.context import CheckContext, GoalScope
from goap.analysis.checks.findings import Finding
from goap.compiler.actions import AnalysedAction, AnalysedEffect
from goap.compiler.conditions import all_of
from goap.compiler.relevance import Relevance
from goap.compiler.variables import Variable
from goap.errors import CallbackError
from goap.expr.intervals import Interval, exact_interval, interval_of
from goap.expr.terms import ORDERINGS, Op, Ref, reads
from goap.model.declarations import Goal
from goap.model.state import State
from goap.search.replay import ActionResult, replay, try_action

_Drift: TypeAlias = dict[Variable, float]
"""The amount that one lap adds to each variable that it changes."""
_Path: TypeAlias = tuple[tuple[State, ...], tuple[AnalysedAction, ...]]

_MAX_LOOP_STEPS: Final = 8
_ATTEMPT_BUDGET: Final = 30_000
"""The total tries of an action in a state. Suspects share them, but each gets 2 expansions."""
_MAX_EXPANSIONS: Final = 100
_MAX_START_STATES: Final = 8


class _Suspect(NamedTuple):
    """An action that may raise or lower a variable without limit in the search for a goal."""

    scope: GoalScope
    goal: Goal
    relevance: Relevance
    action: AnalysedAction
    variable: Variable


class _Loop(NamedTuple):
    """Steps that can be repeated, and what one lap of them changes."""

    actions: Sequence[AnalysedAction]
    drift: _Drift


def find_unbounded_growth(context: CheckContext) -> Iterator[Finding]:
    """Report each number that a plan can raise or lower for ever, so that a search never ends."""
    context, reported = context.grounded, set()
    suspects = _affordable(list(_find_suspects(context)), len(context.domain.actions))
    for suspect in context.cancellable(suspects):
        attempts = _ATTEMPT_BUDGET // len(suspects)
        if suspect.variable not in reported and (finding := _confirm(context, suspect, attempts)):
            reported.add(suspect.variable)
            yield finding


def _find_suspects(context: CheckContext) -> Iterator[_Suspect]:
    for scope in context.scopes:
        if not any(_is_unbounded(write) for action in scope.actions for write in action.writes):
            continue
        for goal in context.cancellable(scope.goals):
            relevance = context.relevance(goal.wants, scope.actions)
            for action in relevance.actions:
                for write in filter(_is_unbounded, action.writes):
                    if write.variable in relevance.variables and not _must_meet(write, goal):
                        yield _Suspect(scope, goal, relevance, action, write.variable)


def _affordable(suspects: list[_Suspect], actions: int) -> list[_Suspect]:
    """Return as many cases as there is time to check, taken from each variable in turn."""
    most = max(_ATTEMPT_BUDGET // (2 * actions or 1), 1)
    if len(suspects) <= most:
        return suspects
    turns: defaultdict[Variable, count[int]] = defaultdict(count)
    return sorted(suspects, key=lambda suspect: next(turns[suspect.variable]))[:most]


def _is_unbounded(write: AnalysedEffect) -> bool:
    """Return True if the effect moves a number in a direction in which nothing limits it."""
    if write.change is None or not write.codes:
        return False
    variable = write.variable
    rises = write.change[1] > 0 and write.codes[-1][1] == variable.top
    falls = write.change[0] < 0 and write.codes[0][0] <= variable.lowest
    return (rises and variable.fact.max is None) or (falls and variable.fact.min is None)


def _must_meet(write: AnalysedEffect, goal: Goal) -> bool:
    """Return True if repeating the effect surely meets the goal, as `N += 1` meets `N >= 9`."""
    match goal.wants:
        case [Op(operator, (Ref(name, at_start=False), bound))] if operator in ORDERINGS:
            is_toward = bool(write.step) and ((write.step or 0) > 0) == operator.startswith(">")
            return is_toward and name == write.variable.fact.name and not reads(bound)
    return False


def _confirm(context: CheckContext, suspect: _Suspect, attempts: int) -> Finding | None:
    """Return a finding if an endless loop that ends with the suspect's action is found."""
    _, goal, relevance, action, variable = suspect
    requires = action.lifted.declared.requires
    others = [a for a in context.relevance(requires, relevance.actions).actions if a is not action]
    formula = all_of((context.needs_plan_formula(goal), context.solver.all_hold(requires)))
    starts = context.sampler.likely_states(formula, partial(context.needs_plan, goal))
    expansions = attempts // (1 + len(others))
    starts = starts[: min(_MAX_START_STATES, 1 + expansions // _MAX_START_STATES)]
    for start in starts:
        finder = _LoopFinder(context, goal, relevance.variables, start)
        share = min(max(expansions // len(starts), 2), _MAX_EXPANSIONS)
        with suppress(CallbackError):
            for loop in finder.find_loops(action, others, share):
                if variable in loop.drift:
                    return _report(context, suspect, start, loop)
    return None


def _report(context: CheckContext, suspect: _Suspect, start: State, loop: _Loop) -> Finding:
    fact, scope = suspect.variable.fact, suspect.scope
    verb, bound = ("rises", "max") if loop.drift[suspect.variable] > 0 else ("falls", "min")
    steps = " > ".join(action.name for action in loop.actions)
    return Finding(
        "fact",
        fact.name,
        f"{context.sampler.describe(start)}, goal '{suspect.goal.name}'{scope.mode_text} has "
        f"endless states to search: a plan can repeat {steps} for ever while '{fact.name}' {verb}.",
        f"Give '{fact.name}' a `{bound}`, or '{suspect.action.name}' a condition that stops it. "
        "Otherwise a search with no plan to find may run to its limit.",
        fact.place,
        context.sampler.changes(start),
        scope.mode,
        sampled=True,
    )


class _LoopFinder:
    """Finds steps that can repeat for ever and never meet a goal. Only `variables` are compared."""

    def __init__(
        self, context: CheckContext, goal: Goal, variables: set[Variable], start: State
    ) -> None:
        self._analysis = analysis = context.analysis
        self._wants = [condition.term for condition in analysis.conditions(goal.wants)]
        self._variables = {variable for variable in variables if not variable.at_start}
        self._start = start
        self._no_game = replace(context.no_game, start=start)

    def find_loops(
        self, last: AnalysedAction, others: Sequence[AnalysedAction], expansions: int
    ) -> Iterator[_Loop]:
        """Yield loops that end with `last`, breadth first. A callable raises `CallbackError`."""
        domain, keep = self._analysis.domain, _MAX_LOOP_STEPS
        paths: deque[_Path] = deque([((self._start,), ())])
        seen = {self._start}
        for _ in range(expansions):
            if not paths:
                return
            states, steps = paths.popleft()
            for action in (last, *others):
                outcome = try_action(domain, domain.actions[action.name], states[-1], self._no_game)
                if not isinstance(outcome, ActionResult) or outcome.state in seen:
                    continue
                seen.add(outcome.state)
                if not outcome.state.holds(self._wants, self._no_game):
                    paths.append(((*states[-keep:], outcome.state), (*steps[-keep:], action)))
                    if action is last and (loop := self._loop_at_end(paths[-1])):
                        yield loop

    def _loop_at_end(self, path: _Path) -> _Loop | None:
        """Return the shortest loop at the end of the path, if it can repeat for ever."""
        states, steps = path
        for length in range(1, len(states)):
            if drift := self._drift(states[-1 - length], states[-1]):
                loop = _Loop(steps[-length:], drift)
                endless = self._is_drift_isolated(loop) and self._repeats_for_ever(loop, states[-1])
                return loop if endless else None
        return None

    def _drift(self, before: State, after: State) -> _Drift:
        """Return each number's change between two states; {} unless only unbounded ones differ."""
        if before.targets != after.targets:
            return {}
        drift = {}
        for variable in (each for each in self._variables if each.fact.name in before):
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

    def _is_drift_isolated(self, loop: _Loop) -> bool:
        """Return True if the loop's effects read a growing or falling number only to add to it."""
        for write in (w for a in loop.actions for w in a.writes if w.variable in self._variables):
            inputs = [v for v in self._analysis.inputs(write.result) if v in loop.drift]
            if inputs and (inputs != [write.variable] or write.change is None):
                return False
        return True

    def _repeats_for_ever(self, loop: _Loop, state: State) -> bool:
        names = [action.name for action in loop.actions]
        lap = replay(self._analysis.domain, names, state, context=self._no_game)
        if not lap.valid or self._drift(state, lap.states[-1]) != loop.drift:
            return False
        for action, before in zip(loop.actions, lap.states, strict=False):
            future = partial(self._future_values, before, loop.drift)
            required = self._analysis.conditions(action.lifted.declared.requires)
            if any(interval_of(condition.term, future).may_fail for condition in required):
                return False
            if all(interval_of(want, future).may_hold for want in self._wants):
                return False
        return True

    def _future_values(self, state: State, drift: _Drift, ref: Ref) -> Interval:
        """Return the range of values that a fact has at this step in all later laps."""
        now = exact_interval((self._start if ref.at_start else state)[ref.name], ref.type)
        if change := drift.get(self._analysis.variable(ref), 0):
            full = self._analysis.declared_interval(ref)
            return now._replace(high=full.high) if change > 0 else now._replace(low=full.low)
        return now
