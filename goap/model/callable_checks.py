"""Gives each use of a callable its name, its type and the facts that it reads."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, count

from goap.model.errors import DomainError
from goap.model.parser import FUNCTIONS
from goap.model.printer import text
from goap.model.terms import Callback, Ref, leaves
from goap.model.values import Kind, Type


class Uses:
    """Of the callables in one domain. Those that a file has `declared` keep their names."""

    def __init__(self, facts: Iterable[str], declared: Iterable[str]) -> None:
        self._facts = tuple(facts)
        self._identities: dict[str, object] = dict.fromkeys((*FUNCTIONS, *declared), ())
        self._types: dict[str, Type] = {}
        self._observed: dict[str, set[str]] = {}

    def checked(self, term: Callback, type_: Type) -> Callback:
        """`term` in a place that needs this type. Its stand-in, if any, is checked already."""
        if type_.kind is Kind.NONE:
            raise DomainError.at(term.place, f"the type of {text(term)} cannot be told here")
        term = replace(term, type=type_, reads=self._facts if term.reads is None else term.reads)
        name = self._free_name(term) if term.stand_in is None else self._declared_name(term)
        return replace(term, name=name, observed=self._observed.setdefault(name, set()))

    def _free_name(self, term: Callback) -> str:
        """Other processes know a callable by its name alone, so different ones get their own."""
        identity = (term.function, term.reads, term.type.kind)
        names = chain([term.name], (f"{term.name}_{number}" for number in count(2)))
        return next(n for n in names if self._identities.setdefault(n, identity) == identity)

    def _declared_name(self, term: Callback) -> str:
        for leaf in leaves(term.stand_in) if term.stand_in else ():
            if not isinstance(leaf, Ref) or leaf.at_start or leaf.name not in (term.reads or ()):
                message = f"a stand-in can use only the facts that {text(term)} `reads`"
                raise DomainError.at(leaf.place, f"{message}, and not '{text(leaf)}'")
        first = self._types.setdefault(term.name, term.type)
        if first.kind is not term.type.kind:
            message = f"{text(term)} is used as {term.type} here, and as {first} elsewhere"
            raise DomainError.at(term.place, f"{message}; declare one callable for each")
        return term.name
