"""The record of a search: enough to run it again, node for node, in another process."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Final

from goap.expr.values import Value
from goap.model.candidates import CandidateSet
from goap.model.domain import Domain
from goap.model.state import Context, State
from goap.search.callbacks import CallKey, RecordedAnswers
from goap.search.context import with_candidates
from goap.search.options import Options, ResolvedOptions
from goap.search.result import Plan
from goap.search.search import Search

ALGORITHM: Final = 3
"""The search algorithm's version. Increase it whenever the expanded nodes or their order change."""


@dataclass(frozen=True, slots=True)
class SearchRecord:
    """The inputs and the result of one search, kept so that the search can be repeated."""

    goal: str
    state: Mapping[str, Value]
    start: Mapping[str, Value] | None
    """The state in which the goal was taken up, if that was earlier."""
    options: Options
    answers: dict[CallKey, Value]
    result: Plan | None
    """None if the search had not ended."""
    algorithm: int = ALGORITHM
    candidates: CandidateSet | None = None
    """The search's candidates. None means the targets that the domain lists."""
    held: tuple[str, ...] = ()
    """The goals that the plan may not undo."""

    @classmethod
    def of(cls, search: Search) -> "SearchRecord":
        state, context, data = search.state, search.context, search.data
        return cls(
            search.goal,
            state,
            None if context.start is state else context.start,
            search.options,
            dict(data.callbacks.answers) if data else {},
            search.result,
            candidates=context.candidates,
            held=context.held or (),
        )

    def rerun(self, domain: Domain) -> Search:
        """Return a new, unstarted search with the recorded inputs. It never calls the game."""
        start = None if self.start is None else _restore(domain, {**self.state, **self.start})
        candidates = self.candidates
        if candidates is not None and candidates.measure is not None:
            candidates = replace(candidates, measure=None)
        answers = RecordedAnswers(self.answers)
        context = Context(start=start, answers=answers, candidates=candidates, held=self.held)
        context = with_candidates(domain, context, self.options.disabled)
        options = ResolvedOptions.of(
            self.options, self.options.disabled.intersection(domain.actions)
        )
        return Search(
            domain,
            _restore(domain, self.state),
            self.goal,
            replace(options, reference=False),
            context,
        )

    def matches(self, plan: Plan) -> bool:
        """Return True if `plan` has the recorded status, goal, steps, cost and expansion count."""
        return self.result is not None and _outcome(self.result) == _outcome(plan)


def _outcome(plan: Plan) -> tuple[object, ...]:
    return plan.status, plan.goal, plan.steps, plan.cost, plan.expanded


def _restore(domain: Domain, values: Mapping[str, Value]) -> State:
    """Return a recorded state. A belief that actions set keeps its recorded value."""
    schema = domain.schema
    state = domain.state({name: values[name] for name in values if name not in schema.beliefs})
    row = [
        bool(values[name]) if name in schema.written_beliefs and name in values else state[name]
        for name in state
    ]
    schema.update_beliefs(row, keep=schema.written_beliefs)
    return State(schema, tuple(row))
