"""A brain: a domain wired to a game, shared by every agent of a kind."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Final, Generic, TypeAlias, TypeVar, overload

from goap.agent.agent import Agent
from goap.agent.bindings import Binding
from goap.agent.blackboard import Key
from goap.agent.callbacks import why_unusable
from goap.agent.compiled_brain import ANY_ACTION, Behaviour, BrainConfig, CompiledBrain, Provider
from goap.agent.memory import MemoryRule
from goap.agent.perception import RadiusSensor
from goap.agent.sensors import Sensor
from goap.agent.step import Step, Ticket, command_behaviour, ticket_behaviour
from goap.agent.timers import check_interval
from goap.errors import DomainError, GoapError, Problem, unknown_name_message
from goap.expr.python_api import Fact
from goap.expr.values import BOOL, FLOAT, TARGET, Kind, Type
from goap.model.domain import Domain
from goap.model.state import name_of
from goap.model.targets import Target, target_parameters

Owner = TypeVar("Owner")
T = TypeVar("T")
K = TypeVar("K")

Decorator: TypeAlias = Callable[[T], T]
Name: TypeAlias = Fact[Any] | str

_REMEMBERED: Final = {
    "known": BOOL,
    "confidence": FLOAT,
    "distance": Type(Kind.FLOAT, optional=True),
    "source": TARGET,
}


class Brain(Generic[Owner]):
    """Says where a domain's facts come from, and how its actions are carried out.

    `Owner` is the type of the game's object. `position` tells where one is, if its own `position`
    does not. In a game, beliefs are always recomputed; with `keep_promises`, for running without
    one, an effect on a belief holds until an input changes.
    """

    def __init__(
        self,
        domain: Domain,
        *,
        position: Callable[[Owner], Iterable[float]] | None = None,
        keep_promises: bool = False,
    ) -> None:
        self.domain = domain
        self._parts = BrainConfig(domain, domain, keep_promises, position)
        self._mistakes: list[str] = []
        self._wiring: CompiledBrain | None = None
        self._check_code("`position`", position, may_yield=True)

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
        """Read `fact` from the game's object every tick.

        With `attribute` or `write`, effects on the fact are written back to the object. With
        `read` alone they are only hoped for: the game makes the change, or does not.
        """
        name = self._fact(fact)
        if attribute is not None and read is None and write is None:
            binding = Binding.to_attribute(attribute)
        elif attribute is None and read is not None:
            binding = Binding(read, write)
            self._check_code(f"the binding of '{name}'", read, write)
        else:
            raise GoapError(f"bind '{name}' either to an `attribute`, or with `read` and `write`")
        self._wire(self._parts.bindings, name, binding, f"fact '{name}' is bound twice")

    def sensor(
        self, *facts: Name, every: float = 0.0, name: str | None = None
    ) -> Decorator[Callable[[Owner, Agent[Owner]], object]]:
        """Decorates a function that writes `facts`, or to the memory, every so many seconds."""
        return lambda run: self._sensor(run, facts, every, name, shared=False)

    def global_sensor(
        self, *facts: Name, every: float = 0.0, name: str | None = None
    ) -> Decorator[Callable[[], Mapping[Any, object]]]:
        """Decorates a function that runs once for a whole crowd, and returns values for `facts`."""
        return lambda run: self._sensor(run, facts, every, name, shared=True)

    def remember(
        self,
        kind: str,
        *,
        seconds: float,
        reach: float = 10.0,
        known: Fact[bool] | str | None = None,
        confidence: Fact[float] | str | None = None,
        distance: Fact[float | None] | str | None = None,
        source: Fact[str | None] | str | None = None,
        position: Key[Any] | None = None,
    ) -> None:
        """Keep stimuli of this kind for `seconds`, and feed these facts from the best of them.

        The best has the most confidence; one that is `reach` away counts half.
        """
        if not (0 < seconds < math.inf and reach > 0):
            raise GoapError(f"remembering '{kind}' needs positive `seconds` and `reach`")
        given = {"known": known, "confidence": confidence, "distance": distance, "source": source}
        facts = {what: self._fact(fact) for what, fact in given.items() if fact is not None}
        for what, name in facts.items():
            wanted, fact = _REMEMBERED[what], self.domain.facts.get(name)
            if fact and (fact.type.kind is not wanted.kind or wanted.optional > fact.type.optional):
                rule = f"{wanted}{' that may be none' * wanted.optional}"
                self._mistakes.append(f"'{name}' must be {rule}, to be a memory's `{what}`")
        retention = MemoryRule(float(seconds), float(reach), facts, position)
        self._wire(self._parts.retentions, kind, retention, f"'{kind}' is remembered twice")

    def provider(
        self, kind: str, *only: str, valid: Callable[[Owner, Target], object] | None = None
    ) -> Decorator[Callable[[Owner], Iterable[Target]]]:
        """Decorates the function that gives the candidates of a kind, for all or `only` these.

        A plan ends once `valid` rejects one of its targets. Without a validator the provider is
        asked every tick, and a target is gone once it is no longer among them.
        """
        users = [
            role.declaration.name for role in target_parameters(self.domain) if role.kind == kind
        ]
        self._known("kind of target", kind, [role.kind for role in target_parameters(self.domain)])
        for name in only if users else ():
            self._known(f"user of {kind}", name, users)

        def register(provide: Callable[..., Any]) -> Callable[..., Any]:
            self._check_code(f"the provider of {kind}", provide, may_yield=True)
            self._check_code(f"the validator of {kind}", valid)
            provider = Provider(provide, valid)
            for user in only or [None]:
                self._wire(
                    self._parts.providers, (kind, user), provider, f"'{kind}' has two providers"
                )
            return provide

        return register

    def behaviour(
        self, *actions: str, mirror: bool = True
    ) -> Decorator[Callable[[Owner, Step], Any]]:
        """Decorates the function, generator or `async def` that carries out these actions.

        The action succeeds when it returns, unless it returns False or `Report.FAILURE`. A
        template's name stands for all of its actions that have no behaviour of their own, and `*`
        for all that are left. Without `mirror` the effects are not written to bound facts, for a
        world that makes the change itself.
        """
        return self._carried_out(actions, mirror, None)

    def command(
        self, *actions: str, mirror: bool = True
    ) -> Decorator[Callable[[Owner, Step], Any]]:
        """Decorates a function that gives a command for each tick to return, or None once done."""
        return self._carried_out(actions, mirror, command_behaviour)

    def ticket(
        self,
        *actions: str,
        mirror: bool = True,
        cancel: Callable[[Owner, Ticket], object] | None = None,
    ) -> Decorator[Callable[[Owner, Ticket], object]]:
        """Decorates the function that hands the game a ticket, on which it reports later.

        `cancel` is called if the action ends before the game has ended it.
        """
        self._check_code("a ticket's `cancel`", cancel)
        return self._carried_out(
            actions, mirror, lambda dispatch: ticket_behaviour(dispatch, cancel)
        )

    def after(self, *names: str) -> Decorator[Callable[[Owner, Agent[Owner]], object]]:
        """Decorates a function to be called once one of these actions or goals has succeeded."""

        def register(hook: Callable[..., object]) -> Callable[..., object]:
            self._check_open()
            self._check_code(f"the hook after {', '.join(names)}", hook)
            for name in names:
                self._known("action or goal", name, [*self.domain.actions, *self.domain.goals])
                self._parts.hooks.append((name, hook))
            return hook

        return register

    def policy(
        self,
        *,
        bias: Callable[[Agent[Owner], str], float] | None = None,
        abandon: Callable[[Agent[Owner]], str | bool | None] | None = None,
    ) -> None:
        """`bias` is added to a goal's score. `abandon`, asked every tick, may give a reason."""
        self._check_open()
        self._check_code("the policy", bias, abandon)
        if bias is not None:
            self._parts.bias = lambda agent, goal: _checked_bias(bias(agent, goal))
        if abandon is not None:
            self._parts.abandon = lambda agent: _checked_reason(abandon(agent))

    def _carried_out(
        self, actions: tuple[str, ...], mirror: bool, adapt: Callable[[Any], Any] | None
    ) -> Decorator[Any]:
        if not actions or not all(isinstance(action, str) for action in actions):
            raise GoapError('name the action: @brain.behaviour("Harvest")')

        def register(run: Any) -> Any:
            what, waits = f"the behaviour of {', '.join(actions)}", adapt is None
            self._check_code(what, run, may_yield=waits, may_await=waits)
            behaviour = run if adapt is None else adapt(run)
            for name in actions:
                if name != ANY_ACTION:
                    self._known("action", name, [*self.domain.actions, *self.domain.templates])
                clash = f"action '{name}' has two behaviours"
                self._wire(self._parts.behaviours, name, Behaviour(behaviour, mirror), clash)
            return run

        return register

    def _sensor(
        self, run: Any, facts: Iterable[Name], every: float, name: str | None, *, shared: bool
    ) -> Any:
        name = str(name or getattr(run, "__name__", type(run).__name__))
        self._check_code(f"the sensor {name}", run, may_yield=shared)
        own = [run.fact] if isinstance(run, RadiusSensor) and run.fact is not None else []
        fed = tuple(dict.fromkeys(map(self._fact, (*facts, *own))))
        clash = f"two sensors are called '{name}'; give one a `name`"
        self._wire(
            self._parts.sensors,
            name,
            Sensor(name, run, fed, float(check_interval(every)), shared),
            clash,
        )
        return run

    def _fact(self, fact: Name) -> str:
        name = name_of(fact)
        self._known("fact", name, self.domain.facts)
        if name in self.domain.schema.beliefs:
            self._mistakes.append(f"'{name}' is a belief; wire the facts that it is derived from")
        return name

    def _check_code(
        self, what: str, *functions: object, may_yield: bool = False, may_await: bool = False
    ) -> None:
        for function in (function for function in functions if function is not None):
            if why := why_unusable(function, may_yield=may_yield, may_await=may_await):
                self._mistakes.append(f"{what} {why}")

    def _known(self, what: str, name: str, among: Iterable[str]) -> None:
        if name not in among:
            self._mistakes.append(unknown_name_message(what, name, among))

    def _wire(self, wired: dict[K, T], name: K, item: T, clash: str) -> None:
        self._check_open()
        if wired.setdefault(name, item) is not item:
            self._mistakes.append(clash)

    def _check_open(self) -> None:
        if self._wiring is not None:
            raise GoapError("wire a brain before it is given to an agent")


def _checked_bias(bias: float) -> float:
    if math.isnan(bias):
        raise ValueError("a bias cannot be NaN")
    return bias


def _checked_reason(reason: object) -> str | bool:
    return str(reason) if isinstance(reason, str) else bool(reason)


def compile_brain(brain: Brain[Any]) -> CompiledBrain:
    """Ends the wiring of `brain`. Raises `DomainError` with every mistake in it."""
    if brain._wiring is None:
        if mistakes := [*brain._mistakes, *brain._parts.gaps()]:
            raise DomainError(*(Problem(f"{brain.domain.name}: {text}") for text in mistakes))
        brain._wiring = CompiledBrain(brain._parts)
    return brain._wiring
