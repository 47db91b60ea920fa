"""The short texts, and their colours, that several views use for plans, goals and events."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Final

from goap.agent import events
from goap.agent.describe import describe_event
from goap.agent.events import Reason, RestrictionKind
from goap.analysis.notation import format_symbols
from goap.errors import plain_message
from goap.expr.values import format_value
from goap.history.moment import Choice, Moment
from goap.model.declarations import SelectionRule
from goap.search.decision import Decision, GoalRow, Verdict
from goap.search.result import (
    FoldedStep,
    Plan,
    Status,
    fold_steps,
    format_gap,
    format_rounded,
    format_step_progress,
)
from studio.models.rows import ColourRole

_REASONS: Final = {
    Reason.NO_PLAN: "It had no plan",
    Reason.GOAL_COMPLETED: "The last goal was met",
    Reason.GOAL_NOT_MET: "The plan ended without meeting its goal",
    Reason.GOAL_NO_LONGER_VALID: "The goal stopped being relevant",
    Reason.REQUIRED_FACT_CHANGED: "A required fact changed",
    Reason.ACTION_FAILED: "An action failed",
    Reason.ABORTED: "The step was aborted",
    Reason.MANUAL: "The game asked for a replan",
    Reason.TARGET_INVALIDATED: "Its target was lost",
    Reason.MODE_CHANGED: "Its mode changed",
    Reason.HIGHER_PRIORITY_GOAL: "A better goal came up",
    Reason.SENSOR_REFRESH: "A sensor reported a change",
    Reason.PLAN_BROKEN: "The rest of its plan no longer worked",
    Reason.CHEAPER_PLAN: "A cheaper plan came up",
    Reason.GOAL_HELD: "Its plan would undo a held goal",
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
    Status.UNREACHABLE: "no plan",
    Status.DEPTH_LIMIT: "depth limit",
    Status.EXPANSION_LIMIT: "search limit",
    Status.NEAREST_LIMIT: "no plan with the nearest",
}
_EVENT_COLOURS: Final[dict[type[events.Event], ColourRole]] = {
    events.GoalChanged: "goal",
    events.PlanStarted: "plan",
    events.PlanCompleted: "holds",
    events.PlanFailed: "fails",
    events.ActionFailed: "fails",
    events.CallableFailed: "fails",
    events.FactsChanged: "dim",
    events.ModeChanged: "selection",
}


def seconds(t: float) -> str:
    """Return a time as text, such as `3.2 s`."""
    return f"{t:.1f} s"


def is_routine(reason: Reason | None) -> bool:
    """Return True if the agent planned only because it had nothing left to do."""
    return reason in (None, Reason.NO_PLAN, Reason.GOAL_COMPLETED)


def is_failure(reason: Reason | None) -> bool:
    """Return True if a plan broke. A switch to a better goal or a cheaper plan is no failure."""
    return reason in _FAILING_REASONS


def reason_text(reason: Reason) -> str:
    return _REASONS[reason]


def cause_text(choice: Choice) -> str:
    """Return a sentence that says why the agent planned, or "" for a decision with no agent."""
    if choice.reason is None:
        return ""
    detail = reason_detail(choice)
    return reason_text(choice.reason) + (f": {detail}." if detail else ".")


def reason_detail(choice: Choice) -> str:
    """Return the details of why the agent planned, naming the goal if it became irrelevant."""
    is_irrelevant = choice.reason is Reason.GOAL_NO_LONGER_VALID and choice.detail
    goal = f"for {choice.previous.goal}, " if is_irrelevant and choice.previous else ""
    return goal + format_symbols(choice.detail)


def plan_change_lines(choice: Choice) -> Iterator[tuple[str, ColourRole]]:
    """Yield lines, each with a colour, that say how the new plan differs from the previous one."""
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
    """Return a plan on one line: its goal, cost and steps, or why there is none."""
    if not plan.steps:
        return str(plan)
    return f"{plan.goal}, {cost_text(plan)}: {steps_text(plan.steps)}"


def steps_text(steps: Sequence[str]) -> str:
    """Return the steps on one line, with repeats counted: `GoForest › Chop ×8 › GoCamp`."""
    return " › ".join(map(str, fold_steps(steps)))


def running_count(moment: Moment) -> str:
    """Return text such as ` 3/8` if the running step is one of several repeats, or else ""."""
    if moment.plan is None or moment.position is None or moment.action is None:
        return ""
    steps, at = moment.plan.steps, moment.position
    done, left = (
        len([*takewhile(moment.action.__eq__, some)]) for some in (reversed(steps[:at]), steps[at:])
    )
    return format_step_progress(FoldedStep("", done + left, at - done), at)


def running_text(moment: Moment | None) -> str:
    """Return text such as `Travelling for Fell(oak)` or `Working on Fell(oak)`, or else ""."""
    if moment is None or moment.action is None:
        return ""
    return f"{'Travelling for' if moment.travelling else 'Working on'} {moment.action}"


def gap_text(plan: Plan) -> str:
    """Return text such as `at most 8% over the cheapest`. It is "" if optimal or with no bound."""
    if plan.optimal or plan.cost is None or plan.bound is None:
        return ""
    return format_gap(plan.cost, plan.bound)


def cost_text(plan: Plan) -> str:
    return ", ".join(filter(None, (f"cost {format_rounded(plan.cost)}", gap_text(plan))))


def assumption_text(callables: Iterable[str]) -> str:
    """Return a sentence that says that the answers of these callables were assumed."""
    names = ", ".join(f"{name}()" for name in callables)
    return f"The game never answered {names} for these facts, so an answer was assumed."


def status_text(status: Status) -> str:
    """Return a few words for how a search ended, such as `depth limit`."""
    return _FAILURES.get(status, status.replace("_", " "))


def score_text(row: GoalRow, decision: Decision) -> tuple[str, ColourRole]:
    """Return a goal's score with how it was computed, or why it has none, and a colour."""
    if row.verdict in _VERDICTS:
        return _VERDICTS[row.verdict], "dim"
    colour: ColourRole = "plan" if row.verdict is Verdict.CHOSEN else "dim"
    if decision.rule and row.verdict is not Verdict.NO_PLAN:
        return row.verdict if row.score is None else f"score {format_rounded(row.score)}", colour
    if not row.plan:
        return "no plan" if row.plan is None else status_text(row.plan.status), "fails"
    match decision.selection:
        case SelectionRule.UTILITY:
            worth = (row.priority or 0) + row.bias
            numbers = map(format_rounded, (worth, row.plan.cost, row.score))
            return "{} − {} = {}".format(*numbers).replace("-", "−"), colour
        case SelectionRule.PRIORITY:
            return f"priority {format_rounded(row.score)}", colour
        case SelectionRule.WEIGHTED:
            return f"weighted {format_rounded(row.score)}", colour


def goal_outcome_text(choice: Choice, row: GoalRow) -> tuple[str, ColourRole]:
    """Return a goal's score, or what the goal is waiting for, and a colour.

    An unreachable goal is red only if it leaves the agent with nothing to do.
    """
    if wait := choice.wait_reason(row.goal):
        return wait, "dim"
    text, colour = score_text(row, choice.decision)
    unreachable = row.plan is not None and row.plan.status is Status.UNREACHABLE
    return text, "text" if unreachable and choice.decision.chosen else colour


def event_text(event: events.Event) -> str:
    """Return what happened, with words in place of codes such as `required_fact_changed`.

    The words are those of the code, so that a search for them finds the event.
    """
    if isinstance(event, events.Noted):
        return describe_event(event)
    text = plain_message(describe_event(event))
    match event:
        case events.PlanStarted() if is_routine(event.reason):
            return text.replace(f"; {event.reason})", ")")
        case events.PlanStarted(reason=code) | events.PlanInvalidated(reason=code):
            return text.replace(f"{code})", f"{code.replace('_', ' ')})", 1)
        case events.PlanFailed(status=status) | events.GoalBlocked(status=status):
            return text.replace(f"({status})", f"({status.replace('_', ' ')})", 1)
    return text


def event_colour(event: events.Event) -> ColourRole:
    """Return the colour for an event in a list. Only real failures are red."""
    match event:
        case events.GoalBlocked():
            return "text" if event.status is Status.UNREACHABLE else "fails"
        case events.PlanInvalidated():
            return "fails" if is_failure(event.reason) else "text"
    return _EVENT_COLOURS.get(type(event), "text")
