"""States to try a claim in: the author's own first, then the edges of every comparison."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Final

from goap.analysis.checks.solver import Box, ConditionSolver
from goap.analysis.thresholds import thresholds
from goap.compiler.conditions import Formula
from goap.compiler.variables import Spans, Variable, contains
from goap.expr.terms import reads
from goap.expr.values import MICRO, Kind, Value, format_value
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.state import State

Claim = Callable[[State], object]

_MOST_BOXES: Final = 16
_MIXTURES: Final = 200
_STRANGER: Final = "something else"
"""A target that the domain never names."""


class StateSampler:
    """Every sequence of states is the same from run to run."""

    def __init__(self, domain: Domain, logic: ConditionSolver) -> None:
        self._domain = domain
        self._logic = logic
        scenarios = (domain.state(scenario=name) for name in domain.scenarios)
        tests = (domain.state(test.state, scenario=test.scenario) for test in domain.tests.values())
        self._known = list(dict.fromkeys([domain.initial, *scenarios, *tests]))

    def likely(self, formula: Formula, suits: Claim) -> list[State]:
        """Of the states that the file names, and those nearest the first in which `formula` may
        be true, the ones that `suits` accepts."""
        solved = map(self._inside, islice(self._logic.boxes(formula), _MOST_BOXES))
        return list(filter(suits, dict.fromkeys(chain(self._known, solved))))

    def varied(self, formula: Formula, suits: Claim, facts: Iterable[str]) -> Iterator[State]:
        """The `likely` states, then more in which `facts` take each of their telling values."""
        likely = self.likely(formula, suits)
        yield from likely
        seen = set(likely)
        for state in self._variations(likely or self._known, self._settable(facts)):
            if state not in seen and suits(state):
                yield state
            seen.add(state)

    def simplest(self, state: State, claim: Claim) -> State:
        """`state`, with each fact back at its initial value unless `claim` needs it."""
        for name in self.changes(state):
            if claim(simpler := state.replace({name: self._domain.initial[name]})):
                state = simpler
        return state

    def changes(self, state: State) -> dict[str, Value]:
        """What to set to get from the initial state to `state`."""
        changed = state.changes(self._domain.initial)
        return {name: value for name, value in changed.items() if name not in state.schema.beliefs}

    def phrase(self, state: State) -> str:
        """`In the initial state`, or `With Energy = 45 and all else as at first`."""
        values = ", ".join(
            f"{name} = {format_value(value)}" for name, value in self.changes(state).items()
        )
        return f"With {values} and all else as at first" if values else "In the initial state"

    def _variations(self, bases: list[State], facts: list[FactSpec]) -> Iterator[State]:
        choices = {fact.name: self._telling(fact) for fact in facts}
        for name, values in choices.items():
            yield from (bases[0].replace({name: value}) for value in values)
        chance = random.Random(0)
        for _ in range(_MIXTURES if facts else 0):
            some = chance.sample(list(choices), chance.randint(1, len(choices)))
            yield chance.choice(bases).replace({n: chance.choice(choices[n]) for n in some})

    def _settable(self, names: Iterable[str]) -> list[FactSpec]:
        """The named facts in the order of declaration, with beliefs traded for their inputs."""
        wanted = set(names)
        for name, belief in reversed(self._domain.schema.beliefs.items()):
            if name in wanted:
                wanted.update(reads(belief))
        return [f for f in self._domain.facts.values() if f.name in wanted and f.belief is None]

    def _telling(self, fact: FactSpec) -> list[Value]:
        """A number's landmarks, their neighbours and its ends; all the values of anything else."""
        marks = [*thresholds(self._domain)[fact.name], *(state[fact.name] for state in self._known)]
        values: list[Value]
        if fact.type.numeric:
            grain = 1 if fact.type.kind is Kind.INT else fact.step or 1 / MICRO
            numbers = [n for n in (*marks, fact.min, fact.max) if isinstance(n, int | float)] or [0]
            numbers = [n for n in numbers if abs(n) <= fact.limit]
            whole = round if fact.type.kind is Kind.INT else float
            values = [fact.sense(whole(n) + side * grain) for n in numbers for side in (0, -1, 1)]
        elif fact.type.kind is Kind.TARGET:
            values = [*filter(None, marks), _STRANGER]
        else:
            values = [*fact.type.values] or [False, True]
        return list(dict.fromkeys([*values, None] if fact.type.optional else values))

    def _inside(self, box: Box) -> State:
        free = (v for v in box if not v.at_start and v.fact.belief is None)
        return self._domain.state({v.fact.name: self._nearest(v, box[v]) for v in free})

    def _nearest(self, variable: Variable, spans: Spans) -> Value:
        """The value in `spans` that is nearest the initial one, and that a sensor could give."""
        fact = variable.fact

        def code(value: Value) -> int:
            unnamed = isinstance(value, str) and value not in variable.value_names
            return variable.top if unnamed else variable.encode(value)

        inside = [value for value in self._telling(fact) if contains(spans, code(value))]
        first = code(fact.initial)
        return min(inside, key=lambda value: abs(code(value) - first), default=fact.initial)
