"""One planning problem, and the variations on it that explanations are confirmed by."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Final, Self

from goap.compiler.actions import DomainAnalysis
from goap.compiler.grounding import listed_candidates
from goap.compiler.task import Task
from goap.errors import CancelledError
from goap.explain.excluded_actions import RuntimeExclusions, why_excluded
from goap.expr.terms import Effect, Term, constant
from goap.expr.values import BOOL
from goap.model.cache import cache_of
from goap.model.domain import Domain, Limits
from goap.model.facts import FactSpec
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.targets import variant_name
from goap.search.options import Options, ground_goal
from goap.search.planner import Planner
from goap.search.result import Plan, Status
from goap.search.search import Search

_SLICE: Final = 500


@dataclass(frozen=True)
class Probe:
    declared: Domain
    domain: Domain
    """Grounded; `options` switch off whatever the mode leaves out."""
    state: State
    goal: str
    options: Options
    context: Context = NO_CONTEXT
    cancelled: Callable[[], bool] = bool
    """Asked now and then by every search, which raises `CancelledError` once it is true."""
    game: RuntimeExclusions | None = None

    @classmethod
    def of(
        cls,
        domain: Domain,
        state: State,
        goal: str,
        options: Options | None = None,
        context: Context = NO_CONTEXT,
    ) -> Self:
        """`goal` is a goal without a target, or one variant of one with."""
        ground, options = ground_goal(domain, goal, options or Options())
        return cls(domain, ground, state, goal, options, context)

    @cached_property
    def search(self) -> Search:
        return Search(self.domain, self.state, self.goal, self.options, self.context)

    @cached_property
    def plan(self) -> Plan:
        while not self.cancelled():
            if self.search.advance(_SLICE) is not None:
                return self.search.run()
        raise CancelledError("the explanation was cancelled")

    @property
    def task(self) -> Task:
        return Planner.of(self.domain, self.goal, self.options).task

    @property
    def wants(self) -> tuple[Term, ...]:
        return self.domain.goals[self.goal].wants

    @property
    def penalties(self) -> dict[str, float]:
        """What each variant whose target others have claimed costs, over the action's own cost."""
        offers = listed_candidates(self.declared).candidates.items() if self.declared.claims else ()
        return {
            variant_name(role.declaration.name, offer.target.name): offer.penalty
            for role, some in offers
            for offer in some
            if offer.penalty
        }

    def exclusion(self, action: str) -> str:
        """Why an action that `options` switch off is left out."""
        return why_excluded(self.declared, self.goal, action, self.game)

    def wanting(self, conditions: Iterable[Term]) -> Self:
        """With other conditions for its goal, and so without the goal's own heuristic."""
        goal = replace(self.domain.goals[self.goal], wants=tuple(conditions), heuristic=None)
        domain = replace(self.domain, goals={self.goal: goal})
        # The facts and actions are the same, so their analysis is too.
        cache_of(DomainAnalysis.of, domain).add((), DomainAnalysis.of(self.domain))
        return replace(self, domain=domain)

    def using(self, names: Iterable[str], price: float | None = None) -> Self:
        """With a goal that also wants one of these actions to have run, at `price` if given."""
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

        def widened(state: State) -> State:
            return State(domain.schema, (*state.row, False))

        start = self.context.start
        context = replace(self.context, start=None if start is None else widened(start))
        return replace(self, domain=domain, state=widened(self.state), context=context)

    def limited(self, max_expansions: int, max_depth: int | None = None) -> Self:
        limits = Limits(max_expansions, max_depth).with_defaults(self.options.limits)
        return replace(self, options=replace(self.options, limits=limits))

    def at_most(self, max_expansions: int) -> Self:
        """With this limit, unless its own is lower."""
        return self.limited(min(max_expansions, self.search.options.limits.max_expansions or 0))

    def first_plan_only(self) -> Self:
        """For asking only whether there is a plan."""
        return replace(self, options=replace(self.options, first=True, optimal=False))

    def with_plan(self, plan: Plan) -> Self:
        """With the answer that was already given to it. Its variations still search."""
        case = replace(self)
        vars(case)["plan"] = plan
        return case

    def rules_out(self, conditions: Iterable[Term]) -> bool:
        """Whether it is proved that no sequence of actions makes all of `conditions` hold."""
        return self.wanting(conditions).first_plan_only().plan.status is Status.UNREACHABLE


def action_variants(domain: Domain, action: str) -> set[str]:
    """The action of this name; or else those named `action(...)`, as variants and PDDL's are."""
    if action in domain.actions:
        return {action}
    return {name for name in domain.actions if name.startswith(f"{action}(")}
