"""How decisions and events are put into words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Final

from goap.agent import events
from goap.agent.events import Reason, RestrictionKind
from goap.analysis.notation import format_symbols
from goap.expr.values import format_value
from goap.history.moment import Choice, Moment
from goap.model.declarations import SelectionRule
from goap.search.decision import GoalRow, Verdict
from goap.search.result import (
    FoldedStep,
    Plan,
    Status,
    fold_steps,
    format_gap,
    format_rounded,
    format_step_progress,
    is_useful_bound,
)
from studio.models.rows import ColourRole

_REASONS: Final = {
    Reason.NO_PLAN: "It had no plan",
    Reason.GOAL_COMPLETED: "The last goal was met",
    Reason.GOAL_NOT_MET: "The plan ran out short of its goal",
    Reason.GOAL_NO_LONGER_VALID: "The goal stopped being relevant",
    Reason.REQUIRED_FACT_CHANGED: "A required fact changed",
    Reason.ACTION_FAILED: "An action failed",
    Reason.ABORTED: "The step was aborted",
    Reason.MANUAL: "It was told to",
    Reason.TARGET_INVALIDATED: "Its target was lost",
    Reason.MODE_CHANGED: "Its mode changed",
    Reason.HIGHER_PRIORITY_GOAL: "A better goal came up",
    Reason.SENSOR_REFRESH: "A sensor had news",
    Reason.PLAN_BROKEN: "The rest of its plan no longer worked",
    Reason.CHEAPER_PLAN: "A cheaper plan came up",
}
_FAILING_REASONS: Final = (
    Reason.GOAL_NOT_MET,
    Reason.REQUIRED_FACT_CHANGED,
    Reason.ACTION_FAILED,
    Reason.ABORTED,
    Reason.TARGET_INVALIDATED,
    Reason.PLAN_BROKEN,
)
RESTRICTION_TEXTS: Final = {
    RestrictionKind.GOAL_REMOVED: "removed",
    RestrictionKind.GOAL_COOLDOWN: "cooling down",
    RestrictionKind.ACTION_DISABLED: "switched off",
    RestrictionKind.ACTION_COOLDOWN: "cooling down",
    RestrictionKind.ACTION_BACKOFF: "backing off",
    RestrictionKind.RETRY: "waits for a change",
    RestrictionKind.FAULT: "a callable raised",
    RestrictionKind.QUEUE: "in the queue",
}
_VERDICTS: Final = {
    Verdict.IRRELEVANT: "not relevant",
    Verdict.SATISFIED: "already met",
    Verdict.PRUNED: "could not win",
}
_FAILURES: Final = {
    Status.UNREACHABLE: "unreachable",
    Status.DEPTH_LIMIT: "depth limit",
    Status.EXPANSION_LIMIT: "search limit",
}


def seconds(t: float) -> str:
    return f"{t:.1f} s"


def is_routine(reason: Reason | None) -> bool:
    """Nothing went wrong: the agent planned because it had nothing left to do."""
    return reason in (None, Reason.NO_PLAN, Reason.GOAL_COMPLETED)


def is_failure(reason: Reason | None) -> bool:
    """A plan broke. Turning to another goal, or to a better plan, is no failure."""
    return reason in _FAILING_REASONS


def reason_text(reason: Reason) -> str:
    return _REASONS[reason]


def cause_text(choice: Choice) -> str:
    """Why an agent planned."""
    if choice.reason is None:
        return ""
    return reason_text(choice.reason) + (f": {said}." if (said := reason_detail(choice)) else ".")


def reason_detail(choice: Choice) -> str:
    """Of its reason, with the goal that they are about."""
    lapsed = choice.reason is Reason.GOAL_NO_LONGER_VALID and choice.detail
    goal = f"for {choice.previous.goal}, " if lapsed and choice.previous else ""
    return goal + format_symbols(choice.detail)


def plan_changes(choice: Choice) -> Iterator[tuple[str, ColourRole]]:
    """How a choice's plan differs from the one before."""
    if choice.previous is None:
        return
    old, new = dict.fromkeys(choice.previous.steps), dict.fromkeys(choice.plan.steps)
    if dropped := [step for step in old if step not in new]:
        yield f"− {', '.join(dropped)}", "dim"
    if added := [step for step in new if step not in old]:
        yield f"+ {', '.join(added)}", "text"
    if not dropped and not added:
        yield "The same actions.", "dim"
    elif choice.changes:
        changes = ", ".join(
            f"{name} is {format_value(value)}" for name, value in choice.changes.items()
        )
        yield f"Changed since then: {changes}.", "dim"


def plan_text(plan: Plan) -> str:
    if not plan.steps:
        return str(plan)
    return f"{plan.goal}, {cost_text(plan)}: {steps_text(plan.steps)}"


def steps_text(steps: Sequence[str]) -> str:
    """`GoForest › Chop ×8 › GoCamp`."""
    return " › ".join(map(str, fold_steps(steps)))


def running_count(moment: Moment) -> str:
    """` 3/8`, if the running step is one of several in a row that take the same action."""
    if moment.plan is None or moment.position is None or moment.action is None:
        return ""
    steps, at = moment.plan.steps, moment.position
    done, left = (
        len([*takewhile(moment.action.__eq__, some)]) for some in (reversed(steps[:at]), steps[at:])
    )
    return format_step_progress(FoldedStep("", done + left, at - done), at)


def gap_text(plan: Plan) -> str:
    """`at most 8% over the cheapest`; empty if the plan is optimal, or came with no bound."""
    if plan.optimal or plan.cost is None or plan.bound is None:
        return ""
    return format_gap(plan.cost, plan.bound)


def cost_text(plan: Plan) -> str:
    return ", ".join(filter(None, (f"cost {format_rounded(plan.cost)}", gap_text(plan))))


def assumption_text(callables: Iterable[str]) -> str:
    names = ", ".join(f"{name}()" for name in callables)
    return f"The game never answered {names} for these facts, so an answer was assumed."


def score_text(row: GoalRow, selection: SelectionRule) -> tuple[str, ColourRole]:
    """How a goal fared, in a few characters: its score worked out, or why it has none."""
    if row.verdict in _VERDICTS:
        return _VERDICTS[row.verdict], "dim"
    if not row.plan:
        return "no plan" if row.plan is None else _FAILURES.get(row.plan.status, "no plan"), "fails"
    ink: ColourRole = "plan" if row.verdict is Verdict.CHOSEN else "dim"
    match selection:
        case SelectionRule.UTILITY:
            worth = (row.priority or 0) + row.bias
            sum_ = f"{format_rounded(worth)} − {format_rounded(row.plan.cost)} = {format_rounded(row.score)}"
            return sum_.replace("-", "−"), ink
        case SelectionRule.PRIORITY:
            return f"priority {format_rounded(row.score)}", ink
        case SelectionRule.WEIGHTED:
            return f"weighted {format_rounded(row.score)}", ink


def goal_outcome_text(choice: Choice, row: GoalRow) -> tuple[str, ColourRole]:
    """An unreachable goal is trouble only if it leaves the agent with nothing to do."""
    if wait := choice.wait_reason(row.goal):
        return wait, "dim"
    said, ink = score_text(row, choice.decision.selection)
    unreachable = row.plan is not None and row.plan.status is Status.UNREACHABLE
    return said, "text" if unreachable and choice.decision.chosen else ink


def event_text(event: events.Event) -> tuple[str, ColourRole]:
    match event:
        case events.GoalChanged():
            return f"Goal: {event.goal}", "goal"
        case events.PlanStarted():
            is_known = is_useful_bound(event.cost, event.bound)
            gap = f" ({format_gap(event.cost, event.bound)})" if is_known else ""
            return f"Plan: {steps_text(event.plan)}{gap}", "plan"
        case events.GoalBlocked():
            failure = _FAILURES.get(event.status, "")
            said = f"No plan for {event.goal}: {failure}; chose {event.chosen}"
            return said, "text" if event.status is Status.UNREACHABLE else "fails"
        case events.PlanCompleted():
            return f"{event.goal} completed", "holds"
        case events.PlanFailed():
            return f"No plan for {event.goal}: {_FAILURES.get(event.status, '')}", "fails"
        case events.PlanInvalidated(reason=Reason.HIGHER_PRIORITY_GOAL):
            return f"{event.goal} abandoned for {event.detail}", "text"
        case events.PlanInvalidated():
            said = f"{event.goal} abandoned: {event.detail or reason_text(event.reason)}"
            return said, "fails" if is_failure(event.reason) else "text"
        case events.ActionCancelled():  # The event that drops its plan says why.
            return f"{event.action} cancelled", "text"
        case events.ActionEvent():
            outcome = f"{event.action} {event.kind.removeprefix('action_')}"
            broke = isinstance(event, events.ActionFailed)
            said = f"{outcome}: {event.detail}" if event.detail else outcome
            return said, "fails" if broke else "text"
        case events.FactsChanged():
            facts = ", ".join(
                f"{name} = {format_value(value)}" for name, value in event.facts.items()
            )
            return f"{facts}, by {event.writer}", "dim"
        case events.ModeChanged():
            return f"Mode: {event.from_} → {event.mode} ({format_symbols(event.when)})", "selection"
        case events.Noted():
            return f"Note: {event.text}", "text"
        case events.CallableFailed():
            return event.detail, "fails"
    return event.kind.replace("_", " "), "text"
