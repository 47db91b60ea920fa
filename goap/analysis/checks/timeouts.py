"""`short-timeout`: a step, or the claim on its target, is cut off before its `duration` is over."""

from collections.abc import Iterator

from goap.analysis.checks.findings import Code, Finding
from goap.analysis.checks.survey import Survey
from goap.model.values import show


def short_timeouts(survey: Survey) -> Iterator[Finding]:
    domain = survey.declared
    for action in survey.each(domain.actions.values()):
        takes = f"Action '{action.name}' has a `duration` of {show(action.duration)} s"
        faults = []
        if action.timeout is not None and action.timeout < action.duration:
            faults.append(f"its `timeout` fails it after {show(action.timeout)} s")
        for kind in action.target:
            rule = domain.reserve.get(kind)
            if rule is not None and rule.timeout is not None and rule.timeout < action.duration:
                faults.append(
                    f"the `timeout` of `reserve` frees its {kind} after {show(rule.timeout)} s"
                )
        if faults:
            message = f"{takes}, but {' and '.join(faults)}."
            advice = "Raise the `timeout`, or set `duration` to the time that the action takes."
            yield Finding(Code.SHORT_TIMEOUT, "action", action.name, message, advice, action.place)
