"""Gives running agents an edited domain, if all that the game has wired still fits it."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Final
from weakref import WeakKeyDictionary

from goap.agent.compiled_brain import BrainConfig, CompiledBrain
from goap.errors import DomainError, Problem, ProblemCollector, look_up
from goap.expr.callables import find_callbacks, replace_nodes
from goap.expr.terms import Callback
from goap.expr.values import NONE, Kind, Value
from goap.model.domain import Domain, callbacks_without_reads
from goap.model.facts import FactSpec
from goap.model.state import State

_log: Final = logging.getLogger("goap")


class BrainVersions:
    """For each brain in one crowd, the wiring that its agents have now."""

    def __init__(self) -> None:
        self._latest: WeakKeyDictionary[CompiledBrain, CompiledBrain | None] = WeakKeyDictionary()
        """None for a brain that has not been reloaded. An entry goes when its brain does."""

    def latest(self, own: CompiledBrain) -> CompiledBrain:
        return self._latest.setdefault(own, None) or own

    def succeed(
        self, name: str, domain: Domain, in_use: set[CompiledBrain]
    ) -> dict[CompiledBrain, CompiledBrain]:
        """Put `domain` in place of those called `name`, for all or none. Gives the successors."""
        latest = {own: new or own for own, new in self._latest.items()}
        current = dict.fromkeys([*latest.values(), *(wiring.base for wiring in in_use)])
        look_up("domain", name, {wiring.domain.name: wiring for wiring in current})
        bases = {w: _rewired(w, domain) for w in current if w.domain.name == name}
        extended = {
            old: bases[old.base].with_goals(old.own_goals, ProblemCollector())
            for old in in_use.difference(bases)
            if old.base in bases
        }
        self._latest.update({own: bases[old] for own, old in latest.items() if old in bases})
        return bases | extended


def successor_of(
    wiring: CompiledBrain, successors: Mapping[CompiledBrain, CompiledBrain]
) -> CompiledBrain | None:
    """The wiring that replaces `wiring` in a reload, or None if it is of another domain.

    An agent may have been given goals while the reload waited for the end of the tick.
    """
    if wiring in successors or wiring.base not in successors:
        return successors.get(wiring)
    try:
        return successors[wiring.base].with_goals(wiring.own_goals, ProblemCollector())
    except DomainError as error:
        _log.warning("an agent's own goals do not fit the reloaded domain: %s", error)
        return successors[wiring.base]


def _rewired(old: CompiledBrain, domain: Domain) -> CompiledBrain:
    """A brain's wiring for `domain`. Raises `DomainError` with all that would stop working."""
    faults: list[str] = []
    parts = replace(old.parts, domain=_with_code(domain, old.parts, faults))
    faults += [*parts.gaps(), *_misfits(old.parts, domain)]
    if faults:
        raise DomainError(*(Problem(f"{domain.name}: {text}") for text in dict.fromkeys(faults)))
    return CompiledBrain(parts)


def migrate_state(state: Mapping[str, Value], domain: Domain) -> State:
    """By name. A number is clamped to its new range; any other value that does not fit is reset."""
    values = {}
    for name, fact in domain.facts.items():
        if name in state and fact.belief is None:
            try:
                values[name] = replace(fact, step=None).sense(state[name])
            except DomainError:
                continue
    return domain.state(values)


def _misfits(parts: BrainConfig, domain: Domain) -> Iterator[str]:
    """The game goes on writing the values that it wrote before, so they must all still fit."""
    wired = parts.fed.union(parts.bindings)
    for name, before in parts.domain.facts.items():
        after = domain.facts.get(name)
        if after is None and name in wired:
            yield f"fact '{name}' cannot be removed: the game binds or senses it"
        used = name in wired or not parts.keep_promises
        if after and used and (loss := _loss(before, after, clamped=name in wired)):
            yield f"fact '{name}' cannot {loss} while the game runs; add another in its place"


def _loss(before: FactSpec, after: FactSpec, *, clamped: bool) -> str | None:
    old, new = before.type, after.type
    if before.belief is None and after.belief is not None:
        return "become a belief"
    if old.kind is not new.kind and (old.kind, new.kind) != (Kind.INT, Kind.FLOAT):
        return f"become {new}"
    if old.optional and not new.optional:
        return "stop being optional"
    for value in set(old.values).difference(new.values):
        return f"lose the value {value}"
    raised = after.min is not None and (before.min is None or before.min < after.min)
    lowered = after.max is not None and (before.max is None or before.max > after.max)
    return "have a narrower range" if (raised or lowered) and not clamped else None


def _with_code(domain: Domain, old: BrainConfig, faults: list[str]) -> Domain:
    """A domain from a file or from another process has only its callables' names."""
    known: dict[str, Callback] = {}
    vague: list[Callback] = []
    for source in (old.declared, old.domain):
        found = [
            *(spec.to_callback() for spec in source.callables.values()),
            *find_callbacks(source),
        ]
        known |= {callback.name: callback for callback in found if callback.function}
        vague += callbacks_without_reads(source)

    def attach(callback: Callback) -> Callback:
        own = known.get(callback.name)
        if callback.function or callback.type == NONE:
            return callback
        if own is None and callback.stand_in:
            return callback  # A gap in the wiring, unless there is no game.
        if own is None or own.type not in (callback.type, NONE):
            faults.append(f"the game has no callable {callback.name}() that gives {callback.type}")
            return callback
        needed = sorted(own.observed) if own in vague else own.reads or ()
        for fact in (fact for fact in needed if fact not in domain.facts):
            faults.append(f"fact '{fact}' cannot be removed: {own.name}() reads it")
        reads = callback.reads or ()
        if callback.stand_in is None:
            reads = tuple(domain.facts) if own in vague or own.reads is None else own.reads
        for fact in sorted(own.observed.intersection(domain.facts).difference(reads)):
            faults.append(f"{own.name}() has read '{fact}', so that must stay among its `reads`")
        return replace(callback, reads=reads, function=own.function, observed=own.observed)

    attached: Domain = replace_nodes(domain, attach)
    return attached
