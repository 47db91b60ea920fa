"""A brain: a domain wired to a game, shared by every agent of a kind."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, overload

from goap.agent.bindings import Binding
from goap.agent.step import Step
from goap.model.domain import Domain
from goap.model.errors import DomainError, GoapError, Problem, unknown
from goap.model.handles import Fact
from goap.model.state import name_of

Owner = TypeVar("Owner")
T = TypeVar("T")
Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Behaviour:
    run: Callable[[Any, Step], object]
    mirror: bool


@dataclass(frozen=True, slots=True)
class Wiring:
    """A brain as its agents use it: checked, and no longer changing."""

    domain: Domain
    bindings: dict[str, Binding]
    behaviours: dict[str, Behaviour]
    keep_promises: bool


class Brain(Generic[Owner]):
    """Says where a domain's facts come from, and how its actions are carried out.

    `Owner` is the type of the game's object. In a game, beliefs are always recomputed; with
    `keep_promises`, for running without one, an effect on a belief holds until an input changes.
    """

    def __init__(self, domain: Domain, *, keep_promises: bool = False) -> None:
        self.domain = domain
        self._wiring = Wiring(domain, {}, {}, keep_promises)
        self._mistakes: list[str] = []
        self._in_use = False

    @overload
    def bind(self, fact: Fact[Any] | str, *, attribute: str) -> None: ...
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
        fact: Fact[Any] | str,
        *,
        attribute: str | None = None,
        read: Callable[[Owner], object] | None = None,
        write: Callable[[Owner, Any], object] | None = None,
    ) -> None:
        """Read `fact` from the game's object every tick.

        With `attribute` or `write`, effects on the fact are written back to the object. With
        `read` alone they are only hoped for: the game makes the change, or does not.
        """
        name = name_of(fact)
        if attribute is not None and read is None and write is None:
            binding = Binding.to_attribute(attribute)
        elif attribute is None and read is not None:
            binding = Binding(read, write)
        else:
            raise GoapError(f"bind '{name}' either to an `attribute`, or with `read` and `write`")
        if name not in self.domain.facts:
            self._mistakes.append(unknown("fact", name, self.domain.facts))
        elif self.domain.facts[name].belief is not None:
            self._mistakes.append(f"'{name}' is a belief; bind the facts that it is derived from")
        self._wire(self._wiring.bindings, name, binding, f"fact '{name}' is bound twice")

    def behaviour(
        self, action: str, *more: str, mirror: bool = True
    ) -> Callable[[Callable[[Owner, Step], Result]], Callable[[Owner, Step], Result]]:
        """Decorates the function, generator or `async def` that carries out these actions.

        The action succeeds when it returns. Without `mirror` the effects are not written to
        bound facts, for a world that makes the change itself.
        """
        if not isinstance(action, str):
            raise GoapError('name the action: @brain.behaviour("Harvest")')

        def register(run: Callable[[Owner, Step], Result]) -> Callable[[Owner, Step], Result]:
            for name in (action, *more):
                if name not in self.domain.actions:
                    self._mistakes.append(unknown("action", name, self.domain.actions))
                clash = f"action '{name}' has two behaviours"
                self._wire(self._wiring.behaviours, name, Behaviour(run, mirror), clash)
            return run

        return register

    def _wire(self, wired: dict[str, T], name: str, item: T, clash: str) -> None:
        if self._in_use:
            raise GoapError(f"wire '{name}' before the brain is given to an agent")
        if wired.setdefault(name, item) is not item:
            self._mistakes.append(clash)


def wiring_of(brain: Brain[Any]) -> Wiring:
    """Ends the wiring of `brain`. Raises `DomainError` with every mistake in it."""
    if not brain._in_use:
        idle = (name for name in brain.domain.actions if name not in brain._wiring.behaviours)
        mistakes = [*brain._mistakes, *(f"action '{name}' has no behaviour" for name in idle)]
        if mistakes:
            raise DomainError(*(Problem(f"{brain.domain.name}: {text}") for text in mistakes))
        brain._in_use = True
    return brain._wiring
