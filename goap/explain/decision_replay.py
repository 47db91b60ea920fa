"""A past's decisions, made again in an edited domain."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Final, NamedTuple

from goap.agent.events import Reason
from goap.agent.reload import migrate_state
from goap.compiler.grounding import listed_candidates
from goap.errors import GoapError
from goap.explain.edits import undo_renames
from goap.expr.printer import to_source
from goap.expr.terms import Callback, leaves, reads
from goap.history.moment import Choice, Moment
from goap.history.recorded_problem import Rescoring, Setting
from goap.history.source import HistorySource
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain, Limits
from goap.model.state import Context, State
from goap.model.targets import CandidateSet, split_variant, target_parameters
from goap.search.callbacks import RecordedAnswers
from goap.search.decision import Verdict
from goap.search.goal_selection import AgentOverrides, GoalSelection
from goap.search.options import Options, agent_options
from goap.search.result import Plan, Status

_OUT: Final = Verdict.IRRELEVANT, Verdict.SATISFIED


class ReplayedDecision(NamedTuple):
    """What one decision was, and what it would be."""

    agent: str
    t: float
    before: Plan
    after: Plan
    changed: bool
    """The edit leads to another goal or to other steps. A cost alone is no change."""
    assumed: tuple[str, ...]
    """The callables that were asked something which the game never answered."""
    keeps_plan: bool = False
    """The agent would not have decided at all, but gone on with its plan, which is `after`."""

    def __str__(self) -> str:
        before, after = _described(self.before), _described(self.after)
        outcome = f"{before}  would become  {after}" if self.changed else f"{before}  would stay"
        if self.keeps_plan:
            outcome = f"{before}  would not be started: it keeps to {self.after.goal}"
        calls = ", ".join(f"{name}()" for name in self.assumed)
        return f"{outcome}; assuming the answers of {calls}" if calls else outcome


class DecisionReplay:
    """Iterate it, once and on any thread, for a `ReplayedDecision` on each decision, oldest first.

    Each is made in the state that was recorded: what an earlier change would have led to cannot
    be known. Of several domains, only the one that `edited` is named after is tried.
    """

    def __init__(self, past: HistorySource, edited: Domain, agent: str | None = None) -> None:
        """With `agent`, only its decisions are tried."""
        names = sorted({line.domain for line in past.roster()})
        if len(names) > 1 and edited.name not in names:
            known = ", ".join(names)
            raise GoapError(f"no agent has a domain named '{edited.name}'; theirs are: {known}")
        self._edited, self._agent = edited, agent
        self._only = edited.name if len(names) > 1 else None
        self.total, self._moments = past.decisions()
        """How many decisions there are to read, those of other domains included."""
        self.done = 0

    def __iter__(self) -> Iterator[ReplayedDecision]:
        for moment in self._moments:
            self.done += 1
            wanted = self._only in (None, moment.domain.name) and self._agent in (
                None,
                moment.agent,
            )
            if wanted and moment.choice is not None:
                yield self._ruling(moment, moment.choice)

    def _ruling(self, moment: Moment, choice: Choice) -> ReplayedDecision:
        """What the unedited domain would now do otherwise too is not the edit's doing: the game
        may have a planner of its own, say.
        """
        setting, before = Setting.of(moment), choice.plan
        edited = undo_renames(moment.domain, self._edited).domain
        if choice.previous and _keeps_its_plan(edited, moment, choice, setting):
            return ReplayedDecision(
                moment.agent or "", choice.t, before, choice.previous, True, (), True
            )
        after, assumed = _decided(edited, moment, choice, setting)
        changed = _differ(before, after)
        changed = changed and _differ(_decided(moment.domain, moment, choice, setting)[0], after)
        return ReplayedDecision(moment.agent or "", choice.t, before, after, changed, assumed)


def _keeps_its_plan(edited: Domain, moment: Moment, choice: Choice, setting: Setting) -> bool:
    """Whether the edit takes away the cause for which a goal was left."""
    goal = _known_goal(choice.previous.goal if choice.previous else None, edited)
    if goal is None:
        return False
    held = replace(setting, current_goal=goal)
    if choice.reason is Reason.GOAL_NO_LONGER_VALID:

        def is_relevant(domain: Domain) -> bool:
            rows = _deliberation(domain, moment, choice, held)[0].run().rows
            return any(row.goal == goal and row.verdict not in _OUT for row in rows)

        return is_relevant(edited) and not is_relevant(moment.domain)
    if choice.reason is not Reason.HIGHER_PRIORITY_GOAL or moment.planner:
        return False
    old, new = moment.domain.replan, edited.replan
    bias = setting.bias.get(goal, 0) - old.switch_margin + new.switch_margin
    held = replace(held, bias={**setting.bias, goal: bias})
    reviews = new.preempt_every is not None or (new.on_new_goal and _may_be_new(edited, choice))
    return not reviews or _decided(edited, moment, choice, held)[0].goal == goal


def _may_be_new(edited: Domain, choice: Choice) -> bool:
    """Whether the goal that took over could have become relevant since the choice before."""
    name = _known_goal(choice.plan.goal, edited)
    if name is None:
        return True
    goal = edited.goal(name)
    terms = (*goal.when, *goal.wants)
    inputs = {*reads(*terms)}
    return bool(goal.target or goal.cooldown or inputs & choice.changes.keys()) or any(
        isinstance(leaf, Callback) for term in terms for leaf in leaves(term)
    )


def _decided(
    domain: Domain, moment: Moment, choice: Choice, setting: Setting
) -> tuple[Plan, tuple[str, ...]]:
    """The plan, and the callables whose answers were assumed."""
    selection, answers = _deliberation(domain, moment, choice, setting)
    return selection.plan, tuple(sorted(answers.assumed))


def _deliberation(
    domain: Domain, moment: Moment, choice: Choice, setting: Setting
) -> tuple[GoalSelection, RecordedAnswers]:
    answers = RecordedAnswers(dict(setting.answers))
    state = _carried(setting.state, moment.domain, domain)
    start = setting.start and _carried(setting.start, moment.domain, domain)
    weighed = {moment.domain.goal(row.goal).name for row in choice.decision.rows}
    selection = GoalSelection(
        domain,
        state,
        Options(
            limits=_limits(domain, moment.domain, choice),
            disabled=setting.disabled.intersection(domain.actions),
        ),
        Context(start=start, answers=answers),
        goals=[goal for goal in domain.goals if goal in weighed or goal not in moment.domain.goals],
        running=_known_goal(setting.current_goal, domain),
        bias=setting.bias,
        overrides=_overrides(domain, moment, setting),
    )
    return selection, answers


def _overrides(domain: Domain, moment: Moment, setting: Setting) -> AgentOverrides:
    """What callables said of a goal is known only from its row, and holds unless it was edited."""
    scores, old = Rescoring(moment), moment.domain.goals
    own = {each.name for each in moment.restrictions}
    own.update(each.goal for each in moment.details.goal_overrides)
    kept = own | {
        n for n, goal in domain.goals.items() if n in old and _gate(old[n]) == _gate(goal)
    }
    return AgentOverrides(
        setting.mode if setting.mode in domain.modes else None,
        {goal: why for goal, why in scores.excused(moment.restrictions).items() if goal in kept},
        {goal: numbers for goal, numbers in scores.emphasis().items() if goal in kept},
        _scene(domain, moment.domain, setting),
    )


def _gate(goal: Goal) -> list[str]:
    return [to_source(term) for term in (*goal.when, goal.priority)]


def _differ(first: Plan, second: Plan) -> bool:
    if not first or not second:
        return bool(first) != bool(second) or (first.goal is None) != (second.goal is None)
    return (first.goal, first.steps) != (second.goal, second.steps)


def _described(plan: Plan) -> str:
    return f"{plan.goal}: {plan}" if plan.status is Status.FOUND else str(plan)


def _known_goal(goal: str | None, domain: Domain) -> str | None:
    return goal if goal and split_variant(goal, domain.goals)[0] in domain.goals else None


def _limits(domain: Domain, recorded: Domain, choice: Choice) -> Limits:
    """Those that the agent had of its own stay; the rest follow the domain."""
    usual = agent_options(recorded, Limits()).limits
    used = next((record.options.limits for record in choice.searches.values()), usual)
    return agent_options(domain, Limits() if used == usual else used).limits


def _scene(domain: Domain, recorded: Domain, setting: Setting) -> CandidateSet | None:
    """Live targets, since listing them in the domain would have it compiled for each decision."""
    if not domain.has_targets:
        return None
    listed = domain.given(targets=setting.targets, claims=setting.claims)
    old: dict[str, Action | Goal] = {**recorded.goals, **recorded.actions}
    caps = {role.declaration.name: role.declaration.nearest for role in target_parameters(domain)}
    same_cap = {n: user for n, user in old.items() if n in caps and caps[n] == user.nearest}
    missing = setting.actions_not_offered | setting.goals_not_offered
    scene = listed_candidates(listed, barred={n for n in missing if split_variant(n, same_cap)[1]})
    pairs = zip(target_parameters(domain), target_parameters(listed), strict=True)
    return scene._replace(candidates={role: scene.candidates[twin] for role, twin in pairs})


def _carried(state: State, old: Domain, new: Domain) -> State:
    """As in a running game; and a belief that was not edited may be a promise, so it stays."""
    row = list(migrate_state(state, new).row)
    kept = {b for b in new.schema.beliefs if b in state and _belief(old, b) == _belief(new, b)}
    for name in kept:
        row[new.schema.index[name]] = state[name]
    new.schema.update_beliefs(row, keep=frozenset(kept))
    return State(new.schema, tuple(row))


def _belief(domain: Domain, name: str) -> tuple[object, ...]:
    """Its definition, with those of the beliefs that it reads, in a form that can be compared."""
    belief = domain.facts[name].belief
    if belief is None:
        return ()
    return to_source(belief), *(_belief(domain, read) for read in reads(belief))
