"""Describes events and agents in words, for logs, event lists and `Agent.explain`."""

from collections.abc import Mapping, Sequence
from typing import Final

from goap.agent import events
from goap.agent.controller import STOPPED, AgentController
from goap.expr.values import Value, format_value
from goap.search.decision import Decision, GoalRow, Verdict
from goap.search.result import fold_steps, format_gap, format_step_progress, format_steps

_HEADINGS: Final = ("goal", "priority", "bias", "cost", "score", "search", "verdict")
_ACTION_RESTRICTIONS: Final = {
    events.RestrictionKind.ACTION_DISABLED: "switched off",
    events.RestrictionKind.ACTION_COOLDOWN: "cooling down",
    events.RestrictionKind.ACTION_BACKOFF: "backing off after a failure",
}
_MAX_NAMES: Final = 10


def describe_event(event: events.Event) -> str:
    """Return what happened, without the time or the agent: `abandoned Deliver (manual)`."""
    match event:
        case events.GoalChanged():
            return f"took up {event.goal}"
        case events.PlanStarted():
            gap = "" if event.bound is None else f", {format_gap(event.cost, event.bound)}"
            cost = f"cost {format_value(event.cost)}{gap}"
            return f"planned {format_steps(event.plan)} ({cost}; {event.reason})"
        case events.PlanCompleted():
            return f"completed {event.goal}"
        case events.PlanFailed():
            return f"found no plan for {event.goal} ({event.status})"
        case events.GoalBlocked():
            return f"found no plan for {event.goal} ({event.status}), so chose {event.chosen}"
        case events.PlanInvalidated(reason=events.Reason.HIGHER_PRIORITY_GOAL):
            return f"abandoned {event.goal} for {event.detail} ({event.reason})"
        case events.PlanInvalidated():
            return _with_detail(f"abandoned {event.goal} ({event.reason})", event.detail)
        case _:
            return _describe_other_event(event)


def _describe_other_event(event: events.Event) -> str:
    """Describe an event that is not about goals and plans."""
    match event:
        case events.ActionEvent():
            outcome = event.kind.removeprefix("action_")
            return _with_detail(f"{event.action} {outcome}", event.detail)
        case events.TravelStarted():
            return f"set out for {event.target}, {format_value(round(event.distance, 2))} away"
        case events.TravelEnded():
            return f"arrived at {event.target}"
        case events.TargetChanged():
            values = {f"{event.target}.{name}": new for name, new in event.attributes.items()}
            return f"{_format_facts(values)} (by {event.action})"
        case events.ModeChanged():
            return f"went from {event.from_} to {event.mode} ({event.when})"
        case events.FactsChanged():
            return f"{_format_facts(event.facts)} (by {event.writer})"
        case events.CallableFailed():
            return event.detail
        case events.Noted():
            return f"note: {event.text}"
        case events.StepChecked():
            return _with_detail(f"checked {event.action}", "; ".join(_format_misses(event)))
        case _:
            return event.kind.replace("_", " ")


def describe_agent(controller: AgentController) -> str:
    """Return the agent's facts, its plan and the table of its latest decision, as lines of text."""
    agent, mode, decision = controller.context, controller.mode, controller.selector.decision
    status = [f"mode {mode}"] * bool(mode) + ["stopped"] * (controller.state is STOPPED)
    lines = [
        ", ".join((agent.name, *status)),
        f"state: {_format_facts(agent.facts.state)}",
        f"plan: {_format_plan(controller)}",
    ]
    if decision is not None:
        lines += _format_table(decision)
        if any(row.verdict is Verdict.NO_PLAN for row in decision.rows):
            lines += _format_obstacles(controller)
    return "\n".join(lines)


def _format_obstacles(controller: AgentController) -> list[str]:
    """Return a line for each thing besides the facts that may have left a goal with no plan."""
    selector = controller.selector
    restrictions = () if controller.state is STOPPED else controller.restrictions()
    names: dict[str, Sequence[str]] = {
        "held, so lower goals may not undo": selector.held,
        "reserved by others": [each.target for each in selector.reserved],
        **{
            label: [each.name for each in restrictions if each.bar is kind]
            for kind, label in _ACTION_RESTRICTIONS.items()
        },
    }
    lines = [f"{label}: {_format_names(found)}" for label, found in names.items() if found]
    return [*lines, *selector.unlisted]


def _format_names(names: Sequence[str]) -> str:
    more = len(names) - _MAX_NAMES
    return ", ".join(names[:_MAX_NAMES]) + (f" and {more:,} more" if more > 0 else "")


def _format_facts(facts: Mapping[str, Value]) -> str:
    return ", ".join(f"{name} = {format_value(value)}" for name, value in facts.items())


def _format_plan(controller: AgentController) -> str:
    """Return the plan with its current step in brackets, or the reason why there is no plan."""
    executor, decision = controller.executor, controller.selector.decision
    if executor is not None:
        plan, index = executor.plan, executor.index
        steps = (
            f"[{format_step_progress(fold, index)}]"
            if fold.first <= index < fold.first + fold.repeats
            else str(fold)
            for fold in fold_steps(plan.steps)
        )
        return f"{' > '.join(steps)} ({plan.cost_text}) for {plan.goal}"
    if controller.error is not None:
        return f"none; waiting after an error: {controller.error}"
    if controller in controller.context.crowd.queue.waiting:
        return "none; waiting for its turn to plan"
    if decision is None or decision.chosen is not None:
        return "none"
    if decision.rows and all(row.verdict is Verdict.SATISFIED for row in decision.rows):
        return "none; every goal is satisfied"
    return f"none; {decision.plan}"


def _format_table(decision: Decision) -> list[str]:
    rows = [_HEADINGS, *(_format_row(row, decision) for row in decision.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in rows]


def _format_row(row: GoalRow, decision: Decision) -> tuple[str, ...]:
    def number(value: float | None) -> str:
        return "-" if value is None else format_value(float(value))

    plan = row.plan
    search = "-" if plan is None else "cached" if row.cached else f"{plan.expanded} expanded"
    winner = decision.chosen.goal if decision.chosen else ""
    verdicts = {
        Verdict.IRRELEVANT: f"irrelevant: {row.detail}",
        Verdict.NO_PLAN: f"no plan ({'' if plan is None else plan.status}): {row.detail}",
        Verdict.OUTSCORED: f"outscored by {winner}",
        Verdict.PRUNED: f"could not beat {winner} even with a free plan",
    }
    return (
        row.goal,
        *map(number, (row.priority, row.bias, plan.cost if plan else None, row.score)),
        "pruned" if row.verdict is Verdict.PRUNED else search,
        verdicts.get(row.verdict, row.verdict.value),
    )


def _with_detail(headline: str, detail: str) -> str:
    return f"{headline}: {detail}" if detail else headline


def _format_misses(check: events.StepChecked) -> list[str]:
    return [
        f"{fact} is {format_value(sensed)}, not {format_value(check.predicted.get(fact))}"
        for fact, sensed in check.missed.items()
    ]
