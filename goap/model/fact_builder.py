"""The part of the builder that declares facts, and gives typed handles on them."""

import builtins
from collections.abc import Iterable
from enum import Enum
from typing import Any, Literal, TypeVar, overload

from goap.model.errors import DomainError, Problems
from goap.model.facts import FactSpec, infer_type, word_of
from goap.model.handles import Fact
from goap.model.phrases import Conditions, Phrases
from goap.model.terms import all_of
from goap.model.values import BOOL, TARGET

T = TypeVar("T")
Scalar = TypeVar("Scalar", bool, int, float)


class FactBuilder:
    def __init__(self) -> None:
        self._facts: dict[str, FactSpec] = {}
        self._problems = Problems()
        self._phrases = Phrases(self._problems)

    def fact(
        self,
        name: str,
        initial: Scalar,
        *,
        min: float | None = None,
        max: float | None = None,
        step: float | None = None,
        description: str = "",
        group: str = "",
    ) -> Fact[Scalar]:
        """A bool, an int or a float, by the type of `initial`."""
        type_ = infer_type(initial, values=(), optional=False)
        if type_ is None:
            message = f"fact '{name}': {initial!r} is no bool or number; see enum(), target()"
            raise DomainError.at(None, f"{message} and optional()")
        return self._declare(
            FactSpec(name, type_, initial, min, max, step, None, description, group)
        )

    def optional(
        self,
        name: str,
        type: builtins.type[Scalar],
        initial: Scalar | None = None,
        *,
        min: float | None = None,
        max: float | None = None,
        step: float | None = None,
        description: str = "",
        group: str = "",
    ) -> Fact[Scalar | None]:
        """A bool, an int or a float that may also be None."""
        type_ = infer_type(type(), values=(), optional=True)
        if type_ is None:
            raise DomainError.at(None, f"fact '{name}': the type must be bool, int or float")
        return self._declare(
            FactSpec(name, type_, initial, min, max, step, None, description, group)
        )

    @overload
    def enum(
        self,
        name: str,
        values: Iterable[str | Enum],
        initial: str | Enum | None = None,
        *,
        optional: Literal[False] = False,
        description: str = "",
        group: str = "",
    ) -> Fact[str]: ...
    @overload
    def enum(
        self,
        name: str,
        values: Iterable[str | Enum],
        initial: str | Enum | None = None,
        *,
        optional: Literal[True],
        description: str = "",
        group: str = "",
    ) -> Fact[str | None]: ...
    def enum(
        self,
        name: str,
        values: Iterable[str | Enum],
        initial: str | Enum | None = None,
        *,
        optional: bool = False,
        description: str = "",
        group: str = "",
    ) -> Fact[Any]:
        """One of some ordered words; at first the first of them, or None if it is optional."""
        words = tuple(map(word_of, values))
        type_ = infer_type(None, values=words, optional=optional)
        if type_ is None:
            raise DomainError.at(None, f"fact '{name}': an enum needs at least one value")
        first = word_of(initial) if initial is not None else None if optional else words[0]
        return self._declare(FactSpec(name, type_, first, description=description, group=group))

    def target(
        self, name: str, initial: str | None = None, *, description: str = "", group: str = ""
    ) -> Fact[str | None]:
        """The name of something in the world, or None."""
        return self._declare(FactSpec(name, TARGET, initial, description=description, group=group))

    def belief(
        self, name: str, condition: Conditions, *, description: str = "", group: str = ""
    ) -> Fact[bool]:
        """A bool that is derived from other facts."""
        belief = all_of(self._phrases.conditions(f"fact '{name}'", condition))
        return self._declare(
            FactSpec(name, BOOL, False, belief=belief, description=description, group=group)
        )

    def _declare(self, fact: FactSpec) -> Fact[Any]:
        self._add("fact", self._facts, fact.name, fact)
        return Fact(fact.name)

    def _add(self, what: str, declared: dict[str, T], name: str, item: T) -> None:
        if declared.setdefault(name, item) is not item:
            self._problems.add(None, f"{what} '{name}' is declared twice")
