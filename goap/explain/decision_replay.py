"""Replays the recorded decisions of agents in an edited domain, to show which would change."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Final, NamedTuple

from goap.agent.domain_edit import carry_state
from goap.agent.events import Reason
from goap.errors import DomainError, GoapError
from goap.explain.edits import undo_renames
from goap.expr.printer import to_source
from goap.expr.terms import Callback, leaves, reads
from goap.history.moment import Choice, Moment
from goap.history.recorded_problem import (
    excluded_goals,
    goal_overrides,
    recorded_problem,
    removed_goals,
)
from goap.history.source import HistorySource
from goap.model.candidates import CandidateSet
from goap.model.declarations import Goal
from goap.model.domain import Domain, Limits
from goap.model.state import Context
from goap.model.targets import split_variant, target_parameters
from goap.search.callbacks import RecordedAnswers
from goap.search.decision import Verdict
from goap.search.goal_selection import AgentOverrides
from goap.search.options import Options, agent_options
from goap.search.problem import PlanningProblem, WhatIf
from goap.search.result import Plan, Status

_NOT_OPEN: Final = Verdict.IRRELEVANT, Verdict.SATISFIED


class ReplayedDecision(NamedTuple):
    """The plan of one recorded decision, and the plan that the edited domain gives instead."""

    agent: str
    t: float
    before: Plan
    after: Plan
    changed: bool
    """True if the edit leads to another goal or to other steps. A new cost alone is no change."""
    assumed: tuple[str, ...]
    """The callables whose answers were guessed, because the game was never asked the question."""
    keeps_plan: bool = False
    """True if the agent would not have replanned, but kept its running plan, which is `after`."""

    def __str__(self) -> str:
        before, after = _describe(self.before), _describe(self.after)
        outcome = f"{before}  would become  {after}" if self.changed else f"{before}  would stay"
        if self.keeps_plan:
            outcome = f"{before}  would not be started: it keeps to {self.after.goal}"
        calls = ", ".join(f"{name}()" for name in self.assumed)
        return f"{outcome}; assuming the answers of {calls}" if calls else outcome


class DecisionReplay:
    """Makes each decision in a history again in an edited domain, and yields the old and new plans.

    Iterate it once, on any thread. Each decision is made in its recorded state, because nobody
    can know what an earlier change would have led to. If the history has several domains, only
    the one with the name of `edited` is replayed. With `agent`, only that agent's decisions are.
    """

    def __init__(self, history: HistorySource, edited: Domain, agent: str | None = None) -> None:
        names = sorted({row.domain for row in history.roster()})
        if len(names) > 1 and edited.name not in names:
            known = ", ".join(names)
            raise GoapError(f"no agent has a domain named '{edited.name}'; theirs are: {known}")
        self._edited, self._agent, self._has_one_domain = edited, agent, len(names) <= 1
        self.total, self._moments = history.decisions()
        """The number of decisions to read, including those of other domains and agents."""
        self.done = 0

    def __iter__(self) -> Iterator[ReplayedDecision]:
        latest: dict[str | None, Choice] = {}
        for moment in self._moments:
            self.done += 1
            is_edited = self._has_one_domain or moment.domain.name == self._edited.name
            if is_edited and self._agent in (None, moment.agent) and moment.choice is not None:
                edited = undo_renames(moment.domain, self._edited).domain
                earlier, latest[moment.agent] = latest.get(moment.agent), moment.choice
                yield _RecordedDecision(moment, moment.choice, earlier).replay(edited)


class _RecordedDecision:
    """One recorded decision, which can be made again in another version of its domain."""

    def __init__(self, moment: Moment, choice: Choice, earlier: Choice | None) -> None:
        self._moment, self._choice, self._domain = moment, choice, moment.domain
        self._recorded = recorded_problem(moment)
        self._earlier_rows = earlier.decision.rows if earlier else ()

    def replay(self, edited: Domain) -> ReplayedDecision:
        """Make the decision in `edited`, and compare it with the recorded one.

        A difference that the unedited domain also gives does not count as a change. That happens
        when the game has its own planner, for example.
        """
        agent, choice = self._moment.agent or "", self._choice
        if choice.previous and self._keeps_plan(edited, choice.previous):
            return ReplayedDecision(agent, choice.t, choice.plan, choice.previous, True, (), True)
        problem = self._problem_in(edited)
        after = problem.solve()
        changed = _differ(choice.plan, after)
        changed = changed and _differ(self._problem_in(self._domain).solve(), after)
        return ReplayedDecision(agent, choice.t, choice.plan, after, changed, problem.assumed)

    def _keeps_plan(self, edited: Domain, plan: Plan) -> bool:
        """Return True if the edit removes the reason for which the agent dropped `plan`."""
        goal, reason = _known_goal(plan.goal, edited), self._choice.reason
        if goal is None:
            return False
        if reason is Reason.GOAL_NO_LONGER_VALID:
            return self._stays_open(goal, edited) and not self._stays_open(goal, self._domain)
        if reason is not Reason.HIGHER_PRIORITY_GOAL or self._moment.planner:
            return False
        old, new, bias = self._domain.replan, edited.replan, dict(self._recorded.bias)
        if new.preempt_every is None and not (new.on_new_goal and self._may_be_new(edited)):
            return True
        bias[goal] = bias.get(goal, 0) - old.switch_margin + new.switch_margin
        return replace(self._problem_in(edited), current_goal=goal, bias=bias).solve().goal == goal

    def _stays_open(self, goal: str, domain: Domain) -> bool:
        """Return True if `goal`, as the current goal, is still relevant and unmet in `domain`."""
        rows = replace(self._problem_in(domain), current_goal=goal).start_selection().run().rows
        return any(row.goal == goal and row.verdict not in _NOT_OPEN for row in rows)

    def _may_be_new(self, edited: Domain) -> bool:
        """Return True if the winner may have become relevant, or got a plan, since last time."""
        name = _known_goal(self._choice.plan.goal, edited)
        blocked = (row.goal for row in self._earlier_rows if row.verdict is Verdict.NO_PLAN)
        if name is None or name in blocked:
            return True
        goal = edited.goal(name)
        terms = (*goal.when, *goal.wants)
        input_changed = not self._choice.changes.keys().isdisjoint(reads(*terms))
        has_callable = any(isinstance(leaf, Callback) for term in terms for leaf in leaves(term))
        return bool(goal.target or goal.cooldown or input_changed or has_callable)

    def _problem_in(self, domain: Domain) -> PlanningProblem:
        """Return the recorded problem, carried over to another version of the domain."""
        recorded, start = self._recorded, self._recorded.context.start
        disabled = recorded.options.disabled.intersection(domain.actions)
        return PlanningProblem(
            domain,
            carry_state(recorded.state, self._domain, domain),
            Options(limits=self._limits_in(domain), disabled=disabled),
            goal=_known_goal(recorded.goal, domain),
            current_goal=_known_goal(recorded.current_goal, domain),
            context=Context(
                start=start and carry_state(start, self._domain, domain),
                answers=RecordedAnswers(self._choice.answers),
                candidates=self._candidates_in(domain),
            ),
            bias=recorded.bias,
            overrides=self._overrides_in(domain),
        )

    def _limits_in(self, domain: Domain) -> Limits:
        """Return the agent's own limits if it had any, and otherwise those of `domain`."""
        default = agent_options(self._domain).limits
        used = next((record.options.limits for record in self._choice.searches.values()), default)
        return agent_options(domain, Limits() if used == default else used).limits

    def _overrides_in(self, domain: Domain) -> AgentOverrides:
        """Return the agent's mode, restrictions and priorities.

        What a callable said about a goal is kept unless its `when` or its priority was edited.
        A goal that the decision did not consider stays out.
        """
        moment, old, mode = self._moment, self._domain.goals, self._recorded.domain.mode
        kept = {each.name for each in moment.restrictions}
        kept.update(each.goal for each in moment.details.goal_overrides)
        kept.update(n for n in old if n in domain.goals and _same_rules(old[n], domain.goals[n]))
        considered = {self._domain.goal(row.goal).name for row in self._choice.decision.rows}
        excluded = excluded_goals(moment, moment.restrictions).items()
        return AgentOverrides(
            mode if mode in domain.modes else None,
            dict.fromkeys(old.keys() - considered, "not considered")
            | {goal: reason for goal, reason in excluded if goal in kept},
            {goal: numbers for goal, numbers in goal_overrides(moment).items() if goal in kept},
            unheld=removed_goals(moment.restrictions),
        )

    def _candidates_in(self, domain: Domain) -> CandidateSet | None:
        """Return the recorded candidates, selected again if the edit affects the selection."""
        if _selection_rules(domain) == _selection_rules(self._domain):
            return self._recorded.context.candidates
        try:
            return WhatIf().select_again(self._recorded, domain)
        except DomainError as error:
            cause = "only the attributes that the game's domain reads are recorded"
            raise GoapError(
                f"cannot replay the decision at {self._choice.t:.2f} s: {error}; {cause}"
            ) from None


def _selection_rules(domain: Domain) -> tuple[object, ...]:
    """Return the settings that decide a domain's candidates and what is read from them."""
    parameters = [
        (p.declaration.name, p.declaration.nearest, p.kind, p.attributes.keys(), p.needs_position)
        for p in target_parameters(domain)
    ]
    return parameters, domain.reserve, domain.targets


def _same_rules(first: Goal, second: Goal) -> bool:
    """Return True if two goals have the same `when` and the same priority."""
    old, new = ([to_source(t) for t in (*goal.when, goal.priority)] for goal in (first, second))
    return old == new


def _differ(first: Plan, second: Plan) -> bool:
    if not first or not second:
        return bool(first) != bool(second) or (first.goal is None) != (second.goal is None)
    return (first.goal, first.steps) != (second.goal, second.steps)


def _describe(plan: Plan) -> str:
    return f"{plan.goal}: {plan}" if plan.status is Status.FOUND else str(plan)


def _known_goal(goal: str | None, domain: Domain) -> str | None:
    return goal if goal and split_variant(goal, domain.goals)[0] in domain.goals else None
