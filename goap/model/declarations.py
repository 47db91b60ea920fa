"""What a domain declares: actions, goals, modes, templates, scenarios, tests and settings.

The field names are the keys of a domain file.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Final

from goap.errors import DomainError, Place, Problem, unknown_name_message
from goap.expr.terms import (
    AttributeEffect,
    Callback,
    Effect,
    Name,
    Op,
    Ref,
    TargetRead,
    Term,
    constant,
)
from goap.expr.values import BOOL, FLOAT, TARGET, Value
from goap.model.targets import Point, Target, TargetsByKind

NO_CHOICE: Final = ""
"""The value of `DomainTest.chosen` that expects no goal to be chosen."""
MEMORY_TYPES: Final = {
    "known": BOOL,
    "confidence": FLOAT,
    "distance": replace(FLOAT, optional=True),
    "source": TARGET,
}
"""The type of each value that a `MemoryRule` can write to a fact."""


@dataclass(frozen=True, slots=True)
class Action:
    """Something that an agent can do, with its preconditions (`requires`), effects and cost."""

    name: str
    requires: tuple[Term, ...] = ()
    effects: tuple[Effect, ...] = ()
    """Its effects on facts."""
    changes: tuple[AttributeEffect, ...] = field(default=(), kw_only=True)
    """Its effects on its target's attributes. A file lists them under `effects` too."""
    cost: Term = field(default=constant(1))
    duration: float = 1.0
    """How many seconds it takes in a run without a game."""
    then: tuple[Effect, ...] = ()
    """Effects that are applied after it succeeds. The planner does not see them."""
    interruptible: bool = True
    recheck: bool = True
    """If False, `requires` is checked only when the action starts."""
    abort_when: tuple[Term, ...] = ()
    """The action is cancelled when all of these hold. If there are none, it never is."""
    timeout: float | None = None
    cooldown: float = 0.0
    target: tuple[str, ...] = ()
    """The kinds of target that it takes. It is planned as one variant for each candidate."""
    nearest: int | None = None
    """The maximum number of candidates of each kind."""
    go: bool = field(default=False, kw_only=True)
    """Whether it happens at its target, so that the agent first travels there."""
    candidate: Target | None = field(default=None, kw_only=True)
    """In a variant such as `Chop(oak)`, its one target. A variant has no kinds in `target`."""
    use: str = ""
    """The name of the template that it was made from, if any."""
    wiring: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The fact that fills each slot of that template."""
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def terms(self) -> tuple[Term, ...]:
        """Every expression in the action, with its effects' values and the attributes they set."""
        values = (effect.value for effect in (*self.effects, *self.then))
        changes = (term for change in self.changes for term in (change.attribute, change.value))
        return (*self.requires, self.cost, *self.abort_when, *values, *changes)


@dataclass(frozen=True, slots=True)
class Goal:
    """Conditions that an agent `wants` to make true, with `when` they matter and how much."""

    name: str
    wants: tuple[Term, ...] = ()
    when: tuple[Term, ...] = ()
    keep_while: tuple[Term, ...] | None = None
    """Replaces `when` while the goal is running. If None, `when` still applies."""
    priority: Term = field(default=constant(0))
    weight: float = 1.0
    heuristic: Term | None = None
    """The domain author's own estimate of the remaining cost."""
    then: tuple[Effect, ...] = ()
    """Effects that are applied when the goal is completed."""
    cooldown: float = 0.0
    target: tuple[str, ...] = ()
    """The kinds of target that it takes. Each candidate gives one variant of the goal."""
    nearest: int | None = None
    """The maximum number of candidates of each kind."""
    within: str = ""
    """If set, plans may use only the actions of this group, such as an included domain."""
    hold: bool = field(default=False, kw_only=True)
    """If True, no plan for a goal of lower priority may undo it while it is relevant and met."""
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def terms(self) -> tuple[Term, ...]:
        """Every expression in the goal, including the values of its effects."""
        values = (self.priority, *filter(None, [self.heuristic]), *(e.value for e in self.then))
        return (*self.wants, *self.when, *(self.keep_while or ()), *values)

    def relevance_conditions(self, *, running: bool) -> tuple[Term, ...]:
        """Return the conditions under which the goal is relevant: `when` or `keep_while`."""
        return self.keep_while if running and self.keep_while is not None else self.when


class SelectionRule(StrEnum):
    """The rule by which an agent chooses among its goals."""

    UTILITY = "utility"
    PRIORITY = "priority"
    WEIGHTED = "weighted"


@dataclass(frozen=True, slots=True)
class ModeTransition:
    """A rule that switches an agent to the mode `to` when all the conditions in `when` hold."""

    to: str
    when: tuple[Term, ...] = ()
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Mode:
    """A named set of actions and goals, such as combat, that an agent can be limited to.

    An action or a goal that no mode lists is available in every mode.
    """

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
    """Settings for when an agent reconsiders a plan that is still valid. Times are in seconds."""

    preempt_every: float | None = None
    switch_margin: float = 0.0
    on_sensor_refresh: bool = False
    check_ahead: bool = False
    cheaper_every: float | None = None
    transitions_every: float = 0.1
    on_new_goal: bool = True
    """Whether to select a goal again as soon as another goal becomes relevant."""


@dataclass(frozen=True, slots=True)
class Travel:
    """Settings for how an agent gets to the target of an action with `go`."""

    cost: float = 1.0
    """The cost of one unit of distance."""
    speed: float = 4.0
    """The distance covered in a second, in a run without a game."""
    reach: float = 1.0
    """The distance from a target within which the agent has arrived."""


@dataclass(frozen=True, slots=True)
class MemoryRule:
    """How long one kind of stimulus is remembered, and which facts the best one sets."""

    seconds: float
    reach: float = 10.0
    """The distance at which a stimulus counts half, when the best one is picked."""
    known: str | None = None
    confidence: str | None = None
    distance: str | None = None
    source: str | None = None
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def facts(self) -> dict[str, str]:
        """The fact that receives each of `known`, `confidence`, `distance` and `source`, if any."""
        return {key: fact for key in MEMORY_TYPES if (fact := getattr(self, key)) is not None}


@dataclass(frozen=True, slots=True)
class WorldRule:
    """A change that happens by itself from time to time, in a run without a game."""

    name: str
    every: float | None = None
    about_every: float | None = None
    """The mean of a random interval. A rule has either this or `every`."""
    target: tuple[str, ...] = ()
    """The kinds of target that it applies to. Each listed candidate has its own timer."""
    when: tuple[Term, ...] = ()
    effects: tuple[Effect, ...] = ()
    changes: tuple[AttributeEffect, ...] = ()
    """Its effects on its target's attributes. A file lists them under `effects` too."""
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Template:
    """A reusable action that names slots in place of facts. Each use fills the slots."""

    slots: tuple[str, ...]
    action: Action
    """Not type-checked, because its types are known only when the slots are filled."""

    def instantiate(
        self, name: str, wiring: Mapping[str, str], facts: Mapping[str, object], **keys: Any
    ) -> Action:
        """Create an action by filling each slot with its fact from `wiring`.

        `keys` replace the template's own fields. Raises `DomainError` if `wiring` does not fit.
        """
        messages = [
            *(unknown_name_message("slot", s, self.slots) for s in wiring if s not in self.slots),
            *(unknown_name_message("fact", f, facts) for f in wiring.values() if f not in facts),
            *(
                f"'{name}' leaves the slot '{slot}' of {self.action.name} unwired"
                for slot in self.slots
                if slot not in wiring
            ),
        ]
        if messages:
            raise DomainError(*map(Problem, messages))
        action = replace(self.action, name=name, use=self.action.name, wiring=dict(wiring), **keys)

        def fill_effect(effect: Effect) -> Effect:
            fact = replace(effect.fact, name=wiring.get(effect.fact.name, effect.fact.name))
            return Effect(fact, effect.operator, _fill_slots(effect.value, wiring))

        return replace(
            action,
            requires=tuple(_fill_slots(term, wiring) for term in action.requires),
            abort_when=tuple(_fill_slots(term, wiring) for term in action.abort_when),
            cost=_fill_slots(action.cost, wiring),
            effects=tuple(map(fill_effect, action.effects)),
            changes=tuple(replace(c, value=_fill_slots(c.value, wiring)) for c in action.changes),
            then=tuple(map(fill_effect, action.then)),
        )


@dataclass(frozen=True, slots=True)
class Scenario:
    """A named start state, given as values for some of the facts."""

    name: str
    values: Mapping[str, Value]
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class DomainTest:
    """An entry of a domain's `tests`: a set-up, and what its decision or its run should give."""

    name: str
    scenario: str | None = None
    state: Mapping[str, Value] = field(default_factory=dict)
    mode: str | None = None
    goal: str | None = None
    current_goal: str | None = None
    disabled: tuple[str, ...] = ()
    costs: Mapping[str, float] = field(default_factory=dict)
    priorities: Mapping[str, float] = field(default_factory=dict, kw_only=True)
    targets: TargetsByKind = field(default_factory=dict)
    claims: Mapping[str, int] = field(default_factory=dict)
    position: Point | None = None
    """The agent's position in this test."""
    chosen: str | None = None
    status: str | None = None
    cost: float | None = None
    plan: tuple[str, ...] | None = None
    uses: tuple[str, ...] = ()
    avoids: tuple[str, ...] = ()
    run: float | None = None
    """How many seconds to simulate. The keys below need it; those above test the first decision."""
    seed: int = 0
    at: Mapping[float, Mapping[str, Value]] = field(default_factory=dict)
    """The facts to set at each time."""
    completes: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    """The actions and goals that must not start."""
    always: tuple[Term, ...] = ()
    eventually: tuple[Term, ...] = ()
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def actions(self) -> tuple[str, ...]:
        """Every action or variant that the test names, except under `never`."""
        return (*self.disabled, *self.costs, *(self.plan or ()), *self.uses, *self.avoids)

    @property
    def goals(self) -> tuple[str, ...]:
        """Every goal or variant that the test names, except under `never`."""
        named = self.goal, self.current_goal, self.chosen, *self.completes, *self.priorities
        return tuple(filter(None, named))


def in_group(group: str, wanted: str) -> bool:
    """Return True if the path `group` contains `wanted`, as `combat/melee` contains `melee`."""
    return f"/{wanted}/" in f"/{group}/"


def _fill_slots(term: Term, wiring: Mapping[str, str]) -> Term:
    match term:
        case Name(enum=enum) if enum:
            return replace(term, enum=wiring.get(enum, enum))
        case Name(name) | Ref(name) if name in wiring:
            return Ref(wiring[name], place=term.place)
        case Op():
            return replace(term, args=tuple(_fill_slots(arg, wiring) for arg in term.args))
        case TargetRead():
            return replace(term, ends=tuple(_fill_slots(end, wiring) for end in term.ends))
        case Callback(reads=tuple(reads), stand_in=None):
            return replace(term, reads=tuple(wiring.get(name, name) for name in reads))
        case _:
            return term
