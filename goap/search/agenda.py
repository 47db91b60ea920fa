"""All of a choice among goals that serves from one state to the next."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property

from goap.model.domain import Domain
from goap.model.goals import Goal
from goap.model.state import State
from goap.model.terms import Callback, leaves
from goap.model.values import Value
from goap.search.options import Heuristic, Options
from goap.search.planner import Planner
from goap.search.posing import narrowed
from goap.search.screening import Screen, columns


class Question:
    """One goal of a grounded domain, under one mode and one set of options."""

    def __init__(
        self, domain: Domain, ground: Domain, goal: Goal, options: Options, mode: str | None
    ) -> None:
        self.name = goal.name
        self.declared = domain.goal(goal.name).name
        self.in_mode = self.declared not in domain.outside(mode)[1]
        self.screen = ground.memo.keep(
            (Screen, goal.name), lambda: Screen(goal, ground.schema, domain.selection)
        )
        seated = len(ground.facts) > len(domain.facts)
        if seated and options.heuristic is Heuristic.AUTO and goal.heuristic is None:
            # Costs that depend on who is seated are hidden from LM-cut, so it is only dearer.
            options = replace(options, heuristic=Heuristic.HMAX)
        self.options = narrowed(domain, ground, self.declared, options, mode)
        self._ground = ground
        self._declared_facts = len(domain.facts)

    @cached_property
    def planner(self) -> Planner:
        return Planner.of(self._ground, self.name, self.options)

    @cached_property
    def asks(self) -> bool:
        """Whether its search can call a user's callable."""
        actions = (self._ground.actions[name] for name in self.planner.task.names)
        terms = (*self.screen.goal.terms, *(term for each in actions for term in each.terms))
        return any(isinstance(leaf, Callback) for term in terms for leaf in leaves(term))

    @cached_property
    def _matter(self) -> tuple[Callable[[Sequence[Value]], Hashable], ...]:
        variables = self.planner.task.layout.shifts
        now = [variable for variable in variables if not variable.at_start]
        firm = (v for v in now if v.index < self._declared_facts or not v.fact.type.numeric)
        return (
            columns(variable.index for variable in now),
            columns(variable.index for variable in variables if variable.at_start),
            columns(variable.index for variable in firm),
        )

    def problem(self, state: State, start: State) -> Hashable:
        """Equal for two searches that are identical in all that can matter to the goal."""
        now, began, _ = self._matter
        planner = self.planner
        roomy = planner.task.tallies_have_room(state.row, planner.longest_plan)
        return planner, now(state.row), began(start.row), roomy

    def prospects(self, state: State) -> Hashable:
        """Likewise, but blind to the numbers of live targets, which drift all the time."""
        return self.planner, self._matter[2](state.row)


def agenda(domain: Domain, ground: Domain, options: Options, mode: str | None) -> list[Question]:
    """A question for each goal of `ground`, which is `domain` without its targets."""
    return domain.memo.keep(
        (agenda, ground.schema, options, mode),
        lambda: [Question(domain, ground, goal, options, mode) for goal in ground.goals.values()],
    )
