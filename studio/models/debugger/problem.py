"""The search that the debugger steps through."""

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
    """A recorded search, with the user's changes to its heuristic, direction or start state."""

    domain: Domain
    """The domain as declared. The search adds variants, and facts that describe targets."""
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
        """Return the unchanged problem for `record`, which is one of the searches of `choice`."""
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
        """Whether it can be searched backward. A game's targets prevent that; a file's do not."""
        return self.record.slot_shape is None or not self.from_game

    @property
    def _record_to_run(self) -> SearchRecord:
        """The record to run again. A backward search gets the file's targets as constants."""
        record = self.record
        if record.slot_shape is None or not self.backward:
            return record
        disabled = record.options.disabled.intersection(ground_listed(self.domain).actions)
        return replace(record, options=replace(record.options, disabled=disabled), slot_shape=None)

    @property
    def unused_variants(self) -> frozenset[str]:
        """The placeholder names of the variants whose slots hold no target."""
        shape = self.record.slot_shape
        return frozenset(TargetSlots.of(self.domain, shape).variants if shape else ())

    def as_declared(self, term: Term, state: State) -> Term:
        """Return `term` with each fact that describes a target replaced by its value in `state`."""

        def to_constant(leaf: Leaf) -> Term:
            is_target_fact = isinstance(leaf, Ref) and leaf.name not in self.domain.facts
            return Const(state[leaf.name], type=leaf.type) if is_target_fact else leaf

        return term if self.record.slot_shape is None else substitute(term, to_constant)

    def search(self, max_expansions: int | None = None) -> Search:
        """Return a new search of this problem, which has not yet expanded a node.

        A game's callables answer from the record. A file's callables are really called.
        """
        original = self._record_to_run.rerun(self.domain).trace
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
        context = replace(original.original_context, start=original.context.start, answers=answers)
        state, schema = original.start, original.start.schema
        if self.state is not None:
            # The facts that describe targets come last in a row. Only some searches have them.
            row = (*self.state.row, *state.row[len(self.state.row) :])
            state = State(schema, row[: len(schema.facts)])
        return Search(original.task.domain, state, self.record.goal, options, context)
