"""Writes an agent as JSON-ready data. `restoring` reads it back."""

import logging
import math
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from enum import Enum
from typing import Any, Final
from uuid import UUID

from goap.agent.bindings import BindingWrite, own_value, view_of, write_all, writes_to_set
from goap.agent.compiled_brain import CompiledBrain
from goap.agent.context import CrowdContext
from goap.agent.controller import AgentController
from goap.agent.events import CallableFailed, Reason, RestrictionKind
from goap.agent.executor import EndReason
from goap.agent.memory import SavedStimulus
from goap.errors import CallbackError, DomainError, GoapError, look_up
from goap.expr.callables import describe_exception, find_callbacks
from goap.expr.printer import to_source
from goap.expr.values import Value, to_builtin
from goap.model.cache import cached_per_domain
from goap.model.declarations import Goal
from goap.model.domain import Domain
from goap.model.ids import id_of, text_of
from goap.model.state import State
from goap.model.targets import to_point
from goap.search.goal_queries import GoalOverride

# MERGED: The game's values in a saved game: to JSON-ready data, and back with the same types.
# MERGED: What JSON has is written as it is. Anything else is an object whose one key names the type
# MERGED: `{"tuple": [3, 4]}`.

_COLLECTIONS: Final[dict[str, Callable[[Any], object]]] = {
    each.__name__: each for each in (tuple, set, frozenset, dict)
}


def encode(value: object) -> Any:
    """Raises `TypeError` for a value that would not come back as it is."""
    value = to_builtin(value)
    kind = type(value)
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is UUID:
        return {"uuid": str(value)}
    if isinstance(value, list | tuple | set | frozenset | dict) and kind.__module__ == "builtins":
        parts = map(list, value.items()) if isinstance(value, dict) else value
        items = [encode(part) for part in parts]
        return items if kind is list else {kind.__name__: items}
    raise TypeError(f"a {kind.__name__} cannot be saved")


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    [(kind, content)] = data.items()
    if kind == "float":
        return float(content)
    return UUID(content) if kind == "uuid" else _COLLECTIONS[kind](decode(content))


VERSION: Final = 2
"""Version 1 has no `version` key, and only `facts`, `mode` and `memory`."""

_COOLDOWNS: Final = {
    RestrictionKind.GOAL_COOLDOWN: "goal",
    RestrictionKind.ACTION_COOLDOWN: "action",
}


def save(mind: AgentController) -> dict[str, Any]:
    """Raises `GoapError`, naming the agent and the value, if anything would be lost."""
    try:
        return _saved(mind)
    except GoapError as error:
        raise GoapError(f"cannot save '{mind.body.report.agent}': {error}") from error


@cached_per_domain
def fingerprint(domain: Domain) -> str:
    """A checksum of the facts' types and ranges and the modes' names, to detect an edit."""
    facts = [(f.name, str(f.type), f.type.optional, f.min, f.max) for f in domain.facts.values()]
    return f"{zlib.crc32(ascii((facts, list(domain.modes))).encode()):08x}"


def _saved(mind: AgentController) -> dict[str, Any]:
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


def _fact(mind: AgentController, state: State, name: str) -> Any:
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


def _keys(mind: AgentController) -> dict[str, Any]:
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
    for callback in find_callbacks(goal):
        if callback.name not in domain.callables:
            advice = "declare the goal in the domain, or remove it first"
            raise GoapError(f"goal '{goal.name}' has the callable {callback.name}(); {advice}")
    keys: dict[str, Any] = {"target": list(goal.target)}
    for key in ("wants", "when", "keep_while", "then"):
        if (parts := getattr(goal, key)) is not None:
            keys[key] = [to_source(part, domain.facts) for part in parts]
    for key in ("priority", "heuristic"):
        if (term := getattr(goal, key)) is not None:
            keys[key] = to_source(term, domain.facts)
    for key in ("weight", "cooldown", "nearest", "within", "description", "group"):
        keys[key] = to_builtin(getattr(goal, key))
    return keys


# MERGED: Restores agents from what `saving` wrote: all of them whole, or none.
# MERGED: The domain may have been edited since. What it no longer has is dropped, a number is clamp
# MERGED: new range, and any other value that no longer fits is reset. If the domain is the same, a
# MERGED: that does not fit means that the data is damaged, and it is refused.

_log: Final = logging.getLogger("goap")


def restore(
    commons: CrowdContext, saves: Iterable[tuple[AgentController, Mapping[str, Any]]]
) -> None:
    """Check every save now, and apply them once no agent is running."""
    checked = [SavedAgent.read(mind, saved) for mind, saved in saves]
    author = commons.stream.author
    if not commons.busy:
        commons.when_at_rest(lambda: _apply(checked, author))
        return
    copies = [(each.mind, deepcopy(each.data)) for each in checked]

    def apply_later() -> None:
        """A reload or a removal may have come first, and there is no caller left to raise to."""
        present = [(mind, data) for mind, data in copies if mind.body.agent is not None]
        try:
            _apply([SavedAgent.read(mind, data) for mind, data in present], author)
        except GoapError as error:
            _log.error("nothing was restored: %s", error, exc_info=error.__cause__)
            for mind, _ in present:
                mind.body.report(CallableFailed, f"nothing was restored: {error}")

    commons.when_at_rest(apply_later)


def _apply(agents: list["SavedAgent"], author: str) -> None:
    """Only the writes to the game can fail, so they come first."""
    write_all(write for agent in agents for write in agent.writes())
    for agent in agents:
        agent.mind.interrupt(EndReason(Reason.MANUAL, "the agent was restored"))
    for agent in agents:
        with suppress(CallbackError):  # A cancelled behaviour's `finally` may have changed them.
            write_all(agent.writes())
        agent.apply(author)


class SavedAgent:
    """One agent's saved data, checked against its present domain."""

    def __init__(self, mind: AgentController, data: Mapping[str, Any]) -> None:
        self.mind, self.data = mind, data
        self._version = data.get("version", 1)
        if self._version not in (1, VERSION):
            raise GoapError(f"its version is {self._version!r}; this release reads up to {VERSION}")
        self._edited = data.get("fingerprint") != fingerprint(mind.body.wiring.domain)
        self._dropped: list[str] = []
        self._views: dict[str, Value] = {}
        self._bound: dict[str, object] = {}
        """The game's own values, for two-way bindings."""
        for name, value in data["facts"].items():
            self._read_fact(name, decode(value))
        self._mode = self._read_mode(data["mode"])
        self._stimuli = self._read_memory(data["memory"])
        if self._version > 1:
            self._wiring = self._read_goals(data["goals"])
            self._keys = {name: decode(value) for name, value in data["keys"].items()}
            self._stopped = bool(data["stopped"])
            self._removed, self._disabled = _names(data["removed"]), _names(data["disabled"])
            self._reweighed = {g: checked_override(*own) for g, own in data["reweighed"].items()}
            self._cooldowns = [
                (str(what), str(name), _seconds(left)) for what, name, left in data["cooldowns"]
            ]

    @classmethod
    def read(cls, mind: AgentController, data: Mapping[str, Any]) -> "SavedAgent":
        """Raises `GoapError`, naming the agent, if `data` cannot be restored."""
        prefix = f"cannot restore '{mind.body.report.agent}'"
        try:
            return cls(mind, data)
        except GoapError as error:
            raise GoapError(f"{prefix}: {error}") from None
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise GoapError(
                f"{prefix}: this is not a saved agent: {describe_exception(error)}"
            ) from None

    def writes(self) -> list[BindingWrite]:
        """The changes that the game's object needs. Version 1 saved only views of its values."""
        body, exact = self.mind.body, self._version > 1
        return [
            write
            for name, own in self._bound.items()
            for write in writes_to_set(body.wiring.columns[name], body.owner, own, exact=exact)
        ]

    def apply(self, author: str) -> None:
        """Restore everything but the game's object. This cannot fail."""
        mind, body = self.mind, self.mind.body
        if self._dropped:
            dropped = ", ".join(self._dropped)
            _log.warning("%s: the domain has changed; not restored: %s", body.report.agent, dropped)
        if self._version > 1:
            self._apply_settings()
        mind.will.chooser.start_afresh()
        body.facts.store(self._views, author)
        body.memory.restore(self._stimuli)
        body.expire(lambda _: True)
        mind.modes.enter(self._mode)
        body.report.stream.publish(mind.snapshot())

    def _apply_settings(self) -> None:
        mind, body, repertoire = self.mind, self.mind.body, self.mind.will.repertoire
        body.wiring = self._wiring
        body.facts.restore_keys(self._keys)
        repertoire.removed, repertoire.disabled = self._removed, self._disabled
        repertoire.emphasis = self._reweighed
        mind.will.forget()
        domain = self._wiring.domain
        for what, name, left in self._cooldowns:
            if name in (domain.goals if what == "goal" else domain.actions):
                repertoire.cool(what, name, body.commons.stream.t, left)
        if self._stopped:
            mind.suspend()
        elif mind.stopped:
            mind.wake()

    def _read_fact(self, name: str, value: object) -> None:
        column = self.mind.body.wiring.columns.get(name)
        if column is None or column.fact.belief is not None:
            self._dropped.append(f"fact '{name}'")
            return
        fact, binding = column.fact, column.binding
        try:
            if binding is None and self._edited:
                self._views[name] = replace(fact, step=None).sense(value, strict=True)
            elif binding is None:
                self._views[name] = fact.accept(value)
            elif binding.write is not None:
                self._views[name], self._bound[name] = column.reading(value), value
        except DomainError:
            if not self._edited or self._version == 1:
                raise
            self._dropped.append(f"fact '{name}'")
            if binding is None:
                self._views[name] = self.mind.body.wiring.domain.initial[name]

    def _read_mode(self, mode: str | None) -> str | None:
        domain = self.mind.body.wiring.domain
        if mode is None:
            return self.mind.modes.mode
        if self._edited and isinstance(mode, str) and mode not in domain.modes:
            self._dropped.append(f"mode '{mode}'")
            return domain.initial_mode
        look_up("mode", mode, domain.modes)
        return mode

    def _read_memory(self, saved: Iterable[Mapping[str, Any]]) -> list[SavedStimulus]:
        stimuli = []
        for each in saved:
            kind, position, confidence = each["kind"], each["position"], float(each["confidence"])
            if not 0 < confidence <= 1:
                raise ValueError(f"a confidence of {confidence}")
            if kind in self.mind.body.wiring.parts.retentions:
                source = decode(each["source"])
                source = text_of(tuple(source) if isinstance(source, list) else source)
                point = None if position is None else to_point(position)
                stimuli.append(
                    SavedStimulus(kind, source, point, confidence, _seconds(each["age"]))
                )
            else:
                self._dropped.append(f"a memory of '{kind}'")
        return stimuli

    def _read_goals(self, goals: Mapping[str, Mapping[str, object]]) -> CompiledBrain:
        wiring = self.mind.body.wiring.base
        for name, keys in goals.items():
            try:
                wiring = wiring.with_goal(name, keys)
            except DomainError:
                if not self._edited:
                    raise
                self._dropped.append(f"goal '{name}'")
        return wiring


def checked_override(priority: float | None, weight: float | None) -> GoalOverride:
    """An agent's own priority and weight for a goal, as plain floats."""
    if not math.isfinite(priority or 0) or not (weight is None or 0 < weight < math.inf):
        raise GoapError("a priority must be finite, and a weight positive")
    return GoalOverride(*(None if each is None else float(each) for each in (priority, weight)))


def _names(saved: object) -> frozenset[str]:
    if not isinstance(saved, list) or not all(isinstance(name, str) for name in saved):
        raise TypeError(f"expected a list of names, not {saved!r}")
    return frozenset(saved)


def _seconds(saved: float) -> float:
    if not 0 <= saved < math.inf:
        raise ValueError(f"a time of {saved}")
    return saved
