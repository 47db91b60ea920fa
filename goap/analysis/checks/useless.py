"""Checks for actions and facts that could be removed.

The codes are `useless-action`, `dominated-action`, `no-effects` and `unused-fact`.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from goap.analysis.checks.context import CheckContext, GoalScope, quote, remembered_facts
from goap.analysis.checks.findings import Finding
from goap.analysis.expressions import all_terms
from goap.compiler.actions import AnalysedAction, AnalysedEffect
from goap.compiler.conditions import Test, atoms
from goap.compiler.variables import Variable
from goap.expr.intervals import interval_of
from goap.expr.terms import AnyEffect, Callback, Ref, Term
from goap.expr.values import MAX_FLOAT
from goap.model.declarations import Action


def find_useless_actions(context: CheckContext) -> Iterator[Finding]:
    """Report each action whose effects help no plan for any goal."""
    if not context.domain.goals:
        return
    useful = set()
    for scope in context.cancellable(context.scopes):
        wants = [want for goal in scope.goals for want in goal.wants]
        actions = _without_harmful_effects(context, scope, wants)
        useful |= {action.name for action in context.relevance(wants, actions).actions}
    for name, action in context.domain.actions.items():
        if _does_something(action) and name not in useful and name not in context.conflicts:
            written: list[AnyEffect] = [*action.changes, *action.effects]
            effects = quote(*written) if written else "its travel"
            message = f"Action '{name}' helps no goal: no plan has a use for {effects}."
            advice = "Have a goal want its result, or a useful action require it; or remove it."
            yield Finding("action", name, message, advice, action.place)


def find_dominated_actions(context: CheckContext) -> Iterator[Finding]:
    """Report each action that another with the same effects can always replace at no more cost."""
    by_effects: defaultdict[object, list[Action]] = defaultdict(list)
    for action in context.domain.actions.values():
        if (effects := frozenset((*action.effects, *action.changes))) and (
            action.name not in context.conflicts
        ):
            by_effects[effects, frozenset(action.then), action.go].append(action)
    can_replace = _Dominance(context).can_replace
    for actions in by_effects.values():
        for index, action in context.cancellable(enumerate(actions)):
            # A search takes the first of two equally good actions.
            earlier = (other for other in actions[:index] if can_replace(other, action))
            later = (
                other
                for other in actions[index + 1 :]
                if can_replace(other, action) and not can_replace(action, other)
            )
            if better := next(earlier, None) or next(later, None):
                message = (
                    f"Action '{action.name}' is never needed: wherever it can run so can "
                    f"'{better.name}', which has the same effects and costs no more."
                )
                advice = (
                    f"Give '{better.name}' a condition or '{action.name}' a lower cost, "
                    "unless it is a fallback for when the other fails or is switched off."
                )
                yield Finding("action", action.name, message, advice, action.place)


def find_actions_without_effects(context: CheckContext) -> Iterator[Finding]:
    for action in context.domain.actions.values():
        if not _does_something(action):
            message = f"Action '{action.name}' has no effects, so no plan ever uses it."
            advice = "Give it an effect that a goal wants, or that another action requires."
            if action.then:
                advice = "The planner does not see `then`: move what it needs to `effects`."
            yield Finding("action", action.name, message, advice, action.place)


def find_unused_facts(context: CheckContext) -> Iterator[Finding]:
    """Report each fact that is neither read nor written. The game may read a written fact."""
    used = {fact for action in context.domain.actions.values() for fact in action.wiring.values()}
    used |= remembered_facts(context.domain)
    for term in all_terms(context.domain):
        if isinstance(term, Ref):
            used.add(term.name)
        elif isinstance(term, Callback):
            used.update(term.reads or ())
    for name, fact in context.domain.facts.items():
        if name not in used:
            message = f"Fact '{name}' is neither read nor written."
            advice = "Remove it, unless the game reads it or a condition on it is missing."
            yield Finding("fact", name, message, advice, fact.place)


def _does_something(action: Action) -> bool:
    """Return True if the action changes a fact or an attribute, or moves the agent."""
    return bool(action.effects or action.changes or action.go)


def _without_harmful_effects(
    context: CheckContext, scope: GoalScope, wants: list[Term]
) -> list[AnalysedAction]:
    """Return the scope's actions without the effects that only move a number the wrong way.

    An example is spending energy when more energy is never worse. A search needs such an effect
    to know the exact value, but it does not make its action useful.
    """
    analysis, actions = context.analysis, scope.actions
    helpful_signs: defaultdict[Variable, set[int]] = defaultdict(set)
    opaque_terms = [action.cost for action in actions if action.cost]
    opaque_terms += (w.result for action in actions for w in action.writes if w.step is None)
    for condition in (*analysis.conditions(wants), *(c for a in actions for c in a.conditions)):
        if not condition.exact:
            opaque_terms.append(condition.term)
        for test in (atom for atom in atoms(condition.formula) if isinstance(atom, Test)):
            if test.spans[-1][0] > 0:
                helpful_signs[test.variable].add(1)
            if test.spans[0][1] < test.variable.top:
                helpful_signs[test.variable].add(-1)
    for variable in (variable for term in opaque_terms for variable in analysis.inputs(term)):
        helpful_signs[variable] |= {1, -1}

    def may_help(write: AnalysedEffect) -> bool:
        # Adding to none fails, so the action that gives an optional number its value matters.
        if write.step is None or write.variable.fact.type.optional:
            return True
        return (1 if write.step > 0 else -1) in helpful_signs[write.variable]

    return [replace(action, writes=tuple(filter(may_help, action.writes))) for action in actions]


class _Dominance:
    """Decides whether one action can replace another that has the same effects."""

    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._scopes: defaultdict[str, set[int]] = defaultdict(set)
        for index, scope in enumerate(context.scopes):
            for action in scope.actions:
                self._scopes[action.name].add(index)
        inputs = context.analysis.inputs
        self._tested_variables = {
            action.name: {variable for c in action.conditions for variable in inputs(c.term)}
            for action in context.analysis.actions
        }

    def can_replace(self, other: Action, action: Action) -> bool:
        """Return True if `other` can run wherever `action` can, as reliably and at no more cost."""
        return (
            self._tested_variables[other.name] <= self._tested_variables[action.name]
            and self._scopes[other.name] >= self._scopes[action.name]
            and not other.cooldown
            and (
                not other.target or (other.target, other.nearest) == (action.target, action.nearest)
            )
            and other.abort_when in ((), action.abort_when)
            and other.timeout in (None, action.timeout)
            and self._costs_no_more(other, action)
            and self._context.solver.implies(action.requires, other.requires)
        )

    def _costs_no_more(self, other: Action, action: Action) -> bool:
        context = self._context
        intervals = context.intervals_when_runnable(action)
        theirs, own = (
            interval_of(context.analysis.simplify(a.cost), intervals) for a in (other, action)
        )
        is_defined = not (theirs.undefined or theirs.none) and theirs.high <= MAX_FLOAT
        lowest = max(own.low, context.domain.min_cost)
        return other.cost == action.cost or (is_defined and theirs.high <= lowest)
