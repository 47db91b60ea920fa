"""What a decision was made in, recovered from its searches so that it can be made again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from goap.history.moment import Choice, Moment
from goap.model.actions import Action
from goap.model.casting import Role, roles
from goap.model.domain import Domain
from goap.model.goals import Goal
from goap.model.merging import in_group
from goap.model.state import Context, State
from goap.model.targets import Candidates, Target, split_variant, variant
from goap.model.values import Kind, Value
from goap.search.callbacks import Question, RecordedAnswers
from goap.search.record import SearchRecord


@dataclass(frozen=True, slots=True)
class Setting:
    """The inputs of one decision, in the terms of a domain with no game."""

    state: State
    mode: str | None = None
    current_goal: str | None = None
    disabled: frozenset[str] = frozenset()
    targets: Candidates = field(default_factory=dict)
    """Those that the searches knew, moved so that the agent stands at the domain's `position`."""
    actions_not_offered: frozenset[str] = frozenset()
    """The variants for those targets that the agent did not have, as `nearest`, an action's own
    provider or a back-off left them out. This cannot be worked out from the positions."""
    goals_not_offered: frozenset[str] = frozenset()
    claims: Mapping[str, int] = field(default_factory=dict)
    bias: Mapping[str, float] = field(default_factory=dict)
    answers: Mapping[Question, Value] = field(default_factory=dict)
    """All that callables were asked."""
    start: State | None = None
    """The state in which `current_goal` was taken up."""

    @classmethod
    def of(cls, moment: Moment) -> Self:
        """Of the moment's latest decision; before its first, of the moment itself."""
        choice = moment.choice
        if choice is None:
            return cls(moment.state, moment.mode)
        setting = cls(choice.state, choice.mode or moment.mode, choice.held)
        return setting._with_searches(moment.domain, choice)

    @classmethod
    def now(cls, moment: Moment) -> Self:
        """For deciding afresh at `moment`. The targets are those of its latest decision."""
        setting, choice = cls(moment.state, moment.mode, moment.goal), moment.choice
        if choice is None:
            return setting
        setting = setting._with_searches(moment.domain, choice)
        return replace(setting, start=setting.start or choice.state)

    def with_offers(self, domain: Domain) -> Domain:
        """`domain`, which lists `targets`, with only the variants that the agent had."""
        missing = self.actions_not_offered | self.goals_not_offered
        return replace(domain, not_offered=missing) if self.targets else domain

    def context(self) -> Context:
        """Its `answers.assumed` names the callables that are asked something new."""
        return Context(start=self.start, answers=RecordedAnswers(dict(self.answers)))

    def _with_searches(self, domain: Domain, choice: Choice) -> Self:
        rows, records = choice.decision.rows, choice.searches.values()
        running = choice.searches.get(self.current_goal or "")
        began = running and running.start
        setting = replace(
            self,
            disabled=_disabled(domain, self.mode, choice),
            bias={row.goal: row.bias for row in rows if row.bias},
            answers={q: answer for record in records for q, answer in record.answers.items()},
            start=_overlaid(self.state, began) if began else None,
        )
        seated = next((record for record in records if record.seats), None)
        return (
            setting._with_targets(domain, seated) if seated else setting._with_steps(domain, choice)
        )

    def _with_targets(self, domain: Domain, record: SearchRecord) -> Self:
        """A pointer to a target that is neither offered nor listed becomes none, and the agent
        stands there.
        """
        axes, *counts = record.seats or ()
        columns, state = record.seated(domain), self.state
        kinds = dict.fromkeys(role.kind for role in roles(domain))
        seats = {
            f"{kind}#{number}": kind
            for kind, count in zip(kinds, counts, strict=False)
            for number in range(count)
            if columns.get(f"{kind}#{number}") is not None
        }
        seated = {columns[seat] for seat in seats}
        listed = {name for some in domain.targets.values() for name in some}
        facts = (name for name, fact in domain.facts.items() if fact.type.kind is Kind.TARGET)
        pointers = [name for name in facts if f"{name}.x" in columns]
        adrift = [name for name in pointers if state[name] not in seated | listed]
        labels = {state[name]: name for name in pointers}
        labels |= {name: name for name in listed if f"{name}.x" in columns}

        def point(label: str) -> list[float]:
            given = (columns.get(f"{label}.{axis}") for axis in "xyz"[:axes])
            return [value if isinstance(value, int | float) else 0.0 for value in given]

        def moved(label: str) -> list[float]:
            here, origin = point(adrift[0] if adrift else "agent"), (*domain.position, 0.0)
            parts = zip(point(label), here, origin, strict=False)
            return [round(at - agent + base, 9) for at, agent, base in parts]

        targets: dict[str, dict[str, Target]] = {kind: {} for kind in kinds}
        claims, offered = {}, set()
        for seat, kind in seats.items():
            name, own_roles = str(columns[seat]), [r for r in roles(domain) if r.kind == kind]
            read = {key for role in own_roles for key in role.attributes}
            attributes = {key: columns.get(f"{seat}.{key}") for key in sorted(read)}
            targets[kind][name] = Target(name, moved(seat), None, **attributes)
            users = (role.user.name for role in own_roles)
            offered |= {variant(u, name) for u in users if columns[f"{variant(u, seat)} on offer"]}
            if columns.get(f"{seat} penalty") and kind in domain.reserve:
                claims[name] = domain.reserve[kind].capacity
        for kind, some in domain.targets.items():
            for name in (name for name in some if name in labels and name not in seated):
                place = Target(name, moved(labels[name]), None, **some[name].attributes)
                targets.setdefault(kind, dict(some))[name] = place
        state = _overlaid(state, dict.fromkeys(adrift[:1]))
        setting = replace(self, state=state, targets=targets, claims=claims)
        return setting._offering(offered, roles(domain))

    def _with_steps(self, domain: Domain, choice: Choice) -> Self:
        """For a decision with no record of its searches: its plans name some of its targets."""
        rows = choice.decision.rows
        used: list[tuple[Action | Goal, str]] = [(domain.goal(row.goal), row.goal) for row in rows]
        used += [(domain.action(s), s) for row in rows if row.plan for s in row.plan.steps]
        targets = {role.kind: dict(domain.targets.get(role.kind, {})) for role in roles(domain)}
        aimed = [(user, name) for user, name in used if name != user.name]
        for user, name in aimed:
            target = str(split_variant(name, {user.name: user})[1])
            if not any(target in targets[kind] for kind in user.target):
                targets[user.target[0]][target] = Target(target)
        if not aimed:
            return self
        capped = [r for r in roles(domain) if r.user.nearest and any(r.user is u for u, _ in aimed)]
        return replace(self, targets=targets)._offering({name for _, name in aimed}, capped)

    def _offering(self, offered: set[str], among: Sequence[Role]) -> Self:
        """With `offered` as the only variants of these roles."""

        def missing(type_: type[Action | Goal]) -> frozenset[str]:
            own = (role for role in among if isinstance(role.user, type_))
            every = (variant(r.user.name, name) for r in own for name in self.targets[r.kind])
            return frozenset(every) - offered

        return replace(self, actions_not_offered=missing(Action), goals_not_offered=missing(Goal))


def _overlaid(state: State, values: Mapping[str, Value]) -> State:
    return State(state.schema, tuple(values.get(name, state[name]) for name in state))


def _disabled(domain: Domain, mode: str | None, choice: Choice) -> frozenset[str]:
    """What the agent had switched off, without what its mode or a goal's group left out."""
    found = set()
    for goal, record in choice.searches.items():
        declared = domain.goals.get(split_variant(goal, domain.goals)[0])
        within = declared.within if declared else None
        for name in record.options.disabled:
            action = domain.actions.get(split_variant(name, domain.actions)[0])
            if action and (not within or in_group(action.group, within)):
                found.add(action.name)
    return frozenset(found) - domain.outside(mode)[0]
