"""Scores an agent's goals afresh from one of its moments, with no game to ask."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Final, Self

from goap.agent.events import Restriction, RestrictionKind
from goap.compiler.grounding import ground_listed
from goap.expr.terms import Callback, Term, leaves
from goap.expr.values import MICRO, Kind, Value
from goap.history.moment import Choice, Moment
from goap.model.declarations import Action, Goal, in_group
from goap.model.domain import Domain, Limits
from goap.model.state import Context, State
from goap.model.targets import (
    Target,
    TargetParameter,
    TargetsByKind,
    split_variant,
    target_parameters,
    variant_name,
)
from goap.search.callbacks import CallKey, RecordedAnswers
from goap.search.decision import Decision, Verdict
from goap.search.goal_queries import GoalOverride
from goap.search.goal_selection import AgentOverrides, GoalSelection
from goap.search.options import agent_options
from goap.search.record import SearchRecord
from goap.search.replay import ActionRefusal, try_action

# MERGED: What a decision was made in, recovered from its searches so that it can be made again.


@dataclass(frozen=True, slots=True)
class Setting:
    """The inputs of one decision, in the terms of a domain with no game."""

    state: State
    mode: str | None = None
    current_goal: str | None = None
    disabled: frozenset[str] = frozenset()
    targets: TargetsByKind = field(default_factory=dict)
    """Those that the searches knew, moved so that the agent stands at the domain's `position`."""
    actions_not_offered: frozenset[str] = frozenset()
    """The variants for those targets that the agent did not have, as `nearest`, an action's own
    provider or a back-off left them out. This cannot be worked out from the positions."""
    goals_not_offered: frozenset[str] = frozenset()
    claims: Mapping[str, int] = field(default_factory=dict)
    bias: Mapping[str, float] = field(default_factory=dict)
    answers: Mapping[CallKey, Value] = field(default_factory=dict)
    """All that callables were asked."""
    start: State | None = None
    """The state in which `current_goal` was taken up."""

    @classmethod
    def of(cls, moment: Moment) -> Self:
        """Of the moment's latest decision; before its first, of the moment itself."""
        choice = moment.choice
        if choice is None:
            return cls(moment.state, moment.mode)
        setting = cls(choice.state, choice.mode or moment.mode, choice.current_goal)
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
        return replace(domain, excluded_variants=missing) if self.targets else domain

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
        seated = next((record for record in records if record.slot_shape), None)
        return (
            setting._with_targets(domain, seated) if seated else setting._with_steps(domain, choice)
        )

    def _with_targets(self, domain: Domain, record: SearchRecord) -> Self:
        """A pointer to a target that is neither offered nor listed becomes none, and the agent
        stands there.
        """
        axes, *counts = record.slot_shape or ()
        columns, state = record.state_with_slots(domain), self.state
        kinds = dict.fromkeys(role.kind for role in target_parameters(domain))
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
            name, own_roles = (
                str(columns[seat]),
                [r for r in target_parameters(domain) if r.kind == kind],
            )
            read = {key for role in own_roles for key in role.attributes}
            attributes = {key: columns.get(f"{seat}.{key}") for key in sorted(read)}
            targets[kind][name] = Target(name, moved(seat), None, **attributes)
            users = (role.declaration.name for role in own_roles)
            offered |= {
                variant_name(u, name) for u in users if columns[f"{variant_name(u, seat)} on offer"]
            }
            if columns.get(f"{seat} penalty") and kind in domain.reserve:
                claims[name] = domain.reserve[kind].capacity
        for kind, some in domain.targets.items():
            for name in (name for name in some if name in labels and name not in seated):
                place = Target(name, moved(labels[name]), None, **some[name].attributes)
                targets.setdefault(kind, dict(some))[name] = place
        state = _overlaid(state, dict.fromkeys(adrift[:1]))
        setting = replace(self, state=state, targets=targets, claims=claims)
        return setting._offering(offered, target_parameters(domain))

    def _with_steps(self, domain: Domain, choice: Choice) -> Self:
        """For a decision with no record of its searches: its plans name some of its targets."""
        rows = choice.decision.rows
        used: list[tuple[Action | Goal, str]] = [(domain.goal(row.goal), row.goal) for row in rows]
        used += [(domain.action(s), s) for row in rows if row.plan for s in row.plan.steps]
        targets = {
            role.kind: dict(domain.targets.get(role.kind, {})) for role in target_parameters(domain)
        }
        aimed = [(user, name) for user, name in used if name != user.name]
        for user, name in aimed:
            target = str(split_variant(name, {user.name: user})[1])
            if not any(target in targets[kind] for kind in user.target):
                targets[user.target[0]][target] = Target(target)
        if not aimed:
            return self
        capped = [
            r
            for r in target_parameters(domain)
            if r.declaration.nearest and any(r.declaration is u for u, _ in aimed)
        ]
        return replace(self, targets=targets)._offering({name for _, name in aimed}, capped)

    def _offering(self, offered: set[str], among: Sequence[TargetParameter]) -> Self:
        """With `offered` as the only variants of these roles."""

        def missing(type_: type[Action | Goal]) -> frozenset[str]:
            own = (role for role in among if isinstance(role.declaration, type_))
            every = (
                variant_name(r.declaration.name, name) for r in own for name in self.targets[r.kind]
            )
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
    return frozenset(found) - domain.excluded_by_mode(mode)[0]


_EXCUSES = {RestrictionKind.GOAL_REMOVED: "removed", RestrictionKind.GOAL_COOLDOWN: "cooling down"}
ACTION_RESTRICTIONS: Final = (
    RestrictionKind.ACTION_DISABLED,
    RestrictionKind.ACTION_COOLDOWN,
    RestrictionKind.ACTION_BACKOFF,
)


class Rescoring:
    """What only the game could say is taken from the latest decision, and listed in `assumed`."""

    def __init__(self, moment: Moment) -> None:
        self._moment = moment
        setting = Setting.now(moment)
        self._answers = RecordedAnswers(dict(setting.answers))
        listed = moment.domain.given(targets=setting.targets, claims=setting.claims)
        self._domain = domain = setting.with_offers(listed)
        self.state = State(domain.schema, setting.state.row)
        self.context = Context(start=setting.start, answers=self._answers)
        self._rows = moment.decision.rows if moment.decision else ()
        self._stale_answers: set[str] = set()
        self._bias = self._policy_bias()

    @property
    def assumed(self) -> tuple[str, ...]:
        choice, guessed = self._moment.choice, sorted(self._answers.assumed)
        when = f"at {choice.t:.2f} s" if choice else "in the domain"
        notes = [f"The game never answered {name}(), so an answer is assumed." for name in guessed]
        if self._stale_answers or (choice and any(r.answers for r in choice.searches.values())):
            notes.append(f"Callables are taken to answer as they did {when}.")
        if self._domain.has_targets:
            notes.append(f"The targets, and their distances, are as they were {when}.")
        if self._bias:
            notes.append(f"The policy's bias is as it was {when}.")
        return tuple(notes)

    def table(
        self,
        *,
        lifting: Collection[RestrictionKind] = (),
        margin: float = 0.0,
        any_mode: bool = False,
    ) -> Decision:
        """Every goal searched; as the agent stands, unless restraints are lifted or modes are."""
        moment, domain = self._moment, self._domain
        if any_mode:
            domain = replace(domain, modes={}, transitions=(), mode=None)
        binding = [each for each in moment.restrictions if each.bar not in lifting]
        options = replace(agent_options(domain, self._limits()), disabled=self._barred(binding))
        mode = None if any_mode else moment.mode
        overrides = AgentOverrides(mode, self.excused(binding), self.emphasis())
        bias, held = dict(self._bias), moment.goal
        if held is not None and margin:
            bias[held] = bias.get(held, 0.0) + margin
        given = domain, self.state, options, self.context
        return GoalSelection(
            *given, running=held, bias=bias, exhaustive=True, overrides=overrides
        ).run()

    def excused(self, restraints: list[Restriction]) -> dict[str, str]:
        """The goals that are out of the running whatever the facts, and why."""
        barred = {each.name: _EXCUSES[each.bar] for each in restraints if each.bar in _EXCUSES}
        return self._refused_by_callables() | barred

    def emphasis(self) -> dict[str, GoalOverride]:
        """The agent's own numbers, and the last priority of each goal that asks a callable."""
        own = self._moment.details.goal_overrides
        emphasis = {each.goal: GoalOverride(each.priority, each.weight) for each in own}
        for row in self._rows:
            goal = self._domain.goal(row.goal)
            given = emphasis.get(goal.name, GoalOverride())
            if given.priority is None and row.priority is not None and _callables(goal.priority):
                emphasis[goal.name] = given._replace(priority=row.priority)
                self._stale_answers.add(goal.name)
        return emphasis

    def rest_of_plan(self) -> float | str | None:
        """What the steps that are left cost, or why they fall short; None if that is not known."""
        moment, ground, state, units = self._moment, ground_listed(self._domain), self.state, 0
        steps = moment.plan.steps[moment.position :] if moment.plan else ()
        goal = ground.goals.get(moment.goal or "")
        if goal is None or not all(step in ground.actions for step in steps):
            return None
        for number, step in enumerate(steps):
            action = ground.actions[step]
            if number == 0 and moment.action is not None:
                action = replace(action, requires=())
            outcome = try_action(ground, action, state, self.context)
            if isinstance(outcome, ActionRefusal):
                return f"{step} {outcome.reason}"
            state, units = outcome.state, units + outcome.units
        reached = state.holds(goal.wants, self.context)
        return units / MICRO if reached else f"it would end short of {goal.name}"

    def _limits(self) -> Limits:
        searches = self._moment.choice.searches.values() if self._moment.choice else ()
        return next((record.options.limits for record in searches), Limits())

    def _barred(self, restraints: list[Restriction]) -> frozenset[str]:
        """A variant whose target is no longer on offer needs no barring."""
        known = self._domain.actions.keys() | ground_listed(self._domain).actions.keys()
        return frozenset(
            r.name for r in restraints if r.bar in ACTION_RESTRICTIONS and r.name in known
        )

    def _refused_by_callables(self) -> dict[str, str]:
        refused = {}
        for row in (row for row in self._rows if row.verdict is Verdict.IRRELEVANT):
            goal = self._domain.goal(row.goal)
            asked = (name for term in goal.when for name in _callables(term))
            if goal.name == row.goal and any(f"{name}()" in row.detail for name in asked):
                refused[goal.name] = row.detail
        self._stale_answers.update(refused)
        return refused

    def _policy_bias(self) -> dict[str, float]:
        if (choice := self._moment.choice) is None:
            return {}
        weighed = (row for row in self._rows if row.priority is not None)
        leanings = ((row.goal, round(row.bias - choice.margin_of(row.goal), 6)) for row in weighed)
        return {goal: bias for goal, bias in leanings if bias}


def _callables(term: Term) -> list[str]:
    return [leaf.name for leaf in leaves(term) if type(leaf) is Callback]
