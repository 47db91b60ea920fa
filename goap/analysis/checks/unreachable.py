"""Checks for what can never be reached: `unreachable-goal`, `unreachable-mode`, `never-provided`.

An action's preconditions only narrow the values that its effects can write. These checks never ask
whether a plan can meet them, because the game may change any fact.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from goap.analysis.checks.context import CheckContext, quote, remembered_facts, transitions_from
from goap.analysis.checks.findings import Finding
from goap.analysis.expressions import attribute_reads, change_may_help, may_help
from goap.compiler.actions import AnalysedEffect, Condition, analyse_effect, has_callback
from goap.compiler.conditions import Opaque, Test, atoms
from goap.expr.terms import Effect, Ref, Term, leaves, reads
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain

_Write: TypeAlias = tuple[Effect, AnalysedEffect]


def find_unreachable_goals(context: CheckContext) -> Iterator[Finding]:
    """Report each condition that a goal wants, is initially false, and no plan can make true."""
    by_action, all_writes = _collect_writes(context)
    for goal in context.cancellable(context.domain.goals.values()):
        scopes = (scope for scope in context.scopes if goal in scope.goals)
        usable = [w for scope in scopes for action in scope.actions for w in by_action[action.name]]
        yield from _check_goal(context, goal, usable, all_writes)
        if _wants_only_fixed_attributes(context.domain, goal):
            message = (
                f"Goal '{goal.name}' wants {quote(*goal.wants)}, and no effect can make it true."
            )
            advice = "Give an action on that kind of target an effect on the attribute."
            yield Finding("goal", goal.name, message, advice, goal.place)


def find_unreachable_modes(context: CheckContext) -> Iterator[Finding]:
    """Report each mode that no chain of possible transitions leads to from the initial mode."""
    domain = context.domain
    reached = [*filter(None, [domain.initial_mode])]
    for source in context.cancellable(reached):
        reached += (to for to in dict.fromkeys(_next_modes(context, source)) if to not in reached)
    for name, mode in domain.modes.items():
        if name in reached:
            continue
        sources = {m for m in domain.modes for t in transitions_from(domain, m) if t.to == name}
        if not sources:
            cause, advice = "no transition leads to it", "Add one, unless the game sets this mode"
        elif sources.isdisjoint(reached):
            cause, advice = "only modes that are never entered lead to it", "Connect one of those"
        else:
            cause = "its transitions can never fire, or an earlier one always fires first"
            advice = "Put the narrower transition first, or correct its `when`"
        message = f"Mode '{name}' is never entered: {cause}."
        yield Finding("mode", name, message, f"{advice}.", mode.place)


def find_facts_never_provided(context: CheckContext) -> Iterator[Finding]:
    """Report each fact that actions require and use up, but that no effect makes true.

    The game is assumed to set a fact that no effect writes, that is remembered, or that a goal, a
    transition or a belief reads.
    """
    domain, writes = context.domain, defaultdict(list)
    for effect, analysed in _collect_writes(context)[1]:
        writes[effect.fact.name].append((effect, analysed))
    watched = [term for goal in domain.goals.values() for term in goal.terms]
    watched += (term for t in transitions_from(domain, *domain.modes) for term in t.when)
    suspects = writes.keys() - {*reads(*watched, *domain.schema.beliefs.values())}
    suspects -= remembered_facts(domain)
    for action in context.cancellable(domain.actions.values()):
        required = (t for t in action.requires if isinstance(t, Ref) and t.name in suspects)
        for fact in (t for t in required if not domain.initial[t.name] and not t.at_start):
            suspects.discard(fact.name)
            if not _may_become_true(context, fact, writes[fact.name]):
                message = (
                    f"Action '{action.name}' needs '{fact.name}', which is initially false; "
                    "effects use it up, but none makes it true."
                )
                advice = "Add the effect to the action that should give it, unless the game does."
                yield Finding("fact", fact.name, message, advice, action.place)


def _collect_writes(context: CheckContext) -> tuple[dict[str, list[_Write]], list[_Write]]:
    """Return (each action's `effects` by name, all effects: `then`, `on_enter`, `world` too)."""
    domain, analysis = context.domain, context.analysis
    by_action = {
        action.name: list(zip(domain.actions[action.name].effects, action.writes, strict=False))
        for action in analysis.actions  # The writes to hidden facts come last, and are left out.
    }
    owners: list[Action | Goal] = [*domain.actions.values(), *domain.goals.values()]
    unplanned = [effect for owner in owners for effect in owner.then]
    unplanned += (effect for mode in domain.modes.values() for effect in mode.on_enter)
    unplanned += (effect for rule in domain.world.values() for effect in rule.effects)
    all_writes = [write for writes in by_action.values() for write in writes]
    for effect in unplanned:
        variable, result = analysis.variable(effect.fact), analysis.simplify(effect.result)
        all_writes.append((effect, analyse_effect(variable, result, analysis.declared_interval)))
    return by_action, all_writes


def _check_goal(
    context: CheckContext, goal: Goal, usable: Sequence[_Write], all_writes: Sequence[_Write]
) -> Iterator[Finding]:
    """Report what the goal wants but cannot get, given the effects that its plans can use.

    A condition that only other effects can meet is allowed if a plan has something else to do.
    """
    unplannable = [want for want in goal.wants if not _may_become_true(context, want, usable)]
    unmet = context.domain.initial.unmet(
        (w for w in unplannable if not has_callback(w)), context.no_game
    )
    for want in unmet:
        if context.solver.implies(goal.when, [want]):
            continue
        if not _may_become_true(context, want, all_writes):
            cause = "no effect can make it true"
            advice = "Add an action that does; if only the world can, require it in `when` too."
        elif len(unplannable) == len(goal.wants):
            cause = "only an effect that its search never sees can make it true"
            advice = "Put that effect among the `effects` of an action that the goal can use."
        else:
            continue
        for belief in filter(context.domain.schema.written_beliefs.__contains__, reads(want)):
            advice = f"An action sets the belief '{belief}', so no search derives it. {advice}"
        message = f"Goal '{goal.name}' wants {quote(want)}, which is initially false, and {cause}."
        yield Finding("goal", goal.name, message, advice, goal.place)


def _wants_only_fixed_attributes(domain: Domain, goal: Goal) -> bool:
    """Return True if the goal wants only attributes of its target, and no action can help."""
    read = [leaf for want in goal.wants for leaf in leaves(want)]
    if not read or reads(*goal.wants) or read != attribute_reads(*goal.wants):
        return False
    changes = (change for action in domain.actions.values() for change in action.changes)
    return not any(change_may_help(change, want) for change in changes for want in goal.wants)


def _may_become_true(context: CheckContext, term: Term, writes: Sequence[_Write]) -> bool:
    """Return False if the effects in `writes` can never make `term` true.

    A belief may expand to several conditions. Then each that is initially false needs an effect.
    """
    if context.solver.is_impossible(context.solver.all_hold([term])):
        return False
    conditions, initial = context.analysis.conditions([term]), context.domain.initial
    unmet = [c for c in conditions if not has_callback(c.term) and not initial.holds([c.term])]
    if unmet:
        return all(_any_write_helps(writes, condition) for condition in unmet)
    return any(has_callback(c.term) or _any_write_helps(writes, c) for c in conditions)


def _any_write_helps(writes: Sequence[_Write], condition: Condition) -> bool:
    facts = set(reads(condition.term))
    writes = [(effect, analysed) for effect, analysed in writes if effect.fact.name in facts]
    if condition.exact:
        tests = [atom for atom in atoms(condition.formula) if isinstance(atom, Test)]
        return any(
            analysed.variable is test.variable and analysed.can_enter(test.spans)
            for _, analysed in writes
            for test in tests
        )
    if isinstance(condition.formula, Opaque):
        return any(may_help(effect, condition.term) for effect, _ in writes)
    return bool(writes)


def _next_modes(context: CheckContext, mode: str) -> Iterator[str]:
    """Yield the destination of each transition that can be the first to fire in `mode`."""
    solver, transitions = context.solver, transitions_from(context.domain, mode)
    for index, transition in enumerate(transitions):
        earlier_fail = (solver.any_fails(earlier.when) for earlier in transitions[:index])
        if not solver.is_impossible(solver.all_hold(transition.when), *earlier_fail):
            yield transition.to
