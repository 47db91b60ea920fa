"""A brain as its agents use it: checked, made ready, and no longer changing."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final
from weakref import WeakValueDictionary

from goap.agent.bindings import Binding, CompiledConditions, FactLayout
from goap.agent.memory import MemoryRule
from goap.agent.sensors import Sensor
from goap.errors import DomainError, Problem, ProblemCollector
from goap.expr.callables import find_callbacks, missing_function_message
from goap.expr.terms import Callback, Const, Effect, TargetRead, leaves
from goap.model.builder import GoalKeys, TermConverter
from goap.model.cache import BoundedCache
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain
from goap.model.state import Frame
from goap.model.targets import Target, TargetParameter, location_facts, target_parameters
from goap.model.validation import validate_domain
from goap.search.goal_selection import compile_goals
from goap.search.options import agent_options

ANY_ACTION: Final = "*"


@dataclass(frozen=True, slots=True)
class Behaviour:
    run: Callable[[Any, Any], object]
    mirror: bool


@dataclass(frozen=True, slots=True, eq=False)
class Provider:
    provide: Callable[[Any], Iterable[Target]]
    valid: Callable[[Any, Target], object] | None


@dataclass(slots=True)
class BrainConfig:
    """What a brain has been given so far."""

    domain: Domain
    declared: Domain
    """The brain's own. After a reload, the game's code may still use the names in it."""
    keep_promises: bool
    position: Callable[[Any], Iterable[float]] | None
    bindings: dict[str, Binding] = field(default_factory=dict)
    behaviours: dict[str, Behaviour] = field(default_factory=dict)
    """By action, or by template."""
    sensors: dict[str, Sensor] = field(default_factory=dict)
    retentions: dict[str, MemoryRule] = field(default_factory=dict)
    providers: dict[tuple[str, str | None], Provider] = field(default_factory=dict)
    """By kind, and by the action or goal that it is for; None stands for the rest."""
    hooks: list[tuple[str, Callable[[Any, Any], object]]] = field(default_factory=list)
    bias: Callable[[Any, str], float] | None = None
    abandon: Callable[[Any], object] | None = None

    @property
    def fed(self) -> set[str]:
        sensed = {fact for sensor in self.sensors.values() for fact in sensor.facts}
        return sensed.union(*(rule.facts.values() for rule in self.retentions.values()))

    def behaviour_of(self, action: Action) -> Behaviour | None:
        find = self.behaviours.get
        return find(action.name) or find(action.use) or find(ANY_ACTION)

    def provider_of(self, role: TargetParameter) -> Provider | None:
        providers = self.providers
        return providers.get((role.kind, role.declaration.name)) or providers.get((role.kind, None))

    def gaps(self) -> Iterator[str]:
        """The mistakes that show only once everything is wired."""
        for action in self.domain.actions.values():
            if self.behaviour_of(action) is None:
                yield f"action '{action.name}' has no behaviour"
        lacking = (
            role.kind for role in target_parameters(self.domain) if self.provider_of(role) is None
        )
        for kind in dict.fromkeys(lacking):
            if kind not in self.domain.targets and not self.keep_promises:
                yield f"targets of the kind '{kind}' have no provider"
        if self.domain.callables and not self.keep_promises:
            bare = (c.name for c in find_callbacks(self.domain) if c.stand_in and not c.function)
            yield from map(missing_function_message, dict.fromkeys(bare))
        for fact in sorted(self.fed.intersection(self.bindings)):
            yield f"fact '{fact}' is bound, and also fed by a sensor or a memory"


class BoundAction:
    """An action, made ready to run."""

    def __init__(self, action: Action, behaviour: Behaviour, wiring: "CompiledBrain") -> None:
        self.action = action
        self.behaviour = behaviour.run
        self.requires = CompiledConditions(action.requires, wiring.columns)
        self.abort_when = CompiledConditions(action.abort_when, wiring.columns)
        checked = (self.abort_when, self.requires) if action.recheck else (self.abort_when,)
        self.watched = checked[0].inputs | checked[-1].inputs
        """The facts whose change can end it while it runs."""
        self.volatile = any(conditions.volatile for conditions in checked)
        self.effects = wiring.real(action.effects, mirror=behaviour.mirror)
        self.then = wiring.real(action.then)
        self.hopes = tuple(
            effect
            for effect in action.effects
            if effect not in self.effects
            and not any(type(leaf) is Callback for leaf in leaves(effect.value))
        )
        """The effects that the world must bring about. Watching an agent calls no callable."""
        self.hoped = wiring.behind(effect.fact.name for effect in action.effects)
        """The facts to be sensed afresh once it has succeeded."""
        self.hooks = wiring.hooks(action.name)
        self.leaves = tuple(e.fact.name for e in self.effects if e.fact.name in wiring.locations)
        """The location facts that it sets. They are wrong from when it starts until it succeeds."""


class BoundGoal:
    """A goal, made ready to be judged."""

    def __init__(self, goal: Goal, wiring: "CompiledBrain") -> None:
        self.goal = goal
        self.wants = CompiledConditions(goal.wants, wiring.columns)
        self.keep_while = CompiledConditions(
            goal.relevance_conditions(running=True), wiring.columns
        )
        self.volatile = self.wants.volatile or self.keep_while.volatile
        self.then = wiring.real(goal.then)
        self.hooks = wiring.hooks(goal.name)
        self.when = CompiledConditions(goal.when, wiring.columns)
        self.polled = bool(goal.target) or self.when.volatile or self.wants.volatile
        """It can become relevant though no fact has changed."""
        given = goal.priority.value if isinstance(goal.priority, Const) else None
        self.most_priority = given if isinstance(given, int | float) else math.inf

    def is_open(self, frame: Frame) -> bool:
        """Whether it is relevant and unmet, for an agent that is not pursuing it."""
        return self.when.unmet(frame) is None and self.wants.unmet(frame) is not None


class CompiledBrain:
    def __init__(self, parts: BrainConfig, base: "CompiledBrain | None" = None) -> None:
        self.parts = parts
        self.domain = domain = parts.domain
        self.columns: FactLayout = (
            base.columns if base else FactLayout(domain.schema, parts.bindings, parts.fed)
        )
        self.base: CompiledBrain = base or self
        """The brain's own wiring, without the goals that an agent was given later."""
        self.sensors = tuple(parts.sensors.values())
        self._extended: WeakValueDictionary[tuple[Goal, ...], CompiledBrain] = WeakValueDictionary()
        """This wiring with other goals, for as long as some agent has them."""
        self.memo: BoundedCache[tuple[object, ...], Any] = BoundedCache()
        """Where its agents keep work that they can share."""
        self.senses = bool(self.columns.bound or self.sensors or parts.retentions)
        """Whether any fact comes from a binding, a sensor or a memory."""
        self.locations = {f for f in location_facts(domain) if self.columns[f].binding is None}
        """The facts that say where the agent is, and that the game does not keep itself."""
        self.routines = {
            name: BoundAction(action, behaviour, self)
            for name, action in domain.actions.items()
            if (behaviour := parts.behaviour_of(action))
        }
        self.purposes = {name: BoundGoal(goal, self) for name, goal in domain.goals.items()}
        watched = domain.goals.values() if domain.replan.on_new_goal else ()
        self.goal_inputs = self.columns.mask(t for g in watched for t in (*g.when, *g.wants))
        """The facts whose change can make a goal take over."""
        self.transitions = {
            name: [
                (transition, CompiledConditions(transition.when, self.columns))
                for transition in (*domain.transitions, *mode.transitions)
            ]
            for name, mode in domain.modes.items()
        }
        self.providers = {role: parts.provider_of(role) for role in target_parameters(domain)}
        """None where the domain's own list serves."""
        users: list[Action | Goal] = [*domain.actions.values(), *domain.goals.values()]
        found = (leaf for user in users for term in user.terms for leaf in leaves(term))
        ends = (end for leaf in found if isinstance(leaf, TargetRead) for end in leaf.ends)
        self.landmarks = {str(end.value) for end in ends if isinstance(end, Const)}
        """The targets that distances name outright."""
        self.restless = any(
            goal.target or CompiledConditions(goal.terms, self.columns).volatile
            for goal in domain.goals.values()
        )
        """A goal may come into the running though no fact has changed."""
        compile_goals(domain, agent_options(domain))

    def with_goal(self, name: str, keys: Mapping[str, object]) -> "CompiledBrain":
        """With one goal more, or another of that name. Agents with the same goals share one."""
        problems = ProblemCollector()
        goal = Goal(name, **TermConverter(problems).fields(f"goal '{name}'", keys, GoalKeys))
        return self.with_goals({name: goal}, problems)

    @property
    def own_goals(self) -> dict[str, Goal]:
        """Those that its brain does not have."""
        shared = self.base.domain.goals
        return {name: goal for name, goal in self.domain.goals.items() if goal != shared.get(name)}

    def with_goals(self, goals: Mapping[str, Goal], problems: ProblemCollector) -> "CompiledBrain":
        base = self.base
        domain = validate_domain(
            replace(self.domain, goals={**self.domain.goals, **goals}), problems
        )
        parts = replace(self.parts, domain=domain)
        if gaps := list(parts.gaps()):
            raise DomainError(*map(Problem, gaps))
        key = tuple(domain.goals.values())
        return base._extended.get(key) or base._extended.setdefault(key, CompiledBrain(parts, base))

    def real(self, effects: Iterable[Effect], *, mirror: bool = True) -> tuple[Effect, ...]:
        """Those of `effects` that are written, and not just hoped for."""

        def is_real(name: str) -> bool:
            column = self.columns[name]
            if column.fact.belief is not None:
                return self.parts.keep_promises
            return not column.fed and (mirror or column.binding is None)

        return tuple(effect for effect in effects if is_real(effect.fact.name))

    def behind(self, facts: Iterable[str]) -> frozenset[str]:
        """`facts`, and all that the beliefs among them are derived from."""
        mask = sum(self.columns[name].bit for name in facts)
        for belief in reversed(self.columns.beliefs):
            mask |= belief.inputs if mask & belief.column.bit else 0
        return frozenset(name for name, column in self.columns.items() if mask & column.bit)

    def hooks(self, name: str) -> list[Callable[[Any, Any], object]]:
        return [hook for subject, hook in self.parts.hooks if subject == name]
