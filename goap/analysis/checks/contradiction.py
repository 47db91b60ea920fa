"""Checks for conditions that never hold, or always do.

The codes are `contradiction`, `dead-action` and `no-conditions`.
"""

from collections.abc import Iterator
from functools import partial

from goap.analysis.checks.context import CheckContext, quote, transitions_from
from goap.analysis.checks.findings import Finding
from goap.compiler.variables import stored_interval
from goap.expr.intervals import interval_of
from goap.expr.terms import AnyEffect, Term, leaves, reads
from goap.expr.values import UndefinedError, cost_units, format_value
from goap.model.declarations import Action
from goap.model.domain import Domain


def find_contradictions(context: CheckContext) -> Iterator[Finding]:
    """Report each list of conditions that cannot all hold at the same time."""
    domain, solver = context.domain, context.solver
    explain = partial(_explain_conflict, domain)
    for name, conflict in context.conflicts.items():
        if len(conflict) > 1:  # One impossible precondition is reported as `dead-action`.
            texts = explain(f"Action '{name}' requires", conflict)
            yield Finding("action", name, *texts, domain.actions[name].place)
    for name, goal in context.cancellable(domain.goals.items()):
        found = []
        if len(conflict := solver.find_conflict(goal.wants)) > 1:  # One is `unreachable-goal`.
            found.append(explain(f"Goal '{name}' wants", conflict))
        relevant = f"Goal '{name}' is relevant only when"
        if conflict := solver.find_conflict(goal.when):
            found.append(explain(relevant, conflict))
        elif solver.implies(goal.when, goal.wants) and not solver.implies((), goal.wants):
            advice = "Make `when` describe the need, and `wants` the state that ends it."
            found.append((f"{relevant} {quote(*goal.when)}, and is then already met.", advice))
        if conflict := solver.find_conflict(goal.keep_while or ()):
            found.append(explain(f"Goal '{name}' is kept only while", conflict))
        yield from (Finding("goal", name, *texts, goal.place) for texts in found)
    for name, action in domain.actions.items():
        if conflict := solver.find_conflict(action.abort_when):
            texts = explain(f"Action '{name}' is aborted only when", conflict)
            yield Finding("action", name, *texts, action.place)
    for transition in transitions_from(domain, *domain.modes):
        if conflict := solver.find_conflict(transition.when):
            texts = explain(f"A transition to mode '{transition.to}' needs", conflict)
            yield Finding("mode", transition.to, *texts, transition.place)


def find_dead_actions(context: CheckContext) -> Iterator[Finding]:
    """Report each action with an impossible precondition, or a cost or effect with no value."""
    for name, action in context.cancellable(context.domain.actions.items()):
        conflict = context.conflicts.get(name, ())
        opening = f"Action '{name}' can never run:"
        if len(conflict) == 1:
            texts = _explain_conflict(context.domain, f"{opening} it requires", conflict)
            yield Finding("action", name, *texts, action.place)
        elif not conflict and (part := _undefined_part(context, action)) is not None:
            what = "effect" if isinstance(part, AnyEffect) else "cost"
            message = f"{opening} its {what} {quote(part)} never has a usable value."
            advice = "Look for a division by zero, an infinity, or arithmetic on none."
            yield Finding("action", name, message, advice, action.place)


def find_goals_always_met(context: CheckContext) -> Iterator[Finding]:
    """Report each goal that wants nothing, or only what always holds."""
    for goal in context.cancellable(context.domain.goals.values()):
        if context.solver.implies((), goal.wants):
            wants = f"only {quote(*goal.wants)}, which always holds" if goal.wants else "nothing"
            message = f"Goal '{goal.name}' wants {wants}, so it is never pursued."
            advice = "List in `wants` what is true once it is achieved."
            yield Finding("goal", goal.name, message, advice, goal.place)


def _undefined_part(context: CheckContext, action: Action) -> Term | AnyEffect | None:
    """Return the action's cost or one of its effects, if that can never be computed."""
    analysis, initial = context.analysis, context.domain.initial
    intervals = context.intervals_when_runnable(action)
    part: Term | AnyEffect = action.cost
    try:
        if not any(leaves(action.cost)):
            cost_units(initial.evaluate(action.cost), 0)
        if interval_of(analysis.simplify(action.cost), intervals).empty:
            return part
        for effect in action.effects:
            part = effect
            result, fact = analysis.simplify(effect.result), context.domain.facts[effect.fact.name]
            values = stored_interval(interval_of(result, intervals), fact)
            if not any(leaves(result)):
                initial.effect_values([effect])
            if values.empty and not values.none:
                return part
    except UndefinedError:
        return part
    results = ((c, interval_of(analysis.simplify(c.result), intervals)) for c in action.changes)
    return next((change for change, values in results if values.empty), None)


def _explain_conflict(domain: Domain, opening: str, conflict: tuple[Term, ...]) -> tuple[str, str]:
    """Return the message, which starts with `opening`, and the advice for a conflict."""
    several = len(conflict) > 1
    facts = [domain.facts[name] for name in reads(*conflict)]
    notes = [f"{fact.name} means {quote(fact.belief)}" for fact in facts if fact.belief]
    for fact in facts:
        ends = (("at least", fact.min), ("at most", fact.max))
        if limits := [f"{side} {format_value(end)}" for side, end in ends if end is not None]:
            notes.append(f"{fact.name} is {' and '.join(limits)}")
    message = f"{opening} {quote(*conflict)}, which can never hold{' together' * several}."
    advice = "Correct one, or join them with `or`" if several else "Correct the condition"
    return message, f"{advice}; {', '.join(notes)}." if notes else f"{advice}."
