"""`unbounded-growth`: a number that gives a goal's search no end of states.

A counter with no `max` is not enough: a search sets it aside unless it matters to the goal, a
condition may bound it, and the goal may be met on the way. It takes a loop that never ends.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Final, NamedTuple

from goap.analysis.checks.findings import Code, Finding
from goap.analysis.checks.loops import Loop, LoopFinder
from goap.analysis.checks.survey import Scope, Survey, is_open
from goap.compiler.actions import AnalysedAction
from goap.compiler.conditions import all_of
from goap.compiler.effects import Write
from goap.compiler.relevance import Relevance
from goap.compiler.variables import Variable
from goap.model.errors import CallbackError
from goap.model.goals import Goal
from goap.model.state import State

_ATTEMPTS_IN_ALL: Final = 30_000
"""Of actions in states. The suspects share them equally, down to two expansions each."""
_MOST_EXPANSIONS: Final = 100
_MOST_STARTS: Final = 8


class _Suspect(NamedTuple):
    """A move that may carry a variable off, in the search for a goal."""

    scope: Scope
    goal: Goal
    relevance: Relevance
    move: AnalysedAction
    variable: Variable


def unbounded_growth(survey: Survey) -> Iterator[Finding]:
    survey = survey.on_the_ground
    suspects = list(_suspects(survey))
    reported = set()
    for suspect in survey.each(suspects):
        share = _ATTEMPTS_IN_ALL // len(suspects)
        if suspect.variable not in reported and (finding := _tried(suspect, share, survey)):
            reported.add(suspect.variable)
            yield finding


def _suspects(survey: Survey) -> Iterator[_Suspect]:
    for scope in survey.scopes:
        if not any(_is_open_ended(write) for move in scope.actions for write in move.writes):
            continue
        for goal in survey.each(scope.goals):
            relevance = survey.bearing_on(goal.wants, scope.actions)
            for move in relevance.actions:
                for write in filter(_is_open_ended, move.writes):
                    if write.variable in relevance.variables:
                        yield _Suspect(scope, goal, relevance, move, write.variable)


def _is_open_ended(write: Write) -> bool:
    if write.change is None or not write.codes:
        return False
    variable = write.variable
    rises = write.change[1] > 0 and write.codes[-1][1] == variable.top
    falls = write.change[0] < 0 and write.codes[0][0] <= variable.lowest
    return (rises and variable.fact.max is None) or (falls and variable.fact.min is None)


def _tried(suspect: _Suspect, attempts: int, survey: Survey) -> Finding | None:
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


def _finding(suspect: _Suspect, start: State, loop: Loop, survey: Survey) -> Finding:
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
