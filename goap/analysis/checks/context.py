"""What the checks share while they look at one domain."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Final, TypeVar

from goap.analysis.checks.sampler import StateSampler
from goap.analysis.checks.solver import ConditionSolver
from goap.compiler.actions import AnalysedAction, DomainAnalysis
from goap.compiler.conditions import Formula, all_of
from goap.compiler.grounding import ground_listed
from goap.compiler.relevance import Relevance
from goap.errors import CallbackError, CancelledError
from goap.expr.printer import to_source
from goap.expr.terms import Callback, Effect, Term
from goap.expr.values import Value
from goap.model.declarations import Goal, in_group
from goap.model.domain import Domain
from goap.model.state import Context, State
from goap.search.problem import Cancelled

T = TypeVar("T")


def _refuse(callback: Callback, state: State, /) -> Value:
    raise CallbackError(f"only the game can answer {callback.name}()")


NO_GAME: Final = Context(answers=_refuse)
"""What a callable would answer is unknown, so a sample that needs one proves nothing: evaluating
it in this context raises `CallbackError`, and the check passes over it."""


@dataclass(frozen=True, slots=True)
class GoalScope:
    """Goals, and the actions that their searches can use."""

    mode: str | None
    actions: tuple[AnalysedAction, ...]
    goals: tuple[Goal, ...]

    @property
    def where(self) -> str:
        return f" in mode '{self.mode}'" if self.mode else ""


class CheckContext:
    """Proofs look at `domain` as it is declared, where a target is as opaque as a callable; so
    they hold whatever candidates a game supplies. Samples are tried in the survey `on_the_ground`.
    """

    def __init__(
        self, domain: Domain, owner: object, cancelled: Cancelled, declared: Domain | None = None
    ) -> None:
        self.domain = domain
        self.declared = declared or domain
        self.owner = owner
        self.cancelled = cancelled
        self.analysis = DomainAnalysis.of(domain)
        self.logic = ConditionSolver(self.analysis)
        self.sampler = StateSampler(domain, self.logic)

    @cached_property
    def on_the_ground(self) -> "CheckContext":
        """Of the domain with its listed targets written in."""
        ground = ground_listed(self.domain)
        return (
            self
            if ground is self.domain
            else CheckContext(ground, self.owner, self.cancelled, self.domain)
        )

    def each(self, items: Iterable[T]) -> Iterator[T]:
        """`items`, for as long as the check is wanted."""
        for item in items:
            if self.cancelled():
                raise CancelledError("the check was cancelled")
            yield item

    @cached_property
    def scopes(self) -> tuple[GoalScope, ...]:
        """One for each mode, and within that for each group that a goal is confined to."""
        return tuple(scope for mode in self.declared.modes or [None] for scope in self._in(mode))

    def _in(self, mode: str | None) -> Iterator[GoalScope]:
        declared = self.declared
        other_actions, other_goals = declared.excluded_by_mode(mode)
        first_variants: dict[str, Goal] = {}
        for name, goal in self.domain.goals.items():
            first_variants.setdefault(declared.goal(name).name, goal)
        goals = [goal for name, goal in first_variants.items() if name not in other_goals]
        actions = [(move, declared.action(move.name)) for move in self.analysis.actions]
        for within in dict.fromkeys(goal.within for goal in goals):
            moves = (
                move
                for move, action in actions
                if action.name not in other_actions
                and (not within or in_group(action.group, within))
            )
            yield GoalScope(
                mode, tuple(moves), tuple(goal for goal in goals if goal.within == within)
            )

    @cached_property
    def clashes(self) -> dict[str, tuple[Term, ...]]:
        """For each action whose conditions can never hold, those of them that clash."""
        actions = self.each(self.domain.actions.values())
        return {a.name: clash for a in actions if (clash := self.logic.clash(a.requires))}

    def bearing_on(self, conditions: Iterable[Term], moves: Iterable[AnalysedAction]) -> Relevance:
        """The moves and the variables that can matter to `conditions`."""
        wanted = self.analysis.conditions(conditions)
        return Relevance(self.analysis, list(moves), wanted, None, keep_counters=False)

    def open_where(self, goal: Goal) -> Formula:
        """True wherever the goal is relevant and unmet."""
        return all_of((self.logic.holding(goal.when), self.logic.failing(goal.wants)))


def is_open(goal: Goal, state: State) -> bool:
    """Whether the goal is relevant and unmet, whatever callables would answer."""
    try:
        return state.holds(goal.when, NO_GAME) and not state.holds(goal.wants, NO_GAME)
    except CallbackError:
        return False


def quoted(*items: Term | Effect) -> str:
    """`` `A` ``, or `` `A`, `B` and `C` ``."""
    *most, last = (f"`{to_source(item)}`" for item in items)
    return f"{', '.join(most)} and {last}" if most else last
