"""Catches a slip in a target's name.

A target fact may hold any name, since a game brings its own. So a name is refused only when it
is one keystroke from a listed candidate's, and the domain does not itself both set and test it.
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

# MERGED: Checks a domain's candidates, and tells the types of their attributes.

Places: TypeAlias = Mapping[Hashable, Place | None]


def attribute_types(domain: Domain, kinds: Iterable[str]) -> dict[str, Type] | None:
    """As the listed candidates of these kinds have them; None if only a game supplies any."""
    listed = [target for kind in kinds for target in domain.targets.get(kind, {}).values()]
    types = {"distance": FLOAT}
    for name, value in (pair for target in listed for pair in target.attributes.items()):
        type_ = constant(value).type
        if types.setdefault(name, type_).numeric and type_ == FLOAT:
            types[name] = FLOAT
    return types if listed else None


def target_problems(domain: Domain, places: Places) -> Iterator[Problem]:
    """What is wrong with the kinds, candidates and claims of a domain with checked expressions."""
    wanted = {role.kind: role.declaration for role in target_parameters(domain)}
    for kind, user in wanted.items():
        if domain.targets and kind not in domain.targets and kind not in domain.reserve:
            yield Problem(unknown_name_message("kind of target", kind, domain.targets), user.place)
    for kind, rule in domain.reserve.items():
        if kind not in wanted and kind not in domain.targets:
            yield Problem(unknown_name_message("kind of target", kind, wanted), rule.place)
        if rule.capacity < 1 or not rule.penalty >= 0:
            message = f"reserving {kind} needs a capacity of 1 or more, and a penalty of 0 or more"
            yield Problem(message, rule.place)
        if rule.timeout is not None and not 0 < rule.timeout < math.inf:
            yield Problem(f"the timeout for reserving {kind} must be positive", rule.place)
    yield from cast_problems(domain, domain.targets, domain.claims, places)


def cast_problems(
    domain: Domain, targets: TargetsByKind, claims: Mapping[str, int], places: Places
) -> Iterator[Problem]:
    if not targets and not claims:
        return
    sizes = (len(targets.get(role.kind, ())) for role in target_parameters(domain))
    caps = (role.declaration.nearest or math.inf for role in target_parameters(domain))
    if sum(map(min, sizes, caps)) > MAX_GROUND_ACTIONS:
        limit = f"more than {MAX_GROUND_ACTIONS:,} variants of actions and goals"
        yield Problem(f"the targets make {limit}; cap them with `nearest`")
        return
    for role in target_parameters(domain):
        # An attribute has no type if its expression was refused, which has been said.
        if (role.needs_position or role.attributes) and NONE not in role.attributes.values():
            for target in targets.get(role.kind, {}).values():
                for fault in _faults(domain, role, target):
                    about = f"{role.kind} '{target.name}', as a target of '{role.declaration.name}'"
                    yield Problem(about + fault, places.get(target, role.declaration.place))
    names = Counter(name for some in {**domain.targets, **targets}.values() for name in some)
    for name in (name for name, count in names.items() if count > 1):
        yield Problem(f"the target '{name}' is listed under two kinds; give each its own name")
    yield from (
        Problem(unknown_name_message("target", name, names)) for name in claims if name not in names
    )


def variant_problems(domain: Domain, test: DomainTest) -> Iterator[Problem]:
    """A test that avoids `Chop(oka)` would pass whatever the plan."""
    listed = {**domain.targets, **test.targets}
    for names, users in ((test.actions, domain.actions), (test.goals, domain.goals)):
        for user, target in (split_variant(name, users) for name in names):
            if target is not None:
                known = [name for kind in users[user].target for name in listed.get(kind, ())]
                if target not in known:
                    yield Problem(unknown_name_message("target", target, known))


def _faults(domain: Domain, role: TargetParameter, target: Target) -> Iterator[str]:
    if missing := role.missing_attribute(target):
        near = closest_name(missing, target.attributes.keys() - {missing})
        yield f", needs a '{missing}'" + (f"; is '{near}' meant to be that?" if near else "")
        return
    for name, type_ in role.attributes.items():
        try:
            FactSpec(name, type_).accept(target.attribute(name, domain.position))
        except DomainError as error:
            yield f": {error}"


_SHORTEST: Final = 3


def name_problems(domain: Domain) -> Iterator[Problem]:
    """The misspelt names in a domain's expressions, scenarios and tests."""
    if not domain.targets:
        return
    known = _known_names(domain)
    listed = _listed(domain.targets)
    for term in _names_in(_tested(domain), _set(domain)):
        yield from _misspelt(term.value, term.place, known, listed)
    states = [(scenario.values, scenario.place) for scenario in domain.scenarios.values()]
    states += [(test.state, test.place) for test in domain.tests.values()]
    known |= {term.value for term in _names_in(_tested(domain))}
    for values, place in states:
        for name, value in values.items():
            if domain.facts[name].type.kind is Kind.TARGET:
                yield from _misspelt(value, place, known, listed)


def value_problems(domain: Domain, name: Value) -> Iterator[Problem]:
    """What is wrong with `name` as a target fact's value that a user typed."""
    known = _known_names(domain) | {term.value for term in _names_in(_tested(domain), _set(domain))}
    return _misspelt(name, None, known, _listed(domain.targets))


def _known_names(domain: Domain) -> set[Value]:
    """The candidates, the initial values, and the names that are both set and tested."""
    casts = (domain.targets, *(test.targets for test in domain.tests.values()))
    facts = (fact for fact in domain.facts.values() if fact.type.kind is Kind.TARGET)
    tested, set_ = ({term.value for term in _names_in(f(domain))} for f in (_tested, _set))
    candidates = {name for cast in casts for name in _listed(cast)}
    return {*candidates, *(fact.initial for fact in facts), *(tested & set_)}


def _misspelt(
    name: Value, place: Place | None, known: Collection[Value], listed: Iterable[str]
) -> Iterator[Problem]:
    if not isinstance(name, str) or name in known:
        return
    if meant := next((each for each in listed if _one_slip_apart(name, each)), None):
        advice = f"did you mean '{meant}'? If not, list it under `targets`"
        yield Problem(f"unknown target '{name}'; {advice}", place)


def _one_slip_apart(first: str, second: str) -> bool:
    """In case, by one letter, or by two that are swapped. `tree1` and `tree2` are two names."""
    first, second = first.casefold(), second.casefold()
    if min(len(first), len(second)) < _SHORTEST:
        return first == second
    for _ in ("front", "back"):
        shared = sum(takewhile(bool, map(eq, first, second)))
        first, second = first[shared:][::-1], second[shared:][::-1]
    swapped = len(first) == 2 and first == second[::-1]
    return (swapped or max(len(first), len(second)) <= 1) and not (first + second).isdigit()


def _listed(targets: TargetsByKind) -> list[str]:
    return [name for some in targets.values() for name in some]


def _tested(domain: Domain) -> Iterator[Term]:
    yield from filter(None, (fact.belief for fact in domain.facts.values()))
    for action in domain.actions.values():
        yield from (*action.requires, *action.abort_when, action.cost)
    for goal in domain.goals.values():
        yield from (*goal.wants, *goal.when, *(goal.keep_while or ()), goal.priority)
        yield from filter(None, [goal.heuristic])
    for transitions in (domain.transitions, *(mode.transitions for mode in domain.modes.values())):
        yield from (term for transition in transitions for term in transition.when)


def _set(domain: Domain) -> Iterator[Term]:
    effects: list[Effect] = [each for mode in domain.modes.values() for each in mode.on_enter]
    effects += (each for goal in domain.goals.values() for each in goal.then)
    effects += (each for act in domain.actions.values() for each in (*act.effects, *act.then))
    return (effect.value for effect in effects)


def _names_in(*groups: Iterable[Term]) -> Iterator[Const]:
    """The constants that name targets. A word compared with an attribute is not one."""
    for term in (term for group in groups for term in group):
        match term:
            case Const(str()) if term.type.kind is Kind.TARGET:
                yield term
            case TargetRead(ends=ends):
                yield from _names_in(ends)
            case Op(args=args) if not any(isinstance(a, TargetRead) and a.attribute for a in args):
                yield from _names_in(args)
