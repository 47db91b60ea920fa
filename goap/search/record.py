"""A search in a few hundred bytes: enough to run it again, node for node, in another process."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Final, NamedTuple, TypeVar, cast

from goap.compiler.grounding import SlotShape, TargetSlots, ground_listed
from goap.errors import GoapError
from goap.expr.values import Value
from goap.model.domain import Domain, Limits
from goap.model.state import Context, State
from goap.search.callbacks import CallKey, RecordedAnswers
from goap.search.heuristics.table import Heuristic
from goap.search.options import GroundedOptions, Options
from goap.search.result import Plan, Status
from goap.search.search import Search

T = TypeVar("T")

ALGORITHM: Final = 2
"""Raised whenever the same search would expand other nodes, or the same in another order."""

_FLAGS: Final = ("backward", "first", "optimal")
_VALUE_TYPES: Final = frozenset({bool, int, float, str, type(None)})


class RecordDefaults(NamedTuple):
    """What the reader of a record knows already. Where the record agrees, it leaves that out."""

    goal: str | None = None
    state: Mapping[str, Value] | None = None
    result: Plan | None = None
    seated: "SearchRecord | None" = None
    """One with the same `seats` and `scene`."""


_NO_DEFAULTS: Final = RecordDefaults()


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

    def to_data(self, known: RecordDefaults = _NO_DEFAULTS) -> dict[str, Any]:
        options, result = self.options, self.result
        data: dict[str, Any] = {"algorithm": self.algorithm, "heuristic": str(options.heuristic)}
        if self.goal != known.goal:
            data["goal"] = self.goal
        if self.state is not known.state and self.state != known.state:
            data["state"] = as_dict(self.state)
        if self.start is not None:
            data["start"] = as_dict(self.start)
        if self.slot_shape is not None and known.seated is None:
            data["seats"], data["scene"] = list(self.slot_shape), list(self.slot_values)
        data |= {flag: True for flag in _FLAGS if getattr(options, flag)}
        if options.limits.max_expansions is not None:
            data["max_expansions"] = options.limits.max_expansions
        if options.limits.max_depth is not None:
            data["max_depth"] = options.limits.max_depth
        if options.disabled:
            data["disabled"] = sorted(options.disabled)
        if self.answers:
            data["answers"] = [
                [name, list(values), _portable(answer)]
                for (name, values), answer in self.answers.items()
            ]
        if result != known.result:
            data["result"] = (
                None if result is None else result._asdict() | {"steps": list(result.steps)}
            )
        return data

    @classmethod
    def from_data(cls, data: Any, known: RecordDefaults = _NO_DEFAULTS) -> "SearchRecord":
        try:
            caps = (data.get(key) for key in ("max_expansions", "max_depth"))
            options = Options(
                Heuristic(data["heuristic"]),
                limits=Limits(*(None if cap is None else _count(cap) for cap in caps)),
                disabled=frozenset(_names(data.get("disabled", []))),
                **{flag: _typed(bool, data.get(flag, False)) for flag in _FLAGS},
            )
            seats, scene = (
                (known.seated.slot_shape, known.seated.slot_values) if known.seated else (None, ())
            )
            if data.get("seats"):
                seats, scene = tuple(map(_count, data["seats"])), _values(data["scene"])
            return cls(
                _typed(str, data.get("goal", known.goal)),
                _facts(data["state"]) if "state" in data or known.state is None else known.state,
                None if data.get("start") is None else _facts(data["start"]),
                options,
                {
                    (_typed(str, name), _values(values)): _answer(given)
                    for name, values, given in data.get("answers", ())
                },
                _plan(data["result"]) if "result" in data else known.result,
                _count(data["algorithm"]),
                seats,
                scene,
            )
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
            raise GoapError(f"this is not a search record: {error!r:.100}") from None


def _outcome(plan: Plan) -> tuple[object, ...]:
    return plan.status, plan.goal, plan.steps, plan.cost, plan.expanded


def as_dict(values: Mapping[str, Value]) -> dict[str, Value]:
    """`dict(values)`, many times faster for a `State`."""
    if type(values) is State:
        return dict(zip(values.schema.index, values.row))  # noqa: B905
    return dict(values)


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


def _portable(answer: Value) -> object:
    """JSON has no infinity or NaN; all three make an action unavailable alike."""
    return {"finite": False} if isinstance(answer, float) and not math.isfinite(answer) else answer


def _answer(given: Any) -> Value:
    return math.inf if isinstance(given, dict) else _values([given])[0]


def _typed(type_: type[T], given: object) -> T:
    if type(given) is not type_:
        raise TypeError(f"expected {type_.__name__}, not {type(given).__name__}")
    return given


def _count(given: object) -> int:
    if not 0 <= (count := _typed(int, given)) < 2**63:
        raise ValueError("a count is out of range")
    return count


def _names(given: object) -> tuple[str, ...]:
    return tuple(_typed(str, name) for name in _typed(list, given))


def _values(given: object) -> tuple[Value, ...]:
    values = tuple(_typed(list, given))
    if not _VALUE_TYPES.issuperset(map(type, values)):
        raise TypeError("a fact's value cannot be a list or an object")
    return values


def _facts(given: object) -> dict[str, Value]:
    facts: dict[str, Value] = _typed(dict, given)
    _values(list(facts.values()))
    return facts


def _plan(given: Any) -> Plan | None:
    if given is None:
        return None
    cost, bound = given["cost"], given.get("bound")
    return Plan(
        Status(given["status"]),
        _typed(str, given["goal"]),
        _names(given["steps"]),
        None if cost is None else float(cost),
        _typed(bool, given["optimal"]),
        _count(given["expanded"]),
        _typed(bool, given["compiled"]),
        None if bound is None else float(bound),
    )
