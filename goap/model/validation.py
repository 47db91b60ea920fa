"""Validates a domain that is not checked yet (a draft), for the file reader and the builder."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Final, TypeVar

from goap.errors import DomainError, Place, Problem, ProblemCollector, look_up
from goap.expr.printer import to_source
from goap.expr.terms import (
    MAX_DEPTH,
    MAX_SIZE,
    AttributeEffect,
    Callback,
    Const,
    Effect,
    Op,
    Ref,
    TargetRead,
    Term,
    conjuncts,
    leaves,
    reads,
)
from goap.expr.typecheck import TypeChecker
from goap.expr.values import BOOL, MAX_FLOAT, NONE, Kind, Value
from goap.model.attributes import listed_attribute_types, shared_attribute_types
from goap.model.declarations import (
    MEMORY_TYPES,
    Action,
    DomainTest,
    Goal,
    MemoryRule,
    Mode,
    ModeTransition,
    WorldRule,
    in_group,
)
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.target_validation import target_problems, target_problems_in_test
from goap.model.targets import Target, split_variant, target_parameters

T = TypeVar("T")

_COST_TOO_HIGH: Final = "a cost cannot be over 1e9"
_MIN_WORLD_INTERVAL: Final = 0.01
_MAX_TEST_SECONDS: Final = 86_400
_RUN_KEYS: Final = ("seed", "at", "completes", "never", "always", "eventually")


def validate_domain(draft: Domain, problems: ProblemCollector) -> Domain:
    """Check a draft domain, and return it with every expression resolved and typed.

    Raises one `DomainError` with all the problems found here and those already in `problems`.
    """
    domain = _Validator(draft, problems).validate()
    problems.raise_any()
    return domain


class _Validator:
    """Checks each declaration of a draft domain and collects the problems."""

    def __init__(self, draft: Domain, problems: ProblemCollector) -> None:
        self._draft = draft
        self._problems = problems
        types = {name: fact.type for name, fact in draft.facts.items()}
        self._checker = TypeChecker(types, draft.callables)
        self._checker.shared_attributes = shared_attribute_types(draft, problems)
        self._groups = dict.fromkeys(filter(None, (a.group for a in draft.actions.values())))
        self._subject = self._message_suffix = ""
        self._place: Place | None = None

    def validate(self) -> Domain:
        draft = self._draft
        facts = {name: self._check_fact(fact) for name, fact in draft.facts.items()}
        self._begin("domain", draft.name, draft.place)
        self._report(_belief_problems(facts))
        self._require(0 <= draft.min_cost <= MAX_FLOAT, "min_cost must be from 0 to 1e9")
        for key in ("max_expansions", "max_depth"):
            self._require((getattr(draft.limits, key) or 0) >= 0, f"{key} cannot be negative")
        for key in ("preempt_every", "switch_margin", "cheaper_every", "transitions_every"):
            self._require_non_negative(key, getattr(draft.replan, key) or 0)
        self._check_travel()
        self._check_names("mode", (draft.mode,), draft.modes)
        transitions = tuple(map(self._check_transition, draft.transitions))
        for spec in draft.callables.values():
            self._begin("callable", spec.name, spec.place)
            self._check_names("fact", spec.reads or (), draft.facts)
        for kind, rule in draft.remember.items():
            self._check_memory_rule(kind, rule)
        scenarios = {}
        for name, scenario in draft.scenarios.items():
            self._begin("scenario", name, scenario.place)
            scenarios[name] = replace(scenario, values=self._check_values(scenario.values))
        domain = replace(
            draft,
            facts=facts,
            actions={name: self._check_action(action) for name, action in draft.actions.items()},
            goals={name: self._check_goal(goal) for name, goal in draft.goals.items()},
            scenarios=scenarios,
            tests={name: self._check_test(test) for name, test in draft.tests.items()},
            modes={name: self._check_mode(mode) for name, mode in draft.modes.items()},
            transitions=transitions,
            world={name: self._check_world_rule(rule) for name, rule in draft.world.items()},
        )
        self._begin("domain", draft.name, draft.place)
        places, shared = self._problems.places, self._checker.shared_attributes
        self._report(target_problems(domain, shared, places))
        for test in domain.tests.values():
            self._begin("test", test.name, test.place)
            self._report(target_problems_in_test(domain, test, shared, places))
        return domain

    def _check_travel(self) -> None:
        travel = self._draft.travel
        self._require(0 <= travel.cost <= MAX_FLOAT, "the cost of travel must be from 0 to 1e9")
        self._require(
            0 < travel.speed < math.inf, "the speed of travel must be positive and finite"
        )
        self._require_non_negative("the reach of travel", travel.reach)

    def _check_memory_rule(self, kind: str, rule: MemoryRule) -> None:
        self._begin("memory", kind, rule.place)
        positive = 0 < rule.seconds < math.inf and rule.reach > 0
        self._require(positive, f"remembering '{kind}' needs positive `seconds` and `reach`")
        self._check_names("fact", rule.facts.values(), self._draft.facts)
        for key, name in rule.facts.items():
            if fact := self._draft.facts.get(name):
                wanted = MEMORY_TYPES[key]
                fits = fact.type.kind is wanted.kind and fact.type.optional >= wanted.optional
                type_ = f"{wanted}{' that may be none' * wanted.optional}"
                self._require(fits, f"'{name}' must be {type_}, to be a memory's `{key}`")
                self._require(fact.belief is None, f"'{name}' is a belief, so memory cannot set it")

    def _check_mode(self, mode: Mode) -> Mode:
        self._begin("mode", mode.name, mode.place)
        self._require_non_negative("min_time", mode.min_time)
        self._check_names("action", mode.actions, self._draft.actions)
        self._check_names("goal", mode.goals, self._draft.goals)
        on_enter = self._check_effects(mode.on_enter)
        transitions = tuple(map(self._check_transition, mode.transitions))
        return replace(mode, on_enter=on_enter, transitions=transitions)

    def _check_transition(self, transition: ModeTransition) -> ModeTransition:
        self._begin("transition to", transition.to, transition.place)
        self._check_names("mode", (transition.to,), self._draft.modes)
        return replace(transition, when=self._check_conditions(transition.when))

    def _check_shared_keys(self, declaration: Action | Goal) -> None:
        """Check the keys that actions and goals share, and set the type checker's target."""
        self._checker.has_target = bool(declaration.target)
        self._checker.attributes = listed_attribute_types(self._draft, declaration.target)
        self._require_non_negative("cooldown", declaration.cooldown)
        self._require(
            len(set(declaration.target)) == len(declaration.target), "`target` lists a kind twice"
        )
        if declaration.nearest is not None:
            self._require(
                bool(declaration.target), "`nearest` caps candidates, so it needs a `target`"
            )
            self._require(declaration.nearest >= 1, "nearest must be 1 or more")

    def _check_fact(self, fact: FactSpec) -> FactSpec:
        self._begin("fact", fact.name, fact.place)
        if fact.belief is not None:
            return replace(fact, belief=self._try_check(self._check_belief, fact.belief))
        values = fact.type.values
        self._require(len(set(values)) == len(values), f"'{fact.name}' lists a value twice")
        if fact.step is not None:
            self._require(fact.type.kind is Kind.FLOAT, "only a float can have a step")
            self._require(0 < fact.step <= MAX_FLOAT, "step must be positive")
        return self._try_check(_check_range, fact)

    def _check_belief(self, term: Term) -> Term:
        calls = (leaf for leaf in leaves(term) if isinstance(leaf, Callback))
        if not all(isinstance(call, TargetRead) and call.attribute for call in calls):
            raise DomainError.at(None, "a belief cannot be a callable or a distance; sense it")
        return self._checker.condition(term)

    def _check_action(self, action: Action) -> Action:
        self._begin("action", action.name, action.place)
        self._message_suffix = _describe_wiring(action)
        self._check_shared_keys(action)
        self._require_non_negative("duration", action.duration)
        self._require(action.timeout is None or action.timeout > 0, "timeout must be positive")
        self._require(bool(action.target) or not action.go, "`go` needs a `target` to go to")
        return replace(
            action,
            requires=self._check_conditions(action.requires),
            effects=self._check_effects(action.effects),
            changes=self._check_changes(action.changes),
            cost=self._try_check(self._check_cost, action.cost),
            then=self._check_effects(action.then),
            abort_when=self._check_conditions(action.abort_when),
        )

    def _check_cost(self, term: Term) -> Term:
        """Check a cost. Infinity means "unavailable", but a huge finite cost is an error."""
        cost = self._checker.number(term)
        if isinstance(cost, Const) and MAX_FLOAT < float(cost.value or 0) < math.inf:
            raise DomainError.at(cost.place, _COST_TOO_HIGH)
        return cost

    def _check_goal(self, goal: Goal) -> Goal:
        self._begin("goal", goal.name, goal.place)
        self._require(0 < goal.weight < math.inf, "weight must be positive")
        self._check_shared_keys(goal)
        if goal.within and not any(in_group(group, goal.within) for group in self._groups):
            self._check_names("group", (goal.within,), self._groups)
        wants = self._check_conditions(goal.wants)
        if goal.hold:
            self._report(_hold_problems(wants))
        return replace(
            goal,
            wants=wants,
            when=self._check_conditions(goal.when),
            keep_while=goal.keep_while and self._check_conditions(goal.keep_while),
            priority=self._try_check(self._checker.number, goal.priority),
            heuristic=goal.heuristic and self._try_check(self._checker.number, goal.heuristic),
            then=self._check_effects(goal.then),
        )

    def _check_test(self, test: DomainTest) -> DomainTest:
        self._begin("test", test.name, test.place)
        draft = self._draft
        self._check_names("action", _base_names(test.actions, draft.actions), draft.actions)
        self._check_names("goal", _base_names(test.goals, draft.goals), draft.goals)
        too_high = any(MAX_FLOAT < cost < math.inf for cost in test.costs.values())
        self._require(not too_high, _COST_TOO_HIGH)
        too_high = any(MAX_FLOAT < abs(value) < math.inf for value in test.priorities.values())
        self._require(not too_high, "a priority must be within ±1e9")
        self._check_names("mode", (test.mode,), draft.modes)
        kinds = (parameter.kind for parameter in target_parameters(draft))
        self._check_names("kind of target", test.targets, dict.fromkeys(kinds))
        self._check_names("scenario", (test.scenario,), draft.scenarios)
        return self._check_run(replace(test, state=self._check_values(test.state)))

    def _check_run(self, test: DomainTest) -> DomainTest:
        """Check the keys with which a test simulates a run."""
        if test.run is None:
            for key in (key for key in _RUN_KEYS if getattr(test, key)):
                self._report([Problem(f"`{key}` needs `run`, the seconds to simulate")])
            return test
        self._require(0 <= test.run <= _MAX_TEST_SECONDS, "a run takes from 0 to 86,400 seconds")
        for key in (key for key in ("goal", "current_goal") if getattr(test, key)):
            self._report([Problem(f"in a run the agent chooses its goals, so it has no `{key}`")])
        for t in test.at:
            self._require(0 <= t <= test.run, f"the time {t:g} is not within the run")
        both = {**self._draft.actions, **self._draft.goals}
        self._check_names("action or goal", _base_names(test.never, both), both)
        always, eventually = map(self._check_conditions, (test.always, test.eventually))
        self._report(_calls_in((*always, *eventually), "the conditions of a run"))
        at = {t: self._check_values(values) for t, values in test.at.items()}
        return replace(test, at=at, always=always, eventually=eventually)

    def _check_world_rule(self, rule: WorldRule) -> WorldRule:
        self._begin("world rule", rule.name, rule.place)
        intervals = [each for each in (rule.every, rule.about_every) if each is not None]
        self._require(len(intervals) == 1, f"'{rule.name}' needs either `every` or `about_every`")
        is_long_enough = all(_MIN_WORLD_INTERVAL <= each < math.inf for each in intervals)
        self._require(is_long_enough, "an interval must be finite, and at least 0.01 seconds")
        listed = {kind: some for kind, some in self._draft.targets.items() if some}
        self._check_names("listed kind of target", rule.target, listed)
        if not listed.keys() >= set(rule.target):
            return rule
        # The world has no say in an attribute's type, because a game must not depend on it.
        checker, shared = self._checker, self._checker.shared_attributes
        checker.has_target = bool(rule.target)
        checker.attributes = listed_attribute_types(self._draft, rule.target)
        checker.shared_attributes = {**(checker.attributes or {}), **shared}
        rule = replace(
            rule,
            when=self._check_conditions(rule.when),
            effects=self._check_effects(rule.effects),
            changes=self._check_changes(rule.changes),
        )
        checker.shared_attributes = shared
        values = [effect.value for effect in rule.effects] + [each.value for each in rule.changes]
        self._report(_calls_in((*rule.when, *values), "the world"))
        terms = (*rule.when, *values, *(change.attribute for change in rule.changes))
        self._report(_missing_attributes(terms, [listed[kind] for kind in rule.target]))
        return rule

    def _check_names(
        self, what: str, names: Iterable[str | None], among: Mapping[str, object]
    ) -> None:
        for name in filter(None, names):
            with self._problems.collect(self._place, self._subject):
                look_up(what, name, among)

    def _check_conditions(self, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        checked = (self._try_check(self._checker.condition, term) for term in terms)
        return tuple(part for term in checked for part in conjuncts(term))

    def _check_effects(self, effects: tuple[Effect, ...]) -> tuple[Effect, ...]:
        self._report(_repeated_effects((each.fact.name, each.fact.place) for each in effects))
        return tuple(self._try_check(self._checker.effect, effect) for effect in effects)

    def _check_changes(self, changes: tuple[AttributeEffect, ...]) -> tuple[AttributeEffect, ...]:
        attributes = (change.attribute for change in changes)
        self._report(_repeated_effects((to_source(each), each.place) for each in attributes))
        return tuple(self._try_check(self._checker.change, change) for change in changes)

    def _check_values(self, values: Mapping[str, Value]) -> dict[str, Value]:
        accepted = {}
        for name, value in values.items():
            with self._problems.collect(self._place, self._subject):
                accepted[name] = look_up("fact", name, self._draft.facts).accept(value)
        return accepted

    def _begin(self, what: str, name: str, place: Place | None) -> None:
        """Start checking a declaration. Later problems without a place are reported at `place`."""
        self._subject, self._place, self._message_suffix = f"{what} '{name}'", place, ""
        self._checker.in_goal, self._checker.in_action = what == "goal", what == "action"
        self._checker.has_target = False
        self._require(bool(name.strip()), f"this {what} has no name")

    def _require(self, condition: bool, message: str) -> None:
        if not condition:
            self._report([Problem(message)])

    def _require_non_negative(self, key: str, amount: float) -> None:
        self._require(0 <= amount < math.inf, f"{key} cannot be negative or infinite")

    def _report(self, problems: Iterable[Problem]) -> None:
        with self._problems.collect(self._place, self._subject):
            raise DomainError(*problems)

    def _try_check(self, check: Callable[[T], T], item: T) -> T:
        """Return `check(item)`. If that fails, report its problems and return `item`."""
        try:
            return check(item)
        except DomainError as error:
            self._report(
                replace(p, message=p.message + self._message_suffix) for p in error.problems
            )
            return item


def _repeated_effects(subjects: Iterable[tuple[str, Place | None]]) -> Iterator[Problem]:
    """Yield a problem for each fact or attribute that an earlier effect already changes."""
    seen = set()
    for name, place in subjects:
        if name in seen:
            yield Problem(f"two effects change '{name}'; combine them into one", place)
        seen.add(name)


def _hold_problems(wants: Iterable[Term]) -> Iterator[Problem]:
    """Yield a problem for each part of a held goal that other goals' searches cannot evaluate."""
    for leaf in (leaf for term in wants if term.type == BOOL for leaf in leaves(term)):
        if type(leaf) is Callback or (isinstance(leaf, Ref) and leaf.at_start):
            advice = (
                "sense it into a fact" if type(leaf) is Callback else "compare with a fixed value"
            )
            message = f"a goal with `hold` cannot want {to_source(leaf)}; {advice}"
            yield Problem(message, leaf.place)


def _calls_in(terms: Iterable[Term], owner: str) -> Iterator[Problem]:
    """Yield a problem for each callable and each `distance()` in the terms."""
    for leaf in (leaf for term in terms if term.type != NONE for leaf in leaves(term)):
        if type(leaf) is Callback or (isinstance(leaf, TargetRead) and leaf.ends):
            yield Problem(f"{owner} cannot use {to_source(leaf)}; use a fact", leaf.place)


def _missing_attributes(
    terms: Iterable[Term], kinds: Sequence[Mapping[str, Target]]
) -> Iterator[Problem]:
    """Yield a problem for each attribute in the terms that one of the targets lacks."""
    for leaf in (leaf for term in terms if term.type != NONE for leaf in leaves(term)):
        if isinstance(leaf, TargetRead) and leaf.attribute not in ("", "distance"):
            key = leaf.attribute
            lacking = (name for some in kinds for name in some if key not in some[name].attributes)
            if name := next(lacking, None):
                yield Problem(f"the target '{name}' has no '{key}'", leaf.place)


def _belief_problems(facts: Mapping[str, FactSpec]) -> Iterator[Problem]:
    """Yield a problem if beliefs form a cycle, or if one is too large when expanded."""
    beliefs = {name: fact.belief for name, fact in facts.items() if fact.belief is not None}
    try:
        order = list(TopologicalSorter({n: reads(t) for n, t in beliefs.items()}).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        message = f"beliefs depend on each other in a cycle: {' > '.join(cycle)}"
        yield Problem(message, facts[cycle[0]].place)
        return
    sizes: dict[str, tuple[int, int]] = {}
    for name in filter(beliefs.__contains__, order):
        size, depth = sizes[name] = _size_and_depth(beliefs[name], sizes)
        if size > MAX_SIZE or depth > MAX_DEPTH:
            message = f"'{name}' is too large once the beliefs that it reads are written out"
            yield Problem(message, facts[name].place)
            return


def _check_range(fact: FactSpec) -> FactSpec:
    """Check a fact's min, max and initial value, and convert them to the fact's type."""
    if not fact.type.numeric and (fact.min, fact.max) != (None, None):
        raise DomainError.at(None, f"'{fact.name}' is {fact.type}, so it has no min or max")
    unbounded = replace(fact, min=None, max=None)
    bounds = {
        key: unbounded.accept(bound)
        for key, bound in (("min", fact.min), ("max", fact.max))
        if bound is not None
    }
    fact = replace(fact, **bounds)  # type: ignore[arg-type]
    if fact.min is not None and fact.max is not None and fact.min > fact.max:
        raise DomainError.at(None, f"the min of '{fact.name}' is above its max")
    return replace(fact, initial=fact.accept(fact.initial))


def _size_and_depth(term: Term, beliefs: Mapping[str, tuple[int, int]]) -> tuple[int, int]:
    """Return the size and depth of `term`, given those of the beliefs that it reads."""
    if not isinstance(term, Op):
        return beliefs.get(term.name, (1, 1)) if isinstance(term, Ref) else (1, 1)
    sizes, depths = zip(*(_size_and_depth(arg, beliefs) for arg in term.args), strict=True)
    return 1 + sum(sizes), 1 + max(depths)


def _describe_wiring(action: Action) -> str:
    """Describe how an action fills its template's slots, for an error inside the template."""
    wires = ", ".join(f"{slot} to {fact}" for slot, fact in action.wiring.items())
    line = f" on line {action.place.line}" if action.place else ""
    return f" ('{action.name}'{line} wires {wires})" if wires else ""


def _base_names(names: Iterable[str], among: Mapping[str, object]) -> list[str]:
    return [split_variant(name, among)[0] for name in names]
