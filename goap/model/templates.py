"""A template: an action written in terms of slots, which each use of it wires to facts."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from typing import Any

from goap.model.actions import Action
from goap.model.errors import DomainError, Problem, unknown
from goap.model.terms import Callback, Effect, Lookup, Name, Op, Ref, Term


@dataclass(frozen=True, slots=True)
class Template:
    slots: tuple[str, ...]
    action: Action
    """Unchecked: its types are known only once its slots are wired."""

    def instance(
        self, name: str, wiring: Mapping[str, str], facts: Mapping[str, object], **keys: Any
    ) -> Action:
        """The action that `wiring` makes of it. `keys` replace the template's own."""
        messages = [
            *(unknown("slot", slot, self.slots) for slot in wiring if slot not in self.slots),
            *(unknown("fact", fact, facts) for fact in wiring.values() if fact not in facts),
            *self._unwired(name, wiring),
        ]
        if messages:
            raise DomainError(*map(Problem, messages))
        action = replace(self.action, name=name, use=self.action.name, wiring=dict(wiring), **keys)

        def terms(given: tuple[Term, ...]) -> tuple[Term, ...]:
            return tuple(_wired(term, wiring) for term in given)

        def effects(given: tuple[Effect, ...]) -> tuple[Effect, ...]:
            return tuple(
                Effect(
                    replace(each.fact, name=wiring.get(each.fact.name, each.fact.name)),
                    each.operator,
                    _wired(each.value, wiring),
                )
                for each in given
            )

        return replace(
            action,
            requires=terms(action.requires),
            abort_when=terms(action.abort_when),
            cost=_wired(action.cost, wiring),
            effects=effects(action.effects),
            then=effects(action.then),
        )

    def _unwired(self, name: str, wired: Container[str]) -> list[str]:
        return [
            f"'{name}' leaves the slot '{slot}' of {self.action.name} unwired"
            for slot in self.slots
            if slot not in wired
        ]


def _wired(term: Term, wiring: Mapping[str, str]) -> Term:
    match term:
        case Name(enum=enum) if enum:
            return replace(term, enum=wiring.get(enum, enum))
        case Name(name) | Ref(name) if name in wiring:
            return Ref(wiring[name], place=term.place)
        case Op():
            return replace(term, args=tuple(_wired(arg, wiring) for arg in term.args))
        case Lookup():
            return replace(term, ends=tuple(_wired(end, wiring) for end in term.ends))
        case Callback(reads=tuple(reads), stand_in=None):
            return replace(term, reads=tuple(wiring.get(name, name) for name in reads))
        case _:
            return term
