"""Reloading: gives running agents an edited domain, if the game's code still fits it."""

import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Final
from weakref import WeakKeyDictionary

from goap.agent.compiled_brain import BrainConfig, CompiledBrain
from goap.errors import DomainError, Problem, ProblemCollector, look_up
from goap.expr.callables import find_callbacks, replace_nodes
from goap.expr.terms import Callback
from goap.expr.values import NONE, Kind
from goap.model.cache import drop_cached_results
from goap.model.domain import Domain, callbacks_without_reads
from goap.model.facts import FactSpec

_log: Final = logging.getLogger("goap")


class BrainVersions:
    """Maps each brain in one crowd to its latest version, which a reload may have replaced."""

    def __init__(self) -> None:
        self._latest: WeakKeyDictionary[CompiledBrain, CompiledBrain | None] = WeakKeyDictionary()
        """None for a brain that has not been reloaded. An entry is freed with its brain."""

    def latest(self, original: CompiledBrain) -> CompiledBrain:
        return self._latest.setdefault(original, None) or original

    def reload(
        self,
        name: str,
        domain: Domain,
        in_use: set[CompiledBrain],
        check: Callable[[Mapping[CompiledBrain, CompiledBrain]], None],
    ) -> dict[CompiledBrain, CompiledBrain]:
        """Recompile with `domain` every brain whose domain is called `name`.

        Returns the replacement for each. If one of them does not fit, or `check` raises for them,
        nothing changes.
        """
        latest = {first: new or first for first, new in self._latest.items()}
        current = dict.fromkeys([*latest.values(), *(brain.base for brain in in_use)])
        look_up("domain", name, {brain.domain.name: brain for brain in current})
        bases = {each: _recompile(each, domain) for each in current if each.domain.name == name}
        extended = {
            old: bases[old.base].with_goals(old.own_goals, ProblemCollector())
            for old in in_use.difference(bases)
            if old.base in bases
        }
        check(bases | extended)
        self._latest.update({first: bases[old] for first, old in latest.items() if old in bases})
        for old, new in bases.items():
            # Kept events refer to every version. The first may be in use in other crowds.
            if old not in latest and old.domain is not new.domain:
                drop_cached_results(old.domain)
        return bases | extended


def replacement_for(
    brain: CompiledBrain, replacements: Mapping[CompiledBrain, CompiledBrain]
) -> CompiledBrain | None:
    """Return the brain that replaces `brain` in a reload, or None if it has another domain.

    An agent may have been given new goals while the reload waited for the end of the tick.
    """
    if brain in replacements or brain.base not in replacements:
        return replacements.get(brain)
    try:
        return replacements[brain.base].with_goals(brain.own_goals, ProblemCollector())
    except DomainError as error:
        _log.warning("an agent's own goals do not fit the reloaded domain: %s", error)
        return replacements[brain.base]


def _recompile(old: CompiledBrain, domain: Domain) -> CompiledBrain:
    """Return `old` compiled for `domain`. Raise `DomainError` with all that would stop working."""
    faults: list[str] = []
    config = replace(old.config, domain=_attach_functions(domain, old.config, faults))
    faults += [*config.find_mistakes(), *_incompatible_facts(old.config, domain)]
    if faults:
        raise DomainError(*(Problem(f"{domain.name}: {text}") for text in dict.fromkeys(faults)))
    return CompiledBrain(config)


def _incompatible_facts(config: BrainConfig, domain: Domain) -> Iterator[str]:
    """Yield a message for each fact that could no longer hold what the game writes to it."""
    from_game = config.facts_sensed_with(config.own_memory_rules).union(config.bindings)
    for name, before in config.domain.facts.items():
        after = domain.facts.get(name)
        if after is None and name in from_game:
            yield f"fact '{name}' cannot be removed: the game binds or senses it"
        used = name in from_game or not config.keep_promises
        if after and used and (narrowing := _narrowing(before, after, clamped=name in from_game)):
            yield f"fact '{name}' cannot {narrowing} while the game runs; add another in its place"


def _narrowing(before: FactSpec, after: FactSpec, *, clamped: bool) -> str | None:
    """Describe an edit after which a fact cannot hold all its old values, or return None."""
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


def _attach_functions(domain: Domain, old: BrainConfig, faults: list[str]) -> Domain:
    """Return `domain` with the game's functions from the old brain attached to its callables.

    A domain from a file or from another process has only their names. Whatever does not fit is
    added to `faults`.
    """
    known: dict[str, Callback] = {}
    reads_unknown: list[Callback] = []
    for source in (old.original_domain, old.domain):
        found = [
            *(spec.to_callback() for spec in source.callables.values()),
            *find_callbacks(source),
        ]
        known |= {callback.name: callback for callback in found if callback.function}
        reads_unknown += callbacks_without_reads(source)

    def attach(callback: Callback) -> Callback:
        existing = known.get(callback.name)
        if callback.function or callback.type == NONE:
            return callback
        if existing is None and callback.stand_in:
            return callback  # `find_mistakes` reports this, unless there is no game.
        if existing is None or existing.type not in (callback.type, NONE):
            faults.append(f"the game has no callable {callback.name}() that gives {callback.type}")
            return callback
        needed = sorted(existing.observed) if existing in reads_unknown else existing.reads or ()
        for fact in (fact for fact in needed if fact not in domain.facts):
            faults.append(f"fact '{fact}' cannot be removed: {existing.name}() reads it")
        reads = callback.reads or ()
        if callback.stand_in is None:
            reads = (
                tuple(domain.facts)
                if existing in reads_unknown or existing.reads is None
                else existing.reads
            )
        for fact in sorted(existing.observed.intersection(domain.facts).difference(reads)):
            faults.append(
                f"{existing.name}() has read '{fact}', so that must stay among its `reads`"
            )
        return replace(
            callback, reads=reads, function=existing.function, observed=existing.observed
        )

    attached: Domain = replace_nodes(domain, attach)
    return attached
