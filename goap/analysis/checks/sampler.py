"""Picks sample states and candidates for the checks that cannot prove their result."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, Final, TypeAlias

from goap.analysis.checks.solver import Box, ConditionSolver
from goap.analysis.expressions import thresholds
from goap.compiler.conditions import Formula
from goap.compiler.variables import Spans, Variable, contains
from goap.expr.terms import reads
from goap.expr.values import MICRO, Kind, Value, format_value
from goap.model.candidates import CandidateSet, Offers
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.state import State
from goap.model.targets import target_parameters

StateFilter: TypeAlias = Callable[[State], object]

_MAX_BOXES: Final = 16
_RANDOM_STATES: Final = 200
_UNNAMED_TARGET: Final = "something else"
_NEAREST_CANDIDATES: Final = 3


def sample_candidates(domain: Domain, listed: CandidateSet) -> CandidateSet:
    """Return `listed` with only a few candidates on offer, however many there are.

    They are the nearest of each kind, those with the least and the greatest value of an attribute
    that is read, and those that the domain names.
    """
    kept = {*domain.initial.values(), *chain(*thresholds(domain).values())}
    for parameter in target_parameters(domain):
        offers = listed.goals if parameter.is_goal else listed.actions
        of_kind = domain.targets.get(parameter.kind, {})
        offered = [t for t in offers.get(parameter.declaration.name, ()) if t.name in of_kind]
        kept.update(target.name for target in offered[:_NEAREST_CANDIDATES])
        for name in parameter.attributes if offered else ():
            values: list[Any] = [target.attribute(name, listed.position) for target in offered]
            kept.update(offered[values.index(end)].name for end in (min(values), max(values)))

    def only_kept(offers: Offers) -> Offers:
        return {name: [t for t in some if t.name in kept] for name, some in offers.items()}

    return replace(listed, actions=only_kept(listed.actions), goals=only_kept(listed.goals))


class StateSampler:
    """Generates states of a domain that are likely to show a mistake, the same on every run."""

    def __init__(self, domain: Domain, solver: ConditionSolver) -> None:
        self._domain = domain
        self._solver = solver
        scenarios = (domain.state(scenario=name) for name in domain.scenarios)
        tests = (domain.state(test.state, scenario=test.scenario) for test in domain.tests.values())
        self._declared_states = list(dict.fromkeys([domain.initial, *scenarios, *tests]))

    def likely_states(self, formula: Formula, accept: StateFilter) -> list[State]:
        """Return a few realistic states that pass `accept`.

        They come from the initial state, the scenarios, the tests, and the solutions of `formula`
        that are nearest to the initial state.
        """
        solutions = map(self._state_in, islice(self._solver.solve(formula), _MAX_BOXES))
        return list(filter(accept, dict.fromkeys(chain(self._declared_states, solutions))))

    def varied_states(
        self, formula: Formula, accept: StateFilter, facts: Iterable[str]
    ) -> Iterator[State]:
        """Yield the `likely_states`, then more that pass `accept`, with `facts` varied."""
        likely = self.likely_states(formula, accept)
        yield from likely
        seen = set(likely)
        for state in self._vary(likely or self._declared_states, self._settable_facts(facts)):
            if state not in seen and accept(state):
                yield state
            seen.add(state)

    def simplify(self, state: State, accept: StateFilter) -> State:
        """Return `state` with facts reset to their initial values, while it passes `accept`."""
        for name in self.changes(state):
            if accept(simpler := state.replace({name: self._domain.initial[name]})):
                state = simpler
        return state

    def changes(self, state: State) -> dict[str, Value]:
        """Return the facts of `state` that differ from the initial state, except beliefs."""
        changed = state.changes(self._domain.initial)
        return {name: value for name, value in changed.items() if name not in state.schema.beliefs}

    def describe(self, state: State) -> str:
        """Return words that start a message about `state`, such as "In the initial state"."""
        values = [f"{name} = {format_value(value)}" for name, value in self.changes(state).items()]
        return "In the initial state" + (f" but with {', '.join(values)}" if values else "")

    def _vary(self, bases: list[State], facts: list[FactSpec]) -> Iterator[State]:
        """Yield states that change one fact at a time, then random mixtures of such changes."""
        choices = {fact.name: self._sample_values(fact) for fact in facts}
        for name, values in choices.items():
            yield from (bases[0].replace({name: value}) for value in values)
        rng = random.Random(0)
        for _ in range(_RANDOM_STATES if facts else 0):
            names = rng.sample(list(choices), rng.randint(1, len(choices)))
            yield rng.choice(bases).replace({name: rng.choice(choices[name]) for name in names})

    def _settable_facts(self, names: Iterable[str]) -> list[FactSpec]:
        """Return the named facts, with each belief replaced by the facts that it reads."""
        wanted = set(names)
        for name, belief in reversed(self._domain.schema.beliefs.items()):
            if name in wanted:
                wanted.update(reads(belief))
        return [f for f in self._domain.facts.values() if f.name in wanted and f.belief is None]

    def _sample_values(self, fact: FactSpec) -> list[Value]:
        """Return the values to try: a number's thresholds, bounds and their neighbours, or all."""
        known = [*thresholds(self._domain)[fact.name]]
        known += (state[fact.name] for state in self._declared_states)
        values: list[Value]
        if fact.type.numeric:
            step = 1 if fact.type.kind is Kind.INT else fact.step or 1 / MICRO
            numbers = [n for n in (*known, fact.min, fact.max) if isinstance(n, int | float)] or [0]
            numbers = [n for n in numbers if abs(n) <= fact.limit]
            convert = round if fact.type.kind is Kind.INT else float
            values = [fact.sense(convert(n) + side * step) for n in numbers for side in (0, -1, 1)]
        elif fact.type.kind is Kind.TARGET:
            values = [*filter(None, known), _UNNAMED_TARGET]
        else:
            values = [*fact.type.values] or [False, True]
        return list(dict.fromkeys([*values, None] if fact.type.optional else values))

    def _state_in(self, box: Box) -> State:
        free = (v for v in box if not v.at_start and v.fact.belief is None)
        return self._domain.state({v.fact.name: self._nearest_value(v, box[v]) for v in free})

    def _nearest_value(self, variable: Variable, spans: Spans) -> Value:
        """Return the sample value in `spans` that is nearest to the fact's initial value."""
        fact = variable.fact

        def encode(value: Value) -> int:
            unnamed = isinstance(value, str) and value not in variable.value_names
            return variable.top if unnamed else variable.encode(value)

        inside = [value for value in self._sample_values(fact) if contains(spans, encode(value))]
        initial = encode(fact.initial)
        return min(inside, key=lambda value: abs(encode(value) - initial), default=fact.initial)
