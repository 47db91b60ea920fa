"""An event in words, for logs and event lists."""

from goap.agent import events
from goap.model.values import show
from goap.search.result import format_gap, format_steps


def narrate(event: events.Event) -> str:
    """What happened, without when or to whom: `abandoned Deliver (manual)`."""
    match event:
        case events.GoalChanged():
            return f"took up {event.goal}"
        case events.PlanStarted():
            gap = "" if event.bound is None else f", {format_gap(event.cost, event.bound)}"
            cost = f"cost {show(event.cost)}{gap}"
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
            facts = ", ".join(f"{name} = {show(value)}" for name, value in event.facts.items())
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
        f"{fact} is {show(sensed)}, not {show(check.predicted.get(fact))}"
        for fact, sensed in check.missed.items()
    ]
