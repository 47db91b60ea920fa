"""Reads the candidates of a search back from the slots of its record, such as `Tree#0.x`.

This is the only module of the package that knows how slots are named.
"""

from typing import NamedTuple

from goap.expr.values import Kind
from goap.model.domain import Domain
from goap.model.state import State
from goap.model.targets import Target, TargetsByKind, target_parameters, variant_name
from goap.search.record import SearchRecord


class RecordedTargets(NamedTuple):
    """The candidates that an agent planned with, in the form in which a domain lists targets."""

    targets: TargetsByKind
    """All are moved by the same offset, so that the agent stands at the domain's `position`."""
    claims: dict[str, int]
    offered: set[str]
    """The variants of actions and goals that the agent had."""
    cleared_fact: str | None = None
    """A target fact that must be set to none, because its target is neither offered nor listed.
    The agent is taken to stand at that target."""


def read_targets(domain: Domain, record: SearchRecord, state: State) -> RecordedTargets:
    """Return the candidates in a record that has slots. `state` is that of the decision."""
    axes, *counts = record.slot_shape or ()
    columns, parameters = record.state_with_slots(domain), target_parameters(domain)
    kinds = dict.fromkeys(parameter.kind for parameter in parameters)
    slots = {
        f"{kind}#{number}": kind
        for kind, count in zip(kinds, counts, strict=False)
        for number in range(count)
        if columns.get(f"{kind}#{number}") is not None
    }
    in_slots = {columns[slot] for slot in slots}
    listed = {name for some in domain.targets.values() for name in some}
    facts = (name for name, fact in domain.facts.items() if fact.type.kind is Kind.TARGET)
    located = [name for name in facts if f"{name}.x" in columns]
    cleared = next((name for name in located if state[name] not in in_slots | listed), None)
    labels = {state[name]: name for name in located}
    labels |= {name: name for name in listed if f"{name}.x" in columns}

    def point(label: str) -> list[float]:
        given = (columns.get(f"{label}.{axis}") for axis in "xyz"[:axes])
        return [value if isinstance(value, int | float) else 0.0 for value in given]

    def moved(label: str) -> list[float]:
        parts = zip(point(label), point(cleared or "agent"), (*domain.position, 0.0), strict=False)
        return [round(at - agent + origin, 9) for at, agent, origin in parts]

    targets: dict[str, dict[str, Target]] = {kind: {} for kind in kinds}
    claims, offered = {}, set()
    for slot, kind in slots.items():
        name, own = str(columns[slot]), [each for each in parameters if each.kind == kind]
        keys = sorted({key for parameter in own for key in parameter.attributes})
        attributes = {key: columns.get(f"{slot}.{key}") for key in keys}
        targets[kind][name] = Target(name, moved(slot), None, **attributes)
        for owner in (parameter.declaration.name for parameter in own):
            if columns[f"{variant_name(owner, slot)} on offer"]:
                offered.add(variant_name(owner, name))
        if columns.get(f"{slot} penalty") and kind in domain.reserve:
            claims[name] = domain.reserve[kind].capacity
    for kind, some in domain.targets.items():
        for name in (name for name in some if name in labels and name not in in_slots):
            target = Target(name, moved(labels[name]), None, **some[name].attributes)
            targets.setdefault(kind, dict(some))[name] = target
    return RecordedTargets(targets, claims, offered, cleared)


def kinds_without_candidates(domain: Domain, record: SearchRecord) -> set[str]:
    """Return the kinds of target of which the recorded search had no candidate."""
    columns = record.state_with_slots(domain)
    kinds = (parameter.kind for parameter in target_parameters(domain))
    return {kind for kind in kinds if columns.get(f"{kind}#0") is None}
