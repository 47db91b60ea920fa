"""Scores an agent's goals again at one of its moments, with no game to ask."""

from collections.abc import Collection
from dataclasses import replace

from goap.agent.events import RestrictionKind
from goap.compiler.grounding import ground_listed
from goap.history.moment import Moment
from goap.history.recorded_problem import (
    ACTION_RESTRICTIONS,
    current_problem,
    excluded_goals,
    goal_overrides,
    used_callables,
)
from goap.model.domain import Limits
from goap.search.decision import Decision
from goap.search.goal_selection import AgentOverrides
from goap.search.options import agent_options
from goap.search.replan_rules import remaining_cost


class Rescoring:
    """Makes the decision that an agent would make at a moment, under its own limits."""

    def __init__(self, moment: Moment) -> None:
        self._moment = moment
        self.problem = replace(current_problem(moment), bias=_policy_bias(moment))

    @property
    def assumptions(self) -> tuple[str, ...]:
        """Sentences that say what was guessed so far, or taken from the latest decision."""
        choice, guessed = self._moment.choice, self.problem.assumed
        when = f"at {choice.t:.2f} s" if choice else "in the domain"
        notes = [f"The game never answered {name}(), so an answer is assumed." for name in guessed]
        if used_callables(self._moment):
            notes.append(f"Callables are taken to answer as they did {when}.")
        if self.problem.domain.has_targets:
            notes.append(f"The targets, and their distances, are as they were {when}.")
        if self.problem.bias:
            notes.append(f"The policy's bias is as it was {when}.")
        return tuple(notes)

    def decide(
        self,
        *,
        ignoring: Collection[RestrictionKind] = (),
        margin: float = 0.0,
        any_mode: bool = False,
    ) -> Decision:
        """Search every goal, and return the decision.

        Restrictions of the kinds in `ignoring` do not apply, and `margin` is added to the bias of
        the current goal. With `any_mode`, the goals and actions of all modes are available.
        """
        moment, domain, bias = self._moment, self.problem.domain, dict(self.problem.bias)
        if any_mode:
            domain = replace(domain, modes={}, transitions=(), mode=None)
        if moment.goal is not None and margin:
            bias[moment.goal] = bias.get(moment.goal, 0.0) + margin
        restrictions = [each for each in moment.restrictions if each.bar not in ignoring]
        restricted = frozenset(r.name for r in restrictions if r.bar in ACTION_RESTRICTIONS)
        # A restricted variant may no longer exist, because its target is gone.
        disabled = restricted & {*domain.actions, *ground_listed(domain).actions}
        searches = moment.choice.searches.values() if moment.choice else ()
        limits = next((record.options.limits for record in searches), Limits())
        options = replace(agent_options(domain, limits), disabled=disabled)
        own = AgentOverrides(None, excluded_goals(moment, restrictions), goal_overrides(moment))
        problem = replace(self.problem, domain=domain, options=options, bias=bias, overrides=own)
        return problem.start_selection(exhaustive=True).run()

    def rest_of_plan(self) -> float | str | None:
        """Return the cost of the remaining steps, or why they fail. None if that is not known."""
        moment, ground = self._moment, ground_listed(self.problem.domain)
        names = moment.plan.steps[moment.position :] if moment.plan else ()
        goal, context = ground.goals.get(moment.goal or ""), self.problem.context
        if goal is None or not all(name in ground.actions for name in names):
            return None
        return remaining_cost(
            ground,
            self.problem.state,
            [(name, ground.actions[name], context) for name in names],
            (goal.name, goal, context),
            first_is_running=moment.action is not None,
        )


def _policy_bias(moment: Moment) -> dict[str, float]:
    """Return each goal's bias in the latest decision, without the switch margin."""
    if (choice := moment.choice) is None:
        return {}
    scored = (row for row in choice.decision.rows if row.priority is not None)
    biases = ((row.goal, round(row.bias - choice.margin_of(row.goal), 6)) for row in scored)
    return {goal: bias for goal, bias in biases if bias}
