"""What a decision was made in, recovered from its searches so that it can be made again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from goap.history.moment import Choice, Moment
from goap.model.casting import roles
from goap.model.domain import Domain
from goap.model.merging import in_group
from goap.model.state import Context, State
from goap.model.targets import Candidates, Target, split_variant
from goap.model.values import Kind, Value
from goap.search.callbacks import Question, RecordedAnswers
from goap.search.record import SearchRecord


@dataclass(frozen=True, slots=True)
class Setting:
    """In the terms of a domain with no game: `Domain.given` takes the mode, targets and claims."""

    state: State
    mode: str | None = None
    current_goal: str | None = None
    disabled: frozenset[str] = frozenset()
    targets: Candidates = field(default_factory=dict)
    """Those that were on offer, moved so that the agent stands at the domain's `position`."""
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
        return setting._with_targets(domain, seated) if seated else setting

    def _with_targets(self, domain: Domain, record: SearchRecord) -> Self:
        """A pointer to a target that was not on offer becomes none, and the agent stands there."""
        axes, *counts = record.seats or ()
        columns, state = record.seated(domain), self.state
        kinds = dict.fromkeys(role.kind for role in roles(domain))
        seats = {
            f"{kind}#{number}": kind
            for kind, count in zip(kinds, counts, strict=False)
            for number in range(count)
            if columns.get(f"{kind}#{number}") is not None
        }
        offered = {columns[seat] for seat in seats}
        pointers = (name for name, fact in domain.facts.items() if fact.type.kind is Kind.TARGET)
        adrift = [n for n in pointers if f"{n}.x" in columns and state[n] not in offered]

        def point(label: str) -> list[float]:
            given = (columns.get(f"{label}.{axis}") for axis in "xyz"[:axes])
            return [value if isinstance(value, int | float) else 0.0 for value in given]

        here, origin = point(adrift[0] if adrift else "agent"), (*domain.position, 0.0)
        targets: dict[str, dict[str, Target]] = {kind: {} for kind in kinds}
        claims = {}
        for seat, kind in seats.items():
            name = str(columns[seat])
            read = {key for role in roles(domain) if role.kind == kind for key in role.attributes}
            attributes = {key: columns.get(f"{seat}.{key}") for key in sorted(read)}
            moved = zip(point(seat), here, origin, strict=False)
            position = [round(at - agent + base, 9) for at, agent, base in moved]
            targets[kind][name] = Target(name, position, None, **attributes)
            if columns.get(f"{seat} penalty") and kind in domain.reserve:
                claims[name] = domain.reserve[kind].capacity
        state = _overlaid(state, dict.fromkeys(adrift[:1]))
        return replace(self, state=state, targets=targets, claims=claims)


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
