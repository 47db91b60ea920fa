"""Validates a domain's targets, reservation rules and target names.

A target fact may hold any name, because a game brings its own targets. So a name is rejected only
if it is one typo away from a listed target, and the domain does not both set and test it.
"""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from itertools import takewhile
from operator import eq
from typing import Final, TypeAlias

from goap.errors import DomainError, Place, Problem, closest_name, unknown_name_message
from goap.expr.terms import Const, Effect, Op, TargetRead, Term, constant
from goap.expr.values import FLOAT, NONE, Kind, Type, Value
from goap.model.declarations import DomainTest
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.targets import (
    MAX_GROUND_ACTIONS,
    Target,
    TargetParameter,
    TargetsByKind,
    split_variant,
    target_parameters,
)

Places: TypeAlias = Mapping[Hashable, Place | None]
_MIN_LENGTH_FOR_TYPO: Final = 3


def attribute_types(domain: Domain, kinds: Iterable[str]) -> dict[str, Type] | None:
    """Return the attribute types of the listed targets of `kinds`, or None if none is listed."""
    listed = [target for kind in kinds for target in domain.targets.get(kind, {}).values()]
    types = {"distance": FLOAT}
    for name, value in (pair for target in listed for pair in target.attributes.items()):
        type_ = constant(value).type
        if types.setdefault(name, type_).numeric and type_ == FLOAT:
            types[name] = FLOAT
    return types if listed else None


def target_problems(domain: Domain, places: Places) -> Iterator[Problem]:
    """Yield the problems with the targets of a domain whose expressions are type-checked."""
    used = {each.kind: each.declaration.place for each in target_parameters(domain)}
    for kind, place in used.items():
        if domain.targets and kind not in domain.targets and kind not in domain.reserve:
            yield Problem(unknown_name_message("kind of target", kind, domain.targets), place)
    for kind, rule in domain.reserve.items():
        if kind not in used and kind not in domain.targets:
            yield Problem(unknown_name_message("kind of target", kind, used), rule.place)
        if rule.capacity < 1 or not rule.penalty >= 0:
            message = f"reserving {kind} needs a capacity of 1 or more, and a penalty of 0 or more"
            yield Problem(message, rule.place)
        if rule.timeout is not None and not 0 < rule.timeout < math.inf:
            yield Problem(f"the timeout for reserving {kind} must be positive", rule.place)
    yield from _candidate_problems(domain, domain.targets, domain.claims, places)
    yield from _misspelt_names(domain)


def target_problems_in_test(domain: Domain, test: DomainTest, places: Places) -> Iterator[Problem]:
    """Yield the problems with the targets, reservations and variants that one test names."""
    yield from _candidate_problems(domain, test.targets, test.claims, places)
    yield from _variant_problems(domain, test)


def value_problems(domain: Domain, name: Value) -> Iterator[Problem]:
    """Yield a problem if `name`, typed by a user for a target fact, looks like a typo."""
    used = _names_in(_tested_terms(domain), _assigned_terms(domain))
    known = _known_names(domain) | {term.value for term in used}
    return _check_spelling(name, None, known, _target_names(domain.targets))


def _candidate_problems(
    domain: Domain, targets: TargetsByKind, claims: Mapping[str, int], places: Places
) -> Iterator[Problem]:
    if not targets and not claims:
        return
    parameters = target_parameters(domain)
    sizes = (len(targets.get(parameter.kind, ())) for parameter in parameters)
    caps = (parameter.declaration.nearest or math.inf for parameter in parameters)
    if sum(map(min, sizes, caps)) > MAX_GROUND_ACTIONS:
        limit = f"more than {MAX_GROUND_ACTIONS:,} variants of actions and goals"
        yield Problem(f"the targets make {limit}; cap them with `nearest`")
        return
    for parameter in parameters:
        kind, declaration, types = parameter.kind, parameter.declaration, parameter.attributes
        # An attribute has no type if its expression had an error, which is already reported.
        if (parameter.needs_position or types) and NONE not in types.values():
            for target in targets.get(kind, {}).values():
                for error in _attribute_errors(domain, parameter, target):
                    subject = f"{kind} '{target.name}', as a target of '{declaration.name}'"
                    yield Problem(subject + error, places.get(target, declaration.place))
    names = Counter(name for some in {**domain.targets, **targets}.values() for name in some)
    for name in (name for name, count in names.items() if count > 1):
        yield Problem(f"the target '{name}' is listed under two kinds; give each its own name")
    for name in (name for name in claims if name not in names):
        yield Problem(unknown_name_message("target", name, names))


def _variant_problems(domain: Domain, test: DomainTest) -> Iterator[Problem]:
    """Yield unknown targets in variant names. A test that avoids `Chop(oka)` always passes."""
    listed = {**domain.targets, **test.targets}
    for names, declarations in ((test.actions, domain.actions), (test.goals, domain.goals)):
        for base, target in (split_variant(name, declarations) for name in names):
            if target is not None:
                kinds = declarations[base].target
                known = [name for kind in kinds for name in listed.get(kind, ())]
                if target not in known:
                    yield Problem(unknown_name_message("target", target, known))


def _attribute_errors(domain: Domain, parameter: TargetParameter, target: Target) -> Iterator[str]:
    """Yield the end of a message for each attribute of `target` that is missing or invalid."""
    if missing := parameter.missing_attribute(target):
        near = closest_name(missing, target.attributes.keys() - {missing})
        yield f", needs a '{missing}'" + (f"; is '{near}' meant to be that?" if near else "")
        return
    for name, type_ in parameter.attributes.items():
        try:
            FactSpec(name, type_).accept(target.attribute(name, domain.position))
        except DomainError as error:
            yield f": {error}"


def _misspelt_names(domain: Domain) -> Iterator[Problem]:
    """Yield the misspelt target names in a domain's expressions, scenarios and tests."""
    if not domain.targets:
        return
    known = _known_names(domain)
    listed = _target_names(domain.targets)
    for term in _names_in(_tested_terms(domain), _assigned_terms(domain)):
        yield from _check_spelling(term.value, term.place, known, listed)
    states = [(scenario.values, scenario.place) for scenario in domain.scenarios.values()]
    states += [(test.state, test.place) for test in domain.tests.values()]
    known |= {term.value for term in _names_in(_tested_terms(domain))}
    for values, place in states:
        for name, value in values.items():
            if domain.facts[name].type.kind is Kind.TARGET:
                yield from _check_spelling(value, place, known, listed)


def _known_names(domain: Domain) -> set[Value]:
    """Return the listed targets, the initial values, and the names both set and tested."""
    target_lists = (domain.targets, *(test.targets for test in domain.tests.values()))
    facts = (fact for fact in domain.facts.values() if fact.type.kind is Kind.TARGET)
    tested = {term.value for term in _names_in(_tested_terms(domain))}
    assigned = {term.value for term in _names_in(_assigned_terms(domain))}
    candidates = {name for targets in target_lists for name in _target_names(targets)}
    return {*candidates, *(fact.initial for fact in facts), *(tested & assigned)}


def _check_spelling(
    name: Value, place: Place | None, known: Collection[Value], listed: Iterable[str]
) -> Iterator[Problem]:
    if not isinstance(name, str) or name in known:
        return
    if suggestion := next((each for each in listed if _is_one_typo_apart(name, each)), None):
        advice = f"did you mean '{suggestion}'? If not, list it under `targets`"
        yield Problem(f"unknown target '{name}'; {advice}", place)


def _is_one_typo_apart(first: str, second: str) -> bool:
    """Return True if two names differ only in case, in one letter, or by a swap of two letters.

    A difference in digits is not a typo: `tree1` and `tree2` are two names.
    """
    first, second = first.casefold(), second.casefold()
    if min(len(first), len(second)) < _MIN_LENGTH_FOR_TYPO:
        return first == second
    for _ in ("front", "back"):
        shared = sum(takewhile(bool, map(eq, first, second)))
        first, second = first[shared:][::-1], second[shared:][::-1]
    swapped = len(first) == 2 and first == second[::-1]
    return (swapped or max(len(first), len(second)) <= 1) and not (first + second).isdigit()


def _target_names(targets: TargetsByKind) -> list[str]:
    return [name for some in targets.values() for name in some]


def _tested_terms(domain: Domain) -> Iterator[Term]:
    yield from filter(None, (fact.belief for fact in domain.facts.values()))
    for action in domain.actions.values():
        yield from (*action.requires, *action.abort_when, action.cost)
    for goal in domain.goals.values():
        yield from (*goal.wants, *goal.when, *(goal.keep_while or ()), goal.priority)
        yield from filter(None, [goal.heuristic])
    for transitions in (domain.transitions, *(mode.transitions for mode in domain.modes.values())):
        yield from (term for transition in transitions for term in transition.when)


def _assigned_terms(domain: Domain) -> Iterator[Term]:
    effects: list[Effect] = [each for mode in domain.modes.values() for each in mode.on_enter]
    effects += (each for goal in domain.goals.values() for each in goal.then)
    effects += (each for act in domain.actions.values() for each in (*act.effects, *act.then))
    return (effect.value for effect in effects)


def _names_in(*groups: Iterable[Term]) -> Iterator[Const]:
    """Yield the constants that name targets, except words that are compared with an attribute."""
    for term in (term for group in groups for term in group):
        match term:
            case Const(str()) if term.type.kind is Kind.TARGET:
                yield term
            case TargetRead(ends=ends):
                yield from _names_in(ends)
            case Op(args=args) if not any(isinstance(a, TargetRead) and a.attribute for a in args):
                yield from _names_in(args)
