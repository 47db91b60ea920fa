"""Restores agents from what `saving` wrote: all of them whole, or none.

The domain may have been edited since. What it no longer has is dropped, a number is clamped to a
new range, and any other value that no longer fits is reset. If the domain is the same, a value
that does not fit means that the data is damaged, and it is refused.
"""

import logging
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any, Final

from goap.agent.bound_values import Write, write_all, writes_to_set
from goap.agent.commons import Commons
from goap.agent.events import CallableFailed, Reason
from goap.agent.memory import Stimulus
from goap.agent.mind import Mind
from goap.agent.pursuit import Ending
from goap.agent.saved_values import decode
from goap.agent.saving import VERSION, fingerprint
from goap.agent.wiring import Wiring
from goap.model.callables import describe
from goap.model.domain import named
from goap.model.errors import CallbackError, DomainError, GoapError
from goap.model.ids import text_of
from goap.model.targets import point_of
from goap.model.values import Value
from goap.search.goal_queries import GoalOverride

_log: Final = logging.getLogger("goap")


def restore(commons: Commons, saves: Iterable[tuple[Mind, Mapping[str, Any]]]) -> None:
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
        agent.mind.interrupt(Ending(Reason.MANUAL, "the agent was restored"))
    for agent in agents:
        with suppress(CallbackError):  # A cancelled behaviour's `finally` may have changed them.
            write_all(agent.writes())
        agent.apply(author)


class SavedAgent:
    """One agent's saved data, checked against its present domain."""

    def __init__(self, mind: Mind, data: Mapping[str, Any]) -> None:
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
    def read(cls, mind: Mind, data: Mapping[str, Any]) -> "SavedAgent":
        """Raises `GoapError`, naming the agent, if `data` cannot be restored."""
        prefix = f"cannot restore '{mind.body.report.agent}'"
        try:
            return cls(mind, data)
        except GoapError as error:
            raise GoapError(f"{prefix}: {error}") from None
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise GoapError(f"{prefix}: this is not a saved agent: {describe(error)}") from None

    def writes(self) -> list[Write]:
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
        named("mode", mode, domain.modes)
        return mode

    def _read_memory(self, saved: Iterable[Mapping[str, Any]]) -> list[Stimulus]:
        stimuli = []
        for each in saved:
            kind, position, confidence = each["kind"], each["position"], float(each["confidence"])
            if not 0 < confidence <= 1:
                raise ValueError(f"a confidence of {confidence}")
            if kind in self.mind.body.wiring.parts.retentions:
                source = decode(each["source"])
                source = text_of(tuple(source) if isinstance(source, list) else source)
                point = None if position is None else point_of(position)
                stimuli.append(Stimulus(kind, source, point, confidence, _seconds(each["age"])))
            else:
                self._dropped.append(f"a memory of '{kind}'")
        return stimuli

    def _read_goals(self, goals: Mapping[str, Mapping[str, object]]) -> Wiring:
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
