"""Everything about a search that does not depend on where it starts."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from goap.compiler.actions import Analysis, asks
from goap.compiler.conditions import all_of
from goap.compiler.operators import guard_of, operator_of
from goap.compiler.relaxation import Relaxation
from goap.compiler.relevance import Relevance
from goap.compiler.variables import Layout
from goap.model.domain import Domain
from goap.model.terms import reads
from goap.model.values import Value


class SetAside(NamedTuple):
    """What cannot matter to a goal, and so takes no part in its search."""

    facts: tuple[str, ...]
    actions: tuple[str, ...]


class Task:
    """Operators are numbered as `actions` are: the actions that matter, in order of declaration."""

    def __init__(
        self, domain: Domain, goal: str, disabled: frozenset[str], *, keep_counters: bool = False
    ) -> None:
        self.domain = domain
        self.schema = domain.schema
        self.goal_name = goal
        self.disabled = disabled
        self.analysis = analysis = Analysis.of(domain)
        declared = domain.goal(goal)
        self.conditions = analysis.conditions(declared.wants)
        self.formula = all_of(condition.formula for condition in self.conditions)
        self.estimate = declared.heuristic and analysis.prepared(declared.heuristic)

        enabled = [action for action in analysis.actions if action.name not in disabled]
        relevance = Relevance(
            analysis, enabled, self.conditions, self.estimate, keep_counters=keep_counters
        )
        self.actions = relevance.actions
        self.counters = relevance.counters
        self.layout = Layout(relevance.variables)

        self.names = tuple(action.name for action in self.actions)
        self.operators = tuple(operator_of(action, self.layout) for action in self.actions)
        self.goal = guard_of(self.conditions, self.layout)
        self.wants = tuple(guard_of([condition], self.layout) for condition in self.conditions)
        self.least_cost = min((action.least_cost for action in self.actions), default=0)
        goal_terms = (*(condition.term for condition in self.conditions), self.estimate)
        self.needs_callbacks = bool(self.layout.targets) or any(
            term is not None and asks(term)
            for term in chain(goal_terms, *(operator.terms for operator in self.operators))
        )

    @cached_property
    def set_aside(self) -> SetAside:
        declared = [self.domain.actions[name] for name in self.names]
        terms = [
            *self.domain.goals[self.goal_name].wants,
            *(t for a in declared for t in a.requires),
        ]
        used = {variable.fact.name for variable in self.layout.shifts} | set(reads(*terms))
        kept = self.disabled.union(self.names)
        return SetAside(
            tuple(name for name in self.domain.facts if name not in used),
            tuple(name for name in self.domain.actions if name not in kept),
        )

    @cached_property
    def computes(self) -> bool:
        """Whether it does more than test and set constants, which the relaxation covers."""
        return bool(self.relaxation.terms) or any(op.steps or op.results for op in self.operators)

    @cached_property
    def relaxed_actions(self) -> Relaxation:
        return Relaxation(self.analysis, self.actions, self.layout)

    @cached_property
    def relaxation(self) -> Relaxation:
        return self.relaxed_actions.towards(self.formula)

    def counters_have_room(self, row: Sequence[Value], steps: int) -> bool:
        return all(
            variable.has_room(row[variable.index], most * steps)
            for variable, most in self.counters.items()
        )
