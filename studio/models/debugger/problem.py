"""What is being stepped: a recorded search, and the ways in which the user has varied it."""

from dataclasses import dataclass, replace

from goap.compiler.grounding import TargetSlots, ground_listed
from goap.expr.terms import Const, Leaf, Ref, Term, substitute
from goap.history.moment import Choice
from goap.model.domain import Domain
from goap.model.state import State
from goap.search.callbacks import RecordedAnswers
from goap.search.heuristics.table import HEURISTICS, Heuristic
from goap.search.record import SearchRecord
from goap.search.search import Search


@dataclass(frozen=True, eq=False)
class SteppedProblem:
    domain: Domain
    """As it is declared. The search's own may have variants, and facts that describe targets."""
    record: SearchRecord
    from_game: bool
    heuristic: Heuristic
    backward: bool
    state: State | None = None
    """To start from, in place of the record's."""
    prior_actions: tuple[str, ...] = ()
    """The actions that led to that state."""
    cached: bool = False
    """The agent did not search, but was given the result of a search just like this one."""

    @classmethod
    def of(cls, domain: Domain, choice: Choice, record: SearchRecord) -> "SteppedProblem":
        """`record` is one of the searches of `choice`."""
        cached = any(row.cached and row.goal == record.goal for row in choice.decision.rows)
        options, from_game = record.options, choice.reason is not None
        return cls(domain, record, from_game, options.heuristic, options.backward, cached=cached)

    def as_recorded(self) -> "SteppedProblem":
        heuristic, backward = self.record.options.heuristic, self.record.options.backward
        return replace(self, heuristic=heuristic, backward=backward, state=None, prior_actions=())

    @property
    def is_varied(self) -> bool:
        options = self.record.options
        same = (self.heuristic, self.backward) == (options.heuristic, options.backward)
        return not same or self.state is not None

    @property
    def heuristics(self) -> list[Heuristic]:
        has_own = self.domain.goal(self.record.goal).heuristic is not None
        able = (h for h, spec in HEURISTICS.items() if spec.backward or not self.backward)
        return [Heuristic.AUTO, *(h for h in able if has_own or h is not Heuristic.OWN)]

    @property
    def can_reverse(self) -> bool:
        """A backward search needs targets that are constants, and only a file has those."""
        return self.record.slot_shape is None or not self.from_game

    @property
    def _source(self) -> SearchRecord:
        """The record to run again: backward, with the file's targets as constants."""
        record = self.record
        if record.slot_shape is None or not self.backward:
            return record
        disabled = record.options.disabled.intersection(ground_listed(self.domain).actions)
        return replace(record, options=replace(record.options, disabled=disabled), slot_shape=None)

    @property
    def unused_variants(self) -> frozenset[str]:
        """The names that variants have while no target sits in their seat."""
        seats = self.record.slot_shape
        return frozenset(TargetSlots.of(self.domain, seats).variants if seats else ())

    def as_declared(self, term: Term, state: State) -> Term:
        """`term`, with the values that `state` has for the facts that only describe targets."""

        def swap(leaf: Leaf) -> Term:
            extra = isinstance(leaf, Ref) and leaf.name not in self.domain.facts
            return Const(state[leaf.name], type=leaf.type) if extra else leaf

        return term if self.record.slot_shape is None else substitute(term, swap)

    def search(self, max_expansions: int | None = None) -> Search:
        """Not yet advanced. A game's callables answer from the record; a file's are asked."""
        first = self._source.rerun(self.domain).trace
        limits = first.options.limits
        if max_expansions is not None:
            limits = replace(limits, max_expansions=max_expansions)
        can_prove = self.heuristic is Heuristic.AUTO or self.heuristic.admissible
        options = replace(
            first.options,
            heuristic=self.heuristic,
            backward=self.backward,
            limits=limits,
            optimal=first.options.optimal and can_prove,
        )
        answers = RecordedAnswers(self.record.answers, asking=not self.from_game)
        context = replace(first.original_context, start=first.context.start, answers=answers)
        state, schema = first.start, first.start.schema
        if self.state is not None:
            # The facts that describe targets come last, and only some searches have them.
            row = (*self.state.row, *state.row[len(self.state.row) :])
            state = State(schema, row[: len(schema.facts)])
        return Search(first.task.domain, state, self.record.goal, options, context)
