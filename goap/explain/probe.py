"""Defines `Probe`, a planning problem that explanations vary and search to test their claims."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Final, Self

from goap.compiler.actions import DomainAnalysis
from goap.compiler.grounding import action_variant
from goap.compiler.task import Task
from goap.explain.excluded_actions import (
    RuntimeExclusions,
    why_excluded,
    why_no_target,
    why_target_missing,
)
from goap.expr.terms import Effect, Term, constant
from goap.expr.values import BOOL
from goap.model.cache import cache_of
from goap.model.candidates import CandidateSet
from goap.model.declarations import Action
from goap.model.domain import Limits
from goap.model.facts import FactSpec
from goap.model.state import State
from goap.model.targets import ORIGIN, Target, split_variant
from goap.search.context import goal_context, goals_with_hold, priority_of
from goap.search.options import resolve_options
from goap.search.planner import Planner
from goap.search.problem import Cancelled, PlanningProblem, never_cancelled, run_cancellable
from goap.search.replay import step_target
from goap.search.result import Plan, Status
from goap.search.search import Search

ANY_DEPTH: Final = 2**30
"""A depth limit that lifts the domain's own."""
_NO_CANDIDATES: Final = CandidateSet(ORIGIN)


@dataclass(frozen=True, kw_only=True)
class Probe(PlanningProblem):
    """A planning problem for one goal, which explanations change and search to test their claims.

    Its context is complete, and its options disable every action that the mode leaves out.
    It searches at most once; each `with_...` method returns a probe with a search of its own.
    A *step* is an action, or one variant such as `Chop(oak)`.
    """

    goal: str = field()
    disabled_variants: frozenset[str] = frozenset()
    cancelled: Cancelled = never_cancelled
    exclusions: RuntimeExclusions | None = None

    @classmethod
    def of(
        cls,
        problem: PlanningProblem,
        goal: str,
        cancelled: Cancelled = never_cancelled,
        exclusions: RuntimeExclusions | None = None,
    ) -> Self:
        """Return the probe of one goal. A goal that takes a target must be named by one variant."""
        domain, state, disabled = problem.domain, problem.state, problem.options.disabled
        context = goal_context(domain, state, goal, problem.context, disabled)
        if problem.overrides and goals_with_hold(domain):
            priority = priority_of(domain.goal(goal), state, context)
            context = replace(context, held=problem.start_selection().held_for(priority))
        return cls(
            domain,
            state,
            resolve_options(domain, goal, problem.options),
            goal=goal,
            context=context,
            disabled_variants=disabled.difference(domain.actions),
            cancelled=cancelled,
            exclusions=exclusions,
        )

    @cached_property
    def search(self) -> Search:
        return Search(self.domain, self.state, self.goal, self.options, self.context)

    @cached_property
    def plan(self) -> Plan:
        return run_cancellable(self.search, self.cancelled).run()

    @property
    def task(self) -> Task:
        return Planner.of(self.domain, self.domain.goal(self.goal).name, self.options).task

    @property
    def wants(self) -> tuple[Term, ...]:
        return self.domain.goal(self.goal).wants

    @property
    def candidates(self) -> CandidateSet:
        return self.context.candidates or _NO_CANDIDATES

    def targets_of(self, step: str) -> Sequence[Target]:
        """Return the candidates of an action; for a variant, its target if that is on offer."""
        if step in self.domain.actions:
            return self.candidates.actions.get(step, ())
        target = step_target(self.domain, step, self.context)
        return () if target is None else (target,)

    def why_excluded(self, step: str) -> str:
        """Return why a step is disabled, as by its mode or by the game; "" if it is enabled."""
        if self.domain.action(step).name in self.options.disabled:
            return why_excluded(self.domain, self.goal, step, self.exclusions)
        return "switched off" if step in self.disabled_variants else ""

    def why_no_target(self, step: str) -> str:
        """Return why an action has no candidate, or a variant is not on offer. Otherwise empty."""
        action, target = self.domain.action(step), split_variant(step, self.domain.actions)[1]
        if not action.target or self.targets_of(step):
            return ""
        if target is None:
            return why_no_target(self.candidates, action, self.exclusions)
        reason = why_target_missing(self.candidates, action, target, self.exclusions)
        return reason or f"{target} is no {' or '.join(action.target)}"

    @property
    def is_ruled_out(self) -> bool:
        """True if a search proves that there is no plan."""
        return self.with_first_plan().plan.status is Status.UNREACHABLE

    def with_wants(self, conditions: Iterable[Term]) -> Self:
        """Return a probe whose goal wants `conditions` instead, and has no heuristic of its own."""
        goal = replace(self.domain.goal(self.goal), wants=tuple(conditions), heuristic=None)
        domain = replace(self.domain, goals={**self.domain.goals, goal.name: goal})
        # The facts and actions are the same, so their analysis is shared.
        cache_of(DomainAnalysis.of, domain).add((), DomainAnalysis.of(self.domain))
        return replace(self, domain=domain)

    def with_wants_on(self, step: str, conditions: Iterable[Term]) -> Self:
        """Return a probe whose goal is that `conditions` hold for some target of `step`.

        Its plans end with an extra step on that target.
        """
        name = next(name for n in count() if (name := f"test {n}") not in self.domain.actions)
        test = Action(name, requires=tuple(conditions), target=self.domain.action(step).target)
        offers = {**self.candidates.actions, name: self.targets_of(step)}
        probe = self.with_candidates(replace(self.candidates, actions=offers))
        return probe._with_marked(test, wants=())

    def with_required(self, step: str, price: float | None = None) -> Self:
        """Return a probe whose plans must take this step. `price` replaces its own cost."""
        action = self.domain.action(step)
        if price is not None:
            action = replace(action, cost=constant(price))
        if step == action.name:
            return self._with_marked(action, self.wants)
        variant = action_variant(self.domain, action, self.targets_of(step)[0], self.candidates)
        return self.without(step)._with_marked(variant, self.wants)

    def without(self, step: str) -> Self:
        """Return a probe whose plans may not take this step."""
        if step not in self.domain.actions:
            return self.with_candidates(self.candidates.without([step]))
        options = replace(self.options, disabled=self.options.disabled | {step})
        return replace(self, options=options)

    def with_candidates(self, candidates: CandidateSet) -> Self:
        return replace(self, context=replace(self.context, candidates=candidates))

    def with_limits(self, max_expansions: int, max_depth: int | None = None) -> Self:
        """Return a probe with these limits. If `max_depth` is None, that limit is unchanged."""
        limits = Limits(max_expansions, max_depth).with_defaults(self.options.limits)
        return replace(self, options=replace(self.options, limits=limits))

    def with_at_most(self, max_expansions: int) -> Self:
        """Return a probe with this expansion limit, or with its own if that is lower."""
        return self.with_limits(min(max_expansions, self.search.options.limits.max_expansions or 0))

    def with_first_plan(self) -> Self:
        """Return a probe whose search stops at the first plan, to learn whether there is one."""
        return replace(self, options=replace(self.options, first=True, optimal=False))

    def with_offered_only(self) -> Self:
        """Return a probe whose proofs ignore the candidates that `nearest` left out."""
        if not self.candidates.capped_actions:
            return self
        return self.with_candidates(replace(self.candidates, capped_actions=frozenset()))

    def with_plan(self, plan: Plan) -> Self:
        """Return a probe whose `plan` is this known result. Its variations still search."""
        probe = replace(self)
        vars(probe)["plan"] = plan
        return probe

    def _with_marked(self, action: Action, wants: tuple[Term, ...]) -> Self:
        """Return a probe with `action` in its domain, whose plans must use it and meet `wants`."""
        domain = self.domain
        name = next(name for n in count() if (name := f"used {n}") not in domain.facts)
        used = FactSpec(name, BOOL, False)
        marked = replace(action, effects=(*action.effects, Effect(used.ref, "=", constant(True))))
        goal = replace(domain.goal(self.goal), wants=(*wants, used.ref), heuristic=None)
        holds = {each.name: each for each in goals_with_hold(domain)}
        domain = replace(
            domain,
            facts={**domain.facts, used.name: used},
            actions={**domain.actions, marked.name: marked},
            goals=holds | {goal.name: goal},
        )

        def extend(state: State) -> State:
            return State(domain.schema, (*state.row, False), state.targets)

        start = self.context.start
        context = replace(self.context, start=None if start is None else extend(start))
        return replace(self, domain=domain, state=extend(self.state), context=context)
