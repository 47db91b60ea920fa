"""The analysis and the helpers that all checks of one domain share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final, TypeVar

from goap.analysis.checks.sampler import StateSampler, sample_candidates
from goap.analysis.checks.solver import ConditionSolver
from goap.compiler.actions import AnalysedAction, DomainAnalysis
from goap.compiler.conditions import Formula, all_of
from goap.compiler.grounding import ground
from goap.compiler.relevance import Relevance
from goap.errors import CallbackError, CancelledError
from goap.expr.intervals import FactIntervals, narrow_intervals
from goap.expr.printer import to_source
from goap.expr.terms import AnyEffect, Callback, Term
from goap.expr.values import Value
from goap.model.cache import drop_cached_results
from goap.model.candidates import CandidateSet
from goap.model.declarations import Action, Goal, ModeTransition, in_group
from goap.model.domain import Domain
from goap.model.state import Context, State
from goap.search.context import with_candidates
from goap.search.problem import Cancelled
from goap.search.replay import ActionResult, step_target, try_step

T = TypeVar("T")


def _refuse_call(callback: Callback, state: State, /) -> Value:
    raise CallbackError(f"only the game can answer {callback.name}()")


_NO_GAME: Final = Context(answers=_refuse_call)


@dataclass(frozen=True, slots=True)
class GoalScope:
    """A set of goals in one mode, and the actions that their plans can use."""

    mode: str | None
    actions: tuple[AnalysedAction, ...]
    goals: tuple[Goal, ...]

    @property
    def mode_text(self) -> str:
        return f" in mode '{self.mode}'" if self.mode else ""


class CheckContext:
    """What every check is given: the domain, a condition solver and a state sampler.

    A check that proves something uses the domain as declared, where nothing is known about
    targets, so the proof holds for any candidates. A check that samples states uses `grounded`.
    """

    def __init__(
        self,
        domain: Domain,
        owner: object,
        cancelled: Cancelled,
        declared: Domain | None = None,
        candidates: CandidateSet | None = None,
    ) -> None:
        self.domain = domain
        self.declared = declared or domain
        """The domain as it is written, before `grounded` makes a variant for each candidate."""
        self.no_game = with_candidates(domain, replace(_NO_GAME, candidates=candidates))
        """The context for evaluating expressions. Only the game knows what a callable returns, so
        each raises `CallbackError`, and a check skips any sample that needs one."""
        self.with_all_candidates = with_candidates(self.declared, _NO_GAME)
        """The same, with every listed candidate, for a search of the declared domain."""
        self.owner = owner
        self.cancelled = cancelled
        self.analysis = DomainAnalysis.of(domain)
        self.solver = ConditionSolver(self.analysis)
        self.sampler = StateSampler(domain, self.solver)

    @cached_property
    def grounded(self) -> "CheckContext":
        """The context of a domain that has one variant for each of a few listed candidates."""
        if self.no_game.candidates is None:
            return self
        few = sample_candidates(self.domain, self.no_game.candidates)
        grounded = replace(ground(self.domain, few), tests=self.domain.tests)
        return CheckContext(grounded, self.owner, self.cancelled, self.domain, few)

    def close(self) -> None:
        """Free what was compiled for the checks alone."""
        if (grounded := vars(self).pop("grounded", self)) is not self:
            drop_cached_results(grounded.domain)

    @cached_property
    def scopes(self) -> tuple[GoalScope, ...]:
        """One scope for each pair of a mode and a `within` group that its goals use."""
        modes = self.declared.modes or [None]
        return tuple(scope for mode in modes for scope in self._scopes_of(mode))

    @cached_property
    def conflicts(self) -> dict[str, tuple[Term, ...]]:
        """By action name, the preconditions that cannot hold together. Other actions are absent."""
        actions = self.cancellable(self.domain.actions.values())
        return {a.name: found for a in actions if (found := self.solver.find_conflict(a.requires))}

    def cancellable(self, items: Iterable[T]) -> Iterator[T]:
        """Yield the items, but raise `CancelledError` once the caller has cancelled the check."""
        for item in items:
            if self.cancelled():
                raise CancelledError("the check was cancelled")
            yield item

    def relevance(self, conditions: Iterable[Term], actions: Iterable[AnalysedAction]) -> Relevance:
        """Return the actions and variables that can matter to a plan for `conditions`."""
        wanted = self.analysis.conditions(conditions)
        return Relevance(self.analysis, list(actions), wanted, None, keep_counters=False)

    def intervals_when_runnable(self, action: Action) -> FactIntervals:
        """Return the range that each fact can have while the action's preconditions hold."""
        preconditions = map(self.analysis.simplify, action.requires)
        return narrow_intervals(self.analysis.declared_interval, preconditions)

    def needs_plan(self, goal: Goal, state: State) -> bool:
        """Return True if the goal is relevant and unmet; False if not, or if a callable decides."""
        try:
            return state.holds(goal.when, self.no_game) and not state.holds(
                goal.wants, self.no_game
            )
        except CallbackError:
            return False

    def needs_plan_formula(self, goal: Goal) -> Formula:
        """Return a formula that is true where the goal is relevant and unmet."""
        return all_of((self.solver.all_hold(goal.when), self.solver.any_fails(goal.wants)))

    @cached_property
    def _one_variant_each(self) -> dict[str, Goal]:
        """For each declared goal, the variant that is closest to needing a plan at the start."""
        variants: dict[str, list[Goal]] = {}
        for name, goal in self.domain.goals.items():
            variants.setdefault(self.declared.goal(name).name, []).append(goal)

        def obstacles(goal: Goal) -> int:
            start, no_game = self.domain.initial, self.no_game
            try:
                return len([*start.unmet(goal.when, no_game)]) + start.holds(goal.wants, no_game)
            except CallbackError:
                return 0

        return {name: min(some, key=obstacles) for name, some in variants.items()}

    def _scopes_of(self, mode: str | None) -> Iterator[GoalScope]:
        declared = self.declared
        excluded_actions, excluded_goals = declared.excluded_by_mode(mode)
        goals = [
            goal for name, goal in self._one_variant_each.items() if name not in excluded_goals
        ]
        pairs = [(analysed, declared.action(analysed.name)) for analysed in self.analysis.actions]
        for within in dict.fromkeys(goal.within for goal in goals):
            actions = tuple(
                analysed
                for analysed, action in pairs
                if action.name not in excluded_actions
                and (not within or in_group(action.group, within))
            )
            yield GoalScope(mode, actions, tuple(goal for goal in goals if goal.within == within))


def take_steps(
    domain: Domain, steps: Iterable[str], state: State, context: Context
) -> Iterator[tuple[str, State]]:
    """Yield (step, the state after its effects and its `then`), up to a step that cannot run."""
    for step in steps:
        if not isinstance(outcome := try_step(domain, step, state, context), ActionResult):
            return
        own = replace(context, target=step_target(domain, step, context))
        state = outcome.state.apply_effects(domain.action(step).then, own)
        yield step, state


def transitions_from(domain: Domain, *modes: str) -> list[ModeTransition]:
    """Return the domain's global transitions, then those of `modes`: the order of testing."""
    return [*domain.transitions, *(t for mode in modes for t in domain.modes[mode].transitions)]


def remembered_facts(domain: Domain) -> set[str]:
    """Return the facts that the rules under `remember` set."""
    return {fact for rule in domain.remember.values() for fact in rule.facts.values()}


def quote(*items: Term | AnyEffect) -> str:
    """Format expressions for a message: each in backticks, joined by commas and "and".

    An expression that quotes a name has its backticks already.
    """
    *most, last = (text if "`" in text else f"`{text}`" for text in map(to_source, items))
    return f"{', '.join(most)} and {last}" if most else last
