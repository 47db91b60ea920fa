"""Checks a domain's candidates, and tells the types of their attributes."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from goap.model.casting import roles
from goap.model.domain import Domain
from goap.model.errors import DomainError, Problem, unknown
from goap.model.facts import FactSpec
from goap.model.targets import Candidates
from goap.model.terms import constant
from goap.model.values import FLOAT, Type


def attribute_types(domain: Domain, kinds: Iterable[str]) -> dict[str, Type] | None:
    """As the listed candidates of these kinds have them; None if only a game supplies any."""
    listed = [target for kind in kinds for target in domain.targets.get(kind, {}).values()]
    types = {"distance": FLOAT}
    for name, value in (pair for target in listed for pair in target.attributes.items()):
        type_ = constant(value).type
        if types.setdefault(name, type_).numeric and type_ == FLOAT:
            types[name] = FLOAT
    return types if listed else None


def target_problems(domain: Domain) -> Iterator[Problem]:
    """What is wrong with the kinds, candidates and claims of a domain with checked expressions."""
    wanted = {role.kind: role.user for role in roles(domain)}
    for kind, user in wanted.items():
        if domain.targets and kind not in domain.targets and kind not in domain.reserve:
            yield Problem(unknown("kind of target", kind, domain.targets), user.place)
    for kind, rule in domain.reserve.items():
        if kind not in wanted and kind not in domain.targets:
            yield Problem(unknown("kind of target", kind, wanted), rule.place)
        if rule.capacity < 1 or not rule.penalty >= 0:
            message = f"reserving {kind} needs a capacity of 1 or more, and a penalty of 0 or more"
            yield Problem(message, rule.place)
        if rule.timeout is not None and not 0 < rule.timeout < math.inf:
            yield Problem(f"the timeout for reserving {kind} must be positive", rule.place)
    yield from cast_problems(domain, domain.targets, domain.claims)


def cast_problems(
    domain: Domain, targets: Candidates, claims: Mapping[str, int]
) -> Iterator[Problem]:
    for role in roles(domain):
        for target in targets.get(role.kind, {}).values():
            about = f"{role.kind} '{target.name}', as a target of '{role.user.name}'"
            if missing := role.lacks(target):
                yield Problem(f"{about}, needs a '{missing}'", role.user.place)
                continue
            for name, type_ in role.attributes.items():
                try:
                    FactSpec(name, type_).accept(target.attribute(name, domain.position))
                except DomainError as error:
                    yield Problem(f"{about}: {error}", role.user.place)
    names = Counter(name for some in {**domain.targets, **targets}.values() for name in some)
    for name in (name for name, count in names.items() if count > 1):
        yield Problem(f"the target '{name}' is listed under two kinds; give each its own name")
    yield from (Problem(unknown("target", name, names)) for name in claims if name not in names)
