"""The compiled form of one goal: the part of a search that does not depend on its start state."""

import copy
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from goap.compiler.actions import AnalysedAction, DomainAnalysis
from goap.compiler.conditions import all_of
from goap.compiler.operators import pack_action, pack_conditions
from goap.compiler.relaxation import Relaxation
from goap.compiler.relevance import Relevance
from goap.compiler.resources import Resources
from goap.compiler.target_use import TargetUse, TargetUses, TravelRate
from goap.compiler.variables import StateLayout
from goap.expr.terms import Callback, leaves, reads
from goap.expr.values import Value
from goap.model.cache import cached_per_domain
from goap.model.domain import Domain


class SetAside(NamedTuple):
    """The facts and actions that cannot matter to a goal, and so take no part in its search."""

    facts: tuple[str, ...]
    actions: tuple[str, ...]


class Task:
    """One goal and the actions that matter to it, compiled into the form that a search reads.

    `actions`, `names` and `operators` share one numbering, in order of declaration. A goal is
    compiled once: `without` switches actions off by a mask, and shares all that was compiled.
    """

    def __init__(self, domain: Domain, goal: str, *, keep_counters: bool = False) -> None:
        self.domain = domain
        self.schema = domain.schema
        self.goal_name = goal
        self.analysis = analysis = DomainAnalysis.of(domain)
        declared = domain.goal(goal)
        bind = partial(analysis.lifted.bind_goal, declared)
        self.conditions = analysis.conditions(map(bind, declared.wants))
        self.implied = analysis.conditions(analysis.lifted.implied_wants(declared))
        self.formula = all_of(each.formula for each in self.conditions + self.implied)
        self.estimate = declared.heuristic and analysis.simplify(bind(declared.heuristic))

        self.keeps_counters = keep_counters
        relevance = self._relevance(analysis.actions)
        self.actions = relevance.actions
        has_uses = any(action.lifted.takes_target for action in self.actions)
        self.layout = StateLayout(relevance.variables, extra_word=has_uses)
        self.uses: dict[int, TargetUse] = {}
        """How each operator with a target chooses its candidates, by the operator's number."""
        self.travel = TravelRate()
        if has_uses:
            uses = TargetUses(analysis, self.actions, self.conditions, self.layout)
            self.uses, self.travel = uses.by_operator, uses.travel
        self.hidden = tuple(v for v in self.layout.shifts if v.index >= len(domain.facts))
        """The variables of hidden facts. If there are any, a start state's row must have them."""
        self.pointers = [v for v in self.layout.targets if v.ref != analysis.lifted.location]
        """The target facts. A candidate that one of them names is always tried."""
        changes = {
            each.attribute.attribute: each.attribute
            for a in self.actions
            for each in a.lifted.declared.changes
        }
        self.changes = {
            read: variable
            for name, read in changes.items()
            if (variable := analysis.variable(analysis.lifted.changes[name])) in relevance.variables
        }
        """For each attribute that matters, the variable that identifies the changes made to it."""
        self.names = tuple(action.name for action in self.actions)
        self.operators = tuple(pack_action(action, self.layout) for action in self.actions)
        self.goal = pack_conditions(self.conditions, self.layout)
        self.wants = tuple(
            pack_conditions([condition], self.layout) for condition in self.conditions
        )
        goal_terms = (*(condition.term for condition in self.conditions), self.estimate)
        terms = filter(None, chain(goal_terms, *(operator.terms for operator in self.operators)))
        calls = [leaf for term in terms for leaf in leaves(term) if isinstance(leaf, Callback)]
        self.reads_targets = domain.has_targets and bool(has_uses or calls or self.hidden)
        """Whether a search depends on the candidates."""
        self.needs_data = bool(self.layout.targets or has_uses or self.hidden or calls)
        """Whether a search needs a `SearchData`: for callables, names, targets or hidden facts."""

        self._unmasked: Task | None = None
        self.disabled: frozenset[str] = frozenset()
        self.enabled = tuple(range(len(self.actions)))
        """The operators that a search may use."""
        self.variables = tuple(self.layout.shifts)
        """The variables that matter to the enabled operators. A search changes no others."""
        self.counters = relevance.counters

    @staticmethod
    def of(domain: Domain, goal: str, *, keep_counters: bool = False) -> "Task":
        return _compile_task(domain, goal, keep_counters)

    @property
    def unmasked(self) -> "Task":
        """The task in which no action is switched off."""
        return self._unmasked or self

    def without(self, disabled: frozenset[str]) -> "Task":
        """Return this task with `disabled` actions switched off, and any needed only for them."""
        unmasked = self.unmasked
        if not disabled:
            return unmasked
        task = copy.copy(unmasked)
        for name, member in vars(Task).items():
            if isinstance(member, cached_property):
                vars(task).pop(name, None)
        task._unmasked, task.disabled = unmasked, disabled
        if not disabled.isdisjoint(unmasked.names):
            relevance = self._relevance([a for a in unmasked.actions if a.name not in disabled])
            kept = {action.name for action in relevance.actions}
            task.enabled = tuple(index for index, name in enumerate(unmasked.names) if name in kept)
            task.variables = tuple(v for v in unmasked.variables if v in relevance.variables)
            task.counters = relevance.counters | unmasked.counters
        return task

    def _relevance(self, actions: Sequence[AnalysedAction]) -> Relevance:
        keep = self.keeps_counters
        goal = self.conditions + self.implied
        return Relevance(self.analysis, actions, goal, self.estimate, keep_counters=keep)

    @cached_property
    def enabled_actions(self) -> list[AnalysedAction]:
        return [self.actions[index] for index in self.enabled]

    @cached_property
    def frozen_bits(self) -> int:
        """A mask of the packed fields that a search leaves unchanged: those not in `variables`."""
        shifts = self.layout.shifts
        return sum(v.mask << shifts[v] for v in shifts.keys() - set(self.variables))

    @cached_property
    def least_cost(self) -> int:
        return min((action.least_cost for action in self.enabled_actions), default=0)

    @cached_property
    def ties_at_floor(self) -> bool:
        """Whether `min_cost` can make two steps equal whose computed costs differ."""
        floored = [a for a in self.actions if a.least_cost <= self.analysis.min_cost]
        costs = {a.name if a.cost else a.cost_before_floor for a in floored}
        return len(costs) > 1 or any(a.cost and a.lifted.takes_target for a in floored)

    @cached_property
    def set_aside(self) -> SetAside:
        """The facts and actions of the domain that this task leaves out."""
        names = [action.name for action in self.enabled_actions]
        terms = [
            *self.domain.goals[self.goal_name].wants,
            *(term for name in names for term in self.domain.actions[name].requires),
        ]
        used = {variable.fact.name for variable in self.variables} | set(reads(*terms))
        kept = self.disabled.union(names)
        return SetAside(
            tuple(name for name in self.domain.facts if name not in used),
            tuple(name for name in self.domain.actions if name not in kept),
        )

    @cached_property
    def has_arithmetic(self) -> bool:
        """Whether the task computes values, rather than only testing and setting constants."""
        return bool(self.relaxation.terms) or any(op.steps or op.results for op in self.operators)

    @cached_property
    def relaxed_actions(self) -> Relaxation:
        """The delete relaxation of the actions, without a goal."""
        if self is self.unmasked:
            return Relaxation(self.analysis, self.actions, self.layout)
        return self.unmasked.relaxed_actions.without(self.masked)

    @cached_property
    def relaxation(self) -> Relaxation:
        """The delete relaxation of the actions and the goal."""
        if self is self.unmasked:
            return self.relaxed_actions.with_goal(self.formula)
        return self.unmasked.relaxation.without(self.masked)

    @cached_property
    def resources(self) -> Resources:
        """The task's numeric conditions, modelled as resources."""
        if self is self.unmasked:
            return Resources(self.analysis, self.actions, self.relaxation)
        return self.unmasked.resources

    @cached_property
    def unit_resources(self) -> Resources:
        """The task's resources with every action costing 1, so that an estimate counts steps."""
        if self is self.unmasked:
            return self.resources.with_unit_costs()
        return self.unmasked.unit_resources

    @cached_property
    def masked(self) -> frozenset[int]:
        """The numbers of the operators that are switched off."""
        return frozenset(range(len(self.actions))).difference(self.enabled)

    def counters_have_room(self, row: Sequence[Value], steps: int) -> bool:
        """Return True if `steps` steps from `row` cannot overflow a number that is not tracked."""
        return all(
            variable.has_room(row[variable.index], most * steps)
            for variable, most in self.counters.items()
        )


@cached_per_domain
def _compile_task(domain: Domain, goal: str, keep_counters: bool) -> Task:
    return Task(domain, goal, keep_counters=keep_counters)
