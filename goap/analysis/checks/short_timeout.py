"""The `short-timeout` check: finds timeouts that are shorter than an action's duration."""

from collections.abc import Iterator

from goap.analysis.checks.context import CheckContext
from goap.analysis.checks.findings import Finding
from goap.expr.values import format_value


def find_short_timeouts(context: CheckContext) -> Iterator[Finding]:
    """Report each action that times out, or loses its reservation, before its `duration` ends."""
    for action in context.cancellable(context.domain.actions.values()):
        timeouts = [("its `timeout` fails it", action.timeout)]
        for kind in action.target:
            if rule := context.domain.reserve.get(kind):
                timeouts.append((f"the `timeout` of `reserve` frees its {kind}", rule.timeout))
        too_short = [
            f"{result} after {format_value(seconds)} s"
            for result, seconds in timeouts
            if seconds is not None and seconds < action.duration
        ]
        if too_short:
            message = (
                f"Action '{action.name}' has a `duration` of {format_value(action.duration)} s, "
                f"but {' and '.join(too_short)}."
            )
            advice = "Raise the `timeout`, or set `duration` to the time that the action takes."
            yield Finding("action", action.name, message, advice, action.place)
