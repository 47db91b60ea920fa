"""What plays no part: `no-effects`, `useless-action` and `unused-fact`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse

from goap.analysis.checks.findings import Code, Finding
from goap.analysis.checks.survey import Scope, Survey, quoted
from goap.analysis.landmarks import expressions, parts
from goap.compiler.actions import AnalysedAction
from goap.compiler.conditions import Test, atoms
from goap.compiler.effects import Write
from goap.compiler.variables import Variable
from goap.model.terms import Callback, Ref, Term


def no_effects(survey: Survey) -> Iterator[Finding]:
    for action in survey.domain.actions.values():
        if not action.effects:
            message = f"Action '{action.name}' has no effects, so no plan ever holds it."
            advice = "Give it an effect that a goal wants, or that another action requires."
            if action.then:
                advice = "The planner does not see `then`: move what it needs to `effects`."
            yield Finding(Code.NO_EFFECTS, "action", action.name, message, advice, action.place)


def useless_actions(survey: Survey) -> Iterator[Finding]:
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


def unused_facts(survey: Survey) -> Iterator[Finding]:
    """One that is only written is a tally, or a message to the game, and so has a use."""
    used = {fact for action in survey.domain.actions.values() for fact in action.wiring.values()}
    for part in (part for item in expressions(survey.domain) for part in parts(item)):
        if isinstance(part, Ref):
            used.add(part.name)
        elif isinstance(part, Callback):
            used.update(part.reads or ())
    for name, fact in survey.domain.facts.items():
        if name not in used:
            message = f"Fact '{name}' is neither read nor written."
            advice = "Remove it, unless the game reads it; or add the condition that was meant to."
            yield Finding(Code.UNUSED_FACT, "fact", name, message, advice, fact.place)


def _without_setbacks(scope: Scope, wants: list[Term], survey: Survey) -> list[AnalysedAction]:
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

    def is_setback(write: Write) -> bool:
        # A step from none fails, so it still matters what gives the number a value.
        plain = write.step is not None and not write.variable.fact.type.optional
        return plain and ((write.step or 0) > 0) not in may_pay[write.variable]

    return [replace(m, writes=tuple(filterfalse(is_setback, m.writes))) for m in scope.actions]
