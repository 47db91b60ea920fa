"""Validates a domain's targets, reservation rules and target names.

A target fact may hold any name, because a game brings its own targets. So a name is rejected only
if it is one typo away from a listed target, and the domain does not both set and test it.
"""

import math
from collections import Counter
from collections.abc import Collection, Container, Hashable, Iterable, Iterator, Mapping
from itertools import takewhile
from operator import eq
from typing import Final, TypeAlias

from goap.errors import DomainError, Place, Problem, closest_name, unknown_name_message
from goap.expr.terms import Const, Effect, Op, TargetRead, Term, leaves
from goap.expr.typecheck import ONE_TYPE_RULE
from goap.expr.values import NONE, Kind, Type, Value, format_value
from goap.model.attributes import listed_attribute_types
from goap.model.declarations import DomainTest
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.targets import (
    MAX_CANDIDATES,
    Target,
    TargetParameter,
    TargetsByKind,
    split_variant,
    target_parameters,
)

Places: TypeAlias = Mapping[Hashable, Place | None]
_MIN_LENGTH_FOR_TYPO: Final = 3


def target_problems(
    domain: Domain, shared: Mapping[str, Type], places: Places
) -> Iterator[Problem]:
    """Yield the problems with the targets of a domain whose expressions are type-checked.

    `shared` holds the types of the attributes that are changed, or read through a fact.
    """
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
    yield from _candidate_problems(domain, domain.targets, domain.claims, shared, places)
    yield from _unknown_fact_attributes(domain, used)
    yield from _misspelt_names(domain)


def target_problems_in_test(
    domain: Domain, test: DomainTest, shared: Mapping[str, Type], places: Places
) -> Iterator[Problem]:
    """Yield the problems with the targets, reservations and variants that one test names."""
    yield from _candidate_problems(domain, test.targets, test.claims, shared, places)
    yield from _variant_problems(domain, test)


def value_problems(domain: Domain, name: Value) -> Iterator[Problem]:
    """Yield a problem if `name`, typed by a user for a target fact, looks like a typo."""
    used = _names_in(_tested_terms(domain), _assigned_terms(domain))
    known = _known_names(domain) | {term.value for term in used}
    return _check_spelling(name, None, known, _target_names(domain.targets))


def _candidate_problems(
    domain: Domain,
    targets: TargetsByKind,
    claims: Mapping[str, int],
    shared: Mapping[str, Type],
    places: Places,
) -> Iterator[Problem]:
    if not targets and not claims:
        return
    names = Counter(_target_names({**domain.targets, **targets}))
    if names.total() > MAX_CANDIDATES:
        yield Problem(f"{names.total():,} targets are listed, but the limit is {MAX_CANDIDATES:,}")
        return
    yield from _parameter_problems(domain, targets, shared, places)
    yield from _shared_value_problems(targets, shared, places)
    for name in (name for name, count in names.items() if count > 1):
        yield Problem(f"the target '{name}' is listed under two kinds; give each its own name")
    for name in (name for name in claims if name not in names):
        yield Problem(unknown_name_message("target", name, names))


def _variant_problems(domain: Domain, test: DomainTest) -> Iterator[Problem]:
    """Yield a problem for each unknown target in a test. Avoiding `Chop(oka)` would always pass."""
    listed = {**domain.targets, **test.targets}
    for names, declarations in ((test.actions, domain.actions), (test.goals, domain.goals)):
        for base, target in (split_variant(name, declarations) for name in (*names, *test.never)):
            if target is not None:
                kinds = declarations[base].target
                if not any(target in listed.get(kind, ()) for kind in kinds):
                    known = [name for kind in kinds for name in listed.get(kind, ())]
                    yield Problem(unknown_name_message("target", target, known))


def _parameter_problems(
    domain: Domain, targets: TargetsByKind, shared: Container[str], places: Places
) -> Iterator[Problem]:
    """Yield a problem for each target that lacks what an action or a goal reads from it."""
    checked: set[tuple[str, str, Type]] = set()
    for parameter in target_parameters(domain):
        kind, declaration, types = parameter.kind, parameter.declaration, parameter.attributes
        # An attribute has no type if its expression had an error, which is already reported.
        if not (parameter.needs_position or types) or NONE in types.values():
            continue
        specs = [
            FactSpec(name, type_)
            for name, type_ in types.items()
            if name not in shared and (kind, name, type_) not in checked
        ]
        checked.update((kind, spec.name, spec.type) for spec in specs)
        for target in targets.get(kind, {}).values():
            for error in _attribute_errors(domain, parameter, target, specs):
                subject = f"{kind} '{target.name}', as a target of '{declaration.name}'"
                yield Problem(subject + error, places.get(target, declaration.place))


def _attribute_errors(
    domain: Domain, parameter: TargetParameter, target: Target, specs: Iterable[FactSpec]
) -> Iterator[str]:
    """Yield the end of a message for each attribute of `target` that is missing or invalid."""
    if missing := parameter.missing_attribute(target):
        near = closest_name(missing, target.attributes.keys() - {missing})
        yield f", needs a '{missing}'" + (f"; is '{near}' meant to be that?" if near else "")
        return
    for spec in specs:
        try:
            spec.accept(target.attribute(spec.name, domain.position))
        except DomainError as error:
            yield f": {error}"


def _shared_value_problems(
    targets: TargetsByKind, shared: Mapping[str, Type], places: Places
) -> Iterator[Problem]:
    """Yield a problem for each listed value that does not fit its attribute's one type."""
    specs = {name: FactSpec(name, type_) for name, type_ in shared.items()}
    for kind, some in targets.items() if shared else ():
        for target in some.values():
            for name, value in target.attributes.items():
                if name in specs and value is not None and (error := _misfit(specs[name], value)):
                    yield Problem(f"{kind} '{target.name}': {error}", places.get(target))


def _misfit(spec: FactSpec, value: Value) -> str:
    """Return why a shared attribute cannot have `value`, or "" if it can."""
    # A fact with the target type would take a number, as a game's id.
    if spec.type.kind is Kind.TARGET and isinstance(value, int | float):
        return f"'{spec.name}' is a word, so it cannot be {format_value(value)}; {ONE_TYPE_RULE}"
    try:
        spec.accept(value)
    except DomainError as error:
        return f"{error}; {ONE_TYPE_RULE}"
    return ""


def _unknown_fact_attributes(domain: Domain, kinds: Iterable[str]) -> Iterator[Problem]:
    """Yield a problem for each `F.x` that no listed target has, if all `kinds` are listed."""
    if not domain.targets or not all(map(domain.targets.get, kinds)):
        return
    known = listed_attribute_types(domain, list(domain.targets))
    # A term has no type if it had an error, which is already reported.
    terms = (term for each in domain.actions_and_goals for term in each.terms if term.type != NONE)
    for leaf in (leaf for term in terms for leaf in leaves(term)):
        match leaf:
            case TargetRead(attribute=name, ends=(_,)) if known and name not in known:
                yield Problem(unknown_name_message("attribute", name, known), leaf.place)


def _misspelt_names(domain: Domain) -> Iterator[Problem]:
    """Yield a problem for each misspelt target name in expressions, scenarios and tests."""
    if not domain.targets:
        return
    known = _known_names(domain)
    listed = _target_names(domain.targets)
    for term in _names_in(_tested_terms(domain), _assigned_terms(domain)):
        yield from _check_spelling(term.value, term.place, known, listed)
    states = [(scenario.values, scenario.place) for scenario in domain.scenarios.values()]
    tests = domain.tests.values()
    states += [(each, test.place) for test in tests for each in (test.state, *test.at.values())]
    known |= {term.value for term in _names_in(_tested_terms(domain))}
    for values, place in states:
        for name, value in values.items():
            if domain.facts[name].type.kind is Kind.TARGET:
                yield from _check_spelling(value, place, known, listed)


def _known_names(domain: Domain) -> set[Value]:
    """Return the trusted target names: those listed, initial values, and those set and tested."""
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
    yield from (term for rule in domain.world.values() for term in rule.when)
    yield from (term for test in domain.tests.values() for term in (*test.always, *test.eventually))


def _assigned_terms(domain: Domain) -> Iterator[Term]:
    effects: list[Effect] = [each for mode in domain.modes.values() for each in mode.on_enter]
    effects += (each for goal in domain.goals.values() for each in goal.then)
    effects += (each for act in domain.actions.values() for each in (*act.effects, *act.then))
    effects += (each for rule in domain.world.values() for each in rule.effects)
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
