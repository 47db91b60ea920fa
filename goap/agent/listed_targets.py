"""The targets that domains list, with the attribute values that agents' effects have stored."""

from collections.abc import Mapping
from typing import TypeAlias
from weakref import WeakKeyDictionary

from goap.agent.compiled_brain import CompiledBrain
from goap.expr.values import Value
from goap.model.candidates import typed_attribute
from goap.model.targets import Target

StoredValues: TypeAlias = dict[str, dict[str, dict[str, Value]]]
"""Attribute values by kind, target and attribute."""


class ListedTargets:
    """The targets that domains list, with the changes by effects. A whole crowd shares them."""

    def __init__(self) -> None:
        self.values: StoredValues = {}
        self._current: WeakKeyDictionary[CompiledBrain, dict[str, Mapping[str, Target]]]
        self._current = WeakKeyDictionary()
        """Cached targets by brain and kind. Searches keep them, so they are never changed."""

    def current(self, brain: CompiledBrain, kind: str) -> Mapping[str, Target]:
        """Return the targets of a kind that the brain's domain lists, with their stored values."""
        listed = brain.domain.targets.get(kind, {})
        if kind not in self.values:
            return listed
        by_kind = self._current.setdefault(brain, {})
        if kind not in by_kind:
            by_kind[kind] = _with_values(brain, listed, self.values[kind])
        return by_kind[kind]

    def store(self, kind: str, name: str, values: Mapping[str, Value]) -> None:
        self.values.setdefault(kind, {}).setdefault(name, {}).update(values)
        for brain, by_kind in self._current.items():
            if kind in by_kind:
                by_kind[kind] = _with_values(brain, by_kind[kind], {name: values})

    def restore(self, values: StoredValues) -> None:
        """Replace all the stored values."""
        self.values = values
        self._current.clear()


def _with_values(
    brain: CompiledBrain, targets: Mapping[str, Target], values: Mapping[str, Mapping[str, Value]]
) -> dict[str, Target]:
    """Return `targets` with stored attribute `values` applied, except any the domain rejects."""
    types, changed = brain.attribute_types, dict(targets)
    for name in targets.keys() & values.keys():
        fitting = {
            key: value
            for key, value in values[name].items()
            if key in types and typed_attribute(value, types[key]) is not None
        }
        changed[name] = targets[name].with_attributes(fitting)
    return changed
