"""An event in words, for logs and event lists."""

from goap.agent import events
from goap.agent.controller import AgentController
from goap.expr.values import format_value
from goap.search.decision import Decision, GoalRow, Verdict
from goap.search.result import fold_steps, format_gap, format_step_progress, format_steps

# MERGED: An agent's state, plan and latest decision, as text.

_HEADINGS = ("goal", "priority", "bias", "cost", "score", "search", "verdict")


def describe_agent(mind: AgentController) -> str:
    body, will = mind.body, mind.will
    standing = [f"mode {mind.modes.mode}"] * bool(mind.modes.mode) + ["stopped"] * mind.stopped
    lines = [
        ", ".join((body.report.agent, *standing)),
        f"state: {', '.join(f'{name} = {format_value(v)}' for name, v in body.facts.state.items())}",
        f"plan: {_plan(mind)}",
    ]
    return "\n".join(lines + (_table(will.decision) if will.decision else []))


def _plan(mind: AgentController) -> str:
    pursuit, decision = mind.will.pursuit, mind.will.decision
    if pursuit is not None:
        plan, position = pursuit.plan, pursuit.position
        steps = (
            f"[{format_step_progress(fold, position)}]"
            if fold.first <= position < fold.first + fold.repeats
            else str(fold)
            for fold in fold_steps(plan.steps)
        )
        return f"{' > '.join(steps)} ({plan.cost_text}) for {plan.goal}"
    if mind in mind.body.commons.queue.waiting:
        return "none; waiting for its turn to plan"
    if decision is None or decision.chosen is not None:
        return "none"
    if decision.rows and all(row.verdict is Verdict.SATISFIED for row in decision.rows):
        return "none; every goal is satisfied"
    return f"none; {decision.plan}"


def _table(decision: Decision) -> list[str]:
    rows = [_HEADINGS, *(_cells(row, decision) for row in decision.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in rows]


def _cells(row: GoalRow, decision: Decision) -> tuple[str, ...]:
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


def describe_event(event: events.Event) -> str:
    """What happened, without when or to whom: `abandoned Deliver (manual)`."""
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
        case events.ActionEvent():
            return _with_detail(
                f"{event.action} {event.kind.removeprefix('action_')}", event.detail
            )
        case events.ModeChanged():
            return f"went from {event.from_} to {event.mode} ({event.when})"
        case events.FactsChanged():
            facts = ", ".join(
                f"{name} = {format_value(value)}" for name, value in event.facts.items()
            )
            return f"{facts} (by {event.writer})"
        case events.CallableFailed():
            return event.detail
        case events.Noted():
            return f"note: {event.text}"
        case events.StepChecked():
            return _with_detail(f"checked {event.action}", "; ".join(_misses(event)))
        case _:
            return event.kind.replace("_", " ")


def _with_detail(headline: str, detail: str) -> str:
    return f"{headline}: {detail}" if detail else headline


def _misses(check: events.StepChecked) -> list[str]:
    return [
        f"{fact} is {format_value(sensed)}, not {format_value(check.predicted.get(fact))}"
        for fact, sensed in check.missed.items()
    ]
