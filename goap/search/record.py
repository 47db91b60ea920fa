"""A search in a few hundred bytes: enough to run it again, node for node, in another process."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Final, cast

from goap.compiler.grounding import SlotShape, TargetSlots, ground_listed
from goap.errors import GoapError
from goap.expr.values import Value
from goap.model.domain import Domain
from goap.model.state import Context, State
from goap.search.callbacks import CallKey, RecordedAnswers
from goap.search.options import GroundedOptions, Options
from goap.search.result import Plan
from goap.search.search import Search

ALGORITHM: Final = 2
"""Raised whenever the same search would expand other nodes, or the same in another order."""


@dataclass(frozen=True, slots=True)
class SearchRecord:
    """The inputs and the result of one search."""

    goal: str
    state: Mapping[str, Value]
    start: Mapping[str, Value] | None
    """The state in which the goal was taken up, if that was earlier."""
    options: Options
    answers: dict[CallKey, Value]
    result: Plan | None
    """None if the search had not ended."""
    algorithm: int = ALGORITHM
    slot_shape: SlotShape | None = None
    """With live targets: the seating whose extra facts describe the candidates."""
    slot_values: tuple[Value, ...] = ()
    """The values of those facts, in the seating's order."""

    @classmethod
    def of(cls, search: Search) -> "SearchRecord":
        trace = search.trace
        began = trace.context.start
        start = None if began is None or began is trace.start else began
        answers = dict(trace.callbacks.answers)
        return cls(search.goal, trace.start, start, search.options, answers, search.result)

    def with_target_names(self, seating: TargetSlots) -> "SearchRecord":
        """The record of a search of `seating.domain`, with its variants named for their targets."""
        state, start = cast(State, self.state), cast(State | None, self.start)
        schema, label = seating.declared.schema, seating.label
        count, goal = len(schema.facts), label(self.goal, state)
        options, result = self.options, self.result
        if options.disabled:
            disabled = frozenset([label(name, state) for name in options.disabled])
            options = replace(options, disabled=disabled)
        if result is not None:
            steps = tuple([label(step, state) for step in result.steps])
            result = Plan(result.status, goal, steps, *result[3:])
        return SearchRecord(
            goal,
            State(schema, state.row[:count]),
            None if start is None else State(schema, start.row[:count]),
            options,
            self.answers,
            result,
            self.algorithm,
            seating.shape,
            state.row[count:],
        )

    def state_with_slots(self, domain: Domain) -> Mapping[str, Value]:
        """`state`, and the facts that describe the candidates, such as `Tree#0.x`."""
        if self.slot_shape is None:
            return self.state
        facts = TargetSlots.of(domain, self.slot_shape).domain.schema.facts[len(domain.facts) :]
        if len(facts) != len(self.slot_values):
            raise GoapError(f"the targets in the search of {self.goal} do not fit {domain.name}")
        for fact, value in zip(facts, self.slot_values, strict=True):
            fact.accept(value)
        return {**self.state, **{f.name: v for f, v in zip(facts, self.slot_values, strict=True)}}

    def rerun(self, domain: Domain) -> Search:
        """The same search, not yet advanced."""
        values = self.state_with_slots(domain)
        if self.slot_shape is None:
            domain = ground_listed(domain)
        else:
            seating = TargetSlots.of(domain, self.slot_shape)
            domain = seating.labelled_domain(_restored(seating.domain, values))
        start = None if self.start is None else _restored(domain, {**values, **self.start})
        context = Context(start=start, answers=RecordedAnswers(self.answers))
        options = GroundedOptions.of(self.options, self.options.disabled)
        options = replace(options, reference=False, live_targets=self.slot_shape is not None)
        return Search(domain, _restored(domain, values), self.goal, options, context)

    def matches(self, plan: Plan) -> bool:
        """Whether a rerun ended as the original did, on whichever kernel."""
        return self.result is not None and _outcome(self.result) == _outcome(plan)


def _outcome(plan: Plan) -> tuple[object, ...]:
    return plan.status, plan.goal, plan.steps, plan.cost, plan.expanded


def _restored(domain: Domain, values: Mapping[str, Value]) -> State:
    """A promised belief keeps its recorded value; the others follow from the facts."""
    schema = domain.schema
    state = domain.state({name: values[name] for name in values if name not in schema.beliefs})
    row = [
        bool(values[name]) if name in schema.written_beliefs and name in values else state[name]
        for name in state
    ]
    schema.update_beliefs(row, keep=schema.written_beliefs)
    return State(schema, tuple(row))
