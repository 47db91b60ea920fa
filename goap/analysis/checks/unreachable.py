"""`unreachable-mode`: no chain of transitions that can fire leads to it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from goap.analysis.checks.context import NO_GAME, CheckContext, quoted
from goap.analysis.checks.findings import Code, Finding
from goap.analysis.influence import may_help
from goap.compiler.actions import AnalysedEffect, Condition, analyse_effect, has_callback
from goap.compiler.conditions import Opaque, Test, atoms
from goap.expr.terms import Effect, Ref, Term, reads
from goap.model.declarations import Action, Goal, ModeTransition
from goap.model.domain import Domain

# MERGED: `unreachable-goal` and `never-provided`: what is false at first, and no effect can make tr
# MERGED: An action's conditions count only for the values that its effects can leave. Whether they
# MERGED: met is another matter, since the world may change any fact.

Change = tuple[Effect, AnalysedEffect]


def unreachable_goals(survey: CheckContext) -> Iterator[Finding]:
    planned, everything = _changes(survey)
    for goal in survey.each(survey.domain.goals.values()):
        scopes = (scope for scope in survey.scopes if goal in scope.goals)
        own = [
            change for scope in scopes for move in scope.actions for change in planned[move.name]
        ]
        yield from _findings(goal, own, everything, survey)


def never_provided(survey: CheckContext) -> Iterator[Finding]:
    """A fact that no effect touches is the world's, and so is one that a goal or a mode watches."""
    domain, writers = survey.domain, defaultdict(list)
    for change in _changes(survey)[1]:
        writers[change[0].fact.name].append(change)
    transitions = (t for mode in domain.modes.values() for t in mode.transitions)
    watchers = [t for goal in domain.goals.values() for t in goal.terms]
    watchers += (t for each in (*domain.transitions, *transitions) for t in each.when)
    suspects = writers.keys() - {*reads(*watchers, *domain.schema.beliefs.values())}
    for action in survey.each(domain.actions.values()):
        own = (t for t in action.requires if isinstance(t, Ref) and t.name in suspects)
        for need in (t for t in own if not domain.initial[t.name] and not t.at_start):
            if not _may_turn_true(need, writers[need.name], survey):
                suspects.discard(need.name)
                message = (
                    f"Action '{action.name}' needs '{need.name}', which is false at first; "
                    "effects use it up, but none makes it true."
                )
                advice = "Add the effect to the action that should give it, unless the game does."
                place = action.place
                yield Finding(Code.NEVER_PROVIDED, "fact", need.name, message, advice, place)


def _changes(survey: CheckContext) -> tuple[dict[str, list[Change]], list[Change]]:
    """Those that searches see, by action; and those together with the rest."""
    domain, analysis = survey.domain, survey.analysis
    planned = {
        move.name: list(zip(domain.actions[move.name].effects, move.writes, strict=True))
        for move in analysis.actions
    }
    users: list[Action | Goal] = [*domain.actions.values(), *domain.goals.values()]
    unseen = [*(user.then for user in users), *(mode.on_enter for mode in domain.modes.values())]
    unplanned = [
        (
            e,
            analyse_effect(
                analysis.variable(e.fact), analysis.simplify(e.result), analysis.declared_interval
            ),
        )
        for effects in unseen
        for e in effects
    ]
    return planned, [*unplanned, *(change for changes in planned.values() for change in changes)]


def _findings(
    goal: Goal, own: Sequence[Change], everything: Sequence[Change], survey: CheckContext
) -> Iterator[Finding]:
    """What only the world can bring about may be wanted, if a plan has something else to do."""
    beyond_plans = [want for want in goal.wants if not _may_turn_true(want, own, survey)]
    unmet = survey.domain.initial.unmet((w for w in beyond_plans if not has_callback(w)), NO_GAME)
    for want in unmet:
        if survey.logic.implies(goal.when, [want]):
            continue
        if not _may_turn_true(want, everything, survey):
            cause = "no effect can make it true"
            advice = "Add an action that does; if only the world can, require it in `when` too."
        elif len(beyond_plans) == len(goal.wants):
            cause = "only an effect that its search never sees can make it true"
            advice = "Put that effect among the `effects` of an action that the goal can use."
        else:
            continue
        for belief in filter(survey.domain.schema.written_beliefs.__contains__, reads(want)):
            advice = f"An action sets the belief '{belief}', so no search derives it. {advice}"
        message = f"Goal '{goal.name}' wants {quoted(want)}, which is false at first, and {cause}."
        yield Finding(Code.UNREACHABLE_GOAL, "goal", goal.name, message, advice, goal.place)


def _may_turn_true(want: Term, changes: Sequence[Change], survey: CheckContext) -> bool:
    """A belief may stand for several conditions: each that is false at first must turn."""
    if survey.logic.impossible(survey.logic.holding([want])):
        return False
    conditions = survey.analysis.conditions([want])
    initial = survey.domain.initial
    unmet = [c for c in conditions if not has_callback(c.term) and not initial.holds([c.term])]
    if unmet:
        return all(_is_helped(condition, changes) for condition in unmet)
    return any(has_callback(c.term) or _is_helped(c, changes) for c in conditions)


def _is_helped(condition: Condition, changes: Iterable[Change]) -> bool:
    read = set(reads(condition.term))
    changes = [(effect, write) for effect, write in changes if effect.fact.name in read]
    if condition.exact:
        tests = [atom for atom in atoms(condition.formula) if isinstance(atom, Test)]
        return any(
            write.variable is test.variable and write.can_enter(test.spans)
            for _, write in changes
            for test in tests
        )
    if isinstance(condition.formula, Opaque):
        return any(may_help(effect, condition.term) for effect, _ in changes)
    return bool(changes)


def unreachable_modes(survey: CheckContext) -> Iterator[Finding]:
    domain = survey.domain
    reached = [*filter(None, [domain.initial_mode])]
    for source in survey.each(reached):
        reached += (to for to in dict.fromkeys(_successors(source, survey)) if to not in reached)
    for name, mode in domain.modes.items():
        if name in reached:
            continue
        sources = {
            other for other in domain.modes for way in transitions(domain, other) if way.to == name
        }
        if not sources:
            cause, advice = "no transition leads to it", "Add one, unless the game sets this mode"
        elif sources.isdisjoint(reached):
            cause, advice = "only modes that are never entered lead to it", "Connect one of those"
        else:
            cause = "its transitions can never fire, or an earlier one always fires first"
            advice = "Put the narrower transition first, or correct its `when`"
        message = f"Mode '{name}' is never entered: {cause}."
        yield Finding(Code.UNREACHABLE_MODE, "mode", name, message, f"{advice}.", mode.place)


def transitions(domain: Domain, mode: str) -> tuple[ModeTransition, ...]:
    """In the order in which they are tested. One that leads to `mode` itself stops the rest."""
    return (*domain.transitions, *domain.modes[mode].transitions)


def _successors(mode: str, survey: CheckContext) -> Iterator[str]:
    logic, ways = survey.logic, transitions(survey.domain, mode)
    for at, way in enumerate(ways):
        if not logic.impossible(
            logic.holding(way.when), *(logic.failing(w.when) for w in ways[:at])
        ):
            yield way.to
