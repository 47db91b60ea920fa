"""Decides the types of targets' attributes.

An attribute is *shared* if an action changes it or an expression reads it through a fact. Its value
then passes between declarations, so it has one type in the whole domain. Any other attribute takes
its type from the kinds of target of the declaration that reads it.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Final, TypeVar

from goap.errors import DomainError, Place, ProblemCollector
from goap.expr.terms import ORDERINGS, Name, Op, TargetRead, Term, check_term_size, constant
from goap.expr.typecheck import BUILT_IN_ATTRIBUTES, TypeChecker
from goap.expr.values import BOOL, BOOL_WORDS, FLOAT, INT, NONE, TARGET, Kind, Type
from goap.model.cache import cached_per_domain
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain

T = TypeVar("T")

_CHECKED_LAST: Final = 3


def listed_attribute_types(domain: Domain, kinds: Sequence[str]) -> dict[str, Type] | None:
    """Return the attribute types of the listed targets of `kinds`, or None if none is listed."""
    if not any(map(domain.targets.get, kinds)):
        return None
    listed = (pair for kind in kinds for pair in _types_in_kind(domain, kind).items())
    return _merge_types([("distance", FLOAT), *listed])


def shared_attribute_types(draft: Domain, problems: ProblemCollector) -> dict[str, Type]:
    """Return the type of each attribute that an action changes or that is read through a fact.

    A use that conflicts with the result is left for the type checker to report.
    """
    target_facts = {name for name, fact in draft.facts.items() if fact.type.kind is Kind.TARGET}
    places = _shared_attributes(draft, target_facts)
    if not places:
        return {}
    listed = listed_attribute_types(draft, list(draft.targets)) or {}
    whole = {
        name
        for declaration in draft.actions_and_goals
        for term in _int_effect_values(draft, declaration)
        for name in _numeric_attributes(term, target_facts)
    }
    recorder = _UseRecorder(draft)
    types = {name: listed.get(name, NONE) for name in places}
    # A type can pass from one attribute to another, so repeat until no use has a new type.
    while recorder.find_new_uses(types):
        types = {
            name: _choose_type(listed.get(name, NONE), recorder.uses(name), whole=name in whole)
            for name in places
        }
    while widened := [name for name in recorder.given_floats if types.get(name) == INT]:
        types |= dict.fromkeys(widened, FLOAT)
        recorder.find_new_uses(types)
    for name in (name for name, type_ in types.items() if type_ == NONE):
        if recorder.uses(name):
            advice = "list a target that has it, under `targets`"
            problems.add(places[name], f"the type of '{name}' cannot be inferred; {advice}")
        types[name] = FLOAT
    return types


class _UseRecorder(TypeChecker):
    """A type checker that records the type that each use of a shared attribute expects.

    It ignores errors, and accepts shared attributes whose type is still unknown (`NONE`).
    """

    def __init__(self, draft: Domain) -> None:
        super().__init__({name: fact.type for name, fact in draft.facts.items()}, draft.callables)
        self._draft = draft
        self._uses: dict[tuple[str, Type], None] = {}
        self.given_floats: list[str] = []
        """The attributes to which an effect assigned a float, in the latest `find_new_uses`."""

    def uses(self, attribute: str) -> list[Type]:
        """Return the types that the uses of an attribute expect, in order of discovery."""
        return [type_ for name, type_ in self._uses if name == attribute]

    def find_new_uses(self, types: dict[str, Type]) -> bool:
        """Check every action and goal with these types. Return True if a use was new."""
        known, self.shared_attributes, self.given_floats = len(self._uses), types, []
        for each in self._draft.actions_and_goals:
            self.in_goal, self.in_action = isinstance(each, Goal), isinstance(each, Action)
            self.has_target = bool(each.target)
            self.attributes = listed_attribute_types(self._draft, each.target)
            if isinstance(each, Goal):
                _try_each(self.condition, (*each.wants, *each.when, *(each.keep_while or ())))
                _try_each(self.number, filter(None, (each.priority, each.heuristic)))
            else:
                _try_each(self.condition, (*each.requires, *each.abort_when))
                _try_each(self.number, [each.cost])
                _try_each(self.effect, each.effects)
                for change in _try_each(self.change, each.changes):
                    if change.value.type.kind is Kind.FLOAT:
                        self.given_floats.append(change.attribute.attribute)
            _try_each(self.effect, each.then)
        return len(self._uses) > known

    def _shared_type(self, term: TargetRead, hint: Type) -> Type:
        self._uses[term.attribute, hint] = None
        known = self.shared_attributes.get(term.attribute, NONE)
        return hint if known == NONE else known

    def _check_order(self, term: Term) -> int:
        unknown = self._known_shared_type(term) == NONE
        return _CHECKED_LAST if unknown else super()._check_order(term)

    def _check_operation(self, term: Op, hint: Type) -> tuple[Sequence[Term], Type]:
        if term.operator in ORDERINGS:
            return self._check_same_type(term.args, FLOAT)[0], BOOL
        return super()._check_operation(term, hint)

    def _check_name(self, term: Name, hint: Type) -> Term:
        if hint.kind is Kind.NONE and not term.enum:
            hint = BOOL if term.name.lower() in BOOL_WORDS else TARGET
        return super()._check_name(term, hint)


def _choose_type(listed: Type, uses: Sequence[Type], *, whole: bool) -> Type:
    """Return an attribute's type, or `NONE`. `whole` means that its value goes into an int fact."""
    if listed not in (NONE, TARGET):
        return listed
    # Any misspelt name looks like a word, so every other kind of use counts for more.
    kinds = (Kind.ENUM,) if listed == TARGET else (Kind.ENUM, Kind.BOOL, Kind.INT, Kind.FLOAT)
    use = next((use for use in uses if use.kind in kinds), None)
    if use is None:
        return TARGET if any(use.kind is Kind.TARGET for use in uses) else listed
    if use.numeric:
        return INT if whole else FLOAT
    return replace(use, optional=False)


def _shared_attributes(draft: Domain, target_facts: Container[str]) -> dict[str, Place | None]:
    """Return each attribute that is changed or read through a fact, with one place of its use."""
    places = {
        change.attribute.attribute: change.attribute.place
        for action in draft.actions.values()
        for change in action.changes
    }
    for declaration in draft.actions_and_goals if target_facts else ():
        pending = _of_valid_size(declaration.terms)
        while pending:
            match term := pending.pop():
                case Op(args=args):
                    pending += args
                case Name() | TargetRead(ends=(_,)) if name := _attribute(term, target_facts):
                    places.setdefault(name, term.place)
    return {name: place for name, place in places.items() if name not in BUILT_IN_ATTRIBUTES}


def _int_effect_values(draft: Domain, declaration: Action | Goal) -> list[Term]:
    """Return the values of a declaration's effects on int facts."""
    effects = (*(declaration.effects if isinstance(declaration, Action) else ()), *declaration.then)
    return _of_valid_size(
        effect.value
        for effect in effects
        if (fact := draft.facts.get(effect.fact.name)) and fact.type.kind is Kind.INT
    )


def _numeric_attributes(term: Term, target_facts: Container[str]) -> Iterator[str]:
    """Yield the attributes from which a number is computed, except those in its conditions."""
    if isinstance(term, Op):
        for arg in term.args[1:] if term.operator == "if" else term.args:
            yield from _numeric_attributes(arg, target_facts)
    elif name := _attribute(term, target_facts):
        yield name


def _attribute(term: Term, target_facts: Container[str]) -> str:
    """Return the attribute that an unchecked term reads, or "" if it is another kind of term."""
    if isinstance(term, Name) and term.enum in target_facts:
        return term.name
    return term.attribute if isinstance(term, TargetRead) else ""


def _of_valid_size(terms: Iterable[Term]) -> list[Term]:
    def checked(term: Term) -> Term:
        check_term_size(term)
        return term

    return _try_each(checked, terms)


def _try_each(check: Callable[[T], T], items: Iterable[T]) -> list[T]:
    """Return the results of `check` for the items for which it raises no `DomainError`."""
    results = []
    for item in items:
        with suppress(DomainError):
            results.append(check(item))
    return results


@cached_per_domain
def _types_in_kind(domain: Domain, kind: str) -> dict[str, Type]:
    targets = domain.targets.get(kind, {}).values()
    samples = {(name, type(v)): v for each in targets for name, v in each.attributes.items()}
    return _merge_types((name, constant(value).type) for (name, _), value in samples.items())


def _merge_types(pairs: Iterable[tuple[str, Type]]) -> dict[str, Type]:
    """Return the first type of each name, except that an int widens to a float."""
    types: dict[str, Type] = {}
    for name, type_ in pairs:
        if types.setdefault(name, type_) == INT and type_ == FLOAT:
            types[name] = FLOAT
    return types
