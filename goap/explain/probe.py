"""The planning problem that is being explained, and the variations that confirm explanations."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Self

from goap.compiler.actions import DomainAnalysis
from goap.compiler.grounding import listed_candidates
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
from goap.model.domain import Domain, Limits
from goap.model.facts import FactSpec
from goap.model.state import State
from goap.model.targets import split_variant, variant_name
from goap.search.options import GroundedOptions, ground_goal
from goap.search.planner import Planner
from goap.search.problem import Cancelled, PlanningProblem, never_cancelled, run_cancellable
from goap.search.result import Plan, Status
from goap.search.search import Search


@dataclass(frozen=True, kw_only=True)
class Probe(PlanningProblem):
    """A planning problem for one goal, which explanations change and search to test their claims.

    Its domain is grounded, and its options disable every action that the mode leaves out.
    It searches at most once; each `with_...` method returns a probe with a search of its own.
    """

    goal: str = field()
    declared: Domain
    """The domain before it was grounded."""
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
        """Ground `problem` for `goal`. A goal that takes a target must be named by one variant."""
        domain, options = ground_goal(problem.domain, goal, problem.options)
        return cls(
            domain,
            problem.state,
            options,
            goal=goal,
            context=problem.context,
            declared=problem.domain,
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
        return Planner.of(self.domain, self.goal, self.options).task

    @property
    def wants(self) -> tuple[Term, ...]:
        return self.domain.goals[self.goal].wants

    @property
    def penalties(self) -> dict[str, float]:
        """The extra cost of each variant whose target is reserved by other agents."""
        listed = listed_candidates(self.declared).candidates.items() if self.declared.claims else ()
        return {
            variant_name(parameter.declaration.name, candidate.target.name): candidate.penalty
            for parameter, candidates in listed
            for candidate in candidates
            if candidate.penalty
        }

    def why_excluded(self, action: str) -> str:
        """Return the reason why a disabled action is left out of the search."""
        return why_excluded(self.declared, self.goal, action, self.exclusions)

    def why_no_variant(self, name: str) -> str:
        """Return why the grounded domain lacks a variant, or every variant of an action."""
        domain, game = self.declared, self.exclusions
        action, target = domain.action(name), split_variant(name, domain.actions)[1]
        if target is None:
            return why_no_target(domain, action, game)
        reason = why_target_missing(domain, action, target, game)
        return reason or f"{target} is no {' or '.join(action.target)}"

    def rules_out(self, conditions: Iterable[Term]) -> bool:
        """Return True if a search proves that no plan makes all of `conditions` true."""
        return self.with_wants(conditions).with_first_plan().plan.status is Status.UNREACHABLE

    def with_wants(self, conditions: Iterable[Term]) -> Self:
        """Return a probe whose goal wants `conditions` instead, and has no heuristic of its own."""
        goal = replace(self.domain.goals[self.goal], wants=tuple(conditions), heuristic=None)
        domain = replace(self.domain, goals={self.goal: goal})
        # The facts and actions are the same, so their analysis is shared.
        cache_of(DomainAnalysis.of, domain).add((), DomainAnalysis.of(self.domain))
        return replace(self, domain=domain)

    def with_required(self, names: Iterable[str], price: float | None = None) -> Self:
        """Return a probe whose plans must use one of these actions. `price` replaces their cost."""
        domain = self.domain
        name = next(name for n in count() if (name := f"used {n}") not in domain.facts)
        used = FactSpec(name, BOOL, False)
        mark = Effect(used.ref, "=", constant(True))
        actions, penalties = dict(domain.actions), self.penalties
        for action in map(domain.actions.__getitem__, names):
            cost = action.cost if price is None else constant(price + penalties.get(action.name, 0))
            actions[action.name] = replace(action, effects=(*action.effects, mark), cost=cost)
        goal = replace(domain.goals[self.goal], wants=(*self.wants, used.ref), heuristic=None)
        facts = {**domain.facts, used.name: used}
        domain = replace(domain, facts=facts, actions=actions, goals={self.goal: goal})

        def extend(state: State) -> State:
            return State(domain.schema, (*state.row, False))

        start = self.context.start
        context = replace(self.context, start=None if start is None else extend(start))
        return replace(self, domain=domain, state=extend(self.state), context=context)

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
        if not isinstance(self.options, GroundedOptions):
            return self
        return replace(self, options=replace(self.options, capped_facts=frozenset()))

    def with_plan(self, plan: Plan) -> Self:
        """Return a probe whose `plan` is this known result. Its variations still search."""
        probe = replace(self)
        vars(probe)["plan"] = plan
        return probe


def action_variants(domain: Domain, action: str) -> set[str]:
    """Return `action` if the domain has that name; otherwise all names like `action(...)`."""
    if action in domain.actions:
        return {action}
    return {name for name in domain.actions if name.startswith(f"{action}(")}
