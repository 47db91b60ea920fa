"""Scores an agent's goals afresh from one of its moments, with no game to ask."""

from collections.abc import Collection
from dataclasses import replace
from typing import Final

from goap.agent.circumstances import Bar, Restraint
from goap.history.moment import Moment
from goap.history.setting import Setting
from goap.model.domain import Limits
from goap.model.grounding import grounded
from goap.model.replay import Refusal, attempt
from goap.model.state import Context, State
from goap.model.terms import Callback, Term, leaves
from goap.model.values import MICRO
from goap.search.callbacks import RecordedAnswers
from goap.search.decision import Decision, Verdict
from goap.search.goal_queries import GoalOverride
from goap.search.goal_selection import AgentOverrides, GoalSelection
from goap.search.options import agent_options

_EXCUSES = {Bar.GOAL_REMOVED: "removed", Bar.GOAL_COOLDOWN: "cooling down"}
ON_ACTIONS: Final = (Bar.ACTION_DISABLED, Bar.ACTION_COOLDOWN, Bar.ACTION_BACKOFF)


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
        self, *, lifting: Collection[Bar] = (), margin: float = 0.0, any_mode: bool = False
    ) -> Decision:
        """Every goal searched; as the agent stands, unless restraints are lifted or modes are."""
        moment, domain = self._moment, self._domain
        if any_mode:
            domain = replace(domain, modes={}, transitions=(), mode=None)
        binding = [each for each in moment.restraints if each.bar not in lifting]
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

    def excused(self, restraints: list[Restraint]) -> dict[str, str]:
        """The goals that are out of the running whatever the facts, and why."""
        barred = {each.name: _EXCUSES[each.bar] for each in restraints if each.bar in _EXCUSES}
        return self._refused_by_callables() | barred

    def emphasis(self) -> dict[str, GoalOverride]:
        """The agent's own numbers, and the last priority of each goal that asks a callable."""
        own = self._moment.circumstances.reweighings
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
        moment, ground, state, units = self._moment, grounded(self._domain), self.state, 0
        steps = moment.plan.steps[moment.position :] if moment.plan else ()
        goal = ground.goals.get(moment.goal or "")
        if goal is None or not all(step in ground.actions for step in steps):
            return None
        for number, step in enumerate(steps):
            action = ground.actions[step]
            if number == 0 and moment.action is not None:
                action = replace(action, requires=())
            outcome = attempt(ground, action, state, self.context)
            if isinstance(outcome, Refusal):
                return f"{step} {outcome.reason}"
            state, units = outcome.state, units + outcome.units
        reached = state.holds(goal.wants, self.context)
        return units / MICRO if reached else f"it would end short of {goal.name}"

    def _limits(self) -> Limits:
        searches = self._moment.choice.searches.values() if self._moment.choice else ()
        return next((record.options.limits for record in searches), Limits())

    def _barred(self, restraints: list[Restraint]) -> frozenset[str]:
        """A variant whose target is no longer on offer needs no barring."""
        known = self._domain.actions.keys() | grounded(self._domain).actions.keys()
        return frozenset(r.name for r in restraints if r.bar in ON_ACTIONS and r.name in known)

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
