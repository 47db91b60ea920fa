"""A brain in the form that its agents run: checked, precomputed and no longer changing."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Any, Final, NamedTuple, TypeAlias
from weakref import WeakValueDictionary

from goap.agent.bindings import Binding
from goap.agent.blackboard import FactLayout, Key
from goap.agent.sensors import Sensor
from goap.agent.timers import FEW_TARGETS
from goap.errors import DomainError, Problem, ProblemCollector
from goap.expr.callables import find_callbacks, missing_function_message
from goap.expr.evaluate import false_if_undefined
from goap.expr.terms import Callback, Const, Effect, Op, Ref, TargetRead, Term, leaves, reads
from goap.expr.values import Kind, UndefinedError, Value
from goap.model.builder import GoalKeys, TermConverter
from goap.model.cache import BoundedCache
from goap.model.declarations import Action, Goal, MemoryRule
from goap.model.domain import Domain
from goap.model.state import Frame, State
from goap.model.targets import Point, Target, TargetParameter, Vector, target_parameters
from goap.model.validation import validate_domain
from goap.search.goal_queries import column_getter
from goap.search.goal_selection import compile_goals
from goap.search.options import agent_options

ANY_ACTION: Final = "*"
DEFAULT_PATIENCE: Final = 5.0

Hook: TypeAlias = Callable[[Any, Any], object]
"""A function that was given to `Brain.after`. It takes the owner and the agent."""


@dataclass(frozen=True, slots=True)
class Behaviour:
    """The game's function for an action, and whether effects are written to bound facts."""

    run: Callable[[Any, Any], object]
    mirror: bool


@dataclass(frozen=True, slots=True, eq=False)
class Provider:
    """The game's functions that list the targets of one kind, and tell if one is still valid."""

    provide: Callable[[Any], Iterable[Target]]
    valid: Callable[[Any, Target], object] | None


class TargetSource(NamedTuple):
    """Where the targets of one kind come from. With no provider, the domain lists them."""

    kind: str
    provider: Provider | None


class TravelConfig(NamedTuple):
    """The arguments of `Brain.travel`."""

    move: Callable[[Any, Any], object] | None = None
    stop: Callable[[Any], object] | None = None
    distance: Callable[[Any, Point, Point], float | None] | None = None
    patience: float = DEFAULT_PATIENCE


@dataclass(slots=True)
class BrainConfig:
    """Everything that the game has registered on a `Brain`."""

    domain: Domain
    original_domain: Domain
    """The domain that the brain was created with. After a reload, the game still uses its names."""
    keep_promises: bool
    position: Callable[[Any], Vector] | None
    bindings: dict[str, Binding] = field(default_factory=dict)
    behaviours: dict[str, Behaviour] = field(default_factory=dict)
    """By the name of an action or a template, or `ANY_ACTION`."""
    sensors: dict[str, Sensor] = field(default_factory=dict)
    own_memory_rules: dict[str, MemoryRule] = field(default_factory=dict)
    """The memory rules that were given to `Brain.remember`, and not by the domain."""
    memory_keys: dict[str, Key[Any]] = field(default_factory=dict)
    """For a kind of stimulus, the key that receives the position of the best one."""
    travel: TravelConfig = field(default_factory=TravelConfig)
    providers: dict[tuple[str, str | None], Provider] = field(default_factory=dict)
    """By the kind of target, and by the action or goal; None stands for all the others."""
    hooks: list[tuple[str, Hook]] = field(default_factory=list)
    bias: Callable[[Any, str], float] | None = None
    abandon: Callable[[Any], object] | None = None

    @property
    def memory_rules(self) -> dict[str, MemoryRule]:
        """The memory rule for each kind of stimulus. With no game, the domain's are left out."""
        return {**({} if self.keep_promises else self.domain.remember), **self.own_memory_rules}

    @property
    def sensed_facts(self) -> set[str]:
        """The facts that a sensor or the memory writes."""
        return self.facts_sensed_with(self.memory_rules)

    def facts_sensed_with(self, rules: Mapping[str, MemoryRule]) -> set[str]:
        sensed = {fact for sensor in self.sensors.values() for fact in sensor.facts}
        return sensed.union(*(rule.facts.values() for rule in rules.values()))

    def behaviour_of(self, action: Action) -> Behaviour | None:
        find = self.behaviours.get
        return find(action.name) or find(action.use) or find(ANY_ACTION)

    def provider_of(self, parameter: TargetParameter) -> Provider | None:
        find, kind = self.providers.get, parameter.kind
        return find((kind, parameter.declaration.name)) or find((kind, None))

    def hooks_of(self, name: str) -> list[Hook]:
        return [hook for subject, hook in self.hooks if subject == name]

    def find_mistakes(self) -> Iterator[str]:
        """Yield a message for each mistake that shows only once everything is registered."""
        domain = self.domain
        for action in domain.actions.values():
            if self.behaviour_of(action) is None:
                yield f"action '{action.name}' has no behaviour"
        lacking = (p.kind for p in target_parameters(domain) if self.provider_of(p) is None)
        for kind in dict.fromkeys(lacking):
            if kind not in domain.targets and not self.keep_promises:
                yield f"targets of the kind '{kind}' have no provider"
        if domain.callables and not self.keep_promises:
            missing = (c.name for c in find_callbacks(domain) if c.stand_in and not c.function)
            yield from map(missing_function_message, dict.fromkeys(missing))
        for kind in sorted(self.own_memory_rules.keys() & domain.remember.keys()):
            yield f"'{kind}' is remembered twice: by the domain and by the brain"
        for fact in sorted(self.sensed_facts.intersection(self.bindings)):
            yield f"fact '{fact}' is bound, and also fed by a sensor or a memory"


class CompiledConditions:
    """A list of conditions, compiled so that it is cheap to check in every tick."""

    __slots__ = ("_tests", "inputs", "volatile")

    def __init__(self, terms: tuple[Term, ...], layout: FactLayout) -> None:
        self._tests = [(term, layout.schema.compile(term)) for term in terms]
        self.inputs = layout.mask(terms)
        """The mask of the facts that the conditions read."""
        self.volatile = _is_volatile(terms)
        """True if they read a callable or a target, and so can change while no fact does."""

    def first_unmet(self, frame: Frame) -> Term | None:
        """Return the first condition that is false or has no value, or None if all hold."""
        for term, holds in self._tests:
            try:
                if not holds(frame):
                    return term
            except UndefinedError:
                return term
        return None


class BoundAction:
    """An action with its behaviour, its hooks and its compiled conditions."""

    def __init__(self, action: Action, behaviour: Behaviour, brain: "CompiledBrain") -> None:
        self.action = action
        self.behaviour = behaviour.run
        self.hooks = brain.config.hooks_of(action.name)
        self.requires = CompiledConditions(action.requires, brain.layout)
        self.abort_when = CompiledConditions(action.abort_when, brain.layout)
        self.may_undo = tuple(goal for goal in brain.goals.values() if goal.is_at_risk_from(action))
        """The goals with `hold` that the action could undo."""
        held = (term for each in self.may_undo for term in each.goal.terms)
        ending = (*action.abort_when, *held, *(action.requires if action.recheck else ()))
        self.watched_facts = brain.layout.mask(ending)
        """The mask of the facts whose change can end the action while it runs."""
        self.volatile = _is_volatile(ending)
        results = [e.value for e in action.effects] + [c.value for c in action.changes]
        self.effects_read_targets = _is_volatile(results)
        checked = (*action.requires, *action.abort_when, *(each.value for each in action.then))
        self.reads_targets = _is_volatile(checked)
        """True if its conditions or its `then` may need a target's current values."""
        self.effects = brain.written_effects(action.effects, mirror=behaviour.mirror)
        self.then = brain.written_effects(action.then)
        self.sensed_effects = tuple(
            effect
            for effect in action.effects
            if effect not in self.effects
            and not any(type(leaf) is Callback for leaf in leaves(effect.value))
        )
        """The effects that the planner assumes but the game must cause. Those with a callable are
        left out, so that observing an agent never calls the game's code."""
        self.sensed_facts = brain.layout.with_belief_inputs(e.fact.name for e in action.effects)
        """The facts whose sensors run again when the action succeeds."""
        written = (effect.fact.name for effect in self.effects)
        self.location_facts = tuple(name for name in written if name in brain.location_facts)
        """The facts it sets that say where the agent is. They are wrong while the action runs."""


class BoundGoal:
    """A goal with its hooks and its compiled conditions."""

    def __init__(self, goal: Goal, brain: "CompiledBrain") -> None:
        self.goal = goal
        self.hooks = brain.config.hooks_of(goal.name)
        self.then = brain.written_effects(goal.then)
        self.wants = CompiledConditions(goal.wants, brain.layout)
        self.when = CompiledConditions(goal.when, brain.layout)
        self.keep_while = CompiledConditions(goal.relevance_conditions(running=True), brain.layout)
        general = tuple(filter(_reads_only_facts, goal.when))
        self.when_for_any_target = CompiledConditions(general, brain.layout)
        """The part of `when` that reads only facts. It is tested before any target is read."""
        self.reads_targets = _is_volatile(goal.terms)
        self.deciding_attributes = _deciding_attributes((*goal.when, *goal.wants))
        """The target attributes in `when` and `wants`; None if more than these and facts is
        read."""
        self._wanted_facts = brain.layout.with_belief_inputs(reads(*goal.wants))
        self.volatile = self.wants.volatile or self.keep_while.volatile
        """True if a plan for the goal can end while no fact changes."""
        self.must_poll = bool(goal.target) or self.when.volatile or self.wants.volatile
        """True if the goal can become relevant and unmet while no fact changes."""
        constant = goal.priority.value if isinstance(goal.priority, Const) else None
        self.max_priority = constant if isinstance(constant, int | float) else math.inf

    def is_open(self, frame: Frame) -> bool:
        """Return True if the goal is relevant and unmet, for an agent that is not pursuing it."""
        return self.when.first_unmet(frame) is None and self.wants.first_unmet(frame) is not None

    def is_at_risk_from(self, action: Action) -> bool:
        """Return True if the goal has `hold`, and the effects or travel of `action` may undo it."""
        return self.goal.hold and (
            any(effect.fact.name in self._wanted_facts for effect in action.effects)
            or (self.wants.volatile and bool(action.go or action.changes))
        )


class GoalGroup:
    """Several goals that are tested together. Agents that watch the same goals share a group."""

    def __init__(self, goals: tuple[BoundGoal, ...], layout: FactLayout) -> None:
        self.goals = goals
        self.must_poll = any(goal.must_poll for goal in goals)
        self.inputs = layout.mask(term for g in goals for term in (*g.goal.when, *g.goal.wants))
        self._read_inputs = column_getter(index for _, index in layout.facts_in(self.inputs))
        self._flags: BoundedCache[Hashable, tuple[bool, ...]] = BoundedCache(256)

    def open_flags(self, frame: Frame) -> tuple[bool, ...]:
        """Return for each goal whether it is relevant and unmet. Do not call it if `must_poll`.

        The result is cached by the values of the facts.
        """
        flags = self._flags.get(key := self._read_inputs(frame.row))
        if flags is None:
            flags = self._flags.add(key, tuple([goal.is_open(frame) for goal in self.goals]))
        return flags


class CompiledBrain:
    """A domain joined to the game's functions, with all that its agents can compute in advance."""

    def __init__(self, config: BrainConfig, base: "CompiledBrain | None" = None) -> None:
        self.config = config
        self.domain = domain = config.domain
        self.base: CompiledBrain = base or self
        """This brain without the goals that `Agent.add_goal` has declared."""
        self.layout: FactLayout = (
            base.layout if base else FactLayout(domain.schema, config.bindings, config.sensed_facts)
        )
        self.sensors = tuple(config.sensors.values())
        self.memory_rules = config.memory_rules
        self.has_sensing = bool(self.layout.bound or self.sensors or self.memory_rules)
        """True if any fact comes from a binding, a sensor or the memory."""
        self.location_facts = {f for f in location_facts(domain) if self.layout[f].binding is None}
        """The facts that say where the agent is, except those that are bound to the owner."""
        self.goals = {name: BoundGoal(goal, self) for name, goal in domain.goals.items()}
        self.actions = {
            name: BoundAction(action, behaviour, self)
            for name, action in domain.actions.items()
            if (behaviour := config.behaviour_of(action))
        }
        self.go_actions = [action for action in domain.actions.values() if action.go]
        watched = domain.goals.values() if domain.replan.on_new_goal else ()
        self.goal_inputs = self.layout.mask(t for g in watched for t in (*g.when, *g.wants))
        """The mask of the facts whose change can make another goal take over."""
        self.always_poll = any(g.goal.target or g.reads_targets for g in self.goals.values())
        """True if a goal selection can give another result while no fact changes."""
        self.transitions = {
            name: [
                (transition, CompiledConditions(transition.when, self.layout))
                for transition in (*domain.transitions, *mode.transitions)
            ]
            for name, mode in domain.modes.items()
        }
        self.providers = {
            each: TargetSource(each.kind, config.provider_of(each))
            for each in target_parameters(domain)
        }
        """The source of the candidates for each target parameter."""
        self.passive_sources = [
            TargetSource(kind, config.providers.get((kind, None)))
            for kind in domain.targets
            if all(each.kind != kind for each in self.providers)
        ]
        """The kinds that no action or goal takes. Expressions can still name their targets."""
        self.sources = tuple(dict.fromkeys((*self.providers.values(), *self.passive_sources)))
        found = [x for user in domain.actions_and_goals for t in user.terms for x in leaves(t)]
        self.has_callables = any(type(leaf) is Callback for leaf in found)
        target_reads = [leaf for leaf in found if isinstance(leaf, TargetRead)]
        self.attribute_types = {x.attribute: x.type for x in target_reads if x.attribute}
        self.changes_targets = any(action.changes for action in domain.actions.values())
        self.stores_attributes = any(
            source.provider is None
            and isinstance(user := each.declaration, Action)
            and user.changes
            for each, source in self.providers.items()
        )
        """True if effects can change the attributes of listed targets."""
        self.has_costly_targets = (
            any(source.provider for source in self.sources)
            or bool(self.go_actions or self.changes_targets)
            or sum(map(len, domain.targets.values())) > FEW_TARGETS
        )
        """True if targets may make a search slow, so that the default budget must count them."""
        ends = [end for leaf in target_reads for end in leaf.ends]
        self._constant_names = [*dict.fromkeys(e.value for e in ends if isinstance(e, Const))]
        self._naming_facts = reads(*ends)
        self.attribute_facts = reads(*(e for x in target_reads if x.attribute for e in x.ends))
        """The target facts through which an expression reads an attribute, as in `F.x`."""
        searched = [term for action in domain.actions.values() for term in action.terms]
        searched += [term for goal in domain.goals.values() for term in goal.wants]
        self.search_inputs = column_getter(self.layout[name].index for name in reads(*searched))
        """A function that takes a row of facts, and returns the values that a search can read."""
        self._non_numbers = column_getter(
            column.index for column in self.layout.values() if not column.fact.type.numeric
        )
        conditions = (term for g in domain.goals.values() for term in (*g.when, *g.wants))
        self._goal_tests = [
            false_if_undefined(domain.schema.compile(term))
            for term in filter(_reads_only_facts, conditions)
        ]
        self._goal_groups: BoundedCache[tuple[BoundGoal, ...], GoalGroup] = BoundedCache()
        self._extended: WeakValueDictionary[tuple[Goal, ...], CompiledBrain] = WeakValueDictionary()
        """The brains with agents' own goals added, each kept while some agent uses it."""
        compile_goals(domain, agent_options(domain))

    @property
    def own_goals(self) -> dict[str, Goal]:
        """The goals that `with_goals` has added to the base brain, or replaced in it."""
        shared = self.base.domain.goals
        return {name: goal for name, goal in self.domain.goals.items() if goal != shared.get(name)}

    def outline(self, row: Sequence[Value]) -> Hashable:
        """Return a summary of a state: its non-numeric facts, and which goal conditions hold."""
        frame = Frame(row)
        return self._non_numbers(row), tuple([holds(frame) for holds in self._goal_tests])

    def named_targets(self, state: State) -> list[Value]:
        """Return the names of the targets that `F.x` and `distance(...)` read. Some may be None."""
        return [*self._constant_names, *(state[fact] for fact in self._naming_facts)]

    def can_move(self, owner: object) -> bool:
        """Return True if the game has a function that moves this owner to a target."""
        return self.config.travel.move is not None or hasattr(owner, "move_towards")

    def needs_unique_names(self, kind: str) -> bool:
        """Return True if the domain could confuse a target of this kind with one of another."""
        domain = self.domain
        return (
            bool(self._constant_names or self.go_actions or self.changes_targets)
            or (kind in domain.reserve and len(domain.reserve) > 1)
            or any(kind == p.kind and len(p.declaration.target) > 1 for p in self.providers)
            or any(fact.type.kind is Kind.TARGET for fact in domain.facts.values())
        )

    def with_goal(self, name: str, keys: Mapping[str, object]) -> "CompiledBrain":
        """Return a brain like this one, with the goal that `keys` declare added or replaced."""
        problems = ProblemCollector()
        goal = Goal(name, **TermConverter(problems).fields(f"goal '{name}'", keys, GoalKeys))
        return self.with_goals({name: goal}, problems)

    def with_goals(self, goals: Mapping[str, Goal], problems: ProblemCollector) -> "CompiledBrain":
        """Return a brain like this one, with goals added or replaced. Equal results are shared."""
        domain = replace(self.domain, goals={**self.domain.goals, **goals})
        config = replace(self.config, domain=validate_domain(domain, problems))
        if mistakes := list(config.find_mistakes()):
            raise DomainError(*map(Problem, mistakes))
        key, extended = tuple(config.domain.goals.values()), self.base._extended
        return extended.get(key) or extended.setdefault(key, CompiledBrain(config, self.base))

    def goal_group(self, goals: tuple[BoundGoal, ...]) -> GoalGroup:
        return self._goal_groups.get_or_create(goals, lambda: GoalGroup(goals, self.layout))

    def written_effects(
        self, effects: Iterable[Effect], *, mirror: bool = True
    ) -> tuple[Effect, ...]:
        """Return the effects that the runtime writes itself. The game must cause the others."""

        def is_written(name: str) -> bool:
            column = self.layout[name]
            if column.fact.belief is not None:
                return self.config.keep_promises
            return not column.is_sensed and (mirror or column.binding is None)

        return tuple(effect for effect in effects if is_written(effect.fact.name))


def _reads_only_facts(term: Term) -> bool:
    return all(type(leaf) is Ref for leaf in leaves(term))


def _deciding_attributes(terms: Iterable[Term]) -> list[str] | None:
    """Return the target attributes in `terms`; None if more than those and facts are read."""
    found = [leaf for term in terms for leaf in leaves(term) if type(leaf) is not Ref]
    names = [x.attribute for x in found if isinstance(x, TargetRead) and not x.ends]
    return names if len(names) == len(found) and {"", "distance"}.isdisjoint(names) else None


def _is_volatile(terms: Iterable[Term]) -> bool:
    """Return True if the terms read a callable, an attribute or a distance."""
    return any(
        bool(leaf.ends or leaf.attribute) if isinstance(leaf, TargetRead) else type(leaf) is not Ref
        for term in terms
        for leaf in leaves(term)
    )


def location_facts(domain: Domain) -> set[str]:
    """Return the facts that say where the agent is.

    `At` is one if an action has `At = target`, and measures the way with `distance(At, target)`.
    `target.distance` is weaker evidence, as it also prices picking something up. So then a
    precondition must compare `At` with a target, and nothing may test it for none or clear it.
    """
    actions = domain.actions.values()
    pairs = [pair for a in actions for term in a.requires for pair in _comparisons(term)]
    pairs += [(e.fact.name, e.value) for a in actions for e in a.effects if _is_none(e.value)]
    places = {fact for fact, _ in pairs} - {fact for fact, other in pairs if _is_none(other)}
    found = set()
    for action in actions:
        lookups = [x for term in action.terms for x in leaves(term) if isinstance(x, TargetRead)]
        measured = [{e.name for e in x.ends if isinstance(e, Ref | TargetRead)} for x in lookups]
        if any(lookup.attribute == "distance" for lookup in lookups):
            measured += [{fact, "target"} for fact in places]
        for effect in action.effects:
            fact, value = effect.fact.name, effect.value
            is_target = isinstance(value, TargetRead) and not value.attribute and not value.ends
            if is_target and {fact, "target"} in measured:
                found.add(fact)
    return found


def _comparisons(term: Term) -> Iterator[tuple[str, Term]]:
    """Yield each fact that `term` tests for equality, with what it is compared to."""
    if isinstance(term, Op):
        if term.operator in ("==", "!=", "in"):
            pairs = permutations(term.args, 2)
            yield from ((fact.name, other) for fact, other in pairs if isinstance(fact, Ref))
        for argument in term.args:
            yield from _comparisons(argument)


def _is_none(term: Term) -> bool:
    return isinstance(term, Const) and term.value is None
