"""The search that the debugger steps through."""

from dataclasses import dataclass, replace
from typing import Final

from goap.history.moment import Choice
from goap.model.domain import Domain
from goap.model.state import State
from goap.search.callbacks import RecordedAnswers
from goap.search.heuristics.table import HEURISTICS, Heuristic
from goap.search.record import SearchRecord
from goap.search.search import Search

_MAX_BACKWARD_VARIANTS: Final = 2_000
"""A backward search writes out an action for each candidate, which is slow for more."""


@dataclass(frozen=True, eq=False)
class SteppedProblem:
    """A recorded search, with the user's changes to its heuristic, direction or start state."""

    domain: Domain
    record: SearchRecord
    from_game: bool
    heuristic: Heuristic
    backward: bool
    state: State | None = None
    """The state to start from, or None for the recorded start."""
    prior_actions: tuple[str, ...] = ()
    """The actions that lead from the recorded start to `state`."""
    cached: bool = False
    """Whether the agent took this search's result from the plan cache."""

    @classmethod
    def of(cls, domain: Domain, choice: Choice, record: SearchRecord) -> "SteppedProblem":
        """Return the problem exactly as recorded. `record` is one of `choice`'s searches."""
        cached = any(row.cached and row.goal == record.goal for row in choice.decision.rows)
        options, from_game = record.options, choice.reason is not None
        return cls(domain, record, from_game, options.heuristic, options.backward, cached=cached)

    def as_recorded(self) -> "SteppedProblem":
        """Return this problem without the user's changes."""
        heuristic, backward = self.record.options.heuristic, self.record.options.backward
        return replace(self, heuristic=heuristic, backward=backward, state=None, prior_actions=())

    @property
    def is_varied(self) -> bool:
        """Whether the user changed the heuristic, the direction or the start state."""
        options = self.record.options
        same = (self.heuristic, self.backward) == (options.heuristic, options.backward)
        return not same or self.state is not None

    @property
    def heuristics(self) -> list[Heuristic]:
        """The heuristics that can be used for this goal and direction."""
        has_own = self.domain.goal(self.record.goal).heuristic is not None
        usable = (h for h, spec in HEURISTICS.items() if spec.backward or not self.backward)
        return [Heuristic.AUTO, *(h for h in usable if has_own or h is not Heuristic.OWN)]

    @property
    def can_reverse(self) -> bool:
        """Whether the direction can be switched. A backward search needs few candidates."""
        offers = self.record.candidates.actions.values() if self.record.candidates else ()
        return self.backward or sum(map(len, offers)) <= _MAX_BACKWARD_VARIANTS

    def search(self, max_expansions: int | None = None) -> Search:
        """Return a new search of this problem, which has not yet expanded a node.

        A game's callables answer from the record. A file's callables are really called.
        """
        original = self.record.rerun(self.domain)
        limits = original.options.limits
        if max_expansions is not None:
            limits = replace(limits, max_expansions=max_expansions)
        can_prove = self.heuristic is Heuristic.AUTO or self.heuristic.admissible
        options = replace(
            original.options,
            heuristic=self.heuristic,
            backward=self.backward,
            limits=limits,
            optimal=original.options.optimal and can_prove,
        )
        answers = RecordedAnswers(self.record.answers, asking=not self.from_game)
        start = original.context.start or original.state
        context = replace(original.context, start=start, answers=answers)
        state = original.state if self.state is None else self.state
        return Search(self.domain, state, self.record.goal, options, context)
