"""`DomainEdit`: what a reload changes, and what of an agent's plan and state survives it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from goap.agent.compiled_brain import CompiledBrain
from goap.agent.events import Decided
from goap.errors import DomainError
from goap.expr.printer import to_source
from goap.expr.terms import reads
from goap.expr.values import Value
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain
from goap.model.state import State
from goap.model.targets import split_variant
from goap.search.decision import Decision
from goap.search.result import Plan

Declared = TypeVar("Declared", Action, Goal)


class DomainEdit:
    """The difference between a brain and its replacement. The agents of that brain share one."""

    def __init__(self, old: CompiledBrain, new: CompiledBrain) -> None:
        self.old, self.new, self.brain = old.domain, new.domain, new
        self._actions = _surviving(self.old.actions, self.new.actions)
        self._goals = _surviving(self.old.goals, self.new.goals)
        self.unchanged = {
            each.name: each
            for each in self.old.actions_and_goals
            if self.old.actions.get(each.name) == self.new.actions.get(each.name)
            and self.old.goals.get(each.name) == self.new.goals.get(each.name)
        }
        """The actions and goals that the edit has not touched."""
        self._keeps_searches = (
            self.old.facts == self.new.facts
            and old.attribute_types == new.attribute_types
            and self.old.actions.keys() == self._actions.keys() == self.new.actions.keys()
            and self.old.goals.keys() == self._goals.keys() == self.new.goals.keys()
        )
        """True if the record of an old search has the facts and targets that a new one needs."""

    def has_goal(self, name: str) -> bool:
        """Return True if a goal or variant of the old domain means the same in the new one."""
        return split_variant(name, self._goals)[0] in self._goals

    def allows(self, plan: Plan, mode: str | None) -> bool:
        """Return True if an agent in `mode` still has the goal and the actions of `plan`."""
        new = self.new
        if mode not in (new.modes or [None]) or self.old.has_targets != new.has_targets:
            return False
        actions, goals = new.excluded_by_mode(mode)
        return (
            self._has_names(plan)
            and new.goal(plan.goal or "").name not in goals
            and actions.isdisjoint(new.action(step).name for step in plan.steps)
        )

    def may_break(self, plan: Plan) -> bool:
        """Return True if more than costs and priorities changed in what an allowed plan uses."""
        old, new, goal = self.old, self.new, plan.goal or ""
        return (
            old.facts != new.facts
            or old.goal(goal).wants != new.goal(goal).wants
            or any(
                replace(action, cost=new.actions[action.name].cost) != new.actions[action.name]
                for action in map(old.action, set(plan.steps))
                if action.name not in self.unchanged
            )
        )

    def state(self, state: State) -> State:
        return carry_state(state, self.old, self.new)

    def decision(self, decision: Decision) -> Decision:
        """Return an earlier decision without the goals and plans that the new domain lacks."""
        rows = (
            row if row.plan is None or self._has_names(row.plan) else row._replace(plan=None)
            for row in decision.rows
            if self.has_goal(row.goal)
        )
        return replace(decision, rows=tuple(rows))

    def decided(self, event: Decided) -> Decided:
        """Return an earlier decision's event, as a snapshot with the new domain can report it."""
        if self._keeps_searches:
            return event
        return replace(
            event,
            facts=migrate_state(event.facts, self.new),
            decision=self.decision(event.decision),
            searches={},
            held=event.held if self.has_goal(event.held or "") else None,
        )

    def _has_names(self, plan: Plan) -> bool:
        actions = self._actions
        return self.has_goal(plan.goal or "") and all(
            split_variant(step, actions)[0] in actions for step in plan.steps
        )


def migrate_state(state: Mapping[str, Value], domain: Domain) -> State:
    """Return a state of `domain` with the values of `state`, matched by the facts' names.

    A number is clamped to its new range. Any other value that does not fit is reset.
    """
    values = {}
    for name, fact in domain.facts.items():
        if name in state and fact.belief is None:
            try:
                values[name] = replace(fact, step=None).sense(state[name])
            except DomainError:
                continue
    return domain.state(values)


def carry_state(state: State, old: Domain, new: Domain) -> State:
    """Return `state`, of the domain `old`, as a state of `new`.

    An unedited belief keeps its value, because an effect or a callable may have set it.
    """
    if old.schema.facts == new.schema.facts:
        return State(new.schema, state.row)
    row = list(migrate_state(state, new).row)
    beliefs = (name for name in new.schema.beliefs if name in state)
    kept = frozenset(name for name in beliefs if _definition(old, name) == _definition(new, name))
    for name in kept:
        row[new.schema.index[name]] = state[name]
    new.schema.update_beliefs(row, keep=kept)
    return State(new.schema, tuple(row))


def _definition(domain: Domain, fact: str) -> tuple[object, ...]:
    """Return the source of a belief and of the beliefs that it reads. Empty for any other fact."""
    belief = domain.facts[fact].belief
    if belief is None:
        return ()
    return to_source(belief), *(_definition(domain, name) for name in reads(belief))


def _surviving(old: Mapping[str, Declared], new: Mapping[str, Declared]) -> dict[str, Declared]:
    """Return the actions or goals that `new` still has, in a form that a running plan can use."""
    return {n: each for n, each in old.items() if n in new and _form(each) == _form(new[n])}


def _form(each: Action | Goal) -> tuple[object, ...]:
    """Return the fields that a plan's targets, travel and behaviours were set up by."""
    if isinstance(each, Goal):
        return each.target, each.within
    return each.target, each.go, each.use, each.wiring
