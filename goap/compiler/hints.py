"""Restates what actions and goals need of targets in terms of hidden facts, for the heuristics.

A heuristic reasons about facts, and cannot see into a target. So each condition on a target gets
an *implied condition* on hidden facts, which is true wherever the real one is:

- A count. `target.logs >= 1` implies that the number of candidates with logs is at least 1.
- A mirror. `Holding.weight` is copied to a fact, and conditions on it are restated on that.
- An extreme. `Gold >= target.price` implies that `Gold` is at least the least price.

Extra effects keep counts and mirrors up to date. An effect or a cost that reads a target also gets
an *estimate*, in which each attribute has its typical value. None of this changes any plan's
validity or cost: it only makes the search fast.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from goap.compiler.hidden import (
    THE_TARGET,
    Count,
    HiddenFacts,
    KindTest,
    Mirror,
    Statistic,
    all_leaves,
    bind_target,
    blank,
    choose,
    condition,
    is_callable,
    is_distance,
    is_own_attribute,
    is_the_target,
    kind_test,
    offer_test,
    read_through,
)
from goap.compiler.variables import declared_interval
from goap.expr.intervals import Interval, interval_of, narrow_intervals
from goap.expr.printer import to_source
from goap.expr.terms import (
    ORDERINGS,
    Const,
    Effect,
    Leaf,
    Op,
    Ref,
    TargetRead,
    Term,
    all_of,
    conjuncts,
    constant,
    leaves,
    substitute,
)
from goap.expr.values import BOOL, INT, Kind
from goap.model.declarations import Action
from goap.model.domain import Domain
from goap.model.targets import MAX_CANDIDATES

_Truths: TypeAlias = tuple[bool | None, bool | None]
"""Whether a condition holds before an action, and after it. None means that it depends."""


class EstimatedEffect(NamedTuple):
    """An effect, and the one that a heuristic assumes in its place, if that differs."""

    effect: Effect
    estimate: Effect | None = None
    ceiling: Ref | None = None
    """A hidden fact that the assigned value never exceeds, unless that value is 0."""


class Hints:
    """Creates the hidden facts through which heuristics see targets.

    They are counts of candidates, copies of attributes (mirrors), and least, greatest and typical
    values (statistics).

    Call `implied_by` for every action and goal first, since effects depend on what they read.
    """

    def __init__(self, domain: Domain, hidden: HiddenFacts) -> None:
        self._domain, self._hidden = domain, hidden
        actions = domain.actions.values()
        self._changed = {each.attribute.attribute for a in actions for each in a.changes}
        self._pointers = {e.fact.name for a in actions for e in a.effects if is_the_target(e.value)}
        self._counts: dict[Count, Ref] = {}
        self._mirrors: dict[Mirror, Ref] = {}
        self._truths: dict[tuple[str, Term], _Truths] = {}
        self.is_closed = False
        """Set once effects are made. After that, no count or mirror is added."""

    def implied_by(self, conditions: Iterable[Term], action: Action | None) -> list[Term]:
        """Restate preconditions or wants as conditions on hidden facts, adding facts as needed."""
        parts = [part for term in conditions for part in conjuncts(term)]
        pin, kinds = pinned_fact(parts), action.target if action else ()
        found = [self._at_least_one(part, action.name) for part in parts if action and kinds]
        found += (self._with_extremes(part, kinds) for part in parts)
        found += (self._is_set(part) for part in parts)
        if pin is not None and kinds:
            parts = [bind_target(part, pin) for part in parts]
            parts.append(condition(">=", read_through(kind_test(kinds), pin), constant(1)))
        found += (self._with_mirrors(part) for part in parts)
        return [term for term in found if term is not None]

    def note_transfers(self, action: Action) -> None:
        """Add a hidden copy of each attribute `F.x` that the action reads as it sets `F = none`."""
        for value in (*(e.value for e in action.effects), *(c.value for c in action.changes)):
            self._transferred(action, value)

    def effects_of(self, action: Action) -> list[EstimatedEffect]:
        """Return the action's extra effects, which update hidden counts and attribute copies."""
        counts = (self._count_effect(action, *pair) for pair in self._counts.items())
        mirrors = (self._mirror_effect(action, *pair) for pair in self._mirrors.items())
        return [effect for effect in (*counts, *mirrors) if effect is not None]

    def estimate(self, term: Term, kinds: tuple[str, ...]) -> Term:
        """Return `term` with each attribute at its typical value, and each distance at 0."""

        def typical(leaf: Leaf) -> Term:
            if is_distance(leaf):
                return constant(0.0)
            if isinstance(leaf, TargetRead) and leaf.attribute:
                return self._statistic("typical", leaf, () if leaf.ends else kinds)
            return leaf

        return substitute(term, typical)

    def estimate_amount(self, action: Action, value: Term) -> Term:
        """Return the value that a heuristic assumes for one of the action's effects.

        In `Load += Holding.weight, Holding = none` the mirror stands for the weight. The estimate
        then asks for enough weight to be picked up, and knows which actions pick up any.
        """
        return self._transferred(action, value) or self.estimate(value, action.target)

    def counts_approached_by(self, action: Action) -> list[Ref]:
        """Return the hidden counts of candidates that the action may raise only by many repeats."""
        if all(change.operator == "=" for change in action.changes):
            return []
        return [
            count
            for source, count in self._counts.items()
            if (truth := self._before_and_after(action, source))
            and truth[0] is not True
            and truth[1] is None
        ]

    @cached_property
    def never_become_true(self) -> set[Term]:
        """The conditions on a target's attributes that no action can turn true."""
        return {
            source.condition
            for source in self._counts
            if not any(
                truth and truth[0] is not True and truth[1] is not False
                for action in self._domain.actions.values()
                for truth in [self._before_and_after(action, source)]
            )
        }

    def _transferred(self, action: Action, value: Term) -> Ref | None:
        if isinstance(value, TargetRead) and value.type.numeric and not is_distance(value):
            for effect in action.effects:
                is_cleared = isinstance(effect.value, Const) and effect.value.value is None
                if is_cleared and value.ends == (effect.fact,):
                    return self._mirror(effect.fact, read_through(value, THE_TARGET))
        return None

    def _at_least_one(self, part: Term, action: str) -> Term | None:
        found = list(all_leaves(part))
        if not all(is_own_attribute(leaf) and not is_distance(leaf) for leaf in found):
            return None
        if self._changed.isdisjoint(_attributes(part)) or self.is_closed:
            return None
        name, source = f"targets of {action} where {to_source(part)}", Count(part, action)
        self._counts[source] = self._hidden.add(name, INT, source, MAX_CANDIDATES)
        return condition(">=", self._counts[source], constant(1))

    def _with_extremes(self, part: Term, kinds: tuple[str, ...]) -> Term | None:
        """Return a comparison with each attribute at the value most likely to pass, or None."""
        found = list(leaves(part))
        if not isinstance(part, Op) or part.operator not in ORDERINGS or self.is_closed:
            return None
        if not any(map(is_own_attribute, found)) or not any(isinstance(x, Ref) for x in found):
            return None
        rising = part.operator.startswith(">")
        left = self._extreme(part.args[0], kinds, greatest=rising)
        right = self._extreme(part.args[1], kinds, greatest=not rising)
        return replace(part, args=(left, right)) if left and right else None

    def _extreme(self, term: Term, kinds: tuple[str, ...], *, greatest: bool) -> Term | None:
        """Return a bound on `term` over all candidates, if it is linear in their attributes."""
        if all(isinstance(leaf, Ref) for leaf in leaves(term)):
            return term
        if isinstance(term, TargetRead) and is_own_attribute(term) and term.type.numeric:
            is_fixed = term.attribute not in self._changed and not is_distance(term)
            return (
                self._statistic("most" if greatest else "least", term, kinds) if is_fixed else None
            )
        if not isinstance(term, Op):
            return None
        match term.operator, term.args:
            case "+", _:
                sides = [greatest] * len(term.args)
            case "-", (_, _):
                sides = [greatest, not greatest]
            case ("*", (Const(int() | float() as factor), _)) | (
                "*" | "/",
                (_, Const(int() | float() as factor)),
            ):
                sides = [greatest == (factor >= 0)] * 2
            case _:
                return None
        args = [self._extreme(a, kinds, greatest=s) for a, s in zip(term.args, sides, strict=True)]
        return None if None in args else replace(term, args=tuple(filter(None, args)))

    def _is_set(self, part: Term) -> Term | None:
        """Restate `F is not none` on a bool, so that the estimate counts how often it is needed."""
        match part:
            case Op("==" | "!=" as operator, (Ref() as fact, Const(None))):
                if fact.name in self._pointers and (mirror := self._mirror(fact, None)):
                    return mirror if operator == "!=" else condition("not", mirror)
        return None

    def _with_mirrors(self, part: Term) -> Term | None:
        mirrors: dict[Leaf, Ref | None] = {}
        for leaf in leaves(part):
            if is_callable(leaf) or is_distance(leaf):
                return None
            if isinstance(leaf, TargetRead):
                fact = leaf.ends[0] if leaf.ends else None
                read = read_through(leaf, THE_TARGET)
                mirrors[leaf] = self._mirror(fact, read) if isinstance(fact, Ref) else None
        if not mirrors or None in mirrors.values():
            return None
        return substitute(part, lambda leaf: mirrors.get(leaf) or leaf)

    def _mirror(self, fact: Ref, read: TargetRead | None) -> Ref | None:
        source = Mirror(self._hidden.facts[fact.name].ref, read)
        if fact.at_start or (self.is_closed and source not in self._mirrors):
            return None
        if read is None:
            ref = self._hidden.add(f"{fact.name} is set", BOOL, source)
        elif isinstance(read, KindTest):
            ref = self._hidden.add(f"{fact.name} {read.attribute}", INT, source, 1)
        else:
            ref = self._hidden.add(f"{fact.name}.{read.attribute}", read.type, source)
        return self._mirrors.setdefault(source, ref)

    def _statistic(
        self, which: Literal["least", "most", "typical"], read: TargetRead, kinds: tuple[str, ...]
    ) -> Ref:
        source = Statistic(which, read_through(read, THE_TARGET), kinds)
        return self._hidden.add(f"{which} {read.attribute}", read.type, source)

    def _count_effect(self, action: Action, source: Count, count: Ref) -> EstimatedEffect | None:
        predicate, kinds = source.condition, self._domain.actions[source.action].target
        if (truth := self._before_and_after(action, source)) is None:
            return None
        before, after = truth
        usual = int(before is not True and after is not False)
        if before is not None and after is not None:
            if (usual := after - before) == 0:
                return None
            if action.name == source.action:
                return EstimatedEffect(Effect(count, "+=", constant(usual)))
        ones = [
            choose(condition("holds", term), constant(1), constant(0), INT)
            if known is None
            else constant(int(known))
            for term, known in ((_predicate_after(action, predicate), after), (predicate, before))
        ]
        change: Term = Op("-", tuple(ones), type=INT)
        if action.name != source.action:
            change = choose(offer_test(source.action), change, constant(0), INT)
            # Only a step that needs the count uses it up, as far as the estimate can tell.
            usual = 0 if set(kinds).isdisjoint(action.target) else max(usual, 0)
        return EstimatedEffect(Effect(count, "+=", change), Effect(count, "+=", constant(usual)))

    def _before_and_after(self, action: Action, source: Count) -> _Truths | None:
        """Return whether the action's target meets a count's condition, before and after it.

        Return None if the action changes nothing that the condition reads.
        """
        predicate, changed = source.condition, [c.attribute.attribute for c in action.changes]
        if not changed or _attributes(predicate).isdisjoint(changed):
            return None
        if (key := (action.name, predicate)) not in self._truths:
            required = list(conjuncts(all_of(action.requires)))
            after = _predicate_after(action, predicate)
            self._truths[key] = self._truth(predicate, required), self._truth(after, required)
        return self._truths[key]

    def _truth(self, term: Term, required: list[Term]) -> bool | None:
        """Return whether a condition holds where all of `required` do; None if it depends."""
        if term in required:
            return True
        known = dict(_known_values(required))
        term = substitute(term, lambda leaf: known.get(leaf, leaf))
        if not any(leaves(term)):
            return self._domain.initial.holds([term])
        attributes: dict[Ref, TargetRead] = {}

        def as_fact(leaf: Leaf) -> Term:
            if not isinstance(leaf, TargetRead) or not is_own_attribute(leaf):
                return leaf
            attributes[ref := Ref(f"`{leaf.attribute}", type=leaf.type)] = leaf
            return ref

        def declared(ref: Ref) -> Interval:
            if ref in attributes:
                return interval_of(attributes[ref], declared)
            return declared_interval(self._hidden.facts[ref.name])

        intervals = narrow_intervals(declared, [substitute(each, as_fact) for each in required])
        values = interval_of(substitute(term, as_fact), intervals)
        if not values.may_hold:
            return False
        return None if values.may_fail or values.undefined else True

    def _mirror_effect(self, action: Action, source: Mirror, mirror: Ref) -> EstimatedEffect | None:
        fact, read = source.fact, source.read
        for effect in (each for each in action.effects if each.fact.name == fact.name):
            return self._repointed(action, effect.value, read, mirror)
        attribute = read.attribute if read else None
        for change in (each for each in action.changes if each.attribute.attribute == attribute):
            value, operator = change.value, change.operator
            estimate = Effect(mirror, operator, self.estimate_amount(action, value))
            pin = pinned_fact(conjuncts(all_of(action.requires)))
            if pin is None or pin.name != fact.name:
                same: Term = mirror if operator == "=" else constant(int(operator == "*="))
                value = choose(condition("==", fact, THE_TARGET), value, same, mirror.type)
            return EstimatedEffect(Effect(mirror, operator, value), estimate)
        return None

    def _repointed(
        self, action: Action, name: Term, read: TargetRead | None, mirror: Ref
    ) -> EstimatedEffect:
        """Return the effect on the hidden copy of `F.x` when the action sets `F` to `name`."""
        nothing = Const(blank(mirror.type), type=mirror.type)
        is_none, is_own = isinstance(name, Const) and name.value is None, is_the_target(name)
        if is_none:
            return EstimatedEffect(Effect(mirror, "=", nothing))
        if read is None:
            is_set = condition("!=", name, Const(None))
            return EstimatedEffect(Effect(mirror, "=", constant(True) if is_own else is_set))
        kinds = action.target if is_own else ()
        estimate: Term = constant(1)
        if not isinstance(read, KindTest):
            estimate = self._statistic("typical", read, kinds)
        elif kinds and set(kinds) <= set(read.kinds):
            return EstimatedEffect(Effect(mirror, "=", estimate))
        elif kinds and set(kinds).isdisjoint(read.kinds):
            estimate = nothing
        value = attribute_after(action, read_through(read, name))
        value = choose(
            condition("holds", condition("==", value, value)), value, nothing, mirror.type
        )
        is_fixed = read.type.numeric and read.attribute not in self._changed
        ceiling = self._statistic("most", read, kinds) if is_fixed else None
        return EstimatedEffect(Effect(mirror, "=", value), Effect(mirror, "=", estimate), ceiling)


def pinned_fact(conditions: Iterable[Term]) -> Ref | None:
    """Return `F` if one of the conditions is `F == target`, which leaves only one candidate."""
    for term in conditions:
        if isinstance(term, Op) and term.operator == "==":
            for fact, other in (term.args, term.args[::-1]):
                if isinstance(fact, Ref) and not fact.at_start and is_the_target(other):
                    return fact
    return None


def attribute_after(action: Action, read: Leaf) -> Term:
    """Return a term for the value of `read` after the action, to evaluate before the action."""
    for change in action.changes:
        if isinstance(read, TargetRead) and read.attribute == change.attribute.attribute:
            if not read.ends:
                return change.result
            return choose(condition("==", read.ends[0], THE_TARGET), change.result, read, read.type)
    return read


def _predicate_after(action: Action, predicate: Term) -> Term:
    return substitute(predicate, lambda leaf: attribute_after(action, leaf))


def _attributes(term: Term) -> set[str]:
    return {leaf.attribute for leaf in leaves(term) if isinstance(leaf, TargetRead)}


def _known_values(required: Iterable[Term]) -> Iterator[tuple[Term, Term]]:
    """Yield (attribute, value) for each attribute to which a precondition gives one value."""
    for term in required:
        match term:
            case TargetRead() if term.type.kind is Kind.BOOL:
                yield term, constant(True)
            case Op("not", (TargetRead() as read,)):
                yield read, constant(False)
            case Op("==", (TargetRead() as read, Const() as value)) if not read.type.numeric:
                yield read, value
