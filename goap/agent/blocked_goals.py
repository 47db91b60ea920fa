"""Reports, once, each goal that outranks the chosen one but has no plan."""

import logging
from typing import Final

from goap.agent import events
from goap.agent.body import Body
from goap.model.casting import Scene
from goap.search.decision import Decision, Verdict
from goap.search.result import Status

_log: Final = logging.getLogger("goap")


def report_blocked_goals(
    body: Body, decision: Decision, scene: Scene | None, reported: tuple[str, ...]
) -> tuple[str, ...]:
    """Report the blocked goals that are not in `reported`, and return its new value.

    Goals are named as they are declared, so the variants of one are reported once between them.
    """
    domain, chosen = body.wiring.domain, decision.chosen
    verdicts: dict[str, set[Verdict]] = {}
    for row in decision.rows:
        verdicts.setdefault(domain.goal(row.goal).name, set()).add(row.verdict)
    reported = tuple(goal for goal in reported if goal not in verdicts or _is_stuck(verdicts[goal]))
    for row in decision.blocked:
        goal = domain.goal(row.goal).name
        if chosen and row.plan is not None and goal not in reported and _is_stuck(verdicts[goal]):
            reported += (goal,)
            body.report(events.GoalBlocked, row.goal, row.plan.status, chosen.goal)
            waiting = row.plan.status is Status.UNREACHABLE and _waits_for_a_target(scene)
            level = logging.INFO if waiting else logging.WARNING
            _log.log(level, "%s: %s, so it pursues %s", body.report.agent, row.plan, chosen.goal)
    return reported


def _is_stuck(verdicts: set[Verdict]) -> bool:
    """Whether a goal whose variants have these verdicts is in the running, with no plan."""
    in_the_running = not verdicts.isdisjoint((Verdict.NO_PLAN, Verdict.PRUNED))
    return in_the_running and verdicts.isdisjoint((Verdict.CHOSEN, Verdict.OUTSCORED))


def _waits_for_a_target(scene: Scene | None) -> bool:
    """Whether other agents hold every candidate of some kind, which is no fault of the domain."""
    if scene is None:
        return False
    claimed = {each.kind for each in scene.barred}
    return any(role.kind in claimed and not offers for role, offers in scene.offers.items())
