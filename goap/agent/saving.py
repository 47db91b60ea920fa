"""Saves agents as JSON-ready data, and restores them: all of them completely, or none.

The domain may have been edited since the save. Then what it no longer has is dropped, a number is
clamped to its new range, and any other value that no longer fits is reset. If the domain is the
same, a value that does not fit means that the data is damaged, and it is refused.
"""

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

from goap.agent.availability import checked_override
from goap.agent.bindings import (
    BindingWrite,
    checked_view,
    read_game_value,
    write_all,
    writes_to_set,
)
from goap.agent.compiled_brain import CompiledBrain
from goap.agent.context import AgentContext, CrowdContext
from goap.agent.controller import STOPPED, AgentController
from goap.agent.events import CallableFailed, Reason, RestrictionKind
from goap.agent.executor import EndReason
from goap.agent.listed_targets import StoredValues
from goap.agent.memory import SavedStimulus
from goap.agent.travel import is_simulated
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

_VERSION: Final = 2
"""Version 1 has no `version` key, and only `facts`, `mode` and `memory`."""

TARGETS_KEY: Final = "(listed targets)"
"""In a crowd's data, beside the agents' names: the attribute values that effects have stored."""

_COOLDOWNS: Final = {
    RestrictionKind.GOAL_COOLDOWN: "goal",
    RestrictionKind.ACTION_COOLDOWN: "action",
}
_COLLECTIONS: Final[dict[str, Callable[[Any], object]]] = {
    each.__name__: each for each in (tuple, set, frozenset, dict)
}
_log: Final = logging.getLogger("goap")


def save(controller: AgentController) -> dict[str, Any]:
    """Return an agent's data. Raise `GoapError`, naming the value, if anything would be lost."""
    try:
        return _encode_agent(controller)
    except GoapError as error:
        raise GoapError(f"cannot save '{controller.context.name}': {error}") from error


def restore(
    crowd: CrowdContext,
    saves: Iterable[tuple[AgentController, Mapping[str, Any]]],
    targets: object = None,
) -> None:
    """Restore agents from saved data: check it now, and apply it once no agent is running.

    `targets` is the crowd's data under `TARGETS_KEY`, if it has any.
    """
    values = None if targets is None else _read_stored_values(targets)
    checked = [SavedAgent.read(controller, saved) for controller, saved in saves]
    writer = crowd.stream.writer
    if not crowd.busy:
        crowd.defer(lambda: _apply(crowd, checked, values, writer))
        return
    copies = [(each.controller, deepcopy(each.data)) for each in checked]

    def apply_later() -> None:
        """Check again, as a reload or a removal may have come first. Errors become events."""
        present = [
            (controller, data) for controller, data in copies if not controller.context.is_removed
        ]
        try:
            _apply(crowd, [SavedAgent.read(*each) for each in present], values, writer)
        except GoapError as error:
            _log.error("nothing was restored: %s", error, exc_info=error.__cause__)
            for controller, _ in present:
                controller.context.report(CallableFailed, f"nothing was restored: {error}")

    crowd.defer(apply_later)


@cached_per_domain
def fingerprint(domain: Domain) -> str:
    """Return a checksum of the facts' types and ranges and the modes' names, to detect an edit."""
    facts = [(f.name, str(f.type), f.type.optional, f.min, f.max) for f in domain.facts.values()]
    return f"{zlib.crc32(ascii((facts, list(domain.modes))).encode()):08x}"


def _encode_agent(controller: AgentController) -> dict[str, Any]:
    agent, availability = controller.context, controller.context.availability
    domain, state, t = agent.brain.domain, controller.planning_state(), agent.stream.t
    return {
        "version": _VERSION,
        "fingerprint": fingerprint(domain),
        "facts": {
            n: _encode_fact(agent, state, n) for n in state if n not in domain.schema.beliefs
        },
        "bound": [name for name, column in agent.brain.layout.items() if column.is_two_way],
        "keys": _encode_keys(agent),
        "mode": controller.mode,
        "memory": [
            each._asdict()
            | {"source": _encode_id(each.source), "position": each.position and list(each.position)}
            for each in agent.memory.save()
        ],
        "stopped": controller.state is STOPPED,
        "goals": {
            name: _encode_goal(goal, domain)
            for name, goal in agent.brain.own_goals.items()
            if name not in availability.removed_goals
        },
        "available": sorted(domain.goals.keys() - availability.removed_goals),
        "listed": availability.listed_goals is not None,
        "removed": sorted(availability.removed_goals),
        "disabled": sorted(availability.disabled_actions),
        "disabled_groups": sorted(availability.disabled_groups),
        "position": agent.stored_position and list(agent.stored_position),
        "reweighed": {goal: list(own) for goal, own in availability.goal_overrides.items()},
        "cooldowns": [
            [_COOLDOWNS[each.bar], each.name, round(each.until - t, 6)]
            for each in availability.restrictions(t)
            if each.bar in _COOLDOWNS and each.until is not None
        ],
    }


def _encode_fact(agent: AgentContext, state: State, name: str) -> Any:
    """Encode a fact's value. For a two-way binding, that is the game's own current value."""
    column = agent.brain.layout[name]
    if not column.is_two_way:
        return _encode_id(state[name])
    try:
        own = read_game_value(column, agent.owner)
        view = checked_view(column, own)
        if column.fact.type.numeric and own is not None:
            return _encode_value(int(own) if isinstance(own, int) else float(own))
        return _encode_value(str(view) if isinstance(id_of(view), str | Enum) else id_of(view))
    except (CallbackError, TypeError) as error:
        raise GoapError(f"fact '{name}': {error}") from error


def _encode_id(value: object) -> Any:
    """Encode an id for JSON. An id of a type that cannot be saved is stored as its text."""
    try:
        return _encode_value(id_of(value))
    except TypeError:
        return str(value)


def _encode_keys(agent: AgentContext) -> dict[str, Any]:
    saved: dict[str, Any] = {}
    for name, value in agent.facts.saved_keys():
        if name in saved:
            raise GoapError(f"two keys are named '{name}'")
        try:
            saved[name] = _encode_value(value)
        except (TypeError, RecursionError) as error:
            advice = "store an id instead, or make the key with `saved=False`"
            raise GoapError(f"key '{name}': {error}; {advice}") from None
    return saved


def _encode_goal(goal: Goal, domain: Domain) -> dict[str, Any]:
    """Return the keys with which `Agent.add_goal` would declare `goal` again."""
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
    for key in ("weight", "cooldown", "nearest", "within", "hold", "description", "group"):
        keys[key] = to_builtin(getattr(goal, key))
    return keys


def _apply(
    crowd: CrowdContext, saves: list["SavedAgent"], values: StoredValues | None, writer: str
) -> None:
    """Apply checked saves. Only the writes to the owners can fail, so those come first."""
    write_all(write for saved in saves for write in saved.writes())
    if values is not None:
        crowd.listed_targets.restore(values)
    for saved in saves:
        saved.controller.interrupt(EndReason(Reason.MANUAL, "the agent was restored"))
    for saved in saves:
        # Write again, because a cancelled behaviour's `finally` may have changed the owner.
        with suppress(CallbackError):
            write_all(saved.writes())
        saved.apply(writer)


class SavedAgent:
    """One agent's saved data, checked against its current domain and ready to apply."""

    def __init__(self, controller: AgentController, data: Mapping[str, Any]) -> None:
        self.controller, self.data, self._agent = controller, data, controller.context
        self._version = data.get("version", 1)
        if self._version not in (1, _VERSION):
            raise GoapError(
                f"its version is {self._version!r}; this release reads up to {_VERSION}"
            )
        self._edited = data.get("fingerprint") != fingerprint(controller.context.brain.domain)
        self._dropped: list[str] = []
        self._views: dict[str, Value] = {}
        self._game_values: dict[str, object] = {}
        """The game's own values for the facts that have two-way bindings."""
        self._were_bound = _read_names(data.get("bound", []))
        """The facts that were saved as the game's own values. The others were saved as views."""
        for name, value in data["facts"].items():
            self._read_fact(name, _decode_value(value))
        self._mode = self._read_mode(data["mode"])
        self._stimuli = self._read_memory(data["memory"])
        if self._version > 1:
            self._brain = self._read_goals(data["goals"])
            self._keys = {name: _decode_value(value) for name, value in data["keys"].items()}
            self._stopped = bool(data["stopped"])
            self._removed = _read_names(data["removed"])
            self._disabled = _read_names(data["disabled"])
            self._groups = _read_names(data.get("disabled_groups", []))
            position = data.get("position")
            self._position = None if position is None else to_point(position)
            self._listed = self._read_listed_goals(data)
            self._overrides = {g: checked_override(*own) for g, own in data["reweighed"].items()}
            self._cooldowns = [
                (str(what), str(name), _read_seconds(left))
                for what, name, left in data["cooldowns"]
            ]

    @classmethod
    def read(cls, controller: AgentController, data: Mapping[str, Any]) -> "SavedAgent":
        """Check `data`. Raise `GoapError`, naming the agent, if it cannot be restored."""
        prefix = f"cannot restore '{controller.context.name}'"
        try:
            return cls(controller, data)
        except GoapError as error:
            raise GoapError(f"{prefix}: {error}") from None
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            cause = describe_exception(error)
            raise GoapError(f"{prefix}: this is not a saved agent: {cause}") from None

    def writes(self) -> list[BindingWrite]:
        """Return the writes that give the owner its saved values, where its present ones differ."""
        layout, owner, exact = self._agent.brain.layout, self._agent.owner, self._were_bound
        return [
            write
            for name, own in self._game_values.items()
            for write in writes_to_set(layout[name], owner, own, exact=name in exact)
        ]

    def apply(self, writer: str) -> None:
        """Restore everything except the owner's values. This cannot fail."""
        controller, agent = self.controller, self._agent
        if self._dropped:
            dropped = ", ".join(self._dropped)
            _log.warning("%s: the domain has changed; not restored: %s", agent.name, dropped)
        if self._version > 1:
            self._apply_settings()
        controller.selector.reset()
        agent.facts.store(self._views, writer)
        agent.memory.restore(self._stimuli)
        agent.sensors.make_due()
        controller.enter_mode(self._mode)
        controller.publish_snapshot()

    def _apply_settings(self) -> None:
        """Restore the parts that version 1 did not save."""
        agent, domain = self._agent, self._brain.domain
        agent.brain = self._brain
        agent.facts.restore_keys(self._keys)
        agent.availability.reset(
            domain, self._listed, self._removed, self._disabled, self._overrides
        )
        agent.availability.set_disabled_groups(domain, self._groups)
        agent.stored_position = self._position if is_simulated(agent.brain, agent.owner) else None
        for what, name, left in self._cooldowns:
            kind = (
                RestrictionKind.GOAL_COOLDOWN if what == "goal" else RestrictionKind.ACTION_COOLDOWN
            )
            if name in (domain.goals if what == "goal" else domain.actions):
                agent.availability.start_cooldown(kind, name, agent.stream.t, left)
        if self._stopped:
            self.controller.suspend()
        elif self.controller.state is STOPPED:
            self.controller.resume()

    def _read_fact(self, name: str, value: object) -> None:
        column = self._agent.brain.layout.get(name)
        if column is None or column.fact.belief is not None:
            self._dropped.append(f"fact '{name}'")
            return
        fact, binding = column.fact, column.binding
        try:
            if binding is None and name in self._were_bound:
                self._views[name] = column.to_view(value)
            elif binding is None and self._edited:
                self._views[name] = replace(fact, step=None).sense(value, strict=True)
            elif binding is None:
                self._views[name] = fact.accept(value)
            elif binding.write is not None:
                self._views[name], self._game_values[name] = column.to_view(value), value
        except DomainError:
            if not self._edited or self._version == 1:
                raise
            self._dropped.append(f"fact '{name}'")
            if binding is None:
                self._views[name] = self._agent.brain.domain.initial[name]

    def _read_mode(self, mode: str | None) -> str | None:
        domain = self._agent.brain.domain
        if mode is None:
            return self.controller.mode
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
            if kind in self._agent.brain.memory_rules:
                source = _decode_value(each["source"])
                source = text_of(tuple(source) if isinstance(source, list) else source)
                point = None if position is None else to_point(position)
                stimuli.append(
                    SavedStimulus(kind, source, point, confidence, _read_seconds(each["age"]))
                )
            else:
                self._dropped.append(f"a memory of '{kind}'")
        return stimuli

    def _read_listed_goals(self, data: Mapping[str, Any]) -> frozenset[str] | None:
        """Return the only goals that the restored agent may have, or None if it may have any."""
        listed_now = self._agent.availability.listed_goals
        if "available" not in data or (listed_now is None and not data["listed"]):
            return None
        return _read_names(data["available"]).union(listed_now or ()) - self._removed

    def _read_goals(self, goals: Mapping[str, Mapping[str, object]]) -> CompiledBrain:
        brain = self._agent.brain.base
        for name, keys in goals.items():
            try:
                brain = brain.with_goal(name, keys)
            except DomainError:
                if not self._edited:
                    raise
                self._dropped.append(f"goal '{name}'")
        return brain


def _read_stored_values(saved: Any) -> StoredValues:
    """Return a copy of the stored attribute values. Raise `GoapError` if they are damaged."""
    try:
        return {
            kind: {name: dict(values.items()) for name, values in targets.items()}
            for kind, targets in saved.items()
        }
    except AttributeError:
        raise GoapError(f"cannot restore {TARGETS_KEY}: these are not saved attributes") from None


def _read_names(saved: object) -> frozenset[str]:
    if not isinstance(saved, list) or not all(isinstance(name, str) for name in saved):
        raise TypeError(f"expected a list of names, not {saved!r}")
    return frozenset(saved)


def _read_seconds(saved: float) -> float:
    if not 0 <= saved < math.inf:
        raise ValueError(f"a time of {saved}")
    return saved


def _encode_value(value: object) -> Any:
    """Convert a value to JSON-ready data. Raise `TypeError` if it would not come back the same.

    A type that JSON lacks becomes an object whose one key names the type: `{"tuple": [3, 4]}`.
    """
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
        items = [_encode_value(part) for part in parts]
        return items if kind is list else {kind.__name__: items}
    raise TypeError(f"a {kind.__name__} cannot be saved")


def _decode_value(data: Any) -> Any:
    if isinstance(data, list):
        return [_decode_value(item) for item in data]
    if not isinstance(data, dict):
        return data
    [(kind, content)] = data.items()
    if kind == "float":
        return float(content)
    return UUID(content) if kind == "uuid" else _COLLECTIONS[kind](_decode_value(content))
