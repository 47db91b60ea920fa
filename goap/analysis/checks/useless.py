"""`dominated-action`: another has the same effects, needs no more and costs no more."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse

from goap.analysis.checks.context import CheckContext, GoalScope, quoted
from goap.analysis.checks.findings import Code, Finding
from goap.analysis.thresholds import all_expressions, subterms
from goap.compiler.actions import AnalysedAction, AnalysedEffect
from goap.compiler.conditions import Test, atoms
from goap.compiler.variables import Variable
from goap.expr.intervals import interval_of, narrow_intervals
from goap.expr.terms import Callback, Ref, Term
from goap.expr.values import MAX_FLOAT
from goap.model.declarations import Action

# MERGED: What plays no part: `no-effects`, `useless-action` and `unused-fact`.


def no_effects(survey: CheckContext) -> Iterator[Finding]:
    for action in survey.domain.actions.values():
        if not action.effects:
            message = f"Action '{action.name}' has no effects, so no plan ever holds it."
            advice = "Give it an effect that a goal wants, or that another action requires."
            if action.then:
                advice = "The planner does not see `then`: move what it needs to `effects`."
            yield Finding(Code.NO_EFFECTS, "action", action.name, message, advice, action.place)


def useless_actions(survey: CheckContext) -> Iterator[Finding]:
    if not survey.domain.goals:
        return
    useful = set()
    for scope in survey.each(survey.scopes):
        wants = [want for goal in scope.goals for want in goal.wants]
        moves = _without_setbacks(scope, wants, survey)
        useful |= {move.name for move in survey.bearing_on(wants, moves).actions}
    for name, action in survey.domain.actions.items():
        if action.effects and name not in useful and name not in survey.clashes:
            effects = quoted(*action.effects)
            message = f"Action '{name}' helps no goal: no plan has a use for {effects}."
            advice = "Have a goal want its result, or a useful action require it; or remove it."
            yield Finding(Code.USELESS_ACTION, "action", name, message, advice, action.place)


def unused_facts(survey: CheckContext) -> Iterator[Finding]:
    """One that is only written is a tally, or a message to the game, and so has a use."""
    used = {fact for action in survey.domain.actions.values() for fact in action.wiring.values()}
    for part in (part for item in all_expressions(survey.domain) for part in subterms(item)):
        if isinstance(part, Ref):
            used.add(part.name)
        elif isinstance(part, Callback):
            used.update(part.reads or ())
    for name, fact in survey.domain.facts.items():
        if name not in used:
            message = f"Fact '{name}' is neither read nor written."
            advice = "Remove it, unless the game reads it; or add the condition that was meant to."
            yield Finding(Code.UNUSED_FACT, "fact", name, message, advice, fact.place)


def _without_setbacks(
    scope: GoalScope, wants: list[Term], survey: CheckContext
) -> list[AnalysedAction]:
    """The moves, less the steps that lower a number of which more is never worse, or the reverse.

    A search keeps those, as it must know the number's exact value; but they help nobody.
    """
    analysis = survey.analysis
    may_pay: defaultdict[Variable, set[bool]] = defaultdict(set)  # True: to rise. False: to fall.
    computed = [move.cost for move in scope.actions if move.cost]
    computed += (w.result for move in scope.actions for w in move.writes if w.step is None)
    for condition in (
        *analysis.conditions(wants),
        *(c for m in scope.actions for c in m.conditions),
    ):
        if not condition.exact:
            computed.append(condition.term)
        for test in (atom for atom in atoms(condition.formula) if isinstance(atom, Test)):
            if test.spans[-1][0] > 0:
                may_pay[test.variable].add(True)
            if test.spans[0][1] < test.variable.top:
                may_pay[test.variable].add(False)
    for variable in (variable for term in computed for variable in analysis.inputs(term)):
        may_pay[variable] |= {True, False}

    def is_setback(write: AnalysedEffect) -> bool:
        # A step from none fails, so it still matters what gives the number a value.
        plain = write.step is not None and not write.variable.fact.type.optional
        return plain and ((write.step or 0) > 0) not in may_pay[write.variable]

    return [replace(m, writes=tuple(filterfalse(is_setback, m.writes))) for m in scope.actions]


def dominated_actions(survey: CheckContext) -> Iterator[Finding]:
    alike: defaultdict[object, list[Action]] = defaultdict(list)
    for action in survey.domain.actions.values():
        if action.effects and action.name not in survey.clashes:
            alike[frozenset(action.effects), frozenset(action.then)].append(action)
    rivalry = _Rivalry(survey)
    for actions in alike.values():
        for at, action in survey.each(enumerate(actions)):
            # Of two that are as good as each other, a search takes the first.
            earlier = (rival for rival in actions[:at] if rivalry.covers(rival, action))
            later = (
                rival
                for rival in actions[at + 1 :]
                if rivalry.covers(rival, action) and not rivalry.covers(action, rival)
            )
            if rival := next(earlier, None) or next(later, None):
                yield _finding(action, rival)


class _Rivalry:
    def __init__(self, survey: CheckContext) -> None:
        self._survey = survey
        self._scopes: defaultdict[str, set[int]] = defaultdict(set)
        for at, scope in enumerate(survey.scopes):
            for move in scope.actions:
                self._scopes[move.name].add(at)
        inputs = survey.analysis.inputs
        self._tested = {
            move.name: {variable for c in move.conditions for variable in inputs(c.term)}
            for move in survey.analysis.actions
        }

    def covers(self, rival: Action, action: Action) -> bool:
        """Whether `rival` can stand in for `action` wherever that can run, at no more cost."""
        return (
            self._tested[rival.name] <= self._tested[action.name]
            and self._scopes[rival.name] >= self._scopes[action.name]
            and _is_as_reliable(rival, action)
            and self._is_no_dearer(rival, action)
            and self._survey.logic.implies(action.requires, rival.requires)
        )

    def _is_no_dearer(self, rival: Action, action: Action) -> bool:
        analysis = self._survey.analysis
        world = narrow_intervals(
            analysis.declared_interval, map(analysis.simplify, action.requires)
        )
        theirs, own = (interval_of(analysis.simplify(a.cost), world) for a in (rival, action))
        always = not (theirs.undefined or theirs.none) and theirs.high <= MAX_FLOAT
        least = max(own.low, self._survey.domain.min_cost)
        return rival.cost == action.cost or (always and theirs.high <= least)


def _is_as_reliable(rival: Action, action: Action) -> bool:
    """Nothing but its conditions keeps `rival` away, or stops it, when `action` would do."""
    return (
        not rival.cooldown
        and (not rival.target or (rival.target, rival.nearest) == (action.target, action.nearest))
        and rival.abort_when in ((), action.abort_when)
        and rival.timeout in (None, action.timeout)
    )


def _finding(action: Action, rival: Action) -> Finding:
    message = (
        f"Action '{action.name}' is never needed: wherever it can run so can '{rival.name}', "
        "which has the same effects and costs no more."
    )
    advice = (
        f"Give '{rival.name}' a condition or '{action.name}' a lower cost, "
        "unless it is a fallback for when the other fails or is switched off."
    )
    return Finding(Code.DOMINATED_ACTION, "action", action.name, message, advice, action.place)
