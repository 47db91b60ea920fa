"""A template: an action written in terms of slots, which each use of it wires to facts."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Final

from goap.errors import DomainError, Place, Problem, unknown_name_message
from goap.expr.terms import Callback, Effect, Name, Op, Ref, TargetRead, Term, constant
from goap.expr.values import Value
from goap.model.targets import TargetsByKind

# MERGED: An action: what it needs, what it changes and what it costs.


@dataclass(frozen=True, slots=True)
class Action:
    name: str
    requires: tuple[Term, ...] = ()
    effects: tuple[Effect, ...] = ()
    cost: Term = field(default=constant(1))
    duration: float = 1.0
    """Seconds that it takes when run without a game."""
    then: tuple[Effect, ...] = ()
    """Applied to the world after it succeeds, unseen by the planner."""
    interruptible: bool = True
    recheck: bool = True
    """False if `requires` is checked only as it starts."""
    abort_when: tuple[Term, ...] = ()
    """It is cancelled once all of these hold; with none, never."""
    timeout: float | None = None
    cooldown: float = 0.0
    target: tuple[str, ...] = ()
    """Kinds of target. It is planned as one variant for each candidate."""
    nearest: int | None = None
    """The most candidates of each kind."""
    use: str = ""
    """The template that it was made from."""
    wiring: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The fact in each of that template's slots."""
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def terms(self) -> tuple[Term, ...]:
        values = (effect.value for effect in (*self.effects, *self.then))
        return (*self.requires, self.cost, *self.abort_when, *values)


# MERGED: A goal: what it wants, when it matters and how much.


class SelectionRule(StrEnum):
    """The rule that chooses among goals."""

    UTILITY = "utility"
    PRIORITY = "priority"
    WEIGHTED = "weighted"


@dataclass(frozen=True, slots=True)
class Goal:
    name: str
    wants: tuple[Term, ...] = ()
    when: tuple[Term, ...] = ()
    keep_while: tuple[Term, ...] | None = None
    """Replaces `when` once the goal is running; None keeps `when`."""
    priority: Term = field(default=constant(0))
    weight: float = 1.0
    heuristic: Term | None = None
    """The author's own estimate of the cost that remains."""
    then: tuple[Effect, ...] = ()
    """Applied to the world once the goal is completed."""
    cooldown: float = 0.0
    target: tuple[str, ...] = ()
    """Kinds of target. It is weighed as one variant for each candidate."""
    nearest: int | None = None
    """The most candidates of each kind."""
    within: str = ""
    """The group, such as an included domain, whose actions alone may serve it."""
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def terms(self) -> tuple[Term, ...]:
        values = (self.priority, *filter(None, [self.heuristic]), *(e.value for e in self.then))
        return (*self.wants, *self.when, *(self.keep_while or ()), *values)

    def relevance_conditions(self, *, running: bool) -> tuple[Term, ...]:
        """The conditions under which the goal is worth pursuing."""
        return self.keep_while if running and self.keep_while is not None else self.when


# MERGED: Modes, which narrow what an agent considers, and the rules by which it reconsiders.


@dataclass(frozen=True, slots=True)
class ModeTransition:
    to: str
    when: tuple[Term, ...] = ()
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Mode:
    """An action or a goal that no mode names belongs to all of them."""

    name: str
    actions: tuple[str, ...] = ()
    goals: tuple[str, ...] = ()
    transitions: tuple[ModeTransition, ...] = ()
    min_time: float = 0.0
    on_enter: tuple[Effect, ...] = ()
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Replan:
    """When an agent questions a plan that has neither ended nor broken. Times are in seconds."""

    preempt_every: float | None = None
    switch_margin: float = 0.0
    on_sensor_refresh: bool = False
    check_ahead: bool = False
    cheaper_every: float | None = None
    transitions_every: float = 0.1
    on_new_goal: bool = True
    """Weigh the goals as soon as another one becomes relevant."""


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
            *(
                unknown_name_message("slot", slot, self.slots)
                for slot in wiring
                if slot not in self.slots
            ),
            *(
                unknown_name_message("fact", fact, facts)
                for fact in wiring.values()
                if fact not in facts
            ),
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
        case TargetRead():
            return replace(term, ends=tuple(_wired(end, wiring) for end in term.ends))
        case Callback(reads=tuple(reads), stand_in=None):
            return replace(term, reads=tuple(wiring.get(name, name) for name in reads))
        case _:
            return term


def in_group(group: str, wanted: str) -> bool:
    """Groups nest with slashes: `combat/melee` is in `combat`, and in `melee`."""
    return f"/{wanted}/" in f"/{group}/"


NO_CHOICE: Final = ""
"""As a test's `chosen`: no goal is chosen."""


@dataclass(frozen=True, slots=True)
class Scenario:
    name: str
    values: Mapping[str, Value]
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class DomainTest:
    """An entry of a file's `tests`: a set-up, and what planning should then give."""

    name: str
    scenario: str | None = None
    state: Mapping[str, Value] = field(default_factory=dict)
    mode: str | None = None
    goal: str | None = None
    current_goal: str | None = None
    disabled: tuple[str, ...] = ()
    costs: Mapping[str, float] = field(default_factory=dict)
    targets: TargetsByKind = field(default_factory=dict)
    claims: Mapping[str, int] = field(default_factory=dict)
    """With `mode` and `targets`, the arguments of `Domain.given`."""
    chosen: str | None = None
    status: str | None = None
    cost: float | None = None
    plan: tuple[str, ...] | None = None
    uses: tuple[str, ...] = ()
    avoids: tuple[str, ...] = ()
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def actions(self) -> tuple[str, ...]:
        """Every action, or variant of one, that it names."""
        return (*self.disabled, *self.costs, *(self.plan or ()), *self.uses, *self.avoids)

    @property
    def goals(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.goal, self.current_goal, self.chosen)))
