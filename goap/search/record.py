"""A search in a few hundred bytes: enough to run it again, node for node, in another process."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Final, cast

from goap.model.domain import Domain, Limits
from goap.model.errors import GoapError
from goap.model.grounding import grounded
from goap.model.seating import Seating, Shape
from goap.model.state import Context, State
from goap.model.values import Value
from goap.search.answers import Question, RecordedAnswers
from goap.search.options import Heuristic, Options, Posed
from goap.search.result import Plan, Status
from goap.search.search import Search

ALGORITHM: Final = 1
"""Raised whenever the same search would expand other nodes, or the same in another order."""


@dataclass(frozen=True, slots=True)
class SearchRecord:
    goal: str
    state: Mapping[str, Value]
    start: Mapping[str, Value] | None
    """The state in which the goal was taken up, if that was earlier."""
    options: Options
    answers: dict[Question, Value]
    result: Plan | None
    """None if the search had not ended."""
    algorithm: int = ALGORITHM
    seats: Shape | None = None
    """With live targets: the seating whose extra facts, in `state`, describe the candidates."""

    @classmethod
    def of(cls, search: Search) -> "SearchRecord":
        trace = search.trace
        began = trace.context.start
        start = None if began is None or began is trace.start else began
        answers = dict(trace.oracle.answers)
        return cls(search.goal, trace.start, start, search.options, answers, search.result)

    def labelled(self, seating: Seating) -> "SearchRecord":
        """The record of a search of `seating.domain`, with its variants named for their targets."""
        state = cast(State, self.state)

        def label(name: str) -> str:
            return seating.label(name, state)

        options = replace(self.options, disabled=frozenset(map(label, self.options.disabled)))
        goal, result = label(self.goal), self.result
        if result is not None:
            result = result._replace(goal=goal, steps=tuple(map(label, result.steps)))
        return replace(self, goal=goal, options=options, result=result, seats=seating.shape)

    def rerun(self, domain: Domain) -> Search:
        """The same search, not yet advanced."""
        if self.seats is None:
            domain = grounded(domain)
        else:
            seating = Seating.of(domain, self.seats)
            domain = seating.labelled(_restored(seating.domain, self.state))
        start = None if self.start is None else _restored(domain, self.start)
        context = Context(start=start, answers=RecordedAnswers(self.answers))
        options = Posed.of(replace(self.options, reference=False), self.options.disabled)
        return Search(domain, _restored(domain, self.state), self.goal, options, context)

    def matches(self, plan: Plan) -> bool:
        """Whether a rerun ended as the original did, on whichever kernel."""
        return self.result is not None and self.result[:-1] == plan[:-1]

    def to_data(self) -> dict[str, Any]:
        options, result = self.options, self.result
        return {
            "algorithm": self.algorithm,
            "goal": self.goal,
            "seats": self.seats and list(self.seats),
            "state": dict(self.state),
            "start": self.start and dict(self.start),
            "heuristic": options.heuristic.value,
            "backward": options.backward,
            "max_expansions": options.limits.max_expansions,
            "max_depth": options.limits.max_depth,
            "disabled": sorted(options.disabled),
            "answers": [
                [name, list(values), _portable(answer)]
                for (name, values), answer in self.answers.items()
            ],
            "result": None if result is None else result._asdict() | {"steps": list(result.steps)},
        }

    @classmethod
    def from_data(cls, data: Any) -> "SearchRecord":
        try:
            limits = Limits(
                *(
                    None if data[key] is None else int(data[key])
                    for key in ("max_expansions", "max_depth")
                )
            )
            disabled = frozenset(map(str, data["disabled"]))
            result = data["result"]
            return cls(
                str(data["goal"]),
                dict(data["state"]),
                data["start"] and dict(data["start"]),
                Options(Heuristic(data["heuristic"]), bool(data["backward"]), limits, disabled),
                {(name, tuple(values)): _answer(given) for name, values, given in data["answers"]},
                result
                and Plan(
                    **result | {"status": Status(result["status"]), "steps": tuple(result["steps"])}
                ),
                int(data["algorithm"]),
                tuple(map(int, data["seats"])) if data.get("seats") else None,
            )
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
            raise GoapError(f"this is not a search record: {error!r}") from None


def _restored(domain: Domain, values: Mapping[str, Value]) -> State:
    """A promised belief keeps its recorded value; the others follow from the facts."""
    schema = domain.schema
    state = domain.state({name: values[name] for name in values if name not in schema.beliefs})
    row = [
        bool(values[name]) if name in schema.promised and name in values else state[name]
        for name in state
    ]
    schema.derive(row, keep=schema.promised)
    return State(schema, tuple(row))


def _portable(answer: Value) -> object:
    """JSON has no infinity or NaN; all three make an action unavailable alike."""
    return {"finite": False} if isinstance(answer, float) and not math.isfinite(answer) else answer


def _answer(given: Any) -> Value:
    return math.inf if isinstance(given, dict) else given
