"""`Brain`: where a game registers its bindings, sensors and behaviours for a domain.

All agents of one kind share a brain. It holds no agent's state, and makes no decisions.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeAlias, TypeVar, overload

from goap.agent.agent import Agent
from goap.agent.bindings import Binding
from goap.agent.blackboard import Key
from goap.agent.callbacks import why_unusable
from goap.agent.compiled_brain import (
    ANY_ACTION,
    DEFAULT_PATIENCE,
    Behaviour,
    BrainConfig,
    CompiledBrain,
    Provider,
    TravelConfig,
)
from goap.agent.perception import RadiusSensor
from goap.agent.sensors import Sensor
from goap.agent.step import Step, Ticket, command_behaviour, ticket_behaviour
from goap.agent.timers import check_interval
from goap.errors import DomainError, GoapError, Problem, unknown_name_message
from goap.expr.python_api import Fact
from goap.model.declarations import MEMORY_TYPES, MemoryRule
from goap.model.domain import Domain
from goap.model.state import name_of
from goap.model.targets import Point, Target, Vector, target_parameters

Owner = TypeVar("Owner")
T = TypeVar("T")
K = TypeVar("K")

Decorator: TypeAlias = Callable[[T], T]
Name: TypeAlias = Fact[Any] | str


class Brain(Generic[Owner]):
    """Connects a domain to a game: where its facts come from, and how its actions are carried out.

    `Owner` is the type of the game's object that an agent controls. `position` returns an owner's
    position, if it has no `position` attribute. In a game, beliefs are always recomputed. With
    `keep_promises`, which is for running without a game, an effect on a belief holds until one of
    the belief's inputs changes.
    """

    def __init__(
        self,
        domain: Domain,
        *,
        position: Callable[[Owner], Vector] | None = None,
        keep_promises: bool = False,
    ) -> None:
        self.domain = domain
        self._config = BrainConfig(domain, domain, keep_promises, position)
        self._mistakes: list[str] = []
        """Mistakes are collected, so that the first `Crowd.add` can raise them all together."""
        self._compiled: CompiledBrain | None = None
        self._check_functions("`position`", position, may_yield=True)

    @overload
    def bind(self, fact: Name, *, attribute: str) -> None: ...
    @overload
    def bind(
        self,
        fact: Fact[T] | str,
        *,
        read: Callable[[Owner], T],
        write: Callable[[Owner, T], object] | None = None,
    ) -> None: ...
    def bind(
        self,
        fact: Name,
        *,
        attribute: str | None = None,
        read: Callable[[Owner], object] | None = None,
        write: Callable[[Owner, Any], object] | None = None,
    ) -> None:
        """Read `fact` from the owner in every tick.

        With `attribute` or `write`, effects on the fact are written back to the owner. With `read`
        alone, the planner assumes the effect, and the game decides the real value.
        """
        name = self._fact_name(fact)
        if attribute is not None and read is None and write is None:
            binding = Binding.to_attribute(attribute)
        elif attribute is None and read is not None:
            binding = Binding(read, write)
            self._check_functions(f"the binding of '{name}'", read, write)
        else:
            raise GoapError(f"bind '{name}' either to an `attribute`, or with `read` and `write`")
        self._register(self._config.bindings, name, binding, f"fact '{name}' is bound twice")

    def sensor(
        self, *facts: Name, every: float = 0.0, name: str | None = None
    ) -> Decorator[Callable[[Owner, Agent[Owner]], object]]:
        """Register a function that runs every `every` seconds, and writes `facts` or the memory."""
        return lambda run: self._add_sensor(run, facts, every, name, is_global=False)

    def global_sensor(
        self, *facts: Name, every: float = 0.0, name: str | None = None
    ) -> Decorator[Callable[[], Mapping[Any, object]]]:
        """Register a function that runs once for the whole crowd and returns values for `facts`."""
        return lambda run: self._add_sensor(run, facts, every, name, is_global=True)

    def remember(
        self,
        kind: str,
        *,
        seconds: float | None = None,
        reach: float = 10.0,
        known: Fact[bool] | str | None = None,
        confidence: Fact[float] | str | None = None,
        distance: Fact[float | None] | str | None = None,
        source: Fact[str | None] | str | None = None,
        position: Key[Any] | None = None,
    ) -> None:
        """Remember stimuli (things noticed) of a kind for `seconds`, and set facts from the best.

        The best stimulus has the most confidence. One that is `reach` away counts half. For a kind
        that the domain declares, give only `position`.
        """
        given = {"known": known, "confidence": confidence, "distance": distance, "source": source}
        if position is not None:
            self._register(self._config.memory_keys, kind, position, f"'{kind}' has two positions")
        if (
            seconds is None
            and kind in self.domain.remember
            and all(x is None for x in given.values())
        ):
            return
        if not (seconds is not None and 0 < seconds < math.inf and reach > 0):
            raise GoapError(f"remembering '{kind}' needs positive `seconds` and `reach`")
        facts = {what: self._fact_name(fact) for what, fact in given.items() if fact is not None}
        for what, name in facts.items():
            wanted, fact = MEMORY_TYPES[what], self.domain.facts.get(name)
            if fact and (fact.type.kind is not wanted.kind or wanted.optional > fact.type.optional):
                type_ = f"{wanted}{' that may be none' * wanted.optional}"
                self._mistakes.append(f"'{name}' must be {type_}, to be a memory's `{what}`")
        rule = MemoryRule(float(seconds), float(reach), place=None, **facts)
        self._register(self._config.own_memory_rules, kind, rule, f"'{kind}' is remembered twice")

    def provider(
        self, kind: str, *only: str, valid: Callable[[Owner, Target], object] | None = None
    ) -> Decorator[Callable[[Owner], Iterable[Target]]]:
        """Register the function that lists the targets of a kind.

        It serves the actions and goals named in `only`, or else all. A plan ends when `valid`
        rejects one of its targets. Without `valid`, the provider is asked in every tick, and a plan
        ends when one of its targets is no longer listed. `valid` may return the target as it is now
        instead of True, which saves asking the provider for its position and attributes.
        """
        parameters = target_parameters(self.domain)
        users = [each.declaration.name for each in parameters if each.kind == kind]
        self._check_name(
            "kind of target", kind, [*(p.kind for p in parameters), *self.domain.targets]
        )
        for name in only if users or kind in self.domain.targets else ():
            self._check_name(f"user of {kind}", name, users)

        def register(provide: Callable[..., Any]) -> Callable[..., Any]:
            self._check_functions(f"the provider of {kind}", provide, may_yield=True)
            self._check_functions(f"the validator of {kind}", valid)
            provider, if_taken = Provider(provide, valid), f"'{kind}' has two providers"
            for user in only or [None]:
                self._register(self._config.providers, (kind, user), provider, if_taken)
            return provide

        return register

    def travel(
        self,
        *,
        move: Callable[[Owner, Step], object] | None = None,
        stop: Callable[[Owner], object] | None = None,
        distance: Callable[[Owner, Point, Point], float | None] | None = None,
        patience: float = DEFAULT_PATIENCE,
    ) -> None:
        """Register the functions that take an agent to the target of an action with `go`.

        `move` is called in every tick of the walk, instead of the owner's `move_towards`. It
        returns true if it can go no further, and calls `step.fail` if there is no way. `stop` is
        called when the walk is over. `distance` returns the length of the shortest path between two
        points, or None if there is none. A walk fails if the agent is stuck for `patience` seconds.
        """
        self._check_not_compiled()
        self._check_functions("a function for travel", move, stop, distance)
        if not patience > 0:
            raise GoapError(f"`patience` is a positive number of seconds, not {patience}")
        if self._config.travel != TravelConfig():
            self._mistakes.append("`travel` is called twice; give it all its arguments at once")
        self._config.travel = TravelConfig(move, stop, distance, float(patience))

    def behaviour(
        self, *actions: str, mirror: bool = True
    ) -> Decorator[Callable[[Owner, Step], Any]]:
        """Register the function, generator or `async def` that carries out these actions.

        The action succeeds when it returns, unless it returns False or `Report.FAILURE`. A
        template's name stands for all of its actions that have no behaviour of their own, and `*`
        for all that are left. With `mirror=False`, effects are not written to bound facts: use that
        if the game makes the change itself.
        """
        return self._behaviour_decorator(actions, mirror, None)

    def command(
        self, *actions: str, mirror: bool = True
    ) -> Decorator[Callable[[Owner, Step], Any]]:
        """Register a function that returns an action's command for each tick, or None when done.

        `Crowd.tick` returns the commands to the game.
        """
        return self._behaviour_decorator(actions, mirror, command_behaviour)

    def ticket(
        self,
        *actions: str,
        mirror: bool = True,
        cancel: Callable[[Owner, Ticket], object] | None = None,
    ) -> Decorator[Callable[[Owner, Ticket], object]]:
        """Register a function that receives a `Ticket` for an action. The game reports on it later.

        `cancel` is called if the action ends before the game has given a final report.
        """
        self._check_functions("a ticket's `cancel`", cancel)
        return self._behaviour_decorator(
            actions, mirror, lambda dispatch: ticket_behaviour(dispatch, cancel)
        )

    def after(self, *names: str) -> Decorator[Callable[[Owner, Agent[Owner]], object]]:
        """Register a function to call when one of these actions succeeds or goals completes."""

        def register(hook: Callable[..., object]) -> Callable[..., object]:
            self._check_not_compiled()
            self._check_functions(f"the hook after {', '.join(names)}", hook)
            for name in names:
                self._check_name("action or goal", name, [*self.domain.actions, *self.domain.goals])
                self._config.hooks.append((name, hook))
            return hook

        return register

    def policy(
        self,
        *,
        bias: Callable[[Agent[Owner], str], float] | None = None,
        abandon: Callable[[Agent[Owner]], str | bool | None] | None = None,
    ) -> None:
        """Register functions that influence an agent's choice of goal.

        The result of `bias` is added to a goal's score. `abandon` is asked in every tick, and ends
        the plan by returning True or a reason.
        """
        self._check_not_compiled()
        self._check_functions("the policy", bias, abandon)
        if bias is not None:
            self._config.bias = lambda agent, goal: _checked_bias(bias(agent, goal))
        if abandon is not None:
            self._config.abandon = lambda agent: _checked_reason(abandon(agent))

    def _behaviour_decorator(
        self, actions: tuple[str, ...], mirror: bool, adapt: Callable[[Any], Any] | None
    ) -> Decorator[Any]:
        """Return a decorator that registers a behaviour. `adapt` converts a command or ticket."""
        if not actions or not all(isinstance(action, str) for action in actions):
            raise GoapError('name the action: @brain.behaviour("Harvest")')

        def register(run: Any) -> Any:
            what, waits = f"the behaviour of {', '.join(actions)}", adapt is None
            self._check_functions(what, run, may_yield=waits, may_await=waits)
            behaviour = run if adapt is None else adapt(run)
            for name in actions:
                if name != ANY_ACTION:
                    self._check_name("action", name, [*self.domain.actions, *self.domain.templates])
                if_taken = f"action '{name}' has two behaviours"
                self._register(
                    self._config.behaviours, name, Behaviour(behaviour, mirror), if_taken
                )
            return run

        return register

    def _add_sensor(
        self, run: Any, facts: Iterable[Name], every: float, name: str | None, *, is_global: bool
    ) -> Any:
        name = str(name or getattr(run, "__name__", type(run).__name__))
        self._check_functions(f"the sensor {name}", run, may_yield=is_global)
        own = [run.fact] if isinstance(run, RadiusSensor) and run.fact is not None else []
        sensed = tuple(dict.fromkeys(map(self._fact_name, (*facts, *own))))
        if_taken = f"two sensors are called '{name}'; give one a `name`"
        sensor = Sensor(name, run, sensed, float(check_interval(every)), is_global)
        self._register(self._config.sensors, name, sensor, if_taken)
        return run

    def _fact_name(self, fact: Name) -> str:
        """Return the name of `fact`. Note a mistake if it is unknown or is a belief."""
        name = name_of(fact)
        self._check_name("fact", name, self.domain.facts)
        if name in self.domain.schema.beliefs:
            self._mistakes.append(f"'{name}' is a belief; wire the facts that it is derived from")
        return name

    def _check_functions(
        self, what: str, *functions: object, may_yield: bool = False, may_await: bool = False
    ) -> None:
        for function in (function for function in functions if function is not None):
            if why := why_unusable(function, may_yield=may_yield, may_await=may_await):
                self._mistakes.append(f"{what} {why}")

    def _check_name(self, what: str, name: str, among: Iterable[str]) -> None:
        if name not in among:
            self._mistakes.append(unknown_name_message(what, name, among))

    def _register(self, registry: dict[K, T], name: K, item: T, if_taken: str) -> None:
        self._check_not_compiled()
        if registry.setdefault(name, item) is not item:
            self._mistakes.append(if_taken)

    def _check_not_compiled(self) -> None:
        if self._compiled is not None:
            raise GoapError("wire a brain before it is given to an agent")


def _checked_bias(bias: float) -> float:
    if math.isnan(bias):
        raise ValueError("a bias cannot be NaN")
    return bias


def _checked_reason(reason: object) -> str | bool:
    return str(reason) if isinstance(reason, str) else bool(reason)


def compile_brain(brain: Brain[Any]) -> CompiledBrain:
    """Return the compiled form of `brain`, which can then no longer be changed.

    Raises `DomainError` with every mistake in it.
    """
    if brain._compiled is None:
        if mistakes := [*brain._mistakes, *brain._config.find_mistakes()]:
            raise DomainError(*(Problem(f"{brain.domain.name}: {text}") for text in mistakes))
        brain._compiled = CompiledBrain(brain._config)
    return brain._compiled
