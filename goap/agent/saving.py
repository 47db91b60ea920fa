"""Writes an agent as JSON-ready data. `restoring` reads it back."""

import zlib
from enum import Enum
from typing import Any, Final

from goap.agent.bound_values import own_value, view_of
from goap.agent.circumstances import Bar
from goap.agent.mind import Mind
from goap.agent.saved_values import encode
from goap.model.callables import callbacks
from goap.model.domain import Domain
from goap.model.errors import CallbackError, GoapError
from goap.model.goals import Goal
from goap.model.ids import id_of
from goap.model.printer import text
from goap.model.state import State
from goap.model.values import plain

VERSION: Final = 2
"""Version 1 has no `version` key, and only `facts`, `mode` and `memory`."""

_COOLDOWNS: Final = {Bar.GOAL_COOLDOWN: "goal", Bar.ACTION_COOLDOWN: "action"}


def save(mind: Mind) -> dict[str, Any]:
    """Raises `GoapError`, naming the agent and the value, if anything would be lost."""
    try:
        return _saved(mind)
    except GoapError as error:
        raise GoapError(f"cannot save '{mind.body.report.agent}': {error}") from error


def fingerprint(domain: Domain) -> str:
    """A checksum of the facts' types and ranges and the modes' names, to detect an edit."""

    def checksum() -> str:
        facts = [
            (f.name, str(f.type), f.type.optional, f.min, f.max) for f in domain.facts.values()
        ]
        return f"{zlib.crc32(ascii((facts, list(domain.modes))).encode()):08x}"

    return domain.memo.keep(fingerprint, checksum)


def _saved(mind: Mind) -> dict[str, Any]:
    body, repertoire = mind.body, mind.will.repertoire
    domain, state, t = body.wiring.domain, mind.will.state, body.commons.stream.t
    return {
        "version": VERSION,
        "fingerprint": fingerprint(domain),
        "facts": {n: _fact(mind, state, n) for n in state if n not in domain.schema.beliefs},
        "keys": _keys(mind),
        "mode": mind.modes.mode,
        "memory": [
            each._asdict()
            | {"source": _id(each.source), "position": each.position and list(each.position)}
            for each in body.memory.stimuli()
        ],
        "stopped": mind.stopped,
        "goals": {
            name: _goal(goal, domain)
            for name, goal in body.wiring.own_goals.items()
            if name not in repertoire.removed
        },
        "removed": sorted(repertoire.removed),
        "disabled": sorted(repertoire.disabled),
        "reweighed": {goal: list(own) for goal, own in repertoire.emphasis.items()},
        "cooldowns": [
            [_COOLDOWNS[each.bar], each.name, round(each.until - t, 6)]
            for each in repertoire.restraints(t)
            if each.bar in _COOLDOWNS and each.until is not None
        ],
    }


def _fact(mind: Mind, state: State, name: str) -> Any:
    """For a two-way binding, the game's own value as it is now."""
    column = mind.body.wiring.columns[name]
    if column.binding is None or column.binding.write is None:
        return _id(state[name])
    try:
        own = own_value(column, mind.body.owner)
        view = view_of(column, own)
        if column.fact.type.numeric and own is not None:
            return encode(int(own) if isinstance(own, int) else float(own))
        return encode(str(view) if isinstance(id_of(view), str | Enum) else id_of(view))
    except (CallbackError, TypeError) as error:
        raise GoapError(f"fact '{name}': {error}") from error


def _id(value: object) -> Any:
    """An id that JSON cannot hold is saved as its text, which is all that the agent goes by."""
    try:
        return encode(id_of(value))
    except TypeError:
        return str(value)


def _keys(mind: Mind) -> dict[str, Any]:
    saved: dict[str, Any] = {}
    for name, value in mind.body.facts.keys_by_name():
        if name in saved:
            raise GoapError(f"two keys are named '{name}'")
        try:
            saved[name] = encode(value)
        except (TypeError, RecursionError) as error:
            advice = "store an id instead, or make the key with `saved=False`"
            raise GoapError(f"key '{name}': {error}; {advice}") from None
    return saved


def _goal(goal: Goal, domain: Domain) -> dict[str, Any]:
    """The keys with which `Agent.add_goal` would make `goal` again."""
    for callback in callbacks(goal):
        if callback.name not in domain.callables:
            advice = "declare the goal in the domain, or remove it first"
            raise GoapError(f"goal '{goal.name}' has the callable {callback.name}(); {advice}")
    keys: dict[str, Any] = {"target": list(goal.target)}
    for key in ("wants", "when", "keep_while", "then"):
        if (parts := getattr(goal, key)) is not None:
            keys[key] = [text(part, domain.facts) for part in parts]
    for key in ("priority", "heuristic"):
        if (term := getattr(goal, key)) is not None:
            keys[key] = text(term, domain.facts)
    for key in ("weight", "cooldown", "nearest", "within", "description", "group"):
        keys[key] = plain(getattr(goal, key))
    return keys
